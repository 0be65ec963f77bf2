/* A recording's field table. */
#include "log/catalogue.h"

#include "base/text.h"
#include "log/frame.h"

#include <inttypes.h>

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

static void add(struct catalogue *catalogue, struct pool *pool, struct field_record field) {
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

void catalogue_fill(struct catalogue *catalogue, struct pool *pool,
                    const struct log_preamble *preamble) {
    catalogue->table_count = TABLE_COUNT;
    for (int table = 0; table < TABLE_COUNT; table++) {
        catalogue->prefixes[table] = tables[table].prefix;
        for (size_t i = 0; !preamble && i < tables[table].fields->count; i++) {
            const struct member *field = &tables[table].fields->members[i];
            add(catalogue, pool,
                (struct field_record){field->key, tables[table].name, field->name,
                                      field->type->name});
        }
    }
    for (size_t i = 0; preamble && i < preamble->fields.count; i++)
        add(catalogue, pool, preamble->fields.items[i]);
}

const struct catalogue_field *catalogue_find(const struct catalogue *catalogue, uint64_t id) {
    bool known = id < catalogue->fields.count && catalogue->fields.items[id].name;
    return known ? &catalogue->fields.items[id] : NULL;
}

void catalogue_put_label(const struct catalogue *catalogue, struct bytes *out,
                         const struct state_replica_key *key, int64_t field) {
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
