/* What a running hook may ask of the simulation, and tell it to do. Each function returns to its
 * caller, whatever goes wrong. STATUS_BAD_INPUT has changed nothing; after any other failure the
 * hook must fail too. What is handed back lasts until the hook returns. */
#ifndef TROUPE_SIM_HOOKS_HOOK_HOST_H
#define TROUPE_SIM_HOOKS_HOOK_HOST_H

#include "base/random.h"
#include "record/hook_action.h"
#include "sim/hooks/hook.h"

/* Hooks that the writes of other hooks raise, at one instant. */
enum { HOOK_ECHO_LIMIT = 100000 };

struct host_entity {
    const char *name, *like;
    struct point at;
    int64_t facing;
    bool actor, busy;
};

struct host_names {
    const char *const *items;
    size_t count;
};

int64_t host_now_us(const struct sim *sim);
/* The hook's own stream. It is keyed by the seed, the time, the actor and how many streams that
 * actor has had in this tick, so there is nothing to save and no actor disturbs another. */
struct random host_stream(struct sim *sim);

/* False if nothing of that name exists. */
bool host_entity(const struct sim *sim, const char *name, struct host_entity *entity);
/* An entity's place, or a door's. */
bool host_place(const struct sim *sim, const char *name, struct point *at);
/* Where a point of two numbers is. */
struct point host_floor_at(const struct sim *sim, struct point at);
struct value host_var(const struct sim *sim, const char *entity, const char *name);
enum status host_vars(struct sim *sim, const char *entity, struct vars *vars, struct error *error);
/* The actors within a straight distance, nearest first. */
enum status host_near(struct sim *sim, struct point centre, int64_t radius_mm,
                      struct host_names *actors, struct error *error);
/* Whether the watcher's sight takes the other in at this instant; false if either is not there. */
bool host_sees(const struct sim *sim, const char *watcher, const char *other);
/* The way that a route would take; no points if there is none. */
enum status host_path(struct sim *sim, struct point from, struct point to, bool to_entity,
                      struct points *way, struct error *error);

/* How many variables or named timers the entity has, which is what finding one costs. */
size_t host_var_count(const struct sim *sim, const char *entity);
size_t host_timer_count(const struct sim *sim, const char *entity);

/* Says where the calls that follow were written, for the record of who asked, and for a failure
 * that they lead to later. `file` is NULL for a hook in C, and must last as long as the simulation
 * runs. */
void host_note_line(struct sim *sim, const char *file, int line);
/* Takes effect at once, as a `vars` operation. */
enum status host_set_var(struct sim *sim, const char *entity, struct var var, struct error *error);
/* Checks a command, which has no `at`, and has it obeyed on the next tick. */
enum status host_command(struct sim *sim, const char *json, struct error *error);
/* Replaces the timer of that name, or with no delay just removes it. `entity` may be NULL. */
enum status host_timer(struct sim *sim, const char *entity, const char *name,
                       struct maybe_int delay_us, struct error *error);
/* Adds to the tick's records, but not to its hash. */
void host_record_actions(struct sim *sim, const struct hook_actions *deeds);

#endif
