/* Reading ahead in a log, for its opening and its reloads. */
#include "apps/mixer/history.h"

#include "record/reload.h"
#include "state/world_state.h"

static void take_batch(struct mix_history *history, const struct log_batch *batch, int64_t at_us,
                       struct record_filter *filter) {
    size_t offset = history->contents.size;
    for (size_t i = 0; i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        bool in_scene = record->kind == RECORD_SCENE || record->kind == RECORD_RECAP;
        record_filter_next(filter, record->kind);
        if (in_scene && filter->scenes == 1 && history->opening.ticks)
            bytes_append(&history->scene, record->whole.data, record->whole.size);
        else if (reload_has_kind(record->kind))
            bytes_append(&history->contents, record->whole.data, record->whole.size);
    }
    if (history->scene.failed || history->contents.failed)
        pool_fail_no_memory(history->pool);
    if (history->contents.size > offset)
        VEC_PUSH(history->pool, &history->reloads,
                 (struct mix_reload){at_us, offset, history->contents.size - offset});
}

void history_load(struct mix_history *history, int64_t until_us) {
    int64_t rate = log_reader_preamble(history->reader)->header.tick_rate;
    struct record_filter filter = {0};
    struct error error;
    if (snapshot_read_opening(history->reader, &history->opening, &error))
        pool_fail_with(history->pool, &error);
    int64_t next_tick = history->opening.ticks;
    for (struct log_batch batch = {0}; !batch.end && tick_start_us(next_tick, rate) <= until_us;) {
        enum status status = log_reader_next(history->reader, &batch, &error);
        if (status == STATUS_DAMAGED) /* the mix reports it when it gets there */
            break;
        if (status)
            pool_fail_with(history->pool, &error);
        int64_t tick = batch.end ? batch.end->ticks : batch.mark.tick;
        take_batch(history, &batch, tick_start_us(tick, rate), &filter);
        next_tick = tick + 1;
    }
    if (log_reader_rewind(history->reader, &error))
        pool_fail_with(history->pool, &error);
}

static struct span records_of(const struct mix_history *history, size_t index) {
    const struct mix_reload *reload = &history->reloads.items[index];
    return (struct span){history->contents.data + reload->offset, reload->size};
}

/* Returns NULL if the records have no scenario. */
static struct revision *compile(struct mix_history *history, size_t index) {
    struct revision *revision = NULL;
    struct error error;
    if (revision_decode(history->reader, records_of(history, index), &revision, &error))
        pool_fail_with(history->pool, &error);
    return revision;
}

struct revision *history_next_reload(struct mix_history *history, int64_t time_us,
                                     const char **scenario) {
    if (history->next == history->reloads.count ||
        history->reloads.items[history->next].at_us > time_us)
        return NULL;
    struct span records = records_of(history, history->next);
    struct arena arena = {.pool = history->pool};
    struct record record;
    struct reload about = {0};
    struct error error;
    if (!record_take(&records, &record) && record.kind == RECORD_RELOAD &&
        record_get(&record, &arena, &about, &error))
        pool_fail_with(history->pool, &error);
    *scenario = pool_copy_text(history->pool, about.scenario);
    arena_release(&arena);
    return compile(history, history->next++);
}

static bool scene_has(struct mix_history *history, const char *name) {
    struct arena arena = {.pool = history->pool};
    struct span rest = bytes_span(&history->scene);
    bool found = false;
    for (struct record record; !found && !record_take(&rest, &record); arena_reset(&arena)) {
        struct cue cue = {0};
        struct error error;
        if (record.kind == RECORD_RECAP && record_get(&record, &arena, &cue, &error))
            pool_fail_with(history->pool, &error);
        found = cue.kind == CUE_SPAWN && text_equal(cue.actor, name);
    }
    arena_release(&arena);
    return found;
}

bool history_has_name(struct mix_history *history, const char *name, bool or_sound) {
    bool found = scene_has(history, name);
    for (size_t i = 0; !found && i < history->reloads.count; i++) {
        struct revision *revision = compile(history, i);
        found = revision && (map_get_text(&revision->content->members, name) ||
                             (or_sound && map_get_text(&revision->content->sounds, name)));
        revision_release(revision);
    }
    return found;
}

void history_release(struct mix_history *history) {
    snapshot_release(&history->opening);
    bytes_release(&history->scene);
    bytes_release(&history->contents);
}
