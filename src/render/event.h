/* The events of clips and moves. A handled event holds a barrier on its channel until it fires,
 * which it does exactly once, and never before its stamp. Any other is the renderer's own to play.
 */
#ifndef TROUPE_RENDER_EVENT_H
#define TROUPE_RENDER_EVENT_H

#include "render/state.h"

void events_lay_out(struct job *job);
/* From the handler: adds the barriers. */
void events_prepare(struct render *render, struct job *job);
/* The first event of a controller; the count of events if it has none. */
size_t event_first(const struct job *job, size_t controller);

/* The playhead has reached it. A handled one fires only the first time. */
void event_reach(struct render *render, struct job *job, size_t index, struct shown_entity *figure);
/* When the simulation expects it. */
int64_t event_stamp_us(const struct job *job, size_t index);
/* Its clip has ended, so it is to fire at that time or at its stamp, whichever is later. */
void event_defer(struct render *render, struct job *job, size_t index, int64_t due_us);
/* It will not come: its barrier goes, and its withdrawn operations pass unperformed. */
void event_withdraw(struct render *render, struct job *job, size_t index);

#endif
