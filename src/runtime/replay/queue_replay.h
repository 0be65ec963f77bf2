/* The operation queue at any moment of a recording, found by performing its operations again. */
#ifndef TROUPE_RUNTIME_REPLAY_QUEUE_REPLAY_H
#define TROUPE_RUNTIME_REPLAY_QUEUE_REPLAY_H

#include "log/log.h"
#include "render/render.h"

/* Each sets `estimated_from_us` to NEVER_US, unless this release performs an older recording's
 * operations at other times than were recorded. From that time on, the queue is only an estimate.
 */

/* Appends a dump record of the queue once all that falls at that time is done. A time past the end
 * is bad input. */
enum status reenact_queue(struct log_reader *reader, int64_t at_us, struct bytes *dump,
                          int64_t *estimated_from_us, struct error *error);
/* Tells the watcher of all that enters and leaves the queue, up to that time. */
enum status reenact_watch(struct log_reader *reader, int64_t until_us,
                          struct render_watcher watcher, int64_t *estimated_from_us,
                          struct error *error);

#endif
