/* Compares the text of two rules files without compiling them. */
#pragma once

#include <stdbool.h>

/* Returns whether they differ only in comments and blanks. NULL counts as an empty file. */
bool lua_code_equal(const char *a, const char *b);
