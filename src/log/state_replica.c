/* A cell is kept in its canonical encoding, and is dropped when it is at its default. So two rows
 * hold the same state exactly when their cells have the same bytes. A change is checked whole
 * before any of it is applied. */
#include "log/state_replica.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/sort.h"
#include "log/frame.h"
#include "record/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct catalogue_field {
    int64_t table;
    const char *name;        /* NULL for an id that is not in use */
    const struct type *type; /* NULL if this release has no such type */
};

/* The recording's own field table. */
struct catalogue {
    VEC(struct catalogue_field) fields; /* by id */
    const char *prefixes[STATE_REPLICA_TABLE_LIMIT];
    int64_t table_count;
};

struct replica_entry {
    struct state_replica_row row;
    struct link link;           /* in its table */
    struct replica_entry *next; /* with the same hash */
};

/* The rows, all of which a keyframe replaces. */
struct replica_tables {
    struct pool pool;
    struct map entries;
    struct list tables[STATE_REPLICA_TABLE_LIMIT];
};

struct state_replica {
    struct pool pool;
    struct catalogue catalogue;
    bool ignored[TABLE_COUNT + 1]; /* the last is for later releases' tables, and stays false */
    struct arena record_arena, value_arena;
    struct bytes cells; /* of the change being applied: an array of struct state_replica_cell */
    struct bytes label, before, after;
    struct replica_tables state;
};

/* The arguments of a call that runs inside pool_run. */
struct replica_call {
    struct state_replica *replica;
    const struct log_preamble *preamble;
    struct change change;
    struct state_replica_key key;
    const struct state_replica_watcher *watcher;
};

static const struct catalogue_field *catalogue_find(const struct catalogue *catalogue,
                                                    uint64_t id) {
    bool known = id < catalogue->fields.count && catalogue->fields.items[id].name;
    return known ? &catalogue->fields.items[id] : NULL;
}

/* A table that this release does not know takes the next number, as field records come in their
 * tables' order. */
static int64_t table_named(struct catalogue *catalogue, struct pool *pool, const char *name) {
    for (int64_t table = 0; table < catalogue->table_count; table++)
        if (text_equal(name, table < TABLE_COUNT ? tables[table].name : catalogue->prefixes[table]))
            return table;
    if (catalogue->table_count == STATE_REPLICA_TABLE_LIMIT)
        pool_fail(pool, STATUS_DAMAGED, "the recording has over %d tables",
                  STATE_REPLICA_TABLE_LIMIT);
    catalogue->prefixes[catalogue->table_count] = pool_copy_text(pool, name);
    return catalogue->table_count++;
}

static void add_field(struct catalogue *catalogue, struct pool *pool, struct field_record field) {
    if (field.id < 1 || field.id > LOG_FIELDS_LIMIT ||
        catalogue_find(catalogue, (uint64_t)field.id))
        pool_fail(pool, STATUS_DAMAGED, "the recording's field table is malformed");
    while (catalogue->fields.count <= (size_t)field.id)
        VEC_PUSH(pool, &catalogue->fields, (struct catalogue_field){0});
    struct catalogue_field *entry = &catalogue->fields.items[field.id];
    entry->table = table_named(catalogue, pool, field.table);
    entry->name = pool_copy_text(pool, field.name);
    entry->type = field_type_named(field.type);
}

static void fill_catalogue(void *context) {
    const struct replica_call *call = context;
    const struct log_preamble *preamble = call->preamble;
    struct catalogue *catalogue = &call->replica->catalogue;
    struct pool *pool = &call->replica->pool;
    catalogue->table_count = TABLE_COUNT;
    for (int table = 0; table < TABLE_COUNT; table++) {
        catalogue->prefixes[table] = tables[table].prefix;
        for (size_t i = 0; !preamble && i < tables[table].fields->count; i++) {
            const struct member *field = &tables[table].fields->members[i];
            add_field(catalogue, pool,
                      (struct field_record){field->key, tables[table].name, field->name,
                                            field->type->name});
        }
    }
    for (size_t i = 0; preamble && i < preamble->fields.count; i++)
        add_field(catalogue, pool, preamble->fields.items[i]);
}

enum status state_replica_create(const struct log_preamble *preamble,
                                 struct state_replica **replica, struct error *error) {
    struct replica_call call = {.replica = calloc(1, sizeof *call.replica), .preamble = preamble};
    *replica = NULL;
    if (!call.replica)
        return error_no_memory(error);
    call.replica->record_arena.pool = call.replica->value_arena.pool = &call.replica->pool;
    enum status status = pool_run(&call.replica->pool, fill_catalogue, &call, error);
    if (status)
        state_replica_destroy(call.replica);
    else
        *replica = call.replica;
    return status;
}

static void clear_rows(struct state_replica *replica) {
    pool_release(&replica->state.pool);
    replica->state = (struct replica_tables){0};
}

void state_replica_destroy(struct state_replica *replica) {
    if (!replica)
        return;
    clear_rows(replica);
    pool_release(&replica->pool);
    bytes_release(&replica->cells);
    bytes_release(&replica->label);
    bytes_release(&replica->before);
    bytes_release(&replica->after);
    free(replica);
}

static int compare_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

int state_replica_compare_keys(const struct state_replica_key *a,
                               const struct state_replica_key *b) {
    int order = compare_numbers(a->table, b->table);
    order = order ? order : compare_text(a->entity, b->entity);
    order = order ? order : compare_text(a->name, b->name);
    order = order ? order : compare_numbers(a->id, b->id);
    return order ? order : compare_numbers(a->index, b->index);
}

static uint64_t hash_key(const struct state_replica_key *key) {
    uint64_t hash = hash_text(hash_text((uint64_t)key->table, key->entity), key->name);
    return hash_number(hash_number(hash, (uint64_t)key->id), (uint64_t)key->index);
}

static struct replica_entry *find_entry(const struct replica_tables *state,
                                        const struct state_replica_key *key) {
    struct replica_entry *entry = map_get(&state->entries, hash_key(key));
    while (entry && state_replica_compare_keys(&entry->row.key, key) != 0)
        entry = entry->next;
    return entry;
}

static struct replica_entry *add_entry(struct replica_tables *state,
                                       const struct state_replica_key *key) {
    struct replica_entry *entry = POOL_NEW(&state->pool, struct replica_entry);
    uint64_t hash = hash_key(key);
    entry->row.key = *key;
    entry->row.key.entity = pool_copy_text(&state->pool, key->entity);
    entry->row.key.name = pool_copy_text(&state->pool, key->name);
    entry->next = map_get(&state->entries, hash);
    map_put(&state->pool, &state->entries, hash, entry);
    list_append(&state->tables[key->table], &entry->link);
    return entry;
}

static void remove_entry(struct replica_tables *state, struct replica_entry *entry) {
    struct state_replica_row *row = &entry->row;
    uint64_t hash = hash_key(&row->key);
    struct replica_entry *first = map_get(&state->entries, hash);
    struct replica_entry **place = &first;
    while (*place != entry)
        place = &(*place)->next;
    *place = entry->next;
    map_put(&state->pool, &state->entries, hash, first);
    list_remove(&state->tables[row->key.table], &entry->link);
    for (size_t i = 0; i < row->cells.count; i++)
        pool_free(&state->pool, row->cells.items[i].value.data);
    pool_free(&state->pool, row->cells.items);
    pool_free(&state->pool, row->key.entity);
    pool_free(&state->pool, row->key.name);
    pool_free(&state->pool, entry);
}

static size_t cell_place(const struct state_replica_row *row, int64_t field) {
    size_t place = 0;
    while (place < row->cells.count && row->cells.items[place].field < field)
        place++;
    return place;
}

struct span state_replica_cell(const struct state_replica_row *row, int64_t field) {
    size_t place = cell_place(row, field);
    bool found = place < row->cells.count && row->cells.items[place].field == field;
    return found ? row->cells.items[place].value : (struct span){0};
}

static void set_cell(struct pool *pool, struct state_replica_row *row,
                     struct state_replica_cell cell) {
    size_t place = cell_place(row, cell.field);
    if (state_replica_cell(row, cell.field).size) {
        pool_free(pool, row->cells.items[place].value.data);
        memmove(&row->cells.items[place], &row->cells.items[place + 1],
                (--row->cells.count - place) * sizeof cell);
    }
    if (!cell.value.size)
        return;
    cell.value.data = pool_copy(pool, cell.value.data, cell.value.size);
    VEC_PUSH(pool, &row->cells, cell);
    memmove(&row->cells.items[place + 1], &row->cells.items[place],
            (row->cells.count - 1 - place) * sizeof cell);
    row->cells.items[place] = cell;
}

/* Tells the watcher of one field's change. Field 0 is the row's existence. `before` or `after` is
 * NULL on a side where the row does not exist. */
static void notify_watcher(const struct replica_call *call, int64_t field,
                           const struct span *before, const struct span *after) {
    struct state_replica *replica = call->replica;
    if (!call->watcher || (!field && call->key.table != TABLE_ENTITIES))
        return;
    replica->label.size = replica->before.size = replica->after.size = 0;
    struct state_replica_change change = {call->key.entity, "exists",
                                          call->change.gone ? "true" : "false",
                                          call->change.gone ? "false" : "true", call->change.op};
    if (field) {
        state_replica_put_label(replica, &replica->label, &call->key, field);
        if (before)
            state_replica_put_value(replica, &replica->before, field, *before);
        if (after)
            state_replica_put_value(replica, &replica->after, field, *after);
        change.field = bytes_text(&replica->label);
        change.before = before ? bytes_text(&replica->before) : "null";
        change.after = after ? bytes_text(&replica->after) : "null";
    }
    if (replica->label.failed || replica->before.failed || replica->after.failed)
        pool_fail_no_memory(&replica->state.pool);
    call->watcher->tell(call->watcher->context, &change);
}

static void apply_change(void *context) {
    const struct replica_call *call = context;
    struct replica_tables *state = &call->replica->state;
    struct replica_entry *entry = find_entry(state, &call->key);
    bool existed = entry != NULL;
    if (existed == call->change.gone)
        notify_watcher(call, 0, NULL, NULL);
    if (call->change.gone) {
        for (size_t i = 0; entry && i < entry->row.cells.count; i++)
            notify_watcher(call, entry->row.cells.items[i].field, &entry->row.cells.items[i].value,
                           NULL);
        if (entry)
            remove_entry(state, entry);
        return;
    }
    entry = entry ? entry : add_entry(state, &call->key);
    const struct state_replica_cell *cells = (const void *)call->replica->cells.data;
    for (size_t i = 0; i < call->replica->cells.size / sizeof *cells; i++) {
        struct span before = state_replica_cell(&entry->row, cells[i].field);
        if (span_equal(before, cells[i].value))
            continue;
        notify_watcher(call, cells[i].field, existed ? &before : NULL, &cells[i].value);
        set_cell(&state->pool, &entry->row, cells[i]);
    }
}

static enum status malformed(struct error *error) {
    return error_set(error, STATUS_DAMAGED, "a change does not fit the recording's field table");
}

/* Fills `replica->cells`, with an empty value for each default. */
static enum status read_cells(struct state_replica *replica, const struct change *change,
                              struct error *error) {
    static const uint8_t null[] = {0xf6};
    struct span rest = change->cells;
    struct span item;
    uint64_t id = 0;
    replica->cells.size = 0;
    if (change->table < 0 || change->table >= replica->catalogue.table_count ||
        (rest.size && codec_enter_map(&rest)))
        return malformed(error);
    enum codec_result result = CODEC_END;
    while (rest.size && !(result = codec_take_entry(&rest, &id, &item))) {
        const struct catalogue_field *field = catalogue_find(&replica->catalogue, id);
        void *value = NULL;
        if (!field || field->table != change->table)
            return malformed(error);
        if (field->type && codec_get_new(item, field->type, &replica->record_arena, &value, error))
            return error->status;
        if (value ? type_is_default(field->type, value)
                  : span_equal(item, (struct span){null, sizeof null}))
            item = (struct span){0};
        bytes_append(&replica->cells, &(struct state_replica_cell){(int64_t)id, item},
                     sizeof(struct state_replica_cell));
    }
    if (result != CODEC_END)
        return malformed(error);
    return replica->cells.failed ? error_no_memory(error) : STATUS_OK;
}

void state_replica_ignore(struct state_replica *replica, enum table table) {
    replica->ignored[table] = true;
}

/* The table is a change's first member, and is left out when it is 0. */
int64_t state_replica_peek_table(const struct record *record) {
    enum { LAST_UNSIGNED = 0x1b }; /* of the first bytes of CBOR items */
    struct span body = record->body;
    uint64_t key = 0;
    struct span table;
    if (codec_enter_map(&body) || codec_take_entry(&body, &key, &table) || key != 0 ||
        table.data[0] > LAST_UNSIGNED)
        return TABLE_ENTITIES;
    return table.data[0] < TABLE_COUNT ? table.data[0] : TABLE_COUNT;
}

enum status state_replica_apply(struct state_replica *replica, const struct record *record,
                                const struct state_replica_watcher *watcher, struct error *error) {
    if (record->kind == RECORD_KEYFRAME)
        clear_rows(replica);
    if ((record->kind != RECORD_CHANGE && record->kind != RECORD_SAVED) ||
        replica->ignored[state_replica_peek_table(record)])
        return STATUS_OK;
    struct replica_call call = {.replica = replica};
    const struct change *change = &call.change;
    arena_reset(&replica->record_arena);
    if (record_get(record, &replica->record_arena, &call.change, error) ||
        read_cells(replica, change, error))
        return error->status;
    call.key = (struct state_replica_key){change->table, change->entity, change->name, change->id,
                                          change->index};
    if (watcher && record->kind == RECORD_CHANGE &&
        (!watcher->wants || watcher->wants(watcher->context, &call.key)))
        call.watcher = watcher;
    return pool_run(&replica->state.pool, apply_change, &call, error);
}

static int compare_rows(const void *a, const void *b) {
    return state_replica_compare_keys(&(*(const struct state_replica_row *const *)a)->key,
                                      &(*(const struct state_replica_row *const *)b)->key);
}

struct state_replica_rows state_replica_list(const struct state_replica *replica, int64_t table,
                                             struct pool *pool) {
    ENSURE(table >= 0 && table < STATE_REPLICA_TABLE_LIMIT);
    VEC(const struct state_replica_row *) rows = {0};
    LIST_EACH (entry, &replica->state.tables[table], struct replica_entry, link)
        VEC_PUSH(pool, &rows, &entry->row);
    if (rows.count)
        qsort((void *)rows.items, rows.count, sizeof(void *), compare_rows);
    return (struct state_replica_rows){rows.items, rows.count};
}

const char *state_replica_field_name(const struct state_replica *replica, int64_t field) {
    const struct catalogue_field *entry = catalogue_find(&replica->catalogue, (uint64_t)field);
    return entry ? entry->name : NULL;
}

void state_replica_put_label(const struct state_replica *replica, struct bytes *out,
                             const struct state_replica_key *key, int64_t field) {
    const struct catalogue *catalogue = &replica->catalogue;
    const char *prefix = catalogue->prefixes[key->table];
    bytes_append_text(out, prefix ? prefix : "");
    if (key->name)
        bytes_printf(out, ".%s", key->name);
    if (key->index || key->table == TABLE_WAITS)
        bytes_printf(out, "[%" PRId64 ".%" PRId64 "]", key->id, key->index);
    else if (key->id)
        bytes_printf(out, "[%" PRId64 "]", key->id);
    const struct catalogue_field *entry = catalogue_find(catalogue, (uint64_t)field);
    if (!entry || field == FIELD_VAR_VALUE)
        return;
    bytes_append_text(out, prefix ? "." : "");
    bytes_append_text(out, entry->name);
}

static void write_cell(struct state_replica *replica, struct writer *writer, const char *key,
                       int64_t field, struct span value) {
    const struct catalogue_field *entry = catalogue_find(&replica->catalogue, (uint64_t)field);
    struct error error;
    void *decoded = NULL;
    arena_reset(&replica->value_arena);
    bool known = entry && entry->type;
    if (!known && !value.size)
        writer_null(writer, key);
    else if (!known)
        writer_value(writer, key, &type_cbor, &value);
    else if (codec_get_new(value, entry->type, &replica->value_arena, &decoded, &error))
        writer->out->failed = true; /* it decoded when it was applied, so memory has run out */
    else
        writer_value(writer, key, entry->type, decoded);
}

void state_replica_put_value(struct state_replica *replica, struct bytes *out, int64_t field,
                             struct span value) {
    struct writer writer = writer_json(out);
    write_cell(replica, &writer, NULL, field, value);
}

void state_replica_put_row(struct state_replica *replica, struct bytes *out,
                           const struct state_replica_row *row) {
    struct writer writer = writer_json(out);
    writer_begin_object(&writer, NULL);
    for (size_t i = 0; i < row->cells.count; i++) {
        const struct state_replica_cell *cell = &row->cells.items[i];
        write_cell(replica, &writer, state_replica_field_name(replica, cell->field), cell->field,
                   cell->value);
    }
    writer_end_object(&writer);
}
