/* The exact shortest ways through the air of a grid: A* over the corners that see one another.
 *
 * Walls reach the ceiling, so the search is flat, and a difference in height is spread evenly along
 * the way. A shortest way bends only at a wall's convex corner, and then towards that wall, or a
 * millimetre off a closed door's corner, to miss the door. A longer way may pass fewer doors, so a
 * corner keeps every arrival that no other beats in both length and gain. The search ends when no
 * arrival could give anyone a better answer; so it never looks further than the keenest range, and
 * one listener's answer owes nothing to the others. */
#include "acoustics/exact.h"

#include "acoustics/doors.h"
#include "acoustics/sweep.h"
#include "base/arena.h"
#include "base/fixed.h"
#include "base/heap.h"
#include "base/map.h"
#include "world/grid.h"
#include "world/overlay.h"

/* Lengths here are finer than a millimetre, so that rounding does not add up over many bends. */
enum { FINE_BITS = 10, FINE_PER_MM = 1 << FINE_BITS };

struct direction {
    int64_t x, z;
};

struct arrival {
    struct heap_node node;
    const struct arrival *from;
    struct arrival *next; /* at the same point */
    struct point at;
    struct direction heading;
    struct direction wall; /* the diagonal to the wall that it bends round; zero if none */
    int64_t length, gain;
};

/* A listener whose answer may yet improve. */
struct seeker {
    struct listener listener;
    int64_t most_mm; /* no longer way is of use, whatever its gain */
};

struct exact {
    struct pool *pool;
    const struct world *world;
    const struct obstacles *walls;
    struct bitmap marks;   /* the cells that have a corner to bend at, if every door is closed */
    uint64_t wall_changes; /* when those were marked */
    struct sweep sweep;
    /* Of one search: */
    const struct question *question;
    struct point source;
    VEC(struct seeker) seekers;
    struct arena arena;
    struct map arrivals; /* by point */
    struct heap open;
    int64_t arrival_count;
    const struct arrival *current;
};

static const struct direction diagonals[] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};

static bool is_wall_corner(const struct obstacles *walls, struct cell cell, struct direction to) {
    int32_t column = cell.column + (int32_t)to.x;
    int32_t row = cell.row + (int32_t)to.z;
    return obstacles_at(walls, column, row) && !obstacles_at(walls, column, cell.row) &&
           !obstacles_at(walls, cell.column, row);
}

static uint64_t flat_squared(struct point a, struct point b) {
    a.y = b.y;
    return point_distance_squared(a, b);
}

static int64_t fine_root(uint64_t squared) {
    return squared >> (64 - 2 * FINE_BITS) ? fixed_sqrt(squared) * FINE_PER_MM
                                           : fixed_sqrt(squared << 2 * FINE_BITS);
}

static int64_t cross(struct direction a, struct direction b) {
    return a.x * b.z - a.z * b.x;
}

static int64_t gain_on(const struct exact *exact, const struct arrival *from, struct point to) {
    return exact->question->ignores_doors
               ? from->gain
               : doors_gain_along(exact->world, from->at, to, from->gain);
}

static int64_t spare_within(int64_t limit_mm, const struct arrival *arrival, uint64_t squared) {
    int64_t spare = fixed_min(limit_mm + 1 - arrival->length / FINE_PER_MM, INT32_MAX);
    return squared <= (uint64_t)(spare * (spare > 0) * spare) ? spare : -1;
}

/* How much further a way may go and still improve this listener's answer, erring upwards; negative
 * if not even a straight line to the ear would. */
static inline int64_t spare_mm(const struct exact *exact, const struct seeker *seeker,
                               const struct arrival *arrival) {
    uint64_t squared = flat_squared(arrival->at, seeker->listener.ear);
    if (spare_within(seeker->most_mm, arrival, squared) < 0)
        return -1;
    return spare_within(question_limit_mm(exact->question, seeker->listener.check, arrival->gain),
                        arrival, squared);
}

static int64_t most_mm(const struct question *question, const struct hearing_check *check) {
    return question->spread ? check->range_mm : question_limit_mm(question, check, FULL_GAIN);
}

/* To the nearest listener who could gain by the arrival, squared; UINT64_MAX if none could. */
static uint64_t nearest_use(const struct exact *exact, const struct arrival *arrival) {
    uint64_t nearest = UINT64_MAX;
    for (size_t i = 0; i < exact->seekers.count; i++) {
        const struct seeker *seeker = &exact->seekers.items[i];
        uint64_t squared = flat_squared(arrival->at, seeker->listener.ear);
        if (squared < nearest && spare_mm(exact, seeker, arrival) >= 0)
            nearest = squared;
    }
    return nearest;
}

static bool beats(const struct arrival *a, const struct arrival *b) {
    return a->length <= b->length && a->gain >= b->gain;
}

static bool is_beaten(const struct arrival *arrival) {
    for (const struct arrival *rival = arrival->next; rival; rival = rival->next)
        if (beats(rival, arrival))
            return true;
    return false;
}

static bool is_taut(const struct arrival *from, struct direction onward) {
    return cross(from->heading, onward) * (cross(from->heading, from->wall) > 0 ? 1 : -1) >= 0 &&
           from->heading.x * onward.x + from->heading.z * onward.z >= 0;
}

/* Tries the line from the current arrival to a point, the cheap tests first. */
static void offer(struct exact *exact, struct point at, struct direction wall) {
    const struct arrival *from = exact->current;
    struct direction heading = {at.x - from->at.x, at.z - from->at.z};
    bool grazes = heading.x * wall.x * heading.z * wall.z <= 0;
    if ((!heading.x && !heading.z) || !grazes || (from->wall.x && !is_taut(from, heading)))
        return;
    uint64_t key = (uint64_t)at.x << 32 | (uint64_t)at.z;
    struct arrival arrival = {.from = from,
                              .next = map_get(&exact->arrivals, key),
                              .at = at,
                              .heading = heading,
                              .wall = wall,
                              .length = from->length + fine_root(flat_squared(from->at, at)),
                              .gain = from->gain};
    if (is_beaten(&arrival) || !obstacles_clear(exact->walls, from->at, at))
        return;
    arrival.gain = gain_on(exact, from, at);
    uint64_t nearest = is_beaten(&arrival) ? UINT64_MAX : nearest_use(exact, &arrival);
    if (nearest == UINT64_MAX)
        return;
    for (struct arrival *rival = arrival.next; rival; rival = rival->next)
        if (beats(&arrival, rival))
            heap_remove(&exact->open, &rival->node);
    struct arrival *kept = arena_alloc(&exact->arena, 1, sizeof *kept);
    *kept = arrival;
    map_put(exact->pool, &exact->arrivals, key, kept);
    heap_set(exact->pool, &exact->open, &kept->node, arrival.length + fine_root(nearest),
             exact->arrival_count++);
}

static bool is_door_corner(const struct world *world, struct cell cell, struct direction to) {
    int32_t column = cell.column + (int32_t)to.x;
    int32_t row = cell.row + (int32_t)to.z;
    return doors_closed_at(world, column, row) && !doors_closed_at(world, column, cell.row) &&
           !doors_closed_at(world, cell.column, row) &&
           !doors_closed_at(world, cell.column, cell.row);
}

static void offer_corners(void *context, struct cell cell) {
    struct exact *exact = context;
    int64_t size = exact->walls->cell_mm;
    for (size_t i = 0; i < COUNT_OF(diagonals); i++) {
        struct direction to = diagonals[i];
        int64_t x = (cell.column + (to.x > 0)) * size;
        int64_t z = (cell.row + (to.z > 0)) * size;
        if (is_wall_corner(exact->walls, cell, to))
            offer(exact, point_make(x, 0, z), to);
        else if (is_door_corner(exact->world, cell, to))
            offer(exact, point_make(x - to.x, 0, z - to.z), (struct direction){0, 0});
    }
}

/* Past a wall's corner, a taut way lies between straight on and the wall's next face. */
static struct cone onward_cone(const struct arrival *from, int32_t side) {
    struct cone all = {{-1, 0}, {1, 0}, side};
    if (!from->wall.x)
        return all;
    struct direction heading = from->heading;
    bool face_along_x = heading.x * from->wall.x > 0 || heading.z * from->wall.z < 0;
    struct slope on = {heading.x, heading.z * side};
    struct slope face =
        face_along_x ? (struct slope){from->wall.x, 0} : (struct slope){0, from->wall.z * side};
    if (on.away + face.away <= 0)
        return (struct cone){all.high, all.low, side};
    return slope_is_below(on, face) ? (struct cone){on, face, side} : (struct cone){face, on, side};
}

static void trace_back(const struct exact *exact, struct point ear) {
    struct trace *trace = exact->question->trace;
    trace->points.count = 0;
    VEC_PUSH(exact->pool, &trace->points, ear);
    for (const struct arrival *arrival = exact->current; arrival; arrival = arrival->from)
        VEC_PUSH(exact->pool, &trace->points, ear);
    struct point *point = trace->points.items + trace->points.count - 1;
    for (const struct arrival *arrival = exact->current; arrival; arrival = arrival->from)
        *--point = arrival->at;
}

static void reach_ear(const struct exact *exact, struct seeker *seeker) {
    const struct listener *listener = &seeker->listener;
    const struct arrival *from = exact->current;
    struct hearing_check *check = listener->check;
    if (!obstacles_clear(exact->walls, from->at, listener->ear))
        return;
    int64_t flat = from->length + fine_root(flat_squared(from->at, listener->ear));
    int64_t path_mm = (flat + FINE_PER_MM / 2) / FINE_PER_MM;
    int64_t rise = (int64_t)listener->ear.y - exact->source.y;
    if (rise && path_mm < UINT32_MAX - POINT_LIMIT_MM)
        path_mm = fixed_sqrt((uint64_t)path_mm * (uint64_t)path_mm + (uint64_t)(rise * rise));
    path_mm = fixed_max(path_mm, check->direct_mm);
    int64_t gain = gain_on(exact, from, listener->ear);
    if (!question_offer(exact->question, check, path_mm, gain))
        return;
    seeker->most_mm = most_mm(exact->question, check);
    if (exact->question->trace)
        trace_back(exact, listener->ear);
}

static void expand(struct exact *exact, const struct arrival *from) {
    exact->current = from;
    int64_t reach_mm = -1;
    for (size_t i = 0; i < exact->seekers.count; i++) {
        struct seeker *seeker = &exact->seekers.items[i];
        int64_t spare = spare_mm(exact, seeker, from);
        if (spare >= 0)
            reach_ear(exact, seeker);
        reach_mm = fixed_max(reach_mm, spare);
    }
    for (int32_t side = -1; side <= 1 && reach_mm >= 0; side += 2)
        sweep_cone(&exact->sweep, from->at, onward_cone(from, side), reach_mm);
}

static bool may_have_corner(const struct grid *grid, struct cell cell) {
    for (size_t i = 0; i < COUNT_OF(diagonals); i++) {
        struct direction to = diagonals[i];
        if (is_wall_corner(&grid->to_sound, cell, to) ||
            grid_door_at(grid, cell.column + (int32_t)to.x, cell.row + (int32_t)to.z))
            return true;
    }
    return false;
}

static void mark_corners(struct exact *exact) {
    const struct grid *grid = world_grid(exact->world);
    struct bitmap marks = bitmap_create(exact->pool, grid->rows, grid->columns);
    pool_free(exact->pool, exact->marks.words);
    exact->marks = marks;
    exact->wall_changes = world_wall_changes(exact->world);
    for (struct cell cell = {0, 0}; cell.row < grid->rows; cell.row++)
        for (cell.column = 0; cell.column < grid->columns; cell.column++)
            if (!obstacles_at(exact->walls, cell.column, cell.row) && may_have_corner(grid, cell))
                bitmap_set(&exact->marks, cell.row, cell.column);
}

void exact_search(struct exact *exact, const struct question *question, struct point source,
                  const struct listener *listeners, size_t count) {
    if (exact->wall_changes != world_wall_changes(exact->world))
        mark_corners(exact);
    exact->question = question;
    exact->source = source;
    exact->seekers.count = 0;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(exact->pool, &exact->seekers,
                 (struct seeker){listeners[i], most_mm(question, listeners[i].check)});
    exact->open.entries.count = 0;
    exact->arrival_count = 0;
    map_release(exact->pool, &exact->arrivals);
    arena_reset(&exact->arena);
    struct arrival *start = arena_alloc(&exact->arena, 1, sizeof *start);
    *start = (struct arrival){
        .at = source,
        .gain = question->ignores_doors ? FULL_GAIN : doors_gain_at(exact->world, source)};
    expand(exact, start);
    for (struct heap_node *node = NULL; (node = heap_pop(&exact->open, INT64_MAX));)
        expand(exact, OWNER_OF(node, struct arrival, node));
}

struct exact *exact_create(struct pool *pool, const struct world *world) {
    const struct grid *grid = world_grid(world);
    struct exact *exact = POOL_NEW(pool, struct exact);
    *exact = (struct exact){.pool = pool, .world = world, .walls = &grid->to_sound};
    exact->arena.pool = pool;
    exact->sweep = (struct sweep){pool, exact->walls, &exact->marks, offer_corners, exact, {0}};
    mark_corners(exact);
    return exact;
}
