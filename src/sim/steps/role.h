/* From what a step names to who or where that is. */
#ifndef TROUPE_SIM_STEPS_ROLE_H
#define TROUPE_SIM_STEPS_ROLE_H

#include "sim/state/state.h"

/* An entity or a part of one, which need not exist; or a point; or, all zeroes, nothing. */
struct role {
    struct entity *entity;
    const char *part;
    struct maybe_point at;
};

/* Where a role is. A part may give a facing, and a separate place to walk to. */
struct spot {
    struct point at, approach;
    struct maybe_int facing;
};

/* Who plays each role for the step that is being started. It may be in scratch memory. */
struct bindings role_bindings(struct sim *sim, const struct interaction *interaction);
/* `interaction` may be NULL if the ref is not to a role. */
struct role role_of(struct sim *sim, const struct interaction *interaction, const struct ref *ref);
/* The whole, unless it is a part that exists. */
int64_t role_mask(struct role role);
/* What a sound or an effect from it has as its `mask`. */
int64_t role_source_mask(struct role role);
/* False if the entity or the part does not exist. */
bool role_spot(const struct sim *sim, struct role role, struct spot *spot);

/* The call with its roles filled in, `self` where it leaves one open. In scratch memory. */
struct request role_request(struct sim *sim, const struct interaction *interaction,
                            const struct call *call, const char *self);

#endif
