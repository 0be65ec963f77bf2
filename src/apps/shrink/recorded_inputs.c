/* Turning a recording's commands, late ticks and freezes into a trial's inputs. */
#include "apps/shrink/recorded.h"
#include "content/inputs.h"

#include <stdlib.h>
#include <string.h>

struct input_gathering {
    struct recorded_failure *failure;
    const struct content *content;
    int64_t from_tick, to_tick;
    VEC(struct command) commands;
    VEC(struct stall) stalls;
};

/* Returns how long the scenario's own stalls hold up a tick. `*next` is the first not yet passed.
 */
static int64_t own_delay_us(const struct content *content, int64_t tick, size_t *next) {
    int64_t delay_us = 0;
    for (; *next < content->stalls.count; ++*next) {
        const struct stall *stall = &content->stalls.items[*next];
        int64_t stalled = tick_at_or_after(stall->at_us, content->tick_rate);
        if (stalled > tick)
            break;
        delay_us += stalled == tick && !stall->render ? stall->for_us : 0;
    }
    return delay_us;
}

/* Uses up the scenario's own stall of the renderer, if the freeze is that. */
static bool is_own_freeze(const struct content *content, struct freeze freeze, size_t *next) {
    const struct stall *stalls = content->stalls.items;
    while (*next < content->stalls.count &&
           (!stalls[*next].render || stalls[*next].at_us < freeze.at_us))
        ++*next;
    bool is_own = *next < content->stalls.count && stalls[*next].at_us == freeze.at_us &&
                  stalls[*next].for_us == freeze.for_us;
    *next += is_own;
    return is_own;
}

static void add_stall(struct input_gathering *gathering, struct stall stall) {
    int64_t rate = gathering->content->tick_rate;
    if (stall.for_us > 0 && stall.at_us >= tick_start_us(gathering->from_tick, rate) &&
        tick_containing(stall.at_us, rate) < gathering->to_tick)
        VEC_PUSH(&gathering->failure->pool, &gathering->stalls, stall);
}

/* A tick that is late only because the one before was is no stall of its own. The two lists are
 * merged by time. */
static void gather_stalls(struct input_gathering *gathering) {
    const struct input_history *history = &gathering->failure->history;
    const struct content *content = gathering->content;
    size_t next_freeze = 0;
    size_t own_stall = 0;
    size_t own_freeze = 0;
    int64_t busy_until_us = 0;
    for (size_t i = 0; i <= history->arrivals.count; i++) {
        const struct arrival *late =
            i < history->arrivals.count ? &history->arrivals.items[i] : NULL;
        int64_t start_us = late ? tick_start_us(late->tick, content->tick_rate) : INT64_MAX;
        while (next_freeze < history->freezes.count &&
               history->freezes.items[next_freeze].at_us <= start_us) {
            struct freeze freeze = history->freezes.items[next_freeze++];
            if (!is_own_freeze(content, freeze, &own_freeze))
                add_stall(gathering, (struct stall){freeze.at_us, freeze.for_us, true});
        }
        if (!late)
            break;
        int64_t delay_us = late->at_us - fixed_max(start_us, busy_until_us);
        add_stall(gathering,
                  (struct stall){start_us, delay_us - own_delay_us(content, late->tick, &own_stall),
                                 false});
        busy_until_us = late->at_us;
    }
}

static bool has_outside_stalls(const struct header *header) {
    return header->realtime || header->extra_stalls || header->fork_tick > header->first_tick;
}

static void gather(void *context) {
    struct input_gathering *gathering = context;
    struct recorded_failure *failure = gathering->failure;
    for (size_t i = 0; i < failure->history.inputs.count; i++) {
        const struct recorded_input *input = &failure->history.inputs.items[i];
        if (input->origin == ORIGIN_CLIENT && input->tick >= gathering->from_tick &&
            input->tick < gathering->to_tick && *input->json == '{')
            VEC_PUSH(&failure->pool, &gathering->commands,
                     (struct command){
                         .json = input->json,
                         .at_us = tick_start_us(input->tick, gathering->content->tick_rate)});
    }
    if (has_outside_stalls(&log_reader_preamble(failure->recording->reader)->header))
        gather_stalls(gathering);
}

/* Returns the number of the first line that `--inputs` refuses, or 0. */
static size_t find_refused(const struct content *content, struct trial_inputs inputs,
                           struct error *error) {
    struct bytes text = {0};
    struct pool pool = {0};
    struct inputs compiled;
    trial_inputs_put(&text, inputs);
    enum status status = inputs_read(content, "line", bytes_text(&text), &pool, &compiled, error);
    pool_release(&pool);
    bytes_release(&text);
    const char *colon = status == STATUS_BAD_INPUT ? strchr(error->message, ':') : NULL;
    size_t line = colon ? strtoul(colon + 1, NULL, 10) : 0;
    return line <= inputs.count ? line : 0;
}

/* A client may name an entity that only a hook has spawned, or that a reload has since removed. */
static void drop_refused(struct recorded_failure *failure, const struct content *content,
                         struct trial_inputs *inputs) {
    struct trial_input *items = (struct trial_input *)inputs->items;
    struct error error;
    failure->refused = 0;
    for (size_t line = 0; (line = find_refused(content, *inputs, &error));) {
        const char *command = items[line - 1].command;
        const char *reason = strstr(error.message, ": ");
        if (!failure->refused)
            error_set(&failure->refusal, STATUS_BAD_INPUT, "%.200s%s",
                      command ? command : "a stall", reason ? reason : "");
        size_t kept = line - 1;
        for (size_t i = line; i < inputs->count; i++)
            if (!text_equal(items[i].command, command))
                items[kept++] = items[i];
        failure->refused += inputs->count - kept;
        inputs->count = kept;
    }
}

enum status recorded_failure_inputs(struct recorded_failure *failure, struct trial_def *def,
                                    struct error *error) {
    struct input_gathering gathering = {.failure = failure,
                                        .content = session_own_content(&def->session),
                                        .from_tick = def->session.fork_tick,
                                        .to_tick = def->session.ticks.value};
    struct inputs drawn;
    if (failure->soaked && failure->soaked->inputs.size &&
        !inputs_read(gathering.content, "the soak's inputs", bytes_text(&failure->soaked->inputs),
                     &failure->pool, &drawn, &(struct error){0}))
        return trial_inputs_merge(drawn.commands, drawn.stalls.items, drawn.stalls.count,
                                  &failure->pool, &def->inputs, error);
    if (pool_run(&failure->pool, gather, &gathering, error) ||
        trial_inputs_merge((struct commands){gathering.commands.items, gathering.commands.count},
                           gathering.stalls.items, gathering.stalls.count, &failure->pool,
                           &def->inputs, error))
        return error->status;
    drop_refused(failure, gathering.content, &def->inputs);
    return STATUS_OK;
}
