/* Feeding the renderer by a schedule. */
#include "runtime/render_driver.h"

#include "render/snapshot/rewind.h"

static void resume_schedule(struct render_driver *driver, const struct content *content,
                            int64_t ticks) {
    struct render_clock clock = render_clock(driver->render);
    schedule_resume(&driver->schedule, content, ticks, clock.now_us);
    driver->schedule.busy_until_us = clock.arrived_us;
}

enum status render_driver_start(struct render_driver *driver, const struct content *content,
                                uint64_t seed, const struct input_history *history,
                                struct error *error) {
    return render_driver_restore(driver, content, seed, history, NULL, error);
}

enum status render_driver_restore(struct render_driver *driver, const struct content *content,
                                  uint64_t seed, const struct input_history *history,
                                  const struct snapshot *start, struct error *error) {
    *driver = (struct render_driver){.schedule = {.content = content, .history = history}};
    struct render_def def = {content, seed, &driver->records, &driver->feedback};
    if (!start || !start->ticks)
        return render_create(&def, &driver->render, error);
    driver->revision = revision_retain(start->revision);
    def.content = start->revision ? start->revision->content : content;
    if (render_restore(&def, bytes_span(&start->render), &driver->render, error))
        return error->status;
    int64_t shown_us = render_clock(driver->render).now_us;
    if (tick_start_us(start->ticks, content->tick_rate) - shown_us > SNAPSHOT_MOST_BEHIND_US)
        return error_set(error, STATUS_DAMAGED, "a snapshot's renderer is of the wrong time");
    resume_schedule(driver, def.content, start->ticks);
    return STATUS_OK;
}

enum status render_driver_rewind(struct render_driver *driver, uint64_t seed, int64_t ticks,
                                 struct span state, struct error *error) {
    const struct content *content = driver->schedule.content;
    struct render_def def = {content, seed, &driver->records, &driver->feedback};
    driver->records.size = driver->feedback.size = 0;
    driver->schedule = (struct schedule){.content = content};
    if (render_rewind(&def, state, &driver->render, error))
        return error->status;
    if (ticks)
        resume_schedule(driver, content, ticks);
    return STATUS_OK;
}

void render_driver_release(struct render_driver *driver) {
    render_destroy(driver->render);
    revision_release(driver->revision);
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

enum status render_driver_reach(struct render_driver *driver, int64_t tick, struct error *error) {
    int64_t start_us = tick_start_us(tick, driver->schedule.content->tick_rate);
    if (render_driver_freeze(driver, start_us, error))
        return error->status;
    return render_advance(driver->render, start_us, error);
}

enum status render_driver_reload(struct render_driver *driver, int64_t tick,
                                 struct revision *revision, struct error *error) {
    if (render_driver_reach(driver, tick, error) ||
        render_reload(driver->render, revision->content, error))
        return error->status;
    schedule_resume(&driver->schedule, revision->content, tick,
                    render_clock(driver->render).now_us);
    revision_replace(&driver->revision, revision);
    return STATUS_OK;
}

enum status render_driver_scene(struct render_driver *driver, struct bytes *scene,
                                struct error *error) {
    struct bytes *records = &driver->records;
    /* The renderer writes its first scene in its first call. */
    if (render_advance(driver->render, 0, error))
        return error->status;
    size_t start = records->size;
    if (render_scene(driver->render, error))
        return error->status;
    bytes_append(scene, records->data + start, records->size - start);
    records->size = start;
    return scene->failed ? error_no_memory(error) : STATUS_OK;
}

enum status render_driver_save(struct render_driver *driver, struct snapshot *snapshot,
                               struct error *error) {
    snapshot->render.size = 0;
    snapshot->rendered_bytes = driver->logged_bytes + (int64_t)driver->records.size;
    return render_save(driver->render, &snapshot->render, error);
}
