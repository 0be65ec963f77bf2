/* Records reels, and plays them. */
#include "render/reel.h"

#include "runtime/sessions.h"
#include "support/scratch.h"

#include <stdlib.h>

/* A log does not have the outcomes that the renderer was fed, so each end stands for one. */
static void add_outcome(struct bytes *feed, const struct record *record, struct arena *arena) {
    static const char *const actors[] = {NULL, "ann", "bob"};
    struct interaction_update update;
    struct error error;
    REQUIRE_OK(record_get(record, arena, &update, &error), error);
    if (update.end_us.set)
        record_put(feed, RECORD_OUTCOME,
                   &(struct outcome_cue){.at_us = update.end_us.value,
                                         .actor = actors[update.id % 3],
                                         .interaction = update.id});
}

static void add_record(struct reel *reel, int64_t tick, const struct record *record,
                       struct arena *arena) {
    union record_value value;
    struct error error;
    if (record->kind == RECORD_INTERACTION)
        add_outcome(&reel->ticks[tick].feed, record, arena);
    if (record->kind == RECORD_OP || record->kind == RECORD_INPUT ||
        record->kind == RECORD_KEYFRAME)
        bytes_append(&reel->ticks[tick].feed, record->whole.data, record->whole.size);
    if (record->kind != RECORD_ARRIVAL && record->kind != RECORD_FREEZE)
        return;
    REQUIRE_OK(record_get(record, arena, &value, &error), error);
    ENSURE(reel->freeze_count < COUNT_OF(reel->freezes));
    if (record->kind == RECORD_ARRIVAL)
        reel->ticks[value.arrival.tick].at_us = value.arrival.at_us;
    else
        reel->freezes[reel->freeze_count++] = value.freeze;
}

struct reel reel_record(const struct content *content, int64_t most_ticks) {
    struct maybe_int whole = session_ticks_for(content, content->duration_us);
    struct reel reel = {.content = content,
                        .count = whole.set ? fixed_min(whole.value, most_ticks) : most_ticks};
    struct bytes log = sessions_record(content, (struct session_def){.mode = SESSION_SINGLE,
                                                                     .ticks = SOME_INT(reel.count),
                                                                     .no_audio = true});
    struct log_reader *reader = sessions_open(&log);
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct error error;
    reel.ticks = calloc((size_t)reel.count + 1, sizeof *reel.ticks);
    ENSURE(reel.ticks);
    for (int64_t tick = 0; tick <= reel.count; tick++)
        reel.ticks[tick].at_us = tick_start_us(tick, content->tick_rate);
    for (struct log_batch batch = {0}; !batch.end;) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        for (size_t i = 0; i < batch.records.count; i++)
            add_record(&reel, batch.end ? reel.count : batch.mark.tick, &batch.records.items[i],
                       &arena);
    }
    pool_release(&pool);
    log_reader_destroy(reader);
    bytes_release(&log);
    return reel;
}

void reel_release(struct reel *reel) {
    for (int64_t tick = 0; tick <= reel->count; tick++)
        bytes_release(&reel->ticks[tick].feed);
    free(reel->ticks);
}

static struct render_def def_of(struct deck *deck) {
    return (struct render_def){deck->content, deck->content->seed, &deck->records, &deck->feedback};
}

void deck_start(struct deck *deck) {
    deck->content = deck->reel->content;
    struct render_def def = def_of(deck);
    REQUIRE_OK(render_create(&def, &deck->render, &deck->error), deck->error);
}

void deck_release(struct deck *deck) {
    render_destroy(deck->render);
    bytes_release(&deck->shown);
    bytes_release(&deck->records);
    bytes_release(&deck->feedback);
}

static bool collect(struct deck *deck, enum status status) {
    struct span rest = bytes_span(&deck->records);
    for (struct record record; !record_take(&rest, &record);)
        if (record_source_of(record.kind) == RECORD_OF_RENDERER)
            bytes_append(&deck->shown, record.whole.data, record.whole.size);
    deck->records.size = 0;
    return status == STATUS_OK;
}

static bool give(struct deck *deck, int64_t tick, int64_t before_us) {
    const struct reel *reel = deck->reel;
    enum status status = STATUS_OK;
    for (; !status && deck->submitted < fixed_min(tick, reel->count); deck->submitted++) {
        const struct reel_tick *next = &reel->ticks[deck->submitted];
        status = render_submit(deck->render, (struct arrival){deck->submitted, next->at_us},
                               bytes_span(&next->feed), &deck->error);
    }
    while (!status && deck->frozen < reel->freeze_count &&
           reel->freezes[deck->frozen].at_us < before_us)
        status = render_freeze(deck->render, reel->freezes[deck->frozen++], &deck->error);
    return collect(deck, status);
}

bool deck_give(struct deck *deck, int64_t tick) {
    return give(deck, tick, tick_start_us(tick, deck->content->tick_rate));
}

bool deck_play(struct deck *deck, int64_t until_us) {
    int64_t tick = deck->submitted;
    while (tick < deck->reel->count && deck->reel->ticks[tick].at_us < until_us)
        tick++;
    return give(deck, tick, until_us) &&
           collect(deck, render_advance(deck->render, until_us, &deck->error));
}

bool deck_finish(struct deck *deck) {
    struct arrival end = {deck->reel->count, deck->reel->ticks[deck->reel->count].at_us};
    return give(deck, end.tick, NEVER_US) &&
           collect(deck, render_finish(deck->render, end, (struct span){0}, &deck->error));
}

struct bytes deck_save(struct deck *deck) {
    struct bytes state = {0};
    REQUIRE(collect(deck, render_save(deck->render, &state, &deck->error)), "%s",
            deck->error.message);
    return state;
}

enum status deck_restore(struct deck *deck, struct span state) {
    struct render_def def = def_of(deck);
    struct render *restored = NULL;
    enum status status = render_restore(&def, state, &restored, &deck->error);
    if (!status) {
        render_destroy(deck->render);
        deck->render = restored;
    }
    return status;
}

void deck_round_trip(struct deck *deck) {
    long long now_us = render_clock(deck->render).now_us;
    struct bytes state = deck_save(deck);
    REQUIRE(!deck_restore(deck, bytes_span(&state)), "at %lld us: %s", now_us, deck->error.message);
    REQUIRE(!deck->records.size, "a restore wrote a record");
    struct bytes again = deck_save(deck);
    REQUIRE(span_equal(bytes_span(&state), bytes_span(&again)),
            "at %lld us, a restored renderer saves other bytes", now_us);
    bytes_release(&state);
    bytes_release(&again);
}

void deck_require_same_output(const struct deck *a, const struct deck *b) {
    struct span left = bytes_span(&a->shown);
    struct span right = bytes_span(&b->shown);
    struct record one;
    struct record other;
    for (int i = 0; !record_take(&left, &one); i++)
        REQUIRE(!record_take(&right, &other) && span_equal(one.whole, other.whole),
                "record %d, a %s, differs", i, record_kinds[one.kind].name);
    REQUIRE(!right.size, "there are more records");
    REQUIRE(span_equal(bytes_span(&a->feedback), bytes_span(&b->feedback)), "the resyncs differ");
}
