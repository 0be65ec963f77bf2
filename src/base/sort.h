/* A sort that does the same on every platform, as qsort does not with items that compare equal. */
#ifndef TROUPE_BASE_SORT_H
#define TROUPE_BASE_SORT_H

#include <stddef.h>

/* In place, with qsort's arguments. It is not stable. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
