/* Compiling `characters` and matrices, and looking up gaits and matrix cells. */
#include "content/compile/compiler.h"
#include "content/parse/sheet.h"

enum { DEFAULT_STRIDE_MM = 750, DEFAULT_GAIT_SCALE = 3000, DEFAULT_DRY_US = 10000000 };

const char *const gait_names[GAIT_COUNT + 1] = {"idle", "sneak", "walk", "jog", "run", "sprint"};

const struct keys keys_character = {.owner = "a character",
                                    .words = WORDS("stride", "gait_scale", "matrix", "step_noise",
                                                   "wet", "dry_time", "cloth", "voice")};
const struct keys keys_step_noise = {.owner = "step_noise", .words = gait_names};

static const struct range range_stride = {3, LIMIT_LEAST_STRIDE_MM, LIMIT_CELL_MM, " metres"};
static const struct range range_step_noise = {3, 0, LIMIT_NOISE_MM, " metres"};

static const char *const any_row = "any";
static const struct sound silence = {0};

enum gait character_gait(const struct character *character, int64_t speed) {
    /* Each gait's top speed, in thousandths of `gait_scale`. */
    static const int64_t below[GAIT_SPRINT] = {70, 370, 700, 920, 1300};
    enum gait gait = GAIT_IDLE;
    while (gait < GAIT_SPRINT && speed * FIXED_ONE >= below[gait] * character->gait_scale)
        gait++;
    return gait;
}

static const struct sound *cell_of(const struct matrix *matrix, const char *row,
                                   const char *column) {
    const struct map *cells = map_get_text(&matrix->rows, row);
    return cells ? map_get_text(cells, column) : NULL;
}

bool matrix_find(const struct matrix *matrix, const char *previous, const char *current,
                 const struct sound **sound) {
    const struct sound *cell = matrix ? cell_of(matrix, previous, current) : NULL;
    if (matrix && !cell)
        cell = cell_of(matrix, any_row, current);
    *sound = cell == &silence ? NULL : cell;
    return cell != NULL;
}

static const char *add_key(struct compiler *compiler, const char *key) {
    struct content_names *names = compiler->content->names;
    if (!map_get_text(&names->matrix_key_map, key)) {
        map_put_text(compiler->in.pool, &names->matrix_key_map, key, key);
        VEC_PUSH(compiler->in.pool, &names->matrix_keys, key);
    }
    return key;
}

const char *matrix_define_key(struct compiler *compiler, const struct node *node) {
    struct reader *in = &compiler->in;
    if (node_is_word(node, any_row))
        reader_fail(in, node->at, "\"any\" is a matrix's fallback row; choose another key");
    return add_key(compiler, node_keep_name(in, node, "matrix"));
}

static const char *known_key(struct compiler *compiler, const struct node *node, bool row) {
    const struct content_names *names = compiler->content->names;
    struct nearest nearest = {.word = node_name(&compiler->in, node, "a matrix's key")};
    const char *key = map_get_text(&names->matrix_key_map, nearest.word);
    if (key)
        return key;
    if (row && node_is_word(node, any_row))
        return any_row;
    names_offer(&nearest, &names->matrix_keys);
    if (row)
        nearest_offer(&nearest, any_row);
    reader_fail_unknown(&compiler->in, node, "matrix key", &nearest);
}

const struct matrix *matrix_compile(struct compiler *compiler, struct node *node) {
    struct reader *in = &compiler->in;
    sheet_matrix(in, node, &compiler->content->names->matrix_key_map);
    size_t count = node_pairs(in, node, "a matrix");
    if (!count)
        return NULL;
    struct matrix *matrix = reader_keep(in, node->at, 1, sizeof *matrix);
    struct map *rows = reader_keep(in, node->at, count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        struct node *row = node_value(node, i);
        map_put_text(in->pool, &matrix->rows, known_key(compiler, node_key(node, i), true),
                     &rows[i]);
        for (size_t k = 0, cells = node_pairs(in, row, "a matrix's row"); k < cells; k++) {
            const char *key = known_key(compiler, node_key(row, k), false);
            const struct node *cell = node_value(row, k);
            if (!node_is_nothing(cell) && !node_is_word(cell, ""))
                map_put_text(in->pool, &rows[i], key,
                             node_is_word(cell, "none") ? &silence : names_sound(compiler, cell));
        }
    }
    return matrix;
}

static void read_character(struct compiler *compiler, struct node *map,
                           struct character *character) {
    struct reader *in = &compiler->in;
    node_check_keys(in, map, &keys_character);
    character->stride_mm = node_number_or(in, map, "stride", &range_stride, DEFAULT_STRIDE_MM);
    character->gait_scale = node_number_or(in, map, "gait_scale", &range_speed, DEFAULT_GAIT_SCALE);
    character->matrix = matrix_compile(compiler, node_get(map, "matrix"));
    const struct node *wet = node_get(map, "wet");
    const struct node *cloth = node_get(map, "cloth");
    character->wet = wet ? names_sound(compiler, wet) : NULL;
    character->cloth = cloth ? names_sound(compiler, cloth) : NULL;
    character->dry_us = node_number_or(in, map, "dry_time", &range_duration, DEFAULT_DRY_US);
    character->voice = voice_compile(compiler, node_get(map, "voice"));
    struct node *noises = node_get(map, "step_noise");
    node_check_keys(in, noises, &keys_step_noise);
    for (size_t gait = 0; gait < GAIT_COUNT; gait++) {
        character->step_noise_mm[gait] =
            node_number_or(in, noises, gait_names[gait], &range_step_noise, 0);
        character->noisy |= character->step_noise_mm[gait] > 0;
    }
}

void characters_compile(struct compiler *compiler, struct content *content, struct node *root) {
    static const struct sound footstep = {.name = FOOTSTEP_SOUND};
    struct reader *in = &compiler->in;
    if (!map_get_text(&content->sounds, footstep.name))
        map_put_text(in->pool, &content->sounds, footstep.name, &footstep);
    for (size_t gait = 0; gait < GAIT_COUNT; gait++)
        add_key(compiler, gait_names[gait]);
    add_key(compiler, "jump");
    add_key(compiler, "land");
    struct node *section = node_get(root, "characters");
    for (size_t i = 0, count = node_pairs(in, section, "characters"); i < count; i++) {
        struct character *character = reader_keep(in, section->at, 1, sizeof *character);
        character->name = names_enter(in, node_key(section, i), &content->characters,
                                      &content->names->characters, character);
        read_character(compiler, node_value(section, i), character);
    }
}
