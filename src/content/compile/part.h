/* The parts that sounds and effects can leave from. */
#ifndef TROUPE_CONTENT_COMPILE_PART_H
#define TROUPE_CONTENT_COMPILE_PART_H

#include "content/content.h"

/* The part that has this mask, if it is anywhere but at its entity's own place; otherwise NULL.
 * `kind` may be NULL. */
static inline const struct part *part_with_place(const struct kind *kind, int64_t mask) {
    for (size_t i = 0; mask && kind && i < kind->parts.count; i++) {
        const struct part *part = &kind->parts.items[i];
        if (part->mask == mask)
            return point_equal(part->at, (struct point){0}) ? NULL : part;
    }
    return NULL;
}

#endif
