/* The renderer's side of a session on a clock that is given rather than read: a tick at a time. */
#ifndef TROUPE_RUNTIME_RENDER_DRIVER_H
#define TROUPE_RUNTIME_RENDER_DRIVER_H

#include "render/render.h"
#include "runtime/input_history.h"

/* It must not move once started. The caller takes from `records` and `feedback`, and empties them.
 */
struct render_driver {
    struct render *render;
    struct schedule schedule;
    struct bytes records, feedback;
};

/* `past` may be NULL. Release it whatever the result. */
enum status render_driver_start(struct render_driver *render_driver, const struct content *content,
                                uint64_t seed, const struct input_history *past,
                                struct error *error);
void render_driver_release(struct render_driver *render_driver);

/* Submits the tick when the schedule has it arrive, and plays up to that time at most. */
enum status render_driver_tick(struct render_driver *render_driver, int64_t tick, struct span feed,
                               int64_t until_us, struct error *error);
/* Has the renderer freeze as the schedule says, up to that time. */
enum status render_driver_freeze(struct render_driver *render_driver, int64_t before_us,
                                 struct error *error);
enum status render_driver_finish(struct render_driver *render_driver, int64_t ticks,
                                 struct span expected, struct error *error);

#endif
