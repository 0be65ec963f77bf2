/* Samples lag, and works out how each episode was recovered. */
#include "render/drift.h"

#include "render/activity.h"
#include "render/observe.h"
#include "render/resync.h"
#include "render/walk.h"

enum { EPISODE_LAG_US = 100000, PERSISTENT_LAG_US = 250000, PERSISTENT_FOR_US = 5000000 };

/* An entity's lag, and the activity or waiting job that has the most. */
struct lag_reading {
    int64_t lag_us;
    const struct activity *activity;
    const struct job_part *part;
};

void drift_watch(struct render *render, struct shown_entity *entity) {
    if (entity->drift || render->playing_out)
        return;
    entity->drift = POOL_NEW(&render->pool, struct drift);
    entity->drift->entity = entity;
    list_append(&render->drifts, &entity->drift->in_render);
}

static void unwatch(struct render *render, struct drift *drift) {
    drift->entity->drift = NULL;
    drift->entity->blame = (struct blame){0};
    list_remove(&render->drifts, &drift->in_render);
    pool_free(&render->pool, drift);
}

void drift_blame(struct render *render, struct shown_entity *entity, struct blame blame) {
    entity->blame = blame;
    drift_watch(render, entity);
}

void drift_note_cut(struct shown_entity *entity) {
    if (entity->drift)
        entity->drift->cut = true;
}

/* An object that only makes a sound or is placed has no timeline of its own, so it cannot lag. */
static bool counts(const struct job_part *part) {
    const struct kind *kind = part->entity->kind;
    return part->job->walk || part->job->arb || (kind && kind->actor);
}

static struct lag_reading read_lag(const struct render *render, const struct shown_entity *entity) {
    struct lag_reading reading = {0};
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        int64_t lag_us = activity->kind->lag_us(activity, render->now_us);
        if (lag_us > reading.lag_us)
            reading = (struct lag_reading){lag_us, activity, NULL};
    }
    LIST_EACH (part, &entity->parts, struct job_part, in_entity) {
        if (!counts(part))
            continue;
        int64_t lag_us = render->now_us - part->job->op.stamp_us;
        return lag_us > reading.lag_us ? (struct lag_reading){lag_us, NULL, part} : reading;
    }
    return reading;
}

static void begin_episode(struct render *render, struct drift *drift, struct lag_reading reading) {
    struct shown_entity *entity = drift->entity;
    if (reading.part)
        entity->blame = blame_part(render, reading.part);
    drift->episode =
        (struct episode){.id = ++render->episodes,
                         .actor = entity->name,
                         .start_us = render->now_us,
                         .peak_us = reading.lag_us,
                         .cause = entity->blame.cause ? entity->blame.cause : CAUSE_STALL,
                         .blocked_on = entity->blame.blocked_on,
                         .op = (reading.part ? reading.part->job : reading.activity->job)->op.id,
                         .blocker = entity->blame.blocker};
    for (size_t i = 0; i < RECOVERY_COUNT; i++)
        drift->recovered_us[i] = 0;
    record_put(render->records, RECORD_EPISODE, &drift->episode);
    observe_episode(render, entity);
}

static void end_episode(struct render *render, struct drift *drift, bool recovered) {
    struct episode *episode = &drift->episode;
    episode->end_us = SOME_INT(render->now_us);
    for (size_t i = 0; recovered && i < RECOVERY_COUNT; i++)
        if (drift->recovered_us[i] > drift->recovered_us[episode->recovered_by])
            episode->recovered_by = (int64_t)i;
    record_put(render->records, RECORD_EPISODE, episode);
    episode->id = 0;
}

/* Credits recovered time to a faster rate, up to what that rate could recover. The rest came in a
 * jump. */
static void credit(const struct render *render, struct drift *drift, int64_t recovered_us) {
    int64_t faster_us = fixed_div_ceil(
        (render->now_us - drift->sampled_us) * fixed_max(drift->rate - FIXED_ONE, 0), FIXED_ONE);
    faster_us = fixed_min(faster_us, recovered_us);
    enum recovery jump = drift->resyncing ? RECOVERY_RESYNC : RECOVERY_IDLE;
    drift->recovered_us[drift->recovery] += faster_us;
    drift->recovered_us[drift->cut ? RECOVERY_CUT : jump] += recovered_us - faster_us;
}

static void remember(const struct render *render, struct drift *drift, int64_t lag_us) {
    if (lag_us <= PERSISTENT_LAG_US || drift->lag_us <= PERSISTENT_LAG_US)
        drift->high_since_us = render->now_us;
    drift->lag_us = lag_us;
    drift->sampled_us = render->now_us;
    drift->cut = false;
    drift->rate = 0;
    LIST_EACH (activity, &drift->entity->activities, struct activity, in_entity) {
        if (activity->head.rate > drift->rate) {
            drift->rate = activity->head.rate;
            drift->recovery = activity->kind->recovery;
        }
    }
}

static void sample(struct render *render, struct drift *drift) {
    struct lag_reading reading = read_lag(render, drift->entity);
    struct episode *episode = &drift->episode;
    if (reading.lag_us < drift->lag_us)
        credit(render, drift, drift->lag_us - reading.lag_us);
    remember(render, drift, reading.lag_us);
    if (reading.lag_us <= EPISODE_LAG_US) {
        if (episode->id)
            end_episode(render, drift, true);
        return;
    }
    if (!episode->id)
        begin_episode(render, drift, reading);
    episode->peak_us = fixed_max(episode->peak_us, reading.lag_us);
    episode->persistent |= render->now_us - drift->high_since_us >= PERSISTENT_FOR_US;
}

void drift_note_start(struct render *render, const struct job_part *part) {
    if (!counts(part) || render->playing_out)
        return;
    drift_blame(render, part->entity, part->blame);
    sample(render, part->entity->drift);
}

/* A walker that halts or slows at the start of a tick has no lag yet, but will have. */
static bool may_fall_behind(const struct shown_entity *entity) {
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        const struct walk *walk = activity->job->walk;
        if (walk && (walk->halted_at || walk_is_held(walk)))
            return true;
    }
    return entity->parts.first != NULL;
}

void drift_step(struct render *render) {
    for (struct link *link = render->drifts.first; link;) {
        struct drift *drift = OWNER_OF(link, struct drift, in_render);
        link = link->next;
        sample(render, drift);
        if (drift->resyncing
                ? !drift->lag_us
                : drift->lag_us > shown_entity_catch_up(drift->entity).resync_after_us) {
            drift->resyncing = !drift->resyncing;
            resync_ask(render, drift->entity->name, drift->resyncing);
        }
        if (!drift->lag_us && !may_fall_behind(drift->entity))
            unwatch(render, drift);
    }
}

void drift_close(struct render *render) {
    while (render->drifts.first) {
        struct drift *drift = OWNER_OF(render->drifts.first, struct drift, in_render);
        sample(render, drift);
        if (drift->episode.id)
            end_episode(render, drift, false);
        unwatch(render, drift);
    }
}
