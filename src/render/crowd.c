/* Keeps the array of avoiding walkers, and detects those that are stuck. */
#include "render/avoid.h"

enum {
    HEADWAY_MM = 300,
    PASS_MM = 1200,
    LOOK_MM = 200,
    STUCK_US = 2000000,
    PREFETCH_AHEAD = 16,
};

void crowd_join(struct render *render, struct walk *walk) {
    VEC_PUSH(&render->pool, &render->avoiders,
             (struct avoider){.walk = walk,
                              .entity = walk->activity.entity,
                              .op = walk->activity.job->op.id,
                              .marked_us = render->now_us,
                              .headway_us = (int32_t)walk_time_for_us(walk, HEADWAY_MM),
                              .look_us = (int32_t)walk_time_for_us(walk, LOOK_MM)});
    walk->avoider = render->avoiders.count;
    render->avoider_count++;
}

static void close_gaps(struct render *render) {
    size_t kept = 0;
    for (size_t i = 0; i < render->avoiders.count; i++) {
        struct walk *walk = render->avoiders.items[i].walk;
        if (!walk)
            continue;
        render->avoiders.items[kept++] = render->avoiders.items[i];
        walk->avoider = kept;
    }
    render->avoiders.count = kept;
}

void crowd_sort(struct render *render) {
    struct avoider *sorted = SCRATCH(render, struct avoider, render->avoider_count);
    size_t count = 0;
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        const struct walk *walk = activity->job->walk;
        if (walk && walk->avoider)
            sorted[count++] = render->avoiders.items[walk->avoider - 1];
    }
    for (size_t i = 0; i < count; i++) {
        render->avoiders.items[i] = sorted[i];
        sorted[i].walk->avoider = i + 1;
    }
    render->avoiders.count = count;
}

void crowd_leave(struct render *render, struct walk *walk) {
    if (!walk->avoider)
        return;
    render->avoiders.items[walk->avoider - 1].walk = NULL;
    walk->avoider = 0;
    render->avoider_count--;
    if (render->avoiders.count - render->avoider_count > render->avoider_count / 16)
        close_gaps(render);
}

void crowd_refresh(struct render *render, const struct walk *walk) {
    if (!walk->avoider)
        return;
    struct avoider *avoider = &render->avoiders.items[walk->avoider - 1];
    int64_t own_speed = walk->activity.job->op.speed;
    int64_t speed = own_speed * walk->activity.head.rate / FIXED_ONE;
    avoider->head = walk->activity.head;
    avoider->leg = walk_leg(walk, playhead_at(&avoider->head, render->now_us));
    avoider->steady_until_us = walk->steady_until_us;
    avoider->speed = (int16_t)fixed_min(speed, INT16_MAX);
    avoider->free_speed = (int16_t)fixed_min(fixed_max(speed, own_speed), INT16_MAX);
    avoider->yielding = walk->yielding;
}

/* Tracks the walker's progress. Returns false if it is passing through others, and so neither
 * avoids nor is avoided. */
static bool is_solid(struct avoider *avoider, int64_t played_us, int64_t now_us) {
    bool advanced = played_us >= avoider->mark_us + avoider->headway_us;
    avoider->mark_us = advanced ? played_us : avoider->mark_us;
    avoider->marked_us = advanced ? now_us : avoider->marked_us;
    if (now_us - avoider->marked_us >= STUCK_US) {
        avoider->pass_until_us =
            fixed_max(played_us, avoider->mark_us) + walk_time_for_us(avoider->walk, PASS_MM);
        avoider->marked_us = now_us;
    }
    return (!avoider->pass_until_us || played_us >= avoider->pass_until_us) &&
           avoider->entity->position.op == avoider->op;
}

/* Returns the rounded square root, at least 1, with a fast path: a look along one level leg is
 * within 1 mm of LOOK_MM, and n is the rounded root of everything in (n * (n - 1), n * (n + 1)]. */
static int64_t look_length(int64_t squared) {
    const int64_t n = LOOK_MM;
    if (squared > (n - 1) * (n - 2) && squared <= (n + 1) * (n + 2))
        return n - 1 + (squared > n * (n - 1)) + (squared > n * (n + 1));
    return fixed_max(fixed_sqrt((uint64_t)squared), 1);
}

static void add(struct crowd *crowd, struct avoider *avoider, int64_t played_us, int64_t now_us) {
    int64_t next_us = played_us + avoider->look_us;
    struct point at = walk_follow(avoider->walk, &avoider->leg, played_us);
    struct point next = next_us < avoider->leg.until_us ? leg_position(&avoider->leg, next_us)
                                                        : walk_position(avoider->walk, next_us);
    int64_t x = (int64_t)next.x - at.x;
    int64_t z = (int64_t)next.z - at.z;
    int64_t length = look_length(x * x + z * z);
    bool decides = now_us >= avoider->steady_until_us;
    crowd->walkers[crowd->count] =
        (struct crowd_walker){avoider->walk, played_us, decides && avoider->yielding};
    crowd->movers[crowd->count++] =
        (struct mover){.at = at,
                       .ahead_x = (int16_t)(x * COLLISION_UNIT / length),
                       .ahead_z = (int16_t)(z * COLLISION_UNIT / length),
                       .speed = avoider->speed,
                       .free_speed = (int16_t)(decides ? avoider->free_speed : 0)};
}

struct crowd crowd_gather(struct render *render) {
    struct crowd crowd = {.walkers = SCRATCH(render, struct crowd_walker, render->avoider_count),
                          .movers = SCRATCH(render, struct mover, render->avoider_count)};
    int64_t now_us = render->now_us;
    for (size_t i = 0; i < render->avoiders.count; i++) {
        struct avoider *avoider = &render->avoiders.items[i];
        if (i + PREFETCH_AHEAD < render->avoiders.count)
            __builtin_prefetch(&avoider[PREFETCH_AHEAD].entity->position.op);
        if (!avoider->walk)
            continue;
        int64_t played_us = playhead_at(&avoider->head, now_us);
        if (is_solid(avoider, played_us, now_us))
            add(&crowd, avoider, played_us, now_us);
        else if (avoider->yielding)
            walk_set_yielding(render, avoider->walk, false);
    }
    return crowd;
}
