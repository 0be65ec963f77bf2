/* Making a divergence report: loading both sides' state, and comparing it in order. */
#include "log/divergence.h"

#include "log/compare.h"
#include "record/writer.h"

#include <stdlib.h>

/* In each array of two, index 0 is the recorded run and index 1 the replayed run. */
struct divergence_search {
    struct comparison comparison;
    struct pool *pool;
    struct lead_run runs[2];
    struct state_replica *replicas[2];
    struct bytes buffers[2];
    uint64_t hashes[2];
    const struct record *pair[2];
    struct difference difference;
    const char *errors[2];
    const struct end *const *ends;
    struct error error;
};

static void check(struct divergence_search *search, enum status status) {
    if (status)
        pool_fail_with(search->pool, &search->error);
}

/* Reads the next batch, and returns false once the reader is past `tick`. Damage after the compared
 * ticks is for the caller to report. */
static bool next_up_to(struct divergence_search *search, struct log_reader *reader, int64_t tick,
                       struct log_batch *batch) {
    enum status status = log_reader_next(reader, batch, &search->error);
    if (status != STATUS_DAMAGED)
        check(search, status);
    return !status && !batch->end && batch->mark.tick <= tick;
}

static void apply(struct divergence_search *search, int side, enum record_kind first,
                  enum record_kind last) {
    struct span rest = search->runs[side].records;
    for (struct record record; !record_take(&rest, &record);)
        if (record.kind >= first && record.kind <= last)
            check(search,
                  state_replica_apply(search->replicas[side], &record, NULL, &search->error));
}

static struct lead_run recorded_run(struct log_reader *reader) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    return (struct lead_run){reader, .sources = {preamble->sources.items, preamble->sources.count}};
}

/* The state comes from the tick's own changes, even if it has a keyframe. The tick that a loaded
 * session opens with has only a keyframe. */
static void read_side(struct divergence_search *search, int side) {
    struct log_reader *reader = search->runs[side].reader;
    int64_t tick = search->comparison.divergence->tick;
    int64_t keyframe_tick = 0;
    struct bytes *buffer = &search->buffers[side];
    int64_t first_tick = log_reader_preamble(reader)->header.first_tick;
    check(search, state_replica_create(log_reader_preamble(reader), &search->replicas[side],
                                       &search->error));
    check(search, log_reader_seek(reader, tick - 1, &keyframe_tick, &search->error));
    for (struct log_batch batch; next_up_to(search, reader, tick, &batch);) {
        search->hashes[side] = batch.mark.hash;
        for (const struct record *record = batch.records.items;
             record < batch.records.items + batch.records.count; record++) {
            if (batch.mark.tick == tick && tick >= first_tick)
                bytes_append(buffer, record->whole.data, record->whole.size);
            else
                check(search,
                      state_replica_apply(search->replicas[side], record, NULL, &search->error));
        }
    }
    if (buffer->failed)
        pool_fail_no_memory(search->pool);
    search->runs[side].records = bytes_span(buffer);
    apply(search, side, RECORD_CHANGE, RECORD_CHANGE);
}

static bool found(const struct divergence_search *search) {
    return search->comparison.divergence->differences.count != 0;
}

static void compare_state(struct divergence_search *search) {
    for (int64_t table = 0; table < STATE_REPLICA_TABLE_LIMIT; table++)
        if (table != TABLE_SESSION)
            compare_table(&search->comparison, search->replicas, table);
}

/* Adds a difference in a value that belongs to no entity. */
static void add_values(struct comparison *comparison, const char *label, const struct type *type,
                       const void *recorded, const void *replayed) {
    comparison->entity = NULL;
    comparison->label.size = 0;
    bytes_append_text(&comparison->label, label);
    json_put(&comparison->values[0], type, recorded);
    json_put(&comparison->values[1], type, replayed);
    compare_add(comparison);
}

static void compare_sides(struct divergence_search *search) {
    struct comparison *comparison = &search->comparison;
    const struct span records[2] = {search->runs[0].records, search->runs[1].records};
    compare_state(search);
    compare_kind(comparison, records, RECORD_OP);
    compare_kind(comparison, records, RECORD_PATH);
    compare_kind(comparison, records, RECORD_HEARING);
    /* The remaining comparisons would only repeat a difference that has been found already. */
    if (!found(search))
        compare_table(comparison, search->replicas, TABLE_SESSION);
    if (!found(search))
        compare_kind(comparison, records, RECORD_INTERACTION);
    if (!found(search)) {
        apply(search, 0, RECORD_KEYFRAME, RECORD_SAVED);
        apply(search, 1, RECORD_KEYFRAME, RECORD_SAVED);
        compare_state(search);
        compare_table(comparison, search->replicas, TABLE_SESSION);
    }
    if (!found(search))
        compare_kind(comparison, records, RECORD_INPUT);
    if (!found(search))
        add_values(comparison, "hash", &type_hash, &search->hashes[0], &search->hashes[1]);
}

static void search_runs(void *context) {
    struct divergence_search *search = context;
    read_side(search, 0);
    if (search->runs[1].reader) {
        read_side(search, 1);
    } else {
        check(search, state_replica_create(NULL, &search->replicas[1], &search->error));
        apply(search, 1, RECORD_KEYFRAME, RECORD_CHANGE);
    }
    compare_sides(search);
    leads_find(search->comparison.divergence, search->runs);
}

static void search_states(void *context) {
    struct divergence_search *search = context;
    for (int side = 0; side < 2; side++) {
        read_side(search, side);
        search->runs[side].records = (struct span){0};
    }
    compare_state(search);
    if (!found(search))
        compare_table(&search->comparison, search->replicas, TABLE_SESSION);
}

static void search_records(void *context) {
    struct divergence_search *search = context;
    struct comparison *comparison = &search->comparison;
    compare_records(comparison, search->pair, -1);
    if (found(search))
        return;
    /* They differ only in members that this release does not know. */
    for (int side = 0; side < 2; side++)
        json_put(&comparison->values[side], &type_cbor, &search->pair[side]->body);
    compare_add(comparison);
}

static void add_given_difference(void *context) {
    struct divergence_search *search = context;
    search->comparison.entity = search->difference.entity;
    bytes_append_text(&search->comparison.label, search->difference.field);
    bytes_append_text(&search->comparison.values[0], search->difference.recorded);
    bytes_append_text(&search->comparison.values[1], search->difference.replayed);
    compare_add(&search->comparison);
}

static void search_errors(void *context) {
    struct divergence_search *search = context;
    add_values(&search->comparison, "error", &type_text, &search->errors[0], &search->errors[1]);
}

static void search_ends(void *context) {
    struct divergence_search *search = context;
    const struct end *const *ends = search->ends;
    if (ends[0]->ticks != ends[1]->ticks)
        add_values(&search->comparison, "ticks", &type_int, &ends[0]->ticks, &ends[1]->ticks);
    if (!text_equal(ends[0]->error, ends[1]->error)) {
        add_values(&search->comparison, "error", &type_text, &ends[0]->error, &ends[1]->error);
        leads_find(search->comparison.divergence, search->runs);
    }
}

static enum status run(struct divergence_search *search, void (*work)(void *context), int64_t tick,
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
        state_replica_destroy(search->replicas[side]);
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
    struct divergence_search search = {.runs = {recorded_run(recorded),
                                                {NULL,
                                                 replayed.script,
                                                 replayed.records,
                                                 {replayed.sources.items, replayed.sources.count}}},
                                       .hashes[1] = replayed.hash};
    return run(&search, search_runs, replayed.tick, log_reader_preamble(recorded)->header.tick_rate,
               divergence, error);
}

enum status divergence_of_logs(struct log_reader *a, struct log_reader *b, int64_t tick,
                               struct divergence **divergence, struct error *error) {
    struct divergence_search search = {.runs = {recorded_run(a), recorded_run(b)}};
    return run(&search, search_runs, tick, log_reader_preamble(a)->header.tick_rate, divergence,
               error);
}

enum status divergence_of_states(struct log_reader *a, struct log_reader *b, int64_t tick,
                                 struct divergence **divergence, struct error *error) {
    struct divergence_search search = {.runs = {recorded_run(a), recorded_run(b)}};
    enum status status = run(&search, search_states, tick, log_reader_preamble(a)->header.tick_rate,
                             divergence, error);
    if (*divergence && !(*divergence)->differences.count) {
        divergence_destroy(*divergence);
        *divergence = NULL;
    }
    return status;
}

enum status divergence_of_ends(struct log_reader *a, struct log_reader *b,
                               const struct end *const ends[2], struct divergence **divergence,
                               struct error *error) {
    struct divergence_search search = {.runs = {recorded_run(a), recorded_run(b)}, .ends = ends};
    return run(&search, search_ends, fixed_min(ends[0]->ticks, ends[1]->ticks),
               log_reader_preamble(a)->header.tick_rate, divergence, error);
}

enum status divergence_of_records(const struct record *recorded, const struct record *replayed,
                                  int64_t tick, int64_t tick_rate, struct divergence **divergence,
                                  struct error *error) {
    ENSURE(recorded || replayed);
    struct divergence_search search = {.pair = {recorded, replayed}};
    return run(&search, search_records, tick, tick_rate, divergence, error);
}

enum status divergence_of_field(struct difference difference, int64_t tick, int64_t tick_rate,
                                struct divergence **divergence, struct error *error) {
    struct divergence_search search = {.difference = difference};
    return run(&search, add_given_difference, tick, tick_rate, divergence, error);
}

enum status divergence_of_errors(const char *recorded, const char *replayed, int64_t tick,
                                 int64_t tick_rate, struct divergence **divergence,
                                 struct error *error) {
    struct divergence_search search = {.errors = {recorded, replayed}};
    return run(&search, search_errors, tick, tick_rate, divergence, error);
}

void divergence_destroy(struct divergence *divergence) {
    if (divergence)
        pool_release(&divergence->pool);
    free(divergence);
}
