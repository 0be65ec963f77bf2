/* The private side of troupe.h: the session and hook handles, and the helpers that this folder's
 * files share. The folder checks a host's arguments, calls runtime/, and converts the results. */
#pragma once

#include "content/level/level_file.h"
#include "runtime/live/live.h"
#include "runtime/restore/save.h"
#include "troupe.h"

struct troupe_hook {
    troupe_hook_fn functions[HOOK_KIND_COUNT];
    void *user;
    /* Set while a callback runs, so that a call from inside it is refused instead of deadlocking.
     */
    atomic_bool running;
    _Atomic(const void *) thread;

    /* For the running hook: */
    struct host_hooks *runtime;
    struct arena arena;
    bool has_stream;    /* it has drawn a random number */
    struct error fatal; /* a failure that the hook may not ignore */
};

struct troupe_session {
    struct content *content; /* NULL if it goes on from `save` */
    struct save save;
    const struct content *first_content; /* the one in the recording's preamble */
    const char *scenario, *text;         /* from which it was last compiled; either may be NULL */
    struct mesh_reader mesh_reader;
    struct store *store;
    struct live *live;
    troupe_about about;
    troupe_hook hook;
    void (*print)(void *user, const char *line);

    atomic_bool busy;       /* in a call that is for one thread at a time */
    struct error failure;   /* the first failure of a frame, which is final */
    struct pool pool;       /* lasts as long as the session */
    struct pool brief_pool; /* lasts until the next frame */
    struct arena brief;     /* allocates from brief_pool */
    struct arena answer;    /* for the last query; allocates from `pool` */
};

/* ---- api.c */

/* Copies a host's definition, of any release's size, into `def`. `least` is the smallest valid
 * size. */
enum status api_read_def(const void *given, size_t least, void *def, size_t size,
                         struct error *error);
/* Opens the database, if there is one, and refuses a log that would overwrite it or the scenario.
 * Any of the paths may be NULL. Close the store whatever the result. */
enum status api_open_store(const char *database, const char *log, const char *scenario,
                           struct store **store, struct error *error);
/* These three fill in the host's outcome or error, which may be NULL, and return the status.
 * api_refuse returns TROUPE_BAD_INPUT. */
troupe_status api_conclude(enum status status, const struct error *error, int64_t ticks,
                           uint64_t hash, troupe_outcome *outcome);
troupe_status api_report(enum status status, const struct error *error, troupe_error *out);
troupe_status api_refuse(troupe_error *out, const char *why);

/* ---- session.c */

/* Reserves the session for this thread, or refuses the call. On success, api_leave must follow. */
troupe_status api_enter(troupe_session *session, troupe_error *out);
troupe_status api_leave(troupe_session *session, enum status status, const struct error *error,
                        troupe_error *out);

/* ---- reload.c */

/* Compiles the text, or if that is NULL the file. */
enum status api_compile(const troupe_session *session, const char *scenario, const char *text,
                        struct content **content, struct error *error);
/* Makes these the session's `scenario` and `text`. */
enum status api_keep_source(troupe_session *session, const char *scenario, const char *text,
                            struct error *error);

/* ---- hook.c */

/* Stores the definition's hooks in `hook`, and returns the table through which they are called. */
struct host_hooks_table api_hooks(troupe_hook *hook, const troupe_session_def *def);
/* These two go round every call to the host's code. */
void api_begin_callback(troupe_hook *hook);
void api_end_callback(troupe_hook *hook);
/* Returns whether this thread is inside one of the session's callbacks. */
bool api_is_in_callback(troupe_hook *hook);

/* ---- copy.c and state.c. Each copies into the arena, and must run inside its pool's pool_run. */

static inline troupe_point api_point(struct point point) {
    return (troupe_point){point.x, point.y, point.z};
}

const char *api_text(struct arena *arena, const char *text);
const troupe_point *api_points(struct arena *arena, struct points points);
/* Copies variables, with the values that they have at that time. */
troupe_var *api_vars(struct arena *arena, struct vars vars, int64_t at_us);
/* Converts a cue. Its text still points into `cue->value`, which must stay valid. Only an
 * outcome needs `live`, for its ticket. */
const troupe_cue *api_cue(struct arena *arena, struct live *live, const struct live_cue *cue);
/* Copies a row's HOST_FIELDs (see record/fields.inl) to the public struct for its table. */
void api_copy_host_fields(struct arena *arena, enum table table, const void *fields, void *to);
/* Returns an entity as the simulation has it, or NULL if there is no such entity. */
const troupe_entity *api_decided_entity(struct arena *arena, const struct sim *sim,
                                        const char *name);
