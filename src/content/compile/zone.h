/* Zones, the materials of their floors, and finding those that a place or a straight way is in. */
#ifndef TROUPE_CONTENT_COMPILE_ZONE_H
#define TROUPE_CONTENT_COMPILE_ZONE_H

#include "content/compile/character.h"
#include "record/direction.h"
#include "record/type.h"

struct program;

struct material {
    const char *name;
    int64_t noise;               /* multiplies the range of a footstep */
    const struct matrix *matrix; /* or NULL */
};

enum layer { LAYER_GROUND, LAYER_WATER, LAYER_AIR, LAYER_COUNT };

extern const char *const layer_names[LAYER_COUNT + 1];

/* X, Y and Z in millimetres, from `low` up to but not including `high`. */
struct zone_box {
    int64_t low[3], high[3];
};

struct zone {
    const char *name;
    int64_t line;
    struct zone_box box;
    const struct direction *voice;             /* or NULL */
    const struct material *material;           /* or NULL */
    struct maybe_int wet, layer;               /* in thousandths; enum layer */
    const struct program *on_enter, *on_leave; /* or NULL; the role, if any, is the actor */
    bool for_all;                              /* those two apply to every actor, */
    struct map only;                           /* or else to the entities and kinds named here */
};

struct zones {
    struct zone *items; /* as written */
    size_t count;
    const struct zone_branch *tree;
};

/* Each member is that of the smallest zone there that gives it; of equals, the last written. */
struct footing {
    const struct material *material; /* or NULL */
    int64_t wet;
    enum layer layer;
    const struct zone *zone;                      /* the smallest of all, or NULL */
    const struct direction *voice[VOICE_ASPECTS]; /* or NULL */
};

/* A steady movement in a straight line. One that stays where it is may last until NEVER_US. */
struct passage {
    struct point from, to;
    int64_t start_us, end_us;
};

/* Builds the tree over one or more zones, in the pool. */
void zones_index(struct zones *zones, struct pool *pool);

/* Calls `visit`, in no stated order, for each zone that the passage is in at `now_us`, which is
 * from its start and before its end. Returns when that next changes, or else its end. It crosses a
 * face at the nearest microsecond, and at that time is already on the far side. */
int64_t zones_along(const struct zones *zones, const struct passage *passage, int64_t now_us,
                    void (*visit)(void *context, const struct zone *zone), void *context);

struct footing zones_footing(const struct zones *zones, struct point at);

#endif
