/* Hunting nondeterminism: one session run in several ways, each compared with the first tick by
 * tick.
 */
#ifndef TROUPE_RUNTIME_REPLAY_AUDIT_H
#define TROUPE_RUNTIME_REPLAY_AUDIT_H

#include "log/diff.h"
#include "runtime/session.h"

struct audit_finding {
    const char *name, *description;
    struct diff diff;
};

static inline bool audit_passed(const struct audit_finding *finding) {
    return !finding->diff.divergence && !finding->diff.asides[DIFF_DRIFT];
}

/* `def` has its ticks set, and records nowhere. Calls `report` after each way. */
enum status audit_run(const struct session_def *def,
                      void (*report)(void *context, const struct audit_finding *finding),
                      void *context, struct error *error);

#endif
