/* The sound bank: gives the wave for each sound, from its sample file or else from the synthesiser.
 * A wave is made when it is first heard. Call inside pool_run. */
#pragma once

#include "apps/mixer/mix.h"
#include "apps/mixer/wave.h"

/* ---- Samples: files of any format, rate and number of channels (sample.c). */

/* Which channels are averaged: all, the even ones or the odd ones. */
enum sample_side { SIDE_BOTH, SIDE_LEFT, SIDE_RIGHT };

struct sample_def {
    const char *path;
    enum sample_side side;
    bool loop;
    int64_t most_frames; /* stop loading here, since no more could be heard */
};

/* Checks that a file can be opened as audio. The error's message is "PATH: reason". */
enum status sample_check(const char *path, struct error *error);
/* Loads a sample into a wave. Returns an error if the file is bad, and the wave must then not be
 * used. */
enum status sample_load(struct waves *waves, const struct sample_def *def, struct wave *wave,
                        struct error *error);

/* ---- Synthesised placeholders, for sounds that have no sample (synth.c). */

/* The kind of placeholder. The first two are loops. */
enum timbre {
    TIMBRE_HUM,
    TIMBRE_BED,
    TIMBRE_CHIME,
    TIMBRE_STEP,
    TIMBRE_LANDING,
    TIMBRE_SPLASH,
    TIMBRE_CLOTH,
    TIMBRE_INHALE,
    TIMBRE_EXHALE,
    TIMBRE_COUNT,
};

enum { SYNTH_TAKES = 4 };

/* Picks a variation ("take"). Takes differ in their noise, so that footsteps do not repeat. A
 * breath's takes also differ in length. */
unsigned synth_take(enum timbre timbre, int64_t at_us, int64_t lasts_us);
/* Synthesises a wave. The sound's name decides its harmonics, and its number its pitch. */
void synth_make(struct waves *waves, enum timbre timbre, const char *name, size_t number,
                unsigned take, struct wave *wave);

/* Initialise `def`, `content`, `scenario`, `waves` and `most_frames`; the other members start as
 * zero. */
struct bank {
    const struct mix_def *def;
    const struct content *content;
    const char *scenario; /* the path of `content` as it was given, or NULL */
    struct waves waves;
    int64_t most_frames;
    struct map by_name;
    size_t samples, stand_ins;
};

/* Warns of each sample that cannot be opened, whether or not it will be heard. Call it again after
 * `content` and `scenario` have changed. */
void bank_check(struct bank *bank);
/* Returns a sound's wave. The name need not be in the scenario. `take`
 * selects a variation of a placeholder. */
const struct wave *bank_wave(struct bank *bank, const char *name, enum timbre timbre,
                             enum sample_side side, unsigned take);
