/* A character's voice: its sounds, and the numbers that it breathes by. */
#ifndef TROUPE_CONTENT_COMPILE_VOICE_H
#define TROUPE_CONTENT_COMPILE_VOICE_H

#include "content/compile/character.h"
#include "record/direction.h"

enum breath_half { BREATH_INHALE, BREATH_EXHALE, BREATH_HALVES };

/* Each half's name, and then NULL. */
extern const char *const breath_half_names[BREATH_HALVES + 1];

/* The gaits come first. */
enum { EFFORT_PASSIVE = GAIT_COUNT, EFFORT_ACTIVE, EFFORT_JUMP, EFFORT_COUNT };

/* Sounds, and when they apply. */
struct voice_set {
    const char *words[VOICE_CLAMP]; /* NULL for any */
    int64_t least_intensity;
    bool gives[BREATH_HALVES];
    const struct sound *sounds[BREATH_HALVES]; /* NULL for silence */
};

/* Intensities, shares, the gain and the rates a second are in thousandths. */
struct voice {
    LIST_OF(struct voice_set) sets;  /* the first applies always */
    const char *emotion;             /* while nothing directs it; or NULL */
    int64_t shortest_us, longest_us; /* a breath at rest */
    int64_t quickest_us;             /* the mean breath at full intensity */
    int64_t inhale_share;
    int64_t snatch_us, hold_us;
    int64_t exertion[EFFORT_COUNT]; /* the intensity that each leads to; a jump adds its own */
    int64_t rise_us, fall_us;       /* across the whole range of intensity */
    struct rhythm {
        enum gait from; /* GAIT_COUNT for never */
        int64_t steps;  /* to a breath; even */
        int64_t gain, up, down;
        int64_t smoothing; /* the share of the feet's frequency that outlasts a step */
    } rhythm;
};

/* The sound of the closest set that applies and gives that half; NULL for silence. */
const struct sound *voice_sound(const struct voice *voice, enum breath_half half,
                                const char *const words[VOICE_CLAMP], int64_t intensity);
/* The intensity that it tends to. `engaged` may be NULL. */
int64_t voice_exertion(const struct voice *voice, enum gait gait, const char *engaged);

#endif
