/* Noting a hook's actions, and then doing them, or reporting the hook's failure instead. */
#include "sim/hooks/hook_draft.h"

#include "record/value.h"
#include "sim/state/solid.h"
#include "sim/steps/effect.h"

#include <string.h>

struct drafted_action {
    struct link in_draft;
    struct hook_action action;
    struct points way;          /* the answer to a path */
    struct placement placement; /* of a spawn */
    struct source_line given;
};

static char *keep(struct sim *sim, const char *text) {
    size_t size = text ? strlen(text) + 1 : 0;
    return text ? memcpy(SCRATCH(sim, char, size), text, size) : NULL;
}

static struct drafted_action *note(struct sim *sim, struct hook_action action) {
    struct drafted_action *noted = SCRATCH(sim, struct drafted_action, 1);
    noted->action = action;
    noted->given = sim->last_rule_line;
    list_append(&hook_draft_of(sim)->actions, &noted->in_draft);
    return noted;
}

const struct drafted_entity *hook_drafted(const struct sim *sim, const char *name) {
    const struct hook_draft *draft = hook_draft_of(sim);
    return draft ? map_get_text(&draft->entities_by_name, name ? name : "") : NULL;
}

static struct drafted_entity *touch(struct sim *sim, const char *name) {
    struct hook_draft *draft = hook_draft_of(sim);
    name = name ? name : "";
    struct drafted_entity *entity = map_get_text(&draft->entities_by_name, name);
    if (entity)
        return entity;
    entity = SCRATCH(sim, struct drafted_entity, 1);
    list_append(&draft->entities, &entity->in_draft);
    map_put_text(&sim->pool, &draft->entities_by_name, keep(sim, name), entity);
    return entity;
}

static struct var *add_var(struct sim *sim, struct drafted_entity *drafted, struct var var) {
    struct var *added = SCRATCH(sim, struct var, 1);
    *added = var;
    VEC_PUSH(&sim->pool, &drafted->vars, added);
    map_put_text(&sim->pool, &drafted->vars_by_name, var.name, added);
    return added;
}

void hook_draft_set_var(struct sim *sim, const struct entity *entity, struct var var) {
    struct drafted_entity *drafted = touch(sim, entity->name);
    struct var *present = map_get_text(&drafted->vars_by_name, var.name);
    var.name = keep(sim, var.name);
    var.value = value_copy(&sim->scratch, var.value);
    if (!present)
        present = add_var(sim, drafted, entity_whole_var(sim, entity, var.name));
    *present = set_amended(*present, &var);
    note(sim, (struct hook_action){.kind = HOOK_ACTION_SET,
                                   .entity = entity->name,
                                   .name = var.name,
                                   .value = var.value});
}

void hook_draft_command(struct sim *sim, const char *json, const struct command *command) {
    const struct program *program = command->call.program;
    if (command->kind == COMMAND_STEP && program->steps.count &&
        program->steps.steps[0].kind == STEP_SPAWN)
        touch(sim, program->steps.steps[0].text)->is_spawned = true;
    note(sim, (struct hook_action){.kind = HOOK_ACTION_COMMAND, .command = keep(sim, json)});
}

void hook_draft_timer(struct sim *sim, const char *entity, const char *name,
                      struct maybe_int delay_us) {
    name = keep(sim, name);
    map_put_text(&sim->pool, &touch(sim, entity)->timers, name, name);
    note(sim, (struct hook_action){.kind = HOOK_ACTION_TIMER,
                                   .entity = keep(sim, entity),
                                   .name = name,
                                   .delay_us = delay_us});
}

void hook_draft_path(struct sim *sim, struct points way) {
    note(sim, (struct hook_action){.kind = HOOK_ACTION_PATH})->way = way;
}

static void list_stand_in(struct sim *sim, struct stand_in *stand_in) {
    struct hook_draft *draft = hook_draft_of(sim);
    const struct kind *kind = stand_in->entity.kind;
    struct list *copies = map_get_text(&draft->new_copies, kind->name);
    if (!copies) {
        copies = SCRATCH(sim, struct list, 1);
        map_put_text(&sim->pool, &draft->new_copies, kind->name, copies);
    }
    list_append(copies, &stand_in->entity.in_copies);
    if (kind->actor) {
        uint64_t cell = hook_draft_cell(stand_in->fields.at.x, stand_in->fields.at.z);
        list_append(&draft->new_actors, &stand_in->in_actors);
        stand_in->next_in_cell = map_get(&draft->new_cells, cell);
        map_put(&sim->pool, &draft->new_cells, cell, stand_in);
    }
    if (!kind->solid)
        return;
    struct solid box = kind_solid_at(kind, stand_in->fields.at, stand_in->fields.facing);
    struct error error;
    box.name = stand_in->entity.name;
    if (world_add_solid(sim->world, &box, &stand_in->body.solid, &error))
        pool_fail_with(&sim->pool, &error);
}

void hook_draft_spawn(struct sim *sim, const struct placement *placement) {
    struct hook_draft *draft = hook_draft_of(sim);
    const struct kind *kind = placement->kind;
    struct drafted_entity *drafted = touch(sim, placement->name);
    struct stand_in *stand_in = SCRATCH(sim, struct stand_in, 1);
    stand_in->fields.like = kind->name;
    solid_describe(kind, &stand_in->fields);
    stand_in->fields.at = placement->pose.at;
    stand_in->fields.facing = placement->pose.facing;
    stand_in->entity = (struct entity){.name = placement->name,
                                       .row = SCRATCH(sim, struct row, 1),
                                       .fields = &stand_in->fields,
                                       .kind = kind,
                                       .order = (int64_t)sim->content->cast.count +
                                                sim->counts->births + ++draft->births,
                                       .body = &stand_in->body};
    drafted->stand_in = stand_in;
    drafted->is_spawned = true;
    draft->new_rows += hook_spawn_rows(kind);
    list_stand_in(sim, stand_in);
    for (size_t i = 0; i < kind->vars.count; i++) {
        struct var *var = add_var(sim, drafted, kind->vars.items[i]);
        var->value = hook_value_to_store(sim, var->value);
    }
    note(sim, (struct hook_action){.kind = HOOK_ACTION_SPAWN})->placement = *placement;
}

struct drafted_spawn {
    struct sim *sim;
    const struct placement *placement;
};

static void perform_spawn(void *context) {
    const struct drafted_spawn *spawn = context;
    hook_spawn_now(spawn->sim, spawn->placement);
}

static enum status perform(struct sim *sim, const struct drafted_action *drafted,
                           struct error *error) {
    const struct hook_action *action = &drafted->action;
    host_note_line(sim, drafted->given.file, (int)drafted->given.line);
    if (action->kind == HOOK_ACTION_COMMAND)
        return host_command(sim, action->command, error);
    if (action->kind == HOOK_ACTION_SET)
        return host_set_var(sim, action->entity,
                            (struct var){.name = action->name, .value = action->value}, error);
    if (action->kind == HOOK_ACTION_TIMER)
        return host_timer(sim, action->entity, action->name, action->delay_us, error);
    if (action->kind == HOOK_ACTION_SPAWN)
        return pool_run(&sim->pool, perform_spawn,
                        &(struct drafted_spawn){sim, &drafted->placement}, error);
    emit_answer(sim, RECORD_PATH,
                &(struct path_answer){.actor = sim->running_hook->actor, .points = drafted->way});
    return STATUS_OK;
}

struct hook_failure {
    struct sim *sim;
    const char *cause;
};

static const char *keep_valid(struct sim *sim, const char *text) {
    char *kept = keep(sim, text);
    if (kept)
        text_make_valid(kept);
    return kept;
}

/* The operation names the rules' file as the scenario does, since a path would make a save's bytes
 * depend on the working folder. */
static void report(void *context) {
    const struct hook_failure *failure = context;
    struct sim *sim = failure->sim;
    const struct hook_call *call = sim->running_hook;
    struct failure_site site = sim->failure_site;
    struct rule_error record = {.at_us = sim->now_us,
                                .hook = hook_names[call->kind],
                                .actor = call->actor,
                                .error = keep_valid(sim, failure->cause),
                                .file = keep_valid(sim, site.file),
                                .line = site.line,
                                .traceback = keep_valid(sim, site.traceback)};
    struct error message;
    if (site.file)
        error_set(&message, STATUS_FAILED, "%s:%d: %s", sim->content->rules.name, (int)site.line,
                  record.error);
    record_put(sim->tick->log, RECORD_RULE_ERROR, &record);
    emit_op(sim, &(struct op){.kind = OP_ERROR,
                              .actor = call->actor,
                              .hook = record.hook,
                              .message = site.file ? message.message : record.error});
    sim->failure_site = (struct failure_site){0};
}

/* Empties the draft, and notes what a failure from here on goes back to. */
static void start_afresh(struct sim *sim, struct hook_draft *draft) {
    LIST_EACH (entity, &draft->entities, struct drafted_entity, in_draft) {
        map_release(&sim->pool, &entity->vars_by_name);
        map_release(&sim->pool, &entity->timers);
        VEC_RELEASE(&sim->pool, &entity->vars);
    }
    map_release(&sim->pool, &draft->entities_by_name);
    map_release(&sim->pool, &draft->new_copies);
    map_release(&sim->pool, &draft->new_cells);
    draft->actions = draft->entities = draft->new_actors = (struct list){0};
    draft->births = draft->new_rows = 0;
    draft->reservations = hook_names_reservations(sim);
    draft->closed = false;
    draft->streams = *hook_streams(sim);
    draft->last_rule_line = sim->last_rule_line;
}

bool host_may_skip(const struct sim *sim) {
    const struct hook_draft *draft = hook_draft_of(sim);
    return draft && !draft->doomed;
}

void host_forbid_skip(struct sim *sim) {
    struct hook_draft *draft = hook_draft_of(sim);
    if (draft)
        draft->doomed = true;
}

enum status host_end_hook(struct sim *sim, const char *failure, struct error *error) {
    struct hook_draft *draft = hook_draft_of(sim);
    enum status status = STATUS_OK;
    draft->closed = true;
    LIST_EACH (entity, &draft->entities, struct drafted_entity, in_draft) {
        if (entity->stand_in && entity->stand_in->body.solid)
            world_remove_solid(sim->world, entity->stand_in->body.solid);
    }
    if (failure) {
        hook_names_release(sim, draft->reservations);
        *hook_streams(sim) = draft->streams;
        sim->last_rule_line = draft->last_rule_line;
        status = pool_run(&sim->pool, report, &(struct hook_failure){sim, failure}, error);
    } else {
        LIST_EACH (action, &draft->actions, struct drafted_action, in_draft) {
            status = status ? status : perform(sim, action, error);
        }
    }
    draft->doomed |= status != STATUS_OK;
    start_afresh(sim, draft);
    return status;
}

enum status hook_draft_run(struct sim *sim, const struct hook_call *call, struct error *error) {
    struct hook_draft draft = {.call = *call};
    sim->running_hook = &draft.call;
    start_afresh(sim, &draft);
    enum status status = sim->hooks.call(sim->hooks.context, sim, call, error);
    if (!status || (!draft.doomed && !error_is_no_memory(error)))
        status = host_end_hook(sim, status ? error->message : NULL, error);
    sim->running_hook = NULL;
    return status;
}
