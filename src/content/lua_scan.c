/* Measures each kind of Lua token. */
#include "content/lua_scan.h"

#include "base/error.h"

#include <string.h>

static size_t word_size(const char *text) {
    const char *at = text;
    while (*at == '_' || (*at >= '0' && *at <= '9') || ((*at | ' ') >= 'a' && (*at | ' ') <= 'z'))
        at++;
    return (size_t)(at - text);
}

/* Returns the size of a long bracket, [==[ ... ]==], or 0 if none begins here. */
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

static size_t number_size(const char *text) {
    size_t size = text[0] == '.';
    if (text[size] < '0' || text[size] > '9')
        return 0;
    const char *exponents = text[size + 1] == 'x' || text[size + 1] == 'X' ? "pP" : "eE";
    for (; text[size] && strchr("0123456789abcdefABCDEFxXpP.", text[size]); size++)
        if (strchr(exponents, text[size]) && (text[size + 1] == '-' || text[size + 1] == '+'))
            size++;
    return size;
}

static size_t sign_size(const char *text) {
    static const char *const signs[] = {
        "...", "..", "<=", ">=", "==", "~=", "//", "<<", ">>", "::"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (*text == *signs[i] && strncmp(text, signs[i], strlen(signs[i])) == 0)
            return strlen(signs[i]);
    return *text != '\0';
}

/* As in Lua, a line ends with LF, CR, or one of each in either order. */
static int count_lines(const char *text, size_t size) {
    int lines = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '\n' && text[i] != '\r')
            continue;
        lines++;
        i += text[i + 1] == (text[i] == '\n' ? '\r' : '\n');
    }
    return lines;
}

bool scan_next(struct lexeme *lexeme) {
    lexeme->line += count_lines(lexeme->text, lexeme->size);
    lexeme->text += lexeme->size;
    const char *text = lexeme->text;
    size_t size = strspn(text, " \t\n\r\f\v");
    lexeme->kind = LEXEME_BLANK;
    if (text[0] == '-' && text[1] == '-') {
        size = long_bracket_size(text + 2);
        size = size ? size + 2 : strcspn(text, "\n\r");
    }
    if (!size) {
        lexeme->kind = LEXEME_STRING;
        size = *text == '"' || *text == '\'' ? quoted_size(text) : long_bracket_size(text);
    }
    if (!size) {
        lexeme->kind = LEXEME_NUMBER;
        size = number_size(text);
    }
    if (!size) {
        size = word_size(text);
        lexeme->kind = size ? LEXEME_WORD : LEXEME_SIGN;
    }
    lexeme->size = size ? size : sign_size(text);
    return lexeme->size;
}

bool scan_is(const struct lexeme *lexeme, const char *text) {
    return (!lexeme->size || *lexeme->text == *text) && lexeme->size == strlen(text) &&
           memcmp(lexeme->text, text, lexeme->size) == 0;
}

bool scan_next_code(struct lexeme *lexeme) {
    while (scan_next(lexeme))
        if (lexeme->kind != LEXEME_BLANK)
            return true;
    return false;
}

bool scan_same_code(const char *a, const char *b) {
    struct lexeme first = {.text = a ? a : ""};
    struct lexeme second = {.text = b ? b : ""};
    do {
        scan_next_code(&first);
        scan_next_code(&second);
        if (first.size != second.size || memcmp(first.text, second.text, first.size) != 0)
            return false;
    } while (first.size);
    return true;
}
