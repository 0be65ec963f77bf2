/* The audio cues stored in a recording. The mix of an older recording plays these, because this
 * release's acoustics might hear something else: for example, an entity may stand in what is now
 * solid. */
#ifndef TROUPE_APPS_MIXER_RECORDED_H
#define TROUPE_APPS_MIXER_RECORDED_H

#include "log/log.h"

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

#endif
