/* The model tests every outline for each segment, and joins every pair of stops. */
#include "nav/plot.h"

#include "support/test.h"

#include <math.h>
#include <stdlib.h>

struct place {
    double x, z;
};

struct outline {
    struct place corners[4];
    struct place low, high;
};

struct stop {
    struct place at;
    double length;
    bool done;
};

static struct place place_of(struct point at) {
    return (struct place){at.x, at.z};
}

static void add_outline(struct plot *plot, const struct place corners[4]) {
    struct outline outline = {.low = corners[0], .high = corners[0]};
    for (size_t i = 0; i < 4; i++) {
        struct place at = outline.corners[i] = corners[i];
        outline.low = (struct place){fmin(outline.low.x, at.x), fmin(outline.low.z, at.z)};
        outline.high = (struct place){fmax(outline.high.x, at.x), fmax(outline.high.z, at.z)};
    }
    plot->outlines[plot->outline_count++] = outline;
}

static bool is_wall_by_floor(const struct drawn *drawn, int column, int row) {
    bool by_floor = false;
    for (int i = 0; i < 9; i++)
        by_floor |= !drawn_blocked(drawn, STOPS_WALKERS, column + i % 3 - 1, row + i / 3 - 1);
    return by_floor && drawn_blocked(drawn, STOPS_WALKERS, column, row);
}

static void trace_outlines(struct plot *plot) {
    const struct drawn *drawn = &plot->drawn;
    const double size = drawn->cell_mm;
    plot->outline_count = 0;
    for (size_t i = 0; i < plot->solid_count; i++) {
        struct place corners[4];
        for (size_t k = 0; k < 4; k++)
            corners[k] = place_of(point2_at(plot->solids[i]->corners[k], 0));
        add_outline(plot, corners);
    }
    for (int row = -1; drawn->columns && row <= drawn->rows; row++) {
        for (int column = -1; column <= drawn->columns; column++) {
            double x = column * size;
            double z = row * size;
            if (is_wall_by_floor(drawn, column, row))
                add_outline(plot, (struct place[]){
                                      {x, z}, {x + size, z}, {x + size, z + size}, {x, z + size}});
        }
    }
}

struct plot plot_make(struct drawn drawn) {
    struct plot plot = {.drawn = drawn};
    struct error error;
    if (!drawn.world) {
        REQUIRE_OK(level_open_ground(&plot.drawn.level, &error), error);
        REQUIRE_OK(world_create(plot.drawn.level, &plot.drawn.world, &error), error);
    }
    REQUIRE_OK(nav_create(plot.drawn.world, &plot.nav, &error), error);
    plot.outlines =
        calloc((size_t)(drawn.columns + 2) * (size_t)(drawn.rows + 2) + PLOT_MOST_SOLIDS,
               sizeof *plot.outlines);
    REQUIRE(plot.outlines, "out of memory");
    trace_outlines(&plot);
    return plot;
}

void plot_release(struct plot *plot) {
    free(plot->outlines);
    nav_destroy(plot->nav);
    drawn_release(&plot->drawn);
}

void plot_add(struct plot *plot, struct point at, int32_t width_mm, int32_t depth_mm, int facing) {
    struct solid solid = {.at = at,
                          .size = {width_mm, 1000, depth_mm},
                          .facing = facing * INT64_C(1000),
                          .blocks = BLOCKS_WALKERS};
    struct error error;
    REQUIRE(plot->solid_count < PLOT_MOST_SOLIDS, "too many solids");
    REQUIRE_OK(
        world_add_solid(plot->drawn.world, &solid, &plot->solids[plot->solid_count++], &error),
        error);
    trace_outlines(plot);
}

void plot_remove(struct plot *plot, size_t solid) {
    world_remove_solid(plot->drawn.world, plot->solids[solid]);
    plot->solids[solid] = plot->solids[--plot->solid_count];
    trace_outlines(plot);
}

struct nav_path plot_plan(const struct plot *plot, int32_t radius_mm, struct point from,
                          struct point to) {
    struct nav_path path;
    struct error error;
    nav_set_radius(plot->nav, radius_mm);
    REQUIRE_OK(nav_plan(plot->nav, from, to, &path, &error), error);
    return path;
}

static double cross(struct place origin, struct place a, struct place b) {
    return (a.x - origin.x) * (b.z - origin.z) - (a.z - origin.z) * (b.x - origin.x);
}

static double apart(struct place a, struct place b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

static double to_segment(struct place at, struct place a, struct place b) {
    double x = b.x - a.x;
    double z = b.z - a.z;
    double part = ((at.x - a.x) * x + (at.z - a.z) * z) / (x * x + z * z + 1e-9);
    part = part < 0 ? 0 : part;
    part = part > 1 ? 1 : part;
    return apart(at, (struct place){a.x + part * x, a.z + part * z});
}

static double to_outline(const struct outline *outline, struct place a, struct place b) {
    double least = INFINITY;
    int inside = 0;
    for (size_t i = 0; i < 4; i++) {
        struct place c = outline->corners[i];
        struct place d = outline->corners[(i + 1) % 4];
        if (cross(a, b, c) * cross(a, b, d) < 0 && cross(c, d, a) * cross(c, d, b) < 0)
            return 0;
        inside += cross(c, d, a) > 0;
        least =
            fmin(fmin(least, to_segment(c, a, b)), fmin(to_segment(a, c, d), to_segment(b, c, d)));
    }
    return inside == 4 ? 0 : least;
}

/* Looks no farther than `most`, and stops once the answer is below `enough`. */
static double clearance(const struct plot *plot, struct place a, struct place b, double most,
                        double enough) {
    struct place low = {fmin(a.x, b.x), fmin(a.z, b.z)};
    struct place high = {fmax(a.x, b.x), fmax(a.z, b.z)};
    for (size_t i = 0; i < plot->outline_count && most >= enough; i++) {
        const struct outline *outline = &plot->outlines[i];
        if (outline->low.x < high.x + most && outline->high.x > low.x - most &&
            outline->low.z < high.z + most && outline->high.z > low.z - most)
            most = fmin(most, to_outline(outline, a, b));
    }
    return most;
}

double plot_clearance(const struct plot *plot, struct point a, struct point b) {
    const struct drawn *drawn = &plot->drawn;
    if (drawn->columns &&
        drawn_blocked(drawn, STOPS_WALKERS, a.x / drawn->cell_mm, a.z / drawn->cell_mm))
        return 0;
    return clearance(plot, place_of(a), place_of(b), INFINITY, 0);
}

static bool is_clear(const struct ways *ways, struct place a, struct place b) {
    return clearance(ways->plot, a, b, ways->radius_mm, ways->radius_mm) >= ways->radius_mm;
}

enum { STOPS_A_CORNER = 6 };

static void add_stops(struct ways *ways, const struct outline *outline) {
    const double step = acos(0) / STOPS_A_CORNER;
    const double reach = ways->radius_mm / cos(step / 2) + 0.5;
    for (size_t i = 0; i < 4; i++) {
        struct place before = outline->corners[(i + 3) % 4];
        struct place corner = outline->corners[i];
        double outwards = atan2(before.x - corner.x, corner.z - before.z);
        for (int k = 0; k < STOPS_A_CORNER; k++) {
            double angle = outwards + (k + 0.5) * step;
            struct place at = {corner.x + reach * cos(angle), corner.z + reach * sin(angle)};
            if (is_clear(ways, at, at))
                ways->stops[ways->count++] = (struct stop){at, INFINITY, false};
        }
    }
}

static struct stop *nearest_open(const struct ways *ways) {
    struct stop *nearest = NULL;
    for (struct stop *stop = ways->stops; stop < ways->stops + ways->count; stop++)
        if (!stop->done && stop->length < (nearest ? nearest->length : INFINITY))
            nearest = stop;
    return nearest;
}

struct ways ways_from(const struct plot *plot, struct point from, double radius_mm) {
    struct ways ways = {plot, radius_mm,
                        calloc(plot->outline_count * 4 * STOPS_A_CORNER + 1, sizeof(struct stop)),
                        1};
    REQUIRE(ways.stops, "out of memory");
    ways.stops[0].at = place_of(from);
    for (size_t i = 0; i < plot->outline_count; i++)
        add_stops(&ways, &plot->outlines[i]);
    for (struct stop *stop; (stop = nearest_open(&ways));) {
        stop->done = true;
        for (struct stop *next = ways.stops; next < ways.stops + ways.count; next++) {
            double length = next->done ? INFINITY : stop->length + apart(stop->at, next->at);
            if (length < next->length && is_clear(&ways, stop->at, next->at))
                next->length = length;
        }
    }
    return ways;
}

double ways_length(const struct ways *ways, struct point to) {
    double least = INFINITY;
    for (const struct stop *stop = ways->stops; stop < ways->stops + ways->count; stop++) {
        double length = stop->length + apart(stop->at, place_of(to));
        if (length < least && is_clear(ways, stop->at, place_of(to)))
            least = length;
    }
    return least;
}

void ways_release(struct ways *ways) {
    free(ways->stops);
}

void plot_require_clear(const struct plot *plot, struct points points, size_t first, size_t end,
                        int32_t radius_mm) {
    for (size_t i = first + 1; i < end; i++) {
        double clearance = plot_clearance(plot, points.items[i - 1], points.items[i]);
        REQUIRE(clearance > radius_mm - 2, "leg %zu to %d %d has %f mm, not %d", i,
                points.items[i].x, points.items[i].z, clearance, radius_mm);
    }
}
