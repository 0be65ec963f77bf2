/* A trial: one scenario, run with one seed and held to its expectations. */
#ifndef TROUPE_RUNTIME_TEST_RUN_H
#define TROUPE_RUNTIME_TEST_RUN_H

#include "runtime/session.h"
#include "store/expect.h"

struct test_run {
    struct session_result result;
    struct verdicts verdicts; /* one for each of the content's expectations, or none */
    size_t failures;          /* among those */
    struct pool pool;
};

/* An empty store in which test_run_check_query can try queries. */
enum status test_run_open_checker(struct store **checker, struct error *error);
/* Wrong SQL is bad input at its FILE:LINE:COLUMN. */
enum status test_run_check_query(struct store *checker, const struct content *content, size_t index,
                                 struct error *error);
/* The same for all of them, up to the first fault. */
enum status test_run_check_queries(const struct content *content, struct error *error);

/* For runs that nobody watches: checks the rules and the queries, and bounds a session that has no
 * duration. */
enum status test_run_prepare(struct session_def *def, struct error *error);
/* Fails if the session ran into that bound. */
enum status test_run_check_ended(const struct session_def *def, const struct session_result *result,
                                 struct error *error);

/* As session_run, with a temporary store if the expectations need one. An expectation that does not
 * hold is no error. Release the trial whatever the status. */
enum status test_run_execute(const struct session_def *def, struct test_run *trial,
                             struct error *error);
/* Stands in for session_run, for a host that drives the session itself. */
struct session_runner {
    enum status (*run)(void *context, const struct session_def *def, struct session_result *result,
                       struct error *error);
    void *context;
};
enum status test_run_execute_with(struct session_runner runner, const struct session_def *def,
                                  struct test_run *trial, struct error *error);
void test_run_release(struct test_run *trial);

#endif
