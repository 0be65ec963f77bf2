/* The analyser turns the cues about one character into its effect state. characters.c keeps one for
 * each character. */
#ifndef TROUPE_AUDIO_ANALYSER_H
#define TROUPE_AUDIO_ANALYSER_H

#include "audio/effect_state.h"

/* A flight or root motion, as its last cue gave it. */
struct timed_motion {
    int64_t start_us, duration_us; /* the duration is 0 while it is frozen */
    int64_t run_mm, rise_mm, arc_mm;
};

struct gait_cycle {
    int64_t speed; /* 0 unless it is walking */
    int64_t since_us;
    int64_t into_nm; /* distance walked since the last step, as of `since_us` */
    enum foot next_foot;
    enum gait gait; /* of the latest walking */
};

/* A playing clip that has marks (a jump or a landing), foley events, an action or an elbow curve.
 */
struct marked_clip {
    const struct clip *clip;
    int64_t op, controller;
    int64_t since_us, offset_us, rate;
    bool loop;
    int64_t jump_us, land_us; /* the clip times of its next marks, or NEVER_US */
    int64_t began_us;
};

/* Initialise with `pool`, `content`, `character` and `words` set, and zeroes elsewhere. */
struct analyser {
    struct pool *pool;
    const struct content *content;
    const struct character *character;
    struct map *words; /* for the director; all analysers share it */

    int64_t op;
    enum motion { MOTION_NONE, MOTION_WALK, MOTION_FLIGHT, MOTION_ROOT, MOTION_CARRIED } motion;
    struct gait_cycle cycle;
    struct timed_motion timed;
    VEC(struct marked_clip) clips; /* in the order that they began */
    VEC(struct reached_event) events;
    struct voice_director director;
    bool airborne, landed;
    struct maybe_int flight_end_us;
    int64_t floor_wet, soaked, soaked_us; /* wetness was `soaked` at `soaked_us`, and then dries */
};

/* Call these two inside pool_run, with times that never decrease. */

/* Applies a cue. Returns false if the cue cannot change the effect state. */
bool analyser_apply_cue(struct analyser *analyser, const struct cue *cue);
/* Brings the effect state up to date. Returns when to call again if no cue comes, or NEVER_US. */
int64_t analyser_write(struct analyser *analyser, int64_t now_us, struct point at,
                       struct effect_state *state);
void analyser_release(struct analyser *analyser);

#endif
