/* What the listener hears: muffling, captions, and the level of each looping sound. A loop is an
 * entity's `hum`, or the background `bed`. Private to src/audio/. Call everything that has no
 * `error`, except soundscape_release, inside pool_run. */
#pragma once

#include "acoustics/hearing.h"
#include "audio/gain.h"
#include "state/world_state.h"

/* ---- Muffling (muffling.c): how much geometry stands between a sound and the listener */

/* Returns the heading from the ears, at the end of a path, to the path's last point that is not
 * straight above or below them. */
struct maybe_int muffling_direction(struct points points);

/* Sets a cue's obstruction, occlusion and muffling from a path that has been found. */
void muffling_along(const struct world *world, const struct hearing_way *way,
                    struct audio_cue *cue);

/* Fills in a muffling cue, whose `at` must be the ears. `hearing` must be of `world`. If the sound
 * is audible, `way` is its path, which lasts until the next query of `hearing`. */
enum status muffling_measure(const struct world *world, struct hearing *hearing,
                             struct point source, struct one_off played, struct audio_cue *cue,
                             struct hearing_way *way, struct error *error);

/* ---- Captions (captions.c): words for what the listener hears, and from where */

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

/* ---- The soundscape (soundscape.c): the loops' levels */

struct soundscape;

/* All that it points to must outlive the soundscape. The content must have a listener. */
struct soundscape_def {
    struct pool *pool;
    const struct content *content;
    const struct world_state *shown;
    const struct world *world;
    struct hearing *hearing;
    struct bytes *out;
};

struct soundscape *soundscape_create(const struct soundscape_def *def);
/* Frees what is not in the pool. NULL is allowed. */
void soundscape_release(struct soundscape *scape);

/* Applies a cue, after `shown` and `world` have applied it. `changed` is the entity that the cue
 * changed, or NULL. */
void soundscape_apply_cue(struct soundscape *scape, const struct cue *cue,
                          const struct entity_state *changed);
/* Writes the caption of an audible one-off sound. `moment` has the time, the listener, its ears,
 * the operation and the source. */
void soundscape_caption(struct soundscape *scape, const struct audio_cue *moment,
                        struct one_off played, int64_t gain, const struct hearing_way *way);
/* Writes the cues for whatever has changed. Call it once a tick. */
void soundscape_step(struct soundscape *scape, int64_t now_us);

/* ---- Earshot (earshot.c): a spatial index that finds the sounds whose range covers a point, at no
 * cost for those far away. Each sound is stored in the finest of several grids whose cells are at
 * least twice its range across. So a query looks in four cells of each grid in use. */

enum { EARSHOT_GRIDS = 20 };

/* All zeroes is an entry that is not in the index. */
struct earshot_entry {
    struct point at;
    int64_t range_mm;
    struct list *cell;
    struct link in_cell;
};

/* Initialise as (struct earshot){.pool = pool}. */
struct earshot {
    struct pool *pool;
    struct map cells;
    size_t counts[EARSHOT_GRIDS];
};

/* Adds an entry, or moves one that is in the index already. */
void earshot_put(struct earshot *earshot, struct earshot_entry *entry, struct point at,
                 int64_t range_mm);
void earshot_remove(struct earshot *earshot, struct earshot_entry *entry);
/* Calls `visit` for each entry whose range covers `ear`. */
void earshot_visit(const struct earshot *earshot, struct point ear,
                   void (*visit)(void *context, struct earshot_entry *entry), void *context);
