/* Compiled characters: gaits, footstep matrices, voices, and a clip's foley (its movement sounds).
 * Audio reads these to choose sounds, and the simulation to make footstep noise. */
#pragma once

#include "base/map.h"
#include "record/op.h"

/* The noise that a walking actor makes. Every scenario has a sound of this name. */
#define FOOTSTEP_SOUND "footstep"

struct sound;

enum gait { GAIT_IDLE, GAIT_SNEAK, GAIT_WALK, GAIT_JOG, GAIT_RUN, GAIT_SPRINT, GAIT_COUNT };

/* Each gait's key in a matrix. The last item is NULL. */
extern const char *const gait_names[GAIT_COUNT + 1];

/* Chooses a sound by the previous and the current key, such as "walk" and then "run". */
struct matrix {
    struct map rows; /* previous key -> (current key -> sound); `none` is a sound with no name */
};

struct character {
    const char *name;
    int64_t stride_mm;
    const struct voice *voice;   /* or NULL */
    int64_t gait_scale;          /* mm/s; the gaits' speed limits are fractions of this */
    const struct matrix *matrix; /* or NULL */
    int64_t step_noise_mm[GAIT_COUNT];
    const struct sound *wet, *cloth; /* or NULL */
    int64_t dry_us;                  /* the time from soaked to dry */
    bool noisy;                      /* some gait has a step noise */
};

/* Returns the character's gait at a speed in mm/s. */
enum gait character_gait(const struct character *character, int64_t speed);

/* Looks up `current` in the row of `previous`, and then in the row `any`. Returns false if neither
 * has that cell, or `matrix` is NULL. Otherwise sets `sound`, to NULL for silence. */
bool matrix_find(const struct matrix *matrix, const char *previous, const char *current,
                 const struct sound **sound);

/* ---- Voices */

enum breath_half { BREATH_INHALE, BREATH_EXHALE, BREATH_HALVES };

/* "inhale", "exhale" and NULL. */
extern const char *const breath_half_names[BREATH_HALVES + 1];

/* The activities that tire a character: every gait, and then these. */
enum { EFFORT_PASSIVE = GAIT_COUNT, EFFORT_ACTIVE, EFFORT_JUMP, EFFORT_COUNT };

/* Breathing sounds that are used when all the set's conditions match. */
struct voice_set {
    const char *words[VOICE_CLAMP]; /* the action, emotion and engagement; NULL matches any */
    int64_t least_intensity;
    bool gives[BREATH_HALVES];                 /* whether the set specifies that half */
    const struct sound *sounds[BREATH_HALVES]; /* NULL for silence */
};

/* Intensities, shares, the gain and rates per second are in thousandths. */
struct voice {
    LIST_OF(struct voice_set) sets;  /* the first has no conditions */
    const char *emotion;             /* the default, or NULL */
    int64_t shortest_us, longest_us; /* the length of a breath at rest */
    int64_t quickest_us;             /* the mean length of a breath at full intensity */
    int64_t inhale_share;
    int64_t snatch_us; /* the quick inhale before a jump */
    int64_t hold_us;   /* the longest that a breath is held */
    /* The intensity that each activity leads to. A jump instead adds its amount at once. */
    int64_t exertion[EFFORT_COUNT];
    int64_t rise_us, fall_us; /* the time to cross the whole range of intensity */
    /* How breathing follows the footsteps. */
    struct rhythm {
        enum gait from; /* the slowest gait in which it does; GAIT_COUNT for never */
        int64_t steps;  /* per breath; even */
        int64_t gain, up, down;
        int64_t smoothing; /* the weight of the old step frequency when a new step is averaged in */
    } rhythm;
};

/* Returns that half's sound from the most specific matching set that has one, or NULL for silence.
 */
const struct sound *voice_sound(const struct voice *voice, enum breath_half half,
                                const char *const words[VOICE_CLAMP], int64_t intensity);
/* Returns the intensity that the voice moves towards. `engaged` may be NULL. */
int64_t voice_exertion(const struct voice *voice, enum gait gait, const char *engaged);

/* ---- Foley */

/* A clip's event that has a `matrix`, a `layer` or a `wet`. Every pointer but `name` may be NULL.
 */
struct foley_event {
    const char *name, *sound, *vfx, *key;
    unsigned layers; /* a bit for each `enum layer` (zone.h) that the event plays in */
    bool wet;
    const struct sound *wet_sound; /* NULL to use the character's */
};

/* A keyframe of the elbow's angle, which is 0 beside the torso. */
struct elbow_key {
    int64_t at_us, angle;
};

struct clip_foley {
    struct maybe_int jump_us, land_us;
    const char *action;              /* or NULL */
    LIST_OF(struct elbow_key) elbow; /* sorted by time */
    struct map events;               /* name -> foley_event */
};
