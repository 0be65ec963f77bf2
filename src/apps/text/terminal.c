/* Escaping and measuring text for a terminal, and the error and progress lines. */
#include "apps/text/terminal.h"

#include "base/text.h"
#include "platform/clock.h"
#include "platform/file.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

enum { PROGRESS_EVERY_MS = 250, PROGRESS_COLUMNS = 79 };

void terminal_escape(struct bytes *safe, const char *text, size_t size) {
    size_t copied = 0;
    for (size_t at = 0, length = 0; at < size; at += length) {
        uint32_t code = 0;
        length = text_character(text + at, size - at, &code);
        if (length && !text_is_control(code))
            continue;
        bytes_append(safe, text + copied, at - copied);
        if (length > 1)
            bytes_printf(safe, "\\u%04x", (unsigned)code);
        else if (length && code >= '\t' && code <= '\r')
            bytes_printf(safe, "\\%c", "tnvfr"[code - '\t']);
        else
            bytes_printf(safe, "\\x%02x", (unsigned)(uint8_t)text[at]);
        length += !length;
        copied = at + length;
    }
    if (copied < size)
        bytes_append(safe, text + copied, size - copied);
}

/* utf8proc gives no width to spacing marks, such as Devanagari's vowel signs, but terminals do. */
static size_t character_width(utf8proc_int32_t code) {
    return utf8proc_category(code) == UTF8PROC_CATEGORY_MC ? 1 : (size_t)utf8proc_charwidth(code);
}

size_t terminal_width(const char *text, size_t size) {
    size_t columns = 0;
    uint32_t code = 0;
    for (size_t at = 0, length = 0; (length = text_character(text + at, size - at, &code));
         at += length)
        columns += code < 0x7f ? 1 : character_width((utf8proc_int32_t)code);
    return columns;
}

/* Returns the text after a leading ":123", or NULL if there is none. */
static const char *skip_field(const char *text) {
    size_t digits = text && *text == ':' ? strspn(text + 1, "0123456789") : 0;
    return digits ? text + 1 + digits : NULL;
}

static bool begins_with_place(const char *message) {
    const char *prose = strstr(message, ": ");
    for (const char *at = message; prose && at < prose; at++)
        if (skip_field(skip_field(at)) == prose)
            return true;
    return false;
}

void terminal_report(const char *format, ...) {
    struct error report;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&report, STATUS_FAILED, format, arguments);
    va_end(arguments);
    struct bytes safe = {0};
    terminal_escape(&safe, report.message, strlen(report.message));
    const char *text = bytes_text(&safe);
    (void)fprintf(stderr, "%s%s\n",
                  begins_with_place(text) ? "" : "troupe: ", safe.failed ? "out of memory" : text);
    bytes_release(&safe);
}

void terminal_notify(const char *message) {
    terminal_report("%s", message);
}

static bool is_due(struct progress *progress) {
    if (progress->due_ms == INT64_MAX)
        return false;
    int64_t now_ms = clock_now_us() / 1000;
    if (now_ms < progress->due_ms)
        return false;
    bool first_call = progress->due_ms == 0;
    progress->due_ms = stream_is_terminal(stderr) ? now_ms + PROGRESS_EVERY_MS : INT64_MAX;
    return !first_call;
}

void progress_show(struct progress *progress, const char *format, ...) {
    if (!is_due(progress))
        return;
    char line[PROGRESS_COLUMNS + 1] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    struct bytes safe = {0};
    terminal_escape(&safe, line, strlen(line));
    (void)fprintf(stderr, "\r%s\033[K", bytes_text(&safe));
    bytes_release(&safe);
    progress->shown = true;
}

void progress_clear(struct progress *progress) {
    if (progress->shown)
        (void)fputs("\r\033[K", stderr);
    progress->shown = false;
}

void terminal_append_shell_word(struct bytes *text, const char *word) {
    bool plain = !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                    "0123456789_-./:")];
    bytes_append_text(text, plain ? "" : "'");
    bytes_append_text(text, *word == '-' ? "./" : "");
    for (; *word; word++)
        bytes_printf(text, *word == '\'' ? "'\\'%c" : "%c", *word);
    bytes_append_text(text, plain ? "" : "'");
}
