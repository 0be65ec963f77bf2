/* The renderer: a deterministic function from operations, and their arrival times, to cues and
 * timings. It has no clock, and its output does not depend on how time is divided into calls.
 * runtime/ drives it. */
#pragma once

#include "content/content.h"

/* The version is raised whenever a release changes playback on purpose. */
enum {
    RENDER_VERSION = 2,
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
/* Sets a callback for changes to the queue. Watching does not affect the renderer. */
void render_watch(struct render *render, struct render_watcher watcher);

/* Submits a tick's records, of which the renderer uses the operations, dumps and keyframe. Ticks
 * must come in order, but an empty tick that is on time may be left out. A tick that arrived before
 * the renderer's current time counts as arriving now. */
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
