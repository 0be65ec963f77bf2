/* Lists the deliberate changes of behaviour between releases. When an old recording replays
 * differently, replay asks here whether such a change explains the difference. If so, the recording
 * is "outdated", and has not diverged. */
#pragma once

#include "log/log.h"

/* The parts of troupe whose versions a recording's header holds. */
enum behaviour_part {
    BEHAVIOUR_SEQUENCER, /* SIM_VERSION */
    BEHAVIOUR_PATHS,     /* NAV_VERSION */
    BEHAVIOUR_HEARING,   /* HEARING_VERSION */
    BEHAVIOUR_RENDERER,  /* RENDER_VERSION */
    BEHAVIOUR_PART_COUNT,
};

/* Flags for where a replay can first differ from its recording. */
enum {
    DIFFERS_IN_ANY_TICK = 1,     /* in what a tick decides */
    DIFFERS_IN_HEARING_TICK = 2, /* likewise, but only in a tick that has a hearing record */
    DIFFERS_IN_DRIFT = 4,        /* in the renderer's records */
    DIFFERS_IN_DECISIONS = DIFFERS_IN_ANY_TICK | DIFFERS_IN_HEARING_TICK,
};

struct behaviour_change {
    enum behaviour_part part;
    int version;      /* the part's first version with the change */
    unsigned differs; /* DIFFERS_ flags: where the change can show */
    /* Tests of whether the change affects a recording. One passing test is enough; with no tests,
     * it affects every recording. The last three see only records up to the difference. */
    bool (*in_preamble)(const struct log_preamble *preamble);
    /* Given each source file, and the JSON of each command from an input or from a hook in C. */
    bool (*in_text)(const char *text);
    bool (*in_op)(const struct op *op);    /* given each operation, recorded or replayed */
    bool (*in_reason)(const char *reason); /* given each failed step's reason, likewise */
    const char *sentence;
    /* If set, the change affects no recording that fails this, whatever the tests above say. */
    bool (*only_if)(const struct log_preamble *preamble);
};

struct behaviour_changes {
    const struct behaviour_change *items;
    size_t count;
};

enum { BEHAVIOUR_MOST_CHANGES = 64 };

/* The last version of the sequencer that had the faults in content/misreadings.h. */
enum { MISREADING_SEQUENCER = 1 };

/* The `sentence` of each change that explains a difference. */
struct behaviour_reasons {
    const char *items[BEHAVIOUR_MOST_CHANGES];
    size_t count;
};

/* Every change so far, oldest first. */
extern const struct behaviour_changes behaviour_history;

/* Returns this release's version of a part. */
int64_t behaviour_version(enum behaviour_part part);
/* Returns STATUS_NEWER if the recording has a newer version of any part than this release. */
enum status behaviour_refuse_newer(const struct log_reader *reader, struct error *error);
/* Returns the changes made since the recording that may affect it, judging by its preamble alone,
 * and that can show where `differs` says. If there are none, such a difference is a real
 * divergence. */
struct behaviour_reasons behaviour_explain(struct behaviour_changes changes,
                                           const struct log_preamble *recording, unsigned differs);

/* Tracks which changes affect a recording, from the records that a replay has read so far. */
struct behaviour_evidence {
    struct behaviour_changes changes;
    uint64_t applying, undecided; /* a bit for each change */
    struct pool pool;
};

struct behaviour_evidence behaviour_evidence_of(struct behaviour_changes changes,
                                                const struct log_preamble *recording);
/* Examines encoded records of any kind. A record that cannot be decoded is ignored. */
void behaviour_evidence_add(struct behaviour_evidence *evidence, struct span records);
/* Returns what behaviour_explain would, but only the changes that are known to affect the
 * recording. */
struct behaviour_reasons behaviour_evidence_explain(const struct behaviour_evidence *evidence,
                                                    unsigned differs);
void behaviour_evidence_release(struct behaviour_evidence *evidence);
