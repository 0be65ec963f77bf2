/* A character's effect state, and the components that turn it into sound.
 *
 * A frame has three stages: the analyser writes the current state, each component reads it beside
 * the previous one, and it is copied to the previous. A character has a frame at every tick while
 * it moves or dries; at the very moment of a cue, a step, a jump, a landing, a brush of cloth or a
 * change of floor; and when a component asks for one. So frames are uneven, and at most one a
 * microsecond. */
#ifndef TROUPE_AUDIO_EFFECT_STATE_H
#define TROUPE_AUDIO_EFFECT_STATE_H

#include "audio/voice_director.h"
#include "content/content.h"

enum foot { FOOT_RIGHT, FOOT_LEFT };

/* The elbow brushes the torso within this angle of it. */
enum { BRUSH_ANGLE = 10000 };

struct reached_event {
    const struct foley_event *event;
    int64_t op;
    struct maybe_point part; /* its place, if the clip plays on a part */
};

struct effect_state {
    int64_t at_us;
    struct point at;
    int64_t op;    /* that last moved it or began a marked clip, or 0 */
    int64_t speed; /* of a walk; otherwise over the ground */
    enum gait gait;
    bool walking;
    bool still;         /* it neither moves nor plays a clip that has foley events or marks */
    const char *action; /* of the latest clip that is playing and has one, or NULL */

    bool airborne;
    int64_t landings; /* so far; a clip may mark one with no jump before it */
    int64_t impact;   /* how fast it is falling */

    enum layer layer, floor_layer;   /* which differ in the air */
    const struct material *material; /* or NULL */
    const struct zone *zone;         /* the smallest that it is in, or NULL */
    int64_t wetness;                 /* in thousandths */

    struct voice_orders voice; /* what zones and steps direct */

    int64_t steps; /* so far; the next three are of the last */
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
    size_t memory_size; /* its own for each character, zeroed as that appears */
    /* Returns when it next needs a frame, whatever the character does, or NEVER_US. */
    int64_t (*render)(const struct effect_frame *frame, void *memory);
};

extern const struct effect_component component_history, component_foley, component_cloth,
    component_voice;

/* Gives the cue this frame's time, actor and place, and sends it. */
void effect_play(const struct effect_frame *frame, struct character_cue cue);
/* The same, from a part if that is set. */
void effect_play_from(const struct effect_frame *frame, struct character_cue cue,
                      struct maybe_point part);

#endif
