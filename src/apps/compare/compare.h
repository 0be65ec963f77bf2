/* `troupe compare`: what changed between two nights of sessions.
 *
 * night.c finds each night's sessions, and match.c sorts them by scenario. measure.c reduces each
 * session to one value for each measure, judge.c and thumb.c find the measures that changed, and
 * report.c words them. All of it runs inside pool_run, on the comparison's pool. */
#pragma once

#include "apps/compare/statistics.h"
#include "apps/testing/cause.h"
#include "apps/text/output.h"
#include "apps/text/terminal.h"
#include "base/arena.h"
#include "base/map.h"
#include "record/writer.h"
#include "runtime/recording.h"

enum session_ending { ENDING_COMPLETE, ENDING_FAILED, ENDING_LOST };

struct night_session {
    int64_t number;  /* in the database, or 0 */
    const char *log; /* in a folder, or NULL */
    const char *scenario, *version, *content_hash, *hash;
    uint64_t seed;
    int64_t start_us, length_us;
    enum session_ending ending;
    bool is_realtime;
    const struct cause *death; /* a crash, timeout or divergence, which only a soak's result has */
    int64_t pair;              /* as in struct observation */
    bool is_whole;             /* it lasts through all the time that is compared */
};

typedef VEC(struct night_session *) night_sessions;

struct night {
    const char *name;
    const char *folder;     /* the first that it was read from; NULL for a label of the database */
    bool has_only_failures; /* its soak kept no log of a seed that passed */
    night_sessions sessions;
};

/* Failures come first, as they do in the report. */
enum measure_kind {
    MEASURE_ERROR,
    MEASURE_DEATH,
    MEASURE_NEVER,
    MEASURE_EXPECT,
    MEASURE_SOMETIMES,
    MEASURE_SKIPPED_ERROR,
    MEASURE_DURATION,
    MEASURE_WAIT,
    MEASURE_QUEUE,
    MEASURE_COUNT,
    MEASURE_OUTCOME,
    MEASURE_LENGTH,
    MEASURE_LAG,
    MEASURE_EPISODES,
    MEASURE_PERSISTENT,
    MEASURE_RECOVERY,
    MEASURE_ENDED, /* only what the outcomes are shares of; it has no type, and is not judged */
    MEASURE_KINDS
};

enum measure_scale {
    SCALE_FLAG,  /* 1 if it happened in the session, and otherwise 0 */
    SCALE_TIME,  /* milliseconds */
    SCALE_COUNT, /* times in the session */
    SCALE_SHARE, /* from 0 to 1 */
};

struct measure_type {
    const char *name; /* in JSON */
    enum measure_scale scale;
    bool fills; /* a session that has no sample has the value 0 */
    /* A change is worth telling if it is at least `least`, and `least_share` of the lower value. */
    double least, least_share;
    double spread; /* of a time: how much whole sessions are assumed to differ, as a share */
    /* Sentences, in which $1 is the measure's name and $2 its detail. `appeared` and `vanished` may
     * be NULL. */
    const char *rose, *fell, *appeared, *vanished;
};

extern const struct measure_type measure_types[MEASURE_KINDS];

/* What one session gives for one measure. */
struct sample {
    const struct night_session *session;
    double value;
    /* Of a time, the occurrences' sum of squared deviations. Of a count, how many of them the
     * script did not ask for. */
    double scatter;
    int64_t occurrences;
    int64_t interaction; /* the one to look at, or 0 */
    uint64_t wording;    /* of an error: a hash of its message without the numbers */
    bool is_bound;       /* none ended, so the true time is longer */
};

typedef VEC(struct sample) sample_list;

struct measure {
    enum measure_kind kind;
    const char *name, *detail;
    sample_list samples[NIGHTS];
};

/* One scenario's sessions of both nights. */
struct match {
    night_sessions sessions[NIGHTS];
    int64_t planned_us; /* the shorter night's duration, or NEVER_US if sessions end when idle */
    int64_t horizon_us; /* behaviour is compared up to this time; it is earlier if most failed */
    bool lengths_differ;
    enum night_side shorter;
    bool is_cut_short; /* something was still running when a session of the shorter night ended */
    size_t pairs;
    const char *reason;  /* what differs besides the seeds, or NULL */
    bool has_same_story; /* nearly every interaction happens as often in both nights */
    bool has_stalls[NIGHTS], has_commands[NIGHTS];
    VEC(struct measure *) measures;
    struct map by_key;
};

struct measure_change {
    const struct match *match;
    const struct measure *measure;
    double means[NIGHTS];
    size_t sessions[NIGHTS];
    bool is_bound[NIGHTS];
    double p;        /* corrected for the number of measures */
    double distance; /* in standard deviations of a session's value */
    bool is_large;   /* by a rule of thumb */
    bool is_certain; /* by the exact test */
    struct sample example;
};

/* Set the nights' names and `database` with an initialiser. Call nights_release after any result.
 */
struct night_comparison {
    struct night nights[NIGHTS];
    const char *database;
    bool names_database; /* the user gave --db, so commands in the report need it too */

    VEC(struct match *) matches;
    VEC(struct measure_change) changes; /* ranked */
    VEC(const char *) notes;            /* what was left out, and why */
    int64_t measures;                   /* that both nights have */

    /* Private. These are here so that a failure leaks none of them. */
    struct store *store;
    struct recording recording;
    struct log_reader *reader;
    struct json_t *json;
    struct bytes text;
    struct progress progress;
    int64_t measured;
    struct arena arena;
    struct pool pool;
};

enum status nights_compare(struct night_comparison *comparison, struct error *error);
void nights_release(struct night_comparison *comparison);

/* Prints the first `limit` changes. */
void nights_print(const struct night_comparison *comparison, int64_t limit, struct output *out);
/* Adds the whole result to the open object. */
void nights_write(const struct night_comparison *comparison, struct writer *json);

/* ---- The steps of nights_compare. */

void night_find(struct night_comparison *comparison, struct night *night);
void match_nights(struct night_comparison *comparison);
void measure_match(struct night_comparison *comparison, struct match *match);
const struct measure *measure_find(const struct match *match, enum measure_kind kind,
                                   const char *name, const char *detail);
void judge_measures(struct night_comparison *comparison);

/* These three keep text for as long as the comparison. NULL is kept as "". */
const char *nights_keep(struct night_comparison *comparison, const char *text);
const char *nights_printf(struct night_comparison *comparison, const char *format, ...)
    PRINTF_LIKE(2, 3);
void nights_note(struct night_comparison *comparison, const char *format, ...) PRINTF_LIKE(2, 3);
/* Fails if a statement on the store has failed. */
void nights_check(struct night_comparison *comparison, struct store *store);

/* A soak may have a seed's result without its log. */
static inline bool night_session_is_recorded(const struct night_session *session) {
    return session->number || session->log;
}

/* Returns whether the measure is about how a session was judged, and so is taken from every
 * session, however early it ended. */
static inline bool measure_is_verdict(enum measure_kind kind) {
    return kind <= MEASURE_SKIPPED_ERROR;
}
