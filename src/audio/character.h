/* Character audio: each character's effect state, and the components that turn it into sound.
 * Private to src/audio/. state.inl declares the structs that last from frame to frame.
 *
 * A frame has three stages: the analyser writes the current state; each component compares it with
 * the previous state; and the current state becomes the previous one. A character has a frame at
 * every tick while it moves or dries; at the exact time of a cue, step, jump, landing, brush of
 * cloth or change of floor; and whenever a component asks for one. So frames are uneven, with at
 * most one a microsecond. */
#pragma once

#include "audio/kinds.h"
#include "audio/state.h"

/* ---- The voice director (voice_director.c) keeps the directions that `voice` steps and zones give
 * to one voice, and morphs from each to the next. */

/* Applies a step's direction. Its words are copied into `words`, which directors may share. */
void voice_director_tell(struct voice_director *director, const struct direction *direction,
                         int64_t now_us, struct pool *pool, struct map *words);
/* Applies the zones that the actor is in. `zones` has, for each aspect, the direction of the zone
 * that rules it, or NULL. */
void voice_director_locate(struct voice_director *director,
                           const struct direction *const zones[VOICE_ASPECTS], int64_t now_us);

/* Returns the directions in force at a time. */
struct voice_orders voice_director_orders(const struct voice_director *director, int64_t now_us);
/* Returns when a morph next ends, or NEVER_US. */
int64_t voice_director_due_us(const struct voice_director *director, int64_t now_us);

/* ---- The effect state, and its components */

/* The elbow brushes the torso while it is within this angle of the torso. */
enum { BRUSH_ANGLE = 10000 };

struct character_sink {
    void (*play)(void *context, const struct character_cue *cue, bool from_part);
    void *context;
};

struct effect_frame {
    const struct content *content;
    uint64_t seed;
    const char *actor;
    const struct character *character;
    const struct effect_state *previous, *current;
    struct character_sink sink;
};

struct effect_component {
    size_t memory_offset; /* of its member of struct component_memories, if it has one */
    /* Plays this frame's sounds. Returns when the component next needs a frame, whatever the
     * character does, or NEVER_US. */
    int64_t (*render)(const struct effect_frame *frame, void *memory);
    /* Sets the memory's DERIVED members after a restore or a reload, and plays nothing. Or NULL. */
    void (*resume)(const struct effect_frame *frame, void *memory);
};

extern const struct effect_component component_history, component_foley, component_cloth,
    component_voice;

/* Sends a cue, with this frame's time, actor and position. */
void effect_play(const struct effect_frame *frame, struct character_cue cue);
/* Sends a cue from the position `part`, or from the character's if that is unset. */
void effect_play_from(const struct effect_frame *frame, struct character_cue cue,
                      struct maybe_point part);

/* ---- Running every character's frames (characters.c). Call these inside pool_run. */

struct character_audio;

/* Each `spawn` cue adds a character. The caller keeps `shown` up to date. */
struct character_audio *characters_create(struct pool *pool, const struct content *content,
                                          uint64_t seed, const struct world_state *shown,
                                          struct map *words, struct character_sink sink);
/* Runs every character's frames that come before a time. */
void characters_run_until(struct character_audio *characters, int64_t time_us);
/* Applies a cue. The frames before the cue's time must have been run. */
void characters_apply_cue(struct character_audio *characters, const struct cue *cue);

void characters_save(const struct character_audio *characters, struct bytes *out);
/* Takes over a saved character, or drops it if its entity has none in this content. `shown` must
 * have been restored. */
void characters_restore(struct character_audio *characters, struct character_instance *saved);
/* Call it for each entity after the last entry. It adds a character that the snapshot lacks, part
 * of the way through the entity's motion. */
void characters_restore_entity(struct character_audio *characters,
                               const struct entity_state *entity, int64_t now_us,
                               struct arena *scratch);
/* Treats the jumps and landings that the cues so far imply as having been heard already. */
void characters_join(struct character_audio *characters, int64_t now_us);
/* Gives every character a frame now, in which it meets the content `next`. */
void characters_prepare_reload(struct character_audio *characters, const struct content *next,
                               int64_t now_us);

/* ---- The analyser (analyser.c) turns the cues about one character into its effect state. Call it
 * inside pool_run, with times that never decrease. */

/* Applies a cue. Returns false if the cue cannot change the effect state. */
bool analyser_apply_cue(struct analyser *analyser, const struct cue *cue);
/* Brings the effect state up to date. Returns when to call again if no cue comes, or NEVER_US. */
int64_t analyser_write(struct analyser *analyser, int64_t now_us, struct point at,
                       struct effect_state *state);
/* Finds the clips and events of a restored analyser in its content, and drops those that are gone.
 */
void analyser_resume(struct analyser *analyser);
/* Passes the marks that its clips have reached, with no landing to report. */
void analyser_join(struct analyser *analyser, int64_t now_us);
/* Lands the character if it is waiting for a clip's land mark that `next` does not have. */
void analyser_prepare_reload(struct analyser *analyser, const struct content *next);
void analyser_release(struct analyser *analyser);
