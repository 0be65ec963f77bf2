/* The table of subcommands, in the order that the help lists them. */
#include "apps/cli/cli.h"

#include <stddef.h>

/* ROW(name) stands for the descriptor `cli_name_command`. */
/* clang-format off */
#define COMMANDS(ROW) \
    ROW(init) \
    ROW(check) \
    ROW(run) \
    ROW(serve) \
    ROW(test) \
    ROW(soak) \
    ROW(compare) \
    ROW(explore) \
    ROW(coverage) \
    ROW(shrink) \
    ROW(ctl) \
    ROW(replay) \
    ROW(rerecord) \
    ROW(list) \
    ROW(log) \
    ROW(queue) \
    ROW(state) \
    ROW(diff) \
    ROW(fork) \
    ROW(save) \
    ROW(audit) \
    ROW(why) \
    ROW(view) \
    ROW(sql) \
    ROW(trace) \
    ROW(mix) \
    ROW(export) \
    ROW(import) \
    ROW(delete) \
    ROW(path) \
    ROW(hear) \
    ROW(soundmap) \
    ROW(bake) \
    /* end */
/* clang-format on */

#define DECLARE(name) extern const struct cli_command cli_##name##_command;
#define ADDRESS(name) &cli_##name##_command,

COMMANDS(DECLARE)

const struct cli_command *const cli_commands[] = {COMMANDS(ADDRESS) NULL};
