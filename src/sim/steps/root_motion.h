/* Root motion: how far the world lets a clip move an entity, as the clip starts and after an edit.
 *
 * The course of a `play` has two points for each clip that moves, its start and its end, after one
 * for where the entity began. A clip that is stopped short still takes its whole time. */
#pragma once

#include "sim/steps/step.h"

/* Returns where a straight move of the interaction's entity ends. */
struct point root_motion_end(struct sim *sim, const struct interaction *interaction,
                             const struct entity *entity, struct point from, struct point to);

/* Cuts short the entity's running root motion, if the world now stops it. Does nothing for any
 * other motion. */
void play_meet_edit(struct sim *sim, struct entity *entity);
/* Does that for all root motion that comes near a rectangle. */
void plays_meet_edit(struct sim *sim, struct rectangle area);
