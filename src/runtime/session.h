/* Running and recording a session. */
#ifndef TROUPE_RUNTIME_SESSION_H
#define TROUPE_RUNTIME_SESSION_H

#include "rules/rules.h"
#include "runtime/failure.h"
#include "runtime/host_hooks.h"
#include "runtime/input_history.h"
#include "sim/query_provider.h"
#include "store/store.h"

#include <stdatomic.h>

enum session_mode {
    SESSION_THREADED, /* headless: simulation, renderer and recorder threads on a virtual clock */
    SESSION_SINGLE,   /* the reference for it: the same log, from the calling thread alone */
    SESSION_REALTIME,
};

/* Called now and then on the thread that called in. `total` is 0 if it is not known. */
struct session_progress {
    void (*show)(void *context, int64_t tick, int64_t total);
    void *context;
};

/* Zero means the default, or none. What is pointed to must outlive the run. */
struct session_def {
    const struct content *content;
    uint64_t seed;
    struct maybe_int ticks; /* without it: until nobody has anything to do */
    int64_t most_ticks;     /* ... or until this many have run */
    struct commands inputs;
    bool extra_stalls; /* the content has stalls that its sources lack */
    enum session_mode mode;
    const struct input_history *parent; /* a fork lives that again before it goes its own way */

    struct sector_source sectors;
    bool no_audio; /* leaves out the audio cues, on which no hash depends */

    const char *scenario, *label;
    const char *log_path;
    void (*notify)(const char *message); /* told if a recording at `log_path` is moved aside */
    struct store *store;
    struct log_sink sink; /* besides those */

    const atomic_bool *stop; /* ends the session cleanly at the next tick */
    struct session_progress progress;
    struct rules_printer printer;  /* called on the simulation's thread */
    struct host_hooks_table hooks; /* likewise; with a `parent`, its recorded ones stand instead */

    /* For audits and tests. Every so many ticks the simulation is replaced with one restored from a
     * snapshot, or loses its caches. */
    int64_t restore_every, chill_every;
    struct query_provider provider;
};

struct session_result {
    bool began;      /* if so, the rest holds even after a failure */
    int64_t session; /* in the store, if there is one */
    int64_t ticks, ops;
    uint64_t hash;
    size_t hook_calls_played; /* of the parent's `hooks`, how many were done again in full */
    struct failure failure;   /* as it was recorded */
};

/* A session that fails is still recorded: its whole ticks, the inputs of one that failed, and the
 * reason. */
enum status session_run(const struct session_def *def, struct session_result *result,
                        struct error *error);

static inline struct host_hooks_table session_hooks(const struct session_def *def) {
    return def->parent ? (struct host_hooks_table){.wanted = def->parent->host_hooks} : def->hooks;
}

/* The ticks that cover a duration. */
struct maybe_int session_ticks_for(const struct content *content, struct maybe_int duration_us);
/* Compiles the scenario that a recording holds, to simulate it. STATUS_OUTDATED if a change of
 * behaviour is why it no longer loads. */
enum status session_recorded_content(const struct log_reader *reader, struct content **content,
                                     struct error *error);
/* The same, to show the recording. An outdated one loads too, and its cast starts where its records
 * say. It may put the reader back to the first tick. */
enum status session_shown_content(struct log_reader *reader, struct content **content,
                                  struct error *error);

#endif
