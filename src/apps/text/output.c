/* Writing to standard output, or to a draft that is renamed at the end. */
#include "apps/text/output.h"

#include "apps/text/terminal.h"
#include "platform/file.h"
#include "platform/program/process.h"
#include "record/writer.h"
#include "runtime/recorder/overwrite.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void check(struct output *out, bool succeeded) {
    if (!succeeded && !out->failure)
        out->failure = errno ? errno : EIO;
}

static FILE *open_draft(struct output *out, bool exists) {
    out->target = exists ? path_real(out->path) : strdup(out->path);
    char *draft = NULL;
    FILE *stream = out->target ? stream_open_draft(out->target, &draft) : NULL;
    out->temporary = draft;
    if (stream)
        signals_remember_file(out->temporary);
    return stream;
}

static void finish_draft(struct output *out, bool replace) {
    if (out->temporary) {
        if (replace && !out->failure)
            check(out, file_rename(out->temporary, out->target));
        if (!replace || out->failure)
            file_remove(out->temporary);
        signals_forget_file(out->temporary);
    }
    free(out->temporary);
    free(out->target);
    out->temporary = out->target = NULL;
}

enum status output_explain(const struct output *out, struct error *error) {
    return error_set(error, STATUS_IO, "%s: cannot write it: %s",
                     out->path ? out->path : "standard output", strerror(out->failure));
}

enum status output_open(struct output *out, const char *path, struct error *error) {
    *out = (struct output){.stream = stdout};
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return STATUS_OK;
    struct output file = {.path = path};
    enum file_kind kind = file_inspect(path).kind;
    if (kind == FILE_MISSING || kind == FILE_PLAIN)
        file.stream = open_draft(&file, kind == FILE_PLAIN);
    else
        file.stream = stream_open(path, "w");
    check(&file, file.stream);
    if (!file.stream) {
        finish_draft(&file, false);
        return output_explain(&file, error);
    }
    *out = file;
    return STATUS_OK;
}

enum status output_close(struct output *out, enum status status, struct error *error) {
    bool written = out->written || (out->temporary && stream_tell(out->stream) > 0);
    bool whole = !status || out->keep || (status == STATUS_DAMAGED && written);
    output_flush(out);
    if (out->temporary && whole)
        check(out, stream_sync(out->stream));
    if (out->path)
        check(out, fclose(out->stream) == 0);
    out->stream = NULL;
    struct error refusal = {0};
    if (out->temporary && whole && !out->failure && !out->discards_old)
        overwrite_prepare_rename(out->temporary, out->target, terminal_notify, &refusal);
    finish_draft(out, whole && !refusal.status);
    if (refusal.status) {
        *error = refusal;
        return error->status;
    }
    if (!out->failure || out->failure == EPIPE || !whole)
        return status;
    return out->failure == ENOMEM ? error_no_memory(error) : output_explain(out, error);
}

void output_write(struct output *out, const void *data, size_t size) {
    if (out->failure || !size)
        return;
    out->written = true;
    check(out, fwrite(data, 1, size, out->stream) == size);
}

void output_text(struct output *out, const char *text) {
    output_write(out, text, strlen(text));
}

void output_printf(struct output *out, const char *format, ...) {
    if (out->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    out->written = true;
    check(out, vfprintf(out->stream, format, arguments) >= 0);
    va_end(arguments);
}

void output_drain(struct output *out, struct bytes *buffer) {
    if (buffer->failed && !out->failure)
        out->failure = ENOMEM;
    output_write(out, buffer->data, buffer->size);
    buffer->size = 0;
}

void output_end_json(struct output *out, struct writer *json) {
    writer_end_object(json);
    writer_end_line(json);
    output_drain(out, json->out);
}

void output_safe(struct output *out, const char *text) {
    struct bytes safe = {0};
    terminal_escape(&safe, text, strlen(text));
    output_drain(out, &safe);
    bytes_release(&safe);
}

void output_line(struct output *out, const char *format, ...) {
    struct bytes line = {0};
    va_list arguments;
    va_start(arguments, format);
    bytes_printf_list(&line, format, arguments);
    va_end(arguments);
    output_safe(out, bytes_text(&line));
    line.size = 0;
    bytes_append_text(&line, "\n");
    output_drain(out, &line);
    bytes_release(&line);
}

void output_lines(struct output *out, int indent, const char *text) {
    while (*(text += strspn(text, "\n"))) {
        size_t size = strcspn(text, "\n");
        output_line(out, "%*s%.*s", indent, "", (int)size, text);
        text += size;
    }
}

void output_flush(struct output *out) {
    check(out, fflush(out->stream) == 0 && !ferror(out->stream));
}
