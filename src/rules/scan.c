/* Splitting Lua into tokens. */
#include "rules/scan.h"

#include <string.h>

static const char word_letters[] =
    "abcdefghijklmnopqrstuvwxyz_ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/* Of [==[ ... ]==], or 0 if none begins here. */
static size_t long_bracket_size(const char *text) {
    size_t level = text[0] == '[' ? strspn(text + 1, "=") : 0;
    if (text[0] != '[' || text[level + 1] != '[')
        return 0;
    for (const char *end = text + level + 2; (end = strchr(end, ']')); end++)
        if (strspn(end + 1, "=") == level && end[level + 1] == ']')
            return (size_t)(end - text) + level + 2;
    return strlen(text);
}

static size_t quoted_size(const char *text) {
    size_t size = 1;
    while (text[size] && text[size] != text[0])
        size += text[size] == '\\' && text[size + 1] ? 2 : 1;
    return size + (text[size] != '\0');
}

bool scan_next(struct lexeme *lexeme) {
    for (; lexeme->size; lexeme->size--)
        lexeme->line += *lexeme->text++ == '\n';
    const char *text = lexeme->text;
    size_t size = strspn(text, " \t\n\r\f\v");
    lexeme->kind = LEXEME_BLANK;
    if (text[0] == '-' && text[1] == '-') {
        size = long_bracket_size(text + 2);
        size = size ? size + 2 : strcspn(text, "\n");
    }
    if (!size) {
        lexeme->kind = LEXEME_STRING;
        size = *text == '"' || *text == '\'' ? quoted_size(text) : long_bracket_size(text);
    }
    if (!size) {
        size = strspn(text, word_letters);
        lexeme->kind = size ? LEXEME_WORD : LEXEME_SIGN;
    }
    lexeme->size = size ? size : *text != '\0';
    return lexeme->size;
}

bool scan_is(const struct lexeme *lexeme, const char *text) {
    return lexeme->size == strlen(text) && memcmp(lexeme->text, text, lexeme->size) == 0;
}
