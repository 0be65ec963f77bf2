/* Audio: works out what the scenario's listener hears, and what characters play. It reads the
 * renderer's cues and writes audio and character cues; it changes nothing in the simulation or
 * renderer. The recorder, the audio thread and the mixer use it.
 *
 * Audio steps at the tick rate, so its output depends only on the cues, and not on frames or on how
 * the cues are batched. */
#pragma once

#include "acoustics/hearing.h"
#include "content/content.h"

struct audio;

/* Creates the audio for a session. `content` must outlive it. One thread at a time may use it. */
enum status audio_create(const struct content *content, uint64_t seed, struct sector_source sectors,
                         struct audio **audio, struct error *error);
void audio_destroy(struct audio *audio);
/* Makes a step or landing play FOOTSTEP_SOUND when no foley matrix has a cell for it. */
void audio_name_footfalls(struct audio *audio);

/* Applies the renderer's next records, and then appends audio's own records to `out`. `records` may
 * point into `out`. `shown_us` promises that no later cue is earlier than that time; pass NEVER_US
 * with the last records. After a failure, only audio_destroy may be called. */
enum status audio_follow(struct audio *audio, struct span records, int64_t shown_us,
                         struct bytes *out, struct error *error);
