/* Adds up the losses of the doors along a segment. */
#include "acoustics/mesh/flood.h"

enum { MOST_SIDES = 32 }; /* a segment through more door faces than this carries no sound */

struct loss_sum {
    const struct world *world;
    struct point from;
    uint32_t sides[MOST_SIDES]; /* 2 * the door's number, plus 1 when entering */
    size_t count;
    int32_t loss;
};

/* Returns half of a door's loss: -log2(transmission) * LOSS_HALVING / 2, rounded down. */
static int32_t side_loss(int32_t transmission) {
    if (transmission <= 0)
        return LOSS_TOTAL;
    return (int32_t)gain_log2((int64_t)FULL_GAIN * FIXED_ONE / transmission, LOSS_HALVING / 2);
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
