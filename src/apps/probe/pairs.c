/* Reading pairs of points. Blanks, commas or semicolons separate the numbers, and '#' starts a
 * comment.
 */
#include "apps/probe/pairs.h"

#include "base/decimal.h"
#include "base/text.h"
#include "platform/file.h"
#include "world/grid.h"

#include <inttypes.h>
#include <string.h>

enum {
    PAIRS_FILE_LIMIT = 256 << 20,
    QUOTED_BYTES = 40,
    /* A Moving AI row is a bucket, a map's name that may hold blanks, and then these: the map's
     * width and height, the start's and the goal's column and row, and the optimal length. */
    KEPT_FIELDS = 7,
    SCENARIO_FIELDS = 2 + KEPT_FIELDS,
    SCENARIO_START = 2,
    METRE_MM = 1000,
    CELL_PLACES = 6,
    WHOLE_CELL = 1000000, /* at that many places */
};

static const char digits[] = "0123456789";

struct pairs_field {
    const char *text;
    size_t size;
};

struct pairs_line {
    const struct pairs_source *source;
    const char *text;
    uint32_t number;
    size_t field_count;
    struct pairs_field fields[KEPT_FIELDS]; /* the last ones */
};

static uint32_t column_of(const struct pairs_line *line, const char *at) {
    return 1 + (uint32_t)text_count_characters(line->text, (size_t)(at - line->text));
}

static void split(struct pairs_line *line, const char *separators) {
    line->field_count = 0;
    for (const char *at = line->text; *(at += strspn(at, separators));) {
        size_t kept = line->field_count++;
        if (kept >= KEPT_FIELDS) {
            kept = KEPT_FIELDS - 1;
            memmove(line->fields, line->fields + 1, kept * sizeof(struct pairs_field));
        }
        line->fields[kept] = (struct pairs_field){at, strcspn(at, separators)};
        at += line->fields[kept].size;
    }
}

static enum status refuse(const struct pairs_line *line, struct pairs_field field,
                          const char *cause, struct error *error) {
    size_t size = text_fit(field.text, field.size, QUOTED_BYTES);
    if (!line->number)
        return error_set(error, STATUS_BAD_INPUT, "%s: \"%.*s\" %s", line->source->path, (int)size,
                         field.text, cause);
    return error_set(error, STATUS_BAD_INPUT, "%s:%u:%u: \"%.*s\" %s", line->source->path,
                     line->number, column_of(line, field.text), (int)size, field.text, cause);
}

static bool is_pair(const struct pairs_line *line) {
    return line->field_count == 4 || line->field_count == 6;
}

/* Commas that are not needed as separators are decimal commas, as in "1,5 2,5 3 4". Beside a
 * semicolon they always are; elsewhere 1,250 could also be thousands, and is left to be refused. */
static void split_pair(struct pairs_line *line, char *text) {
    bool semicolons = strchr(text, ';');
    split(line, " \t;\"");
    bool decimal = semicolons || is_pair(line);
    for (const char *comma = text; !semicolons && (comma = strchr(comma, ',')); comma++)
        decimal &= comma > text && strchr(digits, comma[-1]) && strspn(comma + 1, digits);
    if (!decimal)
        split(line, " \t,\"");
    for (char *comma = text; decimal && (comma = strchr(comma, ',')); comma++)
        if (semicolons || strspn(comma + 1, digits) != 3)
            *comma = '.';
}

/* If blanks or semicolons alone give enough fields, commas are decimal. */
static void split_scenario(struct pairs_line *line, char *text) {
    split(line, " \t;\"");
    if (line->field_count < SCENARIO_FIELDS || strstr(text, ", "))
        split(line, " \t;,\"");
    else
        for (char *comma = text; (comma = strchr(comma, ',')); comma++)
            *comma = '.';
}

static bool is_whole(struct pairs_field field, int64_t *value) {
    return decimal_parse(field.text, field.size, 0, value) == DECIMAL_EXACT;
}

enum pairs_unit { UNIT_METRES, UNIT_CELLS, UNIT_CELL_CENTRES };

static enum status read_coordinate(const struct pairs_line *line, struct pairs_field field,
                                   enum pairs_unit unit, int32_t *coordinate, struct error *error) {
    const struct grid *grid = level_grid(line->source->level);
    int64_t cell_mm = grid ? grid->cell_mm : METRE_MM;
    int64_t value = 0;
    enum decimal_result result =
        decimal_parse(field.text, field.size, unit == UNIT_METRES ? 3 : CELL_PLACES, &value);
    if (result == DECIMAL_INVALID)
        return refuse(line, field,
                      unit == UNIT_METRES ? "is not a number; write metres, as in 2.5"
                                          : "is not the number of a column or a row",
                      error);
    int64_t limit =
        unit == UNIT_METRES ? POINT_LIMIT_MM : (int64_t)POINT_LIMIT_MM * WHOLE_CELL / cell_mm;
    bool fits = result != DECIMAL_TOO_LARGE && value >= -limit && value <= limit;
    /* Rounding down keeps the point in its cell. */
    if (fits && unit != UNIT_METRES)
        value = fixed_div_floor(value * cell_mm, WHOLE_CELL) +
                (unit == UNIT_CELL_CENTRES ? cell_mm / 2 : 0);
    if (!fits || fixed_abs(value) > POINT_LIMIT_MM)
        return refuse(line, field, "is more than 1000 km from the origin", error);
    *coordinate = (int32_t)value;
    return STATUS_OK;
}

/* In a scenario, two whole numbers name a cell. With a fraction, they are a position in cells. */
static enum status read_point(const struct pairs_line *line, const struct pairs_field *field,
                              size_t count, bool is_scenario, struct point *at,
                              struct error *error) {
    int32_t *coordinates[] = {&at->x, count == 3 ? &at->y : NULL, &at->z};
    enum pairs_unit unit = UNIT_METRES;
    int64_t unused = 0;
    if (is_scenario)
        unit = is_whole(field[0], &unused) && is_whole(field[1], &unused) ? UNIT_CELL_CENTRES
                                                                          : UNIT_CELLS;
    for (size_t i = 0; i < COUNT_OF(coordinates); i++)
        if (coordinates[i] &&
            read_coordinate(line, *field++, unit, coordinates[i], error) != STATUS_OK)
            return error->status;
    if (count != 3)
        at->y =
            level_floor_at(line->source->level, at->x, at->z).y + (int32_t)line->source->height_mm;
    return STATUS_OK;
}

/* Only a grid has a size in cells. */
static enum status check_map_size(const struct pairs_line *line, struct error *error) {
    const struct grid *grid = level_grid(line->source->level);
    int64_t size[2] = {0};
    for (size_t i = 0; grid && i < COUNT_OF(size); i++)
        if (!is_whole(line->fields[i], &size[i]))
            return refuse(line, line->fields[i], "is not the map's width or height in cells",
                          error);
    if (!grid || (size[0] == grid->columns && size[1] == grid->rows))
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT,
                     "%s:%u:%u: this line is for a map of %" PRId64 " by %" PRId64
                     " cells, but the level's size is %d by %d; use the map that it was made for",
                     line->source->path, line->number, column_of(line, line->fields[0].text),
                     size[0], size[1], grid->columns, grid->rows);
}

static enum status read_pair(const struct pairs_line *line, bool is_scenario, struct pair *pair,
                             struct error *error) {
    size_t count = line->field_count;
    if (is_scenario ? count < SCENARIO_FIELDS : !is_pair(line))
        return error_set(error, STATUS_BAD_INPUT, "%s:%u:1: this line has %zu field%s; %s",
                         line->source->path, line->number, count, count == 1 ? "" : "s",
                         is_scenario ? "a Moving AI scenario has nine"
                                     : "write two points, as \"x z x z\" or \"x y z x y z\"");
    if (is_scenario && check_map_size(line, error))
        return error->status;
    const struct pairs_field *field = line->fields + (is_scenario ? SCENARIO_START : 0);
    *pair = (struct pair){.line = line->number};
    for (size_t end = 0; end < COUNT_OF(pair->ends); end++) {
        size_t fields = count == 6 ? 3 : 2;
        pair->columns[end] = column_of(line, field->text);
        if (read_point(line, field, fields, is_scenario, &pair->ends[end], error) != STATUS_OK)
            return error->status;
        field += fields;
    }
    return STATUS_OK;
}

/* Splits the text into lines, in place. */
static enum status read_lines(const struct pairs_source *source, char *text, struct bytes *pairs,
                              struct error *error) {
    struct pairs_line line = {.source = source};
    bool is_scenario = false;
    for (char *next = text; next;) {
        char *start = next;
        next = strchr(start, '\n');
        if (next)
            *next++ = '\0';
        char *comment = is_scenario ? start + strspn(start, " \t") : strchr(start, '#');
        if (comment && *comment == '#' &&
            !text_is_formula_error(comment, strcspn(comment, " \t,;\"")))
            *comment = '\0';
        line.text = start;
        line.number++;
        if (is_scenario)
            split_scenario(&line, start);
        else
            split_pair(&line, start);
        if (!line.field_count)
            continue;
        if ((is_scenario || !pairs->size) && line.field_count == 2 &&
            strncmp(line.fields[0].text, "version", strlen("version")) == 0) {
            is_scenario = true;
            continue;
        }
        struct pair pair;
        if (read_pair(&line, is_scenario, &pair, error) != STATUS_OK)
            return error->status;
        bytes_append(pairs, &pair, sizeof pair);
    }
    return pairs->failed ? error_no_memory(error) : STATUS_OK;
}

enum status pairs_read(const struct pairs_source *source, struct pairs *pairs,
                       struct error *error) {
    *pairs = (struct pairs){0};
    struct bytes text = {0};
    enum status status = file_read_text(source->path, PAIRS_FILE_LIMIT, &text, error);
    bytes_append(&text, "", 1);
    if (status == STATUS_OK)
        status = text.failed ? error_no_memory(error)
                             : read_lines(source, (char *)text.data, &pairs->storage, error);
    bytes_release(&text);
    pairs->items = (const void *)pairs->storage.data;
    pairs->count = pairs->storage.size / sizeof(struct pair);
    return status;
}

enum status pairs_of_ends(const char *const names[2], const char *const ends[2],
                          const struct level *level, int64_t height_mm, struct pairs *pairs,
                          struct error *error) {
    struct pair pair = {0};
    *pairs = (struct pairs){0};
    for (size_t i = 0; i < COUNT_OF(pair.ends); i++) {
        struct pairs_source source = {.path = names[i], .height_mm = height_mm, .level = level};
        struct pairs_line line = {.source = &source, .text = ends[i]};
        split(&line, " \t,[]");
        if (line.field_count != 2 && line.field_count != 3)
            return error_set(error, STATUS_BAD_INPUT, "%s takes a point in metres, as X,Z or X,Y,Z",
                             names[i]);
        if (read_point(&line, line.fields, line.field_count, false, &pair.ends[i], error))
            return error->status;
    }
    bytes_append(&pairs->storage, &pair, sizeof pair);
    pairs->items = (const void *)pairs->storage.data;
    pairs->count = pairs->storage.size / sizeof pair;
    return pairs->storage.failed ? error_no_memory(error) : STATUS_OK;
}
