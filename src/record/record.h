/* The records of a recording. Each is the CBOR array [kind, struct].
 *
 * The preamble is a header, the fields, the sources and the level. Then come the ticks: a tick's
 * simulation records, perhaps a keyframe, and its mark. A tick with no records may have no mark.
 * The renderer's records lie between ticks, after the operations that they speak of, and carry
 * their own times. The last record is the end. The inputs and hook records of a tick that failed
 * come just before it, with no mark. */
#ifndef TROUPE_RECORD_RECORD_H
#define TROUPE_RECORD_RECORD_H

#include "record/audio_cue.h"
#include "record/character_cue.h"
#include "record/choice.h"
#include "record/codec.h"
#include "record/cue.h"
#include "record/hook_action.h"

enum { RECORD_FORMAT_VERSION = 1 };

/* The numbers are permanent. */
enum record_kind {
    RECORD_HEADER,      /* struct header */
    RECORD_FIELD,       /* struct field_record */
    RECORD_SOURCE,      /* struct source */
    RECORD_LEVEL,       /* struct level_record */
    RECORD_TICK,        /* struct mark */
    RECORD_END,         /* struct end */
    RECORD_KEYFRAME,    /* struct keyframe, then a RECORD_SAVED for every row of the state */
    RECORD_SAVED,       /* struct change */
    RECORD_CHANGE,      /* struct change */
    RECORD_INPUT,       /* struct input */
    RECORD_OP,          /* struct op */
    RECORD_PATH,        /* struct path_answer */
    RECORD_HEARING,     /* struct hearing_answer */
    RECORD_INTERACTION, /* struct interaction_news */
    /* The renderer's. It is told the first three, and decides the rest. */
    RECORD_ARRIVAL,  /* struct arrival */
    RECORD_FREEZE,   /* struct freeze */
    RECORD_FRAMES,   /* struct frames */
    RECORD_TIMING,   /* struct timing */
    RECORD_CUE,      /* struct cue */
    RECORD_SKIP,     /* struct skip */
    RECORD_EPISODE,  /* struct episode */
    RECORD_DUMP,     /* struct dump */
    RECORD_OVERRULE, /* struct overrule */
    RECORD_SCENE,    /* struct scene, then its RECORD_RECAPs; one follows each keyframe */
    RECORD_RECAP,    /* struct cue */
    /* Worked out from the cues before it. Nothing is hashed or compared with it. */
    RECORD_AUDIO,       /* struct audio_cue */
    RECORD_CHARACTER,   /* struct character_cue; likewise */
    RECORD_HOOK,        /* struct hook_actions, among its tick's simulation records */
    RECORD_FAILED_STEP, /* struct failed_step; likewise, and not compared */
    RECORD_KIND_COUNT,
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
    const char *parent; /* a fork's: the uid of the session that it left, */
    int64_t fork_tick;  /* and the first tick that is its own */
    struct expectations expectations;
    int64_t host_hooks; /* bit n if the host had a hook of kind n in C */
    bool extra_stalls;  /* it had stalls that its scenario does not give */
};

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

struct mark {
    int64_t tick;
    uint64_t hash;
};

/* Where a session failed. A recording of the first release does not say. */
enum failure_place {
    FAILED_UNKNOWN,
    FAILED_IN_TICK, /* the one after the last, whose number is `ticks` */
    FAILED_IN_RENDERER,
    FAILED_OUTSIDE, /* memory, a disk or the host; a replay would not meet it */
    FAILED_IN_STEP, /* a mistake in the content failed a step, and the session ran on to its end */
};

struct end {
    int64_t ticks, ops;
    uint64_t hash;
    const char *error; /* why the session failed, if it did; the rest tell more of that */
    int64_t failed_in; /* enum failure_place */
    const char *file;
    int64_t line;          /* of that file */
    const char *traceback; /* Lua's calls, innermost first, a line each */
    int64_t failed_tick;   /* of a step; any other failure came at `ticks` */
};

/* Whether a failure ended the session before its time. */
static inline bool end_is_early(const struct end *end) {
    return end->error && end->failed_in != FAILED_IN_STEP;
}

/* The state at the end of its tick. */
struct keyframe {
    int64_t tick;
    uint64_t state_hash;
    int64_t rows;
};

/* A row of the state came to be, changed or went. A row's key is (table, entity, name, id, index).
 */
struct change {
    int64_t table; /* enum table */
    const char *entity, *name;
    int64_t id, index;
    int64_t op; /* that brought it about, if one did */
    bool gone;
    struct span cells; /* a CBOR map from field id to new value, where null means the default */
};

enum origin { ORIGIN_NONE, ORIGIN_SCRIPT, ORIGIN_CLIENT, ORIGIN_RENDERER };

struct input {
    int64_t origin; /* enum origin */
    const char *kind;
    const char *command; /* JSON */
    const char *dump;    /* the reason, if it asks for one */
    int64_t line;
};

struct path_answer {
    const char *actor;
    struct points points; /* none if there is no way */
    bool walked;          /* instead of both: they are those of the next route operation */
};

struct hearing_answer {
    const char *sound, *source, *listener;
    int64_t op;
    bool heard;
    int64_t direct_mm, path_mm;
};

enum outcome {
    OUTCOME_NONE,
    OUTCOME_DONE,
    OUTCOME_CANCELLED,
    OUTCOME_PREEMPTED,
    OUTCOME_BUSY,
    OUTCOME_UNREACHABLE,
};

enum asker_kind {
    ASKER_UNKNOWN,
    ASKER_SCRIPT,   /* line, input */
    ASKER_CLIENT,   /* input */
    ASKER_RULE,     /* line, hook; perhaps the op that it was told of, or on_done's interaction */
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
    int64_t input; /* its place among the tick's input records, from 1 */
};

/* The first news of an interaction has its name; later news has only what is new. */
struct interaction_news {
    int64_t id;
    const char *name, *actor;
    int64_t asked_us;
    struct maybe_int start_us, end_us;
    int64_t outcome;     /* enum outcome */
    int64_t failed_step; /* from 1, in the order written */
    const char *reason;
    struct scored_offers offers; /* that its actor weighed, if it began of its own accord */
    struct asker asked_by;       /* in the first news */
    struct asker cancelled_by;   /* with the outcome of a cancel or a pre-emption, */
    int64_t cancelled_us;        /* and its time */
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

struct freeze {
    int64_t at_us, for_us;
};

/* Real time only: when a frame began, and the gaps to the frames after it. */
struct frames {
    int64_t at_us;
    struct ints gaps_us;
};

enum drift_cause {
    CAUSE_NONE,
    CAUSE_STALL,
    CAUSE_BRANCH,
    CAUSE_AVOIDANCE,
    CAUSE_PARTNER,
    CAUSE_CHANNEL,
};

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
    /* Of a late start: why, and the operation and the channel's object that it last waited for. */
    int64_t cause; /* enum drift_cause */
    int64_t blocker;
    const char *blocked_on;
};

/* A controller that was dropped whole. */
struct skip {
    int64_t op, controller;
};

/* Written as it begins, and again, whole, as it ends or the last tick comes. */
struct episode {
    int64_t id;
    const char *actor;
    int64_t start_us;
    struct maybe_int end_us;
    int64_t peak_us;
    int64_t cause; /* enum drift_cause */
    const char *blocked_on;
    int64_t op, blocker;  /* the operation that was late as it began, and what held that up */
    int64_t recovered_by; /* enum recovery */
    bool persistent;
};

struct dump_entry {
    int64_t op;
    int64_t kind; /* enum op_kind, of a barrier's operation too */
    bool barrier;
    struct channels channels;
    int64_t blocked_by; /* the operation of the foremost entry that overlaps it */
};

struct dump {
    int64_t at_us;
    const char *reason;
    int64_t total; /* entries in the queue, which may be more than are listed */
    LIST_OF(struct dump_entry) entries;
};

/* `op` came to set a field after `by`, whose stamp is later, so its value was not shown. */
struct overrule {
    int64_t op, by, at_us;
    const char *entity, *field;
};

/* The next `cues` recaps bring a game that knows nothing up to this moment. */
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

extern const struct type type_origin, type_asker_kind, type_failure_place, type_outcome,
    type_drift_cause, type_recovery;

struct record_about {
    const char *name;
    const struct type *type;
};

extern const struct record_about record_kinds[RECORD_KIND_COUNT];

/* A record still encoded. A later release may write kinds from RECORD_KIND_COUNT up: skip them. */
struct record {
    uint64_t kind;
    struct span whole, body;
};

/* Returns what was written, less its notes and the closing of its map: the part that is hashed. It
 * lasts until `out` changes. */
struct span record_put(struct bytes *out, enum record_kind kind, const void *value);
enum codec_result record_take(struct span *in, struct record *record);
/* `value` is the struct of the record's kind. See codec_get. */
enum status record_get(const struct record *record, struct arena *arena, void *value,
                       struct error *error);
/* The body, less its notes and the closing of its map. */
struct span record_substance(const struct record *record);
/* Whether they are the same but for their notes. */
bool record_equal(const struct record *a, const struct record *b);

static inline bool record_is_renderers(uint64_t kind) {
    return kind >= RECORD_ARRIVAL && kind <= RECORD_RECAP;
}

#endif
