/* Feeds the renderer a tick at a time, at the times in a schedule and not by a real clock. Both
 * drivers and the replays use it. */
#pragma once

#include "render/render.h"
#include "runtime/input_history.h"
#include "runtime/restore/snapshot.h"

/* Do not move it after it has started. The caller reads and empties `records`, which are for the
 * log, and `feedback`, which is for the simulation. */
struct render_driver {
    struct render *render;
    struct revision *revision; /* the content in force, or NULL for the first */
    struct schedule schedule;
    struct bytes records, feedback;
    int64_t logged_bytes; /* a session adds the size of `records` each time that it logs them */
};

/* `history` may be NULL. Release the driver even if this fails. */
enum status render_driver_start(struct render_driver *driver, const struct content *content,
                                uint64_t seed, const struct input_history *history,
                                struct error *error);
/* Does the same, from a snapshot, which may be NULL or empty. `content` is the session's first. */
enum status render_driver_restore(struct render_driver *driver, const struct content *content,
                                  uint64_t seed, const struct input_history *history,
                                  const struct snapshot *start, struct error *error);
/* Goes back or forward to a state from render_save, or to the start if `ticks` is 0. It keeps the
 * caches; see render_rewind. Only for a driver with no history and no revision. */
enum status render_driver_rewind(struct render_driver *driver, uint64_t seed, int64_t ticks,
                                 struct span state, struct error *error);
void render_driver_release(struct render_driver *driver);

/* Submits a tick's operations (`feed`) at the tick's scheduled arrival. Then renders up to the end
 * of the tick, or to `until_us` if that is sooner. */
enum status render_driver_tick(struct render_driver *driver, int64_t tick, struct span feed,
                               int64_t until_us, struct error *error);
/* Applies the scheduled freezes that begin before `before_us`. */
enum status render_driver_freeze(struct render_driver *driver, int64_t before_us,
                                 struct error *error);
/* Renders up to the start of a tick, with the scheduled freezes. */
enum status render_driver_reach(struct render_driver *driver, int64_t tick, struct error *error);
/* Renders what is still queued after the last tick, and checks the result against `expected`, from
 * sim_finish. */
enum status render_driver_finish(struct render_driver *driver, int64_t ticks, struct span expected,
                                 struct error *error);

/* Reaches the tick that reloads, and changes to the new content. */
enum status render_driver_reload(struct render_driver *driver, int64_t tick,
                                 struct revision *revision, struct error *error);
/* Appends the scene as it is now to `scene`, and not to `records`. */
enum status render_driver_scene(struct render_driver *driver, struct bytes *scene,
                                struct error *error);
/* Adds the renderer's part. Exactly the snapshot's ticks must have been submitted. */
enum status render_driver_save(struct render_driver *driver, struct snapshot *snapshot,
                               struct error *error);
