/* Finds the answers that screens spoil, searches again for each, and pulls the routes taut. */
#include "acoustics/detour/search.h"

enum {
    ALTERNATIVE_MM = 400, /* how much longer than the best route an alternative may be */
    MOST_PULLED = 4,      /* of the routes with one loss */
    FIRST_BUDGET = 128,   /* with this many labels, it pays to test whether the ear is sealed off */
    SNAG_LIFT_MM = SCREEN_SKIN_MM + 2,
    SETTLE_MM = 2 * EDGE_LIFT_MM, /* a bend this near to a box is one that rests on it */
};

struct pulled_route {
    uint64_t edges; /* a hash of those that it goes round */
    int64_t length_mm, loss;
};

struct detours {
    struct pool *pool;
    const struct world *world;
    struct detour_level level;
    struct sound_edges edges;
    struct detour_search outward, back;
    struct pull pull;
    struct hearing_trace path;
    /* The current check: */
    const struct hearing_query *query;
    struct hearing_check *check;
    struct hearing_check unscreened; /* its answer without solids */
    struct point source, ear;
    VEC(struct pulled_route) pulled;
};

static bool stops_pull(void *context, struct point a, struct point b) {
    const struct detours *detours = context;
    const struct detour_level *level = &detours->level;
    return screens_stop(&detours->edges.screens, a, b) ||
           (!detours->pull.collider && level->cross(level->context, a, b, 0) == DETOUR_BLOCKED);
}

struct snag_search {
    struct detours *detours;
    const struct facet *swept;
};

static bool snag_on_screen(void *context, const struct solid *solid) {
    const struct snag_search *search = context;
    if (!screens_include(&search->detours->edges.screens, solid))
        return false;
    struct point corners[8];
    for (unsigned i = 0; i < COUNT_OF(corners); i++)
        corners[i] = screen_corner(solid, i, SNAG_LIFT_MM);
    for (size_t i = 0; i < BOX_EDGES; i++)
        pull_snag_on(&search->detours->pull, search->swept, corners[box_edge_corners[i][0]],
                     corners[box_edge_corners[i][1]]);
    return false;
}

static void add_snags(void *context, const struct facet *swept) {
    struct detours *detours = context;
    struct box box = box_around(swept->corners, 3);
    struct rectangle area = {{box.low[0], box.high[0]}, {box.low[2], box.high[2]}};
    world_solids_in(detours->world, rectangle_grown(area, 2 * SNAG_LIFT_MM), BLOCKS_SOUND,
                    snag_on_screen, &(struct snag_search){detours, swept});
    if (detours->level.add_snags)
        detours->level.add_snags(detours->level.context, &detours->pull, swept);
}

struct detours *detours_create(struct pool *pool, const struct world *world,
                               struct detour_level level) {
    struct detours *detours = POOL_NEW(pool, struct detours);
    *detours = (struct detours){.pool = pool,
                                .world = world,
                                .level = level,
                                .edges.arena.pool = pool,
                                .pull = {.pool = pool, .others = {detours, stops_pull, add_snags}}};
    detours->outward = detours->back = (struct detour_search){
        .level = &detours->level, .edges = &detours->edges, .arena.pool = pool};
    return detours;
}

struct settling {
    const struct screens *screens;
    struct point before, bend, after;
    struct point best;
};

static int64_t length_by(const struct settling *settling, struct point at) {
    return point_distance(settling->before, at) + point_distance(at, settling->after);
}

static bool settle_on(void *context, const struct solid *solid) {
    struct settling *settling = context;
    struct point at =
        point2_at(solid_nearest(solid, point2_of(settling->bend)),
                  (int32_t)fixed_clamp(settling->bend.y, solid->y.least, solid->y.greatest));
    if (point_distance(at, settling->bend) > SETTLE_MM ||
        !screens_include(settling->screens, solid))
        return false;
    int64_t saved_mm = length_by(settling, settling->best) - length_by(settling, at);
    if (saved_mm > 0 || (!saved_mm && point_order(at, settling->best) < 0))
        settling->best = at;
    return false;
}

/* Moves the path's bends through the skin onto the boxes themselves, and its ends back to where
 * they were asked for. So the skin adds nothing to its length. */
static void settle(struct detours *detours) {
    struct point *points = detours->path.points.items;
    size_t last = detours->path.points.count - 1;
    points[0] = detours->source;
    points[last] = detours->ear;
    for (size_t i = 1; i < last; i++) {
        struct settling settling = {&detours->edges.screens, points[i - 1], points[i],
                                    points[i + 1], points[i]};
        world_solids_along(detours->world, point2_of(points[i]), point2_of(points[i]), SETTLE_MM,
                           BLOCKS_SOUND, settle_on, &settling);
        points[i] = settling.best;
    }
}

/* Makes `pull.way` the check's answer, if it is heard and is the best so far. */
static void offer_way(struct detours *detours, const struct detour_label *route) {
    const struct detour_level *level = &detours->level;
    const bend_list *way = &detours->pull.way;
    struct hearing_trace *path = &detours->path;
    path->points.count = path->doors.count = 0;
    for (size_t i = 0; i < way->count; i++)
        VEC_PUSH(detours->pool, &path->points, way->items[i].at);
    int64_t gain = level->pass_doors ? level->pass_doors(level->context, way, path) : FULL_GAIN;
    gain = fixed_min(gain, detour_most_gain(level, route->loss));
    settle(detours);
    int64_t length_mm = points_length((struct points){path->points.items, path->points.count});
    length_mm = fixed_max(length_mm, fixed_max(detour_least_mm(route), detours->check->direct_mm));
    /* A mesh's paths are not quite the shortest, and a solid must not make a sound louder. */
    if (gain >= detours->unscreened.gain)
        length_mm = fixed_max(length_mm, detours->unscreened.path_mm);
    if (query_offer(detours->query, detours->check, length_mm, gain)) {
        struct hearing_trace *trace = query_trace(detours->query, detours->check);
        struct hearing_trace spare = *trace;
        *trace = *path;
        *path = spare;
    }
}

static void load_route(struct detours *detours, const struct detour_label *route) {
    bend_list *way = &detours->pull.way;
    way->count = 0;
    for (const struct detour_label *label = route; label; label = label->from)
        VEC_PUSH(detours->pool, way, (struct bend){.at = route->node->at});
    struct bend *bend = way->items + way->count - 1;
    for (const struct detour_label *label = route; label->from; label = label->from) {
        const struct sound_edge *edge = label->from->node->edge;
        *--bend = edge ? (struct bend){label->bend, {edge->ends[0], edge->ends[1]}}
                       : (struct bend){.at = label->bend};
    }
}

static uint64_t hash_edges(const struct detour_label *route) {
    uint64_t hash = 0;
    for (const struct detour_label *label = route; label; label = label->from) {
        const struct sound_edge *edge = label->node->edge;
        hash = edge ? detour_hash(detour_hash(hash, edge->ends[0]), edge->ends[1])
                    : detour_hash(hash, label->node->at);
    }
    return hash;
}

static bool is_worth_pulling(const struct detours *detours, struct pulled_route new) {
    size_t as_good = 0;
    for (size_t i = 0; i < detours->pulled.count; i++) {
        const struct pulled_route *old = &detours->pulled.items[i];
        if (old->loss <= new.loss && (old->edges == new.edges || ++as_good == MOST_PULLED ||
                                      old->length_mm + ALTERNATIVE_MM < new.length_mm))
            return false;
    }
    return true;
}

/* The route itself is offered too: it touches a grid's corners, which a pulled path stays just
 * clear of, and it may miss a closed door that pulling would take it through. */
static void follow(struct detours *detours, const struct detour_label *route) {
    struct pulled_route new = {hash_edges(route), route->length_mm, route->loss};
    if (!is_worth_pulling(detours, new))
        return;
    VEC_PUSH(detours->pool, &detours->pulled, new);
    load_route(detours, route);
    if (detours->level.take_route)
        detours->level.take_route(detours->level.context, &detours->pull);
    offer_way(detours, route);
    pull_taut(&detours->pull);
    offer_way(detours, route);
}

/* If the ear is walled in, the search would go through all the air in range in vain. So while it
 * finds nothing, a search from the ear keeps pace with it, and ends it by running out. */
static void search(struct detours *detours) {
    const struct point *ends = detours->edges.screens.ends;
    struct detour_search *outward = &detours->outward;
    struct detour_search *back = &detours->back;
    int64_t least_mm = detours->unscreened.path_mm;
    detour_search_start(outward, detours->query, detours->check, ends[0], ends[1], least_mm);
    detour_search_start(back, detours->query, detours->check, ends[1], ends[0], least_mm);
    detours->pulled.count = 0;
    int64_t most_mm = INT64_MAX;
    bool is_reached = false;
    for (size_t budget = FIRST_BUDGET; !outward->is_over && !back->is_over;) {
        const struct detour_label *route = detour_search_next(outward, most_mm, budget);
        if (route) {
            is_reached = true;
            follow(detours, route);
            if (route->loss == outward->start_loss)
                most_mm = fixed_min(most_mm, route->length_mm + ALTERNATIVE_MM);
        } else if (!outward->is_over) {
            is_reached = is_reached || detour_search_next(back, INT64_MAX, budget / 4);
            budget *= 2;
        }
    }
}

static bool is_screened(const struct screens *screens, const struct hearing_trace *trace) {
    const struct point *points = trace->points.items;
    for (size_t i = 1; i < trace->points.count; i++)
        if (screens_stop(screens, i == 1 ? screens->ends[0] : points[i - 1],
                         i + 1 == trace->points.count ? screens->ends[1] : points[i]))
            return true;
    return false;
}

void detours_take(struct detours *detours, const struct hearing_query *query) {
    detours->query = query;
    for (size_t i = 0; i < query->count; i++) {
        struct hearing_check *check = detours->check = &query->checks[i];
        struct hearing_trace *trace = &query->traces[i];
        if (!check->heard)
            continue;
        detours->source = trace->points.items[0];
        detours->ear = trace->points.items[trace->points.count - 1];
        struct screens screens = screens_between(detours->world, detours->source, detours->ear);
        if (!is_screened(&screens, trace))
            continue;
        detours->unscreened = *check;
        check->heard = false;
        check->path_mm = check->level = check->gain = 0;
        trace->points.count = trace->doors.count = 0;
        sound_edges_refresh(&detours->edges, &screens);
        if (detours->level.start)
            detours->level.start(detours->level.context, query);
        search(detours);
    }
}
