/* The space around the listener, felt by rays in every direction from level to straight up.
 *
 * A sweep takes a step for each pitch, all from where the ears were as it began. */
#ifndef TROUPE_AUDIO_HEDGEHOG_H
#define TROUPE_AUDIO_HEDGEHOG_H

#include "record/audio_cue.h"
#include "world/world.h"

enum { HEDGEHOG_DIRECTIONS = 36, HEDGEHOG_PITCHES = 7, HEDGEHOG_REACH_MM = 50000 };

/* All zeroes is one that has felt nothing. */
struct hedgehog {
    bool current; /* clear it when the world changes */
    struct point ear;
    size_t pitch; /* the next; 0 between sweeps */
    /* A ray that meets nothing counts as the reach. */
    struct ring {
        int64_t total_mm, nearest_mm, nearest_direction;
    } rings[HEDGEHOG_PITCHES];
    struct audio_cue reported;
};

/* What decides a tail. A ray that meets nothing counts as the reach. */
struct space {
    int64_t horizontal_mm, elevated_mm, ceiling_mm, outdoorness;
};

/* A whole sweep at once. It leaves `outdoorness` at 0. */
struct space hedgehog_feel(const struct world *world, struct point ear);
/* Likewise, from the sweep just ended. */
struct space hedgehog_space(const struct hedgehog *hedgehog);
enum reverb_tail hedgehog_tail(struct space space);

/* True if this step ends a sweep. None begins while nothing has changed, or inside a wall. */
bool hedgehog_step(struct hedgehog *hedgehog, const struct world *world, struct point ear);
/* Makes a space cue of the sweep just ended. False if it is much like the last one reported. */
bool hedgehog_report(struct hedgehog *hedgehog, struct space space, enum reverb_tail tail,
                     struct audio_cue *cue);

#endif
