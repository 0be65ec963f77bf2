/* Feeding the renderer by a schedule. */
#include "runtime/render_driver.h"

enum status render_driver_start(struct render_driver *driver, const struct content *content,
                                uint64_t seed, const struct input_history *history,
                                struct error *error) {
    *driver = (struct render_driver){.schedule = {.content = content, .history = history}};
    struct render_def def = {content, seed, &driver->records, &driver->feedback};
    return render_create(&def, &driver->render, error);
}

void render_driver_release(struct render_driver *driver) {
    render_destroy(driver->render);
    bytes_release(&driver->records);
    bytes_release(&driver->feedback);
}

enum status render_driver_freeze(struct render_driver *driver, int64_t before_us,
                                 struct error *error) {
    for (struct freeze freeze; schedule_freeze(&driver->schedule, before_us, &freeze);)
        if (render_freeze(driver->render, freeze, error))
            return error->status;
    return STATUS_OK;
}

enum status render_driver_tick(struct render_driver *driver, int64_t tick, struct span feed,
                               int64_t until_us, struct error *error) {
    int64_t end_us = tick_start_us(tick + 1, driver->schedule.content->tick_rate);
    if (render_submit(driver->render, schedule_arrival(&driver->schedule, tick), feed, error) ||
        render_driver_freeze(driver, end_us, error))
        return error->status;
    return render_advance(driver->render, fixed_min(until_us, end_us), error);
}

enum status render_driver_finish(struct render_driver *driver, int64_t ticks, struct span expected,
                                 struct error *error) {
    struct arrival end = schedule_end(&driver->schedule, ticks);
    if (render_driver_freeze(driver, end.at_us, error))
        return error->status;
    return render_finish(driver->render, end, expected, error);
}
