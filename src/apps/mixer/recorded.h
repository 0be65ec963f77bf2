/* The audio cues that a recording holds. A mix of an older recording plays these, since this
 * release's acoustics might hear something else: its cast may stand in what is now solid. */
#ifndef TROUPE_APPS_MIXER_RECORDED_H
#define TROUPE_APPS_MIXER_RECORDED_H

#include "log/log.h"

/* All zeroes is empty. */
struct recorded_audio {
    struct bytes records; /* audio and character cues, in the log's order */
    size_t taken;         /* bytes of those */
    bool has_listener;    /* any of them is an audio cue */
};

/* Reads as far as the log is whole, and puts the reader back to the first tick. */
enum status recorded_audio_load(struct recorded_audio *audio, struct log_reader *reader,
                                struct error *error);
/* Takes the next records that are before that time. */
enum status recorded_audio_take(struct recorded_audio *audio, int64_t before_us,
                                struct arena *scratch, struct span *records, struct error *error);

#endif
