/* Tests points and segments against screens. */
#include "world/screen.h"

enum { CORNERS = 4, FACES = 6, STEP_OUT_MM = 2 * SCREEN_SKIN_MM, STEP_OUT_WAYS = 16 };

/* Keeps the part where a linear function, given at the segment's ends, is not negative. */
static void keep_inside(struct screen_span *span, int64_t at_a, int64_t at_b) {
    if (at_a < 0)
        span->from = fixed_max(span->from, fixed_scale(SCREEN_WHOLE, -at_a, at_b - at_a));
    if (at_b < 0)
        span->to =
            fixed_min(span->to, SCREEN_WHOLE - fixed_scale(SCREEN_WHOLE, -at_b, at_a - at_b));
}

/* Returns how far a point is inside one side of a screen, times that side's length. */
static int64_t depth_in(const struct solid *solid, size_t side, struct point at) {
    return point2_side(solid->corners[side], solid->corners[(side + 1) % CORNERS], point2_of(at)) +
           (int64_t)SCREEN_SKIN_MM * (side % 2 ? solid->size.z : solid->size.x);
}

bool screen_clip(const struct solid *solid, struct point a, struct point b,
                 struct screen_span *inside) {
    struct extent y = extent_grown(solid->y, SCREEN_SKIN_MM);
    int64_t depths[FACES][2] = {{(int64_t)y.greatest - a.y, (int64_t)y.greatest - b.y},
                                {(int64_t)a.y - y.least, (int64_t)b.y - y.least}};
    /* Most segments are wholly outside one face, which takes no division to see. */
    for (size_t face = 0; face < FACES; face++) {
        if (face >= 2) {
            depths[face][0] = depth_in(solid, face - 2, a);
            depths[face][1] = depth_in(solid, face - 2, b);
        }
        if (depths[face][0] < 0 && depths[face][1] < 0)
            return false;
    }
    *inside = (struct screen_span){0, SCREEN_WHOLE};
    for (size_t face = 0; face < FACES && inside->from <= inside->to; face++)
        keep_inside(inside, depths[face][0], depths[face][1]);
    return inside->from <= inside->to;
}

static bool holds(const struct solid *solid, struct point at) {
    return screen_clip(solid, at, at, &(struct screen_span){0});
}

struct point screen_corner(const struct solid *solid, unsigned which, int32_t margin_mm) {
    struct point size = solid->size;
    struct point local = {which & 1 ? size.x - size.x / 2 + margin_mm : -(size.x / 2) - margin_mm,
                          which & 2 ? size.y + margin_mm : -margin_mm,
                          which & 4 ? size.z - size.z / 2 + margin_mm : -(size.z / 2) - margin_mm};
    return point_offset(solid->at, solid->facing, local);
}

/* The searches look this far, since the skin of a turned box reaches further at its corners. */
enum { SEARCH_MARGIN_MM = 2 * SCREEN_SKIN_MM };

struct step_out {
    struct point from, to;
};

static bool is_in_skin(void *context, const struct solid *solid) {
    const struct step_out *step = context;
    return holds(solid, step->to) &&
           !(holds(solid, step->from) && solid_distance_mm(solid, point2_of(step->from)) < 0);
}

static bool ends_in_skin(const struct world *world, struct point from, struct point to) {
    return world_solids_along(world, point2_of(to), point2_of(to), SEARCH_MARGIN_MM, BLOCKS_SOUND,
                              is_in_skin, &(struct step_out){from, to});
}

/* A point deep in a seam has no way out, and stays inside the screens on both sides. */
static struct point step_out(const struct world *world, struct point at) {
    if (!ends_in_skin(world, at, at))
        return at;
    for (int64_t facing = 0; facing < FULL_TURN; facing += FULL_TURN / STEP_OUT_WAYS) {
        struct point out = point_offset(at, facing, (struct point){0, 0, STEP_OUT_MM});
        if (!ends_in_skin(world, at, out) && rays_clear(world, at, out, RAY_WALLS))
            return out;
    }
    return at;
}

struct screens screens_between(const struct world *world, struct point source, struct point ear) {
    return (struct screens){world, {step_out(world, source), step_out(world, ear)}, true};
}

bool screens_include(const struct screens *screens, const struct solid *solid) {
    return !screens->has_ends ||
           !(holds(solid, screens->ends[0]) || holds(solid, screens->ends[1]));
}

struct screen_cast {
    const struct screens *screens;
    struct point a, b;
    const struct solid *hit;
    int64_t nearest;
};

static bool keep_nearest(void *context, const struct solid *solid) {
    struct screen_cast *cast = context;
    struct screen_span inside;
    if (screen_clip(solid, cast->a, cast->b, &inside) && screens_include(cast->screens, solid)) {
        cast->hit = solid;
        cast->nearest = fixed_min(cast->nearest, inside.from);
    }
    return false;
}

static bool keep_any(void *context, const struct solid *solid) {
    keep_nearest(context, solid);
    return ((const struct screen_cast *)context)->hit;
}

static struct screen_cast cast_ray(const struct screens *screens, struct point a, struct point b,
                                   solid_visitor *visit) {
    struct screen_cast cast = {screens, a, b, NULL, SCREEN_WHOLE};
    world_solids_along(screens->world, point2_of(a), point2_of(b), SEARCH_MARGIN_MM, BLOCKS_SOUND,
                       visit, &cast);
    return cast;
}

const struct solid *screens_stop(const struct screens *screens, struct point a, struct point b) {
    return cast_ray(screens, a, b, keep_any).hit;
}

bool screens_first_hit(const struct screens *screens, struct point a, struct point b,
                       int64_t *distance_mm) {
    struct screen_cast cast = cast_ray(screens, a, b, keep_nearest);
    if (cast.hit)
        *distance_mm = fixed_scale(point_distance(a, b), cast.nearest, SCREEN_WHOLE);
    return cast.hit;
}
