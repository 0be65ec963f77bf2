/* A spool: bytes that are appended and then read at random, in bounded memory. What does not fit in
 * SPOOL_MEMORY_MIB goes to a temporary file, which is made only then.
 *
 * It keeps its first failure, after which reads give zeroes. So a caller need check only once. */
#pragma once

#include "base/bytes.h"

#include <stdio.h>

enum { SPOOL_MEMORY_MIB = 32, SPOOL_PAGE_SIZE = 4096 };

/* Initialise `slot_count`, the most pages to keep in memory. */
struct spool {
    size_t slot_count;
    uint64_t size;
    struct error failure;

    struct spool_page **slots; /* page n can only be in slot n % slot_count */
    FILE *file;
};

/* Returns the offset of the bytes. */
uint64_t spool_append(struct spool *spool, const void *data, size_t size);
void spool_read(struct spool *spool, uint64_t offset, void *data, size_t size);
void spool_release(struct spool *spool);
