/* Makes rows that an older release decided fit this one, at the start of the first tick. Whatever
 * fits already is left alone. */
#include "sim/reload/reload.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/outcome.h"
#include "sim/snapshot/misfits.h"
#include "sim/snapshot/snapshot.h"

/* It has no program, so its `on_cancel` cannot run, and a clip that it began plays on. */
static void cancel_interaction(struct sim *sim, const struct misfit *misfit) {
    static const char reason[] = "an older release began it, and its steps run differently";
    const struct interaction_update *request = &misfit->request;
    const struct interaction_fields *fields = misfit->row->fields;
    const struct program *program =
        fields->name ? map_get_text(&sim->content->programs, fields->name) : NULL;
    struct interaction_update update = {.id = request->id, .end_us = SOME_INT(sim->now_us)};
    if (!fields->outcome) {
        update.outcome = OUTCOME_CANCELLED;
        update.reason = reason;
        update.cancelled_us = sim->now_us;
        outcome_report_misfit(sim, request, reason);
    }
    record_put(sim->tick->log, RECORD_INTERACTION, &update);
    adjustment_put(sim, "cancelled", request->actor, request->id, "%s is cancelled: %s (%s)",
                   request->name, reason, misfit->problem);
    bool has_roles = program && program->declared_roles <= fields->roles.count;
    hook_raise(sim, &(struct hook_call){
                        .kind = HOOK_DONE,
                        .actor = request->actor,
                        .name = request->name,
                        .interaction = request->id,
                        .outcome = fields->outcome ? fields->outcome : OUTCOME_CANCELLED,
                        .roles = {fields->roles.items, has_roles ? program->declared_roles : 0},
                        .role_names = has_roles ? program->roles : NULL});
}

static void wake(struct sim *sim, const char *name) {
    if (name)
        lanes_wake(sim, entity_named(sim, name));
}

static void remove_misfit(struct sim *sim, struct misfit *misfit) {
    struct row *row = misfit->row;
    if (row->key.table == TABLE_INTERACTIONS) {
        cancel_interaction(sim, misfit);
        wake(sim, row->key.entity);
    } else if (row->key.table == TABLE_WAITS) {
        wake(sim, ((const struct wait_fields *)row->fields)->entity);
    } else if (row->key.table == TABLE_TIMERS) {
        adjustment_put(sim, "dropped", row->key.entity, 0,
                       "a command that the rules gave under an older release is dropped: %s",
                       misfit->problem);
    }
    journal_remove(&sim->journal, row);
    type_free(&sim->pool, &type_interaction_update, &misfit->request);
}

/* The renderer that asked for the hold is not the one that goes on. */
static void release_hold(struct sim *sim, struct entity *entity) {
    if (!entity->fields->held)
        return;
    journal_set_bool(&sim->journal, entity->row, FIELD_ENTITY_HELD, false);
    lanes_wake(sim, entity);
    adjustment_put(sim, "released", entity->name, 0, "%s no longer waits for a resync",
                   entity->name);
}

void snapshot_mend(struct sim *sim) {
    struct misfits *misfits = sim->foreign;
    sim->foreign = NULL;
    for (size_t i = 0; i < misfits->rows.count; i++)
        remove_misfit(sim, &misfits->rows.items[i]);
    pool_free(&sim->pool, misfits->rows.items);
    pool_free(&sim->pool, misfits);
    LIST_EACH (row, &sim->journal.rows[TABLE_ENTITIES], struct row, in_table) {
        struct entity *entity = entity_named(sim, row->key.entity);
        release_hold(sim, entity);
        if (!steer_is_on(entity) || entity->lanes.first)
            route_end_steered(sim, entity); /* halts a walk that no step leads */
        arena_reset(&sim->scratch);
    }
    mend_floors(sim);
    /* A step that had to wait under the older release may be free to start. */
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        interaction_wake(sim, map_get(&sim->interactions, (uint64_t)row->key.id));
    }
}
