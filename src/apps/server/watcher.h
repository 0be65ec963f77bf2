/* The thread of `serve --watch`. It waits for a scenario's files to change, and then compiles them
 * and bakes the level, so that the server's own thread only has to hand the result to the session.
 */
#pragma once

#include "runtime/bake/bake_cache.h"
#include "runtime/session.h"

struct watcher;

struct watcher_def {
    const char *scenario; /* NULL for no watcher */
    const struct mesh_reader *reader;
    struct bake_cache *cache;
};

/* The result of one reading of the files. If it has neither a revision nor an error, they hold
 * what the session already has. */
struct watcher_news {
    struct revision *revision; /* the taker releases it */
    struct error error;
    int64_t requests; /* how many calls of watcher_request came before the reading */
};

/* Starts watching. The first reading comes at once, and finds any edit made since the session's
 * content was loaded. Both definitions must outlive the watcher. */
enum status watcher_start(const struct watcher_def *def, const struct session_def *session,
                          struct watcher **watcher, struct error *error);
/* Asks for the files to be read now, changed or not. Returns the number of this request, from 1. */
int64_t watcher_request(struct watcher *watcher);
/* Takes the news, if there is any, without waiting. The files are not read again until it is taken.
 */
bool watcher_take_news(struct watcher *watcher, struct watcher_news *news);
/* Waits for a compilation that is under way, and frees the watcher. Accepts NULL. */
void watcher_stop(struct watcher *watcher);
