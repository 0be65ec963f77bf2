/* Searches for a way round people who stand, or round a solid that has been put on a detour.
 * Choosing a velocity gets a walker round one of them, but not round a row or out of a circle, and
 * waiting is no use.
 *
 * The search is A* on a small lattice about the walker. Each step is swept through the level, and
 * costs more the nearer it is to someone. Even a step through someone has a price, so the result
 * also says how much room the walker must give up. */
#include "base/frontier.h"
#include "render/crowd/sidestep.h"

enum {
    SIDE = 96, /* of the lattice, whose spacing is half a radius */
    LEAST_SPACING_MM = 10,
    COARSENESS = 3, /* of a second lattice, for when the first has no way with room */
    AHEAD_STEPS = 44,
    STEPS = 9, /* from a site to the three by three about it */
    STRAIGHT = 10,
    DIAGONAL = 14,
    AMPLE = 1100, /* room is in thousandths of two radii */
    STUCK_US = 500000,
    RETRY_US = 1500000,
};

struct site {
    int32_t y;
    int16_t lack; /* how far its room is below AMPLE */
    int16_t from; /* the site before it, plus 1; or 0 if it has not been reached */
};

struct lattice {
    const struct lookout *lookout;
    struct site *sites;
    int64_t x, z, spacing_mm; /* of site 0 */
    int64_t margin_mm; /* added to bodies, so that no step of a coarse lattice cuts into one */
    struct point end;  /* of the walk */
};

static struct point point_of(const struct lattice *lattice, int site) {
    return point_make(lattice->x + site % SIDE * lattice->spacing_mm, lattice->sites[site].y,
                      lattice->z + site / SIDE * lattice->spacing_mm);
}

static int line_near(const struct lattice *lattice, int64_t offset_mm) {
    return (int)fixed_clamp((offset_mm + lattice->spacing_mm / 2) / lattice->spacing_mm, 0,
                            SIDE - 1);
}

static int site_near(const struct lattice *lattice, struct point at) {
    return line_near(lattice, at.z - lattice->z) * SIDE + line_near(lattice, at.x - lattice->x);
}

static void mark(void *context, struct body *body) {
    const struct lattice *lattice = context;
    const struct lookout *lookout = lattice->lookout;
    struct point at = body->at[0];
    int64_t touch_mm = (int64_t)body->radius_mm + lookout->body->radius_mm;
    /* Someone beside the walk's end cannot be given more room than that leaves. */
    int64_t most_mm = fixed_min(touch_mm * AMPLE / FIXED_ONE + lattice->margin_mm,
                                point_distance(at, lattice->end));
    if (body->moves || !touch_mm ||
        fixed_abs((int64_t)at.y - lookout->body->at[0].y) >=
            level_walker_height_mm(world_level(lookout->render->world)))
        return;
    int first = site_near(lattice, point_make(at.x - most_mm, 0, at.z - most_mm));
    int last = site_near(lattice, point_make(at.x + most_mm, 0, at.z + most_mm));
    for (int row = first / SIDE; row <= last / SIDE; row++) {
        for (int site = row * SIDE + first % SIDE; site <= row * SIDE + last % SIDE; site++) {
            int64_t apart_mm = point_ground_distance(point_of(lattice, site), at);
            int64_t lack = fixed_min((most_mm - apart_mm) * FIXED_ONE / touch_mm, AMPLE);
            if (lack > lattice->sites[site].lack)
                lattice->sites[site].lack = (int16_t)lack;
        }
    }
}

/* The lattice may miss the middle of a gap by an eighth of two radii, so this is generous. */
static enum squeeze squeeze_for(int lack) {
    int room = AMPLE - lack;
    if (room >= 660)
        return room >= FIXED_ONE ? SQUEEZE_NONE : SQUEEZE_BRUSH;
    return room >= spacings[SQUEEZE_PRESS].least ? SQUEEZE_PRESS : SQUEEZE_THROUGH;
}

static int64_t price_of(int lack) {
    static const int prices[SQUEEZE_COUNT] = {1, 1, 20, 40};
    return prices[squeeze_for(lack)] + lack / 100;
}

static int64_t estimate(int site, int goal) {
    int64_t across = fixed_abs(site % SIDE - goal % SIDE);
    int64_t along = fixed_abs(site / SIDE - goal / SIDE);
    return STRAIGHT * fixed_max(across, along) + (DIAGONAL - STRAIGHT) * fixed_min(across, along);
}

static bool is_clear(const struct lattice *lattice, struct point from, int site, int32_t *y) {
    struct point to = point_of(lattice, site);
    struct point end = sidestep_sweep(lattice->lookout, from, to);
    *y = end.y;
    return end.x == to.x && end.z == to.z;
}

/* An item of the frontier is a site and the step to it, as a step is swept only when it is
 * taken. */
static void offer_steps(const struct lattice *lattice, struct frontier *frontier, int site,
                        int64_t cost, int goal) {
    for (int i = 0; i < STEPS; i++) {
        int column = site % SIDE + i % 3 - 1;
        int row = site / SIDE + i / 3 - 1;
        int next = row * SIDE + column;
        if (column < 0 || column >= SIDE || row < 0 || row >= SIDE || lattice->sites[next].from)
            continue;
        int64_t step = (i % 2 ? STRAIGHT : DIAGONAL) * price_of(lattice->sites[next].lack);
        frontier_push(&lattice->lookout->render->pool, frontier, cost + step + estimate(next, goal),
                      (uint32_t)(next * STEPS + i));
    }
}

/* Returns the last site of the cheapest way to `join`, or -1. */
static int search(const struct lattice *lattice, int start, struct waypoint join) {
    int goal = site_near(lattice, join.at);
    struct frontier frontier = {0};
    int found = -1;
    lattice->sites[start].y = lattice->lookout->body->at[0].y;
    lattice->sites[start].from = (int16_t)(start + 1);
    offer_steps(lattice, &frontier, start, 0, goal);
    while (found < 0 && frontier.count) {
        int64_t key = 0;
        int item = (int)frontier_pop(&frontier, &key);
        int site = item / STEPS;
        int from = site - (item % STEPS / 3 - 1) * SIDE - (item % 3 - 1);
        if (lattice->sites[site].from ||
            !is_clear(lattice, point_of(lattice, from), site, &lattice->sites[site].y))
            continue;
        lattice->sites[site].from = (int16_t)(from + 1);
        if (estimate(site, goal) <= INT64_C(2) * DIAGONAL &&
            sidestep_reaches(lattice->lookout, point_of(lattice, site), join))
            found = site;
        offer_steps(lattice, &frontier, site, key - estimate(site, goal), goal);
    }
    VEC_RELEASE(&lattice->lookout->render->pool, &frontier);
    return found;
}

static int worst_lack(const struct lattice *lattice, struct point from, struct point to) {
    int64_t steps = 1 + point_ground_distance(from, to) / lattice->spacing_mm;
    int64_t worst = 0;
    for (int64_t i = 1; i <= steps; i++)
        worst = fixed_max(
            worst, lattice->sites[site_near(lattice, point_between(from, to, i, steps))].lack);
    return (int)worst;
}

/* Returns whether one line can stand for the way from `first` to `last`, with no less room. */
static bool is_as_good(const struct lattice *lattice, const int *way, size_t first, size_t last) {
    struct point from = point_of(lattice, way[first]);
    int64_t worst = 0;
    int32_t y = 0;
    for (size_t i = first + 1; i <= last; i++)
        worst = fixed_max(worst, lattice->sites[way[i]].lack);
    return worst_lack(lattice, from, point_of(lattice, way[last])) <= worst &&
           is_clear(lattice, from, way[last], &y) && y == lattice->sites[way[last]].y;
}

/* Returns the turns of the way that ends at `last`, and sets `lack` to its worst. */
static struct points pull_taut(const struct lattice *lattice, int start, int last, int *lack) {
    struct render *render = lattice->lookout->render;
    size_t count = 1;
    for (int site = last; site != start; site = lattice->sites[site].from - 1)
        count++;
    int *way = SCRATCH(render, int, count);
    for (size_t i = count; i-- > 0; last = lattice->sites[last].from - 1) {
        way[i] = last;
        *lack = (int)fixed_max(*lack, i ? lattice->sites[last].lack : 0);
    }
    struct point *turns = SCRATCH(render, struct point, count);
    size_t turn_count = 0;
    for (size_t first = 0, i = 1; i < count; i++) {
        if (i + 1 < count && is_as_good(lattice, way, first, i + 1))
            continue;
        turns[turn_count++] = point_of(lattice, way[i]);
        first = i;
    }
    return (struct points){turns, turn_count};
}

/* Returns the point of the walker's way, well ahead, that has most room. */
static struct waypoint choose_join(const struct lattice *lattice, int64_t limit_us) {
    const struct lookout *lookout = lattice->lookout;
    struct waypoint best = {0};
    int64_t least = INT64_MAX;
    for (int64_t steps = AHEAD_STEPS; steps > AHEAD_STEPS / 2; steps--) {
        int64_t ahead_us = walk_time_for_us(lookout->walk, steps * lattice->spacing_mm);
        int64_t played_us = fixed_min(lookout->played_us + ahead_us, limit_us);
        struct point at = walk_position(lookout->walk, played_us);
        int64_t lack = played_us == limit_us ? 0 : lattice->sites[site_near(lattice, at)].lack;
        if (lack < least)
            best = (struct waypoint){at, played_us};
        least = fixed_min(least, lack);
    }
    return best;
}

/* Returns whether someone stands too near to `threat` for the walker to pass between them. */
static bool has_company(const struct lookout *lookout, const struct body *threat) {
    for (size_t i = 0; i < lookout->count; i++) {
        const struct body *other = lookout->neighbours[i].body;
        int64_t gap_mm = point_ground_distance(threat->at[0], other->at[0]) - threat->radius_mm -
                         other->radius_mm;
        if (other != threat && !other->moves && gap_mm < 2 * (int64_t)lookout->body->radius_mm)
            return true;
    }
    return false;
}

static bool is_called_for(const struct lookout *lookout) {
    const struct avoider *avoider = &lookout->walk->avoider;
    if (lookout->render->now_us < avoider->search_us)
        return false;
    if (sidestep_meets_solid(lookout))
        return true;
    /* The lattice is too coarse for the last step. */
    if (point_distance(lookout->body->at[0], walk_position(lookout->walk, lookout->walk->end_us)) <
        lookout->body->radius_mm)
        return false;
    for (size_t i = 0; i < lookout->count; i++) {
        const struct neighbour *neighbour = &lookout->neighbours[i];
        if (neighbour->body->moves)
            continue;
        if (avoider->stuck_us >= (int64_t)STUCK_US * lookout->stretch &&
            lookout_is_near(lookout, neighbour->body, 3))
            return true;
        if (lookout->played_us >= avoider->bypass_until_us &&
            lookout_danger(lookout, neighbour) >= DANGER_AHEAD &&
            (neighbour->body->radius_mm > 3 * lookout->body->radius_mm ||
             has_company(lookout, neighbour->body)))
            return true;
    }
    return false;
}

struct bypass {
    struct sidestep sidestep; /* no points if there is no way */
    int64_t until_us;
    int lack;
};

static struct bypass plan(const struct lookout *lookout, int64_t coarseness) {
    struct point here = lookout->body->at[0];
    int64_t spacing_mm = fixed_max(lookout->body->radius_mm / 2, LEAST_SPACING_MM) * coarseness;
    struct lattice lattice = {.lookout = lookout,
                              .sites = SCRATCH(lookout->render, struct site, (size_t)SIDE * SIDE),
                              .x = here.x - SIDE / 2 * spacing_mm,
                              .z = here.z - SIDE / 2 * spacing_mm,
                              .spacing_mm = spacing_mm,
                              .margin_mm = coarseness > 1 ? spacing_mm / 2 : 0,
                              .end = walk_position(lookout->walk, lookout->walk->end_us)};
    bodies_near(lookout->render, here, SIDE * spacing_mm * 3 / 4, mark, &lattice);
    struct waypoint join = choose_join(&lattice, sidestep_limit_us(lookout));
    struct bypass found = {.until_us = join.played_us};
    int start = site_near(&lattice, here);
    int last = search(&lattice, start, join);
    if (last >= 0)
        sidestep_lay(lookout, pull_taut(&lattice, start, last, &found.lack), join, &found.sidestep);
    return found;
}

static bool has_room(const struct bypass *way) {
    return way->sidestep.way.count && squeeze_for(way->lack) <= SQUEEZE_BRUSH;
}

bool bypass(const struct lookout *lookout) {
    struct render *render = lookout->render;
    struct walk *walk = lookout->walk;
    if (!is_called_for(lookout) || sidestep_limit_us(lookout) <= lookout->played_us)
        return false;
    walk->avoider.search_us = render->now_us + (int64_t)RETRY_US * lookout->stretch;
    int64_t widest_mm = lookout->body->radius_mm;
    for (size_t i = 0; i < lookout->count; i++)
        widest_mm = fixed_max(widest_mm, lookout->neighbours[i].body->radius_mm);
    struct bypass best = plan(lookout, 1);
    if (!has_room(&best)) {
        int64_t coarseness = widest_mm / fixed_max(lookout->body->radius_mm, LEAST_SPACING_MM) / 4;
        struct bypass further = plan(lookout, fixed_max(coarseness, COARSENESS));
        best = has_room(&further) ? further : best;
    }
    if (!best.sidestep.way.count)
        return false;
    walk->avoider.bypass_until_us = best.until_us;
    walk->avoider.bypass_squeeze = squeeze_for(best.lack);
    walk_change_plan(render, walk, best.sidestep.way, best.sidestep.rejoin_us,
                     dodge_free_rate(lookout));
    return true;
}
