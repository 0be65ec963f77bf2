/* Prepares to record a session again from its recorded inputs, with this release's behaviour, for
 * `troupe rerecord`.
 *
 * The new session is headless. It has the original's seed, length and label, and each command at
 * its original tick. It also has the original's late ticks and freezes, if the scenario does not
 * produce them, and its reloads. It is not a fork, and need not reach any of the original's states.
 * If the original was loaded, it starts from the same snapshot and names the same parent. */
#pragma once

#include "runtime/session.h"

/* A recorded command that the scenario no longer accepts. */
struct left_out {
    int64_t tick;
    const char *command, *reason;
};

struct rerecording {
    struct session_def def; /* the caller adds where to record it, and runs it */
    VEC(struct left_out) left_out;
    bool original_failed;
    struct error damage; /* in the original; the new session ends where the damage begins */

    int64_t edit_tick; /* from which the edited scenario applies; see input_history_edit */

    struct content *recorded;
    struct snapshot start;
    struct input_history history;
};

/* Fills in `rerecording`. `edited`, if not NULL, replaces the recorded scenario. `same_ticks` is
 * how many ticks replay the same: the original's resyncs are kept for those, and after them the
 * renderer asks for its own. The reader must outlive the rerecording. Release the rerecording even
 * if this fails. */
enum status rerecord_prepare(struct log_reader *reader, const struct content *edited,
                             int64_t same_ticks, struct rerecording *rerecording,
                             struct error *error);
/* Returns how many recorded calls of the host's C hooks the new session did not repeat in full. */
size_t rerecord_lost_hook_calls(const struct rerecording *rerecording,
                                const struct session_result *result);
void rerecord_release(struct rerecording *rerecording);
