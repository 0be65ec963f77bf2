/* Where waiters stand: each rule with values worked by hand, and crowded rooms by brute force. */
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"
#include "world/solid_fit.h"

/* Two usual bodies stand 0.75 m apart. Ann has the till for the first 20 s. */
static const char setting[] =
    "tick_rate: 5\n"
    "level:\n"
    "  text: |\n"
    "    ..........#.\n"
    "    ..........#.\n"
    "    ..........#.\n"
    "    ..........#.\n"
    "    ..........#.\n"
    "    ..........#.\n"
    "objects:\n"
    "  till: {at: [1, 2], facing: 90, parts: {front: {at: [0, 1]}, back: {at: [0, 5]}}}\n"
    "  crate: {count: 0, solid: [1, 1, 3]}\n"
    "  tray: {parts: {lip: {at: [0, 0.4]}}}\n"
    "actors:\n"
    "  ann: {at: [1, 2], speed: 2}\n"
    "  bob: {at: [2, 4], speed: 2}\n"
    "  cy: {at: [3, 4], speed: 2}\n"
    "  di: {at: [4, 4], speed: 2}\n"
    "  ogre: {at: [6, 4], speed: 2, radius: 0.8}\n"
    "  exile: {at: [11.5, 2.5], parts: {nose: {facing: 90}}}\n"
    "interactions:\n"
    "  hold: {steps: [{claim: till}, {wait: ann, for: 20}]}\n";

#define BUY(line)                                                                                  \
    "  buy: {roles: [a], steps: [{claim: till, queue: true, line: " line "},\n"                    \
    "    {route: a, to: [0.5, 0.5]}, {wait: a, for: 20}]}\n"
#define STRAIGHT BUY("[[2, 2], [6, 2]]")
#define DO(who) "{do: buy, with: {a: " #who "}}"
#define THREE "script: [{do: hold}, " DO(bob) ", " DO(cy) ", " DO(di)
/* Where each one's last walk before that time ends, and how it then faces. */
#define PLACES(ms)                                                                                 \
    "SELECT actor, points ->> '$[#-1][0]', points ->> '$[#-1][2]', detail ->> 'facing' FROM "      \
    "routes JOIN (SELECT max(op) op, detail FROM ops WHERE kind = 'route' AND sim_ms < " #ms       \
    " GROUP BY actor) USING (op) ORDER BY actor"
#define IN_A_ROW "bob 2 2 270; cy 2.75 2 270; di 3.5 2 270"
#define OUTCOME(who)                                                                               \
    "SELECT outcome, reason FROM interactions WHERE name = 'buy' AND actor = '" #who "'"

static const struct rule rules[] = {
    {"waiters stand from the first point, face the front, and move up",
     STRAIGHT THREE "]",
     {PLACES(20000), IN_A_ROW, PLACES(20001), "bob 0.5 0.5 null; cy 2 2 270; di 2.75 2 270",
      "SELECT count(*) FROM ops WHERE sim_ms < 20000", "3"}},
    {"a line of one point leads away from the thing",
     BUY("[[2, 2]]") THREE "]",
     {PLACES(20000), IN_A_ROW}},
    {"a line that begins where the holder stands leaves that place free",
     "  buy: {roles: [a], steps: [{claim: till, queue: true, line: [till.front, till.back]},\n"
     "    {route: a, to: till.front}]}\n" THREE "]",
     {PLACES(20000), "bob 2.75 2 270; cy 3.5 2 270; di 4.25 2 270"}},
    {"a line that is marked by its own waiter does not chase it",
     BUY("[exile.nose]") "script: [{do: hold}, " DO(exile) "]",
     {"SELECT count(*) FROM ops WHERE sim_ms < 20000", "1"}},
    {"a line turns at its points",
     BUY("[[2, 2], [2.75, 2], [2.75, 5]]") THREE "]",
     {PLACES(20000), "bob 2 2 270; cy 2.75 2 270; di 2.75 2.75 180"}},
    {"each takes up its own radius",
     STRAIGHT "script: [{do: hold}, " DO(bob) ", " DO(ogre) ", " DO(cy) "]",
     {PLACES(20000), "bob 2 2 270; cy 4.5 2 270; ogre 3.25 2 270"}},
    {"a waiter who leaves is replaced from behind",
     STRAIGHT THREE ", {at: 5, cancel: cy}]",
     {"SELECT actor, points FROM routes JOIN ops USING (op, actor) WHERE sim_ms = 5000",
      "di [[3.5,0,2],[2.75,0,2]]"}},
    {"one who is served on the way goes straight on",
     STRAIGHT THREE ", {at: 0.4, cancel: ann}]",
     {"SELECT kind, sim_ms, detail ->> '$.points[0][2]' FROM ops WHERE actor = 'bob'",
      "route 0 4; stop 400 null; route 400 3.2"}},
    {"a line of parts moves with its counter",
     BUY("[till.front, till.back]") "  other: {steps: [{claim: till}, {wait: ann, for: 5},\n"
                                    "    {place: till, to: [1, 1]}, {wait: ann, for: 15}]}\n"
                                    "script: [{do: other}, " DO(bob) ", " DO(cy) ", " DO(di) "]",
     {PLACES(5000), IN_A_ROW, PLACES(20000), "bob 2 1 270; cy 2.75 1 270; di 3.5 1 270"}},
    {"two lines with one front do not share a place, and one without a line keeps its turn",
     STRAIGHT "  aside: {steps: [{claim: till, queue: true, line: [[2, 2], [2, 5]]},\n"
              "    {wait: cy, for: 1}]}\n"
              "  afar: {steps: [{claim: till, queue: true}, {wait: ogre, for: 1}]}\n"
              "script: [{do: hold}, " DO(bob) ", {do: afar}, {do: aside}, " DO(di) "]",
     {PLACES(20000), "bob 2 2 270; cy 2 2.75 180; di 2.75 2 270",
      "SELECT entity FROM queue_waits ORDER BY leave_ms", "bob; ogre; cy; di"}},
    {"the guest stands in the line, although the staff act first",
     "  buy: {roles: [a], steps: [{claim: till, queue: true, line: [[2, 2], [6, 2]]},\n"
     "    {route: ogre, to: [8, 4]}, {wait: a, for: 1}]}\n" THREE "]",
     {PLACES(20000), IN_A_ROW}},
    {"a waiter who is placed elsewhere walks back, at rest or not",
     STRAIGHT THREE ", {at: 0.4, place: bob, to: [8, 1], now: true},\n"
                    "  {at: 5, place: cy, to: [8, 5], now: true}]",
     {PLACES(20000), IN_A_ROW, "SELECT sim_ms FROM ops WHERE kind = 'route' AND sim_ms < 20000",
      "0; 0; 0; 400; 5000"}},
    {"one who is picked up is cancelled",
     STRAIGHT THREE ", {at: 5, parent: cy, to: ogre, now: true}]",
     {OUTCOME(cy), "cancelled cy was picked up"}},
    {"one who cannot reach the line fails, and leaves no gap",
     STRAIGHT "script: [{do: hold}, " DO(bob) ", " DO(exile) ", " DO(cy) ", " DO(di) "]",
     {OUTCOME(exile), "unreachable exile has no way to a place in the line", PLACES(20000),
      IN_A_ROW}},
    /* The crate covers x from 3 to 4. */
    {"the line parts round a solid, and closes when that is taken away",
     STRAIGHT THREE ", {at: 0.2, spawn: box, like: crate, to: [3.5, 1.5]}, {at: 9, remove: box}]",
     {PLACES(9000), "bob 2 2 270; cy 4.3 2 270; di 5.05 2 270", PLACES(20000), IN_A_ROW}},
    {"a waiter can chat in the line, and goes back afterwards",
     STRAIGHT "  chat: {if_busy: interleave, steps: [{route: cy, to: [2.75, 4]},\n"
              "    {wait: cy, for: 2}]}\n" THREE ", {at: 5, do: chat}]",
     {"SELECT sim_ms FROM ops WHERE actor = 'cy' AND sim_ms < 20000", "0; 5000; 8000",
      PLACES(20000), IN_A_ROW}},
    {"a waiter who carries the place where it will be served does not turn to and fro for ever",
     "  buy: {roles: [a], steps: [{claim: till, queue: true, line: [[2, 2], [6, 2]]},\n"
     "    {route: a, to: tray.lip}]}\n"
     "script: [{place: bob, to: [2.4, 2], face: 270}, {parent: tray, to: bob}, {do: hold},\n"
     "  {do: buy, with: {a: bob}}, {spawn: crate, like: crate, to: [5, 4.4]}]",
     {PLACES(19000), "bob 2 2 270"}},
};

TEST_EACH(lines_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(a_restore_at_any_tick_changes_nothing, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

/* The door is at x = 5 to 6, so the middles of bodies keep about 1.2 m from that. */
TEST(a_line_that_grows_past_a_door_leaves_it_clear) {
    take_check_rule(
        "level: {text: \"#####+#####\\n...........\\n\"}\nobjects: {till: {at: [0.5, 1.5]}}\n"
        "actors: {g: {count: 7, at: [9.5, 1.5], does: buy}}\nduration: 20\n",
        &(struct rule){"a door is left clear",
                       "interactions: {buy: {roles: [a], steps: [{claim: till, queue: true, "
                       "line: [[2, 1.5]]}, {wait: a, for: 60}]}}",
                       {"SELECT count(*), total(points ->> '$[#-1][0]' BETWEEN 4.3 AND 6.7) FROM "
                        "routes",
                        "6 0"}});
}

enum { SIDE = 12, CROWD = 30, ELBOW_MM = 140 };

/* Pillars, which leave the border and the counter's corner free. */
static const char *random_room(struct random *random) {
    static char text[SIDE * (SIDE + 2) + 1];
    char *end = text;
    for (int z = 0; z < SIDE; z++) {
        for (int x = 0; x < SIDE; x++)
            *end++ = x % 2 && z % 2 && x + z > 4 && random_between(random, 0, 1) ? '#' : '.';
        *end++ = '\\';
        *end++ = 'n';
    }
    return text;
}

struct body {
    struct point at;
    int32_t radius_mm;
};

static void require_clear(const struct world *world, const struct body *bodies) {
    for (const struct body *a = bodies; a < bodies + CROWD; a++) {
        REQUIRE(a->radius_mm && world_has_room(world, a->at, a->radius_mm), "no room at %d, %d",
                a->at.x, a->at.z);
        for (const struct body *b = bodies; b < a; b++)
            REQUIRE(point_distance(a->at, b->at) >= a->radius_mm + b->radius_mm + ELBOW_MM,
                    "two are too near at %d, %d", a->at.x, a->at.z);
    }
}

/* Each guest has a stay of 100 s, so everybody has come to rest before each is served. */
TEST_EACH(more_waiters_than_fit_stand_clear_of_walls_and_of_each_other, 6) {
    struct random random = random_stream((uint64_t)index, "room", "line");
    struct take *take = take_run(scratch_printf(
        "tick_rate: 1\nduration: 1000\nlevel: {text: \"%s\"}\nobjects: {till: {at: [0.5, 0.5]}}\n"
        "actors:\n  thin: {count: %d, at: random, radius: 0.2, does: buy}\n"
        "  wide: {count: %d, at: random, radius: 0.4, does: buy}\n"
        "interactions:\n  buy: {roles: [a], steps: [{wait: a, for: 1}, {claim: till, queue: true, "
        "line: %s}, {route: a, to: till}, {wait: a, for: 100}]}\n",
        random_room(&random), CROWD / 2, CROWD / 2,
        index % 2 ? "[[2, 2]]" : "[[2, 0.5], [4, 0.5]]"));
    struct world *world = NULL;
    struct error error;
    REQUIRE_OK(content_make_world(take->content, &world, &error), error);
    struct body bodies[CROWD] = {0};
    int64_t last_us = 0;
    int looks = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct op *op = &take->records.items[i]->is.op;
        if (take->records.items[i]->kind != RECORD_OP || op->kind != OP_ROUTE)
            continue;
        bool rested = op->stamp_us > last_us + 50 * SECOND_US;
        if (rested)
            require_clear(world, bodies);
        looks += rested;
        last_us = op->stamp_us;
        const struct cast_member *member = map_get_text(&take->content->members, op->actor);
        bodies[(member - take->content->cast.items) % CROWD] =
            (struct body){op->points.items[op->points.count - 1], member->kind->radius_mm};
    }
    ck_assert_int_ge(looks, 8);
    world_destroy(world);
    take_destroy(take);
}

static int64_t walks_to_serve(int count) {
    struct take *take = take_run(scratch_printf(
        "tick_rate: 1\nobjects: {till: {}}\nactors: {g: {count: %d, at: [1, 1], does: buy}}\n"
        "interactions:\n  buy: {roles: [a], steps: [{claim: till, queue: true, line: [[1, 0]]}, "
        "{wait: a, for: 1}, {remove: a}]}\n",
        count));
    int64_t walks = 0;
    for (size_t i = 0; i < take->records.count; i++)
        walks += take->records.items[i]->kind == RECORD_OP &&
                 take->records.items[i]->is.op.kind == OP_ROUTE;
    take_destroy(take);
    return walks;
}

TEST(the_front_of_a_line_moves_up_every_time_but_its_far_end_does_not) {
    ck_assert_int_eq(walks_to_serve(21), 20 * 21 / 2);
    ck_assert_int_lt(walks_to_serve(301), 300 * 301 / 2 / 3);
}
