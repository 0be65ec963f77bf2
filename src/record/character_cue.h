/* Cues about a character's own sounds, and the history of the state that they come from. */
#ifndef TROUPE_RECORD_CHARACTER_CUE_H
#define TROUPE_RECORD_CHARACTER_CUE_H

#include "record/type.h"

/* Recordings hold the numbers. All but the state and an effect are rows of `sounds`. */
enum character_cue_kind {
    CHARACTER_NONE,
    CHARACTER_STATE,
    CHARACTER_FOOTSTEP,
    CHARACTER_EVENT,
    CHARACTER_EFFECT, /* an event's vfx, which passed its filter */
    CHARACTER_WET,
    CHARACTER_CLOTH,
    CHARACTER_JUMP,
    CHARACTER_LANDING,
    CHARACTER_BREATH,
};

/* Its payload starts at the same key as a cue's. */
struct character_cue {
    int64_t kind; /* enum character_cue_kind */
    int64_t at_us, op;
    const char *actor;

    struct point at;   /* its feet */
    const char *sound; /* or NULL */
    const char *foot, *key, *previous_key, *material, *layer, *event, *vfx;
    struct maybe_int speed, wetness, impact, elbow_speed;
    /* A breath, which has an action too: */
    const char *phase, *emotion, *engaged;
    int64_t duration_us; /* as expected */
    struct maybe_int intensity;
    bool rhythmic;
    /* The state: */
    const char *gait, *action, *zone;
    bool airborne;
    int64_t steps;
};

static inline bool character_cue_is_sound(const struct character_cue *cue) {
    return cue->kind > CHARACTER_STATE && cue->kind != CHARACTER_EFFECT;
}

extern const struct type type_character_cue_kind, type_character_cue;

#endif
