/* A growable byte buffer, and a read-only view of bytes. A buffer uses malloc rather than a pool,
 * so it can be handed to another thread. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const uint8_t *data;
    size_t size;
};

/* A zeroed struct is an empty buffer. When memory runs out, `failed` is set and stays set, so a
 * writer need check only once, at the end. The content is then meaningless. */
struct bytes {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

/* The slow path of bytes_reserve. */
uint8_t *bytes_grow(struct bytes *bytes, size_t room);

/* Returns space for `room` more bytes at the end, or NULL. The caller adds what it wrote to
 * `size`. */
static inline uint8_t *bytes_reserve(struct bytes *bytes, size_t room) {
    return bytes->capacity - bytes->size > room ? bytes->data + bytes->size
                                                : bytes_grow(bytes, room);
}

static inline struct span bytes_span(const struct bytes *bytes) {
    return (struct span){bytes->data, bytes->size};
}

void bytes_append(struct bytes *bytes, const void *data, size_t size);
void bytes_append_text(struct bytes *bytes, const char *text);
void bytes_printf(struct bytes *bytes, const char *format, ...) PRINTF_LIKE(2, 3);
void bytes_printf_list(struct bytes *bytes, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
/* Returns the content as a C string, valid until the next change. Returns "" after a failure. */
const char *bytes_text(struct bytes *bytes);
void bytes_release(struct bytes *bytes);

bool span_equal(struct span a, struct span b);
