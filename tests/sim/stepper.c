/* Runs a simulation by itself, for the tests of snapshots. */
#include "sim/stepper.h"

#include "apps/import/import.h"
#include "sim/random_scenario.h"
#include "support/scratch.h"
#include "support/test.h"

#include <stdlib.h>

struct stepper stepper_start(const struct content *content, uint64_t seed) {
    struct stepper stepper = {.def = {.content = content, .seed = seed}};
    struct source rules = {content->rules_path, content->rules.text};
    struct error error;
    if (rules.name)
        REQUIRE_OK(rules_create(&rules, (struct rules_printer){0}, &stepper.rules, &error), error);
    stepper.def.hooks = rules_hooks(stepper.rules);
    REQUIRE_OK(sim_create(&stepper.def, &stepper.sim, &error), error);
    return stepper;
}

void stepper_release(struct stepper *stepper) {
    sim_destroy(stepper->sim);
    rules_destroy(stepper->rules);
    bytes_release(&stepper->log);
    bytes_release(&stepper->snapshot);
}

enum status stepper_try_tick(struct stepper *stepper, const char *command, struct error *error) {
    const struct content *content = stepper->def.content;
    int64_t now = sim_summary(stepper->sim).ticks;
    struct sim_input *inputs = calloc(content->script.count + 1, sizeof *inputs);
    struct bytes feed = {0};
    struct sim_tick tick = {
        .inputs = inputs, .log = &stepper->log, .feed = &feed, .always_mark = true};
    struct pool pool = {0};
    struct command given;
    ENSURE(inputs);
    for (size_t i = 0; i < content->script.count; i++)
        if (tick_at_or_after(content->script.items[i].at_us, content->tick_rate) == now)
            inputs[tick.input_count++] =
                (struct sim_input){&content->script.items[i], ORIGIN_SCRIPT, false};
    if (command) {
        REQUIRE_OK(content_restore_command(content, command, &pool, &given, error), *error);
        inputs[tick.input_count++] = (struct sim_input){&given, ORIGIN_CLIENT, true};
    }
    stepper->log.size = 0;
    enum status status = sim_tick(stepper->sim, &tick, error);
    pool_release(&pool);
    bytes_release(&feed);
    free(inputs);
    return status;
}

void stepper_run_to(struct stepper *stepper, int64_t ticks) {
    struct error error;
    while (sim_summary(stepper->sim).ticks < ticks)
        REQUIRE_OK(stepper_try_tick(stepper, NULL, &error), error);
}

struct span stepper_save(struct stepper *stepper) {
    struct error error;
    stepper->snapshot.size = 0;
    REQUIRE_OK(sim_save(stepper->sim, &stepper->snapshot, &error), error);
    return bytes_span(&stepper->snapshot);
}

enum status stepper_restore(struct stepper *stepper, struct span snapshot, struct error *error) {
    struct sim *restored = NULL;
    if (sim_restore(&stepper->def, snapshot, &restored, error))
        return error->status;
    sim_destroy(stepper->sim);
    stepper->sim = restored;
    return STATUS_OK;
}

struct content *stepper_load_example(const char *name) {
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_load(source_path(scratch_printf("examples/%s", name)), &mesh_importer,
                            &content, &error),
               error);
    return content;
}

struct content *stepper_load_random(uint64_t seed) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    for (uint64_t attempt = seed; !content; attempt += 1000000) {
        text.size = 0;
        bytes_append_text(&text, "troupe: 1\n");
        if (seed % 2)
            random_scenario(attempt, &text);
        else
            random_crowded_scenario(attempt, false, &text);
        if (content_restore_sources(&(struct source){"test.yaml", bytes_text(&text)}, 1,
                                    (struct span){0}, &content, &error))
            REQUIRE_CONTAINS(error.message, "cycle");
    }
    bytes_release(&text);
    return content;
}
