/* Who hears a noise. An answer depends on the world and the question alone. */
#ifndef TROUPE_ACOUSTICS_HEARING_H
#define TROUPE_ACOUSTICS_HEARING_H

#include "base/spread.h"
#include "world/world.h"

/* The version is raised whenever a release changes an answer on purpose. */
enum { HEARING_VERSION = 2, HEARING_EAR_HEIGHT_MM = 1600 };

enum { HEARING_DEFAULT_BUDGET = 16000000 };

struct hearing;
struct site;

/* Where the sectors of a mesh's acoustic graph come from. It never changes an answer. All zeroes
 * bakes each on the spot, and keeps to the default budget. */
struct sector_source {
    /* Appends what sector_bake would, or returns false. Several threads may call it at once. */
    bool (*load)(void *context, const struct level *level, const struct site *sector,
                 struct bytes *packed);
    void *context;
    size_t budget_bytes; /* of what stays in memory between questions */
};

struct hearing_check {
    int64_t range_mm; /* the noise times the listener's hearing */
    struct point ear;
    /* The answer: */
    bool heard;
    int64_t direct_mm;
    int64_t path_mm;     /* 0 if not heard */
    int64_t level, gain; /* only from hearing_levels: of FULL_LEVEL, and of FULL_GAIN */
};

/* Where an entity hears and is heard: at ear height above its feet, or just under a ceiling that is
 * nearer to one who is off the floor. */
struct point hearing_ear(const struct world *world, struct point feet);

/* The world must outlive it. It serves one thread. */
enum status hearing_create(const struct world *world, struct hearing **hearing,
                           struct error *error);
void hearing_destroy(struct hearing *hearing);
/* It counts only before the first question. */
void hearing_stream_from(struct hearing *hearing, struct sector_source source);
size_t hearing_resident_bytes(const struct hearing *hearing);

/* Answers every check of one noise; fails only for lack of memory. A source or an ear that is
 * inside a wall hears nothing. */
enum status hearing_answer(struct hearing *hearing, struct point source,
                           struct hearing_check *checks, size_t count, struct error *error);

enum hearing_verdict {
    HEARING_CLEAR_LINE, /* heard, */
    HEARING_WAY_ROUND,  /* and so is this */
    HEARING_SOURCE_IN_WALL,
    HEARING_EAR_IN_WALL,
    HEARING_OUT_OF_RANGE, /* even in a straight line */
    HEARING_WAY_TOO_LONG,
    HEARING_DOORS_IN_THE_WAY, /* the way is short enough but for its closed doors */
    HEARING_NO_WAY,           /* none near enough to the range to be looked at */
};

struct hearing_door {
    uint32_t number;
    struct door state;
};

/* What is pointed to lasts until the next question. */
struct hearing_way {
    enum hearing_verdict verdict;
    /* The taut way from the source to the ear: the one that is heard, or else the shortest that was
     * found. There are no points if none was. */
    struct points points;
    int64_t length_mm;
    const struct hearing_door *doors; /* open and closed, in order */
    size_t door_count;
    int32_t gain; /* the product of the closed doors' transmissions, in thousandths */
};

/* Answers one check just as hearing_answer does, and says why. */
enum status hearing_explain(struct hearing *hearing, struct point source,
                            struct hearing_check *check, struct hearing_way *way,
                            struct error *error);

/* The level of an ambient source at each check's `ear`, by the loudest way there, in one search.
 * A closed door takes from the level, not from the range. It sets `range_mm` itself, and `heard`
 * means a level above 0. */
enum status hearing_levels(struct hearing *hearing, struct point source,
                           const struct spread *spread, struct hearing_check *checks, size_t count,
                           struct error *error);
/* The same for one check, with the way. That has no points if nothing is heard. */
enum status hearing_loudest_way(struct hearing *hearing, struct point source,
                                const struct spread *spread, struct hearing_check *check,
                                struct hearing_way *way, struct error *error);

/* How open to the sky the air at a point is, in thousandths: 1000 on open ground, and 0 deep inside
 * a building, inside a wall, and on a grid, which has a ceiling. */
enum status hearing_outdoorness(struct hearing *hearing, struct point at, int32_t *outdoorness,
                                struct error *error);

#endif
