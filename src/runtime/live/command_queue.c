/* Queuing, checking and answering a live session's commands. */
#include "runtime/live/command_queue.h"

#include <stdlib.h>
#include <string.h>

struct queued_command {
    struct link link;
    uint64_t ticket;
    int64_t input, tick;
    enum status status;
    char *text;            /* the command, until it has run; or the refusal */
    size_t size;           /* its share of `pending_bytes` */
    const char *canonical; /* while it is accepted */

    /* A request has only `tick` and one of these. */
    struct revision *revision;
    struct capture *capture;
};

static struct queued_command *first_of(const struct list *list) {
    return OWNER_OF(list->first, struct queued_command, link);
}

static void move(struct queued_command *entry, struct list *from, struct list *to) {
    list_remove(from, &entry->link);
    list_append(to, &entry->link);
}

static bool is_request(const struct queued_command *entry) {
    return entry->revision || entry->capture;
}

static void free_entry(struct queued_command *entry) {
    revision_release(entry->revision);
    if (entry->capture)
        capture_leave(entry->capture);
    free(entry->text);
    free(entry);
}

static void discard(struct list *list, struct queued_command *entry) {
    list_remove(list, &entry->link);
    free_entry(entry);
}

/* The caller holds the lock for these two. */
static void add_sent(struct command_queue *queue, struct queued_command *entry) {
    list_append(&queue->sent, &entry->link);
    queue->sent_count++;
    condvar_wake(&queue->changed);
}

static void remove_sent(struct command_queue *queue, struct queued_command *entry) {
    list_remove(&queue->sent, &entry->link);
    queue->sent_count--;
}

void command_queue_init(struct command_queue *queue, int64_t first_tick,
                        void (*wake)(void *context), void *context) {
    *queue = (struct command_queue){
        .wake = wake, .context = context, .horizon_us = -1, .claimed_ticks = first_tick};
    mutex_init(&queue->lock);
    condvar_init(&queue->changed);
}

void command_queue_destroy(struct command_queue *queue) {
    free(queue->tickets);
    struct list *lists[] = {&queue->sent, &queue->accepted, &queue->unsaved, &queue->answered};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct link *link = lists[i]->first, *next = NULL; link; link = next) {
            next = link->next;
            discard(lists[i], OWNER_OF(link, struct queued_command, link));
        }
    command_checker_reset(&queue->checker);
    condvar_destroy(&queue->changed);
    mutex_destroy(&queue->lock);
}

static enum status check_room(const struct command_queue *queue, size_t size, struct error *error) {
    if (queue->closed)
        return error_set(error, STATUS_FAILED, "the session is ending, and takes no more commands");
    if (queue->pending == LIVE_PENDING_LIMIT ||
        queue->pending_bytes + size > LIVE_PENDING_BYTES_LIMIT)
        return error_set(error, STATUS_FAILED,
                         "too many commands are waiting: the limit is %d, or %d MiB",
                         LIVE_PENDING_LIMIT, LIVE_PENDING_BYTES_LIMIT >> 20);
    return STATUS_OK;
}

enum status command_queue_send(struct command_queue *queue, struct span json, uint64_t ticket,
                               struct error *error) {
    if (json.size > LIVE_COMMAND_BYTES_LIMIT)
        return error_set(error, STATUS_BAD_INPUT, "a command may take at most %d MiB",
                         LIVE_COMMAND_BYTES_LIMIT >> 20);
    struct queued_command *entry = malloc(sizeof *entry);
    char *text = calloc(json.size + 1, 1);
    enum status status = STATUS_FAILED;
    if (entry && text) {
        if (json.size)
            memcpy(text, json.data, json.size);
        *entry = (struct queued_command){.ticket = ticket, .text = text, .size = json.size};
        mutex_lock(&queue->lock);
        if (!queue->tickets)
            queue->tickets = calloc(LIVE_PENDING_LIMIT, sizeof *queue->tickets);
        status = queue->tickets ? check_room(queue, json.size, error) : error_no_memory(error);
        if (!status) {
            queue->pending++;
            queue->pending_bytes += entry->size;
            add_sent(queue, entry);
        }
        mutex_unlock(&queue->lock);
    } else {
        error_no_memory(error);
    }
    if (status) {
        free(text);
        free(entry);
    }
    return status;
}

bool command_queue_take_receipt(struct command_queue *queue, struct live_receipt *receipt) {
    mutex_lock(&queue->lock);
    struct queued_command *entry = first_of(&queue->answered);
    bool found = entry != NULL;
    if (entry) {
        *receipt = (struct live_receipt){entry->ticket, entry->input, entry->tick, {0}};
        if (entry->status)
            error_set(&receipt->error, entry->status, "%s",
                      entry->text ? entry->text : "out of memory");
        queue->taken_input = fixed_max(queue->taken_input, entry->input);
        queue->pending--;
        discard(&queue->answered, entry);
    }
    mutex_unlock(&queue->lock);
    return found;
}

bool command_queue_find_ticket(struct command_queue *queue, int64_t input, uint64_t *ticket) {
    bool found = false;
    mutex_lock(&queue->lock);
    uint64_t high = queue->ticket_count;
    uint64_t low = high > LIVE_PENDING_LIMIT ? high - LIVE_PENDING_LIMIT : 0;
    while (low < high && !found) {
        uint64_t middle = low + (high - low) / 2;
        const struct issued_ticket *issued = &queue->tickets[middle % LIVE_PENDING_LIMIT];
        found = issued->input == input;
        if (found)
            *ticket = issued->ticket;
        else if (issued->input < input)
            low = middle + 1;
        else
            high = middle;
    }
    mutex_unlock(&queue->lock);
    return found;
}

bool command_queue_owes_receipt(struct command_queue *queue, int64_t input) {
    mutex_lock(&queue->lock);
    bool is_later = input > queue->taken_input;
    mutex_unlock(&queue->lock);
    return is_later && command_queue_find_ticket(queue, input, &(uint64_t){0});
}

void command_queue_set_horizon(struct command_queue *queue, int64_t horizon_us) {
    mutex_lock(&queue->lock);
    if (horizon_us > queue->horizon_us)
        condvar_wake(&queue->changed);
    queue->horizon_us = horizon_us;
    mutex_unlock(&queue->lock);
}

void command_queue_mark_shown(struct command_queue *queue, struct shown_so_far shown) {
    mutex_lock(&queue->lock);
    queue->shown = shown;
    mutex_unlock(&queue->lock);
}

struct shown_so_far command_queue_shown(struct command_queue *queue) {
    mutex_lock(&queue->lock);
    struct shown_so_far shown = queue->shown;
    mutex_unlock(&queue->lock);
    return shown;
}

void command_queue_close(struct command_queue *queue) {
    mutex_lock(&queue->lock);
    queue->closed = true;
    condvar_wake(&queue->changed);
    mutex_unlock(&queue->lock);
}

bool command_queue_is_closed(struct command_queue *queue) {
    mutex_lock(&queue->lock);
    bool closed = queue->closed;
    mutex_unlock(&queue->lock);
    return closed;
}

static void unlock_and_wake(struct command_queue *queue, bool has_receipts) {
    mutex_unlock(&queue->lock);
    if (has_receipts && queue->wake)
        queue->wake(queue->context);
}

/* Refuses a command that is in `from`. The caller holds the lock. */
static void refuse(struct command_queue *queue, struct queued_command *entry, struct list *from,
                   const struct error *why) {
    free(entry->text);
    queue->pending_bytes -= entry->size;
    move(entry, from, &queue->answered);
    *entry = (struct queued_command){entry->link, entry->ticket, .status = why->status,
                                     .text = strdup(why->message)};
}

void command_queue_mark_saved(struct command_queue *queue, int64_t ticks) {
    bool has_receipts = false;
    mutex_lock(&queue->lock);
    for (; queue->unsaved.first && first_of(&queue->unsaved)->tick < ticks; has_receipts = true)
        move(first_of(&queue->unsaved), &queue->unsaved, &queue->answered);
    unlock_and_wake(queue, has_receipts);
}

void command_queue_give_up_saving(struct command_queue *queue) {
    struct error why;
    error_set(&why, STATUS_IO, "the session could not be recorded");
    mutex_lock(&queue->lock);
    bool has_receipts = queue->unsaved.first != NULL;
    while (queue->unsaved.first)
        refuse(queue, first_of(&queue->unsaved), &queue->unsaved, &why);
    unlock_and_wake(queue, has_receipts);
}

bool command_queue_has_unsaved(struct command_queue *queue) {
    mutex_lock(&queue->lock);
    bool has = queue->unsaved.first != NULL;
    mutex_unlock(&queue->lock);
    return has;
}

enum status command_queue_request_reload(struct command_queue *queue, struct due_reload *reload,
                                         int64_t end_tick, struct error *error) {
    struct queued_command *entry = calloc(1, sizeof *entry);
    if (!entry)
        return error_no_memory(error);
    mutex_lock(&queue->lock);
    reload->tick = fixed_max(reload->tick, queue->claimed_ticks);
    bool is_in_time = !queue->closed && reload->tick < end_tick;
    if (is_in_time) {
        entry->tick = reload->tick;
        entry->revision = revision_retain(reload->revision);
        add_sent(queue, entry);
    }
    mutex_unlock(&queue->lock);
    if (is_in_time)
        return STATUS_OK;
    free(entry);
    return error_set(error, STATUS_FAILED,
                     "the session is ending, and has no tick left to reload in");
}

enum status command_queue_request_save(struct command_queue *queue, int64_t ticks,
                                       struct capture **capture, struct error *error) {
    struct queued_command *entry = calloc(1, sizeof *entry);
    struct capture *made = entry ? capture_create() : NULL;
    if (!made) {
        free(entry);
        return error_no_memory(error);
    }
    made->is_save = true;
    *entry = (struct queued_command){.tick = ticks, .capture = made};
    mutex_lock(&queue->lock);
    *capture = queue->ended ? NULL : capture_retain(made);
    if (*capture)
        add_sent(queue, entry);
    mutex_unlock(&queue->lock);
    if (!*capture)
        free_entry(entry);
    return STATUS_OK;
}

void command_queue_hurry_saves(struct command_queue *queue, int64_t ticks) {
    mutex_lock(&queue->lock);
    LIST_EACH (entry, &queue->sent, struct queued_command, link) {
        if (entry->capture)
            entry->tick = fixed_min(entry->tick, ticks);
    }
    mutex_unlock(&queue->lock);
}

bool command_queue_await(struct command_queue *queue, int64_t tick, int64_t start_us) {
    mutex_lock(&queue->lock);
    while (start_us > queue->horizon_us && !queue->closed && !queue->sent.first)
        condvar_wait(&queue->changed, &queue->lock, NEVER_US);
    bool due =
        start_us <= queue->horizon_us || queue->closed || first_of(&queue->sent)->tick > tick;
    mutex_unlock(&queue->lock);
    return due;
}

/* Accepts or refuses each command of a list that only the caller has. */
static void check_commands(struct command_queue *queue, const struct request_server *server,
                           struct list *commands) {
    int64_t shown_ops = command_queue_shown(queue).ops;
    for (struct queued_command *entry = NULL; (entry = first_of(commands));) {
        struct error refusal;
        bool was_accepted = entry->canonical != NULL;
        server->hold(server->context, true);
        enum status status = command_check(&queue->checker, server->sim_driver, shown_ops,
                                           (struct span){(const uint8_t *)entry->text, entry->size},
                                           &entry->canonical, &refusal);
        server->hold(server->context, false);
        if (!status) {
            move(entry, commands, &queue->accepted);
            continue;
        }
        struct error why = refusal;
        if (was_accepted)
            error_set(&why, refusal.status, "after the reload: %s", refusal.message);
        mutex_lock(&queue->lock);
        refuse(queue, entry, commands, &why);
        unlock_and_wake(queue, true);
    }
}

/* Serves and frees a request that is in no list. */
static enum status serve(struct command_queue *queue, const struct request_server *server,
                         struct queued_command *request, struct error *error) {
    struct capture *capture = request->capture;
    enum status status = capture ? server->save(server->context, capture, error)
                                 : server->reload(server->context, request->revision, error);
    request->capture = NULL;
    free_entry(request);
    if (status || capture)
        return status;
    struct list accepted = queue->accepted;
    queue->accepted = (struct list){0};
    command_checker_reset(&queue->checker);
    check_commands(queue, server, &accepted);
    return STATUS_OK;
}

/* Takes at most `*count` entries that need not wait beyond `tick`: commands, and then perhaps one
 * request, which it returns. */
static struct queued_command *take_sent(struct command_queue *queue, int64_t tick, size_t *count,
                                        struct list *commands) {
    struct queued_command *request = NULL;
    mutex_lock(&queue->lock);
    for (; *count && !request && first_of(&queue->sent)->tick <= tick; --*count) {
        struct queued_command *entry = first_of(&queue->sent);
        remove_sent(queue, entry);
        if (is_request(entry))
            request = entry;
        else
            list_append(commands, &entry->link);
    }
    mutex_unlock(&queue->lock);
    return request;
}

enum status command_queue_check(struct command_queue *queue, const struct request_server *server,
                                bool claims, struct error *error) {
    int64_t tick = sim_summary(server->sim_driver->sim).ticks;
    mutex_lock(&queue->lock);
    size_t count = queue->sent_count; /* so that a flood of commands cannot hold up the tick */
    if (claims)
        queue->claimed_ticks = tick + 1;
    mutex_unlock(&queue->lock);
    while (count) {
        struct list commands = {0};
        struct queued_command *request = take_sent(queue, tick, &count, &commands);
        check_commands(queue, server, &commands);
        if (!request)
            break;
        if (serve(queue, server, request, error))
            return error->status;
    }
    return STATUS_OK;
}

enum status command_queue_serve_saves(struct command_queue *queue,
                                      const struct request_server *server, struct error *error) {
    for (;;) {
        mutex_lock(&queue->lock);
        struct queued_command *entry = first_of(&queue->sent);
        while (entry && !entry->capture)
            entry = OWNER_OF(entry->link.next, struct queued_command, link);
        if (entry)
            remove_sent(queue, entry);
        mutex_unlock(&queue->lock);
        if (!entry)
            return STATUS_OK;
        if (serve(queue, server, entry, error))
            return error->status;
    }
}

enum status command_queue_offer(struct command_queue *queue, struct sim_driver *sim_driver,
                                struct error *error) {
    LIST_EACH (entry, &queue->accepted, struct queued_command, link) {
        if (sim_driver_offer_command(sim_driver, entry->canonical, error))
            return error->status;
    }
    return STATUS_OK;
}

struct numbering {
    struct command_queue *queue;
    const struct sim_tick *tick;
    int64_t last_input; /* the number of the tick's last */
    struct pool pool;
};

/* Gives each accepted command its input number. They are the last client inputs in the tick's
 * log. */
static void number_inputs(void *context) {
    struct numbering *numbering = context;
    struct command_queue *queue = numbering->queue;
    const struct sim_tick *tick = numbering->tick;
    struct arena scratch = {.pool = &numbering->pool};
    VEC(int64_t) numbers = {0};
    int64_t count = 0;
    struct span log = {tick->log->data, tick->has_keyframe ? tick->keyframe_at : tick->log->size};
    for (struct record record; !record_take(&log, &record);) {
        struct input input;
        struct error error;
        if (record.kind != RECORD_INPUT)
            continue;
        if (record_get(&record, &scratch, &input, &error))
            pool_fail_with(&numbering->pool, &error);
        count++;
        if (input.origin == ORIGIN_CLIENT)
            VEC_PUSH(&numbering->pool, &numbers, count);
    }
    for (struct link *link = queue->accepted.last; link; link = link->previous) {
        struct queued_command *entry = OWNER_OF(link, struct queued_command, link);
        ENSURE(numbers.count);
        entry->input = numbering->last_input - count + numbers.items[--numbers.count];
        entry->tick = tick->mark.tick;
    }
}

enum status command_queue_mark_tick(struct command_queue *queue, struct sim_driver *sim_driver,
                                    struct error *error) {
    struct numbering numbering = {
        .queue = queue, .tick = &sim_driver->tick, .last_input = sim_last_input(sim_driver->sim)};
    enum status status = queue->accepted.first
                             ? pool_run(&numbering.pool, number_inputs, &numbering, error)
                             : STATUS_OK;
    pool_release(&numbering.pool);
    command_checker_reset(&queue->checker);
    mutex_lock(&queue->lock);
    for (struct queued_command *entry = NULL; !status && (entry = first_of(&queue->accepted));) {
        queue->pending_bytes -= entry->size;
        free(entry->text);
        entry->text = NULL;
        entry->size = 0;
        queue->tickets[queue->ticket_count++ % LIVE_PENDING_LIMIT] =
            (struct issued_ticket){entry->input, entry->ticket};
        move(entry, &queue->accepted, &queue->unsaved);
    }
    mutex_unlock(&queue->lock);
    return status;
}

bool command_queue_close_after(struct command_queue *queue, int64_t ticks) {
    mutex_lock(&queue->lock);
    const struct queued_command *entry = first_of(&queue->sent);
    while (entry && entry->tick <= ticks)
        entry = OWNER_OF(entry->link.next, struct queued_command, link);
    queue->closed |= !entry;
    mutex_unlock(&queue->lock);
    return !entry;
}

void command_queue_end(struct command_queue *queue) {
    mutex_lock(&queue->lock);
    queue->closed = queue->ended = true;
    mutex_unlock(&queue->lock);
}

void command_queue_refuse_rest(struct command_queue *queue, const struct error *failure) {
    struct error why;
    if (failure->status)
        error_set(&why, failure->status, "the session failed: %s", failure->message);
    else
        error_set(&why, STATUS_FAILED, "the session ended before the command's tick");
    command_queue_end(queue);
    mutex_lock(&queue->lock);
    bool has_receipts = queue->accepted.first || queue->sent.first;
    while (queue->accepted.first)
        refuse(queue, first_of(&queue->accepted), &queue->accepted, &why);
    for (struct link *link = queue->sent.first, *next = NULL; link; link = next) {
        struct queued_command *entry = OWNER_OF(link, struct queued_command, link);
        next = link->next;
        if (is_request(entry))
            discard(&queue->sent, entry);
        else
            refuse(queue, entry, &queue->sent, &why);
    }
    queue->sent_count = 0;
    unlock_and_wake(queue, has_receipts);
}
