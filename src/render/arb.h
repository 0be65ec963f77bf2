/* Playing an animation request block: a track of clips for each role. */
#ifndef TROUPE_RENDER_ARB_H
#define TROUPE_RENDER_ARB_H

#include "render/state.h"

void arb_lay_out(struct job *job);
void arb_prepare(struct render *render, struct job *job);
void arb_start(struct render *render, struct job *job);
void arb_stop(struct render *render, struct job *job, const struct op *stop);

/* Each is false for an activity that is not a track. */
bool arb_is_idling(const struct activity *activity); /* on a loop or a skippable clip */
bool arb_is_at_branch(const struct activity *activity, int64_t now_us);

/* Whether the job has a clip for the figure that gives way only at branch points. */
bool arb_needs_branch(const struct job *job, const struct shown_entity *figure);

#endif
