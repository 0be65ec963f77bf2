/* Turns what a run does into clues, and keeps those that the archive wants. */
#pragma once

#include "apps/explore/archive.h"
#include "base/arena.h"
#include "runtime/coverage.h"
#include "sim/traits.h"

/* One trait of the state, hashed. */
struct atom {
    struct clue clue;
    int64_t repeats; /* how many more entities have the very same trait */
    bool is_new;     /* it was not there at the look before */
    bool is_initial; /* a variable has the value that it started with, which is no news */
    bool is_steady;  /* it is fit to be paired with others */
};

/* A slot of the table by which atoms are found. It is empty unless its `look` is the set's. */
struct atom_slot {
    uint64_t look;
    size_t index;
};

struct atom_set {
    uint64_t look;
    VEC(struct atom) atoms;
    struct atom_slot *slots;
    size_t capacity; /* a power of two */
};

/* Set `archive`, and zero the rest. Its memory is in the archive's pool, so call each function
 * inside pool_run. */
struct novelty {
    struct archive *archive;
    int64_t cost;                  /* of the run's history; the caller keeps it up to date */
    VEC(struct clue) wanted;       /* the caller empties these two */
    VEC(struct feature *) visited; /* those with `new_picks` or `new_hits` */
    bool is_busy;                  /* at the last look, a command was still being carried out */
    bool has_changed;              /* the last look found an atom that is new and steady */

    const struct trait *trait; /* the one being added */
    struct atom_set now, before;
    struct site_count *counted; /* the counts of coverage when they were last read */
    uint64_t looks, whole;
    struct arena scratch;
};

/* Takes the state that a run starts from, in which nothing counts as new. */
void novelty_begin(struct novelty *novelty, const struct sim *sim,
                   const struct coverage_counts *counts);
/* Considers what has changed in the state since the last look. */
void novelty_look(struct novelty *novelty, const struct sim *sim);
/* Considers the outcomes among a tick's records. */
void novelty_read_log(struct novelty *novelty, struct span log);
/* Considers the code that has run since the last call. */
void novelty_read_coverage(struct novelty *novelty, const struct content_coverage *coverage);
/* Considers a clue that is not read from the state. `family` is any small number. */
void novelty_note(struct novelty *novelty, enum feature_sort sort, uint64_t family, uint64_t key);
/* Counts a run that starts from the feature. */
void novelty_count_pick(struct novelty *novelty, struct feature *feature);

/* Returns a number with only its highest `bits` bits kept, so that near numbers are the same. */
uint64_t novelty_round(int64_t number, int bits);
