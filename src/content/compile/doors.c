/* Compiling `doors`: naming the level's doors, and setting their starting state. */
#include "base/decimal.h"
#include "content/compile/compiler.h"
#include "content/reset.h"
#include "world/grid.h"

#include <string.h>

const struct keys keys_door = {
    .owner = "a door", .words = WORDS("at", "open", "locked", "transmission", "size", "facing")};

static const struct range range_transmission = {3, 0, FIXED_ONE, ""};

/* Lists the level's doors, as yet without names. */
static struct door_def *find_doors(struct reader *in, struct content *content, struct position at) {
    const struct grid *grid = level_grid(content->level);
    const struct mesh *mesh = level_mesh(content->level);
    uint32_t count = grid ? grid->door_count : 0;
    count += mesh ? mesh->door_count : 0;
    if (!count)
        return NULL;
    struct door_def *doors = reader_keep(in, at, count, sizeof *doors);
    struct world *world = NULL;
    struct error error;
    if (world_create(content->level, &world, &error) != STATUS_OK)
        pool_fail_with(in->pool, &error);
    for (uint32_t number = 1; number <= count; number++)
        doors[number - 1] = (struct door_def){NULL, number, world_door_place(world, number),
                                              *world_door(world, number)};
    world_destroy(world);
    content->doors.items = doors;
    content->doors.count = count;
    return doors;
}

static _Noreturn void fail_no_door(struct reader *in, const struct content *content,
                                   const struct node *node, struct point at) {
    const struct door_def *nearest = content->doors.items;
    if (!nearest)
        reader_fail(in, node->at,
                    "the level has no door here, or anywhere; draw one as '+' (closed) or '/' "
                    "(open) in its text");
    for (size_t i = 1; i < content->doors.count; i++)
        if (point_distance_squared(content->doors.items[i].at, at) <
            point_distance_squared(nearest->at, at))
            nearest = &content->doors.items[i];
    char digits[4][DECIMAL_TEXT_SIZE];
    reader_fail(in, node->at, "[%s, %s] is not in a door's cell; the nearest door is at [%s, %s]",
                decimal_format(at.x, 3, digits[0]), decimal_format(at.z, 3, digits[1]),
                decimal_format(nearest->at.x, 3, digits[2]),
                decimal_format(nearest->at.z, 3, digits[3]));
}

/* Finds the door at a point of a grid. A point on a door's edge counts. */
static struct door_def *door_on_grid(struct reader *in, const struct content *content,
                                     struct door_def *doors, const struct node *map) {
    const struct grid *grid = level_grid(content->level);
    const struct node *size = node_get(map, node_get(map, "size") ? "size" : "facing");
    if (size)
        reader_fail(in, size->at,
                    "a door on a grid fills its cells; \"size\" and \"facing\" are for meshes");
    struct node *node = node_require(in, map, "at", "a door");
    struct point at = node_point(in, node, "at");
    uint32_t number = 0;
    for (int32_t i = 0; i < 4 && !number; i++)
        number = grid_door_at(grid, (int32_t)fixed_div_floor(at.x - i % 2, grid->cell_mm),
                              (int32_t)fixed_div_floor(at.z - i / 2, grid->cell_mm));
    if (!number)
        fail_no_door(in, content, node, at);
    struct door_def *door = &doors[number - 1];
    if (door->name)
        reader_fail(in, node->at,
                    "this door is already named \"%s\"; door cells that touch are one", door->name);
    door->at = (struct point){at.x, 0, at.z};
    return door;
}

static void name_door(struct reader *in, struct content *content, struct door_def *door,
                      const struct node *name) {
    names_check_reserved(in, name);
    door->name = names_enter(in, name, &content->door_names, &content->names->doors, door);
    if (map_get_text(&content->members, door->name))
        reader_fail(in, name->at,
                    "\"%s\" names both a door and an entity; give one of them another name",
                    door->name);
}

static void name_the_rest(struct reader *in, struct content *content, struct door_def *doors,
                          struct position at) {
    char digits[DECIMAL_TEXT_SIZE];
    int64_t unnamed = 0;
    for (size_t i = 0; i < content->doors.count; i++) {
        while (!doors[i].name) {
            const char *name = reader_join(in, "door", '_', decimal_format(++unnamed, 0, digits));
            struct node node = {.at = at, .count = strlen(name), .text = name};
            if (!map_get_text(&content->door_names, name))
                name_door(in, content, &doors[i], &node);
        }
    }
}

void doors_compile(struct reader *in, struct content *content, const struct node *root) {
    struct node *section = node_get(root, "doors");
    size_t count = node_pairs(in, section, "doors");
    for (size_t i = 0; i < count; i++)
        node_check_keys(in, node_value(section, i), &keys_door);
    bool on_grid = level_grid(content->level);
    const struct node *level = node_get(root, "level");
    struct position at = level ? level->at : root->at;
    struct door_def *doors = find_doors(in, content, at);
    if (count && !on_grid && count != content->doors.count)
        reader_fail(in, section->at, "doors need a level with walls; add \"level\"");
    for (size_t i = 0; i < count; i++) {
        const struct node *map = node_value(section, i);
        struct door_def *door = on_grid ? door_on_grid(in, content, doors, map) : &doors[i];
        name_door(in, content, door, node_key(section, i));
        door->start.open = node_boolean_or(in, map, "open", door->start.open);
        door->start.locked = node_boolean_or(in, map, "locked", false);
        door->start.transmission = (int32_t)node_number_or(
            in, map, "transmission", &range_transmission, DOOR_USUAL_TRANSMISSION);
    }
    name_the_rest(in, content, doors, at);
}

enum status content_make_world(const struct content *content, struct world **world,
                               struct error *error) {
    if (world_create(content->level, world, error) != STATUS_OK)
        return error->status;
    content_reset_doors(content, *world);
    return STATUS_OK;
}

void content_reset_doors(const struct content *content, struct world *world) {
    for (size_t i = 0; i < content->doors.count; i++)
        world_set_door(world, content->doors.items[i].number, content->doors.items[i].start);
}
