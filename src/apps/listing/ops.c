/* `troupe log`: the operations, with when the renderer started and ended each.
 *
 * An operation's timing comes any time after it, so there are two passes. The first keeps only a
 * few numbers for each operation that is to be listed, and the second prints. */
#include "apps/listing/walk.h"
#include "base/sort.h"
#include "log/describe.h"

#include <stdlib.h>

struct op_timing {
    int64_t op, start_us, end_us;
    bool started, ended, withdrawn;
};

struct op_search {
    struct bytes chosen; /* an array of struct op_timing, by rising op */
    int64_t first_tick, last_tick;
    const char *entity;
    bool touched;
};

static int compare_op(const void *op, const void *times) {
    return compare_numbers(*(const int64_t *)op, ((const struct op_timing *)times)->op);
}

static struct op_timing *find(const struct op_search *search, int64_t op) {
    size_t count = search->chosen.size / sizeof(struct op_timing);
    return count ? bsearch(&op, search->chosen.data, count, sizeof(struct op_timing), compare_op)
                 : NULL;
}

static void match_entity(void *context, const char *entity, bool performs) {
    struct op_search *search = context;
    (void)performs;
    search->touched |= text_equal(entity, search->entity);
}

static void include_tick(struct op_search *search, int64_t tick) {
    search->first_tick = search->last_tick < 0 ? tick : search->first_tick;
    search->last_tick = tick;
}

/* Notices explain the operations around them, so the table for people has them too. A rule's error
 * is there already, as an operation. */
static enum status read_notice(struct listing *listing, const struct record *record,
                               struct listing_notice *notice, struct error *error) {
    *notice = (struct listing_notice){0};
    return listing->def.json || record->kind == RECORD_RULE_ERROR
               ? STATUS_OK
               : listing_read_notice(listing, record, notice, error);
}

static void choose(const struct listing *listing, struct op_search *search, const struct op *op) {
    if (op->stamp_us < listing->def.from_us || op->stamp_us > listing->def.to_us ||
        (listing->def.kind && !text_equal(listing->def.kind, op_kind_name(op->kind))))
        return;
    search->touched = !search->entity;
    op_visit_entities(op, match_entity, search);
    if (!search->touched)
        return;
    include_tick(search, listing->tick);
    bytes_append(&search->chosen, &(struct op_timing){.op = op->id}, sizeof(struct op_timing));
}

static void add_timing(struct op_timing *times, const struct timing *timing) {
    times->withdrawn |= timing->withdrawn;
    if (timing->start_us.set) {
        times->started = true;
        times->start_us = timing->start_us.value;
    }
    if (timing->end_us.set) {
        times->ended = true;
        times->end_us = timing->end_us.value;
    }
}

static enum status gather(struct listing *listing, const struct record *record, void *search,
                          struct error *error) {
    struct listing_notice notice;
    if (read_notice(listing, record, &notice, error))
        return error->status;
    if (notice.kind) {
        include_tick(search, listing->tick);
    } else if (record->kind == RECORD_OP) {
        struct op op;
        if (record_get(record, &listing->arena, &op, error))
            return error->status;
        choose(listing, search, &op);
    } else if (record->kind == RECORD_TIMING) {
        struct timing timing;
        if (record_get(record, &listing->arena, &timing, error))
            return error->status;
        struct op_timing *times = find(search, timing.op);
        if (times)
            add_timing(times, &timing);
    }
    return STATUS_OK;
}

static void put_timing(struct listing *listing, const struct op *op,
                       const struct op_timing *times) {
    bool started = times->started && !times->withdrawn;
    if (times->withdrawn && !listing->def.json)
        rows_text(&listing->rows, "withdrawn");
    else
        listing_put_time(listing, (struct maybe_int){started, times->start_us});
    listing_put_time(listing, (struct maybe_int){times->ended && !times->withdrawn, times->end_us});
    if (started)
        rows_decimal(&listing->rows, times->start_us - op->stamp_us, type_time.places);
    else
        rows_null(&listing->rows);
}

static void print_notice(struct listing *listing, const struct listing_notice *notice) {
    enum { EMPTY_CELLS = 4 }; /* from `start` to `channels` */
    struct rows *rows = &listing->rows;
    listing_put_time(listing, SOME_INT(notice->at_us));
    rows_integer(rows, listing->tick);
    rows_null(rows);
    rows_text(rows, notice->kind);
    rows_text(rows, notice->entity);
    for (int i = 0; i < EMPTY_CELLS; i++)
        rows_null(rows);
    rows_text(rows, notice->text);
}

static enum status print(struct listing *listing, const struct record *record, void *search,
                         struct error *error) {
    struct op op;
    struct listing_notice notice;
    if (read_notice(listing, record, &notice, error))
        return error->status;
    if (notice.kind)
        print_notice(listing, &notice);
    if (record->kind != RECORD_OP)
        return STATUS_OK;
    if (record_get(record, &listing->arena, &op, error))
        return error->status;
    const struct op_timing *times = find(search, op.id);
    if (!times)
        return STATUS_OK;
    struct rows *rows = &listing->rows;
    listing_put_time(listing, SOME_INT(op.stamp_us));
    rows_integer(rows, listing->tick);
    rows_integer(rows, op.id);
    rows_text(rows, op_kind_name(op.kind));
    rows_text(rows, op.actor);
    put_timing(listing, &op, times);
    if (!listing->def.json) {
        channels_put_text(&rows->value, op.channels);
        rows_built_json(rows);
        describe_op(&rows->value, &op);
        rows_built_json(rows);
        return STATUS_OK;
    }
    rows_json(rows, times->withdrawn ? "true" : "false");
    rows_id(rows, op.interaction);
    rows_id(rows, op.cause);
    listing_put_line(listing, op.line);
    json_put(&rows->value, &type_channels, &op.channels);
    rows_built_json(rows);
    json_put_from(&rows->value, &type_op, &op, OP_FIRST_PAYLOAD_KEY);
    rows_built_json(rows);
    return STATUS_OK;
}

enum status listing_ops(struct listing *listing, struct error *error) {
    static const char *const for_people[] = {"tick", "op",     "kind",     "actor",  "start",
                                             "end",  "lag_ms", "channels", "detail", NULL};
    static const char *const for_json[] = {
        "tick",      "op",          "kind",  "actor", "start_ms", "end_ms", "lag_ms",
        "withdrawn", "interaction", "cause", "line",  "channels", "detail", NULL};
    if (listing_check_kind(listing, type_op_kind.names, type_op_kind.count, error))
        return error->status;
    /* From the start, since an operation may be emitted long before its stamp. */
    struct op_search search = {.entity = listing->def.entity, .last_tick = -1};
    enum status status = listing_walk(listing, 0, &(int64_t){INT64_MAX}, gather, &search, error);
    if (search.chosen.failed)
        status = error_no_memory(error);
    struct error failure;
    if ((!status || status == STATUS_DAMAGED) &&
        listing_walk_rows(listing, "sim_ms", listing->def.json ? for_json : for_people,
                          search.first_tick, search.last_tick, print, &search, &failure)) {
        *error = failure;
        status = failure.status;
    }
    bytes_release(&search.chosen);
    return status;
}
