/* Drawing points. Most are spread evenly over the floor. The others are in the small places where
 * things happen, which an even spread over a large level would seldom hit. */
#include "apps/player/ground.h"

#include "apps/player/lottery.h"
#include "nav/nav.h"
#include "sim/census.h"
#include "world/mesh.h"

enum { TRIES = 8, TRIES_IN_ZONE = 64 };
enum { BESIDE_MM = 1500, NEARBY_MM = 10000, KNEE_MM = 500 };

/* The islands that links join are a group: a ring through `next`, with one `leader`. */
struct linked_island {
    struct point at;
    struct linked_island *next, *leader;
    size_t size; /* of the group, on its leader */
};

static struct linked_island *island_at(struct ground *ground, struct point at) {
    uint32_t label = nav_island(ground->nav, at);
    struct linked_island *island = map_get(&ground->linked, label);
    if (island || !label)
        return island;
    island = POOL_NEW(ground->pool, struct linked_island);
    *island = (struct linked_island){at, island, island, 1};
    map_put(ground->pool, &ground->linked, label, island);
    return island;
}

static void add_link(struct ground *ground, const struct nav_link *link) {
    struct linked_island *from = island_at(ground, link->from);
    struct linked_island *to = island_at(ground, link->to);
    if (!from || !to || from->leader == to->leader)
        return;
    struct linked_island *larger =
        from->leader->size < to->leader->size ? to->leader : from->leader;
    struct linked_island *smaller = larger == to->leader ? from->leader : to->leader;
    struct linked_island *after = larger->next;
    for (struct linked_island *island = smaller; island->leader != larger; island = island->next)
        island->leader = larger;
    larger->size += smaller->size;
    larger->next = smaller->next;
    smaller->next = after;
}

static void cover(struct zone_box *box, struct point at, int64_t margin_mm, bool first) {
    const int64_t centre[] = {at.x, at.y, at.z};
    for (size_t axis = 0; axis < COUNT_OF(centre); axis++) {
        box->low[axis] = fixed_min(first ? INT64_MAX : box->low[axis], centre[axis] - margin_mm);
        box->high[axis] = fixed_max(first ? INT64_MIN : box->high[axis], centre[axis] + margin_mm);
    }
}

static void prepare(struct ground *ground) {
    const struct content *content = ground->content;
    struct error error;
    if (ground->nav)
        return;
    if (world_create(content->level, &ground->world, &error))
        pool_fail_with(ground->pool, &error);
    for (uint32_t door = 1; door <= world_door_count(ground->world); door++)
        world_set_door(ground->world, door, (struct door){.open = true});
    if (nav_create(ground->world, &ground->nav, &error) || nav_refresh(ground->nav, &error))
        pool_fail_with(ground->pool, &error);
    for (size_t i = 0; i < content->links.count; i++)
        add_link(ground, &content->links.items[i]);
    cover(&ground->field, (struct point){0}, NEARBY_MM, true);
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        cover(&ground->field, kind->at, kind->random_at ? LEVEL_OPEN_GROUND_REACH_MM : NEARBY_MM,
              !i);
        if (kind->actor)
            VEC_PUSH(ground->pool, &ground->actors, &content->cast.items[i]);
    }
}

void ground_release(struct ground *ground) {
    if (ground->nav)
        nav_destroy(ground->nav);
    if (ground->world)
        world_destroy(ground->world);
}

static bool is_in(const struct zone *zone, struct point at) {
    const int64_t place[] = {at.x, at.y, at.z};
    for (size_t axis = 0; zone && axis < COUNT_OF(place); axis++)
        if (place[axis] < zone->box.low[axis] || place[axis] >= zone->box.high[axis])
            return false;
    return true;
}

bool ground_has(struct ground *ground, const struct zone *zone, struct point at) {
    prepare(ground);
    return is_in(zone, at) && world_on_floor(ground->world, at);
}

bool ground_joins(struct ground *ground, struct point a, struct point b) {
    prepare(ground);
    uint32_t from = nav_island(ground->nav, a);
    uint32_t to = nav_island(ground->nav, b);
    const struct linked_island *first = map_get(&ground->linked, from);
    const struct linked_island *second = map_get(&ground->linked, to);
    return from && (from == to || (first && second && first->leader == second->leader));
}

struct point ground_settle(struct ground *ground, struct point at) {
    prepare(ground);
    return world_floor_below(ground->world, point_make(at.x, (int64_t)at.y + KNEE_MM, at.z));
}

/* ---- Drawing */

struct point_drawing {
    struct ground *ground;
    struct random *random;
    struct player_moment moment;
    struct point origin; /* on the floor */
};

static size_t below(const struct point_drawing *drawing, size_t bound) {
    return (size_t)random_below(drawing->random, bound);
}

static bool locate(const struct point_drawing *drawing, const char *name, struct point *at) {
    const struct content *content = drawing->ground->content;
    if (drawing->moment.sim)
        return census_locate(drawing->moment.sim, name, at);
    const struct cast_member *member = map_get_text(&content->members, name);
    if (member)
        *at = content_start(content, member, drawing->moment.seed);
    return member;
}

static bool stand_at(struct point_drawing *drawing, const char *name) {
    if (!name || !locate(drawing, name, &drawing->origin))
        return false;
    drawing->origin = ground_settle(drawing->ground, drawing->origin);
    return nav_island(drawing->ground->nav, drawing->origin);
}

static struct point in_box(const struct point_drawing *drawing, const struct zone_box *box,
                           int64_t y) {
    int64_t x = random_between(drawing->random, box->low[0], box->high[0] - 1);
    int64_t z = random_between(drawing->random, box->low[2], box->high[2] - 1);
    return ground_settle(drawing->ground, point_make(x, y, z));
}

static bool is_open(const struct ground *ground) {
    return !world_grid(ground->world) && !level_mesh(ground->content->level);
}

/* A command with no actor on the floor has the reach of any actor, or else the whole level. */
static bool find_origin(struct point_drawing *drawing, struct cast_member actor) {
    const struct ground *ground = drawing->ground;
    size_t actors = ground->actors.count;
    if (stand_at(drawing, actor.name) ||
        (actors && stand_at(drawing, ground->actors.items[below(drawing, actors)]->name)))
        return true;
    if (!is_open(ground))
        return level_random_floor(ground->content->level, drawing->random, &drawing->origin);
    drawing->origin = in_box(drawing, &ground->field, 0);
    return true;
}

static struct point around(const struct point_drawing *drawing, struct point from,
                           int64_t within_mm) {
    struct point at = from;
    return nav_random_reachable(drawing->ground->nav, from, within_mm, drawing->random, &at) ? at
                                                                                             : from;
}

/* If links lead off the origin's island, half of the points are on any of the group. */
static struct point anywhere(const struct point_drawing *drawing) {
    struct ground *ground = drawing->ground;
    if (is_open(ground))
        return in_box(drawing, &ground->field, 0);
    const struct linked_island *island =
        map_get(&ground->linked, nav_island(ground->nav, drawing->origin));
    if (!island || below(drawing, 2))
        return around(drawing, drawing->origin, 0);
    for (size_t skip = below(drawing, island->leader->size); skip; skip--)
        island = island->next;
    return around(drawing, island->at, 0);
}

/* A zone may be far larger than the level, and may cover every height. So an attempt starts from
 * any point: it is taken if it is in the zone, and otherwise gives the height. */
static bool in_zone(const struct point_drawing *drawing, const struct zone *zone, int tries,
                    struct point *at) {
    const struct zone_box *box = &zone->box;
    while (tries--) {
        *at = anywhere(drawing);
        if (is_in(zone, *at))
            return true;
        int64_t y = at->y;
        if (y < box->low[1] || y >= box->high[1])
            y = random_between(drawing->random, box->low[1], box->high[1] - 1);
        *at = in_box(drawing, box, y);
        if (ground_has(drawing->ground, zone, *at))
            return true;
    }
    return false;
}

static bool beside(const struct point_drawing *drawing, struct point centre, struct point *at) {
    struct zone_box box;
    cover(&box, centre, BESIDE_MM, true);
    for (int tries = 0; tries < TRIES; tries++) {
        *at = in_box(drawing, &box, centre.y);
        if (fixed_abs((int64_t)at->y - centre.y) <= BESIDE_MM &&
            ground_joins(drawing->ground, drawing->origin, *at))
            return true;
    }
    return false;
}

static bool beside_an_entity(const struct point_drawing *drawing, struct point *at) {
    struct cast_member entity =
        lottery_any(drawing->ground->content, drawing->moment.sim, drawing->random);
    return entity.name && locate(drawing, entity.name, at) && beside(drawing, *at, at);
}

/* Of 16 points, 2 are meant for a zone, 2 for beside an entity, 1 for beside a door and 1 for near
 * the origin. Returns false for the other 10, and if there is no such place within reach. */
static bool in_small_place(const struct point_drawing *drawing, struct point *at) {
    const struct content *content = drawing->ground->content;
    size_t share = below(drawing, 16);
    if (share < 2)
        return content->zones.count &&
               in_zone(drawing, &content->zones.items[below(drawing, content->zones.count)], TRIES,
                       at) &&
               ground_joins(drawing->ground, drawing->origin, *at);
    if (share < 4)
        return beside_an_entity(drawing, at);
    if (share == 4)
        return content->doors.count &&
               beside(drawing, content->doors.items[below(drawing, content->doors.count)].at, at);
    if (share == 5)
        *at = around(drawing, drawing->origin, NEARBY_MM);
    return share == 5;
}

bool ground_draw(struct ground *ground, struct point_request request, struct random *random,
                 struct player_moment moment, struct point *at) {
    struct point_drawing drawing = {ground, random, moment, {0}};
    prepare(ground);
    if (!find_origin(&drawing, request.actor))
        return false;
    if (request.zone)
        return in_zone(&drawing, request.zone, TRIES_IN_ZONE, at);
    if (request.within_mm)
        *at = around(&drawing, drawing.origin, request.within_mm);
    else if (!in_small_place(&drawing, at))
        *at = anywhere(&drawing);
    return true;
}
