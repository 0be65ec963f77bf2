/* Sessions that use what a game does, recorded to a log and a database: a day of the household
 * example, and a town of 1,000 actors with needs, sight and a Lua hook. By the wall clock. */
#include "base/fixed.h"
#include "platform/clock.h"
#include "runtime/session.h"
#include "support/timing.h"

#include <sqlite3.h>
#include <stdio.h>

enum { ROUNDS = 3, TOWN_SIDE = 200, ROOM_SIDE = 20 };

static const char database_path[] = "build/bench/game.db";

static const char town[] =
    "troupe: 1\n"
    "rules: town.lua\n"
    "level: {file: town.txt}\n"
    "clips: {eat: {length: 5}, play: {length: 8}}\n"
    "objects:\n"
    "  stall: {at: random, count: 200, offers: {eat: {satisfies: {hunger: 50}}}}\n"
    "  swing: {at: random, count: 200, offers: {play: {satisfies: {boredom: 50}}}}\n"
    "actors:\n"
    "  citizen:\n"
    "    {at: random, count: 1000, does: stroll, sight: {range: 10, fov: 120},\n"
    "     needs: {hunger: {above: 30}, boredom: {above: 30}},\n"
    "     vars: {idles: 0, hunger: {value: 20, rate: 0.5, min: 0, max: 100},\n"
    "            boredom: {value: 25, rate: 0.7, min: 0, max: 100}}}\n"
    "interactions:\n"
    "  eat: {roles: [a, b], steps: [{claim: b}, {route: a, to: b}, {play: {a: eat}}]}\n"
    "  play: {roles: [a, b], steps: [{claim: b}, {route: a, to: b}, {play: {a: play}}]}\n"
    "  stroll: {roles: [a], steps: [{route: a, to: random, within: 15}]}\n"
    "  pause: {roles: [a], steps: [{wait: a, for: 2}]}\n";

static const char town_rules[] = "function on_idle(actor)\n"
                                 "  actor.vars.idles = actor.vars.idles + 1\n"
                                 "  if math.random(4) == 1 then start('pause', {a = actor}) end\n"
                                 "end\n";

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    ENSURE(file && fputs(text, file) >= 0 && !fclose(file));
}

/* Square rooms, with a gap in the middle of each wall. */
static void write_town(void) {
    struct bytes level = {0};
    for (int z = 0; z < TOWN_SIDE; z++) {
        for (int x = 0; x < TOWN_SIDE; x++) {
            bool wall = x % ROOM_SIDE == 0 || z % ROOM_SIDE == 0;
            bool gap = x % ROOM_SIDE / 2 == ROOM_SIDE / 4 || z % ROOM_SIDE / 2 == ROOM_SIDE / 4;
            bytes_append_text(&level, wall && !gap ? "#" : ".");
        }
        bytes_append_text(&level, "\n");
    }
    write_file("build/bench/town.txt", bytes_text(&level));
    write_file("build/bench/town.yaml", town);
    write_file("build/bench/town.lua", town_rules);
    bytes_release(&level);
}

static double seconds_to_record(const struct content *content, int64_t seconds) {
    struct session_def def = {.content = content,
                              .seed = content->seed,
                              .ticks = SOME_INT(seconds * content->tick_rate),
                              .log_path = "build/bench/game.trp"};
    struct session_result result;
    struct error error;
    (void)remove(database_path);
    int64_t began_us = clock_now_us();
    bench_require(store_open(database_path, STORE_CREATE, &def.store, &error), &error);
    bench_require(session_run(&def, &result, &error), &error);
    store_close(def.store);
    return (double)(clock_now_us() - began_us) / 1e6;
}

static long long ask(const char *query) {
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    ENSURE(!sqlite3_open(database_path, &database) &&
           !sqlite3_prepare_v2(database, query, -1, &statement, NULL) &&
           sqlite3_step(statement) == SQLITE_ROW);
    long long answer = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    return answer;
}

static bool measure(const char *path, int64_t seconds, double least_speed) {
    struct content *content = NULL;
    struct error error;
    bench_require(content_load(path, NULL, &content, &error), &error);
    double speeds[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        speeds[round] = (double)seconds / seconds_to_record(content, seconds);
    content_destroy(content);
    struct extremes spread = timing_spread(speeds, ROUNDS);
    bool missed = spread.median < least_speed;
    printf("%s, %lld s: %.0fx real time (%.0f to %.0f), target %.0fx%s\n", path, (long long)seconds,
           spread.median, spread.least, spread.most, least_speed, missed ? "  MISSED" : "");
    printf("  %lld interactions, %lld choices, %lld sightings\n",
           ask("SELECT count(*) FROM interactions"),
           ask("SELECT count(*) FROM interactions WHERE interaction IN "
               "(SELECT interaction FROM choices)"),
           ask("SELECT count(*) FROM sightings"));
    return missed;
}

int main(void) {
    bool missed = measure("examples/household/household.yaml", INT64_C(24) * 3600, 5000);
    long long failed = ask("SELECT count(*) FROM expectations WHERE NOT passed");
    printf("  %lld of %lld expectations fail%s\n", failed, ask("SELECT count(*) FROM expectations"),
           failed ? "  MISSED" : "");
    write_town();
    missed |= measure("build/bench/town.yaml", 600, 30);
    return missed || failed;
}
