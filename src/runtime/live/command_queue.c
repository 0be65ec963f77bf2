/* Where a live session's commands wait. */
#include "runtime/live/command_queue.h"

#include "base/hash.h"
#include "sim/state/variable.h"

#include <stdlib.h>
#include <string.h>

struct slip {
    struct link link;
    uint64_t ticket;
    int64_t input, tick;
    enum status status;
    char *text;  /* the command, until it has been checked; then the refusal, if any */
    size_t size; /* its share of `pending_bytes` */
};

static struct slip *first_of(const struct list *list) {
    return OWNER_OF(list->first, struct slip, link);
}

static void move(struct slip *slip, struct list *from, struct list *to) {
    list_remove(from, &slip->link);
    list_append(to, &slip->link);
}

static void discard(struct list *list, struct slip *slip) {
    list_remove(list, &slip->link);
    free(slip->text);
    free(slip);
}

void command_queue_init(struct command_queue *command_queue, void (*wake)(void *context),
                        void *context) {
    *command_queue = (struct command_queue){.wake = wake,
                                            .context = context,
                                            .lock = PTHREAD_MUTEX_INITIALIZER,
                                            .stirred = PTHREAD_COND_INITIALIZER,
                                            .horizon_us = -1};
}

void command_queue_destroy(struct command_queue *command_queue) {
    struct list *lists[] = {&command_queue->sent, &command_queue->accepted, &command_queue->unsaved,
                            &command_queue->answered};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (struct slip *slip = first_of(lists[i]), *next = NULL; slip; slip = next) {
            next = OWNER_OF(slip->link.next, struct slip, link);
            free(slip->text);
            free(slip);
        }
    }
    pool_release(&command_queue->pool);
    pthread_cond_destroy(&command_queue->stirred);
    pthread_mutex_destroy(&command_queue->lock);
}

static enum status check_room(const struct command_queue *command_queue, size_t size,
                              struct error *error) {
    if (command_queue->closed)
        return error_set(error, STATUS_FAILED, "the session is ending, and takes no more commands");
    if (command_queue->pending == LIVE_PENDING_LIMIT ||
        command_queue->pending_bytes + size > LIVE_PENDING_BYTES_LIMIT)
        return error_set(error, STATUS_FAILED,
                         "too many commands are waiting: the limit is %d, or %d MiB",
                         LIVE_PENDING_LIMIT, LIVE_PENDING_BYTES_LIMIT >> 20);
    return STATUS_OK;
}

static void admit(struct command_queue *command_queue, struct slip *slip) {
    command_queue->pending++;
    command_queue->pending_bytes += slip->size;
    list_append(&command_queue->sent, &slip->link);
    pthread_cond_signal(&command_queue->stirred);
}

enum status command_queue_send(struct command_queue *command_queue, struct span json,
                               uint64_t ticket, struct error *error) {
    if (json.size > LIVE_COMMAND_BYTES_LIMIT)
        return error_set(error, STATUS_BAD_INPUT, "a command may take at most %d MiB",
                         LIVE_COMMAND_BYTES_LIMIT >> 20);
    struct slip *slip = malloc(sizeof *slip);
    char *text = calloc(json.size + 1, 1);
    enum status status = STATUS_FAILED;
    if (slip && text) {
        if (json.size)
            memcpy(text, json.data, json.size);
        *slip = (struct slip){.ticket = ticket, .text = text, .size = json.size};
        pthread_mutex_lock(&command_queue->lock);
        status = check_room(command_queue, json.size, error);
        if (!status)
            admit(command_queue, slip);
        pthread_mutex_unlock(&command_queue->lock);
    } else {
        error_no_memory(error);
    }
    if (status) {
        free(text);
        free(slip);
    }
    return status;
}

bool command_queue_take_receipt(struct command_queue *command_queue, struct live_receipt *receipt) {
    pthread_mutex_lock(&command_queue->lock);
    struct slip *slip = first_of(&command_queue->answered);
    bool found = slip != NULL;
    if (slip) {
        *receipt = (struct live_receipt){slip->ticket, slip->input, slip->tick, {0}};
        if (slip->status)
            error_set(&receipt->error, slip->status, "%s",
                      slip->text ? slip->text : "out of memory");
        command_queue->pending--;
        discard(&command_queue->answered, slip);
    }
    pthread_mutex_unlock(&command_queue->lock);
    return found;
}

void command_queue_set_horizon(struct command_queue *command_queue, int64_t horizon_us) {
    pthread_mutex_lock(&command_queue->lock);
    if (horizon_us > command_queue->horizon_us)
        pthread_cond_signal(&command_queue->stirred);
    command_queue->horizon_us = horizon_us;
    pthread_mutex_unlock(&command_queue->lock);
}

void command_queue_mark_shown(struct command_queue *command_queue, int64_t ops) {
    pthread_mutex_lock(&command_queue->lock);
    command_queue->shown_ops = ops;
    pthread_mutex_unlock(&command_queue->lock);
}

void command_queue_close(struct command_queue *command_queue) {
    pthread_mutex_lock(&command_queue->lock);
    command_queue->closed = true;
    pthread_cond_signal(&command_queue->stirred);
    pthread_mutex_unlock(&command_queue->lock);
}

bool command_queue_is_closed(struct command_queue *command_queue) {
    pthread_mutex_lock(&command_queue->lock);
    bool closed = command_queue->closed;
    pthread_mutex_unlock(&command_queue->lock);
    return closed;
}

static void unlock_and_tell(struct command_queue *command_queue, bool news) {
    pthread_mutex_unlock(&command_queue->lock);
    if (news && command_queue->wake)
        command_queue->wake(command_queue->context);
}

/* With the lock held. */
static void refuse(struct command_queue *command_queue, struct list *from,
                   const struct error *why) {
    struct slip *slip = first_of(from);
    free(slip->text);
    command_queue->pending_bytes -= slip->size;
    move(slip, from, &command_queue->answered);
    *slip = (struct slip){slip->link, slip->ticket, .status = why->status,
                          .text = strdup(why->message)};
}

void command_queue_mark_saved(struct command_queue *command_queue, int64_t ticks) {
    bool news = false;
    pthread_mutex_lock(&command_queue->lock);
    for (; command_queue->unsaved.first && first_of(&command_queue->unsaved)->tick < ticks;
         news = true)
        move(first_of(&command_queue->unsaved), &command_queue->unsaved, &command_queue->answered);
    unlock_and_tell(command_queue, news);
}

void command_queue_give_up_saving(struct command_queue *command_queue) {
    struct error why;
    error_set(&why, STATUS_IO, "the session could not be recorded");
    pthread_mutex_lock(&command_queue->lock);
    bool news = command_queue->unsaved.first != NULL;
    while (command_queue->unsaved.first)
        refuse(command_queue, &command_queue->unsaved, &why);
    unlock_and_tell(command_queue, news);
}

bool command_queue_has_unsaved(struct command_queue *command_queue) {
    pthread_mutex_lock(&command_queue->lock);
    bool has = command_queue->unsaved.first != NULL;
    pthread_mutex_unlock(&command_queue->lock);
    return has;
}

bool command_queue_await(struct command_queue *command_queue, int64_t start_us) {
    pthread_mutex_lock(&command_queue->lock);
    while (start_us > command_queue->horizon_us && !command_queue->closed &&
           !command_queue->sent.first)
        pthread_cond_wait(&command_queue->stirred, &command_queue->lock);
    bool due = start_us <= command_queue->horizon_us || command_queue->closed;
    pthread_mutex_unlock(&command_queue->lock);
    return due;
}

struct check {
    struct command_queue *command_queue;
    struct sim_driver *sim_driver;
    struct command command;
    struct pool pool;
};

static bool is_known(const void *context, const char *name) {
    const struct check *check = context;
    return sim_knows(check->sim_driver->sim, name) ||
           map_get_text(&check->command_queue->spawning, name);
}

static uint64_t *find_number_sent(struct command_queue *command_queue, const char *var,
                                  uint64_t *bit) {
    uint64_t hash = hash_text(0, var);
    *bit = UINT64_C(1) << hash % 64;
    return &command_queue->numbers_sent[hash / 64 % COUNT_OF(command_queue->numbers_sent)];
}

static enum addend find_addend(const void *context, const char *entity, const char *var) {
    const struct check *check = context;
    uint64_t bit = 0;
    const uint64_t *word = find_number_sent(check->command_queue, var, &bit);
    return *word & bit ? ADDEND_NUMBER : variable_addend(check->sim_driver->sim, entity, var);
}

static void foresee_numbers(struct check *check) {
    for (size_t i = 0; i < check->command.numbers.count; i++) {
        uint64_t bit = 0;
        uint64_t *word =
            find_number_sent(check->command_queue, check->command.numbers.items[i], &bit);
        *word |= bit;
    }
}

static enum status compile(struct check *check, const struct slip *slip, struct error *error) {
    ENSURE(slip->text);
    if (strlen(slip->text) != slip->size)
        return error_set(error, STATUS_BAD_INPUT, "a command cannot hold a zero byte");
    return content_compile_live_command(check->sim_driver->def->content, slip->text,
                                        (struct known_names){is_known, check}, find_addend,
                                        &check->pool, &check->command, error);
}

/* So that the commands after a spawn may name what it makes, even within one tick. */
static void foresee_spawn(void *context) {
    struct check *check = context;
    struct command_queue *command_queue = check->command_queue;
    const struct program *program = check->command.call.program;
    if (check->command.kind != COMMAND_STEP || !program->steps.count ||
        program->steps.steps[0].kind != STEP_SPAWN)
        return;
    const char *name = pool_copy_text(&command_queue->pool, program->steps.steps[0].text);
    map_put_text(&command_queue->pool, &command_queue->spawning, name, name);
}

enum status command_queue_check(struct command_queue *command_queue, struct sim_driver *sim_driver,
                                struct error *error) {
    pthread_mutex_lock(&command_queue->lock);
    struct list sent = command_queue->sent;
    command_queue->sent = (struct list){0};
    command_queue->quota = (struct quota){sim_driver->def->content, sim_driver->sim,
                                          command_queue->shown_ops, command_queue->quota.taken};
    pthread_mutex_unlock(&command_queue->lock);
    enum status status = STATUS_OK;
    for (struct slip *slip = NULL; (slip = first_of(&sent));) {
        struct check check = {.command_queue = command_queue, .sim_driver = sim_driver};
        struct error refusal;
        if (!status && (compile(&check, slip, &refusal) ||
                        quota_take(&command_queue->quota, &check.command, &refusal))) {
            pthread_mutex_lock(&command_queue->lock);
            refuse(command_queue, &sent, &refusal);
            unlock_and_tell(command_queue, true);
        } else {
            foresee_numbers(&check);
            if (!status)
                status = pool_run(&command_queue->pool, foresee_spawn, &check, error);
            if (!status)
                status = sim_driver_offer_command(sim_driver, check.command.json, error);
            free(slip->text);
            slip->text = NULL;
            move(slip, &sent, &command_queue->accepted);
        }
        pool_release(&check.pool);
    }
    return status;
}

/* The accepted commands are the tick's last from clients. */
static void number_inputs(void *context) {
    struct check *check = context;
    struct command_queue *command_queue = check->command_queue;
    const struct sim_tick *tick = &check->sim_driver->tick;
    struct arena scratch = {.pool = &command_queue->pool};
    VEC(int64_t) numbers = {0};
    struct span log = {tick->log->data, tick->has_keyframe ? tick->keyframe_at : tick->log->size};
    for (struct record record; !record_take(&log, &record);) {
        struct input input;
        struct error error;
        if (record.kind != RECORD_INPUT)
            continue;
        if (record_get(&record, &scratch, &input, &error))
            pool_fail_with(&command_queue->pool, &error);
        command_queue->inputs++;
        if (input.origin == ORIGIN_CLIENT)
            VEC_PUSH(&command_queue->pool, &numbers, command_queue->inputs);
    }
    for (struct link *link = command_queue->accepted.last; link; link = link->previous) {
        struct slip *slip = OWNER_OF(link, struct slip, link);
        ENSURE(numbers.count);
        slip->input = numbers.items[--numbers.count];
        slip->tick = tick->mark.tick;
    }
}

enum status command_queue_mark_tick(struct command_queue *command_queue,
                                    struct sim_driver *sim_driver, struct error *error) {
    enum status status =
        pool_run(&command_queue->pool, number_inputs,
                 &(struct check){.command_queue = command_queue, .sim_driver = sim_driver}, error);
    pool_release(&command_queue->pool);
    command_queue->spawning = (struct map){0};
    command_queue->quota.taken = (struct quota_share){0};
    pthread_mutex_lock(&command_queue->lock);
    for (struct slip *slip = NULL; !status && (slip = first_of(&command_queue->accepted));) {
        command_queue->pending_bytes -= slip->size;
        slip->size = 0;
        move(slip, &command_queue->accepted, &command_queue->unsaved);
    }
    pthread_mutex_unlock(&command_queue->lock);
    return status;
}

void command_queue_turn_away(struct command_queue *command_queue, const struct error *failure) {
    struct error why;
    if (failure->status)
        error_set(&why, failure->status, "the session failed: %s", failure->message);
    else
        error_set(&why, STATUS_FAILED, "the session ended before the command's tick");
    pthread_mutex_lock(&command_queue->lock);
    command_queue->closed = true;
    bool news = command_queue->accepted.first || command_queue->sent.first;
    while (command_queue->accepted.first || command_queue->sent.first)
        refuse(command_queue,
               command_queue->accepted.first ? &command_queue->accepted : &command_queue->sent,
               &why);
    unlock_and_tell(command_queue, news);
}
