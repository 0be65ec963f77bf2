/* An entity's lineup: its lanes, indexed so that no question about them scans a long queue.
 *
 * The lanes that have a step left wait in lines, by ticket. There is one line for each mask among
 * the interactions that interleave, and one for each mask among the others. Whatever is ahead of a
 * lane, the head of some line is too, so a test looks only at heads. */
#pragma once

#include "sim/schedule/lane.h"

/* With more interleaving lanes than this, an entity is crowded. See cohort.h. */
enum { LINEUP_CROWD = 32 };

static inline bool lineup_is_crowded(const struct entity *entity) {
    return entity->lineup.interleavers > LINEUP_CROWD;
}

/* Makes the indexes match the lane's fields, `entity` and `expected`. */
void lineup_update(struct sim *sim, struct lane *lane);
/* Call before the lane is freed, or moved to another entity. */
void lineup_remove(struct sim *sim, struct lane *lane);

/* These list an interaction's lanes on an entity, taken or not. */
struct lane *lineup_first_of(const struct entity *entity, const struct interaction *interaction);
struct lane *lineup_next_of(const struct lane *lane);

#define LINEUP_EACH_OF(item, entity, interaction)                                                  \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */                                \
    for (struct lane *item = lineup_first_of(entity, interaction); (item);                         \
         (item) = lineup_next_of(item))

/* Returns the head of a line in which another interaction makes this taken lane wait, or NULL. Pass
 * NULL for the first such head, and a result to get the next. */
struct lane *lineup_next_blocker(const struct lane *lane, const struct lane *after);

static inline struct lane *lineup_blocker(const struct lane *lane) {
    return lineup_next_blocker(lane, NULL);
}

/* Returns whether the taken lane may be what lineup_next_blocker returns for some other lane. */
bool lineup_may_block(const struct lane *lane);

typedef void lane_visitor(void *context, struct lane *lane);

/* Visits the waiting lanes that do not interleave, up to LINEUP_CROWD from the head of each line.
 * With `up_to_whole`, stops behind the first interaction that wants the whole entity. */
void lineup_visit_front(const struct entity *entity, bool up_to_whole, lane_visitor *visit,
                        void *context);
/* Wakes the lane's interaction, to see whether the lane's next step can start. */
void lineup_wake_lane(struct sim *sim, struct lane *lane);
