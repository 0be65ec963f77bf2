/* The rows of an SQL statement as a command's result. */
#ifndef TROUPE_APPS_CLI_RESULTS_H
#define TROUPE_APPS_CLI_RESULTS_H

#include "apps/cli/rows.h"

#include <sqlite3.h>

/* Steps the statement to its end, and writes its rows to `cli->out` in the format asked for. False
 * if a step failed; nothing is written if the first did. */
bool results_write(const struct cli *cli, sqlite3_stmt *statement);

#endif
