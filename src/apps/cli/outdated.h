/* Telling the user that a recording is outdated, and how to record it again. */
#ifndef TROUPE_APPS_CLI_OUTDATED_H
#define TROUPE_APPS_CLI_OUTDATED_H

#include "apps/cli/json.h"
#include "apps/cli/recording.h"
#include "runtime/replay/replay.h"

/* Appends the command line that records it again, quoted for a shell. */
void outdated_put_command(struct bytes *command, const struct cli *cli, const char *operand,
                          const struct recording *recording, bool scenario_refused);
/* The first difference, the reasons and the command. */
void outdated_print(struct output *out, const struct replay_result *result, const char *command);
/* As report_json, with `reasons` and `command`. */
json_t *outdated_json(const struct replay_result *result, const char *command);

/* For commands that go on from a recording, which must simulate the same up to there. Each fails
 * with STATUS_OUTDATED and a message that says what to do. */

/* As session_recorded_content. */
enum status outdated_load_content(const struct cli *cli, const char *operand,
                                  const struct recording *recording, struct content **content,
                                  struct error *error);
/* Whether the first `ticks` are outdated. It simulates them only if they could be, and leaves the
 * reader anywhere. */
enum status outdated_check(const struct cli *cli, const char *operand,
                           const struct recording *recording, int64_t ticks, struct error *error);

#endif
