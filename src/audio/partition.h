/* Divides a floor plan into rooms, by a watershed of the distance to the nearest wall.
 *
 * A room ends where the floor narrows to a doorway, where a passage leaves a much wider space, and
 * where a roof ends. Pillars do not count as walls. The result depends on the squares' places, and
 * not on their order. It runs inside pool_run. */
#ifndef TROUPE_AUDIO_PARTITION_H
#define TROUPE_AUDIO_PARTITION_H

#include "audio/floor_plan.h"

/* Each array has an item for each square, and is in the plan's pool. */
struct partition {
    int32_t *room;         /* the index of one square, which stands for the room */
    int32_t *clearance_mm; /* to the nearest wall */
    int32_t *widest_first; /* indexes, by falling clearance and then by place */
};

struct partition partition_make(const struct floor_plan *plan);

#endif
