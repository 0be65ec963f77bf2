/* A grid of the actors' destinations, which is brought up to date only when it is queried. */
#include "sim/senses/senses.h"
#include "sim/steps/journey.h"

enum { CELL_MM = 2048 };

struct destination {
    const struct entity *entity;
    struct point at;
    int32_t radius_mm;
    struct list *cell; /* or NULL */
    struct link in_cell, in_stale;
};

struct destinations {
    struct map by_name, cells;
    struct list stale;
    int32_t widest_mm; /* no actor has had a greater radius */
};

static uint64_t key_of(int64_t column, int64_t row) {
    return (uint64_t)column << 32 | (uint32_t)row;
}

static uint64_t key_at(struct point at) {
    return key_of(fixed_div_floor(at.x, CELL_MM), fixed_div_floor(at.z, CELL_MM));
}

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

static void leave_cell(struct sim *sim, struct destination *own) {
    if (!own->cell)
        return;
    list_remove(own->cell, &own->in_cell);
    if (!own->cell->first) {
        map_put(&sim->pool, &sim->destinations->cells, key_at(own->at), NULL);
        pool_free(&sim->pool, own->cell);
    }
    own->cell = NULL;
}

static void update(struct sim *sim, struct destination *own) {
    struct destinations *index = sim->destinations;
    const struct entity *entity = own->entity;
    list_remove(&index->stale, &own->in_stale);
    leave_cell(sim, own);
    if (!entity->row || !entity->kind->actor || entity->parent)
        return;
    own->at = route_destination(sim, entity);
    own->radius_mm = entity->kind->radius_mm;
    index->widest_mm = (int32_t)fixed_max(index->widest_mm, own->radius_mm);
    own->cell = map_get(&index->cells, key_at(own->at));
    if (!own->cell) {
        own->cell = POOL_NEW(&sim->pool, struct list);
        map_put(&sim->pool, &index->cells, key_at(own->at), own->cell);
    }
    list_append(own->cell, &own->in_cell);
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

static bool overlaps_in(const struct sim *sim, const struct list *cell, struct point at,
                        int64_t radius_mm, const struct entity *const ignored[2]) {
    int32_t height_mm = level_walker_height_mm(sim->content->level);
    LIST_EACH (other, cell, struct destination, in_cell) {
        int64_t apart_mm = radius_mm + other->radius_mm;
        struct point2 there = point2_of(other->at);
        if (point2_dot(point2_of(at), there, there) < apart_mm * apart_mm &&
            fixed_abs((int64_t)at.y - other->at.y) < height_mm && other->entity != ignored[0] &&
            other->entity != ignored[1] && entity_is_alive(other->entity))
            return true;
    }
    return false;
}

bool destinations_overlap(struct sim *sim, struct point at, int64_t radius_mm,
                          const struct entity *const ignored[2]) {
    const struct destinations *index = current_index(sim);
    int64_t reach_mm = radius_mm + index->widest_mm;
    for (int64_t row = fixed_div_floor(at.z - reach_mm, CELL_MM); row * CELL_MM <= at.z + reach_mm;
         row++) {
        for (int64_t column = fixed_div_floor(at.x - reach_mm, CELL_MM);
             column * CELL_MM <= at.x + reach_mm; column++) {
            const struct list *cell = map_get(&index->cells, key_of(column, row));
            if (cell && overlaps_in(sim, cell, at, radius_mm, ignored))
                return true;
        }
    }
    return false;
}
