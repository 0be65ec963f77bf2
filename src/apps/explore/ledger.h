/* All that a search knows: its archive, what it has found, and how much it has run.
 *
 * A ledger changes only by reading entries. A worker writes an entry for each thing that it learns,
 * reads it into its own copy of the ledger, and passes it to the parent. A search's folder keeps a
 * ledger as the same entries. */
#pragma once

#include "apps/explore/archive.h"
#include "apps/testing/cause.h"
#include "runtime/coverage.h"

/* Things that are useful but may be slow. Each gets only a share of the work. */
enum expense {
    EXPENSE_CHECKS,    /* of `expect` queries */
    EXPENSE_REWORKS,   /* see rework.h */
    EXPENSE_WAITS,     /* long ones */
    EXPENSE_SNAPSHOTS, /* that may never be used */
    EXPENSE_REPLAYS,   /* of cells that have no snapshot */
    EXPENSE_COUNT
};

/* Work is the same on every machine. A unit takes some 100 ns. */
struct tally {
    int64_t runs, ticks, work;
    int64_t spent[EXPENSE_COUNT]; /* parts of `work` */
};

/* A failure, or a `sometimes` that held. */
struct finding {
    struct cause cause;
    struct history history; /* the cheapest that gave it, until it is kept */
    bool is_kept;           /* its example has been made from this history */
    int64_t count, others_count;
    /* Not in any entry: */
    bool is_settled;
    int64_t attempts;
};

/* Call ledger_init, and then do not move it. */
struct ledger {
    struct pool pool;
    struct archive archive;
    VEC(struct finding *) findings;
    /* What other shards have counted is kept apart, so that no file counts it again. */
    struct tally tally, others_tally;
    struct coverage_counts coverage, others_coverage;
};

/* `layout` has the scenario's sites. */
enum status ledger_init(struct ledger *ledger, const struct coverage_counts *layout,
                        struct error *error);
void ledger_release(struct ledger *ledger);
/* Returns whether the expense has had no more than its share so far. */
bool ledger_affords(const struct ledger *ledger, enum expense expense);
/* Returns NULL if the cause is new. */
struct finding *ledger_finding(const struct ledger *ledger, const struct cause *cause);
/* Returns whether the finding, which may be NULL, would take a history of this cost. */
bool ledger_wants_history(const struct finding *finding, int64_t cost);

/* Entries that are malformed give STATUS_DAMAGED. */
enum status ledger_read(struct ledger *ledger, struct span entries, bool is_others,
                        struct error *error);
/* Appends the entries that give this ledger, without its snapshots or others' counts. */
void ledger_put(struct bytes *out, const struct ledger *ledger);

/* ---- Each of these appends an entry. */

void ledger_put_tally(struct bytes *out, struct tally tally);
void ledger_put_coverage(struct bytes *out, const struct coverage_counts *counts);
/* Without clues, it only gives a snapshot to a cell that is known. */
void ledger_put_cell(struct bytes *out, const struct history *history, struct span snapshot,
                     const struct clue *clues, size_t count);
void ledger_put_visits(struct bytes *out, uint64_t feature, int64_t picks, int64_t hits);
/* The history's `inputs` may be NULL, to add only to the count. */
void ledger_put_finding(struct bytes *out, const struct finding *finding);
