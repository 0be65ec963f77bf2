/* Writes records to the log, and copies those that the renderer needs to its feed. */
#include "sim/state/state.h"

int64_t emit_number(struct sim *sim, enum field_id counter, int64_t count) {
    journal_set_int(&sim->journal, sim->session, counter, count + 1);
    return count + 1;
}

void emit_answer(struct sim *sim, enum record_kind kind, const void *answer) {
    struct span hashed = record_put(sim->tick->log, kind, answer);
    sim->digest = hash_bytes(sim->digest, hashed.data, hashed.size);
}

static void feed_from(struct sim *sim, size_t start) {
    const struct bytes *log = sim->tick->log;
    if (!log->failed)
        bytes_append(sim->tick->feed, log->data + start, log->size - start);
}

void emit_op(struct sim *sim, struct op *op) {
    op->id = emit_number(sim, FIELD_SESSION_OPS, sim->counts->ops);
    if (!op->early)
        op->stamp_us = sim->now_us;
    size_t start = sim->tick->log->size;
    emit_answer(sim, RECORD_OP, op);
    feed_from(sim, start);
}

struct input sim_input_record(const struct sim_input *input) {
    const struct command *command = input->command;
    return (struct input){.origin = input->origin,
                          .kind = command->name,
                          .command = command->json,
                          .dump = command->kind == COMMAND_DUMP ? command->text : NULL,
                          .line = command->line};
}

void emit_input(struct sim *sim, const struct sim_input *input) {
    struct input record = sim_input_record(input);
    size_t start = sim->tick->log->size;
    record_put(sim->tick->log, RECORD_INPUT, &record);
    sim->inputs_emitted++;
    sim->inputs++;
    if (record.dump || record.origin == ORIGIN_RENDERER)
        feed_from(sim, start);
}
