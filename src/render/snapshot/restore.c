/* Reads a snapshot into a new renderer. The generated TAG_unpack functions copy most members. This
 * file and restore_job.c convert the LINKs, and check each reference as they follow it. */
#include "render/snapshot/restore.h"

#include "content/reset.h"
#include "render/activity.h"
#include "render/job.h"
#include "render/outcome.h"
#include "render/resync.h"
#include "render/shown_entity.h"
#include "render/shown_vars.h"
#include "render/snapshot/rewind.h"
#include "render/solid.h"
#include "world/reuse.h"

struct render_restoring {
    struct render *render;
    struct span rest;
    struct arena arena;    /* for the saved structs */
    struct map saved_jobs; /* by id, for those that had entered the queue */
    struct map defined;    /* the names of the entities read so far */
    uint32_t doors;        /* read so far */
};

/* If the next item is of this kind, takes it and returns true. */
static bool take(struct render_restoring *in, enum saved_item kind, struct span *item) {
    struct span rest = in->rest;
    uint64_t found = 0;
    if (codec_take_pair(&rest, &found, item) || found != kind)
        return false;
    in->rest = rest;
    return true;
}

static void decode(struct render_restoring *in, struct span item, const struct type *type,
                   struct arena *arena, void *saved) {
    struct error error;
    if (codec_get(item, type, arena, saved, &error))
        pool_fail_with(&in->render->pool, &error);
}

static void restore_field(struct render *render, struct shown_entity *entity,
                          const struct saved_shown_field *saved) {
    SAVED_REQUIRE(render,
                  is_within(saved->member, CUE_FIRST_PAYLOAD_KEY, (int64_t)type_cue.count - 1) &&
                      (!saved->cue.kind || cue_has(&saved->cue, CUE_CHANGES_ENTITY)),
                  "an entity has a field that no cue sets");
    const struct member *member = &type_cue.members[saved->member];
    struct shown_field field = {.member = member, .cue.kind = saved->cue.kind};
    shown_field_unpack(render, &field, saved);
    type_copy(&render->pool, member->type, (char *)&field.cue + member->offset,
              (const char *)&saved->cue + member->offset);
    VEC_PUSH(&render->pool, &entity->fields, field);
}

static void restore_entity(struct render_restoring *in, struct span item) {
    struct render *render = in->render;
    struct saved_shown_entity saved;
    decode(in, item, &type_saved_shown_entity, &render->scratch, &saved);
    SAVED_REQUIRE(render, saved.name && !map_get_text(&in->defined, saved.name),
                  "an entity's name is missing or repeated");
    struct shown_entity *entity = shown_entity_named(render, saved.name);
    map_put_text(&render->pool, &in->defined, entity->name, entity);
    /* An earlier entity may have created it, as its parent. */
    list_remove(&render->entity_list, &entity->in_render);
    list_append(&render->entity_list, &entity->in_render);
    shown_entity_unpack(render, entity, &saved);
    shown_entity_find_kind(render, entity);
    render->existing_count += entity->exists;
    entity->parent = shown_entity_named(render, saved.parent);
    entity->socket = pool_copy_text(&render->pool, saved.socket);
    for (size_t i = 0; i < saved.vars.count; i++) {
        struct shown_var var;
        const char *name = saved.vars.items[i].var.name;
        SAVED_REQUIRE(render, name && !shown_var_find(entity, name),
                      "a variable's name is missing or repeated");
        shown_var_unpack(render, &var, &saved.vars.items[i]);
        type_copy(&render->pool, &type_var, &var.var, &saved.vars.items[i].var);
        shown_var_add(render, entity, var);
    }
    for (size_t i = 0; i < saved.fields.count; i++)
        restore_field(render, entity, &saved.fields.items[i]);
    arena_reset(&render->scratch);
}

static void restore_drift(struct render_restoring *in, struct span item) {
    struct render *render = in->render;
    struct saved_drift saved;
    decode(in, item, &type_saved_drift, &render->scratch, &saved);
    struct shown_entity *entity = saved.entity ? map_get_text(&in->defined, saved.entity) : NULL;
    SAVED_REQUIRE(render, entity && !entity->drift, "lag is of a missing or repeated entity");
    drift_watch(render, entity);
    struct drift *drift = entity->drift;
    drift_unpack(render, drift, &saved);
    drift->episode = saved.episode;
    drift->episode.actor = entity->name;
    drift->episode.blocked_on = render_name(render, saved.episode.blocked_on);
    SAVED_REQUIRE(render, saved.recovered_us.count <= RECOVERY_COUNT,
                  "lag is recovered in too many ways");
    for (size_t i = 0; i < saved.recovered_us.count; i++)
        drift->recovered_us[i] = saved.recovered_us.items[i];
    arena_reset(&render->scratch);
}

static void restore_any_job(struct render_restoring *in, struct span item) {
    struct render *render = in->render;
    struct job *job = job_create(render);
    struct saved_job *saved = arena_alloc(&in->arena, 1, sizeof *saved);
    decode(in, item, &type_saved_job, &job->arena, saved);
    if (saved->op.id || saved->stage != JOB_COMING) {
        job->op = saved->op;
        job_accept(render, job);
    } else {
        job->op.stamp_us = saved->op.stamp_us;
        job->dump = saved->dump;
    }
    if (saved->stage == JOB_COMING) {
        job->arrived_us = saved->arrived_us;
        job_add_coming(render, job);
        return;
    }
    SAVED_REQUIRE(render, !render->coming.first, "operations are out of order");
    restore_job(render, job, saved);
    map_put(&render->pool, &in->saved_jobs, (uint64_t)job->op.id, saved);
}

static void restore_transit(struct render *render, struct shown_door *door,
                            const struct saved_transit_ref *ref) {
    const struct walk *walk = restored_job(render, ref->op)->walk;
    SAVED_REQUIRE(render, walk && walk->transits, "a door awaits a walker that meets none");
    const struct transit_list *list =
        ref->on_detour ? &walk->transits->detour : &walk->transits->route;
    SAVED_REQUIRE(
        render, is_within(ref->index, 0, (int64_t)list->count - 1) && !list->items[ref->index].door,
        "a door awaits a walker that does not meet it");
    struct door_transit *transit = &list->items[ref->index];
    transit->door = door;
    door->holders += transit->holds;
    list_append(&door->transits, &transit->in_door);
}

static void restore_door(struct render_restoring *in, struct span item) {
    struct render *render = in->render;
    struct saved_shown_door saved;
    decode(in, item, &type_saved_shown_door, &in->arena, &saved);
    struct shown_door *door = saved.name ? door_named(render, saved.name) : NULL;
    SAVED_REQUIRE(render, door, "a door is not in the level");
    in->doors++;
    shown_door_unpack(render, door, &saved);
    struct door state = *door_shown(render, door);
    door_unpack(render, &state, &saved.def);
    world_set_door(render->world, door->def->number, state);
    door_close_at(render, door, deadline_unpack(render, saved.closer, "a door's time"));
    for (size_t i = 0; i < saved.transits.count; i++)
        restore_transit(render, door, &saved.transits.items[i]);
}

static void restore_activity(struct render_restoring *in, const struct saved_activity_ref *ref) {
    struct render *render = in->render;
    struct job *job = restored_job(render, ref->op);
    SAVED_REQUIRE(render,
                  job->stage == JOB_STARTED && (job->walk || job->arb) &&
                      is_within(ref->part, 0, (int64_t)job->part_count - 1),
                  "an operation has no such activity");
    struct activity *activity =
        job->walk ? &job->walk->activity : &job->arb->tracks[ref->part].activity;
    SAVED_REQUIRE(render, !activity_is_going(activity), "an activity is repeated");
    activity_begin(render, activity);
}

static void restore_lists(struct render *render, const struct saved_render *saved) {
    for (size_t i = 0; i < saved->world.count; i++) {
        struct demolition demolition;
        demolition_unpack(render, &demolition, &saved->world.items[i]);
        level_demolish(render, demolition);
    }
    for (size_t i = 0; i < saved->freezes.count; i++) {
        struct freeze freeze;
        freeze_unpack(render, &freeze, &saved->freezes.items[i]);
        VEC_PUSH(&render->pool, &render->freezes, freeze);
    }
    for (size_t i = 0; i < saved->late_ticks.count; i++) {
        struct arrival arrival;
        arrival_unpack(render, &arrival, &saved->late_ticks.items[i]);
        VEC_PUSH(&render->pool, &render->late_ticks, arrival);
    }
    for (size_t i = 0; i < saved->resyncs.count; i++) {
        struct resync request = {0};
        resync_unpack(render, &request, &saved->resyncs.items[i]);
        SAVED_REQUIRE(render, request.actor, "a resync has no actor");
        resync_keep(render, request);
    }
    for (size_t i = 0; i < saved->outcomes.count; i++) {
        const struct saved_outcome *outcome = &saved->outcomes.items[i];
        if (outcome->due_us.set)
            outcome_add(render, &outcome->cue,
                        deadline_unpack(render, outcome->due_us, "an outcome's time"));
        else
            outcome_add_waiting(render, &outcome->cue);
    }
}

static void restore_render(struct render_restoring *in, struct span item) {
    struct render *render = in->render;
    struct saved_render saved;
    decode(in, item, &type_saved_render, &in->arena, &saved);
    restore_lists(render, &saved);
    restore_waiters(render, &render->level_waiters, saved.level_waiters);
    for (size_t i = 0; i < saved.activities.count; i++)
        restore_activity(in, &saved.activities.items[i]);
    LIST_EACH (job, &render->admitted, struct job, in_render) {
        restore_job_links(render, job, map_get(&in->saved_jobs, (uint64_t)job->op.id));
        if (job->stage == JOB_STARTED)
            job_release(render, job);
        outcomes_note_job(render, job);
    }
    render_unpack(render, render, &saved);
}

static void restore(void *context) {
    struct render_restoring *in = context;
    struct render *render = in->render;
    struct span item;
    render->begun = true;
    doors_lay_out(render);
    while (take(in, SAVED_ENTITY, &item))
        restore_entity(in, item);
    while (take(in, SAVED_DRIFT, &item))
        restore_drift(in, item);
    while (take(in, SAVED_JOB, &item))
        restore_any_job(in, item);
    while (take(in, SAVED_DOOR, &item))
        restore_door(in, item);
    SAVED_REQUIRE(render, take(in, SAVED_RENDER, &item) && !in->rest.size,
                  "it is cut short or out of order");
    SAVED_REQUIRE(render, in->defined.count == render->entities.count, "an entity is missing");
    SAVED_REQUIRE(render, in->doors == render->content->doors.count, "a door is missing");
    restore_render(in, item);
    verify_restored(render);
    crowd_gather(render);
    shown_solids_lay_out(render);
    LIST_EACH (activity, &render->activities, struct activity, in_render) {
        activity->kind->schedule(render, activity);
    }
    map_release(&render->pool, &in->saved_jobs);
    map_release(&render->pool, &in->defined);
    arena_release(&in->arena);
}

static enum status restore_or_destroy(struct render **render, struct span state,
                                      struct error *error) {
    struct pool *pool = &(*render)->pool;
    struct render_restoring in = {.render = *render, .rest = state, .arena.pool = pool};
    if (!pool_run(pool, restore, &in, error))
        return STATUS_OK;
    render_destroy(*render);
    *render = NULL;
    return error->status;
}

enum status render_restore(const struct render_def *def, struct span state, struct render **render,
                           struct error *error) {
    return render_create(def, render, error) ? error->status
                                             : restore_or_destroy(render, state, error);
}

enum status render_rewind(const struct render_def *def, struct span state, struct render **render,
                          struct error *error) {
    struct world *world = NULL;
    if (*render && world_begin_reuse((*render)->world)) {
        world = (*render)->world;
        (*render)->world = NULL;
    }
    render_destroy(*render);
    if (render_create_in(def, world, render, error))
        return error->status;
    if (state.size)
        return restore_or_destroy(render, state, error);
    content_reset_doors(def->content, (*render)->world);
    world_end_reuse((*render)->world);
    return STATUS_OK;
}
