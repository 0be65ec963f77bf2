/* What a mix must know before it reads the cues: the state that a loaded session starts from, and
 * the content that each reload brings. A reload's cue may be in the log before its content, when
 * the simulation was late. */
#pragma once

#include "runtime/restore/snapshot.h"

struct mix_reload {
    int64_t at_us;
    size_t offset, size; /* in `contents` */
};

/* Initialise with `reader` and `pool` set, and zeroes elsewhere. */
struct mix_history {
    struct log_reader *reader;
    struct pool *pool;
    struct snapshot opening; /* empty unless the session was loaded */
    struct bytes scene;      /* likewise; the first scene and its recaps */
    struct bytes contents;   /* the records of every reload */
    VEC(struct mix_reload) reloads;
    size_t next; /* in `reloads` */
};

/* ---- Call these inside the pool's pool_run. */

/* Reads the log up to a time or its first damage, and rewinds the reader. */
void history_load(struct mix_history *history, int64_t until_us);
/* Compiles the next reload, if it is due by a time; otherwise returns NULL. The caller releases it.
 * `*scenario` is its path as given, in the pool. */
struct revision *history_next_reload(struct mix_history *history, int64_t time_us,
                                     const char **scenario);
/* Returns whether the first scene or a reload has an entity of that name; or, with `or_sound`,
 * whether a reload has such a sound. */
bool history_has_name(struct mix_history *history, const char *name, bool or_sound);

/* May be called outside pool_run. */
void history_release(struct mix_history *history);
