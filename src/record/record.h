/* The records that make up a recording. The simulation and the renderer write them, and the log
 * and the database read them. Each is the CBOR array [kind, struct]. kinds.inl lists the kinds,
 * and structs.inl their structs.
 *
 * Their order in a log:
 * 1. The preamble: a header, the fields, the sources and the level.
 * 2. In a save or a loaded session, the snapshot that it starts from: a keyframe, its rows, the
 *    pieces of the renderer's and audio's state, and the mark of the tick before its first.
 * 3. The ticks. Each has its simulation records, perhaps a keyframe, and then a mark, which a
 *    tick with no records may lack. The renderer's records lie between ticks, after the
 *    operations that they refer to, and carry their own times.
 * 4. If a tick failed, its inputs and hook records, with no mark.
 * 5. The end record. */
#pragma once

#include "record/codec.h"
#include "record/cue.h"

enum { RECORD_FORMAT_VERSION = 2 };

enum record_kind {
#define RECORD(number, NAME, ...) RECORD_##NAME = (number),
#include "record/expand.inl"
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
    RECORD_OF_SNAPSHOT, /* state that only a restore needs */
    RECORD_OF_CONTENT,  /* new content, which is an input */
};

/* Returns whether a failure ended the session early. */
static inline bool end_is_early(const struct end *end) {
    return end->error && end->failed_in != FAILED_IN_STEP;
}

/* Room for a record of any kind. */
union record_value {
    struct op op;
    struct cue cue;
    struct audio_cue audio_cue;
    struct character_cue character_cue;
#define STRUCT(tag, rows) struct tag tag;
#include "record/expand.inl"
};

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

static inline bool record_is_cue(uint64_t kind) {
    return kind == RECORD_CUE || kind == RECORD_AUDIO || kind == RECORD_CHARACTER ||
           kind == RECORD_OUTCOME;
}

/* ---- An actor's outlook: its needs and how it scores the offers. sim/autonomy/ fills it in, and
 * `troupe why` explains it. */

struct need_state {
    const char *name;
    struct maybe_int value; /* unset if the variable is not a number */
    int64_t above;
};

/* Why an actor is or is not taking an offer at one moment. It is computed on demand, not recorded.
 */
struct outlook {
    const char *held_by; /* the interaction that holds the actor, or NULL */
    bool steered, resting;
    LIST_OF(struct need_state) needs;
    struct scored_offers offers;
};
