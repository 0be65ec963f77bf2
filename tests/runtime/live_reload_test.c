/* Reloading a live session. Where a test has two cases, the second is in lock step. */
#include "runtime/live_host.h"

enum { FRAME_US = 16667 };

/* A scenario with these objects, whose clip `wave` has that length in seconds. */
static const char *stage(const char *objects, int wave_s, const char *more) {
    return scratch_printf(
        "troupe: 1\n"
        "clips: {wave: {length: %d}}\n"
        "sounds: {whirr: {min: 2, max: 15}}\n"
        "objects: {%s}\n"
        "actors:\n"
        "  ann: {at: [0, 0], speed: %d}\n"
        "  walker: {at: [5, 5], count: 3, does: wander}\n"
        "interactions:\n"
        "  wander: {roles: [a], steps: [{route: a, to: random, within: 2}, {play: {a: wave}}]}\n"
        "catch_up: {route_rate: 1.1, resync_after: 0.3}\n"
        "%s",
        wave_s, objects, wave_s, more);
}

static enum status try_reload(struct host *host, const char *scenario, int64_t *tick) {
    const struct content *first = host->content ? host->content : host->save.content;
    struct revision *revision = NULL;
    struct error error;
    REQUIRE_OK(revision_create(sessions_compile(scenario), "test.yaml", first, &revision, &error),
               error);
    enum status status = live_reload(host->live, revision, tick, &error);
    ck_assert(status || live_content(host->live) == revision->content);
    revision_release(revision);
    return status;
}

static int64_t reload(struct host *host, const char *scenario) {
    int64_t tick = 0;
    ck_assert_int_eq(try_reload(host, scenario, &tick), STATUS_OK);
    return tick;
}

static void start_paused(struct host *host, bool lock_step, int64_t ticks) {
    host_start(host, stage("cup: {}", 1, ""),
               (struct live_def){.lock_step = lock_step, .paused = true});
    if (ticks)
        host_step(host, ticks);
}

static bool exists(struct host *host, const char *name) {
    struct entity_sample entity;
    struct error error;
    return !live_sample_entity(host->live, name, &entity, &error);
}

static void finish_and_replay(struct host *host) {
    host_finish(host);
    require_replay(host);
    host_release(host);
}

TEST_EACH(new_content_applies_from_the_next_tick_and_is_reported, 4) {
    int64_t ticks = index < 2 ? 30 : 0;
    struct host host;
    start_paused(&host, index % 2, ticks);
    ck_assert_int_eq(reload(&host, stage("mug: {at: [2, 2]}", 3, "")), ticks);
    send_text(host.live, "{\"play\": {\"ann\": \"wave\"}}", 0);
    host_step(&host, 1);
    ck_assert(exists(&host, "mug") && !exists(&host, "cup"));
    /* Before the first tick there is no world to adjust. */
    REQUIRE_CONTAINS(bytes_text(&host.reloads), ticks ? "30: " : "0:;");
    ck_assert(!ticks || strstr(bytes_text(&host.reloads), "added mug"));
    host_step(&host, 85);
    ck_assert_uint_eq(sampled_entity(&host, "ann").clips.count, 1);
    host_step(&host, 10);
    ck_assert_uint_eq(sampled_entity(&host, "ann").clips.count, 0);
    finish_and_replay(&host);
}

TEST_EACH(commands_are_checked_against_the_content_of_their_tick_even_in_a_pause, 2) {
    static const char move_cup[] = "{\"place\": \"cup\", \"to\": [4, 4]}";
    static const char move_mug[] = "{\"place\": \"mug\", \"to\": [4, 4]}";
    struct host host;
    start_paused(&host, index, 10);
    send_text(host.live, move_mug, 0);
    send_text(host.live, move_cup, 1);
    send_text(host.live, "{\"place\": \"ann\", \"to\": [1, 1]}", 3);
    reload(&host, stage("mug: {vars: {level: 1}}", 1, ""));
    send_text(host.live, move_cup, 2);
    send_text(host.live, move_mug, 4);
    send_text(host.live, "{\"set\": \"mug\", \"add\": {\"level\": 1}}", 5);
    for (uint64_t ticket = 0; ticket < 6; ticket++) {
        if (ticket == 3)
            host_step(&host, 1);
        struct live_receipt receipt = await_receipt(&host, 0);
        ck_assert_uint_eq(receipt.ticket, ticket);
        ck_assert_int_eq(receipt.error.status, ticket < 3 ? STATUS_BAD_INPUT : STATUS_OK);
        ck_assert_int_eq(strstr(receipt.error.message, "reload") != NULL, ticket == 1);
        ck_assert_int_eq(receipt.input, ticket < 3 ? 0 : (int64_t)ticket - 1); /* the reload is 1 */
    }
    ck_assert_int_eq(sampled_entity(&host, "mug").fields.at.x, 4000);
    finish_and_replay(&host);
}

TEST_EACH(a_later_reload_in_the_same_tick_takes_the_place_of_the_first, 2) {
    struct host host;
    start_paused(&host, index, 10);
    ck_assert_int_eq(reload(&host, stage("", 1, "")), 10);
    host_frame(&host, FRAME_US);
    ck_assert_int_eq(reload(&host, stage("cup: {}, mug: {}", 1, "")), 10);
    host_step(&host, 1);
    ck_assert_int_eq(reload(&host, stage("cup: {}, mug: {}, jug: {}", 1, "")), 11);
    host_step(&host, 1);
    ck_assert_str_eq(bytes_text(&host.reloads), "10: added mug;11: added jug;");
    finish_and_replay(&host);
}

TEST_EACH(a_stop_loses_no_reload_and_none_comes_after_the_end, 2) {
    struct host host;
    int64_t tick = 0;
    start_paused(&host, index, 10);
    reload(&host, stage("cup: {}, mug: {}", 1, ""));
    live_stop(host.live);
    ck_assert_int_eq(try_reload(&host, stage("", 1, ""), &tick), STATUS_FAILED);
    struct live_save *before = begin_save(&host);
    while (!host.frame.ended)
        host_frame(&host, 0);
    struct live_save *after = begin_save(&host);
    host_finish(&host);
    ck_assert_str_eq(bytes_text(&host.reloads), "10: added mug;");
    ck_assert_int_eq(await_save(after).ticks, 11);
    require_recorded_bytes(&host, before);
    require_recorded_bytes(&host, after);
    require_replay(&host);
    host_release(&host);

    host_start(&host, stage("", 1, "duration: 1\n"), (struct live_def){.lock_step = index});
    while (host.frame.at_us < SECOND_US - 20000)
        host_frame(&host, 10000);
    ck_assert_int_eq(try_reload(&host, stage("mug: {}", 1, ""), &tick), STATUS_FAILED);
    ck_assert_ptr_eq(live_content(host.live), host.content);
    finish_and_replay(&host);
}

TEST(the_renderer_reloads_on_time_though_the_simulation_is_late) {
    struct hindrance hindrance;
    struct host host;
    start_paused(&host, false, 10);
    live_pause(host.live, false);
    hindrance_begin(&hindrance, &host);
    for (int wave_s = 2; wave_s <= 3; wave_s++) {
        for (int i = 0; i < 30; i++)
            host_frame(&host, FRAME_US);
        int64_t tick = reload(&host, stage("cup: {}, mug: {}", wave_s, ""));
        ck_assert_int_eq(tick, host.frame.tick + 1);
        host_frame(&host, 3 * (int64_t)FRAME_US);
        size_t found = 0;
        for (size_t i = 0; i < host.frame.cues.count; i++)
            found += host.frame.cues.items[i].cue->kind == CUE_RELOAD &&
                     host.frame.cues.items[i].cue->at_us == tick_start_us(tick, 30);
        ck_assert_uint_eq(found, 1);
    }
    send_text(host.live, "{\"place\": \"mug\", \"to\": [4, 4]}", 0);
    live_stop(host.live);
    hindrance_end(&hindrance);
    ck_assert_int_eq(await_receipt(&host, 0).error.status, STATUS_OK);
    finish_and_replay(&host);
}

/* With `failing`, the rules fail at 0.5 s. */
static struct content *compile_with_rules(int wave_s, bool failing) {
    struct source sources[] = {
        {"test.yaml", stage("", wave_s, "rules: test.lua\n")},
        {"test.lua", failing ? "function on_timer() error('typo') end\n"
                               "function on_start() timer(nil, 'soon', 0.5) end\n"
                             : "function on_start() timer(nil, 'soon', 0.5) end\n"}};
    struct content *content = NULL;
    struct error error;
    REQUIRE_OK(content_restore_sources(sources, 2, (struct span){0}, &content, &error), error);
    return content;
}

static void reload_content(struct host *host, struct content *content) {
    struct revision *revision = NULL;
    struct error error;
    int64_t tick = 0;
    REQUIRE_OK(revision_create(content, "test.yaml", host->content, &revision, &error), error);
    REQUIRE_OK(live_reload(host->live, revision, &tick, &error), error);
    revision_release(revision);
}

/* Tick 15 fails. The reload is in that tick, or in one that is never reached. */
TEST_EACH(a_failure_replays_though_the_renderer_had_reloaded_ahead_of_it, 2) {
    struct hindrance hindrance;
    struct host host;
    struct live_save *save = NULL;
    struct error error;
    host_start_content(&host, compile_with_rules(1, index), (struct live_def){.paused = true});
    host_step(&host, 10);
    live_pause(host.live, false);
    hindrance_begin(&hindrance, &host);
    while (host.frame.tick < (index ? 20 : 14))
        host_frame(&host, FRAME_US);
    reload_content(&host, compile_with_rules(2, true));
    for (int i = 0; i < 30; i++)
        host_frame(&host, FRAME_US);
    hindrance_end(&hindrance);
    while (!live_frame(host.live, host.clock_us, &host.frame, &error))
        nap(200);
    REQUIRE_CONTAINS(error.message, "typo");
    ck_assert_int_eq(live_save(host.live, &save, &error), STATUS_FAILED);
    ck_assert_int_ne(live_finish(host.live, &host.result, &error), STATUS_OK);
    ck_assert_int_eq(host.result.ticks, 15);
    struct replay_result replay = sessions_replay(&host.log);
    REQUIRE(!replay.divergence, "the replay diverges");
    ck_assert_int_eq(replay.failure.verdict, REPLAY_FAILS_AGAIN);
    host_release(&host);
}

TEST_EACH(stalls_and_audio_follow_the_new_content, 2) {
    struct host host;
    struct input_history history;
    struct error error;
    host_start(&host,
               stage("", 1, "stalls: [{at: 1.5, for: 1}, {at: 3, for: 1, thread: render}]\n"),
               (struct live_def){.lock_step = index, .paused = true});
    host_step(&host, 30);
    reload(&host, stage("pump: {at: [3, 0], hum: whirr}", 1,
                        "listener: ann\n"
                        "stalls: [{at: 0.5, for: 9}, {at: 2, for: 0.1},\n"
                        "         {at: 4, for: 0.2, thread: render}]\n"));
    host_step(&host, 120);
    host_finish(&host);
    REQUIRE_CONTAINS(bytes_text(&host.cues[1]), "whirr");
    struct log_reader *reader = sessions_open(&host.log);
    REQUIRE_OK(input_history_load(reader, INT64_MAX, &history, &error), error);
    ck_assert_int_eq(history.arrivals.items[0].at_us, 2100000);
    ck_assert_uint_eq(history.freezes.count, 1);
    ck_assert_int_eq(history.freezes.items[0].at_us, 4 * SECOND_US);
    require_replay(&host);
    input_history_release(&history);
    log_reader_destroy(reader);
    host_release(&host);
}

static const char *random_stage(struct random *random) {
    const char *objects = PICK(random, "", "cup: {}", "mug: {}, pump: {at: [3, 0], hum: whirr}");
    const char *more = PICK(random, "", "listener: ann\n", "listener: ann\nframe_rate: 20\n");
    return stage(objects, (int)random_between(random, 1, 3), more);
}

TEST_EACH(reloads_at_any_timing_replay_and_save_and_play_back_exactly, 10) {
    struct random random = {.key = (uint64_t)index};
    struct live_save *saves[12];
    struct host host;
    struct host played;
    host_start(&host, random_stage(&random), (struct live_def){.lock_step = index % 2});
    for (size_t i = 0; i < COUNT_OF(saves); i++) {
        for (int64_t left = random_between(&random, 0, 20); left; left--)
            run_wild_frame(&host, &random);
        send_text(host.live, "{\"place\": \"cup\", \"to\": [4, 4]}", 0);
        reload(&host, random_stage(&random));
        for (int64_t left = random_between(&random, 0, 4); left; left--)
            run_wild_frame(&host, &random);
        saves[i] = begin_save(&host);
        await_save(saves[i]);
    }
    host_finish(&host);
    require_replay(&host);
    for (size_t i = 0; i < COUNT_OF(saves); i++)
        require_recorded_bytes(&host, saves[i]);

    struct log_reader *reader = sessions_open(&host.log);
    host_start(&played, yard, (struct live_def){.recording = reader});
    while (!played.frame.ended)
        host_frame(&played, 90000);
    host_finish(&played);
    ck_assert_str_eq(bytes_text(&played.reloads), bytes_text(&host.reloads));
    ck_assert(span_equal(bytes_span(&played.cues[0]), bytes_span(&host.cues[0])));
    log_reader_destroy(reader);
    host_release(&played);
    host_release(&host);
}

TEST_EACH(a_load_with_edited_content_reloads_in_its_first_tick, 4) {
    struct host host;
    struct host loaded;
    start_paused(&host, true, 40);
    struct live_save *save = begin_save(&host);
    host_finish(&host);
    host_load(&loaded, await_save(save).file, stage("cup: {}, mug: {}", 2, ""),
              (struct live_def){.lock_step = index % 2, .paused = true});
    struct live_save *again = begin_save(&loaded);
    if (index / 2)
        reload(&loaded, stage("cup: {}, jug: {}", 2, ""));
    host_finish(&loaded);
    ck_assert_str_eq(bytes_text(&loaded.reloads), index / 2 ? "40: added jug;" : "40: added mug;");
    require_recorded_bytes(&loaded, again);
    require_replay(&loaded);
    live_save_release(save);
    host_release(&loaded);
    host_release(&host);
}
