/* Runs a step of avoidance. Walkers look about in the order in which they set off, each against
 * the others' plans as they then are. One whose new plan leaves another about to walk into it has
 * that one decide again, and anyone can stop, so the plans are safe when the step ends. */
#include "render/crowd/sidestep.h"

#include "render/drift.h"

#include <limits.h>

enum {
    CALM_STEPS = BODY_FRESH_US / CROWD_STEP_US, /* one with nobody near looks only this often */
    STEADY_US = 300000,
    MOST_DECISIONS = 4, /* of one walker at one instant; after those it stops */
};

/* The work of one instant. */
struct crowd_round {
    struct render *render;
    VEC(struct walk *) again;   /* those who must decide again */
    VEC(struct walk *) close;   /* those who may overlap someone */
    VEC(struct walk *) strayed; /* steered walkers who may skip to their next leg */
};

static void join(struct render *render, struct walk *walk) {
    walk->avoider = (struct avoider){.joined = true,
                                     .looked_us = render->now_us,
                                     .mark_us = playhead_at(&walk->activity.head, render->now_us)};
    list_append(&render->avoiders, &walk->avoider.in_crowd);
}

void crowd_set_off(struct render *render, struct walk *walk) {
    if (!walk_avoids(walk))
        return;
    if (!walk->avoider.joined)
        join(render, walk);
    if (!list_has(&render->newcomers, &walk->avoider.in_newcomers))
        list_append(&render->newcomers, &walk->avoider.in_newcomers);
}

void crowd_leave(struct render *render, struct walk *walk) {
    list_remove(&render->avoiders, &walk->avoider.in_crowd);
    list_remove(&render->newcomers, &walk->avoider.in_newcomers);
    VEC_RELEASE(&render->pool, &walk->avoider.overlapping);
    walk->avoider = (struct avoider){0};
    walk->yielding = false;
}

void crowd_gather(struct render *render) {
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        struct walk *walk = activity->job->walk;
        if (walk && walk->avoider.joined) {
            list_remove(&render->avoiders, &walk->avoider.in_crowd);
            list_append(&render->avoiders, &walk->avoider.in_crowd);
        }
    }
}

void crowd_follow_kind(struct render *render, struct walk *walk) {
    if (walk_avoids(walk) && !walk->avoider.joined) {
        join(render, walk);
    } else if (!walk_avoids(walk) && walk->avoider.joined) {
        bool held = walk_is_held(walk);
        crowd_leave(render, walk);
        if (held)
            walk->activity.kind->pace(render, &walk->activity);
    }
}

static int64_t next_step_us(const struct render *render) {
    int64_t from_us = fixed_max(render->now_us, render->crowd_stepped_us + 1);
    return fixed_div_ceil(from_us, CROWD_STEP_US) * CROWD_STEP_US;
}

int64_t crowd_due_us(const struct render *render) {
    if (render->newcomers.first)
        return render->now_us;
    return render->avoiders.first ? next_step_us(render) : NEVER_US;
}

/* ---- Looking and deciding */

static void watch_for_overlaps(struct crowd_round *round, struct walk *walk) {
    walk->avoider.look_us = 0;
    if (!round->close.count || round->close.items[round->close.count - 1] != walk)
        VEC_PUSH(&round->render->pool, &round->close, walk);
}

/* Tells the neighbours whom the walker's plan concerns. */
static void warn(struct crowd_round *round, struct lookout *lookout) {
    body_renew(round->render, lookout->body);
    lookout->plan = lookout_trail(lookout, lookout->body);
    if (lookout->count == MOST_NEIGHBOURS && !lookout->walk->yielding)
        lookout->walk->avoider.look_us = 0; /* it may have overlooked someone */
    for (size_t i = 0; i < lookout->count; i++) {
        const struct neighbour *neighbour = &lookout->neighbours[i];
        struct walk *other = neighbour->body->walk;
        struct neighbour seen = *neighbour;
        seen.spans = UINT_MAX;
        seen.gives_way = false;
        if (lookout_may_overlap(lookout, neighbour, 3))
            watch_for_overlaps(round, lookout->walk);
        if (lookout_danger(lookout, &seen) < DANGER_AHEAD)
            continue;
        if (!lookout->walk->yielding)
            lookout->walk->avoider.look_us = 0;
        if (!lookout->walk->halted_at && lookout_danger(lookout, neighbour) == DANGER_IMMINENT)
            VEC_PUSH(&round->render->pool, &round->again, lookout->walk);
        if (!body_avoids(neighbour->body))
            continue;
        other->avoider.look_us = 0;
        if ((neighbour->spans & 1) &&
            trail_walks_into(&neighbour->trail, &lookout->plan, neighbour->least_mm))
            VEC_PUSH(&round->render->pool, &round->again, other);
    }
}

static void decide(struct crowd_round *round, struct lookout *lookout, const struct body *threat) {
    struct render *render = round->render;
    struct walk *walk = lookout->walk;
    if (walk->avoider.decided_us != render->now_us)
        walk->avoider.decisions = 0;
    walk->avoider.decided_us = render->now_us;
    lookout_gather(lookout);
    bool changed = true;
    if (walk->avoider.decisions++ < MOST_DECISIONS)
        changed = bypass(lookout) || dodge(lookout);
    else
        walk_change_plan(render, walk, (struct points){0}, 0, 0);
    int64_t steady_us = walk->yielding && !changed ? 2 * STEADY_US : STEADY_US;
    walk->steady_until_us = render->now_us + steady_us * lookout->stretch;
    if (changed && (threat || !walk->activity.entity->drift))
        drift_blame(render, walk->activity.entity,
                    (struct blame){CAUSE_AVOIDANCE,
                                   threat && threat->walk ? threat->walk->activity.job->op.id : 0,
                                   NULL});
    warn(round, lookout);
}

static bool is_dawdling(const struct lookout *lookout) {
    const struct walk *walk = lookout->walk;
    return walk_is_held(walk) && (walk->activity.head.rate < FIXED_ONE ||
                                  walk->activity.head.rate * 5 < dodge_free_rate(lookout) * 4);
}

/* Those with nothing to fear take turns, so that every step has about the same work. */
static int64_t next_turn_us(const struct render *render, const struct walk *walk) {
    int64_t step = render->now_us / CROWD_STEP_US;
    return (step + CALM_STEPS - (step + walk->activity.job->op.id) % CALM_STEPS) * CROWD_STEP_US;
}

static void look(struct crowd_round *round, struct walk *walk) {
    struct render *render = round->render;
    struct avoider *avoider = &walk->avoider;
    bool is_new = list_has(&render->newcomers, &avoider->in_newcomers);
    struct lookout lookout;
    list_remove(&render->newcomers, &avoider->in_newcomers);
    avoider->look_us = next_turn_us(render, walk);
    if (!lookout_begin(render, walk, &lookout)) {
        if (walk_is_held(walk))
            walk_change_plan(render, walk, (struct points){0}, 0, RATE_LIMIT);
        return;
    }
    bool is_steady = render->now_us < walk->steady_until_us;
    if (!is_steady)
        squeeze_update(&lookout);
    struct warning warning = lookout_scan(&lookout);
    bool restless = is_dawdling(&lookout) || sidestep_meets_solid(&lookout);
    if (!walk->halted_at &&
        (warning.danger == DANGER_IMMINENT || ((warning.threat || restless) && !is_steady))) {
        decide(round, &lookout, warning.threat);
        restless = is_dawdling(&lookout);
    } else if (is_new) {
        lookout_gather(&lookout);
        warn(round, &lookout);
    } else if (warning.may_overlap) {
        watch_for_overlaps(round, walk);
    }
    if (avoider->overlapping.count)
        watch_for_overlaps(round, walk);
    if (legs_has_strayed(render, walk))
        VEC_PUSH(&render->pool, &round->strayed, walk);
    if (legs_has_strayed(render, walk) || warning.danger == DANGER_CLOSE ||
        (warning.danger && is_steady && !walk->yielding))
        avoider->look_us = 0;
    if (restless)
        avoider->look_us = fixed_min(avoider->look_us, walk->steady_until_us);
    arena_reset(&render->scratch);
}

void crowd_step(struct render *render) {
    struct crowd_round round = {.render = render};
    bool is_step = next_step_us(render) == render->now_us;
    bodies_update(render);
    if (is_step) {
        render->crowd_stepped_us = render->now_us;
        LIST_EACH (walk, &render->avoiders, struct walk, avoider.in_crowd) {
            if (walk->avoider.look_us <= render->now_us)
                look(&round, walk);
        }
    }
    while (render->newcomers.first)
        look(&round, OWNER_OF(render->newcomers.first, struct walk, avoider.in_newcomers));
    for (size_t i = 0; i < round.again.count; i++)
        look(&round, round.again.items[i]);
    for (size_t i = 0; i < round.close.count; i++) {
        struct lookout lookout;
        if (!lookout_begin(render, round.close.items[i], &lookout))
            continue;
        lookout_gather(&lookout);
        overlaps_note(&lookout);
    }
    for (size_t i = 0; i < round.strayed.count; i++)
        if (round.strayed.items[i]->avoider.joined)
            legs_skip(render, round.strayed.items[i]);
    VEC_RELEASE(&render->pool, &round.strayed);
    VEC_RELEASE(&render->pool, &round.again);
    VEC_RELEASE(&render->pool, &round.close);
}
