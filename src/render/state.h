/* What the renderer's files share. */
#ifndef TROUPE_RENDER_STATE_H
#define TROUPE_RENDER_STATE_H

#include "record/course.h"
#include "render/playhead.h"
#include "render/queue.h"
#include "render/render.h"
#include "world/world.h"

/* At one instant: operations enter the queue, then these happen in order, then lag is sampled. */
enum wakeup_rank { WAKEUP_EVENT, WAKEUP_ACTIVITY, WAKEUP_RETRY, WAKEUP_OBSERVER };
enum { WAKEUP_INDEX_BITS = 20 };

struct wakeup {
    struct heap_node node;
    void (*ring)(struct render *render, struct wakeup *wakeup);
};

/* Which operation last set a field. The later stamp wins, and of equal stamps the higher id. */
struct force {
    int64_t stamp_us, op;
};

/* Why something is late. */
struct blame {
    enum drift_cause cause;
    int64_t blocker;
    const char *blocked_on;
};

struct shown_var {
    struct var var;
    struct force force;
};

/* A field that the renderer knows only by the cue that set it; see shown_entity_set_fields. */
struct shown_field {
    const struct member *member; /* of type_cue */
    struct cue cue;              /* its kind and that member alone; CUE_NONE once it is cleared */
    struct force force;
};

/* An entity as it is shown. There is one for every name that has been used, and it keeps its fields
 * while it does not exist, since operations on it may come in any order. */
struct shown_entity {
    const char *name;
    uint64_t id;
    const struct kind *kind; /* NULL if it has never been spawned */
    struct link in_render;

    bool exists;
    struct point at; /* unless it has a parent, or an activity is moving it */
    int64_t facing;
    struct shown_entity *parent;
    const char *socket;
    VEC(struct shown_var) vars;
    VEC(struct shown_field) fields;
    struct force existence, birth, position, heading;

    struct list activities;
    struct list parts;     /* in jobs that have entered the queue and not started, oldest first */
    struct list changes;   /* likewise, the jobs that put it somewhere, spawn it or remove it */
    struct list sightings; /* and its `see` and `lose` jobs */
    struct blame blame;    /* for the lag that it carries */
    struct drift *drift;   /* while it is or may be late */
};

/* Something that a figure is doing, and that takes time. */
struct activity {
    const struct activity_kind *kind;
    struct job *job;
    struct shown_entity *figure;
    int64_t mask;
    size_t index; /* in its job */
    struct playhead head;
    struct queue_entry *barrier;
    struct wakeup wakeup;
    struct link in_figure, in_render;
};

struct activity_kind {
    enum recovery hurry; /* what a rate above 1 counts as */
    /* Chooses its rate afresh, and tells the game. */
    void (*pace)(struct render *render, struct activity *activity);
    /* The cue that shows it as it is now; false if there is nothing to show. */
    bool (*describe)(struct render *render, const struct activity *activity, struct cue *cue);
    /* False unless it is moving its figure. */
    bool (*locate)(const struct activity *activity, int64_t now_us, struct point *at);
    int64_t (*lag_us)(const struct activity *activity, int64_t now_us);
    /* What keeps the figure's next motion from starting now; CAUSE_NONE if it would give way. */
    enum drift_cause (*delay)(const struct activity *activity, int64_t now_us);
    void (*give_way)(struct render *render, struct activity *activity);
};

/* A figure's part in a job: it performs the operation, which is on its channel. */
struct job_part {
    struct job *job;
    struct shown_entity *figure;
    int64_t mask;
    struct blame blame; /* once the job has been handled */
    struct link in_figure;
};

struct job_event {
    struct job *job;
    size_t next; /* the next event of the same controller; the count of events if none */
    bool spent;  /* fired, withdrawn, or left to its wakeup */
    struct queue_entry *barrier;
    struct wakeup wakeup;
};

enum job_stage {
    JOB_COMING, /* not yet in the queue */
    JOB_QUEUED,
    JOB_CLEARING, /* handled, and making what its figures are doing give way */
    JOB_POISED,   /* handled, but what its figures are doing has yet to give way */
    JOB_STARTED,
};

/* An operation from its arrival until nothing can refer to it; or an observer's request. */
struct job {
    struct op op;
    const char *dump; /* a request's: the reason for a dump, or NULL for a scene */
    struct arena arena;
    enum job_stage stage;
    bool withdrawn;
    int64_t due_us, entered_us;
    struct link in_coming;
    int64_t started_us;
    struct list waiting; /* the jobs that fall on its way, in order */
    struct link in_way;
    const struct queue_entry *entry;
    struct blame blame;

    struct job_part *parts;
    size_t part_count;
    struct queue_channel *channels;
    struct queue_entry **holds; /* a barrier, or NULL, for each channel */
    struct job_event *events;
    size_t *first_events; /* of each controller */
    struct walk *walk;
    struct arb *arb;

    struct link in_changes, in_waiters;
    struct list *listed_in; /* by `in_changes`, if a sighting may wait for it */
    struct list waiters;    /* the sightings that it holds up */
    struct list *waits_in;  /* by `in_waiters`, while it is held up outside the queue */
    bool forecast;          /* it has set itself a time to try again before */
    bool shown_early;       /* a door's opening, which another walker has done */
    struct link in_door;

    size_t users;          /* activities and events that are still going */
    int64_t stoppable_us;  /* the latest stamp that a `stop` for it can have */
    struct heap_node done; /* among those that wait to be freed */
    struct wakeup wakeup;
};

struct render {
    const struct content *content;
    uint64_t seed;
    struct bytes *records, *feedback;
    struct world *world;
    struct pool pool;
    struct arena scratch; /* reset between events */

    int64_t now_us;
    int64_t told_until_us; /* every operation stamped before this has been submitted */
    int64_t stepped_us;
    bool begun, frozen, playing_out;
    int64_t thaw_us;
    VEC(struct freeze) freezes;
    size_t next_freeze;

    struct queue queue;
    struct render_watcher watcher;
    struct list coming;
    size_t coming_count;
    int64_t admitted_ops;
    int64_t observers;
    struct map jobs, figures;
    struct list shown_entity_list, activities;
    struct heap wakeups, done;
    struct list scenery_changes, scenery_waiters; /* as a figure's changes, and a job's waiters */
    struct shown_door *doors;                     /* door n is item n - 1; NULL if there are none */
    struct list halted; /* the transits that wait for a tick to be handed over */
    /* Kept only if there are doors. Those from `next_late_tick` on may not have arrived yet. */
    VEC(struct arrival) late_ticks;
    size_t next_late_tick;

    struct list drifts;
    VEC(struct avoider) avoiders;
    size_t avoider_count; /* those that have not left */
    int64_t episodes, next_dump_us;
    struct wakeup dump_wakeup;
    const struct shown_entity *dump_subject;
    struct bytes recaps; /* while a scene is being written */
};

#define SCRATCH(render, type, count) ((type *)arena_alloc(&(render)->scratch, count, sizeof(type)))

static inline void wakeup_set(struct render *render, struct wakeup *wakeup, int64_t due_us,
                              enum wakeup_rank rank, int64_t id, size_t index) {
    if (due_us == NEVER_US)
        heap_remove(&render->wakeups, &wakeup->node);
    else
        heap_set(&render->pool, &render->wakeups, &wakeup->node, fixed_max(due_us, render->now_us),
                 (int64_t)rank << 61 | id << WAKEUP_INDEX_BITS | (int64_t)index);
}

static inline void render_cue(struct render *render, struct cue *cue) {
    cue->at_us = render->now_us;
    record_put(render->records, RECORD_CUE, cue);
}

static inline struct force force_of(const struct op *op) {
    return (struct force){op->stamp_us, op->id};
}

static inline bool force_before(struct force a, struct force b) {
    return a.stamp_us != b.stamp_us ? a.stamp_us < b.stamp_us : a.op < b.op;
}

/* Above every figure's id. */
static inline uint64_t fresh_channel_id(int64_t op, int64_t slot) {
    return UINT64_C(1) << 63 | (uint64_t)op << WAKEUP_INDEX_BITS | (uint64_t)slot;
}

#endif
