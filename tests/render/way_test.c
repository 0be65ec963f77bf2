/* What falls on an actor's way waits until the actor is shown there. */
#include "support/take.h"
#include "support/test.h"

/* The lunge crosses into the zone after 1 s of its 2, and the picture freezes for 0.7 s before. */
TEST(a_crossing_by_root_motion_waits_for_a_clip_that_was_frozen) {
    static const struct rule rule = {
        "the crossing is as late as the clip",
        "clips: {lunge: {length: 2, moves: [0, 4]}}\n"
        "zones: {mat: {box: [[-1, 2], [1, 9]]}}\n"
        "actors: {ann: {}}\n"
        "script: [{play: {ann: lunge}}]\n"
        "stalls: [{at: 0.2, for: 0.7, thread: render}]",
        {"SELECT round(sim_ms), round(start_ms) FROM ops WHERE kind = 'enter'", "1000 1700"}};
    take_check_rule("", &rule);
}
