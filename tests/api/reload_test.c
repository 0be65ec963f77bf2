/* troupe_reload, and a host's hooks under `on_error: skip`. */
#include "api/hosts.h"

static const char *game(const char *length, const char *more) {
    return scratch_printf(
        "troupe: 1\n"
        "duration: 3\n"
        "rules: r.lua\n"
        "clips: {chop: {length: %s}}\n"
        "actors: {ann: {does: work}}\n"
        "interactions: {work: {roles: [self], steps: [{play: {self: chop}}]}}\n%s",
        length, more);
}

struct seen {
    int64_t frames, chops, reloads;
    const char *adjustments;
};

static void run_frames(troupe_session *session, int64_t until, struct seen *seen) {
    for (bool ended = false; !ended && seen->frames < until; seen->frames++) {
        const troupe_frame *frame = hosts_frame(session, seen->frames, NULL);
        for (size_t i = 0; i < frame->cue_count; i++) {
            seen->chops += frame->cues[i]->kind == TROUPE_CUE_CLIP;
            seen->reloads += frame->cues[i]->kind == TROUPE_CUE_RELOAD;
        }
        for (size_t i = 0; i < frame->adjustment_count; i++) {
            const troupe_adjustment *adjustment = frame->adjustments[i];
            REQUIRE_CONTAINS(adjustment->text, adjustment->entity);
            seen->adjustments =
                scratch_printf("%s%s %s at %d;", seen->adjustments, adjustment->kind,
                               adjustment->entity, (int)adjustment->tick);
        }
        ended = frame->ended;
    }
}

TEST_EACH(a_reload_from_files_or_text_applies_from_its_tick, 2) {
    troupe_session_def def = {.size = sizeof def,
                              .scenario = scratch_write("game.yaml", game("1", "")),
                              .log = scratch_path("a.trp")};
    struct seen seen = {.adjustments = ""};
    troupe_error error;
    int64_t tick = 0;
    scratch_write("r.lua", "");
    troupe_session *session = hosts_open(&def);
    run_frames(session, 25, &seen);
    const char *edited = game("0.5", "objects: {pot: {}}");
    if (!index)
        scratch_write("game.yaml", edited);
    REQUIRE(!troupe_reload(session, NULL, index ? edited : NULL, &tick, &error), "%s",
            error.message);
    ck_assert(tick >= 15 && tick < 30);
    int64_t again = 0;
    ck_assert(!troupe_reload(session, NULL, NULL, &again, &error));
    ck_assert_int_eq(again, -1);
    run_frames(session, INT64_MAX, &seen);
    ck_assert_int_eq(seen.chops, 5);
    ck_assert_int_eq(seen.reloads, 1);
    ck_assert_str_eq(seen.adjustments, scratch_printf("added pot at %d;", (int)tick));
    hosts_close(session);
    ck_assert_int_eq(troupe_replay(def.log, NULL), TROUPE_OK);
}

TEST_EACH(a_bad_edit_changes_nothing, 2) {
    troupe_session_def def = {.size = sizeof def,
                              .scenario = scratch_write("game.yaml", game("1", "")),
                              .threaded = index,
                              .text = game("1", "catch_up: false")};
    struct seen seen = {.adjustments = ""};
    troupe_error error;
    int64_t tick = 0;
    scratch_write("r.lua", "");
    uint64_t hash = hosts_play(&def, NULL).hash;
    troupe_session *session = hosts_open(&def);
    run_frames(session, 25, &seen);
    ck_assert_int_eq(troupe_reload(session, NULL, game("soon", ""), &tick, &error),
                     TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "game.yaml:4:");
    ck_assert_int_eq(tick, -1);
    ck_assert_int_eq(troupe_reload(session, NULL, game("1", "tick_rate: 9"), NULL, &error),
                     TROUPE_BAD_INPUT);
    scratch_write("r.lua", "\nfunction on_heer() end");
    ck_assert_int_eq(troupe_reload(session, NULL, NULL, NULL, &error), TROUPE_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "r.lua:2:");
    run_frames(session, INT64_MAX, &seen);
    ck_assert_int_eq(seen.reloads, 0);
    ck_assert_uint_eq(hosts_close(session).hash, hash);
}

static troupe_status on_start(void *user, troupe_hook *hook, const troupe_event *event,
                              troupe_error *error) {
    const troupe_entity *ann = NULL;
    int64_t luck = 0;
    (void)event;
    if (*(bool *)user) {
        ck_assert(
            !troupe_hook_set_var(hook, "ann", "c", (troupe_value){TROUPE_NUMBER, 7, NULL}, error));
        ck_assert(!troupe_hook_entity(hook, "ann", &ann, error));
        ck_assert_int_eq(troupe_entity_var(ann, "c").number, 7);
        ck_assert(!troupe_hook_random(hook, 1, 9, &luck, error));
        ck_assert(!troupe_hook_command(hook, "{\"remove\": \"ann\"}", error));
    }
    memcpy(error->message, "no", sizeof "no");
    return TROUPE_FAILED;
}

static troupe_status on_idle(void *user, troupe_hook *hook, const troupe_event *event,
                             troupe_error *error) {
    (void)user;
    return troupe_hook_set_var(hook, event->actor, "idled", (troupe_value){TROUPE_BOOL, 1, NULL},
                               error);
}

TEST(a_hook_that_fails_is_undone_without_the_other_languages_hook) {
    bool does_things = false;
    troupe_session_def def = {.size = sizeof def,
                              .scenario = scratch_write("game.yaml", game("1", "on_error: skip")),
                              .user = &does_things,
                              .on_start = on_start,
                              .on_idle = on_idle};
    struct bytes cues = {0};
    scratch_write("r.lua", "function on_start() entity('ann').vars.lua = 1 end\n"
                           "function on_idle(a) a.vars.lost = 1 error('oops') end");
    uint64_t hash = hosts_play(&def, NULL).hash;
    does_things = true;
    def.log = scratch_path("a.trp");
    ck_assert_uint_eq(hosts_play(&def, &cues).hash, hash);
    const char *text = bytes_text(&cues);
    REQUIRE_CONTAINS(text,
                     "\"hook\":\"on_start\",\"message\":\"the host's on_start failed at 0 s: no\"");
    REQUIRE_CONTAINS(text, "\"actor\":\"ann\",\"hook\":\"on_idle\",\"message\":\"r.lua:2: oops\"");
    REQUIRE_CONTAINS(text, "{\"lua\":1}");
    REQUIRE_CONTAINS(text, "{\"idled\":true}");
    REQUIRE(!strstr(text, "lost") && !strstr(text, "\"c\""), "%s", text);
    ck_assert_int_eq(troupe_replay(def.log, NULL), TROUPE_OK);
    bytes_release(&cues);
}
