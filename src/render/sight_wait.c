/* Decides when a `see` or a `lose` is shown. */
#include "render/job.h"
#include "render/shown_entity.h"

/* The least delay after one prediction has failed, so that a walker held up just short costs
 * little. */
enum { LEAST_RETRY_US = 1000 };

/* Returns the list for an operation that a sighting may wait for, or NULL. The operation need not
 * be on any channel of its actor. */
static struct list *changes_of(struct render *render, const struct op *op) {
    if (op->kind == OP_SEE || op->kind == OP_LOSE)
        return &shown_entity_named(render, op->actor)->sightings;
    if (op_has(op, OP_CHANGES_SCENERY))
        return &render->level_changes;
    if (op_has(op, OP_MOVES_AT_ONCE))
        return &shown_entity_named(render, op->actor)->changes;
    if (op->kind == OP_VARS) /* only shown_vars.c reads this one */
        return &shown_entity_named(render, op->actor)->sets;
    return NULL;
}

void sightings_note_entry(struct render *render, struct job *job) {
    job->listed_in = changes_of(render, &job->op);
    if (job->listed_in)
        list_append(job->listed_in, &job->in_changes);
}

static struct blame blame_on(const struct job *blocker, const struct shown_entity *entity) {
    return (struct blame){CAUSE_PARTNER, blocker->op.id, entity ? entity->name : NULL};
}

void sightings_note_exit(struct render *render, struct job *job) {
    if (job->listed_in)
        list_remove(job->listed_in, &job->in_changes);
    jobs_wake(render, &job->waiters);
    while (op_has(&job->op, OP_CHANGES_SCENERY) && render->level_waiters.first) {
        struct job *waiter = OWNER_OF(render->level_waiters.first, struct job, in_waiters);
        job_stop_waiting(waiter);
        waiter->blame = blame_on(job, shown_entity_named(render, job->op.actor));
        job_retry_at(render, waiter, render->now_us);
    }
}

static bool came_before(const struct job *other, const struct job *job) {
    return other->op.id < job->op.id && other->op.stamp_us <= job->op.stamp_us;
}

static bool moves_entity(const struct op *op, const struct shown_entity *entity) {
    for (size_t i = 0; i < op->controllers.count; i++)
        if (op->controllers.items[i].moves.count &&
            text_equal(op->controllers.items[i].actor, entity->name))
            return true;
    return op->kind == OP_ROUTE || op->kind == OP_MOVE;
}

static bool wait_for(struct job *job, struct job *blocker, const struct shown_entity *entity) {
    job->blame = blame_on(blocker, entity);
    return job_wait_in(job, &blocker->waiters);
}

static bool waits_for_activity(struct render *render, struct job *job, struct activity *activity) {
    int64_t now_us = render->now_us;
    int64_t behind_us = activity->kind->lag_us(activity, now_us) - (now_us - job->op.stamp_us);
    if (behind_us <= 0 || !came_before(activity->job, job) ||
        !moves_entity(&activity->job->op, activity->entity))
        return false;
    const struct playhead *head = &activity->head;
    int64_t due_us = head->rate > FIXED_ONE
                         ? playhead_reaches_us(head, playhead_at(head, now_us) + behind_us)
                         : now_us + behind_us;
    job_retry_at(render, job, fixed_max(due_us, now_us + (job->forecast ? LEAST_RETRY_US : 1)));
    job->forecast = true;
    return wait_for(job, activity->job, activity->entity);
}

static bool waits_for_entity(struct render *render, struct job *job,
                             const struct shown_entity *entity) {
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        if (waits_for_activity(render, job, activity))
            return true;
    }
    LIST_EACH (part, &entity->parts, struct job_part, in_entity) {
        if (came_before(part->job, job) && moves_entity(&part->job->op, entity))
            return wait_for(job, part->job, entity);
    }
    LIST_EACH (change, &entity->changes, struct job, in_changes) {
        if (came_before(change, job))
            return wait_for(job, change, entity);
    }
    return false;
}

/* Also checks the entity's parents. Operations that start out of order can briefly make a cycle of
 * them. */
static bool waits_for_name(struct render *render, struct job *job, const char *name) {
    const struct shown_entity *entity = shown_entity_named(render, name);
    for (size_t depth = 0; entity && depth < render->entities.count; depth++) {
        if (waits_for_entity(render, job, entity))
            return true;
        entity = entity->parent;
    }
    return false;
}

/* Casts the line of sight itself, to tell whether any late door or demolition matters. */
static bool waits_for_level(struct render *render, struct job *job) {
    struct points line = job->op.points;
    if (line.count != 2)
        return false;
    LIST_EACH (change, &render->level_changes, struct job, in_changes) {
        if (!came_before(change, job))
            continue;
        bool clear =
            rays_clear(render->world, line.items[0], line.items[1], RAY_WALLS_AND_CLOSED_DOORS);
        return clear != (job->op.kind == OP_SEE) && job_wait_in(job, &render->level_waiters);
    }
    return false;
}

/* The game must get one pair's sightings in order, or it would end up with the wrong state. */
static bool waits_for_its_turn(struct job *job) {
    for (struct link *link = job->in_changes.previous; link; link = link->previous) {
        struct job *earlier = OWNER_OF(link, struct job, in_changes);
        if (text_equal(earlier->op.source, job->op.source)) {
            job->blame = earlier->blame;
            return job_wait_in(job, &earlier->waiters);
        }
    }
    return false;
}

bool sighting_must_wait(struct render *render, struct job *job) {
    if (job->op.kind != OP_SEE && job->op.kind != OP_LOSE)
        return false;
    job_stop_waiting(job);
    return waits_for_its_turn(job) || waits_for_name(render, job, job->op.source) ||
           waits_for_name(render, job, job->op.actor) || waits_for_level(render, job);
}

void sighting_start(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    render_cue(render, &(struct cue){.kind = op->kind == OP_SEE ? CUE_SEE : CUE_LOSE,
                                     .op = op->id,
                                     .actor = op->actor,
                                     .source = op->source});
}
