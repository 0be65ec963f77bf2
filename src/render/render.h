/* The renderer: a plain function from operations, and when they arrived, to cues and timings. It
 * has no clock, and what it writes does not depend on how time is cut into calls. */
#ifndef TROUPE_RENDER_RENDER_H
#define TROUPE_RENDER_RENDER_H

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
    struct bytes *records;  /* gains the renderer's records */
    struct bytes *feedback; /* gains an input record for each resync */
};

/* Something has entered the queue, or left it. */
struct render_queue_news {
    uint64_t key; /* the same for both, and no other entry's meanwhile */
    int64_t at_us, place;
    const struct dump_entry *entry; /* NULL as it leaves */
};

struct render_watcher {
    void (*tell)(void *context, const struct render_queue_news *news);
    void *context;
};

/* After a call has failed, only render_destroy may be called. */
enum status render_create(const struct render_def *def, struct render **render,
                          struct error *error);
void render_destroy(struct render *render);
/* Watching changes nothing that the renderer does. */
void render_watch(struct render *render, struct render_watcher watcher);

/* Hands over a tick's records, of which it uses the operations, dumps and keyframe. Ticks come in
 * order, though quiet ones that are on time may be left out. One that has arrived before the
 * renderer's present counts as arriving now. */
enum status render_submit(struct render *render, struct arrival arrival, struct span records,
                          struct error *error);
/* Freezes come in order. */
enum status render_freeze(struct render *render, struct freeze freeze, struct error *error);
/* Does everything that falls due before that time, each at its exact time. */
enum status render_advance(struct render *render, int64_t until_us, struct error *error);
/* How many of the operations handed over wait no longer, either in the queue or to enter it. */
int64_t render_shown_ops(const struct render *render);
/* Writes the whole queue as it is. */
enum status render_dump(struct render *render, const char *reason, struct error *error);
/* `end` is the tick after the last. Plays out the queue; then fails if a barrier is left, or if the
 * world differs from `expected` (see sim_finish). */
enum status render_finish(struct render *render, struct arrival end, struct span expected,
                          struct error *error);

#endif
