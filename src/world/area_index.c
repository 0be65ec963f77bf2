/* A loose grid with several tiers. An area is in one bin: the one at its middle, in the finest tier
 * whose bins are wider than it is. So it sticks out of its bin by half a bin at most. */
#include "world/area_index.h"

enum { FINEST_BIN_MM = 2048, TIER_BITS = 2, KEY_BITS = 24 };

static int64_t bin_width_mm(unsigned tier) {
    return (int64_t)FINEST_BIN_MM << (TIER_BITS * tier);
}

static uint64_t key_of(unsigned tier, int64_t column, int64_t row) {
    const uint64_t mask = (UINT64_C(1) << KEY_BITS) - 1;
    return ((uint64_t)tier << KEY_BITS | ((uint64_t)column & mask)) << KEY_BITS |
           ((uint64_t)row & mask);
}

static int64_t bin_at_middle(struct extent range, int64_t width_mm) {
    return fixed_div_floor((int64_t)range.least + range.greatest, 2 * width_mm);
}

void area_index_add(struct pool *pool, struct area_index *index, struct indexed_area *area) {
    struct rectangle box = area->bounds;
    area->tier = 0;
    while (bin_width_mm(area->tier) <=
           fixed_max((int64_t)box.x.greatest - box.x.least, (int64_t)box.z.greatest - box.z.least))
        area->tier++;
    int64_t width_mm = bin_width_mm(area->tier);
    area->key = key_of(area->tier, bin_at_middle(box.x, width_mm), bin_at_middle(box.z, width_mm));
    area->previous_in_bin = NULL;
    area->next_in_bin = map_get(&index->bins, area->key);
    map_put(pool, &index->bins, area->key, area);
    if (area->next_in_bin)
        area->next_in_bin->previous_in_bin = area;
    list_append(&index->tiers[area->tier], &area->in_tier);
    index->tier_counts[area->tier]++;
    if (area->tier >= index->tiers_used)
        index->tiers_used = area->tier + 1;
}

void area_index_remove(struct pool *pool, struct area_index *index, struct indexed_area *area) {
    if (!list_has(&index->tiers[area->tier], &area->in_tier))
        return;
    if (area->next_in_bin)
        area->next_in_bin->previous_in_bin = area->previous_in_bin;
    if (area->previous_in_bin)
        area->previous_in_bin->next_in_bin = area->next_in_bin;
    else
        map_put(pool, &index->bins, area->key, area->next_in_bin); /* an old key takes no memory */
    list_remove(&index->tiers[area->tier], &area->in_tier);
    index->tier_counts[area->tier]--;
}

/* Returns the values of z that the search covers while x is in a range. */
static struct extent covered_between(const struct area_search *search, int64_t least_x,
                                     int64_t greatest_x) {
    struct point2 a = search->a;
    struct point2 b = search->b;
    if (a.x == b.x)
        return search->within.z;
    const int64_t ends[] = {least_x - search->margin_mm, greatest_x + search->margin_mm};
    struct extent z = EXTENT_EMPTY;
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        extent_include(&z, (int32_t)(a.z + fixed_scale(fixed_clamp(ends[i], a.x, b.x) - a.x,
                                                       (int64_t)b.z - a.z, (int64_t)b.x - a.x)));
    return extent_grown(z, search->margin_mm + 1);
}

static bool offer(const struct area_search *search, const struct indexed_area *area) {
    struct rectangle box = area->bounds;
    return (area->tags & search->tags) && rectangle_meets(box, search->within) &&
           extent_meets(box.z, covered_between(search, box.x.least, box.x.greatest)) &&
           search->visit(search->context, area);
}

/* Returns the bins whose areas may reach into a range. */
static struct extent bins_near(struct extent range, int64_t width_mm) {
    return (struct extent){(int32_t)fixed_div_floor(range.least - width_mm / 2 - 1, width_mm),
                           (int32_t)fixed_div_floor(range.greatest + width_mm / 2 + 1, width_mm)};
}

static bool search_bin(const struct area_index *index, const struct area_search *search,
                       uint64_t key) {
    for (const struct indexed_area *area = map_get(&index->bins, key); area;
         area = area->next_in_bin)
        if (offer(search, area))
            return true;
    return false;
}

static bool search_tier(const struct area_index *index, const struct area_search *search,
                        unsigned tier) {
    int64_t width_mm = bin_width_mm(tier);
    struct extent columns = bins_near(search->within.x, width_mm);
    struct extent rows = bins_near(search->within.z, width_mm);
    int64_t wide = columns.greatest - columns.least + 1;
    int64_t deep = rows.greatest - rows.least + 1;
    int64_t bins = search->a.x == search->b.x ? wide * deep : 3 * (wide + deep);
    if ((uint64_t)bins >= index->tier_counts[tier]) {
        LIST_EACH (area, &index->tiers[tier], struct indexed_area, in_tier) {
            if (offer(search, area))
                return true;
        }
        return false;
    }
    for (int64_t column = columns.least; column <= columns.greatest; column++) {
        int64_t x = column * width_mm - width_mm / 2 - 1;
        rows = bins_near(covered_between(search, x, x + 2 * width_mm + 2), width_mm);
        for (int64_t row = rows.least; row <= rows.greatest; row++)
            if (search_bin(index, search, key_of(tier, column, row)))
                return true;
    }
    return false;
}

bool area_index_search(const struct area_index *index, const struct area_search *search) {
    for (unsigned tier = 0; tier < index->tiers_used; tier++)
        if (index->tier_counts[tier] && search_tier(index, search, tier))
            return true;
    return false;
}
