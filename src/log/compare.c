/* Finding the differences between two states, or two ticks' records. */
#include "log/compare.h"

#include "record/codec.h"
#include "record/writer.h"

#include <inttypes.h>

static const char *copy_value(struct pool *pool, struct bytes *text) {
    const char *kept = pool_copy_text(pool, text->size ? bytes_text(text) : "null");
    if (text->failed)
        pool_fail_no_memory(pool);
    return kept;
}

void compare_add(struct comparison *comparison) {
    struct divergence *divergence = comparison->divergence;
    struct pool *pool = &divergence->pool;
    if (divergence->differences.count == DIVERGENCE_MOST_DIFFERENCES) {
        divergence->more++;
    } else {
        struct difference difference = {.entity = pool_copy_text(pool, comparison->entity)};
        difference.field = copy_value(pool, &comparison->label);
        difference.recorded = copy_value(pool, &comparison->values[0]);
        difference.replayed = copy_value(pool, &comparison->values[1]);
        VEC_PUSH(pool, &divergence->differences, difference);
    }
    comparison->values[0].size = comparison->values[1].size = 0;
}

void compare_release(struct comparison *comparison) {
    arena_release(&comparison->arena);
    bytes_release(&comparison->label);
    bytes_release(&comparison->values[0]);
    bytes_release(&comparison->values[1]);
}

/* Writes an entity as a scenario does, since its bare name would look like text. */
static void put_variable(struct writer *writer, const struct value *value) {
    if (value->kind == VALUE_ENTITY) {
        writer_begin_object(writer, NULL);
        writer_text(writer, "entity", value->text);
        writer_end_object(writer);
    } else if (value->kind == VALUE_LIST) {
        writer_begin_array(writer, NULL);
        for (size_t i = 0; i < value->list.count; i++)
            put_variable(writer, &value->list.items[i]);
        writer_end_array(writer);
    } else {
        writer_value(writer, NULL, &type_value, value);
    }
}

static void put_side(struct comparison *comparison, int side, const struct type *type,
                     const void *value) {
    struct writer writer = writer_json(&comparison->values[side]);
    if (type == &type_value)
        put_variable(&writer, value);
    else
        writer_value(&writer, NULL, type, value);
}

static void put_cell(struct comparison *comparison, int side, struct state_replica *replica,
                     int64_t field, struct span cell) {
    struct error error;
    void *value = NULL;
    if (field == FIELD_VAR_VALUE && cell.size &&
        !codec_get_new(cell, &type_value, &comparison->arena, &value, &error))
        put_side(comparison, side, &type_value, value);
    else
        state_replica_put_value(replica, &comparison->values[side], field, cell);
}

static void label_field(struct comparison *comparison, const struct state_replica *replica,
                        const struct state_replica_key *key, int64_t field) {
    comparison->entity = key->entity;
    comparison->label.size = 0;
    state_replica_put_label(replica, &comparison->label, key, field);
}

/* A row that only `side` has is one difference, not one for each of its fields. */
static void add_lone_row(struct comparison *comparison, struct state_replica *replica,
                         const struct state_replica_row *row, int side) {
    int64_t table = row->key.table;
    int64_t main_field = table == TABLE_VARS     ? FIELD_VAR_VALUE
                         : table == TABLE_ROUTES ? FIELD_ROUTE_POINTS
                                                 : 0;
    struct span main_cell = state_replica_cell(row, main_field);
    label_field(comparison, replica, &row->key, main_cell.size ? main_field : 0);
    if (table == TABLE_ENTITIES) {
        bytes_append_text(&comparison->label, "exists");
        bytes_append_text(&comparison->values[side], "true");
        bytes_append_text(&comparison->values[!side], "false");
    } else if (main_cell.size) {
        put_cell(comparison, side, replica, main_field, main_cell);
    } else {
        state_replica_put_row(replica, &comparison->values[side], row);
    }
    compare_add(comparison);
}

static int64_t field_at(const struct state_replica_row *row, size_t place) {
    return place < row->cells.count ? row->cells.items[place].field : INT64_MAX;
}

static void compare_rows(struct comparison *comparison, struct state_replica *const replicas[2],
                         const struct state_replica_row *const rows[2]) {
    size_t next[2] = {0};
    for (;;) {
        int lesser = field_at(rows[1], next[1]) < field_at(rows[0], next[0]);
        int64_t field = field_at(rows[lesser], next[lesser]);
        if (field == INT64_MAX)
            return;
        struct span cells[2];
        for (int side = 0; side < 2; side++) {
            cells[side] = state_replica_cell(rows[side], field);
            next[side] += cells[side].size != 0;
        }
        if (span_equal(cells[0], cells[1]))
            continue;
        /* If one side's release lacks the field, that side shows the other release's default. */
        label_field(comparison, replicas[lesser], &rows[lesser]->key, field);
        for (int side = 0; side < 2; side++)
            put_cell(comparison, side, replicas[cells[side].size ? side : lesser], field,
                     cells[side]);
        compare_add(comparison);
    }
}

void compare_table(struct comparison *comparison, struct state_replica *const replicas[2],
                   int64_t table) {
    struct pool *pool = &comparison->divergence->pool;
    struct state_replica_rows lists[2] = {state_replica_list(replicas[0], table, pool),
                                          state_replica_list(replicas[1], table, pool)};
    const struct state_replica_row past_end = {
        .key.table = STATE_REPLICA_TABLE_LIMIT}; /* empty, and last in order */
    for (size_t next[2] = {0}; next[0] < lists[0].count || next[1] < lists[1].count;) {
        const struct state_replica_row *rows[2];
        for (int side = 0; side < 2; side++)
            rows[side] = next[side] < lists[side].count ? lists[side].items[next[side]] : &past_end;
        int order = state_replica_compare_keys(&rows[0]->key, &rows[1]->key);
        next[0] += order <= 0;
        next[1] += order >= 0;
        if (order)
            rows[order < 0] = &past_end;
        /* The session's row is there from the start, whether or not a record has said so. */
        if (order && table != TABLE_SESSION)
            add_lone_row(comparison, replicas[order > 0], rows[order > 0], order > 0);
        else
            compare_rows(comparison, replicas, rows);
    }
}

static void compare_values(struct comparison *comparison, const struct type *type, const char *a,
                           const char *b) {
    struct bytes *label = &comparison->label;
    size_t label_size = label->size;
    if (type->form == FORM_STRUCT) {
        for (const struct member *member = type->members;
             member < type->members + type->count && member->key < FIRST_NOTE_KEY; member++) {
            bytes_printf(label, ".%s", member->name);
            compare_values(comparison, member->type, a + member->offset, b + member->offset);
            label->size = label_size;
        }
    } else if (type->form == FORM_LIST && type->item->form == FORM_STRUCT &&
               type_list(a).count == type_list(b).count) {
        for (size_t i = 0; i < type_list(a).count; i++) {
            size_t offset = i * type->item->size;
            bytes_printf(label, "[%zu]", i);
            compare_values(comparison, type->item, (const char *)type_list(a).items + offset,
                           (const char *)type_list(b).items + offset);
            label->size = label_size;
        }
    } else {
        put_side(comparison, 0, type, a);
        put_side(comparison, 1, type, b);
        if (!span_equal(bytes_span(&comparison->values[0]), bytes_span(&comparison->values[1])))
            compare_add(comparison);
        comparison->values[0].size = comparison->values[1].size = 0;
    }
}

/* Returns the record's first member that has either name, or NULL. */
static const void *member_named(const struct type *type, const void *value, const char *first,
                                const char *second) {
    for (const struct member *member = type->members; member < type->members + type->count;
         member++)
        if (text_equal(member->name, first) || text_equal(member->name, second))
            return (const char *)value + member->offset;
    return NULL;
}

struct compared_record {
    const struct type *type;
    const void *value; /* NULL if the record is missing */
    const char *entity;
    int64_t number; /* -1 if it has none */
};

static struct compared_record decode(struct comparison *comparison, const struct record *record) {
    if (!record)
        return (struct compared_record){0};
    struct error error;
    const struct type *type = record_kinds[record->kind].type;
    void *value = arena_alloc(&comparison->arena, 1, type->size);
    if (record_get(record, &comparison->arena, value, &error))
        pool_fail_with(&comparison->divergence->pool, &error);
    const char *const *entity = member_named(type, value, "actor", "listener");
    entity = entity ? entity : member_named(type, value, "entity", NULL);
    const int64_t *number = member_named(type, value, "id", "op");
    return (struct compared_record){type, value, entity ? *entity : NULL, number ? *number : -1};
}

/* Returns whether two records are versions of one thing, and so worth comparing member by member.
 */
static bool are_alike(const struct compared_record *a, const struct compared_record *b) {
    if (a->type != b->type || !text_equal(a->entity, b->entity))
        return false;
    if (a->type == &type_op)
        return ((const struct op *)a->value)->kind == ((const struct op *)b->value)->kind;
    return a->type != &type_cue ||
           ((const struct cue *)a->value)->kind == ((const struct cue *)b->value)->kind;
}

void compare_records(struct comparison *comparison, const struct record *const records[2],
                     int64_t place) {
    if (records[0] && records[1] && record_equal(records[0], records[1]))
        return;
    arena_reset(&comparison->arena);
    struct compared_record sides[2];
    for (int side = 0; side < 2; side++)
        sides[side] = decode(comparison, records[side]);
    int first = !records[0];
    int64_t number = sides[first].number >= 0 ? sides[first].number : place;
    comparison->entity = sides[first].entity;
    comparison->label.size = 0;
    bytes_append_text(&comparison->label, record_kinds[records[first]->kind].name);
    if (number >= 0)
        bytes_printf(&comparison->label, "[%" PRId64 "]", number);
    if (records[0] && records[1] && are_alike(&sides[0], &sides[1])) {
        compare_values(comparison, sides[0].type, sides[0].value, sides[1].value);
        return;
    }
    for (int side = 0; side < 2; side++)
        if (records[side])
            json_put_from(&comparison->values[side], sides[side].type, sides[side].value, 0);
    compare_add(comparison);
}

const struct record *compare_take(struct span *rest, enum record_kind kind, struct record *record) {
    while (!record_take(rest, record))
        if (record->kind == kind)
            return record;
    return NULL;
}

void compare_kind(struct comparison *comparison, const struct span records[2],
                  enum record_kind kind) {
    struct span rest[2] = {records[0], records[1]};
    struct record taken[2];
    const struct record *next[2] = {compare_take(&rest[0], kind, &taken[0]),
                                    compare_take(&rest[1], kind, &taken[1])};
    for (int64_t place = 0; next[0] || next[1]; place++) {
        const struct record *pair[2] = {next[0], next[1]};
        if (kind == RECORD_OP && next[0] && next[1]) {
            arena_reset(&comparison->arena);
            int64_t recorded_id = decode(comparison, next[0]).number;
            int64_t replayed_id = decode(comparison, next[1]).number;
            if (recorded_id != replayed_id)
                pair[recorded_id < replayed_id] = NULL;
        }
        compare_records(comparison, pair, place);
        for (int side = 0; side < 2; side++)
            if (pair[side])
                next[side] = compare_take(&rest[side], kind, &taken[side]);
    }
}
