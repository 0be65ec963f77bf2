/* The listener heeds a wall that is built in play, at once, and after a restore or a reload. */
#include "audio/follower.h"
#include "runtime/sessions.h"

enum { AS_GRID, AS_MESH, LEVEL_KINDS };

#define ROW "..............\\n"

/* A hall of 14 by 4 m, 3 m high. The wall cuts off 3 m at the listener's end. */
static const char *hall(int kind, const char *blocks, const char *script) {
    scratch_write("hall.obj",
                  "v 0 0 0\nv 14 0 0\nv 14 0 4\nv 0 0 4\nv 0 3 0\nv 14 3 0\nv 14 3 4\nv 0 3 4\n"
                  "f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    return scratch_printf(
        "troupe: 1\nduration: 6\nlevel: {%s}\nlistener: ann\n"
        "sounds: {knock: {noise: 30}, whirr: {min: 0, max: 20, falloff: linear, caption: whirr}}\n"
        "actors: {ann: {at: [1.5, 2]}}\n"
        "objects:\n"
        "  wall: {count: 0, solid: {size: [0.2, 3, 4], blocks: [%s]}}\n"
        "  screen: {count: 0, solid: {size: [0.2, 3, 2], blocks: [%s]}}\n"
        "  pump: {at: [11.5, 2], hum: whirr, solid: {size: [1, 2, 1], blocks: [sound]}}\n"
        "script:\n%s",
        kind == AS_GRID ? "text: \"" ROW ROW ROW ROW "\"" : "file: hall.obj", blocks, blocks,
        script);
}

static const char building[] = "- {at: 0.5, sound: knock, from: pump}\n"
                               "- {at: 1, spawn: s, like: screen, to: [3.1, 2]}\n"
                               "- {at: 1.5, sound: knock, from: pump}\n"
                               "- {at: 2, remove: s}\n"
                               "- {at: 3, spawn: w, like: wall, to: [3.1, 2]}\n"
                               "- {at: 3.5, sound: knock, from: pump}\n"
                               "- {at: 4, place: w, to: [13, 2]}\n"
                               "- {at: 4.5, sound: knock, from: pump}\n";

static void run(const char *scenario) {
    struct process process = TROUPE("run", scratch_write("s.yaml", scenario));
    REQUIRE_EXIT(process, 0);
}

/* Round the screen is hypot(1.5, 1) + 0.2 + hypot(8.3, 1) = 10.363 m. */
TEST_EACH(muffling_ambience_and_reverb_follow_a_wall_at_once, LEVEL_KINDS) {
    run(hall(index, "walkers, sound", building));
    ck_assert_str_eq(sessions_sql("SELECT group_concat(obstruction || ':' || ifnull(round(path_m, "
                                  "2), '-'), ' ') FROM muffling"),
                     "0.0:10.0 1.0:10.36 1.0:- 0.0:10.0");
    ck_assert_str_eq(sessions_sql("SELECT group_concat(CAST(at_ms AS INT) || ':' || CAST(level AS "
                                  "INT), ' ') FROM ambience"),
                     "0:50 1000:48 2000:50 3000:0 4000:50");
    ck_assert_str_eq(sessions_sql("SELECT group_concat(tail || ':' || round(horizontal_m), ' ') "
                                  "FROM spaces WHERE at_ms BETWEEN 3000 AND 3300"),
                     "small_room:2.0");
    ck_assert_str_eq(sessions_sql("SELECT tail FROM spaces ORDER BY at_ms DESC LIMIT 1"), "room");
}

/* From the doorway, the rays that escape would make it a hall. */
TEST(a_hut_built_on_open_ground_is_one_room) {
    run("troupe: 1\nduration: 3\nlistener: ann\nactors: {ann: {at: [0, 0]}}\nobjects:\n"
        "  back: {at: [0, -2.6], solid: {size: [5.4, 2.5, 0.2], blocks: [sound]}}\n"
        "  left: {at: [-2.6, 0], solid: {size: [0.2, 2.5, 5], blocks: [sound]}}\n"
        "  right: {at: [2.6, 0], solid: {size: [0.2, 2.5, 5], blocks: [sound]}}\n"
        "  front: {at: [-0.75, 2.6], solid: {size: [3.9, 2.5, 0.2], blocks: [sound]}}\n"
        "  roof: {at: [0, 0], solid: {size: [5.4, 0.1, 5.4], at: [0, 2.5, 0], blocks: [sound]}}\n"
        "script: [{at: 1, place: ann, to: [1.8, 2]}, {at: 2, place: ann, to: [0, 20]}]\n");
    ck_assert_str_eq(
        sessions_sql("SELECT group_concat(tail || ':' || (horizontal_m > 8), ' ') FROM spaces"),
        "room:0 room:1 open:1");
}

TEST(a_wall_that_lets_sound_through_gives_no_cue) {
    run(hall(AS_GRID, "walkers, sight", building));
    ck_assert_str_eq(sessions_sql("SELECT (SELECT count(*) FROM spaces) || (SELECT count(*) FROM "
                                  "ambience) || ' ' || max(obstruction) FROM muffling"),
                     "11 0.0");
}

TEST(audio_goes_on_byte_for_byte_from_a_snapshot_taken_at_any_time) {
    struct content *content = fixture_content(hall(AS_GRID, "sound", building));
    struct bytes cues = follower_cues(content, NEVER_US);
    struct follower steady = follower_start(content, &cues);
    struct follower restored = follower_start(content, &cues);
    for (int64_t at_us = 0; at_us < 6 * SECOND_US; at_us += SECOND_US / 10) {
        follower_run_until(&steady, at_us + 1);
        follower_run_until(&restored, at_us + 1);
        follower_restore(&restored);
    }
    ck_assert(steady.out.size && span_equal(bytes_span(&steady.out), bytes_span(&restored.out)));
    follower_release(&steady);
    follower_release(&restored);
    bytes_release(&cues);
    content_destroy(content);
}

TEST(a_reload_that_lets_sound_through_a_wall_is_heard) {
    const char *script = "- {at: 1, spawn: w, like: wall, to: [3.1, 2]}\n";
    struct content *sealed = fixture_content(hall(AS_GRID, "sound", script));
    struct content *thin = fixture_content(hall(AS_GRID, "sight", script));
    struct bytes cues = follower_cues(sealed, NEVER_US);
    struct follower follower = follower_start(sealed, &cues);
    follower_run_until(&follower, 2 * SECOND_US);
    ck_assert_str_eq(follower_loops(bytes_span(&follower.out)), "");
    follower_reload(&follower, thin);
    follower_run_until(&follower, 3 * SECOND_US);
    ck_assert_str_eq(follower_loops(bytes_span(&follower.out)), "pump whirr 50/100");
    follower_reload(&follower, sealed);
    follower_run_until(&follower, 4 * SECOND_US);
    ck_assert_str_eq(follower_loops(bytes_span(&follower.out)), "");
    follower_release(&follower);
    bytes_release(&cues);
    content_destroy(sealed);
    content_destroy(thin);
}
