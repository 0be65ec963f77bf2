/* Cues: what a game is told to show and play, already in order. There are four families: the
 * renderer's cues, the audio and character cues that src/audio/ derives from them, and outcomes.
 * kinds.inl lists the kinds and members of the first three, and structs.inl declares an outcome.
 * troupe.h says what each means. */
#pragma once

#include "record/op.h"

enum cue_kind {
    CUE_NONE,
#define CUE(number, NAME, ...) CUE_##NAME = (number),
#include "record/expand.inl"
};

enum audio_kind {
    AUDIO_NONE,
#define AUDIO_CUE(number, NAME, ...) AUDIO_##NAME = (number),
#include "record/expand.inl"
};

enum character_cue_kind {
    CHARACTER_NONE,
#define CHARACTER_CUE(number, NAME, ...) CHARACTER_##NAME = (number),
#include "record/expand.inl"
};

extern const struct type type_cue_kind, type_cue, type_audio_kind, type_audio_cue,
    type_character_cue_kind, type_character_cue;

/* Every family begins with the same four members. The rest are the payload. */
enum { CUE_FIRST_PAYLOAD_KEY = 4 };

struct cue {
    int64_t kind; /* enum cue_kind */
    int64_t at_us, op;
    const char *actor;
#define CUE_MEMBER(key, member, json, type) c_##type member;
#include "record/expand.inl"
};

struct audio_cue {
    int64_t kind; /* enum audio_kind */
    int64_t at_us, op;
    const char *actor; /* the listener */
#define AUDIO_MEMBER(key, member, json, type, in) c_##type member;
#include "record/expand.inl"
};

struct character_cue {
    int64_t kind; /* enum character_cue_kind */
    int64_t at_us, op;
    const char *actor;
#define CHARACTER_MEMBER(key, member, json, type, in) c_##type member;
#include "record/expand.inl"
};

enum cue_flag {
    CUE_CHANGES_ENTITY = 1 << 0,     /* its actor's existence, pose, clips or variables */
    CUE_CHANGES_SCENERY = 1 << 1,    /* a door or a wall, and so the paths of sound */
    CUE_IS_CHARACTER_SOUND = 1 << 2, /* it gets a row in the SQL table `sounds` */
};

/* What the manifest says about one kind of cue. */
struct cue_traits {
    const char *name; /* as clients and hosts see it */
    unsigned flags;
    const char *const *always; /* JSON members that clients get even when zero; ends with NULL */
};

/* By kind. */
extern const struct cue_traits cue_traits[], audio_cue_traits[], character_cue_traits[];

/* Returns the traits of a cue of any family. `type` is the cue's descriptor, such as &type_cue. */
const struct cue_traits *cue_traits_of(const struct type *type, const void *cue);

/* Returns whether a type's annotations are for the game, and so are shown with its members. */
static inline bool cue_shows_notes(const struct type *type) {
    return type == &type_cue || type == &type_outcome_cue;
}

static inline bool cue_has(const struct cue *cue, enum cue_flag flag) {
    return cue_traits[cue->kind].flags & flag;
}

static inline bool character_cue_is_sound(const struct character_cue *cue) {
    return character_cue_traits[cue->kind].flags & CUE_IS_CHARACTER_SOUND;
}
