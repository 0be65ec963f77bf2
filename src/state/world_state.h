/* The world state: entities and doors, rebuilt from a session's records without simulating.
 *
 * Apply the journal's changes to get the world as the simulation decided it, or apply cues to get
 * the world as the game shows it. Then sample it at a time. One state takes changes
 * or cues, never both. `troupe state`, the socket's `state` message, troupe.h, the viewer, audio
 * and the mixer all get their answers here.
 *
 * Entities and doors hold the field table's structs, so a new field needs no code here: a change
 * sets a field by its id, and a cue sets the field that has the name of one of its members. A
 * member with no such field is not kept. A member at its default sets nothing, so a member that
 * must set 0 needs a `maybe_` type.
 *
 * Call every function that applies, or takes an arena, inside the pool's pool_run. */
#pragma once

#include "base/map.h"
#include "record/field.h"
#include "record/writer.h"

/* ---- What is kept */

/* A walk, a flight or root motion. */
struct entity_motion {
    struct course course; /* has no points while the entity stands */
    int64_t start_us;
    struct maybe_int paused_us; /* how far along the course the entity waits */
    /* Only as shown: these members of the `move` or `clip` cue that began the motion. */
    int64_t cue_kind, op, controller, speed;
    const char *link;
};

struct claim_sample {
    const char *part; /* NULL for the whole entity */
    const char *by;
    int64_t interaction;
};

/* A claim that waits its turn. */
struct waiter_sample {
    const char *entity; /* who waits, or NULL */
    int64_t interaction;
    struct waiter_fields fields;
    size_t ahead; /* in a world's sample: how many of those before it want the same thing */
    size_t place; /* in the state's `waiters` */
};

/* Every name that is in use has one, at an address that never changes. Unless the state has an
 * observer, those of entities that have gone are freed from time to time. The one named `world`,
 * while it does not exist, has the top-level variables. */
struct entity_state {
    const char *name;
    bool exists;
    uint32_t place; /* in the state's `existing`, if it exists */
    struct entity_motion motion;
    struct entity_fields fields; /* `at` and `facing` ignore the motion and any carrier */
    struct link in_absent;
    bool is_carrier;       /* only while the absent are being freed */
    VEC(struct var) vars;  /* in no order */
    struct map var_index;  /* see base/name_index.h */
    VEC(struct cue) clips; /* only as shown: the last `clip` cue of each clip that plays */
    VEC(struct claim_sample) claims; /* only as decided: the claims on this entity */
    struct route_fields *route;      /* only as decided: the row that `motion` points into */
};

struct door_sample {
    const char *name;
    struct door_fields fields;
};

/* Callbacks for a user that keeps a history. Each is called after the state has changed, and may
 * be NULL. */
struct world_state_observer {
    /* The entity's existence, fields or motion may have changed. */
    void (*entity)(void *context, const struct entity_state *entity);
    /* A variable with no value is gone. A variable with no name means that all of them are. */
    void (*var)(void *context, const struct entity_state *entity, const struct var *var);
    /* A door that a reload took away is reported as open, before it is dropped. */
    void (*door)(void *context, const struct door_sample *door);
    void (*demolition)(void *context, const struct cue *demolition);
    void *context;
};

/* A member of struct cue, and the field that has the same name. */
struct field_link {
    struct member cue, field;
};

/* Initialise as (struct world_state){.pool = pool}. Releasing the pool frees the state. */
struct world_state {
    struct pool *pool;
    bool poses_only;                             /* skips variables and clips, which is quicker */
    const struct world_state_observer *observer; /* or NULL */

    /* The rest is private to src/state/. */
    struct map entities_by_name, doors_by_name;
    VEC(struct entity_state *) existing; /* in no order */
    struct list absent;                  /* the others */
    size_t entities_kept;                /* of both, when the absent were last freed */
    VEC(struct door_sample *) doors;
    struct map waiters_by_interaction;
    VEC(struct waiter_sample *) waiters; /* in no order */
    VEC(struct cue) demolitions;
    VEC(struct audio_cue) ambience;
    VEC(struct field_link) links[TABLE_COUNT];
    struct arena scratch;
};

/* ---- Applying */

/* Applies a RECORD_CHANGE or RECORD_SAVED. Skips the tables that the state does not keep, and the
 * fields of later releases. Fails the pool with STATUS_DAMAGED if the record is malformed. */
void world_state_apply_change(struct world_state *state, const struct record *record);
/* The same in two parts, for a caller that decodes the record itself. */
bool world_state_keeps(const struct record *change);
void world_state_apply_decoded(struct world_state *state, const struct change *change);
/* Lets a state that has taken cues take the recaps of another scene. */
void world_state_begin_scene(struct world_state *state);
/* Applies a cue. Returns the entity that the cue changed, or NULL if it changed none. Fails the
 * pool if a new kind of cue changes the scenery and has no code here. */
const struct entity_state *world_state_apply_cue(struct world_state *state, const struct cue *cue);
/* Frees all that is kept of an entity that does not exist. Only for a state with `poses_only` that
 * takes cues. */
void world_state_forget(struct world_state *state, const char *name);
/* Applies an audio cue. Only `ambience` cues leave anything behind. */
void world_state_apply_audio(struct world_state *state, const struct audio_cue *cue);

/* A recording repeats the whole world in each keyframe and scene. A reader needs the first of each
 * to start from; the later ones add nothing to the changes and cues. Initialise with zeroes. */
struct record_filter {
    int64_t keyframes, scenes; /* seen so far */
};

/* Takes the kind of each record in turn, and returns the kind to treat it as: RECORD_CHANGE for a
 * row of the first keyframe, RECORD_CUE for a recap of the first scene, RECORD_AUDIO for an audio
 * recap, and otherwise `kind`. */
uint64_t record_filter_next(struct record_filter *filter, uint64_t kind);

/* Returns the entity of that name, or NULL if it does not exist. */
const struct entity_state *world_state_find(const struct world_state *state, const char *name);

struct entity_list {
    const struct entity_state **items;
    size_t count;
};

/* Returns the entities that exist, sorted by name. */
struct entity_list world_state_entities(const struct world_state *state, struct arena *arena);

/* ---- Sampling. A sample lasts until its arena is reset or the state changes. */

struct entity_sample {
    const char *name;
    struct entity_fields fields; /* `at` and `facing` are the carrier's if the entity is carried */
    struct maybe_point destination;      /* where its own motion ends */
    struct vars vars;                    /* sorted by name, with their values at the time */
    LIST_OF(struct claim_sample) claims; /* only as decided; sorted by part and interaction */
    /* Only as shown: what is in progress, as cues that begin at the time, part of the way in. */
    LIST_OF(struct cue) clips;
    const struct cue *move; /* or NULL */
};

struct world_sample {
    int64_t at_us;
    LIST_OF(struct entity_sample) entities; /* those that exist, sorted by name */
    LIST_OF(struct door_sample) doors;      /* sorted by name */
    /* Only as shown: */
    LIST_OF(struct cue) demolitions;    /* each `demolish` cue so far */
    LIST_OF(struct audio_cue) ambience; /* the last `ambience` cue of each loop that is heard */
    struct vars vars;                   /* in both views: the top-level variables, sorted by name */
    /* Only as decided: sorted by what they want, and then in the order of their turns. */
    LIST_OF(struct waiter_sample) waiters;
};

/* Returns the world at a time, which should not be before the last change or cue. */
struct world_sample world_state_sample(const struct world_state *state, int64_t at_us,
                                       struct arena *arena);
/* Samples one entity, at a cost that does not grow with the world. Returns false if the entity does
 * not exist. */
bool world_state_sample_entity(const struct world_state *state, const char *name, int64_t at_us,
                               struct arena *arena, struct entity_sample *sample);
/* Samples an entity that is kept elsewhere, as in a running simulation. `carrier` is the top of the
 * entity's chain of parents, or the entity itself. */
struct entity_sample entity_state_sample(const struct entity_state *entity,
                                         const struct entity_state *carrier, int64_t at_us,
                                         struct arena *arena);

/* Each returns an entity's own pose at a time, ignoring any carrier. */
struct point entity_state_position(const struct entity_state *entity, int64_t at_us);
int64_t entity_state_facing(const struct entity_state *entity, int64_t at_us);

/* Finds where an entity or its carrier is at a time, without allocating. Returns false, and leaves
 * `at` alone, if the entity does not exist. */
bool world_state_locate(const struct world_state *state, const char *name, int64_t at_us,
                        struct point *at);
/* Returns which way an entity faces at a time, ignoring any carrier; 0 for an unknown name. */
int64_t world_state_own_facing(const struct world_state *state, const char *name, int64_t at_us);
/* Returns whether an entity or its carrier will move on after a time, with no further cue. */
bool world_state_is_moving(const struct world_state *state, const char *name, int64_t at_us);

/* ---- JSON */

/* How `troupe state --json` and the socket's `state` message differ. */
struct world_json_shape {
    bool writes_defaults; /* an entity's unset field, such as `parent`, is not left out */
    /* Adds the shape's own members to an entity's object. */
    void (*write_more)(struct writer *writer, const struct entity_sample *entity);
};

/* Adds `entities`, `doors` and any top-level `vars` to the open object. Each entity has `at`,
 * `facing`, `vars`, `like`, its HOST_FIELDs (see record/fields.inl), and then the shape's own
 * members. Each door has its HOST_FIELDs. */
void world_sample_write(struct writer *writer, const struct world_sample *sample,
                        struct world_json_shape shape);
/* Writes variables as an object from name to value. */
void world_sample_write_vars(struct writer *writer, const char *key, struct vars vars);
