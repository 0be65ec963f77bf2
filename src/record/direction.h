/* What a step, a rule or a zone tells a voice. */
#ifndef TROUPE_RECORD_DIRECTION_H
#define TROUPE_RECORD_DIRECTION_H

#include "base/text.h"
#include "record/type.h"

/* As a word of a direction, it takes back what was said before. */
#define DIRECTION_CLEAR "none"
/* Neither "passive" nor "active". */
#define DIRECTION_DISENGAGED "no"

/* What can be directed. All but the last are words. */
enum voice_aspect { VOICE_ACTION, VOICE_EMOTION, VOICE_ENGAGED, VOICE_CLAMP, VOICE_ASPECTS };

/* An aspect that is at its default is left as it was. */
struct direction {
    const char *words[VOICE_CLAMP];
    struct maybe_int min, max; /* of intensity, in thousandths; both or neither */
    bool unclamps;
    int64_t over_us;
};

extern const struct type type_direction;

static inline bool direction_clears(const struct direction *direction, enum voice_aspect aspect) {
    return aspect == VOICE_CLAMP ? direction->unclamps
                                 : text_equal(direction->words[aspect], DIRECTION_CLEAR);
}

static inline bool direction_has(const struct direction *direction, enum voice_aspect aspect) {
    return aspect == VOICE_CLAMP ? direction->unclamps || direction->min.set
                                 : direction->words[aspect] != NULL;
}

#endif
