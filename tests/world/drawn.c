/* Levels drawn as text, and a slow model of their geometry that shares nothing with the product. */
#include "world/drawn.h"

#include "base/fixed.h"
#include "support/test.h"

struct drawn drawn_from_text(const char *text, int cell_mm) {
    struct drawn drawn = {.columns = (int)strcspn(text, "\n"), .cell_mm = cell_mm};
    drawn.rows = (int)strlen(text) / (drawn.columns + 1);
    bytes_append_text(&drawn.text, text);
    struct grid_source source = {
        .file = "drawn", .text = bytes_span(&drawn.text), .cell_mm = cell_mm};
    struct error error;
    REQUIRE_OK(level_read_grid(&source, &drawn.level, &error), error);
    REQUIRE_OK(world_create(drawn.level, &drawn.world, &error), error);
    return drawn;
}

struct drawn drawn_at_random(struct random *random, int greatest_side, const char *palette) {
    static const int cell_sizes[] = {1000, 500, 333, 2500};
    int64_t columns = random_between(random, 2, greatest_side);
    int64_t rows = random_between(random, 2, greatest_side);
    struct bytes text = {0};
    for (int64_t i = 0; i < rows * (columns + 1); i++)
        bytes_append_text(&text, i % (columns + 1) == columns ? "\n" : ".");
    REQUIRE(text.data, "out of memory");
    int64_t longest = random_below(random, 2) ? 1 : 9;
    for (int64_t left = columns * rows * random_between(random, 2, 45) / 100; left > 0;) {
        int64_t column = random_between(random, 0, columns - 1);
        int64_t row = random_between(random, 0, rows - 1);
        int64_t *along = random_below(random, 2) ? &column : &row;
        char letter = palette[random_below(random, strlen(palette))];
        for (int64_t size = random_between(random, 1, longest);
             size && column < columns && row < rows; size--, left--, ++*along)
            text.data[row * (columns + 1) + column] = (uint8_t)letter;
    }
    text.data[0] = '.';
    struct drawn drawn =
        drawn_from_text(bytes_text(&text), cell_sizes[random_below(random, COUNT_OF(cell_sizes))]);
    bytes_release(&text);
    return drawn;
}

void drawn_release(struct drawn *drawn) {
    world_destroy(drawn->world);
    level_destroy(drawn->level);
    bytes_release(&drawn->text);
}

char drawn_letter(const struct drawn *drawn, int column, int row) {
    if (column < 0 || column >= drawn->columns || row < 0 || row >= drawn->rows)
        return '#';
    return (char)drawn->text.data[row * (drawn->columns + 1) + column];
}

bool drawn_blocked(const struct drawn *drawn, const char *stops, int column, int row) {
    return strchr(stops, drawn_letter(drawn, column, row));
}

static bool is_sealed_corner(const struct drawn *drawn, const char *stops, int column, int row) {
    unsigned blocked = 0;
    for (int i = 0; i < 4; i++)
        blocked |= (unsigned)drawn_blocked(drawn, stops, column - i % 2, row - i / 2) << i;
    return blocked == 6 || blocked == 9;
}

struct point drawn_free_point(const struct drawn *drawn, const char *stops, struct random *random) {
    int size = drawn->cell_mm;
    for (;;) {
        int column = (int)random_between(random, 0, drawn->columns - 1);
        int row = (int)random_between(random, 0, drawn->rows - 1);
        int64_t offsets[] = {0, size / 2, size / 2, size, random_between(random, 0, size)};
        struct point at = {column * size, 0, row * size};
        at.x += (int32_t)offsets[random_below(random, COUNT_OF(offsets))];
        at.z += (int32_t)offsets[random_below(random, COUNT_OF(offsets))];
        if (!drawn_blocked(drawn, stops, column, row) &&
            (at.x % size || at.z % size ||
             !is_sealed_corner(drawn, stops, at.x / size, at.z / size)))
            return at;
    }
}

/* By separating axes: the box's two, and the line's normal. */
bool drawn_meets(const struct drawn *drawn, struct point a, struct point b, const int box[4],
                 bool closed) {
    int64_t size = drawn->cell_mm;
    int64_t x[] = {box[0] * size, box[2] * size};
    int64_t z[] = {box[1] * size, box[3] * size};
    if (fixed_max(a.x, b.x) + closed <= x[0] || fixed_min(a.x, b.x) - closed >= x[1] ||
        fixed_max(a.z, b.z) + closed <= z[0] || fixed_min(a.z, b.z) - closed >= z[1])
        return false;
    bool left = false;
    bool right = false;
    for (int i = 0; i < 4; i++) {
        int64_t side = (x[i % 2] - a.x) * (b.z - a.z) - (z[i / 2] - a.z) * (b.x - a.x);
        left |= side + closed > 0;
        right |= side - closed < 0;
    }
    return left && right;
}

bool drawn_clear(const struct drawn *drawn, const char *stops, struct point a, struct point b) {
    int size = drawn->cell_mm;
    for (int r = (int)fixed_min(a.z, b.z) / size - 1; r <= fixed_max(a.z, b.z) / size; r++) {
        for (int c = (int)fixed_min(a.x, b.x) / size - 1; c <= fixed_max(a.x, b.x) / size; c++) {
            if (drawn_meets(drawn, a, b, (int[]){c, r, c, r}, true) &&
                is_sealed_corner(drawn, stops, c, r))
                return false;
            if (!drawn_blocked(drawn, stops, c, r))
                continue;
            /* Taking two cells as one box catches a line along the seam between them. */
            int right = c + 1 + drawn_blocked(drawn, stops, c + 1, r);
            int below = r + 1 + drawn_blocked(drawn, stops, c, r + 1);
            if (drawn_meets(drawn, a, b, (int[]){c, r, right, r + 1}, false) ||
                drawn_meets(drawn, a, b, (int[]){c, r, c + 1, below}, false))
                return false;
        }
    }
    return true;
}
