/* The journal's hash, and its guard against writes that go round it. */
#include "sim/state/journal.h"
#include "support/test.h"

static struct row *add(struct journal *journal, const char *name) {
    return journal_add(journal, (struct row_key){.table = TABLE_ENTITIES, .entity = name});
}

static void write_plainly(void *journal) {
    journal_set_int(journal, add(journal, "ann"), FIELD_ENTITY_FACING, 90);
    journal_set_text(journal, add(journal, "bob"), FIELD_ENTITY_PARENT, "ann");
    journal_flush(journal);
    journal_verify(journal);
}

static void write_the_long_way(void *journal) {
    struct row *bob = add(journal, "bob");
    struct row *gone = add(journal, "cy");
    struct row *ann = add(journal, "ann");
    journal_set_int(journal, gone, FIELD_ENTITY_DRAWS, 4);
    journal_set_bool(journal, bob, FIELD_ENTITY_HELD, true);
    journal_set_int(journal, ann, FIELD_ENTITY_FACING, 45);
    journal_flush(journal);
    journal_set_text(journal, bob, FIELD_ENTITY_PARENT, "ann");
    journal_set_bool(journal, bob, FIELD_ENTITY_HELD, false);
    journal_set_int(journal, ann, FIELD_ENTITY_DRAWS, 0);
    journal_set_int(journal, ann, FIELD_ENTITY_FACING, 90);
    journal_remove(journal, gone);
    journal_flush(journal);
    journal_verify(journal);
}

static void write_swapped(void *journal) {
    journal_set_int(journal, add(journal, "bob"), FIELD_ENTITY_FACING, 90);
    journal_set_text(journal, add(journal, "ann"), FIELD_ENTITY_PARENT, "ann");
    journal_flush(journal);
}

static void write_round_it(void *journal) {
    struct row *ann = add(journal, "ann");
    journal_flush(journal);
    ((struct entity_fields *)ann->fields)->facing = 90;
    journal_verify(journal);
}

/* 0 if the writing fails. */
static uint64_t hash_after(void (*write)(void *journal), struct error *error) {
    struct pool pool = {0};
    struct bytes out = {0};
    struct journal journal = {.pool = &pool, .out = &out};
    uint64_t hash = pool_run(&pool, write, &journal, error) ? 0 : journal.hash;
    journal_release(&journal);
    bytes_release(&out);
    pool_release(&pool);
    return hash;
}

TEST(the_hash_depends_on_values_and_not_on_order_history_or_defaults) {
    struct error error;
    uint64_t hash = hash_after(write_plainly, &error);
    ck_assert_uint_ne(hash, 0);
    ck_assert_uint_eq(hash_after(write_the_long_way, &error), hash);
    ck_assert_uint_ne(hash_after(write_swapped, &error), hash);
}

TEST(a_write_that_goes_round_it_is_named) {
    struct error error = {0};
    ck_assert_uint_eq(hash_after(write_round_it, &error), 0);
    REQUIRE_CONTAINS(error.message, "entities.facing of ann");
}
