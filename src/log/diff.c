/* Two recordings are compared by their records. Hashes need not agree between sessions of different
 * seeds or content. A tick in which nothing happened may have a mark in one log and none in the
 * other. */
#include "log/divergence.h"

#include "base/decimal.h"
#include "base/hash.h"

#include <string.h>

struct diff_side {
    struct log_reader *reader;
    struct log_batch batch;
    int64_t tick;  /* of the batch; INT64_MAX once there are no more */
    int64_t ticks; /* in all; INT64_MAX until that is known */
    uint64_t inputs_hash, drift_hash;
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

static bool is_saved(uint64_t kind) {
    return kind == RECORD_SAVED;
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
    for (size_t i = 0; !status && i < side->batch.records.count; i++) {
        const struct record *record = &side->batch.records.items[i];
        struct span substance = record_substance(record);
        if (record->kind == RECORD_INPUT)
            side->inputs_hash = hash_bytes(hash_number(side->inputs_hash, (uint64_t)side->tick),
                                           substance.data, substance.size);
        else if (is_drift(record->kind))
            side->drift_hash = hash_bytes(side->drift_hash, substance.data, substance.size);
    }
    return STATUS_OK;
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
    return divergence_of_field(difference, diff->ticks, tick_rate, &diff->divergence, error);
}

/* A message begins with its file and line, which an edit may move. */
static const char *cause_of(const struct end *end) {
    const char *after_file = end->error && end->file && end->line ? strstr(end->error, ": ") : NULL;
    return after_file ? after_file : end->error;
}

static bool fail_alike(const struct end *a, const struct end *b) {
    return text_equal(a->error, b->error) || text_equal(cause_of(a), cause_of(b));
}

static enum status compare_ticks(struct diff_side sides[2], struct diff *diff,
                                 struct error *error) {
    bool hashes_count = !diff->asides[DIFF_SEED] && !diff->asides[DIFF_CONTENT];
    for (int64_t tick = -1;;) {
        for (int i = 0; i < 2; i++)
            if (sides[i].tick == tick && advance(&sides[i], error))
                return error->status;
        tick = fixed_min(sides[0].tick, sides[1].tick);
        diff->ticks = fixed_min(sides[0].ticks, sides[1].ticks);
        if (tick >= diff->ticks)
            break;
        diff->ticks = tick;
        if (tick_differs(sides, tick, hashes_count))
            return divergence_of_logs(sides[0].reader, sides[1].reader, tick, &diff->divergence,
                                      error);
    }
    struct log_extent extents[2];
    for (int i = 0; i < 2; i++)
        if (sides[i].damage.status ||
            (log_reader_extent(sides[i].reader, &extents[i], error) && !extents[i].end))
            return sides[i].damage.status ? STATUS_OK : error->status;
    const struct end *const ends[2] = {extents[0].end, extents[1].end};
    if (ends[0]->ticks != ends[1]->ticks || !fail_alike(ends[0], ends[1]))
        return divergence_of_ends(sides[0].reader, sides[1].reader, ends, &diff->divergence, error);
    diff->asides[DIFF_INPUTS] = sides[0].inputs_hash != sides[1].inputs_hash;
    diff->asides[DIFF_DRIFT] = sides[0].drift_hash != sides[1].drift_hash;
    return STATUS_OK;
}

enum status diff_logs(struct log_reader *a, struct log_reader *b, struct diff *diff,
                      struct error *error) {
    const struct header *first = &log_reader_preamble(a)->header;
    const struct header *second = &log_reader_preamble(b)->header;
    struct diff_side sides[2] = {{.reader = a, .tick = -1, .ticks = INT64_MAX},
                                 {.reader = b, .tick = -1, .ticks = INT64_MAX}};
    *diff = (struct diff){0};
    diff->asides[DIFF_SEED] = first->seed != second->seed;
    diff->asides[DIFF_CONTENT] = first->content_hash != second->content_hash;
    diff->asides[DIFF_BEHAVIOUR] =
        first->sequencer != second->sequencer || first->paths != second->paths ||
        first->hearing != second->hearing || first->renderer != second->renderer;
    enum status status = first->tick_rate == second->tick_rate
                             ? compare_ticks(sides, diff, error)
                             : differ_in("tick_rate", first->tick_rate, second->tick_rate,
                                         first->tick_rate, diff, error);
    for (int i = 0; i < 2 && !status; i++) {
        struct log_extent extent;
        status = log_reader_extent(sides[i].reader, &extent, error);
    }
    return status;
}
