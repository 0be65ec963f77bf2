/* Rays for the acoustic graph, which remember what blocked them. */
#include "acoustics/mesh/sightline.h"

struct cast {
    const struct scenery *scenery;
    struct point ends[2]; /* in a fixed order, since where a line meets a facet is rounded */
    const struct facet *blocker;
    bool meets_door;
};

static bool blocks(void *context, const struct facet *facet) {
    struct cast *cast = context;
    cast->meets_door |= facet->door != 0;
    cast->blocker = facet;
    return !facet->door && scenery_stands(cast->scenery, facet, cast->ends[0], cast->ends[1]);
}

/* Sixteen headings, each level, rising or falling. */
static int direction_of(struct vector line) {
    int64_t x = fixed_abs(line.x);
    int64_t z = fixed_abs(line.z);
    int heading =
        (line.x < 0) + 2 * (line.z < 0) + 4 * (x < z) + 8 * (2 * fixed_min(x, z) < fixed_max(x, z));
    return heading + 16 * (3 * line.y > x + z) + 32 * (-3 * line.y > x + z);
}

enum sightline sightline_between(struct sightlines *lines, struct point from, struct point to) {
    bool is_reversed = point_order(from, to) > 0;
    struct cast cast = {
        lines->scenery, {is_reversed ? to : from, is_reversed ? from : to}, NULL, 0};
    const struct facet **blockers = lines->blockers[direction_of(vector_between(from, to))];
    for (int i = 0; i < 2 && blockers[i]; i++)
        if (facet_is_crossed(blockers[i], cast.ends) && blocks(&cast, blockers[i]))
            return SIGHTLINE_BLOCKED;
    if (!facet_tree_along(cast.scenery->tree, cast.ends[0], cast.ends[1], blocks, &cast))
        return cast.meets_door ? SIGHTLINE_THROUGH_DOOR : SIGHTLINE_CLEAR;
    blockers[1] = blockers[0];
    blockers[0] = cast.blocker;
    return SIGHTLINE_BLOCKED;
}
