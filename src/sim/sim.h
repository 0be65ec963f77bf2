/* The simulation: a plain function from its state and a tick's inputs to records. */
#ifndef TROUPE_SIM_SIM_H
#define TROUPE_SIM_SIM_H

#include "content/content.h"
#include "record/choice.h"
#include "sim/hooks/hook.h"
#include "sim/query_provider.h"

/* The version is raised whenever a release changes a decision on purpose. */
enum {
    SIM_VERSION = 2,
    SIM_STEPS_A_TICK_LIMIT = 200000, /* of one interaction */
    /* How far the rows of state may grow beyond those at the start: this many, and so many more for
     * each cast member. */
    SIM_ROW_LIMIT = 500000,
    SIM_ROWS_A_MEMBER = 32,
};

struct sim;

struct sim_def {
    const struct content *content; /* must outlive the simulation */
    uint64_t seed;
    struct query_provider provider; /* a function left NULL gives the real answers */
    struct sector_source sectors;
    struct hooks hooks;
};

struct sim_input {
    const struct command *command; /* a bare step's must outlive the simulation, */
    enum origin origin;
    bool fleeting; /* unless this has it keep its own copy, for as long as the step lasts */
};

/* One tick: the caller fills in the first part. */
struct sim_tick {
    const struct sim_input *inputs;
    size_t input_count;
    struct bytes *log;  /* gains all the tick's records */
    struct bytes *feed; /* gains those that the renderer needs */
    bool always_mark;   /* even if the tick is quiet */

    struct mark mark;
    bool has_keyframe;
    size_t keyframe_at; /* in `log` */
};

/* After a call has failed, only sim_destroy and sim_summary may be called. */
enum status sim_create(const struct sim_def *def, struct sim **sim, struct error *error);
void sim_destroy(struct sim *sim);
enum status sim_tick(struct sim *sim, struct sim_tick *tick, struct error *error);

/* Whether nobody has anything to do. Variables may still be changing at their rates. */
bool sim_is_idle(struct sim *sim);
/* At the end of the last tick; empty if the actor does not exist. It lasts until the next call. */
enum status sim_outlook(struct sim *sim, const char *actor, struct outlook *outlook,
                        struct error *error);
/* Whether an entity has the name, or something is waiting to give it one. */
bool sim_knows(const struct sim *sim, const char *name);
/* Whether the name has ever been used. The simulation keeps a little for each that has. */
bool sim_remembers(const struct sim *sim, const char *name);

struct sim_load {
    int64_t free_rows; /* that the state may gain before the session fails */
    int64_t names;     /* that it remembers */
};

struct sim_load sim_load(const struct sim *sim);
/* The ticks that have been completed, their operations, and the last one's hash. */
struct end sim_summary(const struct sim *sim);

/* Appends a keyframe, the saved rows and the last tick's mark. */
enum status sim_save(struct sim *sim, struct bytes *snapshot, struct error *error);
/* Goes on from what sim_save wrote in this release, with the same definition. */
enum status sim_restore(const struct sim_def *def, struct span snapshot, struct sim **sim,
                        struct error *error);
/* Builds the search structures ahead of their first use, which would otherwise be a late tick. */
enum status sim_warm_caches(struct sim *sim, struct error *error);
/* Forgets every search structure, which must change no decision. */
void sim_drop_caches(struct sim *sim);

/* Checks that no write went round the journal. Then appends, as recap cues, how the renderer must
 * leave the world once it has played out every operation so far: a spawn for each entity (with `at`
 * or `parent`, and `vars`), a remove for each that is gone, and each door. One that is still
 * waiting for an event's effect is left out. */
enum status sim_finish(struct sim *sim, struct bytes *expected, struct error *error);

#endif
