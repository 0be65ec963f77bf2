/* Keyed random streams, one for each entity and purpose. A draw is a hash of the key and a counter,
 * so drawing from one stream never affects another, and the counter is a stream's only state. */
#pragma once

#include "base/hash.h"

struct random {
    uint64_t key, draws;
};

static inline struct random random_stream(uint64_t seed, const char *entity, const char *purpose) {
    return (struct random){.key = hash_text(hash_text(hash_number(0, seed), entity), purpose)};
}

static inline uint64_t random_next(struct random *random) {
    return hash_number(random->key, random->draws++);
}

/* Returns a number in [0, bound). The modulo bias, at most bound / 2^64, is negligible. */
static inline uint64_t random_below(struct random *random, uint64_t bound) {
    return random_next(random) % bound;
}

/* Returns a number in [low, high]. */
static inline int64_t random_between(struct random *random, int64_t low, int64_t high) {
    return low + (int64_t)random_below(random, (uint64_t)(high - low) + 1);
}
