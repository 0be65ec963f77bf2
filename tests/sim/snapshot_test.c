/* A restored simulation cannot be told from one that was never stopped. */
#include "content/inputs.h"
#include "runtime/sessions.h"
#include "sim/stepper.h"

#include <inttypes.h>

/* Runs one simulation without a stop, and beside it one of `recorded` that is restored from its
 * own snapshot before every tick. Their records and snapshots must have the same bytes. */
static void require_unbroken(const struct content *content, const struct content *recorded,
                             int64_t ticks) {
    struct stepper plain = stepper_start(content, content->seed);
    struct stepper restored = stepper_start(recorded, content->seed);
    struct error error;
    for (int64_t tick = 0; tick < ticks; tick++) {
        struct span wanted = stepper_save(&plain);
        REQUIRE(span_equal(wanted, stepper_save(&restored)), "snapshots differ at %" PRId64, tick);
        REQUIRE(!stepper_restore(&restored, wanted, &error), "at %" PRId64 ": %s", tick,
                error.message);
        REQUIRE(span_equal(wanted, stepper_save(&restored)), "a restore changes %" PRId64, tick);
        stepper_run_to(&plain, tick + 1);
        stepper_run_to(&restored, tick + 1);
        struct bytes first = sessions_without_watching(bytes_span(&plain.log));
        struct bytes second = sessions_without_watching(bytes_span(&restored.log));
        REQUIRE(span_equal(bytes_span(&first), bytes_span(&second)),
                "the records of tick %" PRId64 " differ", tick);
        bytes_release(&first);
        bytes_release(&second);
    }
    stepper_release(&plain);
    stepper_release(&restored);
}

static void require_text_unbroken(const char *text) {
    struct content *content = sessions_compile(text);
    require_unbroken(content, content, session_ticks_for(content, content->duration_us).value);
    content_destroy(content);
}

static const struct {
    const char *path;
    int64_t seconds;
} examples[] = {
    {"plaza.yaml", 20},         {"townhouse.yaml", 20},       {"wrong-channel.yaml", 30},
    {"host/watch.yaml", 20},    {"starter/game.yaml", 30},    {"household/household.yaml", 60},
    {"runner/runner.yaml", 36}, {"stealth/stealth.yaml", 20}, {"tavern/tavern.yaml", 100},
};

/* The second simulation has the scenario as a recording holds it, with no path of this machine. */
TEST_EACH(each_example_writes_the_same_records_when_restored_at_every_tick, COUNT_OF(examples)) {
    struct content *content = stepper_load_example(examples[index].path);
    struct content *recorded = NULL;
    struct bytes level = {0};
    struct error error;
    level_encode(content->level, &level);
    REQUIRE_OK(content_restore_sources(content->sources.items, content->sources.count,
                                       bytes_span(&level), &recorded, &error),
               error);
    require_unbroken(content, recorded, examples[index].seconds * content->tick_rate);
    bytes_release(&level);
    content_destroy(recorded);
    content_destroy(content);
}

TEST_EACH(so_does_a_random_scenario, 30) {
    struct content *content = stepper_load_random((uint64_t)index);
    require_unbroken(content, content, session_ticks_for(content, content->duration_us).value);
    content_destroy(content);
}

static size_t count_records(struct span records, enum record_kind kind) {
    size_t count = 0;
    for (struct record record; !record_take(&records, &record);)
        count += record.kind == kind;
    return count;
}

static const char crowd[] = "troupe: 1\n"
                            "duration: 20\n"
                            "actors: {ant: {at: [0, 0], count: 60, does: fidget}}\n"
                            "interactions: {fidget: {roles: [a], steps: [{wait: a, for: 0.1}]}}\n";

TEST_EACH(a_whole_log_is_the_same_with_its_keyframes_in_the_same_places, 2) {
    struct content *content = sessions_compile(index ? crowd : busy_scenario);
    struct bytes logs[2];
    for (int64_t every = 0; every < 2; every++) {
        struct bytes log = sessions_record(
            content, (struct session_def){.mode = SESSION_SINGLE, .restore_every = every});
        logs[every] = sessions_decompress(&log);
        bytes_release(&log);
    }
    ck_assert(!index || count_records(bytes_span(&logs[0]), RECORD_KEYFRAME) > 1);
    ck_assert(span_equal(bytes_span(&logs[0]), bytes_span(&logs[1])));
    bytes_release(&logs[0]);
    bytes_release(&logs[1]);
    content_destroy(content);
}

/* Such names give rows of different tables one `key_hash`. */
static const char short_names[] =
    "troupe: 1\n"
    "duration: 3\n"
    "actors: {w: {count: 9, does: wander, vars: {n: 1}}}\n"
    "interactions: {wander: {roles: [a], steps: [{route: a, to: random, within: 2}]}}\n";

TEST(rows_of_entities_with_short_and_similar_names_are_kept_apart) {
    require_text_unbroken(short_names);
}

TEST(a_role_that_a_clip_event_spawns_in_a_loop_and_a_step_only_mentions_is_restored) {
    require_text_unbroken(
        "troupe: 1\n"
        "duration: 5\n"
        "clips: {toss: {length: 1, events: {throw: 0.5}}}\n"
        "actors: {ann: {at: [0, 0]}, bob: {at: [3, 0]}}\n"
        "objects: {ball: {at: [1, 1]}}\n"
        "script:\n"
        "  - {at: 0, repeat: 3, steps: [\n"
        "      {play: {ann: toss}, events: {throw: [{spawn: shot, like: ball}]}},\n"
        "      {turn: bob, to: shot}]}\n");
}

/* Ann's arms are busy for two interactions, in the opposite order to that of their rows. The one
 * that comes first decides whether her head is kept free for `first`. */
TEST(turns_on_an_entity_with_two_busy_parts_are_taken_in_the_same_order) {
    require_text_unbroken(
        "troupe: 1\n"
        "duration: 8\n"
        "actors: {ann: {at: [0, 0], parts: [left, right, head]}, bob: {}, cid: {}}\n"
        "interactions:\n"
        "  first: {if_busy: interleave, steps: [{wait: bob, for: 0.5},\n"
        "          {wait: ann.left, for: 3, after: bob}, {wait: ann, for: 1}]}\n"
        "  second: {if_busy: interleave, steps: [{wait: ann.right, for: 3}]}\n"
        "  third: {if_busy: interleave, steps: [{wait: cid, for: 0.2},\n"
        "          {wait: ann.head, for: 4, after: cid}]}\n"
        "script: [{at: 0, do: first}, {at: 0.1, do: second}, {at: 1, do: third}]\n");
}

TEST(before_the_first_tick_a_snapshot_is_empty_and_gives_a_fresh_simulation) {
    struct content *content = sessions_compile(busy_scenario);
    struct stepper fresh = stepper_start(content, 1);
    struct stepper used = stepper_start(content, 1);
    struct error error;
    ck_assert_uint_eq(stepper_save(&fresh).size, 0);
    stepper_run_to(&used, 50);
    REQUIRE_OK(stepper_restore(&used, (struct span){0}, &error), error);
    stepper_run_to(&fresh, 1);
    stepper_run_to(&used, 1);
    ck_assert(span_equal(bytes_span(&fresh.log), bytes_span(&used.log)));
    stepper_release(&fresh);
    stepper_release(&used);
    content_destroy(content);
}

static const char pair[] = "troupe: 1\n"
                           "actors: {ann: {at: [0, 0]}, bob: {at: [5, 0]}}\n"
                           "interactions: {nap: {roles: [a], steps: [{wait: a, for: 5}]}}\n"
                           "script:\n"
                           "  - {at: 1, do: nap, with: {a: ann}}\n"
                           "  - {at: 2, do: nap, with: {a: ann}}\n"
                           "  - {at: 20, steer: bob, velocity: [0, 1]}\n";

TEST(a_snapshot_has_a_first_record_for_each_running_interaction) {
    struct content *content = sessions_compile(pair);
    struct stepper stepper = stepper_start(content, 1);
    struct arena arena = {.pool = &content->pool};
    struct error error;
    int64_t count = 0;
    stepper_run_to(&stepper, 3 * content->tick_rate);
    struct span snapshot = stepper_save(&stepper);
    for (struct record record; !record_take(&snapshot, &record);) {
        struct interaction_update update;
        if (record.kind != RECORD_INTERACTION)
            continue;
        REQUIRE_OK(record_get(&record, &arena, &update, &error), error);
        ck_assert_int_eq(update.id, ++count);
        ck_assert(text_equal(update.name, "nap") && text_equal(update.actor, "ann"));
        ck_assert_int_eq(update.asked_us, count * SECOND_US);
        ck_assert(update.asked_by.kind == ASKER_SCRIPT && update.asked_by.line == 4 + count);
        ck_assert(update.start_us.set == (count == 1));
    }
    ck_assert_int_eq(count, 2);
    stepper_release(&stepper);
    content_destroy(content);
}

static void list_name(void *context, const char *name) {
    bytes_append_text(context, name);
}

TEST(a_snapshot_keeps_which_actors_a_client_is_steering) {
    struct content *content = sessions_compile(pair);
    struct stepper stepper = stepper_start(content, 1);
    struct bytes names = {0};
    struct error error;
    stepper_run_to(&stepper, 21 * content->tick_rate);
    REQUIRE_OK(stepper_try_tick(&stepper, "{\"steer\":\"ann\",\"velocity\":[1,0]}", &error), error);
    REQUIRE_OK(stepper_restore(&stepper, stepper_save(&stepper), &error), error);
    sim_visit_steered(stepper.sim, list_name, &names);
    ck_assert_str_eq(bytes_text(&names), "ann");
    bytes_release(&names);
    stepper_release(&stepper);
    content_destroy(content);
}

TEST(a_step_from_a_file_of_inputs_gives_the_snapshot_that_it_does_when_replayed) {
    struct content *content = sessions_compile(pair);
    struct stepper replayed = stepper_start(content, 1);
    struct stepper read = stepper_start(content, 1);
    const char *path =
        scratch_write("inputs.jsonl", "\n{\"at\": 0, \"wait\": \"bob\", \"for\": 9}");
    struct inputs inputs;
    struct pool pool = {0};
    struct bytes feed = {0};
    struct error error;
    REQUIRE_OK(inputs_load(content, path, &pool, &inputs, &error), error);
    struct sim_tick tick = {.inputs =
                                &(struct sim_input){inputs.commands.items, ORIGIN_CLIENT, false},
                            .input_count = 1,
                            .log = &read.log,
                            .feed = &feed};
    REQUIRE_OK(sim_tick(read.sim, &tick, &error), error);
    REQUIRE_OK(stepper_try_tick(&replayed, inputs.commands.items[0].json, &error), error);
    ck_assert_uint_eq(count_records(stepper_save(&read), RECORD_INTERACTION), 1);
    ck_assert(span_equal(stepper_save(&read), stepper_save(&replayed)));
    stepper_release(&replayed);
    stepper_release(&read);
    bytes_release(&feed);
    pool_release(&pool);
    content_destroy(content);
}
