/* Frees the entities that are gone for good, so that snapshots do not grow with every name that a
 * session has used.
 *
 * A name that is forgotten and then spawned again moves to the end of later scenes. So the moment
 * of forgetting depends only on the operations that have arrived, and never on what has merely been
 * submitted. */
#include "render/shown_entity.h"

enum {
    ABSENT_LIMIT = 1024, /* nothing is forgotten until more entities than this do not exist */
    PERIOD_US = 5000000,
    GRACE_US = 1000000, /* a watcher loses sight of an entity a little after its removal */
};

static void need(struct shown_entity *entity) {
    for (; entity && !entity->needed; entity = entity->parent)
        entity->needed = true;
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

static int64_t last_written_us(const struct shown_entity *entity) {
    int64_t last_us = fixed_max(fixed_max(entity->existence.stamp_us, entity->birth.stamp_us),
                                fixed_max(entity->position.stamp_us, entity->heading.stamp_us));
    for (size_t i = 0; i < entity->vars.count; i++)
        last_us = fixed_max(last_us, entity->vars.items[i].written.stamp_us);
    for (size_t i = 0; i < entity->fields.count; i++)
        last_us = fixed_max(last_us, entity->fields.items[i].written.stamp_us);
    return last_us;
}

static void forget(struct render *render, struct shown_entity *entity) {
    struct pool *pool = &render->pool;
    for (size_t i = 0; i < entity->vars.count; i++)
        type_free(pool, &type_var, &entity->vars.items[i].var);
    for (size_t i = 0; i < entity->fields.count; i++)
        type_free(pool, &type_cue, &entity->fields.items[i].cue);
    VEC_RELEASE(pool, &entity->vars);
    VEC_RELEASE(pool, &entity->fields);
    pool_free(pool, entity->socket);
    map_put_text(pool, &render->entities, entity->name, NULL);
    list_remove(&render->entity_list, &entity->in_render);
    pool_free(pool, entity);
}

void shown_entities_forget(struct render *render, int64_t stamp_us) {
    if (render->entities.count - render->existing_count <= ABSENT_LIMIT ||
        stamp_us < render->next_forget_us)
        return;
    render->next_forget_us = stamp_us + PERIOD_US;
    need_for_jobs(render, &render->admitted, NULL);
    need_for_jobs(render, &render->coming, render->next_to_lay_out);
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        if (entity->exists || entity->drift || last_written_us(entity) >= stamp_us - GRACE_US)
            need(entity);
    }
    for (struct link *link = render->entity_list.first; link;) {
        struct shown_entity *entity = OWNER_OF(link, struct shown_entity, in_render);
        link = link->next;
        if (entity->needed)
            entity->needed = false;
        else
            forget(render, entity);
    }
}
