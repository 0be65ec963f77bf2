/* The operation queue, against a list that is searched from the front after every change. */
#include "base/random.h"
#include "render/queue.h"
#include "support/test.h"

enum { OPERATIONS = 300, MOST_CHANNELS = 3, BARRIERS = OPERATIONS * MOST_CHANNELS };

struct operation {
    struct queue_channel channels[MOST_CHANNELS];
    size_t count;
    bool waiting;
    struct queue_entry *barriers[MOST_CHANNELS]; /* on those channels */
};

/* The model is `operations` itself: an index is a place in the queue. */
struct test_run {
    struct random random;
    struct queue queue;
    struct operation operations[OPERATIONS];
    size_t count, handled;
    bool in_handler;
};

static size_t below(struct test_run *trial, size_t bound) {
    return (size_t)random_below(&trial->random, bound);
}

static bool holds(const struct operation *operation, struct queue_channel wanted) {
    for (size_t i = 0; i < operation->count; i++)
        if ((operation->waiting || operation->barriers[i]) &&
            operation->channels[i].id == wanted.id && (operation->channels[i].mask & wanted.mask))
            return true;
    return false;
}

static bool is_free(const struct test_run *trial, const struct operation *operation) {
    for (const struct operation *ahead = trial->operations; ahead < operation; ahead++)
        for (size_t i = 0; i < operation->count; i++)
            if (holds(ahead, operation->channels[i]))
                return false;
    return true;
}

static const struct operation *first_free(const struct test_run *trial) {
    for (size_t i = 0; i < trial->count; i++)
        if (trial->operations[i].waiting && is_free(trial, &trial->operations[i]))
            return &trial->operations[i];
    return NULL;
}

static void enqueue(struct test_run *trial) {
    static const uint32_t masks[] = {UINT32_MAX, 1, 2, 3, 6, UINT32_C(1) << 31};
    if (trial->count == OPERATIONS)
        return;
    struct operation *operation = &trial->operations[trial->count++];
    *operation = (struct operation){.count = below(trial, MOST_CHANNELS + 1), .waiting = true};
    for (size_t i = 0; i < operation->count; i++) {
        operation->channels[i].id = below(trial, 6);
        operation->channels[i].mask = masks[below(trial, COUNT_OF(masks))];
    }
    bool waits = queue_enqueue(&trial->queue, operation->channels, operation->count, operation);
    REQUIRE(waits == operation->waiting, "enqueue misreports whether it waits");
}

static void remove_some_barrier(struct test_run *trial) {
    size_t start = below(trial, BARRIERS);
    for (size_t i = 0; i < BARRIERS; i++) {
        size_t at = (start + i) % BARRIERS;
        struct queue_entry **slot =
            &trial->operations[at / MOST_CHANNELS].barriers[at % MOST_CHANNELS];
        struct queue_entry *barrier = *slot;
        if (!barrier)
            continue;
        *slot = NULL;
        queue_remove_barrier(&trial->queue, barrier);
        return;
    }
}

static void handle(void *context, const struct queue_entry *entry) {
    struct test_run *trial = context;
    struct operation *operation = entry->payload;
    REQUIRE(!trial->in_handler, "handlers nest");
    REQUIRE(operation == first_free(trial), "it is not the foremost that is free");
    trial->in_handler = true;
    for (size_t i = 0; i < operation->count; i++)
        if (below(trial, 2))
            operation->barriers[i] = queue_add_barrier(&trial->queue, operation->channels[i]);
    while (!below(trial, 4))
        (below(trial, 2) ? enqueue : remove_some_barrier)(trial);
    trial->in_handler = operation->waiting = false;
    trial->handled++;
}

static void run_trial(void *context) {
    struct test_run *trial = context;
    while (trial->count < OPERATIONS || trial->queue.barrier_count) {
        (below(trial, 2) ? enqueue : remove_some_barrier)(trial);
        REQUIRE(!first_free(trial), "an operation that is free was left waiting");
        REQUIRE(trial->queue.operation_count == trial->count - trial->handled, "it miscounts");
    }
}

TEST_EACH(handles_what_a_plain_list_would_in_the_same_order, 12) {
    static struct test_run trial;
    struct pool pool = {0};
    struct error error;
    trial = (struct test_run){.random = random_stream((uint64_t)index, NULL, "queue"),
                              .queue = {.pool = &pool, .handle = handle, .context = &trial}};
    REQUIRE_OK(pool_run(&pool, run_trial, &trial, &error), error);
    ck_assert_uint_eq(trial.handled, OPERATIONS);
    ck_assert(!trial.queue.entries.first && !trial.queue.lines.count);
    pool_release(&pool);
}
