/* The queue of raised hooks. */
#include "sim/hooks/hook.h"

#include "sim/hooks/hook_draft.h"
#include "sim/steps/operand.h"

#include <string.h>

const char *const hook_names[HOOK_KIND_COUNT] = {
    [HOOK_START] = "on_start", [HOOK_IDLE] = "on_idle",   [HOOK_HEAR] = "on_hear",
    [HOOK_SEE] = "on_see",     [HOOK_LOSE] = "on_lose",   [HOOK_ENTER] = "on_enter",
    [HOOK_LEAVE] = "on_leave", [HOOK_CROSS] = "on_cross", [HOOK_DONE] = "on_done",
    [HOOK_TIMER] = "on_timer",
};

bool hook_is_wanted(const struct sim *sim, enum hook_kind kind) {
    return sim->hooks.wanted >> kind & 1;
}

bool hook_was_passed(const struct hook_call *call, const char *entity) {
    bool passed = text_equal(entity, call->actor) || text_equal(entity, call->other);
    for (size_t i = 0; !passed && i < call->roles.count; i++)
        passed = text_equal(entity, call->roles.items[i].entity);
    return passed;
}

static const char *keep(struct sim *sim, const char *text) {
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    return memcpy(arena_alloc(&sim->raised_memory, size, 1), text, size);
}

void hook_raise(struct sim *sim, const struct hook_call *call) {
    if (!hook_is_wanted(sim, call->kind))
        return;
    struct hook_call kept = *call;
    kept.actor = keep(sim, call->actor);
    kept.other = keep(sim, call->other);
    kept.name = keep(sim, call->name);
    kept.reason = keep(sim, call->reason);
    kept.gate.entity = keep(sim, call->gate.entity);
    if (call->roles.count) {
        struct binding *roles = arena_alloc(&sim->raised_memory, call->roles.count, sizeof *roles);
        const char **names = arena_alloc(&sim->raised_memory, call->roles.count, sizeof *names);
        for (size_t i = 0; i < call->roles.count; i++) {
            roles[i] = call->roles.items[i];
            bool has_namesake = roles[i].entity && operand_is_stale(sim, &roles[i]) &&
                                entity_named(sim, roles[i].entity)->row;
            roles[i].entity = has_namesake ? NULL : keep(sim, roles[i].entity);
            roles[i].part = keep(sim, roles[i].part);
            roles[i].group = keep(sim, roles[i].group);
            names[i] = keep(sim, call->role_names[i]);
        }
        kept.roles.items = roles;
        kept.role_names = names;
    }
    VEC_PUSH(&sim->pool, &sim->raised, kept);
}

void hook_run(struct sim *sim, const struct hook_call *call) {
    struct error error;
    struct asker outer = sim->asker;
    sim->running_hook = call;
    enum status status = sim->content->skips_errors
                             ? hook_draft_run(sim, call, &error)
                             : sim->hooks.call(sim->hooks.context, sim, call, &error);
    sim->running_hook = NULL;
    sim->asker = outer;
    if (status)
        pool_fail_with(&sim->pool, &error);
    if (sim->raised_next == sim->raised.count)
        hook_names_release(sim, (struct reservations){0});
}

bool hook_run_next(struct sim *sim) {
    if (!sim->raised.count)
        return false;
    struct hook_call call = sim->raised.items[sim->raised_next++];
    hook_run(sim, &call);
    if (sim->raised_next == sim->raised.count) {
        sim->raised_next = sim->raised.count = sim->hooks_from_hooks = 0;
        arena_reset(&sim->raised_memory);
    }
    return true;
}
