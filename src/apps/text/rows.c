/* The three formats of rows. */
#include "apps/text/rows.h"

#include "apps/text/terminal.h"
#include "base/decimal.h"
#include "base/text.h"
#include "platform/file.h"

#include <math.h>
#include <string.h>

/* A table's widths come from its first rows. A longer cell is never cut: it shifts the rest of its
 * row. */
enum { MEASURED_ROWS = 500, MEASURED_BYTES = 1 << 20, WIDEST_COLUMN = 72, COLUMN_GAP = 2 };

enum cell_kind { CELL_NULL, CELL_NUMBER, CELL_TEXT, CELL_JSON };

struct rows_column {
    struct bytes key; /* in JSON */
    size_t width;
    bool has_text; /* a column with text is aligned left, one of numbers right */
};

static struct rows_column *column_at(const struct rows *rows, size_t index) {
    return (struct rows_column *)(void *)rows->columns.data + index;
}

static void append_spaces(struct bytes *line, size_t count) {
    uint8_t *end = bytes_reserve(line, count);
    if (!end)
        return;
    memset(end, ' ', count);
    line->size += count;
}

/* Prints the held row that starts at `cell`, and returns the start of the next. Padding is written
 * only when text follows it, so that no line ends in spaces. */
static const char *print_table_row(struct rows *rows, const char *cell) {
    size_t owed = 0;
    for (size_t i = 0; i < rows->column_count; i++) {
        const struct rows_column *column = column_at(rows, i);
        size_t size = strlen(cell);
        size_t width = terminal_width(cell, size);
        size_t padding = column->width > width ? column->width - width : 0;
        owed += column->has_text ? 0 : padding;
        if (size) {
            append_spaces(&rows->line, owed);
            bytes_append(&rows->line, cell, size);
            owed = 0;
        }
        owed += COLUMN_GAP + (column->has_text ? padding : 0);
        cell += size + 1;
    }
    bytes_append_text(&rows->line, "\n");
    output_drain(rows->out, &rows->line);
    return cell;
}

static void print_held_rows(struct rows *rows) {
    const char *cell = bytes_text(&rows->held);
    const char *end = rows->held.failed ? cell : cell + rows->held.size;
    while (cell < end)
        cell = print_table_row(rows, cell);
    rows->held.size = 0;
    rows->widths_fixed = true;
}

static void hold_cell(struct rows *rows, struct rows_column *column, const char *text,
                      size_t size) {
    size_t start = rows->held.size;
    terminal_escape(&rows->held, text, size);
    bytes_append(&rows->held, "", 1);
    if (rows->widths_fixed || rows->held.failed)
        return;
    size_t width = terminal_width((char *)rows->held.data + start, rows->held.size - start);
    if (width > column->width)
        column->width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
}

/* Controls, and the blanks and invisible characters that a spreadsheet may trim from a cell. */
static bool is_padding(uint32_t code) {
    return code <= ' ' || code == 0xa0 || (code >= 0x2000 && code <= 0x200b) || code == 0x3000 ||
           code == 0xfeff;
}

/* Whether a spreadsheet could take the text for a formula. East Asian versions accept full-width
 * signs. */
static bool is_like_formula(const char *text, size_t size) {
    static const uint32_t signs[] = {'=', '+', '-', '@', 0xff1d, 0xff0b, 0xff0d, 0xff20};
    uint32_t code = 0;
    for (size_t at = 0, length = 0; at < size && is_padding(code); at += length + !length) {
        length = text_character(text + at, size - at, &code);
        code = length ? code : (uint8_t)text[at];
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (code == signs[i])
            return true;
    return size && (*text == '\t' || *text == '\r');
}

/* Empty text is quoted, which tells it from null. Some spreadsheets also split at semicolons. */
static bool needs_quotes(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (text[i] == ',' || text[i] == '"' || (uint8_t)text[i] < ' ' ||
            (text[i] == ';' && is_like_formula(text + i + 1, size - i - 1)))
            return true;
    return !size;
}

/* An apostrophe in front keeps text from being run as a formula; quotes do not. */
static void append_csv(struct bytes *line, enum cell_kind kind, const char *text, size_t size) {
    bool quoted = needs_quotes(text, size);
    bytes_append_text(line, quoted ? "\"" : "");
    bytes_append_text(line, kind == CELL_TEXT && is_like_formula(text, size) ? "'" : "");
    if (!quoted) {
        bytes_append(line, text, size);
        return;
    }
    for (size_t i = 0; i < size; i++)
        bytes_append(line, text[i] == '"' ? "\"\"" : text + i, text[i] == '"' ? 2 : 1);
    bytes_append_text(line, "\"");
}

/* A file gets control characters as they are; a terminal must not. */
static void append_csv_field(struct rows *rows, enum cell_kind kind, const char *text,
                             size_t size) {
    if (!rows->on_terminal) {
        append_csv(&rows->line, kind, text, size);
        return;
    }
    struct bytes safe = {0};
    terminal_escape(&safe, text, size);
    append_csv(&rows->line, kind, (const char *)safe.data, safe.size);
    rows->line.failed |= safe.failed;
    bytes_release(&safe);
}

static void add_table_cell(struct rows *rows, enum cell_kind kind, const char *text, size_t size) {
    struct rows_column *column = column_at(rows, rows->next_column);
    column->has_text |= !rows->widths_fixed && (kind == CELL_TEXT || kind == CELL_JSON);
    hold_cell(rows, column, text, size);
    if (rows->next_column + 1 == rows->column_count &&
        (rows->widths_fixed || rows->count >= MEASURED_ROWS || rows->held.size > MEASURED_BYTES))
        print_held_rows(rows);
}

static void add_csv_cell(struct rows *rows, enum cell_kind kind, const char *text, size_t size) {
    if (rows->next_column)
        bytes_append_text(&rows->line, ",");
    else
        bytes_append_text(&rows->line, rows->count ? "" : "\r\n");
    /* Readers skip a blank line, so a lone null is written as empty text. */
    if (kind != CELL_NULL || rows->column_count == 1)
        append_csv_field(rows, kind, text, size);
    if (rows->next_column + 1 == rows->column_count)
        bytes_append_text(&rows->line, "\r\n");
}

static void add_json_cell(struct rows *rows, enum cell_kind kind, const char *text, size_t size) {
    const char *key = bytes_text(&column_at(rows, rows->next_column)->key);
    if (!rows->next_column) {
        writer_break(&rows->json, rows->count ? "\n " : "");
        writer_begin_object(&rows->json, NULL);
    }
    if (kind == CELL_TEXT)
        writer_sized_text(&rows->json, key, text, size);
    else
        writer_encoded_json(&rows->json, key, kind == CELL_NULL ? NULL : text);
    if (rows->next_column + 1 == rows->column_count)
        writer_end_object(&rows->json);
}

static void add_cell(struct rows *rows, enum cell_kind kind, const char *text, size_t size) {
    static void (*const adders[])(struct rows *, enum cell_kind, const char *, size_t) = {
        [ROWS_TABLE] = add_table_cell, [ROWS_CSV] = add_csv_cell, [ROWS_JSON] = add_json_cell};
    rows->line.failed |= rows->columns.failed || rows->held.failed || rows->value.failed;
    if (rows->line.failed) {
        output_drain(rows->out, &rows->line);
        return;
    }
    ENSURE(rows->column_count > 0);
    adders[rows->format](rows, kind, text, size);
    if (++rows->next_column < rows->column_count)
        return;
    rows->next_column = 0;
    rows->count++;
    output_drain(rows->out, &rows->line);
}

/* Adds the text in `rows->value` as a cell, and empties that buffer. */
static void add_value(struct rows *rows, enum cell_kind kind) {
    add_cell(rows, kind, bytes_text(&rows->value), rows->value.size);
    rows->value.size = 0;
}

void rows_begin(struct rows *rows, struct output *out, enum rows_format format) {
    *rows =
        (struct rows){.out = out, .format = format, .on_terminal = stream_is_terminal(out->stream)};
    rows->json = writer_spaced_json(&rows->line);
    if (format == ROWS_JSON)
        writer_begin_array(&rows->json, NULL);
}

static bool key_is_taken(const struct rows *rows, const struct bytes *key) {
    for (size_t i = 0; i < rows->column_count; i++)
        if (span_equal(bytes_span(&column_at(rows, i)->key), bytes_span(key)))
            return true;
    return false;
}

static void choose_key(struct rows *rows, struct bytes *key, const char *name) {
    bytes_append_text(key, name);
    for (size_t number = 1; !key->failed && key_is_taken(rows, key); number++) {
        key->size = strlen(name);
        bytes_printf(key, ":%zu", number);
    }
    rows->line.failed |= key->failed;
}

void rows_column(struct rows *rows, const char *name) {
    struct rows_column column = {0};
    bytes_append(&rows->columns, &column, sizeof column);
    if (rows->columns.failed)
        return;
    if (rows->format == ROWS_TABLE) {
        hold_cell(rows, column_at(rows, rows->column_count), name, strlen(name));
    } else if (rows->format == ROWS_CSV) {
        bytes_append_text(&rows->line, rows->column_count ? "," : "");
        append_csv_field(rows, CELL_TEXT, name, strlen(name));
    } else {
        choose_key(rows, &column_at(rows, rows->column_count)->key, name);
    }
    rows->column_count++;
}

void rows_columns(struct rows *rows, const char *const *names) {
    for (; *names; names++)
        rows_column(rows, *names);
}

void rows_end(struct rows *rows) {
    while (rows->next_column && !rows->line.failed)
        rows_null(rows);
    rows->line.failed |= rows->columns.failed || rows->held.failed;
    if (rows->format == ROWS_TABLE && !rows->line.failed) {
        print_held_rows(rows);
    } else if (rows->format == ROWS_JSON && !rows->line.failed) {
        writer_end_array(&rows->json);
        writer_end_line(&rows->json);
    } else if (rows->column_count && !rows->count) {
        bytes_append_text(&rows->line, "\r\n");
    }
    output_drain(rows->out, &rows->line);
    for (size_t i = 0; i < rows->column_count; i++)
        bytes_release(&column_at(rows, i)->key);
    bytes_release(&rows->columns);
    bytes_release(&rows->held);
    bytes_release(&rows->line);
    bytes_release(&rows->value);
}

void rows_null(struct rows *rows) {
    add_cell(rows, CELL_NULL, "", 0);
}

void rows_integer(struct rows *rows, int64_t value) {
    rows_decimal(rows, value, 0);
}

void rows_real(struct rows *rows, double value) {
    if (isnan(value)) {
        rows_null(rows);
        return;
    }
    struct writer digits = writer_json(&rows->value);
    writer_real(&digits, NULL, value);
    add_value(rows, CELL_NUMBER);
}

void rows_decimal(struct rows *rows, int64_t value, int places) {
    char digits[DECIMAL_TEXT_SIZE];
    const char *text = decimal_format(value, places, digits);
    add_cell(rows, CELL_NUMBER, text, strlen(text));
}

void rows_id(struct rows *rows, int64_t id) {
    if (id)
        rows_integer(rows, id);
    else
        rows_null(rows);
}

void rows_built_text(struct rows *rows) {
    add_value(rows, CELL_TEXT);
}

void rows_built_json(struct rows *rows) {
    add_value(rows, CELL_JSON);
}

void rows_text(struct rows *rows, const char *text) {
    add_cell(rows, text ? CELL_TEXT : CELL_NULL, text ? text : "", text ? strlen(text) : 0);
}

void rows_sized_text(struct rows *rows, const char *text, size_t size) {
    add_cell(rows, CELL_TEXT, text, size);
}

void rows_json(struct rows *rows, const char *json) {
    add_cell(rows, json ? CELL_JSON : CELL_NULL, json ? json : "", json ? strlen(json) : 0);
}

void rows_blob(struct rows *rows, const void *data, size_t size) {
    static const char digits[] = "0123456789abcdef";
    const uint8_t *in = data;
    for (size_t i = 0; i < size; i++)
        bytes_append(&rows->value, (char[]){digits[in[i] >> 4], digits[in[i] & 15]}, 2);
    add_value(rows, CELL_TEXT);
}
