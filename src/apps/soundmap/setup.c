/* Setting up a sound map: its doors, sources, point and storey, its bounds and its squares' size.
 */
#include "apps/soundmap/soundmap.h"

#include "base/decimal.h"
#include "base/sort.h"
#include "world/grid.h"
#include "world/mesh.h"
#include "world/screen.h"

#include <inttypes.h>
#include <string.h>

enum {
    USUAL_SQUARES = 1 << 18,
    SQUARE_LIMIT = 1 << 24,
    FINEST_USUAL_STEP_MM = 100,
    OPEN_GROUND_MARGIN_MM = 5000,
};

static void set_door(struct soundmap *map, uint32_t number, bool open) {
    struct door door = *world_door(map->world, number);
    door.open = open;
    world_set_door(map->world, number, door);
}

/* Opens or shuts the listed doors, and marks them in `named`. Commas separate the names, unless the
 * rest of the list is itself a door's name. */
static void set_named_doors(struct soundmap *map, bool open, bool *named) {
    const char *option = open ? "--open" : "--shut";
    const struct content *content = map->def.content;
    char *name = pool_copy_text(&map->pool, open ? map->def.open : map->def.shut);
    while (name && !text_equal(name, "all")) {
        char *rest = map_get_text(&content->door_names, name) ? NULL : strchr(name, ',');
        if (rest)
            *rest++ = '\0';
        const struct door_def *door = map_get_text(&content->door_names, name);
        struct nearest nearest = {.word = name};
        for (size_t i = 0; !door && i < content->doors.count; i++)
            nearest_offer(&nearest, content->doors.items[i].name);
        if (!door && !nearest.best)
            pool_fail(&map->pool, STATUS_BAD_INPUT, "%s: the level has no doors", option);
        if (!door)
            pool_fail(&map->pool, STATUS_BAD_INPUT, "%s: there is no door '%s'; did you mean '%s'?",
                      option, name, nearest.best);
        if (named[door->number] && world_door(map->world, door->number)->open != open)
            pool_fail(&map->pool, STATUS_BAD_INPUT, "'%s' is in both --open and --shut", name);
        named[door->number] = true;
        set_door(map, door->number, open);
        name = rest ? rest + strspn(rest, " ") : NULL;
    }
}

static void set_doors(struct soundmap *map) {
    bool open_all = text_equal(map->def.open, "all");
    bool shut_all = text_equal(map->def.shut, "all");
    uint32_t count = world_door_count(map->world);
    if (open_all && shut_all)
        pool_fail(&map->pool, STATUS_BAD_INPUT, "give 'all' to --open or to --shut, not both");
    for (uint32_t number = 1; (open_all || shut_all) && number <= count; number++)
        set_door(map, number, open_all);
    bool *named = pool_alloc(&map->pool, count + 1, sizeof *named);
    set_named_doors(map, true, named);
    set_named_doors(map, false, named);
}

static struct point start_of(const struct soundmap *map, const struct cast_member *member) {
    return content_start(map->def.content, member, map->def.seed);
}

/* Lists the sources, and returns where every cast member starts. */
static struct points place_cast(struct soundmap *map) {
    const struct content *content = map->def.content;
    struct point *starts = pool_alloc(&map->pool, content->cast.count + 1, sizeof *starts);
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct cast_member *member = &content->cast.items[i];
        starts[i] = start_of(map, member);
        if (member->kind->hum)
            VEC_PUSH(&map->pool, &map->sources,
                     (struct map_source){
                         .name = member->name, .sound = member->kind->hum, .at = starts[i]});
    }
    return (struct points){starts, content->cast.count};
}

/* Sets `map->point`, and returns the height of the floor that it belongs to. */
static int32_t place_point(struct soundmap *map, bool storey_chosen) {
    const struct soundmap_point *given = &map->def.point;
    map->point = given->entity ? hearing_ear(map->world, start_of(map, given->entity)) : given->at;
    if (!given->entity && !given->has_height && storey_chosen) {
        struct storey storey = map->storeys.items[map->storey];
        map->point.y = storey.y_mm + HEARING_EAR_HEIGHT_MM;
        int32_t floor_y = world_floor_below(map->world, map->point).y;
        if (floor_y >= storey.low_mm && floor_y < map->point.y)
            map->point.y = floor_y + HEARING_EAR_HEIGHT_MM;
    }
    if (world_in_wall(map->world, map->point))
        pool_fail(&map->pool, STATUS_BAD_INPUT,
                  "%s: %s is inside a wall or outside the level; move it into the air",
                  given->option, given->text);
    return given->entity ? start_of(map, given->entity).y
                         : world_floor_below(map->world, map->point).y;
}

void soundmap_put_storeys(struct bytes *text, struct storeys storeys) {
    char digits[DECIMAL_TEXT_SIZE];
    for (size_t i = 0; i < storeys.count; i++)
        bytes_printf(text, "%s%zu at y = %s m", i ? ", " : "", i + 1,
                     decimal_format(storeys.items[i].y_mm, 3, digits));
}

static size_t numbered_storey(struct soundmap *map, const char *text) {
    int64_t number = 0;
    if (decimal_parse(text, strlen(text), 0, &number) == DECIMAL_EXACT && number >= 1 &&
        number <= (int64_t)map->storeys.count)
        return (size_t)number - 1;
    struct bytes all = {0};
    struct error error;
    soundmap_put_storeys(&all, map->storeys);
    error_set(&error, STATUS_BAD_INPUT, "there is no storey '%s'; the level has %s", text,
              bytes_text(&all));
    bytes_release(&all);
    pool_fail_with(&map->pool, &error);
}

/* The default storey is the point's, or else the listener's, or else the first source's. */
static void choose_storey(struct soundmap *map) {
    const struct soundmap_def *def = &map->def;
    bool chosen = def->storey || def->height_mm.set;
    if (chosen)
        map->storey = def->storey ? numbered_storey(map, def->storey)
                                  : plan_storey_at(map->storeys, (int32_t)def->height_mm.value);
    int32_t y_mm = INT32_MIN;
    if (def->mode >= SOUNDMAP_PATHS)
        y_mm = place_point(map, chosen);
    else if (def->content->listener)
        y_mm = start_of(map, map_get_text(&def->content->members, def->content->listener)).y;
    else if (map->sources.count)
        y_mm = map->sources.items->at.y;
    if (!chosen)
        map->storey = plan_storey_at(map->storeys, y_mm);
}

/* Grows a box to hold a circle. `corners` is the least x and z, and then the greatest. */
static void widen(int64_t corners[4], struct point at, int64_t reach_mm) {
    corners[0] = fixed_min(corners[0], at.x - reach_mm);
    corners[1] = fixed_min(corners[1], at.z - reach_mm);
    corners[2] = fixed_max(corners[2], at.x + reach_mm);
    corners[3] = fixed_max(corners[3], at.z + reach_mm);
}

/* Open ground has no edge, so its map holds the cast and all that can be heard. */
static struct plan_box choose_box(struct plan_subject subject, const struct soundmap *map) {
    int64_t corners[4] = {INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN};
    struct plan_box box;
    if (map->def.has_area) {
        widen(corners, map->def.area[0], 0);
        widen(corners, map->def.area[1], 0);
    } else if (plan_bounds(map->def.content->level, &box)) {
        return box;
    } else {
        for (size_t i = 0; i < map->def.content->cast.count; i++) {
            const struct cast_member *member = &map->def.content->cast.items[i];
            const struct sound *hum = member->kind->hum;
            widen(corners, subject.occupied.items[i],
                  hum ? fixed_max(hum->spread.max_mm, FIXED_ONE) : OPEN_GROUND_MARGIN_MM);
        }
        if (map->def.mode >= SOUNDMAP_PATHS || !map->def.content->cast.count)
            widen(corners, map->point, fixed_max(map->def.noise_mm, OPEN_GROUND_MARGIN_MM));
    }
    struct point least = point_make(corners[0], 0, corners[1]);
    struct point greatest = point_make(corners[2], 0, corners[3]);
    return (struct plan_box){least.x, least.z, greatest.x - least.x, greatest.z - least.z};
}

static int64_t square_count(struct plan_box box, int64_t step_mm) {
    return ((box.width_mm - 1) / step_mm + 1) * ((box.depth_mm - 1) / step_mm + 1);
}

/* Returns the default step. On a grid it divides a cell exactly, so that no wall is missed and
 * areas are exact. */
static int64_t usual_step_mm(const struct grid *grid, struct plan_box box) {
    if (!grid) {
        int64_t step = FINEST_USUAL_STEP_MM;
        for (int i = 0; square_count(box, step) > USUAL_SQUARES; i++)
            step = i % 3 == 1 ? step * 5 / 2 : step * 2;
        return step;
    }
    for (int64_t parts = grid->cell_mm / FINEST_USUAL_STEP_MM; parts > 1; parts--)
        if (grid->cell_mm % parts == 0 && square_count(box, grid->cell_mm / parts) <= USUAL_SQUARES)
            return grid->cell_mm / parts;
    return grid->cell_mm;
}

/* Removes floor with no room for a head, as under a stair, which would otherwise count as silent.
 */
static void drop_headless_floor(const struct level *level, struct plan *plan) {
    for (size_t i = 0; i < plan_square_count(plan); i++) {
        struct point ear = plan_centre(plan, i);
        ear.y += HEARING_EAR_HEIGHT_MM;
        if (plan->ground[i] == PLAN_FLOOR && level_in_wall(level, ear))
            plan->ground[i] = PLAN_NOTHING;
    }
}

static bool list_screen(void *context, const struct solid *solid) {
    struct soundmap *map = context;
    struct storey storey = map->storeys.items[map->storey];
    if (solid->y.least < storey.high_mm &&
        solid->y.greatest > fixed_max(storey.low_mm, (int64_t)storey.y_mm + SOLID_TOUCH_MM))
        VEC_PUSH(&map->pool, &map->screens, *solid);
    return false;
}

static int compare_solids(const void *a, const void *b) {
    return solid_order(a, b);
}

/* An ear inside a solid hears through it, but nobody stands there, so such a square is no floor. */
static void add_screens(struct soundmap *map) {
    struct plan *plan = &map->plan;
    struct plan_box box = plan->box;
    struct rectangle area = {{box.x_mm, box.x_mm + box.width_mm},
                             {box.z_mm, box.z_mm + box.depth_mm}};
    world_solids_in(map->world, area, BLOCKS_SOUND, list_screen, map);
    sort_items(map->screens.items, map->screens.count, sizeof(struct solid), compare_solids);
    const struct screens all = {.world = map->world};
    for (size_t i = 0; i < plan_square_count(plan) && world_has_solids(map->world, BLOCKS_SOUND);
         i++) {
        struct point ear = plan_centre(plan, i);
        ear.y += HEARING_EAR_HEIGHT_MM;
        if (plan->ground[i] == PLAN_FLOOR && screens_stop(&all, ear, ear))
            plan->ground[i] = PLAN_WALL;
    }
}

static void make_plan(struct soundmap *map, struct plan_subject subject) {
    struct plan_box box = choose_box(subject, map);
    box.width_mm = (int32_t)fixed_max(box.width_mm, 1);
    box.depth_mm = (int32_t)fixed_max(box.depth_mm, 1);
    int64_t step_mm =
        map->def.step_mm ? map->def.step_mm : usual_step_mm(world_grid(map->world), box);
    if (square_count(box, step_mm) > SQUARE_LIMIT)
        pool_fail(&map->pool, STATUS_BAD_INPUT,
                  "the map would have %" PRId64 " squares, and the limit is %d; give a longer "
                  "--step or a smaller --area",
                  square_count(box, step_mm), SQUARE_LIMIT);
    map->plan =
        plan_make(&map->pool, subject, map->storeys.items[map->storey], box, (int32_t)step_mm);
    if (level_mesh(subject.level))
        drop_headless_floor(subject.level, &map->plan);
    add_screens(map);
    if (!memchr(map->plan.ground, PLAN_FLOOR, plan_square_count(&map->plan)))
        pool_fail(&map->pool, STATUS_BAD_INPUT,
                  "there is no floor to map; try another --area or --storey, or a shorter --step");
}

static void make(void *context) {
    struct soundmap *map = context;
    set_doors(map);
    struct plan_subject subject = {map->def.content->level, place_cast(map)};
    map->storeys = plan_storeys(&map->pool, subject);
    choose_storey(map);
    make_plan(map, subject);
    struct error error;
    if (hearing_create(map->world, &map->hearing, &error))
        pool_fail_with(&map->pool, &error);
    hearing_stream_from(map->hearing, map->def.sectors);
    soundmap_survey(map);
}

enum status soundmap_make(const struct soundmap_def *def, struct soundmap *map,
                          struct error *error) {
    *map = (struct soundmap){.def = *def};
    if (content_make_world(def->content, &map->world, error) ||
        content_add_solids(def->content, def->seed, map->world, error))
        return error->status;
    return pool_run(&map->pool, make, map, error);
}

void soundmap_release(struct soundmap *map) {
    hearing_destroy(map->hearing);
    pool_release(&map->pool);
    world_destroy(map->world);
}
