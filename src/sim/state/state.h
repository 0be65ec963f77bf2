/* The simulation's private structs, shared by its files.
 *
 * An entity, lane, interaction or timer is an index over one row of the journal, and `fields`
 * points to that row's fields. Nothing else in these structs is state: restoring a snapshot
 * rebuilds all of it from the rows. So no decision may depend on the order of a list, unless that
 * order follows from the rows. */
#pragma once

#include "base/heap.h"
#include "base/tree.h"
#include "record/lines.h"
#include "sim/sim.h"
#include "sim/state/journal.h"

/* Alarms due at the same instant fire in this order, and before any step starts. */
enum alarm_rank { ALARM_ARRIVAL, ALARM_APPLY, ALARM_TIMER, ALARM_RELEASE, ALARM_FOLLOW };

/* A watch is an alarm that fires after everything else at its instant, and that does not keep a
 * session running. */
enum watch_rank { WATCH_LEVEL, WATCH_OFFERS, WATCH_FOLLOW };

/* A callback that is scheduled for a simulation time. */
struct alarm {
    struct heap_node node;
    void (*fire)(struct sim *sim, struct alarm *alarm);
};

/* A channel that a reaction's first operation on each lane must wait for, and the operation that it
 * names as its cause. */
struct gate {
    struct channel channel;
    int64_t cause;
};

/* Zones, in the scenario's order. */
struct zone_set {
    const struct zone **items;
    size_t count, capacity;
};

struct sighting {
    struct row *row;
    struct entity *target;
    size_t subject; /* the target's index among the subjects of sight.c */
};

/* A counter that restarts at each tick, so that no snapshot needs it. */
struct tick_counter {
    int64_t tick;
    uint64_t count;
};

/* What is kept for a name that a solid object has had. See solid.h. */
struct solid_body {
    struct entity *entity;
    const struct solid *solid; /* its box in the world, or NULL */
    struct heap_node moved;
    struct link in_new;
};

/* An entity's variables. See variable.h. */
struct variable_set {
    struct list all; /* oldest first */
    size_t count;
    struct map by_name; /* all of them, or none */
};

/* An entity's lanes, in the orders that the scheduler searches. See schedule/lineup.h. */
struct lineup {
    struct tree by_interaction; /* all of them, even those that are not taken yet */
    struct tree by_priority;    /* those that are taken */
    struct tree waiting;        /* those of `queued`, by mask and ticket */
    size_t interleavers;        /* the length of `interleaving` */
    struct tree firm;           /* those of `waiting` with which nothing interleaves */
    struct list cohorts;        /* see schedule/cohort.h */
};

/* There is one for every name that is in use, so that steps can queue on an entity that is not
 * spawned yet. Between ticks, forget.c frees those that have no row and whose lists are empty. So
 * whatever keeps a pointer to one, or to its name, must be in a list that forget.c looks at. */
struct entity {
    const char *name;
    struct row *row; /* NULL while no entity has the name, as are `fields` and `kind` */
    const struct entity_fields *fields;
    const struct kind *kind;
    int64_t order; /* the cast in scenario order, then spawned entities by birth */
    struct link in_sim;
    struct link in_copies;

    struct row *door; /* instead of `row`, if the name is a door's */

    struct solid_body *body; /* or NULL */
    struct variable_set vars;
    struct list holders; /* the variables that hold it; see holders.c */
    bool is_world;       /* it has the top-level `vars`, and never a row or a lane */
    struct row *route;
    struct route_fields route_copy; /* a copy of the route's fields, with a walk's times computed */
    int64_t *times_us;              /* holds those times */
    struct alarm arrival;
    struct alarm footstep, crossing;
    struct zone_set zones; /* the zones that it is in */
    int64_t moved_by;      /* the operation that has just placed it; needed only at that instant */
    struct entity *parent;
    struct list children;
    struct link in_parent;

    struct list lanes;        /* all its lanes */
    struct list queued;       /* lanes with a step left, in the order requested */
    struct list busy;         /* lanes with a step in progress */
    struct list interleaving; /* lanes of `queued` whose interaction interleaves */
    struct lineup lineup;
    struct list claims;
    struct list queues;               /* for it or its parts; see steps/claim_queue.h */
    struct list followers, follows;   /* the pursuits of which it is the target, and the walker */
    struct list interactions, timers; /* those whose row has this entity's name */
    struct heap_node idle;
    struct alarm look;        /* its next look at the offers */
    struct listing *listing;  /* its entries in the index of vacancies.c, or NULL */
    struct list taken_offers; /* those chosen from its offers that may have a claim to make */
    bool steer_stale;         /* it needs a new steered route before this instant ends */
    struct gate steer_gate;   /* the gate for that route */
    bool steered_by_client;   /* a snapshot carries this, but no decision reads it */
    struct tick_counter hook_streams;

    VEC(struct sighting) sightings; /* what it sees, oldest first */
    size_t subject;                 /* its index among the subjects of sight.c, if it is one */

    struct heap_node stale; /* due when `cell` may no longer be near it */
    struct nearby_cell *cell;
    struct link in_cell;
    struct mover *mover;      /* its entry in the index of movers.c, or NULL */
    int64_t free_copy;        /* the first n for which NAME_n has not been tried */
    struct entity *base_name; /* if this is NAME_n and has been tried as a free name: NAME, */
    int64_t number;           /* and n */
    bool reserved;            /* no spawn may take the name for now; see hooks/hook_names.c */
    struct heap_node in_spares;
    struct heap spares; /* the NAME_n that were tried and may be free, by n */
};

struct lane {
    struct row *row;
    const struct wait_fields *fields;
    struct interaction *interaction;
    struct entity *entity;   /* NULL if the lane orders only its own steps */
    struct entity *expected; /* instead of `entity`, while the role is late and not taken */
    struct link in_lanes, in_queued, in_busy, in_interleaving;
    struct tree_node by_interaction, by_priority, waiting, firm;
    struct alarm release;
    struct follower *follower; /* the index over its pursuit, or NULL */
    struct loop_copy *copy; /* the earlier copy that it belongs to, or NULL (see schedule/lane.h) */
};

struct interaction {
    struct row *row;
    const struct interaction_fields *fields;
    int64_t id;
    struct entity *actor; /* or NULL */
    const struct program *program;
    struct hook_step *own_step; /* owns `program`, if a hook gave the step */
    struct source_line given;   /* where an input or a rule gave a bare step */
    struct heap_node ready;
    struct link in_actor, in_taken_offers, in_unlogged, in_suspects, in_ungrouped;
    struct cohort *cohort; /* or NULL */
    struct tree_node in_cohort;
    struct list claims;
    struct waiter *waiter; /* its place in a queue, or NULL */
    int64_t asked_us;      /* only for log records; a snapshot carries it */
    struct asker asker;    /* likewise */
    char *reason;          /* for its outcome, or NULL; not hashed, but a snapshot carries it */
    int64_t *lives;        /* for on_done, or NULL; likewise. See struct interaction_update */
    int64_t busy_tick, steps_that_tick;
    bool skipped; /* a bare step whose `if` was false; it ends at the same instant */
    struct loop_watch *loop_watch; /* or NULL; see schedule/futile_loop.c */
    struct arrivals *arrivals;     /* or NULL; see schedule/arrivals.h */
    struct copies *copies;         /* its loops' earlier copies that still have steps, or NULL */
    int64_t starting;              /* the position of the step that is being started */
    struct lane *lanes[];          /* by index in the program; NULL until a lane is needed */
};

struct timer {
    struct row *row;
    const struct timer_fields *fields;
    struct entity *entity; /* or NULL */
    struct link in_entity, in_reactions;
    struct timer *next_of_source, *previous_of_source;
    struct alarm due;
    int64_t line; /* its operation's source line; not state, so moving a line changes no hash */
    struct asker asker; /* who set it; not state either, but a snapshot carries both */
    uint32_t step_site, handler_site; /* what has run when it fires; likewise */
};

/* What the files of schedule/ keep for the whole session. */
struct scheduler {
    struct list suspects;  /* interactions that may be in a deadlock; empty between instants */
    bool may_deadlock;     /* false until some interaction could be */
    size_t crowds;         /* how many entities are crowded with interleavers */
    struct list ungrouped; /* interactions that may be in the wrong cohort */
    struct map cohorts;    /* by key */
    struct heap stirred;   /* cohorts with a member that may be able to start a step */
    /* While a late role is being pre-empted: what the `stop` of a clip waits for on screen. */
    struct channel stop_gate;
};

struct sim {
    const struct content *content;
    uint64_t seed;
    struct world *world;
    struct planners planners;
    struct query_provider paths, hearing;

    struct hooks hooks;
    VEC(struct hook_call) raised; /* those from `raised_next` on are still to run */
    size_t raised_next;
    struct arena raised_memory;
    const struct hook_call *running_hook;
    size_t hooks_from_hooks;           /* how many of `raised` were caused by hooks */
    struct tick_counter hook_streams;  /* for hooks that have no actor */
    struct source_line last_rule_line; /* the line of a rule that last added to the state, if any */
    struct list hook_steps, unowned_timers;
    struct hook_memory *hook_memory; /* see hooks/hook_memory.h; or NULL */
    int64_t lines_before_rules;      /* the lines in the content's sources before the rules file */

    struct asker asker;     /* who is acting now; no decision may read it */
    int64_t inputs_emitted; /* in this tick */
    int64_t inputs;         /* in all; it numbers commands, and a snapshot carries it */
    const char *removed;    /* while a `remove` takes effect, its entity; only reasons use it */
    struct failure_site failure_site;
    struct error mistake; /* see sim_mistake */
    struct failure_site mistake_site;
    struct site_count *coverage; /* see sim/coverage.h */

    struct pool pool;
    struct arena scratch; /* reset between steps */
    struct journal journal;
    struct row *session;
    const struct session_fields *counts;

    struct end summary;
    int64_t now_us;
    struct sim_tick *tick;
    struct misfits *foreign; /* set until the first tick after restoring an older release's rows */
    bool outgoing;           /* a reload is about to replace `content` */
    uint64_t digest;         /* the hash of this tick's operations and answers */
    int64_t changes_at_keyframe;
    int64_t row_limit;

    struct map entities, interactions, timers_by_source;
    struct list entity_list, unlogged;
    struct list reactions; /* the timers of reactions that begin on the next tick */
    struct map copies;     /* from a kind's name to the list of its entities */
    struct heap alarms, watches;
    struct offer_shelves *offer_shelves; /* see autonomy/offer_shelves.h; or NULL */
    struct vacancies *vacancies;         /* the index of vacancies.c, or NULL */
    struct heap ready;                   /* interactions that may be able to start a step, by id */
    struct heap idle;                    /* entities that may be idle, by `order` */
    struct scheduler scheduler;
    struct heap stale;
    struct map cells;
    struct list cell_list;
    struct sight_survey *survey; /* the cache of sight.c */
    int64_t removals;
    struct queues *queues; /* NULL until a claim has had to wait */
    size_t follower_count;
    struct upsets *upsets;             /* see steps/upset.c; empty between instants, or NULL */
    size_t names_kept;                 /* how many entities forget.c last left */
    struct destinations *destinations; /* the cache of destinations.c, or NULL */
    struct sized_programs *sized;      /* that of schedule/sized_program.c, or NULL */
    struct movers *movers;             /* that of movers.c, or NULL */
    struct monitor *monitor;           /* see invariants/invariants.h; or NULL */

    struct heap moved_solids; /* those that the world has yet to follow, by `order` */
    struct list new_solids;   /* those that may block a walk that was planned without them */
};

#define SCRATCH(sim, type, count) ((type *)arena_alloc(&(sim)->scratch, count, sizeof(type)))

/* Schedules an alarm. `id` orders the alarms of one rank. */
static inline void alarm_set(struct sim *sim, struct alarm *alarm, int64_t due_us,
                             enum alarm_rank rank, int64_t id) {
    heap_set(&sim->pool, &sim->alarms, &alarm->node, due_us, (int64_t)rank << 60 | id);
}

/* Events along an actor's route come before everything else at their instant, even its arrival. */
enum way_rank { WAY_CROSSING, WAY_FOOTSTEP };

static inline void alarm_set_on_way(struct sim *sim, struct alarm *alarm, int64_t due_us,
                                    enum way_rank rank, const struct entity *actor) {
    heap_set(&sim->pool, &sim->alarms, &alarm->node, due_us,
             INT64_MIN + ((int64_t)rank << 60 | actor->order));
}

static inline void watch_set(struct sim *sim, struct alarm *alarm, int64_t due_us,
                             enum watch_rank rank, int64_t id) {
    heap_set(&sim->pool, &sim->watches, &alarm->node, due_us, (int64_t)rank << 60 | id);
}

static inline int64_t next_tick_us(const struct sim *sim, int64_t time_us) {
    int64_t rate = sim->content->tick_rate;
    return tick_start_us(tick_containing(time_us, rate) + 1, rate);
}

/* Asks the provider for a path, and records nothing. The way lasts until the next query. */
static inline struct way sim_ask_way(struct sim *sim, const struct path_question *question) {
    struct way way = {0};
    struct error error;
    if (sim->paths.path(sim->paths.context, question, &way, &error))
        pool_fail_with(&sim->pool, &error);
    return way;
}

/* Returns a line of the content, for a record. The records of a tick that reloads count lines in
 * the new sources, so a line of the old ones is left out. */
static inline int64_t recorded_line(const struct sim *sim, int64_t line) {
    return sim->outgoing ? 0 : line;
}

/* ---- Writes a tick's records other than state changes: operations, query answers and inputs. */

/* Sets a counter of the session to `count` + 1, and returns that. */
int64_t emit_number(struct sim *sim, enum field_id counter, int64_t count);

/* Returns the id that the next operation will get. */
static inline int64_t emit_next_op(const struct sim *sim) {
    return sim->counts->ops + 1;
}

/* Gives the operation its id, and the current time as its stamp unless it is early. Then writes
 * it. */
void emit_op(struct sim *sim, struct op *op);
/* Writes the answer to a path or hearing query. Like an operation, it goes into the tick's hash. */
void emit_answer(struct sim *sim, enum record_kind kind, const void *answer);
void emit_input(struct sim *sim, const struct sim_input *input);
