/* The simulation's rows at a tick of a recording, read from its records without simulating. This
 * works even for a recording that this release does not reproduce. */
#pragma once

#include "log/log.h"

/* Appends a snapshot for sim_restore, of the end of `tick`, with `keyframe.foreign` set. Tick -1
 * gives nothing, as sim_save does before the first tick. A tick that the recording lacks is bad
 * input. It moves the reader. */
enum status recorded_rows_at(struct log_reader *log, int64_t tick, struct bytes *snapshot,
                             struct error *error);
