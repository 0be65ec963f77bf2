/* `troupe log --changes`: the history of fields. */
#include "apps/listing/walk.h"

#include <stdio.h>
#include <string.h>

/* `wait` and `wait.next` both mean `wait[7.0].next`, and `wait[7]` does too. */
static bool names_label(const char *name, const char *label) {
    for (; *name; name++, label++) {
        if (*name == ']' && *label == '.' && strchr(label, ']'))
            label = strchr(label, ']');
        if (*label == '[' && *name != '[' && strchr(label, ']'))
            label = strchr(label, ']') + 1;
        if (*name != *label)
            return false;
    }
    return !*label || *label == '.' || *label == '[';
}

static const char *prefix_of(const char *table_name) {
    for (const struct table_about *table = tables; table < tables + TABLE_COUNT; table++)
        if (text_equal(table->name, table_name))
            return table->prefix;
    return table_name;
}

/* Any name may follow `vars`, and any number a table's prefix. */
static enum status check_field(struct listing *listing, struct error *error) {
    const struct log_preamble *preamble = log_reader_preamble(listing->def.reader);
    if (!listing->def.field || names_label(tables[TABLE_VARS].prefix, listing->def.field))
        return STATUS_OK;
    char name[256];
    const char *number_end = strchr(listing->def.field, ']');
    (void)snprintf(name, sizeof name, "%.*s%s", (int)strcspn(listing->def.field, "["),
                   listing->def.field, number_end ? number_end + 1 : "");
    struct nearest nearest = {.word = name};
    nearest_offer(&nearest, "exists");
    for (size_t i = 0; i < preamble->fields.count; i++) {
        const struct field_record *field = &preamble->fields.items[i];
        const char *prefix = prefix_of(field->table);
        char *label = arena_try_alloc(&listing->arena, sizeof name, 1);
        if (!label)
            return error_no_memory(error);
        (void)snprintf(label, sizeof name, "%s.%s", prefix ? prefix : "", field->name);
        nearest_offer(&nearest, prefix ? prefix : field->name);
        if (prefix && !text_equal(field->table, tables[TABLE_VARS].name))
            nearest_offer(&nearest, label);
    }
    if (text_equal(nearest.best, name))
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT,
                     "there is no field \"%s\"; did you mean \"%s\"? (A variable is vars.NAME.)",
                     listing->def.field, nearest.best);
}

static bool has_wanted_fields(const struct listing *listing, const struct table_about *table) {
    if (!listing->def.field)
        return table->traced || listing->def.all_tables;
    return !table->prefix || names_label(table->prefix, listing->def.field);
}

static bool wants(void *context, const struct state_replica_key *key) {
    const struct listing *listing = context;
    return listing->tick >= listing->from_tick &&
           (!listing->def.entity || text_equal(listing->def.entity, key->entity));
}

static void print(void *context, const struct state_replica_change *change) {
    struct listing *listing = context;
    if (listing->def.field && !names_label(listing->def.field, change->field))
        return;
    listing_put_time(listing, SOME_INT(tick_start_us(listing->tick, listing->tick_rate)));
    rows_integer(&listing->rows, listing->tick);
    rows_text(&listing->rows, change->entity);
    rows_text(&listing->rows, change->field);
    rows_id(&listing->rows, change->op);
    rows_json(&listing->rows, change->before);
    rows_json(&listing->rows, change->after);
}

static enum status apply(struct listing *listing, const struct record *record, void *watcher,
                         struct error *error) {
    return state_replica_apply(listing->replica, record, watcher, error);
}

enum status listing_changes(struct listing *listing, struct error *error) {
    static const char *const columns[] = {"tick", "entity", "field", "op", "old", "new", NULL};
    if (check_field(listing, error))
        return error->status;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        if (!has_wanted_fields(listing, &tables[table]))
            state_replica_ignore(listing->replica, table);
    struct state_replica_watcher watcher = {wants, print, listing};
    return listing_walk_rows(listing, "at_ms", columns, listing->from_tick, listing->to_tick, apply,
                             &watcher, error);
}
