/* Stretches a string between discs. Each corner near the guide is a "post": a disc that the string
 * passes on a known side. The posts that it wraps are "pivots". These are at first the guide's own
 * bends. The post that a leg cuts most deeply is added, and a pivot that pulls the wrong way is
 * dropped, until there are none of either. */
#include "nav/flat/rounding.h"

#include "nav/flat/unit.h"

enum {
    /* Rounding errors could otherwise add and drop one post for ever. */
    MOST_USES = 4,
    LEAST_CUT = UNIT / 4, /* a quarter of a millimetre */
    LEAST_TURN = 16,      /* a sine, times UNIT */
};

struct post {
    struct point2 at;
    int16_t side; /* 1 if it is left of the path, or -1; 0 for the path's ends */
    int16_t uses;
    uint32_t leg_first, leg_end; /* the range of the posts of its leg of the guide */
};

struct pivot {
    struct point2 at;
    int32_t side;
    /* Only posts before `until` can cut the leg that arrives, and those from `after` the next. */
    uint32_t until, after;
    struct unit arrival; /* the direction of the leg that arrives */
};

/* A leg of the guide, while its posts are collected. */
struct guide_leg {
    struct rounding *rounding;
    struct point2 a, b;
    int64_t least, greatest; /* the range of point2_dot(a, b, post) */
};

static int sign_of(int64_t value) {
    return (value > 0) - (value < 0);
}

static bool add_post(void *context, struct wall_corner corner) {
    const struct guide_leg *leg = context;
    int64_t along = point2_dot(leg->a, leg->b, corner.at);
    int64_t side = point2_side(leg->a, leg->b, corner.at);
    if (!side)
        side = point2_side(leg->a, leg->b, point2_moved(corner.at, corner.inwards));
    if (side && along >= leg->least && along <= leg->greatest)
        VEC_PUSH(leg->rounding->pool, &leg->rounding->posts,
                 (struct post){.at = corner.at, .side = (int16_t)sign_of(side)});
    return false;
}

/* Makes a pivot of the post that the guide bends round, which is the nearest on the inside. */
static void add_bend(struct rounding *rounding, uint32_t first, struct point2 bend, int side) {
    const struct post *nearest = NULL;
    uint32_t end = (uint32_t)rounding->posts.count;
    for (uint32_t i = first; i < end; i++) {
        const struct post *post = &rounding->posts.items[i];
        if (post->side == side && (!nearest || point2_dot(bend, post->at, post->at) <
                                                   point2_dot(bend, nearest->at, nearest->at)))
            nearest = post;
    }
    if (!nearest)
        return;
    struct pivot *last = &rounding->ahead.items[rounding->ahead.count - 1];
    if (point2_equal(last->at, nearest->at))
        last->after = end;
    else
        VEC_PUSH(rounding->pool, &rounding->ahead,
                 (struct pivot){nearest->at, side, end, end, {0}});
}

/* A leg moves by the radius at most, so it can meet only the corners within two radii. */
static void collect_posts(struct rounding *rounding, struct points guide, int32_t radius_mm) {
    int32_t slack_mm = 2 * radius_mm > rounding->walls->cell_mm ? rounding->walls->cell_mm : 0;
    rounding->posts.count = rounding->ahead.count = 0;
    VEC_PUSH(rounding->pool, &rounding->ahead, (struct pivot){.at = point2_of(guide.items[0])});
    for (size_t i = 1; i < guide.count; i++) {
        struct point2 a = point2_of(guide.items[i - 1]);
        struct point2 b = point2_of(guide.items[i]);
        bool is_last = i + 1 == guide.count;
        int64_t beyond = slack_mm ? slack_mm * point2_distance(a, b) : 0;
        struct guide_leg leg = {rounding, a, b, i == 1 ? INT64_MIN : -beyond,
                                is_last ? INT64_MAX : point2_dot(a, b, b) + beyond};
        uint32_t first = (uint32_t)rounding->posts.count;
        corners_along(rounding->walls, a, b, 2 * radius_mm + slack_mm, add_post, &leg);
        uint32_t end = (uint32_t)rounding->posts.count;
        for (uint32_t k = first; k < end; k++) {
            rounding->posts.items[k].leg_first = first;
            rounding->posts.items[k].leg_end = end;
        }
        if (is_last)
            VEC_PUSH(rounding->pool, &rounding->ahead, (struct pivot){.at = b, .until = end});
        else
            add_bend(rounding, first, b, sign_of(point2_side(a, b, point2_of(guide.items[i + 1]))));
    }
}

/* Returns the direction of the line that touches both discs, each on its own side. */
static struct unit tangent_between(const struct pivot *a, const struct pivot *b,
                                   int64_t radius_mm) {
    int64_t x = (int64_t)b->at.x - a->at.x;
    int64_t z = (int64_t)b->at.z - a->at.z;
    int64_t shift = (b->side - a->side) * radius_mm;
    if (!shift || (!x && !z))
        return unit_towards(x, z);
    uint64_t largest = (uint64_t)(fixed_abs(x) | fixed_abs(z) | fixed_abs(shift));
    int64_t scale = INT64_C(1) << fixed_max(__builtin_clzll(largest) - 34, 0);
    x *= scale;
    z *= scale;
    shift *= scale;
    int64_t squared = x * x + z * z;
    int64_t length = fixed_sqrt((uint64_t)fixed_max(squared - shift * shift, 0));
    if (!length)
        return unit_towards(sign_of(shift) * z, -sign_of(shift) * x);
    return (struct unit){(int32_t)((length * x + shift * z) / (squared / UNIT)),
                         (int32_t)((length * z - shift * x) / (squared / UNIT))};
}

static struct post *deepest_cut(const struct rounding *rounding, const struct pivot *a,
                                const struct pivot *b, int64_t radius_mm) {
    struct unit right = unit_right(b->arrival);
    int64_t length = unit_ahead(b->arrival, a->at, b->at);
    int64_t most = LEAST_CUT;
    struct post *deepest = NULL;
    for (uint32_t i = a->after; i < b->until; i++) {
        struct post *post = &rounding->posts.items[i];
        int64_t leftwards = a->side * radius_mm * UNIT - unit_ahead(right, a->at, post->at);
        int64_t cut = radius_mm * UNIT - post->side * leftwards;
        if (cut <= most || post->uses == MOST_USES)
            continue;
        int64_t along = unit_ahead(b->arrival, a->at, post->at);
        if (along > 0 && along < length) {
            most = cut;
            deepest = post;
        }
    }
    return deepest;
}

static void reverse_ahead(struct rounding *rounding) {
    struct pivot *pivots = rounding->ahead.items;
    for (size_t i = 0, k = rounding->ahead.count - 1; i < k; i++, k--) {
        struct pivot pivot = pivots[i];
        pivots[i] = pivots[k];
        pivots[k] = pivot;
    }
}

/* Moves the pivots from `ahead` to `passed`, adding and dropping some. */
static void stretch(struct rounding *rounding, int32_t radius_mm) {
    reverse_ahead(rounding);
    rounding->passed.count = 0;
    VEC_PUSH(rounding->pool, &rounding->passed, rounding->ahead.items[--rounding->ahead.count]);
    while (rounding->ahead.count) {
        const struct pivot *a = &rounding->passed.items[rounding->passed.count - 1];
        struct pivot *b = &rounding->ahead.items[rounding->ahead.count - 1];
        b->arrival = tangent_between(a, b, radius_mm);
        struct post *post = deepest_cut(rounding, a, b, radius_mm);
        if (post) {
            post->uses++;
            VEC_PUSH(rounding->pool, &rounding->ahead,
                     (struct pivot){post->at, post->side, post->leg_end, post->leg_first, {0}});
        } else if (a->side && a->side * unit_sine(a->arrival, b->arrival) <= LEAST_TURN) {
            rounding->passed.count--;
        } else {
            VEC_PUSH(rounding->pool, &rounding->passed, *b);
            rounding->ahead.count--;
        }
    }
}

static void draw_arc(struct pool *pool, struct point2 centre, int32_t radius_mm, struct unit a,
                     struct unit b, struct trail *trail) {
    if (unit_cosine(a, b) >= UNIT_LEAST_COSINE) {
        VEC_PUSH(pool, trail, unit_mitre(centre, radius_mm, a, b));
        return;
    }
    struct unit middle = unit_halfway(a, b);
    VEC_PUSH(pool, trail, unit_mitre(centre, radius_mm, a, middle));
    VEC_PUSH(pool, trail, unit_mitre(centre, radius_mm, middle, b));
}

void rounding_apply(struct rounding *rounding, struct points guide, int32_t radius_mm,
                    struct trail *trail) {
    collect_posts(rounding, guide, radius_mm);
    stretch(rounding, radius_mm);
    const struct pivot *pivots = rounding->passed.items;
    for (size_t i = 0; i < rounding->passed.count; i++) {
        if (pivots[i].side)
            draw_arc(rounding->pool, pivots[i].at, pivots[i].side * radius_mm,
                     unit_right(pivots[i].arrival), unit_right(pivots[i + 1].arrival), trail);
        else
            VEC_PUSH(rounding->pool, trail, pivots[i].at);
    }
}

struct point2 rounding_room_in_cell(const struct obstacles *walls, struct grid_point at,
                                    int32_t radius_mm) {
    const int32_t size = walls->cell_mm;
    const struct cell cell = at.cell;
    /* Only the walls at the cell's nearest corner can be too near. */
    int32_t across = 2 * (at.at.x - cell.column * size) < size ? -1 : 1;
    int32_t down = 2 * (at.at.z - cell.row * size) < size ? -1 : 1;
    struct point2 corner = {(cell.column + (across > 0)) * size, (cell.row + (down > 0)) * size};
    int64_t x = fixed_abs(at.at.x - corner.x);
    int64_t z = fixed_abs(at.at.z - corner.z);
    if (obstacles_at(walls, cell.column + across, cell.row))
        x = fixed_max(x, radius_mm);
    if (obstacles_at(walls, cell.column, cell.row + down))
        z = fixed_max(z, radius_mm);
    if (x * x + z * z < (int64_t)radius_mm * radius_mm &&
        obstacles_at(walls, cell.column + across, cell.row + down)) {
        struct unit away = x || z ? unit_towards(x, z) : unit_towards(1, 1);
        x = fixed_div_ceil((int64_t)away.x * radius_mm, UNIT);
        z = fixed_div_ceil((int64_t)away.z * radius_mm, UNIT);
    }
    return (struct point2){corner.x - across * (int32_t)x, corner.z - down * (int32_t)z};
}
