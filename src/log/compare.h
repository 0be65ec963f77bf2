/* Finding the differences between two states, or two ticks' records. Only divergence.c and leads.c
 * use this.
 *
 * Every function but compare_release is for use inside pool_run on the divergence's pool. */
#ifndef TROUPE_LOG_COMPARE_H
#define TROUPE_LOG_COMPARE_H

#include "log/divergence.h"
#include "log/state_replica.h"

/* Set `divergence` and the arena's pool, and zero the rest. The pairs are recorded, then replayed.
 */
struct comparison {
    struct divergence *divergence;
    struct arena arena;
    const char *entity;
    struct bytes label, values[2];
};

/* Adds the difference that `entity`, `label` and `values` hold, and empties `values`. An empty
 * value is null. */
void compare_add(struct comparison *comparison);
void compare_table(struct comparison *comparison, struct state_replica *const replicas[2],
                   int64_t table);
/* Either may be NULL. `place` labels a record that has no number of its own, unless it is -1. */
void compare_records(struct comparison *comparison, const struct record *const records[2],
                     int64_t place);
/* Takes up to and including the next record of a kind. Returns `record`, or NULL at the end. */
const struct record *compare_take(struct span *rest, enum record_kind kind, struct record *record);
/* Pairs off the records of one kind: operations by id, and others in order. */
void compare_kind(struct comparison *comparison, const struct span records[2],
                  enum record_kind kind);
void compare_release(struct comparison *comparison);

#endif
