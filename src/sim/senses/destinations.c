/* An index of the actors' destinations, which is brought up to date only when it is queried. */
#include "sim/senses/senses.h"
#include "sim/steps/journey.h"
#include "world/area_index.h"

enum { ANY_TAG = 1 };

struct destination {
    const struct entity *entity;
    struct point at;
    struct indexed_area area;
    struct link in_stale;
};

struct destinations {
    struct map by_name;
    struct area_index areas;
    struct list stale;
};

void destinations_moved(struct sim *sim, struct entity *entity) {
    struct destinations *index = sim->destinations;
    if (!index || !entity->kind->actor)
        return;
    struct destination *own = map_get_text(&index->by_name, entity->name);
    if (!own) {
        own = POOL_NEW(&sim->pool, struct destination);
        own->entity = entity;
        map_put_text(&sim->pool, &index->by_name, entity->name, own);
    }
    if (!list_has(&index->stale, &own->in_stale))
        list_append(&index->stale, &own->in_stale);
}

void destinations_forget(struct sim *sim, const struct entity *entity) {
    struct destinations *index = sim->destinations;
    struct destination *own = index ? map_get_text(&index->by_name, entity->name) : NULL;
    if (!own)
        return;
    list_remove(&index->stale, &own->in_stale);
    area_index_remove(&sim->pool, &index->areas, &own->area);
    map_put_text(&sim->pool, &index->by_name, entity->name, NULL);
    pool_free(&sim->pool, own);
}

static void update(struct sim *sim, struct destination *own) {
    struct destinations *index = sim->destinations;
    const struct entity *entity = own->entity;
    list_remove(&index->stale, &own->in_stale);
    area_index_remove(&sim->pool, &index->areas, &own->area);
    if (!entity->row || !entity->kind->actor || entity->parent)
        return;
    own->at = route_destination(sim, entity);
    own->area.bounds = square_around(own->at, entity->kind->radius_mm);
    own->area.tags = ANY_TAG;
    area_index_add(&sim->pool, &index->areas, &own->area);
}

static const struct destinations *current_index(struct sim *sim) {
    if (!sim->destinations) {
        sim->destinations = POOL_NEW(&sim->pool, struct destinations);
        LIST_EACH (entity, &sim->entity_list, struct entity, in_sim) {
            if (entity->row)
                destinations_moved(sim, entity);
        }
    }
    while (sim->destinations->stale.first)
        update(sim, OWNER_OF(sim->destinations->stale.first, struct destination, in_stale));
    return sim->destinations;
}

struct overlap_search {
    struct point at;
    int64_t radius_mm, height_mm;
    const struct entity *const *ignored;
};

static bool overlaps(void *context, const struct indexed_area *area) {
    const struct overlap_search *search = context;
    const struct destination *other = OWNER_OF(area, struct destination, area);
    int64_t apart_mm = search->radius_mm + other->entity->kind->radius_mm;
    struct point2 there = point2_of(other->at);
    return point2_dot(point2_of(search->at), there, there) < apart_mm * apart_mm &&
           fixed_abs((int64_t)search->at.y - other->at.y) < search->height_mm &&
           other->entity != search->ignored[0] && other->entity != search->ignored[1] &&
           entity_is_alive(other->entity);
}

bool destinations_overlap(struct sim *sim, struct point at, int64_t radius_mm,
                          const struct entity *const ignored[2]) {
    struct overlap_search search = {at, radius_mm, level_walker_height_mm(sim->content->level),
                                    ignored};
    return area_index_search(&current_index(sim)->areas,
                             &(struct area_search){.within = square_around(at, radius_mm),
                                                   .tags = ANY_TAG,
                                                   .visit = overlaps,
                                                   .context = &search});
}
