/* The reloads that a live session's renderer has yet to reach. render_side.c applies each one when
 * its clock passes the start of the reload's tick. A save applies them to its own copy, since the
 * simulation runs ahead of the clock. */
#pragma once

#include "runtime/session.h"

struct due_reload {
    int64_t tick;
    struct revision *revision;
};

/* In order of tick. All zeroes is empty. */
struct reloads {
    struct due_reload *items;
    size_t count;
};

/* Makes room for one reloads_put. */
enum status reloads_reserve(struct reloads *reloads, struct error *error);
/* Adds a reload, and retains its revision. It replaces the last one if that has the same tick. */
void reloads_put(struct reloads *reloads, struct due_reload reload);
void reloads_drop_first(struct reloads *reloads);
/* Drops those of `tick` and later. */
void reloads_drop_from(struct reloads *reloads, int64_t tick);
void reloads_release(struct reloads *reloads);

/* Returns whether there is one before `tick`. */
static inline bool reloads_any_before(const struct reloads *reloads, int64_t tick) {
    return reloads->count && reloads->items[0].tick < tick;
}

/* Runs the renderer and audio of a snapshot on through the reloads. `shown` is the revision that
 * they have so far; the snapshot's own is that of its simulation. */
enum status reloads_apply(const struct reloads *reloads, const struct session_def *def,
                          struct revision *shown, struct snapshot *snapshot, struct error *error);
