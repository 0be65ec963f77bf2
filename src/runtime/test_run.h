/* Runs one scenario with one seed, and checks its expectations. `run`, `test`, `soak` and troupe.h
 * use it. */
#pragma once

#include "runtime/session.h"
#include "store/expect.h"

struct test_run {
    struct session_result result;
    /* One for each query, unless the session failed; and then one for each invariant. */
    struct verdicts verdicts;
    size_t failures; /* how many of them verdict_fails_session is true of */
    struct pool pool;
};

/* Checks the SQL of every expectation, without running it. The first wrong query is bad input at
 * its FILE:LINE:COLUMN. */
enum status test_run_check_queries(const struct content *content, struct error *error);

/* Prepares an unattended run: checks the rules and the queries, and limits the length of a session
 * that has no duration. */
enum status test_run_prepare(struct session_def *def, struct error *error);
/* Fails if the session reached the limit that test_run_prepare set. */
enum status test_run_check_ended(const struct session_def *def, const struct session_result *result,
                                 struct error *error);

/* Runs the session as session_run does, with a temporary store if it has `expect` queries. A
 * failed expectation is not an error. Release `run` even if this fails. */
enum status test_run_execute(const struct session_def *def, struct test_run *run,
                             struct error *error);
/* A replacement for session_run, for a host that drives the session itself. */
struct session_runner {
    enum status (*run)(void *context, const struct session_def *def, struct session_result *result,
                       struct error *error);
    void *context;
};
enum status test_run_execute_with(struct session_runner runner, const struct session_def *def,
                                  struct test_run *run, struct error *error);
/* Returns how many of the verdicts are of that kind. */
size_t test_run_count(const struct test_run *run, enum expectation_kind kind);
void test_run_release(struct test_run *run);
