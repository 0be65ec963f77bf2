/* TEST(name) { ... } defines a Check test and registers it, in a suite named after its file. */
#pragma once

#include "base/error.h"

#include <check.h>
#include <string.h>

void test_register(const TTest *test, int cases);

/* Runs the body once for each `index` below `cases`: a row of a table, or a seed. A failure names
 * the index. */
#define TEST_EACH(name, cases)                                                                     \
    static void name(int index);                                                                   \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        test_register(&test, (int)(cases));                                                        \
    }                                                                                              \
    static void name(int index __attribute__((unused)))

#define TEST(name) TEST_EACH(name, 1)

/* Ends a test that cannot run on this machine. It is listed with the reason, and counts as neither
 * passed nor failed. A test never returns early instead. */
#define SKIP(reason) ck_abort_msg(TEST_SKIP_MARK "%s", reason)
#define TEST_SKIP_MARK "skipped: "

/* One of the texts, drawn with base/random.h. */
#define PICK(random, ...)                                                                          \
    ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

/* For property tests: Check's own assertions make a system call each time that they pass. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

#define REQUIRE_OK(call, error) REQUIRE((call) == STATUS_OK, "%s: %s", #call, (error).message)

#define REQUIRE_CONTAINS(text, part)                                                               \
    REQUIRE(strstr(text, part), "\"%s\" is not in \"%.2000s\"", part, text)
