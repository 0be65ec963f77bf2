/* Gives on_idle its turn with the actors who were already idle before an edit. */
#include "sim/reload/reload.h"
#include "sim/state/entity.h"

void idlers_wake(const struct edit *edit) {
    struct sim *sim = edit->sim;
    if (!hook_is_wanted(sim, HOOK_IDLE))
        return;
    struct entities all = reload_entities(sim);
    for (size_t i = 0; i < all.count; i++) {
        struct entity *entity = all.items[i];
        const struct kind *former = cast_former_kind(edit, entity);
        if (entity->kind->actor && (edit->wakes_idle || (former && !former->actor)))
            lanes_wake(sim, entity);
    }
}
