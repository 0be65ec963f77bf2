/* Local avoidance between walkers. It is cosmetic: it can only delay a walk, which still ends at
 * its planned point.
 *
 * A walker's plan is the rest of its way, and the rate at which it plays it. That is also what the
 * game is told, so a plan is kept for as long as it is safe, and only a new one costs a cue.
 *
 *   crowd.c     says who looks about, and when
 *   bodies.c    finds the bodies near a point
 *   forecast.c  says where they will be
 *   lookout.c   picks out a walker's neighbours
 *   danger.c    says how near a plan would take it to them
 *   dodge.c     chooses a velocity
 *   sidestep.c  turns that into a detour that the level has room for
 *   bypass.c    searches for a way round those who stand
 *   squeeze.c   has a walker that is stuck accept less room
 *   legs.c      joins up the legs of a steered walker
 *   overlap.c   records who passes through whom */
#pragma once

#include "render/walk.h"

/* Walkers decide at multiples of this time, whatever the tick rate, and when they set off. */
enum { CROWD_STEP_US = 100000 };

/* Returns when crowd_step is next due. It comes after all else that is due at that instant. */
int64_t crowd_due_us(const struct render *render);
void crowd_step(struct render *render);

/* Call when a walk begins, halts, goes on or is cut short, and when it ends. */
void crowd_set_off(struct render *render, struct walk *walk);
void crowd_leave(struct render *render, struct walk *walk);
/* Call during a reload, for each walk that is going. */
void crowd_follow_kind(struct render *render, struct walk *walk);
/* Lists the walks that have joined in the order in which they set off, which is the order in which
 * they decide. Call after a restore or a reload. */
void crowd_gather(struct render *render);

/* Returns a way with the same ends, which goes straight to the last from as early a point as the
 * walker's body can. It may be in scratch memory. */
struct points crowd_straighten(struct render *render, const struct walk *walk, struct points way);

/* Call when an entity's existence, kind, position or motion may have changed. */
void crowd_note_change(struct render *render, struct shown_entity *entity);
/* Call before an entity is cleared or freed. */
void crowd_forget(struct render *render, struct shown_entity *entity);
