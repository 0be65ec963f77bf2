/* Compiling a client's command with what the session knows. */
#include "runtime/live/command_check.h"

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

static uint64_t *find_number_sent(struct command_checker *checker, const char *var, uint64_t *bit) {
    uint64_t hash = hash_text(0, var);
    *bit = UINT64_C(1) << hash % 64;
    return &checker->numbers_sent[hash / 64 % COUNT_OF(checker->numbers_sent)];
}

static enum addend find_addend(const void *context, const char *entity, const char *var) {
    const struct checking *checking = context;
    uint64_t bit = 0;
    const uint64_t *word = find_number_sent(checking->checker, var, &bit);
    enum addend addend =
        *word & bit ? ADDEND_NUMBER : variable_addend(checking->driver->sim, entity, var);
    /* The next tick's reload may add the variable. */
    return addend == ADDEND_MISSING && checking->driver->reloads ? ADDEND_UNKNOWN : addend;
}

/* Lets later commands rely on this one, even within one tick. */
static void remember(void *context) {
    struct checking *checking = context;
    struct command_checker *checker = checking->checker;
    const struct command *command = &checking->command;
    const struct program *program = command->call.program;
    checking->canonical = pool_copy_text(&checker->pool, command->json);
    for (size_t i = 0; i < command->numbers.count; i++) {
        uint64_t bit = 0;
        uint64_t *word = find_number_sent(checker, command->numbers.items[i], &bit);
        *word |= bit;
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
