/* Routes that follow their target. Each rule's times are worked by hand, and distances are measured
 * on screen, between the sounds that the two make as they hug. */
#include "base/random.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

#include <string.h>

#define CLIPS                                                                                      \
    "tick_rate: 10\n"                                                                              \
    "sounds: {pat: {}}\n"                                                                          \
    "clips:\n"                                                                                     \
    "  hug: {length: 2, events: {touch: {at: 0, sound: pat}}}\n"                                   \
    "  wave: {length: 1}\n"                                                                        \
    "  leap: {length: 1, moves: [0, 0, 6]}\n"
#define HUG "{play: {a: hug, b: hug}, sync: [[hug]]}"

static const char setting[] =
    CLIPS "objects: {ball: {at: [0, 8]}}\n"
          "actors:\n"
          "  ann: {at: [0, 0], speed: 2, vars: {here: 0}}\n"
          "  bob: {at: [10, 0], speed: 1, parts: {back: {at: [0, -3]}}}\n"
          "  cy: {at: [10, 5], speed: 1, parts: {back: {at: [0, -3]}}}\n"
          "interactions:\n"
          "  greet: {roles: [a, b], steps: [{route: a, to: b, near: 0.5}, " HUG "]}\n";

#define MEET(keys, steps) "  meet: {roles: [a, b], " keys "steps: [" steps "]}\n"
#define GREET "{do: greet, with: {a: ann, b: bob}}"
#define DO_MEET "{do: meet, with: {a: ann, b: bob}}"
#define APPROACH "{route: a, to: b, near: 0.5}, "
/* The greatest distance at which a hug was shown, to the nearest centimetre, is at most 0.5 m. */
#define TOGETHER                                                                                   \
    ("SELECT max((p.x - q.x) * (p.x - q.x) + (p.z - q.z) * (p.z - q.z)) < 505 * 505 FROM cues p "  \
     "JOIN cues q USING (at_ms) WHERE p.cue = 'sound' AND q.cue = 'sound' AND p.actor < q.actor")
#define HUGS_AT "SELECT round(sim_ms / 1000.0, 1) FROM clips WHERE clip = 'hug' AND actor = 'ann'"
#define ANNS_END                                                                                   \
    "SELECT outcome, round(end_ms / 1000.0, 1), reason FROM interactions WHERE actor = 'ann'"
#define ANNS_OPS "SELECT kind, round(sim_ms / 1000.0, 1) FROM ops WHERE actor = 'ann'"
#define ANN_STOPS "SELECT round(at_ms / 1000.0, 1) FROM cues WHERE cue = 'stop' AND actor = 'ann'"
#define ANN_IS_AT                                                                                  \
    "SELECT round(x / 1000.0, 1), round(z / 1000.0, 1) FROM cues WHERE cue = 'stop' AND "          \
    "actor = 'ann' ORDER BY at_ms DESC LIMIT 1"

static const struct rule rules[] = {
    {"a target at rest costs one walk",
     "script: [" GREET "]",
     {"SELECT kind, sim_ms FROM ops", "route 0; arb 4750", TOGETHER, "1"}},
    {"the follower catches up, keeps pace without a pause, and meets the target when it is free",
     "script: [{route: bob, to: [30, 0]}, {route: bob, to: [30, 10]}, " GREET "]",
     {HUGS_AT, "30", TOGETHER, "1", "SELECT count(*) FROM routes WHERE actor = 'ann'", "3",
      ("SELECT count(*) FROM cues s WHERE cue = 'stop' AND actor = 'ann' AND at_ms < 29900 AND "
       "NOT EXISTS (SELECT 1 FROM cues WHERE cue = 'move' AND actor = 'ann' AND at_ms = s.at_ms)"),
      "0"}},
    {"standing beside a busy target takes no operations",
     "script: [{wait: bob, for: 100}, " GREET "]",
     {ANNS_OPS, "route 0; arb 100"}},
    {"a step between the route and the meeting waits for the target too",
     MEET("", APPROACH "{play: {a: wave}}, " HUG) "script: [{wait: bob, for: 9}, " DO_MEET "]",
     {ANNS_OPS, "route 0; arb 9; arb 10"}},
    {"a target that comes nearer is met on the way",
     "script: [{route: bob, to: [-20, 0]}, {route: ann, to: bob, near: 1, follow: true}]",
     {ANNS_END, "done 3 null", ANN_IS_AT, "6 0"}},
    {"with no `near`, a moving target is caught within 5 cm",
     "script: [{route: bob, to: [40, 0]}, {route: ann, to: bob, follow: true, speed: 11}]",
     {"SELECT round(end_ms) BETWEEN 995 AND 1000 FROM interactions WHERE actor = 'ann'", "1"}},
    {"a target that is not held or claimed is not followed",
     "script: [{route: bob, to: [10, 20]}, {route: ann, to: bob}]",
     {ANN_IS_AT, "10 0"}},
    {"nor is one with `follow: false`",
     MEET("",
          "{route: a, to: b, follow: false}, " HUG) "script: [{route: bob, to: [10, 20]}, " DO_MEET
                                                    "]",
     {ANN_IS_AT, "10 0"}},
    {"`for` gives up on a faster target",
     "duration: 20\nscript: [{steer: bob, velocity: [3, 0]},\n"
     "  {route: ann, to: bob, follow: true, for: 6}]",
     {ANNS_END, "unreachable 6 ann did not get there in time", ANN_STOPS " AND at_ms > 6000", ""}},
    {"and on any route",
     "script: [{route: ann, to: [50, 0], for: 2}]",
     {ANNS_END, "unreachable 2 ann did not get there in time", ANN_IS_AT, "4 0"}},
    {"and on waiting beside the target",
     MEET("", "{route: a, to: b, for: 8}, " HUG) "script: [{wait: bob, for: 9}, " DO_MEET "]",
     {ANNS_END, "unreachable 8 ann did not get there in time"}},
    {"but not on one that arrives at that moment",
     "script: [{route: ann, to: [4, 0], for: 2}]",
     {ANNS_END, "done 2 null"}},
    {"two who walk to each other meet between",
     MEET("", APPROACH "{route: b, to: a, near: 0.5}, " HUG) "script: [" DO_MEET "]",
     {HUGS_AT, "3.2", TOGETHER, "1"}},
    {"so do two who follow each other in different interactions",
     "script: [{route: ann, to: bob, near: 1, follow: true},\n"
     "  {route: bob, to: ann, near: 1, follow: true}]",
     {"SELECT outcome, round(end_ms / 1000.0, 1) FROM interactions", "done 3; done 3"}},
    {"two who can never get behind each other give up, so the session ends",
     "script: [{route: cy, to: bob.back, follow: true}, {route: bob, to: cy.back, follow: true}]",
     {"SELECT count(*) FROM interactions WHERE end_ms IS NULL", "0"}},
    {"the target may be moved by a parallel step of the same interaction",
     MEET("", APPROACH "{route: b, to: [10, 12]}, " HUG) "script: [" DO_MEET "]",
     {HUGS_AT, "12", TOGETHER, "1"}},
    {"or by a step that waits for the route, which is then opened again",
     MEET("", APPROACH "{claim: ball}, {route: b, to: [20, 0]}, " HUG) "script: [" DO_MEET "]",
     {"SELECT sim_ms >= 14750 FROM ops WHERE kind = 'arb'", "1", TOGETHER, "1"}},
    {"a target that waits for what the follower does next is not waited for",
     MEET("", "{wait: b, until: {var: a.here, is: 1}}, " APPROACH
              "{set: a, vars: {here: 1}}, " HUG) "script: [" DO_MEET "]",
     {"SELECT outcome FROM interactions", "done", TOGETHER, "1"}},
    {"a follower that interleaves gets its turn",
     MEET("if_busy: interleave, ",
          APPROACH HUG) "  pace: {roles: [a], steps: [{repeat: 50, steps:\n"
                        "    [{route: a, to: [10, 4]}, {route: a, to: [10, "
                        "0]}]}]}\n"
                        "script: [{do: pace, with: {a: bob}}, " DO_MEET "]",
     {HUGS_AT, "8", TOGETHER, "1"}},
    {"root motion is followed",
     "script: [{wait: bob, for: 5}, {play: {bob: leap}}, " GREET "]",
     {TOGETHER, "1", "SELECT sim_ms BETWEEN 7700 AND 8100 FROM clips WHERE clip = 'hug' LIMIT 1",
      "1"}},
    {"so is a flight",
     "script: [{move: bob, to: [20, 0], for: 1, arc: 4}, " GREET "]",
     {HUGS_AT, "9.8", TOGETHER, "1"}},
    {"and a target that is placed",
     "script: [" GREET ", {at: 1, place: bob, to: [2, 6.5], now: true}]",
     {HUGS_AT, "4", TOGETHER, "1"}},
    {"one who is carried is met when the carrier stops",
     "script: [{parent: bob, to: cy}, {route: cy, to: [10, 25]}, " GREET "]",
     {HUGS_AT, "20", TOGETHER, "1"}},
    {"but can be taken in passing",
     MEET("",
          APPROACH "{parent: b, to: a}") "script: [{place: cy, to: [10.5, 0]}, {parent: bob, to: "
                                         "cy}, {route: cy, to: [90, 0]}, " DO_MEET "]",
     {ANNS_END, "done 10 null"}},
    {"a late role that is steered is caught",
     MEET("late: [b], ", APPROACH HUG) "script: [{steer: bob, velocity: [1, 0]}, " DO_MEET "]",
     {HUGS_AT, "9.5", TOGETHER, "1"}},
    {"a late role that cannot be pre-empted is followed until it is free",
     MEET("late: [b], ", APPROACH HUG) "script: [{route: bob, to: [30, 0]}, " DO_MEET "]",
     {HUGS_AT, "20", TOGETHER, "1"}},
    {"a late role that leaves during a step between is followed again",
     MEET("late: [b], priority: 1, ",
          APPROACH "{wait: a, for: 4}, " HUG) "script: [" DO_MEET ", {at: 5, route: bob, to: "
                                              "[30, 0]}]",
     {HUGS_AT, "12.5", TOGETHER, "1"}},
    {"two followers take a late role when both have caught up",
     MEET("late: [b], priority: 1, ", APPROACH
          "{route: cy, to: b, near: 0.5, speed: 1.2}, "
          "{play: {a: hug, b: hug, cy: wave}}") "script: [{route: bob, to: [90, 0]}, " DO_MEET "]",
     {TOGETHER, "1", "SELECT outcome, end_ms < 13000 FROM interactions WHERE actor = 'bob'",
      "preempted 1"}},
    {"a mark follows a role to its own mark",
     MEET("marks: {a: {to: b, near: 0.5}, b: [10, 12]}, ", HUG) "script: [" DO_MEET "]",
     {HUGS_AT, "12", TOGETHER, "1"}},
    {"a follower that is placed goes on",
     "script: [{wait: bob, for: 7}, " GREET ", {at: 6, place: ann, to: [10, 8.5], now: true}]",
     {HUGS_AT, "10", TOGETHER, "1"}},
    {"a stall leaves them together on screen",
     "stalls: [{at: 3.5, for: 3}, {at: 11, for: 2}]\n"
     "script: [{route: bob, to: [14, 0]}, {route: bob, to: [14, 8]}, " GREET "]",
     {TOGETHER, "1"}},
    {"`face` is taken from where the route ends",
     "script: [{route: bob, to: [-20, 0]},\n"
     "  {route: ann, to: bob, near: 1, follow: true, face: 10}]",
     {"SELECT detail ->> 'facing' FROM ops WHERE kind = 'place'", "10"}},
    {"removing the target cancels the follower",
     "script: [{route: ann, to: ball, follow: true}, {at: 1, remove: ball}]",
     {ANNS_END, "cancelled 1 ball was removed"}},
    {"a failed step lets a follower that stands go",
     MEET("", APPROACH
          "{wait: cy, for: 6}, {route: cy, to: ball}, " HUG) "script: [{remove: ball}, "
                                                             "{wait: bob, for: 9}, " DO_MEET "]",
     {ANNS_END, "unreachable 6 ball does not exist"}},
};

TEST_EACH(following_keeps_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(a_restore_changes_no_pursuit, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

/* The room on the right is reached by a locked door, or by a link if the rule adds one. */
#define ROOMS                                                                                      \
    CLIPS "level:\n"                                                                               \
          "  text: |\n"                                                                            \
          "    ......#.....\n"                                                                     \
          "    ......#.....\n"                                                                     \
          "    ..##..#.....\n"                                                                     \
          "    ..##..#.....\n"                                                                     \
          "    ......+.....\n"                                                                     \
          "interactions:\n"                                                                        \
          "  greet: {roles: [a, b], steps: [{route: a, to: b, near: 0.5}, " HUG "]}\n"
#define LINK "links: {vault: {from: [5.5, 0.5], to: [7.5, 0.5]}}\n"

static const char rooms[] = ROOMS "doors: {gate: {at: [6.5, 4.5], locked: true}}\n"
                                  "actors:\n"
                                  "  ann: {at: [0.5, 0.5], speed: 2}\n"
                                  "  bob: {at: [4.5, 0.5], speed: 1}\n";

static const struct rule room_rules[] = {
    {"a follower crosses a link after its target",
     LINK "script: [{route: bob, to: [11.5, 0.5]}, " GREET "]",
     {HUGS_AT, "7", TOGETHER, "1", "SELECT count(*) FROM link_crossings", "2"}},
    {"a target that is out of reach for a moment is waited for",
     "script: [{move: bob, to: [9.5, 0.5], for: 1}, {wait: bob, for: 2},\n"
     "  {move: bob, to: [4.5, 0.5], for: 1}, " GREET "]",
     {TOGETHER, "1"}},
    {"one that stays there is unreachable",
     "script: [{move: bob, to: [9.5, 0.5], for: 1}, " GREET "]",
     {ANNS_END, "unreachable 1 ann has no way there"}},
    {"after ten seconds, even if it is busy",
     "script: [{place: bob, to: [9.5, 0.5]}, {wait: bob, for: 60}, " GREET "]",
     {ANNS_END, "unreachable 10 ann has no way there"}},
    {"a wall between is no arrival",
     "script: [{door: gate, locked: false}, {place: ann, to: [5.5, 0.5]},\n"
     "  {place: bob, to: [7.5, 0.5]}, {route: bob, to: [7.5, 1.5], speed: 0.01},\n"
     "  {route: ann, to: bob, near: 3, follow: true}]",
     {"SELECT outcome, x > 6000 FROM interactions, cues WHERE name = 'route' AND cue = 'stop' "
      "AND interactions.actor = 'ann' AND cues.actor = 'ann' ORDER BY at_ms DESC LIMIT 1",
      "done 1"}},
};

TEST_EACH(following_among_walls_keeps_the_rule, COUNT_OF(room_rules)) {
    take_check_rule(rooms, &room_rules[index]);
    take_check_restores(rooms, &room_rules[index]);
}

static const char *any_of(struct random *random, const char *const *choices, size_t count) {
    return choices[random_below(random, count)];
}

static const char *random_errands(struct random *random) {
    static const char *const places[] = {"[0.5, 4.5]", "[5.5, 2.5]",  "[4.5, 0.5]", "[1.5, 2.5]",
                                         "[7.5, 2.5]", "[11.5, 0.5]", "[9.5, 4.5]"};
    static const char *const errands[] = {"{route: bob, to: %s}",
                                          "{route: bob, to: %s, speed: 3}",
                                          "{route: bob, to: %s}",
                                          "{move: bob, to: %s, for: 1.5, arc: 3}",
                                          "{place: bob, to: %s}",
                                          "{turn: bob, to: %s}, {play: {bob: leap}}",
                                          "{turn: bob, to: %s}, {wait: bob, for: 2}"};
    const char *text = "";
    for (uint64_t count = 1 + random_below(random, 6); count; count--) {
        const char *errand = any_of(random, errands, COUNT_OF(errands));
        const char *place = any_of(random, places, COUNT_OF(places));
        const char *gap = strchr(errand, '%');
        text = scratch_printf("%s%.*s%s%s, ", text, (int)(gap - errand), errand, place, gap + 2);
    }
    return text;
}

TEST_EACH(whatever_the_target_does_they_hug_together_on_screen, 4) {
    static const char *const speeds[] = {"0.7", "1", "1.4", "3"};
    static const char *const extras[] = {"", LINK, "avoidance: true\n",
                                         "stalls: [{at: 2, for: 1}, {at: 6, for: 2.5}]\n"};
    for (uint64_t seed = 0; seed < 25; seed++) {
        struct random random = random_stream(seed, extras[index], "errands");
        const char *speed = any_of(&random, speeds, COUNT_OF(speeds));
        const char *scenario =
            scratch_printf("%sactors: {ann: {at: [0.5, 0.5], speed: %s}, bob: {at: [4.5, 3.5]}}\n"
                           "script: [%s" GREET "]",
                           extras[index], speed, random_errands(&random));
        const struct rule rule = {
            scenario,
            scenario,
            {TOGETHER, "1", "SELECT count(*) <= 24 FROM routes WHERE actor = 'ann'", "1"}};
        take_check_rule(ROOMS, &rule);
    }
}

static const struct {
    const char *keys, *said;
} mistakes[] = {
    {"to: [1, 2], follow: true", "\"follow\" has no effect"},
    {"to: random, follow: false", "\"follow\" has no effect"},
    {"to: ann, follow: true", "the target is the walker"},
    {"to: bob, follow: 3", "follow"},
    {"to: bob, folow: true", "did you mean \"follow\""},
    {"to: bob, for: 0", "for"},
};

TEST_EACH(a_bad_route_is_refused, COUNT_OF(mistakes)) {
    struct take *take =
        take_try(scratch_printf("%sscript: [{route: ann, %s}]", setting, mistakes[index].keys),
                 (struct session_def){0});
    ck_assert(!take->content);
    REQUIRE_CONTAINS(take->error.message, mistakes[index].said);
    take_destroy(take);
}
