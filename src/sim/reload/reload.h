/* Reloading: fits a running simulation to edited content. docs/editing.md has the rules.
 *
 * A reload has three parts, all at the first instant of its tick:
 * 1. Under the old content, whatever cannot go on is cancelled or removed, and rows are rewritten
 * to name only what the new content has.
 * 2. snapshot_rebuild changes the content, and rebuilds every index from the rows.
 * 3. Under the new content, entities and doors are added, and positions and routes are repaired.
 *
 * Invariants:
 * - Every change is an ordinary operation or journal write, so the renderer and the records follow.
 * - Nothing is written, and nobody is woken, unless the edit concerns it. So an edit that changes
 * no decision changes no hash.
 * - Things are visited in the order of their rows, which a snapshot keeps. So a reload gives the
 *   same result whether or not the simulation was restored before it. */
#pragma once

#include "sim/senses/senses.h"

/* Carries out the reload that the current tick asks for. */
void reload_run(struct sim *sim);

/* Writes an adjustment record. `entity` may be NULL, and `interaction` 0. */
void adjustment_put(struct sim *sim, const char *kind, const char *entity, int64_t interaction,
                    const char *format, ...) PRINTF_LIKE(5, 6);
/* Returns every entity that has a row, oldest first, in scratch memory. */
struct entities reload_entities(struct sim *sim);
/* Puts a living entity on the floor nearest to `near`, and plans its walk again if it is on one. In
 * a level with no floor, it stays where it is. */
void reload_put_on_floor(struct sim *sim, struct entity *entity, struct point near);

/* ---- What the files of this folder share. */

struct edit {
    struct sim *sim;
    const struct content *before, *after;
    bool moves_walls;        /* the level differs, or the names of its doors do */
    bool wakes_idle;         /* the old rules had no on_idle */
    struct world *old_world; /* only in part 3 */
    int64_t rows_before; /* under the new content, a row whose `born` is higher has been added */
};

/* ---- compare.c: what has changed. */

/* How a program differs from the one that replaces it. Its clips do not count. */
enum program_change { PROGRAM_SAME, PROGRAM_ON_CANCEL_CHANGED, PROGRAM_STEPS_CHANGED };

enum program_change program_change_of(const struct program *before, const struct program *after);
/* Gives the roles of `after` the players that the roles of the same names have in `before`. Returns
 * false if a declared role is new. The result is in scratch memory. */
bool roles_match_by_name(struct sim *sim, const struct program *before, const struct program *after,
                         struct bindings *roles);
/* Rewrites a request for the new content. Returns false if it cannot be made there. */
bool request_refit(const struct edit *edit, struct request *request);
bool request_equal(struct request a, struct request b);

/* ---- cast.c. Each entity must have a row. */

/* These three are for part 1. The first returns why the entity must leave, or NULL if it stays. */
const char *cast_why_gone(const struct edit *edit, const struct entity *entity);
/* Returns the kind that the entity will have, or NULL if it leaves. */
const struct kind *cast_next_kind(const struct edit *edit, const struct entity *entity);
/* Returns whether the entity still has its declared `does`, and the edit declares another. */
bool cast_changes_does(const struct edit *edit, const struct entity *entity);
/* These three are for part 3. The first returns the kind that the entity had, or NULL if that is
 * new. */
const struct kind *cast_former_kind(const struct edit *edit, const struct entity *entity);
/* Returns whether another entry of the scenario declares the entity now. */
bool cast_is_recast(const struct edit *edit, const struct entity *entity);
/* Returns whether the entity is at a declared place that the edit has just given it. */
bool cast_is_newly_placed(const struct edit *edit, const struct entity *entity);

/* ---- wind_up.c: ends an interaction whose program is about to go. */

/* Cancels the interaction, and frees its lanes of their steps in progress. Returns the entities
 * that it has left in flight, in scratch memory. */
struct entities wind_up_steps(struct sim *sim, struct interaction *interaction, const char *reason);
/* Keeps the entities busy until they land. */
void wind_up_hold(struct sim *sim, struct entities flying);
/* Does both, runs `on_cancel` in no time, and frees the interaction. */
void wind_up_at_once(struct sim *sim, struct interaction *interaction, const char *reason);

/* ---- Part 1, in this order. */

void interactions_cancel_edited(const struct edit *edit);
void senses_end_misfits(const struct edit *edit);
void timers_drop_misfits(const struct edit *edit);
void cast_refit(const struct edit *edit);
void interactions_refit(const struct edit *edit);
void doors_remove_gone(const struct edit *edit);

/* ---- Part 3, in this order. */

void doors_add_new(const struct edit *edit);
void cast_add_new(const struct edit *edit);
void level_repair(const struct edit *edit);
void interactions_resume_cancelled(const struct edit *edit);
void senses_look_again(const struct edit *edit);
void idlers_wake(const struct edit *edit);

/* ---- variables.c */

/* Brings an entity's variables into line with the kind that it is about to have. */
void variables_refit(const struct edit *edit, struct entity *entity, const struct kind *kind);
/* Clears the top-level variables, if the edit takes them all away. */
void variables_drop_world(const struct edit *edit);
/* Once the new members have appeared: refits the top-level variables, and gives every new variable
 * whose default holds an entity that default. */
void variables_link(const struct edit *edit);

/* ---- timers.c */

/* Makes `op` follow a timer's operation at its instant, and be withdrawn with it. */
void timer_follow_with(struct sim *sim, const struct timer *timer, struct op op);
