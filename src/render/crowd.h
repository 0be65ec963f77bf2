/* The walkers that avoid one another: where each is at a tick.
 *
 * A tick reads every one of them, so what it needs of each walk is copied into one array, in the
 * order in which they set off. */
#ifndef TROUPE_RENDER_CROWD_H
#define TROUPE_RENDER_CROWD_H

#include "render/meeting.h"
#include "render/walk.h"

struct walker {
    struct walk *walk;
    int64_t played_us;
    bool resumes; /* it is waiting, and free to decide again */
};

/* As it was when the tick began. Scratch memory. */
struct crowd {
    struct walker *walkers;
    struct mover *movers; /* of each; one whose last decision still stands does not look */
    size_t count;
};

void crowd_join(struct render *render, struct walk *walk);
/* These two do nothing for a walk that has not joined. The second must follow every change to its
 * playhead, its way, its end, or what it has decided. */
void crowd_leave(struct render *render, struct walk *walk);
void crowd_refresh(struct render *render, const struct walk *walk);

/* Once a tick. It leaves out those who are passing through the others, and ends their waiting. */
struct crowd crowd_gather(struct render *render);

#endif
