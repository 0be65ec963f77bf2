/* What the parts of the scenario and command compiler share. All of it runs inside pool_run. */
#ifndef TROUPE_CONTENT_COMPILE_COMPILER_H
#define TROUPE_CONTENT_COMPILE_COMPILER_H

#include "content/compile/variables.h"
#include "content/content.h"
#include "content/level/level_file.h"
#include "content/parse/node.h"
#include "content/parse/sources.h"

/* The names that spawn steps give, each to a `struct spawnable`. */
struct spawnables {
    struct map map;
    struct name_list names;
};

struct content_names {
    struct variable_names variables;
    struct name_list clips, sounds, kinds, programs, parts, doors;
    struct map any_part; /* the parts of every kind */
    struct name_list needs;
    struct map any_need; /* to the name itself */
    struct name_list characters, materials, matrix_keys;
    struct map matrix_key_map;
    struct spawnables spawnables;
};

/* That what is bound to a role suits it. */
struct binding_check {
    struct position at;
    const struct program *program;
    size_t role;
    struct ref ref;
    const struct kind *kind; /* where known */
};

struct compiler {
    struct reader in;
    const struct content *content;
    enum content_origin {
        FROM_SCENARIO,
        FROM_INPUTS,
        FROM_RECORDING,
        FROM_HOOK,
        FROM_CLIENT
    } origin;
    struct spawnables *spawnables;   /* the scenario's, or besides those, an inputs file's */
    struct variable_names variables; /* an inputs file's, or one command's */
    struct known_names known;
    addend_finder *find_addend; /* without it, a live command's `add` is checked when it runs */
    bool wary;                  /* refuses every `add` that could fail, not only those that must */
    bool any_start;             /* nobody need start on the floor */
    VEC(struct binding_check) checks; /* waiting for every interaction to be compiled */
    struct error wrong_adds;          /* all so far */
    bool wrong_adds_full;
    struct map lookups; /* from a node to what kind of thing it was looked up as */
};

/* One program being compiled. With no program, it serves to look up names outside of any. */
struct scope {
    struct compiler *compiler;
    struct reader *in;
    struct program *program;
    VEC(const char *) roles;
    struct map role_names; /* to a `struct role` */
    VEC(struct ref) lanes;
    struct map lane_keys; /* to an index into `lanes` */
    VEC(size_t) own;      /* the lanes that the steps being compiled have named so far */
    int64_t steps;
    int64_t guard; /* the number of the innermost block that has a condition, or 0 */
    int loop_depth;
    bool in_handler;
    bool conditional; /* a condition may skip the step that is being compiled */
};

struct role {
    size_t index;
    const struct kind *kind; /* of what a spawn binds to it */
    bool claimed;            /* a claim binds it */
};

/* What a program asks of whatever plays one of its declared roles. */
struct role_use {
    bool entity;
    struct name_list parts;
    VEC(struct role_use *) callers; /* the roles that `do` steps pass on as this one */
    VEC(struct role_add) adds;
};

/* A variable of a role that a step adds to, or a role that a `do` step passes it on as. */
struct role_add {
    const char *var;
    const struct role_use *callee;
    bool conditional;
};

/* names.c: what names refer to. */

enum ref_allows {
    ALLOW_PART = 1,
    ALLOW_POINT = 2,
    ALLOW_RANDOM = 4,
    ALLOW_NONE = 8,
    ALLOW_PLACE = ALLOW_PART | ALLOW_POINT,
};

void names_offer(struct nearest *nearest, const struct name_list *names);
/* Files a definition under its key, and returns a kept copy of that name. */
const char *names_enter(struct reader *in, const struct node *key, struct map *map,
                        struct name_list *names, const void *value);
/* Each of these fails with the nearest name. */
const struct clip *names_clip(struct compiler *compiler, const struct node *node);
const struct sound *names_sound(struct compiler *compiler, const struct node *node);
const struct program *names_program(struct compiler *compiler, const struct node *node);
const struct character *names_character(struct compiler *compiler, const struct node *node);
const struct material *names_material(struct compiler *compiler, const struct node *node);
const struct kind *names_kind(struct compiler *compiler, const struct node *node);
const struct door_def *names_door(struct compiler *compiler, const struct node *node);
struct ref names_ref(struct scope *scope, struct node *node, const char *what, unsigned allows);
/* Refuses `none` and `random`. */
void names_check_reserved(struct reader *in, const struct node *node);
/* A kept copy of a new name for an entity or a role. */
const char *names_define_entity(struct reader *in, const struct node *node, const char *what);
/* Notes what the spawns in a step or a list of steps can make, at any depth. */
void names_find_spawns(struct compiler *compiler, const struct node *tree);
/* What an entity is sure to be like, or NULL. */
const struct kind *names_known_kind(const struct compiler *compiler, const char *entity);
/* Fails unless the kind has the part, or with no kind, unless some kind has. */
void names_check_part(struct compiler *compiler, struct position at, const char *owner,
                      const struct kind *kind, const char *part);

/* foley.c: what a clip tells character audio. */

void foley_compile_clip(struct compiler *compiler, struct node *map, struct clip *clip);
/* `event` has been read from `map`. */
void foley_compile_event(struct compiler *compiler, struct node *map, struct clip *clip,
                         struct event *event);
enum layer layer_compile(struct reader *in, const struct node *node);

/* calls.c: binding an interaction's roles. */

extern const struct keys keys_does;

void role_use_note(struct reader *in, struct role_use *use, const char *part);
/* The `do` and `with` of a map. */
struct call call_compile(struct scope *scope, struct node *map);
/* NAME, {do, with} or none. `self` is the kind that will do it, where known. */
struct call call_compile_does(struct scope *scope, struct node *node, const struct kind *self);
/* Leaves open the actor's role, and perhaps one for the entity that offers it. */
struct call call_compile_offer(struct scope *scope, const struct node *name, struct node *with,
                               const struct kind *offerer, bool *binds_offerer);
void call_expect(struct compiler *compiler, struct binding_check check);
/* Runs the waiting checks. */
void calls_check(struct compiler *compiler);

/* steps.c: the kinds of step. record/kinds.inl names each kind's compile function. */

/* Reads a step's map, whose keys have been checked, into `step`. Fails through reader_fail. */
typedef void step_compile_fn(struct scope *scope, struct node *map, struct step *step);

#define STEP(NAME, timing, compile, ...) step_compile_fn compile;
#include "record/expand.inl"

struct step_form {
    struct keys keys; /* the first is the one that names the step */
    bool takes_time;
    step_compile_fn *compile;
};

extern const struct step_form step_forms[STEP_KIND_COUNT];
extern const struct range range_reach; /* a length above 0 */

/* Returns the value of the key that names the step: `ann` in {turn: ann, to: 90}. */
struct node *step_value(struct scope *scope, const struct node *map, const struct step *step);
/* Returns the value of a key that the step must have. */
struct node *step_require(struct scope *scope, const struct node *map, const struct step *step,
                          const char *key);
/* Reads step_value into `step->subject`, and takes its lane. `allows` is of `enum ref_allows`. */
void step_read_subject(struct scope *scope, const struct node *map, struct step *step,
                       unsigned allows);
/* Does the same for the value of a `from` key, which may be NULL. */
void step_read_from(struct scope *scope, struct node *from, struct step *step, unsigned allows);
/* Reads the required key `to` into `step->to`. */
void step_read_to(struct scope *scope, const struct node *map, struct step *step, unsigned allows);
/* Reads an angle into `step->facing`, or a target into `step->face`. `node` may be NULL. */
void step_read_face(struct scope *scope, struct node *node, const char *key, struct step *step);

/* program.c: interactions and blocks of steps. */

extern const struct keys keys_interaction;

struct scope scope_open(struct compiler *compiler, struct program *program);
void scope_close(struct scope *scope);
struct ref scope_add_role(struct scope *scope, const char *name, const struct kind *kind);
void program_declare(struct compiler *compiler, struct program *program, struct node *map);
void program_compile(struct compiler *compiler, struct program *program, struct node *map);
const struct program *program_of_step(struct compiler *compiler, const char *key, struct node *map);
struct block block_compile(struct scope *scope, struct nodes steps);
/* Which step a map is. `others` are further keys that could have named it. */
enum step_kind step_kind_of(struct reader *in, struct node *map, const char *const *others);

/* offers.c. Every kind's needs come before any offers. */

extern const struct keys keys_need, keys_offer;

void needs_compile(struct reader *in, struct content *content, struct node *node,
                   struct kind *kind);
void offers_compile(struct scope *scope, struct node *map, struct kind *kind);

/* vars.c */

enum vars_use { VARS_DECLARE, VARS_SET, VARS_ADD };

extern const struct keys keys_variable;

struct vars vars_compile(struct reader *in, struct node *map, enum vars_use use);
void vars_declare(struct reader *in, struct node *map, struct kind *kind);

/* add.c: each `add` that can never be right. They are gathered, to be reported together. */

/* Once the step's subject, `vars` and `add` have been read from `map`. */
void add_check_step(struct scope *scope, const struct node *map, const struct step *step);
void add_note_callee(struct scope *scope, struct role_use *caller, const struct program *program,
                     size_t role);
void add_check_binding(struct compiler *compiler, const struct binding_check *check);
/* Fails if any has been found. */
void add_report(struct compiler *compiler);

/* condition.c: what `if` and `until` take. */

extern const struct keys keys_condition;

struct value value_compile(struct reader *in, struct node *node, const char *name,
                           bool numbers_only);
/* NULL for NULL. It takes no lane: reading a variable waits for nobody. */
const struct condition *condition_compile(struct scope *scope, struct node *node);
const struct condition *condition_negate(struct reader *in, struct position at,
                                         const struct condition *condition);

/* flow.c: the steps that hold others. */

enum { LAPS_UNLIMITED = -1 };

void flow_compile_loop(struct scope *scope, struct node *map, struct step *step);
void flow_compile_if(struct scope *scope, struct node *map, struct step *step);
/* Makes a loop of a `wait` with `until`, whose subject has just been read. */
void flow_compile_poll(struct scope *scope, struct node *map, struct step *step);

/* events.c */

/* A clip as played, or a move: when it starts, and what happens in it. */
struct event_source {
    const char *role;
    int64_t start_us;
    const struct event *events;
    size_t count;
};

void events_compile(struct scope *scope, struct node *handlers, const struct event_source *sources,
                    size_t count, struct step *step);

/* claims.c */

/* For a claim that follows no step: the lane of whoever acts first in the `later` ones, if any. */
struct indexes claim_first_lanes(struct scope *scope, const struct step *claim, struct block later);
/* Its lanes, with the program's `claims_lane`. */
struct indexes claim_add_lane(struct scope *scope, const struct step *claim);

/* marks.c */

extern const struct keys keys_mark;

struct block marks_compile(struct scope *scope, struct node *marks);
/* Joins two ordered blocks, which must be all that the scope has compiled. */
struct block marks_put_before(struct scope *scope, struct block marks, struct block steps);

/* lanes.c: the order of a program's steps. */

/* The lane of a ref, which the step being compiled now has. */
size_t lanes_take(struct scope *scope, struct ref ref);
/* Takes the lane of the steps that wait for nobody. */
void lanes_take_none(struct scope *scope);
/* Removes the lanes taken since `own` had `first`, and returns them in order. */
struct indexes lanes_collect(struct scope *scope, struct position at, size_t first);
/* Forgets every lane from `first` on. */
void lanes_forget(struct scope *scope, size_t first);
/* Given steps with only their own lanes, the block as step.h describes it. */
struct block lanes_order(struct scope *scope, struct block written);

/* character.c and zone.c */

extern const struct keys keys_character, keys_step_noise, keys_material, keys_zone;

/* A key that a clip's event names, which any matrix may then use. Returns a kept copy. */
const char *matrix_define_key(struct compiler *compiler, const struct node *node);
/* NULL if it is empty. */
const struct matrix *matrix_compile(struct compiler *compiler, struct node *node);
/* Once the clips and sounds are there. */
void characters_compile(struct compiler *compiler, struct content *content, struct node *root);
/* With the materials, once the interactions are declared. */
void zones_compile(struct compiler *compiler, struct content *content, struct node *root);

/* voice.c */

extern const struct keys keys_voice, keys_voice_set, keys_exertion, keys_rhythm, keys_direction;

/* NULL for NULL. */
const struct voice *voice_compile(struct compiler *compiler, struct node *map);
/* Of a step or a zone, whose keys have been checked. */
const struct direction *direction_compile(struct reader *in, struct node *map);

/* unused.c: what nothing mentions. */

void unused_note_lookup(struct compiler *compiler, const struct node *node, const char *noun);
/* Once all else is compiled. */
void unused_find(struct compiler *compiler, struct content *content, const struct node *root);

/* parenting.c: cycles that the text makes certain. */

void parenting_check_program(struct compiler *compiler, const struct program *program);
void parenting_check_script(struct compiler *compiler, struct commands script);

/* The sections of a scenario. */

extern const struct keys keys_scenario, keys_level, keys_walker, keys_clip, keys_clip_event,
    keys_sound, keys_entity, keys_part, keys_catch_up, keys_stall, keys_cancel, keys_steer,
    keys_dump, keys_door;

void expect_compile(struct reader *in, struct content *content, struct node *section);
/* The scenario as one map with known keys, its includes merged in and its tables read. */
struct node *include_gather(struct reader *in, const struct source_file *scenario);
/* `sounds` and `bed`. */
void sounds_compile(struct compiler *compiler, struct content *content, struct node *root);
/* The sound that a `hum` or the `bed` names, or NULL for nothing. */
const struct sound *sounds_ambient(struct compiler *compiler, const struct node *node);
/* Reads the keys `min`, `max`, `falloff` and `volume` of a sound or a `tune` step. */
struct tuning sounds_read_tuning(struct reader *in, const struct node *map);
void clips_compile(struct compiler *compiler, struct content *content, struct node *root);
void cast_compile(struct compiler *compiler, struct content *content, struct node *root);
/* `does` and `reacts`, once the interactions are declared. */
void cast_compile_behaviour(struct compiler *compiler, struct content *content, struct node *root);

/* The interaction that a node names, checked to suit a reaction. `second` words its second role. */
const struct program *cast_reaction(struct compiler *compiler, const struct node *name,
                                    const struct kind *kind, const char *second);

extern const struct keys keys_sight;

/* `sight`, `notices` and `ignores` of an entry of `actors` or `objects`. */
void senses_compile(struct compiler *compiler, struct content *content, struct node *map,
                    struct kind *kind);

struct stage_files {
    const char *scenario; /* its path, or NULL if no file may be read */
    const struct mesh_reader *reader;
};

void stage_compile(struct reader *in, struct content *content, struct node *section,
                   const struct stage_files *files);
/* A point of the level. One of two numbers is on the floor. */
struct point stage_point(struct reader *in, const struct content *content, struct node *node,
                         const char *what);
/* Makes a mesh level again, with a doorway for each of the `doors`. */
void doorways_compile(struct reader *in, struct content *content, struct node *section);
/* Once the level and the cast are there. */
void doors_compile(struct reader *in, struct content *content, const struct node *root);
/* Once all of `root` is compiled. */
uint64_t hash_content(struct content *content, const struct node *root);
struct commands script_compile(struct compiler *compiler, struct node *list);

#endif
