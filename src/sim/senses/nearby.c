/* A loose grid of the actors. An actor stays in its cell until it may have moved more than
 * NEARBY_SLACK_MM. */
#include "sim/senses/senses.h"

#include "base/sort.h"
#include "sim/nearest/vacancies.h"
#include "sim/state/carried.h"
#include "sim/state/entity.h"

enum { CELL_MM = 16000 };

struct nearby_cell {
    int64_t column, row;
    struct list actors;
    size_t count;
    struct link in_sim;
};

static uint64_t key_of(int64_t column, int64_t row) {
    return (uint64_t)column << 32 | (uint32_t)row;
}

void nearby_moved(struct sim *sim, struct entity *entity) {
    movers_note(sim, entity);
    vacancies_note_move(sim, entity);
    /* A passenger is due again only after this instant, which may have another query. */
    for (struct entity *moved = entity; sim->cells.count && (moved = carried_next(entity, moved));)
        if (moved->cell)
            heap_set(&sim->pool, &sim->stale, &moved->stale, 0, moved->order);
    if (!entity->kind->actor)
        return;
    heap_set(&sim->pool, &sim->stale, &entity->stale, 0, entity->order);
    destinations_moved(sim, entity);
}

void nearby_forget(struct sim *sim, struct entity *entity) {
    struct nearby_cell *cell = entity->cell;
    heap_remove(&sim->stale, &entity->stale);
    if (!cell)
        return;
    list_remove(&cell->actors, &entity->in_cell);
    entity->cell = NULL;
    if (--cell->count)
        return;
    map_put(&sim->pool, &sim->cells, key_of(cell->column, cell->row), NULL);
    list_remove(&sim->cell_list, &cell->in_sim);
    pool_free(&sim->pool, cell);
}

int64_t nearby_stale_at_us(const struct sim *sim, const struct entity *entity, struct point at) {
    const struct route_fields *route = pose_route(entity);
    if (!route)
        return entity->parent ? sim->now_us + 1 : NEVER_US;
    const struct course *course = &route->course;
    size_t ahead = course_ahead(course, sim->now_us - route->start_us);
    if (ahead == course->points.count)
        return NEVER_US;
    int64_t left_us = route->start_us + course->times_us.items[ahead - 1] - sim->now_us;
    int64_t left_mm = fixed_max(point_distance(at, course->points.items[ahead]), NEARBY_SLACK_MM);
    return sim->now_us + fixed_max(fixed_scale(left_us, NEARBY_SLACK_MM - 10, left_mm), 1);
}

static void update_cell(struct sim *sim, struct entity *entity) {
    struct point at = pose_position(sim, entity);
    int64_t column = fixed_div_floor(at.x, CELL_MM);
    int64_t row = fixed_div_floor(at.z, CELL_MM);
    nearby_forget(sim, entity);
    struct nearby_cell *cell = map_get(&sim->cells, key_of(column, row));
    if (!cell) {
        cell = POOL_NEW(&sim->pool, struct nearby_cell);
        *cell = (struct nearby_cell){.column = column, .row = row};
        map_put(&sim->pool, &sim->cells, key_of(column, row), cell);
        list_append(&sim->cell_list, &cell->in_sim);
    }
    list_append(&cell->actors, &entity->in_cell);
    cell->count++;
    entity->cell = cell;
    int64_t stale_us = nearby_stale_at_us(sim, entity, at);
    if (stale_us != NEVER_US)
        heap_set(&sim->pool, &sim->stale, &entity->stale, stale_us, entity->order);
}

/* Finds the occupied cells within `reach_mm`, by scanning either the cells in reach or all occupied
 * cells, whichever are fewer. */
static size_t cells_near(struct sim *sim, struct point centre, int64_t reach_mm,
                         struct nearby_cell ***found) {
    int64_t left = fixed_div_floor(centre.x - reach_mm, CELL_MM);
    int64_t right = fixed_div_floor(centre.x + reach_mm, CELL_MM);
    int64_t top = fixed_div_floor(centre.z - reach_mm, CELL_MM);
    int64_t bottom = fixed_div_floor(centre.z + reach_mm, CELL_MM);
    int64_t in_reach = (right - left + 1) * (bottom - top + 1);
    size_t room = (size_t)fixed_min(in_reach, (int64_t)sim->cells.count);
    struct nearby_cell **cells = *found = SCRATCH(sim, struct nearby_cell *, room + 1);
    size_t count = 0;
    if (room == sim->cells.count) {
        LIST_EACH (cell, &sim->cell_list, struct nearby_cell, in_sim) {
            if (cell->column >= left && cell->column <= right && cell->row >= top &&
                cell->row <= bottom)
                cells[count++] = cell;
        }
        return count;
    }
    for (int64_t row = top; row <= bottom; row++) {
        for (int64_t column = left; column <= right; column++) {
            cells[count] = map_get(&sim->cells, key_of(column, row));
            count += cells[count] != NULL;
        }
    }
    return count;
}

bool nearby_find(struct sim *sim, struct point centre, int64_t radius_mm,
                 bool (*visit)(void *context, struct entity *actor), void *context) {
    for (struct heap_node *node = NULL; (node = heap_pop(&sim->stale, sim->now_us));)
        update_cell(sim, OWNER_OF(node, struct entity, stale));
    radius_mm = fixed_min(radius_mm, INT64_C(4) * POINT_LIMIT_MM);
    struct nearby_cell **cells = NULL;
    size_t cell_count = cells_near(sim, centre, radius_mm + NEARBY_SLACK_MM, &cells);
    for (size_t i = 0; i < cell_count; i++) {
        LIST_EACH (actor, &cells[i]->actors, struct entity, in_cell) {
            if (entity_is_alive(actor) &&
                point_distance_squared(pose_position(sim, actor), centre) <=
                    (uint64_t)radius_mm * (uint64_t)radius_mm &&
                visit(context, actor))
                return true;
        }
    }
    return false;
}

struct gathering {
    struct sim *sim;
    struct entities actors;
    size_t room;
};

static bool gather(void *context, struct entity *actor) {
    enum { LEAST_ROOM = 64 };
    struct gathering *found = context;
    if (found->actors.count == found->room) {
        struct entity **items =
            SCRATCH(found->sim, struct entity *, found->room = 2 * found->room + LEAST_ROOM);
        for (size_t i = 0; i < found->actors.count; i++)
            items[i] = found->actors.items[i];
        found->actors.items = items;
    }
    found->actors.items[found->actors.count++] = actor;
    return false;
}

struct entities nearby_actors(struct sim *sim, struct point centre, int64_t radius_mm) {
    struct gathering found = {.sim = sim};
    nearby_find(sim, centre, radius_mm, gather, &found);
    entities_sort(found.actors);
    return found.actors;
}

static int by_order(const void *a, const void *b) {
    int64_t first = (*(struct entity *const *)a)->order;
    int64_t second = (*(struct entity *const *)b)->order;
    return compare_numbers(first, second);
}

void entities_sort(struct entities entities) {
    sort_items(entities.items, entities.count, sizeof(struct entity *), by_order);
}
