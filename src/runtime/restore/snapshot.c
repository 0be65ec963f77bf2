/* A snapshot as records: in a log's opening, or in a checkpoint. */
#include "runtime/restore/snapshot.h"

#include "record/reload.h"
#include "runtime/replay/behaviour.h"
#include "runtime/session.h"
#include "sim/sim.h"

enum { PIECE_BYTES = 1 << 20 };

void snapshot_release(struct snapshot *snapshot) {
    revision_release(snapshot->revision);
    bytes_release(&snapshot->sim);
    bytes_release(&snapshot->render);
    bytes_release(&snapshot->audio);
    bytes_release(&snapshot->coverage);
    *snapshot = (struct snapshot){0};
}

static void put_pieces(struct bytes *out, enum snapshot_part part, const struct bytes *state) {
    for (size_t done = 0; done < state->size; done += PIECE_BYTES) {
        size_t size = state->size - done < PIECE_BYTES ? state->size - done : PIECE_BYTES;
        record_put(out, RECORD_SNAPSHOT,
                   &(struct snapshot_piece){part, {state->data + done, size}});
    }
    out->failed |= state->failed;
}

void snapshot_put_opening(struct bytes *out, const struct snapshot *snapshot,
                          struct span inherited) {
    struct span rest = bytes_span(&snapshot->sim);
    struct record mark = {0};
    out->failed |= snapshot->sim.failed;
    if (!snapshot->ticks || out->failed)
        return;
    while (rest.size)
        ENSURE(record_take(&rest, &mark) == CODEC_OK);
    bytes_append(out, snapshot->sim.data, snapshot->sim.size - mark.whole.size);
    bytes_append(out, inherited.data, inherited.size);
    put_pieces(out, SNAPSHOT_RENDERER, &snapshot->render);
    put_pieces(out, SNAPSHOT_AUDIO, &snapshot->audio);
    bytes_append(out, mark.whole.data, mark.whole.size);
}

/* A checkpoint is the two counts, and then records in any order. */
void snapshot_put_checkpoint(struct bytes *out, const struct snapshot *snapshot) {
    codec_put(out, &type_int, &snapshot->rendered_bytes);
    codec_put(out, &type_int, &snapshot->audio_bytes);
    if (snapshot->revision)
        bytes_append(out, snapshot->revision->records.data, snapshot->revision->records.size);
    bytes_append(out, snapshot->sim.data, snapshot->sim.size);
    put_pieces(out, SNAPSHOT_RENDERER, &snapshot->render);
    put_pieces(out, SNAPSHOT_AUDIO, &snapshot->audio);
    put_pieces(out, SNAPSHOT_COVERAGE, &snapshot->coverage);
}

static enum status take_record(struct snapshot *snapshot, const struct record *record,
                               struct error *error) {
    struct snapshot_piece piece;
    if (record->kind == RECORD_SNAPSHOT) {
        /* A piece has no text or list, so it needs no arena. */
        if (record_get(record, NULL, &piece, error))
            return error->status;
        if (piece.part == SNAPSHOT_RENDERER || piece.part == SNAPSHOT_AUDIO)
            bytes_append(piece.part == SNAPSHOT_AUDIO ? &snapshot->audio : &snapshot->render,
                         piece.bytes.data, piece.bytes.size);
        if (piece.part == SNAPSHOT_COVERAGE)
            bytes_append(&snapshot->coverage, piece.bytes.data, piece.bytes.size);
    } else if (!reload_has_kind(record->kind) && record->kind != RECORD_INHERITED) {
        bytes_append(&snapshot->sim, record->whole.data, record->whole.size);
    }
    return snapshot->sim.failed || snapshot->render.failed || snapshot->audio.failed ||
                   snapshot->coverage.failed
               ? error_no_memory(error)
               : STATUS_OK;
}

static enum status mark_foreign(struct bytes *rows, struct error *error) {
    struct span rest = bytes_span(rows);
    struct record first;
    struct keyframe keyframe;
    struct bytes marked = {0};
    if (record_take(&rest, &first) || first.kind != RECORD_KEYFRAME)
        return STATUS_OK; /* sim_restore refuses it */
    if (record_get(&first, NULL, &keyframe, error))
        return error->status;
    keyframe.foreign = true;
    record_put(&marked, RECORD_KEYFRAME, &keyframe);
    bytes_append(&marked, rest.data, rest.size);
    bytes_release(rows);
    *rows = marked;
    return rows->failed ? error_no_memory(error) : STATUS_OK;
}

static enum status try_rows(const struct log_reader *reader, const struct snapshot *snapshot,
                            struct error *error) {
    struct content *first = NULL;
    struct sim *sim = NULL;
    if (!snapshot->revision && session_recorded_content(reader, &first, error))
        return error->status;
    struct sim_def def = {.content = snapshot->revision ? snapshot->revision->content : first};
    enum status status = sim_restore(&def, bytes_span(&snapshot->sim), &sim, error);
    sim_destroy(sim);
    content_destroy(first);
    return status;
}

/* An older release may have compiled steps or found floors otherwise. Its rows are then marked as
 * foreign, so that the first tick mends them. Rows that still fit go on exactly. */
static enum status admit_older_rows(const struct log_reader *reader, struct snapshot *snapshot,
                                    struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    struct error misfit;
    if (!snapshot->ticks)
        return STATUS_OK;
    if (preamble->header.paths < behaviour_version(BEHAVIOUR_PATHS) &&
        level_encodes_mesh(preamble->level))
        return mark_foreign(&snapshot->sim, error);
    if (preamble->header.sequencer >= behaviour_version(BEHAVIOUR_SEQUENCER) ||
        !try_rows(reader, snapshot, &misfit))
        return STATUS_OK;
    return error_is_no_memory(&misfit) ? error_copy(error, &misfit)
                                       : mark_foreign(&snapshot->sim, error);
}

enum status snapshot_read_opening(struct log_reader *reader, struct snapshot *snapshot,
                                  struct error *error) {
    struct log_batch batch = {0};
    *snapshot = (struct snapshot){.ticks = log_reader_preamble(reader)->header.first_tick};
    if (log_reader_rewind(reader, error) ||
        (snapshot->ticks && log_reader_next(reader, &batch, error)))
        return error->status;
    for (size_t i = 0; i < batch.records.count; i++)
        if (take_record(snapshot, &batch.records.items[i], error))
            return error->status;
    return admit_older_rows(reader, snapshot, error);
}

static bool take_count(struct span *state, int64_t *count) {
    struct span item;
    struct error ignored;
    return !codec_take_item(state, &item) && !codec_get(item, &type_int, NULL, count, &ignored);
}

static enum status read_checkpoint(const struct log_reader *reader, struct span state,
                                   struct snapshot *snapshot, struct error *error) {
    bool has_counts =
        take_count(&state, &snapshot->rendered_bytes) && take_count(&state, &snapshot->audio_bytes);
    if (has_counts && revision_decode(reader, state, &snapshot->revision, error))
        return error->status;
    for (struct record record; has_counts && !record_take(&state, &record);)
        if (take_record(snapshot, &record, error))
            return error->status;
    if (!has_counts || state.size)
        return error_set(error, STATUS_DAMAGED, "%s: a checkpoint is malformed",
                         log_reader_name(reader));
    return admit_older_rows(reader, snapshot, error);
}

enum status snapshot_read_latest(struct log_reader *reader, int64_t most_ticks,
                                 struct snapshot *snapshot, struct error *error) {
    struct bytes state = {0};
    *snapshot = (struct snapshot){0};
    enum status status =
        log_reader_seek_checkpoint(reader, most_ticks, &snapshot->ticks, &state, error);
    if (!status)
        status = snapshot->ticks ? read_checkpoint(reader, bytes_span(&state), snapshot, error)
                                 : snapshot_read_opening(reader, snapshot, error);
    bytes_release(&state);
    return status;
}
