/* Answers a query on a mesh: by distance, then by a ray, then by one flood whose routes are pulled
 * taut.
 *
 * A path depends only on its two end points. The flood finds the same routes and alternatives from
 * either end, and each is pulled and measured from the same end, whichever is the source. The range
 * only decides whether the path is heard. */
#include "acoustics/mesh/solver.h"

#include "acoustics/mesh/doors.h"
#include "acoustics/mesh/flood.h"

enum {
    MOST_ALTERNATIVES = 8,       /* the most alternatives that are estimated */
    MOST_PULLED = 2,             /* the most that are pulled taut */
    WORTH_ALTERNATIVES_MM = 100, /* no alternative is tried for a smaller saving */
};

/* A check that the straight line has not settled. */
struct far_ear {
    struct hearing_check *check;
    struct point at;
};

struct mesh_solver {
    struct pool *pool;
    const struct world *world;
    struct sound_graph graph;
    struct flood flood;
    struct alternatives alternatives;
    struct pull pull;
    VEC(struct far_ear) ears;
    struct mesh_doors doors;
    /* The current query, and the current path: */
    const struct hearing_query *query;
    struct point source;
    bool is_reversed; /* the path starts at the ear */
};

struct mesh_solver *mesh_solver_create(struct pool *pool, const struct world *world,
                                       struct sector_source source) {
    struct mesh_solver *solver = POOL_NEW(pool, struct mesh_solver);
    solver->pool = pool;
    solver->world = world;
    sound_graph_init(&solver->graph, pool, world_level(world), source);
    solver->flood = (struct flood){.graph = &solver->graph, .world = world};
    solver->alternatives.flood = &solver->flood;
    solver->pull = (struct pull){.pool = pool,
                                 .collider = &solver->graph.collider,
                                 .avoids = mesh_doors_avoids,
                                 .context = &solver->doors};
    solver->doors = (struct mesh_doors){.pool = pool, .world = world};
    return solver;
}

void mesh_solver_release(struct mesh_solver *solver) {
    if (solver)
        bytes_release(&solver->graph.packed);
}

static void trace_path(const struct mesh_solver *solver, struct hearing_trace *trace) {
    const bend_list *way = &solver->pull.way;
    trace->points.count = 0;
    for (size_t i = 0; i < way->count; i++)
        VEC_PUSH(solver->pool, &trace->points,
                 way->items[solver->is_reversed ? way->count - 1 - i : i].at);
    mesh_doors_trace(&solver->doors, solver->is_reversed, trace);
}

/* Makes the current path the check's answer, if it is heard and is the best so far. */
static void offer_path(struct mesh_solver *solver, struct hearing_check *check, int64_t length_mm,
                       int64_t most_gain) {
    const struct hearing_query *query = solver->query;
    if (length_mm <= check->range_mm &&
        query_offer(query, check, length_mm,
                    fixed_min(mesh_doors_pass(&solver->doors, &solver->pull.way), most_gain)) &&
        query->traces)
        trace_path(solver, query_trace(query, check));
}

static void add_point(struct mesh_solver *solver, struct point at) {
    bend_list *way = &solver->pull.way;
    if (!way->count || !point_equal(way->items[way->count - 1].at, at))
        VEC_PUSH(solver->pool, way, (struct bend){.at = at});
}

static void add_waypoint(struct mesh_solver *solver, const struct flood_label *label) {
    const struct waypoint *waypoint = &label->block->waypoints[label->waypoint];
    struct vector edge = waypoint_edge(waypoint);
    struct point at = waypoint->at;
    VEC_PUSH(solver->pool, &solver->pull.way,
             (struct bend){at, {at, point_make(at.x + edge.x, at.y + edge.y, at.z + edge.z)}});
}

static void reverse(bend_list *way, size_t first) {
    for (size_t end = way->count; first + 1 < end; first++) {
        struct bend bend = way->items[first];
        way->items[first] = way->items[--end];
        way->items[end] = bend;
    }
}

/* Makes a route the current path. It goes from the source to `label`, and on through the
 * alternatives from `onward`. If `label` is 0, it is the straight line. */
static void load_route(struct mesh_solver *solver, struct point ear, uint32_t label,
                       uint32_t onward) {
    const struct flood *flood = &solver->flood;
    const struct alternatives *alternatives = &solver->alternatives;
    bend_list *way = &solver->pull.way;
    way->count = solver->doors.on_route.count = 0;
    add_point(solver, ear);
    if (label) {
        add_point(solver, flood->ear);
        size_t first = way->count;
        for (; onward; onward = alternatives_get(alternatives, onward)->next)
            add_waypoint(solver, flood_get(flood, alternatives_get(alternatives, onward)->label));
        reverse(way, first);
        for (; label; label = flood_get(flood, label)->from)
            add_waypoint(solver, flood_get(flood, label));
        if (!point_equal(flood->source, solver->source))
            add_point(solver, flood->source);
    }
    VEC_PUSH(solver->pool, way, (struct bend){.at = solver->source});
    solver->is_reversed = point_order(ear, solver->source) < 0;
    if (!solver->is_reversed)
        reverse(way, 0);
}

static void try_alternatives(struct mesh_solver *solver, const struct far_ear *ear,
                             const struct flood_arrival *best, int64_t least_mm) {
    struct alternatives *alternatives = &solver->alternatives;
    const bend_list *way = &solver->pull.way;
    int64_t best_mm = bends_length_mm(way);
    alternatives_find(alternatives, best);
    alternatives_spend_near(alternatives, way);
    for (int looked = 0, pulled = 0; looked < MOST_ALTERNATIVES && pulled < MOST_PULLED; looked++) {
        const struct alternative *alternative = alternatives_take(alternatives);
        if (!alternative)
            return;
        load_route(solver, ear->at, alternative->label, alternative->next);
        if (pull_estimate_mm(&solver->pull) > best_mm - WORTH_ALTERNATIVES_MM)
            continue;
        pull_taut(&solver->pull);
        pulled++;
        alternatives_spend_near(alternatives, way);
        int64_t length_mm = bends_length_mm(way);
        best_mm = fixed_min(best_mm, length_mm);
        offer_path(solver, ear->check, fixed_max(length_mm, least_mm), FULL_GAIN);
    }
}

static void follow(struct mesh_solver *solver, const struct far_ear *ear,
                   struct flood_arrival arrival) {
    int64_t least_mm = fixed_max(flood_least_mm(&arrival), ear->check->direct_mm);
    int64_t most_gain = loss_most_gain(arrival.loss);
    if (least_mm > query_limit_mm(solver->query, ear->check, most_gain))
        return;
    load_route(solver, ear->at, arrival.label, 0);
    if (arrival.loss)
        mesh_doors_take_route(&solver->doors, &solver->pull.way);
    pull_taut(&solver->pull);
    int64_t length_mm = fixed_max(bends_length_mm(&solver->pull.way), least_mm);
    offer_path(solver, ear->check, length_mm, most_gain);
    if (!arrival.loss && length_mm > least_mm + WORTH_ALTERNATIVES_MM)
        try_alternatives(solver, ear, &arrival, least_mm);
}

/* Settles a check by the straight line, or leaves it for the flood. */
static void try_line(struct mesh_solver *solver, struct hearing_check *check) {
    struct far_ear ear = {.check = check};
    if (check->direct_mm > check->range_mm ||
        !collider_find_air(&solver->graph.collider, check->ear, &ear.at))
        return;
    if (sightline_between(&solver->graph.lines, solver->source, ear.at) != SIGHTLINE_BLOCKED) {
        load_route(solver, ear.at, 0, 0);
        offer_path(solver, check, check->direct_mm, FULL_GAIN);
    }
    if (doors_leave_open(solver->query, check))
        VEC_PUSH(solver->pool, &solver->ears, ear);
}

static void search(struct mesh_solver *solver) {
    struct flood *flood = &solver->flood;
    const struct far_ear *ears = solver->ears.items;
    struct point first = flood_entry(flood->graph, ears->at);
    struct box box = box_around(&first, 1);
    int64_t range_mm = 0;
    for (size_t i = 0; i < solver->ears.count; i++) {
        box_include(&box, flood_entry(flood->graph, ears[i].at));
        range_mm = fixed_max(range_mm, ears[i].check->range_mm);
    }
    flood_start(flood, solver->query, solver->source, box, range_mm);
    for (size_t i = 0; i < solver->ears.count; i++) {
        flood_reach(flood, ears[i].at, ears[i].check->range_mm);
        for (size_t j = 0; j < flood->arrivals.count; j++)
            follow(solver, &ears[i], flood->arrivals.items[j]);
    }
    flood_end(flood);
}

void mesh_solver_answer(struct mesh_solver *solver, const struct hearing_query *query) {
    sound_graph_refresh(&solver->graph, solver->world);
    solver->query = query;
    solver->doors.are_ignored = query->ignores_doors;
    solver->ears.count = 0;
    if (!collider_find_air(&solver->graph.collider, query->source, &solver->source))
        return;
    for (size_t i = 0; i < query->count; i++)
        try_line(solver, &query->checks[i]);
    if (solver->ears.count)
        search(solver);
}

void mesh_solver_trim(struct mesh_solver *solver) {
    sound_graph_trim(&solver->graph);
}

struct detour_level mesh_solver_detour_level(struct mesh_solver *solver) {
    return mesh_detour_level(&solver->graph, &solver->doors);
}
