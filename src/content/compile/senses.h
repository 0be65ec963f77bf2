/* What an entity looks for, what it does on seeing it, and what it pays no heed to. */
#ifndef TROUPE_CONTENT_COMPILE_SENSES_H
#define TROUPE_CONTENT_COMPILE_SENSES_H

#include "base/map.h"

enum { SIGHT_EYE_HEIGHT_MM = 1600, SIGHT_RANGE_LIMIT_MM = 1000000 };

struct sight {
    int64_t range_mm, fov, height_mm;
    int64_t period;            /* in ticks */
    bool narrow;               /* it sees only those in `named`, and not every actor */
    struct map named;          /* a set of the names in `for` and `notices` */
    struct map notices;        /* by name, to a program */
    const struct program *any; /* for whoever `notices` does not name, or NULL */
};

/* A name stands for the entity that has it, and for all that are like the entry that has it. */
static inline void *senses_find(const struct map *names, const char *entity, const char *like) {
    void *found = names->count ? map_get_text(names, entity) : NULL;
    return found || !names->count ? found : map_get_text(names, like);
}

#endif
