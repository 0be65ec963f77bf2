/* Finds where each drift episode began: where its actor was shown, as `state_at` gives it. No
 * record says that, so it comes from the cues. They are only put aside until an episode needs them,
 * since most sessions have few episodes and many cues. */
#pragma once

#include "log/log.h"
#include "store/stage.h"

struct episode_places;

/* Returns NULL if memory runs out. */
struct episode_places *episode_places_create(void);
void episode_places_destroy(struct episode_places *places);
/* Takes each batch in turn, after its rows have been staged. If `write` is set, stages the position
 * of each episode that begins in it. A malformed cue only costs positions, until the next scene. */
void episode_places_take(struct episode_places *places, const struct log_batch *batch,
                         struct row_stage *stage, bool write);

/* Gives the positions to a database of the first release that could not be upgraded, on this
 * connection only. Shows one session, or all for 0. Call it after state_at_register. */
void episode_places_emulate(struct store *store, int64_t session);
