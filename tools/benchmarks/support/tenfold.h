/* Measures whole sessions at a size N and at 10 N, with and without a database. */
#pragma once

#include "content/content.h"

enum { TENFOLD_MOST_RATIO = 13 };

struct cost {
    double seconds, memory_mb;
};

/* Runs a small and a large scenario in turns, finds the least cost of each, and destroys them. */
void tenfold_compare(struct content *const contents[2], bool records, struct cost best[2]);

struct tenfold {
    const char *name;
    size_t size;
    /* A scenario without `troupe` and `rules`, and its Lua. In both, `$N` stands for the size. */
    const char *scenario, *rules;
    bool is_flat; /* ten times the size must not need more memory */
};

/* Prints a table, and returns whether a target was missed. */
bool tenfold_measure(const struct tenfold *works, size_t count);
