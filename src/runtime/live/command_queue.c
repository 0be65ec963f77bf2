/* Queuing, checking and answering a live session's commands. */
#include "runtime/live/command_queue.h"

#include "sim/state/entity.h"

#include <stdlib.h>
#include <string.h>

struct queued_command {
    struct link link;
    uint64_t ticket;
    int64_t input, tick;
    enum status status;
    char *text;  /* the command, until it has been checked; then the refusal, if any */
    size_t size; /* its share of `pending_bytes` */
};

static struct queued_command *first_of(const struct list *list) {
    return OWNER_OF(list->first, struct queued_command, link);
}

static void move(struct queued_command *entry, struct list *from, struct list *to) {
    list_remove(from, &entry->link);
    list_append(to, &entry->link);
}

static void discard(struct list *list, struct queued_command *entry) {
    list_remove(list, &entry->link);
    free(entry->text);
    free(entry);
}

void command_queue_init(struct command_queue *queue, void (*wake)(void *context), void *context) {
    *queue = (struct command_queue){.wake = wake, .context = context, .horizon_us = -1};
    mutex_init(&queue->lock);
    condvar_init(&queue->changed);
}

void command_queue_destroy(struct command_queue *queue) {
    struct list *lists[] = {&queue->sent, &queue->accepted, &queue->unsaved, &queue->answered};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (struct link *link = lists[i]->first, *next = NULL; link; link = next) {
            next = link->next;
            discard(lists[i], OWNER_OF(link, struct queued_command, link));
        }
    pool_release(&queue->pool);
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
        status = check_room(queue, json.size, error);
        if (!status) {
            queue->pending++;
            queue->pending_bytes += entry->size;
            list_append(&queue->sent, &entry->link);
            condvar_wake(&queue->changed);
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
        queue->pending--;
        discard(&queue->answered, entry);
    }
    mutex_unlock(&queue->lock);
    return found;
}

void command_queue_set_horizon(struct command_queue *queue, int64_t horizon_us) {
    mutex_lock(&queue->lock);
    if (horizon_us > queue->horizon_us)
        condvar_wake(&queue->changed);
    queue->horizon_us = horizon_us;
    mutex_unlock(&queue->lock);
}

void command_queue_mark_shown(struct command_queue *queue, int64_t ops) {
    mutex_lock(&queue->lock);
    queue->shown_ops = ops;
    mutex_unlock(&queue->lock);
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

/* Refuses the first command of `from`. The caller holds the lock. */
static void refuse(struct command_queue *queue, struct list *from, const struct error *why) {
    struct queued_command *entry = first_of(from);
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
        refuse(queue, &queue->unsaved, &why);
    unlock_and_wake(queue, has_receipts);
}

bool command_queue_has_unsaved(struct command_queue *queue) {
    mutex_lock(&queue->lock);
    bool has = queue->unsaved.first != NULL;
    mutex_unlock(&queue->lock);
    return has;
}

bool command_queue_await(struct command_queue *queue, int64_t start_us) {
    mutex_lock(&queue->lock);
    while (start_us > queue->horizon_us && !queue->closed && !queue->sent.first)
        condvar_wait(&queue->changed, &queue->lock, NEVER_US);
    bool due = start_us <= queue->horizon_us || queue->closed;
    mutex_unlock(&queue->lock);
    return due;
}

struct command_check {
    struct command_queue *queue;
    struct sim_driver *sim_driver;
    struct command command;
    struct pool pool;
};

static bool is_known(const void *context, const char *name) {
    const struct command_check *check = context;
    return sim_knows(check->sim_driver->sim, name) || map_get_text(&check->queue->spawning, name);
}

static uint64_t *find_number_sent(struct command_queue *queue, const char *var, uint64_t *bit) {
    uint64_t hash = hash_text(0, var);
    *bit = UINT64_C(1) << hash % 64;
    return &queue->numbers_sent[hash / 64 % COUNT_OF(queue->numbers_sent)];
}

static enum addend find_addend(const void *context, const char *entity, const char *var) {
    const struct command_check *check = context;
    uint64_t bit = 0;
    const uint64_t *word = find_number_sent(check->queue, var, &bit);
    return *word & bit ? ADDEND_NUMBER : variable_addend(check->sim_driver->sim, entity, var);
}

static void remember_numbers(struct command_check *check) {
    for (size_t i = 0; i < check->command.numbers.count; i++) {
        uint64_t bit = 0;
        uint64_t *word = find_number_sent(check->queue, check->command.numbers.items[i], &bit);
        *word |= bit;
    }
}

static enum status compile(struct command_check *check, const struct queued_command *entry,
                           struct error *error) {
    ENSURE(entry->text);
    if (strlen(entry->text) != entry->size)
        return error_set(error, STATUS_BAD_INPUT, "a command cannot hold a zero byte");
    return content_compile_live_command(check->sim_driver->def->content, entry->text,
                                        (struct known_names){is_known, check}, find_addend,
                                        &check->pool, &check->command, error);
}

/* Lets the commands after a spawn name the new entity, even within one tick. */
static void remember_spawn(void *context) {
    struct command_check *check = context;
    struct command_queue *queue = check->queue;
    const struct program *program = check->command.call.program;
    if (check->command.kind != COMMAND_STEP || !program->steps.count ||
        program->steps.steps[0].kind != STEP_SPAWN)
        return;
    const char *name = pool_copy_text(&queue->pool, program->steps.steps[0].text);
    map_put_text(&queue->pool, &queue->spawning, name, name);
}

enum status command_queue_check(struct command_queue *queue, struct sim_driver *sim_driver,
                                struct error *error) {
    mutex_lock(&queue->lock);
    struct list sent = queue->sent;
    queue->sent = (struct list){0};
    queue->quota = (struct quota){sim_driver->def->content, sim_driver->sim, queue->shown_ops,
                                  queue->quota.taken};
    mutex_unlock(&queue->lock);
    enum status status = STATUS_OK;
    for (struct queued_command *entry = NULL; (entry = first_of(&sent));) {
        struct command_check check = {.queue = queue, .sim_driver = sim_driver};
        struct error refusal;
        if (!status && (compile(&check, entry, &refusal) ||
                        quota_take(&queue->quota, &check.command, &refusal))) {
            mutex_lock(&queue->lock);
            refuse(queue, &sent, &refusal);
            unlock_and_wake(queue, true);
        } else {
            remember_numbers(&check);
            if (!status)
                status = pool_run(&queue->pool, remember_spawn, &check, error);
            if (!status)
                status = sim_driver_offer_command(sim_driver, check.command.json, error);
            free(entry->text);
            entry->text = NULL;
            move(entry, &sent, &queue->accepted);
        }
        pool_release(&check.pool);
    }
    return status;
}

/* Gives each accepted command its input number. They are the last client inputs in the tick's
 * log. */
static void number_inputs(void *context) {
    struct command_check *check = context;
    struct command_queue *queue = check->queue;
    const struct sim_tick *tick = &check->sim_driver->tick;
    struct arena scratch = {.pool = &queue->pool};
    VEC(int64_t) numbers = {0};
    struct span log = {tick->log->data, tick->has_keyframe ? tick->keyframe_at : tick->log->size};
    for (struct record record; !record_take(&log, &record);) {
        struct input input;
        struct error error;
        if (record.kind != RECORD_INPUT)
            continue;
        if (record_get(&record, &scratch, &input, &error))
            pool_fail_with(&queue->pool, &error);
        queue->inputs++;
        if (input.origin == ORIGIN_CLIENT)
            VEC_PUSH(&queue->pool, &numbers, queue->inputs);
    }
    for (struct link *link = queue->accepted.last; link; link = link->previous) {
        struct queued_command *entry = OWNER_OF(link, struct queued_command, link);
        ENSURE(numbers.count);
        entry->input = numbers.items[--numbers.count];
        entry->tick = tick->mark.tick;
    }
}

enum status command_queue_mark_tick(struct command_queue *queue, struct sim_driver *sim_driver,
                                    struct error *error) {
    enum status status =
        pool_run(&queue->pool, number_inputs,
                 &(struct command_check){.queue = queue, .sim_driver = sim_driver}, error);
    pool_release(&queue->pool);
    queue->spawning = (struct map){0};
    queue->quota.taken = (struct quota_share){0};
    mutex_lock(&queue->lock);
    for (struct queued_command *entry = NULL; !status && (entry = first_of(&queue->accepted));) {
        queue->pending_bytes -= entry->size;
        entry->size = 0;
        move(entry, &queue->accepted, &queue->unsaved);
    }
    mutex_unlock(&queue->lock);
    return status;
}

void command_queue_refuse_rest(struct command_queue *queue, const struct error *failure) {
    struct error why;
    if (failure->status)
        error_set(&why, failure->status, "the session failed: %s", failure->message);
    else
        error_set(&why, STATUS_FAILED, "the session ended before the command's tick");
    mutex_lock(&queue->lock);
    queue->closed = true;
    bool has_receipts = queue->accepted.first || queue->sent.first;
    while (queue->accepted.first || queue->sent.first)
        refuse(queue, queue->accepted.first ? &queue->accepted : &queue->sent, &why);
    unlock_and_wake(queue, has_receipts);
}
