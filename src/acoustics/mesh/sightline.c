/* Casts rays for the acoustic graph, trying recent blockers first. */
#include "acoustics/mesh/waypoint.h"

struct sightline_cast {
    const struct collider *collider;
    /* In a fixed order, because the point where a ray meets a facet is rounded. */
    struct point ends[2];
    const struct facet *blocker;
    bool meets_door;
};

static bool blocks(void *context, const struct facet *facet) {
    struct sightline_cast *cast = context;
    cast->meets_door |= facet->door != 0;
    cast->blocker = facet;
    return !facet->door && collider_is_intact(cast->collider, facet, cast->ends[0], cast->ends[1]);
}

/* Classifies a direction: one of sixteen headings, each level, rising or falling. */
static int direction_of(struct vector line) {
    int64_t x = fixed_abs(line.x);
    int64_t z = fixed_abs(line.z);
    int heading =
        (line.x < 0) + 2 * (line.z < 0) + 4 * (x < z) + 8 * (2 * fixed_min(x, z) < fixed_max(x, z));
    return heading + 16 * (3 * line.y > x + z) + 32 * (-3 * line.y > x + z);
}

enum sightline sightline_between(struct sightlines *lines, struct point from, struct point to) {
    bool is_reversed = point_order(from, to) > 0;
    struct sightline_cast cast = {
        lines->collider, {is_reversed ? to : from, is_reversed ? from : to}, NULL, 0};
    const struct facet **blockers = lines->blockers[direction_of(vector_between(from, to))];
    for (int i = 0; i < 2 && blockers[i]; i++)
        if (facet_is_crossed(blockers[i], cast.ends) && blocks(&cast, blockers[i]))
            return SIGHTLINE_BLOCKED;
    if (!facet_tree_along(cast.collider->tree, cast.ends[0], cast.ends[1], blocks, &cast))
        return cast.meets_door ? SIGHTLINE_THROUGH_DOOR : SIGHTLINE_CLEAR;
    blockers[1] = blockers[0];
    blockers[0] = cast.blocker;
    return SIGHTLINE_BLOCKED;
}
