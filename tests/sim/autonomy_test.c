/* Needs and offers: each rule with values worked by hand. */
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

static const char setting[] =
    "tick_rate: 10\n"
    "duration: 40\n"
    "interactions:\n"
    "  eat: {roles: [a, b], steps: [{wait: a, for: 4}]}\n"
    "  nap: {roles: [a], steps: [{wait: a, for: 100}]}\n"
    "  visit: {roles: [a, b], steps: [{route: a, to: b}, {wait: a, for: 100}]}\n"
    "  stray: {roles: [a], steps: [{route: a, to: [0.5, 0.5]}]}\n"
    "  sit: {roles: [a, b], steps: [{claim: b.any}, {wait: a, for: 100}]}\n"
    "  go_sit: {roles: [a, b], steps: [{wait: a, for: 2}, {claim: b.any}, {wait: a, for: 100}]}\n"
    "  chat: {roles: [a, b], steps: [{wait: a, for: 3}, {wait: b, for: 3}]}\n";

#define HUNGRY "vars: {hunger: 40}, needs: [hunger]"
#define STARTS "SELECT name, actor, asked_ms FROM interactions"
#define VERDICTS "SELECT entity, verdict FROM choices WHERE interaction = "
#define HUNGER "SELECT sim_ms, detail ->> '$.vars[0].value' FROM ops WHERE kind = 'vars'"

static const struct rule rules[] = {
    /* 2 * (40 - 30) * 25 / 2, and 2 * 10 * 40 (not 90) * 10 / 40. */
    {"the score is urgency times real relief, discounted by distance",
     "actors: {ann: {vars: {hunger: 40}, needs: {hunger: {weight: 2, above: 30}}}}\n"
     "objects:\n"
     "  feast: {at: [30, 0], offers: {eat: {satisfies: {hunger: 90}}}}\n"
     "  fridge: {at: [6, 8], offers: {eat: {satisfies: {hunger: 25}}}}\n",
     {"SELECT entity, score, distance_m, verdict, terms ->> '$[0].relief' FROM choices",
      "fridge 250 10 chosen 25; feast 200 30 outscored 40", HUNGER, "4000 15"}},
    {"an actor with nothing worthwhile looks again each second",
     "actors: {ann: {vars: {hunger: {rate: 2}}, needs: {hunger: {above: 31}}}}\n"
     "objects: {fridge: {offers: {eat: {satisfies: {hunger: 99}}}}}\n",
     {STARTS, "eat ann 16000; eat ann 36000", HUNGER, "20000 0"}},
    {"an actor that is being steered takes no offer until it is let go",
     "actors: {ann: {vars: {hunger: {rate: 2}}, needs: {hunger: {above: 31}}}}\n"
     "objects: {fridge: {offers: {eat: {satisfies: {hunger: 99}}}}}\n"
     "script: [{at: 1, steer: ann, velocity: [1, 0]}, {at: 25.5, steer: ann, velocity: [0, 0]}]",
     {STARTS, "eat ann 25500"}},
    {"a promise, or an interaction that is cancelled, takes nothing off",
     "actors: {ann: {" HUNGRY "}}\n"
     "objects: {fridge: {offers: {eat: {satisfies: {hunger: 1}, promises: {hunger: 9}}}}}\n"
     "script: [{at: 2, cancel: ann}, {at: 7, do: nap, with: {a: ann}}]",
     {HUNGER, "6000 39", "SELECT score FROM choices", "400; 400; 390"}},
    {"within and if pass offers over, and does is the fallback",
     "actors: {ann: {" HUNGRY ", does: nap}}\n"
     "objects:\n"
     "  far: {at: [5, 0], offers: {eat: {satisfies: {hunger: 9}, within: 4.999}}}\n"
     "  bare: {vars: {food: 0}, offers: {eat: {satisfies: {hunger: 9}, if: {var: b.food}}}}\n",
     {STARTS, "nap ann 0", VERDICTS "1", "bare unmet; far too_far"}},
    {"an actor who is occupied is passed over, and nobody chats alone",
     "actors:\n"
     "  ann: {" HUNGRY ", count: 3, offers: {chat: {satisfies: {hunger: 40}}}}\n",
     {STARTS, "chat ann_1 0; chat ann_2 3000; chat ann_3 6000", VERDICTS "1",
      "ann_2 chosen; ann_3 outscored"}},
    {"three who are idle at one instant do not crowd onto two seats",
     "actors: {ann: {" HUNGRY ", count: 3, does: nap}}\n"
     "objects: {sofa: {parts: [left, right], offers: {sit: {satisfies: {hunger: 9}}}}}\n",
     {STARTS, "sit ann_1 0; sit ann_2 0; nap ann_3 0", VERDICTS "3", "sofa claimed"}},
    {"even if the claim comes later",
     "actors: {ann: {" HUNGRY ", count: 3}}\n"
     "objects: {sofa: {parts: [left, right], offers: {go_sit: {satisfies: {hunger: 9}}}}}\n",
     {STARTS, "go_sit ann_1 0; go_sit ann_2 0"}},
    {"an unreachable offer is passed over",
     "level: {text: '.#...'}\n"
     "actors: {ann: {at: [2.5, 0.5], " HUNGRY "}}\n"
     "objects:\n"
     "  walled: {at: [0.5, 0.5], offers: {visit: {satisfies: {hunger: 40}}}}\n"
     "  open: {at: [4.5, 0.5], offers: {visit: {satisfies: {hunger: 4}}}}\n",
     {STARTS, "visit ann 0", VERDICTS "1", "walled unreachable; open chosen"}},
    {"an offer that fails gives way to the next at once",
     "level: {text: '.#...'}\n"
     "actors: {ann: {at: [2.5, 0.5], " HUNGRY "}}\n"
     "objects:\n"
     "  walled: {at: [2.5, 0.5], offers: {stray: {satisfies: {hunger: 40}}}}\n"
     "  open: {at: [4.5, 0.5], offers: {visit: {satisfies: {hunger: 4}}}}\n",
     {STARTS, "stray ann 0; visit ann 0", VERDICTS "2", "walled failed; open chosen"}},
    {"and is tried again after half a minute",
     "level: {text: '.#...'}\n"
     "actors: {ann: {at: [2.5, 0.5], " HUNGRY "}}\n"
     "objects: {walled: {at: [0.5, 0.5], offers: {stray: {satisfies: {hunger: 40}}}}}\n",
     {STARTS, "stray ann 0; stray ann 30000"}},
    {"the chosen offer is recorded even below five better ones",
     "actors: {ann: {" HUNGRY "}}\n"
     "objects:\n"
     "  crumb: {offers: {nap: {satisfies: {hunger: 1}}}}\n"
     "  far: {at: [1, 0], count: 7, offers: {eat: {satisfies: {hunger: 9}, within: 0}}}\n",
     {"SELECT rank, entity FROM choices WHERE rank > 4", "5 far_5; 6 crumb"}},
    {"what is spawned offers, and what is removed does not",
     "actors: {ann: {" HUNGRY "}}\n"
     "objects: {pie: {count: 0, offers: {eat: {satisfies: {hunger: 5}}}}}\n"
     "script: [{at: 2.5, spawn: tart, like: pie}, {at: 4, remove: tart}]",
     {STARTS " WHERE name = 'eat'", "eat ann 3000", HUNGER, "7000 35"}},
};

TEST_EACH(choices_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(choices_survive_a_restore_at_every_tick, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

static const char *const mistakes[][2] = {
    {"actors: {ann: {vars: {hunger: 1}, needs: [hungr]}}", "did you mean \"hunger\""},
    {"actors: {ann: {vars: {hunger: yes please}, needs: [hunger]}}", "must be a number"},
    {"objects: {cup: {" HUNGRY "}}", "only an actor"},
    {"actors: {ann: {" HUNGRY ", offers: {eat: {satisfies: {hungr: 1}}}}}", "unknown need"},
    {"actors: {ann: {offers: {eat: {}}}}", "nobody would choose eat"},
    {"actors: {ann: {offers: {nap: {with: {a: ann}}}}}", "no role left"},
    {"actors: {ann: {vars: {v: {min: 2, max: 1}}}}", "min above its max"},
    {"actors: {ann: {vars: {v: {value: 2, max: 1}}}}", "outside its min and max"},
};

TEST_EACH(a_mistake_is_named, COUNT_OF(mistakes)) {
    struct take *take = take_try(scratch_printf("%s%s", setting, mistakes[index][0]),
                                 (struct session_def){.mode = SESSION_SINGLE});
    REQUIRE_CONTAINS(take->error.message, mistakes[index][1]);
    take_destroy(take);
}

/* The seat is free at 1.5 s, and the second actor next looks at 2 s. */
TEST(with_no_duration_a_session_waits_for_an_open_offer_but_not_for_a_need_to_rise) {
    take_check_rule(
        "tick_rate: 10\n"
        "interactions: {sit: {roles: [a, b], steps: [{claim: b}, {wait: a, for: 1.5}]}}\n",
        &(struct rule){
            "both get their turn",
            "actors: {ann: {count: 2, vars: {ache: {value: 40, rate: 1}},\n"
            "  needs: {ache: {above: 30}}}}\n"
            "objects: {stool: {offers: {sit: {satisfies: {ache: 99}}}}}\n",
            {STARTS, "sit ann_1 0; sit ann_2 2000", "SELECT ticks FROM sessions", "36"}});
}
