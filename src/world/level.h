/* A level's geometry as loaded: immutable, and shared between threads. */
#ifndef TROUPE_WORLD_LEVEL_H
#define TROUPE_WORLD_LEVEL_H

#include "base/bytes.h"
#include "base/point.h"
#include "base/random.h"

/* Where a level has no edge, random points stay this near to the origin, or to whoever asks. */
enum { LEVEL_OPEN_GROUND_REACH_MM = 50000, LEVEL_FILE_LIMIT = 64 << 20 };

struct level;

/* Zero means the default: cells of 1 m, 3 m high, in text that starts its file. */
struct grid_source {
    const char *file;
    struct span text; /* as text_clean leaves it: a text grid or a Moving AI map */
    int64_t lines_above, columns_before; /* for text inside a scenario */
    int64_t cell_mm, height_mm;
};

enum status level_read_grid(const struct grid_source *source, struct level **level,
                            struct error *error);
enum status level_open_ground(struct level **level, struct error *error);
void level_destroy(struct level *level);

/* The level as integers, the same bytes on every machine. Decoding trusts nothing in them. */
void level_encode(const struct level *level, struct bytes *out);
enum status level_decode(struct span encoded, struct level **level, struct error *error);
/* Whether those bytes say that they are a mesh, which spares building the level. */
bool level_encodes_mesh(struct span encoded);

/* What a point of two numbers means: on a mesh the lowest floor there, and otherwise y = 0. */
struct point level_floor_at(const struct level *level, int32_t x, int32_t z);
/* On a mesh, puts a point that is a little above or below a floor on it. */
struct point level_settle(const struct level *level, struct point at);
/* Whether someone can stand there; a point within 2 mm of floor counts. For a mesh, see stride.h.
 */
bool level_on_floor(const struct level *level, struct point at);
/* Whether a sound at this very point would be inside a wall or outside the level. */
bool level_in_wall(const struct level *level, struct point at);
/* Anywhere on the floor, or on a mesh's main island, evenly. False if there is none. */
bool level_random_floor(const struct level *level, struct random *random, struct point *at);
/* Anywhere on open ground within reach of the centre, evenly. */
struct point level_random_around(struct point centre, int64_t reach_mm, struct random *random);

#endif
