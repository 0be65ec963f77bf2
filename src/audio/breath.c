/* The breath's phase oscillator, and steering it towards the rhythm of the feet. */
#include "audio/breath.h"

enum { STEER_US = 10000 }; /* the frequency is steered on this grid, whatever the tick rate */

static int64_t frequency_of(int64_t period_us) {
    return fixed_clamp(BREATH_TURN / fixed_max(period_us, 1), BREATH_LEAST_FREQUENCY,
                       BREATH_MOST_FREQUENCY);
}

static int64_t exhale_phase(const struct breath *breath) {
    return breath->voice->inhale_share * (BREATH_TURN / FIXED_ONE);
}

static int64_t half_left_us(const struct breath *breath) {
    int64_t end = breath->half == BREATH_INHALE ? exhale_phase(breath) : BREATH_TURN;
    return breath->snatching
               ? fixed_max(0, breath->inhaled_us + breath->voice->snatch_us - breath->now_us)
               : fixed_max(0, fixed_div_ceil(end - breath->phase, breath->frequency));
}

static void draw_rest(struct breath *breath) {
    breath->rest_us =
        random_between(&breath->random, breath->voice->shortest_us, breath->voice->longest_us);
}

/* Intensity raises the frequency linearly, and keeps each breath's relative unevenness. */
static int64_t free_frequency(const struct breath *breath, int64_t intensity) {
    const struct voice *voice = breath->voice;
    int64_t rest = frequency_of(breath->rest_us);
    int64_t most =
        fixed_scale(rest, (voice->shortest_us + voice->longest_us) / 2, voice->quickest_us);
    return fixed_min(rest + fixed_scale(most - rest, intensity, FIXED_ONE), BREATH_MOST_FREQUENCY);
}

struct breath breath_begin(const struct voice *voice, struct random random, int64_t now_us) {
    struct breath breath = {.voice = voice,
                            .random = random,
                            .now_us = now_us,
                            .half = BREATH_EXHALE,
                            .begun = true,
                            .inhaled_us = -1,
                            .feet.step_us = -1};
    draw_rest(&breath);
    breath.frequency = frequency_of(breath.rest_us);
    breath.phase = random_between(&breath.random, exhale_phase(&breath), BREATH_TURN - 1);
    return breath;
}

static bool is_steered(const struct breath *breath) {
    return breath->rhythmic && breath->feet.step_us >= 0 && !breath->held_us;
}

static void steer(struct breath *breath) {
    const struct rhythm *rhythm = &breath->voice->rhythm;
    const struct feet *feet = &breath->feet;
    int64_t since_us = fixed_min(breath->now_us - feet->step_us, 3600 * SECOND_US);
    int64_t wanted = feet->place * BREATH_TURN / rhythm->steps + since_us * feet->frequency;
    int64_t behind = wanted - breath->phase;
    behind -= fixed_div_floor(behind + BREATH_TURN / 2, BREATH_TURN) * BREATH_TURN;
    int64_t gap = feet->frequency + fixed_scale(behind, rhythm->gain, FIXED_ONE * SECOND_US) -
                  breath->frequency;
    int64_t rate = gap > 0 ? rhythm->up : rhythm->down;
    breath->frequency =
        fixed_clamp(breath->frequency + fixed_scale(gap, rate * STEER_US, FIXED_ONE * SECOND_US),
                    BREATH_LEAST_FREQUENCY, BREATH_MOST_FREQUENCY);
}

static bool is_full(const struct breath *breath) {
    return breath->held_us && !half_left_us(breath);
}

static void start_exhale(struct breath *breath) {
    breath->half = BREATH_EXHALE;
    breath->phase = exhale_phase(breath);
    breath->begun = breath->snatching = false;
    breath->held_us = 0;
    breath->inhaled_us = -1; /* a held breath says nothing about the pace */
}

static void turn_over(struct breath *breath) {
    breath->begun = false;
    if (breath->half == BREATH_INHALE) {
        breath->half = BREATH_EXHALE;
        return;
    }
    breath->half = BREATH_INHALE;
    breath->phase -= BREATH_TURN;
    breath->spacing_us = breath->inhaled_us < 0 ? 0 : breath->now_us - breath->inhaled_us;
    breath->inhaled_us = breath->now_us;
    draw_rest(breath);
}

int64_t breath_due_us(const struct breath *breath) {
    if (!breath->begun)
        return breath->now_us;
    if (is_full(breath))
        return fixed_max(breath->held_us, breath->now_us);
    int64_t end_us = breath->now_us + half_left_us(breath);
    return is_steered(breath) ? fixed_min(end_us, (breath->now_us / STEER_US + 1) * STEER_US)
                              : end_us;
}

bool breath_advance(struct breath *breath, int64_t until_us, int64_t intensity,
                    struct half_breath *next) {
    while (breath->begun) {
        if (breath->now_us >= until_us)
            return false;
        int64_t to_us = fixed_min(breath_due_us(breath), until_us);
        if (!is_full(breath) && !breath->snatching)
            breath->phase += (to_us - breath->now_us) * breath->frequency;
        bool moved = to_us > breath->now_us;
        breath->now_us = to_us;
        if (moved && is_steered(breath) && to_us % STEER_US == 0)
            steer(breath);
        if (is_full(breath) && to_us >= breath->held_us)
            start_exhale(breath);
        else if (!breath->held_us && !half_left_us(breath))
            turn_over(breath);
    }
    breath->begun = true;
    if (!breath->rhythmic)
        breath->frequency = free_frequency(breath, intensity);
    *next = (struct half_breath){(enum breath_half)breath->half, breath->now_us,
                                 half_left_us(breath), breath->rhythmic};
    return true;
}

void breath_set_gait(struct breath *breath, enum gait gait) {
    if (gait == GAIT_IDLE && !breath->held_us)
        breath->feet = (struct feet){.step_us = -1};
    bool rhythmic = gait >= breath->voice->rhythm.from && breath->feet.frequency;
    if (rhythmic && !breath->rhythmic && breath->spacing_us)
        breath->frequency = frequency_of(breath->spacing_us);
    breath->rhythmic = rhythmic;
}

void breath_jump(struct breath *breath) {
    breath->held_us = breath->now_us + breath->voice->hold_us;
    breath->feet.step_us = -1; /* time in the air does not count as a step's */
    if (breath->half == BREATH_INHALE)
        return;
    breath->half = BREATH_INHALE;
    breath->begun = false;
    breath->snatching = true;
    breath->inhaled_us = breath->now_us;
}

void breath_land(struct breath *breath) {
    breath->feet.step_us = -1;
    start_exhale(breath);
}

void breath_step(struct breath *breath, int64_t at_us, bool right) {
    const struct rhythm *rhythm = &breath->voice->rhythm;
    struct feet *feet = &breath->feet;
    if (feet->step_us >= 0 && at_us > feet->step_us) {
        int64_t measured = frequency_of((at_us - feet->step_us) * rhythm->steps);
        int64_t kept = feet->frequency ? rhythm->smoothing : 0;
        feet->frequency = measured + fixed_scale(feet->frequency - measured, kept, FIXED_ONE);
    }
    feet->step_us = at_us;
    feet->place += (feet->place % 2 == 0) == right ? 2 : 1;
    feet->place %= rhythm->steps;
}
