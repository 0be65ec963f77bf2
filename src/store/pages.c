/* Reads rows straight from the pages of a damaged SQLite file, for salvage.c.
 *
 * SQLite reaches a row through the schema and a tree of pages, and any of those may be lost. A leaf
 * page can be read by itself, though it does not say which table its rows belong to.
 * The numbers here are from SQLite's "Database File Format". */
#include "store/salvage.h"

#include "log/file.h"
#include "platform/file.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_PAGE_SIZE = 512, MOST_PAGE_SIZE = 65536, PAGE_SIZE_AT = 16 };
enum { TABLE_LEAF = 13, CELL_COUNT_AT = 3, LEAF_HEADER_SIZE = 8, POINTER_SIZE = 4 };
enum { WAL_HEADER_SIZE = 32, WAL_SALT_AT = 16, FRAME_HEADER_SIZE = 24, FRAME_SALT_AT = 8 };
enum { SALT_SIZE = 8 };

struct pages {
    struct log_source file, wal;
    size_t size;        /* of a page */
    uint64_t count;     /* pages are numbered from 1 */
    uint64_t *in_wal;   /* by page number, the offset of its last copy in the WAL, or 0 */
    uint64_t allowance; /* overflow pages left to read; damaged rows may all share the same ones */
    uint8_t *leaf, *overflow;
    struct bytes payload;
    struct error failure;
};

static uint64_t big_endian(const uint8_t *data, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | data[i];
    return number;
}

static bool take_varint(struct span *rest, uint64_t *number) {
    *number = 0;
    for (int i = 0; rest->size; i++) {
        uint8_t byte = *rest->data++;
        rest->size--;
        *number = i == 8 ? *number << 8 | byte : *number << 7 | (byte & 0x7f);
        if (i == 8 || byte < 0x80)
            return true;
    }
    return false;
}

/* What is past the end reads as zeroes. So does a bad sector: it is damage like any other. */
static void read_at(const struct log_source *source, uint64_t offset, uint8_t *buffer,
                    size_t size) {
    size_t got = 0;
    struct error ignored;
    if (offset < source->size &&
        source->read(source->context, offset, buffer, size, &got, &ignored))
        got = 0;
    memset(buffer + got, 0, size - got);
}

static void read_page(struct pages *pages, uint64_t number, uint8_t *buffer) {
    if (pages->in_wal[number])
        read_at(&pages->wal, pages->in_wal[number], buffer, pages->size);
    else
        read_at(&pages->file, (number - 1) * pages->size, buffer, pages->size);
}

static uint64_t frame_offset(const struct pages *pages, uint64_t frame) {
    return WAL_HEADER_SIZE + frame * (FRAME_HEADER_SIZE + pages->size);
}

/* Counts the frames up to the last commit. Those with another salt are from an earlier use. */
static uint64_t count_frames(struct pages *pages) {
    uint8_t header[WAL_HEADER_SIZE];
    uint8_t frame[FRAME_HEADER_SIZE];
    uint64_t committed = 0;
    read_at(&pages->wal, 0, header, sizeof header);
    for (uint64_t i = 0; frame_offset(pages, i + 1) <= pages->wal.size; i++) {
        read_at(&pages->wal, frame_offset(pages, i), frame, sizeof frame);
        if (memcmp(frame + FRAME_SALT_AT, header + WAL_SALT_AT, SALT_SIZE) != 0)
            break;
        if (big_endian(frame + POINTER_SIZE, POINTER_SIZE))
            committed = i + 1;
    }
    return committed;
}

/* The log may have pages from far past the end of a file that was cut. */
static bool index_wal(struct pages *pages) {
    enum { MOST_PAGES_PAST_END = 1 << 22 };
    uint64_t frames = count_frames(pages);
    uint64_t most = pages->count + (frames ? MOST_PAGES_PAST_END : 0);
    pages->in_wal = calloc((size_t)most + 1, sizeof *pages->in_wal);
    for (uint64_t i = 0; pages->in_wal && i < frames; i++) {
        uint8_t frame[POINTER_SIZE];
        read_at(&pages->wal, frame_offset(pages, i), frame, sizeof frame);
        uint64_t number = big_endian(frame, sizeof frame);
        if (number > most)
            continue;
        pages->in_wal[number] = frame_offset(pages, i) + FRAME_HEADER_SIZE;
        pages->count = number > pages->count ? number : pages->count;
    }
    return pages->in_wal;
}

/* How much of a row is in its leaf. */
static size_t local_size(const struct pages *pages, uint64_t size) {
    size_t most = pages->size - 35;
    size_t least = (pages->size - 12) * 32 / 255 - 23;
    if (size <= most)
        return (size_t)size;
    size_t fitting = least + (size_t)((size - least) % (pages->size - POINTER_SIZE));
    return fitting <= most ? fitting : least;
}

static bool gather_payload(struct pages *pages, struct span cell, uint64_t size) {
    struct bytes *payload = &pages->payload;
    size_t local = local_size(pages, size);
    if (cell.size < local + (local < size ? POINTER_SIZE : 0))
        return false;
    payload->size = 0;
    bytes_append(payload, cell.data, local);
    for (const uint8_t *next = cell.data + local; payload->size < size; next = pages->overflow) {
        uint64_t number = big_endian(next, POINTER_SIZE);
        if (!number || number > pages->count || !pages->allowance || payload->failed)
            return false;
        pages->allowance--;
        read_page(pages, number, pages->overflow);
        uint64_t left = size - payload->size;
        size_t room = pages->size - POINTER_SIZE;
        bytes_append(payload, pages->overflow + POINTER_SIZE, left < room ? (size_t)left : room);
    }
    return !payload->failed;
}

static bool take_value(struct span *body, uint64_t type, struct page_row *row, size_t column) {
    static const char letters[] = "NIIIIIIRII";
    static const uint8_t sizes[] = {0, 1, 2, 3, 4, 6, 8, 8, 0, 0};
    enum { ONE = 9, FIRST_BLOB = 12 };
    if (type > ONE && type < FIRST_BLOB)
        return false;
    uint64_t size = type <= ONE ? sizes[type] : (type - FIRST_BLOB) / 2;
    if (size > body->size)
        return false;
    row->shape[column] = *(type <= ONE ? &letters[type] : &"BT"[type % 2]);
    row->values[column] = (struct span){body->data, (size_t)size};
    /* Nothing that is salvaged is negative. */
    if (row->shape[column] == 'I')
        row->integers[column] =
            type == ONE ? 1 : (int64_t)(big_endian(body->data, (size_t)size) & INT64_MAX);
    *body = (struct span){body->data + size, body->size - (size_t)size};
    return true;
}

static bool parse_row(struct span payload, struct page_row *row) {
    struct span types = payload;
    uint64_t header_size = 0;
    if (!take_varint(&types, &header_size) || header_size > payload.size ||
        payload.size - header_size > types.size)
        return false;
    struct span body = {payload.data + header_size, payload.size - (size_t)header_size};
    types.size -= body.size;
    for (size_t column = 0; types.size; column++) {
        uint64_t type = 0;
        if (column == PAGES_MOST_COLUMNS || !take_varint(&types, &type) ||
            !take_value(&body, type, row, column))
            return false;
    }
    return !body.size;
}

static void visit_leaf(struct pages *pages, struct page_visitor visitor) {
    const uint8_t *leaf = pages->leaf;
    size_t cells = (size_t)big_endian(leaf + CELL_COUNT_AT, 2);
    for (size_t i = 0; i < cells && LEAF_HEADER_SIZE + 2 * (i + 1) <= pages->size; i++) {
        size_t start = (size_t)big_endian(leaf + LEAF_HEADER_SIZE + 2 * i, 2);
        if (start >= pages->size)
            continue;
        struct span cell = {leaf + start, pages->size - start};
        struct page_row row = {0};
        uint64_t size = 0;
        uint64_t rowid = 0;
        if (take_varint(&cell, &size) && take_varint(&cell, &rowid) && size &&
            size <= pages->file.size + pages->wal.size && gather_payload(pages, cell, size) &&
            parse_row(bytes_span(&pages->payload), &row))
            visitor.take(visitor.context, &row);
    }
}

static size_t stated_page_size(struct pages *pages) {
    uint8_t field[2];
    read_at(&pages->file, PAGE_SIZE_AT, field, sizeof field);
    size_t size = (size_t)big_endian(field, sizeof field);
    return size == 1 ? MOST_PAGE_SIZE : size;
}

/* Page 1 has only the schema. */
static void visit_all(struct pages *pages, struct page_visitor visitor) {
    pages->count = (pages->file.size + pages->size - 1) / pages->size;
    pages->leaf = malloc(pages->size);
    pages->overflow = malloc(pages->size);
    bool ready = pages->leaf && pages->overflow && index_wal(pages);
    pages->allowance = 2 * (pages->file.size + pages->wal.size) / pages->size;
    for (uint64_t number = 2; ready && number <= pages->count; number++) {
        read_page(pages, number, pages->leaf);
        if (*pages->leaf == TABLE_LEAF)
            visit_leaf(pages, visitor);
    }
    if (!ready || pages->payload.failed)
        error_no_memory(&pages->failure);
    bytes_release(&pages->payload);
    free(pages->in_wal);
    free(pages->overflow);
    free(pages->leaf);
}

enum status pages_visit(const char *path, size_t page_size, struct page_visitor visitor,
                        struct error *error) {
    struct pages pages = {0};
    if (log_file_source(path, &pages.file, error))
        return error->status;
    struct bytes wal = {0};
    bytes_printf(&wal, "%s-wal", path);
    bool logged = file_exists(bytes_text(&wal)) &&
                  !log_file_source(bytes_text(&wal), &pages.wal, &pages.failure);
    bytes_release(&wal);
    pages.size = page_size ? page_size : stated_page_size(&pages);
    if (pages.size >= LEAST_PAGE_SIZE && !(pages.size & (pages.size - 1)))
        visit_all(&pages, visitor);
    if (logged)
        pages.wal.close(pages.wal.context);
    pages.file.close(pages.file.context);
    return error_copy(error, &pages.failure);
}
