/* Rays and solids, against a test of every triangle in long arithmetic and cases worked by hand. */
#include "base/fixed.h"
#include "support/test.h"
#include "world/built.h"
#include "world/drawn.h"
#include "world/mesh/bvh.h"
#include "world/world.h"

#include <math.h>

static struct world *world_of(struct built *built) {
    struct world *world = NULL;
    struct error error;
    REQUIRE_OK(world_create(built_level(built), &world, &error), error);
    return world;
}

static void release(struct world *world) {
    struct level *level = (struct level *)world_level(world);
    world_destroy(world);
    level_destroy(level);
}

static struct point near(struct random *random, struct point centre, int64_t reach_mm) {
    int64_t x = random_between(random, -reach_mm, reach_mm);
    int64_t y = random_between(random, -reach_mm, reach_mm);
    return point_make(centre.x + x, centre.y + y,
                      centre.z + random_between(random, -reach_mm, reach_mm));
}

/* Six times the signed volume of the tetrahedron. */
static double volume(struct point a, struct point b, struct point c, struct point d) {
    const struct point others[] = {b, c, d};
    double m[3][3];
    for (int i = 0; i < 3; i++) {
        m[i][0] = (double)others[i].x - a.x;
        m[i][1] = (double)others[i].y - a.y;
        m[i][2] = (double)others[i].z - a.z;
    }
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
           m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

/* The share of the line that is clear; 2 if all of it. */
static double model_share(const struct mesh *mesh, struct point a, struct point b) {
    double least = 2;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        struct point p = mesh->vertices.items[mesh->triangles[i].corners[0]];
        struct point q = mesh->vertices.items[mesh->triangles[i].corners[1]];
        struct point r = mesh->vertices.items[mesh->triangles[i].corners[2]];
        double before = volume(p, q, r, a);
        double after = volume(p, q, r, b);
        double turn = volume(p, q, a, b);
        if (before * after < 0 && turn * volume(q, r, a, b) >= 0 && turn * volume(r, p, a, b) >= 0)
            least = fmin(least, before / (before - after));
    }
    return least;
}

TEST_EACH(a_ray_stops_at_the_nearest_of_all_triangles, 8) {
    struct random random = {.key = (uint64_t)index};
    int64_t size_mm = index % 2 ? 100000 : 4000;
    struct point centre = near(&random, (struct point){0}, index < 4 ? 0 : 900000000);
    struct built built = {0};
    for (int i = 0; i < 60; i++) {
        struct point at = near(&random, centre, size_mm);
        struct point corners[4];
        for (size_t j = 0; j < COUNT_OF(corners); j++)
            corners[j] = near(&random, at, size_mm / 3);
        built_quad(&built, corners[0], corners[1], corners[2], corners[3]);
    }
    struct world *world = world_of(&built);
    int hits = 0;
    for (int i = 0; i < 1000; i++) {
        struct point a = near(&random, centre, i % 4 ? size_mm : POINT_LIMIT_MM);
        struct point b = near(&random, centre, size_mm);
        double share = model_share(level_mesh(world_level(world)), a, b);
        int64_t distance_mm = 0;
        REQUIRE(rays_first_hit(world, a, b, RAY_WALLS, &distance_mm) == (share < 2) &&
                    rays_clear(world, b, a, RAY_WALLS) == (share == 2),
                "ray %d is wrong", i);
        double length = (double)point_distance(a, b);
        REQUIRE(share == 2 || fabs((double)distance_mm - share * length) < 2 + length / 1e6,
                "ray %d stops at %lld, not %f", i, (long long)distance_mm, share * length);
        hits += share < 2;
    }
    ck_assert_int_gt(hits, 200);
    release(world);
}

TEST_EACH(no_ray_slips_out_through_an_edge_or_a_corner, 6) {
    struct built built = {.origin = {index * 190000000, 0, -index * 7},
                          .facing = index * INT64_C(13000)};
    built_box(&built, (struct point){-2000, -2000, -2000}, (struct point){2000, 2000, 2000});
    struct world *world = world_of(&built);
    struct points corners = level_mesh(world_level(world))->vertices;
    struct point from = built.origin;
    for (size_t i = 0; i < corners.count * corners.count; i++) {
        struct point a = corners.items[i / corners.count];
        struct point b = corners.items[i % corners.count];
        if (point_distance(point_between(a, b, 1, 2), from) < 1000)
            continue;
        /* Exactly through the middle of the two. */
        struct point to = point_make((int64_t)a.x + b.x - from.x, (int64_t)a.y + b.y - from.y,
                                     (int64_t)a.z + b.z - from.z);
        ck_assert(!rays_clear(world, from, to, RAY_WALLS));
    }
    release(world);
}

TEST(a_closed_door_stops_a_ray_on_request_and_a_demolished_wall_does_not) {
    struct built built = {0};
    built_rooms(&built, 2, 1, 4000, true);
    built_door(&built, (struct point){4000, 0, 2000}, FULL_TURN / 4);
    struct world *world = world_of(&built);
    struct point a = {1000, 1000, 2000};
    struct point b = {7000, 1000, 2000};
    for (int open = 0; open < 2; open++) {
        world_set_door(world, 1, (struct door){.open = open});
        ck_assert(rays_clear(world, a, b, RAY_WALLS));
        ck_assert_int_eq(rays_clear(world, a, b, RAY_WALLS_AND_CLOSED_DOORS), open);
    }
    a.z = b.z = 600;
    struct point inside = {4000, 1000, 600};
    ck_assert(!rays_clear(world, a, b, RAY_WALLS) && world_in_wall(world, inside));
    struct error error;
    REQUIRE_OK(world_demolish(world, (struct demolition){inside, 1500}, &error), error);
    ck_assert(rays_clear(world, a, b, RAY_WALLS) && !world_in_wall(world, inside));
    ck_assert(!rays_clear(world, inside, (struct point){4000, -1000, 600}, RAY_WALLS));
    release(world);
}

TEST(a_grid_stops_a_ray_at_its_walls_ceiling_and_closed_doors) {
    struct drawn drawn = drawn_from_text("..+.#\n", 1000);
    struct point from = {500, 1000, 500};
    const struct {
        struct point to;
        enum ray_stops stops;
        int64_t distance_mm;
    } cases[] = {{{9000, 1000, 500}, RAY_WALLS, 3500},
                 {{9000, 1000, 500}, RAY_WALLS_AND_CLOSED_DOORS, 1500},
                 {{500, 9000, 500}, RAY_WALLS, 2000}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t distance_mm = 0;
        ck_assert(rays_first_hit(drawn.world, from, cases[i].to, cases[i].stops, &distance_mm));
        ck_assert_int_le(fixed_abs(distance_mm - cases[i].distance_mm), 2);
    }
    drawn_release(&drawn);
}

TEST_EACH(walls_slabs_and_blocks_are_solid_and_their_surfaces_are_not, 6) {
    struct built built = {.facing = index * INT64_C(9000)};
    built_rooms(&built, 2, 1, 9000, false);
    built_box(&built, (struct point){1000, 0, 1000}, (struct point){5000, 2500, 5000});
    struct world *world = world_of(&built);
    ck_assert(world_in_wall(world, built_point(&built, 9000, 1600, 2000)));
    ck_assert(world_in_wall(world, built_point(&built, 12000, -100, 2000)));
    ck_assert(world_in_wall(world, built_point(&built, 3000, 1200, 3000)));
    ck_assert(!world_in_wall(world, built_point(&built, 9050, 1600, 2000)));
    ck_assert(!world_in_wall(world, built_point(&built, 8950, 1600, 2000)));
    ck_assert(!world_in_wall(world, built_point(&built, 12000, 3000, 2000)));
    ck_assert(!world_in_wall(world, built_point(&built, 7000, 1600, 7000)));
    release(world);
}

/* The wall spans the level, so it is judged as an open surface is. */
TEST(a_wall_is_solid_where_a_thick_block_stands_against_it) {
    struct built built = {0};
    built_box(&built, (struct point){0}, (struct point){200, 3000, 9000});
    built_box(&built, (struct point){200, 0, 0}, (struct point){9000, 3000, 200});
    built_box(&built, (struct point){200, 0, 4000}, (struct point){3000, 2500, 6000});
    struct world *world = world_of(&built);
    ck_assert(world_in_wall(world, (struct point){100, 1600, 5000}));
    ck_assert(world_in_wall(world, (struct point){1000, 1600, 5000}));
    ck_assert(!world_in_wall(world, (struct point){1000, 1600, 3000}));
    release(world);
}

TEST(a_room_of_bare_surfaces_is_not_solid_whichever_way_they_face) {
    struct built built = {0};
    built_box(&built, (struct point){0}, (struct point){9000, 3000, 4000});
    /* A closet, 1 m square, whose walls are double-sided. */
    const struct point feet[] = {
        {1000, 0, 1000}, {2000, 0, 1000}, {2000, 0, 2000}, {1000, 0, 2000}};
    for (size_t i = 0; i < 8; i++) {
        struct point a = feet[(i / 2 + i % 2) % 4];
        struct point b = feet[(i / 2 + 1 - i % 2) % 4];
        built_quad(&built, a, b, (struct point){b.x, 3000, b.z}, (struct point){a.x, 3000, a.z});
    }
    struct world *world = world_of(&built);
    ck_assert(!world_in_wall(world, (struct point){6000, 1600, 2000}));
    ck_assert(!world_in_wall(world, (struct point){1500, 1600, 1500}));
    release(world);
}

/* The triangle's long side is on x + z = 4000, so a margin of 10 mm ends at 4020. */
TEST_EACH(a_facet_is_fenced_off_only_if_all_of_it_is_beyond_the_margin, 2) {
    struct facet triangle = {.corners = {{0, 0, 0}}};
    triangle.corners[1 + index].x = triangle.corners[2 - index].z = 4000;
    triangle.normal = vector_cross(vector_between(triangle.corners[0], triangle.corners[1]),
                                   vector_between(triangle.corners[0], triangle.corners[2]));
    struct facet_tree tree = {.box = {{-9000, 0, -9000}, {9000, 3000, 9000}}};
    struct volume round = volume_around(&tree, &triangle, 10);
    struct facet wall = {.corners = {{2000, 0, 2021}, {3000, 0, 3000}, {3000, 3000, 3000}}};
    ck_assert(volume_excludes(&round, &wall));
    wall.corners[0].z--;
    ck_assert(!volume_excludes(&round, &wall));
    /* Each corner is beyond some fence, but the wall goes right through. */
    wall.corners[0] = (struct point){-1000, 0, 1000};
    ck_assert(!volume_excludes(&round, &wall));
}

static bool add_catching_mm(void *sum, const struct facet *facet) {
    for (size_t i = 0; i < 3; i++)
        if (facet->catching_edges >> i & 1)
            *(int64_t *)sum += point_distance(facet->corners[i], facet->corners[(i + 1) % 3]);
    return false;
}

static int64_t catching_mm(struct built *built) {
    struct level *level = built_level(built);
    const struct facet_tree *tree = level_facets(level);
    int64_t sum = 0;
    facet_tree_within(tree, tree->box, add_catching_mm, &sum);
    level_destroy(level);
    return sum;
}

TEST(each_real_edge_catches_once_and_no_diagonal_does) {
    struct built built = {0};
    built_box(&built, (struct point){0}, (struct point){3000, 1000, 4000});
    built_quad(&built, (struct point){5000, 0, 0}, (struct point){5000, 0, 4000},
               (struct point){8000, 0, 4000}, (struct point){8000, 0, 0});
    ck_assert_int_eq(catching_mm(&built), 4 * 8000 + 2 * 7000);
}
