/* Keeping the reloads that are due, and taking a snapshot through them. */
#include "runtime/live/reloads.h"

#include "runtime/audio_driver.h"

#include <stdlib.h>
#include <string.h>

enum status reloads_reserve(struct reloads *reloads, struct error *error) {
    struct due_reload *items = realloc(reloads->items, (reloads->count + 1) * sizeof *items);
    if (!items)
        return error_no_memory(error);
    reloads->items = items;
    return STATUS_OK;
}

void reloads_put(struct reloads *reloads, struct due_reload reload) {
    revision_retain(reload.revision);
    reloads_drop_from(reloads, reload.tick);
    reloads->items[reloads->count++] = reload;
}

void reloads_drop_first(struct reloads *reloads) {
    revision_release(reloads->items[0].revision);
    memmove(reloads->items, reloads->items + 1, --reloads->count * sizeof *reloads->items);
}

void reloads_drop_from(struct reloads *reloads, int64_t tick) {
    while (reloads->count && reloads->items[reloads->count - 1].tick >= tick)
        revision_release(reloads->items[--reloads->count].revision);
}

void reloads_release(struct reloads *reloads) {
    reloads_drop_from(reloads, 0);
    free(reloads->items);
    *reloads = (struct reloads){0};
}

struct shown_copy {
    struct render_driver renderer;
    struct audio_driver audio;
    struct bytes heard;
};

static enum status follow(struct shown_copy *copy, struct error *error) {
    struct bytes *records = &copy->renderer.records;
    enum status status =
        audio_driver_follow(&copy->audio, bytes_span(records),
                            render_clock(copy->renderer.render).now_us, &copy->heard, error);
    records->size = copy->heard.size = 0;
    return status;
}

static enum status apply_all(struct shown_copy *copy, const struct reloads *reloads,
                             struct snapshot *snapshot, struct error *error) {
    struct render_driver *renderer = &copy->renderer;
    for (size_t i = 0; i < reloads->count; i++) {
        struct due_reload reload = reloads->items[i];
        if (render_driver_reach(renderer, reload.tick, error) || follow(copy, error) ||
            audio_driver_reload_with(&copy->audio, renderer, reload.tick, reload.revision,
                                     &copy->heard, error))
            return error->status;
    }
    if (follow(copy, error) || render_driver_save(renderer, snapshot, error))
        return error->status;
    return audio_driver_save(&copy->audio, snapshot, error);
}

enum status reloads_apply(const struct reloads *reloads, const struct session_def *def,
                          struct revision *shown, struct snapshot *snapshot, struct error *error) {
    if (!reloads->count)
        return STATUS_OK;
    struct snapshot start = *snapshot;
    struct session_def copy_def = *def;
    struct shown_copy copy = {0};
    start.revision = shown;
    copy_def.start = &start;
    enum status status =
        render_driver_restore(&copy.renderer, def->content, def->seed, NULL, &start, error);
    if (!status)
        status = audio_driver_start(&copy.audio, &copy_def, &copy.renderer, error);
    if (!status)
        status = apply_all(&copy, reloads, snapshot, error);
    audio_driver_release(&copy.audio);
    render_driver_release(&copy.renderer);
    bytes_release(&copy.heard);
    return status;
}
