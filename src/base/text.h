/* UTF-8 text: checking it, cleaning a file as an editor saved it, and finding the word meant. */
#ifndef TROUPE_BASE_TEXT_H
#define TROUPE_BASE_TEXT_H

#include "base/bytes.h"

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
/* These two ignore the case of ASCII letters alone, in any locale. */
bool text_equal_any_case(const char *a, const char *b);
bool text_begins_any_case(const char *text, const char *prefix);

/* What a spreadsheet saves for a formula that failed, such as #N/A or #DIV/0!. */
bool text_is_formula_error(const char *text, size_t size);

/* The length of the character at `text`, or 0 if it is not valid UTF-8 or is NUL. */
size_t text_character(const char *text, size_t size, uint32_t *code_point);
size_t text_valid_prefix(const char *text, size_t size);
/* Puts a question mark in place of each byte that is not part of a valid character. */
void text_make_valid(char *text);

/* Appends a text file's content as UTF-8 with "\n" line ends, whether it has a byte order mark, is
 * UTF-16, or ends its lines in CRLF or CR. Anything else is bad input at FILE:LINE:COLUMN. */
enum status text_clean(const char *file, struct span raw, struct bytes *clean, struct error *error);

/* Finds the valid word nearest to a wrong one: set `word`, zero the rest, offer every candidate. */
struct nearest {
    const char *word;
    const char *best; /* the first of the nearest, or NULL if none was offered */
    size_t edits;
};

void nearest_offer(struct nearest *nearest, const char *candidate);

#endif
