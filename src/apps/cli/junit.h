/* Results as JUnit XML, for CI servers. */
#ifndef TROUPE_APPS_CLI_JUNIT_H
#define TROUPE_APPS_CLI_JUNIT_H

#include "base/bytes.h"

enum junit_verdict { JUNIT_PASSED, JUNIT_FAILED, JUNIT_ERROR, JUNIT_SKIPPED, JUNIT_VERDICTS };

/* Set `suite`, and zero the rest. */
struct junit {
    const char *suite;
    struct bytes cases;
    int counts[JUNIT_VERDICTS];
};

/* `message` and `detail` may be NULL. */
void junit_add(struct junit *junit, const char *name, int64_t took_us, enum junit_verdict verdict,
               const char *message, const char *detail);
/* Writes the file, unless `path` is NULL, and frees the results. */
enum status junit_finish(struct junit *junit, const char *path, struct error *error);

#endif
