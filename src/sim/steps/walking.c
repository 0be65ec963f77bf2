/* Turns a path into operations, and starts and stops the walker. */
#include "sim/steps/walking.h"

#include "sim/schedule/lane.h"
#include "sim/state/door.h"
#include "sim/state/doorway.h"
#include "sim/steps/effect.h"
#include "sim/steps/follow.h"
#include "sim/steps/journey.h"
#include "sim/steps/upset.h"

/* ---- Planning */

struct point walking_planning_start(struct sim *sim, const struct entity *walker) {
    struct points back = doorway_way_back(sim, walker);
    return back.count && !route_is_on_link(walker) ? back.items[back.count - 1]
                                                   : route_foothold(sim, walker);
}

static void step_back_first(struct sim *sim, const struct entity *walker, struct itinerary *plan) {
    struct points back = doorway_way_back(sim, walker);
    if (!back.count || route_is_on_link(walker))
        return;
    size_t count = back.count - 1 + plan->walk.count;
    struct point *points = SCRATCH(sim, struct point, count);
    for (size_t i = 0; i < count; i++)
        points[i] = i < back.count ? back.items[i] : plan->walk.items[i + 1 - back.count];
    plan->walk = (struct points){points, count};
    plan->whole = false;
}

bool walking_plan(struct sim *sim, const struct entity *walker, struct route_goal *goal,
                  struct itinerary *plan) {
    struct way way = route_goal_way(sim, goal);
    if (way.points.count < 2)
        return false;
    int64_t short_mm = route_goal_shortfall_mm(goal, way.points);
    plan->answer =
        (struct path_answer){.actor = walker ? walker->name : NULL, .points = way.points};
    plan->whole = short_mm <= 0 && !way.crossings.count;
    plan->walk = journey_split(sim, &way, short_mm, &plan->journey.legs);
    if (walker)
        step_back_first(sim, walker, plan);
    return true;
}

bool walking_fail(struct attempt *attempt, const struct entity *walker) {
    emit_answer(attempt->sim, RECORD_PATH, &(struct path_answer){.actor = walker->name});
    return attempt_fail(attempt, OUTCOME_UNREACHABLE, walker->name, "has no way there");
}

int64_t walking_length_mm(const struct itinerary *plan) {
    struct points walk = plan->walk;
    int64_t length_mm = points_length(walk);
    for (size_t i = 0; i < plan->journey.legs.count; i++) {
        struct points next = plan->journey.legs.items[i].points;
        length_mm +=
            point_distance(walk.items[walk.count - 1], next.items[0]) + points_length(next);
        walk = next;
    }
    return length_mm;
}

static void record_way(struct sim *sim, const struct itinerary *plan, bool walks_now) {
    emit_answer(sim, RECORD_PATH,
                walks_now && plan->whole ? &(struct path_answer){.walked = true} : &plan->answer);
}

/* ---- Setting off */

/* Emits the motion and starts its actor moving. Returns the time at which it will end. */
static int64_t start_motion(struct sim *sim, struct entity *entity, struct op *op,
                            const struct course *course) {
    if (entity->parent || course->points.count > 2 || course->arc_mm ||
        !point_equal(course->points.items[0], course->points.items[1]))
        upset_move(sim, entity, op->interaction);
    follow_note_departure(sim, entity, op->interaction);
    op->actor = entity->name;
    op->points = course->points;
    emit_op(sim, op);
    sim->journal.op = op->id;
    pose_follow(sim, entity,
                &(struct route_fields){*course, op->speed, sim->now_us, op->id, op->facing, NULL});
    if (op->kind == OP_ROUTE)
        doors_expect(sim, op);
    return sim->now_us + course_duration_us(course);
}

void walking_launch(struct attempt *attempt, struct resolved_role role, struct op *op,
                    const struct course *course) {
    if (op->kind == OP_ROUTE)
        route_replace(attempt->sim, role.entity, attempt->interaction);
    else
        route_suspend(attempt->sim, role.entity);
    op->mask = role.part ? role_mask(role) : 0;
    struct channels events;
    events.items = attempt_event_channels(attempt, op, 0, &events.count);
    attempt_address(attempt, op, events);
    int64_t until_us = start_motion(attempt->sim, role.entity, op, course);
    lane_occupy(attempt->sim, attempt_lane(attempt, attempt->step->subject_lane), until_us, op->id);
}

/* Only a route's last walk has its facing. */
static struct op walk_before(const struct journey *journey) {
    return (struct op){.kind = OP_ROUTE,
                       .speed = journey->speed,
                       .facing = journey->legs.count ? (struct maybe_int){0} : journey->facing};
}

int64_t motion_end_us(const struct entity *entity) {
    return pose_route(entity)->start_us + course_duration_us(&pose_route(entity)->course);
}

/* Returns the course at the operation's speed, and gives the operation an event for each door. */
static struct course lay_course(struct sim *sim, struct points way, struct op *op) {
    int64_t *times = SCRATCH(sim, int64_t, way.count - 1);
    course_time(way, op->speed, times);
    struct course course = {.points = way, .times_us = {times, way.count - 1}};
    doors_find(sim, &course, op);
    return course;
}

/* Begins a route whose walker is still on a link, for another of its parts. */
static void await_landing(struct attempt *attempt, struct entity *walker, struct itinerary *plan) {
    struct sim *sim = attempt->sim;
    struct journey_legs later = plan->journey.legs;
    struct journey_leg *legs = SCRATCH(sim, struct journey_leg, later.count + 1);
    legs[0].points = plan->walk;
    for (size_t i = 0; i < later.count; i++)
        legs[i + 1] = later.items[i];
    plan->journey.legs = (struct journey_legs){legs, later.count + 1};
    route_replace(sim, walker, attempt->interaction);
    lane_occupy(sim, attempt_lane(attempt, attempt->step->subject_lane), motion_end_us(walker), 0);
}

bool walking_begin(struct attempt *attempt, struct resolved_role role, struct itinerary *plan) {
    struct sim *sim = attempt->sim;
    struct journey *journey = &plan->journey;
    bool faces = attempt_facing(attempt, journey_end(plan->walk, journey), &journey->facing);
    record_way(sim, plan, faces && !route_is_on_link(role.entity));
    if (!faces)
        return false;
    if (route_is_on_link(role.entity)) {
        await_landing(attempt, role.entity, plan);
    } else {
        struct op op = walk_before(journey);
        struct course course = lay_course(sim, plan->walk, &op);
        walking_launch(attempt, role, &op, &course);
    }
    journey_set(sim, attempt_lane(attempt, attempt->step->subject_lane), journey);
    return true;
}

void route_start_steered(struct sim *sim, struct entity *walker, struct points way, int64_t speed,
                         struct gate gate) {
    struct op op = {.kind = OP_ROUTE, .cause = gate.cause, .speed = speed};
    bool waits = gate.channel.mask != 0;
    struct course course = lay_course(sim, way, &op);
    struct channel *channels = attempt_event_channels(&(struct attempt){.sim = sim}, &op,
                                                      1 + (size_t)waits, &op.channels.count);
    channels[0] = (struct channel){.entity = walker->name, .mask = MASK_WHOLE};
    if (waits)
        channels[1] = gate.channel;
    op.channels.items = channels;
    start_motion(sim, walker, &op, &course);
}

/* ---- Going on */

struct lane *walking_lane(const struct entity *entity) {
    const struct route_fields *route = pose_route(entity);
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        if (route && route->speed && lane->fields->op == route->op)
            return lane;
    }
    return NULL;
}

struct attempt walking_attempt(struct sim *sim, const struct lane *lane) {
    lane->interaction->starting = lane->fields->step;
    return (struct attempt){.sim = sim,
                            .interaction = lane->interaction,
                            .step = lane_step_at(lane->interaction->program, lane->fields->step)};
}

/* Addresses a further operation of the step that is in progress on a lane. */
static void address_sequel(struct sim *sim, const struct lane *lane, struct op *op) {
    struct attempt attempt = walking_attempt(sim, lane);
    struct channel *channels = attempt_event_channels(&attempt, op, 1, &op->channels.count);
    channels[0] = (struct channel){.entity = lane->entity->name, .mask = lane->fields->mask};
    op->channels.items = channels;
    op->interaction = lane->interaction->id;
    op->mask = lane->fields->mask == MASK_WHOLE ? 0 : lane->fields->mask;
    op->line = recorded_line(sim, attempt.step->line);
}

/* Continues the lane's step with a walk. Both arguments may point into the lane's journey. */
static void walk_on(struct sim *sim, struct lane *lane, struct points walk,
                    const struct journey *journey) {
    struct op op = walk_before(journey);
    struct course course = lay_course(sim, walk, &op);
    address_sequel(sim, lane, &op);
    int64_t until_us = start_motion(sim, lane->entity, &op, &course);
    lane_resume(sim, lane, until_us, op.id);
    journey_set(sim, lane, journey);
}

void walking_take(struct sim *sim, struct lane *lane, const struct itinerary *plan) {
    record_way(sim, plan, true);
    walk_on(sim, lane, plan->walk, &plan->journey);
}

/* Crosses the link of the journey's first leg, and leaves that leg's walk for the landing. */
static void cross(struct sim *sim, struct lane *lane, const struct nav_link *link) {
    struct journey journey = lane->fields->journey;
    struct journey_leg *legs = SCRATCH(sim, struct journey_leg, journey.legs.count);
    for (size_t i = 0; i < journey.legs.count; i++)
        legs[i] = journey.legs.items[i];
    legs[0].link = NULL;
    journey.legs.items = legs;
    struct op op = {.speed = journey.speed};
    address_sequel(sim, lane, &op);
    upset_move(sim, lane->entity, op.interaction);
    int64_t until_us = link_cross(sim, lane, link, legs[0].points.items[0], &op);
    lane_resume(sim, lane, until_us, op.id);
    journey_set(sim, lane, &journey);
}

bool walking_next_leg(struct sim *sim, struct lane *lane) {
    struct journey journey = lane->fields->journey;
    const struct journey_leg *next = journey.legs.items;
    const struct nav_link *link =
        next->link ? map_get_text(&sim->content->link_names, next->link) : NULL;
    if (journey.stale || (next->link && !link))
        return false;
    if (link) {
        cross(sim, lane, link);
    } else {
        journey.legs = (struct journey_legs){next + 1, journey.legs.count - 1};
        walk_on(sim, lane, next->points, &journey);
    }
    return true;
}

void walking_turn(struct sim *sim, const struct lane *lane, int64_t facing) {
    struct timer_fields turn = {
        .op = {.kind = OP_PLACE, .actor = lane->entity->name, .facing = SOME_INT(facing)}};
    if (facing == lane->entity->fields->facing)
        return;
    address_sequel(sim, lane, &turn.op);
    effect_emit(sim, &turn);
}

/* ---- Stopping */

static void halt(struct sim *sim, struct entity *walker, int64_t interaction) {
    const struct route_fields *route = pose_route(walker);
    struct pose pose = pose_of(sim, walker);
    struct op op = {.kind = OP_STOP,
                    .actor = walker->name,
                    .interaction = interaction,
                    .target = route->op,
                    .duration_us = sim->now_us - route->start_us,
                    .at = SOME_POINT(pose.at),
                    .facing = SOME_INT(pose.facing)};
    struct points walked = {route->course.points.items,
                            course_ahead(&route->course, op.duration_us)};
    op.distance_mm =
        points_length(walked) + point_distance(walked.items[walked.count - 1], pose.at);
    emit_op(sim, &op);
    doors_forget(sim, op.target);
    int64_t outer = sim->journal.op;
    sim->journal.op = op.id;
    pose_stand(sim, walker, pose);
    sim->journal.op = outer;
}

/* A link's time runs on even if its walker has been put elsewhere, as it does in the renderer. */
void walking_stop(struct sim *sim, struct lane *lane) {
    bool walks = walking_lane(lane->entity) == lane;
    bool ends_now = walks || lane->fields->until_us == FOLLOW_STANDING_US;
    if (walks)
        halt(sim, lane->entity, lane->interaction->id);
    journey_set(sim, lane, &(struct journey){0});
    lane_cut_short(sim, lane, ends_now ? sim->now_us : lane->fields->until_us);
}

void route_end_steered(struct sim *sim, struct entity *walker) {
    const struct route_fields *route = pose_route(walker);
    if (route && route->speed && !walking_lane(walker))
        halt(sim, walker, 0);
}
