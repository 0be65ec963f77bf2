/* The voice director keeps the directions that `voice` steps and zones give to one voice, and
 * morphs from each to the next. The analyser has one for each character. */
#ifndef TROUPE_AUDIO_VOICE_DIRECTOR_H
#define TROUPE_AUDIO_VOICE_DIRECTOR_H

#include "base/map.h"
#include "record/op.h"

/* The directions in force at one moment. A word is NULL while nothing directs it. */
struct voice_orders {
    const char *words[VOICE_CLAMP];
    int64_t min, max;
};

/* One aspect's value: a word, or how much of the range of intensity is cut from each end. */
struct voice_value {
    const char *word;
    int64_t floor, headroom;
};

/* Initialise with zeroes. */
struct voice_director {
    struct voice_morph {
        bool told; /* set by a step, which overrides zones */
        const struct direction *zone;
        struct voice_value from, to;
        int64_t start_us, over_us;
    } aspects[VOICE_ASPECTS];
};

/* Applies a step's direction. Its words are copied into `words`, which directors may share. */
void voice_director_tell(struct voice_director *director, const struct direction *direction,
                         int64_t now_us, struct pool *pool, struct map *words);
/* Applies the zones that the actor is in. `zones` has, for each aspect, the direction of the zone
 * that rules it, or NULL. */
void voice_director_locate(struct voice_director *director,
                           const struct direction *const zones[VOICE_ASPECTS], int64_t now_us);

/* Returns the directions in force at a time. */
struct voice_orders voice_director_orders(const struct voice_director *director, int64_t now_us);
/* Returns when a morph next ends, or NEVER_US. */
int64_t voice_director_due_us(const struct voice_director *director, int64_t now_us);

#endif
