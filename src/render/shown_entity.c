/* Applies operations to shown entities, last writer wins, and sends the cues. */
#include "render/shown_entity.h"

#include "render/activity.h"
#include "render/crowd/crowd.h"
#include "render/job.h"
#include "render/shown_vars.h"
#include "render/solid.h"
#include "render/walk.h"

#include <string.h>

struct shown_entity *shown_entity_named(struct render *render, const char *name) {
    if (!name)
        return NULL;
    struct shown_entity *entity = map_get_text(&render->entities, name);
    if (entity)
        return entity;
    entity = POOL_NEW(&render->pool, struct shown_entity);
    entity->name = render_name(render, name);
    entity->id = render->entity_ids++;
    map_put_text(&render->pool, &render->entities, entity->name, entity);
    list_append(&render->entity_list, &entity->in_render);
    return entity;
}

/* Returns the outermost parent. Operations that start out of order can briefly make a cycle of
 * parents; then it returns the entity itself. */
static const struct shown_entity *carrier_of(const struct render *render,
                                             const struct shown_entity *entity) {
    const struct shown_entity *carrier = entity;
    for (size_t depth = 0; carrier->parent && depth < render->entities.count; depth++)
        carrier = carrier->parent;
    return carrier->parent ? entity : carrier;
}

/* If an activity is moving the entity, sets `at` and returns true. */
static bool locate(const struct render *render, const struct shown_entity *entity,
                   struct point *at) {
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        if (activity->kind->locate(activity, render->now_us, at))
            return true;
    }
    return false;
}

static struct point shown_entity_position(const struct render *render,
                                          const struct shown_entity *entity) {
    entity = carrier_of(render, entity);
    struct point at = entity->at;
    locate(render, entity, &at);
    return at;
}

/* A walker faces the direction in which it is shown moving. */
static int64_t facing_shown(const struct render *render, const struct shown_entity *entity) {
    entity = carrier_of(render, entity);
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        const struct job *job = activity->job;
        if (job->op.kind == OP_ROUTE && shown_entity_is_moved_by(entity, &job->op))
            return walk_facing(job->walk, playhead_at(&activity->head, render->now_us));
    }
    return entity->facing;
}

void shown_entity_emit_from(const struct render *render, const struct shown_entity *entity,
                            int64_t mask, struct cue *cue) {
    const struct part *part = part_with_place(entity->kind, mask);
    struct point at = shown_entity_position(render, entity);
    cue->at = SOME_POINT(part ? point_offset(at, facing_shown(render, entity), part->at) : at);
    cue->part = part ? part->name : NULL;
}

bool shown_entity_take(struct render *render, struct shown_entity *entity, struct last_write *held,
                       const struct op *op, const char *field) {
    if (!write_before(write_of(op), *held)) {
        *held = write_of(op);
        return true;
    }
    if (op->stamp_us < held->stamp_us)
        record_put(render->records, RECORD_OVERRULE,
                   &(struct overrule){op->id, held->op, render->now_us, entity->name, field});
    return false;
}

static void cue_for(struct render *render, const struct shown_entity *entity, int64_t op,
                    struct cue cue) {
    cue.op = op;
    cue.actor = entity->name;
    if (entity->exists)
        render_cue(render, &cue);
}

static void set_parent(struct render *render, struct shown_entity *entity, const char *parent,
                       const char *socket) {
    entity->parent = shown_entity_named(render, parent);
    crowd_note_change(render, entity);
    pool_free(&render->pool, entity->socket);
    entity->socket = NULL;
    entity->socket = pool_copy_text(&render->pool, socket);
}

static void detach(struct render *render, struct shown_entity *entity, int64_t op,
                   struct point at) {
    if (entity->parent)
        cue_for(render, entity, op, (struct cue){.kind = CUE_PARENT, .at = SOME_POINT(at)});
    set_parent(render, entity, NULL, NULL);
    entity->at = at;
}

void shown_entity_claim(struct render *render, struct shown_entity *entity, const struct op *op,
                        struct point at) {
    if (!shown_entity_take(render, entity, &entity->position, op, "at"))
        return;
    if (entity->parent)
        shown_entity_turn(entity, write_of(op), carrier_of(render, entity)->facing);
    detach(render, entity, op->id, at);
}

void shown_entity_halt(struct render *render, struct shown_entity *entity, const struct op *op,
                       struct point at) {
    if (!shown_entity_is_moved_by(entity, op))
        return;
    entity->at = at;
    crowd_note_change(render, entity);
    cue_for(
        render, entity, op->id,
        (struct cue){.kind = CUE_STOP, .at = SOME_POINT(at), .facing = SOME_INT(entity->facing)});
}

void shown_entity_claim_standing(struct render *render, struct shown_entity *entity,
                                 const struct op *op, struct point at) {
    struct point was = entity->at;
    bool in_place = !locate(render, entity, &was) && point_equal(was, at);
    shown_entity_claim(render, entity, op, at);
    if (!in_place)
        shown_entity_halt(render, entity, op, at);
}

void shown_entity_turn(struct shown_entity *entity, struct last_write written, int64_t facing) {
    if (write_before(written, entity->heading))
        return;
    entity->heading = written;
    entity->facing = facing;
}

/* Shows those values of a `place` or `parent` that were not overruled. */
static void show_pose(struct render *render, struct shown_entity *entity, const struct op *op,
                      bool position, bool heading) {
    struct cue cue = {.kind = position && op->kind == OP_PARENT ? CUE_PARENT : CUE_PLACE};
    if (heading) {
        entity->facing = op->facing.value;
        cue.facing = op->facing;
    }
    if (position && op->kind == OP_PLACE) {
        detach(render, entity, op->id, op->at.value);
    } else if (position) {
        entity->at = op->parent ? shown_entity_position(render, entity) : op->at.value;
        set_parent(render, entity, op->parent, op->socket);
        cue.parent = op->parent;
        cue.socket = op->socket;
    }
    cue.at = (struct maybe_point){position && !op->parent, op->at.value};
    if (position || heading)
        cue_for(render, entity, op->id, cue);
}

/* Starts a `place` or a `parent`. */
void shown_entity_place(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    struct shown_entity *entity = shown_entity_named(render, op->actor);
    bool position =
        (op->at.set || op->parent) &&
        shown_entity_take(render, entity, &entity->position, op, op->parent ? "parent" : "at");
    bool heading =
        op->facing.set && shown_entity_take(render, entity, &entity->heading, op, "facing");
    show_pose(render, entity, op, position, heading);
}

static struct shown_field *field_for(struct render *render, struct shown_entity *entity,
                                     const struct member *member) {
    for (size_t i = 0; i < entity->fields.count; i++)
        if (entity->fields.items[i].member == member)
            return &entity->fields.items[i];
    struct shown_field fresh = {.member = member, .written = entity->birth};
    VEC_PUSH(&render->pool, &entity->fields, fresh);
    return &entity->fields.items[entity->fields.count - 1];
}

void shown_entity_set_fields(struct render *render, const struct op *op, struct cue cue) {
    struct shown_entity *entity = shown_entity_named(render, op->actor);
    bool any_won = false;
    for (size_t key = CUE_FIRST_PAYLOAD_KEY; key < type_cue.count; key++) {
        const struct member *member = &type_cue.members[key];
        void *value = (char *)&cue + member->offset;
        if (type_is_default(member->type, value))
            continue;
        struct shown_field *field = field_for(render, entity, member);
        if (!shown_entity_take(render, entity, &field->written, op, member->name)) {
            memset(value, 0, member->type->size);
            continue;
        }
        type_free(&render->pool, &type_cue, &field->cue);
        type_copy(&render->pool, member->type, (char *)&field->cue + member->offset, value);
        field->cue.kind = cue.kind;
        any_won = true;
    }
    if (any_won)
        cue_for(render, entity, op->id, cue);
}

int64_t shown_entity_introduce(struct render *render, const struct shown_entity *entity, int64_t op,
                               enum record_kind kind, struct bytes *out) {
    const struct cue common = {.at_us = render->now_us, .op = op, .actor = entity->name};
    struct cue cue = common;
    cue.kind = CUE_SPAWN;
    cue.like = entity->like;
    cue.at = SOME_POINT(shown_entity_position(render, entity));
    cue.facing = SOME_INT(entity->facing);
    cue.vars = shown_entity_vars(render, entity);
    if (entity->kind && entity->kind->solid) {
        cue.solid = SOME_POINT(entity->kind->solid->size);
        cue.solid_at = SOME_POINT(entity->kind->solid->at);
    }
    record_put(out, kind, &cue);
    int64_t count = 1;
    for (size_t i = 0; i < entity->fields.count; i++) {
        cue = entity->fields.items[i].cue;
        if (!cue.kind)
            continue;
        cue.at_us = common.at_us;
        cue.op = op;
        cue.actor = entity->name;
        record_put(out, kind, &cue);
        count++;
    }
    if (!entity->parent)
        return count;
    cue = common;
    cue.kind = CUE_PARENT;
    cue.parent = entity->parent->name;
    cue.socket = entity->socket;
    record_put(out, kind, &cue);
    return count + 1;
}

static void set_exists(struct render *render, struct shown_entity *entity, bool exists) {
    render->existing_count = render->existing_count - entity->exists + exists;
    entity->exists = exists;
    crowd_note_change(render, entity);
    shown_solid_moved(render, entity);
}

static void appear(struct render *render, struct shown_entity *entity, int64_t op) {
    set_exists(render, entity, true);
    shown_entity_introduce(render, entity, op, RECORD_CUE, render->records);
    activities_show(render, entity);
}

static void vanish(struct render *render, struct shown_entity *entity, int64_t op) {
    cue_for(render, entity, op, (struct cue){.kind = CUE_REMOVE});
    set_exists(render, entity, false);
}

void shown_entity_find_kind(const struct render *render, struct shown_entity *entity) {
    entity->kind = entity->like ? map_get_text(&render->content->kinds, entity->like) : NULL;
}

/* Resets the entity to a newly spawned one, except for what later operations have set. */
static void reset_for_spawn(struct render *render, struct shown_entity *entity,
                            const struct op *op) {
    if (write_before(write_of(op), entity->birth))
        return;
    entity->birth = write_of(op);
    entity->like = render_name(render, op->like);
    crowd_note_change(render, entity);
    shown_entity_find_kind(render, entity);
    shown_vars_reset(render, entity);
    for (size_t i = 0; i < entity->fields.count; i++) {
        struct shown_field *field = &entity->fields.items[i];
        if (write_before(field->written, entity->birth)) {
            type_free(&render->pool, &type_cue, &field->cue);
            field->written = entity->birth;
        }
    }
    shown_vars_set(render, entity, op);
    shown_entity_claim(render, entity, op, op->at.value);
    shown_entity_turn(entity, entity->birth, op->facing.value);
}

void shown_entities_populate(struct render *render) {
    for (size_t i = 0; i < render->content->cast.count; i++) {
        const struct cast_member *member = &render->content->cast.items[i];
        struct shown_entity *entity = shown_entity_named(render, member->name);
        reset_for_spawn(
            render, entity,
            &(struct op){.like = member->kind->name,
                         .at = SOME_POINT(content_start(render->content, member, render->seed)),
                         .facing = SOME_INT(member->kind->facing),
                         .vars = member->kind->vars});
        set_exists(render, entity, true);
        arena_reset(&render->scratch);
    }
    shown_world_populate(render);
}

void shown_entity_spawn(struct render *render, struct job *job) {
    struct shown_entity *entity = shown_entity_named(render, job->op.actor);
    bool won = shown_entity_take(render, entity, &entity->existence, &job->op, "exists");
    if (won)
        vanish(render, entity, job->op.id); /* the name's previous entity, whose `remove` is late */
    reset_for_spawn(render, entity, &job->op);
    if (won)
        appear(render, entity, job->op.id);
}

void shown_entity_remove(struct render *render, struct job *job) {
    struct shown_entity *entity = shown_entity_named(render, job->op.actor);
    if (!shown_entity_take(render, entity, &entity->existence, &job->op, "exists"))
        return;
    activities_end_idling(render, entity);
    vanish(render, entity, job->op.id);
    if (!shown_is_world(render, entity))
        return;
    /* A reload has given its name to the top-level variables. */
    entity->birth = write_of(&job->op);
    shown_vars_reset(render, entity);
    shown_world_introduce(render, RECORD_CUE, render->records);
}

bool write_reclaim(struct last_write *held, const struct op *restore, struct last_write to) {
    if (held->op != restore->id)
        return false;
    *held = to;
    return true;
}

struct last_write write_restored(const struct op *restore, const struct op *stop) {
    return restore->target ? (struct last_write){restore->stamp_us, restore->target}
                           : write_of(stop);
}

/* Undoes what a withdrawn operation set, unless a later one has overwritten it. */
void shown_entity_restore(struct render *render, const struct op *restore, const struct op *stop) {
    struct shown_entity *entity = shown_entity_named(render, restore->actor);
    struct last_write to = write_restored(restore, stop);
    struct op shown = *restore;
    shown.id = stop->id;
    bool position = write_reclaim(&entity->position, restore, to);
    bool heading = write_reclaim(&entity->heading, restore, write_of(stop));
    bool existence = write_reclaim(&entity->existence, restore, to);
    write_reclaim(&entity->birth, restore, to);
    crowd_note_change(render, entity);
    if (restore->kind == OP_PARENT) {
        show_pose(render, entity, &shown, position, heading);
        if (position)
            activities_show(render, entity);
    } else if (restore->kind == OP_VARS) {
        shown_vars_restore(render, entity, restore, stop);
    } else if (restore->kind == OP_REMOVE) {
        for (size_t i = 0; i < entity->vars.count; i++)
            write_reclaim(&entity->vars.items[i].written, restore, to);
        if (existence)
            vanish(render, entity, stop->id);
    } else if (existence) {
        appear(render, entity, stop->id);
    }
}
