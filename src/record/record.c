/* Writes and reads the [kind, struct] pair of a record. */
#include "record/record.h"

const struct record_about record_kinds[RECORD_KIND_COUNT] = {
#define RECORD(number, NAME, name, type, source) [number] = {name, &(type), source},
#include "record/expand.inl"
};

struct span record_put(struct bytes *out, enum record_kind kind, const void *value) {
    size_t start = out->size;
    codec_put_array(out, 2);
    codec_put_number(out, kind);
    size_t end = codec_put(out, record_kinds[kind].type, value);
    return out->failed ? (struct span){0} : (struct span){out->data + start, end - start};
}

enum codec_result record_take(struct span *in, struct record *record) {
    struct span before = *in;
    enum codec_result result = codec_take_pair(in, &record->kind, &record->body);
    record->whole = (struct span){before.data, before.size - in->size};
    return result;
}

enum status record_get(const struct record *record, struct arena *arena, void *value,
                       struct error *error) {
    ENSURE(record->kind < RECORD_KIND_COUNT);
    return codec_get(record->body, record_kinds[record->kind].type, arena, value, error);
}

struct span record_substance(const struct record *record) {
    struct span body = record->body;
    struct span rest = body;
    if (codec_enter_map(&rest))
        return body;
    size_t left = rest.size;
    uint64_t key = 0;
    struct span item;
    while (!codec_take_entry(&rest, &key, &item) && key < FIRST_NOTE_KEY)
        left = rest.size;
    return (struct span){body.data, body.size - left};
}

bool record_equal(const struct record *a, const struct record *b) {
    return a->kind == b->kind &&
           (span_equal(a->body, b->body) || span_equal(record_substance(a), record_substance(b)));
}
