/* Keeps a world's solids in a loose grid with several tiers. A solid is in one bin: the one at its
 * middle, in the finest tier whose bins are at least as wide as it is. So it sticks out of its bin
 * by half a bin at most, and adding or removing it takes constant time. */
#include "world/private.h"

enum { FINEST_BIN_MM = 2048, TIER_BITS = 2, KEY_BITS = 24 };

struct indexed_solid {
    struct solid solid; /* first, so that a pointer to it is a pointer to this */
    struct indexed_solid *next_in_bin;
    struct link in_tier;
    unsigned tier;
    uint64_t key;
};

static int64_t bin_width_mm(unsigned tier) {
    return (int64_t)FINEST_BIN_MM << (TIER_BITS * tier);
}

static uint64_t key_of(unsigned tier, int64_t column, int64_t row) {
    const uint64_t mask = (UINT64_C(1) << KEY_BITS) - 1;
    return ((uint64_t)tier << KEY_BITS | ((uint64_t)column & mask)) << KEY_BITS |
           ((uint64_t)row & mask);
}

static void count(struct solid_index *index, const struct indexed_solid *entry, size_t change) {
    index->tier_counts[entry->tier] += change;
    index->counts[entry->solid.blocks] += change;
}

static void note_edit(struct world *world, const struct solid *solid, enum edit_kind kind) {
    world_note_edit(world, (struct world_edit){kind, solid->blocks, solid->bounds, solid->y});
}

struct solid_addition {
    struct world *world;
    const struct solid *solid;
    const struct solid **added;
};

static void add(void *context) {
    const struct solid_addition *call = context;
    struct world *world = call->world;
    struct solid_index *index = &world->solids;
    struct indexed_solid *entry = POOL_NEW(&world->pool, struct indexed_solid);
    entry->solid = *call->solid;
    solid_prepare(&entry->solid);
    struct rectangle box = entry->solid.bounds;
    while (bin_width_mm(entry->tier) <=
           fixed_max((int64_t)box.x.greatest - box.x.least, (int64_t)box.z.greatest - box.z.least))
        entry->tier++;
    ENSURE(entry->tier < SOLID_TIERS && entry->solid.blocks <= BLOCKS_ANY);
    int64_t width_mm = bin_width_mm(entry->tier);
    entry->key = key_of(entry->tier, fixed_div_floor(extent_middle(box.x), width_mm),
                        fixed_div_floor(extent_middle(box.z), width_mm));
    entry->next_in_bin = map_get(&index->bins, entry->key);
    map_put(&world->pool, &index->bins, entry->key, entry);
    list_append(&index->tiers[entry->tier], &entry->in_tier);
    count(index, entry, 1);
    note_edit(world, &entry->solid, EDIT_ADDS);
    *call->added = &entry->solid;
}

enum status world_add_solid(struct world *world, const struct solid *solid,
                            const struct solid **added, struct error *error) {
    return pool_run(&world->pool, add, &(struct solid_addition){world, solid, added}, error);
}

void world_remove_solid(struct world *world, const struct solid *added) {
    struct solid_index *index = &world->solids;
    uint64_t key = ((const struct indexed_solid *)added)->key;
    struct indexed_solid *first = map_get(&index->bins, key);
    struct indexed_solid **place = &first;
    while (&(*place)->solid != added)
        place = &(*place)->next_in_bin;
    struct indexed_solid *entry = *place;
    *place = entry->next_in_bin;
    map_put(&world->pool, &index->bins, key, first); /* the key exists, so this cannot fail */
    list_remove(&index->tiers[entry->tier], &entry->in_tier);
    count(index, entry, SIZE_MAX);
    note_edit(world, added, EDIT_REMOVES);
    pool_free(&world->pool, entry);
}

bool world_has_solids(const struct world *world, unsigned blocks) {
    if (!world->solids.bins.count)
        return false;
    for (unsigned mix = 1; mix <= BLOCKS_ANY; mix++)
        if ((mix & blocks) && world->solids.counts[mix])
            return true;
    return false;
}

struct solid_search {
    const struct solid_index *index;
    struct rectangle area;
    /* If these differ, only the part of `area` near the segment between them counts. a.x <= b.x. */
    struct point2 a, b;
    int32_t margin_mm;
    unsigned blocks;
    solid_visitor *visit;
    void *context;
};

/* Returns the values of z that the search covers while x is in a range. */
static struct extent covered_between(const struct solid_search *search, int64_t least_x,
                                     int64_t greatest_x) {
    struct point2 a = search->a;
    struct point2 b = search->b;
    if (a.x == b.x)
        return search->area.z;
    const int64_t ends[] = {least_x - search->margin_mm, greatest_x + search->margin_mm};
    struct extent z = EXTENT_EMPTY;
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        extent_include(&z, (int32_t)(a.z + fixed_scale(fixed_clamp(ends[i], a.x, b.x) - a.x,
                                                       (int64_t)b.z - a.z, (int64_t)b.x - a.x)));
    return extent_grown(z, search->margin_mm + 1);
}

static bool offer(const struct solid_search *search, const struct solid *solid) {
    struct rectangle box = solid->bounds;
    return (solid->blocks & search->blocks) && rectangle_meets(box, search->area) &&
           extent_meets(box.z, covered_between(search, box.x.least, box.x.greatest)) &&
           search->visit(search->context, solid);
}

/* Returns the bins whose solids may reach into a range. */
static struct extent bins_near(struct extent range, int64_t width_mm) {
    return (struct extent){(int32_t)fixed_div_floor(range.least - width_mm / 2 - 1, width_mm),
                           (int32_t)fixed_div_floor(range.greatest + width_mm / 2 + 1, width_mm)};
}

static bool search_bin(const struct solid_search *search, uint64_t key) {
    for (const struct indexed_solid *entry = map_get(&search->index->bins, key); entry;
         entry = entry->next_in_bin)
        if (offer(search, &entry->solid))
            return true;
    return false;
}

static bool search_tier(const struct solid_search *search, unsigned tier) {
    int64_t width_mm = bin_width_mm(tier);
    struct extent columns = bins_near(search->area.x, width_mm);
    struct extent rows = bins_near(search->area.z, width_mm);
    int64_t wide = columns.greatest - columns.least + 1;
    int64_t deep = rows.greatest - rows.least + 1;
    int64_t bins = search->a.x == search->b.x ? wide * deep : 3 * (wide + deep);
    if ((uint64_t)bins >= search->index->tier_counts[tier]) {
        LIST_EACH (entry, &search->index->tiers[tier], struct indexed_solid, in_tier) {
            if (offer(search, &entry->solid))
                return true;
        }
        return false;
    }
    for (int64_t column = columns.least; column <= columns.greatest; column++) {
        int64_t x = column * width_mm - width_mm / 2 - 1;
        rows = bins_near(covered_between(search, x, x + 2 * width_mm + 2), width_mm);
        for (int64_t row = rows.least; row <= rows.greatest; row++)
            if (search_bin(search, key_of(tier, column, row)))
                return true;
    }
    return false;
}

static bool search_tiers(const struct solid_search *search) {
    for (unsigned tier = 0; tier < SOLID_TIERS; tier++)
        if (search->index->tier_counts[tier] && search_tier(search, tier))
            return true;
    return false;
}

bool world_solids_in(const struct world *world, struct rectangle area, unsigned blocks,
                     solid_visitor *visit, void *context) {
    return world_has_solids(world, blocks) &&
           search_tiers(&(struct solid_search){.index = &world->solids,
                                               .area = area,
                                               .blocks = blocks,
                                               .visit = visit,
                                               .context = context});
}

bool world_solids_along(const struct world *world, struct point2 a, struct point2 b,
                        int32_t margin_mm, unsigned blocks, solid_visitor *visit, void *context) {
    if (!world_has_solids(world, blocks))
        return false;
    const struct point2 ends[] = {a.x <= b.x ? a : b, a.x <= b.x ? b : a};
    struct rectangle area = rectangle_grown(rectangle_around(ends, 2), margin_mm);
    return search_tiers(&(struct solid_search){&world->solids, area, ends[0], ends[1], margin_mm,
                                               blocks, visit, context});
}

struct deepest_search {
    struct point feet;
    int32_t height_mm;
    int64_t least_mm;
    const struct solid *deepest;
};

static bool keep_deepest(void *context, const struct solid *solid) {
    struct deepest_search *search = context;
    if (!solid_is_level_with(solid, search->feet.y, search->height_mm))
        return false;
    int64_t distance_mm = solid_distance_mm(solid, point2_of(search->feet));
    if (distance_mm < search->least_mm || (distance_mm == search->least_mm && search->deepest &&
                                           solid_order(solid, search->deepest) < 0)) {
        search->least_mm = distance_mm;
        search->deepest = solid;
    }
    return false;
}

const struct solid *world_solid_around(const struct world *world, struct point feet,
                                       int32_t radius_mm) {
    struct deepest_search search = {feet, level_walker_height_mm(world->level), radius_mm, NULL};
    struct point2 at = point2_of(feet);
    world_solids_in(world, rectangle_grown(rectangle_around(&at, 1), radius_mm), BLOCKS_WALKERS,
                    keep_deepest, &search);
    return search.deepest;
}
