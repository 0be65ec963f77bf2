/* Runs every registered test. CK_RUN_SUITE=sim/cancel or CK_RUN_CASE=NAME picks some. */
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

enum { TIMEOUT_S = 120 };

static SRunner *runner;

/* A file's constructors run together, so a new file means a new suite. */
static Suite *suite_for(const char *file) {
    static const char *last_file;
    static Suite *suite;
    static char names[1 << 14];
    static size_t used;
    if (last_file && strcmp(last_file, file) == 0)
        return suite;
    last_file = file;
    for (const char *folder = NULL; (folder = strstr(file, "tests/"));)
        file = folder + strlen("tests/");
    size_t length = strlen(file) - strlen("_test.c");
    ENSURE(used + length < sizeof names);
    (void)snprintf(names + used, length + 1, "%s", file);
    suite = suite_create(names + used);
    used += length + 1;
    if (!runner)
        runner = srunner_create(NULL);
    srunner_add_suite(runner, suite);
    return suite;
}

void test_register(const TTest *test, int cases) {
    TCase *group = tcase_create(test->name);
    tcase_set_timeout(group, TIMEOUT_S);
    tcase_add_loop_test(group, test, 0, cases);
    suite_add_tcase(suite_for(test->file), group);
}

int main(void) {
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    printf("%d passed, %d failed\n", run - failed, failed);
    return failed || !run ? EXIT_FAILURE : EXIT_SUCCESS;
}
