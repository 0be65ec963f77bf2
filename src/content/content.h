/* A scenario, loaded from its files, validated and compiled into `struct content`; and commands,
 * compiled against it. Content is immutable, so threads share it without locks.
 *
 * content.c drives the loading: parse/ turns YAML, JSON and CSV into one kind of tree, level/ reads
 * the level, and compile/ turns the tree into the structs here and in step.h. */
#pragma once

#include "content/invariants.h"
#include "content/misreadings.h"
#include "content/step.h"
#include "content/zone.h"
#include "record/record.h"
#include "world/nav_link.h"
#include "world/solid.h"

struct mesh_reader;

struct clip {
    const char *name;
    int64_t length_us, blend_out_us;
    bool interruptible, loop;
    int64_t max_rate;         /* the fastest playback, in thousandths; 0 if it cannot speed up */
    struct ints branches_us;  /* ascending, each above 0 and at most the length */
    struct maybe_point moves; /* root motion over (length - blend out); +Z is forward */
    LIST_OF(struct event) events; /* sorted by time; only name, at_us, sound and vfx are set */
    struct clip_foley foley;
};

struct sound {
    const char *name;
    int64_t noise_mm;
    struct spread spread;
    bool has_radii;      /* `min` or `max` was written */
    bool ambient;        /* used as the `bed` or as an entity's `hum` */
    int64_t volume;      /* FULL_LEVEL is 100% */
    const char *caption; /* the name by default; NULL for no caption */
    /* The sample's path, absolute or from the scenario's folder; or NULL. Loading never opens it.
     */
    const char *file;
    struct position file_written;
};

/* See tags.h. */
struct tags {
    const struct tag *const *items;
    size_t count;
};

/* A named part of an entity, such as a seat. Points are relative to the entity; +Z is forward. */
struct part {
    const char *name;
    int64_t mask;
    struct point at;
    struct maybe_int facing;
    struct maybe_point approach; /* where a route to the part ends; the default is `at` */
    struct tags tags;
    struct position written;
};

/* What an actor starts on hearing a sound, or on seeing someone. The actor plays the program's
 * first role, and the noise's source or the one seen plays the second, if there is one. */
struct reaction {
    const struct sound *sound; /* NULL for sight */
    const struct program *program;
    uint32_t site;
};

/* How the renderer makes up for lag. When disabled, the rate is FIXED_ONE and the time NEVER_US. */
struct catch_up {
    bool enabled;
    int64_t route_rate, resync_after_us;
};

/* The test of an `if`, an `until` or an invariant. sim/steps/condition.c evaluates it. */
struct condition {
    enum condition_kind {
        CONDITION_VAR, /* all its comparisons hold; with none, the variable is set and true */
        CONDITION_ALL,
        CONDITION_ANY,
        CONDITION_NONE, /* none of its terms holds */
        CONDITION_IN,   /* `owner` is in `zone` */
        CONDITION_NEAR, /* `owner` is at most `within_mm` from `other` */
        CONDITION_SOME, /* all its terms hold for some bearer of `tag`, which they name as `pick` */
    } kind;
    LIST_OF(struct condition) terms;

    struct ref owner; /* the role or entity that has the variable */
    const char *var;
    struct wanted {
        bool given;
        struct value value;          /* VALUE_NONE for null */
        struct refs refs;            /* what its entities stand for; see operand.h */
    } is, is_not, has, above, below; /* both bounds are exclusive */

    const struct zone *zone;
    struct ref other;
    int64_t within_mm;

    const struct tag *tag;
    size_t pick; /* the `role` of a REF_PICK; below LIMIT_PICKS */
    /* A bit for each pick that it names, and that a CONDITION_SOME above it makes. */
    uint32_t picks;
};

/* Initialises an array with all that a CONDITION_VAR may compare its variable with. */
#define CONDITION_WANTED(condition)                                                                \
    {                                                                                              \
        &(condition)->is, &(condition)->is_not, &(condition)->has, &(condition)->above,            \
            &(condition)->below                                                                    \
    }

/* Needs' names are interned, so they can be compared by address. */
struct need {
    const char *name;
    int64_t weight, above;
};

/* An interaction that an entity offers to actors with needs. */
struct offer_def {
    struct call call;   /* the actor plays the first unbound role */
    bool binds_offerer; /* the offering entity plays the second unbound role */
    struct vars satisfies;
    struct vars amounts; /* `satisfies` plus `promises`, summed for each need */
    struct maybe_int within_mm;
    const struct condition *condition;
    uint64_t hash; /* of what was written, as in hash_tree */
    uint32_t site;
};

enum { SIGHT_EYE_HEIGHT_MM = 1600, SIGHT_RANGE_LIMIT_MM = 1000000 };

/* What an entity looks for, and what it starts on seeing that. */
struct sight {
    int64_t range_mm, fov, height_mm;
    int64_t period;             /* ticks between looks */
    bool narrow;                /* it sees only those in `named`, instead of every actor */
    struct map named;           /* the set of names in `for` and `notices` */
    struct map notices;         /* name -> struct reaction */
    const struct reaction *any; /* for anyone not in `notices`, or NULL */
};

/* Looks up an entity in a map by its own name, and then by `like`, the name of its kind. */
static inline void *senses_find(const struct map *names, const char *entity, const char *like) {
    void *found = names->count ? map_get_text(names, entity) : NULL;
    return found || !names->count ? found : map_get_text(names, like);
}

/* A template for entities: one entry of `actors` or `objects`. It is shared by the entry's `count`
 * copies, and by every entity that is spawned `like` it. */
struct kind {
    const char *name;
    bool actor;
    bool random_at;
    struct point at;
    int64_t facing, speed, hearing;
    int32_t radius_mm;                 /* an object that walks has the level's */
    const struct solid *solid;         /* relative to the entity, and not prepared; or NULL */
    const struct character *character; /* or NULL */
    const struct sound *hum;           /* or NULL */
    struct position hum_written;
    LIST_OF(struct part) parts;
    struct tags tags;
    const struct tag *copies; /* what NAME.any chooses from, if the entry has a `count` */
    struct vars vars;         /* the variables that start with a value */
    struct vars declared;     /* `vars`, and also those that start as null */
    struct call does; /* the default interaction; the entity plays the role that is REF_NONE */
    uint32_t does_site;
    LIST_OF(struct reaction) reacts;
    const struct sight *sight; /* or NULL */
    struct map ignores;        /* a set of the names of sounds and entities */
    LIST_OF(struct need) needs;
    LIST_OF(struct offer_def) offers;
    struct catch_up catch_up; /* this and `avoidance` default to the scenario's */
    bool avoidance;
};

/* Returns the part with this mask, or NULL if there is none or the part is at the entity's origin.
 * Sounds and effects start from such a part. `kind` may be NULL. */
static inline const struct part *part_with_place(const struct kind *kind, int64_t mask) {
    for (size_t i = 0; mask && kind && i < kind->parts.count; i++) {
        const struct part *part = &kind->parts.items[i];
        if (part->mask == mask)
            return point_equal(part->at, (struct point){0}) ? NULL : part;
    }
    return NULL;
}

/* An entity that exists from the start. Together these are the cast. */
struct cast_member {
    const char *name;
    const struct kind *kind;
};

struct door_def {
    const char *name;
    uint32_t number; /* as world_door takes it */
    struct point at; /* on the floor, inside the door */
    struct door start;
};

/* A deliberate pause of the simulation, or of the renderer. */
struct stall {
    int64_t at_us, for_us;
    bool render;
};

/* Sorted by time. */
struct stalls {
    const struct stall *items;
    size_t count;
};

/* Something that the scenario defines and never mentions. */
struct unused {
    const char *noun, *name;
    struct position written;
};

struct content {
    struct source source;           /* the scenario's own file; its name has no folder */
    uint64_t hash;                  /* excludes the rules: see runtime/fingerprint.h */
    struct level *level;            /* open ground if the scenario has none */
    int32_t walker_radius_mm;       /* of an actor that has no `radius` */
    bool has_solids;                /* some kind is solid */
    struct world *fixtures;         /* the cast's solids that are not at random; or NULL */
    LIST_OF(struct source) sources; /* `source`, then every other text file that was read */
    struct maybe_int duration_us;
    const struct sources *files; /* for content_place */
    uint64_t seed;
    int64_t tick_rate, frame_rate;
    int64_t keenest_hearing;          /* the highest `hearing` of any kind of actor */
    int64_t longest_look_period;      /* in ticks; 0 if nothing has sight */
    struct map sought;                /* the union of every sight's `named` */
    LIST_OF(struct cast_member) cast; /* in the order written */
    const struct kind *world; /* only `name` and the top-level `vars`; NULL if there are none */
    LIST_OF(struct door_def) doors;   /* door n is item n - 1 */
    const char *listener;             /* a cast member's name, or NULL */
    const struct sound *bed;          /* or NULL */
    LIST_OF(struct sound) all_sounds; /* in the order written */
    struct zones zones;
    struct nav_links links;           /* in the order written */
    struct map characters, materials; /* by name */
    struct commands script;
    struct source rules;    /* the Lua file; its name is NULL if there is none */
    const char *rules_path; /* for messages */
    bool skips_errors;      /* `on_error: skip` */
    LIST_OF(struct unused) unused;
    struct invariant_defs invariants;
    struct declared_invariants declared_invariants; /* the same, as recorded */
    struct expectations expectations;
    const struct position *queries_written; /* one for each expectation */
    struct stalls stalls;
    const struct player_def *player; /* NULL if the scenario has no `player`; see player.h */

    /* Each maps a name to its struct. `members` holds the cast. */
    struct map clips, sounds, kinds, members, programs, door_names, link_names, tags;
    struct map recorded_starts;  /* name -> point; overrides content_start */
    struct content_names *names; /* see names.h */
    struct site_table *sites;    /* see sites.h */
    bool as_recorded;            /* see content_restore_as_recorded */
    struct misreadings misreadings;
    struct pool pool;
};

/* Separates the mistakes in one error message. Each mistake has its own FILE:LINE:COLUMN. */
#define CONTENT_NEXT_MISTAKE " -- and "

/* ---- Loading. Free the result with content_destroy. */

/* Loads a scenario and the files that it names. If `reader` is NULL, a mesh level is refused. */
enum status content_load(const char *path, const struct mesh_reader *reader,
                         struct content **content, struct error *error);
/* Does the same, as if the file at `path` held the bytes `raw`. */
enum status content_load_text(const char *path, struct span raw, const struct mesh_reader *reader,
                              struct content **content, struct error *error);
/* Compiles the sources and encoded level that a recording holds, without opening any file. If
 * `level` is empty, the level is the scenario's own `text`, or open ground. */
enum status content_restore_sources(const struct source *sources, size_t count, struct span level,
                                    struct content **content, struct error *error);
/* Does the same, but lets actors start off the floor. This serves to show an old recording whose
 * level had different floors at the time. The caller fills in `recorded_starts`. */
enum status content_restore_to_show(const struct source *sources, size_t count, struct span level,
                                    struct content **content, struct error *error);
/* Like content_restore_to_show, but repeats the faults of sequencer 1 (see misreadings.h), so that
 * names and values match those in its records. */
enum status content_restore_as_recorded(const struct source *sources, size_t count,
                                        struct span level, struct content **content,
                                        struct error *error);
void content_destroy(struct content *content);

/* ---- Places in the source files. */

/* A position as the user sees it: a file, and a line within that file. */
struct place {
    const char *file;
    uint32_t line, column;
};

struct place content_place(const struct content *content, struct position at);
/* Returns whether `path` is one of the files that the content was loaded from. */
bool content_was_read_from(const struct content *content, const char *path);

/* The SQL of one of the content's expectations. */
struct content_query {
    const struct content *content;
    size_t index;
};

/* Finds where the byte at `offset` of a content_query is in its file. It has the signature of
 * `locate` in store/query.h. */
void content_locate_query(const void *content_query, size_t offset, size_t *line, size_t *column);

/* ---- Compiling commands. Each function allocates from `pool`, which must outlive the commands.
 * inputs.h has those for an inputs file. */

/* Compiles a command's `json` from a recording. It accepts any entity's name, because the command
 * was checked when first given and may name a spawned entity. It also accepts `resync`. */
enum status content_restore_command(const struct content *content, const char *json,
                                    struct pool *pool, struct command *command,
                                    struct error *error);

/* Tells the compiler about live entities that the scenario itself cannot create. */
struct known_names {
    bool (*has)(const void *context, const char *name);
    const void *context;
};

/* Compiles a hook's command, which has no `at`. An error has no FILE:LINE:COLUMN, because the user
 * did not write the JSON. */
enum status content_compile_hook_command(const struct content *content, const char *json,
                                         struct known_names known, struct pool *pool,
                                         struct command *command, struct error *error);

/* The state of the variable that an `add` would change. A null variable counts as a number. */
enum addend { ADDEND_UNKNOWN, ADDEND_NUMBER, ADDEND_MISSING, ADDEND_NOT_NUMBER };

/* Looks up a variable in the running session. `context` is that of the `known_names`. `entity` is
 * NULL for an entity that the command has yet to spawn or claim. */
typedef enum addend addend_finder(const void *context, const char *entity, const char *var);
/* Compiles a client's command like a hook's, and checks each `add` against the running session. */
enum status content_compile_live_command(const struct content *content, const char *json,
                                         struct known_names known, addend_finder *find_addend,
                                         struct pool *pool, struct command *command,
                                         struct error *error);
/* Compiles a command that a soak generated. It refuses the command if any `add` could fail. */
enum status content_compile_random_command(const struct content *content, const char *json,
                                           struct known_names known, struct pool *pool,
                                           struct command *command, struct error *error);

/* ---- Queries. */

/* Creates a world from the level, with the doors in their starting state. */
enum status content_make_world(const struct content *content, struct world **world,
                               struct error *error);
/* Adds the solids of the cast, as they stand at the start, for tools that run no session. */
enum status content_add_solids(const struct content *content, uint64_t seed, struct world *world,
                               struct error *error);
/* Returns whether any cast member has a `does`, in which case a session never goes idle. */
bool content_has_routine(const struct content *content);
/* Returns where a cast member starts. `at: random` depends only on the seed and the member's name.
 */
struct point content_start(const struct content *content, const struct cast_member *member,
                           uint64_t seed);
/* Returns the prepared box of a solid kind whose entity has this pose. It has no name. */
struct solid kind_solid_at(const struct kind *kind, struct point at, int64_t facing);
/* Keeps one entity's box in a world. `*added` is the box that is there now, or NULL. Pass a NULL
 * kind while the entity is absent, carried or moving. Makes no edit if nothing has changed. */
enum status kind_put_solid(const struct kind *kind, struct point at, int64_t facing,
                           struct world *world, const struct solid **added, struct error *error);
/* Returns the part of that name, or NULL. */
const struct part *kind_part(const struct kind *kind, const char *name);
/* Returns the first variable of that name, or NULL. */
const struct var *vars_find(struct vars vars, const char *name);
