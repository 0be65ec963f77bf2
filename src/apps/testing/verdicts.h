/* Judging a run by its scenario's `expect` queries and invariants, and reporting the verdicts as
 * text or JSON. `troupe run`, `test` and `soak` use it. */
#pragma once

#include "apps/text/output.h"
#include "record/writer.h"
#include "runtime/test_run.h"

struct run_verdict {
    bool stopped_early; /* `def->stop` ended the session before its own end */
    struct error error; /* STATUS_FAILED, with the reason, unless the run passes */
};

/* Judges a session that did not fail. Expectations are about a whole session, so stopping one early
 * is a failure, unless it is served: stopping a server is normal, and then only a broken `never`
 * fails it. `def->stop` must be set. */
struct run_verdict verdicts_judge(const struct session_def *def, bool is_served,
                                  const struct test_run *run);

/* Calls `take` with a line for each thing that went wrong: `error`, if it has a status; each call
 * of its Lua traceback, innermost first and indented; and each expectation that failed. */
void verdicts_visit_problems(const struct test_run *run, const struct error *error,
                             void (*take)(void *context, const char *line), void *context);
/* Prints a line for each expectation. */
void verdicts_print(struct output *out, const struct test_run *run);
/* Adds `traceback` and `expectations` to the open object. */
void verdicts_write(struct writer *json, const struct test_run *run);
