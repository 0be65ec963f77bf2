/* Replacing several inputs with one that has about the same result.
 *
 * Each of a player's steers shapes the path, so few of them can simply be removed. But a stretch of
 * them can become one straight walk to where they led. Likewise, short stalls add up to one. */
#include "apps/shrink/command_json.h"
#include "apps/shrink/effects.h"
#include "apps/shrink/passes.h"
#include "base/decimal.h"

#include <string.h>

enum merger { MERGE_AT_SPEED, MERGE_IN_TIME, MERGE_STALLS, MERGERS };

/* An actor's steers in one chunk. */
struct stretch {
    size_t first, last, count;
    int64_t top_speed;
};

static int64_t length_of(int64_t x, int64_t z) {
    return fixed_sqrt((uint64_t)(x * x) + (uint64_t)(z * z));
}

/* Finds the steers of the first actor that has several. */
static struct stretch find_stretch(const struct effect *effects, size_t from, size_t to) {
    struct stretch stretch = {0};
    for (; from < to && stretch.count < 2; from++) {
        stretch = (struct stretch){.first = from};
        for (size_t i = from; effects[from].steered && i < to; i++) {
            if (effects[i].steered != effects[from].steered)
                continue;
            stretch.last = i;
            stretch.count++;
            stretch.top_speed = fixed_max(stretch.top_speed,
                                          length_of(effects[i].velocity.x, effects[i].velocity.z));
        }
    }
    return stretch;
}

static bool set_velocity(const struct search *search, struct draft *draft, size_t index, int64_t x,
                         int64_t z) {
    const char *json = draft->items[index].command;
    const struct json_part *part =
        command_member(json, command_parts(json, draft->arena), "velocity");
    char numbers[2][DECIMAL_TEXT_SIZE];
    char velocity[sizeof numbers + 4];
    if (!part)
        return false;
    (void)snprintf(velocity, sizeof velocity, "[%s,%s]", decimal_format(x, 3, numbers[0]),
                   decimal_format(z, 3, numbers[1]));
    draft->items[index].command = command_with(json, *part, velocity, draft->arena);
    return search_allows(search, json, draft->items[index].command);
}

/* The walk takes as long as the stretch did. Or it is at the stretch's top speed, and all that
 * follows comes sooner. */
static bool merge_steers(const struct search *search, struct draft *draft, struct stretch stretch,
                         bool is_at_speed) {
    const struct effect *first = &search->effects[stretch.first];
    const struct effect *last = &search->effects[stretch.last];
    int64_t x = (int64_t)last->to.x - first->from.x;
    int64_t z = (int64_t)last->to.z - first->from.z;
    int64_t rate = search->tick_rate;
    int64_t ticks = tick_at_or_after(last->until_us, rate) -
                    search_tick_of(search, &draft->items[stretch.first]);
    int64_t needed = ticks;
    if (is_at_speed && stretch.top_speed)
        needed = fixed_max(fixed_div_ceil(length_of(x, z) * rate, stretch.top_speed), 1);
    if (ticks <= 0 || (is_at_speed && needed >= ticks) ||
        !set_velocity(search, draft, stretch.first, fixed_scale(x, rate, needed),
                      fixed_scale(z, rate, needed)))
        return false;
    int64_t start = search_tick_of(search, &draft->items[stretch.first]);
    draft->count = stretch.first + 1;
    for (size_t i = stretch.first + 1; i < search->best.count; i++) {
        if (i <= stretch.last && search->effects[i].steered == first->steered)
            continue;
        draft->items[draft->count++] = search->best.items[i];
        int64_t during = fixed_min(search_tick_of(search, &search->best.items[i]) - start, ticks);
        draft_shift(search, draft, draft->count - 1, draft->count,
                    -fixed_scale(during, ticks - needed, ticks));
    }
    return true;
}

static bool merge_stalls(const struct search *search, struct draft *draft, size_t from, size_t to) {
    struct trial_input *merged = NULL;
    draft->count = from;
    for (size_t i = from; i < search->best.count; i++) {
        struct trial_input input = search->best.items[i];
        bool merges = i < to && !input.command;
        if (merges && merged && merged->stalls_renderer == input.stalls_renderer) {
            merged->stall_us += input.stall_us;
            continue;
        }
        draft->items[draft->count++] = input;
        if (merges && !merged)
            merged = &draft->items[draft->count - 1];
    }
    return draft->count < search->best.count;
}

static bool make_merged(const struct search *search, const void *context, size_t index,
                        struct draft *draft) {
    size_t size = *(const size_t *)context;
    size_t from = index / MERGERS * size;
    size_t to = from + size < draft->count ? from + size : draft->count;
    if (index % MERGERS == MERGE_STALLS)
        return merge_stalls(search, draft, from, to);
    struct stretch stretch = find_stretch(search->effects, from, to);
    return stretch.count > 1 &&
           merge_steers(search, draft, stretch, index % MERGERS == MERGE_AT_SPEED);
}

static bool may_merge(struct trial_inputs inputs) {
    size_t count = 0;
    for (size_t i = 0; i < inputs.count; i++)
        count += !inputs.items[i].command || strstr(inputs.items[i].command, "\"steer\"");
    return count > 1;
}

void merge_chunks(struct search *search, size_t size) {
    for (size_t from = 0; may_merge(search->best);) {
        size_t to = (search->best.count + size - 1) / size * MERGERS;
        effects_trace(search);
        if (!search_range(search, make_merged, &size, from, &to))
            break;
        from = to - to % MERGERS;
    }
}
