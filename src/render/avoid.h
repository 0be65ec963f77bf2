/* Local avoidance between walkers. It is cosmetic: it can only delay a walk, which still ends at
 * its planned point. */
#pragma once

#include "render/walk.h"

/* Call once a tick. Each walker that is about to collide with another steps aside or waits. */
void avoid_step(struct render *render);

/* ---- collision.c: predicts, for each walker, the nearest other walker that it is about to hit. */

enum {
    COLLISION_TOUCH_MM = 600, /* two radii */
    COLLISION_SIGHT_MM = 1600,
    COLLISION_HEIGHT_MM = 1800,
    COLLISION_HORIZON_MS = 1000,
    COLLISION_UNIT = 1024, /* the length of a direction vector */
};

struct mover {
    struct point at;
    int16_t ahead_x, ahead_z;
    /* Its current speed, and its speed if it walked on (0 to skip this mover). */
    int16_t speed, free_speed;
};

/* Returns, for each mover, the index + 1 of the nearest mover that is ahead and in sight and that
 * it would touch within the horizon if it walked on, or 0. A tie goes to the lower index. */
const uint32_t *collisions_predict(struct arena *arena, const struct mover *movers, size_t count);

/* ---- crowd.c: where each avoiding walker is at a tick. A tick reads every walker, so what it
 * needs of each walk is copied into one array, in the order in which they set off. */

struct avoider {
    struct walk *walk; /* NULL once it has left */
    const struct shown_entity *entity;
    int64_t op;
    struct playhead head;
    struct walk_leg leg;
    int64_t steady_until_us;
    int64_t mark_us, marked_us; /* its playhead when it last made progress, and the time of that */
    int64_t pass_until_us;      /* it passes through others until the playhead gets here */
    int32_t headway_us, look_us;
    int16_t speed, free_speed;
    bool yielding;
};

struct crowd_walker {
    struct walk *walk;
    int64_t played_us;
    bool resumes; /* it is waiting, and may decide again */
};

/* The walkers at the start of the tick, in scratch memory. */
struct crowd {
    struct crowd_walker *walkers;
    /* One for each walker; one whose last decision is still kept does not look. */
    struct mover *movers;
    size_t count;
};

void crowd_join(struct render *render, struct walk *walk);
/* Puts the walkers back in the order in which they set off, after some have joined in mid-walk. */
void crowd_sort(struct render *render);
/* These two do nothing for a walk that has not joined. Call crowd_refresh after every change to a
 * walk's playhead, path, end or avoidance decision. */
void crowd_leave(struct render *render, struct walk *walk);
void crowd_refresh(struct render *render, const struct walk *walk);

/* Call once a tick. Leaves out the walkers that are passing through the others, and ends their
 * waits. */
struct crowd crowd_gather(struct render *render);
