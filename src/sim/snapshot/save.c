/* Writes a snapshot. It holds nothing that depends on where the content was read from, or on how
 * an input arrived. */
#include "sim/schedule/lane.h"
#include "sim/snapshot/snapshot.h"

static void put_provenance(struct bytes *out, struct provenance provenance) {
    if (!type_is_default(&type_provenance, &provenance))
        record_put(out, RECORD_PROVENANCE, &provenance);
}

/* Gives the rules file by its name among the sources, since its path is the machine's. */
static struct provenance of_rule(const struct sim *sim, struct source_line at) {
    return at.file ? (struct provenance){.file = sim->content->rules.name, .line = at.line}
                   : (struct provenance){0};
}

static struct provenance of_timer(const struct sim *sim, const struct timer *timer) {
    bool counts_in_rules = timer->fields->kind == TIMER_COMMAND && timer->line;
    struct provenance provenance = {.line = timer->line,
                                    .file = counts_in_rules ? sim->content->rules.name : NULL};
    if (timer->fields->kind != TIMER_REACT) /* a reaction's asker follows from its row */
        provenance.asker = timer->asker;
    return provenance;
}

/* A client's step has a place only if it came from a file, and has none when it is replayed. */
static struct provenance of_interaction(const struct sim *sim,
                                        const struct interaction *interaction) {
    return interaction->asker.kind == ASKER_CLIENT ? (struct provenance){0}
                                                   : of_rule(sim, interaction->given);
}

static void note_timers(struct sim *sim, struct map *by_id, const struct list *timers) {
    LIST_EACH (timer, timers, struct timer, in_entity) {
        map_put(&sim->pool, by_id, (uint64_t)timer->row->key.id, timer);
    }
}

static struct map timers_by_id(struct sim *sim) {
    struct map by_id = {0};
    if (!sim->journal.rows[TABLE_TIMERS].first)
        return by_id;
    note_timers(sim, &by_id, &sim->unowned_timers);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        note_timers(sim, &by_id, &entity->timers);
    }
    return by_id;
}

static void put_rows(struct sim *sim, struct bytes *out) {
    struct map timers = timers_by_id(sim);
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        LIST_EACH (row, &sim->journal.rows[table], struct row, in_table) {
            uint64_t id = (uint64_t)row->key.id;
            journal_put_row(&sim->journal, row, out);
            if (table == TABLE_TIMERS)
                put_provenance(out, of_timer(sim, map_get(&timers, id)));
            else if (table == TABLE_SESSION)
                put_provenance(out, of_rule(sim, sim->last_rule_line));
            else if (table == TABLE_INTERACTIONS &&
                     !((const struct interaction_fields *)row->fields)->name)
                put_provenance(out, of_interaction(sim, map_get(&sim->interactions, id)));
        }
    }
    map_release(&sim->pool, &timers);
}

static void put_interactions(const struct sim *sim, struct bytes *out) {
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        record_put(out, RECORD_INTERACTION,
                   &(struct interaction_update){.id = interaction->id,
                                                .name = interaction->program->name,
                                                .actor = row->key.entity,
                                                .asked_us = interaction->asked_us,
                                                .start_us = interaction->fields->start_us,
                                                .outcome = interaction->fields->outcome,
                                                .asked_by = interaction->asker});
    }
}

void snapshot_write(struct sim *sim, struct bytes *out) {
    const struct journal *journal = &sim->journal;
    int64_t tick = sim->summary.ticks - 1;
    if (!sim->session)
        return;
    ENSURE(!journal->dirty.first);
    record_put(out, RECORD_KEYFRAME,
               &(struct keyframe){.tick = tick,
                                  .state_hash = journal->hash,
                                  .rows = journal->row_count,
                                  .changes = journal->change_count - sim->changes_at_keyframe});
    put_rows(sim, out);
    put_interactions(sim, out);
    record_put(out, RECORD_TICK, &(struct mark){tick, sim->summary.hash});
    if (out->failed)
        pool_fail_no_memory(&sim->pool);
}

struct save_call {
    struct sim *sim;
    struct bytes *out;
};

static void save(void *context) {
    struct save_call *call = context;
    snapshot_write(call->sim, call->out);
}

enum status sim_save(struct sim *sim, struct bytes *snapshot, struct error *error) {
    return pool_run(&sim->pool, save, &(struct save_call){sim, snapshot}, error);
}

static void put_keyframe(void *context) {
    struct save_call *call = context;
    const struct end *summary = &call->sim->summary;
    journal_save(&call->sim->journal, summary->ticks - 1, call->out);
    record_put(call->out, RECORD_TICK, &(struct mark){summary->ticks - 1, summary->hash});
    if (call->out->failed)
        pool_fail_no_memory(&call->sim->pool);
}

enum status snapshot_put_keyframe(struct sim *sim, struct bytes *out, struct error *error) {
    return pool_run(&sim->pool, put_keyframe, &(struct save_call){sim, out}, error);
}
