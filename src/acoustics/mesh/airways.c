/* Hearing on a mesh: distance, then a ray, then one flood, whose routes are pulled taut.
 *
 * A way belongs to its pair of points. The flood finds the same routes and rivals from either end,
 * and each is pulled taut and measured from the same end, whichever is the source. The range only
 * decides whether a way is heard. */
#include "acoustics/mesh/airways.h"

#include "acoustics/doors.h"
#include "acoustics/mesh/flood.h"
#include "acoustics/mesh/loss.h"
#include "acoustics/mesh/pull.h"
#include "acoustics/mesh/rivals.h"

enum {
    MOST_RIVALS = 8,       /* that are looked at, */
    MOST_PULLED = 2,       /* and that are pulled taut */
    WORTH_RIVALS_MM = 100, /* a smaller saving is not looked for */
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

struct airways {
    struct pool *pool;
    const struct world *world;
    struct atlas atlas;
    struct flood flood;
    struct rivals rivals;
    struct pull pull;
    VEC(struct far_ear) ears;
    VEC(struct door_met) met;
    /* The present question, and the way in hand: */
    const struct question *question;
    struct point source;
    bool is_reversed; /* it starts at the ear */
    struct point from, to;
    door_list route_doors, doors; /* before and after it is pulled */
};

static bool has_door(const door_list *doors, uint32_t door) {
    for (size_t i = 0; i < doors->count; i++)
        if (doors->items[i] == door)
            return true;
    return false;
}

/* A door that takes nothing counts as open. */
static bool is_closed(const struct airways *airways, uint32_t door) {
    return !airways->question->ignores_doors &&
           doors_through(airways->world, door, FULL_GAIN) < FULL_GAIN;
}

/* A way keeps out of each closed door that its route does not go through. */
static bool avoids(const void *context, uint32_t door) {
    const struct airways *airways = context;
    return is_closed(airways, door) && !has_door(&airways->route_doors, door);
}

struct airways *airways_create(struct pool *pool, const struct world *world,
                               struct sector_source source) {
    struct airways *airways = POOL_NEW(pool, struct airways);
    airways->pool = pool;
    airways->world = world;
    atlas_init(&airways->atlas, pool, world_level(world), source);
    airways->flood = (struct flood){.atlas = &airways->atlas, .world = world};
    airways->rivals.flood = &airways->flood;
    airways->pull = (struct pull){
        .pool = pool, .scenery = &airways->atlas.scenery, .avoids = avoids, .context = airways};
    return airways;
}

void airways_release(struct airways *airways) {
    if (airways)
        bytes_release(&airways->atlas.packed);
}

/* Keeps the doors in order along the line. */
static bool meet_door(void *context, const struct facet *facet) {
    struct airways *airways = context;
    if (!facet->door)
        return false;
    struct point at = facet_crossing(facet, airways->from, airways->to);
    struct door_met new = {facet->door, point_distance_squared(airways->from, at)};
    VEC_PUSH(airways->pool, &airways->met, new);
    struct door_met *met = airways->met.items;
    for (size_t i = airways->met.count - 1; i && met[i - 1].distance_squared > new.distance_squared;
         i--) {
        met[i] = met[i - 1];
        met[i - 1] = new;
    }
    return false;
}

/* Lists the doors that the way in hand goes through, in order. */
static void find_doors(struct airways *airways, door_list *doors) {
    const bend_list *way = &airways->pull.way;
    doors->count = 0;
    for (size_t i = 1; i < way->count && world_door_count(airways->world); i++) {
        airways->from = way->items[i - 1].at;
        airways->to = way->items[i].at;
        airways->met.count = 0;
        facet_tree_along(airways->atlas.scenery.tree, airways->from, airways->to, meet_door,
                         airways);
        for (size_t j = 0; j < airways->met.count; j++)
            if (!has_door(doors, airways->met.items[j].door))
                VEC_PUSH(airways->pool, doors, airways->met.items[j].door);
    }
}

/* Fills in `doors` for the way in hand, and returns its gain. A closed door on its route counts
 * even if the taut way has slipped past, since the flood has charged for it. */
static int64_t pass_doors(struct airways *airways) {
    find_doors(airways, &airways->doors);
    for (size_t i = 0; i < airways->route_doors.count; i++) {
        uint32_t door = airways->route_doors.items[i];
        if (is_closed(airways, door) && !has_door(&airways->doors, door))
            VEC_PUSH(airways->pool, &airways->doors, door);
    }
    int64_t gain = FULL_GAIN;
    for (size_t i = 0; i < airways->doors.count && !airways->question->ignores_doors; i++)
        gain = doors_through(airways->world, airways->doors.items[i], gain);
    return gain;
}

static void trace_way(const struct airways *airways, struct trace *trace) {
    const bend_list *way = &airways->pull.way;
    const door_list *doors = &airways->doors;
    trace->points.count = trace->doors.count = 0;
    for (size_t i = 0; i < way->count; i++)
        VEC_PUSH(airways->pool, &trace->points,
                 way->items[airways->is_reversed ? way->count - 1 - i : i].at);
    for (size_t i = 0; i < doors->count; i++) {
        uint32_t door = doors->items[airways->is_reversed ? doors->count - 1 - i : i];
        VEC_PUSH(airways->pool, &trace->doors,
                 (struct hearing_door){door, *world_door(airways->world, door)});
    }
}

/* Makes the way in hand the check's answer, if it is heard and is the best yet. */
static void judge(struct airways *airways, struct hearing_check *check, int64_t length_mm,
                  int64_t most_gain) {
    const struct question *question = airways->question;
    if (length_mm <= check->range_mm &&
        question_offer(question, check, length_mm, fixed_min(pass_doors(airways), most_gain)) &&
        question->trace)
        trace_way(airways, question->trace);
}

static void add_point(struct airways *airways, struct point at) {
    bend_list *way = &airways->pull.way;
    if (!way->count || !point_equal(way->items[way->count - 1].at, at))
        VEC_PUSH(airways->pool, way, (struct bend){.at = at});
}

static void add_waypoint(struct airways *airways, const struct wave *wave) {
    const struct waypoint *waypoint = &wave->block->waypoints[wave->waypoint];
    struct vector edge = waypoint_edge(waypoint);
    struct point at = waypoint->at;
    VEC_PUSH(airways->pool, &airways->pull.way,
             (struct bend){at, {at, point_make(at.x + edge.x, at.y + edge.y, at.z + edge.z)}});
}

static void turn_round(bend_list *way, size_t first) {
    for (size_t end = way->count; first + 1 < end; first++) {
        struct bend bend = way->items[first];
        way->items[first] = way->items[--end];
        way->items[end] = bend;
    }
}

/* Takes up the route that comes to a wave and goes on by rivals, or with no wave the straight line.
 */
static void take_up(struct airways *airways, struct point ear, uint32_t wave, uint32_t onward) {
    const struct flood *flood = &airways->flood;
    const struct rivals *rivals = &airways->rivals;
    bend_list *way = &airways->pull.way;
    way->count = airways->route_doors.count = 0;
    add_point(airways, ear);
    if (wave) {
        add_point(airways, flood->ear);
        size_t first = way->count;
        for (; onward; onward = rivals_get(rivals, onward)->next)
            add_waypoint(airways, flood_wave(flood, rivals_get(rivals, onward)->wave));
        turn_round(way, first);
        for (; wave; wave = flood_wave(flood, wave)->from)
            add_waypoint(airways, flood_wave(flood, wave));
        if (!point_equal(flood->source, airways->source))
            add_point(airways, flood->source);
    }
    VEC_PUSH(airways->pool, way, (struct bend){.at = airways->source});
    airways->is_reversed = point_order(ear, airways->source) < 0;
    if (!airways->is_reversed)
        turn_round(way, 0);
}

static void try_rivals(struct airways *airways, const struct far_ear *ear,
                       const struct arrival *best, int64_t least_mm) {
    struct rivals *rivals = &airways->rivals;
    const bend_list *way = &airways->pull.way;
    int64_t best_mm = bends_length_mm(way);
    rivals_find(rivals, best);
    rivals_spend_near(rivals, way);
    for (int looked = 0, pulled = 0; looked < MOST_RIVALS && pulled < MOST_PULLED; looked++) {
        const struct rival *rival = rivals_take(rivals);
        if (!rival)
            return;
        take_up(airways, ear->at, rival->wave, rival->next);
        if (pull_estimate_mm(&airways->pull) > best_mm - WORTH_RIVALS_MM)
            continue;
        pull_taut(&airways->pull);
        pulled++;
        rivals_spend_near(rivals, way);
        int64_t length_mm = bends_length_mm(way);
        best_mm = fixed_min(best_mm, length_mm);
        judge(airways, ear->check, fixed_max(length_mm, least_mm), FULL_GAIN);
    }
}

static void follow(struct airways *airways, const struct far_ear *ear, struct arrival arrival) {
    int64_t least_mm = fixed_max(flood_least_mm(&arrival), ear->check->direct_mm);
    int64_t most_gain = loss_most_gain(arrival.loss);
    if (least_mm > question_limit_mm(airways->question, ear->check, most_gain))
        return;
    take_up(airways, ear->at, arrival.wave, 0);
    if (arrival.loss)
        find_doors(airways, &airways->route_doors);
    pull_taut(&airways->pull);
    int64_t length_mm = fixed_max(bends_length_mm(&airways->pull.way), least_mm);
    judge(airways, ear->check, length_mm, most_gain);
    if (!arrival.loss && length_mm > least_mm + WORTH_RIVALS_MM)
        try_rivals(airways, ear, &arrival, least_mm);
}

/* Settles a check by the straight line, or leaves it for the flood. */
static void try_line(struct airways *airways, struct hearing_check *check) {
    struct far_ear ear = {.check = check};
    if (check->direct_mm > check->range_mm ||
        !scenery_find_air(&airways->atlas.scenery, check->ear, &ear.at))
        return;
    if (sightline_between(&airways->atlas.lines, airways->source, ear.at) != SIGHTLINE_BLOCKED) {
        take_up(airways, ear.at, 0, 0);
        judge(airways, check, check->direct_mm, FULL_GAIN);
    }
    if (doors_leave_open(airways->question, check))
        VEC_PUSH(airways->pool, &airways->ears, ear);
}

static void search(struct airways *airways) {
    struct flood *flood = &airways->flood;
    const struct far_ear *ears = airways->ears.items;
    struct point first = flood_entry(flood, ears->at);
    struct box box = box_round(&first, 1);
    int64_t range_mm = 0;
    for (size_t i = 0; i < airways->ears.count; i++) {
        box_include(&box, flood_entry(flood, ears[i].at));
        range_mm = fixed_max(range_mm, ears[i].check->range_mm);
    }
    flood_start(flood, airways->question, airways->source, box, range_mm);
    for (size_t i = 0; i < airways->ears.count; i++) {
        flood_reach(flood, ears[i].at, ears[i].check->range_mm);
        for (size_t j = 0; j < flood->arrivals.count; j++)
            follow(airways, &ears[i], flood->arrivals.items[j]);
    }
    flood_end(flood);
}

void airways_answer(struct airways *airways, const struct question *question) {
    atlas_refresh(&airways->atlas, airways->world);
    airways->question = question;
    airways->ears.count = 0;
    if (!scenery_find_air(&airways->atlas.scenery, question->source, &airways->source))
        return;
    for (size_t i = 0; i < question->count; i++)
        try_line(airways, &question->checks[i]);
    if (airways->ears.count)
        search(airways);
    atlas_trim(&airways->atlas);
}
