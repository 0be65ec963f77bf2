/* A heapsort, which needs no memory and so cannot fail. */
#include "base/sort.h"

#include <stdint.h>
#include <string.h>

static void swap(char *a, char *b, size_t size) {
    for (uint64_t word = 0; size >= sizeof word; size -= sizeof word) {
        size_t at = size - sizeof word;
        memcpy(&word, a + at, sizeof word);
        memcpy(a + at, b + at, sizeof word);
        memcpy(b + at, &word, sizeof word);
    }
    while (size--) {
        char byte = a[size];
        a[size] = b[size];
        b[size] = byte;
    }
}

static void sift_down(char *items, size_t at, size_t count, size_t size,
                      int (*compare)(const void *, const void *)) {
    for (size_t child = 0; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && compare(items + child * size, items + (child + 1) * size) < 0;
        if (compare(items + at * size, items + child * size) >= 0)
            return;
        swap(items + at * size, items + child * size, size);
    }
}

void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) {
    for (size_t at = count / 2; at-- > 0;)
        sift_down(items, at, count, size, compare);
    while (count-- > 1) {
        swap(items, (char *)items + count * size, size);
        sift_down(items, 0, count, size, compare);
    }
}

int sort_by_number(const void *a, const void *b) {
    return compare_numbers(*(const int64_t *)a, *(const int64_t *)b);
}

int sort_by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}
