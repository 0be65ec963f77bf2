/* Explaining in plain words what went wrong in a stored session, or what led to an operation.
 * `troupe why` and the viewer use it. The text is not escaped: that is the caller's job. */
#pragma once

#include "store/store.h"

struct recorded_contents;

/* The session to explain. */
struct explain_subject {
    struct store *store;
    int64_t session;
    struct log_reader *reader;          /* of the same session; its position may change */
    struct recorded_contents *contents; /* of the same session, or NULL to open them */
};

/* Set `limit` alone to get all that went wrong. Or set `op`, `interaction` or `entity`, to get one
 * finding whose notes follow the causes back to their root. */
struct explain_question {
    int64_t limit; /* the most findings of each kind */
    int64_t op, interaction;
    const char *entity; /* what was it doing at `at_us`? */
    int64_t at_us;
};

/* One statement: a part of a finding, or a link in a chain of causes. */
struct explain_note {
    const char *label; /* a fixed word: "cause", "fix", "root", ... */
    const char *text;
    int64_t op, line;   /* the operation and the scenario's line that it is about, or 0 */
    const char *source; /* that line's text, trimmed; NULL if the finding has quoted it already */
    const char *file;   /* the line's file, or NULL for the scenario itself */
    struct maybe_int reloaded_us; /* if the line is in the files of a reload: when that was */
};

/* A drift episode: a stretch of time in which an actor was shown behind the simulation. */
struct explain_episode {
    const char *actor, *cause, *blocked_on, *recovered_by;
    int64_t start_us, peak_us, op, blocker;
    struct maybe_int end_us;
    struct maybe_point at; /* where the actor was shown at the start; only in a finding */
    bool persistent;
};

struct explain_finding {
    const char *kind; /* as docs/desyncs.md lists them */
    const char *headline;
    int64_t count;                       /* of the episodes, fields or failures that it covers */
    int64_t op;                          /* an operation to ask about for more, or 0 */
    const struct explain_episode *worst; /* for drift; otherwise NULL */
    const struct invariant *invariant;   /* for a broken `never`; otherwise NULL */
    VEC(struct explain_note) notes;
};

struct explanation {
    const char *scenario; /* the file that lines refer to */
    const char *summary;
    VEC(struct explain_finding *) findings; /* worst first */
    int64_t omitted;                        /* findings beyond the limit */
    struct pool pool;
};

/* Answers the question. An operation, interaction, entity or time that the session lacks is bad
 * input. Call explain_release after any result. */
enum status explain(const struct explain_subject *subject, const struct explain_question *question,
                    struct explanation *result, struct error *error);
void explain_release(struct explanation *explanation);
