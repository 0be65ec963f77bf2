/* Entities as the renderer shows them, and the operations that set their fields. For each field the
 * operation with the latest stamp wins, so the order in which operations start cannot change the
 * final state. */
#pragma once

#include "render/state.h"

/* Returns the entity of that name, creating an empty one if necessary. Returns NULL for NULL. */
struct shown_entity *shown_entity_named(struct render *render, const char *name);
void shown_entities_populate(struct render *render);
/* Looks the entity's `like` up in the content. */
void shown_entity_find_kind(const struct render *render, struct shown_entity *entity);
/* forget.c: from time to time, frees the entities that are gone for good. Call when an operation
 * is about to enter the queue, and no later one can be stamped before `stamp_us`. */
void shown_entities_forget(struct render *render, int64_t stamp_us);
/* Nothing may point to the entity. */
void shown_entity_free(struct render *render, struct shown_entity *entity);
/* Sets the `at` of a sound's or an effect's cue. Also sets its `part`, if the mask is that of a
 * part with its own position. */
void shown_entity_emit_from(const struct render *render, const struct shown_entity *entity,
                            int64_t mask, struct cue *cue);

/* Lets the operation write a field and returns true, unless a later operation has written it. Then
 * records that the operation was overruled. */
bool shown_entity_take(struct render *render, struct shown_entity *entity, struct last_write *held,
                       const struct op *op, const char *field);
/* If the withdrawn operation was a field's last writer, replaces that by `to` and returns true. */
bool write_reclaim(struct last_write *held, const struct op *restore, struct last_write to);
/* Returns the last writer that a restore gives back to a field. */
struct last_write write_restored(const struct op *restore, const struct op *stop);

/* Gives a motion control of the entity's position, starting at `at`, unless a later operation has
 * set it. */
void shown_entity_claim(struct render *render, struct shown_entity *entity, const struct op *op,
                        struct point at);
/* Like shown_entity_claim for a motion that may not move the entity yet, so the game is told to
 * stop it there. */
void shown_entity_claim_standing(struct render *render, struct shown_entity *entity,
                                 const struct op *op, struct point at);

static inline bool shown_entity_is_moved_by(const struct shown_entity *entity,
                                            const struct op *op) {
    return entity->position.op == op->id;
}

/* Stops the entity at `at`, if the motion still controls its position. */
void shown_entity_halt(struct render *render, struct shown_entity *entity, const struct op *op,
                       struct point at);
void shown_entity_turn(struct shown_entity *entity, struct last_write written, int64_t facing);

/* Sends a cue with CUE_CHANGES_ENTITY whose members are entity fields that the renderer has no code
 * for. Leaves out a member that a later operation has set, and keeps the rest for later scenes. */
void shown_entity_set_fields(struct render *render, const struct op *op, struct cue cue);

/* Writes the cues that create the entity in its current state, and returns their number. */
int64_t shown_entity_introduce(struct render *render, const struct shown_entity *entity, int64_t op,
                               enum record_kind kind, struct bytes *out);
