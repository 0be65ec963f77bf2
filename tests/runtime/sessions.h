/* For the session's tests: recording in memory, and rewriting a recording record by record. */
#pragma once

#include "runtime/replay/replay.h"
#include "support/program.h"
#include "support/test.h"

#include <jansson.h>

/* A scenario in which every field of the state leaves its default. */
extern const char busy_scenario[];

struct content *sessions_compile(const char *text);
/* Runs it with its own seed and duration, unless `def` has a duration. The caller releases the log.
 */
struct bytes sessions_record(const struct content *content, struct session_def def);
struct log_reader *sessions_open(const struct bytes *log);
struct replay_result sessions_replay(const struct bytes *log);
/* What `zstd -dc` gives. */
struct bytes sessions_decompress(const struct bytes *log);
/* Leaves out coverage and invariants, which a restored session watches afresh. */
struct bytes sessions_without_watching(struct span records);

/* `edit` appends what is to stand for each record. The tick of the preamble's is -1. */
struct bytes sessions_rewrite(const struct bytes *log,
                              void (*edit)(void *context, int64_t tick, const struct record *record,
                                           struct bytes *out),
                              void *context);

/* The program's output as JSON, which lasts until the test ends. */
json_t *sessions_json(struct process program);
/* By a path such as "entities/ann/at/0". The test fails if there is nothing there. */
json_t *sessions_at(json_t *root, const char *path);
#define NUMBER_AT(root, path) json_number_value(sessions_at(root, path))
#define TEXT_AT(root, path) json_string_value(sessions_at(root, path))
/* The rows of a query on troupe.db, as CSV with no header or carriage returns. */
const char *sessions_sql(const char *query);
