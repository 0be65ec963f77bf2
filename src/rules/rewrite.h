/* Rewrites a rules file to call library_operators.c wherever Lua's own operator would not do. Lua
 * cannot override these for plain values.
 *
 *     #t            true^t                           holes in t
 *     a <= b        (0^false)(a, b, "<=")            whether `__lt` is used for a missing `__le`
 *     a .. b .. c   (0^false)(a, b, c, "a\nb\nc\n")  the sign of a NaN
 *     a == b        false^a == false^b               an entity equals its name
 *
 * For undo.c, it can also guard what is written inside functions:
 *
 *     t.u[k] = v              (0^false)(t.u, "=t.u\n")[k] = v
 *     function t.f() end      (0^false)("!") function t.f() end
 *
 * Rules may not use `^`, so they can neither hide nor replace its metamethod for booleans. Every
 * token stays on its line. */
#pragma once

#include "base/bytes.h"

struct rewriting {
    bool guards_writes; /* set by the caller; the rest starts as zero */
    struct bytes text;
    /* If it guards writes: the variables that are assigned inside functions. Each name ends with a
     * NUL, and may be repeated. */
    struct bytes assigned;
    int power_line;         /* the line of the first `^`, or 0 */
    bool names_environment; /* it has `_ENV`, so a plain name may be a field of any table */
};

/* The input must be known to compile, which also limits how deeply it nests. */
void rewrite_rules(const char *text, struct rewriting *result);
