/* A scenario, checked and compiled. It is immutable, and shared between threads. */
#ifndef TROUPE_CONTENT_CONTENT_H
#define TROUPE_CONTENT_CONTENT_H

#include "base/map.h"
#include "content/compile/foley.h"
#include "content/compile/offers.h"
#include "content/compile/senses.h"
#include "content/compile/zone.h"
#include "content/misreadings.h"
#include "content/step.h"
#include "record/record.h"
#include "record/tuning.h"
#include "world/world.h"

struct mesh_reader;

struct clip {
    const char *name;
    int64_t length_us, blend_out_us;
    bool interruptible, loop;
    int64_t max_rate;         /* 0 unless above 1 */
    struct ints branches_us;  /* ascending, each above 0 and at most the length */
    struct maybe_point moves; /* root motion over length less blend, with +Z ahead of the actor */
    LIST_OF(struct event) events; /* name, at_us, sound and vfx; by time */
    struct clip_foley foley;
};

struct sound {
    const char *name;
    int64_t noise_mm;
    struct spread spread;
    bool has_radii;      /* `min` or `max` was written */
    bool ambient;        /* it is the bed, or something's hum */
    int64_t volume;      /* of FULL_LEVEL */
    const char *caption; /* its name unless it has other words; NULL for none */
    /* A sample, from the scenario's folder unless absolute, or NULL. Loading never opens it. */
    const char *file;
    struct position file_written;
};

/* Places are relative to the entity, with +Z ahead of it. */
struct part {
    const char *name;
    int64_t mask;
    struct point at;
    struct maybe_int facing;
    struct maybe_point approach; /* where a route to it ends, if not `at` */
    struct position written;
};

/* The program's first role is the actor; its second, if it has one, is the noise's source. */
struct reaction {
    const struct sound *sound;
    const struct program *program;
};

/* Without catching up, the rate is FIXED_ONE and the time NEVER_US. */
struct catch_up {
    bool enabled;
    int64_t route_rate, resync_after_us;
};

/* One entry of `actors` or `objects`: what its `count` entities, and those spawned like it, share.
 */
struct kind {
    const char *name;
    bool actor;
    bool random_at;
    struct point at;
    int64_t facing, speed, hearing;
    const struct character *character; /* or NULL */
    const struct sound *hum;           /* or NULL */
    struct position hum_written;
    LIST_OF(struct part) parts;
    struct vars vars;     /* those that start with a value */
    struct vars declared; /* the same, and those that start as null */
    struct call does;     /* `with` has REF_NONE for the role that the entity itself plays */
    LIST_OF(struct reaction) reacts;
    const struct sight *sight; /* or NULL */
    struct map ignores;        /* a set of the names of sounds and entities */
    LIST_OF(struct need) needs;
    LIST_OF(struct offer_def) offers;
    struct catch_up catch_up; /* its own, or else the scenario's; likewise `avoidance` */
    bool avoidance;
};

/* An entity that is there from the start. */
struct cast_member {
    const char *name;
    const struct kind *kind;
};

struct door_def {
    const char *name;
    uint32_t number; /* in the world */
    struct point at; /* on the floor, in it */
    struct door start;
};

struct stall {
    int64_t at_us, for_us;
    bool render;
};

/* Something that the scenario defines and never mentions. */
struct unused {
    const char *noun, *name;
    struct position written;
};

struct content {
    struct source source;           /* its name has no folder */
    uint64_t hash;                  /* of all but its rules: see runtime/fingerprint.h */
    struct level *level;            /* open ground if the scenario has none */
    LIST_OF(struct source) sources; /* `source`, then every text file that it draws on */
    struct maybe_int duration_us;
    const struct sources *files; /* for content_place */
    uint64_t seed;
    int64_t tick_rate, frame_rate;
    int64_t keenest_hearing;          /* of all the kinds of actor */
    int64_t longest_look_period;      /* in ticks; 0 if nothing has sight */
    struct map sought;                /* a set of all the names that any sight has */
    LIST_OF(struct cast_member) cast; /* in the order written */
    LIST_OF(struct door_def) doors;   /* door n is item n - 1 */
    const char *listener;             /* a cast member's name, or NULL */
    const struct sound *bed;          /* or NULL */
    LIST_OF(struct sound) all_sounds; /* in the order written */
    struct zones zones;
    struct map characters, materials; /* by name */
    struct commands script;
    struct source rules;    /* with no name if it has none */
    const char *rules_path; /* for messages */
    LIST_OF(struct unused) unused;
    struct expectations expectations;
    const struct position *queries_written; /* one for each of those */
    LIST_OF(struct stall) stalls;           /* by time */

    /* By name, to the struct. `members` gives a cast member. */
    struct map clips, sounds, kinds, members, programs, door_names;
    struct map recorded_starts;  /* from a name to a point that content_start is to give */
    struct content_names *names; /* what the command compiler needs besides */
    bool as_recorded;            /* see content_restore_as_recorded */
    struct misreadings misreadings;
    struct pool pool;
};

/* Stands between mistakes that are reported together, each with its own place. */
#define CONTENT_NEXT_MISTAKE " -- and "

/* Reads a scenario and the files that it names. Without a reader, its level cannot
 * be a mesh. */
enum status content_load(const char *path, const struct mesh_reader *reader,
                         struct content **content, struct error *error);
/* The same, as if the file at `path` held these bytes. */
enum status content_load_text(const char *path, struct span raw, const struct mesh_reader *reader,
                              struct content **content, struct error *error);
/* Compiles a recording's sources and encoded level (empty to use the scenario's own `text`, or
 * open ground), touching no file. */
enum status content_restore_sources(const struct source *sources, size_t count, struct span level,
                                    struct content **content, struct error *error);
/* The same, for showing a recording whose level had other floors when it was made: an actor may
 * start off the floor. The caller fills in `recorded_starts`. */
enum status content_restore_to_show(const struct source *sources, size_t count, struct span level,
                                    struct content **content, struct error *error);
/* As content_restore_to_show, but reads it as sequencer 1 did, so that its names and values are
 * those in the records. `misreadings` says where that is not how it is read today. */
enum status content_restore_as_recorded(const struct source *sources, size_t count,
                                        struct span level, struct content **content,
                                        struct error *error);
void content_destroy(struct content *content);

/* A world of its level, with the doors as the scenario starts them. */
enum status content_make_world(const struct content *content, struct world **world,
                               struct error *error);

/* A position as its author knows it. */
struct place {
    const char *file;
    uint32_t line, column;
};

struct place content_place(const struct content *content, struct position at);
/* Whether `path` leads to a file that it was loaded from. */
bool content_was_read_from(const struct content *content, const char *path);
/* Where the byte at `offset` of an expectation's query was written. */
struct position content_query_position(const struct content *content, size_t index, size_t offset);

/* These two allocate from `pool`, which the caller releases when the commands are done with. */

/* JSON Lines: a command with its `at` on each line. */
enum status content_load_inputs(const struct content *content, const char *path, struct pool *pool,
                                struct commands *commands, struct error *error);
/* A command's `json` from a recording. Any entity's name passes, since the command was checked when
 * it was first given and may name something spawned since; `resync` passes too. */
enum status content_restore_command(const struct content *content, const char *json,
                                    struct pool *pool, struct command *command,
                                    struct error *error);

/* What an `add` would find. A variable that is null counts as a number. */
enum addend { ADDEND_UNKNOWN, ADDEND_NUMBER, ADDEND_MISSING, ADDEND_NOT_NUMBER };

/* The entities that exist besides those that the scenario can make. */
struct known_names {
    bool (*has)(const void *context, const char *name);
    const void *context;
};

/* A hook's command, which has no `at`. The error has no place, since the text is not the user's. */
enum status content_compile_hook_command(const struct content *content, const char *json,
                                         struct known_names known, struct pool *pool,
                                         struct command *command, struct error *error);

/* Asked with the context of `known_names`. `entity` is NULL for one that the command will spawn or
 * claim. */
typedef enum addend addend_finder(const void *context, const char *entity, const char *var);
/* The same for a client's command, whose `add` is checked against the session as it is. */
enum status content_compile_live_command(const struct content *content, const char *json,
                                         struct known_names known, addend_finder *find_addend,
                                         struct pool *pool, struct command *command,
                                         struct error *error);
/* A made-up command, which is refused if any `add` that it leads to could fail. */
enum status content_compile_random_command(const struct content *content, const char *json,
                                           struct known_names known, struct pool *pool,
                                           struct command *command, struct error *error);

/* Whether any of the cast has a `does`, so that a session never runs out of things to do. */
bool content_has_routine(const struct content *content);
/* Where a cast member starts; for `at: random`, from a stream keyed by the seed and its name. */
struct point content_start(const struct content *content, const struct cast_member *member,
                           uint64_t seed);
/* NULL if it has no part of that name. */
const struct part *kind_part(const struct kind *kind, const char *name);
/* The first of that name, or NULL. */
const struct var *vars_find(struct vars vars, const char *name);

#endif
