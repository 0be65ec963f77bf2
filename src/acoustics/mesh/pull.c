/* Releases a path's bends. The string sweeps the triangle between a bend and its two neighbours,
 * and comes to rest on the convex hull of the "snags": the points where the mesh's edges pierce
 * that triangle. */
#include "acoustics/mesh/pull.h"

#include "base/sort.h"

enum {
    MOST_ROUNDS = 12,
    CLEARANCE_MM = 3, /* kept from an edge, so that rounding does not put a bend behind it */
    SWEPT_MARGIN_MM = 4 * CLEARANCE_MM, /* enough to contain the hull after lift_hull */
    RIM_TANGENT_MM = 200,
};

struct pull_segment {
    const struct pull *pull;
    struct point ends[2];
};

struct pull_sweep {
    struct pull *pull;
    struct facet swept;
    struct volume volume;     /* around the swept triangle */
    struct collider collider; /* with only the holes near it */
};

static bool stops_line(void *context, const struct facet *facet) {
    const struct pull_segment *line = context;
    const struct pull *pull = line->pull;
    return facet->door ? pull->avoids(pull->context, facet->door)
                       : collider_is_intact(pull->collider, facet, line->ends[0], line->ends[1]);
}

static bool others_stop(const struct pull *pull, struct point a, struct point b) {
    return pull->others.stop && pull->others.stop(pull->others.context, a, b);
}

static bool pull_is_clear(const struct pull *pull, struct point a, struct point b) {
    return !others_stop(pull, a, b) &&
           !(pull->collider && facet_tree_along(pull->collider->tree, a, b, stops_line,
                                                &(struct pull_segment){pull, {a, b}}));
}

/* Returns how far a segment is clear of the other obstacles, or INT64_MAX if all of it is. */
static int64_t free_of_others_mm(const struct pull *pull, struct point from, struct point to) {
    if (!others_stop(pull, from, to))
        return INT64_MAX;
    int64_t whole_mm = point_distance(from, to);
    int64_t free_mm = 0;
    for (int64_t stopped_mm = whole_mm; stopped_mm - free_mm > 1;) {
        int64_t middle_mm = (free_mm + stopped_mm) / 2;
        *(others_stop(pull, from, point_between(from, to, middle_mm, whole_mm)) ? &stopped_mm
                                                                                : &free_mm) =
            middle_mm;
    }
    return free_mm;
}

struct pull_ray {
    struct pull_segment line;
    int64_t free_mm;
};

static bool record_hit(void *context, const struct facet *facet) {
    struct pull_ray *ray = context;
    const struct point *ends = ray->line.ends;
    if (stops_line(&ray->line, facet))
        ray->free_mm = fixed_min(ray->free_mm,
                                 point_distance(ends[0], facet_crossing(facet, ends[0], ends[1])));
    return false;
}

struct point pull_stop_short(const struct pull *pull, struct point from, struct point to) {
    struct pull_ray ray = {{pull, {from, to}}, free_of_others_mm(pull, from, to)};
    if (pull->collider)
        facet_tree_along(pull->collider->tree, from, to, record_hit, &ray);
    if (ray.free_mm == INT64_MAX)
        return to;
    if (ray.free_mm <= CLEARANCE_MM)
        return from;
    to = point_between(from, to, ray.free_mm - CLEARANCE_MM, point_distance(from, to));
    return pull_is_clear(pull, from, to) ? to : from;
}

/* Adds snags where a hole's rim meets the line along which a wall cuts the swept plane. */
static void add_rim_snags(const struct pull_sweep *sweep, const struct facet *wall,
                          const struct point cut[2], struct demolition hole) {
    struct pull *pull = sweep->pull;
    struct vector way = unit_along(vector_between(cut[0], cut[1]));
    int64_t middle_mm = along(way, cut[0], hole.at);
    int64_t apart_mm = across(way, cut[0], hole.at);
    int64_t radius_mm = fixed_min(hole.radius_mm, INT32_MAX) + CLEARANCE_MM / 2 + 1;
    if (apart_mm >= radius_mm)
        return;
    int64_t half_mm = fixed_sqrt((uint64_t)(radius_mm * radius_mm - apart_mm * apart_mm));
    for (int64_t side = -1; side <= 1; side += 2) {
        int64_t from_mm = middle_mm + side * half_mm;
        struct point at = moved(cut[0], way, from_mm);
        struct vector tangent =
            unit_along(vector_cross(vector_shortened(wall->normal), vector_between(hole.at, at)));
        if (from_mm < 0 || from_mm > along(way, cut[0], cut[1]) ||
            collider_in_hole(&sweep->collider, at))
            continue;
        struct bend snag = {
            moved(at, way, -side * CLEARANCE_MM),
            {moved(at, tangent, -RIM_TANGENT_MM), moved(at, tangent, RIM_TANGENT_MM)}};
        if (facet_is_crossed(&sweep->swept, snag.edge))
            VEC_PUSH(pull->pool, &pull->snags, snag);
    }
}

static void add_wall_rims(const struct pull_sweep *sweep, const struct facet *wall) {
    const struct facet *swept = &sweep->swept;
    struct point cut[2];
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        struct point from = wall->corners[i];
        struct point to = wall->corners[(i + 1) % 3];
        if (facet_is_facing(swept, from) != facet_is_facing(swept, to))
            cut[count++] = facet_crossing(swept, from, to);
    }
    struct demolitions holes = sweep->collider.holes;
    for (size_t i = 0; i < holes.count && count; i++)
        add_rim_snags(sweep, wall, cut, holes.items[i]);
}

static bool add_snags(void *context, const struct facet *facet) {
    const struct pull_sweep *sweep = context;
    struct pull *pull = sweep->pull;
    bool has_holes = facet->is_wall && sweep->collider.holes.count;
    /* A rim's tangent may reach in from outside. */
    if (has_holes)
        add_wall_rims(sweep, facet);
    if (volume_excludes(&sweep->volume, facet))
        return false;
    VEC_PUSH(pull->pool, &pull->nearby, facet);
    if (facet->door && !pull->avoids(pull->context, facet->door))
        return false;
    for (unsigned left = facet->catching_edges; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        struct bend snag = {.edge = {facet->corners[i], facet->corners[(i + 1) % 3]}};
        if (!facet_is_crossed_exactly(&sweep->swept, snag.edge))
            continue;
        snag.at = facet_crossing(&sweep->swept, snag.edge[0], snag.edge[1]);
        if (!has_holes || !collider_in_hole(&sweep->collider, snag.at))
            VEC_PUSH(pull->pool, &pull->snags, snag);
    }
    return false;
}

void pull_snag_on(struct pull *pull, const struct facet *swept, struct point a, struct point b) {
    struct bend snag = {.edge = {a, b}};
    if (!facet_is_crossed_exactly(swept, snag.edge))
        return;
    snag.at = facet_crossing(swept, a, b);
    VEC_PUSH(pull->pool, &pull->snags, snag);
}

static int compare_snags(const void *first, const void *second) {
    const struct bend *a = first;
    const struct bend *b = second;
    int order = point_order(a->edge[0], b->edge[0]);
    return order ? order : point_order(a->edge[1], b->edge[1]);
}

static void find_snags(struct pull_sweep *sweep) {
    struct pull *pull = sweep->pull;
    pull->snags.count = pull->nearby.count = 0;
    if (pull->others.add_snags) {
        pull->others.add_snags(pull->others.context, &sweep->swept);
        /* The order of solids depends on the world's history, and that of snags breaks ties. */
        sort_items(pull->snags.items, pull->snags.count, sizeof(struct bend), compare_snags);
    }
    if (pull->collider) {
        sweep->collider = collider_near(pull->collider, box_around(sweep->swept.corners, 3),
                                        2 * RIM_TANGENT_MM, pull->pool, &pull->holes);
        sweep->volume = volume_around(pull->collider->tree, &sweep->swept, SWEPT_MARGIN_MM);
        facet_tree_near(pull->collider->tree, &sweep->volume, add_snags, sweep);
    }
}

/* Returns the in-plane normal of a chord of the swept triangle, towards the released corner. */
static struct vector outwards(const struct facet *swept, struct point from, struct point to) {
    return unit_along(vector_cross(vector_shortened(swept->normal), vector_between(to, from)));
}

/* Returns the snag furthest beyond a chord, or NULL if none is beyond it by more than rounding. */
static const struct bend *farthest_snag(const struct pull *pull, struct point from,
                                        struct vector out) {
    const struct bend *farthest = NULL;
    int64_t most = UNIT;
    for (size_t i = 0; i < pull->snags.count; i++) {
        int64_t beyond = vector_dot(out, vector_between(from, pull->snags.items[i].at));
        if (beyond > most) {
            most = beyond;
            farthest = &pull->snags.items[i];
        }
    }
    return farthest;
}

/* Returns the snag on the chord that is nearest to its `fixed` end, which cannot be lifted
 * clear. */
static const struct bend *grazed_snag(const struct pull *pull, struct point fixed,
                                      struct point other, struct vector out) {
    const struct bend *nearest = NULL;
    uint64_t chord_squared = point_distance_squared(fixed, other);
    uint64_t least = chord_squared;
    for (size_t i = 0; i < pull->snags.count; i++) {
        struct point at = pull->snags.items[i].at;
        if (vector_dot(out, vector_between(fixed, at)) > -UNIT &&
            point_distance_squared(fixed, at) < least &&
            point_distance_squared(other, at) < chord_squared) {
            least = point_distance_squared(fixed, at);
            nearest = &pull->snags.items[i];
        }
    }
    return nearest;
}

static void drop_snags_near(struct pull *pull, struct point at) {
    size_t kept = 0;
    for (size_t i = 0; i < pull->snags.count; i++)
        if (point_distance_squared(at, pull->snags.items[i].at) >
            (uint64_t)CLEARANCE_MM * CLEARANCE_MM)
            pull->snags.items[kept++] = pull->snags.items[i];
    pull->snags.count = kept;
}

/* Moves each bend of the hull, from `first` on, outwards from both segments that meet there. */
static void lift_hull(bend_list *way, size_t first, const struct facet *swept) {
    if (first == way->count)
        return;
    struct vector in = outwards(swept, swept->corners[0], way->items[first].at);
    for (size_t i = first; i < way->count; i++) {
        struct point at = way->items[i].at;
        struct vector on =
            outwards(swept, at, i + 1 < way->count ? way->items[i + 1].at : swept->corners[2]);
        struct vector back = unit_along(vector_between(at, swept->corners[1]));
        struct vector out = {in.x + on.x + back.x, in.y + on.y + back.y, in.z + on.z + back.z};
        way->items[i].at = moved(at, out, CLEARANCE_MM);
        in = on;
    }
}

/* Appends the convex hull of the snags to `spare`, by splitting chords until no snag is beyond
 * any. */
static void add_hull(struct pull *pull, const struct facet *swept) {
    bend_list *way = &pull->spare;
    size_t first = way->count;
    for (size_t i = first; i <= way->count && pull->snags.count;) {
        struct point from = way->items[i - 1].at;
        struct point to = i < way->count ? way->items[i].at : swept->corners[2];
        struct vector out = outwards(swept, from, to);
        const struct bend *snag = farthest_snag(pull, from, out);
        bool is_done = !snag;
        if (is_done && i == first)
            snag = grazed_snag(pull, from, to, out);
        else if (is_done && i == way->count)
            snag = grazed_snag(pull, to, from, out);
        if (!snag) {
            i++;
            continue;
        }
        VEC_PUSH(pull->pool, way, *snag);
        for (size_t later = way->count - 1; later > i; later--)
            way->items[later] = way->items[later - 1];
        way->items[i] = *snag;
        drop_snags_near(pull, snag->at);
        i += is_done ? 2 : 0;
    }
    lift_hull(way, first, swept);
}

bool pull_is_clear_on(const struct pull *pull, size_t first, struct point end) {
    const bend_list *way = &pull->spare;
    for (size_t i = first; i <= way->count; i++)
        if (!pull_is_clear(pull, way->items[i - 1].at, i < way->count ? way->items[i].at : end))
            return false;
    return true;
}

/* Like pull_is_clear_on, but inside the volume it needs to test only the facets in `nearby`. */
static bool is_hull_clear(const struct pull *pull, const struct volume *volume, size_t first,
                          struct point end) {
    const bend_list *way = &pull->spare;
    if (pull->others.stop)
        return pull_is_clear_on(pull, first, end);
    for (size_t i = first; i < way->count; i++)
        if (!volume_holds(volume, way->items[i].at))
            return pull_is_clear_on(pull, first, end);
    for (size_t i = first; i <= way->count; i++) {
        struct pull_segment line = {
            pull, {way->items[i - 1].at, i < way->count ? way->items[i].at : end}};
        for (size_t near = 0; near < pull->nearby.count; near++) {
            const struct facet *facet = pull->nearby.items[near];
            if (facet_is_crossed(facet, line.ends) && stops_line(&line, facet))
                return false;
        }
    }
    return true;
}

/* Moves a bend as far inwards as stays clear. The fallback when the hull is blocked, as when a
 * segment already passes through something thin. */
static struct point eased(const struct pull *pull, const struct point corners[3]) {
    int64_t before = point_distance(corners[0], corners[1]);
    struct point aim = point_between(corners[0], corners[2], before,
                                     before + point_distance(corners[1], corners[2]));
    struct point at = corners[1];
    for (int i = 0; i < HALVINGS; i++) {
        struct point middle = point_between(at, aim, 1, 2);
        bool is_clear =
            pull_is_clear(pull, corners[0], middle) && pull_is_clear(pull, middle, corners[2]);
        *(is_clear ? &at : &aim) = middle;
    }
    return at;
}

bool pull_release(struct pull *pull, struct bend bend, struct point next) {
    size_t first = pull->spare.count;
    struct point last = pull->spare.items[first - 1].at;
    struct pull_sweep sweep = {.pull = pull,
                               .swept = {.normal = triangle_normal(last, bend.at, next),
                                         .corners = {last, bend.at, next}}};
    const struct facet *swept = &sweep.swept;
    if (vector_is_zero(swept->normal))
        return true;
    if (facet_is_crossed_exactly(swept, bend.edge)) {
        VEC_PUSH(pull->pool, &pull->spare, bend);
        return false;
    }
    find_snags(&sweep);
    add_hull(pull, swept);
    if (is_hull_clear(pull, &sweep.volume, first, next))
        return true;
    pull->spare.count = first;
    if (pull_is_clear(pull, last, next))
        return true;
    struct point at = eased(pull, swept->corners);
    VEC_PUSH(pull->pool, &pull->spare, (struct bend){.at = at});
    return !point_equal(at, bend.at);
}

static bool release_all(struct pull *pull) {
    bend_list way = pull->way;
    bool has_changed = false;
    pull->spare.count = 0;
    VEC_PUSH(pull->pool, &pull->spare, way.items[0]);
    for (size_t i = 1; i + 1 < way.count; i++)
        has_changed |= pull_release(pull, way.items[i], way.items[i + 1].at);
    VEC_PUSH(pull->pool, &pull->spare, way.items[way.count - 1]);
    pull->way = pull->spare;
    pull->spare = way;
    return has_changed;
}

/* Removes each bend whose neighbours see each other, whatever is between them and the bend. */
static void cut_corners(struct pull *pull) {
    struct bend *bends = pull->way.items;
    size_t kept = 1;
    for (size_t i = 1; i < pull->way.count; i++)
        if (i + 1 == pull->way.count || !pull_is_clear(pull, bends[kept - 1].at, bends[i + 1].at))
            bends[kept++] = bends[i];
    pull->way.count = kept;
}

int64_t bends_length_mm(const bend_list *way) {
    int64_t length_mm = 0;
    for (size_t i = 1; i < way->count; i++)
        length_mm += point_distance(way->items[i - 1].at, way->items[i].at);
    return length_mm;
}

void pull_taut(struct pull *pull) {
    cut_corners(pull);
    pull_slide_all(pull);
    for (size_t i = 0; i < pull->way.count; i++)
        pull->way.items[i] = (struct bend){.at = pull->way.items[i].at};
    bool has_changed = release_all(pull);
    for (int round = 0; round < MOST_ROUNDS && has_changed; round++) {
        has_changed = pull_slide_all(pull);
        has_changed |= release_all(pull);
    }
}
