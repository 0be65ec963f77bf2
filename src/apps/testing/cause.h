/* The cause of a failure: what makes two failures the same bug. `soak` and `explore` group failures
 * by it, and the shrinker keeps it while it takes inputs away.
 *
 * These structs hold no pointers, so a child process can leave them in shared memory. */
#pragma once

#include "platform/program/child.h"
#include "runtime/test_run.h"

/* Each comment says what tells two causes of that kind apart. */
enum cause_kind {
    CAUSE_UNSET,
    CAUSE_NEVER, /* the invariant's name */
    /* The file and line, or else the message without its names and numbers. For a hook that ran
     * into a limit, the file and the hook. */
    CAUSE_ERROR,
    CAUSE_EXPECT,     /* the query's name */
    CAUSE_CRASH,      /* the signal, and the assertion if one failed */
    CAUSE_TIMEOUT,    /* nothing */
    CAUSE_DIVERGENCE, /* nothing */
    CAUSE_SOMETIMES,  /* the invariant's name. It is no failure, but can be a trial's goal */
    CAUSE_KINDS
};

enum { CAUSE_KEY_SIZE = 320, CAUSE_WHAT_SIZE = 1024, CAUSES_MOST = 64 };

/* A query may give a false value, or none: NULL, no row or an error. */
enum cause_manner { MANNER_ANY, MANNER_FALSE, MANNER_NO_VALUE };

struct cause {
    enum cause_kind kind;
    char key[CAUSE_KEY_SIZE];   /* the same on any machine; just the name, if there is one */
    char what[CAUSE_WHAT_SIZE]; /* one line for users: the name, or FILE:LINE and the message */
    struct maybe_int at_us;     /* when it happened, if that is known */
    enum cause_manner manner; /* no part of being the same cause, but a trial's goal keeps to it */
};

/* The distinct causes of one session, earliest first; those without a time come last. If there are
 * more than CAUSES_MOST, the last are left out. All zeroes is empty. */
struct causes {
    size_t count;
    struct cause items[CAUSES_MOST];
};

bool cause_is_same(const struct cause *a, const struct cause *b);
/* Returns "never", "error", "expect", "crash", "timeout", "divergence" or "sometimes". */
const char *cause_kind_name(enum cause_kind kind);
/* Returns CAUSE_UNSET for any other text. */
enum cause_kind cause_kind_named(const char *name);

/* `kind` is CAUSE_NEVER, CAUSE_SOMETIMES or CAUSE_EXPECT. */
struct cause cause_of_name(enum cause_kind kind, const char *name, struct maybe_int at_us);
/* `file` may be NULL. `content` tells which files and names are the scenario's, and may be NULL. */
struct cause cause_of_error(const struct content *content, const char *file, int64_t line,
                            const char *message);
/* Does the same for a session's failure, and adds its time unless `content` is NULL. */
struct cause cause_of_failure(const struct content *content, const struct failure *failure);
/* For a query that failed, or an invariant that held. */
struct cause cause_of_verdict(const struct verdict *verdict);
/* For a child that ended before it had done its work. */
struct cause cause_of_death(const struct child *child, bool timed_out);
/* `difference` says what differed, in one line. */
struct cause cause_of_divergence(const char *difference, struct maybe_int at_us);

/* Does nothing if the same cause is there already. */
void causes_add(struct causes *causes, const struct cause *cause);
/* Adds the causes of a session: its broken `never`s, its failed queries, and `error` if that has a
 * status. `run` and `error` are from test_run_execute. */
void causes_add_run(struct causes *causes, const struct content *content,
                    const struct test_run *run, const struct error *error);
/* Returns the item that is the same as `cause`, or NULL. */
const struct cause *causes_find(const struct causes *causes, const struct cause *cause);
