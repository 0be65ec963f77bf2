/* Findings of what failed: the session, its rules, its expectations, and steps. */
#include "apps/explain/explainer.h"

#include <string.h>

static void note_traceback(struct explainer *explainer, const char *traceback) {
    for (const char *line = traceback; line && *line; line += *line == '\n') {
        size_t size = strcspn(line, "\n");
        explainer_note(explainer, line == traceback ? "calls" : "", 0, 0, "%.*s", (int)size, line);
        line += size;
    }
}

/* Notes the inputs of the tick that failed; or if it had none, of the last tick that had any. */
static void note_last_inputs(struct explainer *explainer, int64_t failed_tick, int64_t limit) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT tick, origin, line, file, substr(command, 1, 160), count(*) OVER () FROM inputs "
        "WHERE session = ?1 AND origin <> 'renderer' AND tick = (SELECT tick FROM inputs "
        "WHERE session = ?1 AND origin <> 'renderer' AND tick <= ?2 ORDER BY tick DESC LIMIT 1) "
        "ORDER BY rowid",
        cell_integer(failed_tick));
    for (int64_t shown = 0; explainer_step(explainer, row); shown++) {
        int64_t tick = sqlite3_column_int64(row, 0);
        if (shown == limit) {
            explainer_note(explainer, "input", 0, 0, "and %" PRId64 " more in that tick",
                           (int64_t)sqlite3_column_int64(row, 5) - shown);
            return;
        }
        const char *when = "in the tick that failed";
        if (tick != failed_tick)
            when = explainer_format(
                explainer, "the last before it, at %s",
                explainer_moment(explainer, tick_start_us(fixed_clamp(tick, 0, INT32_MAX),
                                                          explainer->tick_rate)));
        explainer_note(explainer, "input", 0, explainer_line(explainer, row, 2, tick),
                       "%s, from the %s: %s", when, explainer_name(store_column_text(row, 1)),
                       explainer_name(store_column_text(row, 4)));
    }
}

void explain_failure(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row = explainer_query(explainer,
                                        "SELECT status, error, error_file, error_line, traceback, "
                                        "error_tick, error_tick < ticks, error_tick * 1000.0 / "
                                        "tick_rate FROM sessions WHERE session = ?1",
                                        NULL, 0);
    if (!explainer_step(explainer, row) || text_equal(store_column_text(row, 0), "complete"))
        return;
    const char *status = store_column_text(row, 0);
    const char *when = explainer_moment(explainer, explainer->length_us);
    if (!text_equal(status, "failed")) {
        explainer_add_finding(explainer, "unfinished", 1, "the recording stops at %s: %s", when,
                              text_equal(status, "running") ? "the session is still running"
                                                            : "the session was interrupted");
        return;
    }
    const char *reason = store_column_text(row, 1);
    if (sqlite3_column_int(row, 6))
        when = explainer_format(explainer, "%s, and ran on to its end",
                                explainer_moment(explainer, explainer_time(row, 7).value));
    explainer_add_finding(explainer, "failed", 1, "the session failed at %s", when);
    explainer_note(explainer, "cause", 0,
                   explainer_error_line(explainer, store_column_text(row, 2),
                                        sqlite3_column_int(row, 3), sqlite3_column_int64(row, 5)),
                   "%s", reason ? reason : "none was recorded");
    note_traceback(explainer, store_column_text(row, 4));
    if (sqlite3_column_type(row, 5) == SQLITE_NULL)
        return;
    note_last_inputs(explainer, sqlite3_column_int64(row, 5), limit);
    explainer_note(explainer, "fix", 0, 0,
                   "`troupe replay` fails in the same way, and passes with `--scenario` once that "
                   "is mended");
}

void explain_expectations(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row =
        explainer_query(explainer,
                        "SELECT name, substr(quote(value), 1, 160), substr(detail, 1, 400), "
                        "value IS NOT NULL FROM expectations WHERE session = ?1 AND NOT passed "
                        "AND kind = 'expect' ORDER BY rowid",
                        NULL, 0);
    while (explainer_step(explainer, row)) {
        if (!explainer_has_room(explainer, &limit))
            continue;
        explainer_add_finding(explainer, "expectation", 1, "the expectation `%s` failed",
                              explainer_name(store_column_text(row, 0)));
        if (sqlite3_column_int(row, 3) || !store_column_text(row, 2))
            explainer_note(explainer, "gave", 0, 0, "%s",
                           explainer_name(store_column_text(row, 1)));
        if (store_column_text(row, 2))
            explainer_note(explainer, "detail", 0, 0, "%s", store_column_text(row, 2));
    }
}

static const char *times(struct explainer *explainer, int64_t count) {
    return count > 1 ? explainer_format(explainer, "%" PRId64 " times ", count) : "";
}

#define RULE_ERROR_COLUMNS "hook, at_ms, tick, actor, error, file, line, traceback"

static void note_error(struct explainer *explainer, const char *label, sqlite3_stmt *row) {
    explainer_note(explainer, label, 0,
                   explainer_error_line(explainer, store_column_text(row, 6),
                                        sqlite3_column_int64(row, 7), sqlite3_column_int64(row, 3)),
                   "%s", explainer_name(store_column_text(row, 5)));
    note_traceback(explainer, store_column_text(row, 8));
}

/* A tick's `error` operations and its rows of `rule_errors` are in the same order. */
void explain_note_rule_error(struct explainer *explainer, const char *label,
                             const struct explain_op *op) {
    sqlite3_stmt *row = EXPLAINER_QUERY(
        explainer,
        "SELECT 1, " RULE_ERROR_COLUMNS " FROM rule_errors WHERE session = ?1 AND tick = ?2 "
        "ORDER BY rowid LIMIT 1 OFFSET (SELECT count(*) FROM ops WHERE session = ?1 AND op > ?3 "
        "AND op < ?4 AND kind = 'error')",
        cell_integer(op->tick),
        cell_integer(
            op->tick ? explain_last_op(explainer, tick_start_us(op->tick, explainer->tick_rate) - 1)
                     : 0),
        cell_integer(op->id));
    if (explainer_step(explainer, row))
        note_error(explainer, label, row);
}

static void report_rule_error(struct explainer *explainer, sqlite3_stmt *row) {
    int64_t count = sqlite3_column_int64(row, 0);
    const char *actor = store_column_text(row, 4);
    explainer_add_finding(explainer, "rule_error", count, "the hook %s failed %sand was skipped",
                          explainer_name(store_column_text(row, 1)), times(explainer, count));
    explainer_note(explainer, "when", 0, 0, "%sat %s%s%s", count > 1 ? "first " : "",
                   explainer_moment(explainer, explainer_time(row, 2).value), actor ? ", for " : "",
                   actor ? actor : "");
    note_error(explainer, "cause", row);
    explainer_note(explainer, "fix", 0, 0,
                   "mend the rule: under `on_error: skip`, all that each such call did was undone");
}

/* A hook that fails once tends to fail at every call, so errors are grouped by their place. */
void explain_rule_errors(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row = explainer_query(
        explainer,
        "SELECT count(*), " RULE_ERROR_COLUMNS ", min(rowid) "
        "FROM rule_errors WHERE session = ?1 GROUP BY hook, file, line ORDER BY 1 DESC, 10",
        NULL, 0);
    while (explainer_step(explainer, row))
        if (explainer_has_room(explainer, &limit))
            report_rule_error(explainer, row);
}

static void report_step(struct explainer *explainer, sqlite3_stmt *row) {
    int64_t count = sqlite3_column_int64(row, 0);
    int64_t others = sqlite3_column_int64(row, 8) - 1;
    int step = sqlite3_column_int(row, 5);
    bool passed_over = sqlite3_column_int(row, 9);
    const char *reason = explainer_name(store_column_text(row, 6));
    explainer_add_finding(
        explainer, "interaction", count, "%s`%s` failed %sfor %s%s%s: %s",
        passed_over ? "a step of " : "", explainer_name(store_column_text(row, 2)),
        times(explainer, count), explainer_name(store_column_text(row, 3)),
        others > 0 ? " and " : "", others > 0 ? explainer_count(explainer, others, "other") : "",
        passed_over ? "it was passed over" : explainer_name(store_column_text(row, 4)));
    explainer_note(explainer, "when", 0, 0, "%sat %s, in interaction %" PRId64,
                   count > 1 ? "first " : "",
                   explainer_moment(explainer, explainer_time(row, 7).value),
                   (int64_t)sqlite3_column_int64(row, 1));
    explainer_note(explainer, "cause", 0,
                   explainer_line(explainer, row, 10, explainer_tick(explainer, row, 7)), "%s, %s",
                   step ? explainer_format(explainer, "at its step %d", step) : "before its steps",
                   reason);
    explain_note_asker(explainer, "asked", sqlite3_column_int64(row, 1));
}

/* A recording of the first release has no `failed_steps`. A refusal as busy is often intended,
 * so those come last. */
void explain_failed_steps(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row = explainer_query(
        explainer,
        "SELECT count(*), min(interaction), name, actor, outcome, step, reason, at_ms, "
        "count(DISTINCT actor), passed_over, line, file FROM ("
        "SELECT interaction, name, actor, f.outcome, step, f.reason, at_ms, passed_over, line, "
        "file "
        "FROM failed_steps f CROSS JOIN interactions USING (session, interaction) "
        "WHERE session = ?1 UNION ALL "
        "SELECT interaction, name, actor, outcome, failed_step, reason, "
        "coalesce(end_ms, asked_ms), 0, NULL, NULL FROM interactions "
        "WHERE session = ?1 AND reason IS NOT NULL AND outcome IS NOT 'cancelled' "
        "AND NOT EXISTS (SELECT 1 FROM failed_steps WHERE session = ?1)) "
        "GROUP BY name, outcome, step, passed_over, replace(reason, coalesce(actor, ''), '') "
        "ORDER BY outcome = 'busy', 1 DESC, 2",
        NULL, 0);
    while (explainer_step(explainer, row))
        if (explainer_has_room(explainer, &limit))
            report_step(explainer, row);
}
