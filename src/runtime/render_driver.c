/* The renderer's side of a session on a clock that is given rather than read. */
#include "runtime/render_driver.h"

#include "base/fixed.h"

enum status render_driver_start(struct render_driver *render_driver, const struct content *content,
                                uint64_t seed, const struct input_history *past,
                                struct error *error) {
    *render_driver = (struct render_driver){.schedule = {.content = content, .past = past}};
    struct render_def def = {content, seed, &render_driver->records, &render_driver->feedback};
    return render_create(&def, &render_driver->render, error);
}

void render_driver_release(struct render_driver *render_driver) {
    render_destroy(render_driver->render);
    bytes_release(&render_driver->records);
    bytes_release(&render_driver->feedback);
}

enum status render_driver_freeze(struct render_driver *render_driver, int64_t before_us,
                                 struct error *error) {
    for (struct freeze freeze; schedule_freeze(&render_driver->schedule, before_us, &freeze);)
        if (render_freeze(render_driver->render, freeze, error))
            return error->status;
    return STATUS_OK;
}

enum status render_driver_tick(struct render_driver *render_driver, int64_t tick, struct span feed,
                               int64_t until_us, struct error *error) {
    int64_t end_us = tick_start_us(tick + 1, render_driver->schedule.content->tick_rate);
    if (render_submit(render_driver->render, schedule_arrival(&render_driver->schedule, tick), feed,
                      error) ||
        render_driver_freeze(render_driver, end_us, error))
        return error->status;
    return render_advance(render_driver->render, fixed_min(until_us, end_us), error);
}

enum status render_driver_finish(struct render_driver *render_driver, int64_t ticks,
                                 struct span expected, struct error *error) {
    struct arrival end = schedule_end(&render_driver->schedule, ticks);
    if (render_driver_freeze(render_driver, end.at_us, error))
        return error->status;
    return render_finish(render_driver->render, end, expected, error);
}
