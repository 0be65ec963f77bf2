/* Shows demolitions, and writes the recap of the level's doors and demolitions. */

#include "render/door.h"
#include "render/job.h"

static struct cue cue_for_demolition(const struct render *render, struct demolition demolition) {
    return (struct cue){.kind = CUE_DEMOLISH,
                        .at_us = render->now_us,
                        .at = SOME_POINT(demolition.at),
                        .radius_mm = demolition.radius_mm};
}

void scenery_demolish(struct render *render, struct job *job) {
    struct demolition demolition = {job->op.at.value, job->op.radius_mm};
    struct cue cue = cue_for_demolition(render, demolition);
    struct error error;
    if (world_demolish(render->world, demolition, &error))
        pool_fail_with(&render->pool, &error);
    cue.op = job->op.id;
    render_cue(render, &cue);
}

int64_t level_recap(struct render *render, struct bytes *out) {
    struct demolitions demolitions = world_demolitions(render->world);
    size_t doors = render->content->doors.count;
    for (size_t i = 0; i < doors + demolitions.count; i++) {
        struct cue cue = i < doors ? door_cue(render, &render->doors[i])
                                   : cue_for_demolition(render, demolitions.items[i - doors]);
        record_put(out, RECORD_RECAP, &cue);
    }
    return (int64_t)(doors + demolitions.count);
}
