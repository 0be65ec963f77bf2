/* Where a target is going to be, and where a walker can meet it. Only the motion that the target's
 * carrier has begun is known. */
#pragma once

#include "sim/steps/walking.h"

/* Returns the place that a route to the target leads to, as it will be at that time. */
struct point intercept_place_at(struct resolved_role target, int64_t time_us);
/* Returns that place as it will be when the target stops, after any links ahead. */
struct point intercept_last_place(const struct sim *sim, struct resolved_role target);
/* Returns the first time at which their courses bring the walker within range of the target, or
 * NEVER_US. Walls do not count. */
int64_t intercept_contact_us(const struct sim *sim, const struct entity *walker,
                             struct resolved_role target, int64_t range_mm);

/* Plans a walk that stops `near_mm` short of `aim`. Returns false if there is no way. */
bool intercept_plan_to(struct sim *sim, const struct entity *walker, struct resolved_role target,
                       struct point aim, int64_t near_mm, struct itinerary *plan);
/* Does that for the first place on the target's walk that the walker can reach in time, at the
 * plan's speed. Returns false if there is none. */
bool intercept_plan(struct sim *sim, const struct entity *walker, struct resolved_role target,
                    int64_t near_mm, struct point *aim, struct itinerary *plan);
