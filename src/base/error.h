/* Error reporting for every layer: a status with a message, and ENSURE, an assertion that stays on
 * in release builds. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

/* The numbers are the program's exit statuses. */
enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_DAMAGED = 3,
    STATUS_NEWER = 4,
    STATUS_IO = 5,
    STATUS_OUTDATED = 6,
};

struct error {
    enum status status;
    char message[1024];
};

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* These three fill in `error` and return its status. The arguments may point into the old
 * message. */
enum status error_set(struct error *error, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4);
enum status error_set_list(struct error *error, enum status status, const char *format,
                           va_list arguments) PRINTF_LIKE(3, 0);
enum status error_no_memory(struct error *error);

/* Returns the status of `kept`, and copies `kept` to `error` if that status is a failure. */
static inline enum status error_copy(struct error *error, const struct error *kept) {
    if (kept->status)
        *error = *kept;
    return kept->status;
}

/* Returns whether `error` came from error_no_memory, even if a caller has put context in front of
 * the message. An error raised by a Lua rule is never mistaken for it. */
bool error_is_no_memory(const struct error *error);

_Noreturn void error_broken_invariant(const char *file, int line, const char *condition);

/* For invariants only: bad input returns an error. */
#define ENSURE(condition)                                                                          \
    ((condition) ? (void)0 : error_broken_invariant(__FILE__, __LINE__, #condition))
