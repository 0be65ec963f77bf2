/* The `route` and `move` steps: walking a planned path, and flying in an arc. */
#include "content/compile/compiler.h"
#include "sim/schedule/interaction.h"
#include "sim/state/door.h"
#include "sim/steps/effect.h"
#include "sim/steps/refit.h"
#include "sim/steps/route_goal.h"

#include <string.h>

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

/* Returns a copy of the path that ends `short_mm` early, but not before its start. */
static struct points stop_short(struct sim *sim, struct points way, int64_t short_mm) {
    struct point *points = SCRATCH(sim, struct point, way.count);
    memcpy(points, way.items, way.count * sizeof *points);
    size_t last = way.count - 1;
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
    return (struct points){points, last + 1};
}

/* Emits the motion and starts its actor moving. Returns the time at which it will end. */
static int64_t start_motion(struct sim *sim, struct entity *entity, struct op *op,
                            const struct course *course) {
    op->actor = entity->name;
    op->points = course->points;
    emit_op(sim, op);
    sim->journal.op = op->id;
    pose_follow(sim, entity,
                &(struct route_fields){*course, op->speed, sim->now_us, op->id, op->facing});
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

/* Plans a path. Records the answer if there is none; otherwise the caller must record it. */
static bool find_way(struct attempt *attempt, const struct path_question *question,
                     struct path_answer *answer) {
    struct sim *sim = attempt->sim;
    struct error error;
    if (sim->paths.path(sim->paths.context, question, &answer->points, &error))
        pool_fail_with(&sim->pool, &error);
    if (answer->points.count >= 2)
        return true;
    emit_answer(sim, RECORD_PATH, answer);
    return attempt_fail(attempt, OUTCOME_UNREACHABLE, answer->actor, "has no way there");
}

/* Returns the course at the operation's speed, and gives the operation an event for each door. */
static struct course lay_course(struct sim *sim, struct points way, struct op *op) {
    int64_t *times = SCRATCH(sim, int64_t, way.count - 1);
    course_time(way, op->speed, times);
    struct course course = {.points = way, .times_us = {times, way.count - 1}};
    doors_find(sim, &course, op);
    return course;
}

bool route_start(struct attempt *attempt) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct resolved_role role;
    struct route_goal goal;
    if (!attempt_subject(attempt, &step->subject, &role) ||
        !route_goal_choose(attempt, role.entity, pose_position(sim, role.entity), &goal))
        return false;
    struct op op = {.kind = OP_ROUTE, .facing = goal.facing};
    struct path_answer answer = {.actor = role.entity->name};
    if (!find_way(attempt, &goal.question, &answer))
        return false;

    int64_t short_mm = route_goal_shortfall_mm(&goal, answer.points);
    struct points way = stop_short(sim, answer.points, short_mm);
    bool faces = attempt_facing(attempt, way.items[way.count - 1], &op.facing);
    emit_answer(sim, RECORD_PATH,
                faces && short_mm <= 0 ? &(struct path_answer){.walked = true} : &answer);
    if (!faces)
        return false;
    op.speed = step->speed ? step->speed : role.entity->kind->speed;
    struct course course = lay_course(sim, way, &op);
    launch(attempt, role, &op, &course);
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
    if (route && route->op == lane->fields->op)
        halt(sim, lane->entity, lane->interaction->id);
    lane_cut_short(sim, lane, sim->now_us);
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

static void put_at(struct sim *sim, const struct entity *walker, struct maybe_point at) {
    if (at.set)
        effect_emit(
            sim, &(struct timer_fields){.op = {.kind = OP_PLACE, .actor = walker->name, .at = at}});
}

/* Stops the lane's walk, and continues its step with another. With `aims_again`, that leads to
 * where the step would choose now. Returns false if the step fails. */
static bool walk_again(struct sim *sim, struct lane *lane, struct maybe_point from,
                       bool aims_again) {
    struct entity *walker = lane->entity;
    const struct route_fields *route = pose_route(walker);
    struct interaction *interaction = lane->interaction;
    struct attempt attempt = {.sim = sim,
                              .interaction = interaction,
                              .step = lane_step_at(interaction->program, lane->fields->step)};
    struct point start = from.set ? from.value : pose_position(sim, walker);
    struct route_goal goal = {.question = {.from = start,
                                           .to = course_position(&route->course, NEVER_US),
                                           .radius_mm = walker->kind->radius_mm}};
    struct op op = {.kind = OP_ROUTE,
                    .interaction = interaction->id,
                    .mask = lane->fields->mask == MASK_WHOLE ? 0 : lane->fields->mask,
                    .speed = route->speed,
                    .facing = route->facing,
                    .line = recorded_line(sim, attempt.step->line)};
    struct path_answer answer = {.actor = walker->name};
    int64_t outer = sim->journal.op;
    route_stop(sim, lane);
    put_at(sim, walker, from);
    if (aims_again)
        interaction->starting = lane->fields->step;
    if ((aims_again && !route_goal_choose(&attempt, walker, pose_position(sim, walker), &goal)) ||
        !find_way(&attempt, &goal.question, &answer)) {
        interaction_fail(&attempt);
        return false;
    }
    int64_t short_mm = aims_again ? route_goal_shortfall_mm(&goal, answer.points) : 0;
    emit_answer(sim, RECORD_PATH, short_mm <= 0 ? &(struct path_answer){.walked = true} : &answer);
    struct course course = lay_course(sim, stop_short(sim, answer.points, short_mm), &op);
    struct channel *channels = attempt_event_channels(&attempt, &op, 1, &op.channels.count);
    channels[0] = (struct channel){.entity = walker->name, .mask = lane->fields->mask};
    op.channels.items = channels;
    int64_t until_us = start_motion(sim, walker, &op, &course);
    lane_resume(sim, lane, until_us, op.id);
    sim->journal.op = outer;
    return true;
}

void route_plan_again(struct sim *sim, struct entity *walker) {
    struct lane *lane = walking_lane(walker);
    ENSURE(lane || steer_is_on(walker));
    if (lane)
        walk_again(sim, lane, (struct maybe_point){0},
                   route_goal_is_lost(sim, walker,
                                      course_position(&pose_route(walker)->course, NEVER_US)));
    else
        steer_yield(sim, walker);
}

bool route_refit(struct sim *sim, struct entity *walker, struct maybe_point from) {
    struct lane *lane = walking_lane(walker);
    struct point goal = course_position(&pose_route(walker)->course, NEVER_US);
    if (lane)
        return walk_again(sim, lane, from, route_goal_is_lost(sim, walker, goal));
    steer_yield(sim, walker);
    put_at(sim, walker, from);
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
                                  COUNT_OF(moments)};
    events_compile(scope, node_get(map, "events"), &flight, 1, step);
}

bool move_start(struct attempt *attempt) {
    const struct step *step = attempt->step;
    struct resolved_role role;
    struct spot spot;
    if (!attempt_subject(attempt, &step->subject, &role) ||
        !attempt_target(attempt, &step->to, &spot))
        return false;
    struct point ends[] = {pose_position(attempt->sim, role.entity), spot.at};
    struct op op = {.kind = OP_MOVE,
                    .duration_us = step->for_us,
                    .arc_mm = step->arc_mm,
                    .events = {step->events.items, step->events.count}};
    launch(attempt, role, &op, &(struct course){{ends, 2}, {&step->for_us, 1}, step->arc_mm, true});
    step_run_handlers(attempt, &op);
    return true;
}
