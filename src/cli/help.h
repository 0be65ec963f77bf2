/* The help pages, made from the commands' descriptors. */
#ifndef TROUPE_CLI_HELP_H
#define TROUPE_CLI_HELP_H

#include "cli/cli.h"

void help_overview(struct output *out, const struct cli_command *const *commands);
void help_command(struct output *out, const struct cli_command *command);

#endif
