/* What `troupe test` says: for people, as JSON, and as JUnit XML. */
#ifndef TROUPE_APPS_CLI_TEST_REPORT_H
#define TROUPE_APPS_CLI_TEST_REPORT_H

#include "apps/cli/cli.h"
#include "apps/cli/junit.h"
#include "apps/cli/verdicts.h"

/* One scenario with one seed. */
struct test_result {
    const char *path;
    struct session_def def;
    struct test_run trial;
    struct error error; /* of the session */
    int64_t took_us;
};

struct test_report {
    struct cli *cli;
    struct junit junit;
    json_t *results, *problems; /* with --json */
    int64_t scenarios, broken, runs, failed;
    int64_t runs_before, failed_before; /* the scenario in hand */
};

void test_report_begin(struct test_report *report, struct cli *cli);
/* A scenario that does not load. */
void test_report_broken(struct test_report *report, const char *path, const struct error *why);
void test_report_run(struct test_report *report, const struct test_result *run);
/* After the scenario's last run. */
void test_report_scenario(struct test_report *report, const char *path, size_t expectations);
/* Fails only if the JUnit file cannot be written. */
enum status test_report_end(struct test_report *report, struct error *error);

#endif
