/* What the page takes from SQL: which operations it has, their rows, and the findings. */
#include "apps/viewer/page_work.h"

#include <math.h>
#include <sqlite3.h>

/* Leaves out the operations from before a load. */
#define HAS_OP_ROW "op >= (SELECT min(op) FROM ops WHERE session = ?1)"

enum { FINDINGS_OF_A_KIND = 50 };

/* ?1 is the session, and ?2 and ?3 the span in milliseconds. */
#define IN_SPAN                                                                                    \
    "session = ?1 AND (sim_ms <= ?3 OR ?4) AND "                                                   \
    "(coalesce(end_ms, iif(withdrawn, sim_ms, ?3)) >= ?2 OR sim_ms >= ?2)"

static sqlite3_stmt *prepare(struct page_work *work, const char *sql) {
    struct store *store = work->def->store;
    sqlite3_finalize(work->statement);
    if (sqlite3_prepare_v2(store_connection(store), sql, -1, &work->statement, NULL))
        page_must(work, store_explain(store, &work->error));
    /* A query need not use all four parameters. */
    sqlite3_bind_int64(work->statement, 1, work->def->session);
    sqlite3_bind_double(work->statement, 2, (double)work->from_us / 1000);
    sqlite3_bind_double(work->statement, 3, (double)work->to_us / 1000);
    sqlite3_bind_int(work->statement, 4, !work->def->to_us.set);
    return work->statement;
}

static bool step(struct page_work *work) {
    int result = sqlite3_step(work->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        page_must(work, store_explain(work->def->store, &work->error));
    return result == SQLITE_ROW;
}

static const char *text_at(struct page_work *work, int column) {
    return (const char *)sqlite3_column_text(work->statement, column);
}

static void require_entity(struct page_work *work, const char *name) {
    struct nearest nearest = {.word = name};
    for (size_t i = 0; i < work->entities.count; i++)
        nearest_offer(&nearest, work->entities.items[i]->name);
    if (!text_equal(nearest.best, name))
        pool_fail(&work->pool, STATUS_BAD_INPUT, "%s has no entity `%s`%s%s%s", work->def->name,
                  name, nearest.best ? "; did you mean `" : "", nearest.best ? nearest.best : "",
                  nearest.best ? "`?" : "");
}

/* Keeps an entity and its partners: those that share an operation with it, or that have an
 * operation in the chain of what delayed it. */
static void keep_with_partners(struct page_work *work, const char *name) {
    sqlite3_bind_text(prepare(work,
                              "WITH RECURSIVE chain (op) AS (SELECT op FROM op_entities JOIN ops "
                              "USING (session, op) WHERE entity = ?5 AND " IN_SPAN " UNION "
                              "SELECT blocker FROM chain JOIN ops USING (op) WHERE session = ?1) "
                              "SELECT DISTINCT entity FROM chain JOIN op_entities USING (op) "
                              "WHERE session = ?1"),
                      5, name, -1, SQLITE_STATIC);
    while (step(work))
        page_entity(work, text_at(work, 0))->kept = true;
    page_entity(work, name)->kept = true;
}

static void choose_entities(struct page_work *work) {
    const struct page_def *def = work->def;
    prepare(work, "SELECT actor FROM ops WHERE session = ?1 AND kind = 'spawn' ORDER BY op");
    while (step(work))
        page_entity(work, text_at(work, 0));
    for (size_t i = 0; i < def->entity_count; i++)
        require_entity(work, def->entities[i]);
    work->text.size = 0;
    for (size_t i = 0; i < def->entity_count; i++) {
        keep_with_partners(work, def->entities[i]);
        bytes_printf(&work->text, "%s%s", i ? ", " : "", def->entities[i]);
    }
    page_notice(work, "Only %s and partners are shown.", bytes_text(&work->text));
}

void page_choose(struct page_work *work) {
    bool all = !work->def->entity_count;
    prepare(work, "SELECT coalesce((SELECT min(op) - 1 FROM ops WHERE session = ?1), ops) "
                  "FROM sessions WHERE session = ?1");
    work->inherited_ops = step(work) ? sqlite3_column_int64(work->statement, 0) : 0;
    if (!all)
        choose_entities(work);
    prepare(work, all ? "SELECT op FROM ops WHERE " IN_SPAN " ORDER BY op"
                      : "SELECT op, entity FROM ops JOIN op_entities USING (session, op) "
                        "WHERE " IN_SPAN " ORDER BY op");
    while (step(work)) {
        uint64_t id = (uint64_t)sqlite3_column_int64(work->statement, 0);
        if (map_get(&work->ops_by_id, id) || !(all || page_entity(work, text_at(work, 1))->kept))
            continue;
        struct page_op *op = arena_alloc(&work->kept, 1, sizeof *op);
        op->op.id = (int64_t)id;
        map_put(&work->pool, &work->ops_by_id, id, op);
        VEC_PUSH(&work->pool, &work->ops, op);
        page_must(work, page_check_size(work->def->name, (int64_t)work->ops.count, &work->error));
    }
}

/* What the first column must be for a row to be kept. */
enum row_filter { ANY_ROW, KEPT_OP, KEPT_ENTITY };

static bool passes(struct page_work *work, enum row_filter filter) {
    if (filter == KEPT_OP)
        return map_get(&work->ops_by_id, (uint64_t)sqlite3_column_int64(work->statement, 0));
    return filter == ANY_ROW || !text_at(work, 0) || page_entity(work, text_at(work, 0))->kept;
}

/* Real numbers become whole thousandths. */
static void put_query(struct page_work *work, const char *name, enum row_filter filter,
                      const char *sql) {
    sqlite3_stmt *row = prepare(work, sql);
    const char *columns[SHEET_MOST_COLUMNS + 1] = {0};
    int count = sqlite3_column_count(row);
    for (int i = 0; i < count; i++)
        columns[i] = pool_copy_text(&work->pool, sqlite3_column_name(row, i));
    sheet_begin(work, name, columns);
    while (step(work)) {
        for (int i = passes(work, filter) ? 0 : count; i < count; i++) {
            if (sqlite3_column_type(row, i) == SQLITE_INTEGER)
                sheet_int(work, sqlite3_column_int64(row, i));
            else if (sqlite3_column_type(row, i) == SQLITE_FLOAT)
                sheet_int(work, llround(sqlite3_column_double(row, i) * 1000));
            else
                sheet_text(work, text_at(work, i));
        }
    }
    sheet_end(work);
}

void page_put_tables(struct page_work *work) {
    put_query(work, "about", ANY_ROW,
              "SELECT scenario, label, CAST(seed AS TEXT) AS seed, hash, status, tick_rate "
              "FROM sessions WHERE session = ?1");
    put_query(work, "ops", KEPT_OP,
              "SELECT op AS \"+op\", tick AS \"+tick\", kind, ops.actor, interaction, name, "
              "op - cause AS cause, sim_ms AS \"+sim\", ops.start_ms - sim_ms AS lag, "
              "ops.end_ms - sim_ms AS lasts, withdrawn, lag_cause, blocker, blocked_on "
              "FROM ops LEFT JOIN interactions USING (session, interaction) "
              "WHERE session = ?1 ORDER BY op");
    put_query(work, "channels", KEPT_OP,
              "SELECT op AS \"+op\", object, mask, blocks_only FROM op_channels "
              "WHERE session = ?1 ORDER BY op, rowid");
    put_query(work, "clips", KEPT_OP,
              "SELECT op AS \"+op\", actor, part, clip, sim_ms AS \"+sim\", "
              "start_ms - sim_ms AS lag, end_ms - sim_ms AS lasts, outcome FROM clips "
              "WHERE session = ?1 AND " HAS_OP_ROW " ORDER BY op, controller");
    put_query(work, "drift", KEPT_OP,
              "SELECT op AS \"+op\", actor FROM drift WHERE session = ?1 AND " HAS_OP_ROW
              " ORDER BY op");
    put_query(work, "episodes", KEPT_ENTITY,
              "SELECT actor, start_ms AS start, end_ms AS \"end\", peak_ms AS peak, cause, "
              "blocked_on, recovered_by, persistent, op FROM drift_episodes WHERE session = ?1 "
              "AND (start_ms <= ?3 OR ?4) AND coalesce(end_ms, ?2) >= ?2 ORDER BY episode");
    put_query(work, "stalls", ANY_ROW,
              "SELECT thread, at_ms AS at, for_ms AS lasts FROM stalls "
              "WHERE session = ?1 AND at_ms <= ?3 AND at_ms + for_ms >= ?2 ORDER BY at_ms");
    put_query(work, "divergences", ANY_ROW,
              "SELECT tick, entity, field, recorded, replayed FROM divergences "
              "WHERE session = ?1 ORDER BY rowid");
}

static void put_finding(struct page_work *work, const struct explain_finding *finding) {
    const struct explain_episode *worst = finding->worst;
    sheet_text(work, finding->kind);
    sheet_text(work, finding->headline);
    sheet_int(work, finding->count);
    sheet_int(work, finding->op);
    if (finding->invariant)
        sheet_maybe(work, SOME_INT(finding->invariant->at_us));
    else
        sheet_maybe(work, (struct maybe_int){worst != NULL, worst ? worst->start_us : 0});
    sheet_text(work, worst ? worst->actor : NULL);
    sheet_text(work, worst ? worst->blocked_on : NULL);
}

void page_put_findings(struct page_work *work) {
    struct explain_subject subject = {work->def->store, work->def->session, work->def->reader,
                                      &work->contents};
    struct explain_question question = {.limit = FINDINGS_OF_A_KIND};
    struct explanation *explanation = &work->explanation;
    page_must(work, explain(&subject, &question, explanation, &work->error));
    if (explanation->omitted)
        page_notice(work, "Only the worst %d findings of each kind are listed.",
                    FINDINGS_OF_A_KIND);
    SHEET_BEGIN(work, "findings", "kind", "headline", "count", "op", "at", "entity", "blocked_on");
    for (size_t i = 0; i < explanation->findings.count; i++)
        put_finding(work, explanation->findings.items[i]);
    sheet_end(work);
    SHEET_BEGIN(work, "notes", "finding", "label", "text", "op", "file", "line", "reloaded",
                "source");
    for (size_t i = 0; i < explanation->findings.count; i++) {
        const struct explain_finding *finding = explanation->findings.items[i];
        for (size_t k = 0; k < finding->notes.count; k++) {
            const struct explain_note *note = &finding->notes.items[k];
            sheet_int(work, (int64_t)i);
            sheet_text(work, note->label);
            sheet_text(work, note->text);
            sheet_int(work, note->op);
            sheet_text(work, note->file ? note->file : explanation->scenario);
            sheet_int(work, note->line);
            sheet_maybe(work, note->reloaded_us);
            sheet_text(work, note->source);
        }
    }
    sheet_end(work);
}
