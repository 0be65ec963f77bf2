/* Finds the renderer's operation queue at any time in a recording, by rendering the recorded
 * operations again. `troupe queue`, the viewer and playback use it. */
#pragma once

#include "log/log.h"
#include "render/render.h"

/* This release may render an older recording's operations at other times than were recorded. Both
 * functions set `*estimated_from_us` to the first time at which that happens, or to NEVER_US. From
 * that time on, the queue is only an estimate. */

/* Appends a dump record of the queue as it is after everything at `at_us` has happened. It renders
 * from the last checkpoint before then. A time outside the recording is bad input. */
enum status queue_replay_dump(struct log_reader *reader, int64_t at_us, struct bytes *dump,
                              int64_t *estimated_from_us, struct error *error);
/* Tells the watcher of each operation that enters or leaves the queue, up to `until_us`. */
enum status queue_replay_watch(struct log_reader *reader, int64_t until_us,
                               struct render_watcher watcher, int64_t *estimated_from_us,
                               struct error *error);
