/* A tokeniser for Lua source that is known to compile. Used to rewrite rules, to fingerprint
 * them, and to compare them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* To start, set `text` to the source and `line` to 1. */
struct lexeme {
    /* A comment counts as blank. */
    enum { LEXEME_BLANK, LEXEME_WORD, LEXEME_NUMBER, LEXEME_STRING, LEXEME_SIGN } kind;
    int line;
    const char *text;
    size_t size;
};

/* Moves to the next token. Returns false at the end. */
bool scan_next(struct lexeme *lexeme);
/* The same, but passes over blanks. */
bool scan_next_code(struct lexeme *lexeme);
bool scan_is(const struct lexeme *lexeme, const char *text);

/* Returns whether two files differ only in comments and blanks. NULL counts as an empty file. */
bool scan_same_code(const char *a, const char *b);
