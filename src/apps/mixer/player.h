/* Turns the listener's audio cues into voices on the bus. Call inside pool_run. */
#ifndef TROUPE_APPS_MIXER_PLAYER_H
#define TROUPE_APPS_MIXER_PLAYER_H

#include "apps/mixer/bank.h"
#include "apps/mixer/bus.h"
#include "base/fixed.h"

/* Initialise `bank` and `bus`; the other members start as zero. */
struct cue_player {
    struct bank *bank;
    struct bus *bus;
    struct map solo, mute; /* sets of names */
    struct map loops;      /* by source name; the bed's is "" */
    int64_t played;
    struct arena scratch; /* holds one decoded cue */
};

/* Reads the names to solo and mute. Fails on a name that is not in the scenario. */
void player_start(struct cue_player *player);
/* Plays the records that one call of audio_follow wrote. */
void player_play(struct cue_player *player, struct span records);

static inline int64_t mix_frame_at(int64_t time_us, int rate) {
    return fixed_scale(time_us, rate, SECOND_US);
}

#endif
