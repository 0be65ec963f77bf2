/* The entry point, and the helpers for queries, wording and findings. */
#include "apps/explain/explainer.h"

#include "base/decimal.h"

/* Beyond any session, and small enough to multiply by a tick rate. */
#define TIME_LIMIT_US 1e15

static void check(struct explainer *explainer) {
    struct error error;
    if (store_outcome(explainer->subject->store, &error))
        pool_fail_with(explainer->pool, &error);
}

sqlite3_stmt *explainer_query(struct explainer *explainer, const char *sql,
                              const struct sql_value *cells, size_t count) {
    struct store *store = explainer->subject->store;
    sqlite3_stmt *statement = map_get(&explainer->statement_of_sql, (uintptr_t)sql);
    if (!statement) {
        /* Reserve its slot first, so that running out of memory cannot leak the statement. */
        VEC_PUSH(explainer->pool, &explainer->statements, NULL);
        statement = store_prepare(store, sql);
        explainer->statements.items[explainer->statements.count - 1] = statement;
        check(explainer);
        map_put(explainer->pool, &explainer->statement_of_sql, (uintptr_t)sql, statement);
    }
    sqlite3_reset(statement);
    store_bind_from(store, statement, 1, STORE_CELLS(cell_integer(explainer->subject->session)));
    store_bind_from(store, statement, 2, cells, count);
    return statement;
}

bool explainer_step(struct explainer *explainer, sqlite3_stmt *row) {
    bool more = store_step(explainer->subject->store, row);
    check(explainer);
    return more;
}

const char *explainer_text(struct explainer *explainer, sqlite3_stmt *row, int column) {
    return pool_copy_text(explainer->pool, store_column_text(row, column));
}

struct maybe_int explainer_time(sqlite3_stmt *row, int column) {
    if (sqlite3_column_type(row, column) == SQLITE_NULL)
        return (struct maybe_int){0};
    double time_us = sqlite3_column_double(row, column) * 1000 + 0.5;
    return SOME_INT(time_us < 0 ? 0 : (int64_t)(time_us < TIME_LIMIT_US ? time_us : TIME_LIMIT_US));
}

int64_t explainer_tick(const struct explainer *explainer, sqlite3_stmt *row, int column) {
    return tick_containing(explainer_time(row, column).value, explainer->tick_rate);
}

static const char *keep_scratch(struct explainer *explainer) {
    const char *text = bytes_text(&explainer->scratch);
    if (explainer->scratch.failed)
        pool_fail_no_memory(explainer->pool);
    explainer->scratch.size = 0;
    return pool_copy_text(explainer->pool, text);
}

const char *explainer_format(struct explainer *explainer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bytes_printf_list(&explainer->scratch, format, arguments);
    va_end(arguments);
    return keep_scratch(explainer);
}

const char *explainer_seconds(struct explainer *explainer, int64_t time_us) {
    char text[DECIMAL_TEXT_SIZE];
    return pool_copy_text(explainer->pool, decimal_format(time_us, 6, text));
}

const char *explainer_moment(struct explainer *explainer, int64_t time_us) {
    char text[DECIMAL_TEXT_SIZE];
    return explainer_format(explainer, "%s s", decimal_format((time_us + 500) / 1000, 3, text));
}

const char *explainer_span(struct explainer *explainer, int64_t span_us) {
    char text[DECIMAL_TEXT_SIZE];
    if (span_us >= SECOND_US)
        return explainer_moment(explainer, span_us);
    int64_t shown_us = span_us < 1000 ? span_us : (span_us + 500) / 1000 * 1000;
    return explainer_format(explainer, "%s ms", decimal_format(shown_us, 3, text));
}

const char *explainer_count(struct explainer *explainer, int64_t count, const char *noun) {
    return explainer_format(explainer, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *explainer_join(struct explainer *explainer, const char *list, const char *item) {
    return list ? explainer_format(explainer, "%s, %s", list, item) : item;
}

struct explain_finding *explainer_add_finding(struct explainer *explainer, const char *kind,
                                              int64_t count, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bytes_printf_list(&explainer->scratch, format, arguments);
    va_end(arguments);
    struct explain_finding *finding = POOL_NEW(explainer->pool, struct explain_finding);
    *finding =
        (struct explain_finding){.kind = kind, .headline = keep_scratch(explainer), .count = count};
    VEC_PUSH(explainer->pool, &explainer->result->findings, finding);
    map_release(explainer->pool, &explainer->quoted);
    explainer->quoted = (struct map){0};
    explainer->finding = finding;
    return finding;
}

bool explainer_has_room(struct explainer *explainer, int64_t *room) {
    explainer->result->omitted += *room <= 0;
    return (*room)-- > 0;
}

void explainer_note(struct explainer *explainer, const char *label, int64_t op, int64_t line,
                    const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bytes_printf_list(&explainer->scratch, format, arguments);
    va_end(arguments);
    struct explain_note note = {.label = label, .text = keep_scratch(explainer), .op = op};
    explainer_place_note(explainer, line, &note);
    VEC_PUSH(explainer->pool, &explainer->finding->notes, note);
}

static void open_contents(struct explainer *explainer) {
    const struct explain_subject *subject = explainer->subject;
    struct error error;
    explainer->contents = subject->contents ? subject->contents : &explainer->own_contents;
    if (!subject->contents && recorded_contents_open(subject->store, subject->session,
                                                     subject->reader, explainer->contents, &error))
        pool_fail_with(explainer->pool, &error);
}

static void answer(void *context) {
    struct explainer *explainer = context;
    const struct explain_question *question = explainer->question;
    const struct log_preamble *preamble = log_reader_preamble(explainer->subject->reader);
    /* This statement stays on its row, which holds one snapshot of a session that is running. */
    sqlite3_stmt *row = explainer_query(
        explainer,
        "SELECT tick_rate, ticks * 1000.0 / tick_rate, scenario FROM sessions WHERE session = ?1",
        NULL, 0);
    if (!explainer_step(explainer, row))
        pool_fail(explainer->pool, STATUS_BAD_INPUT, "the session has just been deleted");
    explainer->tick_rate = fixed_clamp(sqlite3_column_int64(row, 0), 1, 1000);
    explainer->length_us = explainer_time(row, 1).value;
    const char *path = store_column_text(row, 2);
    explainer->result->scenario = pool_copy_text(
        explainer->pool, path ? path : explainer_name(preamble->sources.items->name));
    explainer->start = recording_start_of(explainer->subject->reader, explainer->subject->store);
    open_contents(explainer);
    explain_load_stalls(explainer);
    if (question->op)
        explain_op(explainer, question->op);
    else if (question->interaction)
        explain_interaction(explainer, question->interaction);
    else if (question->entity)
        explain_entity(explainer, question);
    else
        explain_session(explainer, question->limit);
}

enum status explain(const struct explain_subject *subject, const struct explain_question *question,
                    struct explanation *result, struct error *error) {
    *result = (struct explanation){0};
    struct explainer explainer = {.subject = subject,
                                  .question = question,
                                  .result = result,
                                  .pool = &result->pool,
                                  .arena.pool = &result->pool};
    enum status status = pool_run(&result->pool, answer, &explainer, error);
    explain_release_scenario(&explainer);
    for (size_t i = 0; i < explainer.statements.count; i++)
        sqlite3_finalize(explainer.statements.items[i]);
    bytes_release(&explainer.scratch);
    return status;
}

void explain_release(struct explanation *explanation) {
    pool_release(&explanation->pool);
}
