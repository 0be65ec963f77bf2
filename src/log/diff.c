/* Two recordings are compared by their records. Hashes need not agree between sessions of different
 * seeds or content. A tick in which nothing happened may have a mark in one log and none in the
 * other. */
#include "log/divergence.h"

#include "base/decimal.h"
#include "base/hash.h"

#include <inttypes.h>
#include <string.h>

/* The part of two recordings that is compared. */
struct diff_window {
    bool partial; /* one of them was loaded; otherwise the window has no end */
    int64_t first_tick, last_tick, from_us, to_us;
};

struct diff_side {
    struct log_reader *reader;
    const struct diff_window *window;
    struct log_batch batch;
    int64_t tick;  /* of the batch; INT64_MAX once there are no more */
    int64_t ticks; /* in all; INT64_MAX until that is known */
    uint64_t inputs_hash, drift_hash;
    uint64_t content_hash;  /* in force */
    bool shown_past_window; /* the renderer's records have passed the window's end */
    struct arena arena;
    struct error damage;
};

bool diff_is_decision(uint64_t kind) {
    return kind == RECORD_CHANGE || kind == RECORD_OP || kind == RECORD_PATH ||
           kind == RECORD_HEARING || kind == RECORD_INTERACTION;
}

static bool is_drift(uint64_t kind) {
    return kind == RECORD_TIMING || kind == RECORD_SKIP || kind == RECORD_EPISODE;
}

static bool is_keyframe(uint64_t kind) {
    return kind == RECORD_KEYFRAME;
}

static bool is_reload(uint64_t kind) {
    return kind == RECORD_RELOAD;
}

static bool is_saved(uint64_t kind) {
    return kind == RECORD_SAVED;
}

/* The renderer's records may lie before or after their tick, so their own times say whether they
 * are in the window. A skip or a withdrawal has no time, and shows in the timings around it. */
static enum status is_in_window(struct diff_side *side, const struct record *record, bool *inside,
                                struct error *error) {
    union record_value value;
    *inside = !side->window->partial;
    if (*inside || record->kind == RECORD_SKIP)
        return STATUS_OK;
    arena_reset(&side->arena);
    if (record_get(record, &side->arena, &value, error))
        return error->status;
    bool is_timing = record->kind == RECORD_TIMING;
    struct maybe_int at_us = is_timing ? value.timing.end_us : value.episode.end_us;
    if (!at_us.set)
        at_us = is_timing ? value.timing.start_us : SOME_INT(value.episode.start_us);
    side->shown_past_window |= at_us.set && at_us.value >= side->window->to_us;
    *inside = at_us.set && at_us.value >= side->window->from_us && !side->shown_past_window;
    return STATUS_OK;
}

static enum status hash_asides(struct diff_side *side, struct error *error) {
    bool has_tick = side->tick >= side->window->first_tick && side->tick <= side->window->last_tick;
    for (size_t i = 0; i < side->batch.records.count; i++) {
        const struct record *record = &side->batch.records.items[i];
        struct span substance = record_substance(record);
        bool counts = false;
        if (record->kind == RECORD_INPUT && has_tick)
            side->inputs_hash = hash_bytes(hash_number(side->inputs_hash, (uint64_t)side->tick),
                                           substance.data, substance.size);
        if (is_drift(record->kind) && is_in_window(side, record, &counts, error))
            return error->status;
        if (counts)
            side->drift_hash = hash_bytes(side->drift_hash, substance.data, substance.size);
    }
    return STATUS_OK;
}

static enum status advance(struct diff_side *side, struct error *error) {
    enum status status = log_reader_next(side->reader, &side->batch, &side->damage);
    if (status && status != STATUS_DAMAGED) {
        *error = side->damage;
        return status;
    }
    if (status || side->batch.end)
        side->ticks = status ? side->tick + 1 : side->batch.end->ticks;
    side->tick = status || side->batch.end ? INT64_MAX : side->batch.mark.tick;
    return status ? STATUS_OK : hash_asides(side, error);
}

static const struct record *next_among(const struct log_batch *batch, size_t *place,
                                       bool (*wanted)(uint64_t kind)) {
    while (*place < batch->records.count)
        if (wanted(batch->records.items[(*place)++].kind))
            return &batch->records.items[*place - 1];
    return NULL;
}

static bool records_differ(const struct log_batch *a, const struct log_batch *b,
                           bool (*wanted)(uint64_t kind)) {
    for (size_t places[2] = {0};;) {
        const struct record *from_a = next_among(a, &places[0], wanted);
        const struct record *from_b = next_among(b, &places[1], wanted);
        if (!from_a || !from_b)
            return from_a != from_b;
        if (!record_equal(from_a, from_b))
            return true;
    }
}

static bool tick_differs(const struct diff_side sides[2], int64_t tick, bool hashes_count) {
    const struct log_batch quiet = {0};
    const struct log_batch *a = sides[0].tick == tick ? &sides[0].batch : &quiet;
    const struct log_batch *b = sides[1].tick == tick ? &sides[1].batch : &quiet;
    /* A reload may write the same changes in other records, which does not change the hash. */
    if (a != &quiet && b != &quiet && a->mark.hash == b->mark.hash &&
        (next_among(a, &(size_t){0}, is_reload) || next_among(b, &(size_t){0}, is_reload)))
        return false;
    if (records_differ(a, b, diff_is_decision))
        return true;
    if (a == &quiet || b == &quiet)
        return false;
    bool both_saved =
        next_among(a, &(size_t){0}, is_keyframe) && next_among(b, &(size_t){0}, is_keyframe);
    return (hashes_count && a->mark.hash != b->mark.hash) ||
           (both_saved && records_differ(a, b, is_saved));
}

static enum status differ_in(const char *field, int64_t a, int64_t b, int64_t tick_rate,
                             struct diff *diff, struct error *error) {
    char texts[2][DECIMAL_TEXT_SIZE];
    struct difference difference = {NULL, field, decimal_format(a, 0, texts[0]),
                                    decimal_format(b, 0, texts[1])};
    return divergence_of_field(difference, diff->first_tick, tick_rate, &diff->divergence, error);
}

/* A message begins with its file and line, which an edit may move. */
static const char *cause_of(const struct end *end) {
    const char *after_file = end->error && end->file && end->line ? strstr(end->error, ": ") : NULL;
    return after_file ? after_file : end->error;
}

static bool fail_alike(const struct end *a, const struct end *b) {
    return text_equal(a->error, b->error) || text_equal(cause_of(a), cause_of(b));
}

static enum status follow_reload(struct diff_side *side, struct error *error) {
    const struct record *record = next_among(&side->batch, &(size_t){0}, is_reload);
    struct reload reload;
    if (!record)
        return STATUS_OK;
    if (record_get(record, &side->arena, &reload, error))
        return error->status;
    side->content_hash = reload.content_hash;
    return STATUS_OK;
}

static void compare_content(const struct diff_side sides[2], struct diff *diff) {
    if (sides[0].content_hash == sides[1].content_hash)
        return;
    diff->asides[DIFF_CONTENT] = true;
    for (int i = 0; i < 2; i++)
        diff->reloads_differ |=
            sides[i].content_hash != log_reader_preamble(sides[i].reader)->header.content_hash;
}

/* Stops at the first tick that differs, or where either recording ends. */
static enum status compare_ticks(struct diff_side sides[2], struct diff *diff,
                                 struct error *error) {
    for (int64_t tick = -1;;) {
        for (int i = 0; i < 2; i++)
            if (sides[i].tick == tick && advance(&sides[i], error))
                return error->status;
        int64_t end_tick = fixed_min(sides[0].ticks, sides[1].ticks);
        tick = fixed_min(fixed_min(sides[0].tick, sides[1].tick), end_tick);
        diff->ticks = fixed_max(tick - diff->first_tick, 0);
        /* The quiet ticks before this one have the content that it has not yet replaced. */
        if (tick > diff->first_tick || tick == end_tick)
            compare_content(sides, diff);
        if (tick == end_tick)
            return STATUS_OK;
        for (int i = 0; i < 2; i++)
            if (sides[i].tick == tick && follow_reload(&sides[i], error))
                return error->status;
        if (tick < diff->first_tick)
            continue;
        compare_content(sides, diff);
        if (tick_differs(sides, tick, !diff->asides[DIFF_SEED] && !diff->asides[DIFF_CONTENT]))
            return divergence_of_logs(sides[0].reader, sides[1].reader, tick, &diff->divergence,
                                      error);
    }
}

/* Returns whether a session failed in a tick that the other completed, or failed in otherwise. */
static bool fails_alone(const struct end *end, const struct end *other) {
    if (!end_is_early(end) || end->ticks > other->ticks)
        return false;
    return end->ticks < other->ticks || (end_is_early(other) && !fail_alike(end, other));
}

static bool ends_differ(const struct end *a, const struct end *b,
                        const struct diff_window *window) {
    if (!window->partial)
        return a->ticks != b->ticks || !fail_alike(a, b);
    return fails_alone(a, b) || fails_alone(b, a);
}

static enum status compare_ends(struct diff_side sides[2], struct diff *diff, struct error *error) {
    const struct diff_window *window = sides[0].window;
    struct log_extent extents[2];
    for (int i = 0; i < 2; i++)
        if (sides[i].damage.status ||
            (log_reader_extent(sides[i].reader, &extents[i], error) && !extents[i].end))
            return sides[i].damage.status ? STATUS_OK : error->status;
    const struct end *const ends[2] = {extents[0].end, extents[1].end};
    if (ends_differ(ends[0], ends[1], window))
        return divergence_of_ends(sides[0].reader, sides[1].reader, ends, &diff->divergence, error);
    for (int i = 0; i < 2; i++)
        while (sides[i].tick != INT64_MAX && !sides[i].shown_past_window)
            if (advance(&sides[i], error))
                return error->status;
    diff->asides[DIFF_INPUTS] = sides[0].inputs_hash != sides[1].inputs_hash;
    diff->asides[DIFF_DRIFT] = sides[0].drift_hash != sides[1].drift_hash;
    return STATUS_OK;
}

/* Sets the window to the ticks that both recordings have. */
static enum status narrow(const struct diff_side sides[2], struct diff_window *window,
                          struct error *error) {
    int64_t tick_rate = log_reader_preamble(sides[0].reader)->header.tick_rate;
    for (int i = 0; i < 2; i++) {
        struct log_extent extent;
        struct error damage = {0};
        if (log_reader_extent(sides[i].reader, &extent, &damage) &&
            (damage.status != STATUS_DAMAGED || extent.ticks < window->first_tick))
            return error_copy(error, &damage);
        if (extent.ticks < window->first_tick)
            return error_set(error, STATUS_BAD_INPUT,
                             "they have no tick in common: %s ends before tick %" PRId64
                             ", and %s starts at tick %" PRId64,
                             log_reader_name(sides[i].reader), extent.ticks,
                             log_reader_name(sides[!i].reader), window->first_tick);
        window->last_tick = fixed_min(window->last_tick, extent.ticks - 1);
    }
    window->from_us = tick_start_us(window->first_tick, tick_rate);
    window->to_us = tick_start_us(window->last_tick + 1, tick_rate);
    return STATUS_OK;
}

static enum status compare(struct diff_side sides[2], struct diff_window *window, struct diff *diff,
                           struct error *error) {
    struct log_reader *a = sides[0].reader;
    struct log_reader *b = sides[1].reader;
    if (window->partial &&
        (narrow(sides, window, error) ||
         divergence_of_states(a, b, window->first_tick - 1, &diff->divergence, error) ||
         log_reader_rewind(a, error) || log_reader_rewind(b, error)))
        return error->status;
    if (diff->divergence) {
        compare_content(sides, diff);
        return STATUS_OK;
    }
    if (compare_ticks(sides, diff, error))
        return error->status;
    return diff->divergence ? STATUS_OK : compare_ends(sides, diff, error);
}

enum status diff_logs(struct log_reader *a, struct log_reader *b, struct diff *diff,
                      struct error *error) {
    const struct header *first = &log_reader_preamble(a)->header;
    const struct header *second = &log_reader_preamble(b)->header;
    *diff = (struct diff){.first_tick = fixed_max(first->first_tick, second->first_tick)};
    struct diff_window window = {diff->first_tick > 0, diff->first_tick, INT64_MAX, 0, NEVER_US};
    struct pool pool = {0};
    struct diff_side sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = (struct diff_side){.reader = i ? b : a,
                                      .window = &window,
                                      .tick = -1,
                                      .ticks = INT64_MAX,
                                      .content_hash = (i ? second : first)->content_hash,
                                      .arena.pool = &pool};
    diff->asides[DIFF_SEED] = first->seed != second->seed;
    diff->asides[DIFF_BEHAVIOUR] =
        first->sequencer != second->sequencer || first->paths != second->paths ||
        first->hearing != second->hearing || first->renderer != second->renderer;
    enum status status = STATUS_OK;
    if (first->tick_rate == second->tick_rate) {
        status = compare(sides, &window, diff, error);
    } else {
        compare_content(sides, diff);
        status = differ_in("tick_rate", first->tick_rate, second->tick_rate, first->tick_rate, diff,
                           error);
    }
    pool_release(&pool);
    for (int i = 0; i < 2 && !status; i++) {
        struct log_extent extent;
        status = log_reader_extent(sides[i].reader, &extent, error);
    }
    return status;
}
