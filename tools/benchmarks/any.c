/* How the cost of `TAG.any` grows. Each guest keeps claiming the nearest free seat.
 * Packages: check
 * Libraries: -lcheck_pic -lsubunit
 * Sources: tests/world/built.c
 */
#include "support/seating.h"

int main(void) {
    return seating_misses_target(&(struct seating){
        .guest = "speed: 20, does: sit",
        .seat = "tags: [seat]",
        .interactions = "  sit: {roles: [a], steps: [{claim: seat.any, as: s},\n"
                        "    {route: a, to: s, follow: false}, {wait: a, for: 3}]}\n"});
}
