/* A stepper that is rewound at random, against session_run from tick 0. */
#include "runtime/restore/stepper.h"

#include "apps/import/import.h"
#include "apps/player/player.h"
#include "runtime/sessions.h"

enum { LEGS = 24, MOST_LEG_TICKS = 40, MOST_INPUTS = 4 * LEGS };

/* It has no duration. A stall of its renderer soon makes a resync. */
static const char yard[] =
    "troupe: 1\ncatch_up: {resync_after: 0.2}\navoidance: true\n"
    "level: {text: \"##########\\n#...#....#\\n#...+....#\\n#...#....#\\n#........#\\n"
    "##########\\n\"}\n"
    "clips: {wave: {length: 1}}\nsounds: {oof: {noise: 6}}\n"
    "objects:\n  crate: {at: [6.5, 2.5], solid: [0.8, 1, 0.8]}\n"
    "  chest: {at: [2.5, 1.5], solid: [0.6, 1, 0.6]}\n"
    "actors:\n  ann: {at: [1.5, 3.5], reacts: {oof: greet}}\n  bob: {at: [8.5, 1.5]}\n"
    "interactions:\n"
    "  greet: {roles: [a, b], steps: [{route: a, to: b, near: 1}, {play: {a: wave}}]}\n"
    "stalls: [{at: 2, for: 1, thread: render}, {at: 5, for: 0.7}]\n";

struct journey {
    struct stepper stepper;
    struct player *player;
    struct random random;
    struct pool pool;
    struct command commands[MOST_INPUTS];
    struct stall stalls[MOST_INPUTS];
    size_t command_count, stall_count;
    int64_t resyncs;
};

static struct content *load(int index) {
    static const char *const examples[] = {"examples/tavern/tavern.yaml",
                                           "examples/stealth/stealth.yaml"};
    struct content *content = NULL;
    struct error error;
    if (index % 8 >= 2)
        return sessions_compile(index % 8 == 2 ? busy_scenario : yard);
    REQUIRE_OK(content_load(source_path(examples[index % 8]), &mesh_importer, &content, &error),
               error);
    return content;
}

static void give_inputs(struct journey *journey) {
    struct stepper *stepper = &journey->stepper;
    struct player_moment moment = {.seed = stepper->def.seed};
    struct error error;
    for (uint64_t left = random_below(&journey->random, 3); left; left--) {
        struct command *command = &journey->commands[journey->command_count++];
        REQUIRE_OK(
            player_draw(journey->player, &journey->random, moment, &journey->pool, command, &error),
            error);
        command->at_us = stepper_now_us(stepper);
        REQUIRE_OK(stepper_give(stepper, *command, &error), error);
    }
    if (random_below(&journey->random, 4))
        return;
    struct stall *stall = &journey->stalls[journey->stall_count++];
    stall->at_us = stepper_now_us(stepper);
    stall->for_us = random_between(&journey->random, 1, 3000) * 1000;
    stall->render = random_below(&journey->random, 2);
    REQUIRE_OK(stepper_stall(stepper, *stall, &error), error);
}

/* Some legs are short, so that snapshots fall between a resync's request and its answer. */
static void run_leg(struct journey *journey) {
    struct stepper *stepper = &journey->stepper;
    give_inputs(journey);
    for (int64_t left = random_between(&journey->random, 1, MOST_LEG_TICKS);
         left && !stepper->has_failed; left--) {
        stepper_tick(stepper);
        if (stepper->run.render_driver.feedback.size) {
            journey->resyncs++;
            left = 1 + left % FEEDBACK_TICKS;
        }
    }
}

/* Goes somewhere else, perhaps in another session, and comes back. */
static void make_detour(struct journey *journey) {
    struct stepper *stepper = &journey->stepper;
    size_t commands = journey->command_count;
    size_t stalls = journey->stall_count;
    uint64_t seed = stepper->def.seed;
    struct bytes state = {0};
    struct error error;
    REQUIRE_OK(stepper_save(stepper, &state, &error), error);
    if (!random_below(&journey->random, 4))
        REQUIRE_OK(stepper_rewind(stepper, seed + 1, (struct span){0}, &error), error);
    run_leg(journey);
    REQUIRE_OK(stepper_rewind(stepper, seed, bytes_span(&state), &error), error);
    journey->command_count = commands;
    journey->stall_count = stalls;
    bytes_release(&state);
}

static void require_same_session(struct journey *journey, struct session_def def) {
    struct stepper *stepper = &journey->stepper;
    struct session_result result;
    struct error error;
    struct end end = stepper->run.end;
    def.inputs = (struct commands){journey->commands, journey->command_count};
    def.stalls = (struct stalls){journey->stalls, journey->stall_count};
    if (def.ticks.set)
        def.ticks.value = end.ticks + stepper->has_failed;
    if (!stepper->has_failed)
        stepper_finish(stepper);
    enum status status = session_run(&def, &result, &error);
    ck_assert_int_eq(result.ticks, end.ticks);
    ck_assert_uint_eq(result.hash, end.hash);
    ck_assert_int_eq(status != STATUS_OK, stepper->has_failed || stepper->has_mistake);
}

/* A steered actor would never be idle. */
static void run_until_idle(struct journey *journey) {
    static const char *const stops[] = {"{\"steer\":\"ann\",\"velocity\":[0,0]}",
                                        "{\"steer\":\"bob\",\"velocity\":[0,0]}",
                                        "{\"steer\":\"soak_extra\",\"velocity\":[0,0]}"};
    struct stepper *stepper = &journey->stepper;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct command *command = &journey->commands[journey->command_count++];
        REQUIRE_OK(content_restore_command(stepper->def.content, stops[i], &journey->pool, command,
                                           &error),
                   error);
        command->at_us = stepper_now_us(stepper);
        REQUIRE_OK(stepper_give(stepper, *command, &error), error);
    }
    while (!stepper->has_overrun && !stepper->has_failed)
        stepper_tick(stepper);
}

TEST_EACH(a_rewound_session_is_the_one_that_runs_from_the_start, 16) {
    struct content *content = load(index);
    struct session_def def = {.content = content,
                              .seed = (uint64_t)index,
                              .ticks = session_ticks_for(content, content->duration_us),
                              .mode = SESSION_SINGLE};
    struct journey journey = {.random = random_stream((uint64_t)index, "stepper", "test")};
    struct error error;
    REQUIRE_OK(stepper_start(&journey.stepper, &def, &error), error);
    REQUIRE_OK(player_create(content, &journey.player, &error), error);
    for (int leg = 0; leg < LEGS && !journey.stepper.has_failed; leg++) {
        make_detour(&journey);
        run_leg(&journey);
    }
    if (!def.ticks.set) {
        run_until_idle(&journey);
        ck_assert_int_gt(journey.resyncs, 0);
    }
    require_same_session(&journey, def);
    stepper_release(&journey.stepper);
    player_destroy(journey.player);
    pool_release(&journey.pool);
    content_destroy(content);
}
