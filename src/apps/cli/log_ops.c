/* `troupe log`: the operations, with when the renderer performed them.
 *
 * An operation's timing comes any time after it, so there are two passes. The first keeps only a
 * few numbers for each operation that is to be listed, and the second prints. */
#include "apps/cli/log_listing.h"
#include "base/text.h"
#include "log/describe.h"
#include "record/json.h"

#include <stdlib.h>

struct performance {
    int64_t op, start_us, end_us;
    bool started, ended, withdrawn;
};

struct op_search {
    struct bytes chosen; /* an array of struct performance, by rising op */
    int64_t first_tick, last_tick;
    const char *entity;
    bool touched;
};

static int compare_op(const void *op, const void *performance) {
    int64_t a = *(const int64_t *)op;
    int64_t b = ((const struct performance *)performance)->op;
    return (a > b) - (a < b);
}

static struct performance *find(const struct op_search *search, int64_t op) {
    size_t count = search->chosen.size / sizeof(struct performance);
    return count ? bsearch(&op, search->chosen.data, count, sizeof(struct performance), compare_op)
                 : NULL;
}

static void note_entity(void *context, const char *entity, bool performs) {
    struct op_search *search = context;
    (void)performs;
    search->touched |= text_equal(entity, search->entity);
}

static void choose(const struct listing *listing, struct op_search *search, const struct op *op) {
    if (op->stamp_us < listing->from_us || op->stamp_us > listing->to_us ||
        (listing->kind && !text_equal(listing->kind, op_kind_name(op->kind))))
        return;
    search->touched = !search->entity;
    op_visit_entities(op, note_entity, search);
    if (!search->touched)
        return;
    search->first_tick = search->chosen.size ? search->first_tick : listing->tick;
    search->last_tick = listing->tick;
    bytes_append(&search->chosen, &(struct performance){.op = op->id}, sizeof(struct performance));
}

static void note_timing(struct performance *performance, const struct timing *timing) {
    performance->withdrawn |= timing->withdrawn;
    if (timing->start_us.set) {
        performance->started = true;
        performance->start_us = timing->start_us.value;
    }
    if (timing->end_us.set) {
        performance->ended = true;
        performance->end_us = timing->end_us.value;
    }
}

static enum status gather(struct listing *listing, const struct record *record, void *search,
                          struct error *error) {
    if (record->kind == RECORD_OP) {
        struct op op;
        if (record_get(record, &listing->arena, &op, error))
            return error->status;
        choose(listing, search, &op);
    } else if (record->kind == RECORD_TIMING) {
        struct timing timing;
        if (record_get(record, &listing->arena, &timing, error))
            return error->status;
        struct performance *performance = find(search, timing.op);
        if (performance)
            note_timing(performance, &timing);
    }
    return STATUS_OK;
}

static void put_performance(struct listing *listing, const struct op *op,
                            const struct performance *performance) {
    bool started = performance->started && !performance->withdrawn;
    if (performance->withdrawn && !listing->json)
        rows_text(&listing->rows, "withdrawn");
    else
        listing_put_time(listing, (struct maybe_int){started, performance->start_us});
    listing_put_time(listing, (struct maybe_int){performance->ended && !performance->withdrawn,
                                                 performance->end_us});
    if (started)
        rows_decimal(&listing->rows, performance->start_us - op->stamp_us, type_time.places);
    else
        rows_null(&listing->rows);
}

static enum status print(struct listing *listing, const struct record *record, void *search,
                         struct error *error) {
    struct op op;
    if (record->kind != RECORD_OP)
        return STATUS_OK;
    if (record_get(record, &listing->arena, &op, error))
        return error->status;
    const struct performance *performance = find(search, op.id);
    if (!performance)
        return STATUS_OK;
    struct rows *rows = &listing->rows;
    listing_put_time(listing, SOME_INT(op.stamp_us));
    rows_integer(rows, listing->tick);
    rows_integer(rows, op.id);
    rows_text(rows, op_kind_name(op.kind));
    rows_text(rows, op.actor);
    put_performance(listing, &op, performance);
    if (!listing->json) {
        channels_put_text(&listing->text, op.channels);
        listing_put_built(listing);
        describe_op(&listing->text, &op);
        listing_put_built(listing);
        return STATUS_OK;
    }
    rows_json(rows, performance->withdrawn ? "true" : "false");
    listing_put_id(listing, op.interaction);
    listing_put_id(listing, op.cause);
    listing_put_line(listing, op.line);
    json_put(&listing->text, &type_channels, &op.channels);
    listing_put_built(listing);
    json_put_from(&listing->text, &type_op, &op, OP_FIRST_PAYLOAD_KEY);
    listing_put_built(listing);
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
    struct op_search search = {.entity = listing->entity, .last_tick = -1};
    enum status status = listing_walk(listing, 0, &(int64_t){INT64_MAX}, gather, &search, error);
    if (search.chosen.failed)
        status = error_no_memory(error);
    if (!status || status == STATUS_DAMAGED) {
        struct error failure;
        listing_begin(listing, "sim_ms", listing->json ? for_json : for_people);
        if (listing_walk(listing, search.first_tick, &search.last_tick, print, &search, &failure)) {
            *error = failure;
            status = failure.status;
        }
        rows_end(&listing->rows);
    }
    bytes_release(&search.chosen);
    return status;
}
