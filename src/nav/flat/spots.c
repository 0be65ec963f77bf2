/* Cuts each straight piece of a rim by the blocks that are near to it. */
#include "nav/flat/spots.h"

#include "base/sort.h"

enum {
    FINE = 256, /* lengths beside a piece of rim are in these parts of a millimetre */
    ARC_PIECES = 4,
};

/* The part of a piece of rim that is too near to one block, as fine distances from its start. */
struct cover {
    int64_t from, to;
};

struct rim_piece {
    struct point2 a;
    struct unit forwards, right;
    int64_t length;
};

/* A point in the axes of a piece of rim. */
struct place {
    int64_t along, aside;
};

static struct place place_of(const struct rim_piece *piece, struct point2 at) {
    return (struct place){unit_ahead(piece->forwards, piece->a, at) / (UNIT / FINE),
                          unit_ahead(piece->right, piece->a, at) / (UNIT / FINE)};
}

static void widen(struct cover *cover, int64_t along) {
    *cover = (struct cover){fixed_min(cover->from, along), fixed_max(cover->to, along)};
}

/* The ground too near to a block is convex. Its outline is four arcs and four shifted edges. */
static struct cover cover_of(const struct rim_piece *piece, const struct block *block,
                             int64_t radius_mm) {
    const int64_t radius = radius_mm * FINE;
    struct cover cover = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < BLOCK_CORNERS; i++) {
        struct place a = place_of(piece, block->corners[i]);
        struct place b = place_of(piece, block_corner_after(block, i));
        if (fixed_abs(a.aside) < radius) {
            int64_t half = fixed_sqrt((uint64_t)(radius * radius - a.aside * a.aside));
            widen(&cover, a.along - half);
            widen(&cover, a.along + half);
        }
        if (fixed_min(a.aside, b.aside) >= radius || fixed_max(a.aside, b.aside) <= -radius)
            continue;
        struct unit normal = block_normal(block, i);
        int64_t shift = unit_cosine(normal, piece->right) * radius / UNIT;
        if ((a.aside + shift < 0) != (b.aside + shift < 0))
            widen(&cover, a.along + unit_cosine(normal, piece->forwards) * radius / UNIT +
                              fixed_scale(b.along - a.along, fixed_abs(a.aside + shift),
                                          fixed_abs(b.aside - a.aside)));
    }
    return cover;
}

static void offer_stretch(struct spots *spots, const struct ring *ring,
                          const struct rim_piece *piece, struct cover stretch) {
    if (stretch.from > stretch.to)
        return;
    int64_t along = fixed_clamp(place_of(piece, ring->centre).along, stretch.from, stretch.to);
    struct point2 at = {
        piece->a.x + (int32_t)fixed_scale(along, piece->forwards.x, (int64_t)UNIT * FINE),
        piece->a.z + (int32_t)fixed_scale(along, piece->forwards.z, (int64_t)UNIT * FINE)};
    int64_t squared = point2_dot(ring->centre, at, at);
    int64_t distance_mm = fixed_sqrt((uint64_t)squared);
    if (distance_mm > ring->inner_mm && distance_mm <= ring->outer_mm &&
        rectangle_meets(ring->bounds, rectangle_around(&at, 1)) && scene_has_room(spots->scene, at))
        VEC_PUSH(spots->pool, &spots->found, (struct spot){squared, at});
}

static struct rectangle common(struct rectangle a, struct rectangle b) {
    return (struct rectangle){extent_common(a.x, b.x), extent_common(a.z, b.z)};
}

static struct rectangle area_of(const struct ring *ring) {
    const int64_t reach_mm = ring->outer_mm + 1;
    const struct point2 low =
        point2_of(point_make(ring->centre.x - reach_mm, 0, ring->centre.z - reach_mm));
    const struct point2 high =
        point2_of(point_make(ring->centre.x + reach_mm, 0, ring->centre.z + reach_mm));
    return common(ring->bounds, (struct rectangle){{low.x, high.x}, {low.z, high.z}});
}

static bool is_empty(struct rectangle area) {
    return area.x.least > area.x.greatest || area.z.least > area.z.greatest;
}

static bool covers_all(struct cover cover, int64_t length) {
    return cover.from < 0 && cover.to > length;
}

/* Lists the covers in order, or returns false if one covers the whole piece. That is the rule for
 * a large body by a rough wall, and the block that did it last time is likely to do it again. */
static bool list_covers(struct spots *spots, const struct rim_piece *piece, struct rectangle area) {
    const int32_t radius_mm = spots->scene->radius_mm;
    if (spots->has_coverer &&
        covers_all(cover_of(piece, &spots->coverer, radius_mm), piece->length))
        return false;
    scene_gather(spots->scene, spots->pool, rectangle_grown(area, radius_mm), SIZE_MAX,
                 &spots->near);
    spots->covers.count = 0;
    int64_t longest = 0;
    for (size_t i = 0; i < spots->near.count; i++) {
        struct cover cover = cover_of(piece, &spots->near.items[i], radius_mm);
        if (covers_all(cover, piece->length) &&
            fixed_min(-cover.from, cover.to - piece->length) > longest) {
            longest = fixed_min(-cover.from, cover.to - piece->length);
            spots->coverer = spots->near.items[i];
            spots->has_coverer = true;
        } else if (cover.from < cover.to && cover.to > 0 && cover.from < piece->length) {
            VEC_PUSH(spots->pool, &spots->covers, cover);
        }
    }
    if (!longest && spots->covers.count > 1)
        sort_items(spots->covers.items, spots->covers.count, sizeof(struct cover), sort_by_number);
    return !longest;
}

static void cut_piece(struct spots *spots, const struct ring *ring, struct point2 a,
                      struct point2 b) {
    struct rectangle area = common(area_of(ring), rectangle_around((struct point2[]){a, b}, 2));
    if (is_empty(area) || point2_equal(a, b) ||
        fixed_max(point2_distance(ring->centre, a), point2_distance(ring->centre, b)) <
            ring->inner_mm)
        return;
    struct rim_piece piece = {a, unit_from_to(a, b), {0}, 0};
    piece.right = unit_right(piece.forwards);
    piece.length = place_of(&piece, b).along;
    if (!list_covers(spots, &piece, area))
        return;
    int64_t from = 0;
    for (size_t i = 0; i < spots->covers.count; i++) {
        offer_stretch(spots, ring, &piece, (struct cover){from, spots->covers.items[i].from});
        from = fixed_max(from, spots->covers.items[i].to);
    }
    offer_stretch(spots, ring, &piece, (struct cover){from, piece.length});
}

/* What is rounded is put a millimetre farther out, so that its own block does not cover it. */
static void cut_rim(struct spots *spots, const struct ring *ring, const struct block *block) {
    const int32_t radius_mm = spots->scene->radius_mm;
    struct unit normals[ARC_PIECES + 1] = {[ARC_PIECES] = block_normal(block, BLOCK_CORNERS - 1)};
    for (size_t i = 0; i < BLOCK_CORNERS; i++) {
        const struct point2 corner = block->corners[i];
        const struct unit normal = block_normal(block, i);
        int32_t out_mm = radius_mm + (normal.x && normal.z);
        cut_piece(spots, ring, unit_step(corner, normal, out_mm),
                  unit_step(block_corner_after(block, i), normal, out_mm));
        normals[0] = normals[ARC_PIECES];
        normals[ARC_PIECES] = normal;
        if (!scene_is_corner(spots->scene, block, i))
            continue;
        normals[2] = unit_halfway(normals[0], normals[4]);
        normals[1] = unit_halfway(normals[0], normals[2]);
        normals[3] = unit_halfway(normals[2], normals[4]);
        struct point2 at = unit_step(corner, normals[0], radius_mm + 1);
        for (size_t k = 0; k <= ARC_PIECES; k++) {
            struct point2 next = k < ARC_PIECES
                                     ? unit_mitre(corner, radius_mm + 1, normals[k], normals[k + 1])
                                     : unit_step(corner, normal, radius_mm + 1);
            cut_piece(spots, ring, at, next);
            at = next;
        }
    }
}

static int compare_spots(const void *a, const void *b) {
    const struct spot *first = a;
    const struct spot *second = b;
    int order = compare_numbers(first->squared, second->squared);
    return order ? order : point_order(point2_at(first->at, 0), point2_at(second->at, 0));
}

void spots_find(struct spots *spots, const struct ring *ring) {
    spots->found.count = 0;
    spots->has_coverer = false;
    if (is_empty(area_of(ring)))
        return;
    scene_gather(spots->scene, spots->pool,
                 rectangle_grown(area_of(ring), spots->scene->radius_mm * 9 / 8 + 2), SIZE_MAX,
                 &spots->blocks);
    for (size_t i = 0; i < spots->blocks.count; i++)
        cut_rim(spots, ring, &spots->blocks.items[i]);
    if (spots->found.count > 1)
        sort_items(spots->found.items, spots->found.count, sizeof(struct spot), compare_spots);
}
