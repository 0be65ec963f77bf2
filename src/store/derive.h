/* Derives the database's rows from a log's records, for the writer. When a record amends an earlier
 * record's row, it finds that row in the database, so memory does not grow with the session. */
#pragma once

#include "base/map.h"
#include "record/lines.h"
#include "store/episode_places.h"

/* A performer of an operation from before the load, which has no row that could give its lag. */
struct inherited_performer {
    struct inherited_performer *next;
    int64_t sim_us;
    char actor[];
};

/* Initialise with `.stage`, and call derive_begin. Do not move it afterwards. */
struct deriver {
    struct row_stage stage; /* the caller flushes it before a commit */
    bool only_lives;        /* the other tables have their rows already */
    bool skips_places;      /* of episodes, since their table cannot be written */
    int64_t tick_rate, first_tick;
    /* The content in force: */
    struct line_index lines;   /* maps the scenario's lines back to included files */
    struct arena reload_arena; /* has the sources, after a reload */
    uint64_t first_level_hash, level_hash;
    bool level_changed; /* by the latest reload */
    /* Totals of the batches so far: */
    int64_t ticks, ops, last_op, last_interaction, dumps;
    uint64_t hash;
    struct map performers; /* by operation: the first struct inherited_performer */
    struct episode_places *places;

    int64_t tick; /* of the batch being derived */
    struct pool pool;
    struct arena arena;
    struct bytes text;
};

/* By kind of record: the function that stages its rows, or NULL. */
extern void (*const derivations[RECORD_KIND_COUNT])(struct deriver *deriver, const void *record);

/* Starts on a log. The preamble must outlive the deriver. Returns false if memory ran out. */
bool derive_begin(struct deriver *deriver, const struct log_preamble *preamble);
/* Adds the batch to the totals and, if `write` is set, stages its rows. A malformed record returns
 * STATUS_DAMAGED, and nothing of the batch is counted or staged. A failure to write is kept in the
 * store. */
enum status derive_batch(struct deriver *deriver, const struct log_batch *batch, bool write,
                         struct error *error);
void derive_release(struct deriver *deriver);
