/* A session's troubles in plain words, for any front end. No text here is escaped. */
#ifndef TROUPE_APPS_EXPLAIN_EXPLAIN_H
#define TROUPE_APPS_EXPLAIN_EXPLAIN_H

#include "base/pool.h"
#include "record/choice.h"
#include "store/store.h"

/* One statement: a part of a finding, or a link of a chain. */
struct explain_note {
    const char *label; /* a fixed word: "cause", "fix", "root", ... */
    const char *text;
    int64_t op, line;   /* that it speaks of, or 0 */
    const char *source; /* that line of the scenario, trimmed; NULL if it has just been quoted */
    const char *file;   /* that the line is in, unless that is the scenario itself */
};

struct explain_episode {
    const char *actor, *cause, *blocked_on, *recovered_by;
    int64_t start_us, peak_us, op, blocker;
    struct maybe_int end_us;
    bool persistent;
};

struct explain_finding {
    const char *kind; /* as docs/desyncs.md lists them */
    const char *headline;
    int64_t count; /* of the episodes, fields or failures that it stands for */
    int64_t op;    /* whose chain tells more, or 0 */
    const struct explain_episode *worst; /* of drift */
    VEC(struct explain_note) notes;
};

/* Begin with all zeroes, and end with explain_release whatever happened. */
struct explanation {
    const char *scenario; /* the file that lines refer to */
    const char *summary;
    VEC(struct explain_finding *) findings; /* worst first */
    int64_t omitted;                        /* findings beyond the limit */
    struct pool pool;
};

struct explain_traits {
    bool catch_up, has_needs;
    const char *does;
};

/* What only the compiled scenario knows. */
struct explain_cast {
    /* False if no entity or template has the name. */
    bool (*traits)(void *context, const char *name, struct explain_traits *traits);
    /* Those who are there from the start; NULL after the last. */
    const char *(*name)(void *context, size_t index);
    /* At the end of that tick. It lasts until the next call. */
    enum status (*outlook)(void *context, const char *name, int64_t tick, struct outlook *outlook,
                           struct error *error);
    void *context;
};

struct explain_subject {
    struct store *store;
    int64_t session;
    const struct source *sources; /* the scenario first */
    size_t source_count;
    struct explain_cast cast;
};

/* All that went wrong, with at most `limit` findings of each kind. */
enum status explain_session(const struct explain_subject *subject, int64_t limit,
                            struct explanation *result, struct error *error);
/* Each gives one finding, whose notes lead back to a root. What the session lacks is bad input. */
enum status explain_op(const struct explain_subject *subject, int64_t op,
                       struct explanation *result, struct error *error);
enum status explain_entity(const struct explain_subject *subject, const char *entity, int64_t at_us,
                           struct explanation *result, struct error *error);
/* One finding: who asked for it, or the scores by which it was chosen. */
enum status explain_interaction(const struct explain_subject *subject, int64_t interaction,
                                struct explanation *result, struct error *error);
void explain_release(struct explanation *explanation);

#endif
