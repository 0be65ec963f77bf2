/* The timing of a voice's breaths: free, held through a jump, or in rhythm with the feet. The voice
 * component (voice.c) uses it.
 *
 * A breath is one turn of a phase oscillator, and begins with the inhale. Only a jump or a landing
 * sets the phase. Everything else changes the frequency. */
#pragma once

#include "base/random.h"
#include "content/character.h"

/* One turn of the phase. Frequencies are in microhertz, so phase += frequency each microsecond. */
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
    int64_t spacing_us; /* between the last two inhales, or 0 */
    int64_t held_us;    /* when a held breath is released, or 0 */
    bool snatching, rhythmic;
    struct feet {
        int64_t frequency; /* of one breath's worth of steps, smoothed; 0 until measured */
        int64_t step_us;   /* the last step; below 0 if none counts */
        int64_t place;     /* that step's number within a breath; even for the right foot */
    } feet;
};

struct half_breath {
    enum breath_half half;
    int64_t at_us, expected_us;
    bool rhythmic;
};

/* Returns a new breath. Its first inhale comes at a random time within one breath, so that a crowd
 * does not breathe in unison. */
struct breath breath_begin(const struct voice *voice, struct random random, int64_t now_us);

/* Advances to the next half-breath and returns true, or else to `until_us` and returns false. */
bool breath_advance(struct breath *breath, int64_t until_us, int64_t intensity,
                    struct half_breath *next);
/* Returns a time before which no half-breath begins, unless one of the functions below is called.
 */
int64_t breath_due_us(const struct breath *breath);

/* Each of these takes effect at the time to which the breath has been advanced. */
void breath_set_gait(struct breath *breath, enum gait gait);
void breath_jump(struct breath *breath);
void breath_land(struct breath *breath);
/* Reports a footstep, whose time may be earlier than the breath's. */
void breath_step(struct breath *breath, int64_t at_us, bool right);
