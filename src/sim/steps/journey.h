/* A route over links is a chain of operations: a walk, a crossing, another walk, and so on. Its
 * journey is the part that has not begun, and is kept in the row of the step's lane. A route with
 * no link ahead has none.
 *
 * A crossing is never stopped, so nobody is left in mid-air. A cancel only drops the journey, and
 * an edit of the world only makes it stale, so that it is planned again on landing. */
#pragma once

#include "sim/steps/step.h"

/* ---- journey.c */

/* Splits a way, less its last `short_mm`, into its first walk and the legs after that, both in
 * scratch memory. A way that would then end on a link goes on to the link's far end. */
struct points journey_split(struct sim *sim, const struct way *way, int64_t short_mm,
                            struct journey_legs *later);
/* Returns where a walk and the journey after it end. */
struct point journey_end(struct points walk, const struct journey *journey);
/* Replaces the lane's journey. One with no legs clears it. */
void journey_set(struct sim *sim, struct lane *lane, const struct journey *journey);
/* Returns the entity's lane that has a journey, or NULL. It never has two. */
struct lane *journey_lane(const struct entity *entity);
/* Makes the entity's journey stale. Returns false if it has none. */
bool journey_spoil(struct sim *sim, const struct entity *entity);

/* Returns whether something is in the way of a walker who goes straight from a to b. */
typedef bool journey_obstacle_fn(const struct sim *sim, const struct entity *walker, struct point a,
                                 struct point b);
/* Plans again each journey that has such an obstacle on one of its walks. All are within `area`. */
void journeys_review(struct sim *sim, struct rectangle area, journey_obstacle_fn *blocks);

/* Returns where the entity's motion ends, after any links ahead; or else where it stands. */
struct point route_destination(const struct sim *sim, const struct entity *entity);

/* ---- link.c */

static inline bool route_is_on_link(const struct entity *entity) {
    return entity->route && pose_route(entity)->link;
}

/* Returns where an entity that is on a link will land; or else where it is. */
struct point route_foothold(const struct sim *sim, const struct entity *entity);
/* Starts the lane's walker across a link, from where it stands to `to`. `op` has the members that
 * every operation of the step has, and gets the rest. Returns the time at which the walker lands.
 */
int64_t link_cross(struct sim *sim, const struct lane *lane, const struct nav_link *link,
                   struct point to, struct op *op);
