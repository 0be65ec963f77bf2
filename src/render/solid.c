/* Adds and removes the boxes of the solid objects that are shown standing. */
#include "render/solid.h"

void shown_solid_moved(struct render *render, struct shown_entity *entity) {
    if ((entity->solid || (entity->kind && entity->kind->solid)) &&
        !list_has(&render->moved_solids, &entity->in_moved_solids))
        list_append(&render->moved_solids, &entity->in_moved_solids);
}

void shown_solid_note_cue(struct render *render, const struct cue *cue) {
    struct shown_entity *entity = cue->actor ? map_get_text(&render->entities, cue->actor) : NULL;
    if (entity)
        shown_solid_moved(render, entity);
}

static bool stands(const struct render *render, const struct shown_entity *entity) {
    struct point at;
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        if (activity->kind->locate(activity, render->now_us, &at))
            return false;
    }
    return entity->exists && entity->kind && !entity->parent;
}

static void follow(struct render *render, struct shown_entity *entity, bool standing) {
    struct error error;
    list_remove(&render->moved_solids, &entity->in_moved_solids);
    if (kind_put_solid(standing ? entity->kind : NULL, entity->at, entity->facing, render->world,
                       &entity->solid, &error))
        pool_fail_with(&render->pool, &error);
}

void shown_solids_follow(struct render *render) {
    while (render->moved_solids.first) {
        struct shown_entity *entity =
            OWNER_OF(render->moved_solids.first, struct shown_entity, in_moved_solids);
        follow(render, entity, stands(render, entity));
    }
}

void shown_solids_lay_out(struct render *render) {
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        entity->solid = NULL;
        shown_solid_moved(render, entity);
    }
    shown_solids_follow(render);
}

void shown_solid_forget(struct render *render, struct shown_entity *entity) {
    follow(render, entity, false);
}
