/* A recording that a run cannot make again is moved aside before anything is written over it. */
#include "api/hosts.h"
#include "apps/server/peer.h"
#include "runtime/older.h"

#include <signal.h>

static void write_game(void) {
    scratch_write("s.yaml", "troupe: 1\nduration: 0.1\ninclude: [cast.yaml]\n");
    scratch_write("cast.yaml", "actors: {ann: {at: [0, 0]}}\n");
    scratch_write("t.yaml", "troupe: 1\nduration: 0.1\n");
    scratch_write("a.jsonl", "{\"at\": 0.05, \"route\": \"ann\", \"to\": [1, 1]}\n");
    scratch_write("b.jsonl", "{\"at\": 0.05, \"route\": \"ann\", \"to\": [2, 2]}\n");
}

static struct process shell(const char *commands) {
    struct process done = program_shell(commands);
    REQUIRE(!done.status, "%s gave %d: %s", commands, done.status, done.err);
    return done;
}

#define RUN "troupe run s.yaml --no-db --log f"
#define LIVE RUN " --realtime"
#define CUT(bytes) RUN "; head -c " bytes " f >cut; mv cut f"
#define FORK "troupe fork live --tick 1 --no-db --log f"
#define FAIL "echo 'function on_start() error() end' >r.lua; echo 'rules: r.lua' >>s.yaml; ! " RUN
#define SOAK "troupe soak s.yaml --seeds 1 --random-stalls 6000 --logs night"

/* The first makes the file f, and the second writes over it. */
static const struct {
    const char *first, *second;
    const char *why; /* NULL if it is to be replaced */
} cases[] = {
    {RUN, RUN, NULL},
    {RUN, "echo 'seed: 5' >>s.yaml; troupe run ./s.yaml --no-db --log f", NULL},
    {RUN, "troupe run t.yaml --no-db --log f", NULL},
    {RUN, "troupe check s.yaml -o f", NULL},
    {RUN, LIVE, NULL},
    {": >f", RUN, NULL},
    {"echo result >f", "troupe check s.yaml -o f", NULL},
    {RUN " --inputs a.jsonl", RUN " --inputs a.jsonl", NULL},
    {RUN " --inputs a.jsonl", "cat b.jsonl >>a.jsonl; " RUN " --inputs a.jsonl", NULL},
    {LIVE " --inputs a.jsonl; mv f live; " FORK, FORK, NULL},
    {LIVE " --inputs a.jsonl; mv f live; troupe rerecord live --log f",
     "troupe rerecord live --log f", NULL},
    {"troupe run s.yaml --realtime; troupe export 1 f", "troupe export 1 f", NULL},
    {"troupe run s.yaml --realtime; troupe export 1 - | head -c 300 >f", "troupe export 1 f", NULL},
    {"troupe run s.yaml; troupe export 1 f",
     "echo 'seed: 5' >>s.yaml; troupe run s.yaml; troupe export 2 f", NULL},
    {"troupe run s.yaml; troupe export 1 f",
     "troupe run s.yaml --inputs a.jsonl; troupe export 2 f", NULL},
    {LIVE, "troupe rerecord f --replace", NULL},

    {LIVE, LIVE, "real time"},
    {LIVE, RUN, "real time"},
    {LIVE, "troupe serve s.yaml --no-db --listen 0 --log f", "real time"},
    {LIVE "; troupe run s.yaml", "troupe fork 1 --tick 1 --log f", "real time"},
    {LIVE "; troupe run s.yaml", "troupe rerecord 1 --log f", "real time"},
    {LIVE "; troupe run s.yaml", "troupe export 1 f", "real time"},
    {LIVE "; troupe run s.yaml", "troupe trace 1 -o f", "real time"},
    {LIVE, "troupe test s.yaml --junit f", "real time"},
    {RUN " --inputs a.jsonl", RUN, "commands"},
    {RUN " --inputs a.jsonl", RUN " --inputs b.jsonl", "commands"},
    {LIVE "; mv f live; " FORK " --inputs a.jsonl", FORK, "commands"},
    {SOAK "; cp night/seed-1.trp f", RUN, "stalls"},
    {CUT("-40"), RUN, "truncated or damaged"},
    {CUT("20"), RUN, "truncated or damaged"},
    {CUT("-40"), "troupe check s.yaml -o f", "truncated or damaged"},
    {RUN "; echo >>f", RUN, "truncated or damaged"},
    {RUN "; printf zero | dd of=f conv=notrunc", RUN, "truncated or damaged"},
    {RUN "; head -c 999 /dev/zero | dd of=f conv=notrunc", RUN, "cannot be read"},
    {"echo .. >l.txt; echo 'level: {file: l.txt}' >>s.yaml; " RUN,
     "rm l.txt; troupe run t.yaml --no-db --log f", "changed or is gone"},
    {FAIL, ": >r.lua; " RUN, "a failure"},
    {RUN "; rm s.yaml", "troupe run t.yaml --no-db --log f", "changed or is gone"},
    {RUN "; echo 'seed: 5' >>cast.yaml", "troupe check t.yaml -o f", "changed or is gone"},
};

static void require_kept(const char *name, struct span old) {
    REQUIRE(scratch_exists(name) && span_equal(scratch_read_bytes(name), old), "%s is lost", name);
}

TEST_EACH(a_recording_is_moved_aside_only_if_it_cannot_be_made_again, COUNT_OF(cases)) {
    write_game();
    shell(cases[index].first);
    struct span old = scratch_read_bytes("f");
    struct process second = shell(cases[index].second);
    ck_assert_uint_gt(scratch_read_bytes("f").size, 0);
    if (!cases[index].why) {
        ck_assert_str_eq(second.err, "");
        ck_assert(!scratch_exists("f.1"));
        return;
    }
    require_kept("f.1", old);
    ck_assert(!span_equal(scratch_read_bytes("f"), old));
    REQUIRE_CONTAINS(second.err, "f.1, since");
    REQUIRE_CONTAINS(second.err, cases[index].why);
}

TEST(a_server_that_crashes_again_and_again_loses_no_recording) {
    struct span logs[3];
    scratch_write("s.yaml", "troupe: 1\n");
    scratch_write("f.2", "the user's");
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        struct served served = SERVE("s.yaml", "--no-db", "--listen=0", "--log=f");
        struct peer peer = peer_connect(served);
        ck_assert_int_eq(integer_at(peer_ask(&peer, "{'ui': 'hello'}"), "ack"), 1);
        kill(served.process.pid, SIGKILL);
        program_wait(served.process);
        peer_close(&peer);
        logs[i] = scratch_read_bytes("f");
    }
    require_kept("f.1", logs[0]);
    ck_assert_str_eq(scratch_read("f.2"), "the user's");
    require_kept("f.3", logs[1]);
    ck_assert_int_eq(TROUPE("serve", "--resume=f", "--no-db", "--listen=0", "--log=./f").status, 2);
    require_kept("f", logs[2]);
}

TEST(no_result_replaces_a_log_that_is_being_recorded) {
    write_game();
    struct served served = SERVE("s.yaml", "--no-db", "--duration=900", "--listen=0", "--log=f");
    struct process check = TROUPE("check", "s.yaml", "-o", "f");
    REQUIRE_EXIT(check, 5);
    REQUIRE_CONTAINS(check.err, "another session is recording");
    served_stop(served);
    ck_assert_int_eq(TROUPE("replay", "f").status, 0);
    ck_assert(!scratch_exists("f.1"));
}

TEST(a_link_still_leads_to_the_newest_recording) {
    write_game();
    shell("mkdir logs; ln -s logs/real f; " LIVE);
    struct span old = scratch_read_bytes("f");
    shell(RUN "; test -L f; troupe replay logs/real");
    require_kept("logs/real.1", old);
}

TEST(a_recording_that_cannot_be_moved_is_left_as_it_is) {
    const char *longest = scratch_printf("%0255d", 0);
    write_game();
    shell(scratch_printf(LIVE "; mv f %s", longest));
    struct span old = scratch_read_bytes(longest);
    struct process run = TROUPE("run", "s.yaml", "--no-db", "--log", longest);
    REQUIRE_EXIT(run, 5);
    REQUIRE_CONTAINS(run.err, "cannot move aside");
    ck_assert_int_eq(TROUPE("check", "s.yaml", "-o", longest).status, 5);
    require_kept(longest, old);
}

static struct span rewrite(const char *name,
                           void (*edit)(void *context, int64_t tick, const struct record *record,
                                        struct bytes *out)) {
    struct span own = scratch_read_bytes(name);
    struct bytes log = {0};
    bytes_append(&log, own.data, own.size);
    struct bytes edited = sessions_rewrite(&log, edit, NULL);
    scratch_write_bytes(name, edited.data, edited.size);
    bytes_release(&edited);
    bytes_release(&log);
    return scratch_read_bytes(name);
}

static void raise_format(void *context, int64_t tick, const struct record *record,
                         struct bytes *out) {
    (void)context, (void)tick;
    if (record->kind == RECORD_HEADER)
        record_put(out, RECORD_HEADER, &(struct header){.format = RECORD_FORMAT_VERSION + 1});
    else
        bytes_append(out, record->whole.data, record->whole.size);
}

TEST_EACH(a_recording_of_another_release_is_kept, 2) {
    write_game();
    shell(RUN);
    if (index)
        rewrite("f", raise_format);
    else
        older_rewrite("f", (struct older){.parts = OLDER_PATHS});
    struct span old = scratch_read_bytes("f");
    const char *said = shell(RUN).err;
    REQUIRE_CONTAINS(said, index ? "a newer release" : "another release");
    require_kept("f.1", old);
}

TEST(a_seed_that_is_tried_again_keeps_only_a_log_that_it_cannot_make) {
    write_game();
    shell(SOAK "; rm night/seed-1.json; " SOAK "; rm night/seed-1.json");
    ck_assert(!scratch_exists("night/seed-1.trp.1"));
    struct span whole = scratch_read_bytes("night/seed-1.trp");
    scratch_write_bytes("night/seed-1.trp", whole.data, whole.size - 40);
    shell(SOAK);
    require_kept("night/seed-1.trp.1", (struct span){whole.data, whole.size - 40});
}

static void take_header_of_seed(void *context, int64_t tick, const struct record *record,
                                struct bytes *out) {
    (void)context, (void)tick;
    if (record->kind != RECORD_HEADER) {
        bytes_append(out, record->whole.data, record->whole.size);
        return;
    }
    struct log_reader *seed = NULL;
    struct error error;
    REQUIRE_OK(log_reader_open_file(scratch_path("night/seed-1.trp"), &seed, &error), error);
    record_put(out, RECORD_HEADER, &log_reader_preamble(seed)->header);
    log_reader_destroy(seed);
}

/* Another scenario's ticks under the seed's header stand for a run that diverged. */
TEST(a_seed_that_ended_differently_keeps_its_log) {
    static const char soak[] = "troupe soak test.yaml --seeds 1 --logs night";
    write_game();
    shell(scratch_printf(RUN "; cp t.yaml test.yaml; %s; rm night/seed-1.json", soak));
    struct span old = rewrite("f", take_header_of_seed);
    shell("mv f night/seed-1.trp");
    const char *said = shell(soak).err;
    REQUIRE_CONTAINS(said, "another hash");
    require_kept("night/seed-1.trp.1", old);
}

TEST(the_library_moves_a_hosts_recording_aside_too) {
    troupe_session_def def = hosts_def();
    troupe_outcome outcome;
    write_game();
    def.log = scratch_path("f");
    def.duration_us = 100000;
    hosts_play(&def, NULL);
    struct span first = scratch_read_bytes("f");
    hosts_play(&def, NULL);
    struct span second = scratch_read_bytes("f");
    troupe_run_def run = {.size = sizeof run, .scenario = scratch_path("s.yaml"), .log = def.log};
    for (int i = 0; i < 2; i++)
        REQUIRE(!troupe_run(&run, &outcome), "%s", outcome.message);
    require_kept("f.1", first);
    require_kept("f.2", second);
    ck_assert(!scratch_exists("f.3"));
}

TEST(a_log_that_is_being_recorded_is_not_called_damaged) {
    struct served served =
        SERVE(scratch_write("s.yaml", "troupe: 1\n"), "--no-db", "--listen=0", "--log=f");
    struct process import = TROUPE("import", "f");
    struct process replay = TROUPE("replay", "f");
    served_stop(served);
    REQUIRE_EXIT(import, 0);
    REQUIRE_EXIT(replay, 3);
    REQUIRE_CONTAINS(replay.err, "still running");
    REQUIRE_CONTAINS(TROUPE("import", "f").out, "extended");
}
