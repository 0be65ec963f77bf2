/* Variables that change by themselves, in a session: each rule with values worked by hand. */
#include "runtime/sessions.h"
#include "sim/state/state.h"
#include "state/recorded_world.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "clips: {pull: {length: 3, interruptible: true, events: {click: 2}}}\n"
    "actors: {ann: {vars: {v: {value: 10, rate: 2, min: 0, max: 30, levels: [15.5, 0]}}}}\n";

#define SETS                                                                                       \
    "SELECT sim_ms, detail ->> '$.vars[0].value', detail ->> '$.vars[0].trend.rate' FROM ops "     \
    "WHERE kind = 'vars'"

static const struct rule rules[] = {
    {"a set keeps what it leaves out",
     "script: [{at: 1, set: ann, add: {v: 1}}, {at: 2, set: ann, vars: {v: {rate: -0.5}}},\n"
     "  {at: 4, set: ann, vars: {v: 99}}, {at: 5, set: ann, vars: {v: {max: 7}}},\n"
     "  {at: 6, set: ann, vars: {v: done}}]",
     {SETS, "1000 13 2; 2000 15 -0.5; 4000 30 -0.5; 5000 7 -0.5; 6000 done null"}},
    {"it rests at a bound without running up a debt",
     "script: [{at: 20, set: ann, vars: {v: {rate: -1}}}, {at: 21, set: ann, add: {v: 0}}]",
     {SETS, "20000 30 -1; 21000 29 -1"}},
    {"a handler's set is worked out at its event",
     "script: [{play: {ann: pull}, events: {click: [{set: ann, vars: {v: {rate: 1}}}]}}]",
     {SETS, "2000 14 1"}},
    {"a withdrawn set leaves a renderer that showed it with the trend",
     "script: [{play: {ann: pull}, events: {click: [{set: ann, vars: {w: 1}}]}},\n"
     "  {at: 0.5, set: ann, vars: {w: {value: 4, rate: 1}}, now: true}, {at: 1, cancel: ann}, {at: "
     "4, ui: end}]\n"
     "stalls: [{at: 1, for: 2}]",
     {"SELECT detail ->> '$.restores[0].vars[0].value' FROM ops WHERE kind = 'stop'", "4.5"}},
    {"a copy starts from when it is spawned",
     "script: [{at: 3, spawn: bob, like: ann}, {at: 4, set: bob, add: {v: 0}}]",
     {SETS, "4000 12 2"}},
    {"a level still to come keeps no session running", "", {"SELECT ticks FROM sessions", "1"}},
};

TEST_EACH(variables_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(variables_survive_a_restore_at_every_tick, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

static enum status note_crossing(void *context, struct sim *sim, const struct hook_call *call,
                                 struct error *error) {
    (void)error;
    bytes_printf(context, "%d %s %d; ", (int)sim->now_us, call->rising ? "up" : "down",
                 (int)call->level);
    return STATUS_OK;
}

/* 10 + 2 * 2.75 = 15.5. At 4 s it is 18, then 0, then 20; and 20 - 3 * 1.5 = 15.5. */
TEST(each_level_is_crossed_once_at_its_exact_time) {
    struct content *content =
        sessions_compile(scratch_printf("troupe: 1\n%sscript: [{set: ann, add: {v: -99}}, {set: "
                                        "ann, vars: {v: {value: 20, rate: -3}}}]",
                                        setting));
    struct bytes told = {0};
    struct bytes records = {0};
    struct bytes feed = {0};
    struct sim *sim = NULL;
    struct error error;
    struct sim_def def = {.content = content, .hooks = {1 << HOOK_CROSS, note_crossing, &told}};
    const struct sim_input inputs[] = {{&content->script.items[0], ORIGIN_SCRIPT, false},
                                       {&content->script.items[1], ORIGIN_SCRIPT, false}};
    REQUIRE_OK(sim_create(&def, &sim, &error), error);
    for (int i = 0; i < 200; i++) {
        struct sim_tick tick = {
            .inputs = inputs, .input_count = i == 40 ? 2 : 0, .log = &records, .feed = &feed};
        REQUIRE_OK(sim_tick(sim, &tick, &error), error);
    }
    ck_assert_str_eq(bytes_text(&told), "2750000 up 15500; 4000000 down 15500; 4000000 down 0; "
                                        "4000000 up 15500; 5500000 down 15500; 10666667 down 0; ");
    sim_destroy(sim);
    bytes_release(&told);
    bytes_release(&records);
    bytes_release(&feed);
    content_destroy(content);
}

/* Tick 39 ends at 4 s: 10 + 2 * 3 - 0.25. */
TEST_EACH(both_views_have_the_value_of_their_moment, 2) {
    struct take *take = take_run(scratch_printf(
        "%sduration: 5\nscript: [{at: 3, set: ann, vars: {v: {rate: -0.25}}}]", setting));
    struct log_reader *reader = take_open_log(take);
    struct recorded_world world;
    struct error error;
    REQUIRE_OK(recorded_world_load(reader, index ? WORLD_SHOWN : WORLD_DECIDED, 39, &world, &error),
               error);
    ck_assert_int_eq(world.sample.entities.items[0].vars.items[0].value.number, 15750);
    recorded_world_release(&world);
    log_reader_destroy(reader);
    take_destroy(take);
}
