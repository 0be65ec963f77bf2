/* Following a walker's cues. */
#include "render/onlooker.h"

#include <math.h>

static struct spot spot_of(struct point point) {
    return (struct spot){point.x / 1e3, point.z / 1e3};
}

struct spot onlooker_follow(const struct cue *cue, int64_t now_us) {
    if (cue->kind == CUE_STOP)
        return spot_of(cue->at.value);
    double left = (double)(now_us - cue->at_us) * (double)cue->speed / 1e9;
    struct spot at = spot_of(cue->points.items[0]);
    for (size_t i = 1; i < cue->points.count; i++) {
        struct spot to = spot_of(cue->points.items[i]);
        double leg = hypot(to.x - at.x, to.z - at.z);
        if (leg > left)
            return (struct spot){at.x + (to.x - at.x) * left / leg,
                                 at.z + (to.z - at.z) * left / leg};
        left -= leg;
        at = to;
    }
    return at;
}
