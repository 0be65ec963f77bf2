/* Nobody is shown passing a closed door: rules worked by hand, and random sessions judged as a game
 * would see them, from the cues alone and in floating point. */
#include "base/random.h"
#include "render/onlooker.h"
#include "support/program.h"
#include "support/take.h"
#include "support/test.h"

#include <math.h>

/* The door covers x from 4 to 5. ann reaches it 3 s after setting out, and leaves it after 4 s. */
static const char setting[] = "tick_rate: 10\n"
                              "level: {text: '....+....'}\n"
                              "doors: {door: {at: [4.5, 0.5]}}\n"
                              "clips: {pull: {length: 1, events: {click: 0.5}},\n"
                              "  doze: {length: 5}}\n"
                              "actors:\n"
                              "  ann: {at: [1, 0.5], speed: 1, catch_up: false}\n"
                              "  bob: {at: [0, 0.5], speed: 1, catch_up: false}\n"
                              "  cy: {at: [8, 0.5], speed: 1, catch_up: false}\n";

#define CROSS "{route: ann, to: [7, 0.5]}"
/* The renderer holds the actor for 5 s, and the simulation does not know. */
#define DELAY(actor) "{play: {bob: doze}, also_blocks: " actor "}"
#define DOOR_CUES "SELECT at_ms, actor FROM cues WHERE cue = 'door'"
#define ANN "SELECT at_ms, cue, speed FROM cues WHERE actor = 'ann' AND cue IN ('move', 'stop')"
#define DRIFT(actor)                                                                               \
    ("SELECT cause, peak_ms, blocked_on FROM drift_episodes WHERE actor = '" actor "'")

static const struct rule rules[] = {
    {"a walker waits at a closed door until the stall ends, and its lag is blamed on that",
     "script: [" CROSS "]\nstalls: [{at: 1, for: 4}]",
     {DOOR_CUES, "5000 ann", ANN, "0 move 1000; 3000 move 0; 5000 move 1000; 8000 stop 0",
      DRIFT("ann"), "stall 2000 null"}},
    {"it does not wait at an open door",
     "script: [{door: door, open: true}, " CROSS "]\nstalls: [{at: 1, for: 4}]",
     {ANN, "0 move 1000; 6000 stop 0", DRIFT("ann"), ""}},
    {"one that is turned back from a door that was locked in the stall never opens it",
     "script: [" CROSS ", {at: 2, door: door, locked: true}]\nstalls: [{at: 1, for: 4}]",
     {DOOR_CUES, "5000 ", ANN, "0 move 1000; 3000 move 0; 5000 move 1000; 6000 stop 0"}},
    /* At 5 s she is at x = 6, and is back in the door from 6 s, when it locks, until 7 s. */
    {"a door that was locked in a stall closes behind one who ran through it and comes back",
     "script: [{door: door, open: true}, " CROSS
     ", {at: 2, door: door, open: false, locked: true}]\n"
     "stalls: [{at: 1, for: 4}]",
     {DOOR_CUES, "0 ; 6000 ; 7000 "}},
    {"a door closes only behind a late walker, who is blamed for the delay",
     "script: [" DELAY("ann") ", " CROSS ", {at: 5, door: door, open: false, after: cy},\n"
                              "  {at: 5, route: cy, to: [7.5, 0.5]}]\nduration: 12",
     {DOOR_CUES, "8000 ann; 9000 ", DRIFT("cy"), "partner 3000 ann"}},
    {"it closes behind one who is in it, and not on her",
     "script: [" CROSS ", {at: 3.5, door: door, open: false}]",
     {DOOR_CUES, "3000 ann; 4000 ", "SELECT count(*) FROM ops WHERE start_ms > sim_ms", "0"}},
    {"a walker who overtakes the one who should have opened a door opens it",
     "script: [" DELAY("ann") ", " CROSS ", {at: 0.5, route: cy, to: [2, 0.5]}]",
     {DOOR_CUES, "3500 cy", DRIFT("cy"), ""}},
    {"a walker waits for a late step that unlocks the door",
     "script: [{door: door, locked: true}, " DELAY(
         "cy") ",\n"
               "  {door: door, locked: false, after: cy}, " CROSS "]",
     {DOOR_CUES, "0 ; 5000 ; 5000 ann", DRIFT("ann"), "partner 2000 door"}},
    {"it opens the door itself after 5 s, if that step is stuck behind it",
     "script: [" CROSS ", {play: {cy: pull}, also_blocks: ann},\n"
     "  {door: door, open: true, after: cy}]",
     {"SELECT min(at_ms) FROM cues WHERE cue = 'door'", "8000"}},
    {"a handler shuts a door in time with its clip, and it opens again for a late walker",
     "script: [{door: door, open: true}, " DELAY(
         "ann") ", " CROSS ",\n"
                "  {at: 4, play: {cy: pull}, events: {click: [{door: door, open: false}]}}]",
     {DOOR_CUES, "0 ; 4500 ; 8000 ann; 9000 "}},
    {"a door opens for a walk that is played out after the last tick",
     "duration: 2\nscript: [" CROSS "]",
     {DOOR_CUES, "3000 ann; 4000 "}},
};

TEST_EACH(doors_are_shown_by_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

/* Three rooms in a row, 4 m by 5 m. Each wall between them is 1 m thick, and has two doors. */
enum { DOORS = 4, WALKERS = 6, SAMPLE_US = 10000 };

static double door_x(int door) {
    return door < 2 ? 4.5 : 9.5;
}

static double door_z(int door) {
    return door % 2 ? 3.5 : 1.5;
}

static const char grid[] = "level:\n"
                           "  text: |\n"
                           "    ....#....#....\n"
                           "    ....+....+....\n"
                           "    ....#....#....\n"
                           "    ....+....+....\n"
                           "    ....#....#....\n";

static const char *mesh(void) {
    struct bytes obj = {0};
    bytes_append_text(&obj, "v 0 0 0\nv 0 0 5\nv 14 0 5\nv 14 0 0\nf 1 2 3 4\n");
    for (int i = 0; i < 6; i++) {
        double x = i < 3 ? 4.5 : 9.5;
        int z = i % 3 * 2;
        bytes_printf(&obj, "v %g 0 %d\nv %g 0 %d\nv %g 3 %d\nv %g 3 %d\nf -4 -3 -2 -1\n", x, z, x,
                     z + 1, x, z + 1, x, z);
    }
    scratch_write("rooms.obj", bytes_text(&obj));
    bytes_release(&obj);
    return "level: {file: rooms.obj}\n";
}

static const char *flag(struct random *random) {
    return random_below(random, 2) ? "true" : "false";
}

static double hundredths(struct random *random, int64_t low, int64_t high) {
    return (double)random_between(random, low, high) / 100;
}

static void put_place(struct bytes *text, struct random *random) {
    double x = (double)random_below(random, 3) * 5 + hundredths(random, 50, 350);
    bytes_printf(text, "[%.2f, %.2f]", x, hundredths(random, 50, 450));
}

static void put_door_step(struct bytes *text, struct random *random) {
    static const char *const changes[] = {"open: false",
                                          "open: false",
                                          "open: true",
                                          "locked: true",
                                          "locked: false",
                                          "open: false, locked: true",
                                          "open: true, locked: false"};
    bytes_printf(text, "door: d%d, ", (int)random_below(random, DOORS));
    bytes_append_text(text, changes[random_below(random, COUNT_OF(changes))]);
}

static void put_command(struct bytes *text, struct random *random) {
    int who = (int)random_below(random, WALKERS);
    int other = (who + 1 + (int)random_below(random, WALKERS - 1)) % WALKERS;
    uint64_t kind = random_below(random, 16);
    bytes_printf(text, "  - {at: %.1f, ", (double)random_below(random, 200) / 10);
    if (kind < 6) {
        bytes_printf(text, "route: w%d, to: ", who);
        put_place(text, random);
    } else if (kind < 10) {
        put_door_step(text, random);
        if (kind == 9)
            bytes_printf(text, ", after: w%d", who);
    } else if (kind < 12) {
        bytes_printf(text, "play: {w%d: pull}, events: {click: [{", who);
        put_door_step(text, random);
        bytes_append_text(text, "}]}");
    } else if (kind == 12) {
        bytes_printf(text, "play: {w%d: pull}, also_blocks: w%d", who, other);
    } else if (kind == 13) {
        bytes_printf(text, "cancel: w%d", who);
    } else {
        double x = hundredths(random, -300, 300);
        bytes_printf(text, "steer: w%d, velocity: [%.2f, %.2f]", who, x,
                     hundredths(random, -60, 60));
    }
    bytes_append_text(text, "}\n");
}

static const char *random_session(uint64_t seed, const char *level) {
    struct random random = random_stream(seed, "doors", "session");
    struct bytes text = {0};
    bytes_printf(&text, "troupe: 1\nduration: 24\ntick_rate: 10\n%savoidance: %s\n", level,
                 flag(&random));
    bytes_printf(&text, "catch_up: %s\ndoors:\n", flag(&random));
    for (int i = 0; i < DOORS; i++)
        bytes_printf(&text, "  d%d: {at: [%g, %g], open: %s}\n", i, door_x(i), door_z(i),
                     flag(&random));
    bytes_append_text(&text, "clips: {pull: {length: 2, interruptible: true, events: {click: 1}}}\n"
                             "actors:\n");
    for (int i = 0; i < WALKERS; i++) {
        bytes_printf(&text, "  w%d: {speed: %d, at: ", i, (int)random_between(&random, 1, 4));
        put_place(&text, &random);
        bytes_append_text(&text, "}\n");
    }
    bytes_append_text(&text, "stalls:\n");
    for (int at = 0; at < 20; at += 7) {
        double start = at + hundredths(&random, 0, 300);
        double length = hundredths(&random, 10, 400);
        bytes_printf(&text, "  - {at: %.2f, for: %.2f%s}\n", start, length,
                     random_below(&random, 3) ? "" : ", thread: render");
    }
    bytes_append_text(&text, "script:\n");
    for (int i = 0; i < 70; i++)
        put_command(&text, &random);
    const char *scenario = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return scenario;
}

struct picture {
    const char *name;
    bool on_mesh;
    bool open[DOORS], locked[DOORS];
    struct cue moves[WALKERS]; /* the latest move or stop of each */
    int64_t now_us;
    int crossings, halts;
};

/* Someone on whom a door was locked may step out of it, on the side that it is on. On a mesh a
 * locked door is only its leaf, which a walker may come up to. */
static void judge(struct picture *picture, int walker, struct spot from, struct spot to) {
    const double slack = 0.01;
    double half_depth = picture->on_mesh ? 0.1 : 0.5;
    for (int i = 0; i < DOORS; i++) {
        double before = from.x - door_x(i);
        double after = to.x - door_x(i);
        if (fabs(to.z - door_z(i)) > 0.5 - slack || fabs(after - before) < 1e-4)
            continue;
        bool crosses = before * after < 0;
        bool inside = crosses || fabs(after) < half_depth - slack;
        bool leaves = picture->locked[i] && !crosses &&
                      (picture->on_mesh || fabs(before) < half_depth - slack);
        picture->crossings += crosses;
        REQUIRE(!inside || picture->open[i] || leaves,
                "%s: w%d goes from x = %.3f to %.3f in d%d, which is closed, at %.3f s",
                picture->name, walker, from.x, to.x, i, (double)picture->now_us / 1e6);
    }
}

static void watch_until(struct picture *picture, int64_t until_us) {
    while (picture->now_us < until_us) {
        int64_t next_us = fixed_min(picture->now_us + SAMPLE_US, until_us);
        for (int i = 0; i < WALKERS; i++)
            if (picture->moves[i].kind == CUE_MOVE)
                judge(picture, i, onlooker_follow(&picture->moves[i], picture->now_us),
                      onlooker_follow(&picture->moves[i], next_us));
        picture->now_us = next_us;
    }
}

static void obey(struct picture *picture, const struct cue *cue) {
    watch_until(picture, cue->at_us);
    if (cue->kind == CUE_DOOR) {
        picture->open[cue->door[1] - '0'] = cue->open.value;
        picture->locked[cue->door[1] - '0'] = cue->locked.value;
    } else if (cue->kind == CUE_MOVE || cue->kind == CUE_STOP) {
        picture->moves[cue->actor[1] - '0'] = *cue;
        picture->halts += cue->kind == CUE_MOVE && !cue->speed;
    }
}

/* The first scene tells how the doors start. */
static struct picture watch(struct log_reader *reader, struct picture picture) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct bytes cues = {0};
    struct error error;
    for (struct log_batch batch = {0}; !batch.end;) {
        REQUIRE_OK(log_reader_next(reader, &batch, &error), error);
        for (size_t i = 0; i < batch.records.count; i++)
            bytes_append(&cues, batch.records.items[i].whole.data,
                         batch.records.items[i].whole.size);
    }
    struct span rest = bytes_span(&cues);
    int scenes = 0;
    for (struct record record; !record_take(&rest, &record);) {
        struct cue cue;
        scenes += record.kind == RECORD_SCENE;
        if (record.kind != RECORD_CUE && (record.kind != RECORD_RECAP || scenes > 1))
            continue;
        REQUIRE_OK(record_get(&record, &arena, &cue, &error), error);
        obey(&picture, &cue);
    }
    bytes_release(&cues);
    pool_release(&pool);
    log_reader_destroy(reader);
    return picture;
}

static struct picture watch_file(const char *name, struct picture picture) {
    struct log_reader *reader = NULL;
    struct error error;
    REQUIRE_OK(log_reader_open_file(scratch_path(name), &reader, &error), error);
    return watch(reader, picture);
}

TEST_EACH(nobody_passes_a_closed_door_in_random_sessions, 2) {
    const char *level = index ? mesh() : grid;
    int crossings = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        scratch_write("test.yaml", random_session(seed, level));
        const char *log = scratch_printf("%d.trp", (int)seed);
        struct process run = TROUPE("run", "test.yaml", "--no-db", "--log", log);
        REQUIRE(!run.status, "seed %d: %s", (int)seed, run.err);
        crossings += watch_file(log, (struct picture){.name = log, .on_mesh = index}).crossings;
    }
    ck_assert_int_gt(crossings, 300);
}

/* However the threads are scheduled, the picture must be right and the replay the same. */
TEST(nobody_passes_a_closed_door_in_real_time) {
    scratch_write(
        "test.yaml",
        scratch_printf("troupe: 1\n%s"
                       "doors: {d0: {at: [4.5, 1.5]}, d1: {at: [4.5, 3.5], open: true},\n"
                       "  d2: {at: [9.5, 1.5]}, d3: {at: [9.5, 3.5]}}\n"
                       "actors: {w0: {at: [2, 1.5], speed: 10}, w1: {at: [2, 3.5], speed: 10}}\n"
                       "stalls: [{at: 0.1, for: 0.5}]\n"
                       "script: [{route: w0, to: [12, 1.5]}, {route: w1, to: [8, 3.5]},\n"
                       "  {at: 0.15, door: d1, open: false, locked: true}]\n",
                       grid));
    REQUIRE_EXIT(TROUPE("run", "test.yaml", "--realtime", "--no-db", "--log", "live.trp"), 0);
    struct picture seen = watch_file("live.trp", (struct picture){.name = "live"});
    ck_assert_int_ge(seen.crossings, 3);
    REQUIRE_EXIT(TROUPE("replay", "live.trp"), 0);
}
