/* Guides for walkers wider than a cell, against an exact model that knows no sites. */
#include "nav/edited.h"
#include "nav/grid/wide.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

static struct error error;

static struct points guide_of(struct wide_planner *wide, struct wide_query query) {
    struct points guide;
    bool connects = false;
    REQUIRE_OK(wide_planner_connects(wide, query, &connects, &error), error);
    REQUIRE_OK(wide_planner_guide(wide, query, &guide, &error), error);
    REQUIRE(connects == (guide.count > 0), "the two answers differ");
    return guide;
}

static double clearance_at(const struct drawn *drawn, struct point at) {
    double least = INFINITY;
    int size = drawn->cell_mm;
    for (int row = -1; row <= drawn->rows; row++) {
        for (int column = -1; column <= drawn->columns; column++) {
            double x = column * size - at.x;
            double z = row * size - at.z;
            if (drawn_blocked(drawn, STOPS_WALKERS, column, row))
                least =
                    fmin(least, hypot(fmax(0, fmax(x, -x - size)), fmax(0, fmax(z, -z - size))));
        }
    }
    return least;
}

/* Prefers tight places: of the points where the walker fits, it takes the tightest of a few. */
static bool find_place(const struct drawn *drawn, int radius_mm, struct random *random,
                       struct point *at) {
    double least = INFINITY;
    for (int i = 0, found = 0; i < 60 && found < 3; i++) {
        struct point point = drawn_free_point(drawn, STOPS_WALKERS, random);
        double clearance = clearance_at(drawn, point);
        found += clearance >= radius_mm;
        if (clearance >= radius_mm && clearance < least) {
            least = clearance;
            *at = point;
        }
    }
    return !isinf(least);
}

/* ---- The model. Join every two corners of wall cells that are less than two radii apart. Two
 * places are cut off from each other exactly if some loop of those lines parts them, and then any
 * line between the places crosses that loop an odd number of times. */

static bool is_wall_corner(const struct drawn *drawn, int column, int row) {
    bool is_wall = false;
    for (int i = 0; i < 4; i++)
        is_wall |= drawn_blocked(drawn, STOPS_WALKERS, column - i % 2, row - i / 2);
    return is_wall && column >= 0 && column <= drawn->columns && row >= 0 && row <= drawn->rows;
}

/* A point on the line counts as on one side of it. */
static bool is_left(struct point a, struct point b, struct point at) {
    return (int64_t)(b.x - a.x) * (at.z - a.z) > (int64_t)(b.z - a.z) * (at.x - a.x);
}

static bool crosses(struct point a, struct point b, struct point p, struct point q) {
    return is_left(a, b, p) != is_left(a, b, q) && is_left(p, q, a) != is_left(p, q, b);
}

/* Gives each corner that is joined to `corner` the parity of the crossings on the way there.
 * Returns false if two ways disagree. */
static bool label(const struct drawn *drawn, struct wide_query query, int corner, int *parities,
                  int *queue) {
    int size = drawn->cell_mm;
    int line = drawn->columns + 1;
    int reach = 2 * query.radius_mm / size;
    int side = 2 * reach + 1;
    queue[0] = corner;
    parities[corner] = 1;
    for (int done = 0, count = 1; done < count; done++) {
        struct point p = {queue[done] % line * size, 0, queue[done] / line * size};
        for (int i = 0; i < side * side; i++) {
            int column = p.x / size + i % side - reach;
            int row = p.z / size + i / side - reach;
            struct point q = {column * size, 0, row * size};
            if (point_distance_squared(p, q) >=
                    UINT64_C(4) * (uint64_t)query.radius_mm * (uint64_t)query.radius_mm ||
                !is_wall_corner(drawn, column, row))
                continue;
            int parity = parities[queue[done]] * (crosses(query.from, query.to, p, q) ? -1 : 1);
            int *known = &parities[row * line + column];
            if (*known == -parity)
                return false;
            if (!*known)
                queue[count++] = row * line + column;
            *known = parity;
        }
    }
    return true;
}

static bool model_connects(const struct drawn *drawn, struct wide_query query) {
    int line = drawn->columns + 1;
    int corners = line * (drawn->rows + 1);
    int *parities = calloc(2 * (size_t)corners, sizeof *parities);
    REQUIRE(parities, "out of memory");
    bool connects = true;
    for (int corner = 0; corner < corners && connects; corner++)
        if (!parities[corner] && is_wall_corner(drawn, corner % line, corner / line))
            connects = label(drawn, query, corner, parities, parities + corners);
    free(parities);
    return connects;
}

/* ---- Tests. */

/* Walls are sparser for wider walkers, so that about half of the queries have a path. */
static struct drawn strewn(struct random *random, int cell_mm, int radius_mm) {
    enum { COLUMNS = 36, ROWS = 22 };
    uint64_t sparseness = 2 + (uint64_t)(5 * radius_mm / cell_mm * radius_mm / cell_mm);
    struct bytes text = {0};
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        bytes_append_text(
            &text, random_below(random, 2 * sparseness) ? "." : PICK(random, "#", "#", "#", "+"));
        bytes_append_text(&text, (i + 1) % COLUMNS ? "" : "\n");
    }
    struct drawn drawn = drawn_from_text(bytes_text(&text), cell_mm);
    bytes_release(&text);
    return drawn;
}

static void require_right_guides(const struct drawn *drawn, struct wide_planner *used,
                                 int radius_mm, struct random *random) {
    struct drawn fresh = edited_redrawn(drawn);
    struct wide_planner *unused = wide_planner_create(fresh.world);
    struct wide_query query = {.radius_mm = radius_mm};
    for (int i = 0; i < 5 && find_place(&fresh, radius_mm, random, &query.from) &&
                    find_place(&fresh, radius_mm, random, &query.to);
         i++) {
        struct points a = guide_of(used, query);
        struct points b = guide_of(unused, query);
        REQUIRE((a.count > 0) == model_connects(&fresh, query),
                "%zu points, radius %d, %d %d to %d %d", a.count, radius_mm, query.from.x,
                query.from.z, query.to.x, query.to.z);
        REQUIRE(a.count == b.count &&
                    (!a.count || !memcmp(a.items, b.items, a.count * sizeof *a.items)),
                "guide %d depends on the edits", i);
        for (size_t k = 1; k < a.count; k++) {
            REQUIRE(drawn_clear(&fresh, STOPS_WALKERS, a.items[k - 1], a.items[k]), "leg %zu", k);
            REQUIRE(clearance_at(&fresh, a.items[k]) > radius_mm - fresh.cell_mm, "bend %zu", k);
        }
    }
    wide_planner_destroy(unused);
    drawn_release(&fresh);
}

TEST_EACH(a_wide_walker_passes_exactly_the_gaps_of_two_radii_whatever_the_edits, 40) {
    struct random random = {.key = (uint64_t)index};
    int cell_mm = (int[]){1000, 100, 333}[index % 3];
    int radius_mm =
        (int)random_between(&random, cell_mm / 2 + 1, (index % 4 ? 3 : 7) * cell_mm / 2);
    struct drawn drawn = strewn(&random, cell_mm, radius_mm);
    struct wide_planner *wide = wide_planner_create(drawn.world);
    for (int round = 0; round < 6; round++) {
        require_right_guides(&drawn, wide, radius_mm + round % 2 * cell_mm / 5, &random);
        for (int edits = 0; edits < 3; edits++)
            edited_at_random(&drawn, &random);
    }
    wide_planner_destroy(wide);
    drawn_release(&drawn);
}

/* The corners are 3 m apart along one axis and 4 m along the other. */
TEST(a_slanting_gap_of_exactly_two_radii_is_open) {
    struct bytes text = {0};
    for (int row = 0; row < 20; row++) {
        const char *line = row < 8 ? "........#...........\n" : "....................\n";
        bytes_append_text(&text, row < 12 ? line : "............#.......\n");
    }
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    struct wide_planner *wide = wide_planner_create(drawn.world);
    struct wide_query query = {2500, {4000, 0, 4000}, {16500, 0, 16500}};
    ck_assert_uint_gt(guide_of(wide, query).count, 2);
    query.radius_mm++;
    ck_assert_uint_eq(guide_of(wide, query).count, 0);
    wide_planner_destroy(wide);
    drawn_release(&drawn);
    bytes_release(&text);
}
