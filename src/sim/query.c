/* Path, fit and sight queries. */
#include "sim/query.h"

#include "base/sort.h"
#include "sim/senses/sight.h"
#include "sim/state/solid.h"
#include "sim/steps/placement.h"
#include "sim/steps/walking.h"

#include <string.h>

struct asking {
    struct sim *sim;
    const struct step *step;
    struct query_answer *answer;
};

/* Returns NULL if the reference is to no entity. Unlike role_of, it adds no name. */
static struct entity *find(struct sim *sim, const struct ref *ref) {
    if (ref->kind != REF_ENTITY)
        return NULL;
    struct entity *entity = map_get_text(&sim->entities, ref->entity);
    if (!entity_is_alive(entity))
        pool_fail(&sim->pool, STATUS_BAD_INPUT, "%s does not exist", ref->entity);
    if (ref->part && !kind_part(entity->kind, ref->part))
        pool_fail(&sim->pool, STATUS_BAD_INPUT, "%s has no part \"%s\"", ref->entity, ref->part);
    return entity;
}

static struct resolved_role find_place(struct sim *sim, const struct ref *ref, struct spot *spot) {
    struct resolved_role role = {
        .entity = find(sim, ref), .part = ref->part, .at = {ref->kind == REF_POINT, ref->at}};
    ENSURE(role_spot(sim, role, spot));
    return role;
}

/* ---- Paths */

static struct point *append(struct point *end, struct points walk) {
    memcpy(end, walk.items, walk.count * sizeof *end);
    return end + walk.count;
}

/* Joins a plan's walks into one way. `whole` is the way that the plan was cut from. */
static struct way join(struct sim *sim, const struct itinerary *plan, const struct way *whole) {
    const struct journey_legs later = plan->journey.legs;
    size_t count = plan->walk.count;
    for (size_t i = 0; i < later.count; i++)
        count += later.items[i].points.count;
    struct point *points = SCRATCH(sim, struct point, count);
    struct way_crossing *crossings = SCRATCH(sim, struct way_crossing, later.count);
    struct point *end = append(points, plan->walk);
    for (size_t i = 0; i < later.count; i++) {
        crossings[i] =
            (struct way_crossing){(size_t)(end - points) - 1, whole->crossings.items[i].link};
        end = append(end, later.items[i].points);
    }
    return (struct way){.points = {points, count}, .crossings = {crossings, later.count}};
}

static struct way plan_way(struct sim *sim, const struct route_wish *wish) {
    struct route_goal goal = route_goal_of(sim, wish);
    struct itinerary plan = {0};
    return walking_plan(sim, wish->walker, &goal, &plan) ? join(sim, &plan, &goal.way)
                                                         : (struct way){0};
}

/* A solid walker is not in its own way, so its box leaves the world while its path is planned. */
static struct way plan_way_of_solid(struct sim *sim, const struct route_wish *wish,
                                    struct solid_body *body) {
    struct solid box = *body->solid;
    world_remove_solid(sim->world, body->solid);
    body->solid = NULL;
    struct way way = plan_way(sim, wish);
    struct error error;
    if (world_add_solid(sim->world, &box, &body->solid, &error))
        pool_fail_with(&sim->pool, &error);
    return way;
}

static void answer_path(void *context) {
    const struct asking *asking = context;
    struct sim *sim = asking->sim;
    const struct step *step = asking->step;
    struct entity *walker = find(sim, &step->subject);
    const struct kind *kind = walker ? walker->kind : step->like;
    struct route_wish wish = {
        .walker = walker,
        .from = walker ? walking_planning_start(sim, walker) : step->subject.at,
        .radius_mm = kind ? kind->radius_mm : level_walker_radius_mm(sim->content->level),
        .near_mm = step->near_mm};
    wish.to = find_place(sim, &step->to, &wish.spot);
    struct way way = walker && solid_of(walker) ? plan_way_of_solid(sim, &wish, walker->body)
                                                : plan_way(sim, &wish);
    asking->answer->path.way = way;
    asking->answer->path.length_mm = points_length(way.points);
}

/* ---- Fits */

static void answer_fit(void *context) {
    const struct asking *asking = context;
    struct sim *sim = asking->sim;
    const struct step *step = asking->step;
    const struct entity *entity = find(sim, &step->subject);
    struct placement placement = {.kind = entity ? entity->kind : step->like, .entity = entity};
    struct spot spot;
    find_place(sim, &step->to, &spot);
    find(sim, &step->face);
    ENSURE(attempt_facing(&(struct attempt){.sim = sim, .step = step}, spot.at, &spot.facing));
    int64_t own_facing = entity ? pose_of(sim, entity).facing : placement.kind->facing;
    placement.pose = (struct pose){spot.at, spot.facing.set ? spot.facing.value : own_facing};
    asking->answer->fit.blocked_by = placement_obstacle(sim, &placement);
    asking->answer->fit.at = placement.pose.at;
    asking->answer->fit.facing = placement.pose.facing;
}

/* ---- Sight */

typedef VEC(struct query_sighting) sighting_list;

static bool has_noticed(const struct entity *watcher, const struct entity *target) {
    for (size_t i = 0; i < watcher->sightings.count; i++)
        if (watcher->sightings.items[i].target == target)
            return true;
    return false;
}

static void look(struct sim *sim, const struct entity *watcher, const struct entity *target,
                 sighting_list *found) {
    if (!entity_is_alive(watcher) || !entity_is_alive(target) || !watcher->kind->sight)
        return;
    struct point from = pose_position(sim, watcher);
    struct point to = pose_position(sim, target);
    uint64_t range_mm = (uint64_t)watcher->kind->sight->range_mm;
    /* Most of a crowd is out of range, and that is much the cheaper test. */
    if (point_distance_squared(from, to) <= range_mm * range_mm &&
        sight_can_see(sim, watcher, target))
        VEC_PUSH(&sim->pool, found,
                 (struct query_sighting){watcher->name, target->name, point_distance(from, to),
                                         has_noticed(watcher, target)});
}

static int by_distance(const void *first, const void *second) {
    const struct query_sighting *a = first;
    const struct query_sighting *b = second;
    if (a->distance_mm != b->distance_mm)
        return compare_numbers(a->distance_mm, b->distance_mm);
    int order = strcmp(a->watcher, b->watcher);
    return order ? order : strcmp(a->target, b->target);
}

static void answer_sight(void *context) {
    const struct asking *asking = context;
    struct sim *sim = asking->sim;
    const struct entity *watcher = find(sim, &asking->step->subject);
    const struct entity *target = find(sim, &asking->step->to);
    sighting_list found = {0};
    if (watcher && target) {
        look(sim, watcher, target, &found);
    } else {
        LIST_EACH (other, &sim->entity_list, struct entity, in_sim) {
            look(sim, watcher ? watcher : other, target ? target : other, &found);
        }
    }
    struct query_sighting *sightings = SCRATCH(sim, struct query_sighting, found.count);
    for (size_t i = 0; i < found.count; i++)
        sightings[i] = found.items[i];
    sort_items(sightings, found.count, sizeof *sightings, by_distance);
    asking->answer->sightings.items = sightings;
    asking->answer->sightings.count = found.count;
    pool_free(&sim->pool, found.items);
}

/* For an unknown name the compiler looks for the nearest known one, which in a crowd costs more
 * than any answer. There, a name that can be no door or part passes for an entity's, and find
 * refuses it. */
static bool is_known(const void *context, const char *name) {
    enum { CROWD = 200 };
    const struct sim *sim = context;
    return entity_is_alive(map_get_text(&sim->entities, name)) ||
           (sim->content->cast.count > CROWD && !strchr(name, '.') &&
            !map_get_text(&sim->content->door_names, name));
}

enum status sim_query(struct sim *sim, struct span json, struct query_answer *answer,
                      struct error *error) {
    static void (*const answerers[])(void *context) = {
        [QUERY_PATH] = answer_path, [QUERY_FIT] = answer_fit, [QUERY_SIGHT] = answer_sight};
    struct pool pool = {0};
    struct host_query query;
    enum status status = content_compile_query(
        sim->content, json, (struct known_names){is_known, sim}, &pool, &query, error);
    int64_t now_us = sim->now_us;
    sim->now_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate);
    *answer =
        (struct query_answer){.kind = query.kind, .tick = sim->summary.ticks, .at_us = sim->now_us};
    arena_reset(&sim->scratch);
    if (!status)
        status = pool_run(&sim->pool, answerers[query.kind],
                          &(struct asking){sim, &query.step, answer}, error);
    sim->now_us = now_us;
    pool_release(&pool);
    return status;
}
