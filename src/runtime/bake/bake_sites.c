/* Finding the sectors of a level that hold anything. */
#include "runtime/bake/bake.h"

/* Halves a range of sectors until it is one or empty, so empty space costs next to nothing. */
bool bake_sites_list(struct pool *pool, const struct level *level, size_t most,
                     struct bake_sites *sites) {
    const struct facet_tree *tree = level_facets(level);
    if (!tree || !tree->nodes)
        return true;
    VEC(struct box) waiting = {0};
    struct box all;
    for (int axis = 0; axis < 3; axis++) {
        all.low[axis] = (int32_t)fixed_div_floor(tree->box.low[axis], SECTOR_MM);
        all.high[axis] = (int32_t)fixed_div_floor(tree->box.high[axis], SECTOR_MM);
    }
    VEC_PUSH(pool, &waiting, all);
    while (waiting.count && sites->list.count <= most) {
        struct box range = waiting.items[--waiting.count];
        struct box box;
        int longest = 0;
        for (int axis = 0; axis < 3; axis++) {
            box.low[axis] = range.low[axis] * SECTOR_MM;
            box.high[axis] = (range.high[axis] + 1) * SECTOR_MM - 1;
            if (range.high[axis] - range.low[axis] > range.high[longest] - range.low[longest])
                longest = axis;
        }
        if (box_is_empty(tree, box))
            continue;
        if (range.low[longest] == range.high[longest]) {
            VEC_PUSH(pool, &sites->list, (struct site){{range.low[0], range.low[1], range.low[2]}});
            continue;
        }
        struct box upper = range;
        range.high[longest] = range.low[longest] + (range.high[longest] - range.low[longest]) / 2;
        upper.low[longest] = range.high[longest] + 1;
        VEC_PUSH(pool, &waiting, upper);
        VEC_PUSH(pool, &waiting, range);
    }
    return sites->list.count <= most;
}
