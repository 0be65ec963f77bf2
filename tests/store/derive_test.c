/* The rows that records give, against values worked out by hand. */
#include "log/divergence.h"
#include "store/tape.h"

#define DB "a.db"
#define PUT(...) TAPE_PUT(&tape, __VA_ARGS__)

static void end(struct tape *tape) {
    tape_finish(tape, NULL);
    tape_close(tape);
}

TEST(a_session_row_comes_from_the_preamble_and_the_end) {
    struct tape tape = {.label = "it's \"mine\"); --", .seed = UINT64_MAX};
    tape_begin(&tape, DB, 7);
    tape_walk(&tape, 3);
    tape_finish(&tape, "the queue overflowed");
    ck_assert_int_eq(store_writer_session(tape.writer), 1);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM sessions",
                 "1|00000000000000000000000000000007|it's \"mine\"); --|tape.yaml|0000000000c0ffee|"
                 "18446744073709551615|1.2.3|2025-03-31T12:00:00Z|3|0000000000000e0d|failed|"
                 "the queue overflowed|10|0|3|NULL|NULL|NULL|NULL|NULL|NULL|0");
    tape_record(DB, 8, 0);
    REQUIRE_ROWS(DB, "SELECT typeof(seed), status, ticks FROM sessions",
                 "text|failed|3; integer|complete|0");
}

TEST_EACH(timings_complete_an_operation_in_its_commit_or_a_later_one, 2) {
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, DB, 1);
    const struct point points[] = {{0, 0, 0}, {3000, 0, 4000}, {3000, 0, 4500}};
    const struct channel channels[] = {{.entity = "ann", .mask = MASK_WHOLE},
                                       {.op = 1, .slot = 2, .mask = 1},
                                       {.entity = "door", .mask = 2, .blocks_only = true}};
    PUT(RECORD_OP, op, .id = 1, .kind = OP_ROUTE, .stamp_us = 433333, .actor = "ann",
        .interaction = 5, .channels = {channels, 3}, .points = {points, 3}, .speed = 1400,
        .line = 12);
    PUT(RECORD_OP, op, .id = 2, .kind = OP_UI, .stamp_us = 433333, .actor = "bob", .cause = 1,
        .ui = "hi");
    PUT(RECORD_OP, op, .id = 3, .kind = OP_VFX, .stamp_us = 433333, .actor = "bob");
    tape_mark(&tape, 4);
    if (index)
        REQUIRE_OK(tape_commit(&tape, &error), error);
    PUT(RECORD_TIMING, timing, .op = 1, .start_us = SOME_INT(533433), .cause = CAUSE_CHANNEL,
        .blocker = 9, .blocked_on = "door");
    PUT(RECORD_TIMING, timing, .op = 1, .end_us = SOME_INT(700000));
    PUT(RECORD_TIMING, timing, .op = 1, .end_us = SOME_INT(800500));
    PUT(RECORD_TIMING, timing, .op = 2, .start_us = SOME_INT(433333), .end_us = SOME_INT(433333));
    PUT(RECORD_TIMING, timing, .op = 3, .start_us = SOME_INT(500000));
    PUT(RECORD_TIMING, timing, .op = 3, .withdrawn = true);
    end(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM ops",
                 "1|1|4|route|ann|5|NULL|433.333|533.433|800.5|100.1|0|channel|9|door|12|"
                 "{\"points\":[[0,0,0],[3,0,4],[3,0,4.5]],\"speed\":1.4}|NULL; "
                 "1|2|4|ui|bob|NULL|1|433.333|433.333|433.333|0.0|0|NULL|NULL|NULL|NULL|"
                 "{\"ui\":\"hi\"}|NULL; "
                 "1|3|4|vfx|bob|NULL|NULL|433.333|NULL|NULL|NULL|1|NULL|NULL|NULL|NULL|{}|NULL");
    REQUIRE_ROWS(DB, "SELECT * FROM op_channels",
                 "1|1|ann|4294967295|0; 1|1|#1.2|1|0; 1|1|door|2|1");
    REQUIRE_ROWS(DB, "SELECT * FROM op_entities WHERE op = 1", "1|1|ann|1; 1|1|door|0");
    REQUIRE_ROWS(DB, "SELECT * FROM routes", "1|1|ann|5.5|[[0,0,0],[3,0,4],[3,0,4.5]]");
    REQUIRE_ROWS(DB, "SELECT * FROM drift", "1|1|ann|533.433|100.1");
}

TEST(cues_give_clips_and_sounds) {
    struct tape tape = {0};
    tape_begin(&tape, DB, 1);
    const struct controller controllers[] = {
        {.actor = "ann", .clip = "hug"},
        {.actor = "bob", .part = "arms", .clip = "hug", .start_us = 250000},
        {.actor = "ann", .clip = "idle", .start_us = 900000},
    };
    PUT(RECORD_OP, op, .id = 1, .kind = OP_ARB, .stamp_us = 100000, .actor = "ann",
        .controllers = {controllers, 3});
    tape_mark(&tape, 1);
    PUT(RECORD_TIMING, timing, .op = 1, .start_us = SOME_INT(120000));
    PUT(RECORD_CUE, cue, .kind = CUE_CLIP, .at_us = 120000, .op = 1);
    PUT(RECORD_CUE, cue, .kind = CUE_CLIP, .at_us = 300000, .op = 1, .rate = 1200);
    PUT(RECORD_CUE, cue, .kind = CUE_CLIP, .at_us = 370000, .op = 1, .controller = 1);
    PUT(RECORD_CUE, cue, .kind = CUE_CLIP_END, .at_us = 990000, .op = 1, .outcome = CLIP_PLAYED);
    PUT(RECORD_CUE, cue, .kind = CUE_CLIP_END, .at_us = 500000, .op = 1, .controller = 1,
        .outcome = CLIP_CUT);
    PUT(RECORD_SKIP, skip, 1, 2);
    PUT(RECORD_CUE, cue, .kind = CUE_SOUND, .at_us = 5, .op = 1, .actor = "bob", .sound = "oof",
        .event = "squeeze");
    PUT(RECORD_CUE, cue, .kind = CUE_SOUND, .at_us = 6000, .op = 2, .sound = "bell");
    PUT(RECORD_RECAP, cue, .kind = CUE_SOUND, .sound = "again");
    PUT(RECORD_CUE, cue, .kind = CUE_STOP, .op = 1);
    end(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM clips",
                 "1|1|0|ann|NULL|hug|100.0|120.0|990.0|played; "
                 "1|1|1|bob|arms|hug|350.0|370.0|500.0|cut; "
                 "1|1|2|ann|NULL|idle|1000.0|NULL|NULL|skipped");
    REQUIRE_ROWS(DB, "SELECT actor, lag_ms FROM drift ORDER BY actor", "ann|20.0; bob|20.0");
    REQUIRE_ROWS(DB, "SELECT * FROM sounds",
                 "1|0.005|1|bob|event|oof|{\"event\":\"squeeze\"}; 1|6.0|2|NULL|op|bell|{}");
}

TEST_EACH(the_simulations_news_gives_inputs_interactions_and_hearing, 2) {
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, DB, 1);
    PUT(RECORD_INPUT, input, ORIGIN_SCRIPT, "do", "{\"do\":\"hug\"}", .line = 3);
    PUT(RECORD_INTERACTION, interaction_update, 1, "hug", "ann", .asked_us = 200000);
    PUT(RECORD_HEARING, hearing_answer, "oof", "ann", "bob", 4, true, 1000, 1414);
    PUT(RECORD_HEARING, hearing_answer, "oof", "ann", "cat", 4, false, 2500, 9000);
    tape_mark(&tape, 2);
    if (index)
        REQUIRE_OK(tape_commit(&tape, &error), error);
    PUT(RECORD_INTERACTION, interaction_update, 1, .start_us = SOME_INT(300000));
    PUT(RECORD_INTERACTION, interaction_update, 1, .end_us = SOME_INT(400000),
        .outcome = OUTCOME_UNREACHABLE, .failed_step = 2, .reason = "no way");
    tape_mark(&tape, 4);
    end(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM inputs", "1|2|script|do|{\"do\":\"hug\"}|3|NULL");
    REQUIRE_ROWS(DB, "SELECT * FROM interactions",
                 "1|1|hug|ann|200.0|300.0|400.0|unreachable|2|no "
                 "way|NULL|NULL|NULL|NULL|NULL|NULL|NULL");
    REQUIRE_ROWS(DB, "SELECT * FROM hearing",
                 "1|2|4|oof|ann|bob|1|1.0|1.414; 1|2|4|oof|ann|cat|0|2.5|NULL");
}

TEST(desyncs_tell_of_episodes_and_divergences) {
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, DB, 1);
    PUT(RECORD_EPISODE, episode, 1, "ann", 1000000, .peak_us = 101000, .cause = CAUSE_STALL);
    PUT(RECORD_EPISODE, episode, 2, "bob", 2000000, .peak_us = 9000000, .cause = CAUSE_CHANNEL,
        .blocked_on = "jukebox", .op = 4, .blocker = 3, .persistent = true);
    PUT(RECORD_EPISODE, episode, 1, "ann", 1000000, SOME_INT(3500000), 500000, CAUSE_STALL,
        .recovered_by = RECOVERY_ROUTE);
    tape_finish(&tape, NULL);
    const struct difference rows[] = {{"old", "at", "1", "2"}, {"cup", "facing", "90", NULL}};
    REQUIRE_OK(store_put_divergences(tape.store, 1, 3, rows, 1, &error), error);
    REQUIRE_OK(store_put_divergences(tape.store, 1, 45, rows + 1, 1, &error), error);
    ck_assert_int_eq(store_put_divergences(tape.store, 2, 0, rows, 1, &error), STATUS_BAD_INPUT);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM drift_episodes",
                 "1|1|ann|1000.0|3500.0|500.0|stall|NULL|route|0|NULL|NULL|NULL|NULL|NULL; "
                 "1|2|bob|2000.0|NULL|9000.0|channel|jukebox|NULL|1|4|3|NULL|NULL|NULL");
    REQUIRE_ROWS(
        DB, "SELECT * FROM desyncs",
        "1|drift|1000.0|ann|fell 500 ms behind after a stall; caught up in 2.5 s by walking "
        "faster; "
        "1|drift|2000.0|bob|fell 9000 ms behind blocked on jukebox (persistent); did not catch up; "
        "1|divergence|4500.0|cup|facing was recorded as 90 but replayed as nothing at tick 45");
}

TEST(the_renderers_reports_give_dumps_stalls_and_frames) {
    struct tape tape = {0};
    tape_begin(&tape, DB, 1);
    const struct channel channels[] = {{.entity = "ann", .mask = MASK_WHOLE},
                                       {.entity = "sofa", .mask = 2}};
    const struct dump_entry entries[] = {{1, OP_ROUTE, true, {channels, 1}, 0},
                                         {2, OP_ARB, false, {channels, 2}, 1}};
    PUT(RECORD_DUMP, dump, .at_us = 1000, .reason = "empty");
    PUT(RECORD_DUMP, dump, 2000, "why", 70, {entries, 2});
    PUT(RECORD_ARRIVAL, arrival, 20, 2500000);
    PUT(RECORD_FREEZE, freeze, 3050000, 40000);
    PUT(RECORD_FRAMES, frames, 100, {(const int64_t[]){16600, 16700}, 2});
    PUT(RECORD_FRAMES, frames, .at_us = 83400);
    PUT(RECORD_OVERRULE, overrule, 4, 6, 7000, "cup", "parent");
    PUT(RECORD_OVERLAP, overlap, 7000, 4, "ann", "bob", {1500, 0, -250});
    end(&tape);
    REQUIRE_ROWS(DB, "SELECT * FROM queue_dumps", "1|1|1.0|empty|0; 1|2|2.0|why|70");
    REQUIRE_ROWS(DB, "SELECT * FROM queue_entries",
                 "1|2|1|1|barrier|ann|NULL; 1|2|2|2|arb|ann sofa/0x2|1");
    REQUIRE_ROWS(DB, "SELECT * FROM stalls", "1|sim|20|2000.0|500.0; 1|render|30|3050.0|40.0");
    REQUIRE_ROWS(DB, "SELECT at_ms, gap_ms FROM frames",
                 "0.1|NULL; 16.7|16.6; 33.4|16.7; 83.4|50.0");
    REQUIRE_ROWS(DB, "SELECT * FROM overruled", "1|4|6|7.0|cup|parent");
    REQUIRE_ROWS(DB, "SELECT * FROM overlaps", "1|7.0|4|ann|bob|1.5|0.0|-0.25");
}

TEST(records_that_make_no_sense_do_no_harm) {
    static const uint64_t zeroes[128];
    const int64_t huge = (INT64_C(1) << 53) - 1;
    struct tape tape = {0};
    tape_begin(&tape, DB, 1);
    for (int twice = 0; twice < 2; twice++) {
        for (int kind = RECORD_SAVED; kind < RECORD_KIND_COUNT; kind++)
            if (kind != RECORD_RELOAD) /* without its sources, that is damage */
                record_put(&tape.records, (enum record_kind)kind, zeroes);
        PUT(RECORD_OP, op, .id = 1, .kind = OP_ROUTE, .stamp_us = -huge,
            .controllers = {&(struct controller){.start_us = -huge}, 1},
            .channels = {&(struct channel){0}, 1});
        PUT(RECORD_TIMING, timing, .op = 1, .start_us = SOME_INT(huge));
        PUT(RECORD_TIMING, timing, .op = 99, .start_us = SOME_INT(1));
        PUT(RECORD_CUE, cue, .kind = CUE_CLIP_END, .op = 1, .controller = -4);
        PUT(RECORD_CUE, cue, .kind = CUE_SOUND);
        PUT(RECORD_ARRIVAL, arrival, huge, -huge);
        PUT(RECORD_FREEZE, freeze, huge, huge);
        PUT(RECORD_FRAMES, frames, huge, {(const int64_t[]){huge, -huge, -huge}, 3});
    }
    end(&tape);
    REQUIRE_ROWS(DB, "SELECT status, (SELECT count(*) FROM ops) FROM sessions", "complete|1");
}

TEST(a_malformed_record_ends_the_session_at_the_tick_before) {
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, DB, 1);
    tape_walk(&tape, 2);
    PUT(RECORD_OP, op, .id = 3, .kind = OP_UI);
    PUT(RECORD_OP, op, .id = 4, .kind = 99);
    tape_mark(&tape, 2);
    ck_assert_int_eq(tape_commit(&tape, &error), STATUS_DAMAGED);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT status, ticks, hash, (SELECT count(*) FROM ops) FROM sessions",
                 "interrupted|2|0000000000001001|2");
}

TEST_EACH(a_tick_of_a_large_crowd_gives_all_its_rows_or_none, 2) {
    enum { OPS = 20000 };
    struct tape tape = {0};
    struct error error;
    tape_begin(&tape, DB, 1);
    for (int64_t id = 1; id <= OPS; id++)
        PUT(RECORD_OP, op, .id = id, .kind = OP_UI);
    for (int64_t id = 1; id <= OPS; id++)
        PUT(RECORD_TIMING, timing, .op = id, .end_us = SOME_INT(id * 1000));
    if (index)
        PUT(RECORD_OP, op, .id = OPS + 1, .kind = 99);
    tape_mark(&tape, 0);
    ck_assert_int_eq(tape_commit(&tape, &error), index ? STATUS_DAMAGED : STATUS_OK);
    tape_close(&tape);
    REQUIRE_ROWS(DB, "SELECT ops, (SELECT count(*) FROM ops WHERE end_ms = op) FROM sessions",
                 index ? "0|0" : "20000|20000");
}
