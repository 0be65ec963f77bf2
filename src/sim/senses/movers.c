/* An index of the ground that each motion covers, which is brought up to date only when it is
 * queried. */
#include "sim/senses/senses.h"

#include "sim/state/solid.h"
#include "sim/steps/journey.h"
#include "sim/steps/step.h"
#include "world/area_index.h"

enum { ANY_TAG = 1 };

struct mover {
    struct entity *entity;
    struct indexed_area area;
    struct link in_stale;
};

struct movers {
    struct area_index areas;
    struct list stale;
    VEC(struct entity *) found;
};

static bool is_under_way(const struct entity *entity) {
    return entity->row && (entity->route || steer_is_on(entity) || journey_lane(entity));
}

void movers_note(struct sim *sim, struct entity *entity) {
    if (!sim->movers)
        return;
    if (!entity->mover) {
        entity->mover = POOL_NEW(&sim->pool, struct mover);
        entity->mover->entity = entity;
    }
    if (!list_has(&sim->movers->stale, &entity->mover->in_stale))
        list_append(&sim->movers->stale, &entity->mover->in_stale);
}

void movers_forget(struct sim *sim, struct entity *entity) {
    if (!entity->mover)
        return;
    list_remove(&sim->movers->stale, &entity->mover->in_stale);
    area_index_remove(&sim->pool, &sim->movers->areas, &entity->mover->area);
    pool_free(&sim->pool, entity->mover);
    entity->mover = NULL;
}

static void include_points(struct rectangle *box, struct points points) {
    for (size_t i = 0; i < points.count; i++) {
        extent_include(&box->x, points.items[i].x);
        extent_include(&box->z, points.items[i].z);
    }
}

static struct rectangle ground_covered(const struct sim *sim, const struct entity *entity) {
    struct point2 at = point2_of(pose_position(sim, entity));
    struct rectangle box = rectangle_around(&at, 1);
    if (entity->route)
        include_points(&box, pose_route(entity)->course.points);
    const struct lane *lane = journey_lane(entity);
    for (size_t i = 0; lane && i < lane->fields->journey.legs.count; i++)
        include_points(&box, lane->fields->journey.legs.items[i].points);
    const struct solid *solid = entity->kind->solid;
    int64_t half_mm = solid ? fixed_min(solid->size.x, solid->size.z) / 2 : 0;
    box =
        rectangle_grown(box, (int32_t)fixed_max(entity->kind->radius_mm, half_mm) + SOLID_TOUCH_MM);
    return entity->route && solid ? rectangle_union(box, solid_at_rest(entity).bounds) : box;
}

static void bring_up_to_date(struct sim *sim) {
    if (!sim->movers) {
        sim->movers = POOL_NEW(&sim->pool, struct movers);
        LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
            if (is_under_way(entity))
                movers_note(sim, entity);
        }
    }
    struct movers *index = sim->movers;
    while (index->stale.first) {
        struct mover *mover = OWNER_OF(index->stale.first, struct mover, in_stale);
        list_remove(&index->stale, &mover->in_stale);
        area_index_remove(&sim->pool, &index->areas, &mover->area);
        if (!is_under_way(mover->entity))
            continue;
        mover->area.bounds = ground_covered(sim, mover->entity);
        mover->area.tags = ANY_TAG;
        area_index_add(&sim->pool, &index->areas, &mover->area);
    }
}

static bool collect(void *context, const struct indexed_area *area) {
    struct sim *sim = context;
    struct entity *entity = OWNER_OF(area, struct mover, area)->entity;
    if (is_under_way(entity))
        VEC_PUSH(&sim->pool, &sim->movers->found, entity);
    return false;
}

struct entities movers_meeting(struct sim *sim, struct rectangle area) {
    bring_up_to_date(sim);
    struct movers *index = sim->movers;
    index->found.count = 0;
    area_index_search(
        &index->areas,
        &(struct area_search){.within = area, .tags = ANY_TAG, .visit = collect, .context = sim});
    return (struct entities){index->found.items, index->found.count};
}
