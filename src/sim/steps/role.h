/* Resolves what a step names (a role, an entity, a part or a point) to an entity and a position. */
#ifndef TROUPE_SIM_STEPS_ROLE_H
#define TROUPE_SIM_STEPS_ROLE_H

#include "sim/state/state.h"

/* An entity or a part of one, which need not exist; or a point. If it is zeroed, nothing. */
struct resolved_role {
    struct entity *entity;
    const char *part;
    struct maybe_point at;
};

/* Where a role is. A part may give a facing, and a separate place to walk to. */
struct spot {
    struct point at, approach;
    struct maybe_int facing;
};

/* Returns who plays each role in the step that is being started. May use scratch memory. */
struct bindings role_bindings(struct sim *sim, const struct interaction *interaction);
/* Resolves a ref. `interaction` may be NULL unless the ref is to a role. */
struct resolved_role role_of(struct sim *sim, const struct interaction *interaction,
                             const struct ref *ref);
/* Returns the part's mask, or MASK_WHOLE if there is no such part. */
int64_t role_mask(struct resolved_role role);
/* Returns the `mask` for a sound or an effect that comes from the role. */
int64_t role_source_mask(struct resolved_role role);
/* Finds where the role is. Returns false if the entity or the part does not exist. */
bool role_spot(const struct sim *sim, struct resolved_role role, struct spot *spot);

/* Returns the call with its roles resolved, in scratch memory. `self` plays any role left open. */
struct request role_request(struct sim *sim, const struct interaction *interaction,
                            const struct call *call, const char *self);

#endif
