/* The space probe measures the space around the listener with rays in every direction, from
 * horizontal to straight up. `space` cues and rooms' reverb come from it.
 *
 * A sweep takes one step for each pitch. All its rays start where the ears were when it began. */
#ifndef TROUPE_AUDIO_SPACE_PROBE_H
#define TROUPE_AUDIO_SPACE_PROBE_H

#include "record/audio_cue.h"
#include "world/world.h"

enum { SPACE_PROBE_DIRECTIONS = 36, SPACE_PROBE_PITCHES = 7, SPACE_PROBE_REACH_MM = 50000 };

/* All zeroes is a probe that has measured nothing. */
struct space_probe {
    bool current; /* clear it when the world changes */
    struct point ear;
    size_t pitch; /* the next to cast; 0 between sweeps */
    /* One for each pitch. A ray that hits nothing counts as SPACE_PROBE_REACH_MM. */
    struct probe_ring {
        int64_t total_mm, nearest_mm, nearest_direction;
    } rings[SPACE_PROBE_PITCHES];
    struct audio_cue reported;
};

/* The measures that decide a reverb tail. A ray that hits nothing counts as SPACE_PROBE_REACH_MM.
 */
struct space_measures {
    int64_t horizontal_mm, elevated_mm, ceiling_mm, outdoorness;
};

/* Returns the measures of a whole sweep, cast at once. `outdoorness` is left at 0. */
struct space_measures space_probe_sweep(const struct world *world, struct point ear);
/* Returns the measures of the sweep that has just ended. `outdoorness` is left at 0. */
struct space_measures space_probe_space(const struct space_probe *probe);
/* Returns the reverb tail that suits a space. */
enum reverb_tail space_probe_tail(struct space_measures space);

/* Casts the rays of one pitch, and returns true if that ends a sweep. No sweep begins while nothing
 * has changed, or while the ears are inside a wall. */
bool space_probe_step(struct space_probe *probe, const struct world *world, struct point ear);
/* Fills in a `space` cue from the sweep that has just ended. Returns false if the cue differs too
 * little from the last one reported. */
bool space_probe_report(struct space_probe *probe, struct space_measures space,
                        enum reverb_tail tail, struct audio_cue *cue);

#endif
