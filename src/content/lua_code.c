/* Splits Lua into words, strings and single marks, which is enough to tell code from comments. */
#include "content/lua_code.h"

#include <string.h>

static const char word_letters[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

/* Returns the size of the text from a long bracket such as [==[ to its match, or 0 if the text does
 * not begin with one. */
static size_t bracketed_size(const char *text) {
    size_t level = *text == '[' ? strspn(text + 1, "=") : 0;
    if (*text != '[' || text[level + 1] != '[')
        return 0;
    for (const char *end = text + level + 2; (end = strchr(end, ']')); end++)
        if (strspn(end + 1, "=") == level && end[level + 1] == ']')
            return (size_t)(end - text) + level + 2;
    return strlen(text);
}

static size_t quoted_size(const char *text) {
    size_t size = 1;
    while (text[size] && text[size] != *text)
        size += text[size] == '\\' && text[size + 1] ? 2 : 1;
    return size + (text[size] != '\0');
}

/* Moves `text` to the next token, and returns its size, which is 0 at the end. */
static size_t next_token(const char **text) {
    const char *at = *text + strspn(*text, " \t\r\n");
    while (strncmp(at, "--", 2) == 0) {
        size_t size = bracketed_size(at + 2);
        at += size ? 2 + size : strcspn(at, "\n");
        at += strspn(at, " \t\r\n");
    }
    *text = at;
    if (*at == '"' || *at == '\'')
        return quoted_size(at);
    size_t size = *at == '[' ? bracketed_size(at) : strspn(at, word_letters);
    return size || !*at ? size : 1;
}

bool lua_code_equal(const char *a, const char *b) {
    a = a ? a : "";
    b = b ? b : "";
    for (size_t size = 1; size; a += size, b += size) {
        size = next_token(&a);
        if (next_token(&b) != size || memcmp(a, b, size) != 0)
            return false;
    }
    return true;
}
