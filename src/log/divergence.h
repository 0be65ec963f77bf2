/* The report of where two runs first differ: the fields that differ at that tick, and the inputs
 * and operations that led to it. Replay, `troupe diff` and `troupe audit` make one.
 *
 * Each divergence_of_* function allocates a report, which the caller destroys. */
#pragma once

#include "log/log.h"

enum { DIVERGENCE_MOST_DIFFERENCES = 100, DIVERGENCE_MOST_LEADS = 5 };

struct difference {
    const char *entity; /* or NULL */
    const char *field;
    const char *recorded, *replayed; /* JSON; null for what is missing on one side */
};

/* A likely cause: an input or operation, at or before the tick, that touches an entity which
 * differs; or an input that only one run has in its tick. */
struct lead {
    int64_t tick;
    enum lead_side { LEAD_IN_BOTH, LEAD_RECORDED_ONLY, LEAD_REPLAYED_ONLY } side;
    struct maybe_int other_tick; /* at which the other run has the same command instead */
    const char *file;            /* that holds its line, if that is an included file */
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
    int64_t more;                       /* differences that are not listed */
    struct leads inputs, ops;
    struct pool pool;
};

struct replayed_tick {
    int64_t tick;
    struct span records; /* the tick's records, then a keyframe record and its saved rows */
    uint64_t hash;
    LIST_OF(struct source) sources; /* the files that the records' line numbers refer to */
    struct span script;             /* the script's later commands, as input records and marks */
};

/* Compares a replayed tick with its recording. The two must be the same before that tick. If
 * nothing else differs, the field is `hash`. This reads the recording, so it moves the reader and
 * invalidates the reader's last batch. */
enum status divergence_of_replay(struct log_reader *recorded, struct replayed_tick replayed,
                                 struct divergence **divergence, struct error *error);
/* Compares one tick of two recordings in the same way. `b` takes the place of the replay. */
enum status divergence_of_logs(struct log_reader *a, struct log_reader *b, int64_t tick,
                               struct divergence **divergence, struct error *error);
/* Compares only the state of two recordings at the end of a tick. Gives NULL if it is the same. */
enum status divergence_of_states(struct log_reader *a, struct log_reader *b, int64_t tick,
                                 struct divergence **divergence, struct error *error);
/* Reports two recordings that make the same decisions while both last, but end with different
 * `ticks`, a different `error`, or both. */
enum status divergence_of_ends(struct log_reader *a, struct log_reader *b,
                               const struct end *const ends[2], struct divergence **divergence,
                               struct error *error);
/* Compares two unequal records, such as the renderer's, member by member: `timing[12].start_ms`.
 * Either may be NULL, for a record that one side lacks. The report has no inputs or operations. */
enum status divergence_of_records(const struct record *recorded, const struct record *replayed,
                                  int64_t tick, int64_t tick_rate, struct divergence **divergence,
                                  struct error *error);
/* Reports one difference that the caller has found, such as in `ticks`. The difference is copied.
 */
enum status divergence_of_field(struct difference difference, int64_t tick, int64_t tick_rate,
                                struct divergence **divergence, struct error *error);
/* Reports a difference in the field `error`. A message is NULL for a session that did not fail. */
enum status divergence_of_errors(const char *recorded, const char *replayed, int64_t tick,
                                 int64_t tick_rate, struct divergence **divergence,
                                 struct error *error);
void divergence_destroy(struct divergence *divergence);

/* ---- Comparing two recordings tick by tick, without simulating (diff.c) */

/* Ways in which two sessions may differ and still make the same decisions. */
enum diff_aside {
    DIFF_SEED,
    DIFF_CONTENT,
    DIFF_INPUTS,
    DIFF_DRIFT,
    DIFF_BEHAVIOUR,
    DIFF_ASIDE_COUNT
};

struct diff {
    /* Both recordings have the ticks from `first_tick` on. It is 0 unless one was loaded. */
    int64_t first_tick;
    int64_t ticks;                 /* how many ticks, from that one, are the same */
    struct divergence *divergence; /* NULL if no tick differs; the caller destroys it */
    /* DIFF_INPUTS and DIFF_DRIFT are set only if both logs are read to the end. */
    bool asides[DIFF_ASIDE_COUNT];
    bool reloads_differ; /* DIFF_CONTENT comes from a reload, and not only from the headers */
};

/* Returns whether records of a kind must match for two sessions to have made the same decisions. */
bool diff_is_decision(uint64_t kind);

/* Compares two recordings, whose readers must be at their first tick. With STATUS_DAMAGED, `diff`
 * covers all that comes before the damage.
 *
 * If either was loaded, this compares the state that the later one starts from, and then the ticks
 * that both have; their lengths are no difference. It is bad input if they have no moment in
 * common.
 */
enum status diff_logs(struct log_reader *a, struct log_reader *b, struct diff *diff,
                      struct error *error);
