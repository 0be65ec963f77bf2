/* Creating, naming and removing entities. */
#pragma once

#include "sim/state/state.h"

/* Returns the entity of that name, creating an empty one if necessary. Returns NULL for NULL. */
struct entity *entity_named(struct sim *sim, const char *name);

static inline bool entity_is_alive(const struct entity *entity) {
    return entity && entity->row && !entity->fields->unborn;
}

/* Returns whether a name can be spawned under: nothing has it, no other interaction is about to
 * spawn under it, and no step is still running on it. */
bool entity_name_is_free(const struct entity *entity, const struct interaction *spawner);
/* Returns `name` if it is free, or else the first free one of name_2, name_3 and so on. */
struct entity *entity_free_name(struct sim *sim, const char *name,
                                const struct interaction *spawner);

/* Returns the entities of a kind, including unborn ones, linked by `in_copies` in no particular
 * order. */
struct list *entity_copies(struct sim *sim, const struct kind *kind);

void entity_create(struct sim *sim, struct entity *entity, const struct entity_fields *fields);
/* The entity must have no route, parent or children. */
void entity_destroy(struct sim *sim, struct entity *entity);
/* Indexes a row that was loaded from a snapshot. */
void entity_adopt(struct sim *sim, struct row *row);
/* Lets entity_free_name try this name again, because whatever held it has gone. */
void entity_offer_name(struct sim *sim, struct entity *entity);

/* ---- Reading and writing entities' variables. All access goes through these functions. */

/* The start of the reason when a step fails because of its `add`. */
#define SET_CANNOT_ADD "cannot add to"

/* Returns whether the entity is alive, or is the `world` that has the top-level `vars`. */
static inline bool entity_has_vars(const struct entity *entity) {
    return entity_is_alive(entity) || (entity && entity->is_world);
}

/* Returns the entity of that name if entity_has_vars, and otherwise NULL. */
struct entity *variable_owner(const struct sim *sim, const char *name);
/* Returns a variable's value at this instant, or VALUE_NONE if there is no such variable. */
struct value entity_var(const struct sim *sim, const struct entity *entity, const char *name);
/* Also returns its trend, which is valid until the variable is written. */
struct var entity_whole_var(const struct sim *sim, const struct entity *entity, const char *name);
/* Returns what an `add` would find now, or ADDEND_UNKNOWN if there is no such entity. */
enum addend variable_addend(const struct sim *sim, const char *entity, const char *name);
/* Returns all of an entity's variables at this instant, in scratch memory. */
struct vars entity_vars(struct sim *sim, const struct entity *entity);
/* Like entity_vars, into an array with room for `entity->vars.count` variables. */
struct vars entity_vars_into(const struct sim *sim, const struct entity *entity, struct var *vars);

/* Replaces each variable, including its trend, and raises on_cross for the levels passed. This does
 * not tell the renderer. To change a variable, pass an OP_VARS to effect_emit, which keeps whatever
 * the operation leaves out. */
void entity_set_vars(struct sim *sim, struct entity *entity, struct vars vars);
void entity_drop_vars(struct sim *sim, struct entity *entity);
void entity_adopt_var(struct sim *sim, struct row *row);

/* ---- Where entities are. An entity is standing, on a route, or carried by a parent, whose
 * position and facing it then shares. */

struct pose {
    struct point at;
    int64_t facing;
};

static inline const struct route_fields *pose_route(const struct entity *entity) {
    return entity->route ? &entity->route_copy : NULL;
}

/* Returns the entity's outermost parent, or the entity itself. */
const struct entity *pose_carrier(const struct entity *entity);
struct point pose_position(const struct sim *sim, const struct entity *entity);
struct pose pose_of(const struct sim *sim, const struct entity *entity);

/* Gives the next operation a new channel, and makes it wait until the renderer shows the entity
 * where it now is: this far along its route, or placed where it stands. */
void pose_mark_way(struct sim *sim, const struct entity *entity, struct op *op);

/* Leaves the entity standing at the pose, with no route or parent. */
void pose_stand(struct sim *sim, struct entity *entity, struct pose pose);
/* Ends any route or parent, and starts the entity on this route. */
void pose_follow(struct sim *sim, struct entity *entity, const struct route_fields *route);
/* Gives the entity's root motion other points and times. It must stay where it now is. */
void pose_change_course(struct sim *sim, struct entity *entity, const struct course *course);
/* Ends the entity's root motion `duration_us` after its start. That time must not be in the
 * past. */
void pose_shorten(struct sim *sim, struct entity *entity, int64_t duration_us);
/* The entity must be standing, and must not be carrying `parent`. */
void pose_attach(struct sim *sim, struct entity *entity, struct entity *parent, const char *socket);
bool pose_carries(const struct entity *entity, const struct entity *other);

void pose_adopt_route(struct sim *sim, struct row *row);
