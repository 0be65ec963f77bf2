/* The arithmetic of trends. */
#include "record/trend.h"

#include "record/value.h"

#define MILLION INT64_C(1000000)
/* A billionth a second for a microsecond is one unit of `carry`; this many make a thousandth. */
#define CARRY_ONE (MILLION * MILLION)
#define SPAN_LIMIT_US (INT64_C(1) << 52)

const struct type type_maybe_nano = {.name = "maybe_nano",
                                     .form = FORM_MAYBE_INT,
                                     .size = sizeof(struct maybe_int),
                                     .places = TREND_RATE_PLACES};

bool trend_is_set(const struct trend *trend) {
    return trend->rate.set || trend->min.set || trend->max.set || trend->levels.count ||
           trend->drops_levels;
}

int64_t trend_bound(const struct trend *trend, int64_t number) {
    return fixed_clamp(number, trend->min.set ? trend->min.value : -TREND_NUMBER_LIMIT,
                       trend->max.set ? trend->max.value : TREND_NUMBER_LIMIT);
}

/* Whole thousandths of rate * span + *carry, towards zero; the rest is left in *carry. The product
 * is taken in millions, since it can pass 64 bits. */
static int64_t change_over(int64_t rate, int64_t span_us, int64_t *carry) {
    int64_t middle = rate / MILLION * (span_us % MILLION) + rate % MILLION * (span_us / MILLION);
    int64_t rest = middle % MILLION * MILLION + rate % MILLION * (span_us % MILLION) + *carry;
    int64_t whole = rate / MILLION * (span_us / MILLION) + middle / MILLION + rest / CARRY_ONE;
    rest %= CARRY_ONE;
    int64_t borrow = (whole > 0 && rest < 0) - (whole < 0 && rest > 0);
    *carry = rest + borrow * CARRY_ONE;
    return whole - borrow;
}

struct var trend_advance(struct var var, int64_t time_us) {
    struct trend *trend = &var.trend;
    if (!trend->rate.value || var.value.kind != VALUE_NUMBER || time_us <= trend->since_us)
        return var;
    /* A recording may hold anything. */
    int64_t rate = fixed_clamp(trend->rate.value, -TREND_RATE_LIMIT, TREND_RATE_LIMIT);
    int64_t span_us = fixed_min(time_us - trend->since_us, SPAN_LIMIT_US);
    var.value.number =
        trend_bound(trend, var.value.number + change_over(rate, span_us, &trend->carry));
    if (var.value.number == trend_bound(trend, rate > 0 ? INT64_MAX : INT64_MIN))
        trend->carry = 0;
    trend->since_us = time_us;
    return var;
}

static bool has_reached(const struct var *var, int64_t level, int64_t span_us) {
    int64_t number = trend_advance(*var, var->trend.since_us + span_us).value.number;
    return var->trend.rate.value > 0 ? number >= level : number <= level;
}

int64_t trend_next_level_us(const struct var *var) {
    const struct ints levels = var->trend.levels;
    for (size_t i = 0; var->trend.rate.value && i < levels.count; i++) {
        int64_t level = levels.items[var->trend.rate.value > 0 ? i : levels.count - 1 - i];
        if (has_reached(var, level, 0))
            continue;
        if (!has_reached(var, level, SPAN_LIMIT_US))
            break;
        int64_t short_us = 0;
        for (int64_t stride = SPAN_LIMIT_US / 2; stride; stride /= 2)
            short_us += has_reached(var, level, short_us + stride) ? 0 : stride;
        return var->trend.since_us + short_us + 1;
    }
    return NEVER_US;
}

static bool same_bound(struct maybe_int a, struct maybe_int b) {
    return a.set == b.set && a.value == b.value;
}

bool trend_agree(struct var a, struct var b) {
    a = trend_advance(a, b.trend.since_us);
    b = trend_advance(b, a.trend.since_us);
    return value_equal(a.value, b.value) && a.trend.rate.value == b.trend.rate.value &&
           a.trend.carry == b.trend.carry && same_bound(a.trend.min, b.trend.min) &&
           same_bound(a.trend.max, b.trend.max);
}
