/* The stretch of a session that --from and --to choose. */
#ifndef TROUPE_APPS_CLI_SPAN_H
#define TROUPE_APPS_CLI_SPAN_H

#include "apps/cli/cli.h"
#include "record/record.h"

/* The end is not part of the span, so one that is not after the start is wrong usage. */
enum status cli_span(const struct cli *cli, int64_t *from_us, struct maybe_int *to_us,
                     struct error *error);

#endif
