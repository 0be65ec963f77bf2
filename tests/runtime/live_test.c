/* Live sessions: frames, commands, the pace, the present, crashes, resuming and playing back. */
#include "base/fixed.h"
#include "platform/clock.h"
#include "runtime/live_host.h"
#include "runtime/sim_driver.h"
#include "state/recorded_world.h"

#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TEST(lock_step_does_not_depend_on_the_frames_and_plays_back_the_same) {
    static const int64_t gaps_us[] = {7001, 900000, 16667};
    struct host hosts[3];
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        struct log_reader *reader = i == 2 ? sessions_open(&hosts[0].log) : NULL;
        host_start(&hosts[i], busy_scenario,
                   (struct live_def){.lock_step = true, .recording = reader});
        while (!hosts[i].frame.ended)
            host_frame(&hosts[i], gaps_us[i]);
        ck_assert_int_eq(hosts[i].frame.at_us, 24 * SECOND_US);
        host_finish(&hosts[i]);
        ck_assert_int_eq(hosts[i].ops, hosts[0].result.ops);
        ck_assert_uint_eq(hosts[i].result.hash, hosts[0].result.hash);
        require_same_cues(&hosts[0], &hosts[i]);
        if (reader)
            log_reader_destroy(reader);
    }
    require_replay(&hosts[1]);
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        host_release(&hosts[i]);
}

TEST_EACH(a_bad_command_is_refused_even_in_a_pause_and_never_logged, 2) {
    static const char *const refusals[][2] = {
        {"{\"route\": \"anne\", \"to\": [1, 1]}", "anne"},
        {"{\"resync\": \"ann\"}", "only the renderer"},
        {"{\"at\": 1, \"cancel\": \"ann\"}", "next tick"},
        {"{\"remove\": \"mug\"}", "mug"},
        {"{\"cancel\": ", "JSON"},
        {"{\"repeat\": 300000, \"steps\": [{\"ui\": \"hi\"}]}", "at one moment"},
        {"[]", "must be a map"},
        {"", "JSON"},
    };
    struct host host;
    host_start(&host, yard, (struct live_def){.lock_step = index, .paused = true});
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        send_text(host.live, refusals[i][0], i);
        struct live_receipt receipt = await_receipt(&host, 10000);
        ck_assert_uint_eq(receipt.ticket, i);
        ck_assert_int_eq(receipt.error.status, STATUS_BAD_INPUT);
        REQUIRE_CONTAINS(receipt.error.message, refusals[i][1]);
    }
    send_text(host.live, "{\"spawn\": \"mug\", \"like\": \"cup\", \"to\": [2, 2]}", 1);
    send_text(host.live, "{\"place\": \"mug\", \"to\": [4, 4]}", 2);
    live_stop(host.live);
    struct error error;
    ck_assert_int_eq(live_send(host.live, "{}", 2, 0, &error), STATUS_FAILED);
    for (int64_t input = 1; input <= 2; input++) {
        struct live_receipt receipt = await_receipt(&host, 0);
        REQUIRE_OK(receipt.error.status, receipt.error);
        ck_assert_int_eq(receipt.input, input);
        ck_assert_int_eq(receipt.tick, 0);
    }
    host_finish(&host);
    ck_assert_int_eq(host.result.ticks, 1);
    require_replay(&host);
    host_release(&host);
}

TEST_EACH(a_command_between_steps_is_in_the_next_tick_shown, 2) {
    struct host host;
    struct error error;
    host_start(&host, yard, (struct live_def){.lock_step = index, .paused = true});
    host_step(&host, 30);
    ck_assert_int_eq(host.frame.at_us, SECOND_US);
    send_text(host.live, "{\"route\": \"ann\", \"to\": [10, 0]}", 7);
    host_frame(&host, 5 * SECOND_US);
    ck_assert_int_eq(host.frame.at_us, SECOND_US);
    host_step(&host, 60);
    ck_assert_int_eq(await_receipt(&host, 0).tick, 30);
    struct entity_sample ann = sampled_entity(&host, "ann");
    ck_assert_int_eq(ann.fields.at.x, 2000);
    ck_assert_int_eq(ann.move->points.items[0].x, 2000);
    ck_assert_int_eq(ann.move->points.items[1].x, 10000);
    REQUIRE_OK(live_set_speed(host.live, 250, &error), error);
    live_pause(host.live, false);
    for (host_frame(&host, 0); host.frame.at_us == 3 * SECOND_US; nap(500))
        host_frame(&host, 4000);
    ck_assert_int_eq(host.frame.at_us, 3 * SECOND_US + 1000);
    struct live_sample state;
    for (state.world.ambience.count = 0; !state.world.ambience.count; host_frame(&host, 0))
        REQUIRE_OK(live_sample(host.live, &state, &error), error);
    struct dump dump;
    REQUIRE_OK(live_dump(host.live, &dump, &error), error);
    ck_assert_int_gt(dump.total, 0);
    host_finish(&host);
    require_replay(&host);
    host_release(&host);
}

/* A client that joins late. */
struct joiner {
    struct pool pool;
    struct world_state shown;
    const struct live_sample *state;
    const struct live_frame *frame;
};

static void obey_state(void *context) {
    struct joiner *joiner = context;
    joiner->shown = (struct world_state){.pool = &joiner->pool};
    for (size_t i = 0; i < joiner->state->world.entities.count; i++) {
        const struct entity_sample *entity = &joiner->state->world.entities.items[i];
        world_state_apply_cue(&joiner->shown, &(struct cue){.kind = CUE_SPAWN,
                                                            .actor = entity->name,
                                                            .at = SOME_POINT(entity->fields.at),
                                                            .parent = entity->fields.parent});
        for (size_t k = 0; k < entity->clips.count; k++)
            world_state_apply_cue(&joiner->shown, &entity->clips.items[k]);
        if (entity->move)
            world_state_apply_cue(&joiner->shown, entity->move);
    }
}

static void obey_frame(void *context) {
    struct joiner *joiner = context;
    for (size_t i = 0; i < joiner->frame->cues.count; i++)
        if (joiner->frame->cues.items[i].kind == RECORD_CUE)
            world_state_apply_cue(&joiner->shown, joiner->frame->cues.items[i].cue);
}

static void require_recorded(struct joiner *joiner, struct log_reader *reader, int64_t tick) {
    struct recorded_world recorded;
    struct error error;
    REQUIRE_OK(recorded_world_load(reader, WORLD_SHOWN, tick - 1, &recorded, &error), error);
    ck_assert_uint_eq(joiner->state->world.entities.count, recorded.sample.entities.count);
    ck_assert_uint_eq(joiner->state->world.doors.count, recorded.sample.doors.count);
    for (size_t i = 0; i < recorded.sample.entities.count; i++) {
        const struct entity_sample *expected = &recorded.sample.entities.items[i];
        const struct entity_sample *entity = &joiner->state->world.entities.items[i];
        struct point at;
        ck_assert_str_eq(entity->name, expected->name);
        ck_assert_uint_eq(entity->clips.count, expected->clips.count);
        ck_assert_uint_eq(entity->vars.count, expected->vars.count);
        ck_assert_int_eq(entity->fields.facing, expected->fields.facing);
        ck_assert(world_state_locate(&joiner->shown, entity->name, recorded.sample.at_us, &at));
        REQUIRE(abs(at.x - expected->fields.at.x) + abs(at.z - expected->fields.at.z) <= 4,
                "%s is astray at tick %d", entity->name, (int)tick);
    }
    recorded_world_release(&recorded);
}

TEST(the_state_and_then_the_cues_give_the_world_as_shown) {
    struct host first;
    struct host host;
    struct live_sample state;
    struct error error;
    host_start(&first, busy_scenario, (struct live_def){.lock_step = true});
    while (!first.frame.ended)
        host_frame(&first, SECOND_US);
    host_finish(&first);
    struct log_reader *reader = sessions_open(&first.log);
    struct joiner joiner = {.state = &state, .frame = &host.frame};
    host_start(&host, busy_scenario, (struct live_def){.lock_step = true});
    host_frame(&host, 0);
    REQUIRE_OK(live_sample(host.live, &state, &error), error);
    for (int64_t tick = 21; tick < 700; tick += 21) {
        REQUIRE_OK(pool_run(&joiner.pool, obey_state, &joiner, &error), error);
        ck_assert_int_eq(state.seq, host.seq);
        host_frame(&host, 700000);
        REQUIRE_OK(pool_run(&joiner.pool, obey_frame, &joiner, &error), error);
        REQUIRE_OK(live_sample(host.live, &state, &error), error);
        require_recorded(&joiner, reader, tick);
        pool_release(&joiner.pool);
    }
    host_finish(&host);
    log_reader_destroy(reader);
    host_release(&host);
    host_release(&first);
}

enum { SENDERS = 3, EACH_SENDS = 100 };

static void *send_counts(void *live) {
    for (int i = 0; i < EACH_SENDS; i++, nap(1000))
        send_text(live, count_one, 0);
    return NULL;
}

TEST_EACH(several_senders_and_a_wild_clock_replay_exactly, 6) {
    struct host host;
    struct random random = {.key = (uint64_t)index};
    pthread_t senders[SENDERS];
    host_start(&host, yard, (struct live_def){0});
    for (size_t i = 0; i < SENDERS; i++)
        ck_assert_int_eq(pthread_create(&senders[i], NULL, send_counts, host.live), 0);
    struct live_receipt receipt = {0};
    for (int answered = 0; answered < SENDERS * EACH_SENDS; run_wild_frame(&host, &random)) {
        for (int64_t last = receipt.input; live_take_receipt(host.live, &receipt); answered++) {
            REQUIRE(!receipt.error.status && receipt.input > last, "a wrong receipt");
            last = receipt.input;
        }
    }
    for (size_t i = 0; i < SENDERS; i++)
        pthread_join(senders[i], NULL);
    for (live_stop(host.live); !host.frame.ended;)
        host_frame(&host, 0);
    ck_assert_int_eq(sampled_entity(&host, "ann").vars.items[0].value.number,
                     (int64_t)SENDERS * EACH_SENDS * FIXED_ONE);
    host_finish(&host);
    require_replay(&host);
    host_release(&host);
}

TEST(one_late_frame_is_a_freeze_and_those_that_follow_it_are_not) {
    struct host host;
    struct input_history past;
    struct error error;
    host_start(&host,
               scratch_printf("%sstalls: [{at: 0.1, for: 0.4}]\n"
                              "script: [{at: 0.1, route: ann, to: [9, 0]}]\n",
                              yard),
               (struct live_def){.paused = true});
    host_step(&host, 30); /* through a stall, too */
    live_pause(host.live, false);
    for (int i = 0; i < 14; i++)
        host_frame(&host, i < 10 ? 16667 : 300000);
    do /* until the simulation has caught up */
        send_text(host.live, count_one, 0);
    while (await_receipt(&host, 1000).tick < host.frame.tick - 20);
    host_finish(&host);
    struct log_reader *reader = sessions_open(&host.log);
    REQUIRE_OK(input_history_load(reader, INT64_MAX, &past, &error), error);
    ck_assert_uint_eq(past.freezes.count, 1);
    ck_assert_int_eq(past.arrivals.items[0].at_us, 500000);
    ck_assert_int_eq(past.inputs.items[0].origin, ORIGIN_RENDERER); /* the stall's resync */
    ck_assert_int_lt(past.inputs.items[0].tick, 30);
    require_replay(&host);
    input_history_release(&past);
    log_reader_destroy(reader);
    host_release(&host);
}

/* Prints a line for each acknowledgement, until it is killed. */
static int serve_until_killed(const char *const *arguments) {
    struct store *store = NULL;
    struct host host;
    struct error error;
    struct random random = {.key = strtoull(arguments[0], NULL, 10)};
    REQUIRE_OK(store_open(scratch_path("troupe.db"), STORE_CREATE, &store, &error), error);
    host_start(&host, yard, (struct live_def){.session.store = store});
    for (struct live_receipt receipt; !host.frame.ended; run_wild_frame(&host, &random)) {
        send_text(host.live, count_one, 0);
        while (live_take_receipt(host.live, &receipt))
            dprintf(STDOUT_FILENO, "%d,%d\n", (int)receipt.input, (int)receipt.tick);
    }
    return 1;
}

static void resume(void) {
    struct store *store = NULL;
    struct log_reader *reader = NULL;
    struct save save;
    struct bytes file = {0};
    struct host host;
    struct error error;
    REQUIRE_OK(store_open(scratch_path("troupe.db"), STORE_READ, &store, &error), error);
    REQUIRE_OK(store_open_log(store, 1, &reader, &error), error);
    REQUIRE_OK(save_from_recording(reader, SAVE_AT_END, &(struct session_def){0}, &save, &error),
               error);
    REQUIRE_OK(save_encode(&save, &file, &error), error);
    host_load(&host, bytes_span(&file), NULL, (struct live_def){.paused = true});
    host_frame(&host, 0);
    ck_assert_int_eq(host.frame.tick, save.snapshot.ticks);
    send_text(host.live, count_one, 0);
    host_step(&host, 20);
    struct live_receipt receipt = await_receipt(&host, 0);
    ck_assert_int_eq(receipt.tick, save.snapshot.ticks);
    ck_assert_int_ge(receipt.input, 1); /* resyncs that the crash cut off come first */
    host_finish(&host);
    require_replay(&host);
    host_release(&host);
    bytes_release(&file);
    save_release(&save);
    log_reader_destroy(reader);
    store_close(store);
}

TEST_EACH(what_was_acknowledged_survives_a_kill_and_can_be_resumed, 6) {
    struct random random = {.key = (uint64_t)index};
    struct process child =
        program_fork(serve_until_killed, (const char *const[]){scratch_printf("%d", index), NULL});
    program_await_output(&child, "\n");
    nap(random_between(&random, 0, 400000));
    kill(child.pid, SIGKILL);
    child = program_wait(child);
    REQUIRE_EXIT(child, 128 + SIGKILL);
    const char *stored = sessions_sql("SELECT number, tick FROM (SELECT row_number() OVER (ORDER "
                                      "BY tick, origin) AS number, * FROM inputs) "
                                      "WHERE origin = 'client' ORDER BY 1");
    REQUIRE(!strncmp(scratch_printf("%s\n", stored), child.out, strlen(child.out)),
            "an acknowledged command is missing");
    ck_assert_str_eq(sessions_sql("SELECT status FROM sessions"), "interrupted");
    ck_assert_str_eq(program_shell("ls | grep -c live- || true").out, "0\n");
    struct process replay = TROUPE("replay", "1", "--json");
    REQUIRE_EXIT(replay, STATUS_DAMAGED);
    ck_assert(!json_is_object(json_object_get(sessions_json(replay), "divergence")));
    resume();
}

TEST(a_locked_database_holds_up_no_acknowledgement) {
    struct store *store = NULL;
    sqlite3 *other = NULL;
    struct host host;
    struct error error;
    REQUIRE_OK(store_open(scratch_path("troupe.db"), STORE_CREATE, &store, &error), error);
    host_start(&host, yard, (struct live_def){.session.store = store});
    ck_assert_int_eq(live_about(host.live)->session, 1);
    ck_assert_int_eq(sqlite3_open(scratch_path("troupe.db"), &other), SQLITE_OK);
    sqlite3_busy_timeout(other, 60000);
    ck_assert_int_eq(sqlite3_exec(other, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    int sent = 0;
    for (int64_t until_us = clock_now_us() + 600000; clock_now_us() < until_us; sent++) {
        send_text(host.live, count_one, 0);
        ck_assert_int_eq(await_receipt(&host, 5000).error.status, STATUS_OK);
    }
    ck_assert_str_eq(sessions_sql("SELECT status, (SELECT count(*) FROM inputs) FROM sessions"),
                     "running,0");
    sqlite3_close(other);
    host_finish(&host);
    store_close(store);
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM inputs WHERE origin = 'client'"),
                     scratch_printf("%d", sent));
    host_release(&host);
}

TEST(a_playback_takes_no_commands_and_a_dump_does_not_disturb_it) {
    struct host first;
    struct host host;
    struct dump dump;
    struct error error;
    int64_t totals[2];
    struct log_reader *reader = NULL;
    for (int i = 0; i < 2; i++) {
        struct host *it = i ? &host : &first;
        reader = i ? sessions_open(&first.log) : NULL;
        host_start(it, busy_scenario,
                   (struct live_def){.lock_step = true, .paused = true, .recording = reader});
        host_step(it, 100);
        REQUIRE_OK(live_dump(it->live, &dump, &error), error);
        totals[i] = dump.total;
        ck_assert_int_eq(live_send(it->live, "0", 1, 0, &error), i ? STATUS_BAD_INPUT : STATUS_OK);
        for (live_pause(it->live, false); !it->frame.ended;)
            host_frame(it, SECOND_US);
        host_finish(it);
    }
    ck_assert_int_gt(totals[0], 0);
    ck_assert_int_eq(totals[0], totals[1]);
    require_same_cues(&first, &host);
    log_reader_destroy(reader);
    host_release(&first);
    host_release(&host);
}

TEST(the_decider_keeps_nothing_of_a_step_that_is_done) {
    struct content *content = sessions_compile(yard);
    struct session_def def = {.content = content};
    struct sim_driver sim_driver;
    struct error error;
    size_t early_bytes = 0;
    REQUIRE_OK(sim_driver_start(&sim_driver, &def, &error), error);
    for (int tick = 0; tick < 300; tick++) {
        REQUIRE_OK(sim_driver_offer_command(&sim_driver, count_one, &error), error);
        REQUIRE_OK(sim_driver_tick(&sim_driver, &error), error);
        early_bytes = tick == 10 ? sim_driver.pool.live_bytes : early_bytes;
    }
    ck_assert_uint_eq(sim_driver.pool.live_bytes, early_bytes);
    sim_driver_release(&sim_driver);
    content_destroy(content);
}

TEST(an_outcome_can_be_held_until_its_receipt_is_taken) {
    struct host host;
    host_start(&host, yard, (struct live_def){.lock_step = true, .receipts_first = true});
    send_text(host.live, count_one, 0);
    for (int frame = 0; frame < 10; frame++)
        host_frame(&host, 20000);
    ck_assert(!strstr(bytes_text(&host.cues[0]), "\"command\":1"));
    ck_assert_int_eq(await_receipt(&host, 0).input, 1);
    host_frame(&host, 0);
    REQUIRE_CONTAINS(bytes_text(&host.cues[0]), "\"command\":1");
    host_finish(&host);
    host_release(&host);
}

TEST(a_change_to_what_is_not_a_list_is_refused) {
    static const char *const commands[] = {"{\"set\": \"ann\", \"append\": {\"count\": 1}}",
                                           "{\"set\": \"ann\", \"take\": {\"count\": 1}}",
                                           "{\"set\": \"ann\", \"vars\": {\"count\": []}}",
                                           "{\"set\": \"ann\", \"append\": {\"count\": 1}}"};
    struct host host;
    host_start(&host, yard, (struct live_def){.lock_step = true, .paused = true});
    host_step(&host, 1);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        send_text(host.live, commands[i], i);
    host_step(&host, 1);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct live_receipt receipt = await_receipt(&host, 0);
        ck_assert_int_eq(receipt.error.status, receipt.ticket < 2 ? STATUS_BAD_INPUT : STATUS_OK);
    }
    host_finish(&host);
    require_replay(&host);
    host_release(&host);
}
