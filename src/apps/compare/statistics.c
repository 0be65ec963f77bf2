/* Exact tests, and distances in standard errors. */
#include "apps/compare/statistics.h"

#include "base/fixed.h"
#include "base/map.h"
#include "base/sort.h"

#include <math.h>

struct differences statistics_pair(struct pool *pool, const struct observations nights[NIGHTS]) {
    struct differences pairs = {pool_alloc(pool, nights[AFTER].count + 1, sizeof(double)), 0};
    struct map before = {0};
    for (size_t i = 0; i < nights[BEFORE].count; i++)
        if (nights[BEFORE].items[i].pair >= 0)
            map_put(pool, &before, (uint64_t)nights[BEFORE].items[i].pair,
                    &nights[BEFORE].items[i]);
    for (size_t i = 0; i < nights[AFTER].count; i++) {
        const struct observation *after = &nights[AFTER].items[i];
        const struct observation *twin = map_get(&before, (uint64_t)after->pair);
        if (twin)
            pairs.items[pairs.count++] = after->value - twin->value;
    }
    map_release(pool, &before);
    return pairs;
}

static double log_choose(int64_t n, int64_t k) {
    return lgamma((double)n + 1) - lgamma((double)k + 1) - lgamma((double)(n - k) + 1);
}

double statistics_fisher(int64_t total, int64_t marked, int64_t drawn, int64_t hits) {
    double all = log_choose(total, drawn);
    double sum = 0;
    for (int64_t k = fixed_max(hits, drawn + marked - total); k <= fixed_min(marked, drawn); k++)
        sum += exp(log_choose(marked, k) + log_choose(total - marked, drawn - k) - all);
    return fmin(sum, 1);
}

double statistics_sign(int64_t tosses, int64_t heads) {
    double sum = 0;
    for (int64_t k = heads; k <= tosses; k++)
        sum += exp(log_choose(tosses, k) - (double)tosses * log(2));
    return fmin(sum, 1);
}

struct ranked_value {
    double value;
    bool is_of_higher;
};

static int highest_first(const void *left, const void *right) {
    double a = ((const struct ranked_value *)left)->value;
    double b = ((const struct ranked_value *)right)->value;
    return (a < b) - (a > b);
}

/* Returns the number of values above the cut that is nearest to `wanted` and parts no equal values,
 * or 0 if all the values are equal. */
static size_t nearest_cut(const struct ranked_value *ranked, size_t count, size_t wanted) {
    for (size_t away = 0; away < count; away++) {
        const size_t cuts[] = {wanted + away, wanted - away};
        for (size_t i = 0; i < COUNT_OF(cuts); i++)
            if (cuts[i] && cuts[i] < count && ranked[cuts[i] - 1].value > ranked[cuts[i]].value)
                return cuts[i];
    }
    return 0;
}

/* The cuts depend on the pooled values alone, and not on which night has which. So Bonferroni's
 * correction for their number keeps the test exact. */
static double test_cuts(const struct ranked_value *ranked, size_t count, size_t higher_count) {
    const size_t wanted[] = {higher_count, count / 2, count / 5, count - count / 5, count / 20};
    size_t cuts[COUNT_OF(wanted)];
    double least = 1;
    int tests = 0;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        cuts[i] = nearest_cut(ranked, count, wanted[i]);
        bool is_new = cuts[i] > 0;
        for (size_t j = 0; j < i; j++)
            is_new &= cuts[j] != cuts[i];
        if (!is_new)
            continue;
        int64_t hits = 0;
        for (size_t j = 0; j < cuts[i]; j++)
            hits += ranked[j].is_of_higher;
        least = fmin(least, statistics_fisher((int64_t)count, (int64_t)higher_count,
                                              (int64_t)cuts[i], hits));
        tests++;
    }
    return tests ? least * tests : 1;
}

static double test_signs(struct differences pairs, enum night_side higher) {
    int64_t rises = 0;
    int64_t falls = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        rises += pairs.items[i] > 0;
        falls += pairs.items[i] < 0;
    }
    return statistics_sign(rises + falls, higher == AFTER ? rises : falls);
}

double statistics_exact(struct pool *pool, const struct observations nights[NIGHTS],
                        struct differences pairs, enum night_side higher) {
    size_t count = 0;
    struct ranked_value *ranked =
        pool_alloc(pool, nights[BEFORE].count + nights[AFTER].count + 1, sizeof *ranked);
    for (enum night_side side = BEFORE; side < NIGHTS; side++)
        for (size_t i = 0; i < nights[side].count; i++)
            ranked[count++] = (struct ranked_value){nights[side].items[i].value, side == higher};
    sort_items(ranked, count, sizeof *ranked, highest_first);
    double p = test_cuts(ranked, count, nights[higher].count);
    pool_free(pool, ranked);
    if (pairs.count)
        p = 2 * fmin(p, test_signs(pairs, higher));
    return fmin(2 * p, 1);
}

struct moments {
    double count, mean, squares, noise;
};

/* Welford's method. */
static void moments_add(struct moments *moments, double value) {
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

static struct moments moments_of(struct observations night) {
    struct moments moments = {0};
    for (size_t i = 0; i < night.count; i++) {
        moments_add(&moments, night.items[i].value);
        moments.noise += night.items[i].noise;
    }
    return moments;
}

static double variance_of_mean(struct moments moments) {
    return moments.count > 1 ? moments.squares / (moments.count - 1) / moments.count : 0;
}

double statistics_distance(const struct observations nights[NIGHTS], double least_error) {
    struct moments a = moments_of(nights[BEFORE]);
    struct moments b = moments_of(nights[AFTER]);
    double total = a.count + b.count;
    double weight = 1 / a.count + 1 / b.count;
    double welch = variance_of_mean(a) + variance_of_mean(b);
    double pooled = total > 2 ? (a.squares + b.squares) / (total - 2) * weight : 0;
    double noise = a.noise / (a.count * a.count) + b.noise / (b.count * b.count);
    return fabs(b.mean - a.mean) / fmax(sqrt(fmax(fmax(welch, pooled), noise)), least_error);
}

double statistics_paired_distance(struct differences pairs, double least_error) {
    struct moments moments = {0};
    for (size_t i = 0; i < pairs.count; i++)
        moments_add(&moments, pairs.items[i]);
    return fabs(moments.mean) / fmax(sqrt(variance_of_mean(moments)), least_error);
}

/* The two tails of t beyond x hold at most (1 + x^2 / freedom) ^ (-freedom / 2). */
double statistics_critical(double chance, double freedom) {
    return sqrt(freedom * expm1(-2 * log(chance) / freedom));
}
