/* Measures whole sessions at a size N and at 10 N, with and without a database. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct tenfold {
    const char *name;
    size_t size;
    /* A scenario without `troupe` and `rules`, and its Lua. In both, `$N` stands for the size. */
    const char *scenario, *rules;
    bool is_flat; /* ten times the size must not need more memory */
};

/* Prints a table, and returns whether a target was missed. */
bool tenfold_measure(const struct tenfold *works, size_t count);
