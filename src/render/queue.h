/* The operation queue. It is passive and has no clock: all its work happens inside queue_enqueue,
 * queue_add_barrier and queue_remove_barrier.
 *
 * Invariants, whenever no call is in progress:
 * - Entries are in the order enqueued. A barrier has the place of the operation that added it.
 * - Every operation in the queue overlaps some entry ahead of it. All others have been handled.
 *
 * A handler may call back in. Whatever that releases is handled after the handler returns, still in
 * queue order and before the outermost call returns, so the stack never grows.
 *
 * The entries that want the same object and mask wait in one list, a `line`. A `claim` is an
 * entry's place in a line; it has nothing to do with the `claim` step. An entry is blocked if the
 * head of an overlapping line is earlier. So a call looks only at heads, however many entries wait.
 */
#pragma once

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
    void *payload; /* a barrier has its operation's payload */
    bool barrier;
    int64_t place;
    /* The payload of the entry whose removal last woke this one, and the channel on which it
     * did. */
    void *released_by;
    struct queue_channel released_on;
    struct link in_queue;
    struct heap_node candidate;
    size_t count;
    struct queue_claim claims[];
};

/* Initialise `pool`, `handle` and `context`; the other members start as zero. Call inside
 * pool_run. */
struct queue {
    struct pool *pool;
    void (*handle)(void *context, const struct queue_entry *entry);
    void *context;

    struct list entries;
    size_t operation_count, barrier_count;
    int64_t places;
    struct map lines; /* from an object's id to the first of its lines */
    struct heap candidates;
    struct queue_entry *handling;
    /* Called as entries enter and leave; may be NULL. When an entry leaves, its payload may already
     * be freed. */
    void (*watch)(void *context, const struct queue_entry *entry, bool enters);
};

/* Adds an operation. Returns its entry if it has to wait, and otherwise NULL. The entry is freed
 * after it has been handled. */
const struct queue_entry *queue_enqueue(struct queue *queue, const struct queue_channel *channels,
                                        size_t count, void *payload);
/* Call only from a handler. */
struct queue_entry *queue_add_barrier(struct queue *queue, struct queue_channel channel);
void queue_remove_barrier(struct queue *queue, struct queue_entry *barrier);

/* Puts an entry at the back without handling anything, to rebuild a saved queue. Consecutive
 * barriers with one payload share a place. An operation must be blocked. */
struct queue_entry *queue_append(struct queue *queue, const struct queue_channel *channels,
                                 size_t count, void *payload, bool barrier);

bool queue_is_blocked(const struct queue *queue, const struct queue_entry *entry);
/* Returns the earliest entry ahead that overlaps the claim, or NULL. */
const struct queue_entry *queue_blocker(const struct queue *queue, const struct queue_claim *claim);
/* Returns whether an overlapping operation is waiting behind the barrier. */
bool queue_is_awaited(const struct queue *queue, const struct queue_entry *barrier);
