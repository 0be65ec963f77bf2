/* What a search has reached, and where it should go on from.
 *
 * A feature is one thing that a session can reach, such as a value of a variable. Each keeps the
 * cheapest cell that reached it: a history, usually with a snapshot of its end. A feature belongs
 * to a family, such as all values of that variable, and a family to a sort.
 *
 * Two picks in three follow up the latest major features, while there are any that are little
 * known. The rest choose a sort by fixed shares, then a family, and then a feature. So a counter
 * with endless values takes runs only from its own family, which also has a limited size. */
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "base/random.h"

/* A search's folder stores these numbers. */
enum feature_sort {
    SORT_VARIABLE,
    SORT_CODE,    /* a site of coverage */
    SORT_STATE,   /* doors, zones, who carries, claims or sees what, and who does what */
    SORT_OUTCOME, /* of an interaction */
    SORT_OVERLAP, /* two interactions that run at once */
    SORT_PAIR,    /* any other two things that are true at once */
    SORT_WHOLE,   /* all variables and states together, apart from those that keep changing */
    SORT_PLACE,
    SORT_TIME,
    SORT_COUNT
};

/* The session that `seed` and `inputs` give, up to a tick. */
struct history {
    uint64_t seed;
    int64_t ticks, commands;
    uint64_t last_move; /* a hash of what its last command did, without the targets */
    int64_t cost;       /* lower is better */
    const char *inputs; /* JSON Lines, as --inputs takes */
};

enum { CLUE_KEYS = 3 };

/* Something that a run has reached. Its feature has the first key that the family knows or has room
 * for. Each key is coarser than the one before, so a full family still sees large changes. */
struct clue {
    enum feature_sort sort;
    uint64_t family, keys[CLUE_KEYS];
};

struct cell {
    uint64_t id;
    struct history history;
    struct span snapshot; /* empty if there is none */
    struct list features;
    struct link in_archive, in_snapshots;
};

struct feature {
    uint64_t key;
    struct family *family;
    struct cell *cell;
    int64_t visits; /* how well it is known; see archive_visit */
    struct link in_cell;
    int64_t new_picks, new_hits; /* for the caller */
};

struct family {
    uint64_t key;
    enum feature_sort sort;

    int64_t unbidden; /* how many of its features are reached with no command */
    int64_t picks;
    struct link in_leads;
    VEC(struct feature *) features; /* oldest first */
};

/* Set `pool`, and zero the rest. Call the functions that change it inside pool_run. */
struct archive {
    struct pool *pool;
    struct map features, families, cells_by_id;
    struct {
        VEC(struct family *) families;
        size_t feature_count;
    } sorts[SORT_COUNT];
    struct list leads; /* the families that have had a major feature, the latest first */
    struct list cells;
    struct list snapshots; /* the cells that have one, least recently used first */
    size_t history_bytes, snapshot_bytes;
};

/* Returns whether a history of this cost would become a feature's. `*known` is the clue's feature,
 * or NULL if it has none yet. */
bool archive_wants(const struct archive *archive, const struct clue *clue, int64_t cost,
                   struct feature **known);
/* Returns whether the family has so many features, or so many that need no command, that its
 * changes say little. */
bool archive_is_noisy(const struct archive *archive, uint64_t family);

/* Returns whether the clue is likely to be a step forward in the story: code, or a value of a
 * variable that is not noisy. */
bool archive_is_major(const struct archive *archive, const struct clue *clue);

/* Returns the history's cell, with copies of the arguments. `snapshot` may be empty. Offer the cell
 * for its clues, and then call archive_settle. */
struct cell *archive_cell(struct archive *archive, const struct history *history,
                          struct span snapshot);
/* Returns the feature if it took the cell, and otherwise NULL. */
struct feature *archive_offer(struct archive *archive, const struct clue *clue, struct cell *cell);
/* Frees the cell if it has no feature, and drops snapshots that there is no room for. */
void archive_settle(struct archive *archive, struct cell *cell);

/* Counts runs that started from a feature, and runs that came across it. */
void archive_visit(struct archive *archive, struct feature *feature, int64_t picks, int64_t hits);
/* Chooses where a run starts. Returns NULL for a new session. */
struct feature *archive_pick(const struct archive *archive, struct random *random);
