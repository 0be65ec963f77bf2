/* libtroupe: a deterministic simulation inside a game's own frame loop.
 *
 *     troupe_open(&def, &session, &error);
 *     while (!troupe_next_frame(session, clock_us, &frame, &error) && !frame->ended)
 *         obey frame->cues, send commands, draw;
 *     troupe_close(session, &outcome);
 *
 * Definitions. Zero one with all its bytes, set its `size` to its sizeof, and set only what
 * matters. A library newer than the host takes the members that the host lacks as zero. An older
 * one gives TROUPE_NEWER if a member that it lacks is set.
 *
 * Memory. The library copies what it is given, and keeps only callbacks and their `user`. What it
 * hands back is its own, is never freed by the host, and lasts as each function says. Cues,
 * entities and the like may gain members at the end, so lists of them are lists of pointers.
 *
 * Threads. Sessions share nothing, and any number may run at once. One thread at a time may use a
 * session, except for the calls marked "any thread". Callbacks must return: no exception or
 * longjmp may leave one.
 *
 * Errors. `error` and `outcome` may be NULL. Any other NULL is TROUPE_BAD_INPUT unless it is given
 * a meaning. The library has no global state, prints nothing, and does not depend on the locale.
 *
 * Units. Every number is an integer: microseconds (_us), millimetres (_mm), or thousandths of a
 * degree, of a metre a second, of a ratio or of a variable's unit. Text is UTF-8. */
#ifndef TROUPE_H
#define TROUPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define TROUPE_API __attribute__((visibility("default")))
#else
#define TROUPE_API
#endif

/* The numbers are the program's exit statuses. */
typedef enum troupe_status {
    TROUPE_OK = 0,
    TROUPE_FAILED = 1, /* the session failed, a replay diverged, or memory ran out */
    TROUPE_BAD_INPUT = 2,
    TROUPE_DAMAGED = 3, /* a recording is truncated or damaged */
    TROUPE_NEWER = 4,   /* a recording or database is from a newer release */
    TROUPE_IO = 5,
    TROUPE_OUTDATED = 6 /* a recording differs because behaviour has since changed on purpose */
} troupe_status;

/* How far a call got, and if it failed, why. */
typedef struct troupe_outcome {
    int64_t ticks;      /* that were completed */
    uint64_t hash;      /* of the last of them */
    char message[1024]; /* "" on success */
} troupe_outcome;

/* Why a call failed. It is written only then. */
typedef struct troupe_error {
    char message[1024];
} troupe_error;

/* Takes x, y and z of each corner, in the file's own units and axes, with any transforms applied.
 * Anything but 0 means that it wants no more. */
typedef int (*troupe_add_triangle)(void *sink, const double corners[9]);
/* Calls `add` with `sink` for each triangle of a mesh file, and returns TROUPE_OK; or else writes a
 * message that names the file, and returns TROUPE_BAD_INPUT or TROUPE_IO. */
typedef int (*troupe_mesh_reader)(void *user, const char *path, troupe_add_triangle add, void *sink,
                                  char *message, size_t message_size);

/* ---- A whole session in one call */

typedef struct troupe_run_def {
    size_t size;          /* sizeof(troupe_run_def) */
    const char *scenario; /* its path */
    /* A file to record to, or NULL. A recording there that no run can make again is first moved to
     * FILE.1, or the next number that is free. */
    const char *log;
    const char *database; /* one to record to, or NULL */
    int64_t duration_us;  /* 0 for the scenario's own */
    /* For a level whose file is a mesh. A baked level file needs none. */
    troupe_mesh_reader read_mesh;
    void *mesh_user; /* its first argument */
} troupe_run_def;

/* The release, such as "1.2.3". The text lasts for ever. */
TROUPE_API const char *troupe_version(void);

/* Runs the scenario headless, and returns when it has ended. It starts threads of its own. An
 * `expect` query that does not hold is TROUPE_FAILED. */
TROUPE_API troupe_status troupe_run(const troupe_run_def *def, troupe_outcome *outcome);

/* Simulates a log file again, with what its C hooks did played back. If it diverges, the message
 * names the tick, entity and field. So it does with TROUPE_OUTDATED, and then says what changed. */
TROUPE_API troupe_status troupe_replay(const char *log, troupe_outcome *outcome);

/* ---- Values. These structs never grow. */

/* In millimetres: right-handed, Y up. Each coordinate is within 1,000 km of the origin. */
typedef struct troupe_point {
    int32_t x, y, z;
} troupe_point;

/* A number that may be absent. */
typedef struct troupe_maybe {
    bool set;
    int64_t value; /* 0 unless it is set */
} troupe_maybe;

typedef enum troupe_value_kind {
    TROUPE_NONE = 0, /* no such variable */
    TROUPE_NUMBER = 1,
    TROUPE_BOOL = 2,
    TROUPE_TEXT = 3
} troupe_value_kind;

/* What a variable holds. */
typedef struct troupe_value {
    troupe_value_kind kind;
    int64_t number;   /* in thousandths; 0 or 1 for a boolean */
    const char *text; /* only for TROUPE_TEXT */
} troupe_value;

typedef struct troupe_var {
    const char *name;
    troupe_value value;    /* in a cue, as of its time */
    int64_t rate;          /* at which a number changes by itself, in billionths a second, */
    troupe_maybe min, max; /* and where it stops */
} troupe_var;

/* Who or what plays a role of an interaction. */
typedef struct troupe_role {
    const char *role;   /* its name */
    const char *entity; /* or NULL for the point */
    troupe_point at;
} troupe_role;

/* ---- Cues: what the game is to show and play. A member that a kind does not use is zero. */

/* Each with its members. Ignore a kind that you do not know. */
typedef enum troupe_cue_kind {
    /* controller, clip, part, offset_us, rate, blend_us, loop, ik, ik_at; for root motion, points
     * and duration_us. It is sent again when the rate changes. */
    TROUPE_CUE_CLIP = 1,
    TROUPE_CUE_CLIP_END = 2, /* controller, clip, part, blend_us, outcome */
    /* A walk: points, speed (0 while it waits). A flight: points, arc_mm, duration_us, offset_us,
     * and a speed of 0 while it is frozen. Each replaces the actor's last. */
    TROUPE_CUE_MOVE = 3,
    TROUPE_CUE_STOP = 4,      /* at, facing */
    TROUPE_CUE_PLACE = 5,     /* at, facing: either or both */
    TROUPE_CUE_PARENT = 6,    /* parent, socket; or with no parent, at and facing */
    TROUPE_CUE_SPAWN = 7,     /* like, at, facing, vars; the cast arrives this way too */
    TROUPE_CUE_REMOVE = 8,    /* the actor is gone */
    TROUPE_CUE_VARS = 9,      /* vars: those that changed */
    TROUPE_CUE_SOUND = 10,    /* sound, at, event; part, if `at` is its place */
    TROUPE_CUE_VFX = 11,      /* vfx, at, event; likewise */
    TROUPE_CUE_UI = 12,       /* ui */
    TROUPE_CUE_HEAR = 13,     /* sound, source: the actor heard it */
    TROUPE_CUE_DOOR = 14,     /* door, open, locked; the actor is a walker who opened it */
    TROUPE_CUE_DEMOLISH = 15, /* at, radius_mm */
    TROUPE_CUE_SEE = 16,      /* source: whom the actor now sees, */
    TROUPE_CUE_LOSE = 17,     /* or no longer does */
    TROUPE_CUE_FOLEY = 18,    /* clip, event: what it plays comes as a character's cue */
    TROUPE_CUE_VOICE = 19,    /* voice */
    TROUPE_CUE_TUNE = 20,     /* sound (NULL for all), tuning */

    /* What the listener hears. The actor is the listener and `at` its ears; see `audio`. */
    TROUPE_CUE_MUFFLING = 101, /* sound, source */
    TROUPE_CUE_SPACE = 102,
    TROUPE_CUE_AMBIENCE = 103, /* sound, source (NULL for the bed) */
    TROUPE_CUE_CAPTION = 104,  /* sound, source, door */

    /* A character's own sounds: sound (or NULL), and `at`, its feet; see `character`. */
    TROUPE_CUE_CHARACTER_STATE = 201,
    TROUPE_CUE_FOOTSTEP = 202,
    TROUPE_CUE_EVENT = 203,  /* event */
    TROUPE_CUE_EFFECT = 204, /* event, vfx */
    TROUPE_CUE_WET = 205,
    TROUPE_CUE_CLOTH = 206,
    TROUPE_CUE_JUMP = 207,
    TROUPE_CUE_LANDING = 208,
    TROUPE_CUE_BREATH = 209, /* duration_us */

    TROUPE_CUE_KIND_LIMIT = 0x7fffffff /* no kind: it makes room for later ones */
} troupe_cue_kind;

typedef struct troupe_audio {
    troupe_maybe direction;          /* the facing towards what arrives */
    troupe_maybe direct_mm, path_mm; /* to the source: straight, and as sound travels */
    int64_t doorways;                /* on that way */
    /* Muffling, each from 0 to 1000: */
    troupe_maybe obstruction, occlusion, muffling, transmission;
    /* Space: the first reflection, the distances around the listener, and 1000 for open air. */
    troupe_maybe delay_us, ceiling_mm, horizontal_mm, elevated_mm, outdoorness;
    const char *tail; /* the reverb: "small_room", "room", "hall", ... */
    /* Ambience: a loop's gain is to fade to the product of these two ratios. */
    troupe_maybe level, volume;
    int64_t fade_us;
    bool steady; /* only its direction or muffling has changed */
    /* A caption: its words, where it comes from, and "plays", "begins", "moves" or "fades". */
    const char *text, *side, *news;
} troupe_audio;

typedef struct troupe_character {
    const char *foot;                /* that came down */
    const char *key, *previous_key;  /* in the character's matrix */
    const char *material, *layer;    /* underfoot, and of the sound */
    troupe_maybe speed, elbow_speed; /* of the body, and for cloth */
    troupe_maybe wetness, impact;    /* how wet it is, and how hard it landed */
    /* A breath: in or out, how it is directed, how hard, and whether it keeps time with the feet.
     */
    const char *phase, *emotion, *engaged;
    troupe_maybe intensity;
    bool rhythmic;
    /* The state that the sounds come from. A breath has an action too. */
    const char *gait, *action, *zone;
    bool airborne;
    int64_t steps; /* taken so far */
} troupe_character;

/* A direction to a voice. What is absent stays as it was. */
typedef struct troupe_voice {
    const char *action, *emotion, *engaged; /* "none" takes back the last */
    troupe_maybe min, max;                  /* of intensity */
    bool unclamps;                          /* takes back those two */
    int64_t over_us;                        /* how long the change takes */
} troupe_voice;

/* A change to ambient sounds. What is absent stays as it was. */
typedef struct troupe_tuning {
    troupe_maybe on;             /* 0 or 1 */
    troupe_maybe min_mm, max_mm; /* where the sound begins to fade, and ends */
    troupe_maybe volume;         /* a ratio */
    const char *falloff;         /* "linear", "log", "reverse_log" or "inverse" */
    bool bed;                    /* it is for the bed alone */
} troupe_tuning;

typedef struct troupe_cue {
    troupe_cue_kind kind;
    const char *name;  /* of its kind: "clip", "footstep", ... */
    int64_t seq;       /* from 1, with no gaps; 0 for one in an entity */
    int64_t at_us;     /* on the session's clock */
    int64_t op;        /* the operation that it shows, or 0 */
    const char *actor; /* whom it is about, or NULL */

    const troupe_point *at;     /* or NULL */
    troupe_maybe facing;        /* 0 is +Z, and 90,000 is +X */
    const troupe_point *points; /* the way, from where it is now */
    size_t point_count;
    int64_t speed;       /* in millimetres a second */
    int64_t duration_us; /* of the whole */
    int64_t offset_us;   /* how much of it is already over */
    int64_t arc_mm;      /* a flight's height above the straight line */

    int64_t controller;        /* with `op`, pairs a clip with its end */
    const char *clip, *part;   /* what plays, and on which part of the actor (NULL for all) */
    int64_t rate;              /* 1000 is as authored */
    int64_t blend_us;          /* in, or at its end, out */
    bool loop;                 /* until its end cue */
    const char *ik;            /* what it reaches for, */
    const troupe_point *ik_at; /* and where that is; or NULL */
    const char *outcome;       /* "played", "cut" or "skipped" */

    const char *parent, *socket; /* who carries it, and by what */
    const char *like;            /* the cast member that it is a copy of */
    const char *sound, *source;  /* a sound's name, and the entity heard or seen */
    const char *vfx, *ui;        /* as the scenario wrote them */
    const char *event;           /* of the clip, if that is what set it off */
    const troupe_var *vars;
    size_t var_count;
    const char *door;
    troupe_maybe open, locked; /* 0 or 1 */
    int64_t radius_mm;         /* 0 for one cell */

    /* Each is NULL but for its kinds. */
    const troupe_audio *audio;
    const troupe_character *character;
    const troupe_voice *voice;
    const troupe_tuning *tuning;
} troupe_cue;

/* ---- State */

typedef enum troupe_view {
    TROUPE_SHOWN = 0,  /* as the cues so far leave it, at the last frame's time */
    TROUPE_DECIDED = 1 /* as the simulation has it after its last tick, which may be ahead */
} troupe_view;

typedef struct troupe_entity {
    const char *name;
    const char *like;            /* the cast member that it is, or is a copy of */
    troupe_point at;             /* its carrier's, if it is carried, */
    int64_t facing;              /* and so is this */
    const char *parent, *socket; /* who carries it and by what, or NULL */
    const troupe_var *vars;      /* by name, with their values now */
    size_t var_count;
    /* Only as decided: whether it is an actor, and whether an interaction holds or awaits it. */
    bool actor, busy;
    /* Only as shown: what is in progress, as cues that begin part of the way through. */
    const troupe_cue *const *clips;
    size_t clip_count;
    const troupe_cue *move; /* or NULL */
} troupe_entity;

typedef struct troupe_door {
    const char *name;
    bool open, locked;
} troupe_door;

typedef struct troupe_state {
    int64_t at_us;                        /* the moment that it is of */
    const troupe_entity *const *entities; /* by name */
    size_t entity_count;
    const troupe_door *const *doors; /* by name */
    size_t door_count;
} troupe_state;

/* ---- Hooks: the game's rules, in C */

/* A running hook's way into the simulation. It is good only on that thread, until it returns. */
typedef struct troupe_hook troupe_hook;

/* What a hook is told. It lasts until the hook returns. */
typedef struct troupe_event {
    const char *hook;  /* "on_hear", ... */
    int64_t now_us;    /* the simulation's clock */
    const char *actor; /* NULL in on_start, and for a timer or an interaction that has none */
    /* The rest are as the hook's line in troupe_session_def says, or else zero. */
    const char *name, *other;
    troupe_point at;
    int64_t level;
    bool rising;
    const char *outcome; /* "done", "cancelled", "preempted", "busy" or "unreachable" */
    const troupe_role *roles;
    size_t role_count;
} troupe_event;

/* Anything but TROUPE_OK fails the session, with the message in `error`, which is never NULL. A
 * hook may call the troupe_hook_ functions, but none that takes its own session. */
typedef troupe_status (*troupe_hook_fn)(void *user, troupe_hook *hook, const troupe_event *event,
                                        troupe_error *error);

/* ---- Sessions */

typedef struct troupe_session troupe_session;

/* As a duration: until troupe_stop or troupe_close, whatever the scenario says. */
#define TROUPE_FOREVER (-1)

typedef struct troupe_session_def {
    size_t size;          /* sizeof(troupe_session_def) */
    const char *scenario; /* its path; may be NULL if there is `text` */
    /* The scenario itself, or NULL to read the path. The files that it names are found from beside
     * the path, or without one, from the working folder. */
    const char *text;
    /* A file to record to, or NULL. A recording there that no run can make again is first moved to
     * FILE.1, or the next number that is free. */
    const char *log;
    const char *database; /* one to record to, or NULL */
    const char *label;    /* for the recording, or NULL */
    uint64_t seed;        /* instead of the scenario's, if it is not 0 or `has_seed` is set */
    bool has_seed;
    int64_t duration_us; /* 0 for the scenario's own; if it has none, TROUPE_FOREVER */
    bool ends_when_idle; /* one that lasts for ever ends once nobody has anything to do */
    /* False is lock step: troupe_next_frame runs the ticks that are due, and so the hooks. True
     * gives the simulation a thread: no frame waits for it, and hooks and `print` are called on it,
     * from before troupe_open returns. */
    bool threaded;

    void *user;                   /* the first argument of each callback */
    troupe_mesh_reader read_mesh; /* for a level whose file is a mesh; called by troupe_open */
    /* Takes each line that Lua rules print, which lasts for the call. NULL drops them. */
    void (*print)(void *user, const char *line);

    /* Any may be NULL. Where the scenario's Lua has the same hook, that runs first. */
    troupe_hook_fn on_start; /* at tick 0, before the script */
    troupe_hook_fn on_idle;  /* nothing holds the actor */
    troupe_hook_fn on_hear;  /* name (the sound), other (its source, or NULL), at */
    troupe_hook_fn on_see;   /* other */
    troupe_hook_fn on_lose;  /* other */
    troupe_hook_fn on_enter; /* name (the zone) */
    troupe_hook_fn on_leave; /* name (the zone) */
    troupe_hook_fn on_cross; /* name (the variable), level, rising */
    troupe_hook_fn on_done;  /* name (the interaction), outcome, roles */
    troupe_hook_fn on_timer; /* name */
} troupe_session_def;

typedef struct troupe_about {
    const char *uid;    /* of its recording: 32 hex digits, or "" if there is none */
    int64_t number;     /* in the database, or 0 */
    uint64_t seed;      /* that it runs with */
    int64_t tick_rate;  /* a second */
    int64_t frame_rate; /* that the scenario suggests; the host's own may be any */
} troupe_about;

/* What became of a command. */
typedef struct troupe_receipt {
    uint64_t ticket;      /* as given to troupe_send */
    troupe_status status; /* anything but TROUPE_OK: it was refused, and changed nothing */
    const char *message;  /* why; or "" */
    int64_t tick;         /* in which it took effect, which by now is recorded */
} troupe_receipt;

typedef struct troupe_frame {
    int64_t at_us; /* the session's clock, from 0 */
    int64_t tick;  /* that holds that time */
    /* In order. If the session is threaded, audio and characters' cues may come some frames late.
     */
    const troupe_cue *const *cues;
    size_t cue_count;
    const troupe_receipt *const *receipts; /* that have come since the last frame */
    size_t receipt_count;
    bool paused; /* and no troupe_step is under way */
    bool ended;  /* this has the last cues and receipts, and later frames are empty */
} troupe_frame;

/* Loads the scenario and begins recording. On failure `*session` is NULL. */
TROUPE_API troupe_status troupe_open(const troupe_session_def *def, troupe_session **session,
                                     troupe_error *error);

/* Ends the session if it has not ended, completes its recording, and frees it with all that it
 * handed back. The result is the whole session's: if a frame failed, so does this. NULL is ignored.
 * From a callback, or during another call, it is TROUPE_BAD_INPUT and does nothing. */
TROUPE_API troupe_status troupe_close(troupe_session *session, troupe_outcome *outcome);

/* It lasts as long as the session. NULL for NULL. Any thread. */
TROUPE_API const troupe_about *troupe_session_about(const troupe_session *session);

/* Call it once a frame. `clock_us` is the host's clock, from any origin: the first call sets the
 * session's clock going, and each later one moves it on by the time between them, times the speed.
 * A step back counts as none. The frame lasts until the next call. On failure it is empty and has
 * `ended`, and the session can only be closed. */
TROUPE_API troupe_status troupe_next_frame(troupe_session *session, int64_t clock_us,
                                           const troupe_frame **frame, troupe_error *error);

/* The cue as one JSON object, as the socket sends it. It must be one that this session has handed
 * back since its last frame began, and the text lasts as long as the cue. */
TROUPE_API troupe_status troupe_cue_json(troupe_session *session, const troupe_cue *cue,
                                         const char **json, troupe_error *error);

/* Queues one command for the next tick: a JSON object with no `at`, of up to 1 MB. It is checked
 * then, against what exists then. If this succeeds, a later frame has exactly one receipt with the
 * ticket, which is any number that the host likes. Any thread. */
TROUPE_API troupe_status troupe_send(troupe_session *session, const char *json, uint64_t ticket,
                                     troupe_error *error);

/* Asks for a clean end at the next tick; frames go on until one has `ended`. Any thread. */
TROUPE_API troupe_status troupe_stop(troupe_session *session, troupe_error *error);

/* The pace, from the next frame on. It changes no decision and is not recorded. */

/* Stops the session's clock, or lets it go on. */
TROUPE_API troupe_status troupe_pause(troupe_session *session, bool paused, troupe_error *error);
/* Lets frames run on for that many ticks, up to a million, and then pauses. */
TROUPE_API troupe_status troupe_step(troupe_session *session, int64_t ticks, troupe_error *error);
/* From 10 to 100,000, where 1000 is the host's own pace. */
TROUPE_API troupe_status troupe_set_speed(troupe_session *session, int64_t thousandths,
                                          troupe_error *error);

/* What these two hand back lasts until the next frame. In a threaded session, TROUPE_DECIDED waits
 * for the tick that is under way. The world is empty until a frame has moved the clock. */

/* Every entity and door. */
TROUPE_API troupe_status troupe_read_state(troupe_session *session, troupe_view view,
                                           const troupe_state **state, troupe_error *error);
/* One entity, however large the world. No such entity is TROUPE_BAD_INPUT. */
TROUPE_API troupe_status troupe_read_entity(troupe_session *session, troupe_view view,
                                            const char *name, const troupe_entity **entity,
                                            troupe_error *error);

/* Finds one of its variables; TROUPE_NONE if there is none, or for NULL. Any thread. */
TROUPE_API troupe_value troupe_entity_var(const troupe_entity *entity, const char *name);

/* ---- What a hook may do
 *
 * What is handed back lasts until the hook returns. TROUPE_BAD_INPUT has changed nothing, and the
 * hook may go on. After any other failure the session fails, whatever the hook returns. */

/* Asks for an interaction, on the next tick. `roles` may be NULL if there are none. */
TROUPE_API troupe_status troupe_hook_start(troupe_hook *hook, const char *interaction,
                                           const troupe_role *roles, size_t role_count,
                                           troupe_error *error);
/* Checks a command, a JSON object with no `at`, and has it obeyed on the next tick. */
TROUPE_API troupe_status troupe_hook_command(troupe_hook *hook, const char *json,
                                             troupe_error *error);
/* Takes effect at once. TROUPE_NONE removes the variable. */
TROUPE_API troupe_status troupe_hook_set_var(troupe_hook *hook, const char *entity,
                                             const char *name, troupe_value value,
                                             troupe_error *error);
/* Sets the timer of that name, in place of the last; a negative delay only removes that one.
 * `entity` may be NULL. */
TROUPE_API troupe_status troupe_hook_timer(troupe_hook *hook, const char *entity, const char *name,
                                           int64_t delay_us, troupe_error *error);
/* As decided at this instant, with its variables. No such entity is TROUPE_BAD_INPUT. */
TROUPE_API troupe_status troupe_hook_entity(troupe_hook *hook, const char *name,
                                            const troupe_entity **entity, troupe_error *error);
/* A number from `low` to `high`, both included, that follows from the seed, the time and the hook's
 * actor. */
TROUPE_API troupe_status troupe_hook_random(troupe_hook *hook, int64_t low, int64_t high,
                                            int64_t *number, troupe_error *error);
/* The names of the actors within a straight distance, nearest first. */
TROUPE_API troupe_status troupe_hook_near(troupe_hook *hook, troupe_point centre, int64_t radius_mm,
                                          const char *const **actors, size_t *count,
                                          troupe_error *error);
/* Whether the other is in the watcher's range and cone now, with a clear line. */
TROUPE_API troupe_status troupe_hook_sees(troupe_hook *hook, const char *watcher, const char *other,
                                          bool *sees, troupe_error *error);
/* Where an entity or a door is. No such name is TROUPE_BAD_INPUT. */
TROUPE_API troupe_status troupe_hook_place(troupe_hook *hook, const char *name, troupe_point *at,
                                           troupe_error *error);
/* Sets `at->y` to the floor's there, as for a scenario's point of two numbers. */
TROUPE_API troupe_status troupe_hook_floor(troupe_hook *hook, troupe_point *at,
                                           troupe_error *error);

typedef struct troupe_path {
    const troupe_point *points; /* none if there is no way */
    size_t point_count;
    int64_t length_mm;
} troupe_path;

/* The way that a route would take. With `within_reach`, it may end at arm's length from a `to` that
 * is off the floor, as a route to an entity does. */
TROUPE_API troupe_status troupe_hook_path(troupe_hook *hook, troupe_point from, troupe_point to,
                                          bool within_reach, const troupe_path **path,
                                          troupe_error *error);

#ifdef __cplusplus
}
#endif

#endif
