/* Inputs and timings loaded from a recording, used to simulate it again up to a tick. Saves, forks,
 * replay and rerecord all use one. */
#pragma once

#include "runtime/restore/revision.h"
#include "runtime/schedule.h"

struct recorded_input {
    int64_t tick;
    enum origin origin;
    const char *json;
};

struct recorded_hook {
    int64_t tick;
    struct span record;
};

struct recorded_reload {
    int64_t tick;
    struct span records; /* see record/reload.h */
};

struct input_history {
    const struct log_reader *reader; /* for the preamble, which a reload may refer to */
    int64_t ticks;                   /* the history covers the ticks before this one */
    int64_t clock_ticks;             /* the same limit for `arrivals` and `freezes` */
    struct mark last; /* the last tick mark covered; its tick is -1 if there is none */
    VEC(struct recorded_input) inputs; /* without the script's, which are in the scenario */
    VEC(struct arrival) arrivals;      /* of the ticks that reached the renderer late */
    VEC(struct freeze) freezes;
    uint32_t host_hooks;             /* as in the recording's header */
    VEC(struct recorded_hook) hooks; /* the actions of the host's hooks */
    VEC(struct recorded_reload) reloads;
    struct pool pool;
};

/* Loads the ticks before `ticks`, or all of them for INT64_MAX. The reader's position is then
 * undefined. After STATUS_DAMAGED, the history holds what came before the damage. Release the
 * history even if this fails. */
enum status input_history_load(struct log_reader *reader, int64_t ticks,
                               struct input_history *history, struct error *error);
/* Does the same, but from where the reader is: after a snapshot that has run `from` ticks. If the
 * recording ends or breaks off before `ticks`, the history covers its complete ticks. */
enum status input_history_load_rest(struct log_reader *reader, int64_t from, int64_t ticks,
                                    struct input_history *history, struct error *error);
/* Puts edited content in place of the last reload; or, in a loaded session that has none, reloads
 * it in the first tick. `first` is the recording's own content. Sets `*tick` to when the edit
 * applies. If that is 0, the caller must use the edit in place of `first`. */
enum status input_history_edit(struct input_history *history, const struct content *first,
                               const struct content *edited, int64_t *tick, struct error *error);
/* Compiles the reload at the index `*next` and moves past it, if that is due by `tick`. Otherwise
 * sets NULL. `history` may be NULL. */
enum status input_history_take_reload(const struct input_history *history, int64_t tick,
                                      size_t *next, struct revision **revision,
                                      struct error *error);
void input_history_release(struct input_history *history);

/* Returns whether arrivals and freezes must be loaded from the recording. If not, the scenario's
 * own stalls determine them, and it has no reload. */
static inline bool input_history_has_own_clock(const struct header *header) {
    return header->realtime || header->parent || header->first_tick || header->extra_stalls;
}
