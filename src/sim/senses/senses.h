/* What actors notice besides sight: reactions, nearby actors, footsteps and zones. The rest of the
 * simulation calls these when entities move, appear or are removed. */
#pragma once

#include "sim/schedule/lane.h"

/* Returns whether the entity ignores this sound or this other entity. Either may be NULL. */
bool react_ignores(const struct entity *entity, const char *sound, const struct entity *other);
/* Starts a reaction on the next tick, unless the entity is already running or waiting to run it. */
void react_start(struct sim *sim, struct entity *entity, const struct reaction *reaction,
                 struct binding other, struct gate gate);
/* Call before removing an entity. Reactions to it that have not begun get its position instead. */
void react_forget(struct sim *sim, const struct entity *other);

/* ---- nearby.c: a spatial index of the actors. It is updated only when queried, so walkers cost
 * nothing in a tick with no noise, and standing actors never cost anything. */

struct entities {
    struct entity **items;
    size_t count;
};

/* Call when an entity is placed, or its route or parent changes. */
void nearby_moved(struct sim *sim, struct entity *entity);
void nearby_forget(struct sim *sim, struct entity *entity);

enum { NEARBY_SLACK_MM = 4000 };

/* Returns the first time at which the entity could be more than NEARBY_SLACK_MM from `at`, its
 * current position. */
int64_t nearby_stale_at_us(const struct sim *sim, const struct entity *entity, struct point at);

/* Returns the living actors within a distance, sorted by `order`, in scratch memory. */
struct entities nearby_actors(struct sim *sim, struct point centre, int64_t radius_mm);
/* Calls `visit` for the same actors, in no fixed order, until it returns true. Returns whether it
 * did. */
bool nearby_find(struct sim *sim, struct point centre, int64_t radius_mm,
                 bool (*visit)(void *context, struct entity *actor), void *context);

void entities_sort(struct entities entities);

/* ---- destinations.c: an index of where the actors stand, or will stand when their routes end. It
 * is made when it is first queried. */

/* Call when an actor is placed or removed, or its route or parent changes. */
void destinations_moved(struct sim *sim, struct entity *entity);
/* Call before the entity is freed. */
void destinations_forget(struct sim *sim, const struct entity *entity);
/* Returns whether a body at a point would overlap an actor at its destination. The two `ignored`
 * may be NULL. */
bool destinations_overlap(struct sim *sim, struct point at, int64_t radius_mm,
                          const struct entity *const ignored[2]);

/* ---- movers.c: an index of the entities that have a route or a journey, or are steered, so that
 * an edit of the world looks only at those near it. It is made when it is first queried. */

/* Call when an entity is placed, removed or steered, or its route, journey or parent changes. */
void movers_note(struct sim *sim, struct entity *entity);
/* Call before the entity is freed. */
void movers_forget(struct sim *sim, struct entity *entity);
/* Returns those whose body may meet a rectangle before its motion ends, and perhaps others. They
 * are in no fixed order, and the list lasts until the next query. */
struct entities movers_meeting(struct sim *sim, struct rectangle area);

/* ---- footstep.c: the noise of a walker's steps. */

/* Call the first after the entity gets a route, and the second before it loses one. */
void footsteps_begin(struct sim *sim, struct entity *entity);
void footsteps_end(struct sim *sim, struct entity *entity);
/* Schedules the next footstep. Call after a restore, when everything up to and including the
 * current instant is done. */
void footsteps_resume(struct sim *sim, struct entity *entity);

/* ---- visit.c: actors entering and leaving zones. */

/* Call when an entity appears or is placed, or its route or parent changes. */
void visits_moved(struct sim *sim, struct entity *entity);
/* Call before removing an entity. It leaves every zone. */
void visits_end(struct sim *sim, struct entity *entity);
/* Makes the entity leave `zones[index]`, which is about to go. */
void visits_leave(struct sim *sim, struct entity *entity, size_t index);
/* Call after a restore, when everything up to and including the current instant is done. */
void visits_resume(struct sim *sim, struct entity *entity);
/* Call after visits_resume. Takes `zones` as those that the entity was last known to be in. If its
 * pose says otherwise, it leaves and enters zones at this instant. */
void visits_set(struct sim *sim, struct entity *entity, struct zone_set zones);
