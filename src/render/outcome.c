/* Keeps each interaction's unfinished jobs, and the outcomes that wait for them. */
#include "render/outcome.h"

#include "base/hash.h"

void outcomes_note_job(struct render *render, struct job *job) {
    struct map *unfinished = &render->outcomes.unfinished;
    uint64_t key = (uint64_t)job->op.interaction;
    if (!key)
        return;
    struct job *newest = map_get(unfinished, key);
    bool is_listed = job == newest || job->newer;
    if (is_listed == (job->users && job->stage != JOB_COMING))
        return;
    if (!is_listed) {
        job->older = newest;
        if (newest)
            newest->newer = job;
        map_put(&render->pool, unfinished, key, job);
        return;
    }
    if (job->older)
        job->older->newer = job->newer;
    if (job->newer)
        job->newer->older = job->older;
    else
        map_put(&render->pool, unfinished, key, job->older);
    job->older = job->newer = NULL;
}

/* Returns whether the job has been shown as far as the simulation had it at `stamp_us`. */
static bool has_reached(const struct render *render, const struct job *job, int64_t stamp_us) {
    if (job->op.stamp_us > stamp_us)
        return true;
    if (job->stage != JOB_STARTED)
        return false;
    for (size_t i = 0; i < job->part_count; i++) {
        LIST_EACH (activity, &job->parts[i].entity->activities, struct activity, in_entity) {
            if (activity->job == job &&
                render->now_us - activity->kind->lag_us(activity, render->now_us) < stamp_us)
                return false;
        }
    }
    return true;
}

static bool is_ready(const struct render *render, const struct outcome_cue *cue) {
    const struct job *job = map_get(&render->outcomes.unfinished, (uint64_t)cue->interaction);
    while (job && has_reached(render, job, cue->at_us))
        job = job->older;
    return !job;
}

static struct pending_outcome *keep(struct render *render, const struct outcome_cue *cue) {
    struct pending_outcome *outcome = POOL_NEW(&render->pool, struct pending_outcome);
    type_copy(&render->pool, &type_outcome_cue, &outcome->cue, cue);
    return outcome;
}

static void show(struct render *render, struct pending_outcome *outcome) {
    outcome->cue.kind = OUTCOME_CUE_OUTCOME;
    outcome->cue.at_us = render->now_us;
    record_put(render->records, RECORD_OUTCOME, &outcome->cue);
    type_free(&render->pool, &type_outcome_cue, &outcome->cue);
    pool_free(&render->pool, outcome);
}

/* Those with no actor share a line. */
static uint64_t line_of(const struct pending_outcome *outcome) {
    return hash_text(0, outcome->cue.actor ? outcome->cue.actor : "");
}

static void make_wait(struct render *render, struct pending_outcome *outcome) {
    struct outcomes *all = &render->outcomes;
    struct pending_outcome *ahead = map_get(&all->last, line_of(outcome));
    outcome->is_behind = ahead != NULL;
    if (ahead)
        ahead->follower = outcome;
    map_put(&render->pool, &all->last, line_of(outcome), outcome);
    list_append(&all->waiting, &outcome->link);
}

static void end_wait(struct render *render, struct pending_outcome *outcome) {
    struct outcomes *all = &render->outcomes;
    if (outcome->follower)
        outcome->follower->is_behind = false;
    else
        map_put(&render->pool, &all->last, line_of(outcome), NULL);
    list_remove(&all->waiting, &outcome->link);
    show(render, outcome);
}

void outcome_add(struct render *render, const struct outcome_cue *cue, int64_t due_us) {
    struct pending_outcome *outcome = keep(render, cue);
    outcome->due_us = due_us;
    list_append(&render->outcomes.coming, &outcome->link);
}

void outcome_add_waiting(struct render *render, const struct outcome_cue *cue) {
    make_wait(render, keep(render, cue));
}

static struct pending_outcome *first_of(const struct list *list) {
    return OWNER_OF(list->first, struct pending_outcome, link);
}

/* After the last tick nothing bounds the number of looks, so those that wait are left for
 * outcomes_show_rest. */
static int64_t look_due_us(const struct render *render) {
    if (!render->outcomes.waiting.first || render->playing_out)
        return NEVER_US;
    int64_t rate = render->content->tick_rate;
    int64_t from_us = fixed_max(render->now_us, render->outcomes.next_look_us);
    return tick_start_us(tick_at_or_after(from_us, rate), rate);
}

int64_t outcomes_due_us(const struct render *render) {
    const struct pending_outcome *next = first_of(&render->outcomes.coming);
    return fixed_min(next ? fixed_max(next->due_us, render->now_us) : NEVER_US,
                     look_due_us(render));
}

void outcomes_show_due(struct render *render) {
    struct outcomes *all = &render->outcomes;
    struct link *link = look_due_us(render) == render->now_us ? all->waiting.first : NULL;
    all->next_look_us = render->now_us + 1;
    while (link) {
        struct pending_outcome *outcome = OWNER_OF(link, struct pending_outcome, link);
        link = link->next;
        if (!outcome->is_behind && is_ready(render, &outcome->cue))
            end_wait(render, outcome);
    }
    for (struct pending_outcome *outcome = NULL;
         (outcome = first_of(&all->coming)) && outcome->due_us <= render->now_us;) {
        list_remove(&all->coming, &outcome->link);
        if (is_ready(render, &outcome->cue) && !map_get(&all->last, line_of(outcome)))
            show(render, outcome);
        else
            make_wait(render, outcome);
    }
}

void outcomes_show_rest(struct render *render) {
    while (render->outcomes.waiting.first)
        end_wait(render, first_of(&render->outcomes.waiting));
}
