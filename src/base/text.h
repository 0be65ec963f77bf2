/* UTF-8 text, for every layer: comparing, validating, reading a text file's bytes, and suggesting
 * the word that a user meant. utf8proc decodes UTF-8, and iconv converts UTF-16. Nothing here
 * depends on the locale. */
#pragma once

#include "base/bytes.h"

/* Returns whether the strings are equal. NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* These two ignore the case of ASCII letters only. */
bool text_equal_any_case(const char *a, const char *b);
bool text_begins_any_case(const char *text, const char *prefix);

/* Returns whether the text is what a spreadsheet saves for a failed formula, such as #N/A. */
bool text_is_formula_error(const char *text, size_t size);

/* Returns whether a terminal would act on the character instead of showing it: a control character,
 * a line or paragraph separator, or an override of the text's direction. */
static inline bool text_is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

/* Decodes the first character. Returns its size in bytes, or 0 if it is invalid or NUL. */
size_t text_character(const char *text, size_t size, uint32_t *code_point);
/* Returns the number of bytes before the first invalid character or NUL. */
size_t text_valid_prefix(const char *text, size_t size);
/* Replaces each invalid byte with a question mark. */
void text_make_valid(char *text);

/* ---- These two accept any bytes, and treat an invalid byte as one character. */

/* Returns the number of characters, as for the column in an error message. */
size_t text_count_characters(const char *text, size_t size);
/* Returns the size of the longest prefix that has at most `most` bytes and splits no character. */
size_t text_fit(const char *text, size_t size, size_t most);

/* Appends a text file's content to `clean`, as UTF-8 with "\n" line ends and no byte order mark.
 * The file may be UTF-8 or UTF-16, with LF, CRLF or CR line ends. Anything else is bad input, at
 * FILE:LINE:COLUMN. */
enum status text_clean(const char *file, struct span raw, struct bytes *clean, struct error *error);

/* Finds the valid word nearest to a misspelt one, for "did you mean". Start with
 * `{.word = misspelt}`, and pass each valid word to nearest_offer. */
struct nearest {
    const char *word;
    const char *best; /* the nearest so far (the first, in a tie), or NULL if none was offered */
    size_t edits;     /* the edit distance from `word` to `best` */
};

void nearest_offer(struct nearest *nearest, const char *candidate);
