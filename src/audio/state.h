/* Audio's state as C types, expanded from state.inl, and the writing and reading of a snapshot's
 * entries. Private to src/audio/. */
#pragma once

#include "audio/earshot.h"
#include "base/heap.h"
#include "base/random.h"
#include "content/content.h"

/* Far above what a session reaches, and low enough that no product overflows. */
#define STATE_TIME_LIMIT_US (INT64_C(1) << 51)
#define STATE_SPEED_LIMIT (INT64_C(1) << 31)

/* One turn of a breath's phase. Frequencies are in microhertz, so phase += frequency each
 * microsecond. */
#define BREATH_TURN INT64_C(1000000000000)
/* No breath goes this long without a frame, even if it is held. */
#define BREATH_LONGEST_WAIT_US (7200 * SECOND_US)
enum { BREATH_LEAST_FREQUENCY = 10000, BREATH_MOST_FREQUENCY = 20000000 };

/* Exertion is kept this much finer than intensity, since a frame may add very little. */
enum { EXERTION_FINE = 1000000 };

enum { SPACE_PROBE_DIRECTIONS = 36, SPACE_PROBE_PITCHES = 7, SPACE_PROBE_REACH_MM = 50000 };

/* Snapshots store the numbers of the next three enums: never renumber them. */
enum foot { FOOT_RIGHT, FOOT_LEFT };

enum motion { MOTION_NONE, MOTION_WALK, MOTION_FLIGHT, MOTION_ROOT, MOTION_CARRIED };

enum caption_side {
    SIDE_AROUND, /* the bed */
    SIDE_HERE,
    SIDE_ABOVE,
    SIDE_BELOW,
    /* In the order of facings: */
    SIDE_AHEAD,
    SIDE_LEFT,
    SIDE_BEHIND,
    SIDE_RIGHT,
    SIDE_COUNT,
};

enum setting_key {
    SETTING_ON,
    SETTING_MIN,
    SETTING_MAX,
    SETTING_FALLOFF,
    SETTING_VOLUME,
    SETTING_COUNT
};

/* A sound's values with the `tune` settings applied. */
struct tuned {
    bool on;
    struct spread spread;
    int64_t volume;
};

#define NUMBER(kind, least, most) typedef int64_t state_##kind##_type;
#define MAYBE(kind, least, most) typedef struct maybe_int state_##kind##_type;
#define PLAIN(kind, c_type, form) typedef c_type state_##kind##_type;
#define VECTOR(kind, tag) typedef VEC(struct tag) state_##kind##_type;
#define STRUCT(tag, rows)                                                                          \
    typedef struct tag {                                                                           \
        rows                                                                                       \
    } state_##tag##_type;
#define ITEM(tag, key, member, kind) state_##kind##_type member;
#define COMPOUND(declaration) declaration;
#define DERIVED(declaration) declaration;
#include "audio/expand.inl"

enum state_entry_kind {
#define ENTRY(number, NAME, tag) STATE_##NAME = (number),
#include "audio/expand.inl"
    STATE_ENTRY_KINDS,
};

/* Room for an entry of any kind. */
union state_entry {
#define ENTRY(number, NAME, tag) struct tag tag;
#include "audio/expand.inl"
};

/* Returns the descriptor of an entry's struct. */
const struct type *state_entry_type(enum state_entry_kind kind);

/* Appends an entry. `value` is the struct of its kind. */
void state_put(struct bytes *out, enum state_entry_kind kind, const void *value);

/* ---- Call the rest inside pool_run. */

/* Returns a copy of `word` that lasts as long as the pool; NULL for NULL. `words` has the copies.
 */
const char *state_keep_word(struct pool *pool, struct map *words, const char *word);

struct state_reader {
    struct span rest;
    struct arena *scratch; /* reset for each entry; its pool gets the words and the VECs */
    struct map *words;
    int64_t now_us; /* the snapshot's time, once its first entry has been read */
};

/* Decodes and checks the next entry, or fails the pool with STATUS_DAMAGED. Its DERIVED members are
 * zero. */
enum state_entry_kind state_take(struct state_reader *reader, union state_entry *entry);

/* Fails the pool with STATUS_DAMAGED unless `holds`. `what` names the part that is wrong. */
static inline void state_require(struct pool *pool, bool holds, const char *what) {
    if (!holds)
        pool_fail(pool, STATUS_DAMAGED, "the saved state of the audio has an impossible %s", what);
}
