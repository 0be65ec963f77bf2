/* What a scenario's listener hears. It reads the renderer's cues, and feeds nothing back.
 *
 * It steps at the tick rate, so what it writes depends on the cues alone: not on frames, nor on how
 * the cues are handed over. */
#ifndef TROUPE_AUDIO_AUDIO_H
#define TROUPE_AUDIO_AUDIO_H

#include "acoustics/hearing.h"
#include "content/content.h"

struct audio;

/* The content must outlive it. It serves one thread at a time. */
enum status audio_create(const struct content *content, uint64_t seed, struct sector_source sectors,
                         struct audio **audio, struct error *error);
void audio_destroy(struct audio *audio);
/* From now on a step or a landing that no matrix has a cell for plays FOOTSTEP_SOUND. */
void audio_name_footfalls(struct audio *audio);

/* Takes the next of the renderer's records, after which no cue is earlier than `shown_us`, which is
 * NEVER_US with the last. Then appends its own records to `out`, which may be where those lie. A
 * failure is final. */
enum status audio_follow(struct audio *audio, struct span records, int64_t shown_us,
                         struct bytes *out, struct error *error);

#endif
