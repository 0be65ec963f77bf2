/* What the files of the scenario and command compiler share. The steps' compile functions, in
 * sim/steps/, use it too. content.c has the order in which a scenario's sections are compiled.
 *
 * Call everything here inside pool_run. On bad input a function does not return: it fails the pool
 * with FILE:LINE:COLUMN and the cause. "Kept" memory lives as long as the result; see reader_keep.
 *
 * Each `keys_*` table lists a map's valid keys. A test compares them with the JSON schema. */
#pragma once

#include "content/level/level_file.h"
#include "content/names.h"
#include "content/parse/sources.h"

/* A queued check that `ref` meets the requirements of one of a program's roles. */
struct binding_check {
    struct position at;
    const struct program *program;
    size_t role;
    struct ref ref;
    const struct kind *kind; /* of `ref`, or NULL if unknown */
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
    struct spawnables
        *spawnables; /* where new spawns are noted: the scenario's, or an inputs file's */
    struct variable_names variables; /* those that an inputs file or one command assigns */
    struct known_names known;
    addend_finder *find_addend; /* if NULL, a live command's `add` is checked when it runs */
    const void *addend_context;
    bool wary;      /* refuse every `add` that could fail, not only those that must */
    bool any_start; /* actors may start off the floor */
    VEC(struct binding_check) checks; /* queued until every interaction is compiled */
    struct error wrong_adds;          /* the mistakes that add.c has found, in one message */
    bool wrong_adds_full;
    struct map lookups; /* node -> what it was looked up as, such as "clip"; for unused.c */
};

/* The state of compiling one program. `program` is NULL when names are resolved outside a program.
 */
struct scope {
    struct compiler *compiler;
    struct reader *in;
    struct program *program;
    VEC(const char *) roles;
    struct map role_names; /* name -> struct role */
    VEC(struct ref) lanes;
    struct map lane_keys; /* lane's key -> its index in `lanes` */
    VEC(size_t) own;      /* the lanes that the steps being compiled have named so far */
    int64_t steps;
    int64_t guard; /* the number of the innermost block that has a condition, or 0 */
    int loop_depth;
    bool in_handler, in_on_cancel;
    bool conditional;            /* a condition may skip the step that is being compiled */
    struct expansion *expansion; /* NULL unless the program has groups; see members.h */
    bool in_invariant;
    struct picks *picks; /* NULL outside a condition; see picks.h */
};

struct role {
    size_t index;
    const struct kind *kind; /* if a spawn binds the role, the kind that it spawns */
    bool claimed;            /* a claim binds the role */
};

/* What a program requires of whatever plays one of its declared roles. */
struct role_use {
    bool entity;                    /* it must be an entity, not a point */
    struct name_list parts;         /* it must have these parts */
    VEC(struct role_use *) callers; /* the roles that `do` steps bind to this one */
    VEC(struct role_add) adds;
};

/* Either a role's variable that a step adds to, or the role that a `do` step binds it to. */
struct role_add {
    const char *var;
    const struct role_use *callee;
    bool conditional;
};

/* ---- names.c: resolving names. */

/* What names_ref accepts besides a role or an entity. */
enum ref_allows {
    ALLOW_PART = 1,
    ALLOW_POINT = 2,
    ALLOW_RANDOM = 4,
    ALLOW_NONE = 8,
    ALLOW_VAR = 128,  /* {var: ...}, which ALLOW_POINT and ALLOW_NONE also allow */
    ALLOW_WORLD = 64, /* the owner of the top-level `vars` */
    ALLOW_PLACE = ALLOW_PART | ALLOW_POINT,
};

/* Adds a definition to `map` and `names` under its key. Returns a kept copy of the name. */
const char *names_enter(struct reader *in, const struct node *key, struct map *map,
                        struct name_list *names, const void *value);
/* These return the definition that the node names, or fail and suggest the nearest name. */
const void *names_find(struct compiler *compiler, const struct node *node, const char *what,
                       const struct map *map, const struct name_list *names);
const struct clip *names_clip(struct compiler *compiler, const struct node *node);
const struct sound *names_sound(struct compiler *compiler, const struct node *node);
const struct program *names_program(struct compiler *compiler, const struct node *node);
const struct kind *names_kind(struct compiler *compiler, const struct node *node);
const struct door_def *names_door(struct compiler *compiler, const struct node *node);
struct ref names_ref(struct scope *scope, struct node *node, const char *what, unsigned allows);
/* Refuses `world`, if that has the top-level `vars`. `name` may be NULL. */
void names_check_not_world(struct compiler *compiler, struct position at, const char *name);
/* Refuses `none` and `random`. */
void names_check_reserved(struct reader *in, const struct node *node);
/* Validates a new name for an entity or a role, and returns a kept copy. */
const char *names_define_entity(struct reader *in, const struct node *node, const char *what);
/* Records the names that a step or a list of steps can spawn, at any depth. */
void names_find_spawns(struct compiler *compiler, const struct node *tree);
bool names_can_exist(const struct compiler *compiler, const char *entity);
/* Returns the entity's kind, or NULL if more than one is possible. */
const struct kind *names_known_kind(const struct compiler *compiler, const char *entity);
/* Fails unless the kind has the part. If `kind` is NULL, any kind that has it will do. */
void names_check_part(struct compiler *compiler, struct position at, const char *owner,
                      const struct kind *kind, const char *part);

/* ---- calls.c: binding an interaction's roles. */

extern const struct keys keys_does;

/* Notes that the role must be an entity, and unless `part` is NULL, must have that part. */
void role_use_note(struct reader *in, struct role_use *use, const char *part);
/* Compiles a map's `do` and `with`. Every role must be bound. */
struct call call_compile(struct scope *scope, struct node *map);
/* Compiles a `does`: NAME, {do, with} or none. `self` is the entity's kind, or NULL if unknown. */
struct call call_compile_does(struct scope *scope, struct node *node, const struct kind *self);
/* Compiles an offer's call. The actor's role stays unbound, and so may one for the offering entity.
 */
struct call call_compile_offer(struct scope *scope, const struct node *name, struct node *with,
                               const struct kind *offerer, bool *binds_offerer);
/* Queues a check that a kind can play a role. Does nothing if there is no such program or role. */
void call_expect(struct compiler *compiler, struct position at, const struct program *program,
                 size_t role, const struct kind *kind);
/* Runs the queued checks. */
void calls_check(struct compiler *compiler);

/* ---- steps.c: the kinds of step. record/kinds.inl names each kind's compile function. */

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

/* ---- program.c: interactions and blocks of steps. */

extern const struct keys keys_interaction;

struct scope scope_open(struct compiler *compiler, struct program *program);
void scope_close(struct scope *scope);
struct ref scope_add_role(struct scope *scope, const char *name, const struct kind *kind);
/* Reads an interaction's roles. Declare every interaction before compiling any. */
void program_declare(struct compiler *compiler, struct program *program, struct node *map);
void program_compile(struct compiler *compiler, struct program *program, struct node *map);
/* Compiles a command that is a single step into a program. */
const struct program *program_of_step(struct compiler *compiler, const char *key, struct node *map);
struct block block_compile(struct scope *scope, struct nodes steps);
/* Returns the kind of step that a map is. `others` are further keys to suggest if it is none. */
enum step_kind step_kind_of(struct reader *in, struct node *map, const char *const *others);

/* ---- offers.c. Compile every kind's needs before any offers. */

extern const struct keys keys_need, keys_offer;

void needs_compile(struct reader *in, struct content *content, struct node *node,
                   struct kind *kind);
void offers_compile(struct scope *scope, struct node *map, struct kind *kind);

/* ---- vars.c */

extern const struct keys keys_variable;

void vars_declare(struct reader *in, struct node *map, struct kind *kind);
/* Compiles the top-level `vars`. Call it after compiling the cast and the doors. */
void vars_declare_world(struct reader *in, struct content *content, const struct node *root);

/* ---- variables.c: the types that each variable is assigned. See names.h. */

/* Records the variables that a document declares or sets, at any depth. */
void variables_find(struct reader *in, struct variable_names *names, const struct node *tree);
void variables_note_rules(struct variable_names *names, const char *rules);
/* Returns whether the Lua rules could set a variable of that name. */
bool variables_rules_may_set(struct reader *in, struct position at,
                             const struct variable_names *names, const char *name);
void variables_release(struct pool *pool, struct variable_names *names);
/* Returns all zeroes for an unknown name. */
struct assigned_types variables_types(const struct variables *variables, const char *name);
bool variables_is_yes_or_no(const struct node *node);

/* ---- add.c: finding each `add` that must fail. The mistakes are collected, and reported together.
 */

/* Call it after reading the step's subject, `vars` and `add` from `map`. */
void add_check_step(struct scope *scope, const struct node *map, const struct step *step);
void add_note_callee(struct scope *scope, struct role_use *caller, const struct program *program,
                     size_t role);
void add_check_binding(struct compiler *compiler, const struct binding_check *check);
/* Fails if any mistake has been found. */
void add_report(struct compiler *compiler);

/* ---- condition.c: the tests of `if` and `until`. */

extern const struct keys keys_condition;

/* Returns NULL if `node` is NULL. A condition takes no lane, since reading a variable never waits.
 */
const struct condition *condition_compile(struct scope *scope, struct node *node);
const struct condition *condition_negate(struct reader *in, struct position at,
                                         const struct condition *condition);

/* ---- flow.c: the steps that contain other steps. */

enum { LAPS_UNLIMITED = -1 };

void flow_compile_loop(struct scope *scope, struct node *map, struct step *step);
void flow_compile_if(struct scope *scope, struct node *map, struct step *step);
/* Turns a `wait` with `until` into a polling loop. Call it right after reading the subject. */
void flow_compile_poll(struct scope *scope, struct node *map, struct step *step);

/* ---- events.c */

/* One played clip, or a move: its start within the step, and its events. */
struct event_source {
    const char *role;
    int64_t start_us;
    const struct event *events;
    size_t count;
    struct group_member member; /* if one member of a group plays the clip */
};

void events_compile(struct scope *scope, struct node *handlers, const struct event_source *sources,
                    size_t count, struct step *step);

/* ---- claims.c */

/* For a claim that follows no step: returns the lane of the first actor in the `later` steps, if
 * any. */
struct indexes claim_first_lanes(struct scope *scope, const struct step *claim, struct block later);
/* Returns the claim's lanes plus the program's `claims_lane`. */
struct indexes claim_add_lane(struct scope *scope, const struct step *claim);

/* ---- marks.c */

extern const struct keys keys_mark;

struct block marks_compile(struct scope *scope, struct node *marks);
/* Joins two blocks from lanes_order. Together they must hold every step that the scope compiled. */
struct block marks_put_before(struct scope *scope, struct block marks, struct block steps);

/* ---- lanes.c: the order of a program's steps. */

/* Adds the ref's lane to the current step, creating the lane if need be. Returns its index. */
size_t lanes_take(struct scope *scope, struct ref ref);
/* Adds the REF_NONE lane, which is for steps that wait for nobody. */
void lanes_take_none(struct scope *scope);
/* Removes the items of `scope->own` from index `first` on. Returns them sorted, without repeats. */
struct indexes lanes_collect(struct scope *scope, struct position at, size_t first);
/* Deletes the program's lanes from index `first` on. */
void lanes_forget(struct scope *scope, size_t first);
/* Takes steps that have only the lanes that they name. Returns the block as step.h describes it. */
struct block lanes_order(struct scope *scope, struct block written);

/* ---- character.c and zone.c */

extern const struct keys keys_character, keys_step_noise, keys_material, keys_zone;

/* Defines a key that a clip's event names, so that any matrix may use it. Returns a kept copy. */
const char *matrix_define_key(struct compiler *compiler, const struct node *node);
/* Returns NULL for an empty matrix. */
const struct matrix *matrix_compile(struct compiler *compiler, struct node *node);
/* Call it after compiling the clips and sounds. */
void characters_compile(struct compiler *compiler, struct content *content, struct node *root);
/* Compiles `materials` too. Call it after declaring the interactions. */
/* Names the zones, so that conditions can refer to them before zones_compile has read them. */
void zones_declare(struct reader *in, struct content *content, const struct node *root);
void zones_compile(struct compiler *compiler, struct content *content, struct node *root);

/* ---- voice.c */

extern const struct keys keys_voice, keys_voice_set, keys_exertion, keys_rhythm, keys_direction;

/* Returns NULL if `map` is NULL. */
const struct voice *voice_compile(struct compiler *compiler, struct node *map);
/* Compiles the voice direction in a step's or a zone's map, whose keys have been checked. */
const struct direction *direction_compile(struct reader *in, struct node *map);

/* ---- unused.c: definitions that nothing mentions. */

void unused_note_lookup(struct compiler *compiler, const struct node *node, const char *noun);
/* Call it after compiling everything else. */
void unused_find(struct compiler *compiler, struct content *content, const struct node *root);

/* ---- parenting.c: refusing `parent` steps that are certain to form a cycle. */

void parenting_check_program(struct compiler *compiler, const struct program *program);
void parenting_check_script(struct compiler *compiler, struct commands script);

/* ---- The sections of a scenario. */

extern const struct keys keys_scenario, keys_level, keys_walker, keys_clip, keys_clip_event,
    keys_sound, keys_entity, keys_part, keys_catch_up, keys_stall, keys_cancel, keys_steer,
    keys_dump, keys_door;

void expect_compile(struct reader *in, struct content *content, struct node *section);
/* Compiles `never` and `sometimes`. Call it after compiling the script and `expect`. */
void invariants_compile(struct compiler *compiler, struct content *content,
                        const struct node *root);
/* Parses the scenario into one map, with its includes merged in and its CSV tables read. */
struct node *include_gather(struct reader *in, const struct source_file *scenario);
/* Compiles `sounds` and `bed`. */
void sounds_compile(struct compiler *compiler, struct content *content, struct node *root);
/* Returns the sound that a `hum` or the `bed` names, and marks it ambient. NULL if there is none.
 */
const struct sound *sounds_ambient(struct compiler *compiler, const struct node *node);
/* Reads the keys `min`, `max`, `falloff` and `volume` of a sound or a `tune` step. */
struct tuning sounds_read_tuning(struct reader *in, const struct node *map);
void clips_compile(struct compiler *compiler, struct content *content, struct node *root);
void cast_compile(struct compiler *compiler, struct content *content, struct node *root);
/* Compiles each kind's `does`, `character`, `reacts`, senses and `offers`. Call it after declaring
 * the interactions. */
void cast_compile_behaviour(struct compiler *compiler, struct content *content, struct node *root);

/* Returns the named interaction, after checking that it can serve as a reaction. `second` describes
 * its second role, for the message. */
const struct program *cast_reaction(struct compiler *compiler, const struct node *name,
                                    const struct kind *kind, const char *second);

extern const struct keys keys_solid;

/* Reads `radius` and `solid` from an entry of `actors` or `objects`. */
void body_compile(struct reader *in, struct content *content, const struct node *map,
                  struct kind *kind);
/* Makes `fixtures`, once the cast is known. */
void body_place_fixtures(struct reader *in, struct content *content);
/* Returns whether an entity of the kind can start at a random point without being in a solid, or
 * if it is solid or wide, in a wall. */
bool body_has_room(const struct content *content, const struct kind *kind, struct point at);
/* Reads a map's `radius`, within the limits of the kind of level. */
int32_t body_read_radius(struct reader *in, const struct level *level, const struct node *map,
                         int32_t otherwise);

extern const struct keys keys_sight;

/* Compiles a kind's `sight`, `notices` and `ignores`. */
void senses_compile(struct compiler *compiler, struct content *content, struct node *map,
                    struct kind *kind);

struct stage_files {
    const char *scenario; /* the scenario's path, or NULL if no file may be read */
    const struct mesh_reader *reader;
};

/* Compiles `level`, unless `content` already has one from a recording. */
void stage_compile(struct reader *in, struct content *content, struct node *section,
                   const struct stage_files *files);
/* Reads a point in the level. [x, z] takes its height from the floor. */
struct point stage_point(struct reader *in, const struct content *content, struct node *node,
                         const char *what);
/* Rebuilds a mesh level with a doorway for each entry of `doors`. */
void doorways_compile(struct reader *in, struct content *content, struct node *section);
/* Call it after compiling the level and the cast. */
void doors_compile(struct reader *in, struct content *content, const struct node *root);

extern const struct keys keys_link;

/* Call it after compiling the level and the clips. */
void links_compile(struct compiler *compiler, struct content *content, struct node *section);
/* Returns a hash of what a compiled tree means, however it was written. `tree` may be NULL. */
uint64_t hash_tree(const struct node *tree);
/* Returns the content hash. Call it after compiling all of `root`. */
uint64_t hash_content(struct content *content, const struct node *root);
struct commands script_compile(struct compiler *compiler, struct node *list);
