/* What walks, flights and clips have in common. */
#ifndef TROUPE_RENDER_ACTIVITY_H
#define TROUPE_RENDER_ACTIVITY_H

#include "render/state.h"

/* From the handler: it takes a barrier on its figure's part. */
void activity_prepare(struct render *render, struct activity *activity,
                      const struct activity_kind *kind, const struct job_part *part);
void activity_begin(struct render *render, struct activity *activity);
bool activity_is_going(const struct activity *activity);
/* Removes its barrier, if it still has one. That may start other jobs. */
void activity_release(struct render *render, struct activity *activity);
/* Also releases it, and starts a motion that was waiting for it to give way. */
void activity_end(struct render *render, struct activity *activity);

void activity_wake_at(struct render *render, struct activity *activity, int64_t due_us);
/* Sends the cue that describes it. */
void activity_show(struct render *render, struct activity *activity);
void activities_show(struct render *render, struct shown_entity *figure);
/* Has every activity choose its rate, as a freeze begins or ends. */
void activities_pace(struct render *render);
/* Ends the figure's loops and skippable clips. */
void activities_end_idling(struct render *render, struct shown_entity *figure);

static inline struct catch_up shown_entity_catch_up(const struct shown_entity *figure) {
    return figure->kind ? figure->kind->catch_up : (struct catch_up){false, FIXED_ONE, NEVER_US};
}

#endif
