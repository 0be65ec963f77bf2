/* Late roles: those that an interaction takes after it has been requested.
 *
 * A role that `late` names is taken when its first step is otherwise ready. A role whose first step
 * is below a queued claim is taken when that claim has been made. Taking a role does what a request
 * does for the other roles: the interaction is dropped if it must not wait, or else joins the back
 * of the entity's queue and pre-empts what it outranks. content/late.h says which roles are late.
 */
#pragma once

#include "sim/schedule/lane.h"
#include "sim/steps/step.h"

/* An interaction that may have a role to take is woken with this key in `sim->ready`, which is
 * below every id. So what it pre-empts at an instant does not begin another step at that instant.
 */
enum { LATE_FIRST_LOOK = -1 };

/* Call for an interaction that had that key. Takes the roles that are due, and puts it back. */
void late_look(struct sim *sim, struct interaction *interaction);
/* Call with a step that is ready. Takes the late roles that it names, unless its condition will
 * skip it. Returns true if there were any: the step is then no longer known to be ready. */
bool late_take_for_step(struct sim *sim, struct interaction *interaction, int64_t position);
/* `on_cancel` takes no role. Returns false, and records why, for a step of it that would keep a
 * role busy that was never taken. */
bool late_allows(struct attempt *attempt);

/* Call while taking a role pre-empts the `play` at `position`, of which `lane` is a lane. Returns
 * the channels with which its `stop` waits for the taker on screen, in scratch memory. */
struct channels late_stop_channels(struct sim *sim, const struct lane *lane, int64_t position,
                                   struct endings endings);

/* Call while a route that follows the role of `target` is within `near` of it. Takes that role if
 * it is late, and its first step waits only for followers that have caught up. That may fail the
 * interaction. Returns whether the route should go on, because others still have the role. */
bool lane_take_on_arrival(struct sim *sim, struct lane *follower, struct lane *target);
