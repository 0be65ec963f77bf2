/* A follower's meeting: the first later step of its walker that needs its target too. */
#pragma once

#include "sim/steps/follow.h"

struct meeting {
    int64_t position;  /* 0 if there is none before the walker's next route */
    struct lane *lane; /* the target's lane in that step */
    bool is_next;      /* the walker has no step before it */
};

/* Returns whether the entity, or a part of it, is a role of one of the interaction's steps. */
bool meeting_could_be(const struct interaction *interaction, const struct entity *target);
/* Returns the step's lane on that entity, or NULL. */
struct lane *meeting_lane(const struct interaction *interaction, int64_t position,
                          const struct entity *entity);
/* Finds the meeting of a follower that has a target. */
struct meeting meeting_of(const struct follower *follower);
/* Returns whether the target has nothing left to do before the meeting. */
bool meeting_is_ready(struct meeting meeting);
/* Returns whether the route must go on although its walker is with the target. Steps may yet start
 * at this instant unless `is_last_word`. */
bool meeting_keeps_waiting(const struct sim *sim, const struct follower *follower,
                           struct meeting meeting, bool is_last_word);
/* Returns whether the follower's target follows somebody, who follows somebody, without end. */
bool meeting_is_in_ring(const struct sim *sim, const struct follower *follower);
