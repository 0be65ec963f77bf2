/* Starting, feeding and saving a session's audio. */
#include "runtime/audio_driver.h"

#include "audio/audio.h"

/* Ambient sounds count even with no listener, since an edit may add one, and only audio knows how
 * they have been tuned. */
static bool has_audio(const struct content *content) {
    bool has_ambience = false;
    for (size_t i = 0; i < content->all_sounds.count; i++)
        has_ambience |= content->all_sounds.items[i].ambient;
    return has_ambience || content->listener || content->characters.count;
}

static enum status join(struct audio_driver *driver, const struct content *content,
                        struct span scene, struct error *error) {
    return audio_join(content, driver->def->seed, driver->def->sectors, scene, &driver->audio,
                      error);
}

static enum status restore(struct audio_driver *driver, struct render_driver *renderer,
                           struct error *error) {
    const struct session_def *def = driver->def;
    const struct content *content = session_first_content(def);
    if (def->start->audio.size) {
        if (audio_restore(content, def->seed, def->sectors, bytes_span(&def->start->audio),
                          &driver->audio, error))
            return error->status;
        int64_t behind_us = render_clock(renderer->render).now_us - audio_time_us(driver->audio);
        return behind_us >= 0 && behind_us <= SNAPSHOT_MOST_BEHIND_US
                   ? STATUS_OK
                   : error_set(error, STATUS_DAMAGED, "a snapshot's audio is of the wrong time");
    }
    if (!has_audio(content))
        return STATUS_OK;
    struct bytes scene = {0};
    enum status status = render_driver_scene(renderer, &scene, error);
    if (!status)
        status = join(driver, content, bytes_span(&scene), error);
    bytes_release(&scene);
    return status;
}

enum status audio_driver_start(struct audio_driver *driver, const struct session_def *def,
                               struct render_driver *renderer, struct error *error) {
    *driver = (struct audio_driver){0};
    if (def->no_audio)
        return STATUS_OK;
    driver->def = def;
    if (!session_start_tick(def))
        return has_audio(def->content)
                   ? audio_create(def->content, def->seed, def->sectors, &driver->audio, error)
                   : STATUS_OK;
    driver->revision = revision_retain(def->start->revision);
    driver->written_bytes = def->past ? def->start->audio_bytes : 0;
    if (restore(driver, renderer, error))
        return error->status;
    return driver->audio && !def->past ? audio_recap(driver->audio, &driver->recap, error)
                                       : STATUS_OK;
}

void audio_driver_release(struct audio_driver *driver) {
    audio_destroy(driver->audio);
    revision_release(driver->revision);
    bytes_release(&driver->recap);
    *driver = (struct audio_driver){0};
}

enum status audio_driver_follow(struct audio_driver *driver, struct span records, int64_t shown_us,
                                struct bytes *out, struct error *error) {
    if (!driver->audio)
        return STATUS_OK;
    size_t start = out->size;
    /* `records` may point into `out`, so nothing may be appended to that until they are read. */
    enum status status = audio_follow(driver->audio, records, shown_us,
                                      driver->recap.size ? &driver->recap : out, error);
    if (driver->recap.size) {
        bytes_append(out, driver->recap.data, driver->recap.size);
        bytes_release(&driver->recap);
    }
    driver->written_bytes += (int64_t)(out->size - start);
    return !status && out->failed ? error_no_memory(error) : status;
}

enum status audio_driver_reload(struct audio_driver *driver, struct revision *revision,
                                struct span scene, struct bytes *out, struct error *error) {
    size_t start = out->size;
    if (!driver->def || (!driver->audio && !has_audio(revision->content)))
        return STATUS_OK;
    if (driver->audio ? audio_reload(driver->audio, revision->content, out, error)
                      : join(driver, revision->content, scene, error))
        return error->status;
    driver->written_bytes += (int64_t)(out->size - start);
    revision_replace(&driver->revision, revision);
    return STATUS_OK;
}

enum status audio_driver_reload_with(struct audio_driver *driver, struct render_driver *renderer,
                                     int64_t tick, struct revision *revision, struct bytes *out,
                                     struct error *error) {
    struct bytes scene = {0};
    enum status status = STATUS_OK;
    if (render_driver_scene(renderer, &scene, error) ||
        audio_driver_reload(driver, revision, bytes_span(&scene), out, error) ||
        render_driver_reload(renderer, tick, revision, error))
        status = error->status;
    bytes_release(&scene);
    return status;
}

enum status audio_driver_save(struct audio_driver *driver, struct snapshot *snapshot,
                              struct error *error) {
    snapshot->audio.size = 0;
    snapshot->audio_bytes = driver->written_bytes;
    return driver->audio ? audio_save(driver->audio, &snapshot->audio, error) : STATUS_OK;
}
