/* The listener in a session: the same cues under every driver, in the log and in SQL. */
#include "runtime/sessions.h"

static const char *scenario(const char *settings) {
    return scratch_printf("troupe: 1\n%s\n"
                          "level:\n"
                          "  text: |\n"
                          "    ....#....\n"
                          "    ....#....\n"
                          "    ....#....\n"
                          "    .........\n"
                          "sounds: {knock: }\n"
                          "objects: {drum: {at: [2.5, 1.5]}}\n"
                          "actors: {ann: {at: [6.5, 1.5], speed: 9}}\n"
                          "script:\n"
                          "  - {at: 0.1, sound: knock, from: drum}\n"
                          "  - {at: 0.2, route: ann, to: [0.5, 1.5]}\n"
                          "duration: 1.5\n",
                          settings);
}

static struct bytes records_of(const char *settings, enum session_mode mode, bool only_audio) {
    struct content *content = sessions_compile(scenario(settings));
    struct bytes log = sessions_record(content, (struct session_def){.mode = mode});
    struct bytes all = sessions_decompress(&log);
    struct bytes kept = {0};
    struct span rest = bytes_span(&all);
    for (struct record record; !record_take(&rest, &record);)
        if (!only_audio || record.kind == RECORD_AUDIO)
            bytes_append(&kept, record.whole.data, record.whole.size);
    bytes_release(&all);
    bytes_release(&log);
    content_destroy(content);
    return kept;
}

static void require_same(struct bytes a, struct bytes b) {
    ck_assert(a.size > 200 && span_equal(bytes_span(&a), bytes_span(&b)));
    bytes_release(&a);
    bytes_release(&b);
}

TEST(neither_threads_nor_frames_change_the_cues) {
    require_same(records_of("listener: ann", SESSION_SINGLE, false),
                 records_of("listener: ann", SESSION_THREADED, false));
    require_same(records_of("listener: ann", SESSION_SINGLE, true),
                 records_of("listener: ann\nframe_rate: 7", SESSION_SINGLE, true));
}

TEST_EACH(the_cues_are_listed_stored_and_replayed_past, 2) {
    const char *path = scratch_write("s.yaml", scenario("listener: ann"));
    struct process run = index ? TROUPE("run", path, "--realtime") : TROUPE("run", path);
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(sessions_sql("SELECT listener, source, sound, obstruction, occlusion, "
                                  "muffling, direct_m, path_m, direction FROM muffling"),
                     "ann,drum,knock,1,0.375,0.375,4,5.243,315");
    ck_assert_str_eq(sessions_sql("SELECT x, y, z, direction, delay_ms, ceiling_m, tail "
                                  "FROM spaces ORDER BY at_ms LIMIT 1"),
                     "6.5,1.6,1.5,180,8.758,1.402,small_room");
    struct process log = TROUPE("log", "1", "--cues", "--kind", "muffling", "--json");
    REQUIRE_EXIT(log, 0);
    REQUIRE_CONTAINS(log.out, "0.375");
    ck_assert(!strstr(log.out, "small_room"));
    struct process replay = TROUPE("replay", "1");
    REQUIRE_EXIT(replay, 0);
}
