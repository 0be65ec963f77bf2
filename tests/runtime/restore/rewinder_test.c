/* A rewinder that is rewound at random, against session_run from tick 0. */
#include "runtime/restore/rewinder.h"

#include "apps/player/player.h"
#include "runtime/sessions.h"
#include "sim/stepper.h"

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

struct voyage {
    struct rewinder rewinder;
    struct player *player;
    struct random random;
    struct pool pool;
    struct command commands[MOST_INPUTS];
    struct stall stalls[MOST_INPUTS];
    size_t command_count, stall_count;
    int64_t resyncs;
};

enum { TAVERN, STEALTH, BUSY, YARD, RANDOM = 6, SCENARIOS = 10 };

static struct content *load(int index) {
    int which = index % SCENARIOS;
    if (which >= RANDOM)
        return stepper_load_random((uint64_t)index);
    if (which >= BUSY)
        return sessions_compile(which == BUSY ? busy_scenario : yard);
    return stepper_load_example(which == TAVERN ? "tavern/tavern.yaml" : "stealth/stealth.yaml");
}

static void give_inputs(struct voyage *voyage) {
    struct rewinder *rewinder = &voyage->rewinder;
    struct player_moment moment = {.seed = rewinder->def.seed};
    struct error error;
    for (uint64_t left = random_below(&voyage->random, 3); left; left--) {
        struct command *command = &voyage->commands[voyage->command_count++];
        REQUIRE_OK(
            player_draw(voyage->player, &voyage->random, moment, &voyage->pool, command, &error),
            error);
        ck_assert_ptr_nonnull(command->json);
        command->at_us = rewinder_now_us(rewinder);
        REQUIRE_OK(rewinder_give(rewinder, *command, &error), error);
    }
    if (random_below(&voyage->random, 4))
        return;
    struct stall *stall = &voyage->stalls[voyage->stall_count++];
    stall->at_us = rewinder_now_us(rewinder);
    stall->for_us = random_between(&voyage->random, 1, 3000) * 1000;
    stall->render = random_below(&voyage->random, 2);
    REQUIRE_OK(rewinder_stall(rewinder, *stall, &error), error);
}

/* Some legs are short, so that snapshots fall between a resync's request and its answer. */
static void run_leg(struct voyage *voyage) {
    struct rewinder *rewinder = &voyage->rewinder;
    give_inputs(voyage);
    for (int64_t left = random_between(&voyage->random, 1, MOST_LEG_TICKS);
         left && !rewinder->has_failed; left--) {
        rewinder_tick(rewinder);
        if (rewinder->run.render_driver.feedback.size) {
            voyage->resyncs++;
            left = 1 + left % FEEDBACK_TICKS;
        }
    }
}

/* Goes somewhere else, perhaps in another session, and comes back, perhaps at once. */
static void make_detour(struct voyage *voyage) {
    struct rewinder *rewinder = &voyage->rewinder;
    size_t commands = voyage->command_count;
    size_t stalls = voyage->stall_count;
    uint64_t seed = rewinder->def.seed;
    struct bytes state = {0};
    struct error error;
    REQUIRE_OK(rewinder_save(rewinder, &state, &error), error);
    if (!random_below(&voyage->random, 4))
        REQUIRE_OK(rewinder_rewind(rewinder, seed + 1, (struct span){0}, &error), error);
    if (random_below(&voyage->random, 4))
        run_leg(voyage);
    REQUIRE_OK(rewinder_rewind(rewinder, seed, bytes_span(&state), &error), error);
    voyage->command_count = commands;
    voyage->stall_count = stalls;
    bytes_release(&state);
}

static void require_same_session(struct voyage *voyage, struct session_def def) {
    struct rewinder *rewinder = &voyage->rewinder;
    struct session_result result;
    struct error error;
    struct end end = rewinder->run.end;
    def.inputs = (struct commands){voyage->commands, voyage->command_count};
    def.stalls = (struct stalls){voyage->stalls, voyage->stall_count};
    if (def.ticks.set)
        def.ticks.value = end.ticks + rewinder->has_failed;
    if (!rewinder->has_failed)
        rewinder_finish(rewinder);
    enum status status = session_run(&def, &result, &error);
    ck_assert_int_eq(result.ticks, end.ticks);
    ck_assert_uint_eq(result.hash, end.hash);
    ck_assert_int_eq(status != STATUS_OK, rewinder->has_failed || rewinder->has_mistake);
}

/* A steered actor would never be idle. */
static void run_until_idle(struct voyage *voyage) {
    static const char *const stops[] = {"{\"steer\":\"ann\",\"velocity\":[0,0]}",
                                        "{\"steer\":\"bob\",\"velocity\":[0,0]}",
                                        "{\"steer\":\"soak_extra\",\"velocity\":[0,0]}"};
    struct rewinder *rewinder = &voyage->rewinder;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct command *command = &voyage->commands[voyage->command_count++];
        REQUIRE_OK(content_restore_command(rewinder->def.content, stops[i], &voyage->pool, command,
                                           &error),
                   error);
        command->at_us = rewinder_now_us(rewinder);
        REQUIRE_OK(rewinder_give(rewinder, *command, &error), error);
    }
    while (!rewinder->has_overrun && !rewinder->has_failed)
        rewinder_tick(rewinder);
}

TEST_EACH(a_rewound_session_is_the_one_that_runs_from_the_start, 30) {
    struct content *content = load(index);
    struct session_def def = {.content = content,
                              .seed = (uint64_t)index,
                              .ticks = session_ticks_for(content, content->duration_us),
                              .mode = SESSION_SINGLE};
    struct voyage voyage = {.random = random_stream((uint64_t)index, "rewinder", "test")};
    struct error error;
    def.ticks.set |= index % SCENARIOS >= RANDOM;
    REQUIRE_OK(rewinder_start(&voyage.rewinder, &def, &error), error);
    REQUIRE_OK(player_create(content, &voyage.player, &error), error);
    for (int leg = 0; leg < LEGS && !voyage.rewinder.has_failed; leg++) {
        make_detour(&voyage);
        run_leg(&voyage);
    }
    if (!def.ticks.set) {
        run_until_idle(&voyage);
        ck_assert_int_gt(voyage.resyncs, 0);
    }
    require_same_session(&voyage, def);
    rewinder_release(&voyage.rewinder);
    player_destroy(voyage.player);
    pool_release(&voyage.pool);
    content_destroy(content);
}
