/* Settles waypoints and sweeps beams, cheapest first. */
#include "nav/flat/flood.h"

#include "base/sort.h"
#include "nav/flat/beam.h"

enum {
    ROUNDING_MM = 2,
    /* Shadows are cast by a smaller body, so that rounding never hides what is in sight. */
    SHADOW_SLACK_MM = SCENE_SLACK_MM + ROUNDING_MM,
    /* A slab is made thicker after one with few blocks, and thinner if it has many. */
    USUAL_THICKNESS_MM = 3000,
    FEW_BLOCKS = 6,
    MANY_BLOCKS = 48,
};

/* Sweeps a slab of a beam from a visit. With no thickness, it settles the visit. */
struct flood_task {
    struct visit *visit;
    struct beam beam;
};

static void push(struct flood *flood, int64_t estimate_mm, struct flood_task task) {
    uint32_t index = (uint32_t)flood->tasks.count;
    if (flood->spare_tasks.count) {
        index = flood->spare_tasks.items[--flood->spare_tasks.count];
        flood->tasks.items[index] = task;
    } else if (index >> FRONTIER_NODE_BITS) {
        pool_fail_no_memory(flood->pool);
    } else {
        VEC_PUSH(flood->pool, &flood->tasks, task);
    }
    frontier_push(flood->pool, &flood->frontier, estimate_mm, index);
}

static void push_beam(struct flood *flood, struct visit *visit, struct beam beam) {
    if (beam_is_empty(&beam))
        return;
    int64_t length_mm = beam_least_length_mm(&beam, flood->goal);
    int64_t to_go_mm = length_mm - ((int64_t)beam.near_mm + beam.thickness_mm) * 3 / 2;
    push(flood, visit->cost_mm + length_mm + fixed_max(to_go_mm, 0) / flood->greed,
         (struct flood_task){visit, beam});
}

static struct visit *visit_of(const struct flood *flood, struct waypoint *waypoint,
                              enum hand hand) {
    struct visit *visit = &waypoint->visits[flood->direction][hand];
    if (visit->search != flood->search)
        *visit = (struct visit){waypoint, NULL, INT64_MAX, flood->search, (uint8_t)hand, false};
    return visit;
}

/* An end may lie between a corner's arc and its polygon, where no leg is a tangent. */
static bool is_beside(const struct flood *flood, struct point2 end, struct point2 at) {
    int64_t reach_mm = flood->fans->scene->radius_mm / 2 + 2 * ROUNDING_MM;
    return point2_dot(end, at, at) <= reach_mm * reach_mm;
}

static void offer_waypoint(struct flood *flood, const struct visit *parent, struct waypoint *next) {
    const struct point2 from = parent->waypoint->at;
    bool is_free = !parent->parent && is_beside(flood, from, next->at);
    for (enum hand hand = HAND_LEFT; hand < HANDS; hand++) {
        if (!is_free && !waypoint_is_tangent(next, hand, from, next->at))
            continue;
        struct visit *visit = visit_of(flood, next, hand);
        if (visit->is_settled)
            continue;
        int64_t cost_mm = parent->cost_mm + point2_distance(from, next->at);
        if (cost_mm >= visit->cost_mm || !scene_is_clear(flood->fans->scene, from, next->at))
            continue;
        visit->cost_mm = cost_mm;
        visit->parent = parent;
        int64_t to_go_mm = point2_distance(next->at, flood->goal);
        push(flood, cost_mm + to_go_mm + to_go_mm / flood->greed,
             (struct flood_task){.visit = visit});
    }
}

static void offer_block(struct flood *flood, const struct flood_task *task,
                        const struct block *block) {
    const struct scene *scene = flood->fans->scene;
    for (size_t corner = 0; corner < BLOCK_CORNERS; corner++) {
        if (!beam_slab_holds(&task->beam, block->corners[corner], fans_reach_mm(scene)) ||
            !scene_is_corner(scene, block, corner))
            continue;
        struct fan *fan = fans_at(flood->fans, block, corner);
        for (size_t i = 0; i < fan->count; i++)
            if (beam_slab_holds(&task->beam, fan->items[i].at, ROUNDING_MM))
                offer_waypoint(flood, task->visit, &fan->items[i]);
    }
}

static int32_t least_thickness_mm(const struct scene *scene) {
    int64_t cells_mm = scene->walls ? INT64_C(3) * scene->walls->cell_mm : USUAL_THICKNESS_MM;
    return (int32_t)fixed_max(fixed_min(cells_mm, USUAL_THICKNESS_MM),
                              INT64_C(2) * scene->radius_mm);
}

static int compare_extents(const void *a, const void *b) {
    return compare_numbers(((const struct extent *)a)->least, ((const struct extent *)b)->least);
}

/* A beam that has grown wide goes on in halves, of which one may never be needed. */
static void push_lit(struct flood *flood, struct flood_task task, struct extent slopes) {
    task.beam.slopes = extent_common(task.beam.slopes, slopes);
    if (beam_is_empty(&task.beam))
        return;
    if (beam_width_mm(&task.beam) > INT64_C(3) * task.beam.thickness_mm) {
        struct beam half = task.beam;
        half.slopes.greatest = task.beam.slopes.least =
            task.beam.slopes.least / 2 + task.beam.slopes.greatest / 2;
        push_beam(flood, task.visit, half);
    }
    push_beam(flood, task.visit, task.beam);
}

static void pass_between_shadows(struct flood *flood, struct flood_task task) {
    struct beam *beam = &task.beam;
    beam->near_mm += beam->thickness_mm;
    int64_t left_mm = (int64_t)beam_greatest_depth_mm(beam) - beam->near_mm;
    if (left_mm <= 0)
        return;
    int64_t growth = flood->blocks.count <= FEW_BLOCKS ? 2 : 1;
    beam->thickness_mm = (int32_t)fixed_min(growth * beam->thickness_mm, left_mm);
    struct extent *shadows = flood->shadows.items;
    if (flood->shadows.count > 1)
        sort_items(shadows, flood->shadows.count, sizeof *shadows, compare_extents);
    int32_t lit = beam->slopes.least;
    for (size_t i = 0; i < flood->shadows.count; i++) {
        push_lit(flood, task, (struct extent){lit, shadows[i].least});
        lit = (int32_t)fixed_max(lit, shadows[i].greatest);
    }
    push_lit(flood, task, (struct extent){lit, SLOPE_ONE});
}

static void sweep(struct flood *flood, struct flood_task task) {
    const struct scene *scene = flood->fans->scene;
    const int32_t least_mm = least_thickness_mm(scene);
    struct beam *beam = &task.beam;
    while (!scene_gather(scene, flood->pool, beam_slab_bounds(beam, fans_reach_mm(scene)),
                         beam->thickness_mm > least_mm ? MANY_BLOCKS : SIZE_MAX, &flood->blocks))
        beam->thickness_mm = (int32_t)fixed_max(beam->thickness_mm / 4, least_mm);
    flood->bounds = rectangle_union(flood->bounds, beam_slab_bounds(beam, scene->radius_mm));
    flood->shadows.count = 0;
    for (size_t i = 0; i < flood->blocks.count; i++) {
        const struct block *block = &flood->blocks.items[i];
        if (beam_misses(beam, block, fans_reach_mm(scene)))
            continue;
        offer_block(flood, &task, block);
        struct extent shadow = beam_shadow(beam, block, scene->radius_mm - SHADOW_SLACK_MM);
        if (extent_meets(shadow, beam->slopes))
            VEC_PUSH(flood->pool, &flood->shadows, shadow);
    }
    pass_between_shadows(flood, task);
}

static void settle(struct flood *flood, struct visit *visit) {
    const struct waypoint *waypoint = visit->waypoint;
    const struct point2 at = waypoint->at;
    visit->is_settled = true;
    trail_add(flood->pool, &flood->settled, at);
    if (waypoint_is_tangent(waypoint, visit->hand, at, flood->goal) ||
        is_beside(flood, flood->goal, at)) {
        int64_t cost_mm = visit->cost_mm + point2_distance(at, flood->goal);
        if (cost_mm < flood->best_mm && scene_is_clear(flood->fans->scene, at, flood->goal)) {
            flood->best_mm = cost_mm;
            flood->last = visit;
            return;
        }
    }
    int sign = visit->hand == HAND_LEFT ? 1 : -1;
    for (unsigned axis = 0; axis < BEAM_AXES; axis++) {
        struct beam beam = {
            at, {-SLOPE_ONE, SLOPE_ONE}, 0, least_thickness_mm(flood->fans->scene), (uint8_t)axis};
        beam_keep_towards(&beam, waypoint->before, -sign);
        beam_keep_towards(&beam, waypoint->after, sign);
        push_beam(flood, visit, beam);
    }
}

void flood_begin(struct flood *flood, struct point2 start, struct point2 goal, int32_t greed) {
    /* Waypoints last for one query, which has far fewer searches than this can count. */
    flood->search += flood->search == UINT32_MAX ? 2 : 1;
    flood->start = (struct waypoint){.at = start};
    flood->goal = goal;
    flood->greed = greed;
    flood->frontier.count = flood->tasks.count = flood->spare_tasks.count = 0;
    flood->settled.count = 0;
    flood->last = NULL;
    flood->best_mm = INT64_MAX;
    flood->bounds = rectangle_around(&start, 1);
    struct visit *visit = visit_of(flood, &flood->start, HAND_LEFT);
    visit->cost_mm = 0;
    settle(flood, visit);
}

bool flood_step(struct flood *flood) {
    if (!flood->frontier.count)
        return false;
    int64_t estimate_mm = 0;
    uint32_t index = frontier_pop(&flood->frontier, &estimate_mm);
    if (estimate_mm >= flood->best_mm)
        return false;
    struct flood_task task = flood->tasks.items[index];
    VEC_PUSH(flood->pool, &flood->spare_tasks, index);
    if (task.beam.thickness_mm)
        sweep(flood, task);
    else if (!task.visit->is_settled)
        settle(flood, task.visit);
    return true;
}

void flood_trace_back(const struct flood *flood, struct trail *trail) {
    trail_add(flood->pool, trail, flood->goal);
    for (const struct visit *visit = flood->last; visit; visit = visit->parent)
        trail_add(flood->pool, trail, visit->waypoint->at);
}
