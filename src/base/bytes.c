/* Growth and formatting of byte buffers. */
#include "base/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint8_t *bytes_grow(struct bytes *bytes, size_t room) {
    bool possible = !bytes->failed && room < SIZE_MAX / 4 && bytes->capacity < SIZE_MAX / 4;
    size_t capacity = bytes->capacity * 2 + room + 64;
    uint8_t *data = possible ? realloc(bytes->data, capacity) : NULL;
    if (!data) {
        bytes->failed = true;
        return NULL;
    }
    bytes->data = data;
    bytes->capacity = capacity;
    return data + bytes->size;
}

void bytes_append(struct bytes *bytes, const void *data, size_t size) {
    uint8_t *end = size ? bytes_reserve(bytes, size) : NULL;
    if (!end)
        return;
    memcpy(end, data, size);
    bytes->size += size;
}

void bytes_append_text(struct bytes *bytes, const char *text) {
    bytes_append(bytes, text, strlen(text));
}

void bytes_printf_list(struct bytes *bytes, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    bytes->failed |= length < 0;
    char *end = length > 0 ? (char *)bytes_reserve(bytes, (size_t)length + 1) : NULL;
    if (!end)
        return;
    (void)vsnprintf(end, (size_t)length + 1, format, arguments);
    bytes->size += (size_t)length;
}

void bytes_printf(struct bytes *bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bytes_printf_list(bytes, format, arguments);
    va_end(arguments);
}

const char *bytes_text(struct bytes *bytes) {
    uint8_t *end = bytes_reserve(bytes, 1);
    if (!end || bytes->failed)
        return "";
    *end = '\0';
    return (const char *)bytes->data;
}

void bytes_release(struct bytes *bytes) {
    free(bytes->data);
    *bytes = (struct bytes){0};
}

bool span_equal(struct span a, struct span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}
