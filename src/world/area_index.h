/* An index of rectangles on the ground, of any sizes. Adding or removing one takes constant time.
 * A zeroed index is empty. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "world/plane.h"

enum { AREA_TIERS = 12 };

/* Its owner embeds it, zeroed, and sets `bounds` and `tags` while it is not in an index. */
struct indexed_area {
    struct rectangle bounds;
    unsigned tags;
    unsigned tier;
    uint64_t key;
    struct indexed_area *next_in_bin, *previous_in_bin;
    struct link in_tier;
};

struct area_index {
    struct map bins;
    struct list tiers[AREA_TIERS];
    size_t tier_counts[AREA_TIERS];
    unsigned tiers_used; /* no coarser tier has ever held an area */
};

void area_index_add(struct pool *pool, struct area_index *index, struct indexed_area *area);
/* Does nothing if the area is not in the index. Never fails. */
void area_index_remove(struct pool *pool, struct area_index *index, struct indexed_area *area);

struct area_search {
    struct rectangle within;
    /* If these differ, only the part of `within` near the segment between them counts. a.x <= b.x.
     */
    struct point2 a, b;
    int32_t margin_mm;
    unsigned tags; /* an area must have one of them */
    bool (*visit)(void *context, const struct indexed_area *area); /* true ends the search */
    void *context;
};

/* Visits each area that meets the search once, in an order that depends on the index's history.
 * Returns whether a visitor ended the search. */
bool area_index_search(const struct area_index *index, const struct area_search *search);
