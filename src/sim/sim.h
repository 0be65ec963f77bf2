/* The simulation: a deterministic function from its state and a tick's inputs to records. It has no
 * clock and no threads; runtime/ drives it. The main loop is in schedule/tick.c. */
#pragma once

#include "content/content.h"
#include "content/sites.h"
#include "sim/hooks/hook.h"
#include "sim/query_provider.h"

/* The version is raised whenever a release changes a decision on purpose. */
enum {
    SIM_VERSION = 4,
    SIM_OUTCOMES_VERSION = 4,        /* the first whose recordings have `outcome` cues */
    SIM_STEPS_A_TICK_LIMIT = 200000, /* for one interaction */
    /* The state may grow by SIM_ROW_LIMIT rows, plus SIM_ROWS_A_MEMBER for each member of the
     * cast. */
    SIM_ROW_LIMIT = 500000,
    SIM_ROWS_A_MEMBER = 32,
};

struct sim;
struct state_copy;

struct sim_def {
    const struct content *content; /* must outlive the simulation */
    uint64_t seed;
    struct query_provider provider; /* a function left NULL uses the default planners */
    struct sector_source sectors;
    struct hooks hooks;
    struct site_count *coverage; /* counts each of the content's sites, by number; or NULL */
};

struct sim_input {
    const struct command *command; /* a bare step's command must outlive the simulation, */
    enum origin origin;
    bool fleeting; /* unless this is set: then the simulation copies it for the step */
};

/* One tick. The caller fills in the first group of members, and sim_tick the second. */
struct sim_tick {
    const struct sim_input *inputs;
    size_t input_count;
    struct bytes *log;  /* all the tick's records are appended here */
    struct bytes *feed; /* and those that the renderer needs, here too */
    bool always_mark;   /* write the tick's mark even if it has no other record */
    /* New content and hooks, or NULL. The tick begins by fitting the world to them, and its inputs
     * must be compiled against them. The old content may be freed after the tick. */
    const struct sim_def *reload;
    /* The `invariant` records of the session so far, or NULL. Those invariants are not watched. The
     * tick's own are appended here, as well as to the log. */
    struct bytes *held;

    struct mark mark;
    bool has_keyframe;
    size_t keyframe_at; /* the keyframe's offset in `log` */
};

/* After a call has failed, only sim_destroy and sim_summary may be called. */
enum status sim_create(const struct sim_def *def, struct sim **sim, struct error *error);
void sim_destroy(struct sim *sim);
enum status sim_tick(struct sim *sim, struct sim_tick *tick, struct error *error);
/* Puts the cast and the doors where they start, in a new simulation that has no hooks. It can then
 * answer queries, but cannot tick. */
enum status sim_lay_out(struct sim *sim, struct error *error);

/* Returns whether no entity has anything to do. Variables may still be changing at their rates. */
bool sim_is_idle(struct sim *sim);
/* Gives an actor's needs and offers at the end of the last tick, or nothing if it does not exist.
 * The result is valid until the next call. */
enum status sim_outlook(struct sim *sim, const char *actor, struct outlook *outlook,
                        struct error *error);
/* Returns whether an entity has the name, or a pending spawn will give it to one. */
bool sim_knows(const struct sim *sim, const char *name);
/* Calls `visit` with the name of each actor that a client's command is steering. */
void sim_visit_steered(const struct sim *sim, void (*visit)(void *context, const char *name),
                       void *context);

/* Returns how many rows the state may gain before the session fails. */
int64_t sim_free_rows(const struct sim *sim);
/* Returns the number of completed ticks and of operations, and the last tick's hash. */
struct end sim_summary(const struct sim *sim);
/* Returns the number of the last input. Numbers count from 1, and go on after a load. */
int64_t sim_last_input(const struct sim *sim);

/* Appends a snapshot: records that begin with a keyframe and end with the last tick's mark. Before
 * the first tick it is empty, and restoring that gives a new simulation. */
enum status sim_save(struct sim *sim, struct bytes *snapshot, struct error *error);
/* These two give the same bytes in stages, between which the simulation may tick, reload or be
 * destroyed. Call sim_save_continue, which appends at most `rows` rows, until it sets `*rest` to
 * NULL. `snapshot` must not move until then, and its `failed` tells whether memory ran out. */
enum status sim_save_begin(struct sim *sim, struct bytes *snapshot, struct state_copy **rest,
                           struct error *error);
void sim_save_continue(struct state_copy **rest, size_t rows);
/* Creates a simulation from a snapshot that any release so far saved with the same content. Records
 * of other kinds are ignored. If the rows are inconsistent, the status is STATUS_DAMAGED; if they
 * have an unknown table or field, STATUS_NEWER. */
enum status sim_restore(const struct sim_def *def, struct span snapshot, struct sim **sim,
                        struct error *error);
/* Builds the search structures now. Building them on first use would make that tick late. */
enum status sim_warm_caches(struct sim *sim, struct error *error);
/* Discards every search structure. This must change no decision. */
void sim_drop_caches(struct sim *sim);

/* Checks that no write bypassed the journal. Then appends, as recap cues, the state that the
 * renderer must reach after playing every operation so far: a spawn for each entity (with `at` or
 * `parent`, and `vars`), a remove for each that is gone, and each door. An entity that is still
 * waiting for an event's effect is left out. */
enum status sim_finish(struct sim *sim, struct bytes *expected, struct error *error);

/* ---- What is recorded about a tick that fails: the place in the user's files that caused it, and
 * its inputs. */

/* Zeroed if the place is unknown. The strings live as long as the content and the rules. */
struct failure_site {
    const char *file;
    int64_t line;
    const char *traceback;
    size_t cause_at; /* the offset of the cause in the error's message, after the place */
};

/* Call just before failing the tick. */
void sim_set_failure_site(struct sim *sim, struct failure_site site);
/* Call after sim_tick has failed. */
struct failure_site sim_failure_site(const struct sim *sim);
/* Returns the first mistake in the content that made a step fail in the last tick. Such a mistake
 * does not end the session. The status is 0 if there was none. */
const struct error *sim_mistake(const struct sim *sim, struct failure_site *site);
/* Returns an input in the form that a tick records. */
struct input sim_input_record(const struct sim_input *input);
