/* Changes the renderer's content. Only the world, the doors and the entities' kinds come from the
 * content: operations are self-contained, so jobs play on as they are. */
#include "render/activity.h"
#include "render/crowd/crowd.h"
#include "render/door.h"
#include "render/shown_entity.h"
#include "render/shown_vars.h"
#include "render/solid.h"

#include <string.h>

static void rebuild_world(struct render *render) {
    struct world *world = NULL;
    struct error error;
    if (content_make_world(render->content, &world, &error))
        pool_fail_with(&render->pool, &error);
    render->former_world = render->world;
    render->world = world;
    struct demolitions demolitions = world_demolitions(render->former_world);
    for (size_t i = 0; i < demolitions.count; i++)
        level_demolish(render, demolitions.items[i]);
}

/* A walk takes up its walker's new settings at once. A clip keeps its rate, which its sync group
 * shares, and the next clip has the new one. */
static void change_kind(struct render *render, struct shown_entity *entity) {
    int64_t route_rate = shown_entity_catch_up(entity).route_rate;
    shown_entity_find_kind(render, entity);
    crowd_note_change(render, entity);
    LIST_EACH (activity, &entity->activities, struct activity, in_entity) {
        struct walk *walk = activity->job->walk;
        if (!walk)
            continue;
        crowd_follow_kind(render, walk);
        if (route_rate != shown_entity_catch_up(entity).route_rate &&
            activity->kind->lag_us(activity, render->now_us))
            activity->kind->pace(render, activity);
    }
    arena_reset(&render->scratch);
}

/* Returns a copy of the cues that would create the entity. */
static struct span *introduction_of(struct render *render, const struct shown_entity *entity,
                                    struct arena *arena) {
    struct bytes *cues = &render->recaps;
    shown_entity_introduce(render, entity, 0, RECORD_CUE, cues);
    if (cues->failed)
        pool_fail_no_memory(&render->pool);
    struct span *copy = arena_alloc(arena, 1, sizeof *copy);
    *copy = (struct span){memcpy(arena_alloc(arena, cues->size, 1), cues->data, cues->size),
                          cues->size};
    bytes_release(cues);
    return copy;
}

/* Before the first tick, the simulation starts from the new cast and sends no operations for it.
 * The game has been shown the former cast, so it gets cues for each member that differs. */
static void recast(struct render *render, const struct content *former) {
    struct arena arena = {.pool = &render->pool};
    struct map shown = {0}; /* the introductions, by name */
    for (struct link *link = render->entity_list.first; link;) {
        struct shown_entity *entity = OWNER_OF(link, struct shown_entity, in_render);
        link = link->next;
        map_put_text(&render->pool, &shown, entity->name, introduction_of(render, entity, &arena));
        shown_entity_free(render, entity);
    }
    shown_entities_populate(render);
    for (size_t i = 0; i < former->cast.count; i++)
        if (!map_get_text(&render->content->members, former->cast.items[i].name))
            render_cue(render,
                       &(struct cue){.kind = CUE_REMOVE, .actor = former->cast.items[i].name});
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        if (!entity->exists)
            continue;
        const struct span *was = map_get_text(&shown, entity->name);
        const struct span *is = introduction_of(render, entity, &arena);
        if (was && span_equal(*was, *is))
            continue;
        if (was)
            render_cue(render, &(struct cue){.kind = CUE_REMOVE, .actor = entity->name});
        bytes_append(render->records, is->data, is->size);
    }
    shown_world_introduce(render, RECORD_CUE, render->records);
    map_release(&render->pool, &shown);
    arena_release(&arena);
}

static void reload(struct render *render, void *context) {
    const struct content *former = render->content;
    const struct content *content = *(const struct content **)context;
    if (content->tick_rate != former->tick_rate)
        pool_fail(&render->pool, STATUS_FAILED, "a reload cannot change `tick_rate`");
    if (!content->world || !render->now_us)
        shown_world_clear(render);
    render->content = content;
    render_cue(render, &(struct cue){.kind = CUE_RELOAD});
    rebuild_world(render);
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        change_kind(render, entity);
    }
    shown_solids_lay_out(render);
    crowd_gather(render);
    doors_follow_level(render, former);
    if (!render->now_us)
        recast(render, former);
    shown_solids_follow(render);
    world_destroy(render->former_world);
    render->former_world = NULL;
}

enum status render_reload(struct render *render, const struct content *content,
                          struct error *error) {
    return render_run(render, reload, &content, error);
}
