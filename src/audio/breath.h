/* When a voice breathes: freely, held through a jump, or in rhythm with the feet.
 *
 * A breath is one turn of a phase, which begins with the inhale. Only a jump or a landing ever sets
 * the phase; all else changes its frequency. */
#ifndef TROUPE_AUDIO_BREATH_H
#define TROUPE_AUDIO_BREATH_H

#include "base/random.h"
#include "content/compile/voice.h"

/* Frequencies are in microhertz, so a phase gains its frequency each microsecond. */
#define BREATH_TURN INT64_C(1000000000000)

struct breath {
    const struct voice *voice;
    struct random random;
    int64_t now_us;
    int64_t phase, frequency;
    enum breath_half half;
    bool begun;         /* the half has been reported */
    int64_t rest_us;    /* how long this breath would take at rest */
    int64_t inhaled_us; /* when the last inhale began; below 0 if none counts */
    int64_t spacing_us; /* between the last two; or 0 */
    int64_t held_us;    /* until when it is held; or 0 */
    bool snatching, rhythmic;
    struct feet {
        int64_t frequency; /* of a breath's worth of steps, smoothed; 0 until measured */
        int64_t step_us;   /* the last step; below 0 if none counts */
        int64_t place;     /* its number within a breath; even for the right foot */
    } feet;
};

struct half_breath {
    enum breath_half half;
    int64_t at_us, expected_us;
    bool rhythmic;
};

/* The first inhale comes within one breath, so that a crowd does not start as one. */
struct breath breath_begin(const struct voice *voice, struct random random, int64_t now_us);

/* Moves on to the next half-breath and returns true, or else to `until_us`. */
bool breath_advance(struct breath *breath, int64_t until_us, int64_t intensity,
                    struct half_breath *next);
/* Nothing begins before this, unless one of the calls below is made. */
int64_t breath_due_us(const struct breath *breath);

/* Each of these happens at the time that it has been moved on to. */
void breath_set_gait(struct breath *breath, enum gait gait);
void breath_jump(struct breath *breath);
void breath_land(struct breath *breath);
/* This one may be told late. */
void breath_step(struct breath *breath, int64_t at_us, bool right);

#endif
