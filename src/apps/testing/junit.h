/* Writing results as JUnit XML for CI servers, for `troupe test`, `soak` and `replay`. */
#pragma once

#include "base/bytes.h"

enum junit_verdict { JUNIT_PASSED, JUNIT_FAILED, JUNIT_ERROR, JUNIT_SKIPPED, JUNIT_VERDICTS };

/* Start with `{.suite = NAME}`. */
struct junit {
    const char *suite;
    struct bytes cases;
    int counts[JUNIT_VERDICTS];
    struct junit *next; /* another suite for the same file, which is left out if it is empty */
};

/* Adds a test case. `message` and `detail` may be NULL, and are ignored for a pass. */
void junit_add(struct junit *junit, const char *name, int64_t took_us, enum junit_verdict verdict,
               const char *message, const char *detail);
/* Adds the case of a scenario with one seed. `problems` is lines of text, and its first line
 * becomes the message. With JUNIT_ERROR it is only the message. `command` runs the seed again. */
void junit_add_seed(struct junit *junit, const char *scenario, uint64_t seed, int64_t took_us,
                    enum junit_verdict verdict, const char *problems, const char *command);
/* Writes the file, unless `path` is NULL, and frees the results. */
enum status junit_finish(struct junit *junit, const char *path, struct error *error);
