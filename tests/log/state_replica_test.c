/* The state rebuilt from records. */
#include "base/random.h"
#include "log/sample.h"
#include "log/state_replica.h"
#include "support/test.h"

static void apply(struct state_replica *replica, struct bytes *records,
                  const struct state_replica_watcher *watcher) {
    struct error error;
    struct span rest = bytes_span(records);
    for (struct record record; !record_take(&rest, &record);)
        REQUIRE_OK(state_replica_apply(replica, &record, watcher, &error), error);
    records->size = 0;
}

struct table_listing {
    const struct state_replica *replica;
    int64_t table;
    struct pool pool;
    struct state_replica_rows rows;
};

static void list_table(void *context) {
    struct table_listing *listing = context;
    listing->rows = state_replica_list(listing->replica, listing->table, &listing->pool);
}

/* Returns a table's rows, which last until the next call. */
static struct state_replica_rows list(const struct state_replica *replica, int64_t table) {
    static struct table_listing listing;
    struct error error;
    pool_release(&listing.pool);
    listing = (struct table_listing){.replica = replica, .table = table};
    REQUIRE_OK(pool_run(&listing.pool, list_table, &listing, &error), error);
    return listing.rows;
}

static int64_t number_in(const struct state_replica_row *row, enum field_id field) {
    struct span cell = state_replica_cell(row, field);
    struct error error;
    int64_t number = 0;
    if (cell.size)
        REQUIRE_OK(codec_get(cell, &type_int, NULL, &number, &error), error);
    return number;
}

enum { NAMES = 3, IDS = 4, VALUES = 3 };
static const char *const names[NAMES] = {"ann", "bob", "cat"};

struct model_row {
    bool exists;
    int64_t next, step;
};

static void require_matches(struct state_replica *replica, struct model_row model[NAMES][IDS]) {
    size_t seen = 0;
    struct state_replica_rows rows = list(replica, TABLE_WAITS);
    for (int i = 0; i < NAMES * IDS; i++) {
        const struct model_row *expected = &model[i / IDS][i % IDS];
        struct state_replica_key key = {
            .table = TABLE_WAITS, .entity = names[i / IDS], .id = i % IDS};
        if (!expected->exists)
            continue;
        REQUIRE(seen < rows.count, "row %d is missing", i);
        const struct state_replica_row *row = rows.items[seen++];
        REQUIRE(!state_replica_compare_keys(&row->key, &key), "row %d is out of order", i);
        REQUIRE(number_in(row, FIELD_WAIT_NEXT) == expected->next &&
                    number_in(row, FIELD_WAIT_STEP) == expected->step,
                "row %d", i);
        REQUIRE(row->cells.count == (size_t)(!!expected->next + !!expected->step),
                "a default is kept");
    }
    REQUIRE(seen == rows.count, "too many rows");
}

TEST_EACH(random_changes_match_a_plain_array, 4) {
    struct random random = {.key = (uint64_t)index};
    struct model_row model[NAMES][IDS] = {0};
    struct state_replica *replica = NULL;
    struct error error;
    struct bytes records = {0};
    REQUIRE_OK(state_replica_create(NULL, &replica, &error), error);
    for (int i = 0; i < 2000; i++) {
        uint64_t name = random_below(&random, NAMES);
        int64_t id = random_between(&random, 0, IDS - 1);
        int64_t value = random_between(&random, 0, VALUES - 1);
        uint64_t action = random_below(&random, 100);
        struct model_row *row = &model[name][id];
        struct change change = {
            .table = TABLE_WAITS, .entity = names[name], .id = id, .gone = action >= 80};
        if (action == 0) {
            record_put(&records, RECORD_KEYFRAME, &(struct keyframe){0});
            memset(model, 0, sizeof model);
        }
        sample_put_cell(&records, action ? RECORD_CHANGE : RECORD_SAVED, change,
                        action % 2 ? FIELD_WAIT_NEXT : FIELD_WAIT_STEP,
                        action < 70 ? &type_int : NULL, &value);
        row->exists = true;
        if (action < 70)
            *(action % 2 ? &row->next : &row->step) = value;
        if (change.gone)
            *row = (struct model_row){0};
        apply(replica, &records, NULL);
        require_matches(replica, model);
    }
    state_replica_destroy(replica);
    bytes_release(&records);
}

static void describe(void *history, const struct state_replica_change *change) {
    bytes_printf(history, "%s %s %s>%s by %d\n", change->entity, change->field, change->before,
                 change->after, (int)change->op);
}

TEST(a_watcher_hears_each_field_that_changes) {
    struct state_replica *replica = NULL;
    struct error error;
    struct bytes records = {0};
    struct bytes history = {0};
    struct change ann = {.entity = "ann", .op = 4};
    REQUIRE_OK(state_replica_create(NULL, &replica, &error), error);
    sample_put_cell(&records, RECORD_CHANGE, ann, 0, NULL, NULL);
    for (int i = 0; i < 2; i++)
        sample_put_cell(&records, RECORD_CHANGE, ann, FIELD_ENTITY_AT, &type_point,
                        &(struct point){1500, 0, -2});
    sample_put_cell(&records, RECORD_CHANGE,
                    (struct change){.table = TABLE_VARS, .entity = "ann", .name = "mood"},
                    FIELD_VAR_VALUE, &type_value, &(struct value){.kind = VALUE_NUMBER});
    sample_put_cell(&records, RECORD_CHANGE,
                    (struct change){.table = TABLE_WAITS, .entity = "ann", .id = 7},
                    FIELD_WAIT_NEXT, &type_int, &(int64_t){2});
    ann.gone = true;
    sample_put_cell(&records, RECORD_CHANGE, ann, 0, NULL, NULL);
    apply(replica, &records,
          &(struct state_replica_watcher){.tell = describe, .context = &history});
    ck_assert_str_eq(bytes_text(&history), "ann exists false>true by 4\n"
                                           "ann at [0,0,0]>[1.5,0,-0.002] by 4\n"
                                           "ann vars.mood null>0 by 0\n"
                                           "ann wait[7.0].next null>2 by 0\n"
                                           "ann exists true>false by 4\n"
                                           "ann at [1.5,0,-0.002]>null by 4\n");
    state_replica_destroy(replica);
    bytes_release(&records);
    bytes_release(&history);
}

TEST(an_ignored_table_stays_empty) {
    struct state_replica *replica = NULL;
    struct error error;
    struct bytes records = {0};
    REQUIRE_OK(state_replica_create(NULL, &replica, &error), error);
    state_replica_ignore(replica, TABLE_ENTITIES);
    state_replica_ignore(replica, TABLE_WAITS);
    for (int table = 0; table < TABLE_COUNT; table++) {
        sample_put_cell(&records, RECORD_CHANGE, (struct change){.table = table, .entity = "ann"},
                        0, NULL, NULL);
        apply(replica, &records, NULL);
        struct state_replica_rows rows = list(replica, table);
        ck_assert_uint_eq(rows.count, table != TABLE_ENTITIES && table != TABLE_WAITS);
    }
    state_replica_destroy(replica);
    bytes_release(&records);
}

TEST(fields_and_tables_of_a_later_release_still_show) {
    static const struct field_record fields[] = {
        {FIELD_ENTITY_FACING, "entities", "facing", "milli"},
        {900, "entities", "height_m", "milli"},
        {901, "moons", "phase", "lunar"},
    };
    struct state_replica *replica = NULL;
    struct error error;
    struct bytes records = {0};
    struct bytes history = {0};
    struct change ann = {.entity = "ann"};
    REQUIRE_OK(
        state_replica_create(&(struct log_preamble){.fields = {fields, 3}}, &replica, &error),
        error);
    sample_put_cell(&records, RECORD_SAVED, ann, FIELD_ENTITY_FACING, &type_int, &(int64_t){90000});
    sample_put_cell(&records, RECORD_CHANGE, ann, 900, &type_int, &(int64_t){1750});
    sample_put_cell(&records, RECORD_CHANGE,
                    (struct change){.table = TABLE_COUNT, .entity = "io", .id = 3}, 901, &type_int,
                    &(int64_t){5});
    apply(replica, &records,
          &(struct state_replica_watcher){.tell = describe, .context = &history});
    ck_assert_str_eq(bytes_text(&history),
                     "ann height_m 0>1.75 by 0\nio moons[3].phase null>\"05\" by 0\n");
    struct state_replica_rows rows = list(replica, TABLE_ENTITIES);
    ck_assert_int_eq(number_in(rows.items[0], FIELD_ENTITY_FACING), 90000);

    /* This release's field, which that table lacks. */
    sample_put_cell(&records, RECORD_CHANGE, ann, FIELD_ENTITY_DRAWS, &type_int, &(int64_t){1});
    struct span rest = bytes_span(&records);
    struct record record;
    ck_assert(!record_take(&rest, &record));
    ck_assert_int_eq(state_replica_apply(replica, &record, NULL, &error), STATUS_DAMAGED);
    state_replica_destroy(replica);
    bytes_release(&records);
    bytes_release(&history);
}
