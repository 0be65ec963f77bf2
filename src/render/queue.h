/* The operation queue. It is passive, has no clock, and does all its work inside three calls.
 *
 * Invariants, whenever no call is in progress:
 * - Entries are in the order enqueued; a barrier has the place of the operation that added it.
 * - Every operation in the queue overlaps some entry ahead of it. Any other has been handled.
 * A handler may call back in. What that releases is handled once the handler has returned, still in
 * queue order and before the outermost call returns, so the stack never grows.
 *
 * Each object keeps one line of claims for each mask in use on it. An entry is blocked if the head
 * of a line that overlaps it is earlier, so a call looks only at heads, whatever waits behind them.
 */
#ifndef TROUPE_RENDER_QUEUE_H
#define TROUPE_RENDER_QUEUE_H

#include "base/heap.h"
#include "base/map.h"

struct queue_channel {
    uint64_t id;
    uint32_t mask;
};

struct queue_claim {
    struct queue_channel channel;
    struct queue_entry *entry;
    struct queue_line *line;
    struct link in_line;
};

/* Read-only to callers. */
struct queue_entry {
    void *payload; /* a barrier has its operation's */
    bool barrier;
    int64_t place;
    /* The payload of the entry whose going let this one be looked at again, and on which channel.
     */
    void *released_by;
    struct queue_channel released_on;
    struct link in_queue;
    struct heap_node candidate;
    size_t count;
    struct queue_claim claims[];
};

/* Set the first three, and zero the rest. Calls must be inside the pool's pool_run. */
struct queue {
    struct pool *pool;
    void (*handle)(void *context, const struct queue_entry *entry);
    void *context;

    struct list entries;
    size_t operation_count, barrier_count;
    int64_t places;
    struct map lines; /* by object: the first of its lines */
    struct heap candidates;
    struct queue_entry *in_hand;
    /* May be NULL. By the time that an entry leaves, its payload may be gone. */
    void (*watch)(void *context, const struct queue_entry *entry, bool enters);
};

/* Returns the entry if it has to wait. The entry is freed when it has been handled. */
const struct queue_entry *queue_enqueue(struct queue *queue, const struct queue_channel *channels,
                                        size_t count, void *payload);
/* Only from a handler. */
struct queue_entry *queue_add_barrier(struct queue *queue, struct queue_channel channel);
void queue_remove_barrier(struct queue *queue, struct queue_entry *barrier);

/* The foremost entry ahead that overlaps that claim, or NULL. */
const struct queue_entry *queue_blocker(const struct queue *queue, const struct queue_claim *claim);
/* Whether an operation that overlaps the barrier is behind it. */
bool queue_is_awaited(const struct queue *queue, const struct queue_entry *barrier);

#endif
