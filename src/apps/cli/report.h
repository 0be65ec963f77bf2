/* A divergence, printed for people or as JSON. */
#ifndef TROUPE_APPS_CLI_REPORT_H
#define TROUPE_APPS_CLI_REPORT_H

#include "apps/cli/json.h"
#include "log/divergence.h"

/* A line that names the tick, a table of the differences, and the lead-up. The two runs are called
 * `first` and `second`: "recorded" and "replayed", say. */
void report_print(struct output *out, const struct divergence *divergence, const char *first,
                  const char *second);
/* {tick, at_ms, entity, field, recorded, replayed} of the first difference, with `fields`, `more`,
 * `inputs` and `ops`. NULL if memory runs out. */
json_t *report_json(const struct divergence *divergence);

#endif
