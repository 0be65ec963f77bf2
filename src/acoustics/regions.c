/* Growing regions: the most open voxel that is left becomes a seed, and takes what it can see. */
#include "acoustics/regions.h"

enum {
    HALF_SIDE = BLOCK_SIDE / 2,
    MOST_OPENNESS = HALF_SIDE * HALF_SIDE * HALF_SIDE,
    /* In voxels. A seed reaches little further than it is open, and so not far through a doorway.
     */
    EXTRA_REACH = 4,
};

struct growth {
    const struct faces *blocked;
    struct regions *regions;
    uint8_t clearance[3][BLOCK_VOXELS]; /* free steps in the worse direction along each axis */
    uint16_t taken[BLOCK_ROWS];
};

static void measure_clearance(struct growth *growth, int axis) {
    int stride = voxel_stride(axis);
    uint8_t *clearance = growth->clearance[axis];
    for (int line = 0; line < BLOCK_ROWS; line++) {
        int first = line % stride + line / stride * stride * BLOCK_SIDE;
        for (int start = 0, end = 0; end < BLOCK_SIDE; end++) {
            if (end < BLOCK_SIDE - 1 && !faces_get(growth->blocked, axis, first + end * stride))
                continue;
            for (int i = start; i <= end; i++)
                clearance[first + i * stride] = (uint8_t)fixed_min(i - start, end - i);
            start = end + 1;
        }
    }
}

static int openness(const struct growth *growth, int voxel) {
    return (growth->clearance[0][voxel] + 1) * (growth->clearance[1][voxel] + 1) *
           (growth->clearance[2][voxel] + 1);
}

/* A counting sort, the most open first. */
static void order_voxels(const struct growth *growth, uint16_t order[BLOCK_VOXELS]) {
    uint16_t starts[MOST_OPENNESS + 1] = {0};
    for (int voxel = 0; voxel < BLOCK_VOXELS; voxel++)
        starts[MOST_OPENNESS + 1 - openness(growth, voxel)]++;
    for (int i = 1; i <= MOST_OPENNESS; i++)
        starts[i] += starts[i - 1];
    for (int voxel = 0; voxel < BLOCK_VOXELS; voxel++)
        order[starts[MOST_OPENNESS - openness(growth, voxel)]++] = (uint16_t)voxel;
}

/* The voxels of a row that can be reached from x without leaving `allowed` or crossing a face. */
static uint32_t run_through(uint32_t allowed, uint32_t blocked, int x) {
    if (!(allowed >> x & 1))
        return 0;
    uint32_t ends = blocked | ~allowed >> 1;
    int last = x + __builtin_ctz(ends >> x);
    int first = 31 - __builtin_clz((((blocked | ~allowed) & ((1U << x) - 1)) << 1) | 1);
    return (2U << last) - (1U << first);
}

static void take(struct growth *growth, int row, uint32_t seen) {
    for (uint32_t left = seen & ~(uint32_t)growth->taken[row]; left; left &= left - 1)
        growth->regions->of_voxel[row * BLOCK_SIDE + __builtin_ctz(left)] = growth->regions->count;
    growth->taken[row] |= (uint16_t)seen;
}

/* Goes outwards a row at a time. A voxel is seen if each neighbour nearer to the seed is. */
static void take_quadrant(struct growth *growth, int seed, int up, int along) {
    const struct faces *blocked = growth->blocked;
    int reach[3];
    for (int axis = 0; axis < 3; axis++)
        reach[axis] = growth->clearance[axis][seed] + EXTRA_REACH;
    int x = voxel_place(seed, 0);
    int y = voxel_place(seed, 1);
    int z = voxel_place(seed, 2);
    int64_t layers = fixed_min(reach[1], up > 0 ? BLOCK_SIDE - 1 - y : y);
    int64_t rows = fixed_min(reach[2], along > 0 ? BLOCK_SIDE - 1 - z : z);
    uint32_t seen[BLOCK_SIDE] = {0};
    for (int i = 0; i <= rows; i++)
        seen[i] =
            (2U << fixed_min(x + reach[0], BLOCK_SIDE - 1)) - (1U << fixed_max(x - reach[0], 0));
    for (int layer = 0; layer <= layers && seen[0]; layer++) {
        for (int i = 0; i <= rows; i++) {
            int row = (y + layer * up) * BLOCK_SIDE + z + i * along;
            if (layer)
                seen[i] &= ~(uint32_t)blocked->rows[1][row - (up > 0) * BLOCK_SIDE];
            if (i)
                seen[i] &= seen[i - 1] & ~(uint32_t)blocked->rows[2][row - (along > 0)];
            seen[i] = run_through(seen[i], blocked->rows[0][row], x);
            take(growth, row, seen[i]);
        }
    }
}

void regions_grow(const struct faces *blocked, struct regions *regions) {
    struct growth growth = {.blocked = blocked, .regions = regions};
    for (int axis = 0; axis < 3; axis++)
        measure_clearance(&growth, axis);
    uint16_t order[BLOCK_VOXELS] = {0};
    order_voxels(&growth, order);
    regions->count = 0;
    for (int i = 0; i < BLOCK_VOXELS; i++) {
        int seed = order[i];
        if (growth.taken[seed / BLOCK_SIDE] >> seed % BLOCK_SIDE & 1)
            continue;
        for (int quadrant = 0; quadrant < 4; quadrant++)
            take_quadrant(&growth, seed, quadrant & 1 ? 1 : -1, quadrant & 2 ? 1 : -1);
        regions->seeds[regions->count++] = (uint16_t)seed;
    }
}
