/* The life of an interaction, from its request to its end: its row, and the log records of its
 * progress. Only the tick's main loop frees an interaction, so a step may safely cancel others. */
#pragma once

#include "sim/schedule/lane.h"
#include "sim/steps/step.h"

/* These request a named interaction, and a bare step. `gate` may be NULL. */
void interaction_ask(struct sim *sim, const struct request *request, const struct gate *gate);
struct interaction *interaction_ask_step(struct sim *sim, const struct command *command,
                                         const struct gate *gate);
/* Requests what an idle actor has chosen, and logs the scores behind the choice. */
void interaction_ask_chosen(struct sim *sim, struct entity *actor, struct interaction_fields fields,
                            struct scored_offers scores);
/* Returns whether the entity is the actor of a running or waiting interaction of that name. */
bool interaction_is_pending(const struct entity *entity, const char *name);

/* Queues the interaction to be advanced at this instant. */
void interaction_wake(struct sim *sim, struct interaction *interaction);
/* Records the start time. Only the first call has an effect. */
void interaction_begin(struct sim *sim, struct interaction *interaction);
/* Records the outcome. The interaction continues until its lanes have finished. */
void interaction_set_outcome(struct sim *sim, struct interaction *interaction,
                             struct interaction_update update);
/* Records that a step has failed, and drops the remaining steps. In a handler or in `on_cancel`,
 * only that step is skipped. */
void interaction_fail(const struct attempt *attempt);
/* Like attempt_fail, with the outcome `busy` and the reason "NAME[.PART] WHY ACTOR
 * (INTERACTION)". */
bool interaction_fail_busy(struct attempt *attempt, const char *name, const char *part,
                           const char *why, const struct interaction *holder);
void interaction_end(struct sim *sim, struct interaction *interaction);

/* Binds a role to an entity that the interaction has spawned or claimed. */
void interaction_cast(struct sim *sim, struct interaction *interaction, size_t role,
                      struct binding player);

/* Logs the requests of this tick that have had no record yet. */
void interaction_log_requests(struct sim *sim);
/* Indexes a row, new or restored. Its lanes come later. */
struct interaction *interaction_adopt(struct sim *sim, struct row *row,
                                      const struct program *program);

/* ---- advance.c: running an interaction's steps. */

/* Starts the interaction's earliest step that can start, or ends the interaction if no step is
 * left. */
void interaction_advance(struct sim *sim, struct interaction *interaction);

/* ---- futile_loop.c: ending the loops of `on_cancel` that failed steps would make endless. */

/* Call when a step of `on_cancel` has failed. */
void futile_loop_note_failure(struct sim *sim, struct interaction *interaction);
/* Returns whether a step of `on_cancel` has failed at this instant. */
bool futile_loop_has_failures(const struct sim *sim, const struct interaction *interaction);
/* Call for each step of `on_cancel` whose condition holds. Returns whether it is a loop's test that
 * must leave the loop even so. */
bool futile_loop_ends_at(struct sim *sim, struct interaction *interaction, const struct step *step);
void futile_loop_release(struct sim *sim, struct interaction *interaction);

/* ---- cancel.c: ending interactions early. Their `on_cancel` steps wait for `gate`, which may be
 * NULL. */

/* Cancels the interactions that hold the entity, except the one with the id `spared`. If `only` is
 * not NULL, cancels only those of that name. */
void cancel_holders(struct sim *sim, struct entity *entity, const char *only, int64_t spared,
                    const struct gate *gate);
/* Cancels one interaction, and records the reason. */
void cancel_because(struct sim *sim, struct interaction *interaction, const char *reason);
/* Cancels the interactions that have yet to take the entity as a late role, because it is being
 * removed. Spares the one with the id `spared`. */
void cancel_expecters(struct sim *sim, struct entity *entity, int64_t spared);

/* A VEC. */
struct interaction_list {
    struct interaction **items;
    size_t count, capacity;
};

/* If the lane's interaction has `if_busy: drop` and the lane's role is busy, fails it at `step`,
 * which may be NULL, and returns true. */
bool cancel_drop_if_busy(struct sim *sim, const struct lane *own, const struct step *step);
/* Adds the interactions of lower priority that hold the lane's role. */
void cancel_find_victims(struct sim *sim, const struct lane *own, struct interaction_list *victims);
/* Sorts them in the order requested, and removes repeats. */
void interaction_list_sort(struct interaction_list *list);
void cancel_preempt(struct sim *sim, const struct interaction *winner, struct interaction *victim,
                    const struct gate *gate);
/* Pre-empts the interactions of lower priority on a new interaction's roles. If the new one has
 * `if_busy: drop` and a role is busy, drops it instead and pre-empts nothing. */
void cancel_to_make_room(struct sim *sim, struct interaction *interaction, const struct gate *gate);

/* ---- marks.c: the start of a cutscene, once the actors have walked to their marks. */

/* Runs the step at which all the lanes meet. Its operation has all their channels, so that in the
 * renderer too, whatever follows waits for the last actor to arrive. */
bool marks_begin(struct attempt *attempt);
/* Stops the actors who are still walking to the marks of a failed interaction. */
void marks_stop_walkers(struct sim *sim, struct interaction *interaction);

/* ---- turns.c: who goes next when an interaction with `if_busy: interleave` shares a role.
 *
 * Turns follow a total order. An interaction yields only to one that could start a step at this
 * instant, or as soon as the steps in progress end. So turns add no wait that could deadlock. */

/* Returns the first in turn of the interactions that reserve the lane's role, or NULL. Unless
 * `rival` is NULL, counts only those whose turn comes before the rival's. */
const struct interaction *turn_reserver(const struct lane *own, const struct interaction *rival);
/* Returns whether a role of the step is reserved for another interaction, whose turn it is and
 * which is waiting for its other roles. */
bool turn_is_kept(const struct interaction *interaction, const struct step *step);
/* Call when a step occupies the entity. An interaction tries only its earliest ready step, so one
 * that was kept from this entity may now start another. */
void turn_note_start(struct sim *sim, const struct entity *entity);
/* Returns whether the interaction has a step that is ready, and not kept. */
bool turn_is_open(const struct interaction *interaction);
/* Call when an interaction cannot start a step. Releases the roles that it no longer reserves. */
void turn_give_up(struct sim *sim, const struct interaction *interaction);
/* Call just before starting a step. Returns another interaction that should go first, or else NULL,
 * and then this one has had its turn. With `yields`, it lets any other go first, and keeps its
 * turn. */
struct interaction *turn_take(struct sim *sim, struct interaction *interaction,
                              const struct step *step, bool yields);

/* ---- tick.c: the main loop. */

/* Carries out a command. For a bare step, returns its interaction, which keeps using `command`;
 * otherwise returns NULL. `gate` may be NULL. */
struct interaction *tick_obey(struct sim *sim, const struct command *command,
                              const struct gate *gate);
