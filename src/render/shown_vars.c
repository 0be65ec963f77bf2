/* Applies operations to shown variables, last writer wins, and sends the cues. A cleared variable
 * keeps its last writer for as long as an earlier operation may still start. */
#include "render/shown_vars.h"

#include "base/name_index.h"
#include "record/value.h"
#include "render/job.h"
#include "render/shown_entity.h"

#include <string.h>

enum { LEAST_TO_FORGET = 64 };

bool shown_is_world(const struct render *render, const struct shown_entity *entity) {
    return render->content->world && !entity->exists && strcmp(entity->name, WORLD_NAME) == 0;
}

struct shown_var *shown_var_find(const struct shown_entity *entity, const char *name) {
    return name_index_find(&entity->var_index, NAMED_ITEMS(&entity->vars), name);
}

void shown_var_add(struct render *render, struct shown_entity *entity, struct shown_var var) {
    VEC_PUSH(&render->pool, &entity->vars, var);
    name_index_put(&render->pool, &entity->var_index, NAMED_ITEMS(&entity->vars),
                   entity->vars.count - 1);
}

static struct shown_var *var_named(struct render *render, struct shown_entity *entity,
                                   const char *name) {
    struct shown_var *found = shown_var_find(entity, name);
    if (found)
        return found;
    shown_var_add(render, entity,
                  (struct shown_var){.var.name = pool_copy_text(&render->pool, name),
                                     .written = entity->birth});
    return &entity->vars.items[entity->vars.count - 1];
}

static void set_value(struct render *render, struct shown_var *shown, struct var var) {
    type_free(&render->pool, &type_value, &shown->var.value);
    type_copy(&render->pool, &type_value, &shown->var.value, &var.value);
    type_free(&render->pool, &type_trend, &shown->var.trend);
    type_copy(&render->pool, &type_trend, &shown->var.trend, &var.trend);
}

struct vars shown_entity_vars(struct render *render, const struct shown_entity *entity) {
    struct var *vars = SCRATCH(render, struct var, entity->vars.count);
    size_t count = 0;
    for (size_t i = 0; i < entity->vars.count; i++)
        if (entity->vars.items[i].var.value.kind != VALUE_NONE)
            vars[count++] = trend_advance(entity->vars.items[i].var, render->now_us);
    return (struct vars){vars, count};
}

struct vars shown_vars_set(struct render *render, struct shown_entity *entity,
                           const struct op *op) {
    struct var *won = SCRATCH(render, struct var, op->vars.count);
    size_t count = 0;
    for (size_t i = 0; i < op->vars.count; i++) {
        const struct var *var = &op->vars.items[i];
        struct shown_var *shown = var_named(render, entity, var->name);
        size_t size = strlen(var->name) + 1;
        char *field = SCRATCH(render, char, sizeof "vars." + size);
        memcpy(field, "vars.", sizeof "vars.");
        memcpy(field + strlen(field), var->name, size);
        if (!shown_entity_take(render, entity, &shown->written, op, field))
            continue;
        set_value(render, shown, *var);
        shown->var.trend.since_us = var->trend.rate.value ? op->stamp_us : 0;
        won[count++] = trend_advance(shown->var, render->now_us);
    }
    return (struct vars){won, count};
}

void shown_vars_reset(struct render *render, struct shown_entity *entity) {
    for (size_t i = 0; i < entity->vars.count; i++) {
        struct shown_var *shown = &entity->vars.items[i];
        if (write_before(shown->written, entity->birth)) {
            set_value(render, shown, (struct var){0});
            shown->written = entity->birth;
        }
    }
}

static void tell(struct render *render, const struct shown_entity *entity, int64_t op,
                 struct vars vars) {
    if (vars.count && (entity->exists || shown_is_world(render, entity)))
        render_cue(render,
                   &(struct cue){.kind = CUE_VARS, .op = op, .actor = entity->name, .vars = vars});
}

static struct last_write earliest_of(const struct list *jobs, struct last_write earliest) {
    LIST_EACH (job, jobs, struct job, in_changes) {
        if (write_before(write_of(&job->op), earliest))
            earliest = write_of(&job->op);
    }
    return earliest;
}

static bool can_forget(const struct shown_var *shown, struct last_write horizon) {
    return shown->var.value.kind == VALUE_NONE && write_before(shown->written, horizon);
}

/* Forgets the cleared variables, if they are at least half of all. `op` is not early, so nothing
 * that has yet to enter the queue comes before it. */
static void forget_cleared(struct render *render, struct shown_entity *entity,
                           const struct op *op) {
    struct last_write horizon =
        earliest_of(&entity->sets, earliest_of(&entity->changes, write_of(op)));
    size_t total = entity->vars.count;
    size_t cleared = 0;
    for (size_t i = 0; i < total; i++)
        cleared += can_forget(&entity->vars.items[i], horizon);
    if (cleared < total / 2)
        return;
    map_release(&render->pool, &entity->var_index);
    entity->vars.count = 0;
    for (size_t i = 0; i < total; i++) {
        if (can_forget(&entity->vars.items[i], horizon))
            type_free(&render->pool, &type_var, &entity->vars.items[i].var);
        else
            shown_var_add(render, entity, entity->vars.items[i]);
    }
}

void shown_entity_set_vars(struct render *render, struct job *job) {
    struct shown_entity *entity = shown_entity_named(render, job->op.actor);
    size_t before = entity->vars.count;
    tell(render, entity, job->op.id, shown_vars_set(render, entity, &job->op));
    /* Looking as the count reaches each power of two costs a constant for each variable. */
    if (entity->vars.count >= LEAST_TO_FORGET && (entity->vars.count ^ before) > before &&
        !job->op.early)
        forget_cleared(render, entity, &job->op);
}

void shown_vars_restore(struct render *render, struct shown_entity *entity,
                        const struct op *restore, const struct op *stop) {
    struct shown_var *var = var_named(render, entity, restore->vars.items[0].name);
    if (!write_reclaim(&var->written, restore, write_restored(restore, stop)))
        return;
    set_value(render, var, restore->vars.items[0]);
    struct var present = trend_advance(var->var, render->now_us);
    tell(render, entity, stop->id, (struct vars){&present, 1});
}

void shown_world_populate(struct render *render) {
    const struct kind *world = render->content->world;
    if (world)
        shown_vars_set(render, shown_entity_named(render, world->name),
                       &(struct op){.vars = world->vars});
}

int64_t shown_world_introduce(struct render *render, enum record_kind kind, struct bytes *out) {
    const struct shown_entity *world = map_get_text(&render->entities, WORLD_NAME);
    struct cue cue = {.kind = CUE_VARS, .at_us = render->now_us, .actor = WORLD_NAME};
    if (world && shown_is_world(render, world))
        cue.vars = shown_entity_vars(render, world);
    if (cue.vars.count)
        record_put(out, kind, &cue);
    return cue.vars.count > 0;
}

void shown_world_clear(struct render *render) {
    struct shown_entity *world = map_get_text(&render->entities, WORLD_NAME);
    if (!world || !shown_is_world(render, world))
        return;
    struct var *gone = SCRATCH(render, struct var, world->vars.count);
    size_t count = 0;
    for (size_t i = 0; i < world->vars.count; i++) {
        if (world->vars.items[i].var.value.kind != VALUE_NONE)
            gone[count++].name = world->vars.items[i].var.name;
        set_value(render, &world->vars.items[i], (struct var){0});
    }
    tell(render, world, 0, (struct vars){gone, count});
}
