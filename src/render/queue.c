/* Keeps the lines of claims, and handles operations as they become unblocked. */
#include "render/queue.h"

struct queue_line {
    uint32_t mask;
    struct list claims; /* by place; never empty */
    struct queue_line *next;
};

static struct queue_line *lines_of(const struct queue *queue, uint64_t id) {
    return map_get(&queue->lines, id);
}

static struct queue_entry *entry_at(const struct link *link) {
    return OWNER_OF(link, struct queue_claim, in_line)->entry;
}

static struct queue_line *line_for(struct queue *queue, struct queue_channel channel) {
    struct queue_line *first = lines_of(queue, channel.id);
    for (struct queue_line *line = first; line; line = line->next)
        if (line->mask == channel.mask)
            return line;
    struct queue_line *line = POOL_NEW(queue->pool, struct queue_line);
    *line = (struct queue_line){.mask = channel.mask, .next = first};
    map_put(queue->pool, &queue->lines, channel.id, line);
    return line;
}

static void drop_line(struct queue *queue, uint64_t id, struct queue_line *line) {
    struct queue_line *before = lines_of(queue, id);
    if (before == line) {
        map_put(queue->pool, &queue->lines, id, line->next);
    } else {
        while (before->next != line)
            before = before->next;
        before->next = line->next;
    }
    pool_free(queue->pool, line);
}

static struct queue_entry *make_entry(struct queue *queue, const struct queue_channel *channels,
                                      size_t count) {
    struct queue_entry *entry =
        pool_alloc(queue->pool, 1, sizeof *entry + count * sizeof(struct queue_claim));
    entry->count = count;
    for (size_t i = 0; i < count; i++)
        entry->claims[i] = (struct queue_claim){
            .channel = channels[i], .entry = entry, .line = line_for(queue, channels[i])};
    return entry;
}

const struct queue_entry *queue_blocker(const struct queue *queue,
                                        const struct queue_claim *claim) {
    const struct queue_entry *foremost = claim->entry;
    for (struct queue_line *line = lines_of(queue, claim->channel.id); line; line = line->next)
        if ((line->mask & claim->channel.mask) &&
            entry_at(line->claims.first)->place < foremost->place)
            foremost = entry_at(line->claims.first);
    return foremost == claim->entry ? NULL : foremost;
}

bool queue_is_awaited(const struct queue *queue, const struct queue_entry *barrier) {
    struct queue_channel channel = barrier->claims[0].channel;
    for (struct queue_line *line = lines_of(queue, channel.id); line; line = line->next)
        if ((line->mask & channel.mask) && entry_at(line->claims.last)->place > barrier->place)
            return true;
    return false;
}

bool queue_is_blocked(const struct queue *queue, const struct queue_entry *entry) {
    /* Search from the back, since the roles of a large ARB tend to become free from the front. */
    for (size_t i = entry->count; i-- > 0;)
        if (queue_blocker(queue, &entry->claims[i]))
            return true;
    return false;
}

static void propose(struct queue *queue, struct queue_entry *entry) {
    heap_set(queue->pool, &queue->candidates, &entry->candidate, entry->place, 0);
}

static void propose_heads(struct queue *queue, void *gone, struct queue_channel channel) {
    for (struct queue_line *line = lines_of(queue, channel.id); line; line = line->next) {
        struct queue_entry *head = entry_at(line->claims.first);
        if (!(line->mask & channel.mask) || head->barrier || head == queue->handling)
            continue;
        head->released_by = gone;
        head->released_on = channel;
        propose(queue, head);
    }
}

static void notify(const struct queue *queue, const struct queue_entry *entry, bool enters) {
    if (queue->watch)
        queue->watch(queue->context, entry, enters);
}

static void remove_entry(struct queue *queue, struct queue_entry *entry) {
    notify(queue, entry, false);
    for (size_t i = 0; i < entry->count; i++) {
        struct queue_claim *claim = &entry->claims[i];
        list_remove(&claim->line->claims, &claim->in_line);
        if (!claim->line->claims.first)
            drop_line(queue, claim->channel.id, claim->line);
    }
    for (size_t i = 0; i < entry->count; i++)
        propose_heads(queue, entry->payload, entry->claims[i].channel);
    list_remove(&queue->entries, &entry->in_queue);
    --*(entry->barrier ? &queue->barrier_count : &queue->operation_count);
    pool_free(queue->pool, entry);
}

static void handle_candidates(struct queue *queue) {
    struct heap_node *node = NULL;
    while (!queue->handling && (node = heap_pop(&queue->candidates, INT64_MAX))) {
        struct queue_entry *entry = OWNER_OF(node, struct queue_entry, candidate);
        if (queue_is_blocked(queue, entry))
            continue;
        queue->handling = entry;
        queue->handle(queue->context, entry);
        queue->handling = NULL;
        remove_entry(queue, entry);
    }
}

struct queue_entry *queue_append(struct queue *queue, const struct queue_channel *channels,
                                 size_t count, void *payload, bool barrier) {
    struct queue_entry *entry = make_entry(queue, channels, count);
    const struct queue_entry *last = OWNER_OF(queue->entries.last, struct queue_entry, in_queue);
    entry->payload = payload;
    entry->barrier = barrier;
    entry->place = barrier && last && last->payload == payload ? last->place : ++queue->places;
    for (size_t i = 0; i < count; i++)
        list_append(&entry->claims[i].line->claims, &entry->claims[i].in_line);
    list_append(&queue->entries, &entry->in_queue);
    ++*(barrier ? &queue->barrier_count : &queue->operation_count);
    notify(queue, entry, true);
    return entry;
}

const struct queue_entry *queue_enqueue(struct queue *queue, const struct queue_channel *channels,
                                        size_t count, void *payload) {
    struct queue_entry *entry = queue_append(queue, channels, count, payload, false);
    if (queue_is_blocked(queue, entry))
        return entry;
    propose(queue, entry);
    if (queue->handling)
        return entry;
    handle_candidates(queue);
    return NULL;
}

struct queue_entry *queue_add_barrier(struct queue *queue, struct queue_channel channel) {
    struct queue_entry *operation = queue->handling;
    ENSURE(operation);
    struct queue_entry *barrier = make_entry(queue, &channel, 1);
    barrier->payload = operation->payload;
    barrier->place = operation->place;
    barrier->barrier = true;
    /* On one of the operation's own channels nothing is ahead, so this loop ends at once. */
    struct list *claims = &barrier->claims[0].line->claims;
    struct link *before = claims->first;
    while (before && entry_at(before)->place < barrier->place)
        before = before->next;
    list_insert(claims, before, &barrier->claims[0].in_line);
    list_insert(&queue->entries, &operation->in_queue, &barrier->in_queue);
    queue->barrier_count++;
    notify(queue, barrier, true);
    return barrier;
}

void queue_remove_barrier(struct queue *queue, struct queue_entry *barrier) {
    ENSURE(barrier->barrier);
    remove_entry(queue, barrier);
    handle_candidates(queue);
}
