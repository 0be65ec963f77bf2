/* Loads a recording's own audio cues, and hands them out in time order. */
#include "apps/mixer/recorded.h"

enum status recorded_audio_load(struct recorded_audio *audio, struct log_reader *reader,
                                struct error *error) {
    enum status status = log_reader_rewind(reader, error);
    for (struct log_batch batch = {0}; !status && !batch.end;) {
        status = log_reader_next(reader, &batch, error);
        for (size_t i = 0; !status && i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            audio->has_listener |= record->kind == RECORD_AUDIO;
            if (record->kind == RECORD_AUDIO || record->kind == RECORD_CHARACTER)
                bytes_append(&audio->records, record->whole.data, record->whole.size);
        }
    }
    if (status && status != STATUS_DAMAGED)
        return status;
    return audio->records.failed ? error_no_memory(error) : log_reader_rewind(reader, error);
}

enum status recorded_audio_take(struct recorded_audio *audio, int64_t before_us,
                                struct arena *scratch, struct span *records, struct error *error) {
    struct span rest = {audio->records.data + audio->taken, audio->records.size - audio->taken};
    *records = (struct span){rest.data, 0};
    for (struct record record; !record_take(&rest, &record);) {
        union record_value value;
        arena_reset(scratch);
        if (record_get(&record, scratch, &value, error))
            return error->status;
        if ((record.kind == RECORD_AUDIO ? value.audio_cue.at_us : value.character_cue.at_us) >=
            before_us)
            break;
        records->size += record.whole.size;
    }
    audio->taken += records->size;
    return STATUS_OK;
}
