/* Writes a snapshot. The generated TAG_pack functions copy most members, and this file converts the
 * LINKs. Nothing here may depend on when a tick or a freeze was given, only on what was. */
#include "render/outcome.h"
#include "render/snapshot/format.h"

enum { CACHE_LINE_BYTES = 64 };

/* Allocates a saved list in scratch memory, and gives its items to be filled in. */
#define NEW_LIST(render, list, type, length)                                                       \
    ((list).count = (length), (type *)((list).items = SCRATCH(render, type, (list).count)))

static size_t length_of(const struct list *list) {
    size_t length = 0;
    for (const struct link *link = list->first; link; link = link->next)
        length++;
    return length;
}

/* `offset` is that of the list's link in a job. */
static struct ints ids_in(struct render *render, const struct list *jobs, size_t offset) {
    struct ints ids = {0};
    if (!jobs->first)
        return ids;
    int64_t *id = NEW_LIST(render, ids, int64_t, length_of(jobs));
    for (const struct link *link = jobs->first; link; link = link->next)
        *id++ = ((const struct job *)list_owner(link, offset))->op.id;
    return ids;
}

static struct ints waiters_in(struct render *render, const struct list *waiters) {
    return ids_in(render, waiters, offsetof(struct job, in_waiters));
}

static struct maybe_int due_of(const struct render *render, const struct wakeup *wakeup) {
    return deadline_pack(wakeup_due_us(render, wakeup));
}

static void put_item(struct render *render, struct bytes *out, enum saved_item kind,
                     const void *saved) {
    codec_put_array(out, 2);
    codec_put_number(out, kind);
    codec_put(out, saved_item_types[kind], saved);
    arena_reset(&render->scratch);
}

/* A crowd's entities and jobs are scattered in memory, and waiting for them would take as long as
 * encoding them. */
static inline __attribute__((always_inline)) void prefetch(const void *memory, size_t size) {
    for (size_t offset = 0; memory && offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)memory + offset);
}

/* Fetches what the next job points to, and the job after that. */
static inline __attribute__((always_inline)) void prefetch_after_job(const struct job *job) {
    const struct job *next = OWNER_OF(job->in_render.next, struct job, in_render);
    if (!next)
        return;
    prefetch(OWNER_OF(next->in_render.next, struct job, in_render), sizeof *next);
    prefetch(next->op.actor, 1);
    prefetch(next->op.channels.items, CACHE_LINE_BYTES);
    prefetch(next->op.points.items, next->op.points.count * sizeof(struct point));
    prefetch(next->holds, 1);
    prefetch(next->parts, sizeof *next->parts);
    prefetch(next->walk, sizeof *next->walk);
}

static inline __attribute__((always_inline)) void
prefetch_after_entity(const struct shown_entity *entity) {
    const struct shown_entity *next =
        OWNER_OF(entity->in_render.next, struct shown_entity, in_render);
    if (!next)
        return;
    prefetch(OWNER_OF(next->in_render.next, struct shown_entity, in_render), sizeof *next);
    prefetch(next->name, 1);
}

/* ---- Entities */

static void put_entity(struct render *render, struct bytes *out,
                       const struct shown_entity *entity) {
    struct saved_shown_entity saved = {.parent = entity->parent ? entity->parent->name : NULL,
                                       .socket = entity->socket};
    shown_entity_pack(&saved, entity);
    struct saved_shown_var *vars =
        NEW_LIST(render, saved.vars, struct saved_shown_var, entity->vars.count);
    for (size_t i = 0; i < entity->vars.count; i++) {
        shown_var_pack(&vars[i], &entity->vars.items[i]);
        vars[i].var = entity->vars.items[i].var;
    }
    struct saved_shown_field *fields =
        NEW_LIST(render, saved.fields, struct saved_shown_field, entity->fields.count);
    for (size_t i = 0; i < entity->fields.count; i++) {
        shown_field_pack(&fields[i], &entity->fields.items[i]);
        fields[i].member = entity->fields.items[i].member->key;
        fields[i].cue = entity->fields.items[i].cue;
    }
    put_item(render, out, SAVED_ENTITY, &saved);
}

static void put_drift(struct render *render, struct bytes *out, const struct drift *drift) {
    struct saved_drift saved = {.entity = drift->entity->name};
    drift_pack(&saved, drift);
    if (drift->episode.id) {
        saved.episode = drift->episode;
        saved.episode.actor = NULL;
        saved.recovered_us = (struct ints){drift->recovered_us, RECOVERY_COUNT};
    }
    put_item(render, out, SAVED_DRIFT, &saved);
}

/* ---- Jobs */

static void link_transits(struct render *render, struct saved_transit_list *saved,
                          const struct transit_list *list) {
    struct saved_door_transit *item =
        NEW_LIST(render, saved->items, struct saved_door_transit, list->count - list->left);
    for (size_t i = list->left; i < list->count; i++, item++) {
        const struct door_transit *transit = &list->items[i];
        door_transit_pack(item, transit);
        item->waiters = waiters_in(render, &transit->waiters);
        if (transit->walk->halted_at != transit)
            continue;
        item->retry_us = deadline_pack(transit->retry_us);
        if (transit->halted_in)
            item->halted_in = transit->halted_in == &render->halted ? HALT_FOR_TICK : HALT_FOR_STEP;
    }
}

static void link_walk(struct render *render, struct saved_walk *saved, const struct walk *walk) {
    walk_pack(saved, walk);
    saved->activity.barrier = walk->activity.barrier != NULL;
    saved->detour = walk->detour.points;
    saved->halted_at = walk->halted_at != NULL;
    if (walk->transits) {
        walk_transits_pack(&saved->transits, walk->transits);
        link_transits(render, &saved->transits.route, &walk->transits->route);
        link_transits(render, &saved->transits.detour, &walk->transits->detour);
    }
    struct saved_entity_ref *refs =
        NEW_LIST(render, saved->avoider.overlapping, struct saved_entity_ref,
                 walk->avoider.overlapping.count);
    for (size_t i = 0; i < walk->avoider.overlapping.count; i++)
        refs[i].name = walk->avoider.overlapping.items[i];
}

static void link_arb(struct render *render, struct saved_arb_state *saved, const struct job *job) {
    const struct arb_state *arb = job->arb;
    arb_state_pack(saved, arb);
    struct saved_arb_track *tracks =
        NEW_LIST(render, saved->tracks, struct saved_arb_track, job->part_count);
    for (size_t i = 0; i < job->part_count; i++) {
        arb_track_pack(&tracks[i], &arb->tracks[i]);
        tracks[i].activity.barrier = arb->tracks[i].activity.barrier != NULL;
    }
    size_t count = job->op.controllers.count + 1;
    while (count && !arb->groups[count - 1].ready)
        count--;
    struct saved_sync_group *groups =
        NEW_LIST(render, saved->groups, struct saved_sync_group, count);
    for (size_t i = 0; i < count; i++)
        sync_group_pack(&groups[i], &arb->groups[i]);
}

static void link_admitted(struct render *render, struct saved_job *saved, const struct job *job) {
    job_pack(saved, job);
    saved->waiting = ids_in(render, &job->waiting, offsetof(struct job, in_waiting));
    saved->waiters = waiters_in(render, &job->waiters);
    saved->entry = job->entry != NULL;
    saved->wakeup = due_of(render, &job->wakeup);

    struct saved_job_part *parts =
        NEW_LIST(render, saved->parts, struct saved_job_part, job->part_count);
    for (size_t i = 0; i < job->part_count; i++)
        job_part_pack(&parts[i], &job->parts[i]);
    while (saved->parts.count &&
           type_is_default(&type_saved_job_part, &parts[saved->parts.count - 1]))
        saved->parts.count--;

    int64_t *holds = SCRATCH(render, int64_t, job->op.channels.count);
    saved->holds.items = holds;
    for (size_t i = 0; i < job->op.channels.count; i++)
        if (job->holds[i])
            holds[saved->holds.count++] = (int64_t)i;

    struct saved_job_event *events =
        NEW_LIST(render, saved->events, struct saved_job_event, job->op.events.count);
    for (size_t i = 0; i < job->op.events.count; i++) {
        job_event_pack(&events[i], &job->events[i]);
        events[i].barrier = job->events[i].barrier != NULL;
        events[i].wakeup = due_of(render, &job->events[i].wakeup);
    }
    if (job->walk)
        link_walk(render, &saved->walk, job->walk);
    if (job->arb)
        link_arb(render, &saved->arb, job);
}

static void put_jobs(struct render *render, struct bytes *out, const struct list *jobs) {
    LIST_EACH (job, jobs, struct job, in_render) {
        prefetch_after_job(job);
        struct saved_job saved = {.op = job->op, .dump = job->dump};
        saved.op.line = 0; /* an annotation, which an edit to a comment changes */
        if (job->stage == JOB_COMING)
            saved.arrived_us = job->arrived_us;
        else
            link_admitted(render, &saved, job);
        put_item(render, out, SAVED_JOB, &saved);
    }
}

/* ---- The rest */

static void put_door(struct render *render, struct bytes *out, const struct shown_door *door) {
    struct saved_shown_door saved = {.closer = due_of(render, &door->closer)};
    shown_door_pack(&saved, door);
    door_pack(&saved.def, door_shown(render, door));
    struct saved_transit_ref *ref =
        NEW_LIST(render, saved.transits, struct saved_transit_ref, length_of(&door->transits));
    LIST_EACH (transit, &door->transits, struct door_transit, in_door) {
        const struct walk *walk = transit->walk;
        const struct transit_list *list =
            transit->on_detour ? &walk->transits->detour : &walk->transits->route;
        *ref++ = (struct saved_transit_ref){walk->activity.job->op.id, transit->on_detour,
                                            transit - (list->items + list->left)};
    }
    put_item(render, out, SAVED_DOOR, &saved);
}

/* Saves the items of a VEC, or of a list, from `first` on. */
#define LINK_FROM(render, list, tag, vec, first)                                                   \
    do {                                                                                           \
        struct saved_##tag *item =                                                                 \
            NEW_LIST(render, list, struct saved_##tag, (vec).count - (first));                     \
        for (size_t i = (first); i < (vec).count; i++)                                             \
            tag##_pack(item++, &(vec).items[i]);                                                   \
    } while (0)

static void link_outcomes(struct render *render, struct saved_render *saved) {
    const struct outcomes *all = &render->outcomes;
    struct saved_outcome *item = NEW_LIST(render, saved->outcomes, struct saved_outcome,
                                          length_of(&all->waiting) + length_of(&all->coming));
    LIST_EACH (outcome, &all->waiting, struct pending_outcome, link) {
        *item++ = (struct saved_outcome){.cue = outcome->cue};
    }
    LIST_EACH (outcome, &all->coming, struct pending_outcome, link) {
        *item++ = (struct saved_outcome){outcome->cue, SOME_INT(outcome->due_us)};
    }
}

static void put_render(struct render *render, struct bytes *out) {
    struct saved_render saved = {.level_waiters = waiters_in(render, &render->level_waiters)};
    render_pack(&saved, render);
    struct demolitions demolitions = world_demolitions(render->world);
    size_t arrived = render->next_late_tick;
    while (arrived < render->late_ticks.count &&
           render->late_ticks.items[arrived].at_us <= render->now_us)
        arrived++;
    LINK_FROM(render, saved.world, demolition, demolitions, 0);
    LINK_FROM(render, saved.freezes, freeze, render->freezes, render->next_freeze);
    LINK_FROM(render, saved.late_ticks, arrival, render->late_ticks, arrived);
    LINK_FROM(render, saved.resyncs, resync, render->resyncs, render->next_resync);
    struct saved_activity_ref *ref = NEW_LIST(render, saved.activities, struct saved_activity_ref,
                                              length_of(&render->activities));
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        *ref++ = (struct saved_activity_ref){activity->job->op.id, (int64_t)activity->index};
    }
    link_outcomes(render, &saved);
    put_item(render, out, SAVED_RENDER, &saved);
}

static void save(struct render *render, void *context) {
    struct bytes *out = context;
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        prefetch_after_entity(entity);
        put_entity(render, out, entity);
    }
    LIST_EACH (drift, &render->drifts, struct drift, in_render) {
        put_drift(render, out, drift);
    }
    put_jobs(render, out, &render->admitted);
    put_jobs(render, out, &render->coming);
    for (uint32_t number = 1; number <= render->content->doors.count; number++)
        put_door(render, out, door_numbered(render, number));
    put_render(render, out);
    if (out->failed)
        pool_fail_no_memory(&render->pool);
}

enum status render_save(struct render *render, struct bytes *state, struct error *error) {
    return render_run(render, save, state, error);
}
