/* The world as it is shown, and the operations that set it. Each field goes to the latest stamp, so
 * the order in which operations start cannot change how the world ends up. */
#ifndef TROUPE_RENDER_SHOWN_ENTITY_H
#define TROUPE_RENDER_SHOWN_ENTITY_H

#include "render/state.h"

/* NULL for NULL. */
struct shown_entity *shown_entity_named(struct render *render, const char *name);
void shown_entities_populate(struct render *render);
struct point shown_entity_position(const struct render *render, const struct shown_entity *figure);
/* Sets the `at` of a sound's or an effect's cue, and its `part` if the mask is of a part that has a
 * place of its own. */
void shown_entity_emit_from(const struct render *render, const struct shown_entity *figure,
                            int64_t mask, struct cue *cue);

/* Takes the field for the operation, or records that a later one has it. */
bool shown_entity_take(struct render *render, struct shown_entity *figure, struct force *held,
                       const struct op *op, const char *field);
/* Hands the field to `to` if the withdrawn operation holds it. */
bool force_reclaim(struct force *held, const struct op *restore, struct force to);
/* The force that a restore gives back. */
struct force force_restored(const struct op *restore, const struct op *stop);

/* A motion takes over the figure's position, from `at`, unless a later operation has set it. */
void shown_entity_claim(struct render *render, struct shown_entity *figure, const struct op *op,
                        struct point at);
/* The same for one that may not move it yet, so the game is told to stop it there. */
void shown_entity_claim_standing(struct render *render, struct shown_entity *figure,
                                 const struct op *op, struct point at);

static inline bool shown_entity_is_moved_by(const struct shown_entity *figure,
                                            const struct op *op) {
    return figure->position.op == op->id;
}

/* The motion leaves it there, if it still has it. */
void shown_entity_halt(struct render *render, struct shown_entity *figure, const struct op *op,
                       struct point at);
void shown_entity_turn(struct shown_entity *figure, struct force force, int64_t facing);

/* For `place` and `parent`; `vars`; `spawn`; `remove`. */
void shown_entity_place(struct render *render, struct job *job);
void shown_entity_set_vars(struct render *render, struct job *job);
void shown_entity_spawn(struct render *render, struct job *job);
void shown_entity_remove(struct render *render, struct job *job);
/* Undoes what a withdrawn operation has set, if it still stands. */
void shown_entity_restore(struct render *render, const struct op *restore, const struct op *stop);

/* Sends a cue with CUE_CHANGES_ENTITY whose members are entity fields that the renderer has no code
 * for. Leaves out a member that a later operation has set, and keeps the rest for later scenes. */
void shown_entity_set_fields(struct render *render, const struct op *op, struct cue cue);

/* Its variables that have a value, in scratch memory. */
struct vars shown_entity_vars(struct render *render, const struct shown_entity *figure);
/* Writes the cues that bring a figure into being as it now stands; returns how many. */
int64_t shown_entity_introduce(struct render *render, const struct shown_entity *figure, int64_t op,
                               enum record_kind kind, struct bytes *out);

#endif
