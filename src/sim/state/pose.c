/* Positions on a route are computed on demand, so a route costs nothing until it is queried or
 * ends. */
#include "sim/senses/senses.h"
#include "sim/state/door.h"
#include "sim/state/doorway.h"
#include "sim/state/solid.h"
#include "sim/steps/claim_queue.h"
#include "sim/steps/follow.h"

#include <string.h>

const struct entity *pose_carrier(const struct entity *entity) {
    while (entity->parent)
        entity = entity->parent;
    return entity;
}

struct point pose_position(const struct sim *sim, const struct entity *entity) {
    entity = pose_carrier(entity);
    const struct route_fields *route = pose_route(entity);
    return route ? course_position(&route->course, sim->now_us - route->start_us)
                 : entity->fields->at;
}

struct pose pose_of(const struct sim *sim, const struct entity *entity) {
    entity = pose_carrier(entity);
    const struct route_fields *route = pose_route(entity);
    struct pose pose = {pose_position(sim, entity), entity->fields->facing};
    if (route)
        pose.facing = course_facing(&route->course, sim->now_us - route->start_us, pose.facing);
    return pose;
}

void pose_mark_way(struct sim *sim, const struct entity *entity, struct op *op) {
    const struct route_fields *route = pose_route(pose_carrier(entity));
    struct channel *fresh = SCRATCH(sim, struct channel, 1);
    *fresh = (struct channel){.op = emit_next_op(sim), .mask = MASK_WHOLE};
    op->channels = (struct channels){fresh, 1};
    op->cause = op->target = route ? route->op : entity->moved_by;
    op->duration_us = route ? sim->now_us - route->start_us : 0;
}

static void set_parent(struct sim *sim, struct entity *entity, struct entity *parent,
                       const char *socket) {
    if (entity->parent)
        list_remove(&entity->parent->children, &entity->in_parent);
    entity->parent = parent;
    if (parent)
        list_append(&parent->children, &entity->in_parent);
    journal_set_text(&sim->journal, entity->row, FIELD_ENTITY_PARENT, parent ? parent->name : NULL);
    journal_set_text(&sim->journal, entity->row, FIELD_ENTITY_SOCKET, socket);
    nearby_moved(sim, entity);
    solid_moved(sim, entity);
    visits_moved(sim, entity);
    follow_note_motion(sim, entity);
    queues_note_moved(sim, entity);
}

void pose_stand(struct sim *sim, struct entity *entity, struct pose pose) {
    doorway_note_stand(sim, entity, pose.at);
    if (entity->route) {
        footsteps_end(sim, entity);
        heap_remove(&sim->alarms, &entity->arrival.node);
        journal_remove(&sim->journal, entity->route);
        entity->route = NULL;
        pool_free(&sim->pool, entity->times_us);
        entity->times_us = NULL;
    }
    set_parent(sim, entity, NULL, NULL);
    journal_set(&sim->journal, entity->row, FIELD_ENTITY_AT, &pose.at);
    journal_set_int(&sim->journal, entity->row, FIELD_ENTITY_FACING, pose.facing);
}

static void arrive(struct sim *sim, struct alarm *alarm) {
    struct entity *entity = OWNER_OF(alarm, struct entity, arrival);
    const struct route_fields *route = pose_route(entity);
    struct pose pose = pose_of(sim, entity);
    if (route->facing.set)
        pose.facing = route->facing.value;
    sim->journal.op = route->op;
    if (route->speed)
        doors_forget(sim, route->op); /* a door at the route's very end stays shut */
    pose_stand(sim, entity, pose);
    steer_yield(sim, entity);
}

void pose_adopt_route(struct sim *sim, struct row *row) {
    struct entity *entity = entity_named(sim, row->key.entity);
    struct route_fields *route = &entity->route_copy;
    *route = *(const struct route_fields *)row->fields;
    if (route->speed) {
        entity->times_us = pool_alloc(&sim->pool, route->course.points.count, sizeof(int64_t));
        route->course = route_course(route, entity->times_us);
    }
    entity->route = row;
    entity->arrival.fire = arrive;
    alarm_set(sim, &entity->arrival, route->start_us + course_duration_us(&route->course),
              ALARM_ARRIVAL, entity->order);
    nearby_moved(sim, entity);
    solid_moved(sim, entity);
}

void pose_follow(struct sim *sim, struct entity *entity, const struct route_fields *route) {
    if (entity->route || entity->parent)
        pose_stand(sim, entity, pose_of(sim, entity));
    struct row *row =
        journal_add(&sim->journal, (struct row_key){TABLE_ROUTES, entity->name, NULL, 0, 0});
    struct route_fields fields = *route;
    if (fields.speed)
        fields.course.times_us = (struct ints){0};
    journal_set_all(&sim->journal, row, &fields);
    pose_adopt_route(sim, row);
    footsteps_begin(sim, entity);
    visits_moved(sim, entity);
    follow_note_motion(sim, entity);
}

void pose_change_course(struct sim *sim, struct entity *entity, const struct course *course) {
    journal_set(&sim->journal, entity->route, FIELD_ROUTE_POINTS, &course->points);
    journal_set(&sim->journal, entity->route, FIELD_ROUTE_TIMES, &course->times_us);
    pose_adopt_route(sim, entity->route);
    visits_moved(sim, entity);
    follow_note_motion(sim, entity);
}

void pose_shorten(struct sim *sim, struct entity *entity, int64_t duration_us) {
    const struct course *course = &pose_route(entity)->course;
    size_t kept = course_ahead(course, duration_us);
    if (kept == course->points.count)
        return;
    struct point *points = SCRATCH(sim, struct point, kept + 1);
    int64_t *times = SCRATCH(sim, int64_t, kept);
    memcpy(points, course->points.items, kept * sizeof *points);
    memcpy(times, course->times_us.items, (kept - 1) * sizeof *times);
    points[kept] = course_position(course, duration_us);
    times[kept - 1] = duration_us;
    pose_change_course(sim, entity,
                       &(struct course){.points = {points, kept + 1}, .times_us = {times, kept}});
}

void pose_attach(struct sim *sim, struct entity *entity, struct entity *parent,
                 const char *socket) {
    ENSURE(!entity->route && !pose_carries(entity, parent));
    doorway_forget(sim, entity);
    set_parent(sim, entity, parent, socket);
}

bool pose_carries(const struct entity *entity, const struct entity *other) {
    while (other && other != entity)
        other = other->parent;
    return other != NULL;
}
