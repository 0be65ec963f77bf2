/* The renderer's private structs, shared by its files. Every member needs a row in
 * snapshot/members.inl, which says how it is saved. */
#pragma once

#include "record/course.h"
#include "render/queue.h"
#include "render/render.h"

/* Far above what a scenario allows, and low enough that no product overflows. */
#define TIME_LIMIT_US (INT64_C(1) << 50)
#define ID_LIMIT (INT64_C(1) << 40)
enum { RATE_LIMIT = 1000 * FIXED_ONE };

static inline bool is_within(int64_t value, int64_t low, int64_t high) {
    return value >= low && value <= high;
}

/* ---- A playhead is how far a walk or a clip has played. It advances at its rate, but never gets
 * ahead of the simulation's timeline. */

struct playhead {
    int64_t origin_us;           /* the start time in the simulation */
    int64_t since_us, played_us; /* it had played `played_us` at the time `since_us` */
    int64_t rate;
};

static inline int64_t playhead_at(const struct playhead *head, int64_t now_us) {
    return fixed_min(head->played_us + (now_us - head->since_us) * head->rate / FIXED_ONE,
                     now_us - head->origin_us);
}

static inline int64_t playhead_lag_us(const struct playhead *head, int64_t now_us) {
    return now_us - head->origin_us - playhead_at(head, now_us);
}

static inline void playhead_set(struct playhead *head, int64_t now_us, int64_t played_us,
                                int64_t rate) {
    *head = (struct playhead){head->origin_us, now_us, played_us, rate};
}

/* Returns the first time at which the playhead has got to `played_us`. */
static inline int64_t playhead_reaches_us(const struct playhead *head, int64_t played_us) {
    if (played_us == NEVER_US)
        return NEVER_US;
    int64_t left_us = fixed_max(played_us - head->played_us, 0);
    if (left_us && !head->rate)
        return NEVER_US;
    int64_t takes_us = left_us ? fixed_div_ceil(left_us * FIXED_ONE, head->rate) : 0;
    return fixed_max(head->since_us + takes_us, head->origin_us + played_us);
}

/* Returns the time at which a rate above 1 has recovered all the lag. */
static inline int64_t playhead_catches_up_us(const struct playhead *head) {
    if (head->rate <= FIXED_ONE)
        return NEVER_US;
    int64_t lag_us = playhead_lag_us(head, head->since_us);
    return head->since_us + fixed_div_ceil(lag_us * FIXED_ONE, head->rate - FIXED_ONE);
}

/* At one instant, operations enter the queue, then wakeups fire in this order, then lag is
 * sampled. */
enum wakeup_rank { WAKEUP_EVENT, WAKEUP_ACTIVITY, WAKEUP_RETRY, WAKEUP_OBSERVER };
enum { WAKEUP_INDEX_BITS = 20 };

struct wakeup {
    struct heap_node node;
    void (*fire)(struct render *render, struct wakeup *wakeup);
};

/* The operation that last wrote a field. The later stamp wins, and for equal stamps the higher
 * id. */
struct last_write {
    int64_t stamp_us, op;
};

/* Why something is late. */
struct blame {
    enum drift_cause cause;
    int64_t blocker;
    const char *blocked_on; /* from render_name */
};

struct shown_var {
    struct var var;
    struct last_write written;
};

/* A field that the renderer knows only by the cue that set it; see shown_entity_set_fields. */
struct shown_field {
    const struct member *member; /* of type_cue */
    struct cue cue;              /* its kind and that member alone; CUE_NONE once it is cleared */
    struct last_write written;
};

/* An entity as it is shown. It keeps its fields while it does not exist, since operations on it may
 * start in any order, until forget.c removes it. */
struct shown_entity {
    const char *name;        /* from render_name, as is `like` */
    const char *like;        /* its kind's name; NULL if it has never been spawned */
    const struct kind *kind; /* NULL if the content has no such kind */
    uint64_t id;
    struct link in_render;
    enum { KEEP_NOTHING, KEEP_PLACE, KEEP_ALL } keep; /* used only within forget.c */

    bool exists;
    struct point at; /* unused while it has a parent, or an activity is moving it */
    int64_t facing;
    struct shown_entity *parent;
    const char *socket;
    VEC(struct shown_var) vars;
    struct map var_index; /* see base/name_index.h */
    VEC(struct shown_field) fields;
    struct last_write existence, birth, position, heading;

    struct list activities;
    /* Its parts in jobs that have entered the queue and not started, oldest first. */
    struct list parts;
    struct list changes;   /* likewise, the jobs that place, spawn or remove it */
    struct list sets;      /* likewise, those that set its variables */
    struct list sightings; /* likewise, its `see` and `lose` jobs */
    struct blame blame;    /* the cause of its current lag */
    struct drift *drift;   /* set while it is or may be late */
    struct body *body;     /* see crowd/bodies.h; it may be NULL */

    const struct solid *solid; /* its box in the renderer's world, or NULL */
    struct link in_moved_solids;
};

/* Something that an entity is doing, and that takes time. */
struct activity {
    const struct activity_kind *kind;
    struct job *job;
    struct shown_entity *entity;
    int64_t mask;
    size_t index; /* the index of its part in the job */
    struct playhead head;
    struct queue_entry *barrier;
    struct wakeup wakeup;
    struct link in_entity, in_render;
};

struct activity_kind {
    enum recovery recovery; /* the kind of recovery that a rate above 1 counts as */
    void (*wake)(struct render *render, struct wakeup *wakeup);
    /* Sets the activity's wakeup, which depends only on the rest of the state. */
    void (*schedule)(struct render *render, struct activity *activity);
    /* Chooses the activity's rate again, and tells the game. */
    void (*pace)(struct render *render, struct activity *activity);
    /* Gives the cue that shows the activity now. Returns false if there is nothing to show. */
    bool (*describe)(struct render *render, const struct activity *activity, struct cue *cue);
    /* Gives the entity's position. Returns false if the activity is not moving it. */
    bool (*locate)(const struct activity *activity, int64_t now_us, struct point *at);
    int64_t (*lag_us)(const struct activity *activity, int64_t now_us);
    /* Returns what keeps the entity's next motion from starting now, or CAUSE_NONE if the activity
     * can be interrupted. */
    enum drift_cause (*delay)(const struct activity *activity, int64_t now_us);
    void (*give_way)(struct render *render, struct activity *activity);
};

/* One entity's part in a job: the entity performs the operation, which is on its channel. */
struct job_part {
    struct job *job;
    struct shown_entity *entity;
    int64_t mask;
    struct blame blame; /* set once the job has been handled */
    struct link in_entity;
};

struct job_event {
    struct job *job;
    size_t next; /* the same controller's next event, or the number of events if none */
    bool spent;  /* it has fired, been withdrawn, or been left to its wakeup */
    struct queue_entry *barrier;
    struct wakeup wakeup;
};

enum job_stage {
    JOB_COMING, /* not yet in the queue */
    JOB_QUEUED,
    JOB_CLEARING, /* handled, and interrupting its entities' activities */
    JOB_POISED,   /* handled, but an activity cannot be interrupted yet */
    JOB_STARTED,
};

/* An operation, from its arrival until nothing can refer to it. Or, with no id, a request for a
 * dump or a scene. */
struct job {
    struct op op;
    const char *dump; /* for a request: the reason for a dump, or NULL for a scene */
    struct arena arena;
    enum job_stage stage;
    bool withdrawn;
    int64_t arrived_us; /* its tick's arrival, or the tick's start if that is later */
    int64_t entered_us;
    struct link in_render; /* in `coming`, and then in `admitted` */
    int64_t started_us;
    struct list waiting; /* the jobs that happen along its route, in order */
    struct link in_waiting;
    const struct queue_entry *entry;
    struct blame blame;

    struct job_part *parts;
    size_t part_count;
    struct queue_channel *channels;
    struct queue_entry **holds; /* a barrier, or NULL, for each channel */
    struct job_event *events;
    size_t *first_events; /* for each controller */
    struct walk *walk;
    struct arb_state *arb;

    struct link in_changes, in_waiters;
    struct list *listed_in; /* the list that has `in_changes`, if a sighting may wait for it */
    struct list waiters;    /* the sightings that wait for it */
    struct list *waits_in;  /* the list that has `in_waiters`, while it waits outside the queue */
    bool forecast;          /* it has already scheduled a retry once */
    bool shown_early;       /* it opens a door, and another walker has already done that */
    struct link in_door;
    struct job *older, *newer; /* the other unfinished jobs of its interaction; see outcome.c */

    size_t users;          /* its activities and events that are still in progress */
    int64_t stoppable_us;  /* the latest stamp that a `stop` for it can have */
    struct heap_node done; /* in the heap of jobs that wait to be freed */
    struct wakeup wakeup;
};

/* A request for a resync. */
struct resync {
    int64_t at_us;
    const char *actor; /* from render_name */
    bool hold;
    struct span record; /* in the pool */
};

/* The outcomes that have yet to be shown. See outcome.c. */
struct outcomes {
    struct list coming;    /* not yet due, in the order submitted */
    struct list waiting;   /* due, but what led to them is still being shown; in the same order */
    struct map last;       /* by actor, the last of `waiting` */
    struct map unfinished; /* by interaction, its newest job that has entered and not finished */
    int64_t next_look_us;  /* `waiting` has been looked at for every earlier time */
};

struct render {
    const struct content *content;
    uint64_t seed;
    struct bytes *records, *feedback;
    struct world *world;
    struct world *former_world; /* set only during a reload */
    struct pool pool;
    struct arena scratch; /* reset between events */

    int64_t now_us;
    int64_t submitted_until_us; /* every operation stamped before this has been submitted */
    int64_t stepped_us;
    bool begun, frozen, playing_out;
    int64_t thaw_us;
    int64_t ended_us; /* while playing out: when the last tick ended */
    VEC(struct freeze) freezes;
    size_t next_freeze;

    struct queue queue;
    struct render_watcher watcher;
    struct list coming, admitted;
    size_t coming_count;
    struct job *next_to_lay_out; /* the first coming job that is not laid out, or NULL */
    int64_t admitted_ops;
    int64_t observers;
    struct map jobs, entities, names;
    VEC(const char *) name_list; /* those of `names`; forget.c must know who has each */
    uint64_t entity_ids;
    size_t existing_count;
    int64_t next_forget_us;
    struct list entity_list, activities, moved_solids;
    struct heap wakeups, done;
    /* Like an entity's `changes` and a job's `waiters`. */
    struct list level_changes, level_waiters;
    struct shown_door **doors; /* door n is item n - 1; NULL if there are none */
    struct list halted;        /* the transits that wait for a tick to be submitted */
    /* The ticks that came late. Those from `next_late_tick` on may not have arrived yet. */
    VEC(struct arrival) late_ticks;
    size_t next_late_tick;

    struct list drifts;
    struct list avoiders;  /* the walks that avoid others, in the order in which they set off */
    struct list steered;   /* those of them that are steered */
    struct list newcomers; /* those of them that set off at this instant, and have yet to look */
    struct bodies *bodies; /* NULL until someone avoids */
    int64_t crowd_stepped_us;
    int64_t episodes, next_dump_us;
    struct wakeup dump_wakeup;
    const struct shown_entity *dump_subject;
    VEC(struct resync) resyncs; /* the unanswered requests are those from `next_resync` on */
    size_t next_resync;
    int64_t answers_ahead;
    struct outcomes outcomes;
    struct bytes recaps; /* used while a scene is being written */
};

#define SCRATCH(render, type, count) ((type *)arena_alloc(&(render)->scratch, count, sizeof(type)))

/* Runs the work of an entry point in the pool. The first call also shows the opening scene. */
enum status render_run(struct render *render, void (*work)(struct render *render, void *context),
                       void *context, struct error *error);
/* Returns a copy of the name that lasts as long as the renderer. Returns NULL for NULL. */
const char *render_name(struct render *render, const char *name);
/* Like render_create, but takes over `world` unless that is NULL, even if it fails. */
enum status render_create_in(const struct render_def *def, struct world *world,
                             struct render **render, struct error *error);

static inline int64_t wakeup_due_us(const struct render *render, const struct wakeup *wakeup) {
    return wakeup->node.place ? render->wakeups.entries.items[wakeup->node.place - 1].key
                              : NEVER_US;
}

static inline void wakeup_set(struct render *render, struct wakeup *wakeup, int64_t due_us,
                              enum wakeup_rank rank, int64_t id, size_t index) {
    if (due_us == NEVER_US)
        heap_remove(&render->wakeups, &wakeup->node);
    else
        heap_set(&render->pool, &render->wakeups, &wakeup->node, fixed_max(due_us, render->now_us),
                 (int64_t)rank << 61 | id << WAKEUP_INDEX_BITS | (int64_t)index);
}

/* See solid.h. */
void shown_solid_note_cue(struct render *render, const struct cue *cue);

static inline void render_cue(struct render *render, struct cue *cue) {
    if (render->content->has_solids)
        shown_solid_note_cue(render, cue);
    cue->at_us = render->now_us;
    record_put(render->records, RECORD_CUE, cue);
}

static inline struct last_write write_of(const struct op *op) {
    return (struct last_write){op->stamp_us, op->id};
}

static inline bool write_before(struct last_write a, struct last_write b) {
    return a.stamp_us != b.stamp_us ? a.stamp_us < b.stamp_us : a.op < b.op;
}

/* Returns the id of a temporary channel, which is greater than every entity's id. */
static inline uint64_t fresh_channel_id(int64_t op, int64_t slot) {
    return UINT64_C(1) << 63 | (uint64_t)op << WAKEUP_INDEX_BITS | (uint64_t)slot;
}
