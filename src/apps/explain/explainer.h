/* What the parts of an explanation share: queries, words, and the reading of one wait.
 *
 * All of it runs inside pool_run on the result's pool, which owns every text returned here. */
#ifndef TROUPE_APPS_EXPLAIN_EXPLAINER_H
#define TROUPE_APPS_EXPLAIN_EXPLAINER_H

#include "apps/explain/explain.h"
#include "base/fixed.h"
#include "base/map.h"
#include "base/text.h"
#include "store/connection.h"

#include <inttypes.h>

/* The lag above which the renderer records an episode. */
enum { EXPLAIN_EPISODE_LAG_US = 100000 };

enum stall_blame { BLAMED_FOR_NOTHING, BLAMED_FOR_DRIFT, BLAMED_FOR_LATENESS };

struct explain_stall {
    int64_t tick, at_us, for_us;
    bool render;
    enum stall_blame blamed; /* by the findings so far */
};

struct explainer {
    const struct explain_subject *subject;
    struct explanation *result;
    struct pool *pool;
    struct explain_finding *finding; /* that notes are added to */
    struct map quoted;               /* the lines that it has quoted */
    int64_t tick_rate, length_us;
    VEC(const char *) lines;
    struct map lines_before;          /* by a source's name, to an int64_t */
    VEC(struct explain_stall) stalls; /* by time, without the ticks that were only behind one */
    struct map episodes_of_actor;     /* explain_drift fills in these two */
    struct drift_group *routine_avoidance;
    struct map statement_of_sql;
    VEC(sqlite3_stmt *) statements;
    struct bytes scratch;
    void (*work)(struct explainer *explainer, const void *question);
    const void *question;
};

enum status explainer_run(const struct explain_subject *subject,
                          void (*work)(struct explainer *explainer, const void *question),
                          const void *question, struct explanation *result, struct error *error);

/* `sql` is a literal, with the session as ?1 and the cells from ?2. Its rows last until it is used
 * again. */
sqlite3_stmt *explainer_query(struct explainer *explainer, const char *sql,
                              const struct cell *cells, size_t count);
#define EXPLAINER_QUERY(explainer, sql, ...)                                                       \
    explainer_query(explainer, sql, STORE_CELLS(__VA_ARGS__))
bool explainer_step(struct explainer *explainer, sqlite3_stmt *row);
const char *explainer_text(struct explainer *explainer, sqlite3_stmt *row, int column);
/* Of a column of milliseconds. */
struct maybe_int explainer_time(sqlite3_stmt *row, int column);

const char *explainer_format(struct explainer *explainer, const char *format, ...)
    PRINTF_LIKE(2, 3);
/* "2.5", as a scenario has it; "2.5 s"; and "250 ms" or "2.5 s". */
const char *explainer_seconds(struct explainer *explainer, int64_t time_us);
const char *explainer_moment(struct explainer *explainer, int64_t time_us);
const char *explainer_span(struct explainer *explainer, int64_t span_us);
/* "1 episode", "2 episodes". */
const char *explainer_count(struct explainer *explainer, int64_t count, const char *noun);
/* Adds to a list that begins as NULL. */
const char *explainer_join(struct explainer *explainer, const char *list, const char *item);

static inline const char *explainer_name(const char *name) {
    return name ? name : "something";
}

/* Begins a finding, and adds a note to it. */
struct explain_finding *explainer_find(struct explainer *explainer, const char *kind, int64_t count,
                                       const char *format, ...) PRINTF_LIKE(4, 5);
void explainer_note(struct explainer *explainer, const char *label, int64_t op, int64_t line,
                    const char *format, ...) PRINTF_LIKE(5, 6);
/* Takes one from `room`, which began as the limit. Without room, counts a finding as omitted. */
bool explainer_has_room(struct explainer *explainer, int64_t *room);
/* The line on which the step that begins at `line` has this key; or else `line`. */
int64_t explainer_key_line(const struct explainer *explainer, int64_t line, const char *key);
/* The recorded line, from the columns `line` and, next to it, `file`. */
int64_t explainer_line(const struct explainer *explainer, sqlite3_stmt *row, int column);

/* explain_op.c: operations in words. */

struct explain_op {
    int64_t id; /* 0 if there is none */
    const char *kind, *actor, *lag_cause, *blocked_on;
    int64_t interaction, cause, blocker, line, sim_us, lag_us;
    struct maybe_int start_us, end_us;
    bool withdrawn;
};

struct explain_op explain_load_op(struct explainer *explainer, int64_t id);
/* The last that had been emitted by the tick that holds this time, or 0. */
int64_t explain_last_op(struct explainer *explainer, int64_t at_us);
/* "op 7 (ann plays wave)" */
const char *explain_op_title(struct explainer *explainer, const struct explain_op *op);
/* "was due at 2 s and started 500 ms late" */
const char *explain_op_timing(struct explainer *explainer, const struct explain_op *op);
struct explain_traits explain_traits_of(struct explainer *explainer, const char *entity);

/* explain_asker.c */

/* Notes what asked for it, and what asked for that. The last note has the label. */
void explain_note_asker(struct explainer *explainer, const char *label, int64_t interaction);
/* The same for what cancelled or pre-empted it. False if nothing did, or not at that time. */
bool explain_note_canceller(struct explainer *explainer, const char *label, int64_t interaction,
                            struct maybe_int at_us);
/* The same for a `stop`, whose interaction is the one that it stops. */
void explain_note_stopper(struct explainer *explainer, const char *label,
                          const struct explain_op *stop);

/* explain_failure.c: each adds its findings. */

void explain_failure(struct explainer *explainer, int64_t limit);
void explain_expectations(struct explainer *explainer, int64_t limit);
void explain_failed_steps(struct explainer *explainer, int64_t limit);

/* explain_choice.c */

/* Notes each offer that was weighed as the interaction began. Returns whether it was one of them.
 */
bool explain_note_choice(struct explainer *explainer, int64_t interaction);
/* For an entity with no operation under way: notes what it waits in, or why it takes no offer. */
void explain_note_idleness(struct explainer *explainer, const char *entity, int64_t at_us);

/* explain_wait.c: where lost time came from, and what to do about it. */

void explain_load_stalls(struct explainer *explainer);
/* The stall that best accounts for this lag at this time, or NULL. */
const struct explain_stall *explain_stall_before(const struct explainer *explainer, int64_t at_us,
                                                 int64_t lag_us);
void explain_blame_stall(struct explainer *explainer, const struct explain_stall *stall,
                         enum stall_blame blame);
/* `stall` may be NULL. */
void explain_note_stall(struct explainer *explainer, const char *label,
                        const struct explain_stall *stall);
/* Follows a late operation to where its time was lost, and notes that and the fix. */
void explain_note_loss(struct explainer *explainer, const char *label, struct explain_op late);
/* The same, for time that a route lost on its way. */
void explain_note_crowd(struct explainer *explainer, const char *label,
                        const struct explain_op *route, int64_t other_route);

/* explain_drift.c */

#define EXPLAIN_EPISODE_COLUMNS                                                                    \
    "e.actor, e.cause, e.blocked_on, e.recovered_by, e.start_ms, e.end_ms, e.peak_ms, e.op, "      \
    "e.blocker, e.persistent"

struct explain_episode explain_read_episode(struct explainer *explainer, sqlite3_stmt *row);
void explain_note_episode_cause(struct explainer *explainer, const struct explain_episode *episode);
/* Adds a finding for each group of episodes but routine avoidance. The rest need it to have run. */
void explain_drift(struct explainer *explainer, int64_t limit);
void explain_routine_avoidance(struct explainer *explainer);
/* Whether the actor, who may be NULL, is in an episode at that time. */
bool explain_is_drifting(const struct explainer *explainer, const char *actor, int64_t at_us);

/* explain_late.c */

void explain_late_ops(struct explainer *explainer, int64_t limit);
/* One finding for the stalls that no other is about. */
void explain_stalls(struct explainer *explainer);

#endif
