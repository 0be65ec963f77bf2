/* Drives a simulation and a renderer as a session would. */
#include "sim/reload/playtest.h"

#include "support/test.h"

#include <stdlib.h>

struct content *draft_compile(const struct draft *draft) {
    struct content *content = NULL;
    struct error error;
    return content_restore_sources(draft->sources, draft->count, draft->level, &content, &error)
               ? NULL
               : content;
}

static void take_content(struct playtest *play, const struct draft *draft) {
    struct error error;
    REQUIRE_OK(
        content_restore_sources(draft->sources, draft->count, draft->level, &play->content, &error),
        error);
    rules_destroy(play->rules);
    play->rules = NULL;
    if (play->content->rules.name)
        REQUIRE_OK(
            rules_create(&play->content->rules, (struct rules_printer){0}, &play->rules, &error),
            error);
    play->def.content = play->content;
    play->def.hooks = rules_hooks(play->rules);
}

void playtest_start(struct playtest *play, const struct draft *draft, uint64_t seed) {
    struct error error;
    *play = (struct playtest){.def.seed = seed};
    take_content(play, draft);
    REQUIRE_OK(sim_create(&play->def, &play->sim, &error), error);
    struct render_def def = {play->content, seed, &play->shown, &play->resyncs};
    REQUIRE_OK(render_create(&def, &play->render, &error), error);
}

static size_t gather_script(const struct content *content, int64_t tick, struct sim_input *inputs) {
    size_t count = 0;
    for (size_t i = 0; i < content->script.count; i++)
        if (tick_at_or_after(content->script.items[i].at_us, content->tick_rate) == tick)
            inputs[count++] = (struct sim_input){&content->script.items[i], ORIGIN_SCRIPT, false};
    return count;
}

bool playtest_tick(struct playtest *play, const struct draft *edited) {
    struct content *former = edited ? play->content : NULL;
    int64_t now = sim_summary(play->sim).ticks;
    int64_t start_us = tick_start_us(now, play->content->tick_rate);
    struct error error;
    REQUIRE_OK(render_advance(play->render, start_us, &error), error);
    if (edited) {
        take_content(play, edited);
        REQUIRE_OK(render_reload(play->render, play->content, &error), error);
        play->reloaded_at = play->log.size;
    }
    struct sim_input *inputs = calloc(play->content->script.count + 1, sizeof *inputs);
    struct bytes feed = {0};
    ENSURE(inputs);
    struct sim_tick tick = {inputs, gather_script(play->content, now, inputs), &play->log, &feed,
                            .reload = edited ? &play->def : NULL};
    bool ran = !sim_tick(play->sim, &tick, &play->error);
    struct arrival arrival = {now, fixed_max(start_us, play->late_us)};
    if (ran)
        REQUIRE_OK(render_submit(play->render, arrival, bytes_span(&feed), &error), error);
    if (former)
        content_destroy(former);
    bytes_release(&feed);
    free(inputs);
    return ran;
}

bool playtest_run_to(struct playtest *play, int64_t ticks) {
    while (sim_summary(play->sim).ticks < ticks)
        if (!playtest_tick(play, NULL))
            return false;
    return true;
}

void playtest_restore(struct playtest *play) {
    struct bytes snapshot = {0};
    struct error error;
    REQUIRE_OK(sim_save(play->sim, &snapshot, &error), error);
    sim_destroy(play->sim);
    REQUIRE(!sim_restore(&play->def, bytes_span(&snapshot), &play->sim, &error), "seed %d: %s",
            (int)play->def.seed, error.message);
    bytes_release(&snapshot);
}

void playtest_finish(struct playtest *play) {
    struct bytes expected = {0};
    struct error error;
    int64_t ticks = sim_summary(play->sim).ticks;
    struct arrival end = {ticks,
                          fixed_max(tick_start_us(ticks, play->content->tick_rate), play->late_us)};
    REQUIRE_OK(sim_finish(play->sim, &expected, &error), error);
    REQUIRE(!render_finish(play->render, end, bytes_span(&expected), &error), "seed %d: %s",
            (int)play->def.seed, error.message);
    bytes_release(&expected);
}

void playtest_release(struct playtest *play) {
    render_destroy(play->render);
    sim_destroy(play->sim);
    rules_destroy(play->rules);
    content_destroy(play->content);
    bytes_release(&play->log);
    bytes_release(&play->shown);
    bytes_release(&play->resyncs);
}

void playtest_each(struct span records, enum record_kind kind,
                   void (*visit)(void *context, const union record_value *value), void *context) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    for (struct record record; !record_take(&records, &record);) {
        union record_value value;
        struct error error;
        if (record.kind != kind)
            continue;
        REQUIRE_OK(record_get(&record, &arena, &value, &error), error);
        visit(context, &value);
    }
    pool_release(&pool);
}
