/* Moving inputs to earlier and rounder times, and shortening stalls.
 *
 * Each input in turn goes to the earliest tenth of a second that works. It takes the later inputs
 * with it if it can, which keeps the gaps that a race depends on. Then it moves on to a whole or a
 * half second, if that adds little to the gap before it. */
#include "apps/shrink/passes.h"
#include "base/sort.h"

enum {
    TENTH_US = SECOND_US / 10,
    MOST_TIMES = 512,
    SECONDS_SCANNED = 24,
    SECTIONS = 8,
    LARGEST_GROUP = 4,   /* besides that of all the later inputs */
    TRIALS_AN_INPUT = 8, /* roughly, for each group */
    ROUNDING_SHARE = 4,  /* rounding may lengthen a gap by a quarter */
};

/* A time to lower: that of a group's first input, or a stall's length. */
struct lowering {
    size_t from, to; /* the group */
    bool is_length;
    int64_t times_us[MOST_TIMES];
    size_t count;
};

static int64_t time_of(const struct search *search, const struct lowering *lowering) {
    const struct trial_input *input = &search->best.items[lowering->from];
    return lowering->is_length ? input->stall_us : input->at_us;
}

static bool make_lowered(const struct search *search, const void *context, size_t index,
                         struct draft *draft) {
    const struct lowering *lowering = context;
    struct trial_input *first = &draft->items[lowering->from];
    int64_t time_us = lowering->times_us[index];
    if (lowering->is_length) {
        first->stall_us = time_us;
        return true;
    }
    int64_t tick = tick_at_or_after(time_us, search->tick_rate);
    draft_shift(search, draft, lowering->from, lowering->to, tick - search_tick_of(search, first));
    first->at_us = search_time_of(search, tick);
    return first->at_us != search->best.items[lowering->from].at_us;
}

static int64_t round_up(int64_t time_us, int64_t unit_us) {
    return fixed_div_ceil(time_us, unit_us) * unit_us;
}

static void offer(const struct search *search, struct lowering *lowering, int64_t time_us) {
    if (time_us < time_of(search, lowering) && lowering->count < MOST_TIMES)
        lowering->times_us[lowering->count++] = time_us;
}

/* Tries the times that were offered, earliest first. Raises `*low_us` to the latest that failed. */
static void try_offered(struct search *search, struct lowering *lowering, int64_t *low_us) {
    size_t failed = lowering->count;
    sort_items(lowering->times_us, lowering->count, sizeof(int64_t), sort_by_number);
    search_range(search, make_lowered, lowering, 0, &failed);
    if (failed)
        *low_us = fixed_max(*low_us, lowering->times_us[failed - 1]);
    lowering->count = 0;
}

/* Whether a time works need not be monotonic, as with a guard on patrol. So this first scans from
 * `low_us`, in steps that grow, and then narrows down the step before the first time that works. */
static void lower(struct search *search, struct lowering *lowering, int64_t low_us) {
    int64_t high_us = time_of(search, lowering);
    offer(search, lowering, low_us);
    offer(search, lowering, round_up(low_us + 1, TENTH_US));
    for (int64_t step_us = SECOND_US, time_us = low_us; time_us < high_us;) {
        time_us = round_up(time_us + 1, step_us);
        offer(search, lowering, time_us);
        step_us *= time_us - low_us >= SECONDS_SCANNED * step_us / 2 ? 2 : 1;
    }
    try_offered(search, lowering, &low_us);
    while (search_goes_on(search)) {
        int64_t first_us = round_up(low_us + 1, TENTH_US);
        int64_t span_us = time_of(search, lowering) - first_us;
        if (span_us <= 0)
            return;
        int64_t step_us = round_up(span_us / SECTIONS + 1, TENTH_US);
        for (int64_t i = 1; i <= SECTIONS; i++)
            offer(search, lowering, first_us - TENTH_US + i * step_us);
        try_offered(search, lowering, &low_us);
    }
}

/* Looks for a narrow opening that comes round again: at each tenth of a second, and then at each
 * time with the same fraction of a second. */
static void comb(struct search *search, struct lowering *lowering, int64_t low_us) {
    int64_t count = fixed_min((int64_t)search_allowance(search, 0) / 8, MOST_TIMES / 2);
    int64_t in_step_us = low_us + (time_of(search, lowering) - low_us) % SECOND_US;
    for (int64_t i = 0; i < count; i++) {
        offer(search, lowering, round_up(low_us, TENTH_US) + i * TENTH_US);
        if (in_step_us % TENTH_US || i * SECOND_US >= count * TENTH_US)
            offer(search, lowering, in_step_us + i * SECOND_US);
    }
    try_offered(search, lowering, &low_us);
}

static int64_t floor_of(const struct search *search, size_t input) {
    return input ? search->best.items[input - 1].at_us : search_time_of(search, search->first_tick);
}

static void round_time(struct search *search, size_t input) {
    static const int64_t units_us[] = {SECOND_US, SECOND_US / 2, TENTH_US, TENTH_US / 10};
    struct lowering lowering = {.from = input, .to = search->best.count};
    int64_t at_us = search->best.items[input].at_us;
    int64_t gap_us = at_us - floor_of(search, input);
    for (size_t i = 0; (gap_us || !input) && i < COUNT_OF(units_us) && at_us % units_us[i]; i++) {
        int64_t rounded_us = round_up(at_us, units_us[i]);
        if (rounded_us - at_us <= fixed_max(gap_us / ROUNDING_SHARE, TENTH_US - 1))
            lowering.times_us[lowering.count++] = rounded_us;
    }
    /* Alone, it must not pass the next input. */
    if (search_first(search, make_lowered, &lowering, lowering.count) ||
        input + 1 == search->best.count || !lowering.count ||
        lowering.times_us[0] > search->best.items[input + 1].at_us)
        return;
    lowering.to = input + 1;
    search_first(search, make_lowered, &lowering, lowering.count);
}

static void move_earlier(struct search *search, size_t input, size_t largest_group) {
    size_t count = search->best.count;
    struct lowering lowering = {.from = input, .to = count};
    lower(search, &lowering, floor_of(search, input));
    if (!input)
        comb(search, &lowering, floor_of(search, input));
    for (size_t size = 1; size <= largest_group && input + size < count; size++) {
        lowering.to = input + size;
        lower(search, &lowering, floor_of(search, input));
    }
    round_time(search, input);
}

/* An input that must come late need not hold back those after it. */
static bool make_first(const struct search *search, const void *context, size_t index,
                       struct draft *draft) {
    int64_t start_us = search_time_of(
        search, tick_at_or_after(round_up(floor_of(search, 0), TENTH_US), search->tick_rate));
    (void)context;
    draft->items[index].at_us = start_us;
    return index && search->best.items[index - 1].at_us > start_us;
}

static void shorten(struct search *search, size_t input) {
    static const int64_t brief_us[] = {1000, 10000, 20000, 50000};
    struct lowering lowering = {.from = input, .is_length = true};
    lower(search, &lowering, TENTH_US);
    for (size_t i = 0; time_of(search, &lowering) <= TENTH_US && i < COUNT_OF(brief_us); i++)
        offer(search, &lowering, brief_us[i]);
    try_offered(search, &lowering, &(int64_t){0});
}

/* A stall of the simulation is the default kind. */
static bool make_plain_stall(const struct search *search, const void *context, size_t index,
                             struct draft *draft) {
    (void)context;
    draft->items[index].stalls_renderer = false;
    return search->best.items[index].stalls_renderer;
}

void hasten_all(struct search *search) {
    struct lowering lowering = {.to = search->best.count};
    offer(search, &lowering, floor_of(search, 0));
    try_offered(search, &lowering, &(int64_t){0});
}

void simplify_times(struct search *search) {
    size_t count = search->best.count;
    size_t groups = search_allowance(search, 0) / (count * TRIALS_AN_INPUT + 1);
    groups = (size_t)fixed_clamp((int64_t)groups, 1, LARGEST_GROUP);
    for (size_t from = 0, to = count; search_range(search, make_plain_stall, NULL, from, &to);
         to = count)
        from = to + 1;
    for (size_t i = 0; i < count; i++)
        if (!search->best.items[i].command)
            shorten(search, i);
    for (size_t i = 0; i < count && search_goes_on(search); i++)
        move_earlier(search, i, groups);
    for (size_t from = 0, to = count; search_range(search, make_first, NULL, from, &to); to = count)
        from = to + 1;
}
