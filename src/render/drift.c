/* Lag: measuring it a tick at a time, finding its episodes, and asking for a resync. */
#include "render/drift.h"

#include "record/json.h"
#include "render/activity.h"
#include "render/blame.h"
#include "render/observe.h"
#include "render/walk.h"

enum { EPISODE_LAG_US = 100000, PERSISTENT_LAG_US = 250000, PERSISTENT_FOR_US = 5000000 };

struct drift {
    struct shown_entity *figure;
    struct link in_render;
    /* The last sample. */
    int64_t lag_us, sampled_us, rate;
    enum recovery hurry;
    bool cut; /* since then */
    bool resyncing;

    struct episode episode; /* its id is 0 between episodes */
    int64_t high_since_us;
    int64_t won_us[RECOVERY_COUNT];
};

/* A figure's lag, and whichever of its activities or waiting jobs has most. */
struct reading {
    int64_t lag_us;
    const struct activity *activity;
    const struct job_part *part;
};

void drift_watch(struct render *render, struct shown_entity *figure) {
    if (figure->drift || render->playing_out)
        return;
    figure->drift = POOL_NEW(&render->pool, struct drift);
    figure->drift->figure = figure;
    list_append(&render->drifts, &figure->drift->in_render);
}

static void unwatch(struct render *render, struct drift *drift) {
    drift->figure->drift = NULL;
    drift->figure->blame = (struct blame){0};
    list_remove(&render->drifts, &drift->in_render);
    pool_free(&render->pool, drift);
}

void drift_blame(struct render *render, struct shown_entity *figure, struct blame blame) {
    figure->blame = blame;
    drift_watch(render, figure);
}

void drift_note_cut(struct shown_entity *figure) {
    if (figure->drift)
        figure->drift->cut = true;
}

/* An object that only rings or is put somewhere has no timeline of its own to fall behind on. */
static bool counts(const struct job_part *part) {
    const struct kind *kind = part->figure->kind;
    return part->job->walk || part->job->arb || (kind && kind->actor);
}

static struct reading read_lag(const struct render *render, const struct shown_entity *figure) {
    struct reading reading = {0};
    LIST_EACH (activity, &figure->activities, struct activity, in_figure) {
        int64_t lag_us = activity->kind->lag_us(activity, render->now_us);
        if (lag_us > reading.lag_us)
            reading = (struct reading){lag_us, activity, NULL};
    }
    LIST_EACH (part, &figure->parts, struct job_part, in_figure) {
        if (!counts(part))
            continue;
        int64_t lag_us = render->now_us - part->job->op.stamp_us;
        return lag_us > reading.lag_us ? (struct reading){lag_us, NULL, part} : reading;
    }
    return reading;
}

static void begin_episode(struct render *render, struct drift *drift, struct reading reading) {
    struct shown_entity *figure = drift->figure;
    if (reading.part)
        figure->blame = blame_part(render, reading.part);
    drift->episode =
        (struct episode){.id = ++render->episodes,
                         .actor = figure->name,
                         .start_us = render->now_us,
                         .peak_us = reading.lag_us,
                         .cause = figure->blame.cause ? figure->blame.cause : CAUSE_STALL,
                         .blocked_on = figure->blame.blocked_on,
                         .op = (reading.part ? reading.part->job : reading.activity->job)->op.id,
                         .blocker = figure->blame.blocker};
    for (size_t i = 0; i < RECOVERY_COUNT; i++)
        drift->won_us[i] = 0;
    record_put(render->records, RECORD_EPISODE, &drift->episode);
    observe_episode(render, figure);
}

static void end_episode(struct render *render, struct drift *drift, bool recovered) {
    struct episode *episode = &drift->episode;
    episode->end_us = SOME_INT(render->now_us);
    for (size_t i = 0; recovered && i < RECOVERY_COUNT; i++)
        if (drift->won_us[i] > drift->won_us[episode->recovered_by])
            episode->recovered_by = (int64_t)i;
    record_put(render->records, RECORD_EPISODE, episode);
    episode->id = 0;
}

/* A hurry is credited with as much as its rate could have won. The rest came in a jump. */
static void credit(const struct render *render, struct drift *drift, int64_t won_us) {
    int64_t hurried_us = fixed_div_ceil(
        (render->now_us - drift->sampled_us) * fixed_max(drift->rate - FIXED_ONE, 0), FIXED_ONE);
    hurried_us = fixed_min(hurried_us, won_us);
    enum recovery jump = drift->resyncing ? RECOVERY_RESYNC : RECOVERY_IDLE;
    drift->won_us[drift->hurry] += hurried_us;
    drift->won_us[drift->cut ? RECOVERY_CUT : jump] += won_us - hurried_us;
}

static void remember(const struct render *render, struct drift *drift, int64_t lag_us) {
    if (lag_us <= PERSISTENT_LAG_US || drift->lag_us <= PERSISTENT_LAG_US)
        drift->high_since_us = render->now_us;
    drift->lag_us = lag_us;
    drift->sampled_us = render->now_us;
    drift->cut = false;
    drift->rate = 0;
    LIST_EACH (activity, &drift->figure->activities, struct activity, in_figure) {
        if (activity->head.rate > drift->rate) {
            drift->rate = activity->head.rate;
            drift->hurry = activity->kind->hurry;
        }
    }
}

static void sample(struct render *render, struct drift *drift) {
    struct reading reading = read_lag(render, drift->figure);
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
    drift_blame(render, part->figure, part->blame);
    sample(render, part->figure->drift);
}

static void ask_resync(struct render *render, struct drift *drift, bool hold) {
    struct bytes json = {0};
    drift->resyncing = hold;
    bytes_append_text(&json, "{\"resync\":");
    json_put_text(&json, drift->figure->name);
    bytes_append_text(&json, hold ? ",\"hold\":true}" : ",\"hold\":false}");
    record_put(render->feedback, RECORD_INPUT,
               &(struct input){.origin = ORIGIN_RENDERER, .command = bytes_text(&json)});
    render->feedback->failed |= json.failed;
    bytes_release(&json);
}

/* A walker who halts as a tick begins has no lag yet. */
static bool may_fall_behind(const struct shown_entity *figure) {
    LIST_EACH (activity, &figure->activities, struct activity, in_figure) {
        if (activity->job->walk && activity->job->walk->halted_at)
            return true;
    }
    return figure->parts.first != NULL;
}

void drift_step(struct render *render) {
    for (struct link *link = render->drifts.first; link;) {
        struct drift *drift = OWNER_OF(link, struct drift, in_render);
        link = link->next;
        sample(render, drift);
        if (drift->resyncing ? !drift->lag_us
                             : drift->lag_us > shown_entity_catch_up(drift->figure).resync_after_us)
            ask_resync(render, drift, !drift->resyncing);
        if (!drift->lag_us && !may_fall_behind(drift->figure))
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
