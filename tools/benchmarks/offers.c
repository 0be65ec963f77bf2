/* How the cost of choosing an offer grows. Each guest keeps taking the best offer of a seat.
 * Packages: check
 * Libraries: -lcheck_pic -lsubunit
 * Sources: tests/world/built.c
 */
#include "support/seating.h"

int main(void) {
    return seating_misses_target(&(struct seating){
        .guest = "speed: 20, vars: {tired: 50}, needs: [tired]",
        .seat = "offers: {sit: {promises: {tired: 20}}}",
        .interactions = "  sit: {roles: [a, s], steps: [{claim: s},\n"
                        "    {route: a, to: s, follow: false}, {wait: a, for: 3}]}\n"});
}
