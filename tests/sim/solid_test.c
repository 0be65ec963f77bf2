/* Solid objects in a session: each rule with values worked by hand. */
#include "support/take.h"
#include "support/test.h"

#include <math.h>

/* The room is 12 by 7 m, with a wall and a door at x = 8 to 9. The sofa covers x from 3 to 5, and z
 * from 5 to 6. */
static const char setting[] =
    "tick_rate: 10\n"
    "level:\n"
    "  text: |\n"
    "    ........#...\n"
    "    ........+...\n"
    "    ........#...\n"
    "    ........#...\n"
    "    ........#...\n"
    "    ........#...\n"
    "    ........#...\n"
    "doors: {gate: {at: [8.5, 1.5]}}\n"
    "clips: {build: {length: 2, interruptible: true, events: {up: 1}}}\n"
    "objects:\n"
    "  sofa: {at: [4, 5.5], solid: [2, 0.9, 1], parts: {left: {at: [-0.5, 0, -0.2]},\n"
    "    right: {at: [0.5, 0], approach: [0.5, -1], facing: 180}}}\n"
    "  cup: {at: [4.8, 0.9, 5.5]}\n"
    "  crate: {count: 0, solid: [1, 1, 1]}\n"
    "  screen: {count: 0, solid: [0.2, 3, 2]}\n"
    "  glass: {count: 0, solid: {size: [0.2, 3, 2], blocks: walkers}}\n"
    "  smoke: {count: 0, solid: {size: [2, 3, 2], blocks: [sight]}}\n"
    "  shelf: {count: 0, solid: {size: [1, 1, 1], at: [0, 2, 2]}}\n"
    "actors:\n"
    "  ann: {at: [1, 1.5], speed: 1, facing: 90, sight: {range: 20, fov: 100, for: [bob, crate]}}\n"
    "  bob: {at: [7, 1.5], speed: 1}\n";

#define RESULTS "SELECT outcome, reason FROM interactions"
#define ENDS "SELECT points -> '$[#-1]' FROM routes"
#define SEEN "SELECT target, start_ms, end_ms FROM sightings"
#define CRATE(point) "{spawn: box, like: crate, to: " point "}"

static const struct rule rules[] = {
    {"a solid is not put in a wall, a closed door, a solid or an actor",
     "script: [" CRATE("[7.6, 4]") ", " CRATE("[8.5, 1.5]") ", " CRATE(
         "[5.4, 5]") ",\n"
                     "  " CRATE("[1.7, 1.5]") ", " CRATE("[0.4, 4]") "]",
     {RESULTS,
      "blocked box is blocked by a wall; blocked box is blocked by gate; blocked box is blocked by "
      "sofa; blocked box is blocked by ann; blocked box is blocked by a wall",
      "SELECT count(*) FROM ops WHERE kind = 'spawn'", "0"}},
    {"it may touch them, stand on another, and fill an open door",
     "script: [" CRATE("[7.5, 4]") ", " CRATE("[5.5, 5]") ", " CRATE(
         "[1.8, 1.5]") ",\n"
                       "  " CRATE("[4, 0.9, 5.5]") ", {door: gate, open: true}, " CRATE(
                           "[8.5, 1.5]") "]",
     {"SELECT DISTINCT outcome FROM interactions", "done"}},
    {"its offset turns with it, and it may hang above someone",
     "script: [{spawn: a, like: shelf, to: [6.5, 4], face: 90}, {spawn: b, like: shelf, to: [3, "
     "1.5],\n"
     "  face: 270}]",
     {RESULTS, "blocked a is blocked by a wall; done null"}},
    {"one that walkers can enter may cover them",
     "script: [{spawn: a, like: smoke, to: ann}]",
     {RESULTS, "done null"}},
    {"a place or a turn that is blocked moves nothing, and a solid is not in its own way",
     "script: [{place: sofa, to: [7.5, 5.5]}, {place: sofa, to: [4.2, 6.4]}, {turn: sofa, to: 90}]",
     {RESULTS, "blocked sofa is blocked by a wall; done null; blocked sofa is blocked by a wall",
      "SELECT count(*) FROM ops WHERE kind = 'place'", "1"}},
    {"its place is free once it is removed, carried or flying",
     "script: [" CRATE("[3, 3]") ", {remove: box}, " CRATE(
         "[3, 3]") ", {parent: box, to: bob},\n"
                   "  " CRATE("[3, 3]") ", {move: sofa, to: [6, 4], for: 1}, " CRATE(
                       "[4, 5.5]") "]",
     {"SELECT DISTINCT outcome FROM interactions", "done"}},
    {"it does not fly to a place that is taken, and its landing place is kept",
     "script: [{move: sofa, to: [7.5, 4], for: 1}, {move: sofa, to: [6, 4], for: 1},\n"
     "  " CRATE("[6, 4]") "]",
     {RESULTS, "blocked sofa is blocked by a wall; done null; blocked box is blocked by sofa"}},
    {"whoever drops it walks out of it",
     "script: [" CRATE("[3, 3]") ", {parent: box, to: ann}, {parent: box, to: none},\n"
                                 "  {route: ann, to: [4, 1.5]}]",
     {"SELECT DISTINCT outcome FROM interactions", "done"}},
    {"a handler's solid is tested on the event's frame",
     "script: [{route: bob, to: [5, 1.5]}, {at: 1, play: {ann: build}, events: {up: [\n"
     "  " CRATE("[5, 1.5]") ", {spawn: other, like: crate, to: [6.4, 1.5]}]}},\n"
                            "  {at: 3, spawn: box, like: crate, to: [3, 3]}]",
     {"SELECT at_ms, outcome, reason FROM failed_steps", "2000 blocked box is blocked by bob",
      "SELECT actor, sim_ms FROM ops WHERE kind = 'spawn'", "other 2000; box 3000"}},
    {"a walk that a new solid blocks is planned again, and no other",
     "script: [{route: ann, to: [6, 1.5]}, {route: bob, to: [7, 6]}, {at: 1, spawn: box, like: "
     "crate,\n"
     "  to: [4, 1.5]}]",
     {"SELECT actor, sim_ms FROM ops WHERE kind = 'route'", "ann 0; bob 0; ann 1000",
      "SELECT length_m BETWEEN 4.3 AND 4.5 FROM routes WHERE actor = 'ann'", "0; 1"}},
    /* Ann is 2 s late and catches up at 1.5 m/s, so she is clear of x = 3.5 m at 3.867 s. */
    {"it is not shown until a late walker has passed its place",
     "script: [{route: ann, to: [6, 1.5]}, {at: 3, spawn: box, like: crate, to: [3, 1.5]},\n"
     "  {at: 3, spawn: aside, like: crate, to: [3, 3]}]\nstalls: [{at: 0, for: 2}]",
     {"SELECT actor, start_ms, blocked_on FROM ops WHERE kind = 'spawn'",
      "box 3900 ann; aside 3000 null"}},
    {"a walker who is walled in stops",
     "script: [{door: gate, open: true}, {route: ann, to: [11, 1.5]},\n"
     "  {at: 1, spawn: box, like: crate, to: [8.5, 1.5]}]",
     {"SELECT outcome, end_ms FROM interactions WHERE name = 'route'", "unreachable 1000"}},
    /* The sofa, the screens and the grid's edges close off the room's corner at [0, 7]. */
    {"a walker whose side of a solid is cut off goes to another",
     "script: [{place: ann, to: [0.5, 3.5]}, {place: sofa, to: [4.5, 6], face: 90},\n"
     "  {route: ann, to: sofa}, {at: 0.1, spawn: a, like: screen, to: [1, 4.9], face: 90},\n"
     "  {at: 0.1, spawn: b, like: screen, to: [3, 4.9], face: 90}]",
     {"SELECT outcome FROM interactions WHERE name = 'route'", "done",
      "SELECT detail ->> 'facing' FROM ops WHERE kind = 'route'", "90; 0"}},
    {"a solid that walks does not go round itself, and stays solid if it has no way",
     "script: [{route: sofa, to: [8.5, 4]}, " CRATE("[4, 5.5]") ", {route: sofa, to: [4, 2.5]}]",
     {RESULTS, "unreachable sofa has no way there; blocked box is blocked by sofa; done null",
      "SELECT points FROM routes", "[[4,0,5.5],[4,0,2.5]]"}},
    {"a point that a solid covers is unreachable, but not from near",
     "script: [{route: ann, to: [4, 5.3]}, {route: ann, to: [4, 5.3], near: 1}]",
     {"SELECT outcome FROM interactions", "unreachable; done"}},
    {"a route to a solid ends beside it, on the walker's side and facing it",
     "script: [{place: bob, to: [7, 5.5]}, {route: bob, to: sofa}, {place: ann, to: [4, 1]},\n"
     "  {route: ann, to: sofa}]",
     {ENDS, "[5.38,0,5.5]; [4,0,4.62]", "SELECT detail ->> 'facing' FROM ops WHERE kind = 'route'",
      "270; 0"}},
    {"a route to its part ends at the approach, or else as near as it can",
     "script: [{route: ann, to: sofa.right}, {route: ann, to: sofa.left}, {route: ann, to: cup}]",
     {ENDS, "[4.5,0,4.5]; [3.5,0,4.62]; [5.38,0,5.5]"}},
    {"near counts from its point",
     "script: [{place: ann, to: [4, 1]}, {route: ann, to: sofa, near: 2}]",
     {ENDS, "[4,0,3.5]"}},
    {"a tall solid hides what is behind it, until it goes",
     "script: [{at: 1, spawn: a, like: screen, to: [4, 1.5]}, {at: 2, remove: a}, {at: 3, ui: "
     "end}]",
     {SEEN, "bob 0 1000; bob 2000 null"}},
    {"glass and a low solid do not, and a solid does not hide itself",
     "script: [{at: 1, spawn: a, like: glass, to: [3, 1.5]},\n"
     "  {at: 1, spawn: box, like: crate, to: [5, 1.5]}, {at: 3, ui: end}]",
     {SEEN, "bob 0 null; box 1000 null"}},
};

TEST_EACH(solids_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
    take_check_restores(setting, &rules[index]);
}

static int64_t way_round_a_wall_mm(int pieces) {
    struct bytes text = {0};
    int width = 600 / pieces;
    bytes_printf(&text, "actors: {ann: {at: [290, -5], speed: 1000}}\n"
                        "script: [{route: ann, to: [290, 5]}]\nobjects:\n");
    for (int i = 0; i < pieces; i++)
        bytes_printf(&text, "  w%d: {at: [%d, 0], solid: [%d, 2, 0.2]}\n", i, i * width + width / 2,
                     width);
    struct take *take = take_run(bytes_text(&text));
    int64_t length_mm = 0;
    for (size_t i = 0; i < take->records.count; i++)
        if (take->records.items[i]->kind == RECORD_OP)
            length_mm += points_length(take->records.items[i]->is.op.points);
    take_destroy(take);
    bytes_release(&text);
    return length_mm;
}

TEST(a_wall_of_many_pieces_is_passed_like_a_wall_of_one) {
    int64_t whole_mm = way_round_a_wall_mm(1);
    REQUIRE(whole_mm > 581000 && whole_mm < 581500, "the way is %d mm", (int)whole_mm);
    ck_assert_int_eq(way_round_a_wall_mm(300), whole_mm);
}

TEST(the_game_is_told_a_solids_size) {
    struct take *take = take_run("objects: {shelf: {solid: {size: [1, 2, 3], at: [0, 4, 5]}}}");
    int told = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct cue *cue = &take->records.items[i]->is.cue;
        told += take->records.items[i]->kind == RECORD_RECAP &&
                point_equal(cue->solid.value, (struct point){1000, 2000, 3000}) &&
                point_equal(cue->solid_at.value, (struct point){0, 4000, 5000});
    }
    ck_assert_int_eq(told, 1);
    take_destroy(take);
}

static const char *const mistakes[][2] = {
    {"objects: {a: {solid: [1, 1]}}", "[WIDTH, HEIGHT, DEPTH]"},
    {"objects: {a: {solid: true}}", "[WIDTH, HEIGHT, DEPTH]"},
    {"objects: {a: {solid: [1, 0, 1]}}", "a solid's height"},
    {"objects: {a: {solid: {blocks: sight}}}", "size"},
    {"objects: {a: {solid: {size: [1, 1, 1], blocks: [walker]}}}", "walkers"},
    {"objects: {a: {solid: {size: [1, 1, 1], blocks: []}}}", "at least one"},
    {"objects: {a: {radius: 1}}", "only an actor has a radius"},
    {"actors: {a: {solid: [1, 1, 1]}}", "only an object can be solid"},
    {"actors: {a: {radius: -1}}", "radius"},
    {"level: {walker: {step: 0.2}}", "only for a level whose file is a mesh"},
};

TEST_EACH(a_wrong_body_is_refused, COUNT_OF(mistakes)) {
    struct take *take = take_try(mistakes[index][0], (struct session_def){0});
    ck_assert_int_eq(take->error.status, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(take->error.message, mistakes[index][1]);
    take_destroy(take);
}

TEST(nobody_starts_at_random_inside_a_solid) {
    struct take *take = take_run("level: {text: \"....\\n....\\n\"}\n"
                                 "objects: {bed: {at: [1, 1], solid: [2, 1, 2]}}\n"
                                 "actors: {guest: {at: random, count: 50}}");
    for (size_t i = 1; i <= 50; i++)
        ck_assert_int_ge(content_start(take->content, &take->content->cast.items[i], 0).x, 2300);
    take_destroy(take);
}

TEST(a_wide_actor_starts_at_random_only_where_it_fits) {
    struct take *take = take_run("level: {text: \"......\\n...###\\n...###\\n\"}\n"
                                 "actors: {ogre: {at: random, radius: 0.9, count: 30}}");
    for (size_t i = 0; i < 30; i++) {
        struct point at = content_start(take->content, &take->content->cast.items[i], 0);
        REQUIRE(at.x >= 897 && at.x <= 2200 && at.z >= 897 && at.z <= 2103, "%d, %d", at.x, at.z);
    }
    take_destroy(take);
}

struct gathering {
    const char *scenery, *route;
    int walkers;
    double farthest_m; /* from the well */
};

#define WALLED "level: {text: \"" ROW ROW ROW ROW ROW ROW "\"}\n"
#define HALL "level: {text: \"...........\\n...........\\n###########\"}\n"
#define PASSAGE "level: {text: \"..#########\\n...........\\n##########.\"}\n"
#define ROW "...........#.....\\n"

static const struct gathering gatherings[] = {
    {"objects: {well: {at: [10, 2.5]}}", "near: 1.5", 6, 1.5},
    {"objects: {well: {at: [10, 2.5]}}", "near: 1.5", 16, 1.5},
    {"objects: {well: {at: [10, 2.5]}}", "near: 0.5", 40, 3.2},
    {"objects: {well: {at: [10, 2.5], solid: [1, 1, 1]}}", "near: 1.5", 12, 1.5},
    {"objects: {well: {at: [10, 2.5], solid: [1, 1, 1]}}", "speed: 2", 20, 2.4},
    {WALLED "objects: {well: {at: [10, 2.5]}}", "near: 1.5", 14, 2.2},
    /* A well in a wall, and two round the bend of a passage. */
    {HALL "objects: {well: {at: [10, 2.5]}}", "near: 1", 5, 2.4},
    {PASSAGE "objects: {well: {at: [10, 2.5]}}", "near: 0.5", 9, 6},
    {PASSAGE "objects: {well: {at: [10, 2.5], solid: [0.2, 1, 0.2]}}", "speed: 2", 9, 6},
};

TEST_EACH(those_who_are_sent_to_one_target_end_apart, COUNT_OF(gatherings)) {
    const struct gathering *gathering = &gatherings[index];
    struct bytes text = {0};
    bytes_printf(&text,
                 "%s\ninteractions: {go: {roles: [a], steps: [{route: a, to: well, %s}]}}\n"
                 "actors: {w: {at: [1, 1], count: %d}}\nscript:\n",
                 gathering->scenery, gathering->route, gathering->walkers);
    for (int i = 1; i <= gathering->walkers; i++)
        bytes_printf(&text, "- {do: go, with: {a: w_%d}}\n", i);
    struct take *take = take_run(bytes_text(&text));
    struct point ends[64];
    int count = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct op *op = &take->records.items[i]->is.op;
        if (take->records.items[i]->kind != RECORD_OP || op->kind != OP_ROUTE)
            continue;
        struct point end = ends[count++] = op->points.items[op->points.count - 1];
        REQUIRE(hypot(end.x - 10000, end.z - 2500) <= gathering->farthest_m * 1000 + 2,
                "%s ends at %d, %d", op->actor, end.x, end.z);
        REQUIRE(!strstr(gathering->scenery, "level") || end.x <= 10705, "%s is in the wall",
                op->actor);
        for (int k = 0; k < count - 1; k++)
            REQUIRE(hypot(end.x - ends[k].x, end.z - ends[k].z) >= 599, "%s is in another",
                    op->actor);
    }
    ck_assert_int_eq(count, gathering->walkers);
    take_destroy(take);
    bytes_release(&text);
}
