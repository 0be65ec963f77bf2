/* Saves, loads and forks at their edges: other releases, crashes, stops and last ticks. */
#include "log/frame.h"
#include "runtime/fork.h"
#include "runtime/older.h"

#include <inttypes.h>

static const char errand[] = "troupe: 1\n"
                             "duration: 10\n"
                             "actors: {ann: {speed: 1, vars: {n: 0}}, bob: {at: [3, 3]}}\n"
                             "interactions:\n"
                             "  rest: {roles: [a], steps: [{wait: a, for: 5}, {wait: a, for: 1}]}\n"
                             "script:\n"
                             "  - {at: 1, do: rest, with: {a: ann}}\n"
                             "  - {at: 8, set: ann, add: {n: 1}}\n";

static void succeed(struct process program) {
    REQUIRE_EXIT(program, 0);
}

static void save_errand(void) {
    succeed(TROUPE("run", scratch_write("errand.yaml", errand), "--log", "whole.trp"));
    succeed(TROUPE("save", "1", "--at", "4", "-o", "game.save"));
}

/* The saved lanes are not those that this release makes of the saved steps. */
static const struct older other_lanes = {OLDER_SEQUENCER, "{wait: a, for: 5}",
                                         "{wait: bob, for: 5}", 0};

TEST(a_save_whose_lanes_an_older_release_compiled_otherwise_is_mended) {
    save_errand();
    succeed(program_shell("cp game.save bad.save"));
    older_rewrite("game.save", other_lanes);
    struct process run = TROUPE("run", "--load", "game.save");
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(run.err, "rest is cancelled: an older release began it");
    ck_assert(NUMBER_AT(sessions_json(TROUPE("state", "2", "--json")), "entities/ann/vars/n") == 1);
    succeed(TROUPE("replay", "2"));

    older_rewrite("bad.save", (struct older){0, other_lanes.before, other_lanes.after, 0});
    run = TROUPE("run", "--load", "bad.save");
    REQUIRE_EXIT(run, 3);
}

TEST(a_session_that_an_older_release_loaded_can_be_recorded_again_and_saved) {
    save_errand();
    succeed(TROUPE("run", "--load", "game.save", "--no-db", "--log", "loaded.trp"));
    older_rewrite("loaded.trp", other_lanes);
    succeed(program_shell("troupe rerecord loaded.trp\n troupe replay loaded.v2.trp\n"
                          "troupe save loaded.trp --at 5 -o next.save\n"
                          "troupe run --load next.save"));
}

/* Mending would release the actors that a resync holds. */
TEST(an_older_save_that_still_fits_goes_on_exactly) {
    succeed(TROUPE("run", scratch_write("busy.yaml", busy_scenario)));
    succeed(TROUPE("save", "1", "--tick",
                   sessions_sql("SELECT min(tick) FROM inputs WHERE kind = 'resync'"), "-o",
                   "game.save"));
    older_rewrite("game.save", (struct older){.parts = OLDER_SEQUENCER | OLDER_PATHS});
    succeed(TROUPE("run", "--load", "game.save"));
    ck_assert_str_eq(sessions_sql("SELECT count(*), count(DISTINCT hash) FROM sessions"), "2,1");
}

static void raise_sequencer(void *context, int64_t tick, const struct record *record,
                            struct bytes *out) {
    struct header header;
    struct error error;
    (void)tick;
    if (record->kind != RECORD_HEADER) {
        bytes_append(out, record->whole.data, record->whole.size);
        return;
    }
    REQUIRE_OK(record_get(record, context, &header, &error), error);
    header.sequencer++;
    record_put(out, RECORD_HEADER, &header);
}

TEST_EACH(nothing_from_a_later_release_is_saved_or_loaded, 2) {
    save_errand();
    struct pool pool = {0};
    struct span file = scratch_read_bytes(index ? "game.save" : "whole.trp");
    struct bytes newer =
        sessions_rewrite(&(struct bytes){(uint8_t *)file.data, file.size, file.size, false},
                         raise_sequencer, &(struct arena){.pool = &pool});
    scratch_write_bytes("newer.trp", newer.data, newer.size);
    bytes_release(&newer);
    pool_release(&pool);
    struct process run = TROUPE("save", "newer.trp", "-o", "newer.save");
    REQUIRE_EXIT(run, 4);
    ck_assert(!scratch_exists("newer.save"));
    run = TROUPE("run", "--load", "newer.trp");
    REQUIRE_EXIT(run, index ? 4 : 2);
}

TEST(an_edit_that_no_tick_would_apply_is_refused) {
    save_errand();
    scratch_write("edited.yaml", older_replace(errand, "bob:", "cy: {}, bob:"));
    succeed(TROUPE("save", "1", "-o", "end.save"));
    struct process runs[] = {TROUPE("run", "edited.yaml", "--load", "end.save"),
                             TROUPE("fork", "1", "--at", "10", "--scenario", "edited.yaml")};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        REQUIRE_EXIT(runs[i], 2);
        REQUIRE_CONTAINS(runs[i].err, "no tick left");
    }
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM sessions"), "1");
    succeed(TROUPE("run", "errand.yaml", "--load", "end.save"));
    succeed(TROUPE("run", "edited.yaml", "--load", "end.save", "--duration", "10.03"));
    ck_assert_str_eq(sessions_sql("SELECT session, tick FROM reloads"), "3,300");
}

/* At 13 s the idler's timer is due. A reload fires it early, and so splits a change in two. */
TEST(a_reload_that_changes_no_decision_is_no_difference) {
    succeed(TROUPE("run", scratch_write("busy.yaml", busy_scenario)));
    scratch_write("busy.yaml", scratch_printf("%s# a comment\n", busy_scenario));
    succeed(TROUPE("fork", "1", "--at", "13", "--scenario", "busy.yaml"));
    ck_assert_str_eq(sessions_sql("SELECT tick FROM reloads"), "390");
    succeed(TROUPE("diff", "1", "2"));
}

TEST(a_load_does_not_replace_a_fork_of_its_parent) {
    scratch_write("errand.yaml", errand);
    scratch_write("inputs.jsonl", "{\"at\": 2, \"set\": \"bob\", \"vars\": {\"n\": 1}}\n");
    succeed(program_shell("troupe run errand.yaml --inputs inputs.jsonl\n"
                          "troupe fork 1 --at 3 --log a.trp\n troupe fork 1 --at 4 --log a.trp\n"
                          "troupe save 1 --at 5 -o game.save\n cp a.trp fork.trp"));
    ck_assert(!scratch_exists("a.trp.1"));
    succeed(program_shell("troupe run --load game.save --log a.trp\n cmp a.trp.1 fork.trp\n"
                          "troupe run --load game.save --log a.trp"));
    ck_assert(!scratch_exists("a.trp.2"));
}

static const char crowd[] = "troupe: 1\n"
                            "duration: 200\n"
                            "level: {text: \"......\\n..#...\\n......\\n......\"}\n"
                            "actors: {walker: {count: 40, at: random, does: wander}}\n"
                            "interactions:\n"
                            "  wander: {roles: [a], steps: [{route: a, to: random}]}\n";

/* Returns the size of a log up to the end of its first checkpoint. */
static size_t first_checkpoint_end(struct span log) {
    size_t at = 0;
    for (; log.data[at] != (uint8_t)FRAME_CHECKPOINT || !frame_begins_piece(log.data + at, at);
         at++)
        ck_assert(at + FRAME_PIECE_LEAD_SIZE < log.size);
    return at + FRAME_HEAD_SIZE +
           (size_t)frame_number(log.data + at + FRAME_WORD_SIZE, FRAME_WORD_SIZE);
}

TEST(a_session_that_crashed_just_after_a_checkpoint_can_be_forked_at_its_end) {
    succeed(TROUPE("run", scratch_write("crowd.yaml", crowd), "--no-db", "--log", "whole.trp"));
    struct span whole = scratch_read_bytes("whole.trp");
    scratch_write_bytes("cut.trp", whole.data, first_checkpoint_end(whole));
    struct log_reader *reader = NULL;
    struct log_extent extent;
    struct error error;
    REQUIRE_OK(log_reader_open_file(scratch_path("cut.trp"), &reader, &error), error);
    ck_assert_int_eq(log_reader_extent(reader, &extent, &error), STATUS_DAMAGED);
    log_reader_destroy(reader);
    struct process fork =
        TROUPE("fork", "cut.trp", "--tick", scratch_printf("%" PRId64, extent.ticks), "--no-db",
               "--log", "fork.trp");
    REQUIRE_CONTAINS(fork.err, "the fork is whole");
    succeed(TROUPE("diff", "whole.trp", "fork.trp"));
}

static void stop_at_tick_100(void *stop, int64_t tick, int64_t total) {
    (void)total;
    atomic_store((atomic_bool *)stop, tick >= 100);
}

TEST(a_fork_that_is_stopped_while_it_copies_ends_at_once_as_a_failure) {
    struct content *content = sessions_compile(crowd);
    struct bytes parent = sessions_record(content, (struct session_def){0});
    struct log_reader *reader = sessions_open(&parent);
    struct fork fork;
    struct session_result result;
    struct error error;
    atomic_bool stop = false;
    REQUIRE_OK(fork_open(reader, &fork, &error), error);
    REQUIRE_OK(fork_at(&fork, 6000, NULL, NULL, &error), error);
    fork.def.log_path = scratch_path("fork.trp");
    fork.def.stop = &stop;
    fork.def.progress = (struct session_progress){stop_at_tick_100, &stop};
    ck_assert_int_eq(session_run(&fork.def, &result, &error), STATUS_FAILED);
    ck_assert(result.ticks > 100 && result.ticks < 200);
    fork_release(&fork);
    log_reader_destroy(reader);
    bytes_release(&parent);
    content_destroy(content);
    REQUIRE_CONTAINS(TROUPE("replay", "fork.trp").out, "the same decisions and drift");
    succeed(TROUPE("import", "fork.trp"));
    ck_assert_str_eq(sessions_sql("SELECT status, ops = (SELECT count(*) FROM ops) FROM sessions"),
                     "failed,1");
}
