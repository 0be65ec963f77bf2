/* The changes of behaviour that releases have made on purpose, and which of them can explain why a
 * recording no longer replays the same. */
#ifndef TROUPE_RUNTIME_REPLAY_BEHAVIOUR_H
#define TROUPE_RUNTIME_REPLAY_BEHAVIOUR_H

#include "base/pool.h"
#include "log/log.h"

/* Each has a version in a recording's header. */
enum behaviour_part {
    BEHAVIOUR_SEQUENCER, /* SIM_VERSION */
    BEHAVIOUR_PATHS,     /* NAV_VERSION */
    BEHAVIOUR_HEARING,   /* HEARING_VERSION */
    BEHAVIOUR_RENDERER,  /* RENDER_VERSION */
    BEHAVIOUR_PART_COUNT,
};

/* Bits for where a replay can first differ from its recording. */
enum {
    DIFFERS_IN_ANY_TICK = 1,     /* in what a tick decides */
    DIFFERS_IN_HEARING_TICK = 2, /* the same, but only if the tick has a hearing answer */
    DIFFERS_IN_DRIFT = 4,        /* in the renderer's records */
    DIFFERS_IN_DECISIONS = DIFFERS_IN_ANY_TICK | DIFFERS_IN_HEARING_TICK,
};

struct behaviour_change {
    enum behaviour_part part;
    int version;      /* the first that has the change */
    unsigned differs; /* where it can show */
    /* A change applies to a recording that passes any one of its tests. With none, it applies to
     * every recording. The last three see only what came no later than the difference. */
    bool (*in_preamble)(const struct log_preamble *preamble);
    /* Given each source file, and the JSON of each command from an input or from a hook in C. */
    bool (*in_text)(const char *text);
    bool (*in_op)(const struct op *op);    /* given each operation, recorded or replayed */
    bool (*in_reason)(const char *reason); /* given why each step failed, likewise */
    const char *sentence;
};

struct behaviour_changes {
    const struct behaviour_change *items;
    size_t count;
};

enum { BEHAVIOUR_MOST_CHANGES = 32 };

/* The sentences of some changes. */
struct behaviour_reasons {
    const char *items[BEHAVIOUR_MOST_CHANGES];
    size_t count;
};

/* All that there have been, oldest first. */
extern const struct behaviour_changes behaviour_history;

/* This release's version of a part. */
int64_t behaviour_version(enum behaviour_part part);
/* Whether any part of the recording's release is newer than this one's. */
bool behaviour_is_newer(const struct header *header);
/* The changes since the recording was made that can show in any of the places in `differs`, as far
 * as its preamble tells. With none, such a difference is a real divergence. */
struct behaviour_reasons behaviour_explain(struct behaviour_changes changes,
                                           const struct log_preamble *recording, unsigned differs);

/* Which changes apply to a recording, going by the records that a replay has met so far. */
struct behaviour_evidence {
    struct behaviour_changes changes;
    uint32_t applying, undecided; /* a bit for each change */
    struct pool pool;
};

struct behaviour_evidence behaviour_evidence_of(struct behaviour_changes changes,
                                                const struct log_preamble *recording);
/* Takes whole encoded records of any kind. One that cannot be decoded is no evidence. */
void behaviour_evidence_add(struct behaviour_evidence *evidence, struct span records);
/* As behaviour_explain, but only the changes that are known to apply. */
struct behaviour_reasons behaviour_evidence_explain(const struct behaviour_evidence *evidence,
                                                    unsigned differs);
void behaviour_evidence_release(struct behaviour_evidence *evidence);

#endif
