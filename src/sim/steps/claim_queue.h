/* Queues: claims that wait their turn.
 *
 * A claim that cannot be made gets a row in TABLE_WAITERS, with a ticket, and its lanes stay at the
 * step. Between any two steps, whatever has become free goes to the lowest ticket that can use it.
 *
 * Invariants, whenever a step starts:
 * - No waiter could make its claim. So a newcomer, with or without `queue`, gets only what no
 *   waiter can use, and needs no test of its own.
 * - A waiter's interaction has no outcome. (`on_cancel` cannot queue.) */
#pragma once

#include "sim/steps/step.h"

/* Call when the search of a step with `queues` has failed. Returns false if waiting cannot help,
 * and then the attempt's failure stands. */
bool claim_join_queue(struct attempt *attempt);
/* Call once the interaction has an outcome. Does nothing if it is in no queue. */
void claim_leave_queue(struct sim *sim, struct interaction *interaction);
/* Call when an interaction that waits is woken. Sends it to its place in the line, if need be. */
void claim_attend_queue(struct sim *sim, struct interaction *interaction);

/* Returns an interaction that waits for the whole entity, and comes before `asker`; or NULL. The
 * entity's free parts are kept for that one, or claims on parts could make it wait for ever. They
 * are not kept from an asker that has a part already. `asker` may be NULL. */
const struct interaction *claim_reserver(const struct entity *entity,
                                         const struct interaction *asker);
/* Visits the other interactions that keep a waiter from one of its candidates, perhaps repeatedly,
 * until `visit` returns false. Returns false if the interaction is in no queue. */
bool claim_each_blocker(struct sim *sim, const struct interaction *interaction,
                        bool (*visit)(void *context, struct interaction *blocker), void *context);

/* ---- What the queues must hear of. They act on it in queues_settle. */

/* Call when a claim on the entity ends, or the entity is born. */
void queues_note_freed(struct sim *sim, struct entity *entity);
/* Call when an entity is placed, stops, turns or gets another parent. */
void queues_note_moved(struct sim *sim, struct entity *entity);
/* Call before removing an entity. Cancels those who wait for it by name. */
void queues_note_removed(struct sim *sim, struct entity *entity);
/* Call when anything may have changed, as after a reload. */
void queues_review(struct sim *sim);

/* Serves waiters, and moves up the lines. Call between steps if `sim->queues` is not NULL. */
void queues_settle(struct sim *sim);

/* Indexes a row of TABLE_WAITERS that is new or restored. */
void waiter_adopt(struct sim *sim, struct row *row);
/* Call after a restore, once the world has its solids. */
void queues_resume(struct sim *sim);
/* Writes a RECORD_ONGOING_WAIT for each waiter. */
void queues_put_ongoing(struct sim *sim, struct bytes *out);
/* Returns the entity that the interaction waits for by name, or NULL. Sets `part` too. */
const struct entity *claim_awaited(const struct interaction *interaction, const char **part);
