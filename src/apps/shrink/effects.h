/* What each of the best inputs did, read from the log of one more trial. The passes use it only to
 * choose candidates, so it may be inexact. */
#pragma once

#include "apps/shrink/search.h"

struct effect {
    /* Of the interaction that the command asked for, if `has_asked`. */
    bool has_asked, has_failed;
    struct maybe_int start_us, end_us;
    struct maybe_point destination; /* of its first route */
    /* The last change to a variable by that interaction, or by any that it led to. */
    struct maybe_int change_us;
    int64_t change_op;

    /* For a steer: a hash of its actor's name, or else 0; and how the actor moved until its next
     * steer, or until the trial ended. */
    uint64_t steered;
    struct point velocity, from, to;
    int64_t until_us;
};

/* Fills in `search->effects`, with one for each input, unless it has been done already. */
void effects_trace(struct search *search);
