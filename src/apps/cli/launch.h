/* What the commands that start sessions share: the options, and running a session with a report. */
#pragma once

#include "apps/cli/cli.h"
#include "apps/testing/batch.h"

/* clang-format off */
#define CLI_OPTION_SEED {"--seed", "N", "use this seed, not the scenario's", NULL, NULL}
#define CLI_OPTION_SEEDS \
    {"--seeds", "N|A-B", "use each seed from 1 to N, or from A to B", NULL, NULL}
#define CLI_OPTION_JOBS \
    {"--jobs", "N", "run this many seeds at once, not one for each core", NULL, "-j"}
#define CLI_OPTION_DURATION {"--duration", "TIME", "end at this time: 90 or 1:30", NULL, NULL}
#define CLI_OPTION_INPUTS \
    {"--inputs", "FILE", "commands and stalls, as JSON Lines, each with its `at`", NULL, NULL}
#define CLI_OPTION_LOAD {"--load", "FILE", "go on from this save", NULL, NULL}
#define CLI_OPTION_LOG {"--log", "FILE", "also write the recording to this file", NULL, NULL}
#define CLI_OPTION_NO_DB {"--no-db", NULL, "store nothing in the database", NULL, NULL}
#define CLI_OPTION_NO_AUDIO \
    {"--no-audio", NULL, "work out no audio cues; the hash is the same", NULL, NULL}
#define CLI_OPTION_NO_EXPECT \
    {"--no-expect", NULL, "drop the `expect` queries, and keep the invariants", NULL, NULL}
#define CLI_OPTION_LABEL {"--label", "TEXT", "a note to keep with the session", NULL, NULL}
/* clang-format on */

/* Reads --seeds or --seed. With neither, leaves `seeds` unchanged. */
enum status launch_read_seeds(const struct cli *cli, struct seed_range *seeds, struct error *error);
/* Reads --shard I/N. The default is 1/1. */
enum status launch_read_shard(const struct cli *cli, int64_t *shard, int64_t *shards,
                              struct error *error);
/* Reads --jobs. The default is one for each processor. */
enum status launch_read_jobs(const struct cli *cli, int64_t *jobs, struct error *error);
/* Applies --seed, --duration, --no-audio, --no-expect and --inputs to a definition that has its
 * content. */
enum status launch_read_options(struct cli *cli, struct session_def *def, struct error *error);
/* Loads the scenario into `cli->scenario`, in place of any other, and gives it to `def` with its
 * seed and its length. Then calls launch_read_options. */
enum status launch_define(struct cli *cli, const char *scenario, struct session_def *def,
                          struct error *error);
/* Refuses a --log or an -o that is one of the scenario's files. */
enum status launch_check_targets(const struct cli *cli, const struct content *content,
                                 struct error *error);
/* Runs the session until its end or Ctrl-C, and prints the result. Records it as --log, --db,
 * --no-db and --label say. `server` is NULL, or runs the session in place of session_run. */
enum status launch_session(struct cli *cli, struct session_def def,
                           const struct session_runner *server, struct error *error);
/* Does the same for a session that goes on from --load or --resume, with the edited scenario that
 * the operand names, if there is one. `def` has only its mode. */
enum status launch_save(struct cli *cli, struct session_def def,
                        const struct session_runner *server, struct error *error);
