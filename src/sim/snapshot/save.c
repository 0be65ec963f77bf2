/* Writes a snapshot. It holds nothing that depends on where the content was read from, or on how
 * an input arrived. */
#include "sim/schedule/lane.h"
#include "sim/senses/ongoing.h"
#include "sim/snapshot/misfits.h"
#include "sim/snapshot/snapshot.h"
#include "sim/steps/step.h"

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

/* The rows that have a provenance. Few do, so they are found from the indexes. */
struct provenances {
    struct sim *sim;
    struct map by_row; /* by key hash */
    bool in_table[TABLE_COUNT];
};

static void note(struct provenances *all, const struct row *row, struct provenance provenance) {
    if (type_is_default(&type_provenance, &provenance))
        return;
    struct provenance *kept = SCRATCH(all->sim, struct provenance, 1);
    *kept = provenance;
    map_put(&all->sim->pool, &all->by_row, row->key_hash, kept);
    all->in_table[row->key.table] = true;
}

static void note_timers(struct provenances *all, const struct list *timers) {
    LIST_EACH (timer, timers, struct timer, in_entity) {
        note(all, timer->row, of_timer(all->sim, timer));
    }
}

static void note_entity(struct provenances *all, const struct entity *entity) {
    int64_t place = 0;
    note_timers(all, &entity->timers);
    if (entity->steered_by_client && steer_is_on(entity))
        note(all, entity->row, (struct provenance){.asker.kind = ASKER_CLIENT});
    if (entity->busy.first == entity->busy.last)
        return;
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        note(all, lane->row, (struct provenance){.place = place++});
    }
}

/* A client's step has a place only if it came from a file, and has none when it is replayed. */
static struct provenance of_bare_step(const struct sim *sim, const struct row *row) {
    const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
    return interaction && interaction->asker.kind != ASKER_CLIENT ? of_rule(sim, interaction->given)
                                                                  : (struct provenance){0};
}

static void note_all(struct provenances *all) {
    struct sim *sim = all->sim;
    note(all, sim->session, of_rule(sim, sim->last_rule_line));
    note_timers(all, &sim->unowned_timers);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        note_entity(all, entity);
    }
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        if (!((const struct interaction_fields *)row->fields)->name)
            note(all, row, of_bare_step(sim, row));
    }
}

static void put_rows(struct sim *sim, struct bytes *out) {
    struct provenances all = {.sim = sim};
    note_all(&all);
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        LIST_EACH (row, &sim->journal.rows[table], struct row, in_table) {
            const struct provenance *provenance =
                all.in_table[table] ? map_get(&all.by_row, row->key_hash) : NULL;
            journal_put_row(&sim->journal, row, out);
            if (provenance)
                record_put(out, RECORD_PROVENANCE, provenance);
        }
    }
    map_release(&sim->pool, &all.by_row);
    arena_reset(&sim->scratch);
}

static void put_interactions(const struct sim *sim, struct bytes *out) {
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        if (!interaction)
            continue; /* a misfit */
        record_put(out, RECORD_INTERACTION,
                   &(struct interaction_update){.id = interaction->id,
                                                .name = interaction->program->name,
                                                .actor = row->key.entity,
                                                .asked_us = interaction->asked_us,
                                                .start_us = interaction->fields->start_us,
                                                .outcome = interaction->fields->outcome,
                                                .asked_by = interaction->asker});
    }
    for (size_t i = 0; sim->foreign && i < sim->foreign->rows.count; i++)
        if (sim->foreign->rows.items[i].request.id)
            record_put(out, RECORD_INTERACTION, &sim->foreign->rows.items[i].request);
}

static void put_snapshot(struct sim *sim, struct bytes *out, bool between_ticks) {
    const struct journal *journal = &sim->journal;
    int64_t tick = sim->summary.ticks - 1;
    if (!sim->session)
        return;
    ENSURE(!journal->dirty.first);
    record_put(out, RECORD_KEYFRAME,
               &(struct keyframe){.tick = tick,
                                  .state_hash = journal->hash,
                                  .rows = journal->row_count,
                                  .changes = journal->change_count - sim->changes_at_keyframe,
                                  .foreign = sim->foreign != NULL});
    put_rows(sim, out);
    put_interactions(sim, out);
    if (between_ticks)
        ongoing_put(sim, out);
    record_put(out, RECORD_TICK, &(struct mark){tick, sim->summary.hash});
    if (out->failed)
        pool_fail_no_memory(&sim->pool);
}

void snapshot_write(struct sim *sim, struct bytes *out) {
    put_snapshot(sim, out, false);
}

struct save_call {
    struct sim *sim;
    struct bytes *out;
};

static void save(void *context) {
    struct save_call *call = context;
    put_snapshot(call->sim, call->out, true);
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
