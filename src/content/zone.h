/* Compiled zones: named boxes that set a floor material, wetness or voice, or start an interaction.
 * The simulation and audio ask here which zones hold a point or a moving actor. */
#pragma once

#include "content/character.h"

struct program;

struct material {
    const char *name;
    int64_t noise;               /* multiplies the range of a footstep */
    const struct matrix *matrix; /* or NULL */
};

enum layer { LAYER_GROUND, LAYER_WATER, LAYER_AIR, LAYER_COUNT };

extern const char *const layer_names[LAYER_COUNT + 1];

/* X, Y and Z in millimetres. `low` is inside the box and `high` is outside. */
struct zone_box {
    int64_t low[3], high[3];
};

struct zone {
    const char *name;
    int64_t line;
    struct zone_box box;
    const struct direction *voice;   /* or NULL */
    const struct material *material; /* or NULL */
    struct maybe_int wet, layer;     /* `wet` is in thousandths; `layer` is an enum layer */
    const struct program *on_enter, *on_leave; /* or NULL; the actor plays the first role */
    uint32_t enter_site, leave_site;           /* theirs; see sites.h */
    bool for_all;                              /* every actor triggers them */
    struct map only;                           /* otherwise, the entities and kinds that do */
};

struct zones {
    struct zone *items; /* in the order written */
    size_t count;
    const struct zone_branch *tree;
    struct map by_name;
};

/* The zones' settings at one point. Each comes from the zone of least area that has the setting; in
 * a tie, from the last one written. */
struct footing {
    const struct material *material; /* or NULL */
    int64_t wet;
    enum layer layer;
    const struct zone *zone;                      /* the smallest of all, or NULL */
    const struct direction *voice[VOICE_ASPECTS]; /* or NULL */
};

/* Movement in a straight line at constant speed. If `from` equals `to`, `end_us` may be NEVER_US.
 */
struct passage {
    struct point from, to;
    int64_t start_us, end_us;
};

/* Builds `tree` in the pool. There must be at least one zone. */
void zones_index(struct zones *zones, struct pool *pool);

/* Calls `visit`, in any order, for each zone that holds the mover at `now_us`, where
 * start_us <= now_us < end_us. Returns the next time at which that set of zones changes, or else
 * `end_us`. A crossing is rounded to the microsecond, and at that time the mover is already across.
 */
int64_t zones_along(const struct zones *zones, const struct passage *passage, int64_t now_us,
                    void (*visit)(void *context, const struct zone *zone), void *context);

/* Returns the settings that apply at a point. */
struct footing zones_footing(const struct zones *zones, struct point at);
