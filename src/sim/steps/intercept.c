/* While neither turns, the gap between a walker and its target is a convex function of time. So the
 * moment at which it closes is found by search, one such stretch at a time. */
#include "sim/steps/intercept.h"

#include "sim/steps/in_range.h"
#include "sim/steps/journey.h"

enum {
    RESOLUTION_US = 100,
    MOST_PATHS = 4, /* for one plan; each corrects the last one's guess at the detour */
    CLOSE_ENOUGH_MM = 20,
};

static struct point place_on(struct resolved_role target, struct pose pose) {
    const struct part *part = target.part ? kind_part(target.entity->kind, target.part) : NULL;
    return part ? point_offset(pose.at, pose.facing,
                               part->approach.set ? part->approach.value : part->at)
                : pose.at;
}

static struct pose pose_at(const struct entity *entity, int64_t time_us) {
    entity = pose_carrier(entity);
    const struct route_fields *route = pose_route(entity);
    struct pose pose = {entity->fields->at, entity->fields->facing};
    if (!route)
        return pose;
    time_us -= route->start_us;
    pose.at = course_position(&route->course, time_us);
    pose.facing = route->facing.set && time_us >= course_duration_us(&route->course)
                      ? route->facing.value
                      : course_facing(&route->course, time_us, pose.facing);
    return pose;
}

static struct point position_at(const struct entity *entity, int64_t time_us) {
    entity = pose_carrier(entity);
    const struct route_fields *route = pose_route(entity);
    return route ? course_position(&route->course, time_us - route->start_us) : entity->fields->at;
}

struct point intercept_place_at(struct resolved_role target, int64_t time_us) {
    return target.part ? place_on(target, pose_at(target.entity, time_us))
                       : position_at(target.entity, time_us);
}

struct point intercept_last_place(const struct sim *sim, struct resolved_role target) {
    struct pose pose = pose_at(target.entity, NEVER_US);
    pose.at = route_destination(sim, pose_carrier(target.entity));
    return place_on(target, pose);
}

/* Returns the first time after `time_us` at which the entity turns or stops, or NEVER_US. */
static int64_t next_turn_us(const struct entity *entity, int64_t time_us) {
    const struct route_fields *route = entity ? pose_route(pose_carrier(entity)) : NULL;
    size_t ahead = route ? course_ahead(&route->course, time_us - route->start_us) : 0;
    return route && ahead < route->course.points.count
               ? route->start_us + route->course.times_us.items[ahead - 1]
               : NEVER_US;
}

/* A walker who keeps to its course; or, with none, one who could go any way from `from`. */
struct chase {
    const struct sim *sim;
    const struct entity *walker;
    struct point from;
    int64_t speed;
    struct resolved_role target;
    int64_t range_mm;
};

static struct point walker_at(const struct chase *chase, int64_t time_us) {
    return chase->walker ? position_at(chase->walker, time_us) : chase->from;
}

static int64_t covered_mm(const struct chase *chase, int64_t duration_us) {
    return duration_us / SECOND_US * chase->speed +
           duration_us % SECOND_US * chase->speed / SECOND_US;
}

static int64_t gap_mm(const struct chase *chase, int64_t time_us) {
    return range_from_body_mm(chase->sim->world, walker_at(chase, time_us),
                              intercept_place_at(chase->target, time_us)) -
           chase->range_mm - covered_mm(chase, time_us - chase->sim->now_us);
}

/* Returns a time of the stretch at which the gap is closed, or NEVER_US. */
static int64_t any_closed_us(const struct chase *chase, int64_t from_us, int64_t to_us) {
    int64_t last_mm = gap_mm(chase, to_us);
    if (last_mm <= 0)
        return to_us;
    int64_t travel_mm = point_distance(walker_at(chase, from_us), walker_at(chase, to_us)) +
                        point_distance(intercept_place_at(chase->target, from_us),
                                       intercept_place_at(chase->target, to_us)) +
                        covered_mm(chase, to_us - from_us);
    if (gap_mm(chase, from_us) + last_mm > travel_mm)
        return NEVER_US;
    while (to_us - from_us > RESOLUTION_US) {
        int64_t third_us = (to_us - from_us) / 3;
        int64_t early_mm = gap_mm(chase, from_us + third_us);
        int64_t late_mm = gap_mm(chase, to_us - third_us);
        if (early_mm <= 0 || late_mm <= 0)
            return early_mm <= 0 ? from_us + third_us : to_us - third_us;
        if (early_mm < late_mm)
            to_us -= third_us;
        else
            from_us += third_us;
    }
    return NEVER_US;
}

/* Returns the first time at which the gap is closed while either moves, or NEVER_US. */
static int64_t first_closed_us(const struct chase *chase) {
    int64_t open_us = chase->sim->now_us;
    int64_t closed_us = gap_mm(chase, open_us) <= 0 ? open_us : NEVER_US;
    while (closed_us == NEVER_US) {
        int64_t turn_us = fixed_min(next_turn_us(chase->walker, open_us),
                                    next_turn_us(chase->target.entity, open_us));
        if (turn_us == NEVER_US)
            return NEVER_US;
        closed_us = any_closed_us(chase, open_us, turn_us);
        open_us = closed_us == NEVER_US ? turn_us : open_us;
    }
    while (closed_us - open_us > RESOLUTION_US) {
        int64_t middle_us = open_us + (closed_us - open_us) / 2;
        *(gap_mm(chase, middle_us) <= 0 ? &closed_us : &open_us) = middle_us;
    }
    return closed_us;
}

int64_t intercept_contact_us(const struct sim *sim, const struct entity *walker,
                             struct resolved_role target, int64_t range_mm) {
    return first_closed_us(
        &(struct chase){.sim = sim, .walker = walker, .target = target, .range_mm = range_mm});
}

bool intercept_plan_to(struct sim *sim, const struct entity *walker, struct resolved_role target,
                       struct point aim, int64_t near_mm, struct itinerary *plan) {
    struct route_goal goal =
        route_goal_of(sim, &(struct route_wish){.walker = walker,
                                                .from = walking_planning_start(sim, walker),
                                                .radius_mm = walker->kind->radius_mm,
                                                .to = target,
                                                .spot = {aim, aim, {0}},
                                                .near_mm = near_mm,
                                                .alone = true});
    return walking_plan(sim, walker, &goal, plan);
}

/* Returns when the walker would meet the target if its path were this much longer than straight. */
static int64_t meeting_us(struct chase chase, int64_t detour_mm) {
    chase.range_mm -= detour_mm;
    return first_closed_us(&chase);
}

bool intercept_plan(struct sim *sim, const struct entity *walker, struct resolved_role target,
                    int64_t near_mm, struct point *aim, struct itinerary *plan) {
    struct chase chase = {.sim = sim,
                          .from = walking_planning_start(sim, walker),
                          .speed = plan->journey.speed,
                          .target = target,
                          .range_mm = near_mm};
    if (!pose_route(pose_carrier(target.entity))->speed)
        return false;
    int64_t detour_mm = 0;
    for (int i = 0; i < MOST_PATHS; i++) {
        int64_t time_us = meeting_us(chase, detour_mm);
        if (time_us == NEVER_US)
            return false;
        *aim = intercept_place_at(target, time_us);
        if (!intercept_plan_to(sim, walker, target, *aim, near_mm, plan))
            return false;
        int64_t late_mm = walking_length_mm(plan) - covered_mm(&chase, time_us - sim->now_us);
        if (late_mm <= CLOSE_ENOUGH_MM)
            break;
        detour_mm += late_mm;
    }
    return true;
}
