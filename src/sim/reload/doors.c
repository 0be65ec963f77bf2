/* Matches doors across an edit. */
#include "base/hash.h"
#include "sim/reload/reload.h"
#include "sim/state/door.h"
#include "sim/steps/effect.h"

#include <string.h>

void doors_remove_gone(const struct edit *edit) {
    struct sim *sim = edit->sim;
    for (size_t i = 0; i < edit->before->doors.count; i++) {
        struct entity *door = entity_named(sim, edit->before->doors.items[i].name);
        if (map_get_text(&edit->after->door_names, door->name))
            continue;
        adjustment_put(sim, "door", door->name, 0, "the door %s is gone", door->name);
        journal_remove(&sim->journal, door->door);
        door->door = NULL;
    }
}

/* Doors that the scenario does not name are numbered, so adding one renames the others. */
static bool is_numbered(const char *name) {
    static const char prefix[] = "door_";
    const char *digits = strncmp(name, prefix, strlen(prefix)) ? "" : name + strlen(prefix);
    return *digits && !digits[strspn(digits, "0123456789")];
}

static uint64_t place_key(const struct world *world, const struct door_def *def) {
    struct point at = world_door_place(world, def->number);
    return hash_number(hash_number((uint32_t)at.x, (uint32_t)at.y), (uint32_t)at.z);
}

static bool states_equal(struct door a, struct door b) {
    return a.open == b.open && a.locked == b.locked;
}

/* A door goes on from the old door of its name, or else from the one that was in its place. It
 * keeps that door's state only if play has changed it. */
static struct door state_for(const struct edit *edit, const struct door_def *def,
                             const struct map *by_place) {
    const struct door_def *former =
        is_numbered(def->name) ? NULL : map_get_text(&edit->before->door_names, def->name);
    former = former ? former : map_get(by_place, place_key(edit->sim->world, def));
    const struct door *state = former ? world_door(edit->old_world, former->number) : NULL;
    return state && !states_equal(*state, former->start) ? *state : def->start;
}

static void refit_door(const struct edit *edit, const struct door_def *def, struct door state) {
    struct sim *sim = edit->sim;
    struct entity *door = entity_named(sim, def->name);
    bool is_new = !door->door;
    if (!is_new && door_state(door)->open == state.open && door_state(door)->locked == state.locked)
        return;
    adjustment_put(sim, "door", door->name, 0, "the door %s is %s %s%s", door->name,
                   is_new ? "new, and is" : "now", state.open ? "open" : "closed",
                   state.locked ? " and locked" : "");
    sim->journal.op = emit_next_op(sim);
    if (is_new)
        door_adopt(sim, journal_add(&sim->journal,
                                    (struct row_key){.table = TABLE_DOORS, .entity = door->name}));
    effect_emit(sim, &(struct timer_fields){.op = {.kind = OP_DOOR,
                                                   .actor = door->name,
                                                   .open = SOME_INT(state.open),
                                                   .locked = SOME_INT(state.locked)}});
}

void doors_add_new(const struct edit *edit) {
    struct sim *sim = edit->sim;
    struct map by_place = {0};

    for (size_t i = 0; i < edit->before->doors.count; i++) {
        const struct door_def *def = &edit->before->doors.items[i];
        map_put(&sim->pool, &by_place, place_key(edit->old_world, def), def);
    }
    for (size_t i = 0; i < edit->after->doors.count; i++) {
        const struct door_def *def = &edit->after->doors.items[i];
        refit_door(edit, def, state_for(edit, def, &by_place));
    }
    map_release(&sim->pool, &by_place);
}
