/* Applies a recording's changes or cues to a world state, in order of time. This is the one place
 * that says what the state at a time is: all that happened up to and at that instant.
 *
 * A playthrough starts from the last keyframe or scene before the time. The times that share such a
 * start are a stretch. */
#pragma once

#include "log/log.h"
#include "state/world_state.h"

enum world_view {
    WORLD_DECIDED, /* from the journal's changes */
    WORLD_SHOWN,   /* from the cues */
};

struct playthrough {
    struct log_reader *reader; /* is left anywhere */
    enum world_view view;
    int64_t at_us;
    bool finishes_stretch;     /* goes on past `at_us`, for the state's observer */
    struct world_state *state; /* empty at first */
    bool (*must_stop)(void);   /* asked for each tick, and fails the pool; or NULL */

    /* While it runs: */
    int64_t now_us;        /* the time of what is being applied */
    int64_t applying_tick; /* whose changes those are, or -1 */

    /* Results: */
    int64_t from_us, until_us; /* with `finishes_stretch`: the stretch, without `until_us` */
    struct error damage;       /* that ended the log early */
};

/* Call it inside the pool_run of the state's pool. */
void playthrough_run(struct playthrough *play);
