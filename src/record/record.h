/* The records that make up a recording. The simulation and the renderer write them, and the log
 * and the database read them. Each is the CBOR array [kind, struct].
 *
 * Their order in a log:
 * 1. The preamble: a header, the fields, the sources and the level.
 * 2. The ticks. Each has its simulation records, perhaps a keyframe, and then a mark. A tick with
 * no records may have no mark. The renderer's records lie between ticks, after the operations that
 *    they refer to, and carry their own times.
 * 3. If a tick failed, its inputs and hook records, with no mark.
 * 4. The end record. */
#ifndef TROUPE_RECORD_RECORD_H
#define TROUPE_RECORD_RECORD_H

#include "record/choice.h"
#include "record/codec.h"
#include "record/cue.h"
#include "record/hook_action.h"

enum { RECORD_FORMAT_VERSION = 1 };

/* The numbers are permanent. `record_kinds` in record.c gives each kind's struct and source. */
enum record_kind {
    RECORD_HEADER,
    RECORD_FIELD,
    RECORD_SOURCE,
    RECORD_LEVEL,
    RECORD_TICK, /* a mark, which closes a tick */
    RECORD_END,
    RECORD_KEYFRAME, /* followed by a RECORD_SAVED for every row of the state */
    RECORD_SAVED,
    RECORD_CHANGE,
    RECORD_INPUT,
    RECORD_OP,
    RECORD_PATH,
    RECORD_HEARING,
    RECORD_INTERACTION,
    RECORD_ARRIVAL,
    RECORD_FREEZE,
    RECORD_FRAMES,
    RECORD_TIMING,
    RECORD_CUE,
    RECORD_SKIP,
    RECORD_EPISODE,
    RECORD_DUMP,
    RECORD_OVERRULE,
    RECORD_SCENE, /* one follows each keyframe, and is followed by its RECORD_RECAPs */
    RECORD_RECAP,
    RECORD_AUDIO,
    RECORD_CHARACTER,
    RECORD_HOOK,
    RECORD_FAILED_STEP, /* a replay does not compare it */
    RECORD_KIND_COUNT,
};

/* Which part of the program a kind of record comes from. */
enum record_source {
    RECORD_OF_LATER_RELEASE, /* this release does not know the kind */
    RECORD_OF_PREAMBLE,
    RECORD_OF_STRUCTURE, /* it divides the log: a mark, a keyframe or the end */
    RECORD_OF_SIM,
    RECORD_OF_CLOCK,    /* real time, as the renderer was told it */
    RECORD_OF_RENDERER, /* what the renderer decided */
    RECORD_OF_AUDIO,    /* derived from earlier cues; neither hashed nor compared */
};

/* An SQL query that the session must make true. */
struct expectation {
    const char *name, *query;
};

struct expectations {
    const struct expectation *items;
    size_t count;
};

struct header {
    int64_t format;
    const char *version; /* of the release that wrote it */
    /* Behaviour versions: each is raised when a release changes those results on purpose. */
    int64_t sequencer, paths, hearing, renderer;
    uint64_t seed, content_hash;
    int64_t tick_rate, frame_rate;
    bool realtime;
    const char *parent; /* for a fork: the uid of the session that it was forked from */
    int64_t fork_tick;  /* for a fork: the first tick that it does not share */
    struct expectations expectations;
    int64_t host_hooks; /* bit n is set if the host had a C hook of kind n */
    bool extra_stalls;  /* it had stalls that are not in its scenario */
};

/* Declares one field of the state. */
struct field_record {
    int64_t id;
    const char *table, *name, *type;
};

/* A text file as it was read. The first is the scenario. */
struct source {
    const char *name, *text;
};

struct level_record {
    struct span encoded;
};

/* Closes a tick. The hash chains everything that the simulation has done so far. */
struct mark {
    int64_t tick;
    uint64_t hash;
};

/* Where a session failed. Recordings of the first release have FAILED_UNKNOWN. */
enum failure_place {
    FAILED_UNKNOWN,
    FAILED_IN_TICK, /* the tick numbered `ticks`, which did not complete */
    FAILED_IN_RENDERER,
    FAILED_OUTSIDE, /* memory, a disk or the host; a replay would not fail in the same way */
    FAILED_IN_STEP, /* a mistake in the content failed a step, and the session ran on to its end */
};

struct end {
    int64_t ticks, ops;
    uint64_t hash;
    const char *error; /* why the session failed, if it did; the members below add detail */
    int64_t failed_in; /* enum failure_place */
    const char *file;
    int64_t line;          /* in that file */
    const char *traceback; /* Lua's stack, innermost first, one call a line */
    int64_t failed_tick;   /* for FAILED_IN_STEP; any other failure came at `ticks` */
};

/* Returns whether a failure ended the session early. */
static inline bool end_is_early(const struct end *end) {
    return end->error && end->failed_in != FAILED_IN_STEP;
}

/* Introduces a copy of the whole state at the end of a tick. */
struct keyframe {
    int64_t tick;
    uint64_t state_hash;
    int64_t rows;
};

/* A row of the state was added, changed or removed. Its key is (table, entity, name, id, index). */
struct change {
    int64_t table; /* enum table */
    const char *entity, *name;
    int64_t id, index;
    int64_t op; /* the operation that caused the change, or 0 */
    bool gone;
    struct span cells; /* a CBOR map from field id to new value, where null means the default */
};

enum origin { ORIGIN_NONE, ORIGIN_SCRIPT, ORIGIN_CLIENT, ORIGIN_RENDERER };

/* A command that reached the simulation. */
struct input {
    int64_t origin; /* enum origin */
    const char *kind;
    const char *command; /* JSON */
    const char *dump;    /* the reason, if the command asks for a queue dump */
    int64_t line;
};

/* The result of a path query. */
struct path_answer {
    const char *actor;
    struct points points; /* none if there is no path */
    bool walked;          /* the actor and points are left out: the next route operation has them */
};

/* Whether one listener heard one sound. */
struct hearing_answer {
    const char *sound, *source, *listener;
    int64_t op;
    bool heard;
    int64_t direct_mm, path_mm;
};

/* How an interaction ended. */
enum outcome {
    OUTCOME_NONE,
    OUTCOME_DONE,
    OUTCOME_CANCELLED,
    OUTCOME_PREEMPTED,
    OUTCOME_BUSY,
    OUTCOME_UNREACHABLE,
};

/* Each comment lists the members of `struct asker` that the kind sets. */
enum asker_kind {
    ASKER_UNKNOWN,
    ASKER_SCRIPT,   /* line, input */
    ASKER_CLIENT,   /* input */
    ASKER_RULE,     /* line, hook; perhaps the op or interaction that triggered the hook */
    ASKER_HOST,     /* the same for a hook in C, without the line */
    ASKER_STEP,     /* line, interaction; in a handler, the op that has the event */
    ASKER_REACTION, /* op: the sound, sighting or crossing */
    ASKER_CHOICE,
    ASKER_DOES,
    ASKER_PRIORITY, /* interaction: the one that pre-empted */
};

/* What asked for an interaction, or for its cancellation. */
struct asker {
    int64_t kind; /* enum asker_kind */
    int64_t line;
    const char *hook; /* "on_timer" */
    int64_t interaction, op;
    int64_t input; /* its number among the tick's input records, from 1 */
};

/* An update on an interaction. The first has its name; later ones have only what has changed. */
struct interaction_news {
    int64_t id;
    const char *name, *actor;
    int64_t asked_us;
    struct maybe_int start_us, end_us;
    int64_t outcome;     /* enum outcome */
    int64_t failed_step; /* from 1, in the order written */
    const char *reason;
    struct scored_offers offers; /* those that its actor scored, if the actor chose it */
    struct asker asked_by;       /* in the first update */
    struct asker cancelled_by;   /* when it is cancelled or pre-empted */
    int64_t cancelled_us;        /* when that happened */
};

struct failed_step {
    int64_t interaction, at_us;
    int64_t step;    /* from 1, in the order written; 0 before the first */
    int64_t outcome; /* enum outcome */
    const char *reason;
    bool passed_over; /* in a handler or `on_cancel`, so the interaction went on */
    int64_t line;
};

/* When a tick reached the renderer, if that was after its start. */
struct arrival {
    int64_t tick, at_us;
};

/* A span in which the renderer stood still. */
struct freeze {
    int64_t at_us, for_us;
};

/* Real time only: when a frame began, and the gaps to the frames after it. */
struct frames {
    int64_t at_us;
    struct ints gaps_us;
};

/* Why the renderer fell behind the simulation. */
enum drift_cause {
    CAUSE_NONE,
    CAUSE_STALL,
    CAUSE_BRANCH,
    CAUSE_AVOIDANCE,
    CAUSE_PARTNER,
    CAUSE_CHANNEL,
};

/* How the renderer caught up. */
enum recovery {
    RECOVERY_NONE,
    RECOVERY_ROUTE,
    RECOVERY_CUT,
    RECOVERY_SCALE,
    RECOVERY_IDLE,
    RECOVERY_RESYNC,
    RECOVERY_COUNT,
};

/* An operation started, ended, did both, or was withdrawn. A later end replaces an earlier one. */
struct timing {
    int64_t op;
    struct maybe_int start_us, end_us;
    bool withdrawn;
    /* For a late start: why, and the operation and channel that it last waited for. */
    int64_t cause; /* enum drift_cause */
    int64_t blocker;
    const char *blocked_on;
};

/* A clip that was skipped entirely. */
struct skip {
    int64_t op, controller;
};

/* A span in which an actor lagged. It is written when it begins, and again in full when it ends or
 * the session does. */
struct episode {
    int64_t id;
    const char *actor;
    int64_t start_us;
    struct maybe_int end_us;
    int64_t peak_us;
    int64_t cause; /* enum drift_cause */
    const char *blocked_on;
    int64_t op, blocker;  /* the first late operation, and the one that held it up */
    int64_t recovered_by; /* enum recovery */
    bool persistent;
};

struct dump_entry {
    int64_t op;
    int64_t kind; /* enum op_kind; for a barrier, that of its operation */
    bool barrier;
    struct channels channels;
    int64_t blocked_by; /* the operation of the earliest entry that shares a channel */
};

/* A listing of the renderer's queue. */
struct dump {
    int64_t at_us;
    const char *reason;
    int64_t total; /* entries in the queue, which may be more than are listed */
    LIST_OF(struct dump_entry) entries;
};

/* `op` tried to set a field that `by`, with a later stamp, had already set. Its value was not
 * shown. */
struct overrule {
    int64_t op, by, at_us;
    const char *entity, *field;
};

/* The next `cues` recap records are cues that rebuild the whole scene as it is at this time. */
struct scene {
    int64_t at_us, cues;
};

/* Room for a record of any kind. */
union record_value {
    struct header header;
    struct field_record field_record;
    struct source source;
    struct level_record level_record;
    struct mark mark;
    struct end end;
    struct keyframe keyframe;
    struct change change;
    struct input input;
    struct op op;
    struct path_answer path_answer;
    struct hearing_answer hearing_answer;
    struct interaction_news interaction_news;
    struct arrival arrival;
    struct freeze freeze;
    struct frames frames;
    struct timing timing;
    struct cue cue;
    struct skip skip;
    struct episode episode;
    struct dump dump;
    struct overrule overrule;
    struct scene scene;
    struct audio_cue audio_cue;
    struct character_cue character_cue;
    struct hook_actions hook_actions;
    struct failed_step failed_step;
};

MANIFEST_TYPE(type_outcome, int64_t);
extern const struct type type_origin, type_asker_kind, type_failure_place, type_drift_cause,
    type_recovery;

struct record_about {
    const char *name;
    const struct type *type;
    enum record_source source;
};

extern const struct record_about record_kinds[RECORD_KIND_COUNT];

/* A record that is still encoded. Skip kinds from RECORD_KIND_COUNT up: a later release wrote them.
 */
struct record {
    uint64_t kind;
    struct span whole, body;
};

/* Appends a record. Returns the part that is hashed: all but its annotations and the end of its
 * map. The span is valid until `out` changes. */
struct span record_put(struct bytes *out, enum record_kind kind, const void *value);
/* Takes the next record from the front of `in`, without decoding it. */
enum codec_result record_take(struct span *in, struct record *record);
/* Decodes a record into `value`, which is the struct of its kind. Fails as codec_get does. */
enum status record_get(const struct record *record, struct arena *arena, void *value,
                       struct error *error);
/* Returns the record's body without its annotations and the end of its map. */
struct span record_substance(const struct record *record);
/* Returns whether two records are equal apart from their annotations. */
bool record_equal(const struct record *a, const struct record *b);

static inline enum record_source record_source_of(uint64_t kind) {
    return kind < RECORD_KIND_COUNT ? record_kinds[kind].source : RECORD_OF_LATER_RELEASE;
}

/* Returns whether the renderer writes this kind of record. */
static inline bool record_is_renderers(uint64_t kind) {
    return record_source_of(kind) == RECORD_OF_CLOCK ||
           record_source_of(kind) == RECORD_OF_RENDERER;
}

#endif
