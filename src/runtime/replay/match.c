/* Comparing records one by one, and scenes as sets. */
#include "runtime/replay/match.h"

#include "base/hash.h"

#include <string.h>

bool match_take(struct span *in, bool (*wanted)(uint64_t kind), struct record *record) {
    while (!record_take(in, record))
        if (wanted(record->kind))
            return true;
    return false;
}

/* Takes the next wanted record from `replayed`, and returns whether it equals `recorded`. Nearly
 * always the next bytes are identical, so that is tried first. */
static bool take_same(struct span *replayed, bool (*wanted)(uint64_t kind),
                      const struct record *recorded) {
    size_t size = recorded->whole.size;
    struct record record;
    if (!replayed->data || replayed->size < size ||
        memcmp(replayed->data, recorded->whole.data, size) != 0)
        return match_take(replayed, wanted, &record) && record_equal(recorded, &record);
    *replayed = (struct span){replayed->data + size, replayed->size - size};
    return true;
}

bool match_batch(const struct log_batch *batch, struct span replayed,
                 bool (*wanted)(uint64_t kind)) {
    struct record extra;
    for (size_t i = 0; batch && i < batch->records.count; i++)
        if (wanted(batch->records.items[i].kind) &&
            !take_same(&replayed, wanted, &batch->records.items[i]))
            return false;
    return !match_take(&replayed, wanted, &extra);
}

static void keep_rest(struct bytes *bytes, struct span rest) {
    if (rest.size)
        memmove(bytes->data, rest.data, rest.size);
    bytes->size = rest.size;
}

/* Takes the recaps at the front, and returns a hash of them that ignores their order. */
static uint64_t take_recaps(struct span *records) {
    uint64_t sum = 0;
    struct record record;
    for (struct span rest = *records; !record_take(&rest, &record) && record.kind == RECORD_RECAP;
         *records = rest)
        sum += hash_bytes(0, record.whole.data, record.whole.size);
    return sum;
}

/* Skips the rest of a scene on both sides, if those have the same cues. Their order depends on when
 * the renderer forgets absent entities, which is no behaviour. */
static bool skip_same_scene(struct span *recorded, struct span *replayed) {
    struct span rests[] = {*recorded, *replayed};
    if (take_recaps(&rests[0]) != take_recaps(&rests[1]) || rests[0].size == recorded->size)
        return false;
    *recorded = rests[0];
    *replayed = rests[1];
    return true;
}

bool match_drift(struct bytes *recorded_bytes, struct bytes *replayed_bytes,
                 bool (*wanted)(uint64_t kind), bool whole, struct record_pair *pair) {
    struct span recorded = bytes_span(recorded_bytes);
    struct span replayed = bytes_span(replayed_bytes);
    for (;;) {
        struct span recorded_rest = recorded;
        struct span replayed_rest = replayed;
        pair->has_recorded = !record_take(&recorded_rest, &pair->recorded);
        pair->has_replayed =
            (pair->has_recorded || whole) && match_take(&replayed_rest, wanted, &pair->replayed);
        bool has_both = pair->has_recorded && pair->has_replayed;
        bool differs = has_both ? !record_equal(&pair->recorded, &pair->replayed)
                                : whole && (pair->has_recorded || pair->has_replayed);
        if (differs && skip_same_scene(&recorded, &replayed))
            continue;
        if (differs)
            return false;
        if (!has_both)
            break;
        recorded = recorded_rest;
        replayed = replayed_rest;
    }
    keep_rest(recorded_bytes, recorded);
    keep_rest(replayed_bytes, replayed);
    return true;
}
