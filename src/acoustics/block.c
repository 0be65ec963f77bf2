/* Baking a block, and its packed form.
 *
 * That is words of two bytes, the least first. Open air is one word, 0. Any other block has its
 * counts of regions, patterns and gates; its blocked faces; each row's pattern, a byte each; the
 * patterns; the seeds; and for each gate its voxel, its axis and two words of door. */
#include "acoustics/block.h"

#include "acoustics/regions.h"

#include <string.h>

enum { WORD_SIZE = 2, WORD_BITS = 16, COUNTS = 3, GATE_WORDS = 4 };

const struct block block_empty = {
    .patterns = (const uint16_t[BLOCK_SIDE]){0},
    .seeds = (const uint16_t[]){(BLOCK_ROWS + BLOCK_SIDE + 1) * (BLOCK_SIDE / 2)},
    .region_count = 1,
};

static void put_words(struct bytes *packed, const uint16_t *words, size_t count) {
    uint8_t *out = bytes_reserve(packed, count * WORD_SIZE);
    if (!out)
        return;
    for (size_t i = 0; i < count; i++) {
        out[i * WORD_SIZE] = (uint8_t)words[i];
        out[i * WORD_SIZE + 1] = (uint8_t)(words[i] >> 8);
    }
    packed->size += count * WORD_SIZE;
}

static bool keep_least_door(void *context, const struct facet *facet) {
    uint32_t *door = context;
    if (facet->door && facet->door < *door)
        *door = facet->door;
    return false;
}

static void put_gates(const struct scenery *scenery, struct site site, const struct faces *gates,
                      struct bytes *packed) {
    for (int face = 0; face < 3 * BLOCK_VOXELS; face++) {
        int axis = face / BLOCK_VOXELS;
        int voxel = face % BLOCK_VOXELS;
        if (!faces_get(gates, axis, voxel))
            continue;
        struct point centre = voxel_centre(site, voxel);
        uint32_t door = UINT32_MAX;
        facet_tree_along(scenery->tree, centre, voxel_moved(centre, axis, VOXEL_MM),
                         keep_least_door, &door);
        const uint16_t words[GATE_WORDS] = {(uint16_t)voxel, (uint16_t)axis, (uint16_t)door,
                                            (uint16_t)(door >> WORD_BITS)};
        put_words(packed, words, GATE_WORDS);
    }
}

/* Moves the rows that differ to the front, and returns how many they are. */
static uint16_t find_patterns(uint16_t *rows, uint8_t pattern_of[BLOCK_ROWS]) {
    size_t size = BLOCK_SIDE * sizeof *rows;
    size_t count = 0;
    for (size_t row = 0; row < BLOCK_ROWS; row++) {
        size_t match = 0;
        while (match < count &&
               memcmp(rows + match * BLOCK_SIDE, rows + row * BLOCK_SIDE, size) != 0)
            match++;
        if (match == count)
            memmove(rows + count++ * BLOCK_SIDE, rows + row * BLOCK_SIDE, size);
        pattern_of[row] = (uint8_t)match;
    }
    return (uint16_t)count;
}

void block_bake(const struct scenery *scenery, struct site site, struct bytes *packed) {
    struct faces blocked;
    struct faces gates;
    if (!voxel_mark(scenery, site, &blocked, &gates)) {
        put_words(packed, &(uint16_t){0}, 1);
        return;
    }
    int gate_count = 0;
    for (int axis = 0; axis < 3; axis++) {
        for (int row = 0; row < BLOCK_ROWS; row++) {
            gates.rows[axis][row] &= (uint16_t)~blocked.rows[axis][row];
            blocked.rows[axis][row] |= gates.rows[axis][row];
            gate_count += __builtin_popcount(gates.rows[axis][row]);
        }
    }
    struct regions regions;
    regions_grow(&blocked, &regions);
    uint8_t pattern_of[BLOCK_ROWS];
    uint16_t pattern_count = find_patterns(regions.of_voxel, pattern_of);
    put_words(packed, (uint16_t[]){regions.count, pattern_count, (uint16_t)gate_count}, COUNTS);
    for (int axis = 0; axis < 3; axis++)
        put_words(packed, blocked.rows[axis], BLOCK_ROWS);
    bytes_append(packed, pattern_of, sizeof pattern_of);
    put_words(packed, regions.of_voxel, (size_t)pattern_count * BLOCK_SIDE);
    put_words(packed, regions.seeds, regions.count);
    if (gate_count)
        put_gates(scenery, site, &gates, packed);
}

/* False if there are too few, or one is not below the limit. */
static bool take_words(struct span *packed, uint16_t *words, size_t count, uint32_t limit) {
    if (packed->size < count * WORD_SIZE)
        return false;
    bool fit = true;
    for (size_t i = 0; i < count; i++) {
        words[i] = (uint16_t)(packed->data[i * WORD_SIZE] | packed->data[i * WORD_SIZE + 1] << 8);
        fit &= words[i] < limit;
    }
    *packed = (struct span){packed->data + count * WORD_SIZE, packed->size - count * WORD_SIZE};
    return fit;
}

static bool take_rows(struct span *packed, struct block *block, uint16_t pattern_count) {
    for (int axis = 0; axis < 3; axis++)
        if (!take_words(packed, block->blocked.rows[axis], BLOCK_ROWS, UINT32_MAX))
            return false;
    for (size_t row = 0; row < BLOCK_ROWS; row++, packed->data++, packed->size--) {
        if (!packed->size || *packed->data >= pattern_count)
            return false;
        block->pattern_of[row] = *packed->data;
    }
    return true;
}

static bool take_gates(struct span *packed, struct gate *gates, size_t count, uint32_t door_count) {
    for (size_t i = 0; i < count; i++) {
        uint16_t words[GATE_WORDS];
        if (!take_words(packed, words, GATE_WORDS, UINT32_MAX))
            return false;
        gates[i] = (struct gate){words[0], words[1], words[2] | (uint32_t)words[3] << WORD_BITS};
        if (words[0] >= BLOCK_VOXELS || words[1] >= 3 || !gates[i].door ||
            gates[i].door > door_count)
            return false;
    }
    return true;
}

const struct block *block_unpack(struct pool *pool, struct span *packed, uint32_t door_count) {
    uint16_t counts[COUNTS] = {0};
    if (!take_words(packed, counts, 1, BLOCK_VOXELS + 1))
        return NULL;
    if (!counts[0])
        return &block_empty;
    if (!take_words(packed, counts + 1, COUNTS - 1, 3 * BLOCK_VOXELS + 1))
        return NULL;
    size_t pattern_words = (size_t)counts[1] * BLOCK_SIDE;
    struct block *block = pool_alloc(pool, 1,
                                     sizeof *block + counts[2] * sizeof(struct gate) +
                                         (pattern_words + counts[0]) * sizeof(uint16_t));
    struct gate *gates = (struct gate *)(block + 1);
    uint16_t *words = (uint16_t *)(gates + counts[2]);
    *block = (struct block){.patterns = words,
                            .seeds = words + pattern_words,
                            .gates = gates,
                            .region_count = counts[0],
                            .gate_count = counts[2]};
    if (take_rows(packed, block, counts[1]) &&
        take_words(packed, words, pattern_words, counts[0]) &&
        take_words(packed, words + pattern_words, counts[0], BLOCK_VOXELS) &&
        take_gates(packed, gates, counts[2], door_count))
        return block;
    pool_free(pool, block);
    return NULL;
}

void block_free(struct pool *pool, const struct block *block) {
    if (block != &block_empty)
        pool_free(pool, block);
}
