/* Writes a snapshot. It holds nothing that depends on where the content was read from, or on how
 * an input arrived. */
#include "sim/schedule/lane.h"
#include "sim/senses/ongoing.h"
#include "sim/snapshot/misfits.h"
#include "sim/snapshot/snapshot.h"
#include "sim/state/state_copy.h"
#include "sim/steps/step.h"

/* Gives the rules file by its name among the sources, since its path is the machine's. */
static struct provenance of_rule(const struct sim *sim, struct source_line at) {
    return at.file ? (struct provenance){.file = sim->content->rules.name, .line = at.line}
                   : (struct provenance){0};
}

static struct provenance of_timer(const struct sim *sim, const struct timer *timer) {
    bool counts_in_rules = timer->fields->kind == TIMER_COMMAND && timer->line;
    struct provenance provenance = {.line = timer->line,
                                    .file = counts_in_rules ? sim->content->rules.name : NULL,
                                    .step_site = site_key_of(sim->content->sites, timer->step_site),
                                    .handler_site =
                                        site_key_of(sim->content->sites, timer->handler_site)};
    if (timer->fields->kind != TIMER_REACT) /* a reaction's asker follows from its row */
        provenance.asker = timer->asker;
    return provenance;
}

struct save_call {
    struct sim *sim;
    struct bytes *out;
    bool between_ticks;
    struct state_copy *copy;
};

static void note(const struct save_call *call, const struct row *row,
                 struct provenance provenance) {
    if (!type_is_default(&type_provenance, &provenance))
        state_copy_follow_row(call->copy, row, RECORD_PROVENANCE, &provenance);
}

static void note_timers(const struct save_call *call, const struct list *timers) {
    LIST_EACH (timer, timers, struct timer, in_entity) {
        note(call, timer->row, of_timer(call->sim, timer));
    }
}

static void note_entity(const struct save_call *call, const struct entity *entity) {
    int64_t place = 0;
    note_timers(call, &entity->timers);
    if (entity->steered_by_client && steer_is_on(entity))
        note(call, entity->row, (struct provenance){.asker.kind = ASKER_CLIENT});
    if (entity->busy.first == entity->busy.last)
        return;
    LIST_EACH (lane, &entity->busy, struct lane, in_busy) {
        note(call, lane->row, (struct provenance){.place = place++});
    }
}

/* Few rows have a provenance, so they are found from the indexes. */
static void note_provenances(const struct save_call *call) {
    struct sim *sim = call->sim;
    note(call, sim->session, of_rule(sim, sim->last_rule_line));
    note_timers(call, &sim->unowned_timers);
    LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
        note_entity(call, entity);
    }
}

/* Puts the interaction records in `tail`, and notes the rules that gave bare steps. */
static void put_interactions(const struct save_call *call, struct bytes *tail) {
    struct sim *sim = call->sim;
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        __builtin_prefetch(row->in_table.next);
        const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        if (!interaction)
            continue; /* a misfit */
        /* A client's step has a place only if it came from a file, and none when it is replayed. */
        if (interaction->given.file && interaction->asker.kind != ASKER_CLIENT) {
            struct provenance rule = of_rule(sim, interaction->given);
            state_copy_follow_row(call->copy, row, RECORD_PROVENANCE, &rule);
        }
        const struct program *program = interaction->program;
        struct ints lives = {interaction->lives, 0};
        if (lives.items)
            lives.count = program->role_count - program->declared_roles;
        record_put(tail, RECORD_INTERACTION,
                   &(struct interaction_update){.id = interaction->id,
                                                .name = program->name,
                                                .actor = row->key.entity,
                                                .asked_us = interaction->asked_us,
                                                .start_us = interaction->fields->start_us,
                                                .outcome = interaction->fields->outcome,
                                                .reason = interaction->reason,
                                                .lives = lives,
                                                .asked_by = interaction->asker});
    }
    for (size_t i = 0; sim->foreign && i < sim->foreign->rows.count; i++)
        if (sim->foreign->rows.items[i].request.id)
            record_put(tail, RECORD_INTERACTION, &sim->foreign->rows.items[i].request);
}

/* Takes all that is not in the rows, since only they are kept as they were. */
static void begin_snapshot(void *context) {
    struct save_call *call = context;
    struct sim *sim = call->sim;
    struct journal *journal = &sim->journal;
    int64_t tick = sim->summary.ticks - 1;
    record_put(call->out, RECORD_KEYFRAME,
               &(struct keyframe){.tick = tick,
                                  .state_hash = journal->hash,
                                  .rows = journal->row_count,
                                  .changes = journal->change_count - sim->changes_at_keyframe,
                                  .foreign = sim->foreign != NULL,
                                  .inputs = sim->inputs});
    call->copy = state_copy_begin(journal, call->out);
    if (!call->copy)
        pool_fail_no_memory(&sim->pool);
    struct bytes *tail = state_copy_tail(call->copy);
    note_provenances(call);
    put_interactions(call, tail);
    if (call->between_ticks)
        ongoing_put(sim, tail);
    record_put(tail, RECORD_TICK, &(struct mark){tick, sim->summary.hash});
}

static enum status begin(struct save_call call, struct state_copy **rest, struct error *error) {
    struct sim *sim = call.sim;
    *rest = NULL;
    if (sim->session && pool_run(&sim->pool, begin_snapshot, &call, error)) {
        state_copy_destroy(call.copy);
        return error->status;
    }
    *rest = call.copy;
    return STATUS_OK;
}

enum status sim_save_begin(struct sim *sim, struct bytes *snapshot, struct state_copy **rest,
                           struct error *error) {
    return begin((struct save_call){.sim = sim, .out = snapshot, .between_ticks = true}, rest,
                 error);
}

void sim_save_continue(struct state_copy **rest, size_t rows) {
    if (!*rest || !state_copy_advance(*rest, rows))
        return;
    state_copy_destroy(*rest);
    *rest = NULL;
}

static enum status save(struct save_call call, struct error *error) {
    struct state_copy *rest = NULL;
    if (begin(call, &rest, error))
        return error->status;
    sim_save_continue(&rest, SIZE_MAX);
    return call.out->failed ? error_no_memory(error) : STATUS_OK;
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
