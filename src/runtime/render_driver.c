/* The renderer's side of a session on a clock that is given rather than read. */
#include "runtime/render_driver.h"

#include "base/fixed.h"

enum status performer_start(struct performer *performer, const struct content *content,
                            uint64_t seed, const struct past *past, struct error *error) {
    *performer = (struct performer){.schedule = {.content = content, .past = past}};
    struct render_def def = {content, seed, &performer->records, &performer->feedback};
    return render_create(&def, &performer->render, error);
}

void performer_release(struct performer *performer) {
    render_destroy(performer->render);
    bytes_release(&performer->records);
    bytes_release(&performer->feedback);
}

enum status performer_freeze(struct performer *performer, int64_t before_us, struct error *error) {
    for (struct freeze freeze; schedule_freeze(&performer->schedule, before_us, &freeze);)
        if (render_freeze(performer->render, freeze, error))
            return error->status;
    return STATUS_OK;
}

enum status performer_tick(struct performer *performer, int64_t tick, struct span feed,
                           int64_t until_us, struct error *error) {
    int64_t end_us = tick_start_us(tick + 1, performer->schedule.content->tick_rate);
    if (render_submit(performer->render, schedule_arrival(&performer->schedule, tick), feed,
                      error) ||
        performer_freeze(performer, end_us, error))
        return error->status;
    return render_advance(performer->render, fixed_min(until_us, end_us), error);
}

enum status performer_finish(struct performer *performer, int64_t ticks, struct span expected,
                             struct error *error) {
    struct arrival end = schedule_end(&performer->schedule, ticks);
    if (performer_freeze(performer, end.at_us, error))
        return error->status;
    return render_finish(performer->render, end, expected, error);
}
