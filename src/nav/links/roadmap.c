/* Picks the few links that are worth a close look, when there are too many to try them all.
 *
 * The roadmap joins each end of a link to the nearest ends of its region in each direction (a Yao
 * graph). Those walks are short, and the same for every query, so they are cheap. A* finds the best
 * way along them. That way zigzags from end to end, so only its choice of links is kept. */
#include "base/heap.h"
#include "nav/links/planner.h"

/* A sector is an eighth of a turn, or the very same x and z; and is below, level or above. */
enum { BEARINGS = 9, SECTORS = 3 * BEARINGS, STOREY_MM = 1500, NEAREST = 2 };

struct neighbour {
    uint64_t distance_squared; /* on the ground */
    int64_t rise_mm;
    uint32_t end;
    bool set;
};

struct waypoint {
    struct heap_node in_open;
    int64_t cost_mm;
    const struct waypoint *before; /* NULL for the start */
    bool crossed;                  /* it was reached over its link */
    bool settled, by_goal;
};

struct roadmap_search {
    struct link_planner *planner;
    const struct link_trip *trip;
    struct waypoint *ends, *goal;
    struct heap open;
};

static size_t sector_of(int64_t x, int64_t y, int64_t z) {
    size_t bearing =
        (size_t)(x < 0) + 2 * (size_t)(z < 0) + 4 * (size_t)(fixed_abs(x) < fixed_abs(z));
    size_t storey = (size_t)(y > -STOREY_MM) + (size_t)(y >= STOREY_MM);
    return storey * BEARINGS + (x || z ? bearing : BEARINGS - 1);
}

static bool is_nearer(struct neighbour a, struct neighbour b) {
    return !b.set || a.distance_squared < b.distance_squared ||
           (a.distance_squared == b.distance_squared && a.rise_mm < b.rise_mm);
}

static void keep_if_near(struct neighbour nearest[NEAREST], struct neighbour offered) {
    for (size_t i = 0; i < NEAREST && offered.set; i++) {
        if (!is_nearer(offered, nearest[i]))
            continue;
        struct neighbour displaced = nearest[i];
        nearest[i] = offered;
        offered = displaced;
    }
}

/* Lists the ends around a point, of one region or else of the `regions` that are true. Ties go to
 * the next end after `after`, so that ends at one spot form a ring. The list is in `arena`. */
static struct link_ends list_neighbours(const struct link_planner *planner, struct point at,
                                        size_t after, const bool *regions, struct arena *arena) {
    struct neighbour nearest[SECTORS][NEAREST] = {0};
    const uint32_t *region_of = planner->regions.of_end;
    for (size_t i = 1; i <= planner->end_count; i++) {
        size_t end = after + i - (after + i < planner->end_count ? 0 : planner->end_count);
        if (regions ? !regions[region_of[end]] : end == after || region_of[end] != region_of[after])
            continue;
        struct point other = link_end_at(planner, end);
        int64_t x = (int64_t)other.x - at.x;
        int64_t y = (int64_t)other.y - at.y;
        int64_t z = (int64_t)other.z - at.z;
        keep_if_near(
            nearest[sector_of(x, y, z)],
            (struct neighbour){(uint64_t)(x * x + z * z), fixed_abs(y), (uint32_t)end, true});
    }
    uint32_t found[SECTORS * NEAREST];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(found); i++)
        if (nearest[i / NEAREST][i % NEAREST].set)
            found[count++] = nearest[i / NEAREST][i % NEAREST].end;
    uint32_t *items = arena_alloc(arena, count + 1, sizeof *items);
    for (size_t i = 0; i < count; i++)
        items[i] = found[i];
    return (struct link_ends){items, count};
}

static struct link_ends neighbours_of(struct link_planner *planner, size_t end) {
    struct link_ends *known = &planner->neighbours[end];
    if (!known->items)
        *known = list_neighbours(planner, link_end_at(planner, end), end, NULL, &planner->roadmap);
    return *known;
}

static struct point position_of(const struct roadmap_search *search, const struct waypoint *point) {
    if (!point || point == search->goal)
        return point ? search->trip->to : search->trip->from;
    return link_end_at(search->planner, (size_t)(point - search->ends));
}

static void reach(struct roadmap_search *search, const struct waypoint *from, struct waypoint *to,
                  int64_t cost_mm, bool crossed) {
    if (to->settled || cost_mm >= to->cost_mm)
        return;
    to->cost_mm = cost_mm;
    to->before = from;
    to->crossed = crossed;
    int64_t left_mm = links_bound_mm(search->planner, position_of(search, to), search->trip->to);
    heap_set(&search->planner->pool, &search->open, &to->in_open, cost_mm + left_mm,
             to - search->ends);
}

static void walk(struct roadmap_search *search, const struct waypoint *from, struct waypoint *to) {
    struct point a = position_of(search, from);
    struct point b = position_of(search, to);
    int64_t spent_mm = from ? from->cost_mm : 0;
    if (!to->settled && links_distance_below(a, b, to->cost_mm - spent_mm) < NO_WAY_MM)
        reach(search, from, to, spent_mm + links_walk_mm(search->planner, a, b), false);
}

static void walk_to_each(struct roadmap_search *search, const struct waypoint *from,
                         struct link_ends ends) {
    for (size_t i = 0; i < ends.count; i++)
        walk(search, from, &search->ends[ends.items[i]]);
}

static void settle(struct roadmap_search *search, struct waypoint *point) {
    struct link_planner *planner = search->planner;
    size_t end = (size_t)(point - search->ends);
    point->settled = true;
    if (point == search->goal)
        return;
    walk_to_each(search, point, neighbours_of(planner, end));
    if (point->by_goal)
        walk(search, point, search->goal);
    if (link_arc_is_open(planner, end))
        reach(search, point, &search->ends[end ^ 1],
              point->cost_mm + link_of_end(planner, end)->cost_mm, true);
}

const bool *links_shortlist(struct link_planner *planner, const struct link_trip *trip) {
    struct roadmap_search search = {.planner = planner, .trip = trip};
    search.ends = LINKS_SCRATCH(planner, struct waypoint, planner->end_count + 1);
    search.goal = &search.ends[planner->end_count];
    for (size_t i = 0; i <= planner->end_count; i++)
        search.ends[i].cost_mm = NO_WAY_MM;
    struct link_ends last = list_neighbours(planner, trip->to, 0, trip->ends_in, &planner->scratch);
    for (size_t i = 0; i < last.count; i++)
        search.ends[last.items[i]].by_goal = true;
    walk_to_each(&search, NULL,
                 list_neighbours(planner, trip->from, 0, trip->starts_in, &planner->scratch));
    while (!search.goal->settled && search.open.entries.count)
        settle(&search, OWNER_OF(heap_pop(&search.open, INT64_MAX), struct waypoint, in_open));
    VEC_RELEASE(&planner->pool, &search.open.entries);

    bool *arcs = LINKS_SCRATCH(planner, bool, planner->end_count);
    for (const struct waypoint *point = search.goal; point; point = point->before)
        if (point->crossed)
            arcs[point->before - search.ends] = true;
    return arcs;
}
