/* The tests behind `troupe compare`, against published values and against counting every case. */
#include "apps/compare/statistics.h"

#include "base/random.h"
#include "support/test.h"

#include <math.h>

enum { MOST_VALUES = 14 };

/* Fisher's lady picks the four cups of eight that had the milk first. */
TEST(the_tails_are_those_worked_out_by_hand) {
    ck_assert_double_eq_tol(statistics_fisher(8, 4, 4, 4), 1.0 / 70, 1e-12);
    ck_assert_double_eq_tol(statistics_fisher(8, 4, 4, 3), 17.0 / 70, 1e-12);
    ck_assert_double_eq_tol(statistics_fisher(10, 8, 5, 0), 1, 1e-12);
    ck_assert_double_eq_tol(statistics_fisher(1000, 1, 10, 1), 0.01, 1e-9);
    ck_assert_double_eq_tol(statistics_sign(10, 9), 11.0 / 1024, 1e-12);
    ck_assert_double_eq_tol(statistics_sign(2001, 1001), 0.5, 1e-9);
    ck_assert_double_eq_tol(statistics_sign(0, 0), 1, 1e-12);
}

/* The means are 2 and 8. Welch's variance is 1/3 + 4/3, and so is the pooled one. */
TEST(a_distance_uses_the_largest_error) {
    struct observation a[] = {{.value = 1}, {.value = 2}, {.value = 3}};
    struct observation b[] = {{.value = 6}, {.value = 8}, {.value = 10}};
    struct observations nights[NIGHTS] = {{a, 3}, {b, 3}};
    ck_assert_double_eq_tol(statistics_distance(nights, 0.1), 6 / sqrt(5.0 / 3), 1e-12);
    ck_assert_double_eq_tol(statistics_distance(nights, 3), 2, 1e-12);
    a[0].noise = 36;
    ck_assert_double_eq_tol(statistics_distance(nights, 0.1), 3, 1e-12);
}

/* The tables give 31.599, 4.587 and 3.291 for a chance of 0.001. */
TEST(the_critical_distance_errs_on_the_safe_side) {
    static const double tables[][3] = {{2, 31.599, 1.5}, {10, 4.587, 1.3}, {1e6, 3.291, 1.2}};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        double ratio = statistics_critical(0.001, tables[i][0]) / tables[i][1];
        REQUIRE(ratio >= 1 && ratio <= tables[i][2], "%g times the table", ratio);
    }
}

struct dealing {
    struct pool pool;
    double values[MOST_VALUES];
    bool is_paired;
    int after_count;
    int deals, alarms[3];
};

static const double levels[] = {0.2, 0.05, 0.01};

/* Bit i of `mask` puts value i in the later night. Values 2k and 2k + 1 may be a pair. */
static void deal(struct dealing *dealing, unsigned mask) {
    struct observation items[NIGHTS][MOST_VALUES];
    struct observations nights[NIGHTS] = {{items[BEFORE], 0}, {items[AFTER], 0}};
    for (unsigned i = 0; i < MOST_VALUES; i++) {
        struct observations *night = &nights[mask >> i & 1];
        night->items[night->count++] = (struct observation){
            .pair = dealing->is_paired ? (int64_t)(i / 2) : -1, .value = dealing->values[i]};
    }
    struct differences pairs = statistics_pair(&dealing->pool, nights);
    double p = fmin(statistics_exact(&dealing->pool, nights, pairs, BEFORE),
                    statistics_exact(&dealing->pool, nights, pairs, AFTER));
    pool_free(&dealing->pool, pairs.items);
    dealing->deals++;
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        dealing->alarms[i] += p <= levels[i];
}

static void deal_every_way(void *context) {
    struct dealing *dealing = context;
    for (unsigned mask = 0; mask < 1U << MOST_VALUES; mask++) {
        bool splits_pairs = ((mask ^ mask >> 1) & 0x1555) == 0x1555;
        if (dealing->is_paired ? splits_pairs : __builtin_popcount(mask) == dealing->after_count)
            deal(dealing, mask);
    }
}

/* Between like nights, every way to deal the values is as likely as any other. */
TEST_EACH(a_p_value_is_no_less_than_its_true_chance, 16) {
    static const uint64_t kinds_of_value[] = {2, 3, 1000000, 1000000};
    struct random random = random_stream((uint64_t)index, "", "deal");
    struct dealing dealing = {.is_paired = index >= 12, .after_count = 1 + index / 4 * 3};
    struct error error;
    for (size_t i = 0; i < MOST_VALUES; i++)
        dealing.values[i] = (double)random_below(&random, kinds_of_value[index % 4]);
    REQUIRE_OK(pool_run(&dealing.pool, deal_every_way, &dealing, &error), error);
    pool_release(&dealing.pool);
    for (size_t i = 0; i < COUNT_OF(levels); i++)
        REQUIRE(dealing.alarms[i] <= levels[i] * dealing.deals, "%d of %d at %g", dealing.alarms[i],
                dealing.deals, levels[i]);
    if (index % 4 >= 2 && index >= 4)
        ck_assert_int_gt(dealing.alarms[0], 0);
}
