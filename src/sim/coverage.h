/* Counts the sites that run, in the array that sim_def gives; see content/sites.h. The counts are
 * not state: nothing reads them, and no snapshot has them. */
#pragma once

#include "sim/state/state.h"

static inline void cover(struct sim *sim, uint32_t site) {
    if (site && sim->coverage)
        sim->coverage[site].hits++;
}

static inline void cover_failure(struct sim *sim, uint32_t site) {
    if (site && sim->coverage)
        sim->coverage[site].failures++;
}

/* Counts the outcome of a step's condition. A test has then run, whatever the outcome. */
void cover_condition(struct sim *sim, const struct step *step, bool holds);
/* Counts a step whose turn has come, and each lap of a loop that begins with it. */
void cover_step(struct sim *sim, const struct program *program, int64_t position, bool holds);
/* Counts a failure of the written step that `step` was made from. */
void cover_failed_step(struct sim *sim, const struct step *step);
/* Counts a step as reached that is about to fail without having started. */
void cover_refused_step(struct sim *sim, const struct step *step);
