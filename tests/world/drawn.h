/* Levels drawn as text, and a slow model of their geometry that shares nothing with the product. */
#pragma once

#include "world/world.h"

/* The letters that stop each. */
#define STOPS_WALKERS "#~"
#define STOPS_SOUND "#"

struct drawn {
    struct bytes text;
    int columns, rows, cell_mm;
    struct level *level;
    struct world *world;
};

/* Every row ends in a newline. */
struct drawn drawn_from_text(const char *text, int cell_mm);
/* Floor with letters of `palette` strewn over it, in single cells or in bars. */
struct drawn drawn_at_random(struct random *random, int greatest_side, const char *palette);
void drawn_release(struct drawn *drawn);

/* '#' outside the level. */
char drawn_letter(const struct drawn *drawn, int column, int row);
bool drawn_blocked(const struct drawn *drawn, const char *stops, int column, int row);
/* Often on an edge, a corner or a centre; never in a blocked cell or where two touch at a corner.
 */
struct point drawn_free_point(const struct drawn *drawn, const char *stops, struct random *random);
/* Whether the line meets the box, which is in cells and has its edges only if it is `closed`. */
bool drawn_meets(const struct drawn *drawn, struct point a, struct point b, const int box[4],
                 bool closed);
bool drawn_clear(const struct drawn *drawn, const char *stops, struct point a, struct point b);
