/* Turning the listener's cues into what plays on the desk. All of it runs inside pool_run. */
#ifndef TROUPE_APPS_MIXER_CUES_H
#define TROUPE_APPS_MIXER_CUES_H

#include "apps/mixer/bank.h"
#include "apps/mixer/bus.h"
#include "base/fixed.h"

/* Set the first two, and zero the rest. */
struct player {
    struct bank *bank;
    struct bus *bus;
    struct map solo, mute; /* sets of names */
    struct map loops;      /* by source, with the bed as "" */
    int64_t played;
    struct arena scratch; /* one cue */
};

/* Reads the names to solo and mute, and fails on one that the scenario lacks. */
void player_start(struct player *player);
/* Takes what one call of audio_follow wrote. */
void player_obey(struct player *player, struct span records);

static inline int64_t mix_frame_at(int64_t time_us, int rate) {
    return fixed_scale(time_us, rate, SECOND_US);
}

#endif
