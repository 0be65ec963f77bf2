/* Snapshots of the simulation, as its other files use them. sim.h has sim_save and sim_restore.
 *
 * A snapshot is these records, in this order:
 * 1. A keyframe.
 * 2. Every row, table by table and oldest first. A row may be followed by its provenance: whether a
 *    client steers an entity, the rule that gave a bare step, a lane's place among its entity's
 * busy lanes, a timer's line and asker, or for the session, the rule that last added to the state.
 * 3. An interaction record for each running interaction, and the `ongoing` records.
 * 4. The last tick's mark. */
#pragma once

#include "sim/state/state.h"

/* Moves the simulation to other content and hooks: makes the world and the planners anew, and
 * rebuilds every index from the rows. The seed stays. Call it inside a tick, once the alarms of
 * the tick's first instant have fired.
 *
 * The rows must name only what `def` has: kinds, cast members, doors and programs. Each lane must
 * fit its program, and each bare step must compile.
 *
 * Every row, name, entity, interaction, lane and timer moves in memory, and all else in the pool,
 * such as `scratch`, is freed. Work that is pending at this instant is kept: raised hooks, woken
 * interactions and entities, and requests that are not logged yet. So are askers and the lines of
 * timers. An actor whose zones differ leaves and enters them at this instant, but a zone that is
 * gone is dropped silently. */
void snapshot_rebuild(struct sim *sim, const struct sim_def *def);

/* Call at the very start of a tick, if `foreign` is set. Mends the rows that an older release
 * decided, and writes an adjustment for each thing that it does. */
void snapshot_mend(struct sim *sim);

/* Appends only a keyframe, its rows and the last tick's mark, as a log would have them. Unlike
 * sim_save, it checks that no write bypassed the journal. */
enum status snapshot_put_keyframe(struct sim *sim, struct bytes *out, struct error *error);

/* ---- What the files of this folder share. */

/* Sets up a simulation that is zeroed, apart from its pool's guard and any world and planners that
 * it has taken over. It is in sim.c, as is the next.
 */
enum status sim_init(struct sim *sim, const struct sim_def *def, struct error *error);
/* Frees all that the simulation owns. `sim` may be a copy of the struct. */
void sim_release(struct sim *sim);

/* Appends a snapshot without its `ongoing` records. The journal must be flushed. */
void snapshot_write(struct sim *sim, struct bytes *out);
/* Fills a new simulation from a snapshot. Unless that is `trusted`, checks every row first. */
void snapshot_read(struct sim *sim, struct span snapshot, bool trusted);
