/* Lag: measuring it a tick at a time, finding its episodes, and asking for a resync. Only figures
 * that may be late are watched, so those on time cost nothing. */
#ifndef TROUPE_RENDER_DRIFT_H
#define TROUPE_RENDER_DRIFT_H

#include "render/state.h"

/* It may be about to fall behind. */
void drift_watch(struct render *render, struct shown_entity *figure);
/* It is falling behind, for this reason. */
void drift_blame(struct render *render, struct shown_entity *figure, struct blame blame);
/* Its job is starting late. The lag is seen even if the job takes no time. */
void drift_note_start(struct render *render, const struct job_part *part);
/* What it wins back next is owed to a clip that was cut, loops, or can be skipped. */
void drift_note_cut(struct shown_entity *figure);

void drift_step(struct render *render);
/* The last tick has come: ends the episodes that are open, as not recovered. */
void drift_close(struct render *render);

#endif
