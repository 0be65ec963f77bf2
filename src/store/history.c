/* Sampling entities from the versions that the index has. */
#include "store/history_index.h"

#include "record/value.h"

#include <stdlib.h>

struct history *history_create(struct store *store, size_t memory_size) {
    struct history *history = calloc(1, sizeof *history);
    if (history)
        *history =
            (struct history){.store = store, .spool.slot_count = 1 + memory_size / SPOOL_PAGE_SIZE};
    return history;
}

void history_destroy(struct history *history) {
    if (!history)
        return;
    log_reader_destroy(history->reader);
    spool_release(&history->spool);
    pool_release(&history->pool);
    free(history);
}

static void fail_if_spool_has(struct spool *spool, struct pool *pool) {
    if (spool->failure.status)
        pool_fail_with(pool, &spool->failure);
}

bool history_knows(const struct history *history, int64_t session) {
    return map_get(&history->sessions, (uint64_t)session);
}

struct history_extent history_extent(struct history *history, int64_t session,
                                     struct arena *arena) {
    return history_index_session(history, session, arena->pool)->extent;
}

struct history_moment history_moment(struct history *history, int64_t session, enum world_view view,
                                     int64_t at_us, struct arena *arena) {
    int64_t applied_us = fixed_min(at_us, history_extent(history, session, arena).to_us - 1);
    struct series entities = history_index_stretch(history, session, view, applied_us, arena->pool);
    return (struct history_moment){&history->spool, entities, at_us, applied_us};
}

/* Returns the version in force, or one with no value that covers no time. */
static struct series_item version_of(const struct history_moment *moment, struct series series) {
    uint64_t begun = series_count_begun(moment->spool, series, moment->applied_us);
    return begun ? series_item(moment->spool, series, begun - 1)
                 : (struct series_item){.to_us = INT64_MIN};
}

static bool exists(struct series_item version) {
    return version.to_us == INT64_MAX;
}

static void *decode(const struct history_moment *moment, struct series_item version,
                    const struct type *type, struct arena *arena) {
    struct span encoded = series_value(moment->spool, version, arena);
    struct error error;
    void *value = NULL;
    fail_if_spool_has(moment->spool, arena->pool);
    if (codec_get_new(encoded, type, arena, &value, &error))
        pool_fail_with(arena->pool, &error);
    return value;
}

bool history_next_entity(const struct history_moment *moment, uint64_t *index,
                         struct series *entity) {
    while (*index < moment->entities.children.count) {
        *entity = series_child(moment->spool, moment->entities, (*index)++);
        if (exists(version_of(moment, *entity)))
            return true;
    }
    return false;
}

bool history_find_entity(const struct history_moment *moment, const char *name,
                         struct series *entity) {
    return series_find(moment->spool, moment->entities, name, entity) &&
           exists(version_of(moment, *entity));
}

struct entity_sample history_sample(const struct history_moment *moment, struct series entity,
                                    struct arena *arena) {
    struct entity_state *own =
        decode(moment, version_of(moment, entity), &type_entity_version, arena);
    const struct entity_state *carrier = own;
    struct series parent;
    own->name = series_name(moment->spool, entity, arena);
    /* Operations that are shown out of order can make a loop of parents for a while. */
    for (uint64_t depth = 0;
         carrier->fields.parent && depth < moment->entities.children.count &&
         series_find(moment->spool, moment->entities, carrier->fields.parent, &parent);
         depth++)
        carrier = decode(moment, version_of(moment, parent), &type_entity_version, arena);
    return entity_state_sample(own, carrier, moment->at_us, arena);
}

struct vars history_vars(const struct history_moment *moment, struct series entity,
                         struct arena *arena) {
    struct var *vars = arena_alloc(arena, (size_t)entity.children.count, sizeof *vars);
    size_t count = 0;
    for (uint64_t i = 0; i < entity.children.count; i++) {
        struct series_item version = version_of(moment, series_child(moment->spool, entity, i));
        const struct var *var = exists(version) ? decode(moment, version, &type_var, arena) : NULL;
        if (var)
            vars[count++] = trend_advance(*var, moment->at_us);
    }
    return (struct vars){vars, count};
}

static int64_t greatest_lag_us(struct spool *spool, struct series series, int64_t at_us) {
    int64_t lag_us = 0;
    for (uint64_t i = series_count_begun(spool, series, at_us); i--;) {
        struct series_item item = series_item(spool, series, i);
        struct lag_piece piece;
        if (item.reach_us < at_us)
            break;
        spool_read(spool, item.value.offset, &piece, sizeof piece);
        if (item.to_us >= at_us)
            lag_us = fixed_max(lag_us, lag_piece_at(&piece, at_us));
    }
    return lag_us;
}

int64_t history_lag_us(struct history *history, int64_t session, const char *entity, int64_t at_us,
                       struct arena *arena) {
    const struct stretches *lag = history_index_lag(history, session, arena->pool);
    int64_t lag_us = 0;
    for (size_t i = 0; i < lag->list.count; i++) {
        const struct stretch *stretch = &lag->list.items[i];
        struct series series;
        if (stretch->from_us <= at_us && at_us < stretch->until_us &&
            series_find(&history->spool, stretch->entities, entity, &series))
            lag_us = fixed_max(lag_us, greatest_lag_us(&history->spool, series, at_us));
    }
    return lag_us;
}

void history_check(struct history *history, struct pool *pool) {
    fail_if_spool_has(&history->spool, pool);
}
