/* Answers a query on a mesh: by distance, then by a ray, then by one flood whose routes are pulled
 * taut.
 *
 * A path depends only on its two end points. The flood finds the same routes and alternatives from
 * either end, and each is pulled and measured from the same end, whichever is the source. The range
 * only decides whether the path is heard. */
#include "acoustics/mesh/solver.h"

#include "acoustics/mesh/flood.h"

enum {
    MOST_ALTERNATIVES = 8,       /* the most alternatives that are estimated */
    MOST_PULLED = 2,             /* the most that are pulled taut */
    WORTH_ALTERNATIVES_MM = 100, /* no alternative is tried for a smaller saving */
};

struct door_met {
    uint32_t door;
    uint64_t distance_squared;
};

typedef VEC(uint32_t) door_list;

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
    VEC(struct door_met) met;
    /* The current query, and the current path: */
    const struct hearing_query *query;
    struct point source;
    bool is_reversed; /* the path starts at the ear */
    struct point from, to;
    door_list route_doors, doors; /* before and after pulling */
};

static bool has_door(const door_list *doors, uint32_t door) {
    for (size_t i = 0; i < doors->count; i++)
        if (doors->items[i] == door)
            return true;
    return false;
}

/* A door with full transmission counts as open. */
static bool is_closed(const struct mesh_solver *solver, uint32_t door) {
    return !solver->query->ignores_doors &&
           doors_through(solver->world, door, FULL_GAIN) < FULL_GAIN;
}

/* A path must stay out of each closed door that its route does not go through. */
static bool avoids(const void *context, uint32_t door) {
    const struct mesh_solver *solver = context;
    return is_closed(solver, door) && !has_door(&solver->route_doors, door);
}

struct mesh_solver *mesh_solver_create(struct pool *pool, const struct world *world,
                                       struct sector_source source) {
    struct mesh_solver *solver = POOL_NEW(pool, struct mesh_solver);
    solver->pool = pool;
    solver->world = world;
    sound_graph_init(&solver->graph, pool, world_level(world), source);
    solver->flood = (struct flood){.graph = &solver->graph, .world = world};
    solver->alternatives.flood = &solver->flood;
    solver->pull = (struct pull){
        .pool = pool, .collider = &solver->graph.collider, .avoids = avoids, .context = solver};
    return solver;
}

void mesh_solver_release(struct mesh_solver *solver) {
    if (solver)
        bytes_release(&solver->graph.packed);
}

/* Adds a door to `met`, keeping that list in order along the line. */
static bool meet_door(void *context, const struct facet *facet) {
    struct mesh_solver *solver = context;
    if (!facet->door)
        return false;
    struct point at = facet_crossing(facet, solver->from, solver->to);
    struct door_met new = {facet->door, point_distance_squared(solver->from, at)};
    VEC_PUSH(solver->pool, &solver->met, new);
    struct door_met *met = solver->met.items;
    for (size_t i = solver->met.count - 1; i && met[i - 1].distance_squared > new.distance_squared;
         i--) {
        met[i] = met[i - 1];
        met[i - 1] = new;
    }
    return false;
}

/* Lists the doors that the current path goes through, in order. */
static void find_doors(struct mesh_solver *solver, door_list *doors) {
    const bend_list *way = &solver->pull.way;
    doors->count = 0;
    for (size_t i = 1; i < way->count && world_door_count(solver->world); i++) {
        solver->from = way->items[i - 1].at;
        solver->to = way->items[i].at;
        solver->met.count = 0;
        facet_tree_along(solver->graph.collider.tree, solver->from, solver->to, meet_door, solver);
        for (size_t j = 0; j < solver->met.count; j++)
            if (!has_door(doors, solver->met.items[j].door))
                VEC_PUSH(solver->pool, doors, solver->met.items[j].door);
    }
}

/* Fills in `doors` for the current path, and returns its gain. A closed door on the route counts
 * even if the taut path misses it, because the flood has already charged for it. */
static int64_t pass_doors(struct mesh_solver *solver) {
    find_doors(solver, &solver->doors);
    for (size_t i = 0; i < solver->route_doors.count; i++) {
        uint32_t door = solver->route_doors.items[i];
        if (is_closed(solver, door) && !has_door(&solver->doors, door))
            VEC_PUSH(solver->pool, &solver->doors, door);
    }
    int64_t gain = FULL_GAIN;
    for (size_t i = 0; i < solver->doors.count && !solver->query->ignores_doors; i++)
        gain = doors_through(solver->world, solver->doors.items[i], gain);
    return gain;
}

static void trace_path(const struct mesh_solver *solver, struct hearing_trace *trace) {
    const bend_list *way = &solver->pull.way;
    const door_list *doors = &solver->doors;
    trace->points.count = trace->doors.count = 0;
    for (size_t i = 0; i < way->count; i++)
        VEC_PUSH(solver->pool, &trace->points,
                 way->items[solver->is_reversed ? way->count - 1 - i : i].at);
    for (size_t i = 0; i < doors->count; i++) {
        uint32_t door = doors->items[solver->is_reversed ? doors->count - 1 - i : i];
        VEC_PUSH(solver->pool, &trace->doors,
                 (struct hearing_door){door, *world_door(solver->world, door)});
    }
}

/* Makes the current path the check's answer, if it is heard and is the best so far. */
static void offer_path(struct mesh_solver *solver, struct hearing_check *check, int64_t length_mm,
                       int64_t most_gain) {
    const struct hearing_query *query = solver->query;
    if (length_mm <= check->range_mm &&
        query_offer(query, check, length_mm, fixed_min(pass_doors(solver), most_gain)) &&
        query->trace)
        trace_path(solver, query->trace);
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
    way->count = solver->route_doors.count = 0;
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
        find_doors(solver, &solver->route_doors);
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
    struct point first = flood_entry(flood, ears->at);
    struct box box = box_around(&first, 1);
    int64_t range_mm = 0;
    for (size_t i = 0; i < solver->ears.count; i++) {
        box_include(&box, flood_entry(flood, ears[i].at));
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
    solver->ears.count = 0;
    if (!collider_find_air(&solver->graph.collider, query->source, &solver->source))
        return;
    for (size_t i = 0; i < query->count; i++)
        try_line(solver, &query->checks[i]);
    if (solver->ears.count)
        search(solver);
    sound_graph_trim(&solver->graph);
}
