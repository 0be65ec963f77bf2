/* Cutting faces into triangles, against the winding number of their outlines. */
#include "base/random.h"
#include "content/level/level_file.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 7, MOST_CORNERS = 2000, SEEDS = 20, FACES_A_SEED = 300, MANY = 100000 };

/* Outlines are drawn with x and y, anticlockwise. */
struct outline {
    struct point items[MOST_CORNERS];
    size_t count;
};

static void add(struct outline *outline, int64_t x, int64_t y) {
    REQUIRE(outline->count < MOST_CORNERS, "too many corners");
    outline->items[outline->count++] = point_make(x, y, 0);
}

static double side_of(struct point a, struct point b, double x, double y) {
    return ((double)b.x - a.x) * (y - a.y) - ((double)b.y - a.y) * (x - a.x);
}

static int winding_number(const struct point *corners, size_t count, double x, double y) {
    int number = 0;
    for (size_t i = 0; i < count; i++) {
        struct point a = corners[i];
        struct point b = corners[(i + 1) % count];
        if ((a.y <= y) != (b.y <= y) && (side_of(a, b, x, y) > 0) == (b.y > a.y))
            number += b.y > a.y ? 1 : -1;
    }
    return number;
}

static double twice_the_area(const struct point *corners, size_t count) {
    double area = 0;
    for (size_t i = 2; i < count; i++)
        area += side_of(corners[0], corners[i - 1], corners[i].x, corners[i].y);
    return area;
}

static struct points points_in(const struct bytes *bytes) {
    return (struct points){(const void *)bytes->data, bytes->size / sizeof(struct point)};
}

/* The triangles are wound as the face is and have its area, and the middle of each is inside it. */
static void require_cover(struct points face, struct points cut, size_t stride) {
    double whole = twice_the_area(face.items, face.count);
    double sum = 0;
    for (size_t i = 0; i < cut.count; i += 3) {
        const struct point *at = cut.items + i;
        double area = twice_the_area(at, 3);
        sum += area;
        REQUIRE(area * whole >= 0, "triangle %zu is wound backwards", i / 3);
        if (area == 0 || i / 3 % stride)
            continue;
        /* The weights keep it off any line between corners. */
        double x = at[0].x * 0.3010299 + at[1].x * 0.3678794 + at[2].x * 0.3310907;
        double y = at[0].y * 0.3010299 + at[1].y * 0.3678794 + at[2].y * 0.3310907;
        REQUIRE(winding_number(face.items, face.count, x, y), "%g, %g is outside the face", x, y);
    }
    REQUIRE(sum == whole, "the area is %g, not %g", sum / 2, whole / 2);
}

/* Moves a drawn point into one of the three planes, which slopes along the third axis. */
static struct point lift(struct point at, uint64_t plane) {
    int32_t axes[] = {4 * at.x, 4 * at.y, at.x - at.y};
    return (struct point){axes[plane], axes[(plane + 1) % 3], axes[(plane + 2) % 3]};
}

static struct point flatten(struct point at, uint64_t plane) {
    int32_t axes[] = {at.x, at.y, at.z};
    return (struct point){axes[(3 - plane) % 3] / 4, axes[(4 - plane) % 3] / 4, 0};
}

/* From any corner, either way round, in any plane, and with some corners twice. */
static void check_outline(const struct outline *drawn, struct random *random) {
    struct outline face = {0};
    struct outline lifted = {0};
    size_t first = (size_t)random_below(random, drawn->count);
    bool backwards = random_below(random, 2);
    uint64_t plane = random_below(random, 3);
    for (size_t i = 0; i < drawn->count; i++) {
        struct point at = drawn->items[(first + (backwards ? drawn->count - i : i)) % drawn->count];
        for (int copies = random_below(random, 20) ? 1 : 2; copies; copies--) {
            add(&face, at.x, at.y);
            lifted.items[lifted.count++] = lift(at, plane);
        }
    }
    struct bytes cut = {0};
    REQUIRE(face_cut((struct points){lifted.items, lifted.count}, &cut), "it gave up");
    struct point *corners = (void *)cut.data;
    for (size_t i = 0; i < points_in(&cut).count; i++)
        corners[i] = flatten(corners[i], plane);
    require_cover((struct points){face.items, face.count}, points_in(&cut), 1);
    bytes_release(&cut);
}

/* Rooms on a grid, with a margin. Two neighbours are one space only if they are joined. */
struct plan {
    bool room[SIDE + 2][SIDE + 2];
    bool joined[SIDE + 2][SIDE + 2][4];
};

static const int step_x[] = {1, 0, -1, 0};
static const int step_y[] = {0, 1, 0, -1};

/* Joins rooms as a tree, so the outline is one loop. Where rooms meet unjoined it runs both ways
 * along a slit, as it does to reach the hole of a keyhole face. */
static void grow(struct plan *plan, struct random *random) {
    plan->room[SIDE / 2][SIDE / 2] = true;
    for (uint64_t tries = random_below(random, 400); tries; tries--) {
        int x = (int)random_between(random, 1, SIDE);
        int y = (int)random_between(random, 1, SIDE);
        uint64_t way = random_below(random, 4);
        if (plan->room[x][y] || !plan->room[x + step_x[way]][y + step_y[way]])
            continue;
        plan->room[x][y] = plan->joined[x][y][way] = true;
        plan->joined[x + step_x[way]][y + step_y[way]][(way + 2) % 4] = true;
    }
}

/* Follows the walls, with the rooms on the left. Each grid point is moved by up to `shake`. */
static void trace(const struct plan *plan, uint64_t seed, uint64_t shake, struct outline *outline) {
    static const int end_x[] = {1, 0, 0, 1};
    static const int end_y[] = {1, 1, 0, 0};
    int x = SIDE / 2;
    int y = SIDE / 2;
    int way = 0;
    do {
        if (plan->joined[x][y][way]) {
            x += step_x[way];
            y += step_y[way];
            way = (way + 3) % 4;
            continue;
        }
        uint64_t u = (uint64_t)x + (uint64_t)end_x[way];
        uint64_t v = (uint64_t)y + (uint64_t)end_y[way];
        add(outline, (int64_t)(6 * u + hash_number(seed, 100 * u + v) % (shake + 1)),
            (int64_t)(6 * v + hash_number(~seed, 100 * u + v) % (shake + 1)));
        way = (way + 1) % 4;
    } while (x != SIDE / 2 || y != SIDE / 2 || way);
}

TEST_EACH(rooms_with_holes_slits_and_corners_in_line_are_covered_exactly, SEEDS) {
    struct random random = random_stream((uint64_t)index, "face", "rooms");
    for (uint64_t i = 0; i < FACES_A_SEED; i++) {
        struct plan plan = {0};
        struct outline outline = {0};
        grow(&plan, &random);
        trace(&plan, random_next(&random), i % 3, &outline);
        check_outline(&outline, &random);
    }
}

static bool cross(struct point a, struct point b, struct point c, struct point d) {
    return side_of(a, b, c.x, c.y) * side_of(a, b, d.x, d.y) < 0 &&
           side_of(c, d, a.x, a.y) * side_of(c, d, b.x, b.y) < 0;
}

/* Reverses the stretch between two edges that cross. False if no two do. */
static bool untangle(struct outline *outline) {
    struct point *at = outline->items;
    for (size_t i = 1; i < outline->count; i++)
        for (size_t j = i + 1; j < outline->count; j++) {
            if (!cross(at[i - 1], at[i], at[j], at[(j + 1) % outline->count]))
                continue;
            for (; i < j; i++, j--) {
                struct point kept = at[i];
                at[i] = at[j];
                at[j] = kept;
            }
            return true;
        }
    return false;
}

static void scribble(struct outline *outline, struct random *random, int64_t reach) {
    for (int64_t count = random_between(random, 4, 40); count; count--) {
        int64_t x = random_between(random, -reach, reach);
        add(outline, x, random_between(random, -reach, reach));
    }
}

TEST_EACH(any_simple_polygon_is_covered_exactly, SEEDS) {
    struct random random = random_stream((uint64_t)index, "face", "simple");
    for (int i = 0; i < FACES_A_SEED; i++) {
        struct outline outline = {0};
        scribble(&outline, &random, 2000000);
        while (untangle(&outline))
            continue;
        check_outline(&outline, &random);
    }
}

/* With reach 3 many corners coincide, and with the greatest the products are at their largest. */
TEST_EACH(a_face_that_crosses_itself_is_still_cut, SEEDS) {
    struct random random = random_stream((uint64_t)index, "face", "crossed");
    for (int i = 0; i < FACES_A_SEED; i++) {
        struct outline outline = {0};
        struct bytes cut = {0};
        scribble(&outline, &random, i % 2 ? 3 : 999000000);
        REQUIRE(face_cut((struct points){outline.items, outline.count}, &cut), "it gave up");
        size_t triangles = points_in(&cut).count / 3;
        REQUIRE(i % 2 ? triangles <= outline.count - 2 : triangles == outline.count - 2,
                "%zu triangles of %zu corners", triangles, outline.count);
        bytes_release(&cut);
    }
}

/* Two squares that a path of no width joins, round a bend. */
TEST(a_path_of_no_width_gets_no_area) {
    static const int32_t corners[][2] = {{0, 0},   {2, 0},  {2, 2}, {9, 2}, {9, 9}, {11, 9},
                                         {11, 11}, {9, 11}, {9, 9}, {9, 2}, {2, 2}, {0, 2}};
    struct random random = random_stream(1, "face", "path");
    struct outline outline = {0};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        add(&outline, corners[i][0], corners[i][1]);
    for (int i = 0; i < 100; i++)
        check_outline(&outline, &random);
}

/* A neighbouring face may have a corner there too, and would otherwise leave a crack. */
TEST(every_edge_of_a_bent_face_is_an_edge_of_one_triangle) {
    static const struct point face[] = {{0, 0, 0},       {1000, 30, 0},     {2000, 0, 0},
                                        {3000, 0, 0},    {3000, 200, 3000}, {2000, 0, 2000},
                                        {1000, 0, 1000}, {0, -90, 3000},    {0, 0, 1500}};
    struct bytes bytes = {0};
    ck_assert(face_cut((struct points){face, COUNT_OF(face)}, &bytes));
    struct points cut = points_in(&bytes);
    ck_assert_uint_eq(cut.count, 3 * (COUNT_OF(face) - 2));
    for (size_t i = 0; i < COUNT_OF(face); i++) {
        int found = 0;
        for (size_t j = 0; j < cut.count; j++)
            found +=
                point_equal(cut.items[j], face[i]) &&
                point_equal(cut.items[j / 3 * 3 + (j + 1) % 3], face[(i + 1) % COUNT_OF(face)]);
        ck_assert_int_eq(found, 1);
    }
    bytes_release(&bytes);
}

/* From each corner in turn. A cut past the corner that is in line would leave a flat triangle. */
TEST_EACH(no_cut_passes_through_a_corner, 4) {
    static const struct point twice_round[] = {{0, 0, 0}, {2, 0, 0}, {4, 0, 0}, {1, 4, 0},
                                               {0, 0, 0}, {2, 0, 0}, {4, 0, 0}};
    struct bytes cut = {0};
    ck_assert(face_cut((struct points){twice_round + index, 4}, &cut));
    ck_assert_uint_eq(points_in(&cut).count, 6);
    ck_assert(twice_the_area(points_in(&cut).items, 3) == 8);
    ck_assert(twice_the_area(points_in(&cut).items + 3, 3) == 8);
    bytes_release(&cut);
}

static struct point polar(double radius, double turns) {
    return point_make(llround(radius * cos(2 * M_PI * turns)),
                      llround(radius * sin(2 * M_PI * turns)), 0);
}

static struct point on_circle(int32_t i) {
    return polar(1e6, (double)i / MANY);
}

static struct point on_gear(int32_t i) {
    return polar(i % 2 ? 4e6 : 3.9e6, (double)i / MANY);
}

/* A band that winds out 50 times, and back. It has ears only at its ends. */
static struct point on_spiral(int32_t i) {
    double turns = 100.0 * (i < MANY / 2 ? i : MANY - 1 - i) / MANY;
    return polar(1e5 + turns * 2e4 + (i < MANY / 2 ? 1e4 : 0), turns);
}

static struct point on_comb(int32_t i) {
    if (i >= MANY - 2)
        return (struct point){i == MANY - 2 ? 20 * MANY : 0, -1000, 0};
    return (struct point){i / 2 * 40, (i + 1) / 2 % 2 * 5000, 0};
}

static struct point (*const large_faces[])(int32_t i) = {on_circle, on_gear, on_spiral, on_comb};

/* It would give up if the work grew with the square of the corners. */
TEST_EACH(a_face_of_very_many_corners_is_cut, COUNT_OF(large_faces)) {
    struct bytes face = {0};
    struct bytes cut = {0};
    for (int32_t i = 0; i < MANY; i++)
        bytes_append(&face, (struct point[]){large_faces[index](i)}, sizeof(struct point));
    REQUIRE(face_cut(points_in(&face), &cut), "it gave up");
    require_cover(points_in(&face), points_in(&cut), 1000);
    bytes_release(&cut);
    bytes_release(&face);
}
