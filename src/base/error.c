/* Formats error messages, and reports broken invariants. */
#include "base/error.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum status error_set_list(struct error *error, enum status status, const char *format,
                           va_list arguments) {
    /* The extra bytes show the whole of a character that straddles the limit. */
    char message[sizeof error->message + 4] = "";
    (void)vsnprintf(message, sizeof message, format, arguments);
    size_t size = strlen(message);
    if (size >= sizeof error->message)
        message[text_fit(message, size, sizeof error->message - 1)] = '\0';
    memcpy(error->message, message, sizeof error->message);
    error->status = status;
    return status;
}

enum status error_set(struct error *error, enum status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, status, format, arguments);
    va_end(arguments);
    return status;
}

static const char no_memory[] = "out of memory";

enum status error_no_memory(struct error *error) {
    return error_set(error, STATUS_FAILED, "%s", no_memory);
}

bool error_is_no_memory(const struct error *error) {
    size_t size = error->status == STATUS_FAILED ? strlen(error->message) : 0;
    return size >= strlen(no_memory) &&
           text_equal(error->message + size - strlen(no_memory), no_memory);
}

void error_broken_invariant(const char *file, int line, const char *condition) {
    (void)fprintf(stderr, "troupe: %s:%d: broken invariant: %s\n", file, line, condition);
    abort();
}
