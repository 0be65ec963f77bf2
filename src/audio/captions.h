/* Captions: words for what the listener hears, and from where. The soundscape uses them. Call
 * everything inside pool_run. */
#ifndef TROUPE_AUDIO_CAPTIONS_H
#define TROUPE_AUDIO_CAPTIONS_H

#include "acoustics/hearing.h"
#include "audio/gain.h"

enum caption_side {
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

/* How a sound reaches the ears. All zeroes means from all around. */
struct approach {
    struct maybe_int path_mm, direction;
    int64_t doorways;
    int64_t climb;               /* 1 if it comes steeply from above, or -1 from below */
    const struct door_def *door; /* the path's last closed door, else its last door, or NULL */
    bool closed;
};

/* What a caption says about a sound. */
struct caption_facts {
    bool audible, closed;
    enum caption_side side;
    const struct door_def *door;
};

/* The captions of one looping sound. All zeroes means that nothing has been said. */
struct loop_captions {
    struct caption_facts told, pending;
    int64_t due_us, quiet_until_us;
};

/* Initialise with `pool`, `content` and `out` set, and zeroes elsewhere. */
struct captions {
    struct pool *pool;
    const struct content *content;
    struct bytes *out;
    struct map last_played; /* from a sound's name to its last caption on each side */
    struct bytes text;      /* not in the pool, so the owner must release it */
};

/* A sound as it is heard. */
struct audible {
    const struct sound *sound;
    const char *source;
    struct maybe_int level;
    int64_t volume;
    struct approach approach;
};

/* Returns whether a one-off sound gets captions when it is audible. `character` is the cue that
 * played it, or NULL. */
bool captions_cover(const struct content *content, struct one_off played,
                    const struct character_cue *character);

/* Describes how a sound arrives along a path, which must have points. */
struct approach captions_approach(const struct content *content, const struct hearing_way *way);

/* Writes a one-off sound's caption, unless that would repeat a recent one. `moment` is a cue that
 * has the time, the listener and its ears. */
void captions_play(struct captions *captions, const struct audio_cue *moment, int64_t facing,
                   const struct audible *audible, int64_t gain);
/* Writes a caption once a change to a loop has lasted long enough. Returns when to call again even
 * if nothing else changes, or NEVER_US. */
int64_t captions_follow(struct captions *captions, const struct audio_cue *moment, int64_t facing,
                        const struct audible *audible, struct loop_captions *said);
/* Writes at once that a loop has faded, if its last caption said that it was audible. */
void captions_end(struct captions *captions, const struct audio_cue *moment,
                  const struct audible *audible, const struct loop_captions *said);

#endif
