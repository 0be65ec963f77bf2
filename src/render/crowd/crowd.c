/* Runs a step of avoidance. Walkers look about in the order in which they set off, each against
 * the others' plans as they then are. One whose new plan leaves another about to walk into it has
 * that one decide again, and anyone can stop, so the plans are safe when the step ends. */
#include "render/crowd/sidestep.h"

#include "render/drift.h"

#include <limits.h>

enum {
    CALM_STEPS = BODY_FRESH_US / CROWD_STEP_US, /* one with nobody near looks only this often */
    STEADY_US = 300000,
    WALKS_AHEAD = 6, /* these three are for prefetching */
    JOBS_AHEAD = 4,
    BODIES_AHEAD = 2,
    ENCORE_US = 5000000,
    MOST_DECISIONS = 4, /* of one walker at one instant; after those it stops */
};

/* The work of one instant. */
struct crowd_round {
    struct render *render;
    struct heap again;        /* those who must look again, by how often they have decided */
    VEC(struct walk *) close; /* those who may overlap someone */
};

static void enlist(struct render *render, struct walk *walk) {
    list_append(&render->avoiders, &walk->avoider.in_crowd);
    if (walk_is_steered(walk))
        list_append(&render->steered, &walk->avoider.in_steered);
}

static void unlist(struct render *render, struct walk *walk) {
    list_remove(&render->avoiders, &walk->avoider.in_crowd);
    list_remove(&render->steered, &walk->avoider.in_steered);
}

static void join(struct render *render, struct walk *walk) {
    walk->avoider = (struct avoider){.rate_limit = walk->avoider.rate_limit,
                                     .joined = true,
                                     .looked_us = render->now_us,
                                     .mark_us = playhead_at(&walk->activity.head, render->now_us)};
    enlist(render, walk);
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
    unlist(render, walk);
    list_remove(&render->newcomers, &walk->avoider.in_newcomers);
    VEC_RELEASE(&render->pool, &walk->avoider.overlapping);
    walk->avoider = (struct avoider){0};
    walk->yielding = false;
}

void crowd_gather(struct render *render) {
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        struct walk *walk = activity->job->walk;
        if (walk && walk->avoider.joined) {
            unlist(render, walk);
            enlist(render, walk);
        }
    }
}

static void stop_avoiding(struct render *render, struct walk *walk) {
    bool held = walk_is_held(walk);
    crowd_leave(render, walk);
    crowd_note_change(render, walk->activity.entity);
    if (held)
        walk->activity.kind->pace(render, &walk->activity);
}

void crowd_follow_kind(struct render *render, struct walk *walk) {
    if (walk_avoids(walk) && !walk->avoider.joined) {
        join(render, walk);
    } else if (!walk_avoids(walk) && walk->avoider.joined) {
        stop_avoiding(render, walk);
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

static void look_again(struct crowd_round *round, struct walk *walk) {
    heap_set(&round->render->pool, &round->again, &walk->avoider.in_again,
             walk->avoider.decided_us == round->render->now_us ? walk->avoider.decisions : 0,
             walk->activity.job->op.id);
}

struct glance {
    struct crowd_round *round;
    const struct lookout *lookout;
    enum danger danger;     /* the worst */
    struct neighbour worst; /* the nearest of that danger */
    bool may_overlap;       /* in this step */
    bool is_tight; /* it comes so near to someone, so soon, that it must look at every step */
};

static void note_danger(void *context, const struct neighbour *neighbour) {
    struct glance *glance = context;
    enum danger danger = lookout_danger(glance->lookout, neighbour);
    if (lookout_is_tight(glance->lookout, neighbour, 3)) {
        glance->is_tight = true;
        glance->may_overlap |= lookout_is_tight(glance->lookout, neighbour, 1);
    }
    if (danger > glance->danger ||
        (danger && danger == glance->danger &&
         neighbour_is_nearer(neighbour->gap, neighbour->body, &glance->worst))) {
        glance->danger = danger;
        glance->worst = *neighbour;
    }
}

/* Also tells the neighbour, if the walker's new plan concerns it. */
static void announce(void *context, const struct neighbour *neighbour) {
    const struct glance *glance = context;
    struct walk *other = neighbour->body->walk;
    struct neighbour seen = *neighbour;
    note_danger(context, neighbour);
    seen.spans = UINT_MAX;
    seen.gives_way = false;
    if (!body_avoids(neighbour->body) || lookout_danger(glance->lookout, &seen) < DANGER_AHEAD)
        return;
    other->avoider.look_us = 0;
    if (trail_walks_into(&neighbour->trail, &glance->lookout->plan, neighbour->least_mm))
        look_again(glance->round, other);
}

static struct glance announce_plan(struct crowd_round *round, struct lookout *lookout) {
    struct glance glance = {.round = round, .lookout = lookout};
    body_renew(round->render, lookout->body);
    if (lookout->count == MOST_NEIGHBOURS) {
        lookout_scan(lookout, announce, &glance);
    } else {
        lookout->plan = lookout_trail(lookout, lookout->body);
        for (size_t i = 0; i < lookout->count; i++)
            announce(&glance, &lookout->neighbours[i]);
    }
    if (glance.danger == DANGER_IMMINENT)
        look_again(round, lookout->walk);
    return glance;
}

/* Returns whether the walker has a new plan. */
static bool decide(struct lookout *lookout, const struct body *threat) {
    struct render *render = lookout->render;
    struct walk *walk = lookout->walk;
    if (walk->avoider.decided_us != render->now_us)
        walk->avoider.decisions = 0;
    walk->avoider.decided_us = render->now_us;
    if (!lookout->count)
        lookout_gather(lookout);
    bool changed = true;
    if (walk->avoider.squeeze == SQUEEZE_GHOST && walk_is_held(walk))
        walk_change_plan(render, walk, (struct points){0}, 0, RATE_LIMIT);
    else if (walk->avoider.squeeze == SQUEEZE_GHOST)
        changed = false;
    else if (walk->avoider.decisions++ < MOST_DECISIONS)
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
    return changed;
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
    if (!lookout_begin(render, walk, &lookout) || squeeze_out_of_pile(&lookout, is_new)) {
        if (walk_is_held(walk))
            walk_change_plan(render, walk, (struct points){0}, 0, RATE_LIMIT);
        return;
    }
    bool is_steady = render->now_us < walk->steady_until_us;
    /* One who has to decide at every step is never free to, and may be the most stuck of all. */
    if (!is_steady || render->now_us - avoider->looked_us >= BODY_FRESH_US)
        squeeze_update(&lookout);
    struct glance glance = {.round = round, .lookout = &lookout};
    bool turns = lookout_turns_sharply(&lookout);
    lookout_scan(&lookout, is_new || turns ? announce : note_danger, &glance);
    const struct body *threat = glance.danger >= DANGER_AHEAD ? glance.worst.body : NULL;
    bool restless = is_dawdling(&lookout) || sidestep_meets_solid(&lookout);
    if (!walk->halted_at &&
        (glance.danger == DANGER_IMMINENT || ((threat || restless) && !is_steady)) &&
        decide(&lookout, threat)) {
        glance = announce_plan(round, &lookout);
        restless = is_dawdling(&lookout);
        turns = lookout_turns_sharply(&lookout);
    }
    if (glance.may_overlap || avoider->overlapping.count)
        watch_for_overlaps(round, walk);
    if ((!walk->yielding && (turns || glance.is_tight || glance.danger == DANGER_CLOSE)))
        avoider->look_us = 0;
    if (restless || glance.danger)
        avoider->look_us = fixed_min(avoider->look_us, walk->steady_until_us);
    arena_reset(&render->scratch);
}

/* A crowd's walks are scattered in memory, and waiting for them would take as long as looking. */
static void prefetch(struct walk *const *walks, size_t count) {
    if (count > JOBS_AHEAD) {
        const struct walk *walk = walks[JOBS_AHEAD];
        __builtin_prefetch(&walk->activity.job->op.id);
        __builtin_prefetch(&walk->activity.job->op.speed);
        __builtin_prefetch(&walk->activity.entity->body);
        __builtin_prefetch(walk->route.points.items);
        __builtin_prefetch(walk->route.times_us.items);
    }
    if (count > BODIES_AHEAD)
        body_prefetch(walks[BODIES_AHEAD]->activity.entity->body);
    for (size_t offset = 0; count > WALKS_AHEAD && offset < sizeof **walks; offset += 64)
        __builtin_prefetch((const char *)walks[WALKS_AHEAD] + offset);
}

/* A session that is cut off leaves routes that may go on for minutes. Nobody sees that part of
 * them, so it is not worth steering. One who is only late has not got so far. */
static bool is_beyond_session(const struct render *render, const struct walk *walk) {
    const struct playhead *head = &walk->activity.head;
    return render->playing_out &&
           head->origin_us + playhead_at(head, render->now_us) > render->ended_us + ENCORE_US;
}

static void look_in_turn(struct crowd_round *round) {
    struct render *render = round->render;
    VEC(struct walk *) due = {0};
    LIST_EACH (walk, &render->avoiders, struct walk, avoider.in_crowd) {
        if (walk->avoider.look_us <= render->now_us)
            VEC_PUSH(&render->pool, &due, walk);
    }
    for (size_t i = 0; i < due.count; i++) {
        prefetch(due.items + i, due.count - i);
        if (is_beyond_session(render, due.items[i]) && !due.items[i]->avoider.in_again.place)
            stop_avoiding(render, due.items[i]);
        else
            look(round, due.items[i]);
        body_renew(render, due.items[i]->activity.entity->body);
    }
    VEC_RELEASE(&render->pool, &due);
}

/* A leg that is skipped leaves the list, and the next joins it at the end. */
static void skip_legs(struct render *render, bool is_step) {
    for (struct link *link = render->steered.first; link;) {
        struct walk *walk = OWNER_OF(link, struct walk, avoider.in_steered);
        link = link->next;
        if (is_step || list_has(&render->newcomers, &walk->avoider.in_newcomers))
            legs_skip(render, walk);
    }
}

void crowd_step(struct render *render) {
    struct crowd_round round = {.render = render};
    bool is_step = next_step_us(render) == render->now_us;
    skip_legs(render, is_step);
    bodies_update(render);
    if (is_step) {
        render->crowd_stepped_us = render->now_us;
        look_in_turn(&round);
    }
    while (render->newcomers.first)
        look(&round, OWNER_OF(render->newcomers.first, struct walk, avoider.in_newcomers));
    for (struct heap_node *node = NULL; (node = heap_pop(&round.again, MOST_DECISIONS));)
        look(&round, OWNER_OF(node, struct walk, avoider.in_again));
    for (size_t i = 0; i < round.close.count; i++) {
        struct lookout lookout;
        if (!lookout_begin(render, round.close.items[i], &lookout))
            continue;
        lookout_gather(&lookout);
        overlaps_note(&lookout);
    }
    while (heap_pop(&round.again, INT64_MAX))
        continue;
    VEC_RELEASE(&render->pool, &round.again.entries);
    VEC_RELEASE(&render->pool, &round.close);
}
