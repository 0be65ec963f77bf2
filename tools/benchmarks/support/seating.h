/* Guests who look for seats, for the benchmarks of choosing. A section that uses it has, in its
 * first comment, what levels.h asks for but "Takes". */
#pragma once

#include <stdbool.h>

/* How guests come by a seat, as parts of a scenario. */
struct seating {
    const char *guest, *seat; /* further keys of the entries */
    const char *interactions;
};

/* Prints a table. Returns whether ten times the work ever takes over 13 times the CPU. */
bool seating_misses_target(const struct seating *seating);
