/* Reads rows straight from the pages of a damaged SQLite file, for salvage.c.
 *
 * SQLite reaches a row through the schema and a tree of pages, and any of those may be lost. A leaf
 * page can be read by itself, though it does not say which table its rows belong to. */
#ifndef TROUPE_STORE_PAGES_H
#define TROUPE_STORE_PAGES_H

#include "base/bytes.h"

enum { PAGES_MOST_COLUMNS = 5 };

struct page_row {
    /* A letter for each column: Null, Integer, Real, Text or Blob. */
    char shape[PAGES_MOST_COLUMNS + 1];
    struct span values[PAGES_MOST_COLUMNS];
    int64_t integers[PAGES_MOST_COLUMNS];
};

struct page_visitor {
    void (*take)(void *context, const struct page_row *row);
    void *context;
};

/* Calls the visitor, in no order, for each row with at most PAGES_MOST_COLUMNS columns, including
 * rows committed in the write-ahead log. A row may be damaged. A `page_size` of 0 means the size in
 * the file's header. No connection of this process may have the file open. */
enum status pages_visit(const char *path, size_t page_size, struct page_visitor visitor,
                        struct error *error);

#endif
