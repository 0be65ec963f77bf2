/* Applies door operations and demolitions, and holds doors open for walkers. */
#include "render/door.h"

#include "render/activity.h"
#include "render/job.h"
#include "render/shown_entity.h"
#include "render/walk.h"

struct shown_door *door_named(const struct render *render, const char *name) {
    const struct door_def *def = map_get_text(&render->content->door_names, name);
    return def ? door_numbered(render, def->number) : NULL;
}

static struct cue door_cue(const struct render *render, const struct shown_door *door) {
    return (struct cue){.kind = CUE_DOOR,
                        .at_us = render->now_us,
                        .door = door->name,
                        .open = SOME_INT(door_shown(render, door)->open),
                        .locked = SOME_INT(door_shown(render, door)->locked)};
}

bool door_matches(struct render *render, const struct cue *cue) {
    const struct shown_door *door = door_named(render, cue->door);
    const struct door *shown = door ? door_shown(render, door) : NULL;
    return shown && shown->open == cue->open.value && shown->locked == cue->locked.value;
}

static void show(struct render *render, struct shown_door *door, bool locked, int64_t op,
                 const char *walker) {
    struct door state = *door_shown(render, door);
    state.open = door->open || door->holders;
    state.locked = locked;
    world_set_door(render->world, door->def->number, state);
    struct cue cue = door_cue(render, door);
    cue.op = op;
    cue.actor = walker;
    render_cue(render, &cue);
    transits_wake(render, &door->halted);
}

static void close_behind(struct render *render, struct wakeup *wakeup) {
    struct shown_door *door = OWNER_OF(wakeup, struct shown_door, closer);
    const struct door *shown = door_shown(render, door);
    if (shown->open && !door->open && !door->holders)
        show(render, door, shown->locked, door->opening.op, NULL);
}

void door_close_at(struct render *render, struct shown_door *door, int64_t due_us) {
    wakeup_set(render, &door->closer, due_us, WAKEUP_RETRY, door->def->number, 1);
}

static struct shown_door *door_create(struct render *render, const struct door_def *def) {
    struct shown_door *door = POOL_NEW(&render->pool, struct shown_door);
    *door = (struct shown_door){.name = render_name(render, def->name),
                                .def = def,
                                .open = def->start.open,
                                .last_reached_us = -1,
                                .closer.fire = close_behind};
    return door;
}

static void allocate_doors(struct render *render) {
    size_t count = render->content->doors.count;
    render->doors = count ? pool_alloc(&render->pool, count, sizeof(struct shown_door *)) : NULL;
}

void doors_lay_out(struct render *render) {
    allocate_doors(render);
    for (size_t i = 0; i < render->content->doors.count; i++)
        render->doors[i] = door_create(render, &render->content->doors.items[i]);
}

void door_hold(struct render *render, struct shown_door *door, const struct op *route) {
    const struct door *shown = door_shown(render, door);
    door->holders++;
    if (!shown->open)
        show(render, door, shown->locked, route->id, route->actor);
}

/* The door closes only after all walkers have moved at this instant, since another may enter it. */
void door_release(struct render *render, struct shown_door *door) {
    if (!--door->holders && !door->open && door->def)
        door_close_at(render, door, render->now_us);
}

/* Shows those of the operation's values that were not overruled. */
static void apply(struct render *render, const struct op *op, bool opening, bool locking,
                  struct cue credit) {
    struct shown_door *door = door_named(render, op->actor);
    door->open = opening ? op->open.value != 0 : door->open;
    if (locking || (opening && (door->open || !door->holders)))
        show(render, door, locking ? op->locked.value != 0 : door_shown(render, door)->locked,
             credit.op, credit.actor);
}

static void perform(struct render *render, const struct op *op, const char *walker) {
    struct shown_door *door = door_named(render, op->actor);
    if (!door)
        return;
    struct shown_entity *entity = shown_entity_named(render, op->actor);
    bool opening =
        op->open.set && shown_entity_take(render, entity, &door->opening, op, "door.open");
    bool locking =
        op->locked.set && shown_entity_take(render, entity, &door->locking, op, "door.locked");
    apply(render, op, opening, locking, (struct cue){.op = op->id, .actor = walker});
}

void door_start(struct render *render, struct job *job) {
    if (!job->shown_early)
        perform(render, &job->op, job->op.source);
}

void door_open_early(struct render *render, struct job *job, const char *walker) {
    job->shown_early = true;
    perform(render, &job->op, walker);
}

/* Undoes what a withdrawn operation set, unless a later one has overwritten it. */
void door_restore(struct render *render, const struct op *restore, const struct op *stop) {
    struct shown_door *door = door_named(render, restore->actor);
    if (!door)
        return;
    struct last_write to = write_restored(restore, stop);
    bool opening = restore->open.set && write_reclaim(&door->opening, restore, to);
    bool locking = restore->locked.set && write_reclaim(&door->locking, restore, to);
    apply(render, restore, opening, locking, (struct cue){.op = stop->id});
}

static struct shown_door *door_of(const struct render *render, const struct job *job) {
    return job->op.kind == OP_DOOR ? door_named(render, job->op.actor) : NULL;
}

void doors_note_entry(struct render *render, struct job *job) {
    struct shown_door *door = door_of(render, job);
    if (door)
        list_append(&door->jobs, &job->in_door);
}

void doors_note_exit(struct render *render, struct job *job) {
    struct shown_door *door = door_of(render, job);
    if (!door)
        return;
    list_remove(&door->jobs, &job->in_door);
    transits_wake(render, &door->halted);
}

/* A detour has no stamp, so it comes first if it had begun when the operation entered the queue. */
static bool comes_first(const struct door_transit *transit, const struct job *job) {
    return transit->on_detour ? transit->reached_us <= job->entered_us
                              : transit->reached_us < job->op.stamp_us;
}

bool door_must_wait(struct render *render, struct job *job) {
    const struct op *op = &job->op;
    if (job->arb && render->doors)
        return arb_waits_for_doors(render, job);
    struct shown_door *door = door_of(render, job);
    /* A handler's operation must keep time with its clip, as must the handlers after it. */
    if (!door || op->early)
        return false;
    bool closes = op->open.set && !op->open.value && write_before(door->opening, write_of(op));
    bool locks = op->locked.value && write_before(door->locking, write_of(op));
    if (!closes && !locks)
        return false;
    job_stop_waiting(job);
    /* A walker has run ahead through the door, and the `stop` that turns it back may enter next. */
    if (!job->forecast && job->entered_us == render->now_us &&
        door->last_reached_us >= op->stamp_us) {
        job->forecast = true;
        job_retry_at(render, job, render->now_us);
        return true;
    }
    /* Search from the back, where the last walker to pass usually is. */
    for (struct link *link = door->transits.last; link; link = link->previous) {
        struct door_transit *transit = OWNER_OF(link, struct door_transit, in_door);
        if (!comes_first(transit, job) || transit->entered)
            continue;
        const struct job *route = transit->walk->activity.job;
        job->blame = (struct blame){CAUSE_PARTNER, route->op.id, route->parts[0].entity->name};
        return job_wait_in(job, &transit->waiters);
    }
    return closes && door_waits_for_clips(render, job, door);
}

/* ---- Reloads */

/* Gives a door that both levels have its new number, and its state in the new world. Before the
 * first tick, that is its new starting state, as in the simulation. */
static void keep_door(struct render *render, struct shown_door *door, const struct door_def *def) {
    struct door state = *world_door(render->former_world, door->def->number);
    door->def = def;
    door_close_at(render, door, wakeup_due_us(render, &door->closer));
    render->doors[def->number - 1] = door;
    if (render->now_us) {
        state.transmission = def->start.transmission;
        world_set_door(render->world, def->number, state);
    } else if (state.open != def->start.open || state.locked != def->start.locked) {
        door->open = def->start.open;
        show(render, door, def->start.locked, 0, NULL);
    }
}

/* The door is opened first, for a game that does not remove it. */
static void lose_door(struct render *render, struct shown_door *door) {
    door->def = NULL;
    heap_remove(&render->wakeups, &door->closer.node);
    render_cue(render, &(struct cue){.kind = CUE_DOOR,
                                     .door = door->name,
                                     .open = SOME_INT(true),
                                     .locked = SOME_INT(false)});
    render_cue(render, &(struct cue){.kind = CUE_REMOVE, .actor = door->name});
}

void doors_follow_level(struct render *render, const struct content *former) {
    const struct content *content = render->content;
    struct shown_door **former_doors = render->doors;
    allocate_doors(render);
    for (size_t i = 0; i < former->doors.count; i++) {
        struct shown_door *door = former_doors[i];
        const struct door_def *def = map_get_text(&content->door_names, door->name);
        door->jobs = (struct list){0};
        if (def)
            keep_door(render, door, def);
        else
            lose_door(render, door);
    }
    for (size_t i = 0; i < content->doors.count; i++) {
        if (render->doors[i])
            continue;
        render->doors[i] = door_create(render, &content->doors.items[i]);
        struct cue cue = door_cue(render, render->doors[i]);
        render_cue(render, &cue);
    }
    LIST_EACH (job, &render->admitted, struct job, in_render) {
        job->in_door = (struct link){0};
        if (job->stage != JOB_STARTED)
            doors_note_entry(render, job);
        if (job->op.kind == OP_ROUTE &&
            (job->stage != JOB_STARTED || activity_is_going(&job->walk->activity)))
            transits_follow_level(render, job->walk, former);
        arena_reset(&render->scratch);
    }
    for (size_t i = 0; i < former->doors.count; i++)
        if (!former_doors[i]->def)
            pool_free(&render->pool, former_doors[i]);
    pool_free(&render->pool, former_doors);
}

/* ---- Demolitions */

void level_demolish(struct render *render, struct demolition demolition) {
    struct error error;
    if (world_demolish(render->world, demolition, &error))
        pool_fail_with(&render->pool, &error);
}

static struct cue cue_for_demolition(const struct render *render, struct demolition demolition) {
    return (struct cue){.kind = CUE_DEMOLISH,
                        .at_us = render->now_us,
                        .at = SOME_POINT(demolition.at),
                        .radius_mm = demolition.radius_mm};
}

void scenery_demolish(struct render *render, struct job *job) {
    struct demolition demolition = {job->op.at.value, job->op.radius_mm};
    struct cue cue = cue_for_demolition(render, demolition);
    level_demolish(render, demolition);
    cue.op = job->op.id;
    render_cue(render, &cue);
}

int64_t level_recap(struct render *render, struct bytes *out) {
    struct demolitions demolitions = world_demolitions(render->world);
    size_t doors = render->content->doors.count;
    for (size_t i = 0; i < doors + demolitions.count; i++) {
        struct cue cue = i < doors ? door_cue(render, render->doors[i])
                                   : cue_for_demolition(render, demolitions.items[i - doors]);
        record_put(out, RECORD_RECAP, &cue);
    }
    return (int64_t)(doors + demolitions.count);
}
