/* Following a walker's cues. */
#include "render/onlooker.h"

#include <math.h>

static struct spot spot_of(struct point point) {
    return (struct spot){.x = point.x / 1e3, .y = point.y / 1e3, .z = point.z / 1e3};
}

double spot_distance(struct spot a, struct spot b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z));
}

struct spot onlooker_follow(const struct cue *cue, int64_t now_us) {
    if (cue->kind != CUE_MOVE)
        return spot_of(cue->at.value);
    double left = (double)(now_us - cue->at_us) * (double)cue->speed / 1e9;
    struct spot at = spot_of(cue->points.items[0]);
    for (size_t i = 1; i < cue->points.count; i++) {
        struct spot to = spot_of(cue->points.items[i]);
        double leg = spot_distance(at, to);
        if (leg > left)
            return (struct spot){.x = at.x + (to.x - at.x) * left / leg,
                                 .y = at.y + (to.y - at.y) * left / leg,
                                 .z = at.z + (to.z - at.z) * left / leg};
        left -= leg;
        at = to;
    }
    return at;
}
