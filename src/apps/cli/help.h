/* The help pages, the manual page and completion, made from the commands' descriptors. */
#ifndef TROUPE_APPS_CLI_HELP_H
#define TROUPE_APPS_CLI_HELP_H

#include "apps/cli/cli.h"

void help_overview(struct output *out, const struct cli_command *const *commands);
void help_command(struct output *out, const struct cli_command *command);
void help_manual(struct output *out, const struct cli_command *const *commands);
/* For the shells' completion scripts. `words` follow the program's name, and the last is the one
 * being typed. Prints "files", "folders" or "words", for what the shell should offer besides; then
 * a line for each word that fits, with a tab before its meaning. */
void help_complete(struct output *out, const struct cli_command *const *commands, int count,
                   char **words);

/* What each exit status means. Ends with NULL. */
extern const char *const help_statuses[];

#endif
