/* The analyser: from the cues about one character to its effect state. */
#ifndef TROUPE_AUDIO_ANALYSER_H
#define TROUPE_AUDIO_ANALYSER_H

#include "audio/effect_state.h"

/* A flight, or root motion, as last cued. */
struct glide {
    int64_t start_us, duration_us; /* no duration while it is frozen */
    int64_t run_mm, rise_mm, arc_mm;
};

struct gait_cycle {
    int64_t speed; /* 0 unless it is walking */
    int64_t since_us;
    int64_t into_nm; /* walked since the last step, as of then */
    enum foot next_foot;
    enum gait gait; /* as it last walked */
};

struct marked_clip {
    const struct clip *clip;
    int64_t op, controller;
    int64_t since_us, offset_us, rate;
    bool loop;
    int64_t jump_us, land_us; /* the clip times of its next marks, or NEVER_US */
    int64_t began_us;
};

/* Set the first four, and zero the rest. */
struct analyser {
    struct pool *pool;
    const struct content *content;
    const struct character *character;
    struct map *words; /* for the director; all analysers share it */

    int64_t op;
    enum motion { MOTION_NONE, MOTION_WALK, MOTION_FLIGHT, MOTION_ROOT, MOTION_CARRIED } motion;
    struct gait_cycle cycle;
    struct glide glide;
    VEC(struct marked_clip) clips; /* as begun */
    VEC(struct reached_event) events;
    struct voice_director director;
    bool airborne, landed;
    struct maybe_int flight_end_us;
    int64_t floor_wet, soaked, soaked_us; /* it has been drying from `soaked` since then */
};

/* Both are for use inside pool_run, with times that never fall. */

/* False if the cue cannot change the state. */
bool analyser_obey(struct analyser *analyser, const struct cue *cue);
/* Brings the state up to date. Returns when it next should, if no cue comes, or NEVER_US. */
int64_t analyser_write(struct analyser *analyser, int64_t now_us, struct point at,
                       struct effect_state *state);
void analyser_release(struct analyser *analyser);

#endif
