/* Sight: each rule with values worked by hand, and a crowd against a model in floating point. */
#include "runtime/sessions.h"
#include "sim/senses/sight.h"
#include "sim/state/door.h"
#include "sim/state/entity.h"
#include "support/take.h"
#include "support/test.h"

#include <math.h>

static const char setting[] =
    "tick_rate: 10\n"
    "catch_up: false\n"
    "level: {text: \"....+....\\n....#....\\n....~....\\n....#....\\n.........\\n\"}\n"
    "clips:\n"
    "  pull: {length: 3, events: {click: 2}}\n"
    "  lunge: {length: 4, moves: [0, 4]}\n"
    "sounds: {call: {noise: 20}, tap: {noise: 20}}\n"
    "interactions:\n"
    "  shout: {roles: [me, other], steps: [{vfx: alarm, from: me}]}\n"
    "  nod: {roles: [me], steps: [{ui: nod, from: me}]}\n";

#define SPANS "SELECT watcher, target, start_ms, end_ms FROM sightings"
#define SHOWN "SELECT kind, sim_ms, start_ms FROM ops WHERE kind IN ('see', 'vfx', 'lose')"
#define GUARD(at, sight) "actors:\n  guard: {at: " at ", sight: " sight ", notices: {any: shout}}\n"
#define CORRIDOR GUARD("[8.5, 4.5]", "{range: 5}") "  ann: {at: [0.5, 4.5], speed: 1, facing: 90}\n"
#define APPROACH CORRIDOR "script: [{route: ann, to: [6.5, 4.5]}"
#define DOORWAY GUARD("[8.5, 0.5]", "{}") "  ann: {at: [0.5, 0.5]}\n"

static const struct rule rules[] = {
    {"the edges of the range and the cone are in view",
     "actors:\n  eye: {at: [5, 0.5], sight: {range: 3, fov: 90}}\n  edge: {at: [7, 2.5]}\n"
     "  wide: {at: [7.01, 2.5]}\n  far: {at: [5.5, 3.5]}\n  end: {at: [5, 3.5]}\n"
     "  back: {at: [5.1, 0.1]}\n",
     {"SELECT target, tick, distance_m, angle FROM sightings", "edge 0 2.828 45; end 0 3 0"}},
    {"a gap is seen over, and a demolition opens a view",
     "actors:\n  eye: {at: [5.5, 2.5], sight: {}}\n  a: {at: [2.5, 2.5]}\n  b: {at: [3.5, 0.9]}\n"
     "script: [{at: 1, demolish: [4.5, 1.5]}]",
     {SPANS, "eye a 0 null; eye b 1000 null"}},
    {"a door shows and hides, and the session ends",
     DOORWAY "script: [{at: 1, door: door_1, open: true}, {at: 2, door: door_1, open: false}]",
     {SPANS, "guard ann 1000 2000", SHOWN, "see 1000 1000; vfx 1100 1100; lose 2000 2000",
      "SELECT c.kind FROM ops o JOIN ops c ON c.op = o.cause WHERE o.kind = 'vfx'", "see",
      "SELECT cue FROM cues WHERE cue IN ('see', 'lose')", "see; lose"}},
    {"a reaction waits for a late walker to get there, and does not hold it up",
     APPROACH "]\nstalls: [{at: 0, for: 0.7}]",
     {SHOWN, "see 3000 3700; vfx 3100 3700", "SELECT end_ms FROM ops WHERE kind = 'route'", "6700",
      "SELECT lag_cause, blocked_on FROM ops WHERE kind = 'vfx'", "partner ann"}},
    {"and for one who is stopped before it gets there",
     APPROACH ", {at: 3.2, cancel: ann}]\nstalls: [{at: 0, for: 2}]",
     {SHOWN, "see 3000 5000; vfx 3100 5000"}},
    {"and for one who is removed",
     APPROACH ", {remove: ann}]\nstalls: [{at: 0, for: 2}]",
     {SHOWN, "see 3000 5000; vfx 3100 5000; lose 6000 8000"}},
    {"and for root motion",
     CORRIDOR "script: [{play: {ann: lunge}}]\nstalls: [{at: 0, for: 0.7}]",
     {SHOWN, "see 3000 3700; vfx 3100 3700"}},
    {"and for a watcher that is carried there late",
     CORRIDOR "objects: {cart: {at: [8.5, 4.5]}}\n"
              "script: [{parent: guard, to: cart}, {move: cart, to: [4.5, 4.5], for: 4}]\n"
              "stalls: [{at: 0, for: 0.7}]",
     {SHOWN, "see 3000 3700; vfx 3100 3700"}},
    {"and for a door that a late clip opens",
     DOORWAY "script: [{play: {ann: pull}, events: {click: [{door: door_1, open: true}]}}]\n"
             "stalls: [{at: 0, for: 0.7}]",
     {SHOWN, "see 2000 2700; vfx 2100 2700"}},
    {"a pair's news keeps its order behind a door that is shut late",
     DOORWAY "script: [{door: door_1, open: true}, {at: 2.2, door: door_1, open: true},\n"
             "  {play: {ann: pull}, events: {click: [{door: door_1, open: false}]}}]\n"
             "stalls: [{at: 0, for: 0.7}]",
     {"SELECT cue, at_ms FROM cues WHERE cue IN ('see', 'lose')", "see 700; lose 2700; see 2700"}},
    {"but not for a late clip that moves nobody",
     DOORWAY "script: [{play: {ann: pull}}, {at: 1, door: door_1, open: true}]\n"
             "stalls: [{at: 0, for: 0.7}]",
     {SHOWN, "see 1000 1000; vfx 1100 1100"}},
    {"objects are seen where named, and `for` narrows",
     "objects:\n  cam: {at: [1, 2.5, 1], sight: {for: [cup, imp]}}\n  cup: {at: [2, 2]}\n"
     "  pot: {at: [2, 3]}\n"
     "actors:\n  eye: {at: [1, 2], sight: {}}\n  imp: {count: 1, at: [3, 3]}\n",
     {"SELECT watcher, target FROM sightings", "cam cup; cam imp_1; eye imp_1"}},
    {"`notices` prefers a name to `any`, and covers what is spawned",
     "actors:\n  eye: {sight: {}, at: [1, 1], notices: {any: shout, imp: nod}}\n"
     "  imp: {count: 0, at: [2, 2]}\n"
     "script: [{at: 1, spawn: pip, like: imp}, {at: 2, remove: eye}]",
     {SPANS, "eye pip 1000 2000", "SELECT name FROM interactions WHERE asked_ms = 1100", "nod"}},
    {"what is ignored is heard and seen, but starts nothing",
     "actors:\n  eye: {at: [1, 1], sight: {}, notices: {imp: shout}, ignores: [imp, tap, "
     "footstep],\n"
     "    reacts: {call: nod, tap: nod}}\n  imp: {count: 1, at: [2, 2]}\n  ann: {at: [3, 3]}\n"
     "script: [{sound: call, from: imp_1}, {at: 1, sound: tap, from: ann},\n"
     "  {at: 2, sound: call, from: ann}]",
     {"SELECT sum(heard) FROM hearing WHERE listener = 'eye'", "3",
      "SELECT count(*) FROM sightings", "2",
      "SELECT name, asked_ms FROM interactions WHERE actor = 'eye'", "nod 2100"}},
    {"watchers take turns, and all have one before the session ends",
     "actors:\n  eye: {count: 20, at: [1, 1], sight: {every: 1, for: ann}}\n  ann: {at: [8, 1.5]}\n"
     "script: [{at: 2, place: ann, to: [2, 2]}]",
     {"SELECT count(*), min(tick) >= 20, max(tick) < 30, count(DISTINCT tick) > 5 FROM sightings",
      "20 1 1 1"}},
};

TEST_EACH(sight_follows_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

#define HALL "..........+.........\\n"
#define ROOMS "...#......#....~....\\n"
enum { COLUMNS = 20, ROWS = 7 };
static const char plan[] = HALL ROOMS ROOMS ROOMS ROOMS ROOMS ROOMS;

/* The door is shut between ticks, so the state before a tick is what its watchers see. */
static const char crowd[] =
    "troupe: 1\ntick_rate: 5\nlevel: {text: \"" HALL ROOMS ROOMS ROOMS ROOMS ROOMS ROOMS "\"}\n"
    "interactions:\n"
    "  roam: {roles: [me], steps: [{route: me, to: random}, {wait: me, for: 1.9}]}\n"
    "  shut: {roles: [me], steps: [{wait: me, for: 1.300001}, {door: door_1, open: false}]}\n"
    "actors:\n"
    "  keen: {count: 6, at: random, does: roam, sight: {range: 14, fov: 250}}\n"
    "  dim: {count: 8, at: random, does: roam, sight: {range: 4, fov: 70}}\n"
    "  post: {count: 4, at: random, sight: {range: 9}}\n"
    "  porter: {at: [12.5, 0.5], does: shut, facing: 270, sight: {fov: 180}}\n";

/* Narrows the span of a segment's parameter to where it is within `half` of `centre`. */
static void clip(double from, double to, double centre, double half, double span[2]) {
    double step = to - from + 1e-9;
    double a = (centre - half - from) / step;
    double b = (centre + half - from) / step;
    span[0] = fmax(span[0], fmin(a, b));
    span[1] = fmin(span[1], fmax(a, b));
}

/* With every limit eased by `slack`: millimetres, or hundredths of a degree. */
static bool model_sees(const struct sight *sight, struct pose eye, struct point at, bool open,
                       double slack) {
    double x = at.x - eye.at.x;
    double z = at.z - eye.at.z;
    double degrees = remainder(atan2(x, z) * 90 / acos(0) - (double)eye.facing / 1000, 360);
    if (hypot(x, z) > (double)sight->range_mm + slack ||
        fabs(degrees) > (double)sight->fov / 2000 + slack / 100)
        return false;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            char cell = plan[row * (COLUMNS + 2) + column];
            double span[] = {0, 1};
            if (cell != '#' && (cell != '+' || open))
                continue;
            clip(eye.at.x, at.x, column * 1000 + 500, 500 - slack, span);
            clip(eye.at.z, at.z, row * 1000 + 500, 500 - slack, span);
            if (span[0] <= span[1])
                return false;
        }
    }
    return true;
}

enum { CROWD = 19 };
enum verdict { UNSEEN, UNSURE, SEEN };

static struct entity *member(struct sim *sim, size_t index) {
    return entity_named(sim, sim->content->cast.items[index].name);
}

static enum verdict judge(struct sim *sim, struct entity *eye, struct entity *other) {
    bool open = door_state(entity_named(sim, "door_1"))->open;
    struct pose pose = pose_of(sim, eye);
    struct point at = pose_position(sim, other);
    if (eye == other || !model_sees(eye->kind->sight, pose, at, open, 4))
        return UNSEEN;
    return model_sees(eye->kind->sight, pose, at, open, -4) ? SEEN : UNSURE;
}

static bool has_in_sight(const struct entity *eye, const struct entity *other) {
    for (size_t i = 0; i < eye->sightings.count; i++)
        if (eye->sightings.items[i].target == other)
            return true;
    return false;
}

static void compare_tick(struct sim *sim, struct sim_tick *tick, int counts[]) {
    enum verdict verdicts[CROWD * CROWD];
    bool answers[CROWD * CROWD];
    struct error error;
    sim->now_us = tick_start_us(sim->summary.ticks, sim->content->tick_rate);
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        verdicts[i] = judge(sim, member(sim, i / CROWD), member(sim, i % CROWD));
        answers[i] = sight_can_see(sim, member(sim, i / CROWD), member(sim, i % CROWD));
    }
    REQUIRE_OK(sim_tick(sim, tick, &error), error);
    for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
        bool seen = has_in_sight(member(sim, i / CROWD), member(sim, i % CROWD));
        REQUIRE(seen == answers[i] && verdicts[i] != (seen ? UNSEEN : SEEN), "%s and %s in tick %d",
                member(sim, i / CROWD)->name, member(sim, i % CROWD)->name, (int)tick->mark.tick);
        counts[verdicts[i]]++;
    }
}

TEST_EACH(a_crowd_sees_what_the_model_does, 3) {
    struct content *content = NULL;
    struct sim *sim = NULL;
    struct bytes log = {0};
    struct bytes feed = {0};
    struct sim_tick tick = {.log = &log, .feed = &feed};
    struct error error;
    int counts[SEEN + 1] = {0};
    REQUIRE_OK(content_restore_sources(&(struct source){"s", crowd}, 1, (struct span){0}, &content,
                                       &error),
               error);
    REQUIRE_OK(
        sim_create(&(struct sim_def){.content = content, .seed = (uint64_t)index}, &sim, &error),
        error);
    REQUIRE_OK(sim_tick(sim, &tick, &error), error);
    for (int i = 0; i < 200; i++)
        compare_tick(sim, &tick, counts);
    ck_assert_int_gt(counts[SEEN], 4000);
    ck_assert_int_lt(counts[UNSURE], counts[SEEN] / 4);
    sim_destroy(sim);
    content_destroy(content);
    bytes_release(&log);
    bytes_release(&feed);
}

/* From 1.6 m up: over a low wall, past a landing's edge but not through it, and round a screen,
 * whose edge hides the walker for its first 2 m. */
TEST(sight_on_a_mesh_is_blocked_by_walls_and_floors) {
    scratch_write("m.obj", "v -10 0 -10\nv 10 0 -10\nv 10 0 10\nv -10 0 10\nf 1 4 3 2\n"
                           "v -10 3 -10\nv 0 3 -10\nv 0 3 10\nv -10 3 10\nf 5 8 7 6\n"
                           "v 5 0 -2\nv 5 0 2\nv 5 1 2\nv 5 1 -2\nf 9 10 11 12\n"
                           "v 2 0 4\nv 4 0 4\nv 4 3 4\nv 2 3 4\nf 13 14 15 16\n");
    scratch_write("s.yaml",
                  "troupe: 1\ntick_rate: 10\nlevel: {file: m.obj}\n"
                  "actors: {eye: {at: [3, 0, 0], sight: {range: 12}}, up: {at: [-8, 3, 0]},\n"
                  "  edge: {at: [-1, 3, 3]}, under: {at: [-8, 0, 0]}, low: {at: [7, 0, 0]},\n"
                  "  hid: {at: [3, 0, 8], speed: 1}}\n"
                  "script: [{route: hid, to: [7, 0, 8]}]\n");
    struct process program = TROUPE("run", "s.yaml");
    REQUIRE_EXIT(program, 0);
    ck_assert_str_eq(sessions_sql("SELECT target, tick FROM sightings ORDER BY tick, target"),
                     "edge,0\nlow,0\nunder,0\nhid,21");
}

TEST(a_camera_just_under_the_ceiling_watches_its_own_storey) {
    scratch_write("m.obj", "v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nf 1 4 3 2\n"
                           "v -9 3 -9\nv 9 3 -9\nv 9 3 9\nv -9 3 9\nf 5 8 7 6\n");
    scratch_write("s.yaml", "troupe: 1\nduration: 1\nlevel: {file: m.obj}\n"
                            "objects: {camera: {at: [0, 2.7, 0], sight: {}}}\n"
                            "actors: {down: {at: [0, 0, 4]}, up: {at: [0, 3, 4]}}\n");
    REQUIRE_EXIT(TROUPE("run", "s.yaml"), 0);
    ck_assert_str_eq(sessions_sql("SELECT target FROM sightings"), "down");
}
