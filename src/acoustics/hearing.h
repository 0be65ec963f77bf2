/* Sound propagation on any kind of level; grid/ and mesh/ are private to it. The simulation asks
 * who hears a noise, and the audio asks how loud a source is at the listener.
 *
 * Sound follows the shortest path through the air, which the manual calls its "way". An answer
 * depends only on the world and the query, never on earlier queries. */
#pragma once

#include "base/spread.h"
#include "world/world.h"

/* The version is raised whenever a release changes an answer on purpose. */
enum { HEARING_VERSION = 2, HEARING_EAR_HEIGHT_MM = 1600 };

enum { HEARING_DEFAULT_BUDGET = 16000000 };

struct hearing;
struct cube;
struct sound_rays;

/* Where the sectors of a mesh's acoustic graph come from (see acoustics/sector.h). This never
 * affects an answer. A zeroed struct bakes on demand, with the default budget. */
struct sector_source {
    /* Appends the bytes that sector_bake would, or returns false. Several threads may call it at
     * once. */
    bool (*load)(void *context, const struct level *level, const struct cube *sector,
                 struct bytes *packed);
    void *context;
    size_t budget_bytes; /* the memory that may stay in use between queries */
};

/* One listener's part of a query. */
struct hearing_check {
    int64_t range_mm; /* the noise times the listener's hearing */
    struct point ear;
    /* The answer: */
    bool heard;
    int64_t direct_mm;
    int64_t path_mm;     /* 0 if not heard */
    int64_t level, gain; /* set by hearing_levels only; shares of FULL_LEVEL and FULL_GAIN */
};

/* Returns the point where an entity hears and is heard: ear height above its feet. For an entity
 * off the floor, it is just under the ceiling, or a solid that blocks sound, if that is lower. */
struct point hearing_ear(const struct world *world, struct point feet);

/* The world must outlive the result, which serves one thread. */
enum status hearing_create(const struct world *world, struct hearing **hearing,
                           struct error *error);
void hearing_destroy(struct hearing *hearing);
/* Sets where sectors come from. Call before the first query. */
void hearing_stream_from(struct hearing *hearing, struct sector_source source);
/* Returns the memory in use, for tests and benchmarks of the budget. */
size_t hearing_resident_bytes(const struct hearing *hearing);

/* Answers every check for one noise. Fails only for lack of memory. Nothing is heard if the source
 * or the ear is inside a wall. A solid that the source or the ear is inside does not count. */
enum status hearing_answer(struct hearing *hearing, struct point source,
                           struct hearing_check *checks, size_t count, struct error *error);

enum hearing_verdict {
    HEARING_CLEAR_LINE, /* heard along the straight line */
    HEARING_WAY_ROUND,  /* heard around corners */
    HEARING_SOURCE_IN_WALL,
    HEARING_EAR_IN_WALL,
    HEARING_OUT_OF_RANGE, /* even in a straight line */
    HEARING_WAY_TOO_LONG,
    HEARING_DOORS_IN_THE_WAY, /* the path is short enough, but closed doors weaken it too much */
    HEARING_NO_WAY,           /* no path was found, even well beyond the range */
};

struct hearing_door {
    uint32_t number;
    struct door state;
};

/* The arrays are valid until the next query. */
struct hearing_way {
    enum hearing_verdict verdict;
    /* The taut path from the source to the ear: the one that is heard, or else the shortest found.
     * Empty if none was found. */
    struct points points;
    int64_t length_mm;
    const struct hearing_door *doors; /* open and closed, in order */
    size_t door_count;
    int32_t gain; /* the product of the closed doors' transmissions, in thousandths */
};

/* Answers one check exactly as hearing_answer does, and gives the path and the reason. */
enum status hearing_explain(struct hearing *hearing, struct point source,
                            struct hearing_check *check, struct hearing_way *way,
                            struct error *error);

/* Finds the level of an ambient source at each check's `ear`, along the loudest path, in one
 * search. A closed door reduces the level, not the range. This sets `range_mm` itself, and `heard`
 * means a level above 0. */
enum status hearing_levels(struct hearing *hearing, struct point source,
                           const struct spread *spread, struct hearing_check *checks, size_t count,
                           struct error *error);
/* Like hearing_levels for one check, and also gives the path, which is empty if nothing is
 * heard. */
enum status hearing_loudest_way(struct hearing *hearing, struct point source,
                                const struct spread *spread, struct hearing_check *check,
                                struct hearing_way *way, struct error *error);

/* Measures how open to the sky a point is, in thousandths. It is 1000 on open ground. It is 0 deep
 * inside a building, inside a wall, and on a grid, which has a ceiling. */
int32_t hearing_outdoorness(struct hearing *hearing, struct point at);
/* The same, with rays of the caller's choice (world/screen.h). */
int32_t hearing_outdoorness_by(const struct sound_rays *rays, struct point at);

/* ---- Finds the point from which the noise of an entity's part is emitted. */

/* `feet` is the entity's position, and `part` is the part's.
 *
 * A part level with the feet only marks a spot, so its noise is emitted at ear height, like the
 * entity's own. Any other part emits from its own position. If that point is inside a wall or a
 * ceiling, returns the surface on the entity's side. */
struct point source_of_part(const struct world *world, struct point feet, struct point part);

/* ---- Attenuation curves: how loud an ambient sound is at a distance, as a share of FULL_LEVEL. */

/* Returns the level at the end of a path with no closed door. It never rises with the length. With
 * FALLOFF_NONE it is min_mm / path_mm, as in free air. */
int64_t falloff_level(const struct spread *spread, int64_t path_mm);

/* Returns the level of the background ambience (the "bed"): full minus half the loudest
 * source's. */
static inline int64_t falloff_bed_level(int64_t loudest) {
    return FULL_LEVEL - loudest / 2;
}
