/* Routes over links: each rule with values worked by hand. */
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"

/* Ann's way along the first row: a door at 1.5 s, the wall from 3 to 4.5 s, another door at 6 s,
 * the gap from 8.5 to 10.5 s, and the end at 11.5 s. */
static const char setting[] =
    "tick_rate: 10\n"
    "level:\n"
    "  text: |\n"
    "    ..+.#..+..#..\n"
    "    ###.#.###.#..\n"
    "    ###.#.....#..\n"
    "doors: {first: {at: [2.5, 0.5]}, second: {at: [7.5, 0.5]}}\n"
    "clips:\n"
    "  vault: {length: 1.75, blend_out: 0.25, interruptible: true, branch_at: [0.5], max_rate: 2,\n"
    "    events: {hands: {at: 0.75, sound: slap}}}\n"
    "  dash: {length: 0.1, moves: [0, 0, 1]}\n"
    "sounds: {slap: {noise: 1}}\n"
    "characters: {heavy: {stride: 1, gait_scale: 2, step_noise: {sneak: 50, walk: 50, jog: 50}}}\n"
    "links:\n"
    "  wall: {from: [3.5, 0.5], to: [5.5, 0.5], play: vault}\n"
    "  gap: {from: [9.5, 0.5], to: [11.5, 0.5], one_way: true}\n"
    "objects: {crate: {count: 0, solid: [0.8, 1, 0.8]}}\n"
    "actors:\n"
    "  ann: {at: [0.5, 0.5], speed: 1, character: heavy, parts: {legs: {}, arms: {}}}\n"
    "  bob: {at: [12.5, 2.5], speed: 1}\n";

#define GO "{route: ann, to: [12.5, 0.5]}"
#define CROSSINGS "SELECT actor, link, enter_ms, leave_ms FROM link_crossings"
#define OUTCOMES "SELECT outcome, end_ms FROM interactions WHERE name = 'route'"
#define MOTIONS "SELECT kind, sim_ms FROM ops WHERE kind IN ('route', 'arb', 'move', 'stop')"
#define FIRST_MOTIONS (MOTIONS " AND sim_ms < 4200")
#define LAST_WALK                                                                                  \
    "SELECT points ->> '$[0][0]', points ->> '$[#-1][0]' FROM routes ORDER BY op DESC LIMIT 1"

static const struct rule rules[] = {
    {"a clip sets the time of a crossing, and without one the walker's speed does",
     "script: [" GO "]",
     {CROSSINGS, "ann wall 3000 4500; ann gap 8500 10500", OUTCOMES, "done 11500", MOTIONS,
      "route 0; arb 3000; route 4500; move 8500; route 10500", "SELECT count(*) FROM desyncs",
      "0"}},
    {"the game gets the clip and its event, or else a move",
     "script: [" GO "]",
     {"SELECT cue, at_ms, x FROM cues WHERE cue IN ('clip', 'move', 'sound')",
      "move 0 3500; clip 3000 5500; sound 3750 4500; move 4500 9500; move 8500 11500; "
      "move 10500 12500"}},
    {"doors open before and after a link",
     "script: [" GO "]",
     {"SELECT actor, sim_ms, start_ms FROM ops WHERE kind = 'door'",
      "first 1500 1500; second 6000 6000"}},
    {"no footstep falls on a link",
     "script: [" GO "]",
     {"SELECT sim_ms FROM ops WHERE kind = 'sound'",
      "1000; 2000; 3000; 5500; 6500; 7500; 8500; 11500",
      "SELECT at_ms FROM sounds WHERE kind = 'footstep' AND (at_ms BETWEEN 3001 AND 4500 OR "
      "at_ms BETWEEN 8501 AND 10500)",
      ""}},
    {"the walker faces across, and only the last walk has the step's `face`",
     "script: [{place: ann, to: [5.5, 2.5]}, {route: ann, to: [3.5, 0.5], face: 10}]",
     {"SELECT kind, detail ->> 'facing' FROM ops WHERE op > 1 AND kind <> 'sound'",
      "route null; place 270; arb null; route 10"}},
    {"a one-way link does not lead back",
     "script: [{route: bob, to: [9.5, 0.5]}]",
     {OUTCOMES, "unreachable 0"}},
    {"a cancel before a link stops the walker there",
     "script: [" GO ", {at: 2, cancel: ann}]",
     {CROSSINGS, "", OUTCOMES, "cancelled 2000"}},
    {"cancels on a link let the walker land, and the next route starts there",
     "script: [" GO ", {at: 3.5, cancel: ann}, {at: 3.7, cancel: ann},\n"
     "  {at: 4, route: ann, to: [6.5, 0.5]}]",
     {OUTCOMES, "cancelled 4500; done 5500", LAST_WALK, "5.5 6.5", "SELECT outcome FROM clips",
      "played"}},
    {"so does a higher priority",
     "interactions: {flee: {roles: [a], priority: 5, steps: [{route: a, to: [12.5, 0.5]}]}}\n"
     "script: [" GO ", {at: 9, do: flee, with: {a: ann}}]",
     {"SELECT outcome, start_ms, end_ms FROM interactions", "preempted 0 10500; done 10500 11500"}},
    {"`near` that would end on a link ends beyond it",
     "script: [{route: ann, to: [6.5, 0.5], near: 2}]",
     {OUTCOMES, "done 4500", LAST_WALK, "5.5 5.5"}},
    {"`near` that ends before a link does not cross it",
     "script: [{demolish: [4.5, 0.5]}, {route: ann, to: [5.5, 0.5], near: 2.25}]",
     {CROSSINGS, "", LAST_WALK, "0.5 3.25"}},
    {"unless a wall is between",
     "script: [{route: ann, to: [5.5, 0.5], near: 2.25}]",
     {CROSSINGS, "ann wall 3000 4500"}},
    {"a door that is locked beyond a link changes the route at once",
     "script: [" GO ", {at: 1, door: second, locked: true}]",
     {FIRST_MOTIONS, "route 0; stop 1000; route 1000; arb 3000",
      "SELECT length_m > 6 FROM routes JOIN ops USING (op) WHERE sim_ms = 4500", "1",
      "SELECT outcome FROM interactions WHERE name = 'route'", "done"}},
    {"or on landing, for a walker on the link",
     "script: [" GO ", {at: 4, door: second, locked: true}]",
     {FIRST_MOTIONS, "route 0; arb 3000",
      "SELECT length_m > 6 FROM routes JOIN ops USING (op) WHERE sim_ms = 4500", "1"}},
    {"a door that is locked behind the walker changes nothing",
     "script: [" GO ", {at: 5, door: first, open: false, locked: true}]",
     {"SELECT count(*) FROM routes", "3", OUTCOMES, "done 11500"}},
    {"a locked door cuts a link off",
     "script: [{door: first, locked: true}, " GO "]",
     {OUTCOMES, "unreachable 0"}},
    {"a route that is cut off while on a link fails on landing",
     "script: [{place: ann, to: [5.5, 0.5]}, {route: ann, to: [0.5, 0.5]},\n"
     "  {at: 1, door: first, locked: true}]",
     {CROSSINGS, "ann wall 0 1500", OUTCOMES, "unreachable 1500"}},
    {"a solid on a link's far end puts it out of use",
     "script: [" GO ", {at: 1, spawn: box, like: crate, to: [11.5, 0.5]}]",
     {OUTCOMES, "unreachable 1000"}},
    {"but it cannot be put where someone is about to land",
     "script: [" GO ", {at: 8.6, spawn: box, like: crate, to: [11.5, 0.5]}]",
     {"SELECT outcome, reason FROM interactions", "done null; blocked box is blocked by ann"}},
    {"walkers who are sent near a place beyond a link end apart",
     "script: [{place: bob, to: [3.5, 2.5]}, {route: ann, to: [11.6, 1.5], near: 1.5},\n"
     "  {route: bob, to: [11.6, 1.5], near: 1.5}]",
     {"SELECT max(x) - min(x) >= 600 OR max(z) - min(z) >= 600, min(x) > 11000 FROM "
      "(SELECT x, z, max(at_ms) FROM cues WHERE cue = 'stop' GROUP BY actor)",
      "1 1"}},
    {"something off the floor is reached from the side that is nearest to it",
     "script: [{place: bob, to: [10.8, 1, 1.5]}, {route: ann, to: bob}]",
     {"SELECT link FROM link_crossings", "wall; gap"}},
    {"a route to someone on a link leads to where they land",
     "script: [{place: bob, to: [6.5, 0.5]}, " GO ", {at: 3.1, route: bob, to: ann}]",
     {"SELECT points ->> '$[#-1][0]' FROM routes WHERE actor = 'bob'", "5.5"}},
    {"`random` goes beyond links",
     "script: [{repeat: 20, steps: [{route: ann, to: random}]}]",
     {"SELECT count(DISTINCT link) FROM link_crossings", "2"}},
    {"but not beyond `within`",
     "script: [{repeat: 20, steps: [{place: ann, to: [3.5, 0.5]},\n"
     "  {route: ann, to: random, within: 1.4}]}]",
     {CROSSINGS, ""}},
    {"a zone over a link is entered and left on the way",
     "zones: {top: {box: [[4, 0], [5, 1]]}}\nscript: [" GO "]",
     {"SELECT round(enter_ms), round(leave_ms) FROM zone_visits", "3375 4125"}},
    {"a late renderer shows all of a crossing, and catches up",
     "script: [" GO "]\nstalls: [{at: 2.9, for: 0.5}]",
     {"SELECT start_ms > 3000, outcome FROM clips", "1 played",
      "SELECT lag_ms FROM ops WHERE kind = 'move'", "0"}},
    {"a walker who is put elsewhere from a link plans again when the crossing's time is up",
     "script: [{route: ann.legs, to: [12.5, 0.5]}, {at: 9, place: ann.arms, to: [0.5, 0.5]}]",
     {"SELECT count(*) FROM routes", "5", OUTCOMES, "done 22000"}},
    {"a route for another part takes over on landing",
     "script: [{route: ann.legs, to: [12.5, 0.5]}, {at: 4, route: ann.arms, to: [6.5, 0.5]}]",
     {OUTCOMES, "cancelled 4500; done 5500", LAST_WALK, "5.5 6.5", "SELECT part FROM clips",
      "legs"}},
    {"another part's root motion does not take a walker off a link",
     "script: [{route: ann.legs, to: [12.5, 0.5]}, {at: 4, play: {ann.arms: dash}}]",
     {OUTCOMES, "done 11500"}},
    {"a walker can be removed from a link",
     "script: [{route: ann.legs, to: [12.5, 0.5]}, {at: 4, remove: ann, now: true}]",
     {"SELECT count(*) FROM ops WHERE kind = 'remove'", "1"}},
};

TEST_EACH(links_follow_the_rule, COUNT_OF(rules)) {
    take_check_rule(setting, &rules[index]);
}

TEST_EACH(a_restore_at_any_tick_changes_nothing, COUNT_OF(rules)) {
    take_check_restores(setting, &rules[index]);
}

TEST(the_cue_that_moves_a_walker_across_names_the_link) {
    struct take *take = take_run(scratch_printf("%sscript: [" GO "]", setting));
    struct bytes named = {0};
    for (size_t i = 0; i < take->records.count; i++) {
        const struct cue *cue = &take->records.items[i]->is.cue;
        if (take->records.items[i]->kind == RECORD_CUE && cue->link)
            bytes_printf(&named, "%s %s; ", type_cue_kind.names[cue->kind], cue->link);
    }
    ck_assert_str_eq(bytes_text(&named), "clip wall; move gap; ");
    bytes_release(&named);
    take_destroy(take);
}

static const char open_ground[] =
    "clips:\n"
    "  climb: {length: 0.5, loop: true, moves: [0, 0.5, 0], events: {rung: {at: 0, vfx: dust}}}\n"
    "  crawl: {length: 2, loop: true}\n"
    "actors: {ann: {at: [0, 0], speed: 1}}\n"
    "script: [{route: ann, to: [10, 0]}]\n";

static const struct rule choices[] = {
    {"a plain walk wins a tie", "links: {a: {from: [2, 0], to: [8, 0]}}", {CROSSINGS, ""}},
    /* 5 m to the link, and 5 m from it. */
    {"a link is no better if the walks to it cost more than it saves",
     "links: {a: {from: [3, 4], to: [7, 4], cost: 0}}",
     {CROSSINGS, ""}},
    {"a cheap link is worth walking away from the goal",
     "links: {a: {from: [-3, 0], to: [12, 0], cost: 4.9}}",
     {CROSSINGS, "ann a 3000 18000"}},
    {"links that share an end are crossed one after the other, in either direction",
     "links: {a: {from: [0, 0], to: [4, 0], cost: 1}, b: {from: [10, 0], to: [4, 0], cost: 1}}",
     {CROSSINGS, "ann a 0 4000; ann b 4000 10000", OUTCOMES, "done 10000"}},
    {"a looping clip repeats as often as its own motion needs",
     "links: {a: {from: [0, 0], to: [2.1, 0], cost: 1, play: climb}}",
     {CROSSINGS, "ann a 0 2000", "SELECT at_ms FROM cues WHERE cue = 'vfx'", "0; 500; 1000; 1500"}},
    {"or else as the walker's speed does",
     "links: {a: {from: [0, 0], to: [5.5, 0], cost: 1, play: crawl}}",
     {CROSSINGS, "ann a 0 6000"}},
};

TEST_EACH(a_route_takes_the_cheapest_way, COUNT_OF(choices)) {
    take_check_rule(open_ground, &choices[index]);
}

static const struct {
    const char *link, *said;
} mistakes[] = {
    {"{from: [1.5, 0.5], to: [2.5, 0.5]}", "\"from\" of the link a is in a wall or off the floor"},
    {"{from: [0.5, 0.5], to: [2.5, 3, 0.5]}", "\"to\" of the link a is above or below the floor"},
    {"{from: [0.5, 0.5], to: [0.5, 0.5]}", "the link a ends where it begins"},
    {"{from: [0.5, 0.5]}", "a link needs \"to\""},
    {"{from: [0.5, 0.5], to: [2.5, 0.5], play: valt}", "did you mean \"vault\""},
    {"{from: [0.5, 0.5], to: [2.5, 0.5], cost: -1}", "cost"},
    {"{from: [0.5, 0.5], to: [2.5, 0.5], oneway: true}", "did you mean \"one_way\""},
};

TEST_EACH(a_bad_link_is_refused, COUNT_OF(mistakes)) {
    struct take *take =
        take_try(scratch_printf("level: {text: .#.}\nclips: {vault: {length: 1}}\nlinks: {a: %s}",
                                mistakes[index].link),
                 (struct session_def){0});
    ck_assert(!take->content);
    REQUIRE_CONTAINS(take->error.message, mistakes[index].said);
    take_destroy(take);
}
