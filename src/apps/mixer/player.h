/* Turns the listener's audio cues into voices on the bus. Call inside pool_run. */
#pragma once

#include "apps/mixer/bank.h"
#include "apps/mixer/bus.h"
#include "apps/mixer/history.h"

/* Initialise `bank` and `bus`; the other members start as zero. */
struct cue_player {
    struct bank *bank;
    struct bus *bus;
    struct map solo, mute; /* sets of names */
    struct map loops;      /* by source name; the bed's is "" */
    struct list playing;   /* the same loops */
    int64_t played;
    struct arena scratch; /* holds one decoded cue */
};

/* Reads the names to solo and mute. Fails on a name that is in neither the scenario nor the
 * history. */
void player_start(struct cue_player *player, struct mix_history *history);
/* Crossfades each loop whose sample has changed in the bank. */
void player_change_samples(struct cue_player *player);
/* Plays the records that one call of audio_follow, audio_recap or audio_reload wrote. */
void player_play(struct cue_player *player, struct span records);

static inline int64_t mix_frame_at(int64_t time_us, int rate) {
    return fixed_scale(time_us, rate, SECOND_US);
}

/* ---- The audio cues stored in a recording. The mix of an older recording plays these, because
 * this release's acoustics might hear something else: for example, an entity may stand in what is
 * now solid. */

/* Starts as zero. */
struct recorded_audio {
    struct bytes records; /* audio and character cues, in the log's order */
    size_t taken;         /* the bytes of `records` already handed out */
    bool has_listener;    /* whether there is any audio cue */
};

/* Loads the cues up to the end of the log or its first damage, and rewinds the reader. */
enum status recorded_audio_load(struct recorded_audio *audio, struct log_reader *reader,
                                struct error *error);
/* Hands out the next records whose times are before `before_us`. */
enum status recorded_audio_take(struct recorded_audio *audio, int64_t before_us,
                                struct arena *scratch, struct span *records, struct error *error);
