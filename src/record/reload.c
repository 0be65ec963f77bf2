/* Writing and reading the records of a reload. */
#include "record/reload.h"

#include <string.h>

enum { LEVEL_PIECE_BYTES = 1 << 20 }; /* a level may be larger than one record can be */

void reload_put(struct bytes *out, const struct reloaded_content *content) {
    struct span level = content->level;
    record_put(out, RECORD_RELOAD, &content->about);
    for (size_t i = 0; i < content->sources.count; i++)
        record_put(out, RECORD_SOURCE, &content->sources.items[i]);
    for (size_t done = 0; content->about.has_level && done < level.size;
         done += LEVEL_PIECE_BYTES) {
        size_t size = level.size - done < LEVEL_PIECE_BYTES ? level.size - done : LEVEL_PIECE_BYTES;
        record_put(out, RECORD_LEVEL, &(struct level_record){{level.data + done, size}});
    }
}

/* Returns a size that the level's pieces fit in, which is never 0. */
static size_t level_room(const struct record *records, size_t count) {
    size_t room = 1;
    for (size_t i = 0; i < count; i++)
        if (records[i].kind == RECORD_LEVEL)
            room += records[i].body.size;
    return room;
}

enum status reload_get(const struct record *records, size_t count, struct arena *arena,
                       struct reloaded_content *content, struct error *error) {
    size_t counts[RECORD_RELOAD + 1] = {0};
    *content = (struct reloaded_content){0};
    for (size_t i = 0; i < count; i++)
        if (reload_has_kind(records[i].kind))
            counts[records[i].kind]++;
    if (!counts[RECORD_RELOAD] && !counts[RECORD_SOURCE] && !counts[RECORD_LEVEL])
        return STATUS_OK;
    if (counts[RECORD_RELOAD] != 1 || !counts[RECORD_SOURCE])
        return error_set(error, STATUS_DAMAGED, "a reload is not whole");
    struct source *sources = arena_try_alloc(arena, counts[RECORD_SOURCE], sizeof *sources);
    uint8_t *level = arena_try_alloc(arena, level_room(records, count), 1);
    if (!sources || !level)
        return error_no_memory(error);
    size_t source_count = 0;
    size_t level_size = 0;
    for (const struct record *record = records; record < records + count; record++) {
        union record_value value;
        if (!reload_has_kind(record->kind))
            continue;
        if (record_get(record, arena, &value, error))
            return error->status;
        if (record->kind == RECORD_RELOAD) {
            content->about = value.reload;
        } else if (record->kind == RECORD_SOURCE) {
            if (!value.source.name)
                return error_set(error, STATUS_DAMAGED, "a reload's sources are malformed");
            value.source.text = value.source.text ? value.source.text : "";
            sources[source_count++] = value.source;
        } else if (value.level_record.encoded.size) {
            memcpy(level + level_size, value.level_record.encoded.data,
                   value.level_record.encoded.size);
            level_size += value.level_record.encoded.size;
        }
    }
    content->sources.items = sources;
    content->sources.count = source_count;
    content->level = (struct span){level, level_size};
    return STATUS_OK;
}
