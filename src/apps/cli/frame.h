/* The parts of the frame that dispatch.c calls. Commands do not need this header. */
#pragma once

#include "apps/cli/cli.h"

/* Print `troupe --help`, `troupe help COMMAND` and `troupe --man`, from the descriptors. */
void help_overview(struct output *out, const struct cli_command *const *commands);
void help_command(struct output *out, const struct cli_command *command);
void help_manual(struct output *out, const struct cli_command *const *commands);
/* Answers a shell's completion script. `words` follow the program's name, and the last is being
 * typed. Prints "files", "folders" or "words", for what else the shell should offer. Then prints a
 * line for each word that fits, with a tab before its meaning. */
void help_complete(struct output *out, const struct cli_command *const *commands, int count,
                   char **words);

/* The meaning of each exit status. Ends with NULL. */
extern const char *const help_statuses[];

/* Respells each name among the options' values; see speller_spell. */
enum status cli_spell_names(struct cli *cli, struct error *error);
