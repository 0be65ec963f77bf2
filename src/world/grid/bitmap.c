/* Allocates bitmaps. The scans are inline, in the header. */
#include "world/grid/bitmap.h"

#include <string.h>

static size_t size_of(const struct bitmap *bitmap) {
    return (size_t)(bitmap->lines + 2) * bitmap->line_words * sizeof(uint64_t);
}

struct bitmap bitmap_create(struct pool *pool, int32_t lines, int32_t places) {
    struct bitmap bitmap = {
        .line_words = (size_t)(places + 1) / 64 + 1, .lines = lines, .places = places};
    bitmap.words = pool_alloc(pool, 1, size_of(&bitmap));
    memset(bitmap_line(&bitmap, -1), 0xff, bitmap.line_words * sizeof(uint64_t));
    memset(bitmap_line(&bitmap, lines), 0xff, bitmap.line_words * sizeof(uint64_t));
    for (int32_t line = 0; line < lines; line++) {
        bitmap_set(&bitmap, line, -1);
        bitmap_set(&bitmap, line, places);
    }
    return bitmap;
}

struct bitmap bitmap_copy(struct pool *pool, const struct bitmap *bitmap) {
    struct bitmap copy = *bitmap;
    copy.words = pool_copy(pool, bitmap->words, size_of(bitmap));
    return copy;
}
