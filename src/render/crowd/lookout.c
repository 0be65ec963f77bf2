/* Finds a walker's neighbours, and decides how much room each is owed, and by whom. */
#include "render/crowd/lookout.h"

#include <string.h>

enum {
    OFFSET_LIMIT_MM = 1 << 20,
    USUAL_WIDTH_MS = 600, /* a walker that takes longer to go its own width looks further ahead */
    MOST_STRETCH = 1024,
    NEAR_SPANS = 3, /* bits */
    FIRST_SPANS = 7,
    ALL_SPANS = (1 << (KNOTS - 1)) - 1,
    FRESH_US = 500000, /* one who has not had to decide for this long is free to help */
    LAST_STEP_US = 1000000,
    NEXT_LEG_US = 2 * CROWD_STEP_US, /* how long a steered walker expects another leg */
};

const struct spacing spacings[SQUEEZE_COUNT] = {
    [SQUEEZE_NONE] = {1120, 1010, 850},
    [SQUEEZE_BRUSH] = {890, 825, 800},
    [SQUEEZE_PRESS] = {660, 600, 540},
};

static int32_t stretch_of(const struct body *body) {
    int64_t width_ms = INT64_C(2000) * body->radius_mm / body->walk->activity.job->op.speed;
    int32_t stretch = 1;
    while (stretch < MOST_STRETCH && width_ms > (int64_t)USUAL_WIDTH_MS * stretch)
        stretch *= 2;
    return stretch;
}

struct point2 lookout_offset(const struct lookout *lookout, struct point at) {
    int64_t x = (int64_t)at.x - lookout->body->at[0].x;
    int64_t z = (int64_t)at.z - lookout->body->at[0].z;
    int64_t extent = fixed_max(fixed_abs(x), fixed_abs(z));
    if (extent <= OFFSET_LIMIT_MM)
        return (struct point2){(int32_t)x, (int32_t)z};
    return (struct point2){(int32_t)(x * OFFSET_LIMIT_MM / extent),
                           (int32_t)(z * OFFSET_LIMIT_MM / extent)};
}

struct trail lookout_trail(const struct lookout *lookout, struct body *body) {
    struct trail trail;
    body_forecast(lookout->render, body, lookout->stretch);
    for (size_t i = 0; i < KNOTS; i++)
        trail.at[i] = lookout_offset(lookout, body->at[i]);
    trail.bend_mm = body->bend_mm;
    return trail;
}

/* Returns the spans in which the two are not one above the other. */
static unsigned level_spans(const struct lookout *lookout, struct body *other) {
    unsigned knots = 0;
    body_forecast(lookout->render, other, lookout->stretch);
    for (size_t i = 0; i < KNOTS; i++)
        knots |= (unsigned)(fixed_abs((int64_t)other->at[i].y - lookout->body->at[i].y) <
                            lookout->height_mm)
                 << i;
    return (knots | knots >> 1) & ALL_SPANS;
}

bool neighbour_is_nearer(int64_t gap, const struct body *body, const struct neighbour *than) {
    return gap != than->gap ? gap < than->gap
                            : strcmp(body->entity->name, than->body->entity->name) < 0;
}

static bool is_in_range(const struct lookout *lookout, struct body *other) {
    body_forecast(lookout->render, other, 1);
    struct point2 now = lookout_offset(lookout, other->at[0]);
    struct point2 then = lookout_offset(lookout, other->at[SIGHT_KNOT]);
    return fixed_min(squared_length(now), nearest_squared(now, then)) <
           square(lookout->range_mm + other->radius_mm);
}

static void consider(void *context, struct body *body) {
    struct lookout *lookout = context;
    int64_t touch_mm = (int64_t)body->radius_mm + lookout->body->radius_mm;
    int64_t gap = squared_length(lookout_offset(lookout, body->at[0])) - touch_mm * touch_mm;
    struct neighbour *list = lookout->neighbours;
    size_t place = lookout->count;
    if (body == lookout->body || !touch_mm ||
        (place == MOST_NEIGHBOURS && !neighbour_is_nearer(gap, body, &list[place - 1])))
        return;
    unsigned spans = level_spans(lookout, body);
    if (!spans || !is_in_range(lookout, body))
        return;
    place -= place == MOST_NEIGHBOURS;
    lookout->count = place + 1;
    for (; place && neighbour_is_nearer(gap, body, &list[place - 1]); place--) {
        list[place].body = list[place - 1].body;
        list[place].gap = list[place - 1].gap;
        list[place].spans = list[place - 1].spans;
    }
    list[place].body = body;
    list[place].gap = gap;
    list[place].spans = spans;
}

static int64_t played_us_of(const struct render *render, const struct walk *walk) {
    return playhead_at(&walk->activity.head, render->now_us);
}

/* Of two who are in each other's way, the one with less far to go goes first. That lets the front
 * of a queue move, and lets those who are in a doorway out before others come in. */
static bool goes_first(const struct render *render, const struct walk *a, const struct walk *b) {
    int64_t a_mm = walk_length_in_mm(a, a->end_us - played_us_of(render, a));
    int64_t b_mm = walk_length_in_mm(b, b->end_us - played_us_of(render, b));
    return a_mm != b_mm ? a_mm < b_mm : a->activity.job->op.id < b->activity.job->op.id;
}

struct point2 lookout_intent(const struct lookout *lookout, const struct body *body) {
    if (!body->walk)
        return (struct point2){0};
    int64_t then_us =
        played_us_of(lookout->render, body->walk) + knot_us(KNOTS - 1, lookout->stretch);
    return difference(lookout_offset(lookout, walk_position(body->walk, then_us)),
                      lookout_offset(lookout, body->at[0]));
}

bool lookout_is_near(const struct lookout *lookout, const struct body *other, int widths) {
    int64_t near_mm = widths * ((int64_t)other->radius_mm + lookout->body->radius_mm) * 5 / 4;
    return squared_length(lookout_offset(lookout, other->at[0])) < near_mm * near_mm;
}

bool lookout_is_fellow(const struct lookout *lookout, const struct body *other) {
    return dot_product(lookout_intent(lookout, lookout->body), lookout_intent(lookout, other)) > 0;
}

static void set_spacing(const struct lookout *lookout, struct neighbour *neighbour) {
    const struct body *other = neighbour->body;
    int64_t touch_mm = (int64_t)other->radius_mm + lookout->body->radius_mm;
    enum squeeze squeeze = lookout->walk->avoider.squeeze;
    if (body_avoids(other) && other->walk->avoider.squeeze > squeeze)
        squeeze = other->walk->avoider.squeeze;
    if (squeeze > SQUEEZE_BRUSH && squeeze < SQUEEZE_GHOST && lookout_is_fellow(lookout, other))
        squeeze = SQUEEZE_BRUSH;
    const struct avoider *own = &lookout->walk->avoider;
    if (!other->moves && lookout->played_us < own->bypass_until_us && own->bypass_squeeze > squeeze)
        squeeze = own->bypass_squeeze;
    int64_t room_mm = INT32_MAX;
    /* The walk must end on its point, however near to that someone stands. */
    if (!other->moves && !lookout->goes_on) {
        struct point end = walk_position(lookout->walk, lookout->walk->end_us);
        room_mm = fixed_max(point_distance(end, other->at[0]) - touch_mm / 64, 0);
        /* Nothing is gained by standing just short of the end for ever. */
        if (own->stuck_us >= LAST_STEP_US && room_mm < touch_mm &&
            point_distance(end, lookout->body->at[0]) < touch_mm / 2)
            room_mm = 0;
    }
    neighbour->wanted_mm = (int32_t)fixed_min(touch_mm * spacings[squeeze].wanted / 1000, room_mm);
    neighbour->alarm_mm = (int32_t)fixed_min(touch_mm * spacings[squeeze].alarm / 1000, room_mm);
    neighbour->least_mm =
        (int32_t)fixed_min(touch_mm * spacings[squeeze].least / 1000, room_mm * 15 / 16);
    if (room_mm * FIXED_ONE < touch_mm * OVERLAP_BEGINS) {
        neighbour->least_mm = neighbour->least_mm * 3 / 4; /* an overlap is certain anyway */
    }
    neighbour->depth_mm = (int32_t)fixed_max(
        fixed_min(touch_mm, 2 * fixed_max(lookout->body->radius_mm, touch_mm / 8)), 1);
}

/* Decides how the two divide the work of keeping apart. */
static void set_duties(const struct lookout *lookout, struct neighbour *neighbour) {
    const struct render *render = lookout->render;
    const struct walk *other = neighbour->body->walk;
    const struct avoider *own = &lookout->walk->avoider;
    neighbour->shares = neighbour->gives_way = false;
    /* One who threads a way among those who stand looks only just ahead, or it would not start. */
    if (!neighbour->body->moves && (lookout->played_us < own->bypass_until_us || own->squeeze))
        neighbour->spans &= FIRST_SPANS;
    if (!body_avoids(neighbour->body))
        return;
    struct point2 there = neighbour->trail.at[0];
    struct point2 heading = difference(neighbour->trail.at[2], there);
    /* Nobody dodges for someone behind, who can see them. */
    if (dot_product(lookout->plan.at[2], there) < 0)
        neighbour->spans &= NEAR_SPANS;
    neighbour->shares =
        dot_product(heading, there) < 0 &&
        (!other->steady_until_us || other->steady_until_us + FRESH_US <= render->now_us);
    if (neighbour->body->head.rate >= BODY_HELD_RATE || !goes_first(render, other, lookout->walk))
        return;
    int64_t ahead_us = walk_time_for_us(other, (int64_t)neighbour->wanted_mm * 3 / 2);
    neighbour->gives_way = true;
    neighbour->wish =
        lookout_offset(lookout, walk_position(other, played_us_of(render, other) + ahead_us));
}

bool lookout_begin(struct render *render, struct walk *walk, struct lookout *lookout) {
    struct body *body = walk->activity.entity->body;
    body_renew(render, body);
    if (body->walk != walk)
        return false;
    lookout->render = render;
    lookout->walk = walk;
    lookout->body = body;
    lookout->played_us = played_us_of(render, walk);
    lookout->stretch = stretch_of(body);
    lookout->goes_on =
        walk_is_steered(walk) &&
        render->now_us < walk->activity.head.origin_us + walk->end_us + NEXT_LEG_US &&
        walk->end_us == course_duration_us(&walk->route);
    lookout->count = 0;
    lookout->height_mm = level_walker_height_mm(world_level(render->world));
    int64_t rate = fixed_max(walk->activity.head.rate, FIXED_ONE);
    lookout->range_mm = fixed_min(
        2 * (int64_t)body->radius_mm +
            walk_length_in_mm(walk, knot_us(SIGHT_KNOT, lookout->stretch) * rate / FIXED_ONE),
        OFFSET_LIMIT_MM / 2);
    return true;
}

static void get_to_know(const struct lookout *lookout, struct neighbour *neighbour) {
    neighbour->trail = lookout_trail(lookout, neighbour->body);
    set_spacing(lookout, neighbour);
    set_duties(lookout, neighbour);
}

void lookout_gather(struct lookout *lookout) {
    lookout->count = 0;
    lookout->plan = lookout_trail(lookout, lookout->body);
    bodies_near(lookout->render, lookout->body->at[0], lookout->range_mm + lookout->range_mm / 256,
                consider, lookout);
    for (size_t i = 0; i < lookout->count; i++)
        get_to_know(lookout, &lookout->neighbours[i]);
}

struct scan {
    struct lookout *lookout;
    bool planned;
    neighbour_visitor *visit;
    void *context;
};

static void scan_body(void *context, struct body *body) {
    struct scan *scan = context;
    struct lookout *lookout = scan->lookout;
    if (body == lookout->body || (lookout->stretch > 1 && !is_in_range(lookout, body)))
        return;
    if (!scan->planned)
        lookout->plan = lookout_trail(lookout, lookout->body);
    scan->planned = true;
    struct neighbour neighbour;
    neighbour.body = body;
    neighbour.trail = lookout_trail(lookout, body);
    int64_t touch_mm = (int64_t)body->radius_mm + lookout->body->radius_mm;
    int64_t nearest = neighbour.gap = squared_length(neighbour.trail.at[0]);
    for (size_t i = 0; i < SIGHT_KNOT; i++)
        nearest = fixed_min(nearest, nearest_in_span(&lookout->plan, &neighbour.trail, i));
    if (nearest >= square(touch_mm * body_margin(body) / FIXED_ONE))
        return;
    neighbour.spans = level_spans(lookout, body);
    if (!neighbour.spans)
        return;
    set_spacing(lookout, &neighbour);
    set_duties(lookout, &neighbour);
    scan->visit(scan->context, &neighbour);
}

bool lookout_turns_sharply(const struct lookout *lookout) {
    struct body *body = lookout->body;
    if (!walk_detour_after(lookout->walk, lookout->played_us).count)
        return false;
    struct trail plan = lookout_trail(lookout, body);
    struct point2 now = plan.at[1];
    struct point2 soon = difference(plan.at[3], plan.at[2]);
    return 2 * fixed_abs(point2_side((struct point2){0}, now, soon)) > dot_product(now, soon);
}

void lookout_scan(struct lookout *lookout, neighbour_visitor *visit, void *context) {
    struct scan scan = {lookout, false, visit, context};
    if (lookout->stretch == 1)
        bodies_met_by(lookout->render, lookout->body, scan_body, &scan);
    else
        bodies_near(lookout->render, lookout->body->at[0],
                    lookout->range_mm + lookout->range_mm / 256, scan_body, &scan);
}
