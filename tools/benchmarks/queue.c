/* What a call into the operation queue costs with 100,000 operations pending, beside 100.
 *
 * The work is a steady round: an operation joins the back, and the barrier at the front goes, which
 * releases one operation, whose handler adds the next barrier. */
#include "render/queue.h"
#include "support/timing.h"

#include <stdio.h>

enum { FEW = 100, MANY = 100000, ROUNDS = 200000, CALLS_A_ROUND = 3 };
static const double most_ratio = 3;

static const struct shape {
    const char *name;
    size_t objects; /* 0 for one to every ten operations */
    uint32_t parts;
} shapes[] = {
    {"all on one channel", 1, 0},
    {"on 8 parts of one object", 1, 8},
    {"ten on each of many objects", 0, 0},
};

struct test_run {
    struct pool pool;
    struct queue queue;
    const struct shape *shape;
    size_t pending, lines, next;
    struct queue_entry **barriers; /* one for each line of operations */
};

static void handle(void *context, const struct queue_entry *entry) {
    struct test_run *trial = context;
    *(struct queue_entry **)entry->payload =
        queue_add_barrier(&trial->queue, entry->claims[0].channel);
}

static size_t enqueue(struct test_run *trial) {
    size_t line = trial->next++ % trial->lines;
    struct queue_channel channel = {line, UINT32_MAX};
    if (trial->shape->parts)
        channel = (struct queue_channel){0, UINT32_C(1) << line};
    queue_enqueue(&trial->queue, &channel, 1, &trial->barriers[line]);
    return line;
}

static void fill(void *context) {
    struct test_run *trial = context;
    const struct shape *shape = trial->shape;
    trial->lines = shape->parts ? shape->parts : shape->objects;
    trial->lines = trial->lines ? trial->lines : trial->pending / 10;
    trial->barriers = pool_alloc(&trial->pool, trial->lines, sizeof(struct queue_entry *));
    trial->queue = (struct queue){.pool = &trial->pool, .handle = handle, .context = trial};
    while (trial->queue.operation_count < trial->pending)
        enqueue(trial);
}

static void go_round(void *context) {
    struct test_run *trial = context;
    for (int i = 0; i < ROUNDS; i++)
        queue_remove_barrier(&trial->queue, trial->barriers[enqueue(trial)]);
    ENSURE(trial->queue.operation_count == trial->pending);
}

static void work(void *context) {
    struct test_run *trial = context;
    struct error error;
    bench_require(pool_run(&trial->pool, trial->barriers ? go_round : fill, trial, &error), &error);
}

int main(void) {
    bool missed = false;
    printf("CPU time a call: the median of %d rounds (and the quartiles' spread). Target: %.0fx.\n",
           TIMING_ROUNDS, most_ratio);
    printf("%-28s %16s %16s %7s\n", "operations", "100, ns", "100,000, ns", "ratio");
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        struct test_run trials[] = {{.shape = &shapes[i], .pending = FEW},
                                    {.shape = &shapes[i], .pending = MANY}};
        struct timed timings[] = {{.work = work, .context = &trials[0]},
                                  {.work = work, .context = &trials[1]}};
        work(&trials[0]);
        work(&trials[1]);
        timing_compare(timings, COUNT_OF(timings));
        double ratio = timings[1].median_seconds / timings[0].median_seconds;
        missed |= ratio > most_ratio;
        printf("%-28s", shapes[i].name);
        for (size_t k = 0; k < COUNT_OF(timings); k++) {
            printf(" %9.1f (%3.0f%%)", timings[k].median_seconds / ROUNDS / CALLS_A_ROUND * 1e9,
                   timings[k].spread * 100);
            pool_release(&trials[k].pool);
        }
        printf(" %6.2fx%s\n", ratio, ratio > most_ratio ? "  MISSED" : "");
    }
    return missed;
}
