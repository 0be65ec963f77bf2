/* Ten times as many walkers, or as long, under invariants that never hold; and what a hundred
 * invariants add to a quiet day. */
#include "base/error.h"
#include "support/tenfold.h"
#include "support/timing.h"

#include <stdio.h>

enum { QUIET_INVARIANTS = 100 };

static const double most_quiet_ratio = 2;

/* Each guest paces a lane of its own, at its own speed. The lanes are 1 m apart and 10 m long. */
#define PACERS                                                                                     \
    "function on_idle(a)\n"                                                                        \
    "  local n = tonumber(a.name:match('%d+'))\n"                                                  \
    "  local x, z = n % 100, n // 100 * 11\n"                                                      \
    "  if a.vars.laps == 0 then command{place = a, to = {x, z}} end\n"                             \
    "  a.vars.laps = a.vars.laps + 1\n"                                                            \
    "  command{route = a, to = {x, z + a.vars.laps % 2 * 10}, speed = 1 + n % 3}\n"                \
    "end\n"

#define GUESTS(count)                                                                              \
    "zones: {pit: {box: [[-9, -9], [-5, -5]]}}\nvars: {t: {value: 0, rate: 1}}\n"                  \
    "actors: {guest: {count: " count ", vars: {laps: 0, thirst: {value: 0, rate: 1}}}}\n"

#define COLLIDE "never: {collide: [{var: t, above: 1}, {who: guest, near: guest, within: 0.3}]}\n"

static const struct tenfold works[] = {
    {"N walkers, none near another", 200, "duration: 6\n" GUESTS("$N") COLLIDE, PACERS, false},
    {"N walkers, none thirsty in a zone", 200,
     "duration: 6\n" GUESTS("$N") "never: {a: [{var: guest.thirst, above: 2}, {who: guest, in: "
                                  "pit}]}\n",
     PACERS, false},
    {"20 walkers, none near another, N seconds", 60, "duration: $N\n" GUESTS("20") COLLIDE, PACERS,
     true},
};

/* Ten guests, of whom one takes a step each minute. */
static struct content *quiet_day(int invariants) {
    struct bytes text = {0};
    struct content *content = NULL;
    struct error error;
    bytes_append_text(
        &text, "troupe: 1\nduration: 66400\n" GUESTS(
                   "10") "objects: {cat: {at: [9, 9]}}\n"
                         "script: [{at: 0, repeat: 720, steps: [{route: guest_1, to: [3, 0]}, "
                         "{wait: guest_1, for: 58}, {route: guest_1, to: [0, 0]}, {wait: guest_1, "
                         "for: 58}]}]\nnever:\n");
    static const char *const forms[] = {"{who: guest, in: pit}", "{var: guest.thirst, above: 1e6}",
                                        "{who: guest, near: cat, within: 2}", "{var: t, is: 1e5}"};
    for (int i = 0; i < invariants; i++)
        bytes_printf(&text, "  n%d: %s\n", i, forms[(size_t)i % COUNT_OF(forms)]);
    bench_require(content_restore_sources(&(struct source){"bench.yaml", bytes_text(&text)}, 1,
                                          (struct span){0}, &content, &error),
                  &error);
    bytes_release(&text);
    return content;
}

int main(void) {
    bool missed = tenfold_measure(works, COUNT_OF(works));
    struct cost best[2];
    tenfold_compare((struct content *[]){quiet_day(0), quiet_day(QUIET_INVARIANTS)}, false, best);
    double ratio = best[1].seconds / best[0].seconds;
    printf("A quiet day: %.0f ms, and %.0f ms with %d invariants: %.2f times (target: %.0f)%s\n",
           best[0].seconds * 1e3, best[1].seconds * 1e3, QUIET_INVARIANTS, ratio, most_quiet_ratio,
           ratio > most_quiet_ratio ? "  MISSED" : "");
    return missed || ratio > most_quiet_ratio;
}
