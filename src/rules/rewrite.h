/* Rewrites a rules file so that it calls library_operators.c wherever Lua's own operator could give
 * another answer on another machine. Lua cannot be told to override these for plain values.
 *
 *     #t            true^t                           holes in t
 *     a <= b        (false^0)(a, b, "<=")            whether `__lt` stands in for `__le`
 *     a .. b .. c   (false^0)(a, b, c, "a\nb\nc\n")  the sign of not-a-number
 *
 * `^` is closed to rules, so they can neither hide nor replace what it does for booleans. Every
 * token stays on its line. */
#ifndef TROUPE_RULES_REWRITE_H
#define TROUPE_RULES_REWRITE_H

#include "base/bytes.h"

/* The text must be known to compile, which also bounds how deeply it nests. Returns the line of
 * its first `^`, or 0 if it has none. */
int rewrite_rules(const char *text, struct bytes *out);

#endif
