/* Prints rows as an aligned table, CSV (RFC 4180) or a JSON array of objects, for every command
 * that lists things. Memory use does not grow with the number of rows.
 *
 * Call rows_begin, rows_column for each column, one call for each cell in reading order, then
 * rows_end. A failure is recorded in the output. */
#pragma once

#include "apps/text/output.h"
#include "record/writer.h"

enum rows_format { ROWS_TABLE, ROWS_CSV, ROWS_JSON };

struct rows {
    struct output *out;
    enum rows_format format;
    bool on_terminal;
    struct bytes columns; /* an array of struct rows_column */
    size_t column_count;
    size_t next_column;
    uint64_t count;    /* of whole rows */
    struct bytes held; /* a table's cells that wait for the widths, each ending in NUL */
    bool widths_fixed;
    struct bytes line;
    struct bytes value; /* a caller may build a cell here; see rows_built_text */
    struct writer json; /* writes to `line`, so the struct must not be moved */
};

void rows_begin(struct rows *rows, struct output *out, enum rows_format format);
/* Adds several columns. `names` ends with NULL. */
void rows_columns(struct rows *rows, const char *const *names);
/* Adds a column, and copies its name. In JSON a repeated name gains ":1", ":2", ... so that no
 * value is lost. */
void rows_column(struct rows *rows, const char *name);
void rows_end(struct rows *rows);

void rows_null(struct rows *rows);
void rows_integer(struct rows *rows, int64_t value);
void rows_real(struct rows *rows, double value);
/* Adds value / 10^places. */
void rows_decimal(struct rows *rows, int64_t value, int places);
/* Adds a number, or null for 0. */
void rows_id(struct rows *rows, int64_t id);
/* Adds text, or null for NULL. */
void rows_text(struct rows *rows, const char *text);
void rows_sized_text(struct rows *rows, const char *text, size_t size);
/* Adds valid JSON, or null for NULL. JSON output nests it; the other formats show it as text. */
void rows_json(struct rows *rows, const char *json);
/* These two add what is in `rows->value` as a cell, and empty it. */
void rows_built_text(struct rows *rows);
void rows_built_json(struct rows *rows);
/* Adds bytes as hexadecimal digits. */
void rows_blob(struct rows *rows, const void *data, size_t size);
