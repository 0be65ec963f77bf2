/* The calls that a running hook can make on the simulation. Both the Lua rules and the C API use
 * them.
 *
 * Every function returns to its caller, even on failure. STATUS_BAD_INPUT means that nothing has
 * changed. After any other failure, the hook must fail too. Results are valid until the hook
 * returns. */
#pragma once

#include "base/random.h"
#include "record/record.h"
#include "sim/hooks/hook.h"

/* The most hooks that other hooks' writes may raise at one instant, and the most spawns. */
enum { HOOK_CHAIN_LIMIT = 100000 };

struct entity;
struct program;
struct tags;

/* For a part, `name`, `like` and `busy` are those of its entity, which is also its parent. */
struct host_entity {
    const char *name, *like;
    const char *part, *parent; /* or NULL */
    const struct tags *tags;
    struct point at;
    int64_t facing;
    bool actor, busy;
};

struct host_names {
    const char *const *items;
    size_t count;
};

int64_t host_now_us(const struct sim *sim);
/* Returns the running hook's actor, or NULL. */
const char *host_hook_actor(const struct sim *sim);
/* Returns the scenario's interaction of that name, or NULL. */
const struct program *host_program(const struct sim *sim, const char *name);
/* Returns a random stream for the hook. Its key is the seed, the time, the actor, and the number of
 * streams that this actor has had in the tick. So nothing needs saving, and no actor affects
 * another. */
struct random host_stream(struct sim *sim);

/* Returns the living entity of that name, or NULL. For one that a draft spawns, it is a stand-in
 * with only a name, a kind and a pose. `name` may be NULL. */
struct entity *host_living(const struct sim *sim, const char *name);
/* Describes an entity, or a part such as "sofa.left". Returns false if it does not exist. */
bool host_entity(const struct sim *sim, const char *name, struct host_entity *entity);
/* Lists the entities and parts with a tag, or else an entry's copies, or else the one of that name;
 * or every entity, for NULL. They are sorted by `order`. Fails if nothing can have the name. */
enum status host_all(struct sim *sim, const char *name, struct host_names *entities,
                     struct error *error);
/* Lists the entities that one carries, sorted by `order`. */
enum status host_children(struct sim *sim, const char *entity, struct host_names *children,
                          struct error *error);
/* Gives the position of an entity or a door, or where a route to a part would end. Returns false
 * if there is none. */
bool host_place(const struct sim *sim, const char *name, struct point *at);
/* Completes a 2D point with the height of the floor. */
struct point host_floor_at(const struct sim *sim, struct point at);
/* `entity` may also be the world, or a part, which has its entity's variables. */
struct value host_var(const struct sim *sim, const char *entity, const char *name);
enum status host_vars(struct sim *sim, const char *entity, struct vars *vars, struct error *error);
/* Like host_vars, into an array with room for host_var_count variables. No hook need be running. */
struct vars host_vars_into(const struct sim *sim, const char *entity, struct var *vars);
/* Lists the actors within a straight-line distance, nearest first. */
enum status host_near(struct sim *sim, struct point centre, int64_t radius_mm,
                      struct host_names *actors, struct error *error);
/* Returns whether the watcher can see the other at this instant. False if either does not exist. */
bool host_sees(const struct sim *sim, const char *watcher, const char *other);
/* Gives the path that a route would take. It has no points if there is none. If `walker` names
 * an entity, the path keeps its radius; it may be NULL. */
enum status host_path(struct sim *sim, const char *walker, struct point from, struct point to,
                      bool to_entity, struct points *way, struct error *error);

/* These return how many variables or named timers an entity has at most, which is the cost of
 * finding one. */
size_t host_var_count(const struct sim *sim, const char *entity);
size_t host_timer_count(const struct sim *sim, const char *entity);

/* Sets the source line of the calls that follow, for the record of who asked and for any failure
 * that they later cause. `file` is NULL for a hook in C, and must outlive the simulation. */
void host_note_line(struct sim *sim, const char *file, int line);
/* Sets a variable at once, with a `vars` operation. */
enum status host_set_var(struct sim *sim, const char *entity, struct var var, struct error *error);
/* One of the two is set, unless the call fails. */
struct host_spawn {
    const char *name;
    const char *reason; /* why a solid does not fit */
};

/* Does a `spawn` step at once. Only its name, `like`, `to` and `face` count. */
enum status host_spawn(struct sim *sim, const char *json, struct host_spawn *result,
                       struct error *error);
/* Checks a command, which may not have `at`, and schedules it for the next tick. */
enum status host_command(struct sim *sim, const char *json, struct error *error);
/* Replaces the timer of that name, or removes it if the delay is not set. `entity` may be NULL. */
enum status host_timer(struct sim *sim, const char *entity, const char *name,
                       struct maybe_int delay_us, struct error *error);
/* Records what a C hook did. The record is not part of the tick's hash. */
void host_record_actions(struct sim *sim, const struct hook_actions *actions);

/* ---- Under `on_error: skip`, a hook that fails is undone, and the session goes on. The simulation
 * sees to that when `struct hooks`'s call returns. Rules use these calls to end their own part of
 * it, so that their failure and the host's do not undo each other's work. */

/* Returns whether the running hook's failure would be survived. */
bool host_may_skip(const struct sim *sim);
/* Makes the running hook's failure end the session, because it might not recur on every machine. */
void host_forbid_skip(struct sim *sim);
/* Keeps what the hook has done so far; or if `failure` is not NULL, undoes that and reports the
 * failure, with the site given to sim_set_failure_site. Call it only if host_may_skip. */
enum status host_end_hook(struct sim *sim, const char *failure, struct error *error);
