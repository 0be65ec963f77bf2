/* A host's own hooks: running them, recording their deeds, and playing those back. */
#include "runtime/host_hooks.h"

#include "base/arena.h"
#include "base/text.h"

static enum status perform(struct host_hooks *native, const struct hook_action *deed,
                           struct error *error) {
    struct sim *sim = native->sim;
    if (deed->kind == HOOK_ACTION_COMMAND && deed->command)
        return host_command(sim, deed->command, error);
    if (deed->kind == HOOK_ACTION_SET && deed->entity && deed->name)
        return host_set_var(sim, deed->entity,
                            (struct var){.name = deed->name, .value = deed->value}, error);
    if (deed->kind == HOOK_ACTION_TIMER && deed->name)
        return host_timer(sim, deed->entity, deed->name, deed->delay_us, error);
    if (deed->kind == HOOK_ACTION_PATH)
        return host_path(sim, deed->from, deed->to, deed->to_entity, &native->way, error);
    if (deed->kind != HOOK_ACTION_DRAW)
        return error_set(error, STATUS_BAD_INPUT, "a name or a command is missing");
    native->stream = host_stream(sim);
    return STATUS_OK;
}

struct keeping {
    struct host_hooks *native;
    struct hook_action deed;
};

static void keep(void *context) {
    struct keeping *keeping = context;
    struct pool *pool = &keeping->native->pool;
    struct hook_action deed = keeping->deed;
    deed.command = pool_copy_text(pool, deed.command);
    deed.entity = pool_copy_text(pool, deed.entity);
    deed.name = pool_copy_text(pool, deed.name);
    deed.value.text = pool_copy_text(pool, deed.value.text);
    VEC_PUSH(pool, &keeping->native->deeds, deed);
}

enum status host_hooks_do(struct host_hooks *native, const struct hook_action *deed,
                          struct error *error) {
    if (native->deeds.count == HOOK_ACTION_LIMIT)
        return error_set(error, STATUS_FAILED, "one call of a hook may do at most %d things",
                         HOOK_ACTION_LIMIT);
    /* The copy comes first: the deed may replace a variable's text that it points to. */
    if (pool_run(&native->pool, keep, &(struct keeping){native, *deed}, error))
        return error->status;
    enum status status = perform(native, &native->deeds.items[native->deeds.count - 1], error);
    native->deeds.count -= status != STATUS_OK;
    return status;
}

/* A deed that no longer fits, as under an edited scenario, is left out, and shows as a divergence.
 */
static enum status play_back(struct host_hooks *native, const struct hook_call *call,
                             struct error *error) {
    struct arena arena = {.pool = &native->pool};
    struct hook_actions recorded;
    struct record record;
    if (native->tape.failed)
        return error_no_memory(error);
    if (native->played == native->tape.size)
        return STATUS_OK;
    struct span rest = {native->tape.data + native->played, native->tape.size - native->played};
    if (record_take(&rest, &record))
        return STATUS_OK;
    if (record_get(&record, &arena, &recorded, error))
        return error->status;
    if (recorded.call > native->calls || !text_equal(recorded.hook, hook_names[call->kind]) ||
        !text_equal(recorded.actor, call->actor))
        return STATUS_OK;
    native->played += record.whole.size;
    for (size_t i = 0; i < recorded.deeds.count; i++)
        if (host_hooks_do(native, &recorded.deeds.items[i], error) &&
            error->status != STATUS_BAD_INPUT)
            return error->status;
    native->calls_played += native->deeds.count == recorded.deeds.count;
    return recorded.error ? error_set(error, STATUS_FAILED, "%s", recorded.error) : STATUS_OK;
}

static enum status call_both(void *context, struct sim *sim, const struct hook_call *call,
                             struct error *error) {
    struct host_hooks *native = context;
    if (native->rules.wanted >> call->kind & 1 &&
        native->rules.call(native->rules.context, sim, call, error))
        return error->status;
    if (!(native->host.wanted >> call->kind & 1))
        return STATUS_OK;
    native->sim = sim;
    host_note_line(sim, NULL, 0);
    enum status status = native->host.call
                             ? native->host.call(native->host.context, native, call, error)
                             : play_back(native, call, error);
    if (status || native->deeds.count) {
        struct hook_actions deeds = {native->calls,
                                     hook_names[call->kind],
                                     call->actor,
                                     {native->deeds.items, native->deeds.count},
                                     status && !error_is_no_memory(error) ? error->message : NULL};
        host_record_actions(sim, &deeds);
        record_put(&native->done, RECORD_HOOK, &deeds);
    }
    native->calls++;
    native->deeds.items = NULL;
    native->deeds.count = native->deeds.capacity = 0;
    pool_release(&native->pool);
    return status;
}

struct hooks native_and_rules(struct host_hooks *native) {
    uint32_t known = (UINT32_C(1) << HOOK_KIND_COUNT) - 1;
    if (!native->host.wanted)
        return native->rules;
    return (struct hooks){(native->rules.wanted | native->host.wanted) & known, call_both, native};
}

void host_hooks_load(struct host_hooks *native, struct span record) {
    bytes_append(&native->tape, record.data, record.size);
}

void host_hooks_end_tick(struct host_hooks *native) {
    native->tape.size = native->played = native->done.size = 0;
    native->calls = 0;
}

void host_hooks_release(struct host_hooks *native) {
    bytes_release(&native->tape);
    bytes_release(&native->done);
    pool_release(&native->pool);
}
