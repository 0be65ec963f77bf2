/* Finds the cheapest way over links, and plans as few walks as it can.
 *
 * The search is a lazy A* whose nodes are the arcs and the goal. A walk between two nodes counts as
 * a straight line until it is the most promising thing left, and only then is it planned. The
 * heuristic is the cost to the goal if every walk were straight, which Dijkstra's algorithm finds
 * first. The straight distance alone would not do, because a link may cost less than its length.
 *
 * Straight lines say little in a maze, so with many links the search would try nearly all of them.
 * It then gives up early, and runs again over the few that roadmap.c picks. */
#include "base/heap.h"
#include "base/map.h"
#include "nav/links/planner.h"

enum {
    FEW_ARCS = 40,      /* so many are always searched in full */
    MOST_WALKS = 16,    /* for the first search, if there are more arcs */
    MOST_DEAD_ENDS = 8, /* walks that do not exist, before regions take the place of islands */
};

struct link_node {
    struct heap_node in_open;
    struct point entrance, exit;
    uint32_t entrance_area, exit_area;
    int64_t crossing_mm;
    int64_t bound_mm; /* no way from the entrance to the goal costs less */
    /* The cheapest known way to the entrance, and the least that one with an unplanned last walk
     * could cost. Each has the node that it comes from. */
    int64_t cost_mm, hope_mm;
    struct link_node *before, *hope_before;
    bool settled;
};

struct link_search {
    struct link_planner *planner;
    struct link_trip trip;
    const bool *shortlist; /* for each arc, or NULL for all */
    bool crowded;          /* more than FEW_ARCS may be of use */
    struct way *way;
    int64_t direct_mm;
    struct link_node *arcs, *start, *goal;
    struct link_node **targets, **sources; /* the nodes that may be of use, and those settled */
    size_t target_count, source_count;
    struct heap open;
    struct map planned; /* a set of walk_key */
};

static void lay_out(struct link_search *search, const struct link_areas *areas) {
    struct link_planner *planner = search->planner;
    size_t ends = planner->end_count;
    search->arcs = LINKS_SCRATCH(planner, struct link_node, ends + 2);
    search->targets = LINKS_SCRATCH(planner, struct link_node *, ends + 1);
    search->sources = LINKS_SCRATCH(planner, struct link_node *, ends + 1);
    search->target_count = search->source_count = 0;
    search->start = &search->arcs[ends];
    search->goal = &search->arcs[ends + 1];
    *search->start = (struct link_node){.exit = search->trip.from};
    *search->goal = (struct link_node){.entrance = search->trip.to,
                                       .cost_mm = search->direct_mm,
                                       .hope_mm = NO_WAY_MM,
                                       .before = search->start};
    for (size_t i = 0; i < ends; i++) {
        if (search->shortlist ? !search->shortlist[i] : !link_arc_is_open(planner, i))
            continue;
        search->arcs[i] = (struct link_node){.entrance = link_end_at(planner, i),
                                             .exit = link_end_at(planner, i ^ 1),
                                             .entrance_area = areas->of_end[i],
                                             .exit_area = areas->of_end[i ^ 1],
                                             .crossing_mm = link_of_end(planner, i)->cost_mm,
                                             .bound_mm = NO_WAY_MM,
                                             .cost_mm = NO_WAY_MM,
                                             .hope_mm = NO_WAY_MM};
        search->targets[search->target_count++] = &search->arcs[i];
    }
}

/* Returns whether the areas allow a walk from one node to another. The plain walk from the start to
 * the goal is already known. */
static bool may_walk(const struct link_search *search, const struct link_node *source,
                     const struct link_node *target) {
    if (source == search->start)
        return target != search->goal && search->trip.starts_in[target->entrance_area];
    return target == search->goal ? search->trip.ends_in[source->exit_area]
                                  : source->exit_area == target->entrance_area;
}

/* ---- The heuristic */

/* Lowers the bounds of the targets from index `first` on, by way of `next`. Moves the one with the
 * least bound to that index. */
static void relax_bounds(struct link_search *search, size_t first, const struct link_node *next) {
    struct link_node **targets = search->targets;
    size_t least = first;
    for (size_t i = first; i < search->target_count; i++) {
        struct link_node *arc = targets[i];
        if (may_walk(search, arc, next)) {
            int64_t rest_mm = arc->crossing_mm + next->bound_mm;
            int64_t walk_mm =
                links_distance_below(arc->exit, next->entrance, arc->bound_mm - rest_mm);
            arc->bound_mm = fixed_min(arc->bound_mm, walk_mm + rest_mm);
        }
        least = arc->bound_mm < targets[least]->bound_mm ? i : least;
    }
    struct link_node *swapped = targets[first];
    targets[first] = targets[least];
    targets[least] = swapped;
}

/* Gives the targets from index `first` on a bound that needs no search. That one has the least. */
static void guess_bounds(struct link_search *search, size_t first) {
    int64_t least_mm = search->targets[first]->bound_mm;
    for (size_t i = first; i < search->target_count; i++) {
        struct link_node *arc = search->targets[i];
        arc->bound_mm =
            fixed_max(least_mm, arc->crossing_mm +
                                    links_bound_mm(search->planner, arc->exit, search->trip.to));
    }
}

/* Works back from the goal, and drops the arcs that cannot beat the plain walk. */
static void find_bounds(struct link_search *search) {
    const struct link_node *last = search->goal;
    search->crowded = false;
    for (size_t i = 0; i < search->target_count && !search->crowded; i++) {
        relax_bounds(search, i, last);
        last = search->targets[i];
        if (last->bound_mm >= search->direct_mm) {
            search->target_count = i;
        } else if (i == FEW_ARCS) {
            guess_bounds(search, i);
            search->crowded = true;
        }
    }
    search->targets[search->target_count++] = search->goal;
}

/* ---- The search */

static uint64_t walk_key(const struct link_search *search, const struct link_node *source,
                         const struct link_node *target) {
    return (uint64_t)(source - search->arcs) << 32 | (uint64_t)(target - search->arcs);
}

/* Of nodes that are equally promising, the goal comes first. */
static void enqueue(struct link_search *search, struct link_node *node) {
    int64_t least_mm = fixed_min(node->cost_mm, node->hope_mm);
    if (least_mm < NO_WAY_MM)
        heap_set(&search->planner->pool, &search->open, &node->in_open, least_mm + node->bound_mm,
                 node == search->goal ? -1 : node - search->arcs);
}

/* Makes the walk from a settled node the target's hope, if it could be the best way there. */
static bool offer(struct link_search *search, struct link_node *source, struct link_node *target) {
    if (target->settled || !may_walk(search, source, target))
        return false;
    int64_t spent_mm = source->cost_mm + source->crossing_mm;
    int64_t to_beat_mm = fixed_min(fixed_min(target->cost_mm, target->hope_mm),
                                   search->goal->cost_mm - target->bound_mm);
    int64_t walk_mm = links_distance_below(source->exit, target->entrance, to_beat_mm - spent_mm);
    if (walk_mm == NO_WAY_MM || map_get(&search->planned, walk_key(search, source, target)))
        return false;
    target->hope_mm = spent_mm + walk_mm;
    target->hope_before = source;
    return true;
}

static void settle(struct link_search *search, struct link_node *node) {
    node->settled = true;
    search->sources[search->source_count++] = node;
    for (size_t i = 0; i < search->target_count; i++)
        if (offer(search, node, search->targets[i]))
            enqueue(search, search->targets[i]);
}

/* Plans the walk that is the node's hope, and finds its next. Returns whether the walk exists. */
static bool try_hope(struct link_search *search, struct link_node *node) {
    struct link_node *source = node->hope_before;
    int64_t walk_mm = links_walk_mm(search->planner, source->exit, node->entrance);
    int64_t cost_mm = source->cost_mm + source->crossing_mm + walk_mm;
    map_put(&search->planner->pool, &search->planned, walk_key(search, source, node), node);
    if (cost_mm < node->cost_mm) {
        node->cost_mm = cost_mm;
        node->before = source;
    }
    node->hope_mm = NO_WAY_MM;
    for (size_t i = 0; i < search->source_count; i++)
        offer(search, search->sources[i], node);
    enqueue(search, node);
    return walk_mm < NO_WAY_MM;
}

/* Returns false if it gives up, which it does only if it `may`. */
static bool search_areas(struct link_search *search, const struct link_areas *areas, bool may) {
    lay_out(search, areas);
    find_bounds(search);
    enqueue(search, search->goal);
    settle(search, search->start);
    int64_t walks = 0;
    int64_t dead_ends = 0;
    bool gives_up = false;
    while (!gives_up && !search->goal->settled && search->open.entries.count) {
        struct link_node *node =
            OWNER_OF(heap_pop(&search->open, INT64_MAX), struct link_node, in_open);
        if (node->hope_mm < node->cost_mm) {
            dead_ends += !try_hope(search, node);
            gives_up =
                may && (dead_ends > MOST_DEAD_ENDS || (search->crowded && ++walks > MOST_WALKS));
        } else if (node == search->goal) {
            node->settled = true;
        } else {
            settle(search, node);
        }
    }
    VEC_RELEASE(&search->planner->pool, &search->open.entries);
    map_release(&search->planner->pool, &search->planned);
    return !gives_up;
}

/* ---- The way */

static void append_walk(struct link_search *search, struct nav_path walk) {
    struct link_planner *planner = search->planner;
    for (size_t i = 0; i < walk.points.count; i++)
        VEC_PUSH(&planner->pool, &planner->points, walk.points.items[i]);
    search->way->grid_length_mm += walk.grid_length_mm;
}

/* Replaces the plain walk by the way that the search has found. */
static void trace_way(struct link_search *search) {
    struct link_planner *planner = search->planner;
    struct link_node **chain = search->sources;
    size_t count = 0;
    for (struct link_node *node = search->goal; node != search->start; node = node->before)
        chain[count++] = node;
    planner->points.count = 0;
    search->way->grid_length_mm = 0;
    while (count--) {
        const struct link_node *node = chain[count];
        append_walk(search, links_plan_walk(planner, node->before->exit, node->entrance));
        if (node == search->goal)
            break;
        VEC_PUSH(&planner->pool, &planner->crossings,
                 (struct way_crossing){planner->points.count - 1,
                                       link_of_end(planner, (size_t)(node - search->arcs))});
        search->way->grid_length_mm += point_distance(node->entrance, node->exit);
    }
}

static void plan(void *context) {
    struct link_search *search = context;
    struct link_planner *planner = search->planner;
    links_begin_query(planner);
    struct nav_path direct = links_plan_walk(planner, search->trip.from, search->trip.to);
    planner->points.count = planner->crossings.count = 0;
    search->direct_mm = direct.found ? direct.length_mm : NO_WAY_MM;
    if (direct.found)
        append_walk(search, direct);
    search->trip.starts_in = links_islands_at(planner, search->trip.from);
    search->trip.ends_in = links_islands_at(planner, search->trip.to);
    if (!search_areas(search, &planner->islands, true)) {
        links_find_regions(planner);
        search->trip.starts_in = links_regions_at(planner, search->trip.from, true);
        search->trip.ends_in = links_regions_at(planner, search->trip.to, false);
        search->shortlist = search->crowded ? links_shortlist(planner, &search->trip) : NULL;
        search_areas(search, &planner->regions, false);
    }
    if (search->goal->before != search->start)
        trace_way(search);
    search->way->points = (struct points){planner->points.items, planner->points.count};
    search->way->crossings.items = planner->crossings.items;
    search->way->crossings.count = planner->crossings.count;
}

enum status links_plan(struct link_planner *planner, struct point from, struct point to,
                       struct way *way, struct error *error) {
    struct link_search search = {.planner = planner, .trip = {.from = from, .to = to}, .way = way};
    *way = (struct way){0};
    if (planner->links.count)
        return pool_run(&planner->pool, plan, &search, error);
    struct nav_path path;
    if (nav_plan(planner->nav, from, to, &path, error))
        return error->status;
    if (path.found)
        *way = (struct way){.points = path.points, .grid_length_mm = path.grid_length_mm};
    return STATUS_OK;
}
