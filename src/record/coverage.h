/* What the writers and the readers of `coverage` records must agree on. */
#pragma once

#include "base/hash.h"
#include "base/sort.h"
#include "record/record.h"

/* Sums of counts stop here, at the largest number that a record can hold. */
#define COVERAGE_MOST_HITS ((INT64_C(1) << 53) - 1)

/* Returns the version of a file. Counts are added only if they are of the same version. */
static inline uint64_t coverage_version(const char *text) {
    return hash_text(0, text);
}

/* Rules that were too busy to count have a record with no version and no sites. */
static inline bool coverage_is_uncounted(const struct covered_file *file) {
    return !file->version && !file->sites.count;
}

/* Adds counts, which a damaged record may have out of range. */
static inline int64_t coverage_sum(int64_t a, int64_t b) {
    if (a < 0 || b < 0)
        return 0;
    return a < COVERAGE_MOST_HITS - b ? a + b : COVERAGE_MOST_HITS;
}

/* Orders two covered_sites as they are written, for sort_items. */
static inline int coverage_compare_sites(const void *first, const void *second) {
    const struct covered_site *a = first;
    const struct covered_site *b = second;
    if (a->line != b->line)
        return compare_numbers(a->line, b->line);
    if (a->column != b->column)
        return compare_numbers(a->column, b->column);
    if (a->kind != b->kind)
        return compare_numbers(a->kind, b->kind);
    return compare_numbers(a->arm, b->arm);
}
