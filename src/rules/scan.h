/* Splits Lua that is known to compile into its tokens. */
#ifndef TROUPE_RULES_SCAN_H
#define TROUPE_RULES_SCAN_H

#include <stdbool.h>
#include <stddef.h>

/* Begin with `text` at the source and `line` at 1. */
struct lexeme {
    /* A comment is blank. */
    enum { LEXEME_BLANK, LEXEME_WORD, LEXEME_NUMBER, LEXEME_STRING, LEXEME_SIGN } kind;
    const char *text;
    size_t size;
    int line;
};

/* Moves to the next; false at the end. */
bool scan_next(struct lexeme *lexeme);
bool scan_is(const struct lexeme *lexeme, const char *text);

#endif
