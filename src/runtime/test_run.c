/* Checking a scenario's queries, running it, and fetching the verdicts. */
#include "runtime/test_run.h"

enum { MOST_BUSY_S = 3600 };

enum status test_run_check_queries(const struct content *content, struct error *error) {
    struct store *store = NULL;
    if (!content->expectations.count)
        return STATUS_OK;
    if (store_open_temporary(&store, error))
        return error->status;
    enum status status = query_restrict(store, 1, error);
    for (size_t i = 0; !status && i < content->expectations.count; i++) {
        struct query query = {.name = content_place(content, content->queries_written[i]).file,
                              .text = content->expectations.items[i].query,
                              .locate = content_locate_query,
                              .context = &(struct content_query){content, i}};
        status = expect_check(store, query, error);
    }
    store_close(store);
    return status;
}

enum status test_run_prepare(struct session_def *def, struct error *error) {
    const struct content *content = def->content;
    struct commands script = content->script;
    int64_t last_us = script.count ? script.items[script.count - 1].at_us : 0;
    if (!def->ticks.set)
        def->most_ticks = (last_us / SECOND_US + MOST_BUSY_S) * content->tick_rate;
    struct source rules = {content->rules_path, content->rules.text};
    if (rules.name && rules_check(&rules, NULL, NULL, error))
        return error->status;
    return def->no_expect ? STATUS_OK : test_run_check_queries(content, error);
}

enum status test_run_check_ended(const struct session_def *def, const struct session_result *result,
                                 struct error *error) {
    if (!def->most_ticks || result->ticks < def->most_ticks)
        return STATUS_OK;
    return error_set(error, STATUS_FAILED,
                     "it has no duration, and was still busy an hour after its last command; give "
                     "it a \"duration\", or use --duration");
}

static void place_queries(const struct content *content, struct verdicts verdicts) {
    for (size_t i = 0; i < verdicts.count && i < content->expectations.count; i++) {
        struct place at = content_place(content, content->queries_written[i]);
        verdicts.items[i].file = at.file;
        verdicts.items[i].line = at.line;
        verdicts.items[i].column = at.column;
    }
}

enum status test_run_execute(const struct session_def *def, struct test_run *run,
                             struct error *error) {
    return test_run_execute_with((struct session_runner){0}, def, run, error);
}

enum status test_run_execute_with(struct session_runner runner, const struct session_def *def,
                                  struct test_run *run, struct error *error) {
    struct session_def stored = *def;
    bool expects = session_expectations(def).count > 0;
    *run = (struct test_run){0};
    if (expects && !def->store && store_open_temporary(&stored.store, error))
        return error->status;
    enum status status = runner.run ? runner.run(runner.context, &stored, &run->result, error)
                                    : session_run(&stored, &run->result, error);
    if (expects && !status)
        status = expect_read(stored.store, run->result.session, &run->pool, &run->verdicts, error);
    place_queries(session_own_content(def), run->verdicts);
    for (size_t i = 0; i < run->verdicts.count; i++)
        run->failures += verdict_fails_session(&run->verdicts.items[i]);
    if (!def->store) {
        store_close(stored.store);
        run->result.session = 0;
    }
    return status;
}

void test_run_release(struct test_run *run) {
    pool_release(&run->pool);
    run->verdicts = (struct verdicts){0};
}
