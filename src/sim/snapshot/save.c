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
    struct map by_row; /* by journal_row_id */
    bool in_table[TABLE_COUNT];
};

static void note(struct provenances *all, const struct row *row, struct provenance provenance) {
    if (type_is_default(&type_provenance, &provenance))
        return;
    struct provenance *kept = SCRATCH(all->sim, struct provenance, 1);
    *kept = provenance;
    map_put(&all->sim->pool, &all->by_row, journal_row_id(row), kept);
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

static void note_all(struct provenances *all) {
    struct sim *sim = all->sim;
    note(all, sim->session, of_rule(sim, sim->last_rule_line));
    note_timers(all, &sim->unowned_timers);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        note_entity(all, entity);
    }
}

static void put_table(struct provenances *all, enum table table, struct bytes *out) {
    struct journal *journal = &all->sim->journal;
    struct row_cursor cursor = journal_cursor(journal, table);
    for (const struct row *row = NULL; (row = journal_next_row(&cursor));) {
        const struct provenance *provenance =
            all->in_table[table] ? map_get(&all->by_row, journal_row_id(row)) : NULL;
        journal_put_row(journal, row, out);
        if (provenance)
            record_put(out, RECORD_PROVENANCE, provenance);
    }
}

/* Puts the rows in `out`, and the interaction records in `requests`. */
static void put_interactions(struct sim *sim, struct bytes *out, struct bytes *requests) {
    struct row_cursor cursor = journal_cursor(&sim->journal, TABLE_INTERACTIONS);
    for (const struct row *row = NULL; (row = journal_next_row(&cursor));) {
        const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        if (interaction) {
            __builtin_prefetch(&interaction->program);
            __builtin_prefetch(&interaction->asker.input);
        }
        journal_put_row(&sim->journal, row, out);
        if (!interaction)
            continue; /* a misfit */
        /* A client's step has a place only if it came from a file, and none when it is replayed. */
        if (interaction->given.file && interaction->asker.kind != ASKER_CLIENT) {
            struct provenance rule = of_rule(sim, interaction->given);
            record_put(out, RECORD_PROVENANCE, &rule);
        }
        record_put(requests, RECORD_INTERACTION,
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
            record_put(requests, RECORD_INTERACTION, &sim->foreign->rows.items[i].request);
}

static void put_rows(struct sim *sim, struct bytes *out, struct bytes *requests) {
    struct provenances all = {.sim = sim};
    note_all(&all);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        if (table == TABLE_INTERACTIONS)
            put_interactions(sim, out, requests);
        else
            put_table(&all, table, out);
    }
    map_release(&sim->pool, &all.by_row);
    arena_reset(&sim->scratch);
}

struct save_call {
    struct sim *sim;
    struct bytes *out;
    bool between_ticks;
    struct bytes requests;
};

static void put_snapshot(void *context) {
    struct save_call *call = context;
    struct sim *sim = call->sim;
    struct bytes *out = call->out;
    const struct journal *journal = &sim->journal;
    int64_t tick = sim->summary.ticks - 1;
    ENSURE(!journal->dirty.first);
    record_put(out, RECORD_KEYFRAME,
               &(struct keyframe){.tick = tick,
                                  .state_hash = journal->hash,
                                  .rows = journal->row_count,
                                  .changes = journal->change_count - sim->changes_at_keyframe,
                                  .foreign = sim->foreign != NULL});
    put_rows(sim, out, &call->requests);
    bytes_append(out, call->requests.data, call->requests.size);
    if (call->between_ticks)
        ongoing_put(sim, out);
    record_put(out, RECORD_TICK, &(struct mark){tick, sim->summary.hash});
    if (out->failed || call->requests.failed)
        pool_fail_no_memory(&sim->pool);
}

static enum status save(struct save_call call, struct error *error) {
    struct sim *sim = call.sim;
    enum status status =
        sim->session ? pool_run(&sim->pool, put_snapshot, &call, error) : STATUS_OK;
    bytes_release(&call.requests);
    return status;
}

void snapshot_write(struct sim *sim, struct bytes *out) {
    struct error error;
    if (save((struct save_call){.sim = sim, .out = out}, &error))
        pool_fail_with(&sim->pool, &error);
}

enum status sim_save(struct sim *sim, struct bytes *snapshot, struct error *error) {
    return save((struct save_call){.sim = sim, .out = snapshot, .between_ticks = true}, error);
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
    return pool_run(&sim->pool, put_keyframe, &(struct save_call){.sim = sim, .out = out}, error);
}
