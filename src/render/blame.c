/* Finds the cause of an operation's lateness, from what blocked it in the queue. */
#include "render/drift.h"

#include "render/arb.h"

/* Returns the operation's channel that overlaps `wanted`, or NULL. */
static const struct channel *channel_like(const struct job *job, struct queue_channel wanted) {
    for (size_t i = 0; i < job->op.channels.count; i++)
        if (job->channels[i].id == wanted.id && (job->channels[i].mask & wanted.mask))
            return &job->op.channels.items[i];
    return NULL;
}

/* Finds a role that both jobs have, which means that the simulation expected the wait. */
static bool shared_role(const struct job *job, const struct job *blocker,
                        struct queue_channel *role) {
    for (size_t i = 0; i < job->op.channels.count; i++) {
        const struct channel *theirs = channel_like(blocker, job->channels[i]);
        if (theirs && theirs->entity && !theirs->blocks_only &&
            !job->op.channels.items[i].blocks_only) {
            *role = job->channels[i];
            return true;
        }
    }
    return false;
}

static bool is_unforeseen(const struct job *job, struct queue_channel on) {
    const struct channel *channel = channel_like(job, on);
    return channel && channel->blocks_only;
}

static const struct job_part *part_of(const struct job *job, const struct shown_entity *entity) {
    for (size_t i = 0; i < job->part_count; i++)
        if (job->parts[i].entity == entity)
            return &job->parts[i];
    return NULL;
}

static bool waited_for_walker(const struct job *job) {
    return job->op.kind == OP_DOOR && !job->op.source && job->blame.cause == CAUSE_PARTNER;
}

/* Gives the cause of a wait behind `blocker`. `entity` is NULL for a job that no entity performs,
 * which just passes on its blocker's cause. */
static struct blame classify(struct render *render, const struct job *job,
                             const struct shown_entity *entity, const struct job *blocker,
                             struct queue_channel on) {
    bool unforeseen =
        (is_unforeseen(job, on) || is_unforeseen(blocker, on)) && !shared_role(job, blocker, &on);
    const struct channel *channel = channel_like(job, on);
    const char *object = render_name(render, channel ? channel->entity : NULL);
    if (unforeseen)
        return (struct blame){CAUSE_CHANNEL, blocker->op.id, object};
    if (!entity)
        return (struct blame){blocker->blame.cause ? blocker->blame.cause : CAUSE_STALL,
                              blocker->op.id, object};
    if (on.id != entity->id || !part_of(blocker, entity)) {
        const char *partner = blocker->op.source ? blocker->op.source : blocker->op.actor;
        if ((blocker->op.kind == OP_SEE || blocker->op.kind == OP_LOSE ||
             waited_for_walker(blocker)) &&
            blocker->blame.blocked_on)
            partner = blocker->blame.blocked_on;
        if (blocker->op.kind == OP_BEGIN || blocker->op.kind == OP_TAKE)
            partner = blocker->blame.blocked_on;
        return (struct blame){CAUSE_PARTNER, blocker->op.id,
                              object && on.id != entity->id ? object
                                                            : render_name(render, partner)};
    }
    if (arb_needs_branch(blocker, entity))
        return (struct blame){CAUSE_BRANCH, blocker->op.id, NULL};
    /* The job waits behind the entity's own earlier operation, so it is late for the same
     * reason. */
    struct blame reason = entity->blame.cause ? entity->blame : blocker->blame;
    return (struct blame){reason.cause ? reason.cause : CAUSE_STALL, blocker->op.id,
                          reason.blocked_on};
}

/* Returns whether more of the job's lag came before it entered the queue than after. */
static bool mostly_stalled(const struct render *render, const struct job *job) {
    return job->entered_us - job->op.stamp_us >= render->now_us - job->entered_us;
}

/* If all that is known is that the part waits for an earlier part of the same entity, sets `*ahead`
 * to that one. */
static struct blame blame_waiting(struct render *render, const struct job_part *part,
                                  const struct job_part **ahead) {
    const struct job *job = part->job;
    *ahead = NULL;
    if (!job->entry)
        return part->blame;
    /* Prefer a mistake in the content, then the entity's own channel, then a partner's. */
    struct blame best = {.cause = CAUSE_STALL};
    int best_rank = 0;
    for (size_t i = 0; !mostly_stalled(render, job) && i < job->entry->count; i++) {
        const struct queue_claim *claim = &job->entry->claims[i];
        const struct queue_entry *blocker = queue_blocker(&render->queue, claim);
        if (!blocker)
            continue;
        struct blame blame = classify(render, job, part->entity, blocker->payload, claim->channel);
        int rank = blame.cause == CAUSE_CHANNEL ? 3 : 1 + (claim->channel.id == part->entity->id);
        if (rank > best_rank) {
            best = blame;
            best_rank = rank;
            *ahead = blame.cause == CAUSE_STALL && !part->entity->blame.cause
                         ? part_of(blocker->payload, part->entity)
                         : NULL;
        }
    }
    return best;
}

/* An object's lag is first seen on a motion, which may be waiting behind its `spawn` or
 * `parent`. */
struct blame blame_part(struct render *render, const struct job_part *part) {
    const struct job_part *ahead = NULL;
    struct blame blame = blame_waiting(render, part, &ahead);
    while (ahead && ahead->job->entry)
        blame = blame_waiting(render, ahead, &ahead);
    return blame;
}

struct blame blame_delay(const struct render *render, const struct job_part *part) {
    LIST_EACH (activity, &part->entity->activities, struct activity, in_entity) {
        enum drift_cause cause = activity->kind->delay(activity, render->now_us);
        if (cause && (activity->mask & part->mask))
            return (struct blame){cause, activity->job->op.id, NULL};
    }
    return (struct blame){0};
}

void blame_release(struct render *render, struct job *job, const struct queue_entry *entry) {
    const struct job *blocker = mostly_stalled(render, job) ? NULL : entry->released_by;
    if (render->now_us <= job->op.stamp_us)
        return;
    job->blame = (struct blame){.cause = CAUSE_STALL};
    if (blocker)
        job->blame = classify(render, job, NULL, blocker, entry->released_on);
    /* The first part is the operation's actor, so it comes last and decides the job's blame. */
    for (size_t i = job->part_count; i-- > 0;) {
        if (blocker)
            job->blame = classify(render, job, job->parts[i].entity, blocker, entry->released_on);
        job->parts[i].blame = job->blame;
    }
}

void blame_poise(struct render *render, struct job *job) {
    struct blame partner = {.cause = CAUSE_PARTNER};
    for (size_t i = 0; i < job->part_count; i++) {
        job->parts[i].blame = blame_delay(render, &job->parts[i]);
        if (job->parts[i].blame.cause)
            partner = (struct blame){CAUSE_PARTNER, job->parts[i].blame.blocker,
                                     job->parts[i].entity->name};
    }
    for (size_t i = 0; i < job->part_count; i++)
        if (!job->parts[i].blame.cause)
            job->parts[i].blame = partner;
    job->blame = job->parts[0].blame;
}
