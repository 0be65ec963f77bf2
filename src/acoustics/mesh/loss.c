/* Adds up the losses of the doors along a segment. */
#include "acoustics/mesh/flood.h"

#include "acoustics/query.h"

enum { MOST_SIDES = 32 }; /* a segment through more door faces than this carries no sound */

struct loss_sum {
    const struct world *world;
    struct point from;
    uint32_t sides[MOST_SIDES]; /* 2 * the door's number, plus 1 when entering */
    size_t count;
    int32_t loss;
};

/* -log2(transmission) * LOSS_HALVING / 2, rounded down. Each squaring gives one more bit. */
static int32_t side_loss(int32_t transmission) {
    if (transmission <= 0)
        return LOSS_TOTAL;
    uint64_t ratio = (uint64_t)FULL_GAIN * FIXED_ONE / (uint64_t)transmission;
    int32_t loss = 0;
    for (; ratio >= 2 * (uint64_t)FULL_GAIN; ratio /= 2)
        loss += LOSS_HALVING / 2;
    for (int32_t bit = LOSS_HALVING / 4; bit; bit /= 2) {
        ratio = ratio * ratio / FULL_GAIN;
        if (ratio >= 2 * (uint64_t)FULL_GAIN) {
            ratio /= 2;
            loss += bit;
        }
    }
    return loss;
}

/* A line through an edge of the box meets two facets, which count once. */
static bool add_side(void *context, const struct facet *facet) {
    struct loss_sum *sum = context;
    const struct door *door = facet->door ? world_door(sum->world, facet->door) : NULL;
    if (!door || door->open)
        return false;
    uint32_t side = 2U * facet->door + facet_is_facing(facet, sum->from);
    for (size_t i = 0; i < sum->count; i++)
        if (sum->sides[i] == side)
            return false;
    if (sum->count == MOST_SIDES)
        return true;
    sum->sides[sum->count++] = side;
    sum->loss += side_loss(door->transmission);
    return false;
}

int32_t loss_along(const struct world *world, struct point a, struct point b) {
    struct loss_sum sum = {.world = world, .from = a};
    return facet_tree_along(level_facets(world_level(world)), a, b, add_side, &sum) ? LOSS_TOTAL
                                                                                    : sum.loss;
}

/* Interpolates linearly between two halvings, which stays above the true curve. */
int64_t loss_most_gain(int32_t loss) {
    if (loss >= LOSS_TOTAL)
        return 0;
    int64_t gain = FULL_GAIN >> loss / LOSS_HALVING;
    return gain - gain * (loss % LOSS_HALVING) / (2 * (int64_t)LOSS_HALVING);
}
