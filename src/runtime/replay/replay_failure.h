/* Whether an edit has mended a failure that comparing tick by tick did not settle. */
#ifndef TROUPE_RUNTIME_REPLAY_REPLAY_FAILURE_H
#define TROUPE_RUNTIME_REPLAY_REPLAY_FAILURE_H

#include "runtime/replay/replay.h"

/* Takes the result of comparing under `def->edited`. If the recorded session failed and the result
 * has no verdict, it runs the edit as a whole session with the recorded inputs, and gives one. */
enum status replay_retry_failure(const struct replay_def *def, struct replay_result *result,
                                 struct error *error);

#endif
