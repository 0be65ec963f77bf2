/* Adds and removes the boxes of the solid objects that are shown standing. */
#include "render/solid.h"

#include "render/drift.h"
#include "render/job.h"
#include "render/walk.h"
#include "world/reuse.h"

void shown_solid_moved(struct render *render, struct shown_entity *entity) {
    if ((entity->solid || (entity->kind && entity->kind->solid)) &&
        !list_has(&render->moved_solids, &entity->in_moved_solids))
        list_append(&render->moved_solids, &entity->in_moved_solids);
}

void shown_solid_note_cue(struct render *render, const struct cue *cue) {
    struct shown_entity *entity = cue->actor ? map_get_text(&render->entities, cue->actor) : NULL;
    if (entity)
        shown_solid_moved(render, entity);
}

static bool stands(const struct render *render, const struct shown_entity *entity) {
    struct point at;
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        if (activity->kind->locate(activity, render->now_us, &at))
            return false;
    }
    return entity->exists && entity->kind && !entity->parent;
}

static void follow(struct render *render, struct shown_entity *entity, bool standing) {
    struct error error;
    list_remove(&render->moved_solids, &entity->in_moved_solids);
    if (kind_put_solid(standing ? entity->kind : NULL, entity->at, entity->facing, render->world,
                       &entity->solid, &error))
        pool_fail_with(&render->pool, &error);
}

void shown_solids_follow(struct render *render) {
    while (render->moved_solids.first) {
        struct shown_entity *entity =
            OWNER_OF(render->moved_solids.first, struct shown_entity, in_moved_solids);
        follow(render, entity, stands(render, entity));
    }
}

void shown_solids_lay_out(struct render *render) {
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        entity->solid = NULL;
        shown_solid_moved(render, entity);
    }
    shown_solids_follow(render);
    world_end_reuse(render->world);
}

void shown_solid_forget(struct render *render, struct shown_entity *entity) {
    follow(render, entity, false);
}

/* Finds the box that an operation puts in the way of walkers. */
static bool box_put_by(const struct render *render, const struct op *op, struct solid *box) {
    if ((op->kind != OP_SPAWN && op->kind != OP_PLACE && op->kind != OP_PARENT) || op->parent)
        return false;
    const struct shown_entity *entity = map_get_text(&render->entities, op->actor);
    const struct kind *kind =
        op->like ? map_get_text(&render->content->kinds, op->like) : entity->kind;
    if (!kind || !kind->solid || !(kind->solid->blocks & BLOCKS_WALKERS))
        return false;
    *box = kind_solid_at(kind, op->at.set ? op->at.value : entity->at,
                         op->facing.set ? op->facing.value : entity->facing);
    return true;
}

/* Returns whether the rest of a walk, as far as the simulation had got at `stamp_us`, meets a box.
 */
static bool has_yet_to_pass(const struct render *render, const struct job *route, int64_t played_us,
                            const struct solid *box, int64_t stamp_us) {
    const struct kind *kind = route->parts[0].entity->kind;
    const struct course *course = &route->walk->route;
    int64_t until_us = fixed_min(stamp_us - route->op.stamp_us, route->walk->end_us);
    if (!kind || played_us >= until_us)
        return false;
    int32_t height_mm = level_walker_height_mm(render->content->level);
    struct point from = course_position(course, played_us);
    size_t last = course_ahead(course, until_us);
    for (size_t i = course_ahead(course, played_us); i <= last; i++) {
        struct point to = i < last ? course->points.items[i] : course_position(course, until_us);
        if (solid_blocks_leg(box, from, to, kind->radius_mm, height_mm))
            return true;
        from = to;
    }
    return false;
}

static const struct job *late_route_of(const struct render *render,
                                       const struct shown_entity *walker, const struct solid *box,
                                       int64_t stamp_us) {
    LIST_EACH (activity, &walker->activities, struct activity, in_entity) {
        if (activity->job->op.kind == OP_ROUTE &&
            has_yet_to_pass(render, activity->job,
                            fixed_max(playhead_at(&activity->head, render->now_us), 0), box,
                            stamp_us))
            return activity->job;
    }
    LIST_EACH (part, &walker->parts, struct job_part, in_entity) {
        if (part->job->op.kind == OP_ROUTE && has_yet_to_pass(render, part->job, 0, box, stamp_us))
            return part->job;
    }
    return NULL;
}

bool solid_must_wait(struct render *render, struct job *job) {
    struct solid box;
    if (!render->content->has_solids || render->now_us - job->entered_us >= TRANSIT_PATIENCE_US ||
        !box_put_by(render, &job->op, &box))
        return false;
    const struct job *first = NULL;
    LIST_EACH (drift, &render->drifts, struct drift, in_render) {
        const struct job *route =
            text_equal(drift->entity->name, job->op.actor)
                ? NULL
                : late_route_of(render, drift->entity, &box, job->op.stamp_us);
        if (route && (!first || route->op.id < first->op.id))
            first = route;
    }
    if (!first)
        return false;
    int64_t rate = render->content->tick_rate;
    job->blame = (struct blame){CAUSE_PARTNER, first->op.id, first->parts[0].entity->name};
    job_retry_at(render, job, tick_start_us(tick_containing(render->now_us, rate) + 1, rate));
    return true;
}
