/* Decoding a batch's records, a piece at a time, and handing each to its derivation. An operation
 * whose number does not rise is dropped. */
#include "store/derive.h"

#include "base/hash.h"
#include "log/state_replica.h"
#include "record/reload.h"
#include "store/lives.h"

#include <string.h>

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

static bool gives_rows(const struct deriver *deriver, const struct record *record) {
    if (record->kind == RECORD_CHANGE || record->kind == RECORD_SAVED)
        return (record->kind == RECORD_CHANGE || deriver->ticks < deriver->first_tick) &&
               lives_may_change(record);
    if (deriver->only_lives)
        return record->kind == RECORD_INTERACTION;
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
    arena_reset(&deriver->arena);
    *tail = NULL;
    for (size_t count = 0; *next < batch->records.count && count < PIECE_RECORDS;) {
        const struct record *record = &batch->records.items[(*next)++];
        if (!gives_rows(deriver, record))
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

struct performer_note {
    struct deriver *deriver;
    const struct inherited *inherited;
};

static void keep_performer(void *context) {
    const struct performer_note *note = context;
    struct deriver *deriver = note->deriver;
    const struct inherited *inherited = note->inherited;
    size_t size = strlen(inherited->actor) + 1;
    struct inherited_performer *kept = pool_alloc(&deriver->pool, 1, sizeof *kept + size);
    kept->next = map_get(&deriver->performers, (uint64_t)inherited->op);
    kept->sim_us = inherited->sim_us;
    memcpy(kept->actor, inherited->actor, size);
    map_put(&deriver->pool, &deriver->performers, (uint64_t)inherited->op, kept);
}

/* Only the opening may add to the performers, so that they do not grow with the session. */
static void note_performer(struct deriver *deriver, const struct inherited *inherited) {
    struct error error;
    if (deriver->tick < deriver->first_tick && inherited->actor && !inherited->clip &&
        pool_run(&deriver->pool, keep_performer, &(struct performer_note){deriver, inherited},
                 &error))
        store_fail_no_memory(deriver->stage.store);
}

static void derive_piece(struct deriver *deriver, const struct decoded_record *first, bool write) {
    for (const struct decoded_record *record = first; record; record = record->next) {
        if (record->kind == RECORD_OP && !count_op(deriver, record->value))
            continue;
        deriver->dumps += record->kind == RECORD_DUMP;
        if (record->kind == RECORD_INHERITED)
            note_performer(deriver, record->value);
        if (record->kind == RECORD_INTERACTION)
            deriver->last_interaction = fixed_max(
                deriver->last_interaction, ((const struct interaction_update *)record->value)->id);
        if (write && !(deriver->only_lives && record->kind == RECORD_INTERACTION))
            derivations[record->kind](deriver, record->value);
    }
    if (deriver->stage.size > STAGE_SIZE)
        stage_flush(&deriver->stage);
}

bool derive_begin(struct deriver *deriver, const struct log_preamble *preamble) {
    deriver->arena.pool = deriver->reload_arena.pool = &deriver->pool;
    deriver->tick_rate = preamble->header.tick_rate;
    deriver->first_tick = preamble->header.first_tick;
    deriver->first_level_hash = hash_bytes(0, preamble->level.data, preamble->level.size);
    deriver->level_hash = deriver->first_level_hash;
    deriver->places = episode_places_create();
    return deriver->places &&
           line_index_build(&deriver->lines, preamble->sources.items, preamble->sources.count);
}

/* Changes to the batch's new content, if it has any. */
static enum status follow_reload(struct deriver *deriver, const struct log_batch *batch,
                                 struct error *error) {
    const struct record *record = batch->records.items;
    size_t left = batch->records.count;
    for (; left && record->kind != RECORD_RELOAD; left--)
        record++;
    if (!left)
        return STATUS_OK;
    struct reloaded_content content;
    line_index_release(&deriver->lines);
    arena_reset(&deriver->reload_arena);
    if (reload_get(record, left, &deriver->reload_arena, &content, error))
        return error->status;
    uint64_t level_hash = content.about.has_level
                              ? hash_bytes(0, content.level.data, content.level.size)
                              : deriver->first_level_hash;
    deriver->level_changed = level_hash != deriver->level_hash;
    deriver->level_hash = level_hash;
    return line_index_build(&deriver->lines, content.sources.items, content.sources.count)
               ? STATUS_OK
               : error_no_memory(error);
}

/* Takes the number of operations so far from the session's row in a loaded log's opening. */
static enum status count_earlier_ops(struct deriver *deriver, const struct log_batch *opening,
                                     struct error *error) {
    for (size_t i = 0; i < opening->records.count; i++) {
        const struct record *record = &opening->records.items[i];
        struct change row;
        if (record->kind != RECORD_SAVED || state_replica_peek_table(record) != TABLE_SESSION)
            continue;
        if (record_get(record, &deriver->arena, &row, error))
            return error->status;
        uint64_t field = 0;
        struct span value;
        bool is_map = !codec_enter_map(&row.cells);
        while (is_map && !codec_take_entry(&row.cells, &field, &value))
            if (field == FIELD_SESSION_OPS)
                return codec_get(value, &type_int, &deriver->arena, &deriver->ops, error);
    }
    return STATUS_OK;
}

/* A tick with a damaged record must give no rows. So a batch of several pieces is decoded twice:
 * once to check it, and once to derive. */
enum status derive_batch(struct deriver *deriver, const struct log_batch *batch, bool write,
                         struct error *error) {
    struct decoded_record *first = NULL;
    size_t pieces = 0;
    if (follow_reload(deriver, batch, error) ||
        (deriver->ticks < deriver->first_tick && count_earlier_ops(deriver, batch, error)))
        return error->status;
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
    if (!deriver->skips_places)
        episode_places_take(deriver->places, batch, &deriver->stage, write);
    deriver->ticks = batch->end ? batch->end->ticks : batch->mark.tick + 1;
    deriver->hash = batch->end ? batch->end->hash : batch->mark.hash;
    return STATUS_OK;
}

void derive_release(struct deriver *deriver) {
    stage_release(&deriver->stage);
    episode_places_destroy(deriver->places);
    line_index_release(&deriver->lines);
    pool_release(&deriver->pool);
    bytes_release(&deriver->text);
}
