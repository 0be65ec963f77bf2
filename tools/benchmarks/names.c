/* Ten times as many spawns, each under a name that is never used again. */
#include "base/error.h"
#include "support/tenfold.h"

/* Each maker spawns one a tick, which is removed a fifth of a second later. */
#define SPAWNS(does)                                                                               \
    "function on_idle(a)\n"                                                                        \
    "  if a.like == 'maker' then return timer(a, 'make', 0) end\n"                                 \
    "  if not a.vars.old then a.vars.old = true; timer(a, 'go', 0.2); " does " end\n"              \
    "end\n"                                                                                        \
    "function on_timer(a, what)\n"                                                                 \
    "  if what == 'go' then return command{remove = a, now = true} end\n"                          \
    "  a.vars.n = a.vars.n + 1\n"                                                                  \
    "  command{spawn = a.name .. 'x' .. a.vars.n, like = 'guest'}\n"                               \
    "  timer(a, 'make', 0)\n"                                                                      \
    "end\n"

#define WALKS "command{route = a, to = 'random', within = 4}"

#define BUSY_ROOM                                                                                  \
    "avoidance: true\nlistener: maker\nsounds: {buzz: {}}\n"                                       \
    "characters: {light: {step_noise: {walk: 2}}}\n"                                               \
    "zones: {middle: {box: [[3, 1], [8, 5]]}}\n"                                                   \
    "level: {text: \"############\\n#..........#\\n#....##....#\\n#..........#\\n"                 \
    "#..........#\\n############\\n\"}\n"                                                          \
    "actors:\n  maker: {at: [1.5, 1.5], vars: {n: 0}, sight: {range: 20, fov: 360}}\n"             \
    "  guest: {count: 0, at: random, character: light, hum: buzz}\n"

static const struct tenfold works[] = {
    {"standing, for N seconds", 50,
     "duration: $N\nactors: {maker: {vars: {n: 0}}, guest: {count: 0}}\n", SPAWNS(""), true},
    {"standing, from N spawners", 2,
     "duration: 20\nactors: {maker: {count: $N, vars: {n: 0}}, guest: {count: 0}}\n", SPAWNS(""),
     false},
    {"walking, seen and heard, for N seconds", 10, "duration: $N\n" BUSY_ROOM, SPAWNS(WALKS),
     false},
};

int main(void) {
    return tenfold_measure(works, COUNT_OF(works));
}
