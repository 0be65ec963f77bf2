/* For the tests of snapshots and reloads: audio that follows a session's cues at its own pace. */
#pragma once

#include "audio/audio.h"
#include "content/fixture.h"

/* In this scenario every member of audio's state leaves its default. */
extern const char noisy_scenario[];

/* Runs a session for at most `most_us`, and returns its cue records. */
struct bytes follower_cues(const struct content *content, int64_t most_us);

struct follower {
    const struct content *content;
    struct audio *audio;
    struct span cues; /* those still to come */
    struct bytes out;
};

struct follower follower_start(const struct content *content, const struct bytes *cues);
void follower_release(struct follower *follower);

/* Returns the time of the next cue, or NEVER_US. */
int64_t follower_next_us(const struct follower *follower);
/* Gives the audio the next cue alone. */
void follower_take_cue(struct follower *follower);
/* Gives it all the cues before a time, in one call. */
void follower_run_until(struct follower *follower, int64_t time_us);

/* The caller releases the result. */
struct bytes follower_save(const struct follower *follower);
/* Replaces the audio with one restored from its snapshot, which must save the same bytes. */
void follower_restore(struct follower *follower);
void follower_reload(struct follower *follower, const struct content *content);

/* Lists the loops that a game hears after these records, as "source sound level/volume; ...". */
const char *follower_loops(struct span records);
