/* Settings that remember which operation made them. */
#include "audio/dials.h"

void dials_turn(struct dials *dials, const struct tuning *tuning, int64_t op) {
    const struct maybe_int given[DIAL_COUNT] = {
        [DIAL_ON] = tuning->on,
        [DIAL_MIN] = tuning->min_mm,
        [DIAL_MAX] = tuning->max_mm,
        [DIAL_FALLOFF] = {tuning->falloff != FALLOFF_NONE, tuning->falloff},
        [DIAL_VOLUME] = tuning->volume,
    };
    for (size_t i = 0; i < DIAL_COUNT; i++)
        if (given[i].set && op >= dials->settings[i].op)
            dials->settings[i] = (struct setting){op, given[i].value};
}

void dials_merge(struct dials *dials, const struct dials *other) {
    for (size_t i = 0; i < DIAL_COUNT; i++)
        if (other->settings[i].op > dials->settings[i].op)
            dials->settings[i] = other->settings[i];
}

static int64_t value_or(const struct dials *dials, enum dial dial, int64_t otherwise) {
    return dials->settings[dial].op ? dials->settings[dial].value : otherwise;
}

struct tuned dials_read(const struct dials *dials, const struct sound *sound) {
    struct spread spread = {value_or(dials, DIAL_MIN, sound->spread.min_mm),
                            value_or(dials, DIAL_MAX, sound->spread.max_mm),
                            value_or(dials, DIAL_FALLOFF, sound->spread.falloff)};
    /* A radius that has passed the other takes it along. */
    if (spread.min_mm > spread.max_mm)
        spread.min_mm = spread.max_mm = dials->settings[DIAL_MIN].op > dials->settings[DIAL_MAX].op
                                            ? spread.min_mm
                                            : spread.max_mm;
    return (struct tuned){value_or(dials, DIAL_ON, true) != 0, spread,
                          value_or(dials, DIAL_VOLUME, sound->volume)};
}
