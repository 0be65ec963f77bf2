/* The parts of a divergence report: the differences between two states or two ticks' records, and
 * what led to them. Private to src/log/.
 *
 * Call every function but compare_release inside pool_run on the divergence's pool. In each array
 * of two, index 0 is the recorded run and index 1 the replayed run. */
#pragma once

#include "log/divergence.h"
#include "log/state_replica.h"

/* Initialise with `divergence` and `arena.pool` set, and zeroes elsewhere. */
struct comparison {
    struct divergence *divergence;
    struct arena arena;
    const char *entity;
    struct bytes label, values[2];
};

/* Adds the difference that `entity`, `label` and `values` describe, and empties `values`. An empty
 * value stands for null. */
void compare_add(struct comparison *comparison);
/* Adds every difference between the two replicas' rows of one table. */
void compare_table(struct comparison *comparison, struct state_replica *const replicas[2],
                   int64_t table);
/* Adds the differences between two records, either of which may be NULL. `place` labels a record
 * that has no number of its own, unless it is -1. */
void compare_records(struct comparison *comparison, const struct record *const records[2],
                     int64_t place);
/* Advances `rest` past the next record of a kind. Returns `record`, or NULL if there is none. */
const struct record *compare_take(struct span *rest, enum record_kind kind, struct record *record);
/* Pairs and compares the records of one kind: operations by id, and other kinds in order. */
void compare_kind(struct comparison *comparison, const struct span records[2],
                  enum record_kind kind);
void compare_release(struct comparison *comparison);

/* ---- The inputs and operations that led to the divergence (leads.c) */

/* One of the two runs. */
struct lead_run {
    struct log_reader *reader;      /* NULL for a replay */
    struct span script;             /* of a replay: see struct replayed_tick */
    struct span records;            /* of the tick that differs */
    LIST_OF(struct source) sources; /* the preamble's; of a replay, those of that tick */
};

/* Fills in the divergence's `inputs` and `ops`, once its differences are known. Leaves the readers
 * at any position. */
void leads_find(struct divergence *divergence, const struct lead_run runs[2]);
