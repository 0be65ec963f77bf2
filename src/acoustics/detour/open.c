/* Open ground, as a search for detours sees it: nothing but the ground stops sound. */
#include "acoustics/detour/detour.h"

#include "world/grid/obstacles.h"

static int64_t cross(void *context, struct point a, struct point b, int64_t loss) {
    (void)context;
    return fixed_min(a.y, b.y) < -OBSTACLES_TOLERANCE_MM ? DETOUR_BLOCKED : loss;
}

struct detour_level open_detour_level(void) {
    return (struct detour_level){.air = {0, POINT_LIMIT_MM}, .cross = cross};
}
