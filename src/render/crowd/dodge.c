/* Chooses a walker's velocity, by sampling reciprocal velocity obstacles.
 *
 * Each sample is a turn away from the walker's aim and a share of its speed. It costs the progress
 * that it loses, the change that it makes, and the collisions that it leads to. Samples are tried
 * until none can be cheaper than the best so far. Only one that would be the best is swept through
 * the level, which is the dear part. */
#include "render/activity.h"
#include "render/crowd/sidestep.h"

enum {
    UNIT = 1024,
    RATE_STEP = 50, /* so that the speeds in cues are round numbers */
    STRIDE_LIMIT_MM = 100000,
};

/* Costs, beside COST_OF_WAITING. The first four are for a change of one whole speed, or a right
 * angle. */
enum {
    COST_OF_RIGHT = 50,
    COST_OF_LEFT = 300,
    COST_OF_CHANGE = 200,
    COST_OF_TURNING = 220,
    COST_OF_CUE = 100,
    PATIENCE = 300,   /* so that a queue does not shuffle */
    IMPATIENCE = 600, /* so that those with room do not all wait for one another */
    IMPATIENT_MS = 3000,
};

/* In order of the progress that they lose. A positive sine is to the walker's right. */
static const struct {
    int16_t cosine, sine;
} turns[] = {{1024, 0},  {1022, 71}, {1014, 143}, {998, 230}, {968, 333},  {920, 449},  {839, 587},
             {724, 724}, {543, 868}, {316, 974},  {0, 1024},  {-433, 928}, {-784, 658}, {-1024, 0}};
static const int16_t shares[] = {UNIT, 2 * UNIT / 3, UNIT / 3};

struct choice {
    int64_t cost, rate;
    enum { KEEP_PLAN, KEEP_WAY, GO_STRAIGHT, TURN } kind;
    struct point via; /* of a turn */
};

struct dodging {
    const struct lookout *lookout;
    struct waypoint join;
    int64_t free_rate;
    struct point2 aim; /* from the walker */
    int64_t aim_mm;
    /* With a length of UNIT: towards the aim, and along the present way. */
    struct point2 forward, heading;
    struct point2 velocity;   /* the present one; the free rate is UNIT */
    int64_t travel_mm[KNOTS]; /* at the rate that is being tried */
    int64_t patience;         /* taken off the cost of waiting */
    struct choice best;
};

static int64_t length_of(struct point2 vector) {
    return fixed_sqrt((uint64_t)squared_length(vector));
}

/* Returns the next rate up at which the speed is a whole number, as it must be in a cue. */
static int64_t round_rate(const struct walk *walk, int64_t rate) {
    int64_t speed = walk->activity.job->op.speed;
    return speed < FIXED_ONE
               ? fixed_scale(fixed_div_ceil(speed * rate, FIXED_ONE), FIXED_ONE, speed)
               : rate;
}

/* Returns how far a steered walker is behind the simulation, along its leg. Its playhead also
 * counts the way back to the leg's end, which it will not take. */
static int64_t steered_lag_us(const struct lookout *lookout) {
    const struct walk *walk = lookout->walk;
    struct points leg = walk->route.points;
    struct point2 start = lookout_offset(lookout, leg.items[0]);
    struct point2 along = difference(lookout_offset(lookout, leg.items[leg.count - 1]), start);
    int64_t gone_mm = -dot_product(start, along) / fixed_max(length_of(along), 1);
    return lookout->render->now_us - walk->activity.head.origin_us -
           walk_time_for_us(walk, gone_mm);
}

int64_t dodge_free_rate(const struct lookout *lookout) {
    const struct activity *activity = &lookout->walk->activity;
    int64_t lag_us = playhead_lag_us(&activity->head, lookout->render->now_us);
    if (lookout->goes_on)
        lag_us = fixed_clamp(steered_lag_us(lookout), 0, lag_us);
    /* It aims to make up its lag in a second, so a small one does not make it lurch. */
    int64_t rate = FIXED_ONE + RATE_STEP * (1 + lag_us / (SECOND_US * RATE_STEP / FIXED_ONE));
    return fixed_min(round_rate(lookout->walk, rate),
                     shown_entity_catch_up(activity->entity).route_rate);
}

static struct point2 scaled(struct point2 vector, int64_t numerator, int64_t denominator) {
    return (struct point2){(int32_t)(vector.x * numerator / denominator),
                           (int32_t)(vector.z * numerator / denominator)};
}

static struct point2 direction_of(struct point2 vector) {
    return scaled(vector, UNIT, fixed_max(length_of(vector), 1));
}

static int64_t rate_for(const struct dodging *dodging, int64_t share) {
    if (share == UNIT)
        return dodging->free_rate;
    int64_t rate = dodging->free_rate * share / UNIT / RATE_STEP * RATE_STEP;
    return fixed_min(round_rate(dodging->lookout->walk, rate), dodging->free_rate);
}

/* Returns what a velocity costs in itself. Everyone prefers the right, so that two who meet do not
 * step the same way, and streams form lanes. */
static int64_t cost_of_velocity(const struct dodging *dodging, struct point2 direction,
                                int64_t share) {
    struct point2 velocity = scaled(direction, share, UNIT);
    int64_t progress = dot_product(velocity, dodging->forward) / UNIT;
    int64_t right = point2_side((struct point2){0}, dodging->forward, velocity) / UNIT;
    int64_t cost = COST_OF_WAITING * (UNIT - progress) / UNIT;
    cost += (right > 0 ? right * COST_OF_RIGHT : -right * COST_OF_LEFT) / UNIT;
    cost += squared_length(difference(velocity, dodging->velocity)) * COST_OF_CHANGE / square(UNIT);
    /* A walker faces the way that it goes, so turning about shows even at a crawl. */
    if (!share)
        cost -= dodging->patience;
    else
        cost += (UNIT - dot_product(direction, dodging->heading) / UNIT) * COST_OF_TURNING / UNIT;
    return cost;
}

static int64_t travel_mm(const struct dodging *dodging, int64_t rate, size_t knot) {
    const struct lookout *lookout = dodging->lookout;
    int64_t time_us = knot_us(knot, lookout->stretch) * rate / FIXED_ONE;
    return fixed_min(walk_length_in_mm(lookout->walk, time_us), 10 * (int64_t)STRIDE_LIMIT_MM);
}

static void try_way_at(struct dodging *dodging, int64_t share) {
    const struct lookout *lookout = dodging->lookout;
    int64_t now_us = lookout->render->now_us;
    struct choice choice = {.cost = cost_of_velocity(dodging, dodging->heading, share),
                            .rate = rate_for(dodging, share)};
    if (choice.cost >= dodging->best.cost)
        return;
    struct playhead head = lookout->walk->activity.head;
    struct point at[KNOTS] = {lookout->body->at[0]};
    playhead_set(&head, now_us, lookout->played_us, choice.rate);
    struct trail trail = {.bend_mm = forecast_walk(lookout->walk, head,
                                                   (struct walk_leg){.until_us = INT64_MIN}, now_us,
                                                   lookout->stretch, at)};
    for (size_t i = 1; i < KNOTS; i++)
        trail.at[i] = lookout_offset(lookout, at[i]);
    choice.cost += lookout_cost(lookout, &trail, dodging->best.cost - choice.cost);
    choice.kind = KEEP_WAY;
    if (choice.cost < dodging->best.cost)
        dodging->best = choice;
}

/* Returns the trail of a walk to `via`, which is `via_mm` away, and then towards the aim. */
static struct trail trail_through(const struct dodging *dodging, struct point2 via,
                                  int64_t via_mm) {
    struct point2 onward = difference(dodging->aim, via);
    int64_t onward_mm = fixed_max(length_of(onward), 1);
    bool ends =
        dodging->join.played_us >= dodging->lookout->walk->end_us && !dodging->lookout->goes_on;
    struct trail trail = {0};
    for (size_t i = 1; i < KNOTS; i++) {
        int64_t beyond_mm = dodging->travel_mm[i] - via_mm;
        if (beyond_mm < 0)
            trail.at[i] = scaled(via, via_mm + beyond_mm, via_mm);
        else
            trail.at[i] = point2_moved(
                via, scaled(onward, ends ? fixed_min(beyond_mm, onward_mm) : beyond_mm, onward_mm));
    }
    return trail;
}

static bool is_better(const struct dodging *dodging, struct choice *choice, struct point2 via,
                      int64_t via_mm) {
    struct trail trail = trail_through(dodging, via, via_mm);
    choice->cost += lookout_cost(dodging->lookout, &trail, dodging->best.cost - choice->cost);
    return choice->cost < dodging->best.cost;
}

static void try_straight(struct dodging *dodging, int64_t share) {
    struct choice choice = {.cost = cost_of_velocity(dodging, dodging->forward, share),
                            .rate = rate_for(dodging, share)};
    choice.kind = GO_STRAIGHT;
    if (choice.cost < dodging->best.cost && is_better(dodging, &choice, (struct point2){0}, 0))
        dodging->best = choice;
}

static void try_turn(struct dodging *dodging, struct point2 direction, int64_t share) {
    const struct lookout *lookout = dodging->lookout;
    const struct choice sample = {.cost = cost_of_velocity(dodging, direction, share),
                                  .rate = rate_for(dodging, share)};
    if (sample.cost >= dodging->best.cost)
        return;
    /* Near its aim, it may step a whole width aside, but not past the aim. */
    int64_t width_mm = 2 * (int64_t)lookout->body->radius_mm;
    if (dot_product(direction, dodging->forward) > square(UNIT) / 2)
        width_mm = fixed_min(width_mm, dodging->aim_mm * 3 / 4);
    int64_t most_mm = fixed_max(dodging->aim_mm * 3 / 5, width_mm);
    int64_t via_mm = fixed_min(dodging->travel_mm[SIGHT_KNOT], most_mm);
    /* A turn between two steps would not show in the forecast. */
    if (via_mm == most_mm && via_mm > dodging->travel_mm[1] && dodging->travel_mm[1])
        via_mm -= via_mm % dodging->travel_mm[1];
    struct point2 via = scaled(direction, via_mm, UNIT);
    struct choice choice = sample;
    if (!via_mm || via_mm < dodging->travel_mm[1] || !is_better(dodging, &choice, via, via_mm))
        return;
    struct point here = lookout->body->at[0];
    struct point wanted = point_make((int64_t)here.x + via.x, here.y, (int64_t)here.z + via.z);
    struct point turn = sidestep_sweep(lookout, here, wanted);
    if (turn.x != wanted.x || turn.z != wanted.z) {
        via = lookout_offset(lookout, turn);
        via_mm = length_of(via);
        choice = sample;
        if (via_mm <= dodging->travel_mm[2] || !is_better(dodging, &choice, via, via_mm))
            return;
    }
    dodging->best = (struct choice){choice.cost, choice.rate, TURN, turn};
}

static void try_turns(struct dodging *dodging, int64_t share) {
    struct point2 forward = dodging->forward;
    if (COST_OF_WAITING * (UNIT - share) / UNIT >= dodging->best.cost)
        return;
    for (size_t i = 1; i < KNOTS; i++)
        dodging->travel_mm[i] = travel_mm(dodging, rate_for(dodging, share), i);
    if (!dodging->lookout->goes_on &&
        squared_length(difference(forward, dodging->heading)) > square(UNIT / 64))
        try_straight(dodging, share);
    /* A slow walker does not get far enough for a slight turn to matter. */
    size_t every = share == UNIT ? 1 : 2;
    for (size_t i = share == UNIT ? 1 : 3; i < COUNT_OF(turns); i += every) {
        if (COST_OF_WAITING * (UNIT - share * turns[i].cosine / UNIT) / UNIT >= dodging->best.cost)
            return;
        for (int side = 1; side >= -1; side -= 2) {
            int32_t sine = side * turns[i].sine;
            struct point2 direction = {(forward.x * turns[i].cosine - forward.z * sine) / UNIT,
                                       (forward.z * turns[i].cosine + forward.x * sine) / UNIT};
            try_turn(dodging, direction, share);
        }
    }
}

/* Returns whether someone just ahead is going the same way, and is held up. */
static bool is_queueing(const struct lookout *lookout, struct point2 forward) {
    for (size_t i = 0; i < lookout->count; i++) {
        const struct neighbour *neighbour = &lookout->neighbours[i];
        const struct walk *other = neighbour->body->walk;
        struct point2 there = neighbour->trail.at[0];
        int64_t ahead_mm = dot_product(there, forward) / UNIT;
        int64_t touch_mm = (int64_t)neighbour->body->radius_mm + lookout->body->radius_mm;
        if (other && other->activity.head.rate < FIXED_ONE && ahead_mm > 0 &&
            ahead_mm < 2 * touch_mm &&
            squared_length(there) - ahead_mm * ahead_mm < touch_mm * touch_mm &&
            neighbour->gives_way && lookout_is_fellow(lookout, neighbour->body))
            return true;
    }
    return false;
}

static void take_aim(struct dodging *dodging) {
    const struct lookout *lookout = dodging->lookout;
    const struct walk *walk = lookout->walk;
    int64_t soon_us = lookout->played_us + knot_us(2, lookout->stretch) / 2;
    dodging->heading = direction_of(lookout_offset(lookout, walk_position(walk, soon_us)));
    dodging->forward = dodging->heading;
    if (!sidestep_aim(lookout, &dodging->join))
        return;
    dodging->aim = lookout_offset(lookout, dodging->join.at);
    if (lookout->goes_on) {
        struct points leg = walk->route.points;
        dodging->aim =
            point2_moved(dodging->aim, difference(lookout_offset(lookout, leg.items[leg.count - 1]),
                                                  lookout_offset(lookout, leg.items[0])));
    }
    dodging->aim_mm = length_of(dodging->aim);
    if (dodging->aim_mm)
        dodging->forward = scaled(dodging->aim, UNIT, dodging->aim_mm);
}

static struct dodging begin(struct lookout *lookout) {
    struct dodging dodging = {.lookout = lookout, .free_rate = dodge_free_rate(lookout)};
    int64_t rate = lookout->walk->activity.head.rate;
    int64_t share = fixed_min(rate * UNIT / dodging.free_rate, UNIT);
    for (size_t i = 1; i < KNOTS; i++)
        dodging.travel_mm[i] = travel_mm(&dodging, fixed_max(rate, dodging.free_rate), i);
    lookout_prune(lookout, dodging.travel_mm);
    take_aim(&dodging);
    dodging.velocity = scaled(dodging.heading, share, UNIT);
    int64_t stuck_ms = lookout->walk->avoider.stuck_us / 1000 / lookout->stretch;
    dodging.patience = is_queueing(lookout, dodging.forward)
                           ? PATIENCE
                           : -IMPATIENCE * fixed_min(stuck_ms, IMPATIENT_MS) / IMPATIENT_MS;
    /* A new plan must be worth its cue. */
    dodging.best.cost = cost_of_velocity(&dodging, dodging.heading, share) - COST_OF_CUE +
                        lookout_cost(lookout, &lookout->plan, INT64_MAX);
    return dodging;
}

bool dodge(struct lookout *lookout) {
    struct dodging dodging = begin(lookout);
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        try_way_at(&dodging, shares[i]);
        if (dodging.aim_mm)
            try_turns(&dodging, shares[i]);
    }
    try_way_at(&dodging, 0);
    struct choice best = dodging.best;
    struct sidestep sidestep = {0};
    if (best.kind == GO_STRAIGHT)
        sidestep_lay(lookout, (struct points){0}, dodging.join, &sidestep);
    else if (best.kind == TURN)
        sidestep_through(lookout, best.via, dodging.join, &sidestep);
    if (best.kind == KEEP_PLAN ||
        (!sidestep.way.count && best.rate == lookout->walk->activity.head.rate))
        return false;
    walk_change_plan(lookout->render, lookout->walk, sidestep.way, sidestep.rejoin_us, best.rate);
    return true;
}
