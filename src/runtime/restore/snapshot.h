/* A snapshot is all that a session needs in order to go on: the state of the simulation, the
 * renderer and audio. Loading, resuming and forking all start from one.
 *
 * The parts need not be from one instant. The renderer has been submitted exactly the ticks that
 * the simulation has run, but its clock may be elsewhere. Audio has followed all of the renderer's
 * records. Each driver takes its own part, so a snapshot may pass from thread to thread. */
#pragma once

#include "runtime/restore/revision.h"

/* How far the renderer may be behind the simulation, and audio behind the renderer. It is far more
 * than in any session, and bounds the work of catching up. */
#define SNAPSHOT_MOST_BEHIND_US (3600 * (int64_t)SECOND_US)

/* All zeroes is a session that has not begun. */
struct snapshot {
    int64_t ticks;             /* how many the simulation has run */
    struct revision *revision; /* the content in force, or NULL for the session's first */
    struct bytes sim, render;
    struct bytes audio;    /* empty if the session has no audio */
    struct bytes coverage; /* only in a checkpoint; see coverage_save */
    /* What the renderer and audio have written to this session's log; a fork copies that much. */
    int64_t rendered_bytes, audio_bytes;
};

void snapshot_release(struct snapshot *snapshot);

/* Appends the records that open a save or a loaded session. They leave out the revision, which is
 * in that log's preamble, and the counts. `inherited` is from render_put_inherited, or empty. */
void snapshot_put_opening(struct bytes *out, const struct snapshot *snapshot,
                          struct span inherited);
/* Appends the state of a checkpoint; see log/log.h. */
void snapshot_put_checkpoint(struct bytes *out, const struct snapshot *snapshot);

/* ---- Both of these leave the reader at the records that follow the snapshot. Release the snapshot
 * even if they fail. Rows from an older release come marked as foreign if they need mending. */

/* Reads the snapshot that a recording starts from, which is empty unless it was loaded. */
enum status snapshot_read_opening(struct log_reader *reader, struct snapshot *snapshot,
                                  struct error *error);
/* Reads the last checkpoint that has run at most `most_ticks` ticks, or else the opening. */
enum status snapshot_read_latest(struct log_reader *reader, int64_t most_ticks,
                                 struct snapshot *snapshot, struct error *error);
