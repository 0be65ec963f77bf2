/* The inside of `struct audio`, which audio.c shares with snapshot.c. */
#pragma once

#include "audio/audio.h"
#include "audio/character.h"
#include "audio/reverb.h"
#include "audio/soundscape.h"

struct audio {
    struct pool pool;
    struct arena scratch; /* one cue, or one entry of a snapshot */
    struct map words;     /* see state_keep_word */
    const struct content *content;
    uint64_t seed;
    struct sector_source sectors;
    struct audio_state state;
    int64_t tick; /* of the next step: the first at or after `state.reached_us` */
    struct world *world;
    struct hearing *hearing;
    struct map solids;        /* by their entities' names: those that block sound */
    struct rooms *rooms;      /* NULL without a listener */
    struct world_state shown; /* has only the entities that exist */
    struct soundscape *soundscape;
    struct character_audio *characters;
    struct bytes written;
    struct error failure;
    /* The present call: */
    struct span records;
    int64_t shown_us;
};

/* Sets up zeroed audio with no entities, and then runs `populate(audio)` in its pool, with
 * `records` as the present call's. */
enum status audio_start(struct audio *audio, const struct content *content, uint64_t seed,
                        struct sector_source sectors, void (*populate)(void *audio),
                        struct span records, struct error *error);
/* Does the same to new audio, which it destroys on failure. */
enum status audio_make(const struct content *content, uint64_t seed, struct sector_source sectors,
                       void (*populate)(void *audio), struct span records, struct audio **audio,
                       struct error *error);
/* Frees all that the audio holds, and zeroes it. */
void audio_clear(struct audio *audio);

/* Applies a cue, without running the ticks before it. Call it inside pool_run. */
void audio_apply_cue(struct audio *audio, const struct cue *cue);

/* ---- Solids (solids.c). Call these inside pool_run. */

/* Keeps an entity's box in the world while it stands, if the box blocks sound. */
void audio_follow_solid(struct audio *audio, const struct entity_state *entity);
/* Returns whether other content would give any entity that exists another such box. */
bool audio_solids_differ(struct audio *audio, const struct content *next);
