/* Failures grouped by cause, and the report of them that `soak` and `explore` share.
 *
 * Call failures_count for each cause of each session, give each group an example (see
 * apps/shrink/example.h), and print. A second list, of `sometimes` invariants, counts the sessions
 * in which each held. */
#pragma once

#include "apps/testing/cause.h"
#include "apps/testing/junit.h"
#include "apps/text/output.h"
#include "base/map.h"
#include "record/writer.h"

enum example_state {
    EXAMPLE_NONE,       /* there is no file of inputs */
    EXAMPLE_UNREPEATED, /* there is no file, because the inputs did not give the cause again */
    EXAMPLE_WHOLE,      /* the file has all the session's inputs */
    EXAMPLE_PARTIAL,    /* the shrinker was stopped, or its budget ran out */
    EXAMPLE_SHRUNK,
    EXAMPLE_STATES
};

/* One cause. All members after `count` are about its example. Any text may be empty. */
struct failure_group {
    struct cause cause;
    int64_t count;
    uint64_t seed;
    enum example_state state;
    int64_t input_count, original_count; /* in the file, and before shrinking */
    struct bytes inputs;                 /* the file's path */
    struct bytes command;                /* repeats the example, quoted for a shell */
    struct bytes detail;                 /* more lines to show, such as a traceback */
    struct bytes log;                    /* the path of the log from before shrinking */
};

/* Start with `{.unit = "seed"}`: what a count counts, in the singular. */
struct failures {
    const char *unit;
    VEC(struct failure_group *) groups;
    struct map by_cause;
    struct pool pool;
};

/* Returns the cause's group, which is added with a count of 0 if it is new. Returns NULL if memory
 * runs out. The pointer lasts until failures_release. */
struct failure_group *failures_group(struct failures *failures, const struct cause *cause);
/* Does the same, and adds 1 to the count. The first session to be counted is the example. */
struct failure_group *failures_count(struct failures *failures, const struct cause *cause,
                                     uint64_t seed);
/* Puts the highest count first. The order does not depend on the order of counting. */
void failures_sort(struct failures *failures);
/* Returns the number of groups whose count is 0: in a list of `sometimes`, those that never held.
 */
int64_t failures_unmet(const struct failures *failures);
void failures_release(struct failures *failures);

/* Adds `kind`, `key`, `what` and `at_us` to the open object, as a campaign's files keep a cause. */
void failures_write_cause(struct writer *json, const struct cause *cause);
/* Reads such an object. Returns false if it is not one. */
bool failures_read_cause(struct json_t *object, struct cause *cause);

/* Returns "none", "unrepeated", "whole", "partial" or "shrunk". */
const char *example_state_name(enum example_state state);

/* Prints a paragraph for each group. If `is_whole` is false, as in one shard, a `sometimes` that
 * has not held is not called a failure. */
void failures_print(const struct failures *failures, bool is_whole, struct output *out);
/* Adds an array to the open object. Each item has `kind`, `what`, `count`, `seed`, `at_ms`,
 * `inputs`, `command`, `example`, `input_count`, `original_count`, `detail` and `log`. A
 * `sometimes` also has `name` and `held`. */
void failures_write(const struct failures *failures, const char *key, struct writer *json);
/* Adds a test case for each group. An unmet `sometimes` is skipped unless `is_whole`. */
void failures_add_cases(const struct failures *failures, bool is_whole, const char *scenario,
                        struct junit *junit);
