/* Tags, and choosing by walking distance: by hand, and against a look at every candidate. */
#include "base/random.h"
#include "sim/autonomy/autonomy.h"
#include "sim/autonomy/verdict.h"
#include "sim/nearest/nearest.h"
#include "sim/stepper.h"
#include "sim/steps/claim.h"
#include "sim/steps/journey.h"
#include "sim/steps/route_goal.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"
#include "world/built.h"

/* The far corridor is reached round the right end. The cell at [0.5, 4.5] is walled in, and the one
 * at [3.5, 4.5] has a door. */
static const char setting[] =
    "tick_rate: 5\n"
    "duration: 8\n"
    "level:\n"
    "  text: |\n"
    "    ..........\n"
    "    ########..\n"
    "    ..........\n"
    "    ###+######\n"
    "    .##.######\n"
    "doors: {gate: {at: [3.5, 3.5], locked: true}}\n"
    "interactions:\n"
    "  sit: {roles: [a], steps: [{claim: seat.any, as: seat}, {route: a, to: seat},\n"
    "    {wait: a, for: 60}]}\n"
    "  ring: {roles: [a], steps: [{claim: seat.any, as: it}, {turn: it, to: 90}]}\n"
    "  break_in: {roles: [a], steps: [{claim: seat.any, as: it}, {door: gate, locked: false},\n"
    "    {route: a, to: it}]}\n"
    "  send: {roles: [a, b], steps: [{wait: a, for: 1}, {claim: seat.any, as: it},\n"
    "    {route: b, to: it}]}\n"
    "  face: {roles: [a], steps: [{claim: seat.any, as: it}, {route: a, to: it.front}]}\n"
    "  perch: {roles: [a, b], steps: [{claim: b.any, as: it}, {route: a, to: it},\n"
    "    {wait: a, for: 60}]}\n"
    "  eat: {roles: [a, b], steps: [{claim: b}, {route: a, to: b, near: 1}, {wait: a, for: 60}]}\n"
    "  wait_for: {roles: [a], steps: [{claim: seat.any, as: it, queue: true},\n"
    "    {route: a, to: it}]}\n"
    "  order: {roles: [a, b], steps: [{claim: b, queue: true}, {route: a, to: b},\n"
    "    {wait: b, for: 60}]}\n"
    "  phone: {roles: [a, b], steps: [{wait: a, for: 60}]}\n"
    "objects:\n"
    "  spare: {count: 0, tags: [seat], parts: [front]}\n";

#define ANN "actors: {ann: {at: [0.5, 0.5], speed: 9}}\n"
#define TWO "actors: {ann: {at: [0.5, 0.5], speed: 9}, bob: {at: [0.5, 0.5], speed: 9}}\n"
#define HUNGRY(count)                                                                              \
    "actors: {ann: {at: [0.5, 0.5], vars: {hunger: 10}, needs: [hunger], count: " count "}}"
#define BEHIND "  behind: {at: [0.5, 2.5], tags: [seat]}\n"
#define ALONG "  along: {at: [6.5, 0.5], tags: [seat]}\n"
#define WALLED "  walled: {at: [0.5, 4.5], tags: [seat]}\n"
#define LOCKED "  locked: {at: [3.5, 4.5], tags: [seat]}\n"
#define DO(what) "script: [{do: " what ", with: {a: ann}}]"
#define BOTH_SIT "script: [{do: sit, with: {a: ann}}, {do: sit, with: {a: bob}}]"
#define ENDS "SELECT points -> '$[#-1]' FROM routes"
#define FAILURE "SELECT outcome, reason FROM interactions WHERE reason NOT NULL"
#define TURNED "SELECT actor FROM ops WHERE kind = 'place'"
#define CHOICES "SELECT entity, verdict FROM choices"

static const struct rule rules[] = {
    {"the nearest is the shortest walk", BEHIND ALONG ANN DO("sit"), {ENDS, "[6.5,0,0.5]"}},
    {"a link shortens it",
     BEHIND ALONG ANN "links: {vault: {from: [1.5, 0.5], to: [1.5, 2.5]}}\n" DO("ring"),
     {TURNED, "behind"}},
    {"a tag spans whole entities, parts and spawned copies",
     "  table: {at: [4.5, 0.5], parts: {top: {}, l: {at: [-1, 0], tags: seat},\n"
     "    r: {at: [1, 0], tags: [seat]}}}\n"
     "actors: {g: {at: [0.5, 0.5], count: 4, does: sit}}\n"
     "script: [{spawn: extra, like: spare, to: [4.5, 0.5]}]",
     {ENDS, "[3.5,0,0.5]; [4.5,0,0.5]; [5.5,0,0.5]", FAILURE " LIMIT 1",
      "busy seat.any is claimed by g_1 (sit)"}},
    {"what is free but cut off is unreachable",
     WALLED LOCKED BEHIND TWO BOTH_SIT,
     {ENDS, "[0.5,0,2.5]", FAILURE, "unreachable bob has no way to any free seat"}},
    {"until its door is unlocked",
     LOCKED ANN "script: [{do: sit, with: {a: ann}},\n"
                "  {at: 1, door: gate, locked: false}, {at: 2, do: sit, with: {a: ann}}]",
     {ENDS, "[3.5,0,4.5]"}},
    {"which the interaction may do itself", LOCKED ANN DO("break_in"), {ENDS, "[3.5,0,4.5]"}},
    {"a tag that nothing has yet is unreachable",
     ANN DO("sit"),
     {FAILURE, "unreachable seat is the tag of nothing that exists"}},
    {"a wide walker skips what only a narrow one can reach",
     "  along: {at: [2.5, 0.5], tags: seat}\nactors: {ann: {at: [9, 1.5], radius: 0.7}}\n" DO(
         "sit"),
     {FAILURE, "unreachable ann has no way to any free seat"}},
    {"a solid cuts a corridor off",
     "  crate: {at: [3.5, 0.5], solid: [1, 2, 0.9]}\n" ALONG ANN DO("sit"),
     {FAILURE, "unreachable ann has no way to any free seat"}},
    {"a solid, and a thing in a wall, are reached as a route reaches them",
     "  fridge: {at: [9.5, 0.5], solid: [0.6, 2, 0.6], tags: seat}\n"
     "  lever: {at: [3.5, 1, 1.1], tags: seat}\n" TWO BOTH_SIT,
     {"SELECT count(*) FROM routes", "2", FAILURE, ""}},
    {"a part is as far as its approach",
     "  hatch: {at: [0.5, 0.5], parts: {p: {approach: [0, 2], tags: seat}}}\n" ALONG ANN DO("sit"),
     {ENDS, "[6.5,0,0.5]"}},
    {"and a whole is as far as the part that the route names",
     "  hatch: {at: [1.5, 0.5], tags: seat, parts: {front: {at: [0, 2]}}}\n"
     "  till: {at: [6.5, 0.5], tags: seat, parts: {front: {at: [1, 0]}}}\n" ANN DO("face"),
     {ENDS, "[7.5,0,0.5]"}},
    {"one entity's parts rank in the same way",
     "  sofa: {at: [0.5, 0.5], parts: {x: {at: [0, 4]}, y: {at: [0, 2]}, z: {at: [5, 0]}}}\n"
     "actors: {g: {at: [0.5, 0.5], count: 3, does: {do: perch, with: {b: sofa}}}}",
     {ENDS, "[5.5,0,0.5]; [0.5,0,2.5]", FAILURE " LIMIT 1",
      "unreachable g_3 has no way to any free part of sofa"}},
    {"a claim with no route takes what is cut off, if that is all there is",
     WALLED ANN DO("ring"),
     {TURNED, "walled"}},
    {"if another walks, it must be within their reach",
     ALONG WALLED "actors: {ann: {at: [0.5, 0.5]}, bob: {at: [0.5, 4.4]}}\n"
                  "script: [{do: send, with: {a: ann, b: bob}}]",
     {ENDS, "[0.5,0,4.5]"}},
    {"a part goes with its entity when that turns",
     "  arm: {at: [6, 0.5], parts: {p: {at: [2, 0], tags: seat}}}\n" ALONG ANN
     "script: [{do: ring, with: {a: ann}}, {at: 1, turn: arm, to: 180},\n"
     "  {at: 2, do: sit, with: {a: ann}}]",
     {ENDS, "[4,0,0.5]"}},
    {"and what is carried goes with its carrier",
     BEHIND ALONG TWO "script: [{parent: behind, to: bob}, {place: bob, to: [9.5, 0.5]},\n"
                      "  {at: 1, do: ring, with: {a: ann}}, {at: 2, place: bob, to: [2.5, 0.5]},\n"
                      "  {at: 3, do: sit, with: {a: ann}}]",
     {TURNED " AND actor != 'bob'", "along", ENDS, "[2.5,0,0.5]"}},
    {"an offer is scored by its walk",
     "  behind: {at: [0.5, 2.5], offers: &eat {eat: {promises: {hunger: 10}}}}\n"
     "  along: {at: [6.5, 0.5], offers: *eat}\n"
     "  walled: {at: [0.5, 4.5], offers: *eat}\n" HUNGRY("1"),
     {CHOICES, "walled unreachable; along chosen; behind outscored",
      "SELECT score, distance_m FROM choices WHERE verdict = 'chosen'", "62.5 6"}},
    {"one with no route need not be reached",
     "  walled: {at: [0.5, 4.5], offers: {phone: {promises: {hunger: 10}}}}\n" HUNGRY("1"),
     {CHOICES, "walled chosen"}},
    {"within is in a straight line",
     "  pie: {at: [0.5, 2.5], offers: {eat: {promises: {hunger: 9}, within: 2}}}\n" HUNGRY("1"),
     {CHOICES, "pie chosen"}},
    {"an offer of any part is as far as the nearest that is free and can be reached",
     "  sofa: {at: [0.5, 0.5], offers: {perch: {promises: {hunger: 9}}},\n"
     "    parts: {x: {at: [0, 4]}, y: {at: [8, 0]}, z: {at: [5, 0]}}}\n" HUNGRY("3"),
     {"SELECT actor, distance_m FROM choices", "ann_1 5; ann_2 8"}},
    {"a seat that is cut off does not turn a queue away",
     WALLED ALONG TWO "script: [{do: wait_for, with: {a: ann}}, {do: wait_for, with: {a: bob}}]",
     {ENDS, "[6.5,0,0.5]; [6.5,0,0.5]", FAILURE, ""}},
    {"an offer with a queue stays available while others are served",
     "  bar: {at: [2.5, 0.5], offers: {order: {promises: {hunger: 9}}}}\n" HUNGRY("3"),
     {CHOICES, "bar chosen; bar chosen; bar chosen"}},
    {"a tag stands for its entities in notices, ignores and a zone's for",
     "  pie: {at: [2.5, 0.5], tags: [food, seat]}\n"
     "actors:\n  ann: {at: [0.5, 0.5], sight: {}, notices: {food: phone}}\n"
     "  bob: {at: [1.5, 0.5], sight: {}, notices: {pie: phone}, ignores: [food], tags: [staff]}\n"
     "zones: {hall: {box: [[0, 0], [9, 1]], for: staff, on_enter: ring}}",
     {"SELECT name, actor FROM interactions ORDER BY name", "phone ann; ring bob"}},
};

TEST_EACH(the_nearest_follows_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
    take_check_restores(setting, &rules[index]);
}

TEST(a_storey_above_is_as_far_as_its_stairs) {
    struct built built = {0};
    struct bytes encoded = {0};
    built_tower(&built, 2);
    struct level *level = built_level(&built);
    level_encode(level, &encoded);
    struct take *take = take_run_on(
        "level: {file: tower.obj}\nactors: {ann: {at: [1, 0, 5]}}\n"
        "objects: {above: {at: [1, 3.2, 5], tags: seat}, along: {at: [9, 0, 5], tags: seat}}\n"
        "interactions: {sit: {steps: [{claim: seat.any, as: s}, {route: ann, to: s}]}}\n"
        "script: [{do: sit}]",
        bytes_span(&encoded));
    struct point end = {0};
    for (size_t i = 0; i < take->records.count; i++) {
        const struct op *op = &take->records.items[i]->is.op;
        if (take->records.items[i]->kind == RECORD_OP && op->kind == OP_ROUTE)
            end = op->points.items[op->points.count - 1];
    }
    ck_assert_int_eq(end.x, 9000);
    take_destroy(take);
    bytes_release(&encoded);
    level_destroy(level);
}

/* ---- Random houses, in which things are claimed, moved, spawned and locked away */

enum { SIDE = 14, THINGS = 14, GUESTS = 5, COMMANDS = 24, TICKS = 30, NEAR_MM = 700 };

static const char *some_point(struct random *random) {
    int x = (int)random_below(random, SIDE / 2) * 2;
    int z = (int)random_below(random, SIDE / 2) * 2;
    return scratch_printf("[%d.5, %d.5]", x, z);
}

static void write_level(struct random *random, struct bytes *text) {
    bytes_printf(text, "level:\n  text: |\n");
    for (int z = 0; z < SIDE; z++) {
        bytes_printf(text, "    ");
        for (int x = 0; x < SIDE; x++) {
            int cell = x % 2 || z % 2 ? "....##~"[random_below(random, 7)] : '.';
            bytes_printf(text, "%c", x != SIDE / 2 ? cell : z == 4 ? '+' : '#');
        }
        bytes_printf(text, "\n");
    }
    bytes_printf(text, "doors: {gate: {at: [7.5, 4.5]}}\n");
    if (!random_below(random, 3))
        bytes_printf(text, "links: {jump: {from: [%d.5, 0.5], to: [12.5, 12.5], one_way: true}}\n",
                     2 * (int)random_below(random, 3));
}

static void write_command(struct random *random, struct bytes *text) {
    int thing = (int)random_below(random, THINGS);
    int guest = 1 + (int)random_below(random, GUESTS);
    const char *to = some_point(random);
    const char *const commands[] = {
        scratch_printf("door: gate, locked: %s, open: false", thing % 2 ? "true" : "false"),
        scratch_printf("door: gate, open: true"),
        scratch_printf("place: t%d, to: %s", thing, to),
        scratch_printf("turn: t%d, to: %d", thing, 90 * guest),
        scratch_printf("move: t%d, to: %s, for: 2", thing, to),
        scratch_printf("route: t%d, to: %s, speed: 5", thing, to),
        scratch_printf("parent: t%d, to: guest_%d", thing, guest),
        scratch_printf("remove: t%d", thing),
        scratch_printf("spawn: extra, like: t%d, to: %s", thing, to),
        scratch_printf("set: t%d, vars: {stock: %d}", thing, guest % 2),
        scratch_printf("cancel: guest_%d", guest),
        scratch_printf("do: sit, with: {a: guest_%d}", guest),
    };
    int at = (int)random_below(random, TICKS);
    bytes_printf(text, "  - {at: %d.%d, %s}\n", at / 5, at % 5 * 2,
                 commands[random_below(random, COUNT_OF(commands))]);
}

static struct content *load_house(uint64_t seed) {
    static const char *const things[] = {
        "tags: seat, offers: {eat: {promises: {hunger: 9}}}",
        "tags: seat, offers: {eat: {promises: {hunger: 7}, if: {var: b.stock}}}",
        "tags: seat, offers: {use: {promises: {hunger: 8}, within: 6}}",
        "parts: {l: {at: [1, 0], tags: seat}, r: {at: [0, 2], tags: seat}}",
        "tags: seat, offers: {eat: {promises: {hunger: 9}}}, solid: [0.4, 1, 0.4]",
    };
    struct random random = random_stream(seed, "house", "test");
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    size_t sorts = COUNT_OF(things) - (seed % 6 != 0); /* paths among solids are slow */
    bytes_printf(&text, "troupe: 1\ntick_rate: 5\nduration: 9\non_error: skip\n");
    write_level(&random, &text);
    bytes_printf(
        &text,
        "interactions:\n"
        "  sit: {roles: [a], steps: [{claim: seat.any, as: s},\n"
        "    {route: a, to: s, near: 0.7}, {wait: a, for: 1}]}\n"
        "  eat: {roles: [a, b], steps: [{claim: b}, {route: a, to: b, near: 0.7},\n"
        "    {wait: a, for: 1}]}\n"
        "  use: {roles: [a, b], steps: [{route: a, to: b, near: 0.7}, {wait: b, for: 1}]}\n"
        "actors:\n  guest: {at: %s, count: %d, speed: 6, vars: {hunger: 9}, needs: hunger}\n",
        some_point(&random), GUESTS);
    bytes_printf(&text, "  idler: {at: %s, vars: {hunger: 0}}\nobjects:\n", some_point(&random));
    const char *at = NULL;
    for (int i = 0; i < THINGS; i++) {
        at = i % 3 == 1 ? at : some_point(&random);
        bytes_printf(&text, "  t%d: {at: %s, vars: {stock: %d}, %s}\n", i, at, i % 2,
                     things[i ? random_below(&random, sorts) : 0]);
    }
    bytes_printf(&text, "script:\n");
    for (int i = 0; i < COMMANDS; i++)
        write_command(&random, &text);
    REQUIRE_OK(content_restore_sources(&(struct source){"test.yaml", bytes_text(&text)}, 1,
                                       (struct span){0}, &content, &error),
               error);
    bytes_release(&text);
    return content;
}

/* The distance as the manual defines it, or INT64_MAX. */
static int64_t distance_to(struct sim *sim, const struct entity *walker, struct resolved_role to) {
    struct spot spot;
    role_spot(sim, to, &spot);
    int64_t walk_mm = route_goal_walk_mm(sim, walker, to, NEAR_MM);
    int64_t line_mm = point_distance(route_foothold(sim, walker), spot.approach);
    return walk_mm < 0 ? INT64_MAX : fixed_max(line_mm, walk_mm ? walk_mm + NEAR_MM : 0);
}

struct winner {
    struct nearest_search search;
    struct entity *entity;
    int64_t cost;
};

static void compete(struct winner *winner, struct entity *entity, int64_t cost) {
    if (cost < winner->cost ||
        (winner->entity && cost == winner->cost && entity->order < winner->entity->order)) {
        winner->entity = entity;
        winner->cost = cost;
    }
}

static bool take_first(struct nearest_search *search, const struct vacancy *vacancy,
                       struct distance distance) {
    compete(OWNER_OF(search, struct winner, search), vacancy->entity, distance.mm);
    return false;
}

static void check_seats(struct sim *sim, const struct entity *walker) {
    const struct tag *tag = tag_named(sim->content, "seat");
    struct winner expected = {.cost = INT64_MAX};
    for (size_t i = 0; i < tag->bearers.count; i++) {
        const struct part *part = tag->bearers.items[i].part;
        LIST_EACH (seat, entity_copies(sim, tag->bearers.items[i].kind), struct entity, in_copies) {
            struct resolved_role role = {.entity = seat, .part = part ? part->name : NULL};
            if (entity_is_alive(seat) && !claim_holder(seat, role_mask(role), NULL))
                compete(&expected, seat, distance_to(sim, walker, role));
        }
    }
    struct winner found = {{.shelf = shelf_of_tag(sim, tag, NULL),
                            .trip = {walker, NEAR_MM},
                            .worst_cost = INT64_MAX,
                            .worst_order = INT64_MAX,
                            .take = take_first},
                           .cost = INT64_MAX};
    nearest_run(sim, &found.search);
    ck_assert_int_eq(found.cost, expected.cost);
    ck_assert_ptr_eq(found.entity, expected.entity);
}

static void check_offers(struct sim *sim, struct entity *actor) {
    struct winner expected = {0};
    LIST_EACH (maker, &sim->entity_list, struct entity, in_sim) {
        if (!entity_is_alive(maker) || !maker->kind->offers.count)
            continue;
        const struct offer_def *offer = maker->kind->offers.items;
        if (verdict_on(sim, (struct proposal){offer, actor, maker}) != VERDICT_OUTSCORED)
            continue;
        int64_t mm = distance_to(sim, actor, (struct resolved_role){.entity = maker});
        int64_t gain = 9 * offer->amounts.items->value.number;
        if (mm != INT64_MAX)
            compete(&expected, maker, -fixed_scale(gain, 10000, 10000 + mm));
    }
    ck_assert_ptr_eq(choice_make(sim, actor, SCORES_ALWAYS).offerer, expected.entity);
}

/* One guest, who stands where others often do, and one who never moves. */
static void check_two(void *context) {
    struct sim *sim = context;
    struct entity *guest = entity_named(sim, "guest_5");
    check_seats(sim, guest);
    check_offers(sim, guest);
    check_seats(sim, entity_named(sim, "idler"));
}

TEST_EACH(the_index_agrees_with_a_look_at_everything, 18) {
    struct content *content = load_house((uint64_t)index);
    struct stepper stepper = stepper_start(content, 1);
    struct error error;
    for (int tick = 1; tick <= TICKS; tick += 2) {
        stepper_run_to(&stepper, tick);
        REQUIRE_OK(pool_run(&stepper.sim->pool, check_two, stepper.sim, &error), error);
    }
    stepper_release(&stepper);
    content_destroy(content);
}

TEST_EACH(a_fresh_index_decides_as_an_old_one_does, 18) {
    struct content *content = load_house((uint64_t)index + 1000);
    struct stepper old = stepper_start(content, 1);
    struct stepper fresh = stepper_start(content, 1);
    struct error error;
    for (int tick = 1; tick <= TICKS; tick++) {
        stepper_run_to(&old, tick);
        stepper_run_to(&fresh, tick);
        ck_assert_uint_eq(sim_summary(old.sim).hash, sim_summary(fresh.sim).hash);
        REQUIRE_OK(stepper_restore(&fresh, stepper_save(&fresh), &error), error);
    }
    stepper_release(&old);
    stepper_release(&fresh);
    content_destroy(content);
}
