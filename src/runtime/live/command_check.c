/* Compiling a client's command with what the session knows. */
#include "runtime/live/command_check.h"

#include "content/operand.h"
#include "record/value.h"
#include "sim/state/entity.h"

#include <string.h>

struct checking {
    struct command_checker *checker;
    const struct sim_driver *driver;
    struct command command;
    const char *canonical;
};

/* Returns whether the next tick's reload will remove a member of the cast. */
static bool is_leaving(const struct sim_driver *driver, const char *name) {
    const struct content *old = driver->retiring ? driver->retiring->content : driver->def->content;
    return driver->reloads && map_get_text(&old->members, name) &&
           !map_get_text(&driver->content->members, name);
}

static bool is_known(const void *context, const char *name) {
    const struct checking *checking = context;
    return (sim_knows(checking->driver->sim, name) && !is_leaving(checking->driver, name)) ||
           map_get_text(&checking->checker->spawning, name);
}

static void note_sent(struct command_checker *checker, const char *var, uint64_t kind) {
    uint64_t hash = hash_text(kind, var);
    checker->sent[hash / 64 % COUNT_OF(checker->sent)] |= UINT64_C(1) << hash % 64;
}

static bool was_sent(const struct command_checker *checker, const char *var, uint64_t kind) {
    uint64_t hash = hash_text(kind, var);
    return checker->sent[hash / 64 % COUNT_OF(checker->sent)] >> hash % 64 & 1;
}

static enum addend find_addend(const void *context, const char *entity, const char *var) {
    const struct checking *checking = context;
    enum addend addend = was_sent(checking->checker, var, VALUE_NUMBER)
                             ? ADDEND_NUMBER
                             : variable_addend(checking->driver->sim, entity, var);
    /* The next tick's reload may add the variable. */
    return addend == ADDEND_MISSING && checking->driver->reloads ? ADDEND_UNKNOWN : addend;
}

static const struct step *bare_set(const struct command *command) {
    const struct block *steps =
        command->kind == COMMAND_STEP ? &command->call.program->steps : NULL;
    return steps && steps->count == 1 && steps->steps[0].kind == STEP_SET ? steps->steps : NULL;
}

static enum status check_list_changes(const struct checking *checking, const struct step *step,
                                      struct vars changes, const char *verb,
                                      struct error *refusal) {
    const struct sim *sim = checking->driver->sim;
    const struct set_operands *own = step->own;
    const struct entity *owner =
        variable_owner(sim, own->on_world ? WORLD_NAME : step->subject.entity);
    for (size_t i = 0; owner && i < changes.count; i++) {
        const char *name = changes.items[i].name;
        struct value now = entity_var(sim, owner, name);
        if (now.kind && now.kind != VALUE_LIST && !vars_find(step->vars, name) &&
            !was_sent(checking->checker, name, VALUE_LIST))
            return error_set(refusal, STATUS_BAD_INPUT, "cannot %s %s.%s, which is not a list",
                             verb, owner->name, name);
    }
    return STATUS_OK;
}

/* The step would fail the session when it ran. A reload may yet make the variable a list. */
static enum status check_lists(const struct checking *checking, struct error *refusal) {
    const struct step *step = checking->driver->reloads ? NULL : bare_set(&checking->command);
    const struct set_operands *own = step ? step->own : NULL;
    bool fails = own && (check_list_changes(checking, step, own->take, "take from", refusal) ||
                         check_list_changes(checking, step, own->append, "append to", refusal));
    return fails ? refusal->status : STATUS_OK;
}

/* Lets later commands rely on this one, even within one tick. */
static void remember(void *context) {
    struct checking *checking = context;
    struct command_checker *checker = checking->checker;
    const struct command *command = &checking->command;
    const struct program *program = command->call.program;
    checking->canonical = pool_copy_text(&checker->pool, command->json);
    for (size_t i = 0; i < command->numbers.count; i++)
        note_sent(checker, command->numbers.items[i], VALUE_NUMBER);
    const struct step *set = bare_set(command);
    for (size_t i = 0; set && i < set->vars.count; i++) {
        struct value operand = set->vars.items[i].value;
        /* Null is an empty list, and a placeholder may turn out to be either. */
        if (!operand.kind || operand.kind == VALUE_LIST || operand.kind == VALUE_ENTITY)
            note_sent(checker, set->vars.items[i].name, VALUE_LIST);
    }
    if (command->kind != COMMAND_STEP || !program->steps.count ||
        program->steps.steps[0].kind != STEP_SPAWN)
        return;
    const char *name = pool_copy_text(&checker->pool, program->steps.steps[0].text);
    map_put_text(&checker->pool, &checker->spawning, name, name);
}

enum status command_check(struct command_checker *checker, const struct sim_driver *driver,
                          int64_t shown_ops, struct span json, const char **canonical,
                          struct error *refusal) {
    const char *text = (const char *)json.data;
    if (strlen(text) != json.size)
        return error_set(refusal, STATUS_BAD_INPUT, "a command cannot hold a zero byte");
    struct checking checking = {.checker = checker, .driver = driver};
    struct quota quota = {driver->content, driver->sim, shown_ops, checker->taken};
    struct pool pool = {0};
    enum status status = content_compile_live_command(
        driver->content, text, (struct known_names){is_known, &checking}, find_addend, &pool,
        &checking.command, refusal);
    if (!status)
        status = check_lists(&checking, refusal);
    if (!status)
        status = quota_take(&quota, &checking.command, refusal);
    if (!status)
        status = pool_run(&checker->pool, remember, &checking, refusal);
    checker->taken = quota.taken;
    *canonical = checking.canonical;
    pool_release(&pool);
    return status;
}

void command_checker_reset(struct command_checker *checker) {
    pool_release(&checker->pool);
    checker->spawning = (struct map){0};
    checker->taken = (struct quota_share){0};
}
