/* Names on the command line, spelt as the scenario or the recording spells them. */
#ifndef TROUPE_APPS_CLI_SPELLING_H
#define TROUPE_APPS_CLI_SPELLING_H

#include "apps/cli/cli.h"

/* Runs the command, with each name among its options' values in Unicode's composed form. A
 * recording by sequencer 1 holds names as they were written, and so gets its own spelling. */
enum status spelling_run(struct cli *cli, struct error *error);

#endif
