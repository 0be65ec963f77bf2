/* Opens a database for `troupe import`, even if it is damaged. The file is not changed. */
#pragma once

#include "store/store.h"

struct salvage {
    /* The database itself, if it is undamaged. Otherwise a temporary one, with every readable
     * frame, and a row of `sessions` for each session that was found. */
    struct store *store;
    bool damaged;
    bool list_damaged; /* `sessions` is damaged, so some sessions may not have been found */
};

/* Fails with bad input if the file is not a troupe database and holds no recording. */
enum status salvage_open(const char *path, struct salvage *salvage, struct error *error);

/* ---- Reading a damaged file's rows without SQLite (pages.c) */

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
