/* What reached a recorded session from outside, up to some tick: enough to live it again. */
#ifndef TROUPE_RUNTIME_INPUT_HISTORY_H
#define TROUPE_RUNTIME_INPUT_HISTORY_H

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
    int64_t ticks;                     /* it covers those before this one */
    int64_t clock_ticks;               /* likewise, for `arrivals` and `freezes` */
    struct mark last;                  /* of those; its tick is -1 if there is none */
    VEC(struct recorded_input) inputs; /* but for the script's, which the scenario gives */
    VEC(struct arrival) arrivals;      /* the late ones */
    VEC(struct freeze) freezes;
    uint32_t host_hooks;             /* as in its header */
    VEC(struct recorded_hook) hooks; /* what they did */
    struct pool pool;
};

/* Reads the ticks before `ticks`, or all with INT64_MAX, and leaves the reader anywhere. After
 * STATUS_DAMAGED it holds what came before the damage. Release it whatever the result. */
enum status input_history_load(struct log_reader *reader, int64_t ticks, struct input_history *past,
                               struct error *error);
/* All up to the last whole tick, for resuming. That the recording breaks off is no error. */
enum status input_history_load_to_resume(struct log_reader *reader, struct input_history *past,
                                         struct error *error);
void input_history_release(struct input_history *past);

/* Whether the clock must be read from the recording. Any other follows from its scenario. */
static inline bool input_history_has_own_clock(const struct header *header) {
    return header->realtime || header->parent || header->extra_stalls;
}

/* When ticks reach the renderer, and when it freezes: as they did in the past, if there is one, and
 * from then on by the virtual clock, on which only a scripted stall takes time. Set the first two.
 */
struct schedule {
    const struct content *content;
    const struct input_history *past;
    size_t next_arrival, next_freeze, next_sim_stall, next_render_stall;
    int64_t busy_until_us;
};

/* Ticks must be asked about in order. */
struct arrival schedule_arrival(struct schedule *schedule, int64_t tick);
/* When the renderer learns that there are only that many. */
struct arrival schedule_end(struct schedule *schedule, int64_t ticks);
/* Takes the next freeze that begins before that time. */
bool schedule_freeze(struct schedule *schedule, int64_t before_us, struct freeze *freeze);

#endif
