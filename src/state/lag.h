/* Each entity's lag through a recording, as docs/renderer.md defines it. The renderer records only
 * episodes, so this follows its playheads from the operations, their timings and their cues.
 *
 * The result is a set of straight pieces, in no order. An entity's lag at a time is the greatest
 * of its pieces there, or 0 if it has none. A cue gives a detour only to the millimetre, so after
 * one a walker's lag may be out by the time that it takes to walk LAG_SLACK_MM. */
#pragma once

#include "base/map.h"
#include "log/log.h"

enum { LAG_SLACK_MM = 3 };

/* A loaded session's log lacks the route of a walk that the simulation had already finished. */
#define LAG_UNKNOWN INT64_MAX

struct lag_piece {
    int64_t from_us, to_us; /* both included */
    int64_t lag_us;         /* at `from_us`; or LAG_UNKNOWN */
    int64_t rate;           /* of playing, in thousandths; 0 while waiting */
};

int64_t lag_piece_at(const struct lag_piece *piece, int64_t at_us);

/* Initialise `pool`, `put` and `context`. Call its functions inside the pool's pool_run. */
struct lag_tracer {
    struct pool *pool;
    void (*put)(void *context, const char *entity, const struct lag_piece *piece);
    void *context;

    struct map ops_by_id, performers;
    struct list ops;
    int64_t now_us; /* how far the renderer has got */
    int64_t scenes;
    struct arena scratch;
};

/* Takes each batch of the log in turn, from its start. */
void lag_tracer_take(struct lag_tracer *tracer, const struct log_batch *batch);
/* Gives the pieces of whatever is still waiting or playing. */
void lag_tracer_finish(struct lag_tracer *tracer);
