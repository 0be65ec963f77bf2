/* Runs every registered test. CK_RUN_SUITE=sim/cancel or CK_RUN_CASE=NAME picks some. */
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

enum { TIMEOUT_S = 120, EXIT_ALL_SKIPPED = 77 /* as in Automake */ };

enum verdict { PASSED, FAILED, SKIPPED };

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

/* Check has no such result, so a skip reaches it as a failure with a marked message. */
static enum verdict verdict_of(TestResult *result) {
    if (tr_rtype(result) == CK_PASS)
        return PASSED;
    bool marked = !strncmp(tr_msg(result), TEST_SKIP_MARK, strlen(TEST_SKIP_MARK));
    return tr_rtype(result) == CK_FAILURE && marked ? SKIPPED : FAILED;
}

int main(void) {
    static const char *const words[] = {"passed", "FAILED", "SKIPPED"};
    const char *verbosity = getenv("CK_VERBOSITY");
    bool lists_all = verbosity && !strcmp(verbosity, "verbose");
    int counts[COUNT_OF(words)] = {0};
    srunner_run_all(runner, CK_SILENT);
    TestResult **results = srunner_results(runner);
    for (int i = 0, index = 0; i < srunner_ntests_run(runner); i++) {
        TestResult *result = results[i];
        enum verdict verdict = verdict_of(result);
        counts[verdict]++;
        /* A test's cases run together, in order. */
        index = i && tr_tcname(result) == tr_tcname(results[i - 1]) ? index + 1 : 0;
        if (verdict != PASSED || lists_all)
            printf("%s:%d: %s %s[%d]: %s%s\n", tr_lfile(result), tr_lno(result), words[verdict],
                   tr_tcname(result), index,
                   tr_rtype(result) == CK_ERROR ? "after this line: " : "",
                   tr_msg(result) + (verdict == SKIPPED ? strlen(TEST_SKIP_MARK) : 0));
    }
    free((void *)results);
    srunner_free(runner);
    printf("%d passed, %d failed, %d skipped\n", counts[PASSED], counts[FAILED], counts[SKIPPED]);
    if (counts[FAILED] || !(counts[PASSED] + counts[SKIPPED]))
        return EXIT_FAILURE;
    return counts[PASSED] ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}
