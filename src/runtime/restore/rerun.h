/* Brings a snapshot forward to the end of a tick, off to one side of any session. Private to
 * restore/. In both functions, `def` has the content, the seed and the snapshot to start from. */
#pragma once

#include "runtime/session.h"

/* Simulates the ticks of `def->history`, and fills in a new snapshot with the simulation's part.
 * Sets `*is_same` to false, and leaves the snapshot empty, if it does not reach the recorded state.
 * Otherwise `outcomes` gets those that it fed to the renderer, which a log does not have. */
enum status rerun_simulation(const struct session_def *def, struct snapshot *snapshot,
                             struct bytes *outcomes, bool *is_same, struct error *error);
/* Renders up to the end of the snapshot's ticks, and gives the snapshot its revision and the parts
 * of the renderer and audio. Appends the scene at that time. Any ticks after `def->start` are read
 * from `reader`, which must be at the first of them. `snapshot` may be `def->start`. */
enum status rerun_renderer(const struct session_def *def, struct log_reader *reader,
                           struct span outcomes, struct snapshot *snapshot, struct bytes *scene,
                           struct error *error);
