/* A sort that gives the same order on every platform. qsort does not, when items compare equal. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sorts in place, with the same arguments as qsort. It is not stable. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
/* Comparisons for sort_items and bsearch. Each item is, or begins with, an int64_t or a string. */
int sort_by_number(const void *a, const void *b);
int sort_by_name(const void *a, const void *b);

static inline int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}
