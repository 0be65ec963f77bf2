/* Interpreting a CSV file's rows as named records or as a matrix. docs/files.md gives the rules. */
#include "content/parse/sheet.h"
#include "base/decimal.h"

#include <string.h>

static const char *const name_words[] = {"name", NULL};
static const char *const remark_words[] = {"note",   "notes",   "comment",     "comments",
                                           "remark", "remarks", "description", NULL};
/* The heading over a matrix's row keys, if those are not in the first column. */
static const char *const from_words[] = {"from", "previous", NULL};
/* The keys that take a list of numbers, in which a comma could be a separator. */
static const char *const listed_words[] = {"branch_at", "moves", NULL};
static const char *const matrix_words[] = {"any", "idle",   "sneak", "walk", "jog",
                                           "run", "sprint", "jump",  "land", NULL};
/* What spreadsheets call a row of sums, in the languages whose booleans are known. */
static const char *const total_words[] = {"total",  "totals",   "grand_total", "sum",  "summe",
                                          "gesamt", "ergebnis", "somme",       "suma", "soma",
                                          "totale", "totaal",   NULL};

struct heading {
    enum { HEADING_NONE, HEADING_NAME, HEADING_REMARK, HEADING_KEY } kind;
    bool listed;
    struct node key;
};

static char lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static const char *skip_spacing(const char *text) {
    for (;;) {
        text += strspn(text, " \t\n_-");
        if (strncmp(text, "\u00a0", 2) != 0)
            return text;
        text += 2;
    }
}

/* Returns the word that the heading matches up to its first dot, or NULL. Case, spacing and a unit
 * of (s) or (m) are ignored. */
static const char *spelled(const char *heading, const char *const *words) {
    heading = skip_spacing(heading);
    for (; *words; words++) {
        const char *rest = heading;
        const char *word = *words;
        for (; *word && lower(*rest) == *word; word = skip_spacing(word + 1))
            rest = skip_spacing(rest + 1);
        if (!*word && (!*rest || *rest == '.' || text_equal_any_case(rest, "(s)") ||
                       text_equal_any_case(rest, "(m)")))
            return *words;
    }
    return NULL;
}

static const char *spelled_key(const char *heading, const struct keys *keys) {
    const char *word = NULL;
    for (; keys && !word; keys = keys->more)
        word = spelled(heading, keys->words);
    return word;
}

/* Returns how many known columns the row names, or 0 if `name` is not among them. */
static size_t header_fit(const struct sheet_row *row, const struct keys *keys) {
    size_t known = 1;
    bool named = false;
    for (size_t i = 0; i < row->count; i++) {
        named |= spelled(row->cells[i].text.text, name_words) != NULL;
        known += spelled_key(row->cells[i].text.text, keys) != NULL;
    }
    return named ? known : 0;
}

/* Returns the first row with `name` and another known column, or else the first with `name` alone.
 * Returns `sheet->count` if there is none. */
static size_t find_header(const struct sheet *sheet, const struct keys *keys) {
    size_t found = sheet->count;
    for (size_t i = 0; i < sheet->count; i++) {
        size_t fit = header_fit(&sheet->rows[i], keys);
        if (fit > 1)
            return i;
        if (fit && found == sheet->count)
            found = i;
    }
    return found;
}

static size_t records_fit(const struct sheet *top, const void *keys) {
    size_t header = find_header(top, keys);
    return header < top->count ? header_fit(&top->rows[header], keys) : 0;
}

/* Returns whether the cell begins with #. Refuses a failed formula, such as #N/A, which does too.
 */
static bool begins_remark(struct reader *in, const struct node *cell) {
    if (text_is_formula_error(cell->text, cell->count))
        reader_fail(in, cell->at, "%s is a spreadsheet's error; mend the formula in this cell",
                    cell->text);
    return *cell->text == '#';
}

static struct heading read_heading(struct reader *in, const struct node *text,
                                   const struct keys *keys) {
    const char *word = spelled_key(node_text(in, text, "a heading"), keys);
    if (spelled(text->text, name_words))
        return (struct heading){.kind = HEADING_NAME,
                                .key = node_scalar(in, text->at, "name", 4, NODE_QUOTED)};
    if (!word && (begins_remark(in, text) || spelled(text->text, remark_words)))
        return (struct heading){.kind = HEADING_REMARK};
    if (!word) {
        struct nearest nearest = {.word = text->text};
        for (; keys; keys = keys->more)
            for (const char *const *offer = keys->words; *offer; offer++)
                nearest_offer(&nearest, *offer);
        reader_fail(
            in, text->at,
            "unknown column \"%s\"; did you mean \"%s\"? A column of your own begins with #",
            reader_show(in, text->text), nearest.best);
    }
    const char *dot = strchr(text->text, '.');
    const char *path = dot ? reader_join(in, word, '.', dot + 1) : word;
    return (struct heading){HEADING_KEY, !dot && spelled(word, listed_words),
                            node_scalar(in, text->at, path, strlen(path), NODE_QUOTED)};
}

static void add_unique(struct reader *in, struct map *seen, const struct node *key,
                       const char *what) {
    const struct node *first = map_get_text(seen, key->text);
    if (first)
        reader_fail(in, key->at, "the %s \"%s\" is given twice; it is first given at %s", what,
                    reader_show(in, key->text), reader_place(in, first->at));
    map_put_text(in->pool, seen, key->text, key);
}

struct header_row {
    struct heading *headings; /* by column */
    size_t count;
    struct position at;
    char separator;
};

static struct header_row open_header(struct reader *in, const struct sheet *sheet, size_t index) {
    const struct sheet_row *row = &sheet->rows[index];
    size_t count = row->cells[row->count - 1].column + 1;
    reader_spend(in, row->cells[0].text.at, count * sizeof(struct heading));
    return (struct header_row){arena_alloc(&in->scratch, count, sizeof(struct heading)), count,
                               row->cells[0].text.at, sheet->separator};
}

static const struct heading *heading_of(struct reader *in, const struct header_row *header,
                                        const struct sheet_cell *cell) {
    if (cell->column >= header->count || header->headings[cell->column].kind == HEADING_NONE)
        reader_fail(in, cell->text.at, "\"%s\" is in a column with no heading at %s%s",
                    reader_show(in, cell->text.text), reader_place(in, header->at),
                    cell->column >= header->count && header->separator == ','
                        ? "; a cell that holds a comma needs quotes"
                        : "; give it one, or remove the column");
    return &header->headings[cell->column];
}

static const struct node *name_in(const struct header_row *header, const struct sheet_row *row) {
    for (const struct sheet_cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (cell->column < header->count && header->headings[cell->column].kind == HEADING_NAME)
            return &cell->text;
    return NULL;
}

/* Returns whether the row begins with #, or has cells only in remark columns. */
static bool is_remark(struct reader *in, const struct header_row *header,
                      const struct sheet_row *row) {
    for (const struct sheet_cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (cell->column >= header->count || header->headings[cell->column].kind != HEADING_REMARK)
            return begins_remark(in, &cell->text);
    return true;
}

/* Sorting a sheet can put rows above its header, where they would be skipped as a title. */
static void check_title(struct reader *in, const struct header_row *header,
                        const struct sheet_row *row) {
    if (!name_in(header, row) || is_remark(in, header, row))
        return;
    for (const struct sheet_cell *cell = row->cells; cell < row->cells + row->count; cell++)
        if (cell->column < header->count && header->headings[cell->column].kind == HEADING_KEY &&
            !cell->text.text[strspn(cell->text.text, "0123456789.,")])
            reader_fail(in, row->cells[0].text.at,
                        "this row looks like data, but is above the header at %s; move it below, "
                        "or begin it with # if it is a title",
                        reader_place(in, header->at));
}

static struct node read_record(struct sheet_values *values, const struct header_row *header,
                               const struct sheet_row *row) {
    struct node map = {.form = NODE_MAP, .at = row->cells[0].text.at};
    for (const struct sheet_cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        const struct heading *heading = heading_of(values->in, header, cell);
        if (heading->kind == HEADING_KEY)
            sheet_put(values->in, &map, &heading->key,
                      sheet_value(values, &cell->text, heading->listed));
    }
    return map;
}

static struct header_row read_header(struct reader *in, const struct sheet *sheet, size_t index,
                                     const struct keys *keys) {
    struct header_row header = open_header(in, sheet, index);
    struct map seen = {0};
    for (size_t i = 0; i < sheet->rows[index].count; i++) {
        const struct sheet_cell *cell = &sheet->rows[index].cells[i];
        struct heading *heading = &header.headings[cell->column];
        *heading = read_heading(in, &cell->text, keys);
        if (heading->kind != HEADING_REMARK)
            add_unique(in, &seen, &heading->key, "column");
    }
    map_release(in->pool, &seen);
    return header;
}

/* Returns a cell's number in thousandths, or 0 unless it is positive and small enough to sum. */
static int64_t amount(const struct node *node) {
    int64_t value = 0;
    bool read = node && node->form == NODE_SCALAR &&
                decimal_parse(node->text, node->count, 3, &value) <= DECIMAL_ROUNDED;
    return read && value > 0 && value < INT64_MAX / LIMIT_NODES ? value : 0;
}

/* Returns whether the last row is named like a total, and one of its numbers is its column's sum.
 * A spreadsheet sums exact values but saves rounded ones, so the two may differ by 1%. */
static bool ends_in_total(struct reader *in, const struct node *records) {
    size_t last = records->count - 1;
    if (records->count < 3 || !spelled(node_key(records, last)->text, total_words))
        return false;
    const struct node *total = node_value(records, last);
    for (size_t i = 0; i < total->count; i++) {
        int64_t stated = amount(node_value(total, i));
        int64_t sum = 0;
        reader_spend(in, total->at, last);
        for (size_t row = 0; row < last; row++)
            sum += amount(node_get(node_value(records, row), node_key(total, i)->text));
        if (stated && fixed_abs(sum - stated) <= stated / 100)
            return true;
    }
    return false;
}

struct node sheet_records(struct reader *in, const struct source_file *file,
                          const struct keys *keys) {
    struct sheet sheet = sheet_read(in, file, records_fit, keys);
    size_t top = find_header(&sheet, keys);
    if (top == sheet.count)
        reader_fail(
            in, source_position(file, 1, 1), "%s; a CSV table needs a header such as name,%s",
            sheet.count ? "no row has a column \"name\"" : "the file is empty", keys->words[0]);
    struct header_row header = read_header(in, &sheet, top, keys);
    for (size_t i = 0; i < top; i++)
        check_title(in, &header, &sheet.rows[i]);
    struct node records = {.form = NODE_MAP, .at = header.at};
    struct sheet_values values = {.in = in, .separator = sheet.separator};
    struct map seen = {0};
    for (const struct sheet_row *row = sheet.rows + top + 1; row < sheet.rows + sheet.count;
         row++) {
        if (is_remark(in, &header, row))
            continue;
        const struct node *name = name_in(&header, row);
        if (!name)
            reader_fail(in, row->cells[0].text.at, "this row has no name");
        add_unique(in, &seen,
                   sheet_add_pair(in, &records, *name, read_record(&values, &header, row)), "name");
    }
    map_release(in->pool, &seen);
    records.count -= ends_in_total(in, &records);
    return records;
}

static size_t matrix_fit(const struct sheet *top, const void *context) {
    (void)context;
    size_t fit = 0;
    for (size_t i = 0; i < top->count; i++)
        fit += top->rows[i].count - (top->rows[i].cells[0].column == 0);
    return fit;
}

/* Lowers the case of a built-in key such as "Walk", unless a clip's event defines that spelling. */
static struct node matrix_key(struct node key, const struct map *keys) {
    for (const char *const *word = matrix_words; *word && !map_get_text(keys, key.text); word++)
        if (text_equal_any_case(key.text, *word))
            key.text = *word;
    return key;
}

static bool is_label(const struct node *heading, const char *const *words, const struct map *keys) {
    return spelled(heading->text, words) && !map_get_text(keys, heading->text);
}

/* Returns the column that holds the row keys. */
static size_t find_corner(const struct sheet_row *header, size_t leftmost, const struct map *keys) {
    for (size_t i = 0; i < header->count; i++)
        if (is_label(&header->cells[i].text, from_words, keys))
            return header->cells[i].column;
    return leftmost;
}

/* Reads the column keys. The corner cell, above the row keys, is only a label. */
static struct header_row read_matrix_header(struct reader *in, const struct sheet *sheet,
                                            size_t index, size_t leftmost, const struct map *keys) {
    struct header_row header = open_header(in, sheet, index);
    struct map seen = {0};
    size_t corner = find_corner(&sheet->rows[index], leftmost, keys);
    header.headings[corner].kind = HEADING_NAME;
    for (size_t i = 0; i < sheet->rows[index].count; i++) {
        const struct sheet_cell *cell = &sheet->rows[index].cells[i];
        struct heading *heading = &header.headings[cell->column];
        if (cell->column == corner)
            continue;
        bool remark = begins_remark(in, &cell->text) || is_label(&cell->text, remark_words, keys);
        heading->key = matrix_key(cell->text, keys);
        heading->kind = remark ? HEADING_REMARK : HEADING_KEY;
        if (!remark)
            add_unique(in, &seen, &heading->key, "column");
    }
    map_release(in->pool, &seen);
    return header;
}

static struct node read_matrix_row(struct reader *in, const struct header_row *header,
                                   const struct sheet_row *row) {
    struct node map = {.form = NODE_MAP, .meaning = NODE_CELL, .at = row->cells[0].text.at};
    for (const struct sheet_cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        const struct heading *heading = heading_of(in, header, cell);
        if (heading->kind == HEADING_KEY)
            sheet_add_pair(in, &map, heading->key, cell->text);
    }
    return map;
}

static bool is_matrix_title(const struct sheet_row *row, size_t corner) {
    const struct sheet_cell *first = &row->cells[0];
    return first->column == corner && (row->count == 1 || *first->text.text == '#');
}

void sheet_matrix(struct reader *in, struct node *matrix, const struct map *keys) {
    if (node_is_nothing(matrix) || matrix->form != NODE_SCALAR)
        return;
    const struct source_file *file = sources_read(in, matrix, "matrix");
    struct sheet sheet = sheet_read(in, file, matrix_fit, NULL);
    size_t corner = SIZE_MAX;
    for (size_t i = 0; i < sheet.count; i++)
        corner = sheet.rows[i].cells[0].column < corner ? sheet.rows[i].cells[0].column : corner;
    size_t top = 0;
    while (top < sheet.count && is_matrix_title(&sheet.rows[top], corner))
        top++;
    if (top + 1 >= sheet.count)
        reader_fail(in, source_position(file, 1, 1),
                    "a matrix needs a header of current keys, such as from,walk,run, and below it "
                    "a row for each previous key, such as any,step,stomp");
    struct header_row header = read_matrix_header(in, &sheet, top, corner, keys);
    *matrix = (struct node){.form = NODE_MAP, .meaning = NODE_CELL, .at = header.at};
    struct map seen = {0};
    for (const struct sheet_row *row = sheet.rows + top + 1; row < sheet.rows + sheet.count;
         row++) {
        if (is_remark(in, &header, row))
            continue;
        const struct node *key = name_in(&header, row);
        if (!key)
            reader_fail(in, row->cells[0].text.at, "this row has no previous key, such as any");
        struct node cells = read_matrix_row(in, &header, row);
        add_unique(in, &seen, sheet_add_pair(in, matrix, matrix_key(*key, keys), cells), "row");
    }
    map_release(in->pool, &seen);
}
