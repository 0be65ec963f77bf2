/* Walking a recording, checking a listing's filters, and starting the listing. */
#include "apps/listing/walk.h"

#include "apps/text/times.h"

#include <inttypes.h>
#include <string.h>

enum status listing_walk(struct listing *listing, int64_t first, const int64_t *last,
                         listing_visit *visit, void *context, struct error *error) {
    int64_t keyframe_tick = 0;
    struct log_batch batch = {0};
    if (log_reader_seek(listing->def.reader, first - 1, &keyframe_tick, error))
        return error->status;
    listing->tick = keyframe_tick;
    while (!batch.end && listing->tick < *last && !output_stopped(listing->def.out)) {
        if (log_reader_next(listing->def.reader, &batch, error))
            return error->status;
        listing->tick = batch.end ? batch.end->ticks : batch.mark.tick;
        enum status status = line_history_follow(&listing->lines, listing->tick,
                                                 batch.records.items, batch.records.count, error);
        for (size_t i = 0; visit && !status && i < batch.records.count && listing->tick <= *last;
             i++) {
            arena_reset(&listing->arena);
            status = visit(listing, &batch.records.items[i], context, error);
        }
        if (status == STATUS_DAMAGED)
            return error_set(error, status, "%s is damaged at tick %" PRId64 ": %s",
                             log_reader_name(listing->def.reader), listing->tick, error->message);
        if (status)
            return status;
    }
    return listing->text.failed ? error_no_memory(error) : STATUS_OK;
}

/* The listing meets any damage again, and reports it after the rows before it. */
enum status listing_find_reloads(struct listing *listing, struct error *error) {
    struct error failure = {0};
    if (listing_walk(listing, 0, &listing->to_tick, NULL, NULL, &failure) == STATUS_DAMAGED)
        return STATUS_OK;
    return error_copy(error, &failure);
}

enum status listing_walk_rows(struct listing *listing, const char *time_name,
                              const char *const *columns, int64_t first, int64_t last,
                              listing_visit *visit, void *context, struct error *error) {
    rows_begin(&listing->rows, listing->def.out, listing->def.json ? ROWS_JSON : ROWS_TABLE);
    rows_column(&listing->rows, listing->def.json ? time_name : "time");
    for (; *columns; columns++) {
        if (listing->lines.has_includes && text_equal(*columns, "line"))
            rows_column(&listing->rows, "file");
        rows_column(&listing->rows, *columns);
    }
    enum status status = listing_walk(listing, first, &last, visit, context, error);
    rows_end(&listing->rows);
    return status;
}

void listing_put_time(struct listing *listing, struct maybe_int time_us) {
    char text[TIMES_TEXT_SIZE];
    if (!time_us.set)
        rows_null(&listing->rows);
    else if (listing->def.json)
        rows_decimal(&listing->rows, time_us.value, type_time.places);
    else
        rows_text(&listing->rows, times_format(time_us.value, text));
}

void listing_put_line(struct listing *listing, int64_t line) {
    struct source_line written = line_history_find(&listing->lines, listing->tick, line);
    if (listing->lines.has_includes)
        rows_text(&listing->rows, written.file);
    rows_id(&listing->rows, written.line);
}

enum status listing_check_kind(const struct listing *listing, const char *const *names,
                               size_t count, struct error *error) {
    if (!listing->def.kind)
        return STATUS_OK;
    struct nearest nearest = {.word = listing->def.kind};
    for (size_t i = 0; i < count; i++)
        if (names[i])
            nearest_offer(&nearest, names[i]);
    if (text_equal(nearest.best, listing->def.kind))
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT, "there is no kind \"%s\"; did you mean \"%s\"?",
                     listing->def.kind, nearest.best);
}

/* A search for the name of an entity, or of a variable of any entity. */
struct name_search {
    enum table table;
    struct nearest nearest;
    char best[256];
    int64_t last_tick;
    bool found;
};

static enum status offer_name(struct listing *listing, const struct record *record, void *context,
                              struct error *error) {
    struct name_search *search = context;
    struct change change;
    if (record->kind != RECORD_CHANGE && record->kind != RECORD_SAVED)
        return STATUS_OK;
    if (record_get(record, &listing->arena, &change, error))
        return error->status;
    const char *name = search->table == TABLE_VARS ? change.name : change.entity;
    /* Only the top-level variables have an owner with no row of its own. */
    bool has_such_names = change.table == search->table || change.table == TABLE_VARS;
    if (!has_such_names || !name || search->found)
        return STATUS_OK;
    nearest_offer(&search->nearest, name);
    if (search->nearest.best == name) {
        (void)snprintf(search->best, sizeof search->best, "%s", name);
        search->nearest.best = search->best;
    }
    search->found = text_equal(name, search->nearest.word);
    search->last_tick = search->found ? -1 : search->last_tick;
    return STATUS_OK;
}

/* Most names are there from the first tick, so this seldom reads far. Damage is ignored here: the
 * name may lie beyond it, and the listing reports it. */
static enum status check_name(struct listing *listing, enum table table, const char *name,
                              struct error *error) {
    struct name_search search = {.table = table, .nearest.word = name, .last_tick = INT64_MAX};
    enum status status = listing_walk(listing, 0, &search.last_tick, offer_name, &search, error);
    if (status || search.found)
        return status == STATUS_DAMAGED ? STATUS_OK : status;
    error_set(error, STATUS_BAD_INPUT, "%s has no %s \"%s\"", log_reader_name(listing->def.reader),
              table == TABLE_VARS ? "variable" : "entity", name);
    if (search.nearest.best)
        error_set(error, STATUS_BAD_INPUT, "%s; did you mean \"%s\"?", error->message, search.best);
    return STATUS_BAD_INPUT;
}

static enum status check_names(struct listing *listing, struct error *error) {
    static const char vars[] = "vars.";
    if (listing->def.entity && check_name(listing, TABLE_ENTITIES, listing->def.entity, error))
        return error->status;
    if (listing->def.field && strncmp(listing->def.field, vars, strlen(vars)) == 0)
        return check_name(listing, TABLE_VARS, listing->def.field + strlen(vars), error);
    return STATUS_OK;
}

static enum status print(struct listing *listing, struct error *error) {
    static enum status (*const printers[])(struct listing *, struct error *) = {
        [LISTING_OPS] = listing_ops,         [LISTING_CHANGES] = listing_changes,
        [LISTING_INPUTS] = listing_inputs,   [LISTING_CUES] = listing_cues,
        [LISTING_NOTICES] = listing_notices, [LISTING_RECORDS] = listing_records};
    const struct log_preamble *preamble = log_reader_preamble(listing->def.reader);
    if (line_history_add(&listing->lines, -1, preamble->sources.items, preamble->sources.count,
                         error) ||
        state_replica_create(preamble, &listing->replica, error) || check_names(listing, error) ||
        printers[listing->def.what](listing, error))
        return error->status;
    /* A listing that stopped early has not seen whether the log is cut short. */
    struct log_extent extent;
    return log_reader_extent(listing->def.reader, &extent, error);
}

enum status listing_print(const struct listing_def *def, struct error *error) {
    int64_t rate = log_reader_preamble(def->reader)->header.tick_rate;
    struct listing listing = {.def = *def,
                              .tick_rate = rate,
                              .from_tick = tick_containing(def->from_us, rate),
                              .to_tick = def->to_us == NEVER_US ? INT64_MAX
                                                                : tick_containing(def->to_us, rate),
                              .arena.pool = &listing.pool};
    enum status status = print(&listing, error);
    line_history_release(&listing.lines);
    state_replica_destroy(listing.replica);
    bytes_release(&listing.text);
    pool_release(&listing.pool);
    return status;
}
