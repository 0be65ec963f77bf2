/* Compiling an entity's body: an actor's `radius`, and an object's `solid`. */
#include "content/compile/compiler.h"
#include "world/mesh.h"
#include "world/solid_fit.h"

const struct keys keys_solid = {.owner = "a solid", .words = WORDS("size", "at", "blocks")};

static const struct range range_size = {3, SOLID_LEAST_SIZE_MM, SOLID_GREATEST_SIZE_MM, " metres"};

int32_t body_read_radius(struct reader *in, const struct level *level, const struct node *map,
                         int32_t otherwise) {
    static const struct range flat = {3, 0, BODY_GREATEST_RADIUS_MM, " metres"};
    static const struct range on_mesh = {3, WALKER_LEAST_RADIUS_MM, WALKER_GREATEST_RADIUS_MM,
                                         " metres"};
    return (int32_t)node_number_or(in, map, "radius", level_mesh(level) ? &on_mesh : &flat,
                                   otherwise);
}

static struct point read_size(struct reader *in, struct node *node) {
    if (node->form != NODE_LIST || node->count != 3)
        reader_fail(in, node->at, "a solid's size is [WIDTH, HEIGHT, DEPTH], such as [2, 0.9, 1]");
    int64_t width_mm = node_number(in, &node->items[0], "a solid's width", &range_size);
    int64_t height_mm = node_number(in, &node->items[1], "a solid's height", &range_size);
    return point_make(width_mm, height_mm,
                      node_number(in, &node->items[2], "a solid's depth", &range_size));
}

static unsigned read_blocks(struct reader *in, struct node *node) {
    static const char *const words[] = {"walkers", "sight", "sound"}; /* in the order of the bits */
    if (!node || node_is_nothing(node))
        return BLOCKS_WALKERS | BLOCKS_SIGHT;
    unsigned blocks = 0;
    struct nodes list = node_one_or_list(node);
    for (size_t i = 0; i < list.count; i++)
        blocks |= 1U << node_choice(in, &list.items[i], "blocks", words, COUNT_OF(words));
    if (!blocks)
        reader_fail(in, node->at, "a solid blocks at least one of walkers, sight and sound");
    return blocks;
}

static const struct solid *read_solid(struct reader *in, struct node *node) {
    struct solid *solid = reader_keep(in, node->at, 1, sizeof *solid);
    bool is_long = node->form == NODE_MAP;
    if (is_long) {
        node_check_keys(in, node, &keys_solid);
        solid->at = node_maybe_point(in, node, "at").value;
    }
    solid->size = read_size(in, is_long ? node_require(in, node, "size", "a solid") : node);
    solid->blocks = read_blocks(in, is_long ? node_get(node, "blocks") : NULL);
    return solid;
}

void body_compile(struct reader *in, struct content *content, const struct node *map,
                  struct kind *kind) {
    struct node *solid = node_get(map, "solid");
    const struct node *radius = node_get(map, "radius");
    if (kind->actor && !node_is_nothing(solid))
        reader_fail(in, solid->at, "only an object can be solid; an actor has a \"radius\"");
    if (!kind->actor && !node_is_nothing(radius))
        reader_fail(in, radius->at, "only an actor has a radius; an object can be \"solid\"");
    kind->radius_mm = body_read_radius(in, content->level, map, content->walker_radius_mm);
    if (!node_is_nothing(solid))
        kind->solid = read_solid(in, solid);
    content->has_solids |= kind->solid != NULL;
}

struct solid kind_solid_at(const struct kind *kind, struct point at, int64_t facing) {
    struct solid solid = *kind->solid;
    solid.at = point_offset(at, facing, solid.at);
    solid.facing = facing;
    solid_prepare(&solid);
    return solid;
}

enum status content_add_solids(const struct content *content, uint64_t seed, struct world *world,
                               struct error *error) {
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct cast_member *member = &content->cast.items[i];
        if (!member->kind->solid)
            continue;
        struct solid solid =
            kind_solid_at(member->kind, content_start(content, member, seed), member->kind->facing);
        solid.name = member->name;
        const struct solid *added = NULL;
        if (world_add_solid(world, &solid, &added, error) != STATUS_OK)
            return error->status;
    }
    return STATUS_OK;
}

enum status kind_put_solid(const struct kind *kind, struct point at, int64_t facing,
                           struct world *world, const struct solid **added, struct error *error) {
    bool is_solid = kind && kind->solid;
    struct solid box = is_solid ? kind_solid_at(kind, at, facing) : (struct solid){0};
    if (solid_is_same(*added, is_solid ? &box : NULL))
        return STATUS_OK;
    if (*added)
        world_remove_solid(world, *added);
    *added = NULL;
    return is_solid ? world_add_solid(world, &box, added, error) : STATUS_OK;
}

/* The level's own random points suit a walker of its own size. */
static bool is_wide(const struct content *content, const struct kind *kind) {
    return kind->actor && kind->radius_mm > level_walker_radius_mm(content->level);
}

void body_place_fixtures(struct reader *in, struct content *content) {
    struct error error;
    bool is_needed = content->has_solids;
    for (size_t i = 0; i < content->cast.count; i++)
        is_needed |= is_wide(content, content->cast.items[i].kind);
    if (is_needed && world_create(content->level, &content->fixtures, &error))
        pool_fail_with(in->pool, &error);
    for (size_t i = 0; i < content->cast.count; i++) {
        const struct kind *kind = content->cast.items[i].kind;
        const struct solid *added = NULL;
        if (!kind->random_at &&
            kind_put_solid(kind, kind->at, kind->facing, content->fixtures, &added, &error))
            pool_fail_with(in->pool, &error);
    }
}

bool body_has_room(const struct content *content, const struct kind *kind, struct point at) {
    if (!content->fixtures)
        return true;
    if (is_wide(content, kind))
        return world_has_room(content->fixtures, at, kind->radius_mm);
    if (!kind->solid)
        return !world_solid_around(content->fixtures, at, kind->radius_mm);
    struct solid box = kind_solid_at(kind, at, kind->facing);
    return !world_find_obstacle(content->fixtures, &box, NULL, &(struct solid_obstacle){0});
}
