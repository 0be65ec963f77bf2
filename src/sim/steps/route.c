/* The `route` and `move` steps: walking a planned path, and flying in an arc. journey.h explains
 * how a route crosses links. */
#include "content/compile/compiler.h"
#include "sim/schedule/interaction.h"
#include "sim/state/door.h"
#include "sim/state/doorway.h"
#include "sim/state/solid.h"
#include "sim/steps/effect.h"
#include "sim/steps/journey.h"
#include "sim/steps/placement.h"
#include "sim/steps/refit.h"
#include "sim/steps/route_goal.h"

void route_compile(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    step_read_subject(scope, map, step, ALLOW_PART);
    step_read_to(scope, map, step, ALLOW_PLACE | ALLOW_RANDOM);
    step_read_face(scope, node_get(map, "face"), "face", step);
    step->speed = node_number_or(in, map, "speed", &range_speed, 0);
    step->near_mm = node_number_or(in, map, "near", &range_length, 0);
    step->within_mm = node_number_or(in, map, "within", &range_reach, 0);
    if (step->within_mm && step->to.kind != REF_RANDOM)
        reader_fail(in, node_get(map, "within")->at,
                    "\"within\" goes with \"to: random\"; to stop short of a target, use \"near\"");
}

/* Emits the motion and starts its actor moving. Returns the time at which it will end. */
static int64_t start_motion(struct sim *sim, struct entity *entity, struct op *op,
                            const struct course *course) {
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

static void launch(struct attempt *attempt, struct resolved_role role, struct op *op,
                   const struct course *course) {
    route_interrupt(attempt->sim, role.entity);
    op->mask = role.part ? role_mask(role) : 0;
    struct channels events;
    events.items = attempt_event_channels(attempt, op, 0, &events.count);
    attempt_address(attempt, op, events);
    int64_t until_us = start_motion(attempt->sim, role.entity, op, course);
    lane_occupy(attempt->sim, attempt_lane(attempt, attempt->step->subject_lane), until_us, op->id);
}

/* A planned route: the walk that begins now, and what follows it. */
struct itinerary {
    struct path_answer answer;
    bool whole; /* the walk is all of the answer */
    struct points walk;
    struct journey journey; /* has the route's speed and facing, even with no legs */
};

/* Returns where a route is planned from. A walker who is caught in a locked door steps back first.
 */
static struct point planning_start(struct sim *sim, const struct entity *walker) {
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

/* Plans a route on a way. Records the answer if it is empty; otherwise the caller must record it.
 */
static bool take_way(struct attempt *attempt, const struct entity *walker,
                     const struct route_goal *goal, struct way way, struct itinerary *plan) {
    struct sim *sim = attempt->sim;
    plan->answer = (struct path_answer){.actor = walker->name, .points = way.points};
    if (way.points.count < 2) {
        emit_answer(sim, RECORD_PATH, &plan->answer);
        return attempt_fail(attempt, OUTCOME_UNREACHABLE, walker->name, "has no way there");
    }
    int64_t short_mm = route_goal_shortfall_mm(goal, way.points);
    plan->whole = short_mm <= 0 && !way.crossings.count;
    plan->walk = journey_split(sim, &way, short_mm, &plan->journey.legs);
    step_back_first(sim, walker, plan);
    return true;
}

static void record_way(struct sim *sim, const struct itinerary *plan, bool walks_now) {
    emit_answer(sim, RECORD_PATH,
                walks_now && plan->whole ? &(struct path_answer){.walked = true} : &plan->answer);
}

/* Only a route's last walk has its facing. */
static struct op walk_before(const struct journey *journey) {
    return (struct op){.kind = OP_ROUTE,
                       .speed = journey->speed,
                       .facing = journey->legs.count ? (struct maybe_int){0} : journey->facing};
}

static int64_t landing_us(const struct entity *entity) {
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
    route_interrupt(sim, walker);
    lane_occupy(sim, attempt_lane(attempt, attempt->step->subject_lane), landing_us(walker), 0);
}

bool route_start(struct attempt *attempt) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct resolved_role role;
    struct route_goal goal;
    struct itinerary plan = {0};
    struct journey *journey = &plan.journey;
    if (!attempt_subject(attempt, &step->subject, &role))
        return false;
    solid_lift(sim, role.entity);
    if (!route_goal_choose(attempt, role.entity, planning_start(sim, role.entity), &goal) ||
        !take_way(attempt, role.entity, &goal, route_goal_way(sim, &goal), &plan))
        return false;
    journey->speed = step->speed ? step->speed : role.entity->kind->speed;
    journey->facing = goal.facing;
    bool faces = attempt_facing(attempt, journey_end(plan.walk, journey), &journey->facing);
    record_way(sim, &plan, faces && !route_is_on_link(role.entity));
    if (!faces)
        return false;
    if (route_is_on_link(role.entity)) {
        await_landing(attempt, role.entity, &plan);
    } else {
        struct op op = walk_before(journey);
        struct course course = lay_course(sim, plan.walk, &op);
        launch(attempt, role, &op, &course);
    }
    journey_set(sim, attempt_lane(attempt, step->subject_lane), journey);
    return true;
}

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

void route_stop(struct sim *sim, struct lane *lane) {
    const struct route_fields *route = pose_route(lane->entity);
    bool crossing = route_is_on_link(lane->entity);
    if (route && !crossing && route->op == lane->fields->op)
        halt(sim, lane->entity, lane->interaction->id);
    journey_set(sim, lane, &(struct journey){0});
    lane_cut_short(sim, lane, crossing ? landing_us(lane->entity) : sim->now_us);
}

/* Returns the lane whose step is the entity's walk, or NULL. */
static struct lane *walking_lane(const struct entity *entity) {
    const struct route_fields *route = pose_route(entity);
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        if (route && route->speed && lane->fields->op == route->op)
            return lane;
    }
    return NULL;
}

void route_interrupt(struct sim *sim, struct entity *entity) {
    struct lane *lane = walking_lane(entity);
    if (lane)
        route_stop(sim, lane);
    lane = journey_lane(entity);
    if (lane)
        journey_set(sim, lane, &(struct journey){0});
    steer_yield(sim, entity);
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

void route_end_steered(struct sim *sim, struct entity *walker) {
    const struct route_fields *route = pose_route(walker);
    if (route && route->speed && !walking_lane(walker))
        halt(sim, walker, 0);
}

struct interaction *route_interaction(const struct entity *walker) {
    const struct lane *lane = walking_lane(walker);
    return lane ? lane->interaction : NULL;
}

void route_put(struct sim *sim, struct entity *entity, struct maybe_point at) {
    if (!at.set)
        return;
    struct lane *lane = route_is_on_link(entity) ? journey_lane(entity) : NULL;
    struct journey journey = {0};
    if (lane)
        type_copy(&sim->pool, &type_journey, &journey, &lane->fields->journey);
    effect_emit(sim,
                &(struct timer_fields){.op = {.kind = OP_PLACE, .actor = entity->name, .at = at}});
    if (!lane)
        return;
    journey.stale = true;
    journey_set(sim, lane, &journey);
    type_free(&sim->pool, &type_journey, &journey);
}

static struct attempt attempt_in(struct sim *sim, const struct lane *lane) {
    return (struct attempt){.sim = sim,
                            .interaction = lane->interaction,
                            .step = lane_step_at(lane->interaction->program, lane->fields->step)};
}

/* Addresses a further operation of the step that is in progress on a lane. */
static void address_sequel(struct sim *sim, const struct lane *lane, struct op *op) {
    struct attempt attempt = attempt_in(sim, lane);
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

/* Stops the lane's walk, and continues its step on a new way to the same end. If that is no longer
 * a place to stand, or was one of several and is cut off, the step chooses again. Returns false if
 * the step fails. */
static bool walk_again(struct sim *sim, struct lane *lane, struct maybe_point from) {
    struct entity *walker = lane->entity;
    const struct journey *old = &lane->fields->journey;
    struct attempt attempt = attempt_in(sim, lane);
    struct point end = route_destination(sim, walker);
    bool aims_again = route_goal_is_lost(sim, walker, end);
    struct route_goal goal = {.question = {.to = end, .radius_mm = walker->kind->radius_mm}};
    struct itinerary plan = {
        .journey = {.speed = old->legs.count ? old->speed : pose_route(walker)->speed,
                    .facing = old->legs.count ? old->facing : pose_route(walker)->facing}};
    int64_t outer = sim->journal.op;
    route_stop(sim, lane);
    route_put(sim, walker, from);
    goal.question.from = planning_start(sim, walker);
    struct way way = aims_again ? (struct way){0} : route_goal_way(sim, &goal);
    bool has_goal = true;
    if (aims_again || (way.points.count < 2 && route_goal_has_choice(attempt.step))) {
        lane->interaction->starting = lane->fields->step;
        has_goal = route_goal_choose(&attempt, walker, goal.question.from, &goal);
        way = has_goal ? route_goal_way(sim, &goal) : way;
    }
    if (!has_goal || !take_way(&attempt, walker, &goal, way, &plan)) {
        interaction_fail(&attempt);
        return false;
    }
    if (goal.facing.set && !attempt.step->facing.set && attempt.step->face.kind == REF_NONE)
        plan.journey.facing = goal.facing;
    record_way(sim, &plan, true);
    walk_on(sim, lane, plan.walk, &plan.journey);
    sim->journal.op = outer;
    return true;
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
    int64_t until_us = link_cross(sim, lane, link, legs[0].points.items[0], &op);
    lane_resume(sim, lane, until_us, op.id);
    journey_set(sim, lane, &journey);
}

bool route_resume(struct sim *sim, struct lane *lane) {
    struct journey journey = lane->fields->journey;
    const struct entity *walker = lane->entity;
    /* Whatever else moves a walker also drops its journey, except in a damaged snapshot. */
    if (!journey.legs.count || !entity_is_alive(walker) || walker->route || walker->parent)
        return false;
    const struct journey_leg *next = journey.legs.items;
    const struct nav_link *link =
        next->link ? map_get_text(&sim->content->link_names, next->link) : NULL;
    if (journey.stale || (next->link && !link)) {
        walk_again(sim, lane, (struct maybe_point){0});
    } else if (link) {
        cross(sim, lane, link);
    } else {
        journey.legs = (struct journey_legs){next + 1, journey.legs.count - 1};
        walk_on(sim, lane, next->points, &journey);
    }
    return true;
}

void route_plan_again(struct sim *sim, struct entity *walker) {
    struct lane *lane = walking_lane(walker);
    if (lane)
        walk_again(sim, lane, (struct maybe_point){0});
    else if (!journey_spoil(sim, walker))
        steer_yield(sim, walker);
}

bool route_refit(struct sim *sim, struct entity *walker, struct maybe_point from) {
    struct lane *lane = walking_lane(walker);
    if (lane)
        return walk_again(sim, lane, from);
    steer_yield(sim, walker);
    route_put(sim, walker, from);
    return true;
}

void move_compile(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, ALLOW_PART);
    step_read_to(scope, map, step, ALLOW_PLACE);
    step->for_us =
        node_number(scope->in, step_require(scope, map, step, "for"), "for", &range_duration);
    step->arc_mm = node_number_or(scope->in, map, "arc", &range_length, 0);
    const struct event moments[] = {
        {.name = "launch"},
        {.name = "apex", .at_us = step->for_us / 2},
        {.name = "land", .at_us = step->for_us},
    };
    struct event_source flight = {step_value(scope, map, step)->text, 0, moments,
                                  .count = COUNT_OF(moments)};
    events_compile(scope, node_get(map, "events"), &flight, 1, step);
}

bool move_start(struct attempt *attempt) {
    const struct step *step = attempt->step;
    struct resolved_role role;
    struct spot spot;
    if (!attempt_subject(attempt, &step->subject, &role) ||
        !attempt_target(attempt, &step->to, &spot))
        return false;
    struct pose pose = pose_of(attempt->sim, role.entity);
    if (!placement_fits(attempt, &(struct placement){.name = role.entity->name,
                                                     .kind = role.entity->kind,
                                                     .entity = role.entity,
                                                     .pose = {spot.at, pose.facing},
                                                     .after_us = step->for_us}))
        return false;
    struct point ends[] = {pose.at, spot.at};
    struct op op = {.kind = OP_MOVE,
                    .duration_us = step->for_us,
                    .arc_mm = step->arc_mm,
                    .events = {step->events.items, step->events.count}};
    launch(attempt, role, &op, &(struct course){{ends, 2}, {&step->for_us, 1}, step->arc_mm, true});
    step_run_handlers(attempt, &op);
    return true;
}
