/* What the listener hears: muffling, captions, and the level of each looping sound. A loop is an
 * entity's `hum`, or the background `bed`. Private to src/audio/. Call everything that has no
 * `error`, except soundscape_release, inside pool_run. */
#pragma once

#include "acoustics/hearing.h"
#include "audio/gain.h"
#include "audio/kinds.h"
#include "audio/state.h"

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

/* Initialise with `pool`, `content` and `out` set, and zeroes elsewhere. */
struct captions {
    struct pool *pool;
    const struct content *content;
    struct bytes *out;
    struct map last_played; /* from a sound's name to its last caption on each side */
    struct bytes text;      /* not in the pool, so the owner must release it */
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
/* Returns the last caption of a one-off sound, which is one of the content's, on one side. */
struct last_played *captions_last_played(struct captions *captions, const struct sound *sound,
                                         int64_t side);

/* ---- The soundscape (soundscape.c): the loops' levels */

struct soundscape;

/* All that it points to must outlive the soundscape. With no listener, it writes nothing. */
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
/* Has the next step measure every loop again, after an edit that is no cue of its own. */
void soundscape_note_edit(struct soundscape *scape);
/* Calls `visit` with the name of each entity whose parent is `carrier`. */
void soundscape_visit_load(const struct soundscape *scape, const char *carrier,
                           void (*visit)(void *context, const char *name), void *context);
/* Writes the caption of an audible one-off sound. `moment` has the time, the listener, its ears,
 * the operation and the source. */
void soundscape_caption(struct soundscape *scape, const struct audio_cue *moment,
                        struct one_off played, int64_t gain, const struct hearing_way *way);
/* Writes the cues for whatever has changed. Call it once a tick. */
void soundscape_step(struct soundscape *scape, int64_t now_us);

/* ---- Snapshots and reloads (soundscape_snapshot.c) */

void soundscape_save(const struct soundscape *scape, int64_t now_us, struct bytes *out);
/* Takes one of the entries that soundscape_save wrote. `shown` must have been restored. */
void soundscape_restore(struct soundscape *scape, enum state_entry_kind kind,
                        const union state_entry *entry);
/* Call it for each entity after the last entry. It starts a hum that the snapshot lacks. */
void soundscape_restore_entity(struct soundscape *scape, const struct entity_state *entity);
/* Appends a RECORD_AUDIO_RECAP for each loop that is heard. */
void soundscape_recap(const struct soundscape *scape, int64_t now_us, struct bytes *out);
/* Ends the loops that `next` does not have, so that a snapshot fits `next`. `reshaped` is whether
 * sound takes other paths there. */
void soundscape_prepare_reload(struct soundscape *scape, const struct content *next, bool reshaped,
                               int64_t now_us);
