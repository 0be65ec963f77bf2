/* The entry point of the runtime: runs a session from start to end, and records it. The commands,
 * the test runners and troupe.h call it; a host with its own frame loop uses live/live.h instead.
 *
 * A session is a simulation (sim_driver.h), a renderer (render_driver.h) and a recorder
 * (recorder/recorder.h). headless.c drives them on a virtual clock, and live/ on the host's. */
#pragma once

#include "rules/rules.h"
#include "runtime/coverage.h"
#include "runtime/failure.h"
#include "runtime/held.h"
#include "runtime/host_hooks.h"
#include "runtime/input_history.h"
#include "runtime/restore/snapshot.h"
#include "store/store.h"

#include <stdatomic.h>

enum session_mode {
    SESSION_THREADED, /* headless: simulation, renderer and recorder threads on a virtual clock */
    SESSION_SINGLE,   /* headless on the calling thread alone; gives the same log */
    SESSION_REALTIME,
};

/* `show` is called regularly on the thread that runs session_run. `total` is 0 if unknown. */
struct session_progress {
    void (*show)(void *context, int64_t tick, int64_t total);
    void *context;
};

/* Gives commands that depend on the state of the session. They are recorded as a client's. */
struct input_source {
    /* Called on the simulation's thread before the tick that starts at `start_us`, again and again
     * until it sets `*json` to NULL. The text must last until the next call. */
    enum status (*next)(void *context, const struct sim *sim, int64_t start_us, const char **json,
                        struct error *error);
    void *context;
    int64_t until_us; /* a session with no length runs at least the tick of this time */
};

/* Says what to run and where to record it. A zero member means the default, or none. Everything
 * that it points to must outlive the run. */
struct session_def {
    const struct content *content; /* for the log's preamble; see session_own_content */
    uint64_t seed;
    struct maybe_int ticks; /* the length; if unset, until the simulation is idle */
    int64_t most_ticks;     /* if `ticks` is unset, stop after this many even so */
    struct commands inputs;
    struct input_source source;
    struct stalls stalls; /* besides the scenario's */
    bool extra_stalls;    /* `history` may have stalls that the scenario does not */
    enum session_mode mode;

    /* Where a session that does not begin at tick 0 comes from. See restore/save.h and fork.h. */
    const struct snapshot *start;
    struct log_reader
        *past; /* a fork copies its records up to `start`; otherwise that opens the log */
    const struct input_history *history; /* inputs to repeat from `start` on; headless only */
    const char *parent_uid;
    int64_t fork_tick;          /* the first tick that is the session's own */
    struct revision *inherited; /* the content in force before that tick, or NULL for `content` */
    struct revision *edit;      /* new content from that tick on, or NULL */

    struct sector_source sectors;
    bool no_audio;  /* leave out the audio cues; no hash depends on them */
    bool no_expect; /* leave out the `expect` queries, from the log too; invariants stay */

    const char *scenario, *label;
    const char *log_path;
    /* Told, on any thread, if an old file at `log_path` is moved aside or an input is left out; and
     * of the adjustments in the session's first own tick. */
    void (*notify)(const char *message);
    struct bytes *adjustments; /* the records of those adjustments are appended here */
    struct bytes *held;     /* and at the end, those of the invariants that held, in time order */
    struct revision **last; /* gets the reloaded content that it ended with, if any; release it */
    /* At its end, what the session has run is added here. That leaves out what it ran before a
     * reload, and before `start` unless it copies a past. */
    struct coverage_counts *coverage;
    struct store *store;
    struct log_sink sink; /* a further destination for the log */

    const atomic_bool *stop; /* setting it ends the session cleanly at the next tick */
    struct session_progress progress;
    struct rules_printer printer;  /* called on the simulation's thread */
    struct host_hooks_table hooks; /* likewise; ignored with a `history`, which has its own */

    /* For audits and tests. Every `restore_every` ticks, the simulation is saved and restored from
     * the snapshot. Every `drop_caches_every` ticks, its caches are dropped. */
    int64_t restore_every, drop_caches_every;
    struct query_provider provider;
};

struct session_result {
    bool began;      /* if true, the other members are valid even after a failure */
    int64_t session; /* its number in the store, if there is a store */
    int64_t ticks, ops;
    uint64_t hash;
    size_t hook_calls_played;    /* of the parent's hook calls, those repeated in full */
    struct failure failure;      /* as it was recorded */
    struct held_invariants held; /* by index in session_own_content; a fork's include its past's */
};

/* Runs a session to its end. A session that fails is still recorded, with its complete ticks, the
 * inputs of the tick that failed, and the reason. */
enum status session_run(const struct session_def *def, struct session_result *result,
                        struct error *error);

static inline struct host_hooks_table session_hooks(const struct session_def *def) {
    return def->history ? (struct host_hooks_table){.wanted = def->history->host_hooks}
                        : def->hooks;
}

/* Returns the scenario's path, as it is recorded. */
static inline const char *session_scenario(const struct session_def *def) {
    return def->scenario ? def->scenario : def->content->source.name;
}

static inline bool session_is_recorded(const struct session_def *def) {
    return def->log_path || def->store || def->sink.write;
}

/* Returns the first tick that the session simulates. */
static inline int64_t session_start_tick(const struct session_def *def) {
    return def->start ? def->start->ticks : 0;
}

/* Returns the first tick that its log has. */
static inline int64_t session_first_tick(const struct session_def *def) {
    return def->past ? log_reader_preamble(def->past)->header.first_tick : session_start_tick(def);
}

/* Returns the content that it starts to simulate with. */
static inline const struct content *session_first_content(const struct session_def *def) {
    return def->start && def->start->revision ? def->start->revision->content : def->content;
}

/* Returns the content of its first own tick, which `inputs` are compiled against. */
static inline const struct content *session_own_content(const struct session_def *def) {
    const struct revision *revision = def->edit ? def->edit : def->inherited;
    return revision ? revision->content : def->content;
}

/* Returns the queries that it must make true. They are about a whole story, so a session that lacks
 * its past has none. */
static inline struct expectations session_expectations(const struct session_def *def) {
    return def->no_expect || session_first_tick(def) ? (struct expectations){0}
                                                     : session_own_content(def)->expectations;
}

/* Returns the number of ticks that cover a duration, rounded up. */
struct maybe_int session_ticks_for(const struct content *content, struct maybe_int duration_us);
/* Compiles the scenario stored in a recording, in order to simulate it. Returns STATUS_OUTDATED if
 * the scenario no longer loads because behaviour has changed since it was recorded. */
enum status session_recorded_content(const struct log_reader *reader, struct content **content,
                                     struct error *error);
/* Compiles the scenario stored in a recording, only to display the recording. An outdated scenario
 * loads too, and its actors and objects start where the records say. May rewind the reader. */
enum status session_shown_content(struct log_reader *reader, struct content **content,
                                  struct error *error);
