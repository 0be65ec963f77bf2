/* Under `on_error: skip`, a running hook changes nothing. Its actions are checked and noted in a
 * draft, and it reads its own writes from there. If it succeeds, the actions are done in order, and
 * give the records that they would have given at once. If it fails, they are dropped.
 *
 * Private to sim/hooks/. The functions that take a `struct sim *` allocate, inside its pool_run. */
#pragma once

#include "sim/hooks/hook_host.h"
#include "sim/hooks/hook_names.h"
#include "sim/steps/placement.h"

struct hook_draft {
    struct hook_call call; /* the simulation's `running_hook` points here */
    bool closed;           /* its actions are being done */
    bool doomed;           /* something has failed that must end the session */
    struct list actions;
    struct list entities;
    struct map entities_by_name;
    /* What it spawns: */
    struct list new_actors; /* of `struct stand_in` */
    struct map new_cells;   /* from hook_draft_cell to the last such actor in that cell */
    struct map new_copies; /* from a kind's name to a list of stand-ins' entities, by `in_copies` */
    int64_t births, new_rows;
    /* To go back to if the hook fails. */
    struct reservations reservations;
    struct tick_counter streams;
    struct source_line last_rule_line;
};

/* Runs the hook with a draft. Fails only if the session must end. */
enum status hook_draft_run(struct sim *sim, const struct hook_call *call, struct error *error);

/* Returns the draft that takes the running hook's actions, or NULL if they are done at once. */
static inline struct hook_draft *hook_draft_of(const struct sim *sim) {
    struct hook_draft *draft = sim->content->skips_errors && sim->running_hook
                                   ? OWNER_OF((void *)sim->running_hook, struct hook_draft, call)
                                   : NULL;
    return draft && !draft->closed ? draft : NULL;
}

/* Returns the counter of the running hook's random streams. */
struct tick_counter *hook_streams(struct sim *sim);

void hook_draft_set_var(struct sim *sim, const struct entity *entity, struct var var);
void hook_draft_command(struct sim *sim, const char *json, const struct command *command);
void hook_draft_timer(struct sim *sim, const char *entity, const char *name,
                      struct maybe_int delay_us);
/* `way` must last until the hook returns. */
void hook_draft_path(struct sim *sim, struct points way);
void hook_draft_spawn(struct sim *sim, const struct placement *placement);

/* An entity that a draft spawns, as the hook sees it. Its box is in the world until the draft ends,
 * but it is in no other index. */
struct stand_in {
    struct entity entity;
    struct entity_fields fields;
    struct solid_body body;
    struct link in_actors;
    const struct stand_in *next_in_cell;
};

enum { HOOK_DRAFT_CELL_MM = 8000 };

/* Returns the key of the square of the ground that has the point. */
static inline uint64_t hook_draft_cell(int64_t x_mm, int64_t z_mm) {
    const int64_t offset_mm = INT64_C(4) * POINT_LIMIT_MM;
    return (uint64_t)((x_mm + offset_mm) / HOOK_DRAFT_CELL_MM) << 32 |
           (uint64_t)((z_mm + offset_mm) / HOOK_DRAFT_CELL_MM);
}

/* What the draft does to one entity. */
struct drafted_entity {
    struct link in_draft;
    struct map vars_by_name; /* of `struct var`, as each will be */
    VEC(struct var *) vars;
    struct map timers;         /* the names of those that it sets or removes */
    bool is_spawned;           /* by a command or at once */
    struct stand_in *stand_in; /* if at once */
};

/* Returns NULL if there is no draft, or it does nothing to the entity. `name` may be NULL, for the
 * timers that have no entity. */
const struct drafted_entity *hook_drafted(const struct sim *sim, const char *name);

/* ---- Shared by the files that implement hook_host.h. */

/* Like host_living, but also finds a part, such as "sofa.left". */
struct resolved_role hook_role_named(const struct sim *sim, const char *name);
/* Returns the value without the entities that have been removed, in scratch memory. */
struct value hook_value_to_store(struct sim *sim, struct value value);
/* `what` is, for example, "a timer". */
enum status hook_check_name(const char *name, const char *what, struct error *error);
/* Compiles a command against the names that the running hook knows. */
enum status hook_compile(const struct sim *sim, const char *json, struct pool *pool,
                         struct command *command, struct error *error);
/* Creates an entity whose name has been taken, and that is known to fit. */
void hook_spawn_now(struct sim *sim, const struct placement *placement);

/* Returns the most rows that hook_spawn_now adds: the entity, its variables and a timer. */
static inline int64_t hook_spawn_rows(const struct kind *kind) {
    return 2 + (int64_t)kind->vars.count;
}
