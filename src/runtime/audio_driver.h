/* Gives a session's audio the renderer's records, and takes it through snapshots and reloads. Both
 * drivers use it, on one thread at a time. Every call does nothing in a session with no audio. */
#pragma once

#include "runtime/render_driver.h"
#include "runtime/session.h"

struct audio_driver {
    const struct session_def *def; /* NULL if audio is not wanted */
    struct audio *audio;           /* NULL until the content has something to hear */
    struct revision *revision;
    struct bytes recap;    /* goes before the first records */
    int64_t written_bytes; /* to the session's log */
};

/* Creates audio, or restores it from `def->start`. `renderer` must have just started from the same
 * definition. Release the driver even if this fails. */
enum status audio_driver_start(struct audio_driver *driver, const struct session_def *def,
                               struct render_driver *renderer, struct error *error);
void audio_driver_release(struct audio_driver *driver);

/* See audio_follow. */
enum status audio_driver_follow(struct audio_driver *driver, struct span records, int64_t shown_us,
                                struct bytes *out, struct error *error);
/* Changes to new content. Audio must have followed the renderer up to the time of the change, and
 * `scene` is from render_driver_scene at that time, before render_driver_reload. */
enum status audio_driver_reload(struct audio_driver *driver, struct revision *revision,
                                struct span scene, struct bytes *out, struct error *error);
/* Changes both the renderer and audio, for a thread that has both. They must have reached the start
 * of `tick`. */
enum status audio_driver_reload_with(struct audio_driver *driver, struct render_driver *renderer,
                                     int64_t tick, struct revision *revision, struct bytes *out,
                                     struct error *error);
/* Adds audio's part. It must have followed the records that the renderer had written when that
 * added its own, and no others. */
enum status audio_driver_save(struct audio_driver *driver, struct snapshot *snapshot,
                              struct error *error);
