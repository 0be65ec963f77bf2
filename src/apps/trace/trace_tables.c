/* The statements that fill a trace's tables. In each, ?1 is the session, ?2 and ?3 are the span
 * asked for, ?4 is the end of the recording and ?5 is whether only the entities in the
 * table `wanted` are shown. */
#include "apps/trace/trace_tables.h"

#include "store/connection.h"

#define US(ms) "CAST(round((" ms ") * 1000) AS INTEGER)"
/* A payload leaves out what is zero. */
#define NUMBER(json, key) "coalesce(json_extract(" json ", '$." key "'), 0)"
#define WITHOUT_NULLS(members) "json_patch('{}', json_object(" members "))"
#define WHOLE "4294967295"
#define WANTED(entity) "(NOT ?5 OR " entity " IN wanted)"
#define IN_SPAN(t0, t1) "(" t0 " < ?3 AND (" t0 " >= ?2 OR " t1 " > ?2))"

/* clang-format off */
static const char *const statements[] = {
    /* The entities' operations come with those that caused or blocked them. */
    "CREATE TEMP TABLE chosen (op INTEGER PRIMARY KEY)",
    "INSERT OR IGNORE INTO chosen "
    "SELECT op FROM op_entities WHERE ?5 AND session = ?1 AND entity IN wanted UNION ALL "
    "SELECT op FROM op_channels WHERE ?5 AND session = ?1 AND object IN wanted",
    "INSERT OR IGNORE INTO chosen "
    "SELECT cause FROM chosen CROSS JOIN ops USING (op) WHERE session = ?1 AND cause UNION ALL "
    "SELECT blocker FROM chosen CROSS JOIN ops USING (op) WHERE session = ?1 AND blocker",
    "CREATE TEMP TABLE kept (op INTEGER PRIMARY KEY, due, t0, t1)",
    "INSERT INTO kept SELECT op, " US("sim_ms") ", " US("start_ms") ", " US("end_ms") " FROM ops "
    "WHERE session = ?1 AND (NOT ?5 OR op IN chosen) "
    "AND min(sim_ms, coalesce(start_ms, sim_ms)) * 1000 < ?3",

    /* What `stop` operations took from the simulation's plans. The cast lets joins use the index. */
    "CREATE TEMP TABLE stop AS SELECT CAST(json_extract(detail, '$.target') AS INTEGER) AS op, "
    US("sim_ms") " AS t, detail FROM ops WHERE session = ?1 AND kind = 'stop'",
    "CREATE INDEX temp.stop_key ON stop (op)",
    "CREATE TEMP TABLE ending AS SELECT s.op, " NUMBER("e.value", "controller") " AS controller, "
    NUMBER("o.detail", "controllers[' || " NUMBER("e.value", "controller") " || '].track") " AS track, "
    NUMBER("e.value", "dropped") " AS dropped, "
    US("json_extract(e.value, '$.clip_ms')") " AS lasts "
    "FROM stop s CROSS JOIN ops o ON o.session = ?1 AND o.op = s.op, "
    "json_each(s.detail, '$.endings') e",
    "CREATE INDEX temp.ending_key ON ending (op)",

    "CREATE TEMP TABLE record AS SELECT c.*, " US("c.sim_ms") " AS due, "
    "coalesce(json_extract(j.value, '$.mask'), " WHOLE ") AS mask, "
    US("coalesce(json_extract(j.value, '$.for_ms'), "
       NUMBER("j.value", "length_ms") " - " NUMBER("j.value", "blend_out_ms") ")") " AS lasts, "
    "(SELECT min(lasts) FROM ending e WHERE e.op = c.op AND e.controller = c.controller) AS cut, "
    NUMBER("j.value", "skippable") " AS filler, "
    "EXISTS (SELECT 1 FROM ending e WHERE e.op = c.op AND e.track = " NUMBER("j.value", "track")
    " AND c.controller > e.controller - e.dropped) AS dropped, "
    WITHOUT_NULLS("'op', c.op, 'controller', c.controller, 'outcome', c.outcome, "
                  "'sim_ms', c.sim_ms, 'start_ms', c.start_ms, 'end_ms', c.end_ms, "
                  "'sync', json_extract(j.value, '$.sync')") " AS args "
    "FROM kept k CROSS JOIN ops o ON o.session = ?1 AND o.op = k.op AND o.kind = 'arb' "
    "CROSS JOIN json_each(o.detail, '$.controllers') j "
    "CROSS JOIN clips c ON c.session = ?1 AND c.op = k.op AND c.controller = j.key",
    "CREATE INDEX temp.record_key ON record (op, controller)",

    "CREATE TEMP TABLE clip AS SELECT op, 2 AS side, actor, mask, controller, "
    US("start_ms") " AS t0, "
    "iif(start_ms IS NULL, NULL, coalesce(" US("end_ms") ", ?4)) AS t1, "
    "'clip' || iif(outcome <> 'played', ',' || outcome, '') AS cat, "
    "clip || iif(outcome <> 'played', ' (' || outcome || ')', '') AS name, args "
    "FROM record WHERE start_ms NOTNULL OR outcome NOTNULL UNION ALL "
    "SELECT op, 3, actor, mask, controller, due, due + coalesce(cut, lasts), "
    "iif(cut < lasts, 'clip,cut', 'clip'), clip || iif(cut < lasts, ' (cut)', ''), args "
    "FROM record WHERE NOT dropped AND NOT filler",
    "CREATE INDEX temp.clip_key ON clip (op, side, actor, mask, controller)",

    "CREATE TEMP TABLE timing AS "
    "SELECT k.op, 2 AS side, coalesce(t0, max(?4, due)) AS t0, "
    "iif(t0 IS NULL, NULL, nullif(coalesce(t1, max(?4, t0)), t0)) AS t1, due, t0 NOTNULL AS begun "
    "FROM kept k CROSS JOIN ops o ON o.session = ?1 AND o.op = k.op WHERE NOT withdrawn UNION ALL "
    "SELECT k.op, 3, due, nullif(max(due, iif(kind = 'arb', "
    "(SELECT max(t1) FROM clip c WHERE c.op = k.op AND side = 3), "
    "min(coalesce((SELECT min(t) FROM stop s WHERE s.op = k.op), 1 << 62), due + CASE kind "
    "WHEN 'move' THEN " US(NUMBER("detail", "duration_ms")) " WHEN 'route' THEN "
    "(SELECT " US("length_m * 1000 / json_extract(detail, '$.speed')")
    " FROM routes r WHERE r.session = ?1 AND r.op = k.op) END))), due), due, 1 "
    "FROM kept k CROSS JOIN ops o ON o.session = ?1 AND o.op = k.op",
    "DELETE FROM timing WHERE NOT " IN_SPAN("min(t0, due)", "coalesce(t1, t0)"),

    /* A role's clips say which part it uses, even where the channels have merged two parts. */
    "CREATE TEMP TABLE place AS SELECT op, actor AS object, mask, 0 AS blocks FROM record "
    "WHERE actor NOTNULL GROUP BY 1, 2, 3 UNION ALL "
    "SELECT op, object, mask, min(blocks_only) FROM kept CROSS JOIN op_channels c USING (op) "
    "WHERE session = ?1 AND object NOT GLOB '#[0-9]*.[0-9]*' AND NOT EXISTS (SELECT 1 FROM record r "
    "WHERE r.op = c.op AND r.actor = c.object AND r.mask = c.mask) GROUP BY 1, 2, 3",
    "CREATE INDEX temp.place_key ON place (op)",
    "INSERT INTO place SELECT op, coalesce(actor, '(world)'), " WHOLE ", 0 "
    "FROM kept k CROSS JOIN ops USING (op) WHERE session = ?1 "
    "AND NOT EXISTS (SELECT 1 FROM place p WHERE p.op = k.op AND NOT blocks)",

    "CREATE TEMP TABLE piece (side, object, mask, t0, t1, due, op, home, cat, name, args)",
    "INSERT INTO piece SELECT side, object, mask, t0, t1, due, o.op, "
    "p.rowid = (SELECT coalesce(min(rowid) FILTER (WHERE object = o.actor), min(rowid)) "
    "FROM place q WHERE q.op = o.op AND NOT blocks), "
    "iif(begun, iif(blocks, 'blocks', 'op'), NULL), "
    "iif(blocks, 'blocked by ' || coalesce(o.actor || ': ', ''), '') || kind || coalesce(' ' || "
    "iif(kind IN ('arb', 'route', 'move'), i.name, coalesce(json_extract(detail, '$.sound'), "
    "json_extract(detail, '$.vfx'), json_extract(detail, '$.ui'), json_extract(detail, '$.zone'), "
    "json_extract(detail, '$.parent'), json_extract(detail, '$.source'))), '') "
    "|| iif(withdrawn, ' (withdrawn)', ''), "
    "json_set(" WITHOUT_NULLS(
        "'op', o.op, 'actor', o.actor, 'interaction', i.name, 'sim_ms', sim_ms, 'lag_ms', lag_ms, "
        "'lag_cause', lag_cause, 'blocker', blocker, 'blocked_on', blocked_on, 'cause', cause, "
        "'line', line, 'file', file, 'unfinished', iif(begun AND side = 2 AND o.end_ms IS NULL, 1, "
        "NULL), 'channels', (SELECT group_concat(c.object || iif(c.mask = " WHOLE ", '', "
        "printf('/0x%x', c.mask)), ' ') FROM op_channels c WHERE c.session = ?1 AND c.op = o.op)")
    ", '$.payload', json(detail)) "
    "FROM timing t CROSS JOIN ops o ON o.session = ?1 AND o.op = t.op "
    "CROSS JOIN place p ON p.op = t.op AND NOT (blocks AND (side = 3 OR NOT begun)) "
    "LEFT JOIN interactions i ON i.session = ?1 AND i.interaction = o.interaction",

    /* Events: those that the simulation planned, and those that the renderer sounded. */
    "INSERT INTO piece (side, object, mask, t0, op, cat, name, args) "
    "SELECT 3, coalesce(r.actor, o.actor), " WHOLE ", "
    "coalesce(r.due, t.t0) + " US(NUMBER("e.value", "at_ms")) " AS at, o.op, 'event', "
    "json_extract(e.value, '$.name'), json_set(e.value, '$.op', o.op) "
    "FROM timing t CROSS JOIN ops o ON o.session = ?1 AND o.op = t.op AND side = 3 "
    "CROSS JOIN json_each(o.detail, '$.events') e "
    "LEFT JOIN record r ON r.op = o.op AND r.controller = " NUMBER("e.value", "controller") " "
    "WHERE o.actor NOTNULL AND " IN_SPAN("at", "at") " AND iif(r.op IS NULL, at <= t.t1, "
    "NOT dropped AND NOT filler AND (cut IS NULL OR at <= r.due + cut))",
    "INSERT INTO piece (side, object, mask, t0, op, cat, name, args) "
    "SELECT 2, actor, " WHOLE ", " US("at_ms") " AS at, op, 'event', "
    "coalesce(json_extract(params, '$.event'), sound), " WITHOUT_NULLS("'op', op, 'sound', sound")
    " FROM sounds WHERE session = ?1 AND kind = 'event' AND actor NOTNULL AND " WANTED("actor")
    " AND " IN_SPAN("at", "at"),

    "INSERT INTO piece (side, object, mask, t0, t1, cat, name, args) "
    "SELECT 1, coalesce(actor, '(world)'), " WHOLE ", max(?6, " US("start_ms") ") AS a, "
    "coalesce(" US("end_ms") ", ?4) AS b, 'episode', printf('%.0f ms behind', peak_ms) || "
    "coalesce(': blocked on ' || blocked_on, ': ' || cause, ''), "
    WITHOUT_NULLS("'episode', episode, 'peak_ms', peak_ms, 'cause', cause, 'op', op, "
                  "'blocker', blocker, 'blocked_on', blocked_on, 'recovered_by', recovered_by, "
                  "'persistent', persistent")
    " FROM drift_episodes WHERE session = ?1 AND " WANTED("actor") " AND " IN_SPAN("a", "b"),
    /* The ticks that one hitch makes late overlap, and are shown as one. */
    "INSERT INTO piece (side, object, mask, t0, t1, cat, name, args) "
    "SELECT 1, '(' || thread || ' stalls)', " WHOLE ", min(a), max(b), 'stall', 'stall', "
    "json_object('tick', min(tick), 'for_ms', max(for_ms)) FROM ("
    "SELECT *, sum(fresh) OVER (PARTITION BY thread ORDER BY a) AS run FROM ("
    "SELECT *, coalesce(a >= max(b) OVER (PARTITION BY thread ORDER BY a "
    "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 1) AS fresh FROM ("
    "SELECT *, " US("at_ms") " AS a, " US("at_ms + for_ms") " AS b FROM stalls WHERE session = ?1))) "
    "GROUP BY thread, run HAVING " IN_SPAN("min(a)", "max(b)"),
    "INSERT INTO piece (side, object, mask, t0, cat, name, args) "
    "SELECT 1, '(divergence)', " WHOLE ", " US("tick * 1000.0 / tick_rate") " AS at, 'divergence', "
    "'diverged: ' || coalesce(entity || ' ', '') || coalesce(field, 'the state'), "
    WITHOUT_NULLS("'tick', tick, 'entity', entity, 'field', field, 'recorded', recorded, "
                  "'replayed', replayed")
    " FROM divergences JOIN sessions USING (session) WHERE session = ?1 AND " IN_SPAN("at", "at"),
    "INSERT INTO piece (side, object, mask, t0, cat, name, args) "
    "SELECT 1, '(loads)', " WHOLE ", ?6, 'load', 'loaded', " WITHOUT_NULLS("'parent', parent")
    " FROM sessions WHERE session = ?1 AND ?6 AND " IN_SPAN("?6", "?6") " UNION ALL "
    "SELECT 1, '(loads)', " WHOLE ", " US("at_ms") " AS at, 'load', 'reloaded', "
    WITHOUT_NULLS("'tick', tick, 'scenario', scenario")
    " FROM reloads WHERE session = ?1 AND " IN_SPAN("at", "at"),

    "CREATE TEMP TABLE track (id INTEGER PRIMARY KEY, side, object, mask, instants, "
    "UNIQUE (side, object, mask, instants))",
    "INSERT INTO track (side, object, mask, instants) "
    "SELECT DISTINCT side, object, mask, t1 IS NULL AND cat NOTNULL AS instants FROM piece "
    "ORDER BY side, object, mask <> " WHOLE ", mask, instants",
    "CREATE TEMP TABLE item (item INTEGER PRIMARY KEY, track, t0, t1, due, op, home, piece)",
    "INSERT INTO item SELECT NULL, id, t0, t1, due, op, iif(home AND cat NOTNULL, p.side, NULL), "
    "p.rowid FROM piece p CROSS JOIN track t ON t.side = p.side AND t.object = p.object "
    "AND t.mask = p.mask AND instants = (t1 IS NULL AND cat NOTNULL) ORDER BY t0, op, id, p.rowid",
    "CREATE INDEX temp.item_key ON item (op, home) WHERE home NOTNULL",

    "CREATE TEMP TABLE flow (id INTEGER PRIMARY KEY, name, source INTEGER, target INTEGER)",
    "INSERT INTO flow SELECT NULL, why, a.item, b.item FROM ("
    "SELECT 'cause' AS why, op, cause AS other FROM ops WHERE session = ?1 AND cause UNION ALL "
    "SELECT 'blocker', op, blocker FROM ops WHERE session = ?1 AND blocker) o "
    "CROSS JOIN item b ON b.op = +o.op AND b.home NOTNULL "
    "CROSS JOIN item a ON a.op = +other AND a.home = b.home "
    "WHERE a.item < b.item AND (why = 'cause' OR b.home = 2)",
    "CREATE INDEX temp.flow_source ON flow (source)",
    "CREATE INDEX temp.flow_target ON flow (target)",

    /* Each change, beginning with the value that holds as the span begins. */
    "CREATE TEMP TABLE lag AS WITH "
    "late AS (SELECT DISTINCT actor FROM drift WHERE session = ?1 AND " WANTED("actor") " UNION "
    "SELECT actor FROM drift_episodes WHERE session = ?1 AND actor NOTNULL AND " WANTED("actor") "), "
    "sample AS (SELECT actor, 0 AS t, 0 AS ms FROM late UNION ALL "
    "SELECT entity, " US("start_ms") ", max(lag_ms, 0) FROM op_entities CROSS JOIN ops "
    "USING (session, op) WHERE session = ?1 AND performs AND entity IN late AND start_ms NOTNULL "
    "UNION ALL SELECT actor, " US("end_ms") ", 0 FROM drift_episodes "
    "WHERE session = ?1 AND actor IN late AND end_ms NOTNULL AND recovered_by NOTNULL), "
    "step AS (SELECT actor, max(t, ?2) AS at, t, max(ms) AS ms, "
    "lag(max(ms)) OVER w AS was, lead(t) OVER w AS next FROM sample GROUP BY actor, t "
    "WINDOW w AS (PARTITION BY actor ORDER BY t)) "
    "SELECT actor, at AS t, ms FROM step "
    "WHERE t < ?3 AND iif(t <= ?2, coalesce(next > ?2, 1), ms IS NOT was)",
};
/* clang-format on */

void trace_tables_make(const struct trace_def *def, int64_t start_us, int64_t end_us) {
    const struct sql_value cells[] = {cell_integer(def->session),
                                      cell_integer(fixed_max(def->from_us, start_us)),
                                      cell_integer(def->to_us.set ? def->to_us.value : INT64_MAX),
                                      cell_integer(end_us),
                                      cell_integer(def->entity_count > 0),
                                      cell_integer(start_us)};
    store_execute(def->store, "CREATE TEMP TABLE wanted (name TEXT PRIMARY KEY)");
    for (size_t i = 0; i < def->entity_count; i++)
        store_run(def->store, STORE_BIND(def->store, "INSERT OR IGNORE INTO wanted VALUES (?1)",
                                         cell_text(def->entities[i])));
    for (size_t i = 0; i < COUNT_OF(statements); i++) {
        sqlite3_stmt *statement = store_prepare(def->store, statements[i]);
        if (!statement)
            return;
        store_bind_from(def->store, statement, 1, cells,
                        (size_t)sqlite3_bind_parameter_count(statement));
        store_run(def->store, statement);
        sqlite3_finalize(statement);
    }
}
