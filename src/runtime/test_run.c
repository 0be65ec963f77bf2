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

/* A session's verdicts, as they are gathered in the run's pool. */
struct judging {
    struct pool *pool;
    const struct content *own, *last; /* the queries' content, and the one at the end */
    struct span held;                 /* `invariant` records */
    struct verdicts queries;
    struct verdicts all;                      /* has room for every record to add one */
    struct map by_name[EXPECT_SOMETIMES + 1]; /* for each kind of invariant: name -> verdict */
};

static void place(struct judging *judging, struct verdict *verdict, const struct content *content,
                  struct position written) {
    struct place at = content_place(content, written);
    verdict->file = pool_copy_text(judging->pool, at.file);
    verdict->line = at.line;
    verdict->column = at.column;
}

static struct verdict *invariant_verdict(struct judging *judging, const char *name,
                                         int64_t invariant_kind) {
    enum expectation_kind kind =
        invariant_kind == INVARIANT_NEVER ? EXPECT_NEVER : EXPECT_SOMETIMES;
    struct verdict *verdict = map_get_text(&judging->by_name[kind], name);
    if (verdict)
        return verdict;
    verdict = &judging->all.items[judging->all.count++];
    *verdict = (struct verdict){
        .name = pool_copy_text(judging->pool, name), .kind = kind, .passed = kind == EXPECT_NEVER};
    map_put_text(judging->pool, &judging->by_name[kind], verdict->name, verdict);
    return verdict;
}

static void note_held(struct judging *judging, const struct record *record) {
    struct arena arena = {.pool = judging->pool};
    struct invariant invariant;
    struct error error;
    if (record_get(record, &arena, &invariant, &error))
        pool_fail_with(judging->pool, &error);
    struct verdict *verdict =
        invariant_verdict(judging, invariant.name ? invariant.name : "", invariant.kind);
    if (!verdict->at_us.set) {
        verdict->passed = verdict->kind == EXPECT_SOMETIMES;
        verdict->at_us = SOME_INT(invariant.at_us);
        verdict->detail = pool_copy_text(judging->pool, invariant.text);
    }
    arena_release(&arena);
}

/* store/invariants.h has the rules for invariants that a reload adds, edits or removes. */
static void gather_verdicts(void *context) {
    struct judging *judging = context;
    struct invariant_defs invariants = judging->last->invariants;
    struct record record;
    size_t most = judging->queries.count + invariants.count;
    for (struct span rest = judging->held; !record_take(&rest, &record);)
        most++;
    judging->all.items = pool_alloc(judging->pool, most + 1, sizeof *judging->all.items);
    for (size_t i = 0; i < judging->queries.count && i < judging->own->expectations.count; i++) {
        judging->all.items[judging->all.count++] = judging->queries.items[i];
        place(judging, &judging->all.items[i], judging->own, judging->own->queries_written[i]);
    }
    for (const struct invariant_def *def = invariants.items; invariants.count--; def++)
        place(judging, invariant_verdict(judging, def->name, def->kind), judging->last,
              def->written);
    for (struct span rest = judging->held; !record_take(&rest, &record);)
        note_held(judging, &record);
}

/* Adds the invariants' verdicts to the queries'. */
static enum status judge(const struct session_def *def, struct test_run *run, struct error *error) {
    struct judging judging = {.pool = &run->pool,
                              .own = session_own_content(def),
                              .last = *def->last ? (*def->last)->content : def->content,
                              .held = bytes_span(def->held),
                              .queries = run->verdicts};
    if (def->held->failed)
        return error_no_memory(error);
    if (pool_run(&run->pool, gather_verdicts, &judging, error))
        return error->status;
    run->verdicts = judging.all;
    for (size_t i = 0; i < run->verdicts.count; i++)
        run->failures += verdict_fails_session(&run->verdicts.items[i]);
    return STATUS_OK;
}

enum status test_run_execute(const struct session_def *def, struct test_run *run,
                             struct error *error) {
    return test_run_execute_with((struct session_runner){0}, def, run, error);
}

enum status test_run_execute_with(struct session_runner runner, const struct session_def *def,
                                  struct test_run *run, struct error *error) {
    struct session_def stored = *def;
    struct bytes held = {0};
    struct revision *last = NULL;
    bool expects = session_expectations(def).count > 0;
    stored.held = def->held ? def->held : &held;
    stored.last = &last;
    *run = (struct test_run){0};
    if (expects && !def->store && store_open_temporary(&stored.store, error))
        return error->status;
    enum status status = runner.run ? runner.run(runner.context, &stored, &run->result, error)
                                    : session_run(&stored, &run->result, error);
    if (expects && !status)
        status = expect_read(stored.store, run->result.session, &run->pool, &run->verdicts, error);
    struct error unjudged;
    if (run->result.began && judge(&stored, run, &unjudged) && !status)
        status = error_copy(error, &unjudged);
    revision_release(last);
    bytes_release(&held);
    if (!def->store) {
        store_close(stored.store);
        run->result.session = 0;
    }
    return status;
}

size_t test_run_count(const struct test_run *run, enum expectation_kind kind) {
    size_t count = 0;
    for (size_t i = 0; i < run->verdicts.count; i++)
        count += run->verdicts.items[i].kind == kind;
    return count;
}

void test_run_release(struct test_run *run) {
    pool_release(&run->pool);
    run->verdicts = (struct verdicts){0};
}
