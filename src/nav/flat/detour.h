/* Mends a path that heeds only walls, so that it goes round solids too.
 *
 * Each blocked stretch is replaced by a search (flood.h) between two points of the path on either
 * side of it. The longer the detour, the farther apart they are taken. So a solid costs by the size
 * of the detour that it causes, and not by that of the level. */
#pragma once

#include "nav/flat/fences.h"
#include "nav/flat/flood.h"

/* A piece of ground that a flood has covered without finding a way out. */
struct pocket {
    struct trail corners; /* the body can go straight to one of these from anywhere in it */
    struct rectangle bounds;
    struct point2 asked; /* the latest start that was tested, and whether it is inside */
    bool holds_asked;
};

struct detours {
    struct pool *pool;
    const struct scene *scene;
    struct fans fans;
    struct flood floods[2]; /* from the start, and from the goal */
    struct fences fences;
    struct trail mended, piece;
    /* What this query has learnt: */
    VEC(struct pocket) pockets;
    bool uses_fences;
};

/* The detours must then stay at their address. */
void detours_init(struct detours *detours, struct pool *pool, const struct scene *scene);
/* Starts a query. Neither the world nor the scene may change during it. */
void detours_begin(struct detours *detours);

enum {
    DETOUR_CHECKS_WALLS = 1, /* the path may be too near to walls as well */
    DETOUR_ANY_LENGTH = 2,   /* only whether there is a way matters */
};

/* Makes a path clear, or returns false if its ends are not connected. Both must have room. */
bool detours_mend(struct detours *detours, struct trail *path, unsigned options);
/* Returns whether this query has already found that two points with room are not connected. */
bool detours_are_parted(struct detours *detours, struct point2 start, struct point2 goal);
/* Looks for a short while whether the start is in a pocket. The goal must be out of its reach. */
void detours_explore(struct detours *detours, struct point2 start, struct point2 goal);
/* Returns a rectangle round all that can be reached from a point, as far as this query knows. */
struct rectangle detours_bounds(struct detours *detours, struct point2 start);
