/* Comparing, validating and converting text. */
#include "base/text.h"

#include "base/fixed.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>
#include <utf8proc.h>

enum { ASCII_LAST = 0x7f, BYTE_ORDER_MARK = 0xfeff, COMPARED_BYTES = 64 };

bool text_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static int ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool text_begins_any_case(const char *text, const char *prefix) {
    for (; *prefix; text++, prefix++)
        if (ascii_lower(*text) != ascii_lower(*prefix))
            return false;
    return true;
}

bool text_equal_any_case(const char *a, const char *b) {
    return text_begins_any_case(a, b) && !a[strlen(b)];
}

bool text_is_formula_error(const char *text, size_t size) {
    static const char *const errors[] = {"#N/A",  "#REF!",   "#NAME?",  "#VALUE!", "#DIV/0!",
                                         "#NUM!", "#NULL!",  "#SPILL!", "#CALC!",  "#ERROR!",
                                         "#NV",   "#BEZUG!", "#WERT!"};
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (strlen(errors[i]) == size && memcmp(text, errors[i], size) == 0)
            return true;
    return false;
}

size_t text_character(const char *text, size_t size, uint32_t *code_point) {
    /* Nearly all text is ASCII, and every string in a log passes through here. */
    *code_point = size ? (uint8_t)*text : 0;
    if (*code_point <= ASCII_LAST)
        return *code_point != 0;
    utf8proc_int32_t code = 0;
    utf8proc_ssize_t length =
        utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, &code);
    if (length < 0)
        return 0;
    *code_point = (uint32_t)code;
    return (size_t)length;
}

size_t text_valid_prefix(const char *text, size_t size) {
    size_t at = 0;
    uint32_t code = 0;
    for (size_t length = 0; (length = text_character(text + at, size - at, &code));)
        at += length;
    return at;
}

void text_make_valid(char *text) {
    while (*(text += text_valid_prefix(text, strlen(text))))
        *text = '?';
}

static size_t character_or_byte(const char *text, size_t size) {
    uint32_t code = 0;
    size_t length = text_character(text, size, &code);
    return length ? length : 1;
}

size_t text_count_characters(const char *text, size_t size) {
    size_t count = 0;
    for (size_t at = 0; at < size; at += character_or_byte(text + at, size - at))
        count++;
    return count;
}

size_t text_fit(const char *text, size_t size, size_t most) {
    size_t fits = 0;
    for (size_t end = 0; end < size && (end += character_or_byte(text + end, size - end)) <= most;)
        fits = end;
    return fits;
}

/* Returns iconv's name for a UTF-16 file's encoding, or NULL for any other file. UTF-16 begins with
 * a byte order mark, or with a character whose high byte is zero. UTF-8 text has neither. */
static const char *utf16_name(struct span raw) {
    if (raw.size < 2)
        return NULL;
    if ((raw.data[0] == 0xff && raw.data[1] == 0xfe) || (raw.data[0] && !raw.data[1]))
        return "UTF-16LE";
    if ((raw.data[0] == 0xfe && raw.data[1] == 0xff) || (!raw.data[0] && raw.data[1]))
        return "UTF-16BE";
    return NULL;
}

/* Converts to UTF-8. At an invalid character it stops and appends a NUL, so that tidy_lines reports
 * the line and column. */
static enum status convert(const char *file, const char *encoding, struct span raw,
                           struct bytes *utf8, struct error *error) {
    size_t room = 2 * raw.size;
    char *out = (char *)bytes_reserve(utf8, room);
    if (!out)
        return error_no_memory(error);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM ? error_no_memory(error)
                               : error_set(error, STATUS_IO,
                                           "%s: this system's iconv cannot read %s; save the file "
                                           "as UTF-8",
                                           file, encoding);
    char *in = (char *)raw.data;
    if (iconv(converter, &in, &raw.size, &out, &room) == (size_t)-1)
        *out++ = '\0';
    iconv_close(converter);
    utf8->size = (size_t)(out - (char *)utf8->data);
    return STATUS_OK;
}

/* Validates UTF-8 and appends it with "\n" line ends. A byte order mark is dropped at the start of
 * any line, because joining files leaves one there. */
static enum status tidy_lines(const char *file, struct span utf8, struct bytes *clean,
                              struct error *error) {
    const char *text = (const char *)utf8.data;
    size_t line = 1;
    size_t column = 1;
    uint32_t code = 0;
    for (size_t at = 0, length = 0; at < utf8.size; at += length) {
        uint32_t previous = code;
        length = text_character(text + at, utf8.size - at, &code);
        if (!length)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s:%zu:%zu: this is not UTF-8 or UTF-16 text; save the file as UTF-8",
                             file, line, column);
        if ((code == BYTE_ORDER_MARK && column == 1) || (code == '\n' && previous == '\r'))
            continue;
        bool ends_line = code == '\r' || code == '\n';
        uint8_t *end = bytes_reserve(clean, length);
        if (!end)
            break;
        for (size_t i = 0; i < length; i++)
            end[i] = ends_line ? '\n' : utf8.data[at + i];
        clean->size += length;
        line += ends_line;
        column = ends_line ? 1 : column + 1;
    }
    return clean->failed ? error_no_memory(error) : STATUS_OK;
}

enum status text_clean(const char *file, struct span raw, struct bytes *clean,
                       struct error *error) {
    const char *encoding = utf16_name(raw);
    if (!encoding)
        return tidy_lines(file, raw, clean, error);
    struct bytes utf8 = {0};
    enum status status = convert(file, encoding, raw, &utf8, error);
    if (status == STATUS_OK)
        status = tidy_lines(file, bytes_span(&utf8), clean, error);
    bytes_release(&utf8);
    return status;
}

/* Counts insertions, deletions, substitutions and swaps of neighbours, ignoring ASCII case. */
static size_t edits_between(const char *a, const char *b) {
    size_t a_size = strnlen(a, COMPARED_BYTES);
    size_t b_size = strnlen(b, COMPARED_BYTES);
    uint8_t cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            int64_t least = (int64_t)(i + j);
            if (i && j)
                least = fixed_min(fixed_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] +
                                      (ascii_lower(a[i - 1]) != ascii_lower(b[j - 1])));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = fixed_min(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    }
    return cost[a_size][b_size];
}

void nearest_offer(struct nearest *nearest, const char *candidate) {
    size_t edits = edits_between(nearest->word, candidate);
    if (!nearest->best || edits < nearest->edits) {
        nearest->best = candidate;
        nearest->edits = edits;
    }
}
