/* Finding the zones at a point or along a line, with a bounding volume hierarchy. Each branch
 * splits its zones in half, along the axis on which their centres are most spread out. */
#include "base/sort.h"
#include "content/zone.h"

/* The tree is an array. A branch over n zones is followed by its lower subtree, of n / 2 zones, and
 * then its upper subtree. */
struct zone_branch {
    struct zone_box box;
    const struct zone *zone; /* of a leaf */
    size_t axis;
};

struct placed {
    int64_t middle;
    const struct zone *zone;
};

static size_t branches_over(size_t zones) {
    return 2 * zones - 1;
}

static int by_middle(const void *first, const void *second) {
    const struct placed *a = first;
    const struct placed *b = second;
    return compare_numbers(a->middle, b->middle);
}

/* Returns twice the centre's coordinate, which is an integer. */
static int64_t middle_of(const struct zone *zone, size_t axis) {
    return zone->box.low[axis] + zone->box.high[axis];
}

static void grow(struct zone_branch *branch, struct placed *zones, size_t count) {
    *branch = (struct zone_branch){zones->zone->box, count == 1 ? zones->zone : NULL, 0};
    if (count == 1)
        return;
    int64_t widest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t least = INT64_MAX;
        int64_t most = INT64_MIN;
        for (size_t i = 0; i < count; i++) {
            const struct zone *zone = zones[i].zone;
            branch->box.low[axis] = fixed_min(branch->box.low[axis], zone->box.low[axis]);
            branch->box.high[axis] = fixed_max(branch->box.high[axis], zone->box.high[axis]);
            least = fixed_min(least, middle_of(zone, axis));
            most = fixed_max(most, middle_of(zone, axis));
        }
        if (most - least > widest) {
            widest = most - least;
            branch->axis = axis;
        }
    }
    for (size_t i = 0; i < count; i++)
        zones[i].middle = middle_of(zones[i].zone, branch->axis);
    sort_items(zones, count, sizeof *zones, by_middle);
    size_t half = count / 2;
    grow(branch + 1, zones, half);
    grow(branch + 1 + branches_over(half), zones + half, count - half);
}

void zones_index(struct zones *zones, struct pool *pool) {
    struct zone_branch *tree = pool_alloc(pool, branches_over(zones->count), sizeof *tree);
    struct placed *placed = pool_alloc(pool, zones->count, sizeof *placed);
    for (size_t i = 0; i < zones->count; i++)
        placed[i].zone = &zones->items[i];
    grow(tree, placed, zones->count);
    pool_free(pool, placed);
    zones->tree = tree;
}

struct zone_search {
    int64_t from[3], to[3];
    int64_t start_us, end_us, now_us;
    int64_t change_us; /* the earliest found so far */
    void (*visit)(void *context, const struct zone *zone);
    void *context;
};

/* Returns when the mover passes a coordinate, clamped to the passage. It must move on that axis. */
static int64_t passes_us(const struct zone_search *search, size_t axis, int64_t coordinate) {
    int64_t from = search->from[axis];
    int64_t to = search->to[axis];
    int64_t whole = fixed_abs(to - from);
    int64_t part = fixed_clamp(to > from ? coordinate - from : from - coordinate, 0, whole);
    return search->start_us + fixed_scale(search->end_us - search->start_us, part, whole);
}

static void descend(struct zone_search *search, const struct zone_branch *branch, size_t count) {
    int64_t enter_us = search->now_us;
    int64_t leave_us = search->end_us;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t low = branch->box.low[axis];
        int64_t high = branch->box.high[axis];
        if (search->from[axis] != search->to[axis]) {
            int64_t low_us = passes_us(search, axis, low);
            int64_t high_us = passes_us(search, axis, high);
            enter_us = fixed_max(enter_us, fixed_min(low_us, high_us));
            leave_us = fixed_min(leave_us, fixed_max(low_us, high_us));
        } else if (search->from[axis] < low || search->from[axis] >= high) {
            return;
        }
    }
    if (enter_us >= leave_us || enter_us >= search->change_us)
        return;
    if (branch->zone) {
        bool inside = enter_us == search->now_us;
        search->change_us = fixed_min(search->change_us, inside ? leave_us : enter_us);
        if (inside)
            search->visit(search->context, branch->zone);
        return;
    }
    /* The nearer half goes first, so that what it finds rules out most of the other. */
    const struct zone_branch *halves[] = {branch + 1, branch + 1 + branches_over(count / 2)};
    size_t counts[] = {count / 2, count - count / 2};
    size_t near = search->to[branch->axis] < search->from[branch->axis];
    descend(search, halves[near], counts[near]);
    descend(search, halves[1 - near], counts[1 - near]);
}

int64_t zones_along(const struct zones *zones, const struct passage *passage, int64_t now_us,
                    void (*visit)(void *context, const struct zone *zone), void *context) {
    struct zone_search search = {.from = {passage->from.x, passage->from.y, passage->from.z},
                                 .to = {passage->to.x, passage->to.y, passage->to.z},
                                 .start_us = passage->start_us,
                                 .end_us = passage->end_us,
                                 .now_us = now_us,
                                 .change_us = passage->end_us,
                                 .visit = visit,
                                 .context = context};
    if (zones->count)
        descend(&search, zones->tree, zones->count);
    return search.change_us;
}

/* The zones that decide a footing. */
struct winning_zones {
    const struct zone *material, *wet, *layer, *any, *voice[VOICE_ASPECTS];
};

static int64_t area_of(const struct zone *zone) {
    return (zone->box.high[0] - zone->box.low[0]) * (zone->box.high[2] - zone->box.low[2]);
}

static const struct zone *winner(const struct zone *zone, const struct zone *rival) {
    if (!rival)
        return zone;
    if (area_of(zone) != area_of(rival))
        return area_of(zone) < area_of(rival) ? zone : rival;
    return zone > rival ? zone : rival;
}

static void contend(void *context, const struct zone *zone) {
    struct winning_zones *winners = context;
    winners->any = winner(zone, winners->any);
    if (zone->material)
        winners->material = winner(zone, winners->material);
    if (zone->wet.set)
        winners->wet = winner(zone, winners->wet);
    if (zone->layer.set)
        winners->layer = winner(zone, winners->layer);
    for (enum voice_aspect aspect = 0; zone->voice && aspect < VOICE_ASPECTS; aspect++)
        if (direction_has(zone->voice, aspect))
            winners->voice[aspect] = winner(zone, winners->voice[aspect]);
}

struct footing zones_footing(const struct zones *zones, struct point at) {
    struct winning_zones by = {0};
    zones_along(zones, &(struct passage){at, at, 0, NEVER_US}, 0, contend, &by);
    struct footing footing = {.material = by.material ? by.material->material : NULL,
                              .wet = by.wet ? by.wet->wet.value : 0,
                              .layer = by.layer ? (enum layer)by.layer->layer.value : LAYER_GROUND,
                              .zone = by.any};
    for (size_t i = 0; i < VOICE_ASPECTS; i++)
        footing.voice[i] = by.voice[i] ? by.voice[i]->voice : NULL;
    return footing;
}
