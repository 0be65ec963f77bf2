/* The renderer: a deterministic function from operations, and their arrival times, to cues and
 * timings. It has no clock, and its output does not depend on how time is divided into calls.
 * runtime/ drives it. */
#pragma once

#include "content/content.h"

/* The version is raised whenever a release changes playback on purpose. */
enum {
    RENDER_VERSION = 3,
    RENDER_QUEUE_LIMIT = 200000,    /* operations waiting in the queue */
    RENDER_BACKLOG_LIMIT = 2000000, /* operations waiting to enter it */
};

struct render;

struct render_def {
    const struct content *content; /* must outlive the renderer */
    uint64_t seed;
    struct bytes *records;  /* the renderer's records are appended here */
    struct bytes *feedback; /* an input record is appended here for each resync */
};

/* An entry has entered or left the queue. */
struct render_queue_event {
    uint64_t key; /* identifies the entry while it is in the queue */
    int64_t at_us, place;
    const struct dump_entry *entry; /* NULL when it leaves */
};

struct render_watcher {
    void (*tell)(void *context, const struct render_queue_event *event);
    void *context;
};

/* After a call has failed, only render_destroy may be called. */
enum status render_create(const struct render_def *def, struct render **render,
                          struct error *error);
void render_destroy(struct render *render);
/* Sets a callback for changes to the queue, and tells it at once of the entries that are there.
 * Watching does not affect the renderer. */
void render_watch(struct render *render, struct render_watcher watcher);

/* Submits a tick's records, of which the renderer uses the operations, outcomes, dumps, resyncs and
 * keyframe. Ticks must come in order, but an empty tick that is on time may be left out. A tick
 * that arrived before the renderer's current time counts as arriving now. */
enum status render_submit(struct render *render, struct arrival arrival, struct span records,
                          struct error *error);
/* Adds a freeze. Freezes must come in order. */
enum status render_freeze(struct render *render, struct freeze freeze, struct error *error);
/* Does everything that is due before `until_us`, each thing at its exact time. */
enum status render_advance(struct render *render, int64_t until_us, struct error *error);
/* Returns how many submitted operations are no longer waiting, in the queue or to enter it. */
int64_t render_shown_ops(const struct render *render);
/* Writes a dump of the whole queue. */
enum status render_dump(struct render *render, const char *reason, struct error *error);
/* Plays what is left in the queue. Then fails if a barrier remains, or if the world differs from
 * `expected` (see sim_finish). `end` is the tick after the last. */
enum status render_finish(struct render *render, struct arrival end, struct span expected,
                          struct error *error);

/* ---- Snapshots. These may be called between any two other calls, until render_finish. */

/* Appends the renderer's whole state, including what is submitted and not yet due. The bytes depend
 * only on what it has been given and on its time, and not on when or in what calls it was given. */
enum status render_save(struct render *render, struct bytes *state, struct error *error);
/* Creates a renderer that goes on exactly as the saved one would. It writes no record. The state
 * may come from any release so far. If it is inconsistent, the status is STATUS_DAMAGED. */
enum status render_restore(const struct render_def *def, struct span state, struct render **render,
                           struct error *error);
/* Changes to new content at the present time, matching by name, and sends a `reload` cue. The old
 * content may then be freed. Ticks decided under either content may be submitted before or after
 * this call, with the same result. At time 0, the cast and the doors start afresh, as they do in
 * the simulation. */
enum status render_reload(struct render *render, const struct content *content,
                          struct error *error);
/* Writes a scene now. A session that starts from a snapshot opens with one. */
enum status render_scene(struct render *render, struct error *error);
/* Appends an `inherited` record for each thing that is submitted and has yet to be shown in full.
 */
void render_put_inherited(const struct render *render, struct bytes *out);

struct render_clock {
    int64_t now_us;     /* all before this has been done, and every earlier freeze given */
    int64_t arrived_us; /* the later of `now_us` and the last submitted tick's arrival */
};

struct render_clock render_clock(const struct render *render);

/* A resync is answered when its input record comes back in a submitted tick. Answers are matched to
 * requests by count. In a replay of real time, an answer may come before its request. */
struct render_request {
    int64_t at_us;
    struct span record; /* the input record, as it was appended to `feedback` */
};

/* Gives the unanswered requests, oldest first. Returns false if there are only `index` of them. */
bool render_unanswered(const struct render *render, size_t index, struct render_request *request);
/* Returns how many requests have been answered but not yet made. */
int64_t render_answers_ahead(const struct render *render);
