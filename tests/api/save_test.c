/* Saving and loading through troupe.h. */
#include "api/hosts.h"

#include <inttypes.h>
#include <stdlib.h>

/* At this frame, ann is part of the way along her walk. */
enum { MID_WALK = 60 };

static troupe_save_handle *begin_save(troupe_session *session) {
    troupe_save_handle *save = NULL;
    troupe_error error;
    REQUIRE(!troupe_save(session, &save, &error), "%s", error.message);
    return save;
}

static struct span bytes_of(troupe_save_handle *save, int64_t *tick) {
    const void *bytes = NULL;
    size_t size = 0;
    troupe_error error;
    REQUIRE(!troupe_save_bytes(save, &bytes, &size, tick, &error), "%s", error.message);
    ck_assert(troupe_save_is_ready(save));
    return (struct span){bytes, size};
}

/* Runs that many frames, saves, and closes the session. */
static troupe_save_handle *save_after(int64_t frames) {
    troupe_session_def def = hosts_def();
    troupe_session *session = hosts_open(&def);
    for (int64_t count = 0; count < frames; count++)
        hosts_frame(session, count, NULL);
    troupe_save_handle *save = begin_save(session);
    hosts_close(session);
    return save;
}

static troupe_session_def def_to_load(troupe_save_handle *save) {
    troupe_session_def def = hosts_def();
    struct span file = bytes_of(save, NULL);
    def.text = NULL;
    def.load_bytes = file.data;
    def.load_size = file.size;
    return def;
}

TEST_EACH(a_save_has_the_bytes_that_the_program_gives, 2) {
    troupe_session_def def = hosts_def();
    troupe_save_handle *saves[4];
    troupe_error error;
    def.log = scratch_path("a.trp");
    def.threaded = index;
    troupe_session *session = hosts_open(&def);
    for (int64_t count = 0; count < 160; count++) {
        ck_assert(!troupe_pause(session, count >= 155, &error));
        hosts_frame(session, count, NULL);
        if (count % 40 == 39)
            saves[count / 40] = begin_save(session);
    }
    hosts_close(session);
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        int64_t tick = 0;
        struct span file = bytes_of(saves[i], &tick);
        struct process program =
            TROUPE("save", "a.trp", "--tick", scratch_printf("%" PRId64, tick), "-o", "b.save");
        REQUIRE_EXIT(program, 0);
        REQUIRE(span_equal(file, scratch_read_bytes("b.save")), "tick %" PRId64 " differs", tick);
        REQUIRE(!troupe_save_write(saves[i], scratch_path("a.save"), &error), "%s", error.message);
        ck_assert(span_equal(file, scratch_read_bytes("a.save")));
        troupe_save_free(saves[i]);
    }
}

/* Plays to the end, and returns the cues from a time on, without their numbers. */
static const char *cues_from(const troupe_session_def *def, int64_t from_us, uint64_t *hash) {
    troupe_session *session = hosts_open(def);
    const char *text = "";
    for (int64_t count = 0, ended = false; !ended; count++) {
        const troupe_frame *frame = hosts_frame(session, count, NULL);
        for (size_t i = 0; i < frame->cue_count; i++) {
            const char *json = NULL;
            ck_assert(!troupe_cue_json(session, frame->cues[i], &json, NULL));
            if (frame->cues[i]->at_us >= from_us)
                text = scratch_printf("%s%s %s\n", text, frame->cues[i]->name,
                                      strstr(json, "\"at_ms\""));
        }
        ended = frame->ended;
    }
    *hash = hosts_close(session).hash;
    return text;
}

TEST_EACH(a_loaded_session_continues_exactly, 8) {
    troupe_save_handle *save = save_after((int64_t)index * 21);
    troupe_session_def whole = hosts_def();
    troupe_session_def loaded = def_to_load(save);
    int64_t tick = 0;
    uint64_t hashes[2];
    bytes_of(save, &tick);
    loaded.log = scratch_path("loaded.trp");
    /* The scene comes at the very start of the next tick. */
    int64_t from_us = (tick + 1) * 1000000 / 30 + 2;
    const char *expected = cues_from(&whole, from_us, &hashes[0]);
    REQUIRE_CONTAINS(expected, "clip_end");
    ck_assert_str_eq(cues_from(&loaded, from_us, &hashes[1]), expected);
    ck_assert_uint_eq(hashes[0], hashes[1]);
    ck_assert_int_eq(troupe_replay(loaded.log, NULL), TROUPE_OK);
    troupe_save_free(save);
}

TEST_EACH(the_first_frame_gives_the_scene_in_progress, 2) {
    troupe_save_handle *save = save_after(MID_WALK);
    troupe_session_def def = def_to_load(save);
    struct bytes cues = {0};
    def.threaded = index;
    def.duration_us = 2000000;
    troupe_session *session = hosts_open(&def);
    troupe_save_free(save);
    const troupe_frame *frame = hosts_frame(session, 0, &cues);
    ck_assert_int_ge(frame->at_us, (int64_t)(MID_WALK - 1) * HOST_FRAME_US);
    int32_t walked_to = 0;
    for (size_t i = 0; i < frame->cue_count; i++)
        if (frame->cues[i]->kind == TROUPE_CUE_MOVE)
            walked_to = frame->cues[i]->points[0].x;
    REQUIRE(walked_to > 2500 && walked_to < 6000, "%s", bytes_text(&cues));
    REQUIRE_CONTAINS(bytes_text(&cues), "\"heard\":\"bangann\"");
    for (int64_t count = 1; !hosts_frame(session, count, NULL)->ended;)
        count++;
    ck_assert_int_eq(hosts_close(session).ticks, 60);
    bytes_release(&cues);
}

TEST(a_save_loads_from_its_file_with_edited_content) {
    troupe_save_handle *save = save_after(MID_WALK);
    troupe_session_def def = hosts_def();
    def.load = scratch_path("a.save");
    def.text = scratch_printf("%sobjects: {pot: {at: [1.5, 2.5]}}\n", hosts_scenario);
    ck_assert(!troupe_save_write(save, def.load, NULL));
    troupe_save_free(save);
    troupe_session *session = hosts_open(&def);
    const char *adjusted = "";
    for (int64_t count = 0; count < 5; count++) {
        const troupe_frame *frame = hosts_frame(session, count, NULL);
        for (size_t i = 0; i < frame->adjustment_count; i++)
            adjusted = scratch_printf("%s%s %s;", adjusted, frame->adjustments[i]->kind,
                                      frame->adjustments[i]->entity);
    }
    ck_assert_str_eq(adjusted, "added pot;");
    hosts_close(session);
}

static void require_refusal(troupe_session_def def, troupe_status status, const char *words) {
    troupe_session *session = NULL;
    troupe_error error;
    ck_assert_int_eq(troupe_open(&def, &session, &error), status);
    REQUIRE_CONTAINS(error.message, words);
}

TEST(bad_loads_and_writes_are_refused) {
    troupe_save_handle *save = save_after(MID_WALK);
    const troupe_session_def good = def_to_load(save);
    troupe_session_def def = good;
    def.load_size--;
    require_refusal(def, TROUPE_DAMAGED, "the save");
    def.load_size = 0;
    require_refusal(def, TROUPE_DAMAGED, "the save");
    def = good, def.seed = 5;
    require_refusal(def, TROUPE_BAD_INPUT, "seed");
    def = good, def.duration_us = 100000;
    require_refusal(def, TROUPE_BAD_INPUT, "first session's start");
    def = good, def.load = "a.save";
    require_refusal(def, TROUPE_BAD_INPUT, "either");
    def = good, def.text = "troupe: 1\nactrs: {}";
    require_refusal(def, TROUPE_BAD_INPUT, "scenario:2:");
    ck_assert_int_eq(troupe_save_write(save, scratch_write("game.yaml", "mine"), NULL),
                     TROUPE_BAD_INPUT);
    ck_assert_str_eq(scratch_read("game.yaml"), "mine");
    ck_assert_int_eq(troupe_save_write(save, scratch_path("no/folder.save"), NULL), TROUPE_IO);
    ck_assert_int_eq(troupe_save_write(NULL, "a.save", NULL), TROUPE_BAD_INPUT);
    ck_assert_int_eq(troupe_save_bytes(save, NULL, NULL, NULL, NULL), TROUPE_BAD_INPUT);
    troupe_save_free(save);
    ck_assert_int_eq(troupe_save(NULL, &save, NULL), TROUPE_BAD_INPUT);
    troupe_save_free(save);
}

TEST(a_save_that_is_replaced_keeps_its_permissions) {
    troupe_save_handle *save = save_after(MID_WALK);
    troupe_error error;
    struct process shell = program_shell("touch a.save\n chmod 600 a.save");
    REQUIRE_EXIT(shell, 0);
    REQUIRE(!troupe_save_write(save, scratch_path("a.save"), &error), "%s", error.message);
    ck_assert(span_equal(bytes_of(save, NULL), scratch_read_bytes("a.save")));
    REQUIRE_CONTAINS(program_shell("ls -l a.save").out, "-rw-------");
    troupe_save_free(save);
}
