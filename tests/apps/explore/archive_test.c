/* The limits of a search's archive, and what it picks. */
#include "apps/explore/archive.h"

#include "support/test.h"

enum { CLOCK = 1, PUZZLE = 2 };

static void offer(struct archive *archive, uint64_t family, uint64_t value, int64_t cost) {
    uint64_t key = hash_number(family, value);
    struct history history = {
        .seed = key, .ticks = cost, .commands = 1, .cost = cost, .inputs = ""};
    struct cell *cell = archive_cell(archive, &history, (struct span){0});
    archive_offer(archive, &(struct clue){SORT_VARIABLE, family, {key, key, key}}, cell);
    archive_settle(archive, cell);
}

static void in_pool(void (*work)(void *archive)) {
    struct pool pool = {0};
    struct archive archive = {.pool = &pool};
    struct error error;
    REQUIRE_OK(pool_run(&pool, work, &archive, &error), error);
    pool_release(&pool);
}

static void fill_with_a_clock(void *context) {
    struct archive *archive = context;
    size_t early_bytes = 0;
    for (uint64_t value = 0; value < 100000; value++) {
        offer(archive, CLOCK, value, 100);
        if (value == 10000)
            early_bytes = archive->pool->live_bytes;
    }
    ck_assert_uint_eq(archive->pool->live_bytes, early_bytes);
}

TEST(endless_values_take_no_more_memory) {
    in_pool(fill_with_a_clock);
}

static void pick_beside_a_clock(void *context) {
    struct archive *archive = context;
    struct random random = random_stream(1, "archive", "test");
    int puzzle_picks = 0;
    offer(archive, PUZZLE, 1, 100);
    for (uint64_t value = 0; value < 1000; value++)
        offer(archive, CLOCK, value, 100);
    for (int i = 0; i < 100; i++) {
        struct feature *feature = archive_pick(archive, &random);
        puzzle_picks += feature && feature->family->key == PUZZLE;
        if (feature)
            archive_visit(archive, feature, 1, 0);
    }
    ck_assert_int_gt(puzzle_picks, 50);
}

TEST(a_thousand_values_of_a_clock_do_not_drown_one_of_a_puzzle) {
    in_pool(pick_beside_a_clock);
}

static void offer_dearer_and_cheaper(void *context) {
    struct archive *archive = context;
    offer(archive, PUZZLE, 1, 500);
    offer(archive, PUZZLE, 1, 200);
    offer(archive, PUZZLE, 1, 300);
    const struct feature *feature = map_get(&archive->features, hash_number(PUZZLE, 1));
    ck_assert_int_eq(feature->cell->history.cost, 200);
    ck_assert_uint_eq(archive->cells_by_id.count, 1);
}

TEST(a_feature_keeps_only_its_cheapest_history) {
    in_pool(offer_dearer_and_cheaper);
}
