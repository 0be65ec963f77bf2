/* How a trial's expectations came out, for people or as JSON. */
#ifndef TROUPE_APPS_CLI_VERDICTS_H
#define TROUPE_APPS_CLI_VERDICTS_H

#include "apps/cli/json.h"
#include "runtime/test_run.h"

/* Appends FILE:LINE:COLUMN, the name and what the query gave. */
void verdicts_describe(struct bytes *text, const struct content *content,
                       const struct test_run *trial, size_t index);
/* Calls `take` with each line of the failure's Lua traceback, innermost call first. */
void verdicts_trace(const struct failure *failure, void (*take)(void *context, const char *line),
                    void *context);
/* The same as one text, or null. */
json_t *verdicts_trace_json(const struct failure *failure);
/* A line for each expectation. */
void verdicts_print(struct output *out, const struct content *content,
                    const struct test_run *trial);
/* An array of {name, passed, value, detail, file, line}. */
json_t *verdicts_json(const struct content *content, const struct test_run *trial);

#endif
