/* The space around the listener and its reverb tail, for `space` cues. Private to src/audio/. */
#pragma once

#include "audio/state.h"
#include "world/screen.h"

/* ---- The space probe (space_probe.c) casts rays in every direction, from horizontal to straight
 * up. A sweep takes one step for each pitch. All its rays start where the ears were when it began.
 */

/* The measures that decide a reverb tail. A ray that hits nothing counts as SPACE_PROBE_REACH_MM.
 */
struct space_measures {
    int64_t horizontal_mm, elevated_mm, ceiling_mm, outdoorness;
};

/* Returns the measures of a whole sweep, cast at once. `outdoorness` is left at 0. */
struct space_measures space_probe_sweep(const struct sound_rays *rays, struct point ear);
/* Returns the measures of the sweep that has just ended. `outdoorness` is left at 0. */
struct space_measures space_probe_space(const struct space_probe *probe);
/* Returns the reverb tail that suits a space. */
enum reverb_tail space_probe_tail(struct space_measures space);

/* Casts the rays of one pitch, and returns true if that ends a sweep. No sweep begins while nothing
 * has changed, or while the ears are inside a wall. */
bool space_probe_step(struct space_probe *probe, const struct world *world, struct point ear);
/* Makes the sweep that has just ended the one reported, unless it differs too little from that.
 * Returns whether it did. */
bool space_probe_report(struct space_probe *probe, struct space_measures space,
                        enum reverb_tail tail);
/* Returns the `space` cue of the sweep that was last reported. */
struct audio_cue space_probe_cue(const struct space_probe *probe, const char *listener,
                                 int64_t now_us);

/* ---- Rooms (rooms.c). A tail is measured once for the whole room, with every door shut, so it
 * does not depend on where the listener stands or has been. */

struct rooms;

/* Creates the rooms of a world, which must outlive them. They follow its edits. */
enum status rooms_create(const struct world *world, struct rooms **rooms, struct error *error);
void rooms_destroy(struct rooms *rooms);

/* Gets the tail at a point. It is TAIL_NONE where there is no room: on bare open ground, in a
 * crevice, or high above a floor with no roof. */
enum status rooms_tail_at(struct rooms *rooms, struct point ear, enum reverb_tail *tail,
                          struct error *error);

/* ---- The floor survey (floor_survey.c): a level's floors at ear height, on a lattice that is
 * fixed in the world. The result is the same for a grid and a mesh, and wherever the survey begins.
 * rooms.c calls it, and the partition, inside pool_run. */

enum { SURVEY_STEP_MM = 500, SURVEY_SIDES = 4 };

/* Values of `beside` that are not a square. An edge is a drop, or the limit of the survey. */
enum { SURVEY_WALL = -1, SURVEY_EDGE = -2 };

/* The air above one floor at one point of the lattice. */
struct square {
    int32_t column, row;
    int32_t floor_mm, ceiling_mm;
    bool roofed;
    int32_t beside[SURVEY_SIDES]; /* the neighbours' indexes, in order around the square */
    int32_t next_in_column;       /* an index, or -1 */
};

/* Bounds on the squares' ear positions. `high` is exclusive. */
struct survey_bounds {
    struct point low, high;
};

/* Initialise with `pool` and `rays` set, and zeroes elsewhere. */
struct floor_survey {
    struct pool *pool;
    const struct sound_rays *rays;
    struct survey_bounds bounds;
    VEC(struct square) squares;
    int32_t *columns; /* for each point of the lattice in bounds, a square's index + 1, or 0 */
};

/* Finds the nearest square that is visible from `at` as the doors are, and is in air to `rays`.
 * Returns false if there is none within about a metre. The square has no neighbours yet. */
bool floor_survey_square_near(const struct sound_rays *rays, struct point at,
                              struct square *square);
/* Returns the point at ear height above a square. */
struct point floor_survey_ear(const struct square *square);

/* Adds every square that is connected to `first` within the bounds, which must contain `first`. */
void floor_survey_fill(struct floor_survey *floors, struct square first,
                       struct survey_bounds bounds);
/* Returns a square's index, or -1. */
int32_t floor_survey_find(const struct floor_survey *floors, const struct square *square);

/* ---- The partition (partition.c) */

/* Each array has one item for each square, and is in the survey's pool. */
struct partition {
    int32_t *room;         /* the index of the square that represents its room */
    int32_t *clearance_mm; /* to the nearest wall */
    int32_t *widest_first; /* squares' indexes, by falling clearance and then by position */
};

/* Divides the squares into rooms, by a watershed of the distance to the nearest wall.
 *
 * A room ends where the floor narrows to a doorway, where a passage leaves a much wider space, and
 * where a roof ends. Pillars do not count as walls. The result depends on the squares' positions,
 * and not on their order. */
struct partition partition_make(const struct floor_survey *floors);
