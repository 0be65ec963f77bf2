/* Character audio: each character's effect state, and the components that turn it into sound.
 * Private to src/audio/.
 *
 * A frame has three stages: the analyser writes the current state; each component compares it with
 * the previous state; and the current state becomes the previous one. A character has a frame at
 * every tick while it moves or dries; at the exact time of a cue, step, jump, landing, brush of
 * cloth or change of floor; and whenever a component asks for one. So frames are uneven, with at
 * most one a microsecond. */
#ifndef TROUPE_AUDIO_EFFECT_STATE_H
#define TROUPE_AUDIO_EFFECT_STATE_H

#include "audio/voice_director.h"
#include "content/content.h"
#include "state/world_state.h"

enum foot { FOOT_RIGHT, FOOT_LEFT };

/* The elbow brushes the torso while it is within this angle of the torso. */
enum { BRUSH_ANGLE = 10000 };

struct reached_event {
    const struct foley_event *event;
    int64_t op;
    struct maybe_point part; /* the part's position, if the clip plays on a part */
};

struct effect_state {
    int64_t at_us;
    struct point at;
    int64_t op;    /* that last moved it or began a marked clip, or 0 */
    int64_t speed; /* of a walk; otherwise over the ground */
    enum gait gait;
    bool walking;
    bool still;         /* not moving, and playing no clip with foley events or marks */
    const char *action; /* of the latest clip that is playing and has one, or NULL */

    bool airborne;
    int64_t landings; /* so far; a clip may mark one with no jump before it */
    int64_t impact;   /* the falling speed */

    enum layer layer, floor_layer;   /* these differ while the character is in the air */
    const struct material *material; /* or NULL */
    const struct zone *zone;         /* the smallest zone that the character is in, or NULL */
    int64_t wetness;                 /* in thousandths */

    struct voice_orders voice; /* what zones and steps direct */

    int64_t steps; /* so far; the next three members describe the last step */
    int64_t step_us;
    enum foot foot;
    enum gait step_gait;

    int64_t elbow, elbow_speed;           /* an angle, and the size of its change a second */
    LIST_OF(struct reached_event) events; /* of this frame; never in the previous state */
};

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
    size_t memory_size; /* of private memory for each character, zeroed when it appears */
    /* Plays this frame's sounds. Returns when the component next needs a frame, whatever the
     * character does, or NEVER_US. */
    int64_t (*render)(const struct effect_frame *frame, void *memory);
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

/* Creates the characters of the cast. The caller keeps `shown` up to date. */
struct character_audio *characters_create(struct pool *pool, const struct content *content,
                                          uint64_t seed, const struct world_state *shown,
                                          struct character_sink sink);
/* Runs every character's frames that come before a time. */
void characters_run_until(struct character_audio *characters, int64_t time_us);
/* Applies a cue. The frames before the cue's time must have been run. */
void characters_apply_cue(struct character_audio *characters, const struct cue *cue);

#endif
