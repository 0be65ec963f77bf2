/* The history: an index over a store's logs, in which any entity at any time is a binary search
 * away. It gives the samples that a playthrough to that time would give.
 *
 * Each stretch of a log is played through once, when it is first wanted, and every version of an
 * entity in it goes into series. So the order of the questions does not matter.
 *
 * A function that takes an arena must be called inside the pool_run of the arena's pool, and fails
 * that pool. The history stays usable after a failure. */
#pragma once

#include "state/lag.h"
#include "state/playthrough.h"
#include "store/series.h"
#include "store/store.h"

struct history;

/* Returns NULL if memory runs out. `memory_size` bounds the part of the index that is in memory. */
struct history *history_create(struct store *store, size_t memory_size);
void history_destroy(struct history *history);

/* The times at which a session has a state. For a running session, that is as far as it had got
 * when it was first asked about. */
struct history_extent {
    int64_t tick_rate;
    int64_t from_us, to_us; /* both included; `to_us` is the less if there is no such time */
};

/* Returns whether the session has been asked about, and so exists. */
bool history_knows(const struct history *history, int64_t session);
struct history_extent history_extent(struct history *history, int64_t session, struct arena *arena);

/* A session's world at one time within its extent. */
struct history_moment {
    struct spool *spool;
    struct series entities; /* all that its stretch names, whether or not they exist now */
    int64_t at_us;
    int64_t applied_us; /* `at_us`, but nothing happens at the session's very end */
};

struct history_moment history_moment(struct history *history, int64_t session, enum world_view view,
                                     int64_t at_us, struct arena *arena);
/* Finds the first entity that exists, from place `*index` on in order of name, and moves `*index`
 * past it. Returns false if there is none. */
bool history_next_entity(const struct history_moment *moment, uint64_t *index,
                         struct series *entity);
/* Returns whether the entity exists. Sets `entity` even if not, since `world` has variables. */
bool history_find_entity(const struct history_moment *moment, const char *name,
                         struct series *entity);
/* Samples an entity that exists. The sample has its name, pose, `like`, `born`, parent and
 * socket. */
struct entity_sample history_sample(const struct history_moment *moment, struct series entity,
                                    struct arena *arena);
/* Only as decided. They are sorted by name. */
struct vars history_vars(const struct history_moment *moment, struct series entity,
                         struct arena *arena);

/* Returns an entity's lag, or LAG_UNKNOWN. The first call for a session reads its whole log. */
int64_t history_lag_us(struct history *history, int64_t session, const char *entity, int64_t at_us,
                       struct arena *arena);

/* Fails the pool if the index's temporary file has failed. Call it before trusting an answer. */
void history_check(struct history *history, struct pool *pool);
