/* The SQL function `state_at`, and the positions of drift episodes. */
#include "runtime/sessions.h"
#include "store/episode_places.h"
#include "store/tape.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

/* Ann carries the cup along x at 2 m/s from 1 s, and arrives at 2.505 s, between two ticks. Then
 * the alarm rings, and she drops a key for 10 ms. Bob walks along z at 1 m/s. */
#define ERRAND(more)                                                                               \
    "troupe: 1\nduration: 6\ncatch_up: false\nvars: {gold: 3}\nsounds: {alarm: {}}\n"              \
    "objects: {cup: {at: [7, 7]}, key: {at: [9, 9]}}\n"                                            \
    "actors:\n"                                                                                    \
    "  ann: {at: [0, 0], speed: 2, vars: {mood: calm, thirst: {value: 10, rate: 2}}}\n"            \
    "  bob: {at: [5, 0], speed: 1}\n"                                                              \
    "interactions:\n"                                                                              \
    "  fetch:\n"                                                                                   \
    "    roles: [a]\n"                                                                             \
    "    steps:\n"                                                                                 \
    "      - {route: a, to: [3.01, 0], face: [3.01, -5]}\n"                                        \
    "      - {sound: alarm, from: a}\n"                                                            \
    "      - {set: a, vars: {mood: glad}}\n"                                                       \
    "      - {spawn: spare, like: key, to: [4, 4], after: [a]}\n"                                  \
    "      - {wait: spare, for: 0.01}\n"                                                           \
    "      - {remove: spare}\n"                                                                    \
    "script:\n"                                                                                    \
    "  - {at: 0, parent: cup, to: ann, socket: hand}\n"                                            \
    "  - {at: 0, route: bob, to: [5, 5]}\n"                                                        \
    "  - {at: 1, do: fetch, with: {a: ann}}\n"                                                     \
    "  - {at: 4.01, set: world, add: {gold: 1}}\n" more

static void record(const char *scenario) {
    struct process run = TROUPE("run", scratch_write("errand.yaml", scenario));
    REQUIRE_EXIT(run, 0);
}

#define REQUIRE_ANSWER(query, session, expected)                                                   \
    ck_assert_str_eq(ask_troupe(query, session), expected)

static const char *refusal_of(const char *query) {
    struct process sql = TROUPE("sql", query);
    REQUIRE_EXIT(sql, 2);
    return sql.err;
}

static const struct {
    const char *query, *rows;
} answers[] = {
    {"SELECT entity, x, y, z, facing, parent, socket FROM state_at(1234.5)",
     "ann,0.469,0,0,90,,\nbob,5,0,1.235,0,,\ncup,0.469,0,0,90,ann,hand\nkey,9,0,9,0,,\n"},
    {"SELECT vars ->> 'thirst', world_vars ->> 'gold' FROM state_at(1234.5) WHERE entity = 'ann'",
     "12.469,3\n"},
    /* An instant has all that happens at it, and the microsecond before has none of it. */
    {"SELECT facing, vars ->> 'mood' FROM state_at(2504.999) WHERE entity = 'ann'", "90,calm\n"},
    {"SELECT facing, vars ->> 'mood' FROM state_at(2505) WHERE entity = 'ann'", "180,glad\n"},
    {"SELECT value, life, like FROM json_each('[2504.9999, 2505, 2514.999, 2515]') "
     "LEFT JOIN state_at(value) ON entity = 'spare'",
     "2504.9999,,\n2505,spare#1,key\n2514.999,spare#1,key\n2515,,\n"},
    {"SELECT count(*) FROM state_at(2505 - 1e-9)", "5\n"},
    {"SELECT vars ->> 'gold', x FROM inputs, state_at(tick * 1000.0 / 30) "
     "WHERE entity = 'world' AND kind = 'set'",
     "4,\n"},
    {"SELECT entity, x, z FROM sounds, state_at(at_ms) WHERE sound = 'alarm' AND entity < 'c'",
     "ann,3.01,0\nbob,5,2.505\n"},
    {"SELECT actor, x, z FROM ops JOIN state_at(end_ms) ON entity = actor WHERE kind = 'route'",
     "bob,5,5\nann,3.01,0\n"},
    {"SELECT (SELECT z FROM state_at(o.sim_ms) WHERE entity = 'bob') FROM ops o "
     "WHERE kind IN ('sound', 'remove') ORDER BY sim_ms DESC",
     "2.515\n2.505\n"},
    {"SELECT b.x - a.x FROM state_at(1500) a JOIN state_at(2000) b USING (entity)", "1\n0\n1\n0\n"},
    {"WITH RECURSIVE t (ms) AS (VALUES (1000) UNION ALL SELECT ms + 250 FROM t, state_at(ms) "
     "WHERE entity = 'cup' AND x < 2) SELECT max(ms) FROM t",
     "2000\n"},
    {"SELECT entity FROM state_at(0) WHERE entity = 'ann' OR x > 8 OR entity IN ('bob', 'nobody')",
     "ann\nbob\nkey\n"},
    {"SELECT entity FROM state_at(0) WHERE entity = 'ANN' COLLATE NOCASE", "ann\n"},
    {"SELECT (SELECT count(*) FROM state_at(value)) "
     "FROM json_each('[null, -0.001, 0, \"1500\", 6000, 6000.001, 1e300, -1e999]')",
     "0\n0\n4\n4\n4\n0\n0\n0\n"},
    {"SELECT (SELECT count(*) FROM state_at(0, value)) FROM json_each('[null, 0, 1, 1.5, 2, "
     "1e30]')",
     "0\n0\n4\n0\n0\n0\n"},
};

TEST(the_answers_are_those_worked_out_by_hand) {
    record(ERRAND(""));
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        const char *rows = ask_troupe(answers[i].query, NULL);
        REQUIRE(!strcmp(rows, answers[i].rows), "%s gave\n%s", answers[i].query, rows);
    }
}

TEST(the_manuals_first_example_finds_everyone_when_the_alarm_rang) {
    record(ERRAND(""));
    const char *query = strstr(scratch_read(source_path("docs/sql.md")), "-- Where was everyone");
    ck_assert(query);
    query = scratch_printf(" %.*s", (int)strcspn(query, ";"), query);
    REQUIRE_CONTAINS(ask_troupe(query, NULL), "2505,ann,3.01,0\n2505,bob,5,2.505\n");
}

TEST(a_mistake_is_explained) {
    record(ERRAND(""));
    REQUIRE_CONTAINS(refusal_of("SELECT * FROM state_at('0:21')"), "milliseconds, not '0:21'");
    REQUIRE_CONTAINS(refusal_of("SELECT * FROM state_at(0, 'last')"), "number, not 'last'");
    REQUIRE_CONTAINS(refusal_of("SELECT * FROM state_at"), "needs a time");
    REQUIRE_CONTAINS(refusal_of("SELECT * FROM stateat(0)"), "did you mean state_at?");
    REQUIRE_CONTAINS(refusal_of("SELECT lag FROM state_at(0)"), "did you mean lag_ms?");
}

TEST(the_command_state_gives_the_same) {
    record(ERRAND("stalls: [{at: 1, for: 0.5}]"));
    json_t *decided = sessions_json(TROUPE("state", "1", "--at", "2.505", "--json"));
    json_t *shown = sessions_json(TROUPE("state", "1", "--at", "2.505", "--rendered", "--json"));
    ck_assert(NUMBER_AT(decided, "at_ms") == 2505 && NUMBER_AT(decided, "tick") == 75);
    ck_assert(NUMBER_AT(decided, "entities/spare/at/0") == 4);
    ck_assert(NUMBER_AT(decided, "entities/cup/at/0") == 3.01);
    ck_assert(NUMBER_AT(shown, "entities/cup/at/0") == 2.01);
    REQUIRE_ANSWER("SELECT entity, x, shown_x, shown_facing FROM state_at(2505) "
                   "WHERE entity IN ('cup', 'spare')",
                   NULL, "cup,3.01,2.01,90\nspare,4,,\n");
}

#define LAG_OF(entity, times)                                                                      \
    "SELECT group_concat(lag_ms, ' ') FROM json_each('[" times "]'), state_at(value) "             \
    "WHERE entity = '" entity "'"

/* All is 1 s late. Bob gains 0.5 s a second, and ann's clip plays on behind. From 6 s the picture
 * stands still for 0.2 s. */
static const char stalled[] =
    "troupe: 1\nduration: 12\nstalls: [{at: 1, for: 1}, {at: 6, for: 0.2, thread: render}]\n"
    "clips: {sweep: {length: 3}}\nactors: {ann: {at: [2, 3]}, bob: {at: [1, 0], speed: 1}}\n"
    "script: [{at: 1, play: {ann: sweep}}, {at: 1, route: bob, to: [11, 0]}]\n";

TEST(lag_grows_while_waiting_and_falls_while_catching_up) {
    record(stalled);
    REQUIRE_ANSWER(LAG_OF("bob", "1000, 1400.5, 2000, 3001, 4000, 6150, 6400, 7000"), NULL,
                   "0.0 400.5 1000.0 499.5 0.0 150.0 100.0 0.0\n");
    REQUIRE_ANSWER(LAG_OF("ann", "999, 1700, 4999, 5000"), NULL, "0.0 700.0 1000.0 0.0\n");
    REQUIRE_ANSWER("SELECT actor, start_ms, x, y, z FROM drift_episodes", NULL,
                   "ann,2000,2,0,3\nbob,2000,1,0,0\nbob,6200,6,0,0\n");
    REQUIRE_CONTAINS(TROUPE("why", "1").out, "bob began to lag at [6,0,0]");
    ck_assert(NUMBER_AT(sessions_json(TROUPE("why", "1", "--json")), "findings/0/worst/z") == 3);
}

/* After a crash, a writer goes on from a checkpoint, and has not seen bob set off. */
TEST(episodes_are_placed_from_the_middle_of_a_log_too) {
    struct row_stage stage = {.session = 1};
    struct episode_places *places = episode_places_create();
    struct log_reader *reader = NULL;
    struct error error;
    record(stalled);
    ask("troupe.db", "UPDATE drift_episodes SET x = NULL");
    REQUIRE_OK(store_open(scratch_path("troupe.db"), STORE_WRITE, &stage.store, &error), error);
    REQUIRE_OK(store_open_log(stage.store, 1, &reader, &error), error);
    bool has_begun = false;
    for (struct log_batch batch = {0}; !batch.end;) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        if (has_begun)
            episode_places_take(places, &batch, &stage, true);
        has_begun |= batch.mark.tick >= 120;
    }
    stage_flush(&stage);
    REQUIRE_OK(store_outcome(stage.store, &error), error);
    episode_places_destroy(places);
    stage_release(&stage);
    log_reader_destroy(reader);
    store_close(stage.store);
    REQUIRE_ROWS("troupe.db", "SELECT x FROM drift_episodes", "NULL; NULL; 6.0");
}

/* The renderer samples before the crowd decides anything at that instant. So the lag that it saw at
 * a tick is that of a microsecond earlier, but for an operation that starts late just then. */
TEST(in_a_crowd_the_lag_is_what_the_renderer_measured) {
    struct process run = TROUPE("run", source_path("examples/plaza.yaml"), "--duration", "20");
    ck_assert_int_le(run.status, 1);
    REQUIRE_ANSWER(
        "WITH RECURSIVE ticks (episode, actor, tick, end_ms) AS ("
        "SELECT episode, actor, round(start_ms * 0.03), end_ms FROM drift_episodes "
        "WHERE recovered_by NOTNULL UNION ALL SELECT episode, actor, tick + 1, end_ms FROM ticks "
        "WHERE (tick + 1) / 0.03 <= end_ms), "
        "peaks AS (SELECT episode, max(lag_ms) AS seen_ms FROM ticks, state_at(tick / 0.03 - "
        "0.001) "
        "WHERE entity = actor GROUP BY 1) "
        "SELECT count(*) > 20, avg(abs(seen_ms - peak_ms) < 3) > 0.8, "
        "max(abs(seen_ms - peak_ms)) < 34 FROM peaks JOIN drift_episodes USING (episode)",
        NULL, "1,1,1\n");
    REQUIRE_ANSWER("SELECT count(*) > 20, min(e.x = shown_x AND e.z = shown_z) "
                   "FROM drift_episodes e, state_at(start_ms) WHERE entity = actor",
                   NULL, "1,1\n");
}

TEST(an_invariants_time_and_witness_are_confirmed) {
    record(ERRAND("zones: {far: {box: [[1.111, -1], [4, 1]]}}\n"
                  "sometimes:\n"
                  "  there: {who: ann, in: far}\n"
                  "  parched: {var: ann.thirst, above: 13.3333}\n"));
    REQUIRE_ANSWER("SELECT a.x < 1.111, b.x FROM expectations, state_at(at_ms - 0.001) a, "
                   "state_at(at_ms) b WHERE name = 'there' AND a.entity = 'ann' "
                   "AND b.entity = 'ann'",
                   NULL, "1,1.111\n");
    REQUIRE_ANSWER("SELECT a.vars ->> 'thirst', b.vars ->> 'thirst' FROM expectations, "
                   "state_at(at_ms - 0.001) a, state_at(at_ms) b WHERE name = 'parched' "
                   "AND a.entity = 'ann' AND b.entity = 'ann'",
                   NULL, "13.333,13.334\n");
}

#define BOB_AT_THE_ALARM(from) "SELECT s.session, z FROM " from " entity = 'bob'"

TEST(with_several_sessions_a_time_stays_in_its_own) {
    record(ERRAND(""));
    record(ERRAND("  - {at: 0, wait: ann, for: 2}\n"));
    const char *both = "1,2.505\n2,3.505\n";
    REQUIRE_ANSWER(BOB_AT_THE_ALARM("sounds JOIN state_at(at_ms) s USING (session) WHERE"), NULL,
                   both);
    REQUIRE_ANSWER(BOB_AT_THE_ALARM("sounds LEFT JOIN state_at(at_ms) s USING (session) WHERE"),
                   NULL, both);
    REQUIRE_ANSWER(BOB_AT_THE_ALARM("sounds o, state_at(at_ms, o.session) s WHERE"), NULL, both);
    REQUIRE_ANSWER(BOB_AT_THE_ALARM("main.sounds o, state_at(at_ms, o.session) s WHERE"), "2",
                   both);
    REQUIRE_ANSWER(BOB_AT_THE_ALARM("sounds, state_at(at_ms) s WHERE"), "2", "2,3.505\n");
    REQUIRE_ANSWER(BOB_AT_THE_ALARM("state_at(1000) s WHERE"), NULL, "1,1\n2,1\n");
    REQUIRE_CONTAINS(refusal_of(BOB_AT_THE_ALARM("sounds, state_at(at_ms) s WHERE")),
                     "USING (session)");
    REQUIRE_CONTAINS(refusal_of("SELECT (SELECT count(*) FROM state_at(at_ms)) FROM sounds"),
                     "several sessions");
}

#define EVERYTHING(from_ms, to_ms)                                                                 \
    "WITH RECURSIVE t (ms) AS (VALUES (" from_ms ") UNION ALL SELECT ms + 37.7 FROM t "            \
    "WHERE ms < " to_ms                                                                            \
    ") SELECT ms, entity, x, z, facing, vars, shown_x, shown_z, lag_ms, life, "                    \
    "parent, world_vars FROM t, state_at(ms)"

TEST(a_loaded_or_forked_session_has_its_parents_state) {
    record(ERRAND("stalls: [{at: 1, for: 0.5}]"));
    REQUIRE_EXIT(program_shell("troupe save 1 --tick 59 -o a.save; troupe run --load a.save;"
                               "troupe fork 1 --at 2"),
                 0);
    REQUIRE_ANSWER(EVERYTHING("2000", "6000"), "2", ask_troupe(EVERYTHING("2000", "6000"), "1"));
    REQUIRE_ANSWER(EVERYTHING("0", "6000"), "3", ask_troupe(EVERYTHING("0", "6000"), "1"));
    REQUIRE_ANSWER("SELECT DISTINCT session FROM state_at(1999.999)", NULL, "1\n3\n");
}

TEST(a_reload_changes_who_is_there) {
    record("troupe: 1\nduration: 4\nactors: {ann: {}, bob: {}}\n");
    scratch_write("less.yaml", "troupe: 1\nduration: 4\nactors: {ann: {}}\n");
    REQUIRE_EXIT(program_shell("troupe fork 1 --at 1 --scenario less.yaml;"
                               "troupe fork 2 --at 2 --scenario errand.yaml"),
                 0);
    REQUIRE_ANSWER("SELECT (SELECT group_concat(life, ' ') FROM state_at(value)) "
                   "FROM json_each('[999, 1000, 2000]')",
                   "3", "ann bob\nann\nann bob@60\n");
}

TEST(a_failed_session_has_a_state_up_to_its_failure) {
    scratch_write("r.lua", "function on_start() timer(nil, 't', 3) end\n"
                           "function on_timer() error('no') end\n");
    REQUIRE_EXIT(TROUPE("run", scratch_write("a.yaml", ERRAND("rules: r.lua"))), 1);
    REQUIRE_ANSWER("SELECT z FROM sessions, state_at(error_tick * 1000.0 / tick_rate) "
                   "WHERE entity = 'bob' UNION ALL SELECT count(*) FROM state_at(3001)",
                   NULL, "3\n0\n");
}

TEST(a_cut_log_has_a_state_as_far_as_it_goes_and_a_longer_copy_completes_it) {
    struct process run = TROUPE("run", source_path("examples/plaza.yaml"), "--duration", "20",
                                "--log", "a.trp", "--db", "whole.db");
    ck_assert_int_le(run.status, 1);
    struct span log = scratch_read_bytes("a.trp");
    scratch_write_bytes("cut.trp", log.data, log.size * 3 / 4);
    REQUIRE_EXIT(TROUPE("import", "cut.trp"), STATUS_DAMAGED);
    REQUIRE_ANSWER("SELECT status, count(*) > 20, (SELECT count(*) FROM state_at(19999)) "
                   "FROM sessions, state_at(ticks * 1000.0 / tick_rate)",
                   NULL, "interrupted,1,0\n");
    REQUIRE_ANSWER(EVERYTHING("0", "900"), "1", ask_troupe(EVERYTHING("0", "900"), "a.trp"));
    REQUIRE_EXIT(TROUPE("import", "a.trp"), 0);
    const char *places = "SELECT x, y, z FROM drift_episodes";
    REQUIRE_ROWS("troupe.db", places, ask("whole.db", places));
}

TEST(a_running_session_has_a_state_as_far_as_it_has_got) {
    struct process live =
        TROUPE_START("run", scratch_write("a.yaml", ERRAND("")), "--realtime", "--duration", "600");
    const char *query = "SELECT z, shown_z, status FROM sessions, state_at(100) "
                        "WHERE entity = 'bob' AND ticks > 9";
    struct process sql = {0};
    while (!sql.out || !strstr(sql.out, "running"))
        sql = TROUPE("sql", query, "--csv");
    kill(live.pid, SIGINT);
    program_wait(live);
    REQUIRE_CONTAINS(sql.out, "\n0.1,");
}

TEST(expectations_can_use_it_when_run_and_when_imported) {
    scratch_write("a.yaml", ERRAND("expect:\n"
                                   "  near: SELECT z = 2.505 AND shown_z = z AND life = 'bob' "
                                   "FROM sounds, State_At(at_ms) WHERE entity = 'bob'\n"
                                   "  far: SELECT x > 5, x FROM state_at(2000) "
                                   "WHERE entity = 'cup'\n"
                                   "  wrong: SELECT 1 FROM state_at('soon')\n"));
    record(ERRAND(""));
    REQUIRE_EXIT(TROUPE("run", "a.yaml", "--log", "a.trp"), 1);
    REQUIRE_EXIT(TROUPE("import", "a.trp", "--db", "b.db"), 0);
    const char *verdicts = "near|1|NULL; far|0|x = 2.0; "
                           "wrong|0|state_at needs a time in milliseconds, not 'soon'";
    REQUIRE_ROWS("troupe.db", "SELECT name, passed, detail FROM expectations", verdicts);
    REQUIRE_ROWS("b.db", "SELECT name, passed, detail FROM expectations", verdicts);
}

/* An operation says where its walker starts. An older release that is recording prevents the
 * upgrade. */
TEST_EACH(a_released_database_has_it_all_upgraded_or_not, 2) {
    struct span released = scratch_read_bytes(source_path("replays/sessions.db"));
    scratch_write_bytes("troupe.db", released.data, released.size);
    int lock = open(scratch_write("troupe.db-live-2", ""), O_RDONLY | O_CLOEXEC);
    if (index) {
        ask("troupe.db", "UPDATE sessions SET status = 'running' WHERE session = 2");
        ck_assert(lock >= 0 && !flock(lock, LOCK_EX));
    }
    REQUIRE_ANSWER("SELECT count(*) > 0, min(x = points ->> '$[0][0]' AND life NOTNULL) "
                   "FROM routes r JOIN ops USING (session, op) "
                   "JOIN state_at(sim_ms) USING (session) WHERE entity = r.actor",
                   NULL, "1,1\n");
    const char *places = "SELECT count(*) > 0, min(e.x IS shown_x AND e.z NOTNULL) "
                         "FROM drift_episodes e JOIN state_at(start_ms) USING (session) "
                         "WHERE entity = actor";
    REQUIRE_ANSWER(places, NULL, "1,1\n");
    REQUIRE_ANSWER(places, ask("troupe.db", "SELECT min(session) FROM drift_episodes"), "1,1\n");
    REQUIRE_ROWS("troupe.db", "PRAGMA user_version", index ? "1" : "2");
    close(lock);
}

TEST(a_join_that_names_the_session_of_one_side_only_is_warned_of) {
    static const char *const mixed[] = {
        "SELECT x FROM sounds, state_at(at_ms, 1)",
        "SELECT x FROM sounds, state_at(at_ms) s WHERE s.session = 1",
    };
    static const char *const matched[] = {
        "SELECT x FROM sounds JOIN state_at(at_ms) USING (session)",
        "SELECT x FROM sounds, state_at(at_ms, sounds.session)",
        "SELECT x FROM sounds, state_at(at_ms, 1) WHERE sounds.session = 1",
        "SELECT x FROM json_each('[1, 2]'), state_at(value, 1)",
    };
    record(ERRAND(""));
    ck_assert_str_eq(TROUPE("sql", mixed[0]).err, "");
    record(ERRAND(""));
    ck_assert_str_eq(TROUPE("sql", mixed[0], "--session", "1").err, "");
    for (size_t i = 0; i < COUNT_OF(mixed); i++)
        REQUIRE_CONTAINS(TROUPE("sql", mixed[i]).err, "`sounds` has the rows of every session");
    for (size_t i = 0; i < COUNT_OF(matched); i++)
        ck_assert_str_eq(TROUPE("sql", matched[i]).err, "");
}
