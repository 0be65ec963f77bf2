/* A restore checks every number that it reads. These sessions reach the limits of what a scenario
 * may say, so a bound that is too tight refuses one of their saves. */
#include "runtime/sessions.h"

#include <inttypes.h>

static const char setting[] =
    "troupe: 1\n"
    "tick_rate: 10\n"
    "listener: ann\n"
    "characters: {runner: {voice: {hold: 3600}, stride: 1000}}\n"
    "sounds: {drone: {max: 10000, volume: 400}}\n"
    "actors: {ann: {at: [-1000000, -1000000], character: runner, hum: drone}}\n";

static const char *const extremes[] = {
    "script: [{move: ann, to: [1000000, 1000000, 1000000], for: 0.5, arc: 1000000}]",
    "script: [{at: 0.1, wait: ann, for: 0.199999}, {at: 0.1, move: ann, to: [0, 0], for: "
    "0.000002}]",
    "script: [{route: ann, to: [1000000, 1000000], speed: 10000}, {at: 0.6, cancel: ann}]\n"
    "catch_up: {route_rate: 100}\n"
    "stalls: [{at: 0.1, for: 0.1, thread: render}]",

};

TEST_EACH(a_session_at_the_limits_loads_from_each_tick, COUNT_OF(extremes)) {
    scratch_write("game.yaml", scratch_printf("%s%s\n", setting, extremes[index]));
    json_t *whole = sessions_json(
        TROUPE("run", "game.yaml", "--duration", "1", "--no-db", "--log", "whole.trp", "--json"));
    for (int64_t tick = 0; tick < 5; tick++) {
        struct process save =
            TROUPE("save", "whole.trp", "--tick", scratch_printf("%" PRId64, tick), "-o", "a.save");
        REQUIRE_EXIT(save, 0);
        json_t *loaded = sessions_json(
            TROUPE("run", "--load", "a.save", "--duration", "1", "--no-db", "--json"));
        ck_assert(json_equal(sessions_at(whole, "hash"), sessions_at(loaded, "hash")));
    }
}

/* A rule's command waits for the next tick as text, in which these names mean a door and a part. */
TEST_EACH(a_command_on_an_ambiguous_name_is_refused_in_the_hook_that_gives_it, 2) {
    static const char scenario[] = "troupe: 1\n"
                                   "tick_rate: 10\n"
                                   "duration: 2\n"
                                   "rules: rules.lua\n"
                                   "on_error: skip\n"
                                   "level: {text: \"..#..\\n..+..\\n..#..\"}\n"
                                   "objects: {cup: {at: [0.5, 0.5], parts: [%s]}}\n";
    scratch_write("game.yaml", scratch_printf(scenario, "base"));
    scratch_write("edited.yaml", scratch_printf(scenario, "rim"));
    scratch_write("rules.lua",
                  scratch_printf("local name = '%s'\n"
                                 "function on_start()\n"
                                 "  command{spawn = name, like = 'cup'}\n"
                                 "  timer(nil, 'tidy', 1)\n"
                                 "end\n"
                                 "function on_timer() command{remove = entity(name)} end\n",
                                 index ? "cup.rim" : "door_1"));
    struct process story = program_shell("troupe run game.yaml --duration 0.5\n"
                                         "troupe save 1 -o a.save\n"
                                         "troupe run edited.yaml --load a.save\n"
                                         "troupe save 2 --tick 10 -o b.save\n"
                                         "troupe run --load b.save\n"
                                         "troupe replay 2 3");
    REQUIRE_EXIT(story, 0);
    ck_assert_str_eq(sessions_sql("SELECT session, line FROM rule_errors"), "2,6");
}
