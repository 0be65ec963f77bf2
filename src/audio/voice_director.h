/* What a voice is being told, by steps and by zones, as each morphs from one thing to the next. */
#ifndef TROUPE_AUDIO_VOICE_DIRECTOR_H
#define TROUPE_AUDIO_VOICE_DIRECTOR_H

#include "base/map.h"
#include "record/direction.h"

/* The result at one moment. A word is NULL while nothing directs it. */
struct voice_orders {
    const char *words[VOICE_CLAMP];
    int64_t min, max;
};

/* One aspect's value: a word, or how much of the range of intensity is cut from each end. */
struct voice_value {
    const char *word;
    int64_t floor, headroom;
};

/* All zeroes to begin with. */
struct voice_director {
    struct voice_morph {
        bool told; /* by a step, which zones then give way to */
        const struct direction *zone;
        struct voice_value from, to;
        int64_t start_us, over_us;
    } aspects[VOICE_ASPECTS];
};

/* The direction need not last: its words are kept in `words`, which any directors may share. */
void voice_director_tell(struct voice_director *director, const struct direction *direction,
                         int64_t now_us, struct pool *pool, struct map *words);
/* For each aspect, the direction of the zone that rules it where the actor now is, or NULL. */
void voice_director_locate(struct voice_director *director,
                           const struct direction *const zones[VOICE_ASPECTS], int64_t now_us);

struct voice_orders voice_director_orders(const struct voice_director *director, int64_t now_us);
/* When a morph next ends, or NEVER_US. */
int64_t voice_director_due_us(const struct voice_director *director, int64_t now_us);

#endif
