/* Stores rows, and turns their changed fields into change records and hash terms. */
#include "sim/state/journal.h"

#include "base/hash.h"
#include "sim/state/state_copy.h"

#include <string.h>

static const struct type *fields_of(const struct row *row) {
    return tables[row->key.table].fields;
}

static void *field_in(const struct row *row, size_t index) {
    return (char *)row->fields + fields_of(row)->members[index].offset;
}

/* Returns the index of a field, or the number of fields if the row's table has none with that
 * id. */
static size_t index_of(const struct row *row, uint64_t field) {
    const struct type *fields = fields_of(row);
    size_t index = 0;
    while (index < fields->count && fields->members[index].key != field)
        index++;
    return index;
}

static uint64_t hash_key(struct row_key key) {
    uint64_t names = hash_text(hash_text(key.table, key.entity), key.name);
    return hash_number(hash_number(names, (uint64_t)key.id), (uint64_t)key.index);
}

uint64_t journal_key_id(struct row_key key) {
    return hash_number(hash_key(key), key.table);
}

uint64_t journal_row_id(const struct row *row) {
    return hash_number(row->key_hash, row->key.table);
}

static struct row *make_row(struct journal *journal, struct row_key key) {
    const struct type *fields = tables[key.table].fields;
    size_t head = sizeof(struct row) + fields->count * sizeof(uint64_t);
    struct row *row = pool_alloc(journal->pool, 1, head + fields->size);
    ENSURE(fields->count <= 32);
    row->fields = (char *)row + head;
    row->key = key;
    row->key.name = pool_copy_text(journal->pool, key.name);
    row->key_hash = hash_key(key);
    row->born = row->copied = ++journal->clock;
    list_append(&journal->rows[key.table], &row->in_table);
    journal->row_count++;
    return row;
}

struct row *journal_add(struct journal *journal, struct row_key key) {
    struct row *row = make_row(journal, key);
    row->op = journal->op;
    row->offset_us = journal->offset_us;
    journal->writes[key.table]++;
    list_append(&journal->dirty, &row->in_dirty);
    if (journal->listen)
        journal->listen(journal, row, 0);
    return row;
}

/* Appends the field's id and value to `cells`, and returns its hash term. */
static uint64_t put_cell(struct journal *journal, const struct row *row, size_t index) {
    const struct member *field = &fields_of(row)->members[index];
    const void *value = field_in(row, index);
    struct bytes *cells = &journal->cells;
    size_t start = cells->size;
    codec_put_number(cells, field->key);
    bool is_default = type_is_default(field->type, value);
    if (is_default)
        codec_put(cells, &type_value, &(struct value){0});
    else
        codec_put(cells, field->type, value);
    if (cells->failed)
        pool_fail_no_memory(journal->pool);
    return is_default ? 0 : hash_bytes(row->key_hash, cells->data + start, cells->size - start);
}

static void open_cells(struct journal *journal) {
    journal->cells.size = 0;
    codec_open_map(&journal->cells);
}

static struct change change_of(const struct row *row) {
    const struct row_key *key = &row->key;
    return (struct change){.table = key->table,
                           .entity = key->entity,
                           .name = key->name,
                           .id = key->id,
                           .index = key->index};
}

static void put_cells(struct journal *journal, struct bytes *out, enum record_kind kind,
                      struct change change) {
    codec_close_map(&journal->cells);
    if (journal->cells.failed)
        pool_fail_no_memory(journal->pool);
    change.cells = bytes_span(&journal->cells);
    record_put(out, kind, &change);
}

/* Returns whether readers sample the row's table between ticks. */
static bool is_timed(const struct row *row) {
    return tables[row->key.table].traced || row->key.table == TABLE_CLAIMS ||
           row->key.table == TABLE_WAITERS;
}

/* Returns a change with no cells, which says what caused it or else when it happened. */
static struct change change_by(const struct row *row, int64_t op, int64_t offset_us) {
    struct change change = change_of(row);
    change.op = tables[row->key.table].traced ? op : 0;
    change.offset_us = !change.op && is_timed(row) ? offset_us : 0;
    return change;
}

static void put_interim(struct journal *journal, struct row *row) {
    struct change change = change_by(row, row->op, 0);
    change.offset_us = row->offset_us;
    open_cells(journal);
    for (size_t i = 0; i < fields_of(row)->count; i++)
        put_cell(journal, row, i);
    put_cells(journal, journal->out, RECORD_INTERIM, change);
    row->has_interims = true;
}

static void flush_row(struct journal *journal, struct row *row) {
    bool changed = !row->published;
    if (row->has_interims)
        put_interim(journal, row);
    row->has_interims = false;
    open_cells(journal);
    for (; row->dirty; row->dirty &= row->dirty - 1) {
        size_t index = (size_t)__builtin_ctz(row->dirty);
        size_t start = journal->cells.size;
        uint64_t term = put_cell(journal, row, index);
        if (term == row->terms[index]) {
            journal->cells.size = start;
            continue;
        }
        journal->hash += term - row->terms[index];
        row->terms[index] = term;
        changed = true;
    }
    list_remove(&journal->dirty, &row->in_dirty);
    if (!changed)
        return;
    put_cells(journal, journal->out, RECORD_CHANGE, change_by(row, row->op, row->offset_us));
    row->published = true;
    journal->change_count++;
}

/* A traced row gets a separate change record for each operation. Writes that belong to no operation
 * go into the pending record, so what that would hide of an earlier instant is written apart. */
static void record_earlier_writes(struct journal *journal, struct row *row) {
    if (!is_timed(row) || !list_has(&journal->dirty, &row->in_dirty))
        return;
    if (tables[row->key.table].traced && journal->op && row->op != journal->op)
        flush_row(journal, row);
    else if (row->offset_us != journal->offset_us)
        put_interim(journal, row);
}

void journal_unload(struct journal *journal, struct row *row) {
    if (journal->copies.first)
        state_copies_before_removal(journal, row);
    for (size_t i = 0; i < fields_of(row)->count; i++)
        journal->hash -= row->terms[i];
    list_remove(&journal->dirty, &row->in_dirty);
    list_remove(&journal->rows[row->key.table], &row->in_table);
    journal->row_count--;
    type_free(journal->pool, fields_of(row), (void *)row->fields);
    pool_free(journal->pool, row->key.name);
    pool_free(journal->pool, row);
}

void journal_remove(struct journal *journal, struct row *row) {
    if (journal->listen)
        journal->listen(journal, row, 0);
    journal->writes[row->key.table]++;
    record_earlier_writes(journal, row);
    struct change change = change_by(row, journal->op, journal->offset_us);
    change.gone = true;
    if (row->has_interims) {
        struct change last = change;
        last.offset_us = journal->offset_us;
        record_put(journal->out, RECORD_INTERIM, &last);
    }
    if (row->published) {
        record_put(journal->out, RECORD_CHANGE, &change);
        journal->change_count++;
    }
    journal_unload(journal, row);
}

/* Room for a value of any field's type. */
union any_field {
    struct op op;
    struct channel channel;
};

/* Replaces `field`, which is the row's field of that index or an item of it. */
static void write_within(struct journal *journal, struct row *row, size_t index,
                         const struct type *type, void *field, const void *value) {
    if (type_is_default(type, value) && type_is_default(type, field))
        return;
    journal->writes[row->key.table]++;
    if (journal->listen)
        journal->listen(journal, row, fields_of(row)->members[index].key);
    if (journal->copies.first)
        state_copies_before_write(journal, row);
    record_earlier_writes(journal, row);
    union any_field copy;
    ENSURE(type->size <= sizeof copy);
    type_copy(journal->pool, type, &copy, value);
    type_free(journal->pool, type, field);
    memcpy(field, &copy, type->size);
    row->dirty |= UINT32_C(1) << index;
    row->offset_us = journal->offset_us;
    if (list_has(&journal->dirty, &row->in_dirty))
        return;
    row->op = journal->op;
    list_append(&journal->dirty, &row->in_dirty);
}

static void write_field(struct journal *journal, struct row *row, size_t index, const void *value) {
    write_within(journal, row, index, fields_of(row)->members[index].type, field_in(row, index),
                 value);
}

void journal_set_item(struct journal *journal, struct row *row, enum field_id field, size_t item,
                      const void *value) {
    size_t index = index_of(row, field);
    ENSURE(index < fields_of(row)->count);
    const struct type *type = fields_of(row)->members[index].type->item;
    struct any_list list = type_list(field_in(row, index));
    ENSURE(type && item < list.count);
    write_within(journal, row, index, type, (char *)list.items + item * type->size, value);
}

void journal_set(struct journal *journal, struct row *row, enum field_id field, const void *value) {
    size_t index = index_of(row, field);
    ENSURE(index < fields_of(row)->count);
    write_field(journal, row, index, value);
}

void journal_set_int(struct journal *journal, struct row *row, enum field_id field, int64_t value) {
    journal_set(journal, row, field, &value);
}

void journal_set_bool(struct journal *journal, struct row *row, enum field_id field, bool value) {
    journal_set(journal, row, field, &value);
}

void journal_set_text(struct journal *journal, struct row *row, enum field_id field,
                      const char *value) {
    journal_set(journal, row, field, &value);
}

void journal_set_all(struct journal *journal, struct row *row, const void *fields) {
    for (size_t i = 0; i < fields_of(row)->count; i++)
        write_field(journal, row, i, (const char *)fields + fields_of(row)->members[i].offset);
}

void journal_flush(struct journal *journal) {
    while (journal->dirty.first)
        flush_row(journal, OWNER_OF(journal->dirty.first, struct row, in_dirty));
}

/* Checks a row's terms, leaves its fields in `cells`, and returns the sum of the terms. */
static uint64_t rehash_row(struct journal *journal, const struct row *row) {
    uint64_t sum = 0;
    open_cells(journal);
    for (size_t i = 0; i < fields_of(row)->count; i++) {
        const struct member *field = &fields_of(row)->members[i];
        uint64_t term =
            type_is_default(field->type, field_in(row, i)) ? 0 : put_cell(journal, row, i);
        if (term != row->terms[i])
            pool_fail(journal->pool, STATUS_FAILED, "a write went round the journal: %s.%s of %s",
                      tables[row->key.table].name, field->name,
                      row->key.entity ? row->key.entity : "the session");
        sum += term;
    }
    return sum;
}

static void rehash(struct journal *journal, struct bytes *saved) {
    uint64_t sum = 0;
    ENSURE(!journal->dirty.first);
    for (size_t table = 0; table < TABLE_COUNT; table++) {
        LIST_EACH (row, &journal->rows[table], struct row, in_table) {
            __builtin_prefetch(row->in_table.next);
            sum += rehash_row(journal, row);
            if (saved)
                put_cells(journal, saved, RECORD_SAVED, change_of(row));
        }
    }
    ENSURE(sum == journal->hash);
}

void journal_verify(struct journal *journal) {
    rehash(journal, NULL);
}

void journal_save(struct journal *journal, int64_t tick, struct bytes *out) {
    record_put(
        out, RECORD_KEYFRAME,
        &(struct keyframe){.tick = tick, .state_hash = journal->hash, .rows = journal->row_count});
    rehash(journal, out);
}

void journal_put_row(struct journal *journal, const struct row *row, struct bytes *out) {
    const struct type *fields = fields_of(row);
    open_cells(journal);
    for (size_t i = 0; i < fields->count; i++) {
        if (!row->terms[i]) /* it is at its default */
            continue;
        codec_put_number(&journal->cells, fields->members[i].key);
        codec_put(&journal->cells, fields->members[i].type, field_in(row, i));
    }
    codec_close_map(&journal->cells);
    struct change change = change_of(row);
    change.cells = bytes_span(&journal->cells);
    record_put(out, RECORD_SAVED, &change);
    out->failed |= journal->cells.failed;
}

uint64_t journal_chain(const struct journal *journal, uint64_t previous, uint64_t digest) {
    return hash_number(hash_number(previous, journal->hash), digest);
}

static _Noreturn void fail_newer(const struct journal *journal) {
    pool_fail(journal->pool, STATUS_NEWER, "the state has a part that only a later release knows");
}

static _Noreturn void fail_malformed(const struct journal *journal) {
    pool_fail(journal->pool, STATUS_DAMAGED, "a row of the state is malformed");
}

struct row_key journal_key_of(const struct journal *journal, const struct change *change) {
    if (change->table < 0)
        fail_malformed(journal);
    if (change->table >= TABLE_COUNT)
        fail_newer(journal);
    return (struct row_key){(enum table)change->table, change->entity, change->name, change->id,
                            change->index};
}

static bool is_of_later_release(uint64_t field) {
    for (size_t table = 0; table < TABLE_COUNT; table++)
        for (size_t i = 0; i < tables[table].fields->count; i++)
            if (tables[table].fields->members[i].key >= field)
                return false;
    return true;
}

static void load_cell(struct journal *journal, struct row *row, uint64_t field, struct span cell,
                      struct arena *scratch) {
    size_t index = index_of(row, field);
    if (index == fields_of(row)->count && is_of_later_release(field))
        fail_newer(journal);
    if (index == fields_of(row)->count)
        fail_malformed(journal);
    const struct type *type = fields_of(row)->members[index].type;
    union any_field value;
    struct error error;
    if (codec_get(cell, type, scratch, &value, &error))
        pool_fail_with(journal->pool, &error);
    if (row->terms[index])
        type_free(journal->pool, type, field_in(row, index));
    type_copy(journal->pool, type, field_in(row, index), &value);
    open_cells(journal);
    journal->hash -= row->terms[index];
    row->terms[index] = put_cell(journal, row, index);
    journal->hash += row->terms[index];
}

void journal_load_cells(struct journal *journal, struct row *row, struct span cells,
                        struct arena *scratch) {
    uint64_t field = 0;
    struct span cell;
    ENSURE(!journal->copies.first);
    enum codec_result result = codec_enter_map(&cells);
    while (!result && !(result = codec_take_entry(&cells, &field, &cell)))
        load_cell(journal, row, field, cell, scratch);
    if (result != CODEC_END)
        fail_malformed(journal);
}

struct row *journal_load(struct journal *journal, struct row_key key, struct span cells,
                         struct arena *scratch) {
    struct row *row = make_row(journal, key);
    row->published = true;
    journal_load_cells(journal, row, cells, scratch);
    return row;
}

void journal_release(struct journal *journal) {
    state_copies_complete(journal);
    bytes_release(&journal->cells);
}
