/* The functions that turn one record into rows, with their shared helpers. derive.c has the table
 * that says which kind of record goes to which function.
 *
 * Records are not trusted: a record that refers to a missing row changes nothing. */
#ifndef TROUPE_STORE_DERIVATIONS_H
#define TROUPE_STORE_DERIVATIONS_H

#include "base/fixed.h"
#include "store/derive.h"

#define ADD(deriver, ...) STAGE_ADD(&(deriver)->stage, __VA_ARGS__)
#define LATER(deriver, ...) STAGE_LATER(&(deriver)->stage, __VA_ARGS__)

/* Column positions in a staged row of `ops`. */
enum {
    OPS_SIM_MS = 6,
    OPS_START_MS,
    OPS_END_MS,
    OPS_LAG_MS,
    OPS_LAG_CAUSE = 11,
    OPS_BLOCKER,
    OPS_BLOCKED_ON
};

/* A column position in a staged row of `sightings`. */
enum { SIGHTINGS_END_MS = 5 };

static inline struct cell cell_name(const struct type *type, int64_t enumerator) {
    return cell_text(type->names[enumerator]);
}

/* Returns the deriver's scratch text, emptied. built_text then makes a cell of it. */
static inline struct bytes *fresh_text(struct deriver *deriver) {
    deriver->text.size = 0;
    return &deriver->text;
}

static inline struct cell built_text(struct deriver *deriver) {
    const char *text = bytes_text(&deriver->text);
    if (deriver->text.failed)
        store_fail_no_memory(deriver->stage.store);
    return cell_text(text);
}

static inline int64_t tick_of(const struct deriver *deriver, int64_t at_us) {
    int64_t rate = deriver->tick_rate;
    return tick_containing(fixed_clamp(at_us, 0, INT64_MAX / rate), rate);
}

/* derive_sim.c */
void derive_input(struct deriver *deriver, const void *record);
void derive_interaction(struct deriver *deriver, const void *record);
void derive_failed_step(struct deriver *deriver, const void *record);
void derive_op(struct deriver *deriver, const void *record);
void derive_hearing(struct deriver *deriver, const void *record);

/* derive_render.c */
void derive_timing(struct deriver *deriver, const void *record);
void derive_skip(struct deriver *deriver, const void *record);
void derive_cue(struct deriver *deriver, const void *record);
void derive_episode(struct deriver *deriver, const void *record);
void derive_dump(struct deriver *deriver, const void *record);
void derive_overrule(struct deriver *deriver, const void *record);
void derive_frames(struct deriver *deriver, const void *record);
void derive_arrival(struct deriver *deriver, const void *record);
void derive_freeze(struct deriver *deriver, const void *record);

/* derive_audio.c */
void derive_audio(struct deriver *deriver, const void *record);
void derive_character(struct deriver *deriver, const void *record);

#endif
