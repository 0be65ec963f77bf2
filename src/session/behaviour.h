/* The changes of behaviour that releases have made on purpose, and which of them can explain why a
 * recording no longer replays the same. */
#ifndef TROUPE_SESSION_BEHAVIOUR_H
#define TROUPE_SESSION_BEHAVIOUR_H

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
    bool meshes_only;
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
/* The changes since the recording was made that apply to its level, and can show in any of the
 * places in `differs`. With none, such a difference is a real divergence. */
struct behaviour_reasons behaviour_explain(struct behaviour_changes changes,
                                           const struct log_preamble *recording, unsigned differs);

#endif
