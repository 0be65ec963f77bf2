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
