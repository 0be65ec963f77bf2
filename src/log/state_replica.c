/* The simulation's state, rebuilt from records alone.
 *
 * A cell is kept as it was encoded, which is canonical, and is dropped when it is at its default.
 * So two rows hold the same state exactly when their cells have the same bytes. A change is checked
 * whole before any of it is applied. */
#include "log/state_replica.h"

#include "base/hash.h"
#include "base/map.h"
#include "log/catalogue.h"
#include "record/json.h"

#include <stdlib.h>
#include <string.h>

struct entry {
    struct ledger_row row;
    struct link link;   /* in its table */
    struct entry *next; /* with the same hash */
};

/* All that a keyframe replaces. */
struct state {
    struct pool pool;
    struct map entries;
    struct {
        struct list entries;
        VEC(const struct ledger_row *) sorted; /* empty until it is asked for */
    } tables[LEDGER_TABLE_LIMIT];
};

struct ledger {
    struct pool pool;
    struct catalogue catalogue;
    bool ignored[TABLE_COUNT];
    struct arena record_arena, value_arena;
    struct bytes cells; /* of the change in hand: an array of struct ledger_cell */
    struct bytes label, before, after;
    struct state state;
};

struct job {
    struct ledger *ledger;
    const struct log_preamble *preamble;
    struct change change;
    struct ledger_key key;
    const struct ledger_watcher *watcher;
};

static void fill_catalogue(void *context) {
    const struct job *job = context;
    catalogue_fill(&job->ledger->catalogue, &job->ledger->pool, job->preamble);
}

enum status ledger_create(const struct log_preamble *preamble, struct ledger **ledger,
                          struct error *error) {
    struct job job = {.ledger = calloc(1, sizeof *job.ledger), .preamble = preamble};
    *ledger = NULL;
    if (!job.ledger)
        return error_no_memory(error);
    job.ledger->record_arena.pool = job.ledger->value_arena.pool = &job.ledger->pool;
    enum status status = pool_run(&job.ledger->pool, fill_catalogue, &job, error);
    if (status)
        ledger_destroy(job.ledger);
    else
        *ledger = job.ledger;
    return status;
}

void ledger_clear(struct ledger *ledger) {
    pool_release(&ledger->state.pool);
    ledger->state = (struct state){0};
}

void ledger_destroy(struct ledger *ledger) {
    if (!ledger)
        return;
    ledger_clear(ledger);
    pool_release(&ledger->pool);
    bytes_release(&ledger->cells);
    bytes_release(&ledger->label);
    bytes_release(&ledger->before);
    bytes_release(&ledger->after);
    free(ledger);
}

static int compare_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) : (a != NULL) - (b != NULL);
}

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

int ledger_compare_keys(const struct ledger_key *a, const struct ledger_key *b) {
    int order = compare_numbers(a->table, b->table);
    order = order ? order : compare_text(a->entity, b->entity);
    order = order ? order : compare_text(a->name, b->name);
    order = order ? order : compare_numbers(a->id, b->id);
    return order ? order : compare_numbers(a->index, b->index);
}

static uint64_t hash_key(const struct ledger_key *key) {
    uint64_t hash = hash_text(hash_text((uint64_t)key->table, key->entity), key->name);
    return hash_number(hash_number(hash, (uint64_t)key->id), (uint64_t)key->index);
}

static struct entry *find_entry(const struct state *state, const struct ledger_key *key) {
    struct entry *entry = map_get(&state->entries, hash_key(key));
    while (entry && ledger_compare_keys(&entry->row.key, key) != 0)
        entry = entry->next;
    return entry;
}

const struct ledger_row *ledger_find(const struct ledger *ledger, struct ledger_key key) {
    const struct entry *entry = find_entry(&ledger->state, &key);
    return entry ? &entry->row : NULL;
}

static struct entry *add_entry(struct state *state, const struct ledger_key *key) {
    struct entry *entry = POOL_NEW(&state->pool, struct entry);
    uint64_t hash = hash_key(key);
    entry->row.key = *key;
    entry->row.key.entity = pool_copy_text(&state->pool, key->entity);
    entry->row.key.name = pool_copy_text(&state->pool, key->name);
    entry->next = map_get(&state->entries, hash);
    map_put(&state->pool, &state->entries, hash, entry);
    list_append(&state->tables[key->table].entries, &entry->link);
    state->tables[key->table].sorted.count = 0;
    return entry;
}

static void remove_entry(struct state *state, struct entry *entry) {
    struct ledger_row *row = &entry->row;
    uint64_t hash = hash_key(&row->key);
    struct entry *first = map_get(&state->entries, hash);
    struct entry **place = &first;
    while (*place != entry)
        place = &(*place)->next;
    *place = entry->next;
    map_put(&state->pool, &state->entries, hash, first);
    list_remove(&state->tables[row->key.table].entries, &entry->link);
    state->tables[row->key.table].sorted.count = 0;
    for (size_t i = 0; i < row->cells.count; i++)
        pool_free(&state->pool, row->cells.items[i].value.data);
    pool_free(&state->pool, row->cells.items);
    pool_free(&state->pool, row->key.entity);
    pool_free(&state->pool, row->key.name);
    pool_free(&state->pool, entry);
}

static size_t cell_place(const struct ledger_row *row, int64_t field) {
    size_t place = 0;
    while (place < row->cells.count && row->cells.items[place].field < field)
        place++;
    return place;
}

struct span ledger_cell(const struct ledger_row *row, int64_t field) {
    size_t place = cell_place(row, field);
    bool found = place < row->cells.count && row->cells.items[place].field == field;
    return found ? row->cells.items[place].value : (struct span){0};
}

static void set_cell(struct pool *pool, struct ledger_row *row, struct ledger_cell cell) {
    size_t place = cell_place(row, cell.field);
    if (ledger_cell(row, cell.field).size) {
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

/* `field` 0 is the row's existence; otherwise a NULL value is in a row that does not exist. */
static void tell(const struct job *job, int64_t field, const struct span *before,
                 const struct span *after) {
    struct ledger *ledger = job->ledger;
    if (!job->watcher || (!field && job->key.table != TABLE_ENTITIES))
        return;
    ledger->label.size = ledger->before.size = ledger->after.size = 0;
    struct ledger_news news = {job->key.entity, "exists", job->change.gone ? "true" : "false",
                               job->change.gone ? "false" : "true", job->change.op};
    if (field) {
        ledger_put_label(ledger, &ledger->label, &job->key, field);
        if (before)
            ledger_put_value(ledger, &ledger->before, field, *before);
        if (after)
            ledger_put_value(ledger, &ledger->after, field, *after);
        news.field = bytes_text(&ledger->label);
        news.before = before ? bytes_text(&ledger->before) : "null";
        news.after = after ? bytes_text(&ledger->after) : "null";
    }
    if (ledger->label.failed || ledger->before.failed || ledger->after.failed)
        pool_fail_no_memory(&ledger->state.pool);
    job->watcher->tell(job->watcher->context, &news);
}

static void apply_change(void *context) {
    const struct job *job = context;
    struct state *state = &job->ledger->state;
    struct entry *entry = find_entry(state, &job->key);
    bool existed = entry != NULL;
    if (existed == job->change.gone)
        tell(job, 0, NULL, NULL);
    if (job->change.gone) {
        for (size_t i = 0; entry && i < entry->row.cells.count; i++)
            tell(job, entry->row.cells.items[i].field, &entry->row.cells.items[i].value, NULL);
        if (entry)
            remove_entry(state, entry);
        return;
    }
    entry = entry ? entry : add_entry(state, &job->key);
    const struct ledger_cell *cells = (const void *)job->ledger->cells.data;
    for (size_t i = 0; i < job->ledger->cells.size / sizeof *cells; i++) {
        struct span before = ledger_cell(&entry->row, cells[i].field);
        if (span_equal(before, cells[i].value))
            continue;
        tell(job, cells[i].field, existed ? &before : NULL, &cells[i].value);
        set_cell(&state->pool, &entry->row, cells[i]);
    }
}

static enum status malformed(struct error *error) {
    return error_set(error, STATUS_DAMAGED, "a change does not fit the recording's field table");
}

/* Fills `ledger->cells`, with defaults as empty values. */
static enum status read_cells(struct ledger *ledger, const struct change *change,
                              struct error *error) {
    static const uint8_t null[] = {0xf6};
    struct span rest = change->cells;
    struct span item;
    uint64_t id = 0;
    ledger->cells.size = 0;
    if (change->table < 0 || change->table >= ledger->catalogue.table_count ||
        (rest.size && codec_enter_map(&rest)))
        return malformed(error);
    enum codec_result result = CODEC_END;
    while (rest.size && !(result = codec_take_entry(&rest, &id, &item))) {
        const struct catalogue_field *field = catalogue_find(&ledger->catalogue, id);
        void *value = NULL;
        if (!field || field->table != change->table)
            return malformed(error);
        if (field->type && codec_get_new(item, field->type, &ledger->record_arena, &value, error))
            return error->status;
        if (value ? type_is_default(field->type, value)
                  : span_equal(item, (struct span){null, sizeof null}))
            item = (struct span){0};
        bytes_append(&ledger->cells, &(struct ledger_cell){(int64_t)id, item},
                     sizeof(struct ledger_cell));
    }
    if (result != CODEC_END)
        return malformed(error);
    return ledger->cells.failed ? error_no_memory(error) : STATUS_OK;
}

void ledger_ignore(struct ledger *ledger, enum table table) {
    ledger->ignored[table] = true;
}

/* Without decoding it: a change's table is its first member, unless that is 0. */
static bool is_ignored(const struct ledger *ledger, struct span change) {
    uint64_t key = 0;
    struct span table;
    if (codec_enter_map(&change) || codec_take_entry(&change, &key, &table))
        return false;
    if (key != 0)
        return ledger->ignored[TABLE_ENTITIES];
    return table.data[0] < TABLE_COUNT && ledger->ignored[table.data[0]];
}

enum status ledger_apply(struct ledger *ledger, const struct record *record,
                         const struct ledger_watcher *watcher, struct error *error) {
    if (record->kind == RECORD_KEYFRAME)
        ledger_clear(ledger);
    if ((record->kind != RECORD_CHANGE && record->kind != RECORD_SAVED) ||
        is_ignored(ledger, record->body))
        return STATUS_OK;
    struct job job = {.ledger = ledger};
    const struct change *change = &job.change;
    arena_reset(&ledger->record_arena);
    if (record_get(record, &ledger->record_arena, &job.change, error) ||
        read_cells(ledger, change, error))
        return error->status;
    job.key =
        (struct ledger_key){change->table, change->entity, change->name, change->id, change->index};
    if (watcher && record->kind == RECORD_CHANGE &&
        (!watcher->wants || watcher->wants(watcher->context, &job.key)))
        job.watcher = watcher;
    return pool_run(&ledger->state.pool, apply_change, &job, error);
}

enum status ledger_apply_all(struct ledger *ledger, struct span records, struct error *error) {
    while (records.size) {
        struct record record;
        if (record_take(&records, &record))
            return error_set(error, STATUS_DAMAGED, "a record is malformed");
        if (ledger_apply(ledger, &record, NULL, error))
            return error->status;
    }
    return STATUS_OK;
}

static int compare_rows(const void *a, const void *b) {
    return ledger_compare_keys(&(*(const struct ledger_row *const *)a)->key,
                               &(*(const struct ledger_row *const *)b)->key);
}

static void sort_table(void *context) {
    const struct job *job = context;
    struct state *state = &job->ledger->state;
    int64_t table = job->key.table;
    LIST_EACH (entry, &state->tables[table].entries, struct entry, link)
        VEC_PUSH(&state->pool, &state->tables[table].sorted, &entry->row);
    if (state->tables[table].sorted.count)
        qsort((void *)state->tables[table].sorted.items, state->tables[table].sorted.count,
              sizeof(const struct ledger_row *), compare_rows);
}

enum status ledger_list(struct ledger *ledger, int64_t table, struct ledger_rows *rows,
                        struct error *error) {
    ENSURE(table >= 0 && table < LEDGER_TABLE_LIMIT);
    struct state *state = &ledger->state;
    struct job job = {.ledger = ledger, .key.table = table};
    *rows = (struct ledger_rows){0};
    if (!state->tables[table].sorted.count && pool_run(&state->pool, sort_table, &job, error))
        return error->status;
    *rows =
        (struct ledger_rows){state->tables[table].sorted.items, state->tables[table].sorted.count};
    return STATUS_OK;
}

enum status ledger_decode(const struct ledger_row *row, struct arena *arena, void *fields,
                          struct error *error) {
    ENSURE(row->key.table < TABLE_COUNT);
    const struct type *type = tables[row->key.table].fields;
    memset(fields, 0, type->size);
    for (const struct member *field = type->members; field < type->members + type->count; field++) {
        struct span cell = ledger_cell(row, field->key);
        if (cell.size && codec_get(cell, field->type, arena, (char *)fields + field->offset, error))
            return error->status;
    }
    return STATUS_OK;
}

const char *ledger_field_name(const struct ledger *ledger, int64_t field) {
    const struct catalogue_field *entry = catalogue_find(&ledger->catalogue, (uint64_t)field);
    return entry ? entry->name : NULL;
}

void ledger_put_label(const struct ledger *ledger, struct bytes *out, const struct ledger_key *key,
                      int64_t field) {
    catalogue_put_label(&ledger->catalogue, out, key, field);
}

void ledger_put_value(struct ledger *ledger, struct bytes *out, int64_t field, struct span value) {
    const struct catalogue_field *entry = catalogue_find(&ledger->catalogue, (uint64_t)field);
    struct error error;
    void *decoded = NULL;
    arena_reset(&ledger->value_arena);
    bool known = entry && entry->type;
    if (!known && !value.size)
        json_put_text(out, NULL);
    else if (!known)
        json_put(out, &type_cbor, &value);
    else if (codec_get_new(value, entry->type, &ledger->value_arena, &decoded, &error))
        out->failed = true; /* it decoded when it was applied, so memory has run out */
    else
        json_put(out, entry->type, decoded);
}

void ledger_put_row(struct ledger *ledger, struct bytes *out, const struct ledger_row *row) {
    bytes_append_text(out, "{");
    for (size_t i = 0; i < row->cells.count; i++) {
        const struct ledger_cell *cell = &row->cells.items[i];
        bytes_append_text(out, i ? "," : "");
        json_put_text(out, ledger_field_name(ledger, cell->field));
        bytes_append_text(out, ":");
        ledger_put_value(ledger, out, cell->field, cell->value);
    }
    bytes_append_text(out, "}");
}
