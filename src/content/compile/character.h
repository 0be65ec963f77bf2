/* Characters, their gaits, and the matrices that choose their sounds. */
#ifndef TROUPE_CONTENT_COMPILE_CHARACTER_H
#define TROUPE_CONTENT_COMPILE_CHARACTER_H

#include "base/map.h"

/* The name of a walker's noise. Every scenario has a sound of this name. */
#define FOOTSTEP_SOUND "footstep"

struct sound;
struct voice;

enum gait { GAIT_IDLE, GAIT_SNEAK, GAIT_WALK, GAIT_JOG, GAIT_RUN, GAIT_SPRINT, GAIT_COUNT };

/* Each gait's key in a matrix, and then NULL. */
extern const char *const gait_names[GAIT_COUNT + 1];

struct matrix {
    struct map rows; /* by previous key, a map by current key to a sound; nameless for `none` */
};

struct character {
    const char *name;
    int64_t stride_mm;
    const struct voice *voice;   /* or NULL */
    int64_t gait_scale;          /* a speed */
    const struct matrix *matrix; /* or NULL */
    int64_t step_noise_mm[GAIT_COUNT];
    const struct sound *wet, *cloth; /* or NULL */
    int64_t dry_us;                  /* from soaked to dry */
    bool noisy;                      /* in some gait */
};

enum gait character_gait(const struct character *character, int64_t speed);

/* False if neither the previous key's row nor `any` has a cell for the current key, or if there is
 * no matrix. Otherwise `sound` is the cell's, which is NULL for silence. */
bool matrix_find(const struct matrix *matrix, const char *previous, const char *current,
                 const struct sound **sound);

#endif
