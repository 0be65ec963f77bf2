/* Compiling the scenario that a recording holds: to simulate it again, or only to show it. */
#include "record/field.h"
#include "runtime/replay/behaviour.h"
#include "runtime/session.h"

static enum status compile(const struct log_reader *reader, bool to_show, struct content **content,
                           struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(reader);
    bool misread = preamble->header.sequencer <= MISREADING_SEQUENCER &&
                   preamble->header.sequencer < behaviour_version(BEHAVIOUR_SEQUENCER);
    /* Where the cast starts does not matter to a session that starts from a snapshot. */
    bool is_strict = !to_show && !preamble->header.first_tick;
    if ((preamble->header.as_recorded || (misread && !is_strict) ? content_restore_as_recorded
         : is_strict                                             ? content_restore_sources
                     : content_restore_to_show)(preamble->sources.items, preamble->sources.count,
                                                preamble->level, content, error))
        return error_set(error, error->status == STATUS_BAD_INPUT ? STATUS_DAMAGED : error->status,
                         "%s: its scenario does not load: %s", log_reader_name(reader),
                         error->message);
    if ((*content)->tick_rate == preamble->header.tick_rate)
        return STATUS_OK;
    content_destroy(*content);
    *content = NULL;
    return error_set(error, STATUS_DAMAGED, "%s: its header and its scenario disagree",
                     log_reader_name(reader));
}

/* A change that shows only in records cannot explain a scenario that does not start. */
static bool may_start_elsewhere(const struct log_reader *reader) {
    struct behaviour_evidence evidence =
        behaviour_evidence_of(behaviour_history, log_reader_preamble(reader));
    return behaviour_evidence_explain(&evidence, DIFFERS_IN_ANY_TICK).count;
}

enum status session_recorded_content(const struct log_reader *reader, struct content **content,
                                     struct error *error) {
    enum status status = compile(reader, false, content, error);
    if (status != STATUS_DAMAGED || !may_start_elsewhere(reader))
        return status;
    struct content *shown = NULL;
    struct error other;
    if (compile(reader, true, &shown, &other))
        *error = other;
    else
        error->status = STATUS_OUTDATED;
    content_destroy(shown);
    return error->status;
}

struct starts {
    struct content *content;
    const struct log_batch *first_tick;
};

static struct point *place_in(struct pool *pool, struct arena *scratch, struct span cells) {
    struct point *at = POOL_NEW(pool, struct point);
    struct error error;
    struct span cell;
    uint64_t field = 0;
    for (bool more = !codec_enter_map(&cells); more && !codec_take_entry(&cells, &field, &cell);)
        if (field == FIELD_ENTITY_AT && codec_get(cell, &type_point, scratch, at, &error))
            pool_fail_with(pool, &error);
    return at;
}

/* An entity's first change is the one that creates it. */
static void take_starts(void *context) {
    const struct starts *starts = context;
    struct content *content = starts->content;
    struct pool *pool = &content->pool;
    struct arena scratch = {.pool = pool};
    for (size_t i = 0; i < starts->first_tick->records.count; i++) {
        const struct record *record = &starts->first_tick->records.items[i];
        struct change change;
        struct error error;
        if (record->kind != RECORD_CHANGE)
            continue;
        arena_reset(&scratch);
        if (record_get(record, &scratch, &change, &error))
            pool_fail_with(pool, &error);
        const struct cast_member *member = change.table == TABLE_ENTITIES && change.entity
                                               ? map_get_text(&content->members, change.entity)
                                               : NULL;
        if (member && !map_get_text(&content->recorded_starts, member->name))
            map_put_text(pool, &content->recorded_starts, member->name,
                         place_in(pool, &scratch, change.cells));
    }
    arena_release(&scratch);
}

static enum status read_starts(struct log_reader *reader, struct content *content,
                               struct error *error) {
    struct log_batch batch;
    struct error failure = {0};
    if (!log_reader_rewind(reader, &failure) && !log_reader_next(reader, &batch, &failure))
        pool_run(&content->pool, take_starts, &(struct starts){content, &batch}, &failure);
    /* The caller meets the damage again when it reads the ticks, and reports it then. */
    if (!failure.status || failure.status == STATUS_DAMAGED)
        return log_reader_rewind(reader, error);
    return error_copy(error, &failure);
}

enum status session_shown_content(struct log_reader *reader, struct content **content,
                                  struct error *error) {
    bool older = may_start_elsewhere(reader);
    if (compile(reader, older, content, error))
        return error->status;
    if (!older || log_reader_preamble(reader)->header.first_tick ||
        !read_starts(reader, *content, error))
        return STATUS_OK;
    content_destroy(*content);
    *content = NULL;
    return error->status;
}
