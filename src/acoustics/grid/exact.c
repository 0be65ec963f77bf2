/* The exact shortest ways through the air of a grid: A* over the corners that see one another.
 *
 * Walls reach the ceiling, so the search is flat, and a difference in height is spread evenly along
 * the way. A shortest way bends only at a wall's convex corner, and then towards that wall, or a
 * millimetre off a closed door's corner, to miss the door. A longer way may pass fewer doors, so a
 * corner keeps every arrival that no other beats in both length and gain. The search ends when no
 * arrival could give anyone a better answer; so it never looks further than the keenest range, and
 * one listener's answer owes nothing to the others. */
#include "acoustics/grid/exact.h"

#include "acoustics/doors.h"
#include "acoustics/grid/corners.h"
#include "base/heap.h"
#include "world/grid/grid.h"

struct arrival {
    struct heap_node node;
    const struct arrival *from;
    struct arrival *next;  /* at the same corner */
    struct corner *corner; /* NULL at the source */
    struct point at;
    struct direction heading;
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
    struct corners corners;
    /* Of one search: */
    uint64_t number;
    const struct question *question;
    struct point source;
    VEC(struct seeker) seekers;
    struct arena arena;
    struct heap open;
    int64_t arrival_count;
    const struct arrival *current;
};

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
    return cross(from->heading, onward) *
                   (cross(from->heading, from->corner->diagonal) > 0 ? 1 : -1) >=
               0 &&
           from->heading.x * onward.x + from->heading.z * onward.z >= 0;
}

/* Tries a line from the current arrival, the cheap tests first. */
static void offer(struct exact *exact, struct sightline line) {
    const struct arrival *from = exact->current;
    struct corner *corner = line.to;
    struct point at = corner->at;
    struct direction heading = {at.x - from->at.x, at.z - from->at.z};
    if (from->corner && from->corner->is_wall && !is_taut(from, heading))
        return;
    struct arrival arrival = {.from = from,
                              .next = corner->search == exact->number ? corner->arrivals : NULL,
                              .corner = corner,
                              .at = at,
                              .heading = heading,
                              .length = from->length + line.length,
                              .gain = from->gain};
    if (is_beaten(&arrival) || !corners_is_in_the_way(&exact->corners, corner))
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
    corner->search = exact->number;
    corner->arrivals = kept;
    heap_set(exact->pool, &exact->open, &kept->node, arrival.length + fine_root(nearest),
             exact->arrival_count++);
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
    if (reach_mm < 0)
        return;
    struct sightlines lines =
        from->corner ? corners_beyond(&exact->corners, from->corner, from->heading, reach_mm)
                     : corners_around(&exact->corners, from->at, reach_mm);
    for (size_t i = 0; i < lines.count && lines.items[i].length / FINE_PER_MM <= reach_mm; i++)
        offer(exact, lines.items[i]);
}

void exact_search(struct exact *exact, const struct question *question, struct point source,
                  const struct listener *listeners, size_t count) {
    corners_refresh(&exact->corners);
    exact->number++;
    exact->question = question;
    exact->source = source;
    exact->seekers.count = 0;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(exact->pool, &exact->seekers,
                 (struct seeker){listeners[i], most_mm(question, listeners[i].check)});
    exact->open.entries.count = 0;
    exact->arrival_count = 0;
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
    exact->arena.pool = exact->corners.arena.pool = pool;
    exact->corners.world = world;
    return exact;
}
