/* The settings that `tune` steps have made, for all sounds, one sound or one source. The soundscape
 * keeps them. The setting of the latest operation wins, in whatever order the renderer showed the
 * operations. */
#ifndef TROUPE_AUDIO_TUNE_SETTINGS_H
#define TROUPE_AUDIO_TUNE_SETTINGS_H

#include "content/content.h"

enum setting_key {
    SETTING_ON,
    SETTING_MIN,
    SETTING_MAX,
    SETTING_FALLOFF,
    SETTING_VOLUME,
    SETTING_COUNT
};

/* All zeroes has nothing set. */
struct tune_settings {
    struct tune_setting {
        int64_t op, value;
    } items[SETTING_COUNT];
};

/* A sound's values with the settings applied. */
struct tuned {
    bool on;
    struct spread spread;
    int64_t volume;
};

/* Stores what operation `op` sets, except where a later operation has set it already. */
void tune_settings_apply(struct tune_settings *settings, const struct tuning *tuning, int64_t op);
/* Copies those of `other`'s settings that are later. */
void tune_settings_merge(struct tune_settings *settings, const struct tune_settings *other);
/* Returns the settings, with the sound's own values where nothing is set. */
struct tuned tune_settings_read(const struct tune_settings *settings, const struct sound *sound);

#endif
