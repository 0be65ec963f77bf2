/* Decides how a walker avoids another. Walkers decide in the order in which they set off, each
 * against the current plan of the nearest walker that it is about to hit, so two never make the
 * same dodge.
 *
 * A sidestep follows only lines that are on the floor, so nobody enters a wall or a closed door. A
 * walker that makes no progress for two seconds passes through the others for a while, so everybody
 * arrives. */
#include "render/avoid.h"

#include "render/activity.h"
#include "render/drift.h"

enum {
    HALT_MM = 750,
    ASIDE_MM = 700,
    REJOIN_MM = 2200,
    PREFETCH_AHEAD = 32,
    FORECAST_STEP_MS = 100,
    FORECAST_STEPS = COLLISION_HORIZON_MS / FORECAST_STEP_MS,
    STEADY_US = 250000, /* a decision is kept this long, so that nobody jitters */
};

/* Where a walker will be at each step up to the horizon. */
struct forecast {
    struct point at[FORECAST_STEPS];
};

/* A walker, and the other walker that it is about to hit. */
struct encounter {
    const struct walk *walk, *other;
    int64_t played_us;
    struct mover mover;
    struct forecast others_plan;
    bool is_close;
};

static void predict(const struct render *render, const struct walk *walk,
                    const struct playhead *head, struct forecast *forecast) {
    struct walk_leg leg = {.until_us = INT64_MIN};
    for (int64_t i = 0; i < FORECAST_STEPS; i++) {
        int64_t then_us = render->now_us + (i + 1) * FORECAST_STEP_MS * 1000;
        forecast->at[i] = walk_follow(walk, &leg, playhead_at(head, then_us));
    }
}

/* Returns the least squared distance between the two, if `walk` continues from `played_us` at
 * `rate`. */
static uint64_t clearance(const struct render *render, const struct encounter *encounter,
                          const struct walk *walk, int64_t played_us, int64_t rate) {
    struct playhead head = walk->activity.head;
    struct forecast plan;
    playhead_set(&head, render->now_us, played_us, rate);
    predict(render, walk, &head, &plan);
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < FORECAST_STEPS; i++) {
        uint64_t apart = point_distance_squared(plan.at[i], encounter->others_plan.at[i]);
        least = apart < least ? apart : least;
    }
    return least;
}

struct avoid_choice {
    enum { WALK_ON, STEP_ASIDE, WAIT } kind;
    uint64_t clearance;
    struct point via;
    int64_t rejoin_us;
};

static bool is_clear(const struct avoid_choice *choice) {
    return choice->clearance >= (uint64_t)COLLISION_TOUCH_MM * COLLISION_TOUCH_MM;
}

static void consider_sidestep(const struct render *render, const struct encounter *encounter,
                              int64_t left_mm, struct avoid_choice *best) {
    const struct walk *walk = encounter->walk;
    const struct mover *self = &encounter->mover;
    int64_t rejoin_us = encounter->played_us + walk_time_for_us(walk, REJOIN_MM);
    if (is_clear(best) || encounter->played_us < walk->rejoin_us || rejoin_us > walk->end_us)
        return;
    struct point via = point_make(
        self->at.x + (self->ahead_x * (int64_t)ASIDE_MM + self->ahead_z * left_mm) / COLLISION_UNIT,
        self->at.y,
        self->at.z +
            (self->ahead_z * (int64_t)ASIDE_MM - self->ahead_x * left_mm) / COLLISION_UNIT);
    struct point points[] = {self->at, via, walk_position(walk, rejoin_us)};
    /* A sidestep is level, so none is taken on a ramp or a stair. */
    if (points[2].y != self->at.y || !world_can_walk(render->world, self->at, via) ||
        !world_can_walk(render->world, via, points[2]))
        return;
    int64_t times_us[2];
    struct course detour = {.points = {points, 3}, .times_us = {times_us, 2}};
    course_time(detour.points, walk->activity.job->op.speed, times_us);
    if (rejoin_us - times_us[1] > encounter->played_us)
        return; /* a short cut would put it ahead of the simulation */
    struct walk aside = *walk;
    aside.detour = detour;
    aside.rejoin_us = rejoin_us;
    uint64_t apart = clearance(render, encounter, &aside, rejoin_us - times_us[1],
                               shown_entity_catch_up(walk->activity.entity).route_rate);
    if (apart > best->clearance && !world_meets_closed_door(render->world, self->at, via) &&
        !world_meets_closed_door(render->world, via, points[2]))
        *best = (struct avoid_choice){STEP_ASIDE, apart, via, rejoin_us};
}

/* Returns the first of these that avoids the other: walking on, stepping right, stepping left,
 * waiting. If none does, returns the one with most clearance, but never walks on into a close
 * walker. */
static struct avoid_choice choose(const struct render *render, const struct encounter *encounter) {
    const struct walk *walk = encounter->walk;
    int64_t rate = shown_entity_catch_up(walk->activity.entity).route_rate;
    struct avoid_choice best = {.kind = WALK_ON,
                                .clearance =
                                    clearance(render, encounter, walk, encounter->played_us, rate)};
    consider_sidestep(render, encounter, -ASIDE_MM, &best);
    consider_sidestep(render, encounter, ASIDE_MM, &best);
    /* Close up behind a waiting walker before waiting too. */
    bool waiting = encounter->other->yielding || encounter->other->halted_at;
    if (is_clear(&best) || (waiting && !encounter->is_close))
        return best;
    struct avoid_choice wait = {
        .kind = WAIT, .clearance = clearance(render, encounter, walk, encounter->played_us, 0)};
    bool blocked = best.kind == WALK_ON && encounter->is_close;
    return blocked || wait.clearance > best.clearance ? wait : best;
}

static void decide(struct render *render, const struct crowd *crowd, size_t self, size_t other) {
    struct walk *walk = crowd->walkers[self].walk;
    if (walk->halted_at)
        return;
    struct encounter encounter = {.walk = walk,
                                  .other = crowd->walkers[other].walk,
                                  .played_us = crowd->walkers[self].played_us,
                                  .mover = crowd->movers[self]};
    struct point there = crowd->movers[other].at;
    there.y = encounter.mover.at.y;
    encounter.is_close =
        point_distance_squared(encounter.mover.at, there) < (uint64_t)HALT_MM * HALT_MM;
    predict(render, encounter.other, &encounter.other->activity.head, &encounter.others_plan);
    struct avoid_choice choice = choose(render, &encounter);
    if (choice.kind == STEP_ASIDE)
        walk_sidestep(render, walk, choice.via, choice.rejoin_us);
    walk_set_yielding(render, walk, choice.kind == WAIT);
    if (choice.kind == WALK_ON)
        return;
    /* A decision made at time 0, before anyone has moved, is not kept. */
    walk->steady_until_us = render->now_us ? render->now_us + STEADY_US : 0;
    crowd_refresh(render, walk);
    drift_blame(render, walk->activity.entity,
                (struct blame){CAUSE_AVOIDANCE, encounter.other->activity.job->op.id, NULL});
}

static void prefetch(const struct walk *walk) {
    __builtin_prefetch(&walk->activity.job);
    __builtin_prefetch(&walk->activity.head.rate);
    __builtin_prefetch(&walk->route);
    __builtin_prefetch(&walk->detour);
    __builtin_prefetch(&walk->yielding);
}

void avoid_step(struct render *render) {
    if (!render->avoider_count)
        return;
    struct crowd crowd = crowd_gather(render);
    const uint32_t *met = collisions_predict(&render->scratch, crowd.movers, crowd.count);
    for (size_t i = 0; i < crowd.count; i++) {
        size_t soon = i + PREFETCH_AHEAD;
        if (soon < crowd.count && met[soon]) {
            prefetch(crowd.walkers[soon].walk);
            prefetch(crowd.walkers[met[soon] - 1].walk);
        }
        if (met[i])
            decide(render, &crowd, i, met[i] - 1);
        else if (crowd.walkers[i].resumes)
            walk_set_yielding(render, crowd.walkers[i].walk, false);
    }
}
