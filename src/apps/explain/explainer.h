/* What the files of this folder share: queries, wording, and adding findings and notes.
 *
 * Everything here runs inside pool_run on the result's pool, which owns every returned text. A
 * `line` comes from explainer_line, and stands for a line of one file as it was at some tick.
 *
 * To add a kind of finding, write a function that calls explainer_add_finding and explainer_note,
 * and call it from explain_session. */
#pragma once

#include "apps/explain/explain.h"
#include "apps/recorded/contents.h"
#include "apps/recorded/start.h"
#include "sim/sim.h"
#include "state/recorded_world.h"
#include "store/connection.h"

#include <inttypes.h>

/* The lag above which the renderer records a drift episode. */
enum { EXPLAIN_EPISODE_LAG_US = 100000 };

enum stall_blame { BLAMED_FOR_NOTHING, BLAMED_FOR_DRIFT, BLAMED_FOR_LATENESS };

struct explain_stall {
    int64_t tick, at_us, for_us;
    bool render;
    enum stall_blame blamed; /* by the findings so far */
};

struct explainer {
    const struct explain_subject *subject;
    const struct explain_question *question;
    struct explanation *result;
    struct pool *pool;
    struct explain_finding *finding; /* the current one, which gets new notes */
    struct map quoted;               /* the lines that the current finding has quoted */
    struct arena arena;
    int64_t tick_rate;
    int64_t length_us; /* the time at which the session ends */
    struct recording_start start;
    struct recorded_contents *contents, own_contents;
    VEC(struct explain_stall) stalls; /* by time; ticks that were only catching up are left out */
    struct map episodes_of_actor;     /* explain_drift fills in these two */
    struct drift_group *routine_avoidance;
    struct map statement_of_sql;
    VEC(sqlite3_stmt *) statements;
    struct bytes scratch;

    /* For lines.c. */
    struct explain_period *periods;
    VEC(struct explain_file *) files;

    /* For scenario.c. */
    struct map refused_periods; /* whose content does not compile, counted from 1 */
    struct recorded_world world;
    struct sim *sim;
};

/* ---- explainer.c: queries */

/* Returns a statement with the session bound to ?1, and the cells from ?2 on. `sql` must be a
 * string literal. The statement is reused, so its rows last only until the same SQL is run again.
 */
sqlite3_stmt *explainer_query(struct explainer *explainer, const char *sql,
                              const struct sql_value *cells, size_t count);
#define EXPLAINER_QUERY(explainer, sql, ...)                                                       \
    explainer_query(explainer, sql, STORE_CELLS(__VA_ARGS__))
/* Moves to the next row. Returns false after the last. */
bool explainer_step(struct explainer *explainer, sqlite3_stmt *row);
/* Returns a copy of a column's text, or NULL. */
const char *explainer_text(struct explainer *explainer, sqlite3_stmt *row, int column);
/* Reads a column of milliseconds as microseconds. */
struct maybe_int explainer_time(sqlite3_stmt *row, int column);
/* Returns the tick that holds the time in a column of milliseconds. */
int64_t explainer_tick(const struct explainer *explainer, sqlite3_stmt *row, int column);

/* ---- explainer.c: wording */

const char *explainer_format(struct explainer *explainer, const char *format, ...)
    PRINTF_LIKE(2, 3);
/* Returns "2.5", as a scenario writes it. */
const char *explainer_seconds(struct explainer *explainer, int64_t time_us);
/* Returns "2.5 s". */
const char *explainer_moment(struct explainer *explainer, int64_t time_us);
/* Returns "250 ms" or "2.5 s". */
const char *explainer_span(struct explainer *explainer, int64_t span_us);
/* Returns "1 episode" or "2 episodes". */
const char *explainer_count(struct explainer *explainer, int64_t count, const char *noun);
/* Returns the list with ", item" added. An empty list is NULL. */
const char *explainer_join(struct explainer *explainer, const char *list, const char *item);

static inline const char *explainer_name(const char *name) {
    return name ? name : "something";
}

/* ---- explainer.c: findings */

/* Begins a finding with this headline, and returns it. */
struct explain_finding *explainer_add_finding(struct explainer *explainer, const char *kind,
                                              int64_t count, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Adds a note to the current finding. */
void explainer_note(struct explainer *explainer, const char *label, int64_t op, int64_t line,
                    const char *format, ...) PRINTF_LIKE(5, 6);
/* Returns whether one more finding fits, and lowers `*room`, which starts as the limit. Otherwise
 * counts the finding as omitted. */
bool explainer_has_room(struct explainer *explainer, int64_t *room);

/* ---- lines.c: the scenario's lines. */

/* Returns a line of a row recorded in that tick, from the column `line` and the column `file` after
 * it; or 0 for none. */
int64_t explainer_line(struct explainer *explainer, sqlite3_stmt *row, int column, int64_t tick);
/* Does the same for the place that an error gives. */
int64_t explainer_error_line(struct explainer *explainer, const char *path, int64_t line,
                             int64_t tick);
/* Returns the line on which the step that begins at `line` has this key; or else `line`. */
int64_t explainer_key_line(struct explainer *explainer, int64_t line, const char *key);
/* Sets a note's members that say where the line is, and quotes it. */
void explainer_place_note(struct explainer *explainer, int64_t line, struct explain_note *note);

/* ---- session.c, chain.c and choice.c: each answers one kind of question. */

void explain_session(struct explainer *explainer, int64_t limit);
void explain_op(struct explainer *explainer, int64_t id);
void explain_entity(struct explainer *explainer, const struct explain_question *question);
void explain_interaction(struct explainer *explainer, int64_t id);

/* ---- scenario.c: facts that the tables lack. */

/* Returns the tick that holds a time, or the session's last if the time is later. */
int64_t explain_tick_at(const struct explainer *explainer, int64_t at_us);
/* Returns the content in force at a tick, or NULL if it does not compile. It lasts until the next
 * call, and so does a kind. */
const struct content *explain_content(struct explainer *explainer, int64_t tick);
/* Returns the entity's kind at a time, or the template of a spawned entity; or NULL. */
const struct kind *explain_kind_of(struct explainer *explainer, const char *entity, int64_t at_us);
/* Returns the world at a time, or the nearest that is recorded. It lasts until the next call. */
const struct world_sample *explain_world(struct explainer *explainer, enum world_view view,
                                         int64_t at_us);
/* Returns one entity of that world, or NULL. */
const struct entity_sample *explain_sample(struct explainer *explainer, enum world_view view,
                                           const char *entity, int64_t at_us);
/* Restores the simulation at the end of `tick`, and gives the entity's needs and offers then. It
 * may be called once, and only if the content compiles. */
enum status explain_outlook(struct explainer *explainer, const char *entity, int64_t tick,
                            struct outlook *outlook, struct error *error);
void explain_release_scenario(struct explainer *explainer);

/* ---- past.c: what a loaded session inherits. */

/* Returns whether an operation is from before the session was loaded. */
bool explain_is_inherited(struct explainer *explainer, int64_t op);
/* Notes that something is from before the load, and where to look. `what` is "op 7 is". */
void explain_note_past(struct explainer *explainer, const char *label, const char *what);
void explain_note_inherited_op(struct explainer *explainer, const char *label, int64_t op);

struct inherited_activities {
    int64_t running, waiting; /* an operation, or 0 */
};

/* Notes the inherited operations that an entity is performing or waiting to start. */
struct inherited_activities explain_note_inherited(struct explainer *explainer, const char *entity,
                                                   int64_t at_us);

/* ---- op.c: one operation. */

struct explain_op {
    int64_t id;        /* 0 if the session has no such operation */
    int64_t inherited; /* then, if it is from before the session was loaded: its id */
    const char *kind, *actor, *lag_cause, *blocked_on;
    int64_t tick, interaction, cause, blocker, line, sim_us, lag_us;
    struct maybe_int start_us, end_us;
    bool withdrawn;
};

struct explain_op explain_load_op(struct explainer *explainer, int64_t id);
/* Returns the last operation emitted by the tick that holds this time, or 0. */
int64_t explain_last_op(struct explainer *explainer, int64_t at_us);
/* Returns "op 7 (ann plays wave)". */
const char *explain_op_title(struct explainer *explainer, const struct explain_op *op);
/* Returns "was due at 2 s and started 500 ms late". */
const char *explain_op_timing(struct explainer *explainer, const struct explain_op *op);

/* ---- request.c: who asked for an interaction, or cancelled it. */

/* Notes what asked for the interaction, and what asked for that. The last note gets the label.
 * Returns the operation that the first request was a reaction to, or 0. */
int64_t explain_note_asker(struct explainer *explainer, const char *label, int64_t interaction);
/* Does the same for what cancelled or pre-empted the interaction. Returns false if nothing did, or
 * if `at_us` is set and it happened at another time. */
bool explain_note_canceller(struct explainer *explainer, const char *label, int64_t interaction,
                            struct maybe_int at_us);
/* Notes the reload that emitted an operation, and returns whether one did. */
bool explain_note_reload(struct explainer *explainer, const char *label,
                         const struct explain_op *op);
/* Does as explain_note_canceller for a `stop` operation, whose `interaction` is the one that it
 * stops. */
void explain_note_stopper(struct explainer *explainer, const char *label,
                          const struct explain_op *stop);
/* Notes whichever of these led to the operation, and returns as explain_note_asker does. */
int64_t explain_note_origin(struct explainer *explainer, const char *label,
                            const struct explain_op *op);
/* Returns ", in interaction 3 (`dine`)", or "" for an operation that is in none. */
const char *explain_op_within(struct explainer *explainer, const struct explain_op *op);

/* ---- never.c: adds a finding for each broken `never`, earliest first. */

void explain_nevers(struct explainer *explainer, int64_t limit);

/* ---- failure.c: each adds its findings. */

void explain_failure(struct explainer *explainer, int64_t limit);
void explain_rule_errors(struct explainer *explainer, int64_t limit);
/* Notes the error that an `error` operation reports. */
void explain_note_rule_error(struct explainer *explainer, const char *label,
                             const struct explain_op *op);
void explain_expectations(struct explainer *explainer, int64_t limit);
void explain_failed_steps(struct explainer *explainer, int64_t limit);

/* ---- choice.c: what idle actors chose. */

/* Notes each offer that was scored when the interaction began. Returns whether the interaction was
 * chosen from those offers. */
bool explain_note_choice(struct explainer *explainer, int64_t interaction);
/* For an entity with no operation running: notes which interaction it is waiting in, or why it
 * takes no offer. */
void explain_note_idleness(struct explainer *explainer, const char *entity, int64_t at_us);

/* ---- queue.c: claims that wait their turn. */

/* Notes the queue that the entity is in at that time. Returns false if it is in none. */
bool explain_note_waiting(struct explainer *explainer, const char *entity, int64_t at_us);
/* Notes why a `stop` ended a walk in a line. Returns false if it was no such walk. */
bool explain_note_line_stop(struct explainer *explainer, const char *label,
                            const struct explain_op *stop);
/* Notes the interaction's last few waits. */
void explain_note_waits(struct explainer *explainer, int64_t interaction);
/* Adds a finding for each queue that is left waiting for something of which there is none. */
void explain_hopeless_waits(struct explainer *explainer, int64_t limit);

/* ---- wait.c: where time was lost, and what to change. */

void explain_load_stalls(struct explainer *explainer);
/* Returns the stall that best explains this lag at this time, or NULL. */
const struct explain_stall *explain_stall_before(const struct explainer *explainer, int64_t at_us,
                                                 int64_t lag_us);
void explain_blame_stall(struct explainer *explainer, const struct explain_stall *stall,
                         enum stall_blame blame);
/* Notes a stall and its fix. `stall` is NULL if it is not known. */
void explain_note_stall(struct explainer *explainer, const char *label,
                        const struct explain_stall *stall);
/* Follows a late operation back to where its time was lost, and notes that and the fix. */
void explain_note_loss(struct explainer *explainer, const char *label, struct explain_op late);
/* Notes that a route lost time avoiding other walkers, and the fix. */
void explain_note_crowd(struct explainer *explainer, const char *label,
                        const struct explain_op *route, int64_t other_route);

/* ---- drift.c: drift episodes. */

#define EXPLAIN_EPISODE_COLUMNS                                                                    \
    "e.actor, e.cause, e.blocked_on, e.recovered_by, e.start_ms, e.end_ms, e.peak_ms, e.op, "      \
    "e.blocker, e.persistent"

/* Reads a row that begins with those columns. */
struct explain_episode explain_read_episode(struct explainer *explainer, sqlite3_stmt *row);
void explain_note_episode_cause(struct explainer *explainer, const struct explain_episode *episode);
/* Adds a finding for each group of episodes, except routine avoidance. Call it before the next two
 * functions, and before those of late.c. */
void explain_drift(struct explainer *explainer, int64_t limit);
void explain_routine_avoidance(struct explainer *explainer);
/* Returns whether the actor, which may be NULL, is in an episode at that time. */
bool explain_is_drifting(const struct explainer *explainer, const char *actor, int64_t at_us);

/* ---- late.c: lateness outside episodes. */

void explain_late_ops(struct explainer *explainer, int64_t limit);
/* Adds one finding for the stalls that no other finding covers. */
void explain_stalls(struct explainer *explainer);
