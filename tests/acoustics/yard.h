/* A small square of each kind of level, with solids in it, and a brute-force model of sound there.
 */
#pragma once

#include "acoustics/hearing.h"
#include "world/solid.h"

enum yard_kind { YARD_OPEN, YARD_GRID, YARD_MESH, YARD_KINDS };

enum { YARD_CELLS = 12, YARD_MM = YARD_CELLS * 1000, YARD_HEIGHT_MM = 3000, YARD_MOST_SOLIDS = 64 };

/* The grid and the mesh have the same walls, of whole cells of 1 m, and a ceiling. */
struct yard {
    enum yard_kind kind;
    char cells[YARD_CELLS][YARD_CELLS + 1]; /* by row: '.', '#', or '+' for a door */
    struct level *level;
    struct world *world;
    struct hearing *hearing;
    const struct solid *solids[YARD_MOST_SOLIDS];
    size_t solid_count;
};

/* Draws a wall round the edge, and nothing else. Change `cells` before yard_open. */
void yard_draw(struct yard *yard, enum yard_kind kind);
/* Adds some short walls at random, and one across the middle with two openings of that letter. */
void yard_scatter_walls(struct yard *yard, struct random *random, char opening);
void yard_open(struct yard *yard);
void yard_close(struct yard *yard);

void yard_add(struct yard *yard, struct solid solid);
/* The last solid takes its place. */
void yard_remove(struct yard *yard, size_t index);
/* A screen, a crate, a wall up to the ceiling or a hanging slab, at any angle. */
struct solid yard_random_solid(struct random *random);
/* In the air of the level, and perhaps in a solid. Half are at ear height. */
struct point yard_random_point(const struct yard *yard, struct random *random);

struct hearing_check yard_ask(const struct yard *yard, struct point source, struct point ear,
                              int64_t range_mm);

/* Sets each ear's shortest path by Dijkstra's search over points close together on every edge, or
 * to -1. Doors are ignored. */
void yard_brute_force(const struct yard *yard, struct point source, const struct point *ears,
                      size_t count, double *lengths_mm);
/* Returns whether a segment does more than graze a wall, the floor, the ceiling or a solid. */
bool yard_is_pierced(const struct yard *yard, struct point a, struct point b);
