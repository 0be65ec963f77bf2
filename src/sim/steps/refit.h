/* What a reload does to the steps that are in progress. */
#pragma once

#include "sim/steps/step.h"

/* ---- play.c */

/* Stops a `play` at this instant, even if its clips are not interruptible. */
void play_cut(struct sim *sim, struct lane *lane);
/* Returns whether `content` gives a clip of the step another timing, or other events. */
bool play_has_edited_clip(const struct step *step, const struct content *content);
/* Copies the clips of the `play` in progress to the lane's row, so that it can still be stopped as
 * it was decided when the content has other clips. */
void play_keep_clips(struct sim *sim, struct lane *lane);

/* ---- route.c */

/* Returns the interaction whose step is the entity's walk, or NULL if the entity is steered. */
struct interaction *route_interaction(const struct entity *walker);
/* Places the entity, if `at` is set. If it is on a link, its route is planned again from there when
 * the crossing's time is up. */
void route_put(struct sim *sim, struct entity *entity, struct maybe_point at);
/* Like route_plan_again, for a level that has changed. If `from` is set, the walker is first put
 * there. If the destination is no longer on the floor, the step chooses one again. Returns false if
 * there is no path. */
bool route_refit(struct sim *sim, struct entity *walker, struct maybe_point from);
