/* Reading a recording ahead of the clock, and giving out its records when they are due. */
#include "runtime/live/playback.h"

#include "runtime/replay/queue_replay.h"

#include <string.h>

/* A live session's audio cues lie later in the log than the cues of their time. */
#define READ_AHEAD_US SECOND_US

enum status playback_start(struct playback *playback, struct log_reader *reader,
                           struct live_about *about, struct frame_records *output,
                           struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    *playback = (struct playback){.reader = reader, .end.ticks = preamble->header.first_tick};
    output->at_us = tick_start_us(preamble->header.first_tick, preamble->header.tick_rate);
    *about = (struct live_about){.uid = preamble->about.uid,
                                 .tick_rate = preamble->header.tick_rate,
                                 .frame_rate = fixed_clamp(preamble->header.frame_rate, 1, 1000),
                                 .is_playback = true};
    return log_reader_rewind(reader, error);
}

void playback_release(struct playback *playback) {
    bytes_release(&playback->cues.entries);
    bytes_release(&playback->audio.entries);
    bytes_release(&playback->ops.entries);
    pool_release(&playback->pool);
}

static int64_t start_of(const struct playback *playback, int64_t tick) {
    return tick_start_us(tick, log_reader_preamble(playback->reader)->header.tick_rate);
}

static void push(struct playback_queue *queue, int64_t at_us, struct span record) {
    bytes_append(&queue->entries, &at_us, sizeof at_us);
    bytes_append(&queue->entries, record.data, record.size);
}

static int64_t next_us(const struct playback_queue *queue) {
    int64_t at_us = NEVER_US;
    if (queue->next < queue->entries.size && !queue->entries.failed)
        memcpy(&at_us, queue->entries.data + queue->next, sizeof at_us);
    return at_us;
}

static void pop(struct playback_queue *queue, struct bytes *out) {
    struct bytes *entries = &queue->entries;
    size_t start = queue->next + sizeof(int64_t);
    struct span rest = {entries->data + start, entries->size - start};
    struct record record;
    ENSURE(record_take(&rest, &record) == CODEC_OK);
    bytes_append(out, record.whole.data, record.whole.size);
    queue->next = entries->size - rest.size;
    if (queue->next < rest.size)
        return;
    memmove(entries->data, rest.data, rest.size);
    entries->size = rest.size;
    queue->next = 0;
}

static enum status take_timed(struct playback *playback, const struct record *record,
                              struct arena *scratch) {
    union record_value value;
    arena_reset(scratch);
    if (record_get(record, scratch, &value, &playback->error))
        return playback->error.status;
    if (record->kind == RECORD_FRAMES) {
        playback->read_us = fixed_max(playback->read_us, value.frames.at_us);
    } else if (record->kind == RECORD_CUE) {
        playback->read_us = fixed_max(playback->read_us, value.cue.at_us);
        push(&playback->cues, value.cue.at_us, record->whole);
    } else if (record->kind == RECORD_OUTCOME) {
        playback->read_us = fixed_max(playback->read_us, value.outcome_cue.at_us);
        push(&playback->cues, value.outcome_cue.at_us, record->whole);
    } else if (record->kind == RECORD_AUDIO) {
        push(&playback->audio, value.audio_cue.at_us, record->whole);
    } else {
        push(&playback->audio, value.character_cue.at_us, record->whole);
    }
    return STATUS_OK;
}

static void read_batch(struct playback *playback) {
    struct log_batch batch;
    struct arena scratch = {.pool = &playback->pool};
    playback->exhausted = true;
    if (log_reader_next(playback->reader, &batch, &playback->error))
        return;
    playback->batches++;
    int64_t tick_us = batch.end ? 0 : start_of(playback, batch.mark.tick);
    bool marked = false;
    for (size_t i = 0; i < batch.records.count && !playback->error.status; i++) {
        const struct record *record = &batch.records.items[i];
        /* The last batch has no tick, but may have the reload of a tick that failed. */
        bool tells_of_reload =
            !batch.end && (record->kind == RECORD_RELOAD || record->kind == RECORD_ADJUSTMENT);
        if (record->kind == RECORD_OP || tells_of_reload) {
            if (!marked) {
                bytes_append(&playback->ops.entries, &tick_us, sizeof tick_us);
                record_put(&playback->ops.entries, RECORD_TICK, &batch.mark);
            }
            marked = true;
            push(&playback->ops, tick_us, record->whole);
            playback->end.ops += record->kind == RECORD_OP;
        } else if (record->kind == RECORD_SCENE || record->kind == RECORD_RECAP ||
                   record->kind == RECORD_AUDIO_RECAP) {
            push(&playback->cues, -1, record->whole); /* due right after the previous cue */
        } else if (record_is_cue(record->kind) || record->kind == RECORD_FRAMES) {
            take_timed(playback, record, &scratch);
        }
    }
    arena_release(&scratch);
    if (playback->cues.entries.failed || playback->audio.entries.failed ||
        playback->ops.entries.failed)
        error_no_memory(&playback->error);
    playback->end.ticks = batch.end ? batch.end->ticks : batch.mark.tick + 1;
    playback->end.hash = batch.end ? batch.end->hash : batch.mark.hash;
    playback->end.ops = batch.end ? batch.end->ops : playback->end.ops;
    playback->exhausted = batch.end || playback->error.status;
}

enum status playback_frame(struct playback *playback, int64_t to_us, struct frame_records *output,
                           struct error *error) {
    while (!playback->exhausted && (playback->read_us < to_us + READ_AHEAD_US ||
                                    start_of(playback, playback->end.ticks) <= to_us))
        read_batch(playback);
    int64_t end_us = fixed_max(start_of(playback, playback->end.ticks), output->at_us);
    output->ended = playback->exhausted && to_us >= end_us;
    output->at_us = output->ended ? end_us : to_us;
    int64_t until_us = output->ended ? NEVER_US : to_us;
    while (next_us(&playback->ops) < until_us)
        pop(&playback->ops, &output->decided);
    while (fixed_min(next_us(&playback->cues), next_us(&playback->audio)) < until_us)
        pop(next_us(&playback->cues) <= next_us(&playback->audio) ? &playback->cues
                                                                  : &playback->audio,
            &output->shown);
    return output->ended ? error_copy(error, &playback->error) : STATUS_OK;
}

enum status playback_dump(struct playback *playback, int64_t at_us, struct bytes *dump,
                          struct error *error) {
    int64_t estimated_from_us = 0;
    int64_t first_us = start_of(playback, log_reader_preamble(playback->reader)->header.first_tick);
    enum status status = queue_replay_dump(playback->reader, fixed_max(at_us - 1, first_us), dump,
                                           &estimated_from_us, error);
    struct log_batch batch;
    if (!playback->exhausted)
        playback->exhausted = log_reader_rewind(playback->reader, &playback->error);
    for (int64_t i = 0; i < playback->batches && !playback->exhausted; i++)
        playback->exhausted = log_reader_next(playback->reader, &batch, &playback->error);
    return status == STATUS_DAMAGED && dump->size ? STATUS_OK : status;
}
