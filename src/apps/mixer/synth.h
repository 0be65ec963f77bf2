/* Placeholders, for sounds that have no sample. */
#ifndef TROUPE_APPS_MIXER_SYNTH_H
#define TROUPE_APPS_MIXER_SYNTH_H

#include "apps/mixer/wave.h"

/* What a sound is played as. The first two are loops. */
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

/* Takes differ in their noise, so that steps do not repeat; a breath's differ in length too. */
unsigned synth_take(enum timbre timbre, int64_t at_us, int64_t lasts_us);
/* Inside pool_run. The name decides its colour, and its number among the sounds its pitch. */
void synth_make(struct waves *waves, enum timbre timbre, const char *name, size_t number,
                unsigned take, struct wave *wave);

#endif
