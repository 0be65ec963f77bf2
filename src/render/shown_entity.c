/* The world as it is shown, and the operations that set it. */
#include "render/shown_entity.h"

#include "content/compile/part.h"
#include "record/trend.h"
#include "render/activity.h"
#include "render/walk.h"

#include <string.h>

struct shown_entity *shown_entity_named(struct render *render, const char *name) {
    if (!name)
        return NULL;
    struct shown_entity *figure = map_get_text(&render->figures, name);
    if (figure)
        return figure;
    figure = POOL_NEW(&render->pool, struct shown_entity);
    figure->name = pool_copy_text(&render->pool, name);
    figure->id = render->figures.count;
    map_put_text(&render->pool, &render->figures, figure->name, figure);
    list_append(&render->shown_entity_list, &figure->in_render);
    return figure;
}

/* Operations that start out of order can make a loop of parents for a while. */
static const struct shown_entity *carrier_of(const struct render *render,
                                             const struct shown_entity *figure) {
    for (size_t depth = 0; figure->parent && depth < render->figures.count; depth++)
        figure = figure->parent;
    return figure;
}

/* False, leaving `at` alone, unless an activity is moving it. */
static bool locate(const struct render *render, const struct shown_entity *figure,
                   struct point *at) {
    LIST_EACH (activity, &figure->activities, struct activity, in_figure) {
        if (activity->kind->locate(activity, render->now_us, at))
            return true;
    }
    return false;
}

struct point shown_entity_position(const struct render *render, const struct shown_entity *figure) {
    figure = carrier_of(render, figure);
    struct point at = figure->at;
    locate(render, figure, &at);
    return at;
}

/* A walker faces the way that it is shown going. */
static int64_t facing_shown(const struct render *render, const struct shown_entity *figure) {
    figure = carrier_of(render, figure);
    LIST_EACH (activity, &figure->activities, struct activity, in_figure) {
        const struct job *job = activity->job;
        if (job->op.kind == OP_ROUTE && shown_entity_is_moved_by(figure, &job->op))
            return walk_facing(job->walk, playhead_at(&activity->head, render->now_us));
    }
    return figure->facing;
}

void shown_entity_emit_from(const struct render *render, const struct shown_entity *figure,
                            int64_t mask, struct cue *cue) {
    const struct part *part = part_with_place(figure->kind, mask);
    struct point at = shown_entity_position(render, figure);
    cue->at = SOME_POINT(part ? point_offset(at, facing_shown(render, figure), part->at) : at);
    cue->part = part ? part->name : NULL;
}

bool shown_entity_take(struct render *render, struct shown_entity *figure, struct force *held,
                       const struct op *op, const char *field) {
    if (!force_before(force_of(op), *held)) {
        *held = force_of(op);
        return true;
    }
    if (op->stamp_us < held->stamp_us)
        record_put(render->records, RECORD_OVERRULE,
                   &(struct overrule){op->id, held->op, render->now_us, figure->name, field});
    return false;
}

static void cue_for(struct render *render, const struct shown_entity *figure, int64_t op,
                    struct cue cue) {
    cue.op = op;
    cue.actor = figure->name;
    if (figure->exists)
        render_cue(render, &cue);
}

static void set_parent(struct render *render, struct shown_entity *figure, const char *parent,
                       const char *socket) {
    figure->parent = shown_entity_named(render, parent);
    pool_free(&render->pool, figure->socket);
    figure->socket = NULL;
    figure->socket = pool_copy_text(&render->pool, socket);
}

static void let_go(struct render *render, struct shown_entity *figure, int64_t op,
                   struct point at) {
    if (figure->parent)
        cue_for(render, figure, op, (struct cue){.kind = CUE_PARENT, .at = SOME_POINT(at)});
    set_parent(render, figure, NULL, NULL);
    figure->at = at;
}

void shown_entity_claim(struct render *render, struct shown_entity *figure, const struct op *op,
                        struct point at) {
    if (!shown_entity_take(render, figure, &figure->position, op, "at"))
        return;
    if (figure->parent)
        shown_entity_turn(figure, force_of(op), carrier_of(render, figure)->facing);
    let_go(render, figure, op->id, at);
}

void shown_entity_halt(struct render *render, struct shown_entity *figure, const struct op *op,
                       struct point at) {
    if (!shown_entity_is_moved_by(figure, op))
        return;
    figure->at = at;
    cue_for(
        render, figure, op->id,
        (struct cue){.kind = CUE_STOP, .at = SOME_POINT(at), .facing = SOME_INT(figure->facing)});
}

void shown_entity_claim_standing(struct render *render, struct shown_entity *figure,
                                 const struct op *op, struct point at) {
    struct point was = figure->at;
    bool in_place = !locate(render, figure, &was) && point_equal(was, at);
    shown_entity_claim(render, figure, op, at);
    if (!in_place)
        shown_entity_halt(render, figure, op, at);
}

void shown_entity_turn(struct shown_entity *figure, struct force force, int64_t facing) {
    if (force_before(force, figure->heading))
        return;
    figure->heading = force;
    figure->facing = facing;
}

/* Shows those parts of a `place` or `parent` that have won their field. */
static void show_pose(struct render *render, struct shown_entity *figure, const struct op *op,
                      bool position, bool heading) {
    struct cue cue = {.kind = position && op->kind == OP_PARENT ? CUE_PARENT : CUE_PLACE};
    if (heading) {
        figure->facing = op->facing.value;
        cue.facing = op->facing;
    }
    if (position && op->kind == OP_PLACE) {
        let_go(render, figure, op->id, op->at.value);
    } else if (position) {
        figure->at = op->parent ? shown_entity_position(render, figure) : op->at.value;
        set_parent(render, figure, op->parent, op->socket);
        cue.parent = op->parent;
        cue.socket = op->socket;
    }
    cue.at = (struct maybe_point){position && !op->parent, op->at.value};
    if (position || heading)
        cue_for(render, figure, op->id, cue);
}

void shown_entity_place(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    struct shown_entity *figure = shown_entity_named(render, op->actor);
    bool position =
        (op->at.set || op->parent) &&
        shown_entity_take(render, figure, &figure->position, op, op->parent ? "parent" : "at");
    bool heading =
        op->facing.set && shown_entity_take(render, figure, &figure->heading, op, "facing");
    show_pose(render, figure, op, position, heading);
}

static struct shown_var *var_named(struct render *render, struct shown_entity *figure,
                                   const char *name) {
    for (size_t i = 0; i < figure->vars.count; i++)
        if (strcmp(figure->vars.items[i].var.name, name) == 0)
            return &figure->vars.items[i];
    struct shown_var fresh = {.var.name = pool_copy_text(&render->pool, name),
                              .force = figure->birth};
    VEC_PUSH(&render->pool, &figure->vars, fresh);
    return &figure->vars.items[figure->vars.count - 1];
}

static void set_value(struct render *render, struct shown_var *shown, struct var var) {
    type_free(&render->pool, &type_value, &shown->var.value);
    type_copy(&render->pool, &type_value, &shown->var.value, &var.value);
    type_free(&render->pool, &type_trend, &shown->var.trend);
    type_copy(&render->pool, &type_trend, &shown->var.trend, &var.trend);
}

/* Returns those that it won, in scratch memory. */
static struct vars set_vars(struct render *render, struct shown_entity *figure,
                            const struct op *op) {
    struct var *won = SCRATCH(render, struct var, op->vars.count);
    size_t count = 0;
    for (size_t i = 0; i < op->vars.count; i++) {
        const struct var *var = &op->vars.items[i];
        struct shown_var *shown = var_named(render, figure, var->name);
        size_t size = strlen(var->name) + 1;
        char *field = SCRATCH(render, char, sizeof "vars." + size);
        memcpy(field, "vars.", sizeof "vars.");
        memcpy(field + strlen(field), var->name, size);
        if (!shown_entity_take(render, figure, &shown->force, op, field))
            continue;
        set_value(render, shown, *var);
        shown->var.trend.since_us = var->trend.rate.value ? op->stamp_us : 0;
        won[count++] = trend_advance(shown->var, render->now_us);
    }
    return (struct vars){won, count};
}

void shown_entity_set_vars(struct render *render, struct job *job) {
    struct shown_entity *figure = shown_entity_named(render, job->op.actor);
    struct vars won = set_vars(render, figure, &job->op);
    if (won.count)
        cue_for(render, figure, job->op.id, (struct cue){.kind = CUE_VARS, .vars = won});
}

static struct shown_field *field_for(struct render *render, struct shown_entity *figure,
                                     const struct member *member) {
    for (size_t i = 0; i < figure->fields.count; i++)
        if (figure->fields.items[i].member == member)
            return &figure->fields.items[i];
    struct shown_field fresh = {.member = member, .force = figure->birth};
    VEC_PUSH(&render->pool, &figure->fields, fresh);
    return &figure->fields.items[figure->fields.count - 1];
}

void shown_entity_set_fields(struct render *render, const struct op *op, struct cue cue) {
    struct shown_entity *figure = shown_entity_named(render, op->actor);
    bool any_won = false;
    for (size_t key = CUE_FIRST_PAYLOAD_KEY; key < type_cue.count; key++) {
        const struct member *member = &type_cue.members[key];
        void *value = (char *)&cue + member->offset;
        if (type_is_default(member->type, value))
            continue;
        struct shown_field *field = field_for(render, figure, member);
        if (!shown_entity_take(render, figure, &field->force, op, member->name)) {
            memset(value, 0, member->type->size);
            continue;
        }
        type_free(&render->pool, &type_cue, &field->cue);
        type_copy(&render->pool, member->type, (char *)&field->cue + member->offset, value);
        field->cue.kind = cue.kind;
        any_won = true;
    }
    if (any_won)
        cue_for(render, figure, op->id, cue);
}

struct vars shown_entity_vars(struct render *render, const struct shown_entity *figure) {
    struct var *vars = SCRATCH(render, struct var, figure->vars.count);
    size_t count = 0;
    for (size_t i = 0; i < figure->vars.count; i++)
        if (figure->vars.items[i].var.value.kind != VALUE_NONE)
            vars[count++] = trend_advance(figure->vars.items[i].var, render->now_us);
    return (struct vars){vars, count};
}

int64_t shown_entity_introduce(struct render *render, const struct shown_entity *figure, int64_t op,
                               enum record_kind kind, struct bytes *out) {
    const struct cue common = {.at_us = render->now_us, .op = op, .actor = figure->name};
    struct cue cue = common;
    cue.kind = CUE_SPAWN;
    cue.like = figure->kind ? figure->kind->name : NULL;
    cue.at = SOME_POINT(shown_entity_position(render, figure));
    cue.facing = SOME_INT(figure->facing);
    cue.vars = shown_entity_vars(render, figure);
    record_put(out, kind, &cue);
    int64_t count = 1;
    for (size_t i = 0; i < figure->fields.count; i++) {
        cue = figure->fields.items[i].cue;
        if (!cue.kind)
            continue;
        cue.at_us = common.at_us;
        cue.op = op;
        cue.actor = figure->name;
        record_put(out, kind, &cue);
        count++;
    }
    if (!figure->parent)
        return count;
    cue = common;
    cue.kind = CUE_PARENT;
    cue.parent = figure->parent->name;
    cue.socket = figure->socket;
    record_put(out, kind, &cue);
    return count + 1;
}

static void appear(struct render *render, struct shown_entity *figure, int64_t op) {
    figure->exists = true;
    shown_entity_introduce(render, figure, op, RECORD_CUE, render->records);
    activities_show(render, figure);
}

static void vanish(struct render *render, struct shown_entity *figure, int64_t op) {
    cue_for(render, figure, op, (struct cue){.kind = CUE_REMOVE});
    figure->exists = false;
}

/* Gives the figure all that a new entity has, but for what later operations have set. */
static void renew(struct render *render, struct shown_entity *figure, const struct op *op) {
    if (force_before(force_of(op), figure->birth))
        return;
    figure->birth = force_of(op);
    figure->kind = map_get_text(&render->content->kinds, op->like);
    for (size_t i = 0; i < figure->vars.count; i++) {
        struct shown_var *shown = &figure->vars.items[i];
        if (force_before(shown->force, figure->birth)) {
            set_value(render, shown, (struct var){0});
            shown->force = figure->birth;
        }
    }
    for (size_t i = 0; i < figure->fields.count; i++) {
        struct shown_field *field = &figure->fields.items[i];
        if (force_before(field->force, figure->birth)) {
            type_free(&render->pool, &type_cue, &field->cue);
            field->force = figure->birth;
        }
    }
    set_vars(render, figure, op);
    shown_entity_claim(render, figure, op, op->at.value);
    shown_entity_turn(figure, figure->birth, op->facing.value);
}

void shown_entities_populate(struct render *render) {
    for (size_t i = 0; i < render->content->cast.count; i++) {
        const struct cast_member *member = &render->content->cast.items[i];
        struct shown_entity *figure = shown_entity_named(render, member->name);
        renew(render, figure,
              &(struct op){.like = member->kind->name,
                           .at = SOME_POINT(content_start(render->content, member, render->seed)),
                           .facing = SOME_INT(member->kind->facing),
                           .vars = member->kind->vars});
        figure->exists = true;
        arena_reset(&render->scratch);
    }
}

void shown_entity_spawn(struct render *render, struct job *job) {
    struct shown_entity *figure = shown_entity_named(render, job->op.actor);
    bool won = shown_entity_take(render, figure, &figure->existence, &job->op, "exists");
    if (won)
        vanish(render, figure, job->op.id); /* a former bearer of the name, whose remove is late */
    renew(render, figure, &job->op);
    if (won)
        appear(render, figure, job->op.id);
}

void shown_entity_remove(struct render *render, struct job *job) {
    struct shown_entity *figure = shown_entity_named(render, job->op.actor);
    if (!shown_entity_take(render, figure, &figure->existence, &job->op, "exists"))
        return;
    activities_end_idling(render, figure);
    vanish(render, figure, job->op.id);
}

bool force_reclaim(struct force *held, const struct op *restore, struct force to) {
    if (held->op != restore->id)
        return false;
    *held = to;
    return true;
}

struct force force_restored(const struct op *restore, const struct op *stop) {
    return restore->target ? (struct force){restore->stamp_us, restore->target} : force_of(stop);
}

void shown_entity_restore(struct render *render, const struct op *restore, const struct op *stop) {
    struct shown_entity *figure = shown_entity_named(render, restore->actor);
    struct force to = force_restored(restore, stop);
    struct op shown = *restore;
    shown.id = stop->id;
    bool position = force_reclaim(&figure->position, restore, to);
    bool heading = force_reclaim(&figure->heading, restore, force_of(stop));
    bool existence = force_reclaim(&figure->existence, restore, to);
    force_reclaim(&figure->birth, restore, to);
    if (restore->kind == OP_PARENT) {
        show_pose(render, figure, &shown, position, heading);
        if (position)
            activities_show(render, figure);
    } else if (restore->kind == OP_VARS) {
        struct shown_var *var = var_named(render, figure, restore->vars.items[0].name);
        if (!force_reclaim(&var->force, restore, to))
            return;
        set_value(render, var, restore->vars.items[0]);
        struct var present = trend_advance(var->var, render->now_us);
        cue_for(render, figure, stop->id, (struct cue){.kind = CUE_VARS, .vars = {&present, 1}});
    } else if (restore->kind == OP_REMOVE) {
        for (size_t i = 0; i < figure->vars.count; i++)
            force_reclaim(&figure->vars.items[i].force, restore, to);
        if (existence)
            vanish(render, figure, stop->id);
    } else if (existence) {
        appear(render, figure, stop->id);
    }
}
