/* A sort that gives the same order on every platform. qsort does not, when items compare equal. */
#pragma once

#include <stddef.h>

/* Sorts in place, with the same arguments as qsort. It is not stable. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
