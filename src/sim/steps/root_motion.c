/* Sweeps root motion through the world, and tells the renderer when it has changed. */
#include "sim/steps/root_motion.h"

#include "sim/schedule/lane.h"
#include "sim/senses/senses.h"
#include "sim/state/doorway.h"
#include "world/sweep.h"

#include <string.h>

struct mover {
    struct sim *sim;
    const struct interaction *interaction;
};

/* A clip may be meant to take an actor onto the furniture that its interaction uses. */
static bool is_in_use(void *context, const struct solid *solid) {
    const struct mover *mover = context;
    const struct entity *owner = entity_named(mover->sim, solid->name);
    LIST_EACH (lane, &owner->lanes, struct lane, in_lanes) {
        if (lane->interaction == mover->interaction)
            return true;
    }
    return claim_is_by(owner, mover->interaction);
}

/* A solid object counts as the widest circle that fits in it. */
static int32_t radius_of(const struct entity *entity) {
    const struct kind *kind = entity->kind;
    return kind->solid ? (int32_t)fixed_min(fixed_min(kind->solid->size.x, kind->solid->size.z) / 2,
                                            BODY_GREATEST_RADIUS_MM)
                       : kind->radius_mm;
}

static bool is_on_ground(const struct world *world, const struct entity *entity, struct point at) {
    return world_on_floor_for(world, at, radius_of(entity)) || doorway_is_shut(world, at);
}

/* Keeps the clip's own rise, on top of the floor's. */
static struct point swept(struct mover mover, const struct entity *entity, struct point from,
                          struct point to) {
    const struct world *world = mover.sim->world;
    bool on_ground = is_on_ground(world, entity, from);
    struct sweep sweep = {from,  to, radius_of(entity), .in_air = !on_ground, .passes = is_in_use,
                          &mover};
    struct point end = world_sweep(world, &sweep);
    return point_make(end.x, on_ground ? (int64_t)end.y + to.y - from.y : to.y, end.z);
}

struct point root_motion_end(struct sim *sim, const struct interaction *interaction,
                             const struct entity *entity, struct point from, struct point to) {
    struct points back = doorway_way_back(sim, entity);
    return back.count && point_equal(back.items[0], from)
               ? back.items[back.count - 1]
               : swept((struct mover){sim, interaction}, entity, from, to);
}

static const struct lane *playing_lane(const struct entity *entity) {
    const struct route_fields *route = pose_route(entity);
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        if (route && lane->fields->op == route->op &&
            lane_step_at(lane->interaction->program, lane->fields->step)->kind == STEP_PLAY)
            return lane;
    }
    return NULL;
}

/* A clip's line is straight while the floor is not, so a point on it may be off the floor. */
static struct point footing(const struct world *world, struct point start, struct point at) {
    struct point floor = world_walk_towards(world, start, (struct point){at.x, start.y, at.z});
    return point_ground_distance(floor, at) <= SWEEP_SLACK_MM && world_on_floor(world, floor)
               ? (struct point){at.x, floor.y, at.z}
               : at;
}

/* Returns where a clip that was to go from `was[0]` to `was[1]` ends, if it goes on from `from`
 * towards `to` instead. It ends as far above the floor as it would have. */
static struct point end_again(struct sim *sim, const struct lane *lane, const struct point was[2],
                              struct point from, struct point to) {
    struct point start = footing(sim->world, was[0], from);
    to.y = start.y;
    struct point end = root_motion_end(sim, lane->interaction, lane->entity, start, to);
    if (point_ground_distance(end, was[1]) <= SWEEP_SLACK_MM)
        return was[1];
    if (!is_on_ground(sim->world, lane->entity, was[1]))
        end.y = was[1].y;
    return end;
}

static void announce(struct sim *sim, const struct lane *lane, const struct course *course) {
    size_t count = course->points.count / 2;
    struct point *ends = SCRATCH(sim, struct point, count);
    for (size_t i = 0; i < count; i++)
        ends[i] = course->points.items[i + 1 < count ? 2 * i + 2 : course->points.count - 1];
    struct op op = {.kind = OP_STOP,
                    .actor = lane->entity->name,
                    .interaction = lane->interaction->id,
                    .target = lane->fields->op,
                    .points = {ends, count}};
    emit_op(sim, &op);
    int64_t outer = sim->journal.op;
    sim->journal.op = op.id;
    pose_change_course(sim, lane->entity, course);
    sim->journal.op = outer;
}

void play_meet_edit(struct sim *sim, struct entity *entity) {
    const struct lane *lane = playing_lane(entity);
    if (!lane)
        return;
    const struct course *was = &pose_route(entity)->course;
    int64_t elapsed_us = sim->now_us - pose_route(entity)->start_us;
    size_t count = was->points.count;
    size_t ahead = course_ahead(was, elapsed_us);
    struct point *points = SCRATCH(sim, struct point, count);
    int64_t *times = SCRATCH(sim, int64_t, count - 1);
    memcpy(points, was->points.items, count * sizeof *points);
    memcpy(times, was->times_us.items, (count - 1) * sizeof *times);
    bool changed = false;
    for (size_t i = ahead; i < count; i++) {
        const struct point *leg = &was->points.items[i - 1];
        struct point from = i == ahead ? course_position(was, elapsed_us) : points[i - 1];
        struct point to = i == ahead ? leg[1]
                                     : point_make((int64_t)from.x + leg[1].x - leg[0].x, from.y,
                                                  (int64_t)from.z + leg[1].z - leg[0].z);
        points[i] = i % 2 ? from : end_again(sim, lane, leg, from, to);
        changed |= !point_equal(points[i], leg[1]);
    }
    if (!changed)
        return;
    if (ahead % 2 == 0 && !point_equal(points[ahead], was->points.items[ahead])) {
        points[ahead - 1] = course_position(was, elapsed_us);
        times[ahead - 2] = elapsed_us;
    }
    announce(sim, lane, &(struct course){{points, count}, {times, count - 1}, .steady = true});
}

static bool comes_near(const struct entity *entity, struct rectangle area) {
    const struct points points = pose_route(entity)->course.points;
    area = rectangle_grown(area, radius_of(entity) + SWEEP_LEAST_RADIUS_MM);
    for (size_t i = 1; i < points.count; i++) {
        const struct point2 ends[] = {point2_of(points.items[i - 1]), point2_of(points.items[i])};
        if (rectangle_meets(area, rectangle_around(ends, 2)))
            return true;
    }
    return false;
}

void plays_meet_edit(struct sim *sim, struct rectangle area) {
    struct entities all = movers_meeting(sim, rectangle_grown(area, SWEEP_LEAST_RADIUS_MM));
    struct entities near = {SCRATCH(sim, struct entity *, all.count), 0};
    for (size_t i = 0; i < all.count; i++) {
        struct entity *entity = all.items[i];
        if (entity->route && !pose_route(entity)->speed && comes_near(entity, area))
            near.items[near.count++] = entity;
    }
    entities_sort(near);
    for (size_t i = 0; i < near.count; i++)
        play_meet_edit(sim, near.items[i]);
}
