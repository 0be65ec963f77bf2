/* Makes, keeps and reviews journeys: what is left of routes that cross links. */
#include "sim/steps/journey.h"

#include "sim/senses/senses.h"
#include "sim/state/solid.h"

#include <string.h>

/* Cuts `short_mm` off the end of a path, but not its start. Returns the index of its last point. */
static size_t stop_short(struct point *points, size_t last, int64_t short_mm) {
    while (short_mm > 0) {
        int64_t leg_mm = point_distance(points[last - 1], points[last]);
        if (leg_mm > short_mm)
            points[last] = point_between(points[last], points[last - 1], short_mm, leg_mm);
        else if (last > 1)
            last--;
        else
            points[last] = points[0];
        short_mm = point_equal(points[last], points[0]) ? 0 : short_mm - leg_mm;
    }
    return last;
}

struct points journey_split(struct sim *sim, const struct way *way, int64_t short_mm,
                            struct journey_legs *later) {
    const struct way_crossing *crossings = way->crossings.items;
    struct point *points = SCRATCH(sim, struct point, way->points.count);
    memcpy(points, way->points.items, way->points.count * sizeof *points);
    size_t last = stop_short(points, way->points.count - 1, short_mm);
    size_t count = way->crossings.count;
    while (count && crossings[count - 1].point >= last)
        count--;
    if (count && crossings[count - 1].point + 1 == last) {
        points[last] = points[last + 1] = way->points.items[last];
        last++;
    }
    struct journey_leg *legs = count ? SCRATCH(sim, struct journey_leg, count) : NULL;
    *later = (struct journey_legs){legs, count};
    while (count--) {
        size_t entrance = crossings[count].point;
        legs[count] = (struct journey_leg){crossings[count].link->name,
                                           {&points[entrance + 1], last - entrance}};
        last = entrance;
    }
    return (struct points){points, last + 1};
}

struct point journey_end(struct points walk, const struct journey *journey) {
    if (journey->legs.count)
        walk = journey->legs.items[journey->legs.count - 1].points;
    return walk.items[walk.count - 1];
}

void journey_set(struct sim *sim, struct lane *lane, const struct journey *journey) {
    if (!journey->legs.count && !lane->fields->journey.legs.count)
        return;
    journal_set(&sim->journal, lane->row, FIELD_WAIT_JOURNEY,
                journey->legs.count ? journey : &(struct journey){0});
    if (!lane->entity->row)
        return;
    destinations_moved(sim, lane->entity);
    movers_note(sim, lane->entity);
    solid_moved(sim, lane->entity);
}

struct lane *journey_lane(const struct entity *entity) {
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        if (lane->fields->journey.legs.count)
            return lane;
    }
    return NULL;
}

bool journey_spoil(struct sim *sim, const struct entity *entity) {
    struct lane *lane = journey_lane(entity);
    if (!lane)
        return false;
    struct journey journey = lane->fields->journey;
    journey.stale = true;
    journey_set(sim, lane, &journey);
    return true;
}

struct point route_destination(const struct sim *sim, const struct entity *entity) {
    const struct lane *lane = journey_lane(entity);
    const struct route_fields *route = pose_route(entity);
    if (lane)
        return journey_end(lane->fields->journey.legs.items->points, &lane->fields->journey);
    return route ? course_position(&route->course, NEVER_US) : pose_position(sim, entity);
}

static bool is_blocked(const struct sim *sim, const struct entity *walker,
                       const struct journey *journey, journey_obstacle_fn *blocks) {
    for (size_t i = 0; i < journey->legs.count; i++) {
        struct points walk = journey->legs.items[i].points;
        for (size_t k = 1; k < walk.count; k++)
            if (blocks(sim, walker, walk.items[k - 1], walk.items[k]))
                return true;
    }
    return false;
}

void journeys_review(struct sim *sim, struct rectangle area, journey_obstacle_fn *blocks) {
    if (!sim->content->links.count)
        return;
    VEC(struct entity *) blocked = {0};
    struct entities near = movers_meeting(sim, area);
    for (size_t i = 0; i < near.count; i++) {
        struct entity *walker = near.items[i];
        const struct lane *lane = journey_lane(walker);
        if (lane && entity_is_alive(walker) &&
            is_blocked(sim, walker, &lane->fields->journey, blocks))
            VEC_PUSH(&sim->pool, &blocked, walker);
    }
    entities_sort((struct entities){blocked.items, blocked.count});
    for (size_t i = 0; i < blocked.count; i++)
        if (journey_lane(blocked.items[i]))
            route_plan_again(sim, blocked.items[i]);
    pool_free(&sim->pool, (void *)blocked.items);
}
