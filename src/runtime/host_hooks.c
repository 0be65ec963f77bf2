/* Running a host's hooks, recording their actions, and repeating recorded actions. */
#include "runtime/host_hooks.h"

static enum status spawn(struct host_hooks *hooks, const char *json, struct error *error) {
    struct host_spawn result;
    if (host_spawn(hooks->sim, json, &result, error))
        return error->status;
    hooks->spawned = result.name;
    return result.name ? STATUS_OK : error_set(error, STATUS_BAD_INPUT, "%s", result.reason);
}

static enum status perform(struct host_hooks *hooks, const struct hook_action *action,
                           struct error *error) {
    struct sim *sim = hooks->sim;
    if (action->kind == HOOK_ACTION_COMMAND && action->command)
        return host_command(sim, action->command, error);
    if (action->kind == HOOK_ACTION_SPAWN && action->command)
        return spawn(hooks, action->command, error);
    if (action->kind == HOOK_ACTION_SET && action->entity && action->name)
        return host_set_var(sim, action->entity,
                            (struct var){.name = action->name, .value = action->value}, error);
    if (action->kind == HOOK_ACTION_TIMER && action->name)
        return host_timer(sim, action->entity, action->name, action->delay_us, error);
    if (action->kind == HOOK_ACTION_PATH)
        return host_path(sim, action->entity, action->from, action->to, action->to_entity,
                         &hooks->way, error);
    if (action->kind != HOOK_ACTION_DRAW)
        return error_set(error, STATUS_BAD_INPUT, "a name or a command is missing");
    hooks->stream = host_stream(sim);
    return STATUS_OK;
}

struct action_copy {
    struct host_hooks *hooks;
    struct hook_action action;
};

static void copy_action(void *context) {
    struct action_copy *copy = context;
    struct pool *pool = &copy->hooks->pool;
    struct hook_action action = copy->action;
    action.command = pool_copy_text(pool, action.command);
    action.entity = pool_copy_text(pool, action.entity);
    action.name = pool_copy_text(pool, action.name);
    type_copy(pool, &type_value, &action.value, &copy->action.value);
    VEC_PUSH(pool, &copy->hooks->actions, action);
}

enum status host_hooks_do(struct host_hooks *hooks, const struct hook_action *action,
                          struct error *error) {
    if (hooks->actions.count == HOOK_ACTION_LIMIT)
        return error_set(error, STATUS_FAILED, "one call of a hook may do at most %d things",
                         HOOK_ACTION_LIMIT);
    /* Copy first: the action may replace the text of a variable that it points to. */
    if (pool_run(&hooks->pool, copy_action, &(struct action_copy){hooks, *action}, error))
        return error->status;
    enum status status = perform(hooks, &hooks->actions.items[hooks->actions.count - 1], error);
    hooks->actions.count -= status != STATUS_OK;
    return status;
}

/* An action that is no longer valid, as under an edited scenario, is skipped. It then shows as a
 * divergence. */
static enum status play_back(struct host_hooks *hooks, const struct hook_call *call,
                             struct error *error) {
    struct arena arena = {.pool = &hooks->pool};
    struct hook_actions recorded;
    struct record record;
    if (hooks->recorded.failed)
        return error_no_memory(error);
    if (hooks->played_bytes == hooks->recorded.size)
        return STATUS_OK;
    struct span rest = {hooks->recorded.data + hooks->played_bytes,
                        hooks->recorded.size - hooks->played_bytes};
    if (record_take(&rest, &record))
        return STATUS_OK;
    if (record_get(&record, &arena, &recorded, error))
        return error->status;
    if (recorded.call > hooks->calls || !text_equal(recorded.hook, hook_names[call->kind]) ||
        !text_equal(recorded.actor, call->actor))
        return STATUS_OK;
    hooks->played_bytes += record.whole.size;
    for (size_t i = 0; i < recorded.actions.count; i++)
        if (host_hooks_do(hooks, &recorded.actions.items[i], error) &&
            error->status != STATUS_BAD_INPUT)
            return error->status;
    hooks->calls_played += hooks->actions.count == recorded.actions.count;
    return recorded.error ? error_set(error, STATUS_FAILED, "%s", recorded.error) : STATUS_OK;
}

static enum status call_rules_then_host(void *context, struct sim *sim,
                                        const struct hook_call *call, struct error *error) {
    struct host_hooks *hooks = context;
    if (hooks->rules.wanted >> call->kind & 1 &&
        hooks->rules.call(hooks->rules.context, sim, call, error))
        return error->status;
    if (!(hooks->host.wanted >> call->kind & 1))
        return STATUS_OK;
    hooks->sim = sim;
    host_note_line(sim, NULL, 0);
    enum status status = hooks->host.call
                             ? hooks->host.call(hooks->host.context, hooks, call, error)
                             : play_back(hooks, call, error);
    if (status || hooks->actions.count) {
        struct hook_actions actions = {hooks->calls,
                                       hook_names[call->kind],
                                       call->actor,
                                       {hooks->actions.items, hooks->actions.count},
                                       status && !error_is_no_memory(error) ? error->message
                                                                            : NULL};
        host_record_actions(sim, &actions);
        record_put(&hooks->records, RECORD_HOOK, &actions);
    }
    hooks->calls++;
    hooks->actions.items = NULL;
    hooks->actions.count = hooks->actions.capacity = 0;
    pool_release(&hooks->pool);
    return status;
}

struct hooks host_hooks_with_rules(struct host_hooks *hooks) {
    uint32_t known = (UINT32_C(1) << HOOK_KIND_COUNT) - 1;
    if (!hooks->host.wanted)
        return hooks->rules;
    return (struct hooks){(hooks->rules.wanted | hooks->host.wanted) & known, call_rules_then_host,
                          hooks};
}

void host_hooks_load(struct host_hooks *hooks, struct span record) {
    bytes_append(&hooks->recorded, record.data, record.size);
}

void host_hooks_end_tick(struct host_hooks *hooks) {
    hooks->recorded.size = hooks->played_bytes = hooks->records.size = 0;
    hooks->calls = 0;
}

void host_hooks_release(struct host_hooks *hooks) {
    bytes_release(&hooks->recorded);
    bytes_release(&hooks->records);
    pool_release(&hooks->pool);
}
