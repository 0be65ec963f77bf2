/* Indexing a session's extent, its stretches and its lag, each when it is first wanted. */
#include "store/history_index.h"

#include "store/connection.h"
#include "store/meter.h"

#include <string.h>

/* Lag has no stretches of its own, so its pieces are written out this many at a time. */
enum { PIECES_A_STRETCH = 1 << 16 };

#define KEPT(key, member, type)                                                                    \
    { key, #member, &(type), offsetof(struct entity_state, member) }
static const struct member version_members[] = {
    KEPT(0, fields.like, type_text),
    KEPT(1, fields.at, type_point),
    KEPT(2, fields.facing, type_milli),
    KEPT(3, fields.parent, type_text),
    KEPT(4, fields.socket, type_text),
    KEPT(5, fields.born, type_int),
    KEPT(6, motion.course.points, type_points),
    KEPT(7, motion.course.times_us, type_times),
    KEPT(8, motion.course.arc_mm, type_milli),
    KEPT(9, motion.course.steady, type_bool),
    KEPT(10, motion.start_us, type_time),
    KEPT(11, motion.paused_us, type_maybe_time),
};
const struct type type_entity_version = STRUCT_TYPE(entity_state, version_members);

struct indexing {
    struct history *history;
    int64_t session;
    struct indexed_session *indexed;
    struct playthrough play;
    struct pool pool;
    struct series_draft entities;
    struct bytes encoded;
    struct stretch stretch;
    size_t piece_count;
};

/* Runs `work` with a pool of its own, since a pool that has failed cannot be used again. */
static void run(struct indexing *indexing, void (*work)(void *indexing), struct pool *pool) {
    struct error error;
    enum status status = pool_run(&indexing->pool, work, indexing, &error);
    pool_release(&indexing->pool);
    bytes_release(&indexing->encoded);
    if (status)
        pool_fail_with(pool, &error);
}

/* `change` must allocate from the history's pool at most once, so that a failure leaves it whole.
 */
static void change_history(struct indexing *indexing, void (*change)(void *indexing)) {
    struct error error;
    if (pool_run(&indexing->history->pool, change, indexing, &error))
        pool_fail_with(&indexing->pool, &error);
}

static struct log_reader *open_log(struct indexing *indexing) {
    struct history *history = indexing->history;
    struct error error;
    if (history->reader && history->open_session == indexing->session)
        return history->reader;
    log_reader_destroy(history->reader);
    history->open_session = indexing->session;
    history->is_unfinished = store_is_unfinished(history->store, indexing->session);
    if (store_open_log(history->store, indexing->session, &history->reader, &error))
        pool_fail_with(&indexing->pool, &error);
    return history->reader;
}

/* As in every table, a session that has not ended has rows as far as it goes. */
static void fail_unless_cut_short(struct indexing *indexing, const struct error *error) {
    if (error->status != STATUS_DAMAGED || !indexing->history->is_unfinished)
        pool_fail_with(&indexing->pool, error);
}

static void make_session(void *context) {
    struct indexing *indexing = context;
    indexing->indexed = POOL_NEW(&indexing->history->pool, struct indexed_session);
}

static void list_session(void *context) {
    struct indexing *indexing = context;
    struct history *history = indexing->history;
    map_put(&history->pool, &history->sessions, (uint64_t)indexing->session, indexing->indexed);
}

static void index_session(void *context) {
    struct indexing *indexing = context;
    struct log_reader *reader = open_log(indexing);
    const struct header *header = &log_reader_preamble(reader)->header;
    struct log_extent extent;
    struct error error;
    if (log_reader_extent(reader, &extent, &error))
        fail_unless_cut_short(indexing, &error);
    change_history(indexing, make_session);
    int64_t rate = header->tick_rate;
    indexing->indexed->extent =
        (struct history_extent){rate, tick_start_us(header->first_tick, rate),
                                extent.ticks ? tick_start_us(extent.ticks, rate) : -1};
    change_history(indexing, list_session);
}

struct indexed_session *history_index_session(struct history *history, int64_t session,
                                              struct pool *pool) {
    struct indexed_session *indexed = map_get(&history->sessions, (uint64_t)session);
    if (indexed)
        return indexed;
    struct indexing indexing = {.history = history, .session = session};
    run(&indexing, index_session, pool);
    return indexing.indexed;
}

static void add_version(struct indexing *indexing, struct series_draft *series, bool exists,
                        const struct type *type, const void *value) {
    indexing->encoded.size = 0;
    codec_put(&indexing->encoded, type, value);
    if (indexing->encoded.failed)
        pool_fail_no_memory(&indexing->pool);
    series_draft_add(&indexing->pool, &indexing->history->spool, series, indexing->play.now_us,
                     exists ? INT64_MAX : INT64_MIN, bytes_span(&indexing->encoded));
}

static void see_entity(void *context, const struct entity_state *entity) {
    struct indexing *indexing = context;
    add_version(indexing, series_draft_child(&indexing->pool, &indexing->entities, entity->name),
                entity->exists, &type_entity_version, entity);
}

static void see_var(void *context, const struct entity_state *entity, const struct var *var) {
    struct indexing *indexing = context;
    if (!var->name)
        return; /* only as shown */
    struct series_draft *owner =
        series_draft_child(&indexing->pool, &indexing->entities, entity->name);
    add_version(indexing, series_draft_child(&indexing->pool, owner, var->name),
                var->value.kind != VALUE_NONE, &type_var, var);
}

static void write_stretch(struct indexing *indexing) {
    struct spool *spool = &indexing->history->spool;
    indexing->stretch.entities = series_write(&indexing->pool, spool, &indexing->entities);
    history_check(indexing->history, &indexing->pool);
}

static size_t count_begun(const struct stretches *stretches, int64_t at_us) {
    size_t low = 0;
    for (size_t high = stretches->list.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (stretches->list.items[middle].from_us <= at_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_stretch(void *context) {
    struct indexing *indexing = context;
    struct stretches *stretches = &indexing->indexed->views[indexing->play.view];
    size_t place = count_begun(stretches, indexing->stretch.from_us);
    VEC_PUSH(&indexing->history->pool, &stretches->list, indexing->stretch);
    struct stretch *at = &stretches->list.items[place];
    memmove(at + 1, at, (stretches->list.count - 1 - place) * sizeof *at);
    *at = indexing->stretch;
}

static void index_stretch(void *context) {
    struct indexing *indexing = context;
    struct playthrough *play = &indexing->play;
    struct world_state_observer observer = {
        .entity = see_entity, .var = see_var, .context = indexing};
    struct world_state state = {
        .pool = &indexing->pool, .poses_only = play->view == WORLD_SHOWN, .observer = &observer};
    play->reader = open_log(indexing);
    play->state = &state;
    playthrough_run(play);
    play->state = NULL;
    if (play->damage.status)
        fail_unless_cut_short(indexing, &play->damage);
    indexing->stretch = (struct stretch){.from_us = play->from_us, .until_us = play->until_us};
    write_stretch(indexing);
    change_history(indexing, list_stretch);
}

struct series history_index_stretch(struct history *history, int64_t session, enum world_view view,
                                    int64_t at_us, struct pool *pool) {
    struct indexed_session *indexed = history_index_session(history, session, pool);
    const struct stretches *stretches = &indexed->views[view];
    size_t begun = count_begun(stretches, at_us);
    if (begun && at_us < stretches->list.items[begun - 1].until_us)
        return stretches->list.items[begun - 1].entities;
    struct indexing indexing = {
        .history = history,
        .session = session,
        .indexed = indexed,
        .play = {
            .view = view, .at_us = at_us, .finishes_stretch = true, .must_stop = meter_is_spent}};
    run(&indexing, index_stretch, pool);
    return indexing.stretch.entities;
}

static void list_lag(void *context) {
    struct indexing *indexing = context;
    VEC_PUSH(&indexing->history->pool, &indexing->indexed->lag.list, indexing->stretch);
}

static void write_lag(struct indexing *indexing) {
    write_stretch(indexing);
    change_history(indexing, list_lag);
    indexing->piece_count = 0;
}

static void see_lag(void *context, const char *entity, const struct lag_piece *piece) {
    struct indexing *indexing = context;
    struct stretch *stretch = &indexing->stretch;
    if (!indexing->piece_count++)
        *stretch = (struct stretch){.from_us = INT64_MAX, .until_us = INT64_MIN};
    stretch->from_us = fixed_min(stretch->from_us, piece->from_us);
    stretch->until_us = fixed_max(stretch->until_us, piece->to_us + 1);
    series_draft_add(&indexing->pool, &indexing->history->spool,
                     series_draft_child(&indexing->pool, &indexing->entities, entity),
                     piece->from_us, piece->to_us,
                     (struct span){(const uint8_t *)piece, sizeof *piece});
    if (indexing->piece_count == PIECES_A_STRETCH)
        write_lag(indexing);
}

static void index_lag(void *context) {
    struct indexing *indexing = context;
    struct log_reader *reader = open_log(indexing);
    struct lag_tracer tracer = {.pool = &indexing->pool, .put = see_lag, .context = indexing};
    struct log_batch batch = {0};
    struct error error;
    indexing->indexed->lag.list.count = 0;
    enum status status = log_reader_rewind(reader, &error);
    while (!status && !batch.end && !(status = log_reader_next(reader, &batch, &error))) {
        if (meter_is_spent())
            pool_fail(&indexing->pool, STATUS_FAILED, "reading %s was stopped",
                      log_reader_name(reader));
        lag_tracer_take(&tracer, &batch);
    }
    if (status)
        fail_unless_cut_short(indexing, &error);
    lag_tracer_finish(&tracer);
    if (indexing->piece_count)
        write_lag(indexing);
    indexing->indexed->has_lag = true;
}

const struct stretches *history_index_lag(struct history *history, int64_t session,
                                          struct pool *pool) {
    struct indexed_session *indexed = history_index_session(history, session, pool);
    if (!indexed->has_lag)
        run(&(struct indexing){.history = history, .session = session, .indexed = indexed},
            index_lag, pool);
    return &indexed->lag;
}
