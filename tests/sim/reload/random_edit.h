/* Random edits to a scenario's text, of the kinds that a designer makes. */
#pragma once

#include "base/random.h"
#include "sim/reload/playtest.h"

/* Another scenario, from which to take entries, sections or the level. */
struct donor {
    const char *text;
    struct span level; /* encoded */
};

/* Returns the draft with a few edits, and makes sure that it still compiles. The texts last until
 * the test ends. */
struct draft random_edit(struct draft draft, struct donor donor, struct random *random);
