/* Live sessions and snapshots: saving at any frame, checkpoints, and starting from a save. Where a
 * test has two cases, the second is in lock step. */
#include "runtime/live_host.h"

#include <signal.h>

enum { FRAME_US = 16667, MOST_SAVES = 16 };

static const char late_end[] = "troupe: 1\n"
                               "actors: {a: {}}\n"
                               "stalls: [{at: 1, for: 3000}]\n";

TEST_EACH(a_save_at_any_frame_has_the_bytes_of_the_recordings, 8) {
    bool lock_step = index % 2;
    struct random random = {.key = (uint64_t)index};
    struct live_save *saves[MOST_SAVES];
    size_t count = 0;
    struct host host;
    host_start(&host, busy_scenario,
               (struct live_def){.lock_step = lock_step, .paused = index > 5});
    while (count < MOST_SAVES - 1 && host.frame.tick < 650) {
        saves[count++] = begin_save(&host);
        if (!lock_step) /* frames would give up on a simulation that the machine keeps waiting */
            await_save(saves[count - 1]);
        host_frame(&host, 400000); /* a late frame, whose freeze must not reach into the save */
        for (int64_t left = random_between(&random, 0, 40); left && host.frame.tick < 650; left--)
            run_wild_frame(&host, &random);
        send_text(host.live, "{\"set\": \"ann\", \"add\": {\"throws\": 1}}", 0);
    }
    host_finish(&host);
    while (count)
        require_recorded_bytes(&host, saves[--count]);
    require_replay(&host);
    host_release(&host);
}

/* How the records of different threads are interleaved depends on the machine, so this sorts them.
 */
static struct bytes records_by_source(const struct bytes *log) {
    struct bytes plain = sessions_decompress(log);
    struct bytes sorted = {0};
    for (int source = 0; source <= RECORD_OF_CONTENT; source++) {
        struct span rest = bytes_span(&plain);
        for (struct record record; !record_take(&rest, &record);)
            if ((int)record_kinds[record.kind].source == source)
                bytes_append(&sorted, record.whole.data, record.whole.size);
    }
    ck_assert_uint_eq(sorted.size, plain.size);
    bytes_release(&plain);
    return sorted;
}

TEST(saving_changes_nothing_in_the_session) {
    struct host hosts[2];
    struct bytes logs[2];
    for (int saves = 0; saves < 2; saves++) {
        struct host *host = &hosts[saves];
        struct live_save *save = NULL;
        host_start(host, busy_scenario, (struct live_def){.lock_step = true});
        for (; !host->frame.ended; host_frame(host, 410000)) {
            live_save_release(save);
            save = saves ? begin_save(host) : NULL;
        }
        host_finish(host);
        live_save_release(save);
        logs[saves] = records_by_source(&host->log);
    }
    ck_assert(span_equal(bytes_span(&logs[0]), bytes_span(&logs[1])));
    require_same_cues(&hosts[0], &hosts[1]);
    for (int i = 0; i < 2; i++) {
        bytes_release(&logs[i]);
        host_release(&hosts[i]);
    }
}

static int64_t count_of(struct host *host) {
    return sampled_entity(host, "ann").vars.items[0].value.number / FIXED_ONE;
}

static int64_t count_in(struct live_save *save) {
    struct host loaded;
    host_load(&loaded, await_save(save).file, NULL, (struct live_def){.paused = true});
    host_step(&loaded, 90);
    int64_t count = count_of(&loaded);
    host_finish(&loaded);
    require_replay(&loaded);
    host_release(&loaded);
    return count;
}

TEST_EACH(a_save_has_the_commands_with_receipts_and_none_sent_after_it, 2) {
    struct host host;
    host_start(&host, yard, (struct live_def){.lock_step = index});
    send_text(host.live, count_one, 0);
    await_receipt(&host, FRAME_US);
    host_frame(&host, SECOND_US);
    struct live_save *save = begin_save(&host);
    send_text(host.live, count_one, 0);
    await_receipt(&host, FRAME_US);
    host_finish(&host);
    ck_assert(live_save_is_ready(save));
    ck_assert_int_eq(count_in(save), 1);
    live_save_release(save);
    host_release(&host);
}

TEST_EACH(a_session_that_has_ended_can_be_saved, 2) {
    struct host host;
    host_start(&host, busy_scenario, (struct live_def){.lock_step = index, .paused = true});
    host_step(&host, 50);
    live_stop(host.live);
    struct live_save *stopping = begin_save(&host);
    while (!host.frame.ended)
        host_frame(&host, 0);
    struct live_save *ended = begin_save(&host);
    host_finish(&host);
    ck_assert_int_eq(await_save(ended).ticks, 50);
    require_recorded_bytes(&host, stopping);
    require_recorded_bytes(&host, ended);
    host_release(&host);
}

/* In the second case the simulation is in a scripted stall. */
TEST_EACH(a_late_simulation_catches_up_for_a_save_without_a_frame, 2) {
    struct hindrance hindrance;
    struct host host;
    host_start(&host, index ? late_end : yard, (struct live_def){.paused = true});
    host_step(&host, 20);
    live_pause(host.live, false);
    hindrance_begin(&hindrance, &host);
    while (host.frame.tick < 90)
        host_frame(&host, FRAME_US);
    struct live_save *save = begin_save(&host);
    ck_assert(!live_save_is_ready(save));
    hindrance_end(&hindrance);
    ck_assert_int_ge(await_save(save).ticks, 90);
    host_finish(&host);
    require_recorded_bytes(&host, save);
    require_replay(&host);
    host_release(&host);
}

TEST_EACH(the_clock_soon_stops_waiting_for_a_save_which_is_still_valid, 2) {
    struct hindrance hindrance;
    struct host host;
    struct host loaded;
    host_start(&host, yard, (struct live_def){.paused = true});
    send_text(host.live, count_one, 0);
    host_step(&host, 20);
    live_pause(host.live, false);
    hindrance_begin(&hindrance, &host);
    while (host.frame.tick < 60)
        host_frame(&host, FRAME_US);
    struct live_save *save = begin_save(&host);
    for (; host.frame.tick < 90; nap(1000))
        host_frame(&host, FRAME_US);
    hindrance_end(&hindrance);
    ck_assert_int_le(await_save(save).ticks, 21);
    host_finish(&host);
    require_replay(&host);
    ck_assert_int_eq(count_in(save), 1);
    host_load(&loaded, await_save(save).file, scratch_printf("%sseed: 4\n", yard),
              (struct live_def){.lock_step = index});
    for (int i = 0; i < 30; i++)
        host_frame(&loaded, FRAME_US);
    host_finish(&loaded);
    require_replay(&loaded);
    live_save_release(save);
    host_release(&loaded);
    host_release(&host);
}

static void run_to_end(struct host *host) {
    for (live_pause(host->live, false); !host->frame.ended;)
        host_frame(host, 300000);
    host_finish(host);
}

static bool ends_with(const struct bytes *whole, const struct bytes *end) {
    return end->size && end->size <= whole->size &&
           span_equal((struct span){whole->data + whole->size - end->size, end->size},
                      bytes_span(end));
}

TEST(a_loaded_session_shows_its_scene_and_goes_on_the_same_and_so_does_its_playback) {
    struct host whole;
    struct host loaded;
    struct host played;
    host_start(&whole, busy_scenario, (struct live_def){.lock_step = true, .paused = true});
    host_step(&whole, 45);
    struct point guard_at = sampled_entity(&whole, "guard").fields.at;
    int64_t clip_from_us = sampled_entity(&whole, "ann").clips.items[0].offset_us;
    struct live_save *save = begin_save(&whole);
    run_to_end(&whole);

    host_load(&loaded, await_save(save).file, NULL, (struct live_def){.lock_step = true});
    struct log_reader *reader = NULL;
    for (int i = 0; i < 2; i++) {
        struct host *host = i ? &played : &loaded;
        struct live_sample sample;
        struct error error;
        reader = i ? sessions_open(&loaded.log) : NULL;
        if (reader)
            host_start(host, busy_scenario, (struct live_def){.recording = reader});
        ck_assert(point_equal(sampled_entity(host, "guard").fields.at, guard_at));
        ck_assert_int_eq(sampled_entity(host, "ann").clips.items[0].offset_us, clip_from_us);
        REQUIRE_OK(live_sample(host->live, &sample, &error), error);
        size_t entities = sample.world.entities.count;
        host_frame(host, 0);
        ck_assert_int_eq(host->frame.at_us, 1500000);
        ck_assert_int_eq(host->frame.cues.items[0].seq, 1);
        ck_assert_int_eq(host->seq, sample.seq);
        for (size_t k = 0; k < host->frame.cues.count; k++)
            entities -= host->frame.cues.items[k].kind == RECORD_CUE &&
                        host->frame.cues.items[k].cue->kind == CUE_SPAWN;
        ck_assert_uint_eq(entities, 0);
        host->cues[0].size = host->cues[1].size = 0;
        run_to_end(host);
        ck_assert_uint_eq(host->result.hash, whole.result.hash);
        ck_assert_int_eq(host->result.ops, whole.result.ops);
        ck_assert(ends_with(&whole.cues[0], &host->cues[0]));
        ck_assert(ends_with(&whole.cues[1], &host->cues[1]));
    }
    require_replay(&loaded);
    log_reader_destroy(reader);
    live_save_release(save);
    host_release(&played);
    host_release(&loaded);
    host_release(&whole);
}

TEST_EACH(a_loaded_session_opens_with_its_ambience_and_numbers_its_inputs_on, 2) {
    struct host host;
    struct host loaded;
    struct live_sample sample;
    struct error error;
    host_start(&host, yard, (struct live_def){.lock_step = true, .paused = true});
    send_text(host.live, count_one, 0);
    host_step(&host, 60);
    struct live_save *save = begin_save(&host);
    host_load(&loaded, await_save(save).file, NULL,
              (struct live_def){.lock_step = index, .paused = true});
    REQUIRE_OK(live_sample(loaded.live, &sample, &error), error);
    ck_assert_uint_eq(sample.world.ambience.count, 1);
    host_frame(&loaded, 0);
    REQUIRE_CONTAINS(bytes_text(&loaded.cues[1]), "whirr");
    send_text(loaded.live, count_one, 0);
    host_step(&loaded, 1);
    struct live_receipt receipt = await_receipt(&loaded, 0);
    ck_assert_int_eq(receipt.input, 2);
    ck_assert_int_eq(receipt.tick, 60);
    ck_assert_int_eq(count_of(&loaded), 2);
    host_finish(&loaded);
    host_finish(&host);
    live_save_release(save);
    host_release(&loaded);
    host_release(&host);
}

TEST_EACH(a_session_saved_in_a_long_stall_starts_and_stops_at_once, 4) {
    struct content *content = sessions_compile(late_end);
    struct bytes log = sessions_record(content, (struct session_def){.ticks = SOME_INT(60)});
    struct bytes file = save_of_recording(&log, SAVE_AT_END);
    struct host host;
    host_load(&host, bytes_span(&file), NULL,
              (struct live_def){.lock_step = index % 2, .paused = index / 2});
    for (int i = 0; i < 20; i++)
        host_frame(&host, FRAME_US);
    ck_assert_int_eq(host.frame.at_us, 2 * SECOND_US + (index / 2 ? 0 : 19 * FRAME_US));
    send_text(host.live, "{\"place\": \"a\", \"to\": [1, 1]}", 0);
    host_finish(&host);
    ck_assert_int_gt(host.result.ticks, 60);
    require_replay(&host);
    host_release(&host);
    bytes_release(&file);
    bytes_release(&log);
    content_destroy(content);
}

static int64_t checkpoint_before(const struct host *host, int64_t ticks) {
    struct log_reader *reader = sessions_open(&host->log);
    struct snapshot snapshot;
    struct error error;
    REQUIRE_OK(snapshot_read_latest(reader, ticks, &snapshot, &error), error);
    int64_t found = snapshot.ticks;
    snapshot_release(&snapshot);
    log_reader_destroy(reader);
    return found;
}

TEST_EACH(checkpoints_are_recorded_on_the_way_and_at_the_end, 2) {
    /* Long commands make a checkpoint due in few ticks. */
    const char *chatter = scratch_printf("{\"ui\": \"%01000d\"}", 0);
    struct live_save *saves[MOST_SAVES];
    size_t count = 0;
    struct host host;
    host_start(&host, yard, (struct live_def){.lock_step = index, .paused = true});
    host_step(&host, 1);
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 30; i++)
            send_text(host.live, chatter, 0);
        host_step(&host, 1);
        saves[count++] = begin_save(&host);
        host_step(&host, 9);
    }
    for (int i = 0; i < 20; i++)
        send_text(host.live, chatter, 0);
    host_step(&host, 1);
    host_finish(&host);
    ck_assert_int_eq(checkpoint_before(&host, INT64_MAX), 102);
    ck_assert_int_gt(checkpoint_before(&host, 90), 0);
    while (count) /* the later ones are made from a checkpoint */
        require_recorded_bytes(&host, saves[--count]);
    require_replay(&host);
    host_release(&host);
}

static struct process start_resuming(void) {
    return TROUPE_START("serve", "--resume", "last", "--listen", "unix:own.socket");
}

TEST(a_server_resumes_a_session_that_ended_late_and_heeds_a_signal) {
    scratch_write("late.yaml", late_end);
    REQUIRE_EXIT(TROUPE("run", "late.yaml", "--duration", "2"), 0);
    struct process server = start_resuming();
    program_await_output(&server, "own.socket");
    kill(server.pid, SIGTERM);
    REQUIRE_EXIT(program_wait(server), 0);
    ck_assert_str_eq(sessions_sql("SELECT fork_tick, ticks FROM sessions WHERE session = 2"),
                     "60,60");
}

TEST_EACH(a_resume_that_is_cut_short_never_rolls_the_world_back, 2) {
    scratch_write("yard.yaml", yard);
    REQUIRE_EXIT(TROUPE("run", "yard.yaml", "--duration", "300"), 0);
    /* A child has this handler, which is Check's, until it starts the program. */
    ck_assert(signal(SIGTERM, SIG_DFL) != SIG_ERR);
    for (int64_t delay_us = 1000; delay_us < 200000; delay_us += delay_us / 2) {
        struct process server = start_resuming();
        nap(delay_us);
        kill(server.pid, index ? SIGKILL : SIGTERM);
        program_wait(server);
    }
    struct process server = start_resuming();
    program_await_output(&server, "own.socket");
    kill(server.pid, SIGTERM);
    REQUIRE_EXIT(program_wait(server), 0);
    ck_assert_str_eq(
        sessions_sql("SELECT count(*) > 1, min(ticks), sum(fork_tick < 9000) FROM sessions"),
        "1,9000,0");
}
