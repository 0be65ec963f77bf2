/* `troupe trace`: its events are loaded into a table beside the session's, and compared with those.
 */
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>
#include <sqlite3.h>

/* `turn` is the order in which Perfetto takes the events, and a flow is bound to the slice that it
 * opened last on that thread. */
static const char load[] =
    "CREATE TEMP TABLE raw AS SELECT key AS n, value->>'ph' AS ph, value->>'pid' AS pid, "
    "value->>'tid' AS tid, value->>'name' AS name, value->>'cat' AS cat, value->>'ts' AS ts, "
    "iif(value->>'ph' = 'B', lead(value->>'ts') OVER (ORDER BY key), "
    "value->>'ts' + coalesce(value->>'dur', 0)) AS te, value->>'id' AS id, value->'args' AS args, "
    "value->>'$.args.op' AS op, row_number() OVER (ORDER BY value->>'ts', value->>'ph' <> 'E', "
    "-coalesce(value->>'dur', 0), key) AS turn FROM json_each(%Q, '$.traceEvents');"
    "CREATE TEMP TABLE ev AS SELECT r.*, m.args->>'name' AS track FROM raw r LEFT JOIN raw m "
    "ON m.ph = 'M' AND m.name = 'thread_name' AND m.tid = r.tid AND m.pid = r.pid "
    "WHERE r.ph NOT IN ('M', 'E') ORDER BY r.n;"
    "CREATE INDEX temp.by_thread ON ev (tid, ts); CREATE INDEX temp.by_op ON ev (op);"
    "CREATE TEMP VIEW bound AS SELECT f.ph, f.id, f.name, f.turn, f.pid, (SELECT "
    "iif(cat = 'op', op, NULL) FROM ev s WHERE s.tid = f.tid AND s.ts = f.ts AND s.turn < f.turn "
    "AND s.ph IN ('X', 'B', 'i') ORDER BY turn DESC) AS op FROM ev f WHERE ph IN ('s', 'f');"
    "CREATE TEMP TABLE arrow AS SELECT s.name, s.pid, s.op AS source, f.op AS target, "
    "s.turn < f.turn AS forwards FROM bound s JOIN bound f USING (id) "
    "WHERE s.ph = 's' AND f.ph = 'f'";

static int add_row(void *context, int count, char **values, char **names) {
    (void)names;
    const char **text = context;
    for (int i = 0; i < count; i++)
        *text = scratch_printf("%s%s%s", *text, i ? " " : (**text ? "; " : ""),
                               values[i] ? values[i] : "null");
    return 0;
}

static void expect(sqlite3 *db, const char *sql, const char *answer) {
    const char *text = "";
    REQUIRE(!sqlite3_exec(db, sql, add_row, (void *)&text, NULL), "%s", sqlite3_errmsg(db));
    REQUIRE(!strcmp(text, answer), "%s\ngives %.1000s\nnot %s", sql, text, answer);
}

/* Checks what holds of any trace. */
static sqlite3 *open_trace(struct process traced, int status) {
    REQUIRE_EXIT(traced, status);
    json_error_t fault;
    json_t *json = json_loads(scratch_read("t.json"), JSON_REJECT_DUPLICATES, &fault);
    REQUIRE(json, "line %d: %s", fault.line, fault.text);
    json_decref(json);
    sqlite3 *db = NULL;
    REQUIRE(!sqlite3_open(scratch_path("troupe.db"), &db), "no database");
    char *sql = sqlite3_mprintf(load, scratch_read("t.json"));
    expect(db, sql, "");
    sqlite3_free(sql);
    expect(db,
           "SELECT a.n, b.n FROM ev a JOIN ev b USING (tid) "
           "WHERE b.ts > a.ts AND b.ts < a.te AND b.te > a.te",
           "");
    expect(db, "SELECT n FROM ev WHERE te < ts OR (tid <> pid AND track IS NULL)", "");
    expect(db, "SELECT tid FROM raw GROUP BY 1 HAVING min(pid) < max(pid)", "");
    expect(db,
           "SELECT n + 1, tid, name, cat FROM raw WHERE ph = 'B' AND te > ts "
           "EXCEPT SELECT n, tid, name, cat FROM raw WHERE ph = 'E'",
           "");
    expect(db, "SELECT total(ph = 'B') = total(ph = 'E') FROM raw", "1");
    expect(db, "SELECT count(*) = 2 * (SELECT count(*) FROM arrow WHERE forwards) FROM bound", "1");
    expect(db,
           "SELECT * FROM arrow LEFT JOIN ops ON op = target "
           "WHERE NOT coalesce(source = iif(name = 'cause', cause, blocker), 0)",
           "");
    return db;
}

static void compare_with_tables(sqlite3 *db) {
    expect(db,
           "SELECT op FROM ops o WHERE start_ms NOTNULL AND NOT EXISTS (SELECT 1 FROM ev e "
           "WHERE e.op = +o.op AND pid = 2 AND cat = 'op' AND ts = round(start_ms * 1000) "
           "AND (end_ms IS NULL OR te = round(end_ms * 1000)) AND args->>'lag_ms' = lag_ms "
           "AND args->>'line' IS line AND args->'payload' = json(detail))",
           "");
    expect(db,
           "SELECT op, round(sim_ms * 1000) FROM ops "
           "EXCEPT SELECT op, ts FROM ev WHERE pid = 3 AND cat = 'op'",
           "");
    expect(db,
           "SELECT op, controller, round(start_ms * 1000), round(end_ms * 1000) FROM clips "
           "WHERE end_ms > start_ms EXCEPT SELECT op, args->>'controller', ts, te FROM ev "
           "WHERE pid = 2 AND cat LIKE 'clip%'",
           "");
    expect(db,
           "SELECT cause, op FROM ops WHERE cause "
           "EXCEPT SELECT source, target FROM arrow WHERE pid = 3",
           "");
    expect(db, "SELECT actor || ' lag' FROM drift EXCEPT SELECT name FROM ev WHERE ph = 'C'", "");
    expect(db,
           "SELECT count(*) = (SELECT count(*) FROM drift_episodes) FROM ev WHERE cat = 'episode'",
           "1");
}

static void record(const char *scenario) {
    struct process run = TROUPE("run", scratch_write("s.yaml", scenario), "--log", "s.trp");
    REQUIRE_EXIT(run, 0);
}

#define TRACE(...) TROUPE("trace", "-o", "t.json", __VA_ARGS__)
#define SLICES "SELECT name, ts / 1000, te / 1000 FROM ev WHERE ph IN ('X', 'B', 'i') AND "

static const char *const examples[] = {
    "plaza.yaml",         "wrong-channel.yaml",       "townhouse.yaml",
    "starter/game.yaml",  "household/household.yaml", "stealth/stealth.yaml",
    "runner/runner.yaml", "tavern/tavern.yaml",
};

TEST_EACH(an_example_agrees_with_its_tables, COUNT_OF(examples)) {
    const char *path = source_path(scratch_printf("examples/%s", examples[index]));
    struct process run = TROUPE("run", path, "--duration", "40");
    REQUIRE(run.status <= 1, "%s", run.err);
    sqlite3 *db = open_trace(TRACE("last"), 0);
    expect(db, "SELECT count(*) > 0 FROM ev WHERE cat = 'op'", "1");
    compare_with_tables(db);
    sqlite3_close(db);
}

static const char cooks[] =
    "troupe: 1\nduration: 8\ncatch_up: false\nclips: {chop: {length: 3}}\n"
    "objects: {counter: {at: [0, 0]}}\nactors: {ann: {at: [1, 0]}, bob: {at: [2, 0]}, "
    "cy: {at: [3, 0]}}\n"
    "interactions:\n"
    "  cook: {roles: [a], steps: [{play: {a: chop}, also_blocks: [counter]}]}\n"
    "  solo: {roles: [a], steps: [{play: {a: chop}}]}\n"
    "script: [{at: 0, do: cook, with: {a: ann}}, {at: 1, do: cook, with: {a: bob}},"
    " {at: 4, do: solo, with: {a: cy}}]\n";

TEST(a_wait_names_its_channel_and_its_blocker) {
    record(cooks);
    sqlite3 *db = open_trace(TRACE("s.trp"), 0);
    compare_with_tables(db);
    expect(db, SLICES "pid = 2 AND track = 'bob'",
           "wait for counter 1000 3000; arb cook 3000 6000; chop 3000 6000");
    expect(db, SLICES "pid = 3 AND track = 'bob'", "arb cook 1000 4000; chop 1000 4000");
    expect(db, SLICES "track = 'counter'",
           "blocked by ann: arb cook 0 3000; blocked by bob: arb cook 3000 6000");
    expect(db, "SELECT name, source, target FROM arrow", "blocker 1 2");
    expect(db, "SELECT DISTINCT name, max(args->>'ms') FROM ev WHERE ph = 'C' GROUP BY 1",
           "bob lag 2000.0");
    sqlite3_close(db);
}

TEST(a_span_or_an_entity_narrows_it) {
    record(cooks);
    const char *played = "SELECT DISTINCT op FROM ev WHERE pid = 2 AND cat = 'op' ORDER BY 1";
    sqlite3 *db = open_trace(TRACE("last", "--from", "3", "--to", "4"), 0);
    expect(db, played, "2");
    expect(db, "SELECT ts, args->>'ms' FROM ev WHERE ph = 'C'", "3000000 2000.0");
    sqlite3_close(db);
    db = open_trace(TRACE("last", "--entity", "bob"), 0);
    expect(db, played, "1; 2");
    sqlite3_close(db);
    struct process wrong = TRACE("last", "--entity", "bobb");
    REQUIRE_EXIT(wrong, 2);
    REQUIRE_CONTAINS(wrong.err, "did you mean \"bob\"");
    wrong = TRACE("last", "--from", "9");
    REQUIRE_EXIT(wrong, 2);
}

TEST(several_entities_may_be_chosen) {
    record(cooks);
    sqlite3 *db =
        open_trace(TRACE("last", "--entity", "cy", "--entity", "ann", "--entity", "cy"), 0);
    expect(db, "SELECT track FROM ev WHERE pid = 2 AND cat = 'clip' ORDER BY 1", "ann; cy");
    sqlite3_close(db);
    struct process wrong = TRACE("last", "--entity", "bobb", "--entity", "ann");
    REQUIRE_EXIT(wrong, 2);
    REQUIRE_CONTAINS(wrong.err, "did you mean \"bob\"");
}

TEST(parts_events_stalls_and_text) {
    record("troupe: 1\nduration: 12\nstalls: [{at: 9, for: 0.5, thread: render}]\n"
           "clips: {wave: {length: 2, events: {top: 0.5}}, nod: {length: 1}}\n"
           "actors: {ann: {at: [0, 0], speed: 2, parts: [arms, head]}}\n"
           "interactions:\n"
           "  hi: {roles: [a], steps: [{play: {a.arms: [nod, wave]},"
           " events: {a.arms.top: [{ui: \"\\\"\\\\</b>\\n\\u00e9\"}]}}]}\n"
           "  yes: {roles: [a], steps: [{play: {a.head: nod}}]}\n"
           "  go: {roles: [a], steps: [{route: a, to: [4, 0]}]}\n"
           "script: [{at: 0, do: hi, with: {a: ann}}, {at: 1, do: yes, with: {a: ann}},"
           " {at: 5, do: go, with: {a: ann}}]\n");
    sqlite3 *db = open_trace(TRACE("last"), 0);
    compare_with_tables(db);
    expect(db, SLICES "pid = 2 AND track = 'ann.arms'",
           "arb hi 0 3000; nod 0 1000; wave 1000 3000");
    expect(db, SLICES "pid = 2 AND track = 'ann.head'", "arb yes 1000 2000; nod 1000 2000");
    expect(db, SLICES "pid = 3 AND track = 'ann'", "route go 5000 7000");
    expect(db, SLICES "cat = 'event'", "top 1500 1500");
    expect(db, "SELECT DISTINCT name FROM ev WHERE name LIKE 'ui%'", "ui \"\\</b>\n\xc3\xa9");
    expect(db, SLICES "cat = 'stall'", "stall 9000 9500");
    expect(db, "INSERT INTO divergences VALUES (1, 30, 'ann', 'at', '1', '2')", "");
    sqlite3_close(db);
    db = open_trace(TRACE("last"), 0);
    expect(db, SLICES "cat = 'divergence'", "diverged: ann at 1000 1000");
    sqlite3_close(db);
}

TEST(cut_and_skipped_clips_are_marked) {
    record("troupe: 1\nduration: 6\n"
           "clips: {sit: {length: 4, interruptible: true}, nod: {length: 1}}\n"
           "actors: {ann: {at: [0, 0]}}\n"
           "interactions:\n"
           "  rest: {roles: [a], steps: [{play: {a: [sit, nod]}}]}\n"
           "script: [{at: 0, do: rest, with: {a: ann}}, {at: 1, cancel: ann}]\n");
    sqlite3 *db = open_trace(TRACE("last"), 0);
    compare_with_tables(db);
    expect(db, SLICES "pid = 2 AND cat LIKE 'clip%'", "sit (cut) 0 1000; nod (skipped) 999 999");
    expect(db, SLICES "pid = 3 AND track = 'ann'", "arb rest 0 1000; sit (cut) 0 1000");
    sqlite3_close(db);
}

TEST(a_truncated_recording_gives_what_it_has) {
    struct process run = TROUPE("run", source_path("examples/wrong-channel.yaml"), "--duration",
                                "120", "--log", "s.trp");
    REQUIRE(run.status <= 1, "%s", run.err);
    struct span log = scratch_read_bytes("s.trp");
    scratch_write_bytes("cut.trp", log.data, log.size * 3 / 4);
    TROUPE("import", "cut.trp", "--db", "cut.db");
    for (int stored = 0; stored < 2; stored++) {
        struct process traced = TRACE(stored ? "last" : "cut.trp", "--db", "cut.db");
        REQUIRE_CONTAINS(traced.err, "the trace goes as far as");
        sqlite3 *db = open_trace(traced, 3);
        expect(db, "SELECT sum(cat = 'truncated'), sum(cat = 'op') > 0 FROM ev", "1 1");
        sqlite3_close(db);
    }
}

TEST(what_overlaps_goes_to_another_lane) {
    record("troupe: 1\nduration: 9\nclips: {tap: {length: 1}, hum: {length: 4}}\n"
           "actors: {ann: {at: [0, 0]}, bob: {at: [1, 0]}}\n"
           "interactions:\n"
           "  duet: {roles: [a, b], steps: [{play: {a: tap, b: hum}}]}\n"
           "script: [{at: 0, do: duet, with: {a: ann, b: bob}},"
           " {at: 5, do: duet, with: {a: ann, b: bob}}]\n");
    sqlite3 *db = open_trace(TRACE("last"), 0);
    expect(db, "UPDATE ops SET end_ms = 6000 WHERE op = 1", "");
    sqlite3_close(db);
    db = open_trace(TRACE("last"), 0);
    expect(db, SLICES "pid = 2 AND track = 'ann'", "arb duet 0 6000; tap 0 1000");
    expect(db, SLICES "pid = 2 AND track = 'ann (2)'", "arb duet 5000 9000; tap 5000 6000");
    sqlite3_close(db);
}
