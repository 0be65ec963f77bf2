/* Reading rows straight from the pages of an SQLite file, for when SQLite cannot.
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

/* Offers each row of at most that many columns, in no order, with what the write-ahead log has
 * committed. A row may be damaged. `page_size` is 0 for the one that the file's header gives.
 * No connection of this process may have the file open. */
enum status pages_visit(const char *path, size_t page_size, struct page_visitor visitor,
                        struct error *error);

#endif
