/* A reel: all that a session gave its renderer, to be played again to a renderer alone. */
#pragma once

#include "base/random.h"
#include "render/render.h"

struct reel_tick {
    struct bytes feed;
    int64_t at_us; /* its arrival */
};

struct reel {
    const struct content *content;
    struct reel_tick *ticks; /* one more than `count`, for the arrival of the end */
    int64_t count;
    struct freeze freezes[16];
    size_t freeze_count;
};

/* Simulates the content for at most `most_ticks`. */
struct reel reel_record(const struct content *content, int64_t most_ticks);
void reel_release(struct reel *reel);

/* A renderer that plays a reel. Set `reel` and call deck_start; do not move it after that. */
struct deck {
    const struct reel *reel;
    const struct content *content;
    struct render *render;
    struct bytes shown; /* its records, without the arrivals and freezes, which mark the calls */
    struct bytes records, feedback;
    int64_t submitted;
    size_t frozen;
    struct error error;
};

void deck_start(struct deck *deck);
void deck_release(struct deck *deck);
/* These three return false if the renderer fails. */
/* Submits the ticks before `tick`, and the freezes that begin before that tick does. */
bool deck_give(struct deck *deck, int64_t tick);
/* Gives what has arrived before `until_us`, and no more, and then advances. */
bool deck_play(struct deck *deck, int64_t until_us);
bool deck_finish(struct deck *deck);

/* The caller releases the bytes. */
struct bytes deck_save(struct deck *deck);
/* Replaces the renderer by one restored from `state`, unless that fails. */
enum status deck_restore(struct deck *deck, struct span state);
/* Saves and restores, and requires that the new renderer saves the same bytes. */
void deck_round_trip(struct deck *deck);
void deck_require_same_output(const struct deck *a, const struct deck *b);

/* A short scenario in which a few actors do a bit of everything, through stalls and freezes. Its
 * script depends only on the seed. `rooms` is the level, or NULL for three rooms and four doors. */
const char *reel_random_scenario(uint64_t seed, const char *rooms);
