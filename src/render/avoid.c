/* Local avoidance. Walkers decide in the order in which they set off, each against the present
 * plan of the nearest one whom it is about to meet, so two never make the same dodge.
 *
 * A sidestep is taken only along lines that are on the floor, so nobody enters a wall. Whoever
 * makes no headway for two seconds passes through the others for a stretch, so everybody arrives.
 */
#include "render/avoid.h"

#include "render/activity.h"
#include "render/drift.h"
#include "render/figure.h"
#include "render/walk.h"

enum {
    TOUCH_MM = 600, /* two radii */
    SIGHT_MM = 1600,
    HEIGHT_MM = 1800,
    HALT_MM = 750,
    ASIDE_MM = 700,
    REJOIN_MM = 2200,
    HEADWAY_MM = 300,
    PASS_MM = 1200,
    LOOK_MM = 200,
    UNIT = 1024, /* the length of a direction */
    HORIZON_MS = 1000,
    FORECAST_STEP_MS = 100,
    STUCK_US = 2000000,
    STEADY_US = 250000, /* a decision stands this long, so that nobody jitters */
};

struct walker {
    struct walk *walk;
    int64_t played_us;
    struct point at;
    int32_t ahead_x, ahead_z; /* worked out when first needed; both 0 until then */
    int32_t speed;
    uint32_t next; /* in its bucket, + 1 */
};

struct crowd {
    struct walker *walkers;
    size_t count;
    uint32_t *buckets; /* the first walker of each, + 1 */
    uint32_t wrap;
};

static int64_t time_for_us(const struct walk *walk, int64_t length_mm) {
    return length_mm * SECOND_US / walk->activity.job->op.speed;
}

/* Squares twice as wide as sight, so that four cover all that a walker sees. */
static uint32_t square_of(int32_t coordinate) {
    return (uint32_t)((int64_t)coordinate + POINT_LIMIT_MM + SIGHT_MM) / (2 * SIGHT_MM);
}

static uint32_t bucket_of(const struct crowd *crowd, uint32_t column, uint32_t row) {
    return (column + row * 40503U) & crowd->wrap;
}

/* Keeps track of its headway. False if it is passing through, and so sees and is seen by nobody. */
static bool is_solid(const struct render *render, struct walk *walk, int64_t played_us) {
    if (played_us >= walk->mark_us + time_for_us(walk, HEADWAY_MM)) {
        walk->mark_us = played_us;
        walk->marked_us = render->now_us;
    } else if (render->now_us - walk->marked_us >= STUCK_US) {
        walk->pass_until_us = fixed_max(played_us, walk->mark_us) + time_for_us(walk, PASS_MM);
        walk->marked_us = render->now_us;
    }
    return (!walk->pass_until_us || played_us >= walk->pass_until_us) &&
           figure_is_moved_by(walk->activity.figure, &walk->activity.job->op);
}

static struct crowd gather(struct render *render) {
    struct crowd crowd = {.walkers = SCRATCH(render, struct walker, render->avoider_count)};
    while (crowd.wrap < 2 * render->avoider_count)
        crowd.wrap = crowd.wrap * 2 + 1;
    crowd.buckets = SCRATCH(render, uint32_t, (size_t)crowd.wrap + 1);
    LIST_EACH (walk, &render->avoiders, struct walk, in_avoiders) {
        const struct playhead *head = &walk->activity.head;
        int64_t played_us = playhead_at(head, render->now_us);
        if (!is_solid(render, walk, played_us)) {
            walk_set_yielding(render, walk, false);
            continue;
        }
        struct point at = walk_position(walk, played_us);
        uint32_t *bucket = &crowd.buckets[bucket_of(&crowd, square_of(at.x), square_of(at.z))];
        int64_t speed = walk->activity.job->op.speed * head->rate / FIXED_ONE;
        crowd.walkers[crowd.count++] = (struct walker){
            walk, played_us, at, 0, 0, (int32_t)fixed_min(speed, INT16_MAX), *bucket};
        *bucket = (uint32_t)crowd.count;
    }
    return crowd;
}

static void find_direction(struct walker *walker) {
    if (walker->ahead_x || walker->ahead_z)
        return;
    struct point next =
        walk_position(walker->walk, walker->played_us + time_for_us(walker->walk, LOOK_MM));
    next.y = walker->at.y;
    int64_t length = fixed_max(point_distance(walker->at, next), 1);
    walker->ahead_x = (int32_t)(((int64_t)next.x - walker->at.x) * UNIT / length);
    walker->ahead_z = (int32_t)(((int64_t)next.z - walker->at.z) * UNIT / length);
}

/* How another walker stands to this one. */
struct encounter {
    const struct walker *other;
    int64_t distance_squared;
};

/* Whether the other is ahead, and they would touch soon if this one walked on. */
static bool will_meet(struct walker *self, struct walker *other, struct encounter *encounter) {
    int64_t x = (int64_t)other->at.x - self->at.x;
    int64_t z = (int64_t)other->at.z - self->at.z;
    if (fixed_abs(x) > SIGHT_MM || fixed_abs(z) > SIGHT_MM || other == self ||
        fixed_abs((int64_t)other->at.y - self->at.y) > HEIGHT_MM)
        return false;
    find_direction(self);
    if (x * self->ahead_x + z * self->ahead_z <= 0)
        return false;
    find_direction(other);
    int64_t speed = fixed_min(self->walk->activity.job->op.speed, INT16_MAX);
    speed = fixed_max(speed, self->speed);
    int64_t closing_x = (self->ahead_x * speed - (int64_t)other->ahead_x * other->speed) / UNIT;
    int64_t closing_z = (self->ahead_z * speed - (int64_t)other->ahead_z * other->speed) / UNIT;
    int64_t towards = x * closing_x + z * closing_z;
    if (towards <= 0)
        return false;
    int64_t nearest_ms =
        fixed_min(towards * 1000 / (closing_x * closing_x + closing_z * closing_z), HORIZON_MS);
    int64_t miss_x = x - closing_x * nearest_ms / 1000;
    int64_t miss_z = z - closing_z * nearest_ms / 1000;
    *encounter = (struct encounter){other, x * x + z * z};
    return miss_x * miss_x + miss_z * miss_z < (int64_t)TOUCH_MM * TOUCH_MM;
}

static struct encounter nearest_encounter(const struct crowd *crowd, struct walker *self) {
    struct encounter nearest = {0};
    uint32_t column = square_of(self->at.x - SIGHT_MM);
    uint32_t row = square_of(self->at.z - SIGHT_MM);
    for (uint32_t square = 0; square < 4; square++) {
        uint32_t bucket = bucket_of(crowd, column + square % 2, row + square / 2);
        for (uint32_t i = crowd->buckets[bucket]; i; i = crowd->walkers[i - 1].next) {
            struct encounter encounter;
            if (will_meet(self, &crowd->walkers[i - 1], &encounter) &&
                (!nearest.other || encounter.distance_squared < nearest.distance_squared ||
                 (encounter.distance_squared == nearest.distance_squared &&
                  encounter.other < nearest.other)))
                nearest = encounter;
        }
    }
    return nearest;
}

/* The square of the least distance between the two within the horizon, if each keeps to its plan.
 */
static uint64_t clearance(const struct render *render, const struct walk *a, const struct walk *b) {
    uint64_t least = UINT64_MAX;
    for (int64_t ms = FORECAST_STEP_MS; ms <= HORIZON_MS; ms += FORECAST_STEP_MS) {
        int64_t then_us = render->now_us + ms * 1000;
        uint64_t apart =
            point_distance_squared(walk_position(a, playhead_at(&a->activity.head, then_us)),
                                   walk_position(b, playhead_at(&b->activity.head, then_us)));
        least = apart < least ? apart : least;
    }
    return least;
}

/* A copy of the walk that goes on from there, for forecasts. */
static struct walk forecast(const struct render *render, const struct walk *walk, int64_t played_us,
                            int64_t rate) {
    struct walk copy = *walk;
    playhead_set(&copy.activity.head, render->now_us, played_us, rate);
    return copy;
}

struct choice {
    enum { WALK_ON, STEP_ASIDE, WAIT } kind;
    uint64_t clearance;
    struct point via;
    int64_t rejoin_us;
};

static bool is_clear(const struct choice *choice) {
    return choice->clearance >= (uint64_t)TOUCH_MM * TOUCH_MM;
}

static void consider_sidestep(const struct render *render, const struct walker *self,
                              const struct walk *other, int64_t left_mm, struct choice *best) {
    const struct walk *walk = self->walk;
    int64_t rejoin_us = self->played_us + time_for_us(walk, REJOIN_MM);
    if (is_clear(best) || self->played_us < walk->rejoin_us || rejoin_us > walk->end_us)
        return;
    struct point via = point_make(
        self->at.x + (self->ahead_x * (int64_t)ASIDE_MM + self->ahead_z * left_mm) / UNIT,
        self->at.y,
        self->at.z + (self->ahead_z * (int64_t)ASIDE_MM - self->ahead_x * left_mm) / UNIT);
    struct point points[] = {self->at, via, walk_position(walk, rejoin_us)};
    /* A sidestep is level, so none is taken on a ramp or a stair. */
    if (points[2].y != self->at.y || !world_can_walk(render->world, self->at, via) ||
        !world_can_walk(render->world, via, points[2]))
        return;
    int64_t times_us[2];
    struct course detour = {.points = {points, 3}, .times_us = {times_us, 2}};
    course_time(detour.points, walk->activity.job->op.speed, times_us);
    if (rejoin_us - times_us[1] > self->played_us)
        return; /* a short cut would put it ahead of the simulation */
    struct walk aside = forecast(render, walk, rejoin_us - times_us[1],
                                 figure_catch_up(walk->activity.figure).route_rate);
    aside.detour = detour;
    aside.rejoin_us = rejoin_us;
    uint64_t apart = clearance(render, &aside, other);
    if (apart > best->clearance)
        *best = (struct choice){STEP_ASIDE, apart, via, rejoin_us};
}

/* The first that clears the other, of walking on, stepping right or left, and waiting; failing
 * that, whichever comes nearest to it, but never walking on into one who is close. */
static struct choice choose(const struct render *render, const struct walker *self,
                            const struct encounter *encounter) {
    const struct walk *other = encounter->other->walk;
    struct walk plan = forecast(render, self->walk, self->played_us,
                                figure_catch_up(self->walk->activity.figure).route_rate);
    struct choice best = {.kind = WALK_ON, .clearance = clearance(render, &plan, other)};
    consider_sidestep(render, self, other, -ASIDE_MM, &best);
    consider_sidestep(render, self, other, ASIDE_MM, &best);
    bool is_close = encounter->distance_squared < (int64_t)HALT_MM * HALT_MM;
    /* It closes up on one who is waiting before it waits too. */
    if (is_clear(&best) || (other->yielding && !is_close))
        return best;
    plan.activity.head.rate = 0;
    struct choice wait = {.kind = WAIT, .clearance = clearance(render, &plan, other)};
    bool blocked = best.kind == WALK_ON && is_close;
    return blocked || wait.clearance > best.clearance ? wait : best;
}

static void decide(struct render *render, const struct crowd *crowd, struct walker *self) {
    struct walk *walk = self->walk;
    if (walk->decided_us && render->now_us - walk->decided_us < STEADY_US)
        return;
    struct encounter encounter = nearest_encounter(crowd, self);
    struct choice choice = {.kind = WALK_ON};
    if (encounter.other)
        choice = choose(render, self, &encounter);
    if (choice.kind == STEP_ASIDE)
        walk_sidestep(render, walk, choice.via, choice.rejoin_us);
    walk_set_yielding(render, walk, choice.kind == WAIT);
    if (choice.kind == WALK_ON)
        return;
    walk->decided_us = render->now_us;
    drift_blame(render, walk->activity.figure,
                (struct blame){CAUSE_AVOIDANCE, encounter.other->walk->activity.job->op.id, NULL});
}

void avoid_step(struct render *render) {
    if (!render->avoider_count)
        return;
    struct crowd crowd = gather(render);
    for (size_t i = 0; i < crowd.count; i++)
        decide(render, &crowd, &crowd.walkers[i]);
}
