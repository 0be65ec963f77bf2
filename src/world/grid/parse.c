/* Parses text grids and Moving AI maps. Blank lines and trailing blanks are ignored. */
#include "base/decimal.h"
#include "base/text.h"
#include "world/grid.h"

#include <inttypes.h>
#include <string.h>

enum { DEFAULT_CELL_MM = 1000, DEFAULT_HEIGHT_MM = 3000 };

struct alphabet {
    const char *letters[TERRAIN_COUNT];
    const char *advice;
};

static const struct alphabet text_grid = {
    {"#", ".", "~", "+", "/"},
    "a text grid has '#' wall, '.' floor, '~' gap, '+' closed door and '/' open door"};
static const struct alphabet moving_ai = {
    {"@OT", ".GS", "W", "", ""},
    "a Moving AI map has '@', 'O' and 'T' wall, '.', 'G' and 'S' floor, and 'W' water"};

struct grid_reader {
    struct pool *pool;
    const struct grid_source *source;
    size_t next;    /* where the next line starts */
    int64_t passed; /* lines read, including blank ones */
    /* Number of the current line, or after the end, of the last that was not blank. */
    int64_t number;
    const char *line; /* the current line; NULL after the last */
    size_t size;
};

static _Noreturn PRINTF_LIKE(3, 4) void fail(const struct grid_reader *reader, size_t offset,
                                             const char *format, ...) {
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&cause, STATUS_BAD_INPUT, format, arguments);
    va_end(arguments);
    pool_fail(reader->pool, STATUS_BAD_INPUT, "%s:%" PRId64 ":%" PRId64 ": %s",
              reader->source->file, reader->source->lines_above + reader->number,
              reader->source->columns_before + (int64_t)offset + 1, cause.message);
}

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static void advance(struct grid_reader *reader) {
    struct span text = reader->source->text;
    while (reader->next < text.size) {
        reader->line = (const char *)text.data + reader->next;
        const char *end = memchr(reader->line, '\n', text.size - reader->next);
        reader->size = end ? (size_t)(end - reader->line) : text.size - reader->next;
        reader->next += reader->size + 1;
        reader->passed++;
        while (reader->size && is_blank(reader->line[reader->size - 1]))
            reader->size--;
        if (reader->size) {
            reader->number = reader->passed;
            return;
        }
    }
    reader->line = NULL;
    reader->size = 0;
}

static bool starts_with(const struct grid_reader *reader, const char *word) {
    size_t size = strlen(word);
    return reader->line && reader->size >= size && memcmp(reader->line, word, size) == 0 &&
           (reader->size == size || is_blank(reader->line[size]));
}

static int64_t read_side(const struct grid_reader *reader, const char *word) {
    size_t at = strlen(word);
    while (at < reader->size && is_blank(reader->line[at]))
        at++;
    int64_t side = 0;
    if (decimal_parse(reader->line + at, reader->size - at, 0, &side) != DECIMAL_EXACT ||
        side < 1 || side > GRID_SIDE_LIMIT)
        fail(reader, at, "the %s must be a whole number from 1 to %d", word, GRID_SIDE_LIMIT);
    return side;
}

static void require_fit(const struct grid_reader *reader, const struct grid *grid, int64_t columns,
                        int64_t rows) {
    if (!grid_fits(columns, rows, grid->cell_mm, grid->height_mm))
        fail(reader, 0,
             "a level of %" PRId64 " by %" PRId64 " cells is too large; the limits are %d cells "
             "and %d km a side, and %d cells in all",
             columns, rows, GRID_SIDE_LIMIT, POINT_LIMIT_MM / 1000000, GRID_CELL_LIMIT);
}

static void read_header(struct grid_reader *reader, struct grid *grid) {
    int64_t columns = 0;
    int64_t rows = 0;
    if (starts_with(reader, "type"))
        advance(reader);
    for (; !columns || !rows; advance(reader)) {
        if (!rows && starts_with(reader, "height"))
            rows = read_side(reader, "height");
        else if (!columns && starts_with(reader, "width"))
            columns = read_side(reader, "width");
        else
            fail(reader, 0, "the map's header needs a line \"%s N\" here",
                 rows ? "width" : "height");
        if (columns && rows)
            require_fit(reader, grid, columns, rows);
    }
    if (!starts_with(reader, "map") || reader->size != strlen("map"))
        fail(reader, 0, "the map's header must end with a line \"map\" here");
    advance(reader);
    grid->columns = (int32_t)columns;
    grid->rows = (int32_t)rows;
}

/* A text grid is as wide as its first row. */
static void measure(struct grid_reader ahead, struct grid *grid) {
    int64_t columns = (int64_t)ahead.size;
    struct grid_reader first = ahead;
    int64_t rows = 0;
    for (; ahead.line; advance(&ahead))
        rows++;
    require_fit(&first, grid, columns, rows);
    grid->columns = (int32_t)columns;
    grid->rows = (int32_t)rows;
}

static _Noreturn void fail_on_letter(const struct grid_reader *reader, size_t at,
                                     const struct alphabet *alphabet) {
    uint32_t code = 0;
    text_character(reader->line + at, reader->size - at, &code);
    if (code >= ' ' && code <= '~')
        fail(reader, at, "unknown character '%c'; %s", (char)code, alphabet->advice);
    fail(reader, at, "unknown character U+%04" PRIX32 "; %s", code, alphabet->advice);
}

static void read_rows(struct grid_reader *reader, const struct alphabet *alphabet,
                      struct grid *grid) {
    uint8_t terrain_of[UINT8_MAX + 1];
    memset(terrain_of, TERRAIN_COUNT, sizeof terrain_of);
    for (size_t terrain = 0; terrain < TERRAIN_COUNT; terrain++)
        for (const char *letter = alphabet->letters[terrain]; *letter; letter++)
            terrain_of[(uint8_t)*letter] = (uint8_t)terrain;

    size_t columns = (size_t)grid->columns;
    uint8_t *out = grid->terrain = pool_alloc(reader->pool, grid_cell_count(grid), 1);
    for (int32_t row = 0; row < grid->rows; row++, advance(reader)) {
        if (!reader->line)
            fail(reader, 0, "the map ends after %d rows, but its header says height %d", row,
                 grid->rows);
        for (size_t at = 0; at < reader->size; at++)
            if (terrain_of[(uint8_t)reader->line[at]] == TERRAIN_COUNT)
                fail_on_letter(reader, at, alphabet);
        if (reader->size != columns)
            fail(reader, reader->size < columns ? reader->size : columns,
                 "this row has %zu cells, but %s %zu; make every row the same length", reader->size,
                 alphabet == &moving_ai ? "the header says width" : "the first row has", columns);
        for (size_t at = 0; at < columns; at++)
            *out++ = terrain_of[(uint8_t)reader->line[at]];
    }
    if (reader->line)
        fail(reader, 0, "the map has more rows than its header's height %d", grid->rows);
}

void grid_parse(struct pool *pool, const struct grid_source *source, struct grid *grid) {
    struct grid_reader reader = {.pool = pool, .source = source, .number = 1};
    int64_t cell_mm = source->cell_mm ? source->cell_mm : DEFAULT_CELL_MM;
    int64_t height_mm = source->height_mm ? source->height_mm : DEFAULT_HEIGHT_MM;
    if (!grid_fits(1, 1, cell_mm, height_mm))
        fail(&reader, 0, "a level's cell must be from 0.01 to %d m, and its height above 0",
             GRID_GREATEST_CELL_MM / 1000);
    grid->cell_mm = (int32_t)cell_mm;
    grid->height_mm = (int32_t)height_mm;

    advance(&reader);
    if (!reader.line)
        fail(&reader, 0, "the level is empty; %s", text_grid.advice);
    bool has_header = starts_with(&reader, "type") || starts_with(&reader, "height") ||
                      starts_with(&reader, "width");
    if (has_header)
        read_header(&reader, grid);
    else
        measure(reader, grid);
    read_rows(&reader, has_header ? &moving_ai : &text_grid, grid);
}
