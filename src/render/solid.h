/* Keeps the solids of the renderer's world where they are shown, so that walkers who step aside
 * keep out of them. They follow from the shown entities, so a snapshot holds nothing more. */
#pragma once

#include "render/state.h"

/* Call when an entity appears or goes, or gets another kind. A cue about it does so too. */
void shown_solid_moved(struct render *render, struct shown_entity *entity);
/* Call between events. */
void shown_solids_follow(struct render *render);
/* Call once the world or the entities are new. */
void shown_solids_lay_out(struct render *render);
/* Call before freeing an entity. */
void shown_solid_forget(struct render *render, struct shown_entity *entity);

/* Returns whether a job puts a solid where a late walker has yet to pass. If so, the job is tried
 * again at the next tick. */
bool solid_must_wait(struct render *render, struct job *job);
