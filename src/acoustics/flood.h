/* One search of the acoustic graph from a source, for all its listeners. Its lengths are rough:
 * they go through the middle of each link. Everything here runs inside pool_run. */
#ifndef TROUPE_ACOUSTICS_FLOOD_H
#define TROUPE_ACOUSTICS_FLOOD_H

#include "acoustics/atlas.h"
#include "base/arena.h"
#include "base/frontier.h"

/* Where a point joins the graph. */
struct foothold {
    struct point at;
    struct point edge;   /* the point itself, or the nearest to it that the graph covers */
    struct point centre; /* of a voxel that can be seen from there, */
    uint32_t door;       /* if need be through this */
    struct air_node *node;
};

/* A sound's arrival in a region. */
struct wave {
    struct wave *from;         /* NULL at the source */
    struct wave *next;         /* settled in the same region */
    const struct passage *via; /* NULL at the source */
    struct air_node *node;
    struct point at;
    uint32_t door; /* the last that it came through */
    int64_t length_mm, gain;
    const struct trail *trail; /* for whoever follows it back */
};

struct flood_ear {
    struct foothold foothold;
    int64_t range_mm;
    struct hearing_check *check;
    /* The flood's own: */
    int64_t limit_mm;       /* no wave that gets here by a longer way matters */
    struct flood_ear *next; /* in the same region */
};

/* Set `atlas` and `arena.pool`, and zero the rest. */
struct flood {
    struct atlas *atlas;
    struct arena arena; /* lasts until the next flood */
    struct frontier open;
    VEC(struct ripple) ripples; /* what `open` numbers */
    uint64_t number;
    bool ignores_doors;
    bool keeps_range; /* a closed door that is not sealed takes nothing from how far it goes */
};

/* False if it can see no voxel's centre, being in a crevice. */
bool flood_find_foothold(struct atlas *atlas, struct point at, struct foothold *foothold);
void flood_spread(struct flood *flood, const struct foothold *source, struct flood_ear *ears,
                  size_t count);
/* The next wave in the ear's region that it might hear, after `wave` or else the first; or NULL.
 * Which they are does not depend on the other ears. */
struct wave *flood_next_wave(const struct flood *flood, const struct flood_ear *ear,
                             const struct wave *wave);

#endif
