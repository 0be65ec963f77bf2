/* A line's track: the course along which waiters stand. It follows the line's points, and then goes
 * on over the floor for as far as it is needed. It goes straight if it can, and turns away from
 * walls, solids, doors and itself. From a dead end it resumes at the last point that had room.
 *
 * It depends only on the points and on the world's edits, so it is a cache. */
#pragma once

#include "sim/state/entity.h"
#include "world/area_index.h"

enum {
    LINE_ELBOW_ROOM_MM = 150,       /* between two waiters */
    LINE_LEAST_RADIUS_MM = 150,     /* a thinner waiter counts as this wide */
    LINE_LONGEST_MM = 50 * 1000000, /* no place is farther along */
};

/* Set `points` and `facing`, and zero the rest. */
struct line_track {
    struct points points;
    int64_t facing; /* at the first point */

    VEC(struct track_leg *) legs;
    int64_t given_mm;        /* the length up to the last of `points` */
    struct area_index index; /* of the legs */
    struct rectangle bounds;
    VEC(struct pose) ends; /* where it may go on, and in which direction; the best is last */
};

/* Finds the point `along_mm` from the first, and the facing towards the front. The point may be off
 * the floor. Returns false if the track cannot be made that long. */
bool line_track_at(struct sim *sim, struct line_track *track, int64_t along_mm, struct pose *pose);
/* Call when the world has been edited within `area`. */
void line_track_meet_edit(struct sim *sim, struct line_track *track, struct rectangle area);
/* Frees what has been worked out. The track can still be used. */
void line_track_clear(struct sim *sim, struct line_track *track);
