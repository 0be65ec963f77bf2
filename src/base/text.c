/* UTF-8 text: checking it, cleaning a file as an editor saved it, and finding the word meant. */
#include "base/text.h"

#include "base/fixed.h"

#include <string.h>

enum { BYTE_ORDER_MARK = 0xfeff, COMPARED_BYTES = 64 };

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

static bool is_surrogate(uint32_t code) {
    return code >= 0xd800 && code < 0xe000;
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
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *in = (const uint8_t *)text;
    *code_point = size ? in[0] : 0;
    if (*code_point < 0x80)
        return *code_point != 0;
    size_t length = (size_t)2 + (in[0] >= 0xe0) + (in[0] >= 0xf0);
    if (in[0] < 0xc0 || in[0] >= 0xf8 || length > size)
        return 0;
    uint32_t code = in[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((in[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (in[i] & 0x3fU);
    }
    *code_point = code;
    return code >= least[length] && code <= 0x10ffff && !is_surrogate(code) ? length : 0;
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

enum encoding { UTF_8, UTF_16_LITTLE, UTF_16_BIG };

/* Without a mark, UTF-16 shows by the zero half of its first character. */
static enum encoding encoding_of(struct span raw) {
    if (raw.size < 2)
        return UTF_8;
    if ((raw.data[0] == 0xff && raw.data[1] == 0xfe) || (raw.data[0] && !raw.data[1]))
        return UTF_16_LITTLE;
    if ((raw.data[0] == 0xfe && raw.data[1] == 0xff) || (!raw.data[0] && raw.data[1]))
        return UTF_16_BIG;
    return UTF_8;
}

static uint32_t unit_at(const uint8_t *in, enum encoding encoding) {
    return (uint32_t)(encoding == UTF_16_BIG ? in[0] << 8 | in[1] : in[1] << 8 | in[0]);
}

static size_t character_at(const uint8_t *in, size_t size, enum encoding encoding, uint32_t *code) {
    if (encoding == UTF_8)
        return text_character((const char *)in, size, code);
    *code = size >= 2 ? unit_at(in, encoding) : 0;
    if (!is_surrogate(*code))
        return *code ? 2 : 0;
    uint32_t low = size >= 4 ? unit_at(in + 2, encoding) : 0;
    if (*code >= 0xdc00 || low < 0xdc00 || !is_surrogate(low))
        return 0;
    *code = 0x10000 + ((*code - 0xd800) << 10) + (low - 0xdc00);
    return 4;
}

static void append_character(struct bytes *out, uint32_t code) {
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = (size_t)1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    uint8_t *end = bytes_reserve(out, length);
    if (!end)
        return;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        end[i] = (uint8_t)(0x80 | (code & 0x3f));
    end[0] = (uint8_t)(lead[length] | code);
    out->size += length;
}

enum status text_clean(const char *file, struct span raw, struct bytes *clean,
                       struct error *error) {
    enum encoding encoding = encoding_of(raw);
    size_t line = 1;
    size_t column = 1;
    uint32_t code = 0;
    for (size_t at = 0, length = 0; at < raw.size; at += length) {
        uint32_t previous = code;
        length = character_at(raw.data + at, raw.size - at, encoding, &code);
        if (!length)
            return error_set(error, STATUS_BAD_INPUT,
                             "%s:%zu:%zu: this is not UTF-8 or UTF-16 text; save the file as UTF-8",
                             file, line, column);
        if ((code == BYTE_ORDER_MARK && column == 1) || (code == '\n' && previous == '\r'))
            continue;
        bool ends_line = code == '\r' || code == '\n';
        append_character(clean, ends_line ? '\n' : code);
        line += ends_line;
        column = ends_line ? 1 : column + 1;
    }
    return clean->failed ? error_no_memory(error) : STATUS_OK;
}

static bool same_letter(char a, char b) {
    return a == b || ((a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* Insertions, deletions, substitutions and swaps of neighbours; ASCII case is free. */
static size_t edits_between(const char *a, const char *b) {
    size_t a_size = strnlen(a, COMPARED_BYTES);
    size_t b_size = strnlen(b, COMPARED_BYTES);
    uint8_t cost[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            int64_t least = (int64_t)(i + j);
            if (i && j)
                least = fixed_min(fixed_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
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
