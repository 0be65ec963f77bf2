/* Decoding a batch's records, a piece at a time, and handing each to its derivation. An operation
 * whose number does not rise is dropped. */
#include "store/derive.h"

enum { STAGE_SIZE = 8 << 20, PIECE_RECORDS = 4096 };

/* Most cues are moves, whose points are not worth decoding. A cue's kind is its first entry, and a
 * number below 24 is its own encoding. */
static bool cue_gives_rows(struct span body) {
    uint64_t key = 0;
    struct span kind;
    if (codec_enter_map(&body) || codec_take_entry(&body, &key, &kind) || key || kind.size != 1)
        return false;
    return *kind.data == CUE_SOUND || *kind.data == CUE_CLIP || *kind.data == CUE_CLIP_END;
}

static bool gives_rows(const struct record *record) {
    return record->kind < RECORD_KIND_COUNT && derivations[record->kind] &&
           (record->kind != RECORD_CUE || cue_gives_rows(record->body));
}

struct decoded_record {
    struct decoded_record *next;
    enum record_kind kind;
    void *value;
};

/* Decodes the next piece of the batch, from record `*next` on. This frees the previous piece. */
static enum status decode(struct deriver *deriver, const struct log_batch *batch, size_t *next,
                          struct decoded_record **tail, struct error *error) {
    deriver->arena.pool = &deriver->pool;
    arena_reset(&deriver->arena);
    *tail = NULL;
    for (size_t count = 0; *next < batch->records.count && count < PIECE_RECORDS;) {
        const struct record *record = &batch->records.items[(*next)++];
        if (!gives_rows(record))
            continue;
        struct decoded_record *decoded = arena_try_alloc(&deriver->arena, 1, sizeof *decoded);
        void *value = arena_try_alloc(&deriver->arena, 1, record_kinds[record->kind].type->size);
        if (!decoded || !value)
            return error_no_memory(error);
        if (record_get(record, &deriver->arena, value, error))
            return error->status;
        *decoded = (struct decoded_record){.kind = (enum record_kind)record->kind, .value = value};
        *tail = decoded;
        tail = &decoded->next;
        count++;
    }
    return STATUS_OK;
}

static bool count_op(struct deriver *deriver, const struct op *op) {
    if (op->id <= deriver->last_op)
        return false;
    deriver->last_op = op->id;
    deriver->ops++;
    return true;
}

static void derive_piece(struct deriver *deriver, const struct decoded_record *first, bool write) {
    for (const struct decoded_record *record = first; record; record = record->next) {
        if (record->kind == RECORD_OP && !count_op(deriver, record->value))
            continue;
        deriver->dumps += record->kind == RECORD_DUMP;
        if (write)
            derivations[record->kind](deriver, record->value);
    }
    if (deriver->stage.size > STAGE_SIZE)
        stage_flush(&deriver->stage);
}

/* A tick with a damaged record must give no rows. So a batch of several pieces is decoded twice:
 * once to check it, and once to derive. */
enum status derive_batch(struct deriver *deriver, const struct log_batch *batch, bool write,
                         struct error *error) {
    struct decoded_record *first = NULL;
    size_t pieces = 0;
    for (size_t next = 0; next < batch->records.count; pieces++)
        if (decode(deriver, batch, &next, &first, error))
            return error->status;
    deriver->tick = batch->end ? batch->end->ticks : batch->mark.tick;
    if (pieces == 1)
        derive_piece(deriver, first, write);
    for (size_t next = 0; pieces > 1 && next < batch->records.count;) {
        if (decode(deriver, batch, &next, &first, error))
            return error->status;
        derive_piece(deriver, first, write);
    }
    deriver->ticks = batch->end ? batch->end->ticks : batch->mark.tick + 1;
    deriver->hash = batch->end ? batch->end->hash : batch->mark.hash;
    return STATUS_OK;
}

void derive_release(struct deriver *deriver) {
    stage_release(&deriver->stage);
    line_index_release(&deriver->lines);
    pool_release(&deriver->pool);
    bytes_release(&deriver->text);
}
