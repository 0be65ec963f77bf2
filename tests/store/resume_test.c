/* Real saves, loads and resumes: the rows that they give, and what a kill leaves of them. */
#include "platform/clock.h"
#include "store/tape.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define DB "troupe.db"

/* Session 1 was never stopped, and session 2 was loaded from it. */
#define LOAD_TICK "(SELECT first_tick FROM sessions WHERE session = 2)"
#define LOAD_MS                                                                                    \
    "(SELECT (first_tick * 1000000 + tick_rate - 1) / tick_rate / 1000.0 FROM sessions "           \
    "WHERE session = 2)"
#define NEW_OP "op > (SELECT max(op) FROM ops WHERE session = 1 AND tick < " LOAD_TICK ")"
#define NEW_TICK "tick >= " LOAD_TICK
#define NEW_TIME "at_ms >= " LOAD_MS
#define LASTS(end) "coalesce(" end ", 1e99) >= " LOAD_MS

/* Which of session 1's rows session 2 must have, and no others. NULL is every column. */
static const struct span_of_table {
    const char *table, *rows, *columns;
} spans[] = {
    {"sessions", "1", "ticks, ops, hash, status"},
    {"inputs", NEW_TICK, NULL},
    {"interactions", LASTS("end_ms"), NULL},
    {"cancellations", NEW_TIME, NULL},
    {"failed_steps", NEW_TIME, NULL},
    {"queue_waits", LASTS("leave_ms"), "ticket, entity, wants, join_ms, leave_ms, outcome, got"},
    {"choices", NEW_TIME, NULL},
    {"ops", NEW_OP, NULL},
    {"op_channels", NEW_OP, NULL},
    {"op_entities", NEW_OP, NULL},
    {"clips", "(" NEW_OP " OR end_ms >= " LOAD_MS ")",
     "op, controller, actor, part, clip, sim_ms, max(start_ms, " LOAD_MS "), end_ms, outcome"},
    {"routes", NEW_OP, NULL},
    {"link_crossings", NEW_OP, NULL},
    {"drift", NEW_TIME, NULL},
    {"zone_visits", LASTS("leave_ms"), "entity, zone, max(enter_ms, " LOAD_MS "), leave_ms"},
    {"sightings", LASTS("end_ms"), "op, watcher, target, max(start_ms, " LOAD_MS "), end_ms"},
    {"hearing", NEW_TICK, NULL},
    {"sounds", NEW_TIME, NULL},
    {"effect_states", NEW_TIME, NULL},
    {"ambience", NEW_TIME, NULL},
    {"captions", NEW_TIME, NULL},
    {"muffling", NEW_TIME, NULL},
    {"spaces", NEW_TIME, NULL},
    {"drift_episodes", LASTS("end_ms"),
     "episode, actor, start_ms, end_ms, peak_ms, cause, blocked_on, recovered_by, persistent, op, "
     "blocker"},
    {"drift_episodes", LASTS("end_ms"),
     "episode, iif(start_ms < " LOAD_MS ", NULL, json_array(x, y, z))"},
    {"queue_dumps", NEW_TIME, "at_ms, reason, total"},
    {"overruled", NEW_TIME, NULL},
    {"overlaps", NEW_TIME, NULL},
    {"stalls", NEW_TIME, NULL},
};

static void require_same_span(struct span_of_table span) {
    const char *columns =
        span.columns ? span.columns
                     : ask(DB, scratch_printf("SELECT group_concat(name) FROM "
                                              "pragma_table_info('%s') WHERE name <> 'session'",
                                              span.table));
    const char *rows = scratch_printf("SELECT %s, count(*) FROM %s WHERE", columns, span.table);
    const char *whole =
        scratch_printf("%s session = 1 AND %s GROUP BY %s", rows, span.rows, columns);
    const char *loaded = scratch_printf("%s session = 2 GROUP BY %s", rows, columns);
    const char *lost = ask(DB, scratch_printf("%s EXCEPT %s LIMIT 2", whole, loaded));
    const char *extra = ask(DB, scratch_printf("%s EXCEPT %s LIMIT 2", loaded, whole));
    REQUIRE(!*lost && !*extra, "%s lacks \"%s\", and has \"%s\"", span.table, lost, extra);
}

static const struct {
    const char *scenario, *tick;
    const char *in_progress; /* selects something that the load must have cut in two */
} loads[] = {
    {"examples/stealth/stealth.yaml",
     "(SELECT tick + 1 FROM sightings ORDER BY end_ms - start_ms DESC)",
     "SELECT 1 FROM sightings WHERE session = 2 AND NOT " NEW_OP},
    {"examples/runner/runner.yaml",
     "(SELECT tick FROM zone_visits JOIN ops USING (op) WHERE leave_ms > enter_ms + 100)",
     "SELECT 1 FROM zone_visits WHERE op = 0 AND leave_ms"},
    {"examples/household/household.yaml", "500",
     "SELECT 1 FROM interactions WHERE session = 2 AND start_ms < " LOAD_MS},
    {"examples/wrong-channel.yaml",
     "(SELECT (start_ms + end_ms) / 2000 * tick_rate FROM drift_episodes, sessions ORDER BY "
     "peak_ms DESC)",
     "SELECT 1 FROM drift_episodes JOIN drift d USING (session) WHERE session = 2 AND d.op < "
     "(SELECT min(op) FROM ops WHERE session = 2) AND start_ms < " LOAD_MS},
    {"examples/household/household.yaml",
     "(SELECT tick FROM ops JOIN clips USING (op) WHERE clips.start_ms > ops.sim_ms + 100 AND "
     "lag_ms = 0 ORDER BY op)",
     "SELECT 1 FROM clips WHERE session = 2 AND NOT " NEW_OP " AND start_ms > " LOAD_MS},
};

TEST_EACH(a_loaded_session_has_the_rows_of_one_that_never_stopped, COUNT_OF(loads)) {
    struct process step = TROUPE("run", source_path(loads[index].scenario));
    REQUIRE_EXIT(step, 0);
    const char *tick = ask(DB, scratch_printf("SELECT CAST(%s AS INTEGER)", loads[index].tick));
    step = TROUPE("save", "1", "--tick", tick, "-o", "a.sav");
    REQUIRE_EXIT(step, 0);
    step = TROUPE("run", "--load", "a.sav");
    REQUIRE_EXIT(step, 0);
    ck_assert_str_ne(ask(DB, loads[index].in_progress), "");
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        require_same_span(spans[i]);
    const char *changes = "SELECT tick, entity, field, old, new, op FROM changes";
    REQUIRE(!strcmp(ask_troupe(scratch_printf("%s WHERE tick > %s", changes, tick), "1"),
                    ask_troupe(changes, "2")),
            "the changes differ");
}

enum { KILLS = 16 };

static int64_t time_us(const char *const *arguments) {
    int64_t start_us = clock_now_us();
    struct process whole = program_wait(program_start(arguments));
    REQUIRE_EXIT(whole, 0);
    return clock_now_us() - start_us;
}

/* Any moment will do, so it does not matter if the program has ended by then. */
static void kill_after(const char *const *arguments, int64_t delay_us) {
    struct process process = program_start(arguments);
    nanosleep(&(struct timespec){(time_t)(delay_us / 1000000), (long)(delay_us % 1000000) * 1000},
              NULL);
    kill(process.pid, SIGKILL);
    process = program_wait(process);
    REQUIRE(!process.status || process.status == 128 + SIGKILL, "status %d: %s", process.status,
            process.err);
}

static void record_and_save(void) {
    struct process step = TROUPE("run", source_path("examples/plaza.yaml"), "--duration", "20");
    REQUIRE_EXIT(step, 0);
    step = TROUPE("save", "1", "-o", "a.sav");
    REQUIRE_EXIT(step, 0);
}

TEST(a_killed_save_leaves_the_old_file_or_the_new) {
    const char *const save[] = {"save", "1", "--tick", "300", "-o", "a.sav", NULL};
    record_and_save();
    struct span old = scratch_read_bytes("a.sav");
    int64_t whole_us = time_us(save);
    struct span new = scratch_read_bytes("a.sav");
    ck_assert(!span_equal(old, new));
    for (int i = 0; i < KILLS; i++) {
        scratch_write_bytes("a.sav", old.data, old.size);
        kill_after(save, whole_us * i / (KILLS - 2));
        struct span left = scratch_read_bytes("a.sav");
        REQUIRE(span_equal(left, old) || span_equal(left, new), "kill %d tore the save", i);
    }
}

/* Returns the ticks of `last`, as the next command finds them. */
static int64_t require_no_less_than_parents(void) {
    ck_assert_str_eq(
        ask_troupe("SELECT s.session FROM sessions s JOIN sessions p ON p.uid = s.parent "
                   "WHERE s.ticks < p.ticks OR s.ops < p.ops OR s.hash IS NULL "
                   "UNION SELECT session FROM sessions WHERE status = 'running'",
                   NULL),
        "");
    return strtoll(ask(DB, "SELECT ticks FROM sessions ORDER BY session DESC LIMIT 1"), NULL, 10);
}

TEST(a_killed_load_leaves_no_session_with_less_than_the_save) {
    const char *const load[] = {"run", "--load", "a.sav", "--duration", "25", NULL};
    record_and_save();
    int64_t saved_ticks = require_no_less_than_parents();
    int64_t whole_us = time_us(load);
    for (int i = 0; i < KILLS; i++) {
        kill_after(load, whole_us * i / KILLS);
        ck_assert_int_ge(require_no_less_than_parents(), saved_ticks);
    }
}

static int64_t time_to_resume_us(const char *const *resume) {
    int64_t start_us = clock_now_us();
    struct process server = program_start(resume);
    program_await_output(&server, "\n");
    int64_t ready_us = clock_now_us() - start_us;
    kill(server.pid, SIGKILL);
    program_wait(server);
    return ready_us;
}

TEST(a_killed_resume_never_rolls_the_world_back) {
    const char *const resume[] = {"serve", "--resume", "last", "--listen", "127.0.0.1:0", NULL};
    record_and_save();
    int64_t ticks = require_no_less_than_parents();
    int64_t ready_us = time_to_resume_us(resume);
    for (int i = 0; i < KILLS; i++) {
        /* Some get as far as recording ticks, and the next resume must recover those itself. */
        kill_after(resume, ready_us * i / (KILLS - 4) + (i % 6 == 5 ? 550000 : 0));
        if (i % 2)
            continue;
        int64_t before = ticks;
        ticks = require_no_less_than_parents();
        ck_assert_int_ge(ticks, before);
    }
    time_to_resume_us(resume);
    ck_assert_int_ge(require_no_less_than_parents(), ticks);
    REQUIRE_ROWS(DB,
                 "SELECT session FROM sessions s WHERE session > 1 AND parent IS NOT "
                 "(SELECT uid FROM sessions WHERE session = s.session - 1)",
                 "");
    ck_assert_str_eq(program_shell("find . -name '*-live-*.log' -size +0").out, "");
}
