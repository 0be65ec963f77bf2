/* Finds exact shortest sound paths on a grid, by A* on the visibility graph of its corners.
 *
 * Walls reach the ceiling, so the search is 2D, and any difference in height is spread evenly along
 * the path. A shortest path bends only at a wall's convex corner, towards that wall, or 1 mm off a
 * closed door's corner, to miss the door. A longer path may pass fewer doors, so a corner keeps
 * every arrival that no other beats in both length and gain.
 *
 * The search ends when no arrival could improve any listener's answer. So it never goes beyond the
 * longest range, and one listener's answer does not depend on the others. */
#include "acoustics/grid/solver.h"

#include "acoustics/grid/corners.h"
#include "base/heap.h"
#include "world/grid.h"

struct corner_arrival {
    struct heap_node node;
    const struct corner_arrival *from;
    struct corner_arrival *next; /* at the same corner */
    struct grid_corner *corner;  /* NULL at the source */
    struct point at;
    struct grid_vector heading;
    int64_t length, gain;
};

/* A listener whose answer may yet improve. */
struct open_listener {
    struct grid_listener listener;
    int64_t most_mm; /* a longer path is useless, whatever its gain */
};

struct corner_search {
    struct pool *pool;
    const struct world *world;
    const struct obstacles *walls;
    struct corners *corners;
    /* The current search: */
    uint64_t number;
    const struct hearing_query *query;
    struct point source;
    VEC(struct open_listener) targets;
    struct arena arena;
    struct heap open;
    int64_t arrival_count;
    const struct corner_arrival *current;
};

static int64_t cross(struct grid_vector a, struct grid_vector b) {
    return a.x * b.z - a.z * b.x;
}

static int64_t gain_on(const struct corner_search *search, const struct corner_arrival *from,
                       struct point to) {
    return search->query->ignores_doors ? from->gain
                                        : doors_gain_along(search->world, from->at, to, from->gain);
}

static int64_t spare_within(int64_t limit_mm, const struct corner_arrival *arrival,
                            uint64_t squared) {
    int64_t spare = fixed_min(limit_mm + 1 - arrival->length / FINE_PER_MM, INT32_MAX);
    return squared <= (uint64_t)(spare * (spare > 0) * spare) ? spare : -1;
}

/* Returns an upper bound on how much further a path may go and still improve this listener's
 * answer. It is negative if not even a straight line to the ear would. */
static inline int64_t spare_mm(const struct corner_search *search,
                               const struct open_listener *target,
                               const struct corner_arrival *arrival) {
    uint64_t squared = flat_squared(arrival->at, target->listener.ear);
    if (spare_within(target->most_mm, arrival, squared) < 0)
        return -1;
    return spare_within(query_limit_mm(search->query, target->listener.check, arrival->gain),
                        arrival, squared);
}

static int64_t most_mm(const struct hearing_query *query, const struct hearing_check *check) {
    return query->spread ? check->range_mm : query_limit_mm(query, check, FULL_GAIN);
}

/* Returns the squared distance to the nearest listener that the arrival could help, or
 * UINT64_MAX. */
static uint64_t nearest_use(const struct corner_search *search,
                            const struct corner_arrival *arrival) {
    uint64_t nearest = UINT64_MAX;
    for (size_t i = 0; i < search->targets.count; i++) {
        const struct open_listener *target = &search->targets.items[i];
        uint64_t squared = flat_squared(arrival->at, target->listener.ear);
        if (squared < nearest && spare_mm(search, target, arrival) >= 0)
            nearest = squared;
    }
    return nearest;
}

static bool beats(const struct corner_arrival *a, const struct corner_arrival *b) {
    return a->length <= b->length && a->gain >= b->gain;
}

static bool is_beaten(const struct corner_arrival *arrival) {
    for (const struct corner_arrival *other = arrival->next; other; other = other->next)
        if (beats(other, arrival))
            return true;
    return false;
}

static bool is_taut(const struct corner_arrival *from, struct grid_vector onward) {
    return cross(from->heading, onward) *
                   (cross(from->heading, from->corner->diagonal) > 0 ? 1 : -1) >=
               0 &&
           from->heading.x * onward.x + from->heading.z * onward.z >= 0;
}

/* Tries to extend the current arrival along a line, doing the cheap tests first. */
static void offer(struct corner_search *search, struct corner_line line) {
    const struct corner_arrival *from = search->current;
    struct grid_corner *corner = line.to;
    struct point at = corner->at;
    struct grid_vector heading = {at.x - from->at.x, at.z - from->at.z};
    if (from->corner && from->corner->is_wall && !is_taut(from, heading))
        return;
    struct corner_arrival arrival = {.from = from,
                                     .next =
                                         corner->search == search->number ? corner->arrivals : NULL,
                                     .corner = corner,
                                     .at = at,
                                     .heading = heading,
                                     .length = from->length + line.length,
                                     .gain = from->gain};
    if (is_beaten(&arrival) || !corners_is_in_the_way(search->corners, corner))
        return;
    arrival.gain = gain_on(search, from, at);
    uint64_t nearest = is_beaten(&arrival) ? UINT64_MAX : nearest_use(search, &arrival);
    if (nearest == UINT64_MAX)
        return;
    for (struct corner_arrival *other = arrival.next; other; other = other->next)
        if (beats(&arrival, other))
            heap_remove(&search->open, &other->node);
    struct corner_arrival *kept = arena_alloc(&search->arena, 1, sizeof *kept);
    *kept = arrival;
    corner->search = search->number;
    corner->arrivals = kept;
    heap_set(search->pool, &search->open, &kept->node, arrival.length + fine_root(nearest),
             search->arrival_count++);
}

static void trace_back(const struct corner_search *search, struct point ear,
                       struct hearing_trace *trace) {
    trace->points.count = 0;
    VEC_PUSH(search->pool, &trace->points, ear);
    for (const struct corner_arrival *arrival = search->current; arrival; arrival = arrival->from)
        VEC_PUSH(search->pool, &trace->points, ear);
    struct point *point = trace->points.items + trace->points.count - 1;
    for (const struct corner_arrival *arrival = search->current; arrival; arrival = arrival->from)
        *--point = arrival->at;
}

static void reach_ear(const struct corner_search *search, struct open_listener *target) {
    const struct grid_listener *listener = &target->listener;
    const struct corner_arrival *from = search->current;
    struct hearing_check *check = listener->check;
    if (!obstacles_clear(search->walls, from->at, listener->ear))
        return;
    int64_t flat = from->length + fine_root(flat_squared(from->at, listener->ear));
    int64_t path_mm = (flat + FINE_PER_MM / 2) / FINE_PER_MM;
    int64_t rise = (int64_t)listener->ear.y - search->source.y;
    if (rise && path_mm < UINT32_MAX - POINT_LIMIT_MM)
        path_mm = fixed_sqrt((uint64_t)path_mm * (uint64_t)path_mm + (uint64_t)(rise * rise));
    path_mm = fixed_max(path_mm, check->direct_mm);
    int64_t gain = gain_on(search, from, listener->ear);
    if (!query_offer(search->query, check, path_mm, gain))
        return;
    target->most_mm = most_mm(search->query, check);
    if (search->query->traces)
        trace_back(search, listener->ear, query_trace(search->query, check));
}

static void expand(struct corner_search *search, const struct corner_arrival *from) {
    search->current = from;
    int64_t reach_mm = -1;
    for (size_t i = 0; i < search->targets.count; i++) {
        struct open_listener *target = &search->targets.items[i];
        int64_t spare = spare_mm(search, target, from);
        if (spare >= 0)
            reach_ear(search, target);
        reach_mm = fixed_max(reach_mm, spare);
    }
    if (reach_mm < 0)
        return;
    struct corner_lines lines =
        from->corner ? corners_beyond(search->corners, from->corner, from->heading, reach_mm)
                     : corners_around(search->corners, from->at, reach_mm);
    for (size_t i = 0; i < lines.count && lines.items[i].length / FINE_PER_MM <= reach_mm; i++)
        offer(search, lines.items[i]);
}

void corner_search_run(struct corner_search *search, const struct hearing_query *query,
                       struct point source, const struct grid_listener *listeners, size_t count) {
    corners_refresh(search->corners);
    search->number++;
    search->query = query;
    search->source = source;
    search->targets.count = 0;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(search->pool, &search->targets,
                 (struct open_listener){listeners[i], most_mm(query, listeners[i].check)});
    search->open.entries.count = 0;
    search->arrival_count = 0;
    arena_reset(&search->arena);
    struct corner_arrival *start = arena_alloc(&search->arena, 1, sizeof *start);
    *start = (struct corner_arrival){
        .at = source,
        .gain = query->ignores_doors ? FULL_GAIN : doors_gain_at(search->world, source)};
    expand(search, start);
    for (struct heap_node *node = NULL; (node = heap_pop(&search->open, INT64_MAX));)
        expand(search, OWNER_OF(node, struct corner_arrival, node));
}

struct corner_search *corner_search_create(struct corners *corners) {
    struct pool *pool = corners->arena.pool;
    struct corner_search *search = POOL_NEW(pool, struct corner_search);
    *search = (struct corner_search){.pool = pool,
                                     .world = corners->world,
                                     .walls = &world_grid(corners->world)->to_sound,
                                     .corners = corners,
                                     .arena.pool = pool};
    return search;
}
