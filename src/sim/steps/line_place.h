/* Chooses a waiter's place along its line: the first behind the waiter ahead that has room, is
 * clear of every other place, and can be reached. */
#pragma once

#include "sim/steps/line_track.h"
#include "sim/steps/waiter.h"

/* The waiters who have the same points, whatever they wait for. It exists while it has one. */
struct line {
    uint64_t key;
    struct line_track track; /* owns its points */
    struct list waiters;     /* by ticket */
    struct link in_all;
};

struct line_place {
    int64_t along_mm;
    struct maybe_point at; /* not set if there is no room; the waiter then stays where it is */
    int64_t facing;
};

/* Returns the entity that stands in the line. */
struct entity *line_walker(const struct waiter *waiter);
/* Finds where the waiter should be, which may be where it is. Returns false if it can reach no
 * place. */
bool line_place_choose(struct sim *sim, const struct waiter *waiter, struct line_place *place);
/* Gives the waiter a place or none, and has those who are affected choose again. */
void line_place_take(struct sim *sim, struct waiter *waiter, struct line_place place);
/* Adds the place in the waiter's row, if any, to the index. */
void line_place_index(struct sim *sim, struct waiter *waiter);
/* Has the waiter choose again before the next step. Accepts NULL. */
void line_place_doubt(struct sim *sim, struct waiter *waiter);
/* Does that for every place in or near the area. */
void line_places_doubt(struct sim *sim, struct rectangle area);
