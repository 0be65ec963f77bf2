/* Forgets the entities that are gone for good, so that snapshots do not grow with every name that a
 * session has used.
 *
 * Scenes list entities in the order of their names' first use, and replays compare scenes. So the
 * moment of forgetting depends only on the operations that have arrived, never on what has merely
 * been submitted. And the names of numbered copies keep their places: the simulation uses the
 * lowest free number, so they come back, and are no more than ever existed at once. */
#include "render/shown_entity.h"

#include "render/crowd/crowd.h"
#include "render/door.h"
#include "render/drift.h"
#include "render/shown_vars.h"
#include "render/solid.h"
#include "render/walk.h"

#include <string.h>

enum {
    ABSENT_LIMIT = 1024, /* nothing is forgotten until more entities than this do not exist */
    PERIOD_US = 5000000,
    MOST_PLACES = 4096, /* a NAME_n with a higher n is taken for a name that is never used again */
    GRACE_US = 1000000, /* a watcher loses sight of an entity a little after its removal */
};

static void need(struct shown_entity *entity) {
    for (; entity && entity->keep != KEEP_ALL; entity = entity->parent)
        entity->keep = KEEP_ALL;
}

static void need_name(void *context, const char *name, bool performs) {
    const struct render *render = context;
    (void)performs;
    need(map_get_text(&render->entities, name));
}

static void need_for_jobs(struct render *render, const struct list *jobs, const struct job *end) {
    LIST_EACH (job, jobs, struct job, in_render) {
        if (job == end)
            return;
        op_visit_entities(&job->op, need_name, render);
        for (size_t i = 0; i < job->op.restores.count; i++)
            op_visit_entities(&job->op.restores.items[i], need_name, render);
    }
}

/* Keeps the places of NAME_n and NAME, if the entity is the first and the second is known too. */
static void keep_place_of_copy(struct render *render, struct shown_entity *copy) {
    const char *number = strrchr(copy->name, '_');
    if (!number || !number[1] || number[1 + strspn(number + 1, "0123456789")])
        return;
    int64_t n = 0;
    for (const char *digit = number + 1; *digit && n <= MOST_PLACES; digit++)
        n = n * 10 + (*digit - '0');
    if (n > MOST_PLACES)
        return;
    size_t length = (size_t)(number - copy->name);
    struct shown_entity *first = map_get_text(
        &render->entities, memcpy(SCRATCH(render, char, length + 1), copy->name, length));
    if (first && !first->keep)
        first->keep = KEEP_PLACE;
    if (first && !copy->keep)
        copy->keep = KEEP_PLACE;
}

static int64_t last_written_us(const struct shown_entity *entity) {
    int64_t last_us = fixed_max(fixed_max(entity->existence.stamp_us, entity->birth.stamp_us),
                                fixed_max(entity->position.stamp_us, entity->heading.stamp_us));
    for (size_t i = 0; i < entity->vars.count; i++)
        last_us = fixed_max(last_us, entity->vars.items[i].written.stamp_us);
    for (size_t i = 0; i < entity->fields.count; i++)
        last_us = fixed_max(last_us, entity->fields.items[i].written.stamp_us);
    return last_us;
}

/* Leaves only the name, and the order of the variables and fields. */
static void clear(struct render *render, struct shown_entity *entity) {
    struct pool *pool = &render->pool;
    crowd_forget(render, entity);
    for (size_t i = 0; i < entity->vars.count; i++) {
        struct shown_var *shown = &entity->vars.items[i];
        type_free(pool, &type_value, &shown->var.value);
        type_free(pool, &type_trend, &shown->var.trend);
        shown->written = (struct last_write){0};
    }
    for (size_t i = 0; i < entity->fields.count; i++) {
        type_free(pool, &type_cue, &entity->fields.items[i].cue);
        entity->fields.items[i].written = (struct last_write){0};
    }
    pool_free(pool, entity->socket);
    *entity = (struct shown_entity){.name = entity->name,
                                    .id = entity->id,
                                    .in_render = entity->in_render,
                                    .vars = entity->vars,
                                    .var_index = entity->var_index,
                                    .fields = entity->fields};
}

void shown_entity_free(struct render *render, struct shown_entity *entity) {
    struct pool *pool = &render->pool;
    render->existing_count -= entity->exists;
    shown_solid_forget(render, entity);
    clear(render, entity);
    for (size_t i = 0; i < entity->vars.count; i++)
        pool_free(pool, entity->vars.items[i].var.name);
    VEC_RELEASE(pool, &entity->vars);
    map_release(pool, &entity->var_index);
    VEC_RELEASE(pool, &entity->fields);
    map_put_text(pool, &render->entities, entity->name, NULL);
    list_remove(&render->entity_list, &entity->in_render);
    pool_free(pool, entity);
}

static void keep_name(struct render *render, const char *name) {
    if (name)
        map_put_text(&render->pool, &render->names, name, name);
}

static void keep_names_of_job(struct render *render, const struct job *job) {
    keep_name(render, job->blame.blocked_on);
    for (size_t i = 0; i < job->part_count; i++)
        keep_name(render, job->parts[i].blame.blocked_on);
    for (size_t i = 0; job->walk && i < job->walk->avoider.overlapping.count; i++)
        keep_name(render, job->walk->avoider.overlapping.items[i]);
}

/* Frees every text from render_name that nothing has. */
static void forget_names(struct render *render) {
    map_release(&render->pool, &render->names);
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        keep_name(render, entity->name);
        keep_name(render, entity->like);
        keep_name(render, entity->blame.blocked_on);
        keep_name(render, entity->drift ? entity->drift->episode.blocked_on : NULL);
    }
    const struct list *jobs[] = {&render->admitted, &render->coming};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        LIST_EACH (job, jobs[i], struct job, in_render) {
            keep_names_of_job(render, job);
        }
    }
    for (uint32_t number = 1; number <= render->content->doors.count; number++)
        keep_name(render, door_numbered(render, number)->name);
    for (size_t i = render->next_resync; i < render->resyncs.count; i++)
        keep_name(render, render->resyncs.items[i].actor);
    size_t count = 0;
    for (size_t i = 0; i < render->name_list.count; i++) {
        const char *name = render->name_list.items[i];
        if (map_get_text(&render->names, name))
            render->name_list.items[count++] = name;
        else
            pool_free(&render->pool, name);
    }
    render->name_list.count = count;
}

void shown_entities_forget(struct render *render, int64_t stamp_us) {
    if (render->entities.count - render->existing_count <= ABSENT_LIMIT ||
        stamp_us < render->next_forget_us)
        return;
    render->next_forget_us = stamp_us + PERIOD_US;
    need_for_jobs(render, &render->admitted, NULL);
    need_for_jobs(render, &render->coming, render->next_to_lay_out);
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        if (entity->exists || entity->drift || shown_is_world(render, entity) ||
            last_written_us(entity) >= stamp_us - GRACE_US)
            need(entity);
        keep_place_of_copy(render, entity);
    }
    for (struct link *link = render->entity_list.first; link;) {
        struct shown_entity *entity = OWNER_OF(link, struct shown_entity, in_render);
        link = link->next;
        if (entity->keep == KEEP_ALL)
            entity->keep = KEEP_NOTHING;
        else if (entity->keep == KEEP_PLACE)
            clear(render, entity);
        else
            shown_entity_free(render, entity);
    }
    forget_names(render);
}
