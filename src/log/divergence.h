/* Where two runs first part: the fields that differ at a tick, and what led up to it. */
#ifndef TROUPE_LOG_DIVERGENCE_H
#define TROUPE_LOG_DIVERGENCE_H

#include "log/log.h"

enum { DIVERGENCE_MOST_DIFFERENCES = 100, DIVERGENCE_MOST_LEADS = 5 };

struct difference {
    const char *entity; /* or NULL */
    const char *field;
    const char *recorded, *replayed; /* JSON; null for what is missing on one side */
};

/* An input or an operation, at or before the tick, that touches an entity which differs; or an
 * input that only one run has in its tick. */
struct lead {
    int64_t tick;
    enum lead_side { LEAD_IN_BOTH, LEAD_RECORDED_ONLY, LEAD_REPLAYED_ONLY } side;
    struct maybe_int other_tick; /* at which only the other run has the same command */
    const char *file;            /* that its line is in, if that is an included one */
    struct input input;
    struct op op;
};

struct leads {
    struct lead items[DIVERGENCE_MOST_LEADS]; /* oldest first */
    size_t count;
};

struct divergence {
    int64_t tick, at_us;
    VEC(struct difference) differences; /* one or more: state first, then records */
    int64_t more;                       /* that are not listed */
    struct leads inputs, ops;
    struct pool pool;
};

struct replayed_tick {
    int64_t tick;
    struct span records; /* the tick's, and then a snapshot: a keyframe record and its saved rows */
    uint64_t hash;
    LIST_OF(struct source) sources; /* that the records' lines are in */
    struct span script; /* its script's commands after the tick, as input records and marks */
};

/* A replay against its recording, which are the same before that tick. If nothing else differs the
 * field is `hash`. This reads the recorded tick for itself, so it leaves the reader anywhere and
 * ends the life of its last batch. */
enum status divergence_of_replay(struct log_reader *recorded, struct replayed_tick replayed,
                                 struct divergence **divergence, struct error *error);
/* The same for two recordings; `b` takes the place of the replay. */
enum status divergence_of_logs(struct log_reader *a, struct log_reader *b, int64_t tick,
                               struct divergence **divergence, struct error *error);
/* Two recordings that decide the same for as long as both last, and then end differently: in
 * `ticks`, in `error`, or in both. */
enum status divergence_of_ends(struct log_reader *a, struct log_reader *b,
                               const struct end *const ends[2], struct divergence **divergence,
                               struct error *error);
/* Two records that are not equal, such as the renderer's, member by member: `timing[12].start_ms`.
 * Either may be NULL, for a record that one side lacks. There is no lead-up. */
enum status divergence_of_records(const struct record *recorded, const struct record *replayed,
                                  int64_t tick, int64_t tick_rate, struct divergence **divergence,
                                  struct error *error);
/* One difference that the caller has found, such as in the number of `ticks`. It is copied. */
enum status divergence_of_field(struct difference difference, int64_t tick, int64_t tick_rate,
                                struct divergence **divergence, struct error *error);
/* The same, in the field `error`. A message is NULL for a session that did not fail. */
enum status divergence_of_errors(const char *recorded, const char *replayed, int64_t tick,
                                 int64_t tick_rate, struct divergence **divergence,
                                 struct error *error);
void divergence_destroy(struct divergence *divergence);

#endif
