/* A direct-mapped cache of pages over a temporary file. */
#include "store/spool.h"

#include "platform/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct spool_page {
    uint64_t number;
    bool is_unsaved;
    uint8_t data[SPOOL_PAGE_SIZE];
};

static bool swap(struct spool *spool, struct spool_page *page, uint64_t number) {
    size_t got = 0;
    if (!spool->file && !(spool->file = stream_open_temporary()))
        return false;
    struct file file = stream_file(spool->file);
    if (page->is_unsaved &&
        !file_write_at(file, page->number * SPOOL_PAGE_SIZE, page->data, SPOOL_PAGE_SIZE))
        return false;
    page->number = number;
    page->is_unsaved = false;
    return number * SPOOL_PAGE_SIZE >= spool->size ||
           file_read_at(file, number * SPOOL_PAGE_SIZE, page->data, SPOOL_PAGE_SIZE, &got);
}

/* Returns NULL after a failure. */
static struct spool_page *page_at(struct spool *spool, uint64_t offset) {
    uint64_t number = offset / SPOOL_PAGE_SIZE;
    if (spool->failure.status)
        return NULL;
    if (!spool->slots)
        spool->slots = (struct spool_page **)calloc(spool->slot_count, sizeof(struct spool_page *));
    struct spool_page **slot = spool->slots ? &spool->slots[number % spool->slot_count] : NULL;
    if (slot && !*slot && (*slot = calloc(1, sizeof **slot)))
        (*slot)->number = number;
    if (!slot || !*slot)
        error_no_memory(&spool->failure);
    else if ((*slot)->number == number || swap(spool, *slot, number))
        return *slot;
    else
        error_set(&spool->failure, STATUS_IO, "cannot use a temporary file: %s", strerror(errno));
    return NULL;
}

static size_t part_in_page(uint64_t offset, size_t size) {
    size_t room = SPOOL_PAGE_SIZE - (size_t)(offset % SPOOL_PAGE_SIZE);
    return size < room ? size : room;
}

uint64_t spool_append(struct spool *spool, const void *data, size_t size) {
    uint64_t start = spool->size;
    struct spool_page *page = NULL;
    for (size_t done = 0; done < size && (page = page_at(spool, spool->size));) {
        size_t part = part_in_page(spool->size, size - done);
        memcpy(page->data + spool->size % SPOOL_PAGE_SIZE, (const uint8_t *)data + done, part);
        page->is_unsaved = true;
        spool->size += part;
        done += part;
    }
    return start;
}

void spool_read(struct spool *spool, uint64_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const struct spool_page *page = page_at(spool, offset + done);
        size_t part = part_in_page(offset + done, size - done);
        if (!page) {
            memset(data, 0, size);
            return;
        }
        memcpy((uint8_t *)data + done, page->data + (offset + done) % SPOOL_PAGE_SIZE, part);
        done += part;
    }
}

void spool_release(struct spool *spool) {
    for (size_t i = 0; spool->slots && i < spool->slot_count; i++)
        free(spool->slots[i]);
    free((void *)spool->slots);
    if (spool->file)
        (void)fclose(spool->file);
    *spool = (struct spool){.slot_count = spool->slot_count};
}
