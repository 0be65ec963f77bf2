/* The inside of a history: what history_index.c builds, and history.c reads. */
#pragma once

#include "store/history.h"

/* A series for each entity, with its versions as items and its variables as children. A version
 * lasts until the next; its `to_us` is INT64_MAX, or INT64_MIN if the thing does not exist. For
 * lag, the items are pieces. */
struct stretch {
    int64_t from_us, until_us;
    struct series entities;
};

struct stretches {
    VEC(struct stretch) list;
};

struct indexed_session {
    struct history_extent extent;
    struct stretches views[WORLD_SHOWN + 1]; /* sorted by `from_us` */
    struct stretches lag;                    /* in no order, and overlapping */
    bool has_lag;
};

struct history {
    struct store *store;
    struct spool spool;
    struct pool pool;
    struct map sessions;
    /* Only one log is open at a time. */
    struct log_reader *reader;
    int64_t open_session;
    bool is_unfinished;
};

/* The members of struct entity_state that a version keeps. */
extern const struct type type_entity_version;

/* Each of these indexes what it returns, unless that has been done. They fail `pool`. */
struct indexed_session *history_index_session(struct history *history, int64_t session,
                                              struct pool *pool);
struct series history_index_stretch(struct history *history, int64_t session, enum world_view view,
                                    int64_t at_us, struct pool *pool);
const struct stretches *history_index_lag(struct history *history, int64_t session,
                                          struct pool *pool);
