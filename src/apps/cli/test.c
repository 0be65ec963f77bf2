/* `troupe test`: run scenarios over several seeds, and hold each run to its expectations. */
#include "apps/cli/discover.h"
#include "apps/cli/launch.h"
#include "apps/cli/seeds.h"
#include "apps/cli/test_report.h"
#include "apps/import/import.h"
#include "base/fixed.h"
#include "runtime/mailbox.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEFAULT_SEEDS = 3, MOST_JOBS = 256, BATCH_RUNS = 4 * MOST_JOBS };

struct testing {
    struct cli *cli;
    struct seeds seeds; /* none: the scenario's own, and those after it */
    int64_t jobs;
    struct bake_cache cache;
    struct sector_source sectors;
    struct test_report report;
    struct progress progress;
    enum status worst; /* of what could not be tested */

    struct test_result *runs; /* the batch, which the threads share out */
    size_t count;
    atomic_size_t next;
};

static void perform(const struct testing *testing, struct test_result *run) {
    struct session_def def = run->def;
    const char *database = cli_text(testing->cli, "--db");
    int64_t start_us = clock_now_us();
    enum status status =
        database ? store_open(database, STORE_CREATE, &def.store, &run->error) : STATUS_OK;
    /* Unrecorded, a session leaves out what only the recording has, such as the listener. */
    if (!status && !def.store)
        status = store_open_temporary(&def.store, &run->error);
    if (!status)
        status = test_run_execute(&def, &run->trial, &run->error);
    store_close(def.store);
    if (!database)
        run->trial.result.session = 0;
    run->error.status = status;
    if (!status)
        test_run_check_ended(&def, &run->trial.result, &run->error);
    run->took_us = clock_now_us() - start_us;
}

static bool perform_next(struct testing *testing) {
    size_t index = atomic_fetch_add(&testing->next, 1);
    if (index < testing->count)
        perform(testing, &testing->runs[index]);
    return index < testing->count;
}

static void *work(void *context) {
    while (perform_next(context))
        continue;
    return NULL;
}

/* Reports in the order of the seeds, however the threads finish. */
static void run_batch(struct testing *testing) {
    pthread_t threads[MOST_JOBS];
    size_t helpers = 0;
    struct error ignored; /* fewer threads do the same work */
    atomic_store(&testing->next, 0);
    while (helpers + 1 < testing->count && (int64_t)helpers + 1 < testing->jobs &&
           !thread_start(&threads[helpers], work, testing, &ignored))
        helpers++;
    while (perform_next(testing))
        progress_show(&testing->progress, "testing: %" PRId64 " runs begun",
                      testing->report.runs + (int64_t)atomic_load(&testing->next));
    while (helpers)
        pthread_join(threads[--helpers], NULL);
    progress_clear(&testing->progress);
    for (size_t i = 0; i < testing->count; i++) {
        struct test_result *run = &testing->runs[i];
        test_report_run(&testing->report, run);
        if (run->error.status == STATUS_IO)
            testing->worst = STATUS_IO;
        test_run_release(&run->trial);
    }
    testing->count = 0;
}

static enum status define(const struct testing *testing, const char *path,
                          const struct content *content, struct session_def *def,
                          struct error *error) {
    *def = (struct session_def){.content = content,
                                .ticks = session_ticks_for(content, content->duration_us),
                                .mode = SESSION_SINGLE,
                                .sectors = testing->sectors,
                                .scenario = path,
                                .label = "test"};
    if (launch_read_options(testing->cli, def, NULL, error))
        return error->status;
    return test_run_prepare(def, error);
}

static void test_seeds(struct testing *testing, struct session_def def) {
    struct seeds seeds = testing->seeds;
    if (!seeds.count)
        seeds = (struct seeds){def.content->seed, DEFAULT_SEEDS};
    for (uint64_t i = 0; i < seeds.count; i++) {
        def.seed = (seeds.first + i) & INT64_MAX;
        testing->runs[testing->count++] = (struct test_result){.path = def.scenario, .def = def};
        if (testing->count == BATCH_RUNS || i + 1 == seeds.count)
            run_batch(testing);
    }
    test_report_scenario(&testing->report, def.scenario, def.content->expectations.count);
}

static void test_scenario(struct testing *testing, const char *path) {
    struct content *content = NULL;
    struct session_def def;
    struct error why;
    if (content_load(path, &mesh_importer, &content, &why) ||
        define(testing, path, content, &def, &why)) {
        test_report_broken(&testing->report, path, &why);
        testing->worst = why.status > testing->worst ? why.status : testing->worst;
    } else {
        test_seeds(testing, def);
    }
    content_destroy(content);
}

static enum status check_database(const char *path, struct error *error) {
    struct store *store = NULL;
    enum status status = path ? store_open(path, STORE_CREATE, &store, error) : STATUS_OK;
    store_close(store);
    return status;
}

static enum status read_options(struct testing *testing, struct error *error) {
    const struct cli *cli = testing->cli;
    const char *junit = cli_text(cli, "--junit");
    int64_t duration_us = 0;
    testing->jobs = fixed_min(fixed_max(sysconf(_SC_NPROCESSORS_ONLN), 1), MOST_JOBS);
    if (seeds_read(cli, &testing->seeds, error) ||
        cli_integer(cli, "--jobs", 1, MOST_JOBS, &testing->jobs, error) ||
        cli_time(cli, "--duration", &duration_us, error) ||
        acoustic_options_read(cli, &testing->cache, &testing->sectors, error) ||
        (junit && cli_check_target(cli, junit, error)))
        return error->status;
    return check_database(cli_text(cli, "--db"), error);
}

static enum status test_all(struct testing *testing, const struct discovery *found,
                            struct error *error) {
    testing->runs = calloc(BATCH_RUNS, sizeof *testing->runs);
    if (!testing->runs)
        return error_no_memory(error);
    for (size_t i = 0; i < found->others.count; i++)
        terminal_report("skipped %s, which is not a scenario", found->others.items[i]);
    test_report_begin(&testing->report, testing->cli);
    for (size_t i = 0; i < found->scenarios.count; i++)
        test_scenario(testing, found->scenarios.items[i]);
    free(testing->runs);
    if (test_report_end(&testing->report, error))
        return error->status;
    if (testing->worst)
        return error_set(error, testing->worst, "not every scenario could be tested");
    return testing->report.failed ? STATUS_FAILED : STATUS_OK;
}

static enum status run(struct cli *cli, struct error *error) {
    struct testing testing = {.cli = cli};
    struct discovery found;
    enum status status = discover_scenarios(cli, &found, error);
    if (!status)
        status = read_options(&testing, error);
    if (!status)
        status = test_all(&testing, &found, error);
    pool_release(&found.pool);
    return status;
}

const struct cli_command cli_test_command = {
    .name = "test",
    .summary = "hold scenarios to their expectations, over several seeds",
    .usage = "[FOLDER|SCENARIO...] [OPTIONS]",
    .description =
        "Runs every scenario in the folders, or in the current one, at any depth. A run passes if "
        "its session completes and each `expect` query holds. Without --seeds, a scenario runs "
        "with its own seed and the next two. Nothing is stored without --db.\n"
        "The exit status is 1 if a run fails, and 2 if a scenario does not load or none is found.",
    .examples = {"troupe test", "troupe test examples --seeds 20 --junit results.xml"},
    .options = {CLI_OPTION_SEEDS,
                CLI_OPTION_SEED,
                CLI_OPTION_DURATION,
                {"--junit", "FILE", "also write the results as JUnit XML", NULL, NULL},
                {"--jobs", "N", "run this many seeds at once, not one for each core", NULL, "-j"},
                {"--db", "FILE", "keep the sessions in this database", NULL, NULL},
                CLI_OPTION_CACHE,
                CLI_OPTION_ACOUSTIC_BUDGET,
                CLI_OPTION_JSON,
                CLI_OPTION_OUTPUT},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
