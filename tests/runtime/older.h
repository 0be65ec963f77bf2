/* Recordings that pass for those of an older release. No older behaviour is at hand, so a recording
 * gets older versions and other words in its scenario: it then holds what this release would not
 * make of that scenario. */
#pragma once

#include "runtime/sessions.h"

struct older {
    unsigned parts;             /* bit n: part n is one version older */
    const char *before, *after; /* in the scenario or its rules; or NULL */
    int64_t late_op;            /* whose start is to be a microsecond later; or 0 */
};

enum {
    OLDER_SEQUENCER = 1 << BEHAVIOUR_SEQUENCER,
    OLDER_PATHS = 1 << BEHAVIOUR_PATHS,
    OLDER_HEARING = 1 << BEHAVIOUR_HEARING,
    OLDER_RENDERER = 1 << BEHAVIOUR_RENDERER,
};

/* The `level` lines of a floor of 20 by 20 m from the origin. The first writes its mesh. */
const char *older_mesh(void);
const char *older_grid(void);
/* ann walks from [2, 2] at tick 30, and bob shouts at tick 150. */
const char *older_scenario(const char *level);

/* The test fails if `before` is not in the text. */
const char *older_replace(const char *text, const char *before, const char *after);
/* Rewrites the log of that name in the scratch folder. */
void older_rewrite(const char *log, struct older older);
/* Runs the scenario into a log of that name, and rewrites that. */
void older_record(const char *log, const char *scenario, struct older older);
