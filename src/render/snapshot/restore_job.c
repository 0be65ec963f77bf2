/* Rebuilds a job that had entered the queue. The job is laid out from its operation, as a new one
 * is, and then takes its saved progress. */
#include "render/activity.h"
#include "render/job.h"
#include "render/snapshot/restore.h"

struct job *restored_job(struct render *render, int64_t id) {
    struct job *job = map_get(&render->jobs, (uint64_t)id);
    SAVED_REQUIRE(render, job && job->stage != JOB_COMING, "an operation is missing");
    return job;
}

static struct queue_entry *add_barrier(struct render *render, struct job *job,
                                       struct queue_channel channel) {
    SAVED_REQUIRE(render, !job->entry, "an operation that is in the queue has a barrier");
    return queue_append(&render->queue, &channel, 1, job, true);
}

static void restore_barrier(struct render *render, struct activity *activity,
                            const struct saved_activity *saved) {
    if (saved->barrier)
        activity->barrier = add_barrier(render, activity->job, activity_channel(activity));
}

/* The list's `items` must have room. */
static void restore_transits(struct render *render, struct walk *walk, struct transit_list *list,
                             const struct saved_transit_list *saved) {
    list->count = saved->items.count;
    for (size_t i = 0; i < list->count; i++) {
        struct door_transit *transit = &list->items[i];
        door_transit_unpack(render, transit, &saved->items.items[i]);
        transit->walk = walk;
        transit->on_detour = list == &walk->transits->detour;
        SAVED_REQUIRE(render, transit->entered ? list->entered++ == i : !transit->holds,
                      "a walker is in a door that it has not reached");
    }
}

static void restore_walk(struct render *render, struct walk *walk, const struct saved_walk *saved) {
    struct job *job = walk->activity.job;
    size_t on_route = saved->transits.route.items.count;
    size_t on_detour = saved->transits.detour.items.count;
    walk_unpack(render, walk, saved);
    walk->activity.head.origin_us = job->op.stamp_us;
    restore_barrier(render, &walk->activity, &saved->activity);
    SAVED_REQUIRE(render,
                  job->op.kind == OP_ROUTE ||
                      !(saved->detour.count || saved->avoider.joined || on_route || on_detour),
                  "a flight has what only a route can have");
    for (size_t i = 0; i < saved->avoider.overlapping.count; i++)
        VEC_PUSH(&render->pool, &walk->avoider.overlapping,
                 render_name(render, saved->avoider.overlapping.items[i].name));
    if (saved->detour.count) {
        SAVED_REQUIRE(render,
                      points_length(saved->detour) / job->op.speed < TIME_LIMIT_US / SECOND_US,
                      "a detour is too long");
        walk_set_detour(render, walk, saved->detour);
    }
    if (!on_route && !on_detour)
        return;
    struct walk_transits *all = walk->transits = JOB_NEW(job, struct walk_transits, 1);
    walk_transits_unpack(render, all, &saved->transits);
    all->route.items = JOB_NEW(job, struct door_transit, on_route);
    if (on_detour)
        all->detour.items = pool_alloc(&render->pool, on_detour, sizeof *all->detour.items);
    restore_transits(render, walk, &all->route, &saved->transits.route);
    restore_transits(render, walk, &all->detour, &saved->transits.detour);
}

static void restore_arb(struct render *render, struct job *job,
                        const struct saved_arb_state *saved) {
    struct arb_state *arb = job->arb;
    SAVED_REQUIRE(render,
                  saved->tracks.count == job->part_count &&
                      saved->groups.count <= job->op.controllers.count + 1,
                  "an operation has the wrong number of tracks");
    arb_state_unpack(render, arb, saved);
    for (size_t i = 0; i < saved->groups.count; i++)
        sync_group_unpack(render, &arb->groups[i], &saved->groups.items[i]);
    for (size_t i = 0; i < job->part_count; i++) {
        struct arb_track *track = &arb->tracks[i];
        arb_track_unpack(render, track, &saved->tracks.items[i]);
        SAVED_REQUIRE(render, track->current >= track->first && track->current < track->end,
                      "a track is on a clip that it does not have");
        track->activity.head.origin_us = job->op.stamp_us + track_clip(track)->start_us;
        restore_barrier(render, &track->activity, &saved->tracks.items[i].activity);
        arb->unreleased -= track->released;
        arb->unfinished -= track->finished;
    }
}

static void restore_events(struct render *render, struct job *job, const struct saved_job *saved) {
    SAVED_REQUIRE(render, saved->events.count == job->op.events.count,
                  "an operation has the wrong number of events");
    for (size_t i = 0; i < saved->events.count; i++) {
        const struct saved_job_event *event = &saved->events.items[i];
        if (event->barrier)
            job->events[i].barrier = add_barrier(render, job, event_channel(job, i));
        if (event->wakeup.set) {
            SAVED_REQUIRE(render, job->arb && job->stage == JOB_STARTED && event->spent,
                          "an event is due too soon");
            event_defer(render, job, i, deadline_unpack(render, event->wakeup, "an event's time"));
        }
        job_event_unpack(render, &job->events[i], event);
    }
}

static void restore_holds(struct render *render, struct job *job, struct ints holds,
                          bool blocks_only) {
    for (size_t i = 0; i < holds.count; i++) {
        SAVED_REQUIRE(render,
                      is_within(holds.items[i], i ? holds.items[i - 1] + 1 : 0,
                                (int64_t)job->op.channels.count - 1),
                      "an operation holds a channel that it does not have");
        size_t index = (size_t)holds.items[i];
        if (job->op.channels.items[index].blocks_only == blocks_only)
            job->holds[index] = add_barrier(render, job, job->channels[index]);
    }
}

void restore_job(struct render *render, struct job *job, const struct saved_job *saved) {
    job_unpack(render, job, saved);
    list_append(&render->admitted, &job->in_render);
    job_lay_out(render, job);
    if (job->stage != JOB_STARTED)
        job_enlist(render, job);
    SAVED_REQUIRE(render, saved->parts.count <= job->part_count, "an operation has too many parts");
    for (size_t i = 0; i < saved->parts.count; i++)
        job_part_unpack(render, &job->parts[i], &saved->parts.items[i]);
    if (saved->entry)
        job->entry =
            queue_append(&render->queue, job->channels, job->op.channels.count, job, false);

    /* The barriers go in the order in which job_handle adds them. */
    if (job->walk)
        restore_walk(render, job->walk, &saved->walk);
    if (job->arb)
        restore_arb(render, job, &saved->arb);
    restore_events(render, job, saved);
    restore_holds(render, job, saved->holds, true);
    restore_holds(render, job, saved->holds, false);

    int64_t due_us = deadline_unpack(render, saved->wakeup, "an operation's time");
    if (job->stage == JOB_POISED)
        job_retry_at(render, job, due_us);
    else
        route_wait_until(render, job, due_us);
}

void restore_waiters(struct render *render, struct list *waiters, struct ints ids) {
    for (size_t i = 0; i < ids.count; i++) {
        struct job *waiter = restored_job(render, ids.items[i]);
        SAVED_REQUIRE(render, waiter->stage == JOB_POISED && !waiter->waits_in,
                      "an operation waits where it cannot");
        job_wait_in(waiter, waiters);
    }
}

static void link_transits(struct render *render, struct transit_list *list,
                          const struct saved_transit_list *saved) {
    for (size_t i = 0; i < list->count; i++) {
        SAVED_REQUIRE(render, list->items[i].door, "a walker passes through no door");
        restore_waiters(render, &list->items[i].waiters, saved->items.items[i].waiters);
    }
}

static void restore_halt(struct render *render, struct walk *walk,
                         const struct saved_transit_list *route) {
    struct transit_list *list = walk->transits ? &walk->transits->route : NULL;
    SAVED_REQUIRE(render, list && list->entered < list->count, "a walker is halted at no door");
    const struct saved_door_transit *saved = &route->items.items[list->entered];
    struct door_transit *transit = walk->halted_at = &list->items[list->entered];
    SAVED_REQUIRE(render,
                  is_within(saved->halted_in, HALT_FOR_TIME, HALT_FOR_STEP) &&
                      saved->retry_us.set == (saved->halted_in != HALT_FOR_TICK),
                  "a halted walker waits for nothing");
    transit->retry_us = deadline_unpack(render, saved->retry_us, "a halted walker's time");
    if (saved->halted_in == HALT_FOR_TIME)
        return;
    transit->halted_in =
        saved->halted_in == HALT_FOR_TICK ? &render->halted : &transit->door->halted;
    list_append(transit->halted_in, &transit->in_halted);
}

void restore_job_links(struct render *render, struct job *job, const struct saved_job *saved) {
    restore_waiters(render, &job->waiters, saved->waiters);
    for (size_t i = 0; i < saved->waiting.count; i++) {
        struct job *waiter = restored_job(render, saved->waiting.items[i]);
        SAVED_REQUIRE(render,
                      waiter->op.target == job->op.id && waiter->stage == JOB_QUEUED &&
                          !waiter->entry && !waiter->wakeup.node.place &&
                          !list_has(&job->waiting, &waiter->in_waiting),
                      "an operation waits along the wrong route");
        list_append(&job->waiting, &waiter->in_waiting);
    }
    struct walk *walk = job->walk;
    if (walk && walk->transits) {
        link_transits(render, &walk->transits->route, &saved->walk.transits.route);
        link_transits(render, &walk->transits->detour, &saved->walk.transits.detour);
    }
    if (walk && saved->walk.halted_at)
        restore_halt(render, walk, &saved->walk.transits.route);
}
