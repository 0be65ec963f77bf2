/* What `tune` has set, for every sound, one sound or one source. Of several settings, that of the
 * latest operation is in force, in whatever order the renderer came to show them. */
#ifndef TROUPE_AUDIO_DIALS_H
#define TROUPE_AUDIO_DIALS_H

#include "content/content.h"

enum dial { DIAL_ON, DIAL_MIN, DIAL_MAX, DIAL_FALLOFF, DIAL_VOLUME, DIAL_COUNT };

/* All zeroes has nothing set. */
struct dials {
    struct setting {
        int64_t op, value;
    } settings[DIAL_COUNT];
};

struct tuned {
    bool on;
    struct spread spread;
    int64_t volume;
};

void dials_turn(struct dials *dials, const struct tuning *tuning, int64_t op);
/* Takes those of the other's settings that are later. */
void dials_merge(struct dials *dials, const struct dials *other);
struct tuned dials_read(const struct dials *dials, const struct sound *sound);

#endif
