/* Works out what a trace shows, in temporary tables that trace.c then writes out. SQLite moves them
 * to disk once they are large.
 *
 *   track (id, side, object, mask, instants)      in the order that they are listed
 *   item (item, track, t0, t1, due, op, home, piece)      in the order that they start
 *   piece (rowid, cat, name, args)      an item's text
 *   clip (op, side, actor, mask, controller, t0, t1, cat, name, args)
 *   flow (id, name, source, target)      between items, always forwards
 *   lag (actor, t, ms)
 *
 * Times are microseconds. An instant has no `t1`. An item that never started has no `t1` and no
 * `cat`. An operation may have several items on one side; its flows join the one with `home` set.
 */
#pragma once

#include "apps/trace/trace.h"

/* The values of `side`, which are the trace's process numbers. */
enum trace_side { TRACE_DESYNCS = 1, TRACE_PLAYED, TRACE_DECIDED };

/* Makes the tables. Nothing begins before `start_us`, and unfinished items last until `end_us`. A
 * failure is recorded in the store. */
void trace_tables_make(const struct trace_def *def, int64_t start_us, int64_t end_us);
