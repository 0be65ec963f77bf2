/* Where two runs first part: gathering both sides, comparing them in order, and the lead-up. */
#include "log/divergence.h"

#include "base/fixed.h"
#include "base/map.h"
#include "log/compare.h"
#include "log/describe.h"
#include "record/json.h"
#include "record/lines.h"

#include <stdlib.h>
#include <string.h>

/* The pairs are recorded, then replayed. */
struct search {
    struct comparison comparison;
    struct pool *pool;
    struct log_reader *readers[2];
    struct ledger *ledgers[2];
    struct bytes buffers[2];
    struct span records[2]; /* the tick's */
    uint64_t hashes[2];
    LIST_OF(struct source) sources[2];
    const struct record *pair[2];
    struct difference difference;
    const char *errors[2];
    struct map entities; /* that differ */
    bool touched;
    struct error error;
};

static void check(struct search *search, enum status status) {
    if (status)
        pool_fail_with(search->pool, &search->error);
}

/* False once the reader is past `tick`. Damage after the ticks that were compared is not this
 * module's to report. */
static bool next_up_to(struct search *search, struct log_reader *reader, int64_t tick,
                       struct log_batch *batch) {
    enum status status = log_reader_next(reader, batch, &search->error);
    if (status != STATUS_DAMAGED)
        check(search, status);
    return !status && !batch->end && batch->mark.tick <= tick;
}

static void apply(struct search *search, int side, enum record_kind first, enum record_kind last) {
    struct span rest = search->records[side];
    for (struct record record; !record_take(&rest, &record);)
        if (record.kind >= first && record.kind <= last)
            check(search, ledger_apply(search->ledgers[side], &record, NULL, &search->error));
}

/* The state comes from the tick's own changes, even if it has a keyframe. */
static void read_side(struct search *search, int side) {
    struct log_reader *reader = search->readers[side];
    int64_t tick = search->comparison.divergence->tick;
    int64_t keyframe_tick = 0;
    struct bytes *buffer = &search->buffers[side];
    search->sources[side].items = log_reader_preamble(reader)->sources.items;
    search->sources[side].count = log_reader_preamble(reader)->sources.count;
    check(search,
          ledger_create(log_reader_preamble(reader), &search->ledgers[side], &search->error));
    check(search, log_reader_seek(reader, tick - 1, &keyframe_tick, &search->error));
    for (struct log_batch batch; next_up_to(search, reader, tick, &batch);) {
        search->hashes[side] = batch.mark.hash;
        for (const struct record *record = batch.records.items;
             record < batch.records.items + batch.records.count; record++) {
            if (batch.mark.tick == tick)
                bytes_append(buffer, record->whole.data, record->whole.size);
            else
                check(search, ledger_apply(search->ledgers[side], record, NULL, &search->error));
        }
    }
    if (buffer->failed)
        pool_fail_no_memory(search->pool);
    search->records[side] = bytes_span(buffer);
    apply(search, side, RECORD_CHANGE, RECORD_CHANGE);
}

static bool found(const struct search *search) {
    return search->comparison.divergence->differences.count != 0;
}

static void compare_state(struct search *search) {
    for (int64_t table = 0; table < LEDGER_TABLE_LIMIT; table++)
        if (table != TABLE_SESSION)
            compare_table(&search->comparison, search->ledgers, table);
}

static void compare_sides(struct search *search) {
    struct comparison *comparison = &search->comparison;
    compare_state(search);
    compare_kind(comparison, search->records, RECORD_OP);
    compare_kind(comparison, search->records, RECORD_PATH);
    compare_kind(comparison, search->records, RECORD_HEARING);
    /* Each of the rest only repeats what is found before it, if anything is. */
    if (!found(search))
        compare_table(comparison, search->ledgers, TABLE_SESSION);
    if (!found(search))
        compare_kind(comparison, search->records, RECORD_INTERACTION);
    if (!found(search)) {
        apply(search, 0, RECORD_KEYFRAME, RECORD_SAVED);
        apply(search, 1, RECORD_KEYFRAME, RECORD_SAVED);
        compare_state(search);
        compare_table(comparison, search->ledgers, TABLE_SESSION);
    }
    if (!found(search))
        compare_kind(comparison, search->records, RECORD_INPUT);
    if (found(search))
        return;
    comparison->entity = NULL;
    comparison->label.size = 0;
    bytes_append_text(&comparison->label, "hash");
    for (int side = 0; side < 2; side++)
        json_put(&comparison->values[side], &type_hash, &search->hashes[side]);
    compare_add(comparison);
}

static void note_entity(void *context, const char *entity, bool performs) {
    struct search *search = context;
    (void)performs;
    search->touched |= map_get_text(&search->entities, entity) != NULL;
}

static bool input_touches(const struct divergence *divergence, const struct input *input) {
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const char *entity = divergence->differences.items[i].entity;
        if (entity && describe_input_names(input, entity))
            return true;
    }
    return false;
}

static void locate_leads(struct search *search, struct leads *leads, bool ops) {
    for (struct lead *lead = leads->items; lead < leads->items + leads->count; lead++) {
        int64_t *line = ops ? &lead->op.line : &lead->input.line;
        struct source_line written = lines_locate(search->sources[lead->replayed].items,
                                                  search->sources[lead->replayed].count, *line);
        *line = written.line;
        if (written.included && written.file)
            lead->file = pool_copy_text(search->pool, written.file);
    }
}

static void offer_lead(struct search *search, const struct record *record, struct lead lead) {
    struct divergence *divergence = search->comparison.divergence;
    bool is_op = record->kind == RECORD_OP;
    if (!is_op && record->kind != RECORD_INPUT)
        return;
    arena_reset(&search->comparison.arena);
    void *value = is_op ? (void *)&lead.op : (void *)&lead.input;
    check(search, record_get(record, &search->comparison.arena, value, &search->error));
    search->touched = !search->entities.count || input_touches(divergence, &lead.input);
    op_visit_entities(&lead.op, note_entity, search);
    if (!search->touched)
        return;
    struct leads *leads = is_op ? &divergence->ops : &divergence->inputs;
    const struct type *type = record_kinds[record->kind].type;
    if (leads->count == DIVERGENCE_MOST_LEADS) {
        type_free(search->pool, type, is_op ? (void *)&leads->items->op : &leads->items->input);
        memmove(leads->items, leads->items + 1, --leads->count * sizeof lead);
    }
    type_copy(search->pool, type, value, value);
    leads->items[leads->count++] = lead;
}

/* Offers what the second run has at the tick and the first has not, pairing them off in order. */
static void offer_replayed(struct search *search, enum record_kind kind) {
    struct span rest[2] = {search->records[0], search->records[1]};
    struct record records[2];
    while (compare_take(&rest[1], kind, &records[1]))
        if (!compare_take(&rest[0], kind, &records[0]) || !record_equal(&records[0], &records[1]))
            offer_lead(
                search, &records[1],
                (struct lead){.tick = search->comparison.divergence->tick, .replayed = true});
}

static void find_leads(struct search *search) {
    const struct divergence *divergence = search->comparison.divergence;
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const char *entity = divergence->differences.items[i].entity;
        if (entity)
            map_put_text(search->pool, &search->entities, entity, entity);
    }
    check(search, log_reader_rewind(search->readers[0], &search->error));
    for (struct log_batch batch; next_up_to(search, search->readers[0], divergence->tick, &batch);)
        for (size_t i = 0; i < batch.records.count; i++)
            offer_lead(search, &batch.records.items[i], (struct lead){.tick = batch.mark.tick});
    offer_replayed(search, RECORD_INPUT);
    offer_replayed(search, RECORD_OP);
}

static void search_runs(void *context) {
    struct search *search = context;
    read_side(search, 0);
    if (search->readers[1]) {
        read_side(search, 1);
    } else {
        check(search, ledger_create(NULL, &search->ledgers[1], &search->error));
        check(search, ledger_apply_all(search->ledgers[1], search->records[1], &search->error));
    }
    compare_sides(search);
    find_leads(search);
    locate_leads(search, &search->comparison.divergence->inputs, false);
    locate_leads(search, &search->comparison.divergence->ops, true);
}

static void search_records(void *context) {
    struct search *search = context;
    struct comparison *comparison = &search->comparison;
    compare_records(comparison, search->pair, -1);
    if (found(search))
        return;
    /* They differ only in members that this release does not know. */
    for (int side = 0; side < 2; side++)
        json_put(&comparison->values[side], &type_cbor, &search->pair[side]->body);
    compare_add(comparison);
}

static void search_nothing(void *context) {
    struct search *search = context;
    search->comparison.entity = search->difference.entity;
    bytes_append_text(&search->comparison.label, search->difference.field);
    bytes_append_text(&search->comparison.values[0], search->difference.recorded);
    bytes_append_text(&search->comparison.values[1], search->difference.replayed);
    compare_add(&search->comparison);
}

static void search_errors(void *context) {
    struct search *search = context;
    struct comparison *comparison = &search->comparison;
    comparison->entity = NULL;
    comparison->label.size = 0;
    bytes_append_text(&comparison->label, "error");
    for (int side = 0; side < 2; side++)
        if (search->errors[side])
            json_put_text(&comparison->values[side], search->errors[side]);
        else
            bytes_append_text(&comparison->values[side], "null");
    compare_add(comparison);
}

static enum status run(struct search *search, void (*work)(void *context), int64_t tick,
                       int64_t tick_rate, struct divergence **result, struct error *error) {
    struct divergence *divergence = calloc(1, sizeof *divergence);
    *result = NULL;
    if (!divergence)
        return error_no_memory(error);
    divergence->tick = tick;
    divergence->at_us = tick_start_us(tick, tick_rate);
    search->comparison.divergence = divergence;
    search->pool = search->comparison.arena.pool = &divergence->pool;
    enum status status = pool_run(search->pool, work, search, error);
    compare_release(&search->comparison);
    for (int side = 0; side < 2; side++) {
        ledger_destroy(search->ledgers[side]);
        bytes_release(&search->buffers[side]);
    }
    if (status)
        divergence_destroy(divergence);
    else
        *result = divergence;
    return status;
}

enum status divergence_of_replay(struct log_reader *recorded, struct replayed_tick replayed,
                                 struct divergence **divergence, struct error *error) {
    struct search search = {.readers[0] = recorded,
                            .records[1] = replayed.records,
                            .hashes[1] = replayed.hash,
                            .sources[1] = {replayed.sources.items, replayed.sources.count}};
    return run(&search, search_runs, replayed.tick, log_reader_preamble(recorded)->header.tick_rate,
               divergence, error);
}

enum status divergence_of_logs(struct log_reader *a, struct log_reader *b, int64_t tick,
                               struct divergence **divergence, struct error *error) {
    struct search search = {.readers = {a, b}};
    return run(&search, search_runs, tick, log_reader_preamble(a)->header.tick_rate, divergence,
               error);
}

enum status divergence_of_records(const struct record *recorded, const struct record *replayed,
                                  int64_t tick, int64_t tick_rate, struct divergence **divergence,
                                  struct error *error) {
    ENSURE(recorded || replayed);
    struct search search = {.pair = {recorded, replayed}};
    return run(&search, search_records, tick, tick_rate, divergence, error);
}

enum status divergence_of_field(struct difference difference, int64_t tick, int64_t tick_rate,
                                struct divergence **divergence, struct error *error) {
    struct search search = {.difference = difference};
    return run(&search, search_nothing, tick, tick_rate, divergence, error);
}

enum status divergence_of_errors(const char *recorded, const char *replayed, int64_t tick,
                                 int64_t tick_rate, struct divergence **divergence,
                                 struct error *error) {
    struct search search = {.errors = {recorded, replayed}};
    return run(&search, search_errors, tick, tick_rate, divergence, error);
}

void divergence_destroy(struct divergence *divergence) {
    if (divergence)
        pool_release(&divergence->pool);
    free(divergence);
}
