/* Sharing seeds among threads. Seeds run in rounds, so that memory does not grow with their number.
 */
#include "apps/testing/batch.h"

#include "platform/clock.h"
#include "platform/thread.h"

#include <stdlib.h>

enum { RUNS_IN_A_ROUND = 4 * BATCH_MOST_JOBS };

struct batch_round {
    const struct batch_def *def;
    struct batch_result *results;
    size_t count;
    atomic_size_t next;
};

static void run_seed(const char *database, struct batch_result *result) {
    struct session_def def = result->def;
    struct error *error = &result->error;
    def.coverage = &result->coverage;
    int64_t start_us = clock_now_us();
    /* Unrecorded, a session would leave out what only the recording has, such as the listener. */
    enum status status = database ? store_open(database, STORE_CREATE, &def.store, error)
                                  : store_open_temporary(&def.store, error);
    if (!status)
        status = test_run_execute(&def, &result->run, error);
    store_close(def.store);
    if (!database)
        result->run.result.session = 0;
    error->status = status;
    if (!status)
        test_run_check_ended(&def, &result->run.result, error);
    result->took_us = clock_now_us() - start_us;
}

static void take_seeds(void *context, bool is_caller) {
    struct batch_round *round = context;
    for (size_t i = 0; (i = atomic_fetch_add(&round->next, 1)) < round->count;) {
        run_seed(round->def->database, &round->results[i]);
        if (is_caller)
            round->def->progress(round->def->context, (int64_t)atomic_load(&round->next));
    }
}

enum status batch_run(const struct batch_def *def, struct error *error) {
    struct batch_result *results = calloc(RUNS_IN_A_ROUND, sizeof *results);
    if (!results)
        return error_no_memory(error);
    for (uint64_t done = 0; done < def->seeds.count;) {
        struct batch_round round = {.def = def, .results = results};
        for (; round.count < RUNS_IN_A_ROUND && done < def->seeds.count; round.count++, done++) {
            results[round.count] = (struct batch_result){.def = def->session};
            results[round.count].def.seed = (def->seeds.first + done) & INT64_MAX;
        }
        thread_run_parallel(fixed_min(def->jobs, (int64_t)round.count), take_seeds, &round);
        for (size_t i = 0; i < round.count; i++) {
            def->report(def->context, &results[i]);
            test_run_release(&results[i].run);
            coverage_counts_release(&results[i].coverage);
        }
    }
    free(results);
    return STATUS_OK;
}
