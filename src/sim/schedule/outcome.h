/* Tells the game how interactions, steps and commands turn out. Each report goes only to the
 * renderer's feed, so it changes no hash. render/outcome.c makes it a cue.
 *
 * An interaction is reported once: when it fails or is cancelled, or else when it ends. */
#pragma once

#include "sim/state/state.h"

/* Call when the interaction's outcome has been set, or when it ends without one. */
void outcome_report(struct sim *sim, const struct interaction *interaction, int64_t failed_step);
/* Reports a command that does nothing, because its `if` is false. */
void outcome_report_unmet(struct sim *sim, const struct command *command);
/* Reports as cancelled an interaction that an older release began, and that cannot be restored. */
void outcome_report_misfit(struct sim *sim, const struct interaction_update *request,
                           const char *reason);
/* Logs a failed step. Reports it too if it is passed over, and so is no interaction's outcome. */
void outcome_put_failed_step(struct sim *sim, const struct failed_step *failure);
/* Call after skipping a step whose condition is false. */
void outcome_note_skip(struct interaction *interaction, int64_t position);

/* Returns the update's reason, or for a cancel that has none, says who cancelled. The text may be
 * in scratch memory. */
const char *outcome_reason(struct sim *sim, const struct interaction_update *update);
/* Returns who is acting now. A step has the command that asked for its interaction. */
struct asker outcome_asker(const struct sim *sim);
