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

void desk_init(struct desk *desk, void (*wake)(void *context), void *context) {
    *desk = (struct desk){.wake = wake,
                          .context = context,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .stirred = PTHREAD_COND_INITIALIZER,
                          .horizon_us = -1};
}

void desk_destroy(struct desk *desk) {
    struct list *lists[] = {&desk->sent, &desk->accepted, &desk->unsaved, &desk->answered};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (struct slip *slip = first_of(lists[i]), *next = NULL; slip; slip = next) {
            next = OWNER_OF(slip->link.next, struct slip, link);
            free(slip->text);
            free(slip);
        }
    }
    pool_release(&desk->pool);
    pthread_cond_destroy(&desk->stirred);
    pthread_mutex_destroy(&desk->lock);
}

static enum status check_room(const struct desk *desk, size_t size, struct error *error) {
    if (desk->closed)
        return error_set(error, STATUS_FAILED, "the session is ending, and takes no more commands");
    if (desk->pending == LIVE_PENDING_LIMIT ||
        desk->pending_bytes + size > LIVE_PENDING_BYTES_LIMIT)
        return error_set(error, STATUS_FAILED,
                         "too many commands are waiting: the limit is %d, or %d MiB",
                         LIVE_PENDING_LIMIT, LIVE_PENDING_BYTES_LIMIT >> 20);
    return STATUS_OK;
}

static void admit(struct desk *desk, struct slip *slip) {
    desk->pending++;
    desk->pending_bytes += slip->size;
    list_append(&desk->sent, &slip->link);
    pthread_cond_signal(&desk->stirred);
}

enum status desk_send(struct desk *desk, struct span json, uint64_t ticket, struct error *error) {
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
        pthread_mutex_lock(&desk->lock);
        status = check_room(desk, json.size, error);
        if (!status)
            admit(desk, slip);
        pthread_mutex_unlock(&desk->lock);
    } else {
        error_no_memory(error);
    }
    if (status) {
        free(text);
        free(slip);
    }
    return status;
}

bool desk_take_receipt(struct desk *desk, struct live_receipt *receipt) {
    pthread_mutex_lock(&desk->lock);
    struct slip *slip = first_of(&desk->answered);
    bool found = slip != NULL;
    if (slip) {
        *receipt = (struct live_receipt){slip->ticket, slip->input, slip->tick, {0}};
        if (slip->status)
            error_set(&receipt->error, slip->status, "%s",
                      slip->text ? slip->text : "out of memory");
        desk->pending--;
        discard(&desk->answered, slip);
    }
    pthread_mutex_unlock(&desk->lock);
    return found;
}

void desk_set_horizon(struct desk *desk, int64_t horizon_us) {
    pthread_mutex_lock(&desk->lock);
    if (horizon_us > desk->horizon_us)
        pthread_cond_signal(&desk->stirred);
    desk->horizon_us = horizon_us;
    pthread_mutex_unlock(&desk->lock);
}

void desk_note_shown(struct desk *desk, int64_t ops) {
    pthread_mutex_lock(&desk->lock);
    desk->shown_ops = ops;
    pthread_mutex_unlock(&desk->lock);
}

void desk_close(struct desk *desk) {
    pthread_mutex_lock(&desk->lock);
    desk->closed = true;
    pthread_cond_signal(&desk->stirred);
    pthread_mutex_unlock(&desk->lock);
}

bool desk_is_closed(struct desk *desk) {
    pthread_mutex_lock(&desk->lock);
    bool closed = desk->closed;
    pthread_mutex_unlock(&desk->lock);
    return closed;
}

static void unlock_and_tell(struct desk *desk, bool news) {
    pthread_mutex_unlock(&desk->lock);
    if (news && desk->wake)
        desk->wake(desk->context);
}

/* With the lock held. */
static void refuse(struct desk *desk, struct list *from, const struct error *why) {
    struct slip *slip = first_of(from);
    free(slip->text);
    desk->pending_bytes -= slip->size;
    move(slip, from, &desk->answered);
    *slip = (struct slip){slip->link, slip->ticket, .status = why->status,
                          .text = strdup(why->message)};
}

void desk_note_saved(struct desk *desk, int64_t ticks) {
    bool news = false;
    pthread_mutex_lock(&desk->lock);
    for (; desk->unsaved.first && first_of(&desk->unsaved)->tick < ticks; news = true)
        move(first_of(&desk->unsaved), &desk->unsaved, &desk->answered);
    unlock_and_tell(desk, news);
}

void desk_give_up_saving(struct desk *desk) {
    struct error why;
    error_set(&why, STATUS_IO, "the session could not be recorded");
    pthread_mutex_lock(&desk->lock);
    bool news = desk->unsaved.first != NULL;
    while (desk->unsaved.first)
        refuse(desk, &desk->unsaved, &why);
    unlock_and_tell(desk, news);
}

bool desk_has_unsaved(struct desk *desk) {
    pthread_mutex_lock(&desk->lock);
    bool has = desk->unsaved.first != NULL;
    pthread_mutex_unlock(&desk->lock);
    return has;
}

bool desk_await(struct desk *desk, int64_t start_us) {
    pthread_mutex_lock(&desk->lock);
    while (start_us > desk->horizon_us && !desk->closed && !desk->sent.first)
        pthread_cond_wait(&desk->stirred, &desk->lock);
    bool due = start_us <= desk->horizon_us || desk->closed;
    pthread_mutex_unlock(&desk->lock);
    return due;
}

struct check {
    struct desk *desk;
    struct decider *decider;
    struct command command;
    struct pool pool;
};

static bool is_known(const void *context, const char *name) {
    const struct check *check = context;
    return sim_knows(check->decider->sim, name) || map_get_text(&check->desk->spawning, name);
}

static uint64_t *find_number_sent(struct desk *desk, const char *var, uint64_t *bit) {
    uint64_t hash = hash_text(0, var);
    *bit = UINT64_C(1) << hash % 64;
    return &desk->numbers_sent[hash / 64 % COUNT_OF(desk->numbers_sent)];
}

static enum addend find_addend(const void *context, const char *entity, const char *var) {
    const struct check *check = context;
    uint64_t bit = 0;
    const uint64_t *word = find_number_sent(check->desk, var, &bit);
    return *word & bit ? ADDEND_NUMBER : variable_addend(check->decider->sim, entity, var);
}

static void foresee_numbers(struct check *check) {
    for (size_t i = 0; i < check->command.numbers.count; i++) {
        uint64_t bit = 0;
        uint64_t *word = find_number_sent(check->desk, check->command.numbers.items[i], &bit);
        *word |= bit;
    }
}

static enum status compile(struct check *check, const struct slip *slip, struct error *error) {
    ENSURE(slip->text);
    if (strlen(slip->text) != slip->size)
        return error_set(error, STATUS_BAD_INPUT, "a command cannot hold a zero byte");
    return content_compile_live_command(check->decider->def->content, slip->text,
                                        (struct known_names){is_known, check}, find_addend,
                                        &check->pool, &check->command, error);
}

/* So that the commands after a spawn may name what it makes, even within one tick. */
static void foresee_spawn(void *context) {
    struct check *check = context;
    struct desk *desk = check->desk;
    const struct program *program = check->command.call.program;
    if (check->command.kind != COMMAND_STEP || !program->steps.count ||
        program->steps.steps[0].kind != STEP_SPAWN)
        return;
    const char *name = pool_copy_text(&desk->pool, program->steps.steps[0].text);
    map_put_text(&desk->pool, &desk->spawning, name, name);
}

enum status desk_check(struct desk *desk, struct decider *decider, struct error *error) {
    pthread_mutex_lock(&desk->lock);
    struct list sent = desk->sent;
    desk->sent = (struct list){0};
    desk->quota =
        (struct quota){decider->def->content, decider->sim, desk->shown_ops, desk->quota.taken};
    pthread_mutex_unlock(&desk->lock);
    enum status status = STATUS_OK;
    for (struct slip *slip = NULL; (slip = first_of(&sent));) {
        struct check check = {.desk = desk, .decider = decider};
        struct error refusal;
        if (!status && (compile(&check, slip, &refusal) ||
                        quota_take(&desk->quota, &check.command, &refusal))) {
            pthread_mutex_lock(&desk->lock);
            refuse(desk, &sent, &refusal);
            unlock_and_tell(desk, true);
        } else {
            foresee_numbers(&check);
            if (!status)
                status = pool_run(&desk->pool, foresee_spawn, &check, error);
            if (!status)
                status = decider_offer_command(decider, check.command.json, error);
            free(slip->text);
            slip->text = NULL;
            move(slip, &sent, &desk->accepted);
        }
        pool_release(&check.pool);
    }
    return status;
}

/* The accepted commands are the tick's last from clients. */
static void number_inputs(void *context) {
    struct check *check = context;
    struct desk *desk = check->desk;
    const struct sim_tick *tick = &check->decider->tick;
    struct arena scratch = {.pool = &desk->pool};
    VEC(int64_t) numbers = {0};
    struct span log = {tick->log->data, tick->has_keyframe ? tick->keyframe_at : tick->log->size};
    for (struct record record; !record_take(&log, &record);) {
        struct input input;
        struct error error;
        if (record.kind != RECORD_INPUT)
            continue;
        if (record_get(&record, &scratch, &input, &error))
            pool_fail_with(&desk->pool, &error);
        desk->inputs++;
        if (input.origin == ORIGIN_CLIENT)
            VEC_PUSH(&desk->pool, &numbers, desk->inputs);
    }
    for (struct link *link = desk->accepted.last; link; link = link->previous) {
        struct slip *slip = OWNER_OF(link, struct slip, link);
        ENSURE(numbers.count);
        slip->input = numbers.items[--numbers.count];
        slip->tick = tick->mark.tick;
    }
}

enum status desk_note_tick(struct desk *desk, struct decider *decider, struct error *error) {
    enum status status = pool_run(&desk->pool, number_inputs,
                                  &(struct check){.desk = desk, .decider = decider}, error);
    pool_release(&desk->pool);
    desk->spawning = (struct map){0};
    desk->quota.taken = (struct quota_share){0};
    pthread_mutex_lock(&desk->lock);
    for (struct slip *slip = NULL; !status && (slip = first_of(&desk->accepted));) {
        desk->pending_bytes -= slip->size;
        slip->size = 0;
        move(slip, &desk->accepted, &desk->unsaved);
    }
    pthread_mutex_unlock(&desk->lock);
    return status;
}

void desk_turn_away(struct desk *desk, const struct error *failure) {
    struct error why;
    if (failure->status)
        error_set(&why, failure->status, "the session failed: %s", failure->message);
    else
        error_set(&why, STATUS_FAILED, "the session ended before the command's tick");
    pthread_mutex_lock(&desk->lock);
    desk->closed = true;
    bool news = desk->accepted.first || desk->sent.first;
    while (desk->accepted.first || desk->sent.first)
        refuse(desk, desk->accepted.first ? &desk->accepted : &desk->sent, &why);
    unlock_and_tell(desk, news);
}
