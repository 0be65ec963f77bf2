/* Parsing CSV files into the tree that the equivalent YAML would give, so that one compiler checks
 * both. Call everything here inside pool_run. */
#pragma once

#include "content/parse/sources.h"

/* ---- sheet.c */

/* Returns a map from each row's `name` to a map of its other cells. `keys` are the valid columns.
 */
struct node sheet_records(struct reader *in, const struct source_file *file,
                          const struct keys *keys);
/* If `matrix` is a CSV file's name, replaces it with {row: {column: sound}}, without blank cells. A
 * heading that is in `keys` is always a column, even if it is "from" or "note". */
void sheet_matrix(struct reader *in, struct node *matrix, const struct map *keys);

/* ---- read_csv.c: rows and cells. Blank ones are left out. */

struct sheet_cell {
    size_t column; /* from 0 */
    struct node text;
};

struct sheet_row {
    struct sheet_cell *cells;
    size_t count;
};

struct sheet {
    char separator;
    struct sheet_row *rows;
    size_t count;
};

/* Parses the file. Unless it states its separator, the first rows are parsed with each candidate,
 * and the one that `fit` scores highest is used. */
struct sheet sheet_read(struct reader *in, const struct source_file *file,
                        size_t (*fit)(const struct sheet *top, const void *context),
                        const void *context);

/* ---- sheet_value.c: what a cell's text means. */

/* The state of reading one file's numbers. Start with {.in = ..., .separator = ...}. */
struct sheet_values {
    struct reader *in;
    char separator;
    /* The first number with a decimal comma, and the first like 1.250. A file with both is
     * ambiguous. `text` is NULL until one is found. */
    struct node comma, grouped;
};

/* Parses a cell's text. `listed` says that the column may hold a list of numbers. */
struct node sheet_value(struct sheet_values *values, const struct node *text, bool listed);
/* Appends a pair to a map that only this module has filled. Returns the stored key. */
struct node *sheet_add_pair(struct reader *in, struct node *map, struct node key,
                            struct node value);
/* Inserts a value at a path such as "events.squeeze.sound". `map` must be such a map too.
 */
void sheet_put(struct reader *in, struct node *map, const struct node *path, struct node value);
