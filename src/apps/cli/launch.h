/* What the commands that start a session share: its options, and running it with a report. */
#ifndef TROUPE_APPS_CLI_LAUNCH_H
#define TROUPE_APPS_CLI_LAUNCH_H

#include "apps/cli/acoustic_options.h"
#include "apps/cli/terminal.h"
#include "runtime/test_run.h"

#define CLI_OPTION_SEED                                                                            \
    { "--seed", "N", "use this seed, not the scenario's", NULL, NULL }
#define CLI_OPTION_DURATION                                                                        \
    { "--duration", "TIME", "end at this time: 90 or 1:30", NULL, NULL }
#define CLI_OPTION_INPUTS                                                                          \
    { "--inputs", "FILE", "more commands, as JSON Lines, each with its `at`", NULL, NULL }
#define CLI_OPTION_LOG                                                                             \
    { "--log", "FILE", "also write the recording to this file", NULL, NULL }
#define CLI_OPTION_NO_DB                                                                           \
    { "--no-db", NULL, "store nothing in the database", NULL, NULL }
#define CLI_OPTION_NO_AUDIO                                                                        \
    { "--no-audio", NULL, "work out no audio cues; the hash is the same", NULL, NULL }
#define CLI_OPTION_LABEL                                                                           \
    { "--label", "TEXT", "a note to keep with the session", NULL, NULL }

/* Applies --seed, --duration, --no-audio and --inputs to a definition that has its content. The
 * commands go into the pool, which may be NULL for a command that has no --inputs. */
enum status launch_read_options(const struct cli *cli, struct session_def *def, struct pool *pool,
                                struct error *error);
/* Refuses a --log or an -o that is one of the scenario's files. */
enum status launch_check_targets(const struct cli *cli, const struct content *content,
                                 struct error *error);
/* Records as --log, --db, --no-db and --label say, until the end or Ctrl-C, and prints the result.
 */
enum status launch_session(struct cli *cli, struct session_def def, struct error *error);
enum status launch_session_with(struct session_runner runner, struct cli *cli,
                                struct session_def def, struct error *error);

/* Shows a session's progress on a terminal. Set the first two, and clear `line` afterwards. */
struct tick_progress {
    const char *verb;
    int64_t tick_rate;
    struct progress line;
};

struct session_progress launch_progress(struct tick_progress *progress);

#endif
