/* Sessions that go wrong in known ways, for the tests of `why` and of the SQL recipes. */
#pragma once

#include "support/program.h"
#include "support/test.h"

/* Two actors each play a 2 s clip, on line 6, every 2 s. */
#define DANCE(duration, step)                                                                      \
    "troupe: 1\nduration: " duration "\nclips: {spin: {length: 2}}\nobjects: {jukebox: {}}\n"      \
    "actors: {ann: {does: dance}, bob: {does: dance}}\n"                                           \
    "interactions: {dance: {roles: [self], steps: [" step "]}}\ncatch_up: false\n"
#define WRONG_CHANNEL "{play: {self: spin}, also_blocks: [jukebox]}"

/* Ann's loop, on line 9, gives way only at 2 or 4 s. The rest begins on line 10. */
#define WATCH(time, rest)                                                                          \
    "troupe: 1\nduration: 10\nclips:\n"                                                            \
    "  watch: {length: 4, interruptible: true, loop: true, branch_at: [2, 4]}\n"                   \
    "  flick: {length: 1, events: {hit: 0.5}}\n"                                                   \
    "objects: {lamp: {}}\nactors: {ann: {}, bob: {}}\nscript:\n"                                   \
    "  - {play: {ann: watch}, for: " time "}\n" rest

/* The flick is due at 3 s and plays at 4, so what it sets at 3.5 s comes after what is set at 4. */
#define LAMP(after)                                                                                \
    WATCH("3", "  - {play: {ann: flick}, events: {hit: [{set: lamp, vars: {lit: 1}}]}}\n"          \
               "  - {at: 4, set: lamp, vars: {lit: 2}" after "}\n")

#define DB "--db", scratch_path("troupe.db")

static inline void record_session(const char *label, const char *scenario) {
    struct process run = TROUPE("run", scratch_write("s.yaml", scenario), "--label", label, DB);
    REQUIRE_EXIT(run, 0);
}

/* A session whose replay finds 2 where 1 was recorded, at tick 30. */
void record_divergence(void);
