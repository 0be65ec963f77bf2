/* Making loaded and reloaded sessions through the program, and checking what it says of them. */
#pragma once

#include "apps/cli/desync_sessions.h"

static inline const char *output_of(struct process process) {
    REQUIRE_EXIT(process, 0);
    return process.out;
}

static inline const char *refusal_of(struct process process) {
    REQUIRE_EXIT(process, 2);
    return process.err;
}

#define SAYS(...) output_of(TROUPE(__VA_ARGS__, DB))
#define REFUSES(...) refusal_of(TROUPE(__VA_ARGS__, DB))

/* Saves a session as "a.save", with `first_tick` as the first tick after it, and loads that. */
static inline void load_session(const char *session, int first_tick, const char *duration) {
    SAYS("save", session, "--tick", scratch_printf("%d", first_tick - 1), "-o", "a.save");
    SAYS("run", "--load", "a.save", "--duration", duration);
}

/* Forks a session, and reloads the scenario as "edited.yaml" at that time. */
static inline void reload_session(const char *session, const char *at, const char *scenario) {
    scratch_write("edited.yaml", scenario);
    SAYS("fork", session, "--at", at, "--scenario", "edited.yaml");
}

/* A wall with a door in it. The `row` is the one below the door's. */
#define ROOMS(row)                                                                                 \
    "level:\n  text: |\n    #########\n    #...#...#\n    #...+...#\n    " row "\n    #########\n"
