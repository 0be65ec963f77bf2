/* CSV files as the trees that the same content would give in YAML, so that one compiler checks
 * both. All of it runs inside pool_run. */
#ifndef TROUPE_CONTENT_PARSE_SHEET_H
#define TROUPE_CONTENT_PARSE_SHEET_H

#include "content/parse/sources.h"

/* sheet.c */

/* A map from each row's `name` to a map of its other cells, whose columns are among `keys`. */
struct node *sheet_records(struct reader *in, const struct source_file *file,
                           const struct keys *keys);
/* If `matrix` is a CSV file's name, it becomes a map of rows, each a map from a column to a sound's
 * name, with blanks left out. A heading that is among `keys` is never a label or a remark. */
void sheet_matrix(struct reader *in, struct node *matrix, const struct map *keys);

/* read_csv.c: rows and cells. Those that are blank are left out. */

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

/* Unless the file states its separator, that is the one for which `fit` rates the first rows
 * highest. */
struct sheet sheet_read(struct reader *in, const struct source_file *file,
                        size_t (*fit)(const struct sheet *top, const void *context),
                        const void *context);

/* sheet_value.c: what a cell's text means. */

/* Set `in` and `separator`, and zero the rest. */
struct sheet_values {
    struct reader *in;
    char separator;
    /* The first number with a decimal comma, and the first like 1.250; no text if none yet. */
    struct node comma, grouped;
};

/* `listed` says that the column may hold a list of numbers. */
struct node sheet_value(struct sheet_values *values, const struct node *text, bool listed);
/* Adds a value at a path such as "events.squeeze.sound" to a map that only this has added to. */
void sheet_put(struct reader *in, struct node *map, const struct node *path, struct node value);

#endif
