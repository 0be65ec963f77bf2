/* Adding up the losses of doors. */
#include "acoustics/mesh/loss.h"

#include "acoustics/doors.h"

enum { MOST_SIDES = 32 }; /* a line through more of them carries nothing */

struct passing {
    const struct world *world;
    struct point from;
    uint32_t sides[MOST_SIDES]; /* twice the door, plus 1 for going in */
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
    struct passing *passing = context;
    const struct door *door = facet->door ? world_door(passing->world, facet->door) : NULL;
    if (!door || door->open)
        return false;
    uint32_t side = 2U * facet->door + facet_is_facing(facet, passing->from);
    for (size_t i = 0; i < passing->count; i++)
        if (passing->sides[i] == side)
            return false;
    if (passing->count == MOST_SIDES)
        return true;
    passing->sides[passing->count++] = side;
    passing->loss += side_loss(door->transmission);
    return false;
}

int32_t loss_along(const struct world *world, struct point a, struct point b) {
    struct passing passing = {.world = world, .from = a};
    return facet_tree_along(level_facets(world_level(world)), a, b, add_side, &passing)
               ? LOSS_TOTAL
               : passing.loss;
}

/* Between two halvings it follows the chord, which is above the curve. */
int64_t loss_most_gain(int32_t loss) {
    if (loss >= LOSS_TOTAL)
        return 0;
    int64_t gain = FULL_GAIN >> loss / LOSS_HALVING;
    return gain - gain * (loss % LOSS_HALVING) / (2 * (int64_t)LOSS_HALVING);
}
