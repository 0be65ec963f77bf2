/* Who hears a noise. An answer depends on the world and the question alone. */
#ifndef TROUPE_ACOUSTICS_HEARING_H
#define TROUPE_ACOUSTICS_HEARING_H

#include "world/world.h"

/* The version is raised whenever a release changes an answer on purpose. */
enum { HEARING_VERSION = 1, HEARING_EAR_HEIGHT_MM = 1600 };

struct hearing;

struct hearing_check {
    int64_t range_mm; /* the noise times the listener's hearing */
    struct point ear;
    /* The answer: */
    bool heard;
    int64_t direct_mm;
    int64_t path_mm; /* 0 if not heard */
};

/* The world must outlive it. It serves one thread. */
enum status hearing_create(const struct world *world, struct hearing **hearing,
                           struct error *error);
void hearing_destroy(struct hearing *hearing);

/* Answers every check of one noise; fails only for lack of memory. A source or an ear that is
 * inside a wall hears nothing. */
enum status hearing_answer(struct hearing *hearing, struct point source,
                           struct hearing_check *checks, size_t count, struct error *error);

#endif
