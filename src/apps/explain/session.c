/* All that went wrong in a session, worst first. */
#include "apps/explain/explainer.h"

static void find_divergence(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row =
        explainer_query(explainer,
                        "SELECT tick, tick * 1000.0 / tick_rate, count(*) OVER (), "
                        "printf('%s%s was recorded as %s but replayed as %s', entity || ': ', "
                        "coalesce(field, 'the state'), coalesce(recorded, 'nothing'), "
                        "coalesce(replayed, 'nothing')) "
                        "FROM divergences JOIN sessions USING (session) WHERE session = ?1 ORDER "
                        "BY divergences.rowid",
                        NULL, 0);
    if (!explainer_step(explainer, row))
        return;
    int64_t count = sqlite3_column_int64(row, 2);
    explainer_add_finding(explainer, "divergence", count,
                          "a replay diverged at tick %" PRId64 " (%s), in %s",
                          (int64_t)sqlite3_column_int64(row, 0),
                          explainer_moment(explainer, explainer_time(row, 1).value),
                          explainer_count(explainer, count, "field"));
    int64_t shown = 0;
    do
        explainer_note(explainer, "field", 0, 0, "%s", explainer_name(store_column_text(row, 3)));
    while (++shown < limit && explainer_step(explainer, row));
    if (shown < count)
        explainer_note(explainer, "field", 0, 0, "and %" PRId64 " more", count - shown);
    explainer_note(explainer, "fix", 0, 0,
                   "the same inputs gave another state, so look for what the replay had that the "
                   "run did not: an edited scenario or level, or another release");
}

static void find_overruled(struct explainer *explainer, int64_t limit) {
    sqlite3_stmt *row = explainer_query(
        explainer,
        "SELECT count(*), min(at_ms), o.op, by_op, entity, field FROM overruled o WHERE session = "
        "?1 "
        "GROUP BY field, (SELECT json_array(line, file) FROM ops WHERE session = ?1 AND op = "
        "o.op), "
        "(SELECT json_array(line, file) FROM ops WHERE session = ?1 AND op = by_op) ORDER BY 1 "
        "DESC, 2, 3",
        NULL, 0);
    while (explainer_step(explainer, row)) {
        if (!explainer_has_room(explainer, &limit))
            continue;
        int64_t count = sqlite3_column_int64(row, 0);
        struct explain_op late = explain_load_op(explainer, sqlite3_column_int64(row, 2));
        struct explain_op winner = explain_load_op(explainer, sqlite3_column_int64(row, 3));
        explainer_add_finding(
            explainer, "overruled", count, "`%s` of %s was set out of order %sat %s",
            explainer_name(store_column_text(row, 5)), explainer_name(store_column_text(row, 4)),
            count > 1 ? explainer_format(explainer, "%" PRId64 " times, first ", count) : "",
            explainer_moment(explainer, explainer_time(row, 1).value))
            ->op = late.id;
        explainer_note(explainer, "late", late.id, late.line, "%s %s, so its value was never shown",
                       explain_op_title(explainer, &late), explain_op_timing(explainer, &late));
        explainer_note(explainer, "ahead", winner.id, winner.line,
                       "%s should have followed it, but %s: no channel makes it wait",
                       explain_op_title(explainer, &winner), explain_op_timing(explainer, &winner));
        struct explain_op source =
            explain_load_op(explainer, late.cause ? late.cause : late.blocker);
        const char *role = source.actor ? source.actor : late.actor;
        explainer_note(explainer, "fix", 0, 0,
                       "give the step of op %" PRId64 " `after: %s`, or give both steps a role in "
                       "common",
                       winner.id ? winner.id : winner.inherited, role ? role : "ROLE");
    }
}

static const char *largest_lag(struct explainer *explainer) {
    sqlite3_stmt *row = explainer_query(
        explainer, "SELECT max(lag_ms), op FROM ops WHERE session = ?1 AND lag_ms > 0", NULL, 0);
    if (!explainer_step(explainer, row) || !explainer_time(row, 0).set)
        return "0 ms";
    struct explain_op op = explain_load_op(explainer, sqlite3_column_int64(row, 1));
    return explainer_format(explainer, "%s, of %s", explainer_span(explainer, op.lag_us),
                            explain_op_title(explainer, &op));
}

void explain_session(struct explainer *explainer, int64_t limit) {
    explain_nevers(explainer, limit);
    explain_failure(explainer, limit);
    explain_rule_errors(explainer, limit);
    find_divergence(explainer, limit);
    explain_expectations(explainer, limit);
    explain_failed_steps(explainer, limit);
    explain_hopeless_waits(explainer, limit);
    explain_drift(explainer, limit);
    explain_late_ops(explainer, limit);
    find_overruled(explainer, limit);
    explain_stalls(explainer);
    explain_routine_avoidance(explainer);
    struct explanation *result = explainer->result;
    int64_t count = (int64_t)result->findings.count + result->omitted;
    const char *length = explainer_moment(explainer, explainer->length_us - explainer->start.at_us);
    const char *name = result->scenario;
    if (explainer->start.tick)
        name = explainer_format(explainer, "%s from its load at %s", name,
                                explainer_moment(explainer, explainer->start.at_us));
    if (count)
        result->summary = explainer_format(explainer, "%s in %s of %s%s.",
                                           explainer_count(explainer, count, "finding"), length,
                                           name, count > 1 ? ", worst first" : "");
    else
        result->summary =
            explainer_format(explainer, "Nothing went wrong in %s of %s; the largest lag was %s.",
                             length, name, largest_lag(explainer));
}
