/* libtroupe: a deterministic simulation that runs inside a game's own frame loop.
 *
 *     troupe_session_def def = {.size = sizeof def, .scenario = "game.yaml"};
 *     troupe_open(&def, &session, &error);
 *     while (!troupe_next_frame(session, clock_us, &frame, &error) && !frame->ended)
 *         play frame->cues, send commands, draw;
 *     troupe_close(session, &outcome);
 *
 * Definitions. Fill in a `_def` struct with designated initialisers, as above. `size` is required,
 * and every other member has a default of zero. A library newer than the host treats the members
 * that the host lacks as zero. An older library returns TROUPE_NEWER if any byte beyond its own
 * members is not zero; so clear the struct with memset first if that may happen.
 *
 * Memory. The library copies what it is given, and keeps only callbacks and their `user`. The
 * library owns what it returns: never free it. Each function says how long its result is valid.
 * Cues, entities and similar structs may gain members at the end, so their lists hold pointers.
 *
 * Threads. Sessions share nothing, and any number may run at once. One thread at a time may use a
 * session, except for the calls marked "any thread". Callbacks must return normally: no exception
 * or longjmp may leave one.
 *
 * Errors. `error` and `outcome` may be NULL. Any other NULL argument gives TROUPE_BAD_INPUT, unless
 * its description allows NULL. So does any other misuse, such as using a session from one of its
 * own callbacks, or from two threads at once. A file error is TROUPE_IO, TROUPE_DAMAGED or
 * TROUPE_NEWER, and any call that allocates may return TROUPE_FAILED. The library has no global
 * state, prints nothing, and ignores the locale.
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

/* How far a session or a replay got, and why it failed. */
typedef struct troupe_outcome {
    int64_t ticks;      /* the number completed */
    uint64_t hash;      /* of the last completed tick */
    char message[1024]; /* "" on success */
} troupe_outcome;

/* Why a call failed. A call that succeeds does not write to it. */
typedef struct troupe_error {
    char message[1024];
} troupe_error;

/* Passes one triangle of a mesh to the library.
 *   sink     The `sink` that the mesh reader was given.
 *   corners  x, y and z of each corner, in the file's own units and axes, with transforms
 *            applied.
 *   Returns  0 to continue. Anything else means that the library wants no more triangles. */
typedef int (*troupe_add_triangle)(void *sink, const double corners[9]);

/* Reads a mesh file for the library. The host implements this.
 *   user          The definition's `user` or `mesh_user`.
 *   path          The mesh file.
 *   add           The function to call for each triangle.
 *   sink          The first argument to pass to `add`.
 *   message       Receives the reason for a failure, which should name the file.
 *   message_size  The size of `message` in bytes, including the closing NUL.
 *   Returns       TROUPE_OK; or on failure, TROUPE_BAD_INPUT or TROUPE_IO. */
typedef int (*troupe_mesh_reader)(void *user, const char *path, troupe_add_triangle add, void *sink,
                                  char *message, size_t message_size);

/* ---- A whole session in one call */

typedef struct troupe_run_def {
    size_t size;          /* sizeof(troupe_run_def) */
    const char *scenario; /* the scenario file's path */
    /* The log file to record to, or NULL. If the file holds a recording that cannot be reproduced,
     * that is first moved to FILE.1, or the next free number. */
    const char *log;
    const char *database; /* the database file to record to, or NULL */
    int64_t duration_us;  /* 0 for the scenario's own */
    /* Reads the level, if its file is a mesh. May be NULL for a grid or a baked level. */
    troupe_mesh_reader read_mesh;
    void *mesh_user; /* read_mesh's first argument */
} troupe_run_def;

/* Returns the library's release, such as "1.2.3". The text is always valid. */
TROUPE_API const char *troupe_version(void);

/* Runs a scenario headless, as fast as it can, and returns when it has ended. Starts threads of
 * its own.
 *   def      What to run, and where to record it.
 *   outcome  Receives the number of ticks, the last hash, and the reason for a failure.
 *   Returns  TROUPE_OK; TROUPE_FAILED if the session failed, a `never` is broken or an `expect`
 *            query does not hold; TROUPE_BAD_INPUT for a bad definition or scenario; or the status
 *            of a file error. */
TROUPE_API troupe_status troupe_run(const troupe_run_def *def, troupe_outcome *outcome);

/* Simulates a recorded session again, and compares it with the recording. The recorded actions
 * of C hooks are played back.
 *   log      The log file's path.
 *   outcome  Receives the number of ticks and the last hash. If the replay differs, the message
 *            names the tick, entity and field.
 *   Returns  TROUPE_OK if they match. TROUPE_FAILED if they differ, or if the recorded session
 *            failed and fails again. TROUPE_OUTDATED if they differ because troupe's behaviour
 *            has changed on purpose; the message then says how. Or the status of a file error. */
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
    TROUPE_TEXT = 3,
    TROUPE_LIST = 4,  /* read its items with troupe_value_item */
    TROUPE_ENTITY = 5 /* only for setting a variable: an entity reads as TROUPE_TEXT, its name */
} troupe_value_kind;

/* What a variable holds. */
typedef struct troupe_value {
    troupe_value_kind kind;
    /* A number, in thousandths; 0 or 1 for a boolean; how many items a list has; or for text, 1 if
     * the variable holds the entity of that name. */
    int64_t number;
    const char *text; /* text, an entity's name, or a list as JSON; otherwise NULL */
} troupe_value;

typedef struct troupe_var {
    const char *name;
    troupe_value value;    /* in a cue, the value at the cue's time */
    int64_t rate;          /* how fast a number changes by itself, in billionths a second */
    troupe_maybe min, max; /* the bounds at which it stops changing */
} troupe_var;

/* Who or what plays a role of an interaction. */
typedef struct troupe_role {
    const char *role;   /* the role's name */
    const char *entity; /* who plays it, or NULL if the point `at` does */
    troupe_point at;
} troupe_role;

/* ---- Cues: what the game is to show and play. A member that a kind does not use is zero. */

/* The comments list the members that each kind uses. Ignore a kind that you do not know. */
typedef enum troupe_cue_kind {
    /* controller, clip, part, offset_us, rate, blend_us, loop, ik, ik_at; for root motion, points
     * and duration_us, and link if that crosses one. It is sent again when the rate changes. */
    TROUPE_CUE_CLIP = 1,
    TROUPE_CUE_CLIP_END = 2, /* controller, clip, part, blend_us, outcome */
    /* A walk: points, speed (0 while it waits). A flight: points, arc_mm, duration_us, offset_us,
     * and a speed of 0 while it is frozen; link, if it crosses one that has no clip. It replaces
     * the actor's previous move. */
    TROUPE_CUE_MOVE = 3,
    TROUPE_CUE_STOP = 4,      /* at, facing */
    TROUPE_CUE_PLACE = 5,     /* at, facing: either or both */
    TROUPE_CUE_PARENT = 6,    /* parent, socket; or with no parent, at and facing */
    TROUPE_CUE_SPAWN = 7,     /* like, at, facing, vars, solid, solid_at; also for the cast */
    TROUPE_CUE_REMOVE = 8,    /* the actor is gone; after a reload, it may be a door */
    TROUPE_CUE_VARS = 9,      /* vars: those that changed */
    TROUPE_CUE_SOUND = 10,    /* sound, at, event; part, if `at` is that part's position */
    TROUPE_CUE_VFX = 11,      /* vfx, at, event; part, as for a sound */
    TROUPE_CUE_UI = 12,       /* ui */
    TROUPE_CUE_HEAR = 13,     /* sound, source: the actor heard it */
    TROUPE_CUE_DOOR = 14,     /* door, open, locked; the actor is a walker who opened it */
    TROUPE_CUE_DEMOLISH = 15, /* at, radius_mm */
    TROUPE_CUE_SEE = 16,      /* source: the actor has begun to see it */
    TROUPE_CUE_LOSE = 17,     /* source: the actor no longer sees it */
    TROUPE_CUE_FOLEY = 18,    /* clip, event; its sound comes as a character cue */
    TROUPE_CUE_VOICE = 19,    /* voice */
    TROUPE_CUE_TUNE = 20,     /* sound (NULL for all), tuning */
    TROUPE_CUE_RELOAD = 21,   /* the session now has the edited scenario, rules and level */
    TROUPE_CUE_ERROR = 22,    /* hook, message: a hook failed under `on_error: skip` */

    /* What the listener hears. The actor is the listener and `at` its ears; see `audio`. */
    TROUPE_CUE_MUFFLING = 101, /* sound, source */
    TROUPE_CUE_SPACE = 102,
    TROUPE_CUE_AMBIENCE = 103, /* sound, source (NULL for the bed, the background loop) */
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

    /* outcome, result, hook: how an interaction, a step or a command turned out */
    TROUPE_CUE_OUTCOME = 301,

    TROUPE_CUE_KIND_LIMIT = 0x7fffffff /* not a kind: it fixes the enum's size */
} troupe_cue_kind;

/* The details of a cue about what the listener hears. */
typedef struct troupe_audio {
    troupe_maybe direction;          /* the facing towards the arriving sound or reflection */
    troupe_maybe direct_mm, path_mm; /* to the source: straight, and as sound travels */
    int64_t doorways;                /* how many the sound passes through */
    /* Muffling, each from 0 to 1000. `transmission` is that of all the closed doorways together. */
    troupe_maybe obstruction, occlusion, muffling, transmission;
    /* Space: the first reflection's delay, the distances to the surfaces around the listener, and
     * how open the place is, where 1000 is open air. */
    troupe_maybe delay_us, ceiling_mm, horizontal_mm, elevated_mm, outdoorness;
    const char *tail; /* the reverb: "small_room", "room", "hall", ... */
    /* Ambience: fade the loop's gain to level x volume, two ratios, over `fade_us`. */
    troupe_maybe level, volume;
    int64_t fade_us;
    bool steady; /* only its direction or muffling has changed */
    /* A caption: its words, where it comes from, and "plays", "begins", "moves" or "fades". */
    const char *text, *side, *news;
} troupe_audio;

/* The details of a cue about a character's own sounds. */
typedef struct troupe_character {
    const char *foot;                /* the foot that came down */
    const char *key, *previous_key;  /* this movement and the last, which choose the sound */
    const char *material, *layer;    /* the floor's material, and the sound's layer */
    troupe_maybe speed, elbow_speed; /* the body's speed, and the elbows' for cloth */
    troupe_maybe wetness, impact;    /* how wet it is, and how hard it landed */
    /* A breath: in or out; the emotion and effort that a `voice` step or a zone asked for; how hard
     * it is; and whether it follows the steps. */
    const char *phase, *emotion, *engaged;
    troupe_maybe intensity;
    bool rhythmic;
    /* The state that the sounds come from. A breath has an action too. */
    const char *gait, *action, *zone;
    bool airborne;
    int64_t steps; /* taken so far */
} troupe_character;

/* A direction to a voice. A member that is not set keeps its value. */
typedef struct troupe_voice {
    const char *action, *emotion, *engaged; /* "none" cancels the previous one */
    troupe_maybe min, max;                  /* of intensity */
    bool unclamps;                          /* cancels the previous min and max */
    int64_t over_us;                        /* how long the change takes */
} troupe_voice;

/* A change to ambient sounds. A member that is not set keeps its value. */
typedef struct troupe_tuning {
    troupe_maybe on;             /* 0 or 1 */
    troupe_maybe min_mm, max_mm; /* where the sound begins to fade, and is silent */
    troupe_maybe volume;         /* a ratio */
    const char *falloff;         /* "linear", "log", "reverse_log" or "inverse" */
    bool bed;                    /* it applies only to the bed, the background loop */
} troupe_tuning;

/* The details of an outcome cue. An interaction has one such cue: when it fails or is cancelled, or
 * else when its end has been shown. */
typedef struct troupe_result {
    int64_t interaction; /* its number in the recording; 0 if a command began none */
    const char *name;    /* the interaction's, or a bare step's key, such as "route"; may be NULL */
    const char *reason;  /* a sentence for users; NULL for "done" */
    int64_t failed_step; /* from 1, in the order written; or 0 */
    bool passed_over;    /* only that step has failed, in a handler or in `on_cancel` */
    /* "client", "script", "step", "rule", "host", "reaction", "choice" or "does"; NULL if unknown
     */
    const char *asked_by;
    int64_t asked_in; /* the interaction whose `do` step or on_done asked, or 0 */
    /* The command that asked, itself or through `do` steps, as in its receipt; or 0. */
    int64_t command;
    /* That command's ticket, if it is one of the last 65,536 that this session ran from
     * troupe_send. The cue may come before the receipt. */
    bool has_ticket;
    uint64_t ticket;
} troupe_result;

/* One thing for the game to show or play. */
typedef struct troupe_cue {
    troupe_cue_kind kind;
    const char *name;  /* the kind's name: "clip", "footstep", ... */
    int64_t seq;       /* from 1, with no gaps; 0 for a cue in a troupe_entity */
    int64_t at_us;     /* on the session's clock */
    int64_t op;        /* the operation that it shows, or 0 */
    const char *actor; /* the entity that it is about, or NULL */

    const troupe_point *at;     /* or NULL */
    troupe_maybe facing;        /* 0 is +Z, and 90,000 is +X */
    const troupe_point *points; /* the path from where the actor is now; for a flight, all of it */
    size_t point_count;
    int64_t speed; /* in millimetres a second */
    int64_t
        duration_us;   /* the whole of a flight; for root motion, the time left to cover `points` */
    int64_t offset_us; /* how much of the clip or flight is already over */
    int64_t arc_mm;    /* a flight's height above the straight line */

    int64_t controller;        /* with `op`, pairs a clip with its end */
    const char *clip, *part;   /* what plays, and on which part of the actor (NULL for all) */
    int64_t rate;              /* 1000 is as authored */
    int64_t blend_us;          /* the blend in; for a clip's end, the blend out */
    bool loop;                 /* the clip repeats until its end cue */
    const char *ik;            /* the entity that the clip reaches for */
    const troupe_point *ik_at; /* the position that it reaches for, or NULL */
    /* Of a clip: "played", "cut" or "skipped". In an outcome cue: one of troupe_event's outcomes,
     * or "skipped" for a command whose `if` was false. */
    const char *outcome;

    const char *parent, *socket; /* the entity that carries the actor, and where */
    const char *like;            /* the cast member that the actor is a copy of */
    const char *sound, *source;  /* a sound's name, and the entity heard or seen */
    const char *vfx, *ui;        /* as the scenario wrote them */
    const char *event;           /* the clip event that triggered the cue, if any */
    const troupe_var *vars;
    size_t var_count;
    const char *door;
    troupe_maybe open, locked; /* 0 or 1 */
    int64_t radius_mm;         /* of a demolition; 0 for one grid cell */

    /* Each of these is NULL except in the kinds that use it. */
    const troupe_audio *audio;
    const troupe_character *character;
    const troupe_voice *voice;
    const troupe_tuning *tuning;

    const char *hook, *message; /* the hook that failed, such as "on_timer", and why */

    /* A solid object's box: its width, height and depth, and the middle of its base in the object's
     * own frame. Both are NULL for any other entity. */
    const troupe_point *solid, *solid_at;

    const char *link; /* the ladder, vault or jump that the actor is crossing, or NULL */

    const troupe_result *result; /* NULL except in an outcome cue */
} troupe_cue;

/* ---- State */

typedef enum troupe_view {
    TROUPE_SHOWN = 0,  /* as the cues so far leave it, at the last frame's time */
    TROUPE_DECIDED = 1 /* as the simulation has it after its last tick, which may be ahead */
} troupe_view;

typedef struct troupe_entity {
    const char *name;
    const char *like;            /* the cast member that it is, or is a copy of */
    troupe_point at;             /* its carrier's position, if it is carried */
    int64_t facing;              /* its carrier's facing, if it is carried */
    const char *parent, *socket; /* the entity that carries it and where, or NULL */
    const troupe_var *vars;      /* sorted by name, with their current values */
    size_t var_count;
    /* Only in TROUPE_DECIDED: whether it is an actor, and whether an interaction holds or awaits
     * it. */
    bool actor, busy;
    /* Only in TROUPE_SHOWN: the clips and the move in progress, as cues that start part-way
     * through. */
    const troupe_cue *const *clips;
    size_t clip_count;
    const troupe_cue *move;       /* or NULL */
    troupe_point solid, solid_at; /* as in its spawn cue; zero if it is not solid */
} troupe_entity;

typedef struct troupe_door {
    const char *name;
    bool open, locked;
} troupe_door;

typedef struct troupe_state {
    int64_t at_us;                        /* the time of this state */
    const troupe_entity *const *entities; /* sorted by name */
    size_t entity_count;
    const troupe_door *const *doors; /* sorted by name */
    size_t door_count;
    const troupe_var *vars; /* the scenario's top-level variables, sorted by name */
    size_t var_count;
} troupe_state;

/* ---- Hooks: the game's rules, in C */

/* A running hook's handle to the simulation. It is valid only on the hook's thread, until it
 * returns. */
typedef struct troupe_hook troupe_hook;

/* The event that a hook is called for. It is valid until the hook returns. */
typedef struct troupe_event {
    const char *hook;  /* "on_hear", ... */
    int64_t now_us;    /* the simulation's clock */
    const char *actor; /* NULL in on_start, and for a timer or an interaction that has none */
    /* Each hook in troupe_session_def lists which of the members below it sets. Others are zero. */
    const char *name, *other;
    troupe_point at;
    int64_t level;
    bool rising;
    /* "done", "cancelled", "preempted", "busy", "unreachable" or "blocked" */
    const char *outcome;
    /* A group's name comes once for each member. The roles bound by `as` come last, and such a
     * role's `entity` may be a part, as in "table.north". */
    const troupe_role *roles;
    size_t role_count;
    const char *reason; /* why the outcome is not "done", in words; or NULL */
} troupe_event;

/* Handles an event for the game. The host implements this. It may call the troupe_hook_
 * functions, but no function that takes its own session.
 *   user     The definition's `user`.
 *   hook     The handle to pass to the troupe_hook_ functions.
 *   event    What happened.
 *   error    Where to write the reason for a failure. It is never NULL.
 *   Returns  TROUPE_OK. Anything else fails the session; or under `on_error: skip`, undoes what
 *            this call did and sends TROUPE_CUE_ERROR. */
typedef troupe_status (*troupe_hook_fn)(void *user, troupe_hook *hook, const troupe_event *event,
                                        troupe_error *error);

/* ---- Sessions */

typedef struct troupe_session troupe_session;

/* As a duration: run until troupe_stop or troupe_close, whatever the scenario says. */
#define TROUPE_FOREVER (-1)

typedef struct troupe_session_def {
    size_t size;          /* sizeof(troupe_session_def) */
    const char *scenario; /* the scenario file's path; may be NULL if there is `text` or a save */
    /* The scenario's text, or NULL to read it from the path. Files that it names are relative to
     * the path's folder, or to the working folder if there is no path. */
    const char *text;
    /* The log file to record to, or NULL. If the file holds a recording that cannot be reproduced,
     * that is first moved to FILE.1, or the next free number. */
    const char *log;
    const char *database; /* the database file to record to, or NULL */
    const char *label;    /* for the recording, or NULL */
    uint64_t seed;        /* replaces the scenario's, if it is not 0 or `has_seed` is set */
    bool has_seed;
    int64_t duration_us; /* 0 for the scenario's own; if it has none, TROUPE_FOREVER */
    bool ends_when_idle; /* a session with no duration ends when nobody has anything to do */
    /* If false (lock step), troupe_next_frame runs the ticks that are due, and calls the hooks. If
     * true, the simulation has its own thread, and no frame waits for it. Hooks and `print` are
     * then called on that thread, possibly before troupe_open returns. */
    bool threaded;

    void *user; /* the first argument of each callback */
    /* For a level whose file is a mesh. troupe_open and troupe_reload call it. */
    troupe_mesh_reader read_mesh;
    /* Receives each line that Lua rules print, and warnings of their errors under `on_error: skip`.
     * The line is valid during the call. NULL drops the lines. */
    void (*print)(void *user, const char *line);

    /* Any hook may be NULL. If the scenario's Lua rules have the same hook, theirs runs first. */
    troupe_hook_fn on_start; /* at tick 0, before the script */
    troupe_hook_fn on_idle;  /* the actor has nothing to do */
    troupe_hook_fn on_hear;  /* name (the sound), other (its source, or NULL), at */
    troupe_hook_fn on_see;   /* other */
    troupe_hook_fn on_lose;  /* other */
    troupe_hook_fn on_enter; /* name (the zone) */
    troupe_hook_fn on_leave; /* name (the zone) */
    troupe_hook_fn on_cross; /* name (the variable), level, rising */
    troupe_hook_fn on_done;  /* name (the interaction), outcome, roles, reason */
    troupe_hook_fn on_timer; /* name */

    /* A save to go on from: either a file's path, or its bytes. A save has its own scenario, rules,
     * level and seed. With `scenario` or `text` as well, the session changes to that content in its
     * first tick, as by troupe_reload. The clock, the ticks and `duration_us` count from the first
     * session's start. The first frame gives the whole scene as cues, with clips and moves part of
     * the way through. */
    const char *load;
    const void *load_bytes;
    size_t load_size;
} troupe_session_def;

/* Facts about a session that never change. */
typedef struct troupe_about {
    const char *uid;    /* of its recording: 32 hex digits, or "" if there is none */
    int64_t number;     /* in the database, or 0 */
    uint64_t seed;      /* the seed in use */
    int64_t tick_rate;  /* ticks a second */
    int64_t frame_rate; /* the scenario's suggestion at opening; the host may use any rate */
} troupe_about;

/* The result of a command sent with troupe_send. */
typedef struct troupe_receipt {
    uint64_t ticket;      /* as given to troupe_send */
    troupe_status status; /* anything but TROUPE_OK: it was refused, and changed nothing */
    const char *message;  /* why it was refused, or "" */
    int64_t tick;         /* the tick in which it took effect, which is already recorded */
    int64_t command;      /* its number, which outcome cues give too; 0 if it was refused */
} troupe_receipt;

/* One thing that was done to the world to make it fit edited content. */
typedef struct troupe_adjustment {
    int64_t tick;        /* in which the content changed */
    const char *kind;    /* "added", "removed", "cancelled", ... */
    const char *entity;  /* or NULL */
    int64_t interaction; /* its number in the recording, or 0 */
    const char *text;    /* a sentence for users */
} troupe_adjustment;

typedef struct troupe_frame {
    int64_t at_us; /* the session's clock: from 0, or from the time of a loaded save */
    int64_t tick;  /* the tick that contains that time */
    /* In order. In a threaded session, audio and character cues may come some frames late. */
    const troupe_cue *const *cues;
    size_t cue_count;
    const troupe_receipt *const *receipts; /* those that are new since the last frame */
    size_t receipt_count;
    bool paused; /* paused, with no troupe_step under way */
    bool ended;  /* this frame has the last cues and receipts; later frames are empty */
    /* Those made since the last frame, by a reload or by loading a save with edited content. */
    const troupe_adjustment *const *adjustments;
    size_t adjustment_count;
} troupe_frame;

/* Loads a scenario or a save, starts a session and begins recording.
 *   def      What to run, where to record it, and the callbacks.
 *   session  Receives the new session, or NULL on failure. Close it with troupe_close.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK; TROUPE_BAD_INPUT for a bad definition or scenario; TROUPE_DAMAGED for
 *            a save that is not whole; or the status of a file error. */
TROUPE_API troupe_status troupe_open(const troupe_session_def *def, troupe_session **session,
                                     troupe_error *error);

/* Ends the session if it is still running, completes its recording, and frees the session and
 * everything that it returned.
 *   session  The session. NULL is ignored.
 *   outcome  Receives the number of ticks, the last hash, and the reason for a failure.
 *   Returns  The whole session's status: if a frame failed, so does this. From a callback or
 *            during another call, it returns TROUPE_BAD_INPUT and does nothing. */
TROUPE_API troupe_status troupe_close(troupe_session *session, troupe_outcome *outcome);

/* Describes a session. Any thread.
 *   session  The open session, or NULL.
 *   Returns  Facts that are valid until the session is closed, or NULL for a NULL session. */
TROUPE_API const troupe_about *troupe_session_about(const troupe_session *session);

/* Advances the session, and gets the cues that are due. Call it once a frame.
 *   session   The open session.
 *   clock_us  The host's clock, from any origin. The first call starts the session's clock. Each
 *             later call advances it by the time since the previous call, times the speed. A
 *             step backwards counts as no time.
 *   frame     Receives the frame, which is valid until the next call. On failure it is empty,
 *             with `ended` set.
 *   error     Receives the reason for a failure.
 *   Returns   TROUPE_OK, or why the session failed. A failed session can only be closed. */
TROUPE_API troupe_status troupe_next_frame(troupe_session *session, int64_t clock_us,
                                           const troupe_frame **frame, troupe_error *error);

/* Formats a cue as one JSON object, as the socket would send it.
 *   session  The open session.
 *   cue      A cue that this session has returned since its last frame began.
 *   json     Receives the text, which is valid for as long as the cue is.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK; TROUPE_BAD_INPUT for another session's cue; or TROUPE_FAILED if memory
 *            ran out. */
TROUPE_API troupe_status troupe_cue_json(troupe_session *session, const troupe_cue *cue,
                                         const char **json, troupe_error *error);

/* Queues one command for the next tick. The command is checked in that tick, against what exists
 * then. Any thread.
 *   session  The open session.
 *   json     The command: a JSON object with no `at`, of up to 1 MB.
 *   ticket   Any number that the host chooses, to match the command with its receipt.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK if the command was queued; a later frame then has exactly one receipt for
 *            it. Otherwise there is no receipt. */
TROUPE_API troupe_status troupe_send(troupe_session *session, const char *json, uint64_t ticket,
                                     troupe_error *error);

/* Asks the session to end cleanly at the next tick. Keep calling troupe_next_frame until a frame
 * has `ended`. Any thread.
 *   session  The open session.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if the call is misused. */
TROUPE_API troupe_status troupe_stop(troupe_session *session, troupe_error *error);

/* Changes the session to an edited scenario, rules and level. It compiles them before it returns.
 * A later frame has TROUPE_CUE_RELOAD, and the `adjustments`.
 *   session   The open session.
 *   scenario  The scenario file's path, or NULL for the path that was last used.
 *   text      The scenario's text, or NULL to read it from the path. If both are NULL, the
 *             scenario is taken from where it was last taken. Files that it names are always read
 *             again.
 *   tick      Receives the first tick that has the new content, or -1 if nothing has changed. May
 *             be NULL.
 *   error     Receives the reason for a failure, with the file and line.
 *   Returns   TROUPE_OK; TROUPE_BAD_INPUT for a bad edit, or if the session is ending; or the
 *             status of a file error. After a failure the session goes on unchanged. */
TROUPE_API troupe_status troupe_reload(troupe_session *session, const char *scenario,
                                       const char *text, int64_t *tick, troupe_error *error);

/* ---- Saves. To load one, see `load` in troupe_session_def. */

/* A save that is being made, or is ready. It does not depend on its session: any one thread at a
 * time may use it, even during a frame or after troupe_close. */
typedef struct troupe_save_handle troupe_save_handle;

/* Begins a save of the latest tick, and returns without waiting for it. The save has every command
 * that has had its receipt. The session goes on unchanged.
 *   session  The open session.
 *   save     Receives the handle, or NULL on failure. Free it with troupe_save_free.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or why the session failed. A session that has ended can be saved. */
TROUPE_API troupe_status troupe_save(troupe_session *session, troupe_save_handle **save,
                                     troupe_error *error);

/* Tests whether a save has been made. Making it needs no further frame.
 *   save     The handle, or NULL.
 *   Returns  True if troupe_save_bytes would return at once, with the bytes or with a failure. */
TROUPE_API bool troupe_save_is_ready(troupe_save_handle *save);

/* Waits until a save has been made, and gets it. The bytes are those that
 * `troupe save RECORDING --tick N` writes.
 *   save     The handle.
 *   bytes    Receives the bytes, which are valid until the handle is freed; or NULL on failure.
 *   size     Receives their number.
 *   tick     Receives N: the save is of the end of that tick, or -1 if none had run. May be NULL.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or why the save could not be made. */
TROUPE_API troupe_status troupe_save_bytes(troupe_save_handle *save, const void **bytes,
                                           size_t *size, int64_t *tick, troupe_error *error);

/* Waits until a save has been made, writes it to a file, and waits until that is on the disk. Even
 * after a crash, the path has either the whole save or what it had before.
 *   save     The handle.
 *   path     The file to make or replace.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK; TROUPE_BAD_INPUT if the file is a database, a scenario or rules;
 *            TROUPE_IO; or why the save could not be made. */
TROUPE_API troupe_status troupe_save_write(troupe_save_handle *save, const char *path,
                                           troupe_error *error);

/* Frees a save, after waiting until it has been made.
 *   save  The handle. NULL is ignored. */
TROUPE_API void troupe_save_free(troupe_save_handle *save);

/* ---- Pause, step and speed. These apply from the next frame on. They change no decision, and are
 * not recorded. */

/* Stops the session's clock, or starts it again.
 *   session  The open session.
 *   paused   True to stop the clock, and false to start it.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if the call is misused. */
TROUPE_API troupe_status troupe_pause(troupe_session *session, bool paused, troupe_error *error);

/* Lets the following frames run a number of ticks, and then pauses.
 *   session  The open session.
 *   ticks    How many ticks to run, from 1 to a million.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if `ticks` is out of range. */
TROUPE_API troupe_status troupe_step(troupe_session *session, int64_t ticks, troupe_error *error);

/* Sets how fast the session's clock runs compared with the host's.
 *   session      The open session.
 *   thousandths  From 10 to 100,000. 1000 is the host's own speed.
 *   error        Receives the reason for a failure.
 *   Returns      TROUPE_OK, or TROUPE_BAD_INPUT if the speed is out of range. */
TROUPE_API troupe_status troupe_set_speed(troupe_session *session, int64_t thousandths,
                                          troupe_error *error);

/* ---- Reading the state. Results are valid until the next frame. In a threaded session,
 * TROUPE_DECIDED waits for the tick that is under way. The world is empty until a frame has
 * advanced the clock. */

/* Reads every entity and door.
 *   session  The open session.
 *   view     TROUPE_SHOWN or TROUPE_DECIDED.
 *   state    Receives the state, or NULL on failure.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK; TROUPE_BAD_INPUT for an unknown view; or why the session failed. */
TROUPE_API troupe_status troupe_read_state(troupe_session *session, troupe_view view,
                                           const troupe_state **state, troupe_error *error);

/* Reads one entity. The cost does not depend on the world's size.
 *   session  The open session.
 *   view     TROUPE_SHOWN or TROUPE_DECIDED.
 *   name     The entity's name.
 *   entity   Receives the entity, or NULL on failure.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK; TROUPE_BAD_INPUT if there is no such entity or view; or why the session
 *            failed. */
TROUPE_API troupe_status troupe_read_entity(troupe_session *session, troupe_view view,
                                            const char *name, const troupe_entity **entity,
                                            troupe_error *error);

/* Finds one of an entity's variables. Any thread.
 *   entity   An entity that the library returned, or NULL.
 *   name     The variable's name, or NULL.
 *   Returns  The value. Its kind is TROUPE_NONE if there is no such variable, or an argument is
 *            NULL. */
TROUPE_API troupe_value troupe_entity_var(const troupe_entity *entity, const char *name);

/* Finds one of the scenario's top-level variables. Any thread.
 *   state    A state that the library returned, or NULL.
 *   name     The variable's name, or NULL.
 *   Returns  The value. Its kind is TROUPE_NONE if there is no such variable, or an argument is
 *            NULL. */
TROUPE_API troupe_value troupe_state_var(const troupe_state *state, const char *name);

/* Reads one item of a list. Any thread.
 *   list     A value that the library returned, and that is still valid.
 *   index    The item's place, from 0.
 *   Returns  The item. Its kind is TROUPE_NONE if the value is not a list, or has no such item. */
TROUPE_API troupe_value troupe_value_item(troupe_value list, size_t index);

/* ---- Queries. They ask the simulation as it is between two ticks, change no hash, and are not
 * recorded. In a threaded session they wait for the tick that is under way. An answer is valid
 * until the session's next query. Fill in a query as you would a definition. */

/* Either a name or a point. */
typedef struct troupe_place {
    const char *name; /* an entity, a part such as "sofa.left", or a door; NULL for `at` */
    troupe_point at;
    bool on_floor; /* ignore `at.y`, and find the floor as for a scenario's point of two numbers */
} troupe_place;

typedef struct troupe_path {
    const troupe_point *points; /* none if there is no way */
    size_t point_count;
    int64_t length_mm;
} troupe_path;

typedef struct troupe_path_query {
    size_t size;       /* sizeof(troupe_path_query) */
    troupe_place from; /* an entity walks with its own radius */
    troupe_place to;
    int64_t near_mm; /* as a route's `near`, or 0 */
    /* From a point: the actor or object whose radius to use, or NULL for the level's. */
    const char *like;
} troupe_path_query;

typedef struct troupe_crossing {
    const char *link;
    size_t point; /* the link leads from the point with this index to the next */
} troupe_crossing;

typedef struct troupe_path_answer {
    int64_t tick, at_us; /* the answer is for the start of this tick, the next to be simulated */
    bool reachable;
    troupe_path path; /* it has no points if the place cannot be reached */
    const troupe_crossing *crossings;
    size_t crossing_count;
} troupe_path_answer;

/* Plans the path that a `route` step would take.
 *   session  The open session.
 *   query    Where from, and where to.
 *   answer   Receives the answer, or NULL on failure.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, even if there is no path; TROUPE_BAD_INPUT if nothing has one of the names,
 *            or a number is out of range; or why the session failed. */
TROUPE_API troupe_status troupe_query_path(troupe_session *session, const troupe_path_query *query,
                                           const troupe_path_answer **answer, troupe_error *error);

typedef struct troupe_fit_query {
    size_t size; /* sizeof(troupe_fit_query) */
    /* One of these two: what a `spawn` would copy, or what a `place` would move. */
    const char *like, *entity;
    troupe_place to;
    troupe_maybe facing; /* if it is not set, the facing that the step would give */
} troupe_fit_query;

typedef struct troupe_fit_answer {
    int64_t tick, at_us;    /* as in troupe_path_answer */
    bool fits;              /* anything does that is not solid */
    const char *blocked_by; /* an entity's or a door's name, or "a wall"; NULL if it fits */
    troupe_point at;        /* where it would stand, */
    int64_t facing;         /* and how */
} troupe_fit_answer;

/* Tests whether a `spawn` or a `place` step would find room for a solid object.
 *   session  The open session.
 *   query    What to put where.
 *   answer   Receives the answer, or NULL on failure.
 *   error    Receives the reason for a failure.
 *   Returns  As troupe_query_path. */
TROUPE_API troupe_status troupe_query_fit(troupe_session *session, const troupe_fit_query *query,
                                          const troupe_fit_answer **answer, troupe_error *error);

typedef struct troupe_sighting {
    const char *watcher, *target;
    int64_t distance_mm;
    bool noticed; /* the watcher looks for the target, and found it at its last look */
} troupe_sighting;

typedef struct troupe_sight_answer {
    int64_t tick, at_us;                     /* as in troupe_path_answer */
    const troupe_sighting *const *sightings; /* nearest first */
    size_t sighting_count;
} troupe_sight_answer;

/* Finds who can see whom: within the watcher's range and cone, with a clear line.
 *   session  The open session.
 *   watcher  The entity that looks, or NULL for all that can see `target`.
 *   target   The entity looked at, or NULL for all that `watcher` can see.
 *   answer   Receives the answer, or NULL on failure.
 *   error    Receives the reason for a failure.
 *   Returns  As troupe_query_path. It is TROUPE_BAD_INPUT if both names are NULL. */
TROUPE_API troupe_status troupe_query_sight(troupe_session *session, const char *watcher,
                                            const char *target, const troupe_sight_answer **answer,
                                            troupe_error *error);

/* ---- What a hook may do
 *
 * Results are valid until the hook returns. After TROUPE_BAD_INPUT nothing has changed, and the
 * hook may continue. After any other failure the hook has failed, whatever it returns. */

/* Requests an interaction, on the next tick.
 *   hook         The handle passed to the running hook.
 *   interaction  The interaction's name in the scenario.
 *   roles        Who plays each role. May be NULL if there are none. Give a group's name once for
 *                each member, or not at all for an empty group.
 *   role_count   The number of `roles`.
 *   error        Receives the reason for a failure.
 *   Returns      TROUPE_OK, or TROUPE_BAD_INPUT if the interaction is unknown or the roles do
 *                not suit it. */
TROUPE_API troupe_status troupe_hook_start(troupe_hook *hook, const char *interaction,
                                           const troupe_role *roles, size_t role_count,
                                           troupe_error *error);

/* Checks a command now, and runs it on the next tick.
 *   hook     The handle passed to the running hook.
 *   json     The command: a JSON object with no `at`.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if the command is not valid. */
TROUPE_API troupe_status troupe_hook_command(troupe_hook *hook, const char *json,
                                             troupe_error *error);

/* Spawns an entity at once, so that the hook can go on to use it.
 *   hook     The handle passed to the running hook.
 *   like     The actor or object in the scenario to copy.
 *   name     The name to give it, or NULL for `like`. A name that is taken gets a number.
 *   at       Where it appears, or NULL for where `like` starts.
 *   facing   Its facing in thousandths of a degree, if that is set.
 *   spawned  Receives the new entity's name, or NULL on failure.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if an argument is not valid or a solid does not fit. */
TROUPE_API troupe_status troupe_hook_spawn(troupe_hook *hook, const char *like, const char *name,
                                           const troupe_point *at, troupe_maybe facing,
                                           const char **spawned, troupe_error *error);

/* Lists the entities that exist: the scenario's in its order, and then spawned ones, oldest first.
 *   hook     The handle passed to the running hook.
 *   name     An entry of the scenario, a tag or an entity; or NULL for every entity.
 *   names    Receives the names. A part with the tag is named as in "table.north".
 *   count    Receives the number of names.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if the name is unknown. */
TROUPE_API troupe_status troupe_hook_all(troupe_hook *hook, const char *name,
                                         const char *const **names, size_t *count,
                                         troupe_error *error);

/* Lists the entities that an entity carries, in the order of troupe_hook_all.
 *   hook     The handle passed to the running hook.
 *   entity   The parent's name.
 *   names    Receives the names.
 *   count    Receives the number of names.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if there is no such entity. */
TROUPE_API troupe_status troupe_hook_children(troupe_hook *hook, const char *entity,
                                              const char *const **names, size_t *count,
                                              troupe_error *error);

/* Sets a variable at once.
 *   hook     The handle passed to the running hook.
 *   entity   The entity's name, or "world" for a top-level variable.
 *   name     The variable's name.
 *   value    The new value. The kind TROUPE_NONE removes the variable. A list must be one that the
 *            library returned; to make one, use troupe_hook_set_list.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if there is no such entity, or the name or value is
 *            not valid. */
TROUPE_API troupe_status troupe_hook_set_var(troupe_hook *hook, const char *entity,
                                             const char *name, troupe_value value,
                                             troupe_error *error);

/* Sets a variable to a list, at once.
 *   hook     The handle passed to the running hook.
 *   entity   The entity's name, or "world" for a top-level variable.
 *   name     The variable's name.
 *   items    Numbers, booleans, text and entities. May be NULL if there are none.
 *   count    The number of `items`.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT as for troupe_hook_set_var. */
TROUPE_API troupe_status troupe_hook_set_list(troupe_hook *hook, const char *entity,
                                              const char *name, const troupe_value *items,
                                              size_t count, troupe_error *error);

/* Reads a variable, as the simulation has it at this instant.
 *   hook     The handle passed to the running hook.
 *   entity   The entity's name, or "world" for a top-level variable.
 *   name     The variable's name.
 *   value    Receives the value. Its kind is TROUPE_NONE if there is no such variable or entity.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if the call is misused. */
TROUPE_API troupe_status troupe_hook_var(troupe_hook *hook, const char *entity, const char *name,
                                         troupe_value *value, troupe_error *error);

/* Sets a timer that calls on_timer. It replaces any timer with the same entity and name.
 *   hook      The handle passed to the running hook.
 *   entity    The entity that the timer belongs to, or NULL for none.
 *   name      The timer's name, which on_timer receives.
 *   delay_us  How long to wait. A negative delay only removes the existing timer.
 *   error     Receives the reason for a failure.
 *   Returns   TROUPE_OK, or TROUPE_BAD_INPUT if there is no such entity, or the name or delay is
 *             not valid. */
TROUPE_API troupe_status troupe_hook_timer(troupe_hook *hook, const char *entity, const char *name,
                                           int64_t delay_us, troupe_error *error);

/* Reads an entity and its variables, as the simulation has them at this instant.
 *   hook     The handle passed to the running hook.
 *   name     The entity's name.
 *   entity   Receives the entity, or NULL on failure.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if there is no such entity. */
TROUPE_API troupe_status troupe_hook_entity(troupe_hook *hook, const char *name,
                                            const troupe_entity **entity, troupe_error *error);

/* Draws a random number that depends only on the seed, the time and the hook's actor.
 *   hook     The handle passed to the running hook.
 *   low      The lowest possible result.
 *   high     The highest possible result.
 *   number   Receives the result.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if `low` is above `high`. */
TROUPE_API troupe_status troupe_hook_random(troupe_hook *hook, int64_t low, int64_t high,
                                            int64_t *number, troupe_error *error);

/* Finds the actors within a straight-line distance of a point.
 *   hook       The handle passed to the running hook.
 *   centre     The point.
 *   radius_mm  The distance, from 0 up.
 *   actors     Receives the actors' names, nearest first.
 *   count      Receives the number of names.
 *   error      Receives the reason for a failure.
 *   Returns    TROUPE_OK, or TROUPE_BAD_INPUT if the radius is negative or the point is out of
 *              range. */
TROUPE_API troupe_status troupe_hook_near(troupe_hook *hook, troupe_point centre, int64_t radius_mm,
                                          const char *const **actors, size_t *count,
                                          troupe_error *error);

/* Tests whether one entity can see another now: within its range and cone, with a clear line.
 *   hook     The handle passed to the running hook.
 *   watcher  The name of the entity that looks.
 *   other    The name of the entity looked at.
 *   sees     Receives the answer. It is false if either entity does not exist.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if the call is misused. */
TROUPE_API troupe_status troupe_hook_sees(troupe_hook *hook, const char *watcher, const char *other,
                                          bool *sees, troupe_error *error);

/* Finds where an entity, a part or a door is.
 *   hook     The handle passed to the running hook.
 *   name     The name of the entity, part or door.
 *   at       Receives the position.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if nothing has that name. */
TROUPE_API troupe_status troupe_hook_place(troupe_hook *hook, const char *name, troupe_point *at,
                                           troupe_error *error);

/* Finds the floor's height, as is done for a scenario's point of two numbers.
 *   hook     The handle passed to the running hook.
 *   at       Gives `x` and `z`, and receives the floor's `y`.
 *   error    Receives the reason for a failure.
 *   Returns  TROUPE_OK, or TROUPE_BAD_INPUT if the point is out of range. */
TROUPE_API troupe_status troupe_hook_floor(troupe_hook *hook, troupe_point *at,
                                           troupe_error *error);

/* Plans the path that a `route` step would take.
 *   hook          The handle passed to the running hook.
 *   from          Where the path starts. If an actor is exactly there, the path keeps its radius.
 *   to            Where the path ends.
 *   within_reach  True to let the path end at arm's length from a `to` that is off the floor, as
 *                 a route to an entity does.
 *   path          Receives the path, which has no points if there is no way; or NULL on failure.
 *   error         Receives the reason for a failure.
 *   Returns       TROUPE_OK, or TROUPE_BAD_INPUT if a point is out of range. */
TROUPE_API troupe_status troupe_hook_path(troupe_hook *hook, troupe_point from, troupe_point to,
                                          bool within_reach, const troupe_path **path,
                                          troupe_error *error);

#ifdef __cplusplus
}
#endif

#endif
