/* Words for what the listener hears, and from where. It all runs inside pool_run. */
#ifndef TROUPE_AUDIO_CAPTIONS_H
#define TROUPE_AUDIO_CAPTIONS_H

#include "acoustics/hearing.h"
#include "audio/gain.h"

enum side {
    SIDE_AROUND, /* the bed */
    SIDE_HERE,
    SIDE_ABOVE,
    SIDE_BELOW,
    /* In the order of facings: */
    SIDE_AHEAD,
    SIDE_LEFT,
    SIDE_BEHIND,
    SIDE_RIGHT,
    SIDE_COUNT,
};

/* How a sound comes to the ears. All zeroes is from all around. */
struct approach {
    struct maybe_int path_mm, direction;
    int64_t doorways;
    int64_t climb;               /* 1 if it comes steeply from above, or -1 from below */
    const struct door_def *door; /* the last closed one on the way, or else the last; or NULL */
    bool closed;
};

/* What captions say of a sound. */
struct account {
    bool audible, closed;
    enum side side;
    const struct door_def *door;
};

/* Those of one loop. All zeroes has said nothing. */
struct story {
    struct account told, pending;
    int64_t due_us, quiet_until_us;
};

/* Set the first three, and zero the rest. */
struct captions {
    struct pool *pool;
    const struct content *content;
    struct bytes *out;
    struct map last_played; /* by a sound's name, to its last caption from each side */
    struct bytes text;      /* not the pool's: its owner releases it */
};

/* A sound as it is heard. */
struct audible {
    const struct sound *sound;
    const char *source;
    struct maybe_int level;
    int64_t volume;
    struct approach approach;
};

/* Whether a one-off gets captions when it is audible. `body` is its character's cue, or NULL. */
bool captions_cover(const struct content *content, struct one_off played,
                    const struct character_cue *body);

/* The way must have points. */
struct approach captions_approach(const struct content *content, const struct hearing_way *way);

/* `moment` is a cue that has the time, the listener and its ears. */
void captions_play(struct captions *captions, const struct audio_cue *moment, int64_t facing,
                   const struct audible *audible, int64_t gain);
/* Says what has changed about a loop, once that has lasted. Returns when to call again even if
 * nothing else changes, or NEVER_US. */
int64_t captions_follow(struct captions *captions, const struct audio_cue *moment, int64_t facing,
                        const struct audible *audible, struct story *story);
/* Says at once that a loop is over, if it was last said to be audible. */
void captions_end(struct captions *captions, const struct audio_cue *moment,
                  const struct audible *audible, const struct story *story);

#endif
