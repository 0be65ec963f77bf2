/* Gives on_idle its turn with the actors who were already idle before an edit. */
#include "content/lua_scan.h"
#include "sim/reload/reload.h"
#include "sim/steps/step.h"

/* Returns whether on_idle has run for the actor, gave it nothing to do, and will not run again
 * until the actor has been busy. */
static bool was_left_idle(const struct entity *actor) {
    LIST_EACH (timer, &actor->timers, struct timer, in_entity) {
        if (timer->fields->kind == TIMER_IDLE)
            return !timer->fields->due_us && !actor->lanes.first && !steer_is_on(actor);
    }
    return false;
}

/* The idle mark stays, so that an on_idle that still does nothing changes no state. */
void idlers_wake(const struct edit *edit) {
    struct sim *sim = edit->sim;
    if (!hook_is_wanted(sim, HOOK_IDLE))
        return;
    bool edited = !scan_same_code(edit->before->rules.text, edit->after->rules.text);
    struct entities all = reload_entities(sim);
    for (size_t i = 0; i < all.count; i++) {
        struct entity *entity = all.items[i];
        const struct kind *former = cast_former_kind(edit, entity);
        if (!entity->kind->actor)
            continue;
        if (edit->wakes_idle || (former && !former->actor))
            lanes_wake(sim, entity);
        else if (edited && was_left_idle(entity))
            hook_raise(sim, &(struct hook_call){.kind = HOOK_IDLE, .actor = entity->name});
    }
}
