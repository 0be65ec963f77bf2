/* Working out the times of a tick's changes, by the rules in timing.h. */
#include "state/timing.h"

#include "base/hash.h"
#include "base/sort.h"
#include "log/state_replica.h"

struct stamp {
    struct heap_node expiry;
    int64_t op, at_us;
};

struct changed_row {
    int64_t at_us;
    struct route_fields *route; /* for a route: the row as it is by now */
};

static void decode(struct change_clock *clock, struct span in, const struct type *type,
                   void *value) {
    struct error error;
    if (codec_get(in, type, &clock->arena, value, &error))
        pool_fail_with(clock->arena.pool, &error);
}

static bool find_entry(struct span map, uint64_t wanted, struct span *item) {
    uint64_t key = 0;
    bool is_map = !codec_enter_map(&map);
    while (is_map && !codec_take_entry(&map, &key, item) && key <= wanted)
        if (key == wanted)
            return true;
    return false;
}

static void set_stamp(struct change_clock *clock, int64_t op, int64_t at_us) {
    struct pool *pool = clock->arena.pool;
    struct stamp *stamp = map_get(&clock->stamps, (uint64_t)op);
    if (!stamp) {
        stamp = POOL_NEW(pool, struct stamp);
        map_put(pool, &clock->stamps, (uint64_t)op, stamp);
    }
    stamp->op = op;
    stamp->at_us = at_us;
    heap_set(pool, &clock->expiries, &stamp->expiry, at_us, op);
}

/* Keeps the stamp of an encoded operation, unless it is earlier than `least_us`. */
static void note_op(struct change_clock *clock, struct span op, int64_t least_us) {
    enum { ID_KEY = 0, STAMP_KEY = 2 };
    struct span item;
    int64_t id = 0;
    int64_t stamp_us = 0;
    if (find_entry(op, STAMP_KEY, &item))
        decode(clock, item, &type_time, &stamp_us);
    if (stamp_us < least_us || !find_entry(op, ID_KEY, &item))
        return;
    decode(clock, item, &type_int, &id);
    set_stamp(clock, id, stamp_us);
}

/* An operation that a clip event will carry out waits in a timer. */
static void note_saved_timer(struct change_clock *clock, const struct record *record,
                             int64_t least_us) {
    struct change timer;
    struct span op;
    decode(clock, record->body, &type_change, &timer);
    if (find_entry(timer.cells, FIELD_TIMER_OP, &op))
        note_op(clock, op, least_us);
}

static void begin_batch(struct change_clock *clock, const struct log_batch *batch,
                        int64_t least_us) {
    struct pool *pool = clock->arena.pool = clock->state->pool;
    arena_reset(&clock->arena);
    for (struct heap_node *node = NULL; (node = heap_pop(&clock->expiries, least_us - 1));) {
        struct stamp *stamp = OWNER_OF(node, struct stamp, expiry);
        map_put(pool, &clock->stamps, (uint64_t)stamp->op, NULL);
        pool_free(pool, stamp);
    }
    for (size_t i = 0; i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        if (record->kind == RECORD_OP)
            note_op(clock, record->body, least_us);
        else if (record->kind == RECORD_SAVED && state_replica_peek_table(record) == TABLE_TIMERS)
            note_saved_timer(clock, record, least_us);
    }
}

void change_clock_pass(struct change_clock *clock, const struct log_batch *batch) {
    begin_batch(clock, batch, tick_start_us(batch->mark.tick + 1, clock->tick_rate));
}

static struct changed_row *row_of(struct change_clock *clock, const struct change *change) {
    uint64_t key = hash_text(hash_text(0, change->entity), change->name);
    key = hash_number(hash_number(key, (uint64_t)change->id), (uint64_t)change->table);
    struct changed_row *row = map_get(&clock->rows, key);
    if (row)
        return row;
    row = arena_alloc(&clock->arena, 1, sizeof *row);
    map_put(clock->arena.pool, &clock->rows, key, row);
    if (change->table != TABLE_ROUTES || !change->entity)
        return row;
    const struct entity_state *entity =
        map_get_text(&clock->state->entities_by_name, change->entity);
    row->route = arena_alloc(&clock->arena, 1, sizeof *row->route);
    if (entity && entity->route)
        *row->route = *entity->route;
    return row;
}

static void update_route(struct change_clock *clock, struct route_fields *route,
                         const struct change *change) {
    const struct type *type = tables[TABLE_ROUTES].fields;
    struct span cell;
    if (change->gone)
        *route = (struct route_fields){0};
    for (const struct member *field = type->members; field < type->members + type->count; field++)
        if (find_entry(change->cells, field->key, &cell))
            decode(clock, cell, field->type, (char *)route + field->offset);
}

static int64_t arrival_us(struct change_clock *clock, const struct route_fields *route) {
    int64_t *times_us = arena_alloc(&clock->arena, route->course.points.count, sizeof *times_us);
    struct course course = route_course(route, times_us);
    return route->start_us + (course.points.count ? course_duration_us(&course) : 0);
}

/* Returns the time of a change that does not say it, or 0. */
static int64_t infer_us(struct change_clock *clock, const struct change *change) {
    const struct stamp *stamp = map_get(&clock->stamps, (uint64_t)change->op);
    struct trend trend = {0};
    struct span cell;
    if (!change->op && change->table == TABLE_VARS &&
        find_entry(change->cells, FIELD_VAR_TREND, &cell))
        decode(clock, cell, &type_trend, &trend);
    return stamp ? stamp->at_us : trend.since_us;
}

/* An operation may reserve a name long before its stamp, so an inferred time can be outside the
 * tick. Such a change shows nothing, and only has to keep its order. */
static int64_t time_change(struct change_clock *clock, const struct change *change, bool is_interim,
                           int64_t tick) {
    int64_t start_us = tick_start_us(tick, clock->tick_rate);
    struct changed_row *row = row_of(clock, change);
    bool arrives = row->route && change->gone && change->op && change->op == row->route->op;
    int64_t at_us = start_us + change->offset_us;
    if (!is_interim && !change->offset_us)
        at_us = arrives ? arrival_us(clock, row->route) : infer_us(clock, change);
    if (at_us < start_us || at_us >= tick_start_us(tick + 1, clock->tick_rate))
        at_us = start_us;
    row->at_us = fixed_max(row->at_us, at_us);
    if (arrives)
        set_stamp(clock, change->op, row->at_us);
    if (row->route)
        update_route(clock, row->route, change);
    return row->at_us;
}

static int compare_changes(const void *first, const void *second) {
    const struct timed_change *a = first;
    const struct timed_change *b = second;
    int order = compare_numbers(a->at_us, b->at_us);
    return order ? order : compare_numbers((int64_t)a->place, (int64_t)b->place);
}

struct timed_changes change_clock_time(struct change_clock *clock, const struct log_batch *batch) {
    begin_batch(clock, batch, tick_start_us(batch->mark.tick, clock->tick_rate));
    clock->changes.count = 0;
    for (size_t i = 0; i < batch->records.count; i++) {
        const struct record *record = &batch->records.items[i];
        bool is_interim = record->kind == RECORD_INTERIM;
        if ((!is_interim && record->kind != RECORD_CHANGE) || !world_state_keeps(record))
            continue;
        struct timed_change timed = {.place = i};
        decode(clock, record->body, &type_change, &timed.change);
        timed.at_us = time_change(clock, &timed.change, is_interim, batch->mark.tick);
        VEC_PUSH(clock->arena.pool, &clock->changes, timed);
    }
    map_release(clock->arena.pool, &clock->rows);
    sort_items(clock->changes.items, clock->changes.count, sizeof *clock->changes.items,
               compare_changes);
    return (struct timed_changes){clock->changes.items, clock->changes.count};
}
