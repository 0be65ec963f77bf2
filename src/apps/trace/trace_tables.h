/* What a trace shows, worked out in temporary tables, which SQLite keeps on disk once they are
 * large.
 *
 *   track (id, side, object, mask, instants)      in the order that they are listed
 *   item (item, track, t0, t1, due, op, home, piece)      in the order that they start
 *   piece (rowid, cat, name, args)      an item's text
 *   clip (op, side, actor, mask, controller, t0, t1, cat, name, args)
 *   flow (id, name, source, target)      between items, always forwards
 *   lag (actor, t, ms)
 *
 * Times are microseconds. An instant has no `t1`, and neither has what never started, whose `cat`
 * is NULL. Of an operation's items on one side, one is its `home`, which its flows join. */
#ifndef TROUPE_APPS_TRACE_TRACE_TABLES_H
#define TROUPE_APPS_TRACE_TRACE_TABLES_H

#include "apps/trace/trace.h"

/* The values of `side`, which are the trace's process numbers. */
enum trace_side { TRACE_DESYNCS = 1, TRACE_PLAYED, TRACE_DECIDED };

/* What is unfinished lasts until `end_us`. Failure goes to the store. */
void trace_tables_make(const struct trace_def *def, int64_t end_us);

#endif
