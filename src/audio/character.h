/* Character audio: each character's effect state, and the components that turn it into sound.
 * Private to src/audio/.
 *
 * A frame has three stages: the analyser writes the current state; each component compares it with
 * the previous state; and the current state becomes the previous one. A character has a frame at
 * every tick while it moves or dries; at the exact time of a cue, step, jump, landing, brush of
 * cloth or change of floor; and whenever a component asks for one. So frames are uneven, with at
 * most one a microsecond. */
#pragma once

#include "content/content.h"
#include "state/world_state.h"

/* ---- The voice director (voice_director.c) keeps the directions that `voice` steps and zones give
 * to one voice, and morphs from each to the next. */

/* The directions in force at one moment. A word is NULL while nothing directs it. */
struct voice_orders {
    const char *words[VOICE_CLAMP];
    int64_t min, max;
};

/* One aspect's value: a word, or how much of the range of intensity is cut from each end. */
struct voice_value {
    const char *word;
    int64_t floor, headroom;
};

/* Initialise with zeroes. */
struct voice_director {
    struct voice_morph {
        bool told; /* set by a step, which overrides zones */
        const struct direction *zone;
        struct voice_value from, to;
        int64_t start_us, over_us;
    } aspects[VOICE_ASPECTS];
};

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

/* ---- The analyser (analyser.c) turns the cues about one character into its effect state. */

/* A flight or root motion, as its last cue gave it. */
struct timed_motion {
    int64_t start_us, duration_us; /* the duration is 0 while it is frozen */
    int64_t run_mm, rise_mm, arc_mm;
};

struct gait_cycle {
    int64_t speed; /* 0 unless it is walking */
    int64_t since_us;
    int64_t into_nm; /* distance walked since the last step, as of `since_us` */
    enum foot next_foot;
    enum gait gait; /* of the latest walking */
};

/* A playing clip that has marks (a jump or a landing), foley events, an action or an elbow curve.
 */
struct marked_clip {
    const struct clip *clip;
    int64_t op, controller;
    int64_t since_us, offset_us, rate;
    bool loop;
    int64_t jump_us, land_us; /* the clip times of its next marks, or NEVER_US */
    int64_t began_us;
};

/* Initialise with `pool`, `content`, `character` and `words` set, and zeroes elsewhere. */
struct analyser {
    struct pool *pool;
    const struct content *content;
    const struct character *character;
    struct map *words; /* for the director; all analysers share it */

    int64_t op;
    enum motion { MOTION_NONE, MOTION_WALK, MOTION_FLIGHT, MOTION_ROOT, MOTION_CARRIED } motion;
    struct gait_cycle cycle;
    struct timed_motion timed;
    VEC(struct marked_clip) clips; /* in the order that they began */
    VEC(struct reached_event) events;
    struct voice_director director;
    bool airborne, landed;
    struct maybe_int flight_end_us;
    int64_t floor_wet, soaked, soaked_us; /* wetness was `soaked` at `soaked_us`, and then dries */
};

/* ---- Call these two inside pool_run, with times that never decrease. */

/* Applies a cue. Returns false if the cue cannot change the effect state. */
bool analyser_apply_cue(struct analyser *analyser, const struct cue *cue);
/* Brings the effect state up to date. Returns when to call again if no cue comes, or NEVER_US. */
int64_t analyser_write(struct analyser *analyser, int64_t now_us, struct point at,
                       struct effect_state *state);
void analyser_release(struct analyser *analyser);
