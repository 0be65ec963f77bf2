/* Runs every registered test, on as many processes as there are cores, or TEST_JOBS.
 * CK_RUN_SUITE=sim/flow or CK_RUN_CASE=NAME picks some tests. */
#include "support/test.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_TESTS = 1 << 14, TIMEOUT_S = 120, EXIT_ALL_SKIPPED = 77 /* as in Automake */ };

enum verdict { PASSED, FAILED, SKIPPED, VERDICT_COUNT };

static struct {
    const TTest *test;
    int cases;
} registered[MOST_TESTS];
static int registered_count;

/* Shared by all the processes. */
struct progress {
    atomic_int next_test;
    atomic_int counts[VERDICT_COUNT];
};

void test_register(const TTest *test, int cases) {
    ENSURE(registered_count < MOST_TESTS);
    registered[registered_count].test = test;
    registered[registered_count++].cases = cases;
}

static bool is_set_to(const char *variable, const char *value) {
    const char *text = getenv(variable);
    return text && strcmp(text, value) == 0;
}

/* Check has no such result, so a skip reaches it as a failure with a marked message. */
static enum verdict verdict_of(TestResult *result) {
    if (tr_rtype(result) == CK_PASS)
        return PASSED;
    bool marked = !strncmp(tr_msg(result), TEST_SKIP_MARK, strlen(TEST_SKIP_MARK));
    return tr_rtype(result) == CK_FAILURE && marked ? SKIPPED : FAILED;
}

static void report(SRunner *runner, struct progress *progress) {
    static const char *const words[] = {"passed", "FAILED", "SKIPPED"};
    TestResult **results = srunner_results(runner);
    for (int i = 0; i < srunner_ntests_run(runner); i++) {
        TestResult *result = results[i];
        enum verdict verdict = verdict_of(result);
        progress->counts[verdict]++;
        if (verdict != PASSED || is_set_to("CK_VERBOSITY", "verbose"))
            printf("%s:%d: %s %s[%d]: %s%s\n", tr_lfile(result), tr_lno(result), words[verdict],
                   tr_tcname(result), i, tr_rtype(result) == CK_ERROR ? "after this line: " : "",
                   tr_msg(result) + (verdict == SKIPPED ? strlen(TEST_SKIP_MARK) : 0));
    }
    ENSURE(fflush(stdout) == 0);
    free((void *)results);
}

/* The suite of tests/sim/flow_test.c is sim/flow. Check skips a test that was not picked. */
static void run_test(const TTest *test, int cases, struct progress *progress) {
    const char *file = test->file;
    for (const char *folder = NULL; (folder = strstr(file, "tests/"));)
        file = folder + strlen("tests/");
    char name[256];
    (void)snprintf(name, sizeof name, "%.*s", (int)(strlen(file) - strlen("_test.c")), file);
    TCase *group = tcase_create(test->name);
    tcase_set_timeout(group, TIMEOUT_S);
    tcase_add_loop_test(group, test, 0, cases);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_SILENT);
    report(runner, progress);
    srunner_free(runner);
}

static void run_tests(struct progress *progress) {
    for (int i = 0; (i = progress->next_test++) < registered_count;)
        run_test(registered[i].test, registered[i].cases, progress);
}

static long count_jobs(void) {
    const char *jobs = getenv("TEST_JOBS");
    if (is_set_to("CK_FORK", "no"))
        return 1;
    return jobs ? strtol(jobs, NULL, 10) : sysconf(_SC_NPROCESSORS_ONLN);
}

int main(void) {
    int zeroes = open("/dev/zero", O_RDWR);
    struct progress *progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED, zeroes, 0);
    ENSURE(progress != MAP_FAILED && close(zeroes) == 0);
    for (long job = 1; job < count_jobs(); job++) {
        if (fork() == 0) {
            run_tests(progress);
            return EXIT_SUCCESS;
        }
    }
    run_tests(progress);
    for (int status = 0; wait(&status) > 0;) {
        if (status != 0) {
            puts("FAILED: a process that was running tests died");
            progress->counts[FAILED]++;
        }
    }
    int passed = progress->counts[PASSED];
    int failed = progress->counts[FAILED];
    int skipped = progress->counts[SKIPPED];
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    if (failed || !(passed + skipped))
        return EXIT_FAILURE;
    return passed ? EXIT_SUCCESS : EXIT_ALL_SKIPPED;
}
