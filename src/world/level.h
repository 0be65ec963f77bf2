/* A level: the geometry as it was loaded, which is open ground, a grid (world/grid.h) or a mesh
 * (world/mesh.h). A level never changes, so threads share it. Doors and demolitions belong to a
 * world (world/world.h), which is made from a level. */
#pragma once

#include "base/bytes.h"
#include "base/point.h"
#include "base/random.h"

/* Open ground has no edge, so random points stay within this reach of the origin, or of the entity
 * that asks for one. */
enum { LEVEL_OPEN_GROUND_REACH_MM = 50000, LEVEL_FILE_LIMIT = 64 << 20 };

struct level;

/* The text of a grid level. A size of 0 means the default: cells 1 m wide and 3 m high. */
struct grid_source {
    const char *file;
    struct span text;                    /* a text grid or a Moving AI map, after text_clean */
    int64_t lines_above, columns_before; /* where the text starts in its file, for error messages */
    int64_t cell_mm, height_mm;
};

enum status level_read_grid(const struct grid_source *source, struct level **level,
                            struct error *error);
enum status level_open_ground(struct level **level, struct error *error);
void level_destroy(struct level *level);

/* Appends the level's encoding, which is the same on every machine. */
void level_encode(const struct level *level, struct bytes *out);
/* Returns whether two levels have the same encoding. If memory runs out, sets `*failed` instead. */
bool level_equal(const struct level *a, const struct level *b, bool *failed);
/* Makes a level from an encoding, which it checks in full: the bytes may be damaged. */
enum status level_decode(struct span encoded, struct level **level, struct error *error);
/* Returns whether an encoding claims to be a mesh, without the cost of decoding it. */
bool level_encodes_mesh(struct span encoded);

/* The widest body on a grid or on open ground. A mesh has its own limits (world/mesh.h). */
enum { BODY_GREATEST_RADIUS_MM = 10000 };

/* These return the size of a walker that is given no other. A mesh has its own. On a grid, the
 * radius fits through one cell. */
int32_t level_walker_radius_mm(const struct level *level);
int32_t level_walker_height_mm(const struct level *level);

/* Completes a 2D point. Its y is that of the lowest floor there on a mesh, and otherwise 0. */
struct point level_floor_at(const struct level *level, int32_t x, int32_t z);
/* On a mesh, snaps a point that is slightly above or below a floor onto that floor. Returns any
 * other point unchanged. */
struct point level_settle(const struct level *level, struct point at);
/* Returns whether a walker can stand at the point. The tolerance is 2 mm; for a mesh's, see
 * mesh/navmesh_query.h. */
bool level_on_floor(const struct level *level, struct point at);
/* Returns whether the point is inside a wall or outside the level, where no sound can be. */
bool level_in_wall(const struct level *level, struct point at);
/* Picks a uniformly random point of the floor (on a mesh, of its main island). Returns false if
 * there is no floor. */
bool level_random_floor(const struct level *level, struct random *random, struct point *at);
/* Picks a uniformly random point of open ground within `reach_mm` of `centre`. */
struct point level_random_around(struct point centre, int64_t reach_mm, struct random *random);
