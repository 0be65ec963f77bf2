/* Streams rows as an aligned table, CSV (RFC 4180) or a JSON array of objects, in flat memory.
 *
 * Call rows_begin, rows_column for each column, one value a cell in reading order, then rows_end.
 * Failures go to the output. */
#ifndef TROUPE_APPS_CLI_ROWS_H
#define TROUPE_APPS_CLI_ROWS_H

#include "apps/cli/cli.h"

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
    struct bytes line, value;
};

/* By --json and --csv. */
enum rows_format rows_format_asked(const struct cli *cli);

void rows_begin(struct rows *rows, struct output *out, enum rows_format format);
/* Copies the name. In JSON a repeated name gains ":1", ":2", ... so that no value is lost. */
void rows_column(struct rows *rows, const char *name);
void rows_end(struct rows *rows);

void rows_null(struct rows *rows);
void rows_integer(struct rows *rows, int64_t value);
void rows_real(struct rows *rows, double value);
/* value / 10^places. */
void rows_decimal(struct rows *rows, int64_t value, int places);
/* Text that is already a JSON number. */
void rows_number(struct rows *rows, const char *digits);
/* NULL is null, here and in rows_json. */
void rows_text(struct rows *rows, const char *text);
void rows_sized_text(struct rows *rows, const char *text, size_t size);
/* Valid JSON, which nests in JSON and is text elsewhere. */
void rows_json(struct rows *rows, const char *json);
/* As hex digits. */
void rows_blob(struct rows *rows, const void *data, size_t size);

#endif
