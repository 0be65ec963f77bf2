/* Synthesises placeholders. Each is a few partials plus band-passed noise, under one envelope. */
#include "apps/mixer/bank.h"

#include <math.h>

enum { PARTIALS = 5, OVERLAPS_PER_SECOND = 10 };

struct recipe {
    float seconds;
    float attack_s, decay_s; /* 0 for a loop */
    float peak;
    float pitch_hz, octaves; /* the pitch and the band are raised by up to `octaves` */
    float stretch;           /* partial n is at pitch * n^stretch */
    float band_hz, sharpness;
    float noise; /* the noise's share of the sound */
};

static const struct recipe recipes[TIMBRE_COUNT] = {
    [TIMBRE_HUM] = {2, 0, 0, 0.25F, 70, 2.5F, 1, 500, 3, 0.1F},
    [TIMBRE_BED] = {7, 0, 0, 0.06F, 40, 1, 1, 110, 0.7F, 1},
    [TIMBRE_CHIME] = {0.7F, 0.004F, 0.14F, 0.5F, 300, 2.5F, 1.37F, 1200, 2, 0.1F},
    [TIMBRE_STEP] = {0.2F, 0.004F, 0.03F, 0.35F, 70, 1.5F, 1.2F, 500, 1.5F, 0.6F},
    [TIMBRE_LANDING] = {0.5F, 0.005F, 0.08F, 0.6F, 45, 0.7F, 1.3F, 300, 1, 0.45F},
    [TIMBRE_SPLASH] = {0.35F, 0.015F, 0.07F, 0.3F, 600, 0.8F, 1.5F, 2600, 1.5F, 0.9F},
    [TIMBRE_CLOTH] = {0.22F, 0.07F, 0.06F, 0.07F, 100, 0.6F, 1, 4000, 1.2F, 1},
    [TIMBRE_INHALE] = {0.2F, 0.12F, 0.4F, 0.1F, 100, 0.5F, 1, 1500, 2.5F, 1},
    [TIMBRE_EXHALE] = {0.25F, 0.04F, 0.15F, 0.12F, 100, 0.5F, 1, 750, 2, 1},
};

/* Returns a random number in [0, 1). */
static float draw(struct random *random) {
    return (float)(random_next(random) >> 40) / (float)(1 << 24);
}

static void scale_to(float *frames, size_t count, float peak) {
    float most = 1e-9F;
    for (size_t i = 0; i < count; i++)
        most = fmaxf(most, fabsf(frames[i]));
    for (size_t i = 0; i < count; i++)
        frames[i] *= peak / most;
}

/* A two-pole band-pass filter. `hz` is a fraction of the sample rate. */
static void pass_band(float *frames, size_t count, float hz, float sharpness) {
    float slope = tanf(MIX_PI * fminf(hz, 0.4F));
    float scale = 1 / (1 + slope * (slope + 1 / sharpness));
    float band_state = 0;
    float low_state = 0;
    for (size_t i = 0; i < count; i++) {
        float band = scale * (band_state + slope * (frames[i] - low_state));
        band_state = 2 * band - band_state;
        low_state += 2 * slope * band;
        frames[i] = band;
    }
}

static void add_partial(float *frames, size_t count, double hz, float gain) {
    /* Rotating a vector is cheaper than a sine for each frame. */
    double turn_x = cos(2 * M_PI * hz);
    double turn_y = sin(2 * M_PI * hz);
    double x = 1;
    double y = 0;
    for (size_t i = 0; i < count; i++) {
        frames[i] += gain * (float)y;
        double next = x * turn_x - y * turn_y;
        y = x * turn_y + y * turn_x;
        x = next;
    }
}

static void shape(const struct recipe *recipe, float *frames, size_t count, float rate) {
    for (size_t i = 0; i < count; i++) {
        float time_s = (float)i / rate;
        float rise = fminf(time_s / recipe->attack_s, 1);
        float fall = fminf(3 * (1 - time_s / recipe->seconds), 1);
        frames[i] *=
            (1 - cosf(MIX_PI * rise)) * (1 - cosf(MIX_PI * fall)) * expf(-time_s / recipe->decay_s);
    }
}

static bool is_breath(enum timbre timbre) {
    return timbre == TIMBRE_INHALE || timbre == TIMBRE_EXHALE;
}

/* Each take of a breath is twice as long as the last. */
unsigned synth_take(enum timbre timbre, int64_t at_us, int64_t lasts_us) {
    if (!is_breath(timbre))
        return timbre == TIMBRE_CHIME ? 0
                                      : (unsigned)(hash_number(0, (uint64_t)at_us) % SYNTH_TAKES);
    unsigned take = 0;
    while (take + 1 < SYNTH_TAKES &&
           (float)lasts_us / 1e6F >= recipes[timbre].seconds * (float)(2U << take))
        take++;
    return take;
}

void synth_make(struct waves *waves, enum timbre timbre, const char *name, size_t number,
                unsigned take, struct wave *wave) {
    struct recipe paced = recipes[timbre];
    const struct recipe *recipe = &paced;
    float slowness = is_breath(timbre) ? (float)(1U << take) : 1;
    paced.seconds *= slowness;
    paced.attack_s *= slowness;
    paced.decay_s *= slowness;
    float rate = (float)waves->rate;
    size_t length = (size_t)(recipe->seconds * rate);
    size_t overlap = recipe->decay_s > 0 ? 0 : (size_t)waves->rate / OVERLAPS_PER_SECOND;
    size_t count = length + overlap;
    float *frames = pool_alloc(waves->pool, count, sizeof *frames);

    struct random colour = random_stream(0, name, "colour");
    struct random hiss = random_stream(take, name, "hiss");
    for (size_t i = 0; i < count; i++)
        frames[i] = 2 * draw(&hiss) - 1;
    /* Steps of the golden ratio keep any number of pitches well apart; random ones might
     * collide. */
    float height = exp2f(recipe->octaves * (float)fmod((double)number * 0.6180339887, 1));
    float band_hz = recipe->band_hz * height;
    for (int pass = 0; pass < 2; pass++)
        pass_band(frames, count, band_hz / rate, recipe->sharpness);
    scale_to(frames, count, recipe->noise);

    /* A whole number of hertz fits a loop of whole seconds. */
    float pitch_hz = roundf(recipe->pitch_hz * height);
    for (int n = 1; n <= PARTIALS && recipe->noise < 1; n++) {
        double hz = (double)(pitch_hz * powf((float)n, recipe->stretch)) / waves->rate;
        float gain = (1 - recipe->noise) * (n == 1 ? 0.6F : 0.6F * draw(&colour) / (float)n);
        if (hz < 0.45)
            add_partial(frames, count, hz, gain);
    }

    if (!overlap)
        shape(recipe, frames, count, rate);
    scale_to(frames, count, recipe->peak);
    wave_append(waves, wave, frames, count);
    pool_free(waves->pool, frames);
    if (overlap)
        wave_close_loop(waves, wave, (int64_t)length, overlap, recipe->noise < 1);
}
