/* The changes of rework.h. Commands stay in their order, and stalls where they are. */
#include "apps/explore/rework.h"

#include <string.h>

enum { MOST_NUDGE_US = 2 * SECOND_US };

struct reworking {
    struct command *commands; /* with room for one more */
    size_t count;
    int64_t end_us;
    struct random *random;
};

static int64_t time_before(const struct reworking *work, size_t index) {
    return index ? work->commands[index - 1].at_us : 0;
}

static int64_t time_of(const struct reworking *work, size_t index) {
    return index < work->count ? work->commands[index].at_us : work->end_us;
}

/* Moves the commands from `first` on, and the end, but not past the command before. */
static void shift(struct reworking *work, size_t first, int64_t by_us) {
    by_us = fixed_max(by_us, time_before(work, first) - time_of(work, first));
    for (size_t i = first; i < work->count; i++)
        work->commands[i].at_us += by_us;
    work->end_us += by_us;
}

static void drop(struct reworking *work, size_t index) {
    if (random_below(work->random, 2))
        shift(work, index + 1, time_of(work, index) - time_of(work, index + 1));
    work->count--;
    memmove(&work->commands[index], &work->commands[index + 1],
            (work->count - index) * sizeof *work->commands);
}

static void add(struct reworking *work, size_t index) {
    int64_t at_us = random_between(work->random, time_before(work, index), time_of(work, index));
    memmove(&work->commands[index + 1], &work->commands[index],
            (work->count - index) * sizeof *work->commands);
    work->commands[index] = (struct command){.at_us = at_us};
    work->count++;
}

static void replace(struct reworking *work, size_t index) {
    work->commands[index].json = NULL;
}

static void nudge(struct reworking *work, size_t index) {
    int64_t most_us = MOST_NUDGE_US >> random_below(work->random, 6);
    shift(work, index, random_between(work->random, -most_us, most_us));
}

static void close_gap(struct reworking *work, size_t index) {
    shift(work, index, (time_before(work, index) - time_of(work, index)) / 2);
}

/* Only the inputs are hurried, since what they ask for may take as long as before. */
static void hurry(struct reworking *work, size_t index) {
    int64_t end_us = work->end_us;
    (void)index;
    for (size_t i = 0; i < work->count; i++)
        close_gap(work, i);
    work->end_us = end_us;
}

enum status rework_inputs(struct inputs *inputs, int64_t *ticks, int64_t tick_rate,
                          struct random *random, struct pool *pool, struct error *error) {
    static void (*const changes[])(struct reworking *, size_t) = {
        drop, drop, add, add, replace, nudge, nudge, close_gap, hurry};
    struct reworking work = {.count = inputs->commands.count, .random = random};
    work.commands = pool_try_alloc(pool, (work.count + 1) * sizeof *work.commands);
    if (!work.commands)
        return error_no_memory(error);
    work.end_us = tick_start_us(*ticks, tick_rate);
    for (size_t i = 0; i < work.count; i++) {
        work.commands[i] = inputs->commands.items[i];
        work.end_us = fixed_max(work.end_us, work.commands[i].at_us);
    }
    size_t change = (size_t)random_below(random, COUNT_OF(changes));
    if (work.count)
        changes[change](&work, (size_t)random_below(random, work.count));
    else
        add(&work, 0);
    inputs->commands = (struct commands){work.commands, work.count};
    *ticks = tick_at_or_after(work.end_us, tick_rate) + 1;
    return STATUS_OK;
}
