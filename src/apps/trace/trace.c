/* Writes the tables of trace_tables.h as trace events. Three rules of Perfetto shape the output:
 *
 * - It drops a slice that partly overlaps another on the same thread. So a track has as many
 *   threads ("lanes") as are needed to keep its items apart.
 * - It binds a flow to the slice that was opened last. So a flow's ends are written right after
 *   their slices.
 * - Among events with one timestamp, it takes ends (E) first, then complete slices (X), then the
 *   rest in file order. So a clip is written as a beginning (B) and an end: as a complete slice it
 *   would be opened first, and take its operation's flows. */
#include "apps/trace/trace.h"

#include "apps/recorded/contents.h"
#include "apps/recorded/start.h"
#include "apps/trace/trace_tables.h"
#include "record/writer.h"
#include "state/recorded_world.h"
#include "store/connection.h"

#include <inttypes.h>

/* Thread numbers start above the processes': Perfetto takes tid == pid for the main thread. */
enum { FIRST_THREAD = 10, DRAIN_SIZE = 1 << 16 };

struct trace_lane {
    int64_t thread, free_us;
};

struct trace_track {
    int side;
    const char *object;
    int64_t mask;
    bool instants;
    const char *part; /* the mask's name, or NULL */
    bool ambiguous;   /* reloads give the mask different meanings */
    VEC(struct trace_lane) lanes;
};

struct trace_export {
    const struct trace_def *def;
    struct pool pool;
    struct log_reader *reader; /* NULL if the log cannot be read; a trace can do without it */
    struct recorded_contents contents;
    struct recorded_world first; /* the world as the session starts */
    VEC(struct trace_track) tracks;
    int64_t extra_lanes;
    struct bytes text, name;
    struct writer json; /* writes to `text` */
    bool stopped;
};

struct trace_slice {
    const struct trace_track *track;
    int64_t thread, from_us, to_us;
    char phase; /* the event's "ph" */
};

static bool next_row(struct trace_export *trace, sqlite3_stmt *rows) {
    if (trace->text.size >= DRAIN_SIZE || trace->text.failed)
        trace->stopped |= !trace->def->drain(trace->def->context, &trace->text);
    if (!trace->stopped)
        return store_step(trace->def->store, rows);
    sqlite3_reset(rows);
    return false;
}

/* Opens an event's object, on a line of its own. Thread 0 stands for the process. */
static struct writer *begin_event(struct trace_export *trace, char phase, int side, int64_t thread,
                                  const char *name) {
    struct writer *json = &trace->json;
    writer_break(json, "\n");
    writer_begin_object(json, NULL);
    writer_sized_text(json, "ph", &phase, 1);
    writer_int(json, "pid", side);
    writer_int(json, "tid", thread ? thread : side);
    writer_text(json, "name", name ? name : "");
    return json;
}

/* Opens an event's object, and gives it a category and a time. */
static struct writer *begin_timed_event(struct trace_export *trace, struct trace_slice slice,
                                        const char *category, const char *name) {
    struct writer *json = begin_event(trace, slice.phase, slice.track->side, slice.thread, name);
    writer_text(json, "cat", category);
    writer_int(json, "ts", slice.from_us);
    return json;
}

static void end_args_and_event(struct writer *json) {
    writer_end_object(json);
    writer_end_object(json);
}

/* Names and sorts a thread, or with thread 0 a process. */
static void put_label(struct trace_export *trace, int side, int64_t thread, const char *name,
                      int64_t rank) {
    struct writer *json =
        begin_event(trace, 'M', side, thread, thread ? "thread_name" : "process_name");
    writer_begin_object(json, "args");
    writer_text(json, "name", name);
    end_args_and_event(json);
    begin_event(trace, 'M', side, thread, thread ? "thread_sort_index" : "process_sort_index");
    writer_begin_object(json, "args");
    writer_int(json, "sort_index", rank);
    end_args_and_event(json);
}

static void put_slice(struct trace_export *trace, struct trace_slice slice, const char *category,
                      const char *name, const char *args) {
    struct writer *json = begin_timed_event(trace, slice, category, name);
    if (slice.phase == 'i')
        writer_text(json, "s", "t");
    else if (slice.phase == 'X')
        writer_int(json, "dur", slice.to_us - slice.from_us);
    writer_encoded_json(json, "args", args ? args : "{}");
    writer_end_object(json);
    if (slice.phase != 'B')
        return;
    slice.phase = 'E';
    slice.from_us = slice.to_us;
    writer_end_object(begin_timed_event(trace, slice, category, name));
}

static void name_part(struct trace_export *trace, const struct content *content,
                      struct trace_track *track) {
    const struct cast_member *member = map_get_text(&content->members, track->object);
    const char *name = NULL;
    for (size_t i = 0; member && !name && i < member->kind->parts.count; i++)
        if (member->kind->parts.items[i].mask == track->mask)
            name = member->kind->parts.items[i].name;
    if (track->part)
        track->ambiguous |= name && !text_equal(name, track->part);
    else
        track->part = pool_copy_text(&trace->pool, name);
}

/* Content that no longer compiles names no part. */
static void name_parts(struct trace_export *trace) {
    bool has_parts = false;
    for (size_t i = 0; i < trace->tracks.count; i++)
        has_parts |= trace->tracks.items[i].mask != UINT32_MAX;
    for (size_t period = 0; has_parts && period < trace->contents.count; period++) {
        const struct content *content = NULL;
        struct error ignored;
        if (recorded_contents_compile(&trace->contents, period, &content, &ignored))
            continue;
        for (size_t i = 0; i < trace->tracks.count; i++)
            name_part(trace, content, &trace->tracks.items[i]);
    }
}

static void add_lane(struct trace_export *trace, struct trace_track *track) {
    struct bytes *name = &trace->name;
    name->size = 0;
    bytes_append_text(name, track->object);
    const char *part = track->ambiguous ? NULL : track->part;
    if (track->mask != UINT32_MAX && part)
        bytes_printf(name, ".%s", part);
    else if (track->mask != UINT32_MAX)
        bytes_printf(name, "/0x%" PRIx64, (uint64_t)track->mask);
    if (track->instants && track->side != TRACE_DESYNCS)
        bytes_append_text(name, " events");
    int64_t rank = track - trace->tracks.items;
    int64_t thread = FIRST_THREAD + rank;
    if (track->lanes.count) {
        bytes_printf(name, " (%zu)", track->lanes.count + 1);
        thread = FIRST_THREAD + (int64_t)trace->tracks.count + trace->extra_lanes++;
    }
    trace->text.failed |= name->failed;
    put_label(trace, track->side, thread, bytes_text(name), rank);
    VEC_PUSH(&trace->pool, &track->lanes, (struct trace_lane){thread, INT64_MIN});
}

static struct trace_lane *free_lane(struct trace_export *trace, struct trace_track *track,
                                    int64_t at_us) {
    for (size_t i = 0;; i++) {
        if (i == track->lanes.count)
            add_lane(trace, track);
        if (track->lanes.items[i].free_us <= at_us)
            return &track->lanes.items[i];
    }
}

static void read_tracks(struct trace_export *trace) {
    sqlite3_stmt *row = store_bind(
        trace->def->store, "SELECT side, object, mask, instants FROM track ORDER BY id", NULL, 0);
    while (next_row(trace, row))
        VEC_PUSH(
            &trace->pool, &trace->tracks,
            (struct trace_track){.side = sqlite3_column_int(row, 0),
                                 .object = pool_copy_text(&trace->pool, store_column_text(row, 1)),
                                 .mask = sqlite3_column_int64(row, 2),
                                 .instants = sqlite3_column_int(row, 3)});
}

static void put_flows(struct trace_export *trace, struct trace_slice slice, int64_t item) {
    sqlite3_stmt *row = STORE_BIND(trace->def->store,
                                   "SELECT id, name, 1 FROM flow WHERE target = ?1 UNION ALL "
                                   "SELECT id, name, 0 FROM flow WHERE source = ?1",
                                   cell_integer(item));
    while (next_row(trace, row)) {
        bool ends = sqlite3_column_int(row, 2);
        slice.phase = ends ? 'f' : 's';
        struct writer *json = begin_timed_event(trace, slice, "flow", store_column_text(row, 1));
        writer_int(json, "id", sqlite3_column_int64(row, 0));
        if (ends)
            writer_text(json, "bp", "e");
        writer_end_object(json);
    }
}

/* Writes an operation's clips. Each is clamped to lie within the operation and after the previous
 * clip; its args keep its true times. */
static void put_clips(struct trace_export *trace, struct trace_slice within, int64_t op) {
    const struct trace_track *track = within.track;
    sqlite3_stmt *row =
        STORE_BIND(trace->def->store,
                   "SELECT t0, t1, cat, name, args FROM clip "
                   "WHERE op = ? AND side = ? AND actor = ? AND mask = ? ORDER BY controller",
                   cell_integer(op), cell_integer(track->side), cell_text(track->object),
                   cell_integer(track->mask));
    for (struct trace_slice slice = within; next_row(trace, row); slice.from_us = slice.to_us) {
        slice.from_us = fixed_clamp(sqlite3_column_int64(row, 0), slice.from_us, within.to_us);
        slice.to_us = fixed_clamp(sqlite3_column_int64(row, 1), slice.from_us, within.to_us);
        slice.phase = slice.from_us == slice.to_us ? 'i' : 'B';
        /* An instant at the very end would lie in the next operation, and take its flows. */
        if (slice.from_us == within.to_us && within.phase == 'X')
            slice.from_us--;
        put_slice(trace, slice, store_column_text(row, 2), store_column_text(row, 3),
                  store_column_text(row, 4));
    }
}

enum { ITEM, TRACK, FROM, TO, DUE, OP, HOME, CATEGORY, NAME, ARGS, WAIT };

/* Writes a slice for the time that the channel was idle although the item was due. */
static void put_wait(struct trace_export *trace, struct trace_slice late, struct trace_lane *lane,
                     sqlite3_stmt *row) {
    int64_t from_us = sqlite3_column_int64(row, DUE);
    from_us = from_us > lane->free_us ? from_us : lane->free_us;
    from_us = from_us > trace->def->from_us ? from_us : trace->def->from_us;
    if (from_us < late.from_us)
        put_slice(trace, (struct trace_slice){late.track, late.thread, from_us, late.from_us, 'X'},
                  "wait", store_column_text(row, WAIT), store_column_text(row, ARGS));
}

static void put_item(struct trace_export *trace, sqlite3_stmt *row) {
    struct trace_track *track = &trace->tracks.items[sqlite3_column_int64(row, TRACK) - 1];
    struct trace_slice slice = {.track = track,
                                .from_us = sqlite3_column_int64(row, FROM),
                                .phase = track->instants ? 'i' : 'X'};
    slice.to_us = fixed_clamp(sqlite3_column_int64(row, TO), slice.from_us, INT64_MAX);
    const char *category = store_column_text(row, CATEGORY);
    struct trace_lane *lane = free_lane(trace, track, category ? slice.from_us : INT64_MAX);
    slice.thread = lane->thread;
    if (sqlite3_column_type(row, WAIT) != SQLITE_NULL && !track->instants &&
        lane == track->lanes.items)
        put_wait(trace, slice, lane, row);
    if (slice.to_us > lane->free_us)
        lane->free_us = slice.to_us;
    if (!category)
        return;
    put_slice(trace, slice, category, store_column_text(row, NAME), store_column_text(row, ARGS));
    if (sqlite3_column_int(row, HOME))
        put_flows(trace, slice, sqlite3_column_int64(row, ITEM));
    if (text_equal(category, "op"))
        put_clips(trace, slice, sqlite3_column_int64(row, OP));
}

static void put_items(struct trace_export *trace) {
    sqlite3_stmt *row = store_bind(
        trace->def->store,
        "SELECT item, track, i.t0, i.t1, i.due, i.op, i.home, cat, name, args, "
        "iif(i.due < i.t0 AND cat IS NOT 'blocks', 'wait' || coalesce("
        "' for ' || json_extract(args, '$.blocked_on'), ': ' || json_extract(args, '$.lag_cause'), "
        "''), NULL) FROM item i CROSS JOIN piece p ON p.rowid = piece ORDER BY item",
        NULL, 0);
    while (next_row(trace, row))
        put_item(trace, row);
}

static void put_lag(struct trace_export *trace) {
    sqlite3_stmt *row =
        store_bind(trace->def->store, "SELECT actor || ' lag', t, ms FROM lag", NULL, 0);
    while (next_row(trace, row)) {
        struct writer *json = begin_event(trace, 'C', TRACE_DESYNCS, 0, store_column_text(row, 0));
        writer_int(json, "ts", sqlite3_column_int64(row, 1));
        writer_begin_object(json, "args");
        writer_encoded_json(json, "ms", store_column_text(row, 2));
        end_args_and_event(json);
    }
}

static void check_entity(struct trace_export *trace, const char *entity) {
    const struct trace_def *def = trace->def;
    const struct world_sample *first = &trace->first.sample;
    for (size_t i = 0; i < first->entities.count; i++)
        if (text_equal(first->entities.items[i].name, entity))
            return;
    sqlite3_stmt *row = STORE_BIND(def->store,
                                   "SELECT entity FROM op_entities WHERE session = ?1 UNION "
                                   "SELECT object FROM op_channels WHERE session = ?1 "
                                   "AND object NOT GLOB '#*'",
                                   cell_integer(def->session));
    struct nearest nearest = {.word = entity};
    bool found = false;
    while (next_row(trace, row)) {
        found |= text_equal(store_column_text(row, 0), entity);
        nearest_offer(&nearest, pool_copy_text(&trace->pool, store_column_text(row, 0)));
    }
    if (!found && nearest.best)
        store_fail(def->store, STATUS_BAD_INPUT,
                   "the recording has no entity \"%s\"; did you mean \"%s\"?", entity,
                   nearest.best);
    else if (!found)
        store_fail(def->store, STATUS_BAD_INPUT, "the recording has no entity \"%s\"", entity);
}

static void put_trace(struct trace_export *trace, bool whole, int64_t end_us) {
    struct writer *json = &trace->json;
    *json = writer_json(&trace->text);
    writer_begin_object(json, NULL);
    writer_begin_object(json, "otherData");
    writer_bool(json, "truncated", !whole);
    writer_end_object(json);
    writer_begin_array(json, "traceEvents");
    put_label(trace, TRACE_DESYNCS, 0, "Desyncs", TRACE_DESYNCS);
    put_label(trace, TRACE_PLAYED, 0, "As played", TRACE_PLAYED);
    put_label(trace, TRACE_DECIDED, 0, "As decided", TRACE_DECIDED);
    if (!whole) {
        begin_event(trace, 'i', TRACE_DESYNCS, 0, "the recording is cut short here");
        writer_text(json, "cat", "truncated");
        writer_text(json, "s", "p");
        writer_int(json, "ts", end_us);
        writer_end_object(json);
    }
    put_items(trace);
    put_lag(trace);
    writer_break(json, "\n");
    writer_end_array(json);
    writer_end_object(json);
    writer_end_line(json);
}

static struct recording_start open_log(struct trace_export *trace) {
    const struct trace_def *def = trace->def;
    struct error error;
    if (store_open_log(def->store, def->session, &trace->reader, &error))
        return (struct recording_start){0};
    struct recording_start start = recording_start_of(trace->reader, def->store);
    if (recording_start_check_span(&start, (struct maybe_int){def->from_us > 0, def->from_us},
                                   (struct maybe_int){def->to_us.set, def->to_us.value - 1},
                                   &error) ||
        recorded_contents_open(def->store, def->session, trace->reader, &trace->contents, &error))
        pool_fail_with(&trace->pool, &error);
    if (def->entity_count)
        (void)recorded_world_load(trace->reader, WORLD_DECIDED, fixed_max(start.tick - 1, 0),
                                  &trace->first, &error);
    return start;
}

static void write_all(void *context) {
    struct trace_export *trace = context;
    const struct trace_def *def = trace->def;
    struct store *store = def->store;
    struct recording_start start = open_log(trace);
    int64_t end_us = STORE_NUMBER(
        store,
        "SELECT round(1000 * max(ticks * 1000.0 / tick_rate, coalesce((SELECT "
        "max(coalesce(end_ms, start_ms)) FROM ops WHERE session = ?1), 0))) FROM sessions "
        "WHERE session = ?1",
        cell_integer(def->session));
    bool whole = STORE_NUMBER(
        store, "SELECT status IN ('complete', 'failed') FROM sessions WHERE session = ?",
        cell_integer(def->session));
    if (def->from_us && def->from_us >= end_us)
        store_fail(store, STATUS_BAD_INPUT, "--from is past the recording's end, at %.3f s",
                   (double)end_us / SECOND_US);
    for (size_t i = 0; i < def->entity_count; i++)
        check_entity(trace, def->entities[i]);
    trace_tables_make(def, start.at_us, end_us);
    read_tracks(trace);
    name_parts(trace);
    if (store->failure.status)
        return;
    put_trace(trace, whole, end_us);
    def->drain(def->context, &trace->text);
    if (!whole)
        store_fail(store, STATUS_DAMAGED,
                   "the recording has no end; the trace goes as far as %.3f s",
                   (double)end_us / SECOND_US);
}

enum status trace_write(const struct trace_def *def, struct error *error) {
    struct trace_export trace = {.def = def};
    /* One transaction, so that a session that is still running is seen at one moment. */
    store_execute(def->store, "BEGIN");
    enum status status = pool_run(&trace.pool, write_all, &trace, error);
    if (!status)
        status = store_outcome(def->store, error);
    (void)sqlite3_exec(store_connection(def->store), "COMMIT", NULL, NULL, NULL);
    bytes_release(&trace.text);
    bytes_release(&trace.name);
    pool_release(&trace.pool);
    recorded_world_release(&trace.first);
    recorded_contents_release(&trace.contents);
    log_reader_destroy(trace.reader);
    return status;
}
