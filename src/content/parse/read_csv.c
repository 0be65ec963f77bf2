/* Parsing CSV into rows of cells with their positions, through libcsv. */
#include "content/parse/sheet.h"

#include <csv.h>
#include <string.h>

enum {
    TOP_ROWS = 30, /* how much of the file is parsed to score each separator */
    TOP_BYTES = 256 << 10,
    EFFORT_A_BYTE = 8,
};

struct csv_scan {
    struct reader *in;
    const char *next, *end;
    struct position at; /* of `next` */
    char separator;
    bool scoring; /* scoring a separator: read only the top, and stop silently at an error */

    struct csv_parser parser;
    const char *field; /* in the parser's buffer, until it is fed again */
    size_t field_size;
    bool field_ended, row_ended;

    struct position field_at;
    size_t column;
    VEC(struct sheet_cell) cells;
    VEC(struct sheet_row) rows;
};

/* The callbacks only store their arguments, since a pool's failure must not longjmp out of libcsv.
 */
static void end_field(void *text, size_t size, void *context) {
    struct csv_scan *scan = context;
    scan->field = size ? text : "";
    scan->field_size = size;
    scan->field_ended = true;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((struct csv_scan *)context)->row_ended = true;
}

static int is_space(unsigned char byte) {
    return byte == ' ';
}

/* Returns the size of the blank at the start or end of `text`, or 0. The last three are the
 * no-break, the zero-width and the ideographic space. */
static size_t blank_size(const char *text, size_t size, bool at_end) {
    static const char *const blanks[] = {" ", "\t", "\n", "\u00a0", "\u200b", "\u3000"};
    for (size_t i = 0; size && i < COUNT_OF(blanks); i++) {
        size_t blank = strlen(blanks[i]);
        if (blank <= size && memcmp(at_end ? text + size - blank : text, blanks[i], blank) == 0)
            return blank;
    }
    return 0;
}

static void keep_field(struct csv_scan *scan) {
    const char *text = scan->field;
    size_t size = scan->field_size;
    for (size_t blank = 0; (blank = blank_size(text, size, false)); size -= blank)
        text += blank;
    for (size_t blank = 0; (blank = blank_size(text, size, true));)
        size -= blank;
    if (!size)
        return;
    if (scan->column >= LIMIT_CSV_COLUMNS)
        reader_fail(scan->in, scan->field_at, "a table cannot have more than %d columns",
                    LIMIT_CSV_COLUMNS);
    /* A cell becomes a key and a value, and is counted before it takes their memory. */
    node_admit(scan->in, scan->field_at, scan->scoring ? 0 : 2, 0);
    struct node node = node_scalar(scan->in, scan->field_at, text, size, NODE_QUOTED);
    VEC_PUSH(scan->in->pool, &scan->cells, (struct sheet_cell){scan->column, node});
}

static void keep_row(struct csv_scan *scan) {
    size_t count = scan->cells.count;
    scan->column = scan->cells.count = 0;
    if (!count)
        return;
    struct sheet_cell *cells = arena_alloc(&scan->in->scratch, count, sizeof *cells);
    memcpy(cells, scan->cells.items, count * sizeof *cells);
    VEC_PUSH(scan->in->pool, &scan->rows, (struct sheet_row){cells, count});
}

static void take_ended(struct csv_scan *scan) {
    if (scan->field_ended) {
        keep_field(scan);
        scan->column++;
    }
    if (scan->row_ended)
        keep_row(scan);
    if (scan->field_ended || scan->row_ended)
        scan->field_at = scan->at;
    scan->field_ended = scan->row_ended = false;
}

static void fail_on_quote(struct csv_scan *scan, const char *cause) {
    if (csv_error(&scan->parser) != CSV_EPARSE)
        pool_fail_no_memory(scan->in->pool);
    if (!scan->scoring)
        reader_fail(scan->in, scan->field_at, "bad CSV: %s", cause);
}

/* libcsv reports no positions, so it is fed at most one cell at a time. */
static void scan_rows(void *context) {
    struct csv_scan *scan = context;
    scan->field_at = scan->at;
    while (scan->next < scan->end && !(scan->scoring && scan->rows.count == TOP_ROWS)) {
        const char *last = scan->next;
        while (last + 1 < scan->end && *last != scan->separator && *last != '\n')
            last++;
        size_t size = (size_t)(last + 1 - scan->next);
        if (csv_parse(&scan->parser, scan->next, size, end_field, end_row, scan) != size) {
            fail_on_quote(scan, "this cell has a stray or unclosed quote; put the whole cell in "
                                "quotes, and double each quote within it");
            return;
        }
        scan->at = position_after(scan->at, scan->next, size);
        scan->next += size;
        take_ended(scan);
    }
    if (csv_fini(&scan->parser, end_field, end_row, scan))
        fail_on_quote(scan, "the quote that opens this cell is never closed");
    take_ended(scan);
}

static struct sheet read_rows(struct csv_scan scan, char separator, bool scoring) {
    struct pool *pool = scan.in->pool;
    scan.separator = separator;
    scan.scoring = scoring;
    if (scoring && scan.end - scan.next > TOP_BYTES)
        scan.end = scan.next + text_valid_prefix(scan.next, TOP_BYTES);
    reader_spend(scan.in, scan.at, (size_t)(scan.end - scan.next) * EFFORT_A_BYTE);
    if (csv_init(&scan.parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL))
        pool_fail_no_memory(pool);
    csv_set_delim(&scan.parser, (unsigned char)separator);
    csv_set_blk_size(&scan.parser,
                     (size_t)(scan.end - scan.next) + 2); /* avoids many small reallocs */
    if (separator == '\t')
        csv_set_space_func(&scan.parser, is_space);
    struct error error;
    enum status status = pool_run(pool, scan_rows, &scan, &error);
    csv_free(&scan.parser);
    if (status != STATUS_OK)
        pool_fail_with(pool, &error);
    struct sheet sheet = {.separator = separator, .count = scan.rows.count};
    sheet.rows = arena_alloc(&scan.in->scratch, sheet.count, sizeof *sheet.rows);
    if (sheet.count)
        memcpy(sheet.rows, scan.rows.items, sheet.count * sizeof *sheet.rows);
    pool_free(pool, scan.cells.items);
    pool_free(pool, scan.rows.items);
    return sheet;
}

struct sheet sheet_read(struct reader *in, const struct source_file *file,
                        size_t (*fit)(const struct sheet *top, const void *context),
                        const void *context) {
    static const char separators[] = ",;\t|";
    struct csv_scan scan = {.in = in,
                            .next = file->text,
                            .end = file->text + file->size,
                            .at = source_position(file, 1, 1)};
    const char *stated = file->text + (*file->text == '"');
    if (text_begins_any_case(stated, "sep=") && stated[4] && strchr(separators, stated[4])) {
        size_t size = strcspn(scan.next, "\n");
        scan.at = position_after(scan.at, scan.next, size);
        scan.next += size;
        return read_rows(scan, stated[4], false);
    }
    char best = separators[0];
    size_t best_fit = 0;
    for (const char *separator = separators; *separator; separator++) {
        struct sheet top = read_rows(scan, *separator, true);
        size_t rating = fit(&top, context);
        if (rating > best_fit) {
            best = *separator;
            best_fit = rating;
        }
    }
    return read_rows(scan, best, false);
}
