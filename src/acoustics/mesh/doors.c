/* Lists the doors along a path, by casting its segments against the doors' boxes. */
#include "acoustics/mesh/doors.h"

struct door_met {
    uint32_t door;
    uint64_t distance_squared;
};

static bool has_door(const door_list *list, uint32_t door) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == door)
            return true;
    return false;
}

/* A door with full transmission counts as open. */
static bool is_closed(const struct mesh_doors *doors, uint32_t door) {
    return !doors->are_ignored && doors_through(doors->world, door, FULL_GAIN) < FULL_GAIN;
}

bool mesh_doors_avoids(const void *context, uint32_t door) {
    const struct mesh_doors *doors = context;
    return is_closed(doors, door) && !has_door(&doors->on_route, door);
}

/* Adds a door to `met`, keeping that list in order along the line. */
static bool meet_door(void *context, const struct facet *facet) {
    struct mesh_doors *doors = context;
    if (!facet->door)
        return false;
    struct point at = facet_crossing(facet, doors->from, doors->to);
    struct door_met new = {facet->door, point_distance_squared(doors->from, at)};
    VEC_PUSH(doors->pool, &doors->met, new);
    struct door_met *met = doors->met.items;
    for (size_t i = doors->met.count - 1; i && met[i - 1].distance_squared > new.distance_squared;
         i--) {
        met[i] = met[i - 1];
        met[i - 1] = new;
    }
    return false;
}

static void find_doors(struct mesh_doors *doors, const bend_list *way, door_list *list) {
    list->count = 0;
    for (size_t i = 1; i < way->count && world_door_count(doors->world); i++) {
        doors->from = way->items[i - 1].at;
        doors->to = way->items[i].at;
        doors->met.count = 0;
        facet_tree_along(level_facets(world_level(doors->world)), doors->from, doors->to, meet_door,
                         doors);
        for (size_t j = 0; j < doors->met.count; j++)
            if (!has_door(list, doors->met.items[j].door))
                VEC_PUSH(doors->pool, list, doors->met.items[j].door);
    }
}

void mesh_doors_take_route(struct mesh_doors *doors, const bend_list *way) {
    find_doors(doors, way, &doors->on_route);
}

int64_t mesh_doors_pass(struct mesh_doors *doors, const bend_list *way) {
    find_doors(doors, way, &doors->on_path);
    for (size_t i = 0; i < doors->on_route.count; i++) {
        uint32_t door = doors->on_route.items[i];
        if (is_closed(doors, door) && !has_door(&doors->on_path, door))
            VEC_PUSH(doors->pool, &doors->on_path, door);
    }
    int64_t gain = FULL_GAIN;
    for (size_t i = 0; i < doors->on_path.count && !doors->are_ignored; i++)
        gain = doors_through(doors->world, doors->on_path.items[i], gain);
    return gain;
}

void mesh_doors_trace(const struct mesh_doors *doors, bool is_reversed,
                      struct hearing_trace *trace) {
    const door_list *list = &doors->on_path;
    trace->doors.count = 0;
    for (size_t i = 0; i < list->count; i++) {
        uint32_t door = list->items[is_reversed ? list->count - 1 - i : i];
        VEC_PUSH(doors->pool, &trace->doors,
                 (struct hearing_door){door, *world_door(doors->world, door)});
    }
}
