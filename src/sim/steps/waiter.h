/* The indexes over TABLE_WAITERS, which only the files of queues and lines use. */
#pragma once

#include "content/claim_queue.h"
#include "sim/steps/claim_queue.h"
#include "world/area_index.h"

/* Those who wait for exactly the same thing. It exists while it has a waiter. */
struct queue {
    const struct tag *tag; /* or else */
    struct entity *entity;
    char *part; /* or NULL */
    bool any;
    struct list waiters; /* by ticket */
    int64_t length;
    struct link in_owner; /* the entity's `queues`, or `for_tags` */
    struct link in_choices;
};

struct waiter {
    struct row *row;
    const struct waiter_fields *fields;
    struct interaction *interaction;
    const struct step *step;
    int64_t position;
    struct queue *queue;
    struct link in_queue;
    struct heap_node in_due;
    struct alarm patience;

    struct line *line; /* or NULL */
    struct link in_line;
    struct indexed_area place;
    struct heap_node in_unplaced;
    bool line_moved, picked_up; /* both are cleared before the next step */
    struct watch *watches;      /* see line.c */
    size_t watch_count;
};

/* The heaps and `freed` are empty whenever a step starts. */
struct queues {
    struct list for_tags;
    struct list for_choices; /* every queue with `any`, which takes only what can be reached */
    VEC(struct entity *) freed;
    bool opened;     /* a way has opened, so what is not in `freed` may be had too */
    struct heap due; /* the waiters who may be served, by ticket */
    uint64_t edit;   /* the last edit of the world that has been heeded */

    struct map lines; /* by a hash of their points and facing */
    struct list all_lines;
    struct map watched;       /* by the name of an entity that stands in a line, or marks one */
    struct area_index places; /* of all lines */
    struct heap unplaced;     /* the waiters whose place may have to change */
};

/* ---- waiter.c */

/* Returns a waiter's own attempt at its claim. `step` is storage for its step, which names the
 * entity that the claim meant when it joined the queue. */
struct attempt waiter_attempt(struct sim *sim, const struct waiter *waiter, struct step *step);
/* Adds the attempt's interaction to the end of its queue. */
struct waiter *waiter_create(const struct attempt *attempt);
/* Removes the waiter, and records that it left with that outcome. `got` is what it has claimed. */
void waiter_destroy(struct sim *sim, struct waiter *waiter, enum outcome outcome,
                    struct resolved_role got);
/* Returns the name of what the waiter wants, such as "sofa.any", in scratch memory. */
const char *waiter_wish(struct sim *sim, const struct waiter *waiter);

typedef bool candidate_fn(void *context, struct resolved_role candidate);
/* Visits what the attempt's claim chooses among, free or not and in no fixed order, until `visit`
 * returns false. Returns whether it visited them all. */
bool claim_each_candidate(const struct attempt *attempt, candidate_fn *visit, void *context);

/* ---- claim_queue.c */

/* The alarm of a claim with `for`. */
void waiter_give_up(struct sim *sim, struct alarm *alarm);

/* ---- line.c: which line each waiter is in, and the walks to its place there. */

/* Returns false, with the reason, unless the waiter and every point of its line exist. */
bool line_can_join(struct attempt *attempt);
/* Gives a new waiter its line, if its step has one. */
void line_join(struct sim *sim, struct waiter *waiter);
/* Indexes the line and the place of a restored row. */
void line_adopt(struct sim *sim, struct waiter *waiter);
/* Stops the waiter's walk, and lets those behind move up. */
void line_leave(struct sim *sim, struct waiter *waiter);
void line_review(struct sim *sim, struct waiter *waiter);
/* Returns whether the entity stands in any line. */
bool line_has_walker(const struct sim *sim, const struct entity *entity);
/* Call for each edit of the world that affects walkers. */
void lines_meet_edit(struct sim *sim, struct rectangle area);
/* Finds a place for one of `unplaced`. Returns false if that is empty. */
bool lines_place_next(struct sim *sim);
