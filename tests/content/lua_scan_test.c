/* Telling an edit of Lua code from an edit of its comments and blanks. */
#include "content/lua_scan.h"
#include "support/test.h"

static const struct {
    const char *a, *b;
    bool equal;
} pairs[] = {
    {NULL, " -- nothing\n", true},
    {"x=1", "x = 1 -- one", true},
    {"x = 1", "x --[[ a\nb ]] = --[==[ ]] ]==] 1", true},
    {"x = 1", "--[ not long\nx = 1", true},
    {"x = t[i]", "x = t[ i ]", true},
    {"x = 1", "x = 12", false},
    {"x = 1", "x = 1 y = 2", false},
    {"-- a\rx = 1", "-- a\rx = 2", false},
    {"x = a // b", "x = a / / b", false},
    {"local a", "locala", false},
    {"x = 'a b'", "x = 'a  b'", false},
    {"x = '-- a'", "x = '-- b'", false},
    {"x = '\\' -- a'", "x = '\\' -- b'", false},
    {"x = [[ -- a ]]", "x = [[ -- b ]]", false},
    {"x = 'open\\", "x = [=[ open", false},
};

TEST_EACH(only_code_counts, COUNT_OF(pairs)) {
    ck_assert(scan_same_code(pairs[index].a, pairs[index].b) == pairs[index].equal);
    ck_assert(scan_same_code(pairs[index].b, pairs[index].a) == pairs[index].equal);
}
