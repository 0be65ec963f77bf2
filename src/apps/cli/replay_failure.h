/* What a replay made of the recorded session's failure, for people or as JSON. */
#ifndef TROUPE_APPS_CLI_REPLAY_FAILURE_H
#define TROUPE_APPS_CLI_REPLAY_FAILURE_H

#include "apps/cli/json.h"
#include "apps/text/output.h"
#include "runtime/replay/replay.h"

/* Nothing, or null, if it has no verdict. */
void replay_failure_print(struct output *out, const struct replay_result *result);
json_t *replay_failure_json(const struct replay_failure *failure);

#endif
