/* Settings that remember which operation made them. */
#include "audio/tune_settings.h"

void tune_settings_apply(struct tune_settings *settings, const struct tuning *tuning, int64_t op) {
    const struct maybe_int given[SETTING_COUNT] = {
        [SETTING_ON] = tuning->on,
        [SETTING_MIN] = tuning->min_mm,
        [SETTING_MAX] = tuning->max_mm,
        [SETTING_FALLOFF] = {tuning->falloff != FALLOFF_NONE, tuning->falloff},
        [SETTING_VOLUME] = tuning->volume,
    };
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (given[i].set && op >= settings->items[i].op)
            settings->items[i] = (struct tune_setting){op, given[i].value};
}

void tune_settings_merge(struct tune_settings *settings, const struct tune_settings *other) {
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (other->items[i].op > settings->items[i].op)
            settings->items[i] = other->items[i];
}

static int64_t value_or(const struct tune_settings *settings, enum setting_key key,
                        int64_t otherwise) {
    return settings->items[key].op ? settings->items[key].value : otherwise;
}

struct tuned tune_settings_read(const struct tune_settings *settings, const struct sound *sound) {
    struct spread spread = {value_or(settings, SETTING_MIN, sound->spread.min_mm),
                            value_or(settings, SETTING_MAX, sound->spread.max_mm),
                            value_or(settings, SETTING_FALLOFF, sound->spread.falloff)};
    /* If the radii have crossed, both take the value that was set later. */
    if (spread.min_mm > spread.max_mm)
        spread.min_mm = spread.max_mm =
            settings->items[SETTING_MIN].op > settings->items[SETTING_MAX].op ? spread.min_mm
                                                                              : spread.max_mm;
    return (struct tuned){value_or(settings, SETTING_ON, true) != 0, spread,
                          value_or(settings, SETTING_VOLUME, sound->volume)};
}
