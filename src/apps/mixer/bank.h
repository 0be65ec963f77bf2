/* The wave for each sound, made when it is first heard. All of it runs inside pool_run. */
#ifndef TROUPE_APPS_MIXER_BANK_H
#define TROUPE_APPS_MIXER_BANK_H

#include "apps/mixer/mix.h"
#include "apps/mixer/sample.h"
#include "apps/mixer/synth.h"

/* Set the first four, and zero the rest. */
struct bank {
    const struct mix_def *def;
    const struct content *content;
    struct waves waves;
    int64_t most_frames;
    struct map by_name;
    size_t samples, stand_ins;
};

/* Warns of each sample that does not open, whether or not it will be heard. */
void bank_check(struct bank *bank);
/* The name need not be a sound's, and must outlast the bank. Placeholders differ by `take`. */
const struct wave *bank_wave(struct bank *bank, const char *name, enum timbre timbre,
                             enum side side, unsigned take);

#endif
