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

/* ---- Snapshots. These may be called between any two other calls, until the last records. */

/* Returns the latest `shown_us` or cue's time so far. Compare it with a restored session's own. */
int64_t audio_time_us(const struct audio *audio);
/* Appends audio's whole state. The bytes do not depend on how the records were batched. */
enum status audio_save(struct audio *audio, struct bytes *state, struct error *error);
/* Creates audio that goes on exactly as the saved one would. The state may come from any release so
 * far. If it is inconsistent, the status is STATUS_DAMAGED. */
enum status audio_restore(const struct content *content, uint64_t seed,
                          struct sector_source sectors, struct span state, struct audio **audio,
                          struct error *error);
/* Creates audio for a session in progress that had none. `scene` is a scene record and its recaps.
 */
enum status audio_join(const struct content *content, uint64_t seed, struct sector_source sectors,
                       struct span scene, struct audio **audio, struct error *error);
/* Appends, as RECORD_AUDIO_RECAP, the cues that a game needs in order to sound as it does now: the
 * last `space` cue, and the last `ambience` cue of each loop that is heard. */
enum status audio_recap(struct audio *audio, struct bytes *out, struct error *error);
/* Changes to new content at the time of the last audio_follow, matching by name, and appends the
 * cues that follow from the change. The old content may then be freed. Later cues may still name
 * things that only the old content had. */
enum status audio_reload(struct audio *audio, const struct content *content, struct bytes *out,
                         struct error *error);
