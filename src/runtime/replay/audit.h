/* Looks for nondeterminism, for `troupe audit`. It runs one session in several variants (threads,
 * snapshots, cold caches, frame rates), and compares each with a reference run, tick by tick. */
#ifndef TROUPE_RUNTIME_REPLAY_AUDIT_H
#define TROUPE_RUNTIME_REPLAY_AUDIT_H

#include "log/divergence.h"
#include "runtime/session.h"

struct audit_finding {
    const char *name, *description;
    struct diff diff;
};

static inline bool audit_passed(const struct audit_finding *finding) {
    return !finding->diff.divergence && !finding->diff.asides[DIFF_DRIFT];
}

/* Runs the variants, and calls `report` after each. `def` must have `ticks` set, and no log or
 * store. */
enum status audit_run(const struct session_def *def,
                      void (*report)(void *context, const struct audit_finding *finding),
                      void *context, struct error *error);

#endif
