/* Composing names, and finding their spelling in old recordings. */
#include "apps/text/spelling.h"

#include "base/normal.h"
#include "platform/file.h"
#include "runtime/replay/behaviour.h"

/* Returns NULL unless the recording may hold names that are not composed. Errors are ignored,
 * since the command will meet and report them. A pipe is left alone: it can be read only once. */
static struct log_reader *old_recording(struct speller *speller) {
    const char *name = speller->recording_name;
    struct error ignored;
    if (!speller->tried_opening && name &&
        (recording_is_session(name) ||
         (!file_check_plain(name, &ignored) && recording_file_is_log(name))))
        (void)recording_open(speller->database, name, RECORDING_LOG, &speller->recording, &ignored);
    speller->tried_opening = true;
    struct log_reader *reader = speller->recording.reader;
    return reader && log_reader_preamble(reader)->header.sequencer <= MISREADING_SEQUENCER ? reader
                                                                                           : NULL;
}

struct spelling_search {
    struct pool *pool;
    const char *given, *composed;
    const char *found; /* the given spelling if it is there, or else the first equal one */
};

static void consider(struct spelling_search *search, const char *name) {
    struct normal_room room;
    if (text_equal(name, search->given))
        search->found = search->given;
    else if (!search->found && text_equal(normal_name(name, &room), search->composed))
        search->found = pool_copy_text(search->pool, name);
}

/* Entities and variables are in changes, and sounds in operations. */
static void search_records(struct spelling_search *search, struct log_reader *reader) {
    struct arena scratch = {.pool = search->pool};
    struct log_batch batch;
    struct error ignored;
    bool more = !log_reader_rewind(reader, &ignored);
    while (more && search->found != search->given && !log_reader_next(reader, &batch, &ignored)) {
        more = !batch.end;
        for (size_t i = 0; i < batch.records.count; i++) {
            const struct record *record = &batch.records.items[i];
            union record_value value;
            arena_reset(&scratch);
            if ((record->kind != RECORD_CHANGE && record->kind != RECORD_OP) ||
                record_get(record, &scratch, &value, &ignored))
                continue;
            consider(search, record->kind == RECORD_OP ? value.op.sound : value.change.entity);
            consider(search, record->kind == RECORD_OP ? NULL : value.change.name);
        }
    }
    arena_release(&scratch);
}

static bool is_ascii(const char *text) {
    while (*text && (uint8_t)*text < 0x80)
        text++;
    return !*text;
}

const char *speller_spell(struct speller *speller, const char *name) {
    if (is_ascii(name))
        return name;
    struct normal_room room;
    struct spelling_search search = {speller->pool, name, normal_name(name, &room), NULL};
    struct log_reader *reader = old_recording(speller);
    if (reader)
        search_records(&search, reader);
    return search.found ? search.found : pool_copy_text(speller->pool, search.composed);
}

void speller_release(struct speller *speller) {
    struct error ignored;
    (void)recording_close(&speller->recording, STATUS_OK, &ignored);
}
