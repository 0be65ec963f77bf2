/* Inputs and timings loaded from a recording, used to simulate it again up to a tick. Fork, resume,
 * replay and rerecord all start from one. */
#pragma once

#include "content/content.h"
#include "log/log.h"

struct recorded_input {
    int64_t tick;
    enum origin origin;
    const char *json;
};

struct recorded_hook {
    int64_t tick;
    struct span record;
};

struct input_history {
    const char *uid;
    int64_t ticks;       /* the history covers the ticks before this one */
    int64_t clock_ticks; /* the same limit for `arrivals` and `freezes` */
    struct mark last;    /* the last tick mark covered; its tick is -1 if there is none */
    VEC(struct recorded_input) inputs; /* without the script's, which are in the scenario */
    VEC(struct arrival) arrivals;      /* of the ticks that reached the renderer late */
    VEC(struct freeze) freezes;
    uint32_t host_hooks;             /* as in the recording's header */
    VEC(struct recorded_hook) hooks; /* the actions of the host's hooks */
    struct pool pool;
};

/* Loads the ticks before `ticks`, or all of them for INT64_MAX. The reader's position is then
 * undefined. After STATUS_DAMAGED, the history holds what came before the damage. Release the
 * history even if this fails. */
enum status input_history_load(struct log_reader *reader, int64_t ticks,
                               struct input_history *history, struct error *error);
/* Loads every complete tick, in order to resume the session. A recording that breaks off is not an
 * error. */
enum status input_history_load_to_resume(struct log_reader *reader, struct input_history *history,
                                         struct error *error);
void input_history_release(struct input_history *history);

/* Returns whether arrivals and freezes must be loaded from the recording. If not, the scenario's
 * own stalls determine them. */
static inline bool input_history_has_own_clock(const struct header *header) {
    return header->realtime || header->parent || header->extra_stalls;
}

/* Says when each tick reaches the renderer, and when the renderer freezes. The times come from
 * `history` as far as it goes. After that they come from the virtual clock, on which only a
 * scripted stall takes time. Initialise with `.content` and `.history`, which may be NULL. */
struct schedule {
    const struct content *content;
    const struct input_history *history;
    size_t next_arrival, next_freeze, next_sim_stall, next_render_stall;
    int64_t busy_until_us;
};

/* Returns when a tick reaches the renderer. Ask about ticks in rising order. */
struct arrival schedule_arrival(struct schedule *schedule, int64_t tick);
/* Returns when the renderer learns that the session has ended after `ticks` ticks. */
struct arrival schedule_end(struct schedule *schedule, int64_t ticks);
/* Takes the next freeze, if it begins before `before_us`. Returns false otherwise. */
bool schedule_freeze(struct schedule *schedule, int64_t before_us, struct freeze *freeze);
