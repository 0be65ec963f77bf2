/* The timing of a voice's breaths: free, held through a jump, or in rhythm with the feet. The voice
 * component (voice.c) uses it.
 *
 * A breath is one turn of a phase oscillator, and begins with the inhale. Only a jump or a landing
 * sets the phase. Everything else changes the frequency. state.inl declares `struct breath`. */
#pragma once

#include "audio/state.h"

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
