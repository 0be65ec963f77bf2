/* Ways over links, against Floyd and Warshall's algorithm over every walk between their ends. */
#include "nav/links.h"
#include "nav/site.h"
#include "support/test.h"
#include "world/drawn.h"
#include "world/solid.h"

enum { MOST_LINKS = 48, MOST_POINTS = 2 * MOST_LINKS + 2, ROUNDING_MM = 20 };

#define FAR_MM INT64_C(1000000000000)

struct trial {
    struct random random;
    struct drawn drawn;
    struct nav *nav;
    struct link_planner *planner;
    struct nav_link links[MOST_LINKS];
    size_t count;
    struct point points[MOST_POINTS]; /* the links' ends, the start and the goal */
};

static struct point free_point(struct trial *trial) {
    return drawn_free_point(&trial->drawn, STOPS_WALKERS, &trial->random);
}

static void draw_links(struct trial *trial) {
    for (size_t i = 0; i < trial->count; i++) {
        struct nav_link *link = &trial->links[i];
        link->from = trial->points[2 * i] = free_point(trial);
        link->to = trial->points[2 * i + 1] = free_point(trial);
        link->one_way = !random_below(&trial->random, 3);
        link->cost_mm =
            1 + point_distance(link->from, link->to) * random_between(&trial->random, 0, 3) / 2;
    }
}

static int64_t walk_mm(struct nav *nav, struct point from, struct point to) {
    struct nav_path path;
    struct error error;
    REQUIRE_OK(nav_plan(nav, from, to, &path, &error), error);
    return path.found ? path.length_mm : FAR_MM;
}

static bool is_covered(const struct trial *trial, const struct nav_link *link) {
    return world_solid_around(trial->drawn.world, link->from, 0) ||
           world_solid_around(trial->drawn.world, link->to, 0);
}

/* costs[a][b] is from having walked to point a, to having walked to point b, over one link. */
static int64_t least_cost_mm(struct trial *trial) {
    static int64_t costs[MOST_POINTS][MOST_POINTS];
    const size_t start = 2 * trial->count;
    const size_t goal = start + 1;
    for (size_t a = 0; a <= start; a++) {
        const struct nav_link *link = a < start ? &trial->links[a / 2] : NULL;
        bool shut = link && ((link->one_way && a % 2) || is_covered(trial, link));
        int64_t link_mm = link ? link->cost_mm : 0;
        struct point from = trial->points[link ? a ^ 1 : a];
        for (size_t b = 0; b <= goal; b++)
            costs[a][b] = shut ? FAR_MM : link_mm + walk_mm(trial->nav, from, trial->points[b]);
    }
    for (size_t via = 0; via < start; via++)
        for (size_t a = 0; a <= start; a++)
            for (size_t b = 0; b <= goal; b++)
                costs[a][b] = fixed_min(costs[a][b], costs[a][via] + costs[via][b]);
    return fixed_min(costs[start][goal], FAR_MM);
}

static int64_t cost_of(const struct way *way) {
    int64_t cost_mm = way->points.count ? points_length(way->points) : FAR_MM;
    for (size_t i = 0; i < way->crossings.count; i++) {
        const struct nav_link *link = way->crossings.items[i].link;
        const struct point *ends = &way->points.items[way->crossings.items[i].point];
        REQUIRE((point_equal(ends[0], link->from) && point_equal(ends[1], link->to)) ||
                    (!link->one_way && point_equal(ends[0], link->to) &&
                     point_equal(ends[1], link->from)),
                "a crossing is not along its link");
        cost_mm += link->cost_mm - point_distance(ends[0], ends[1]);
    }
    return cost_mm;
}

static struct way plan_way(struct link_planner *planner, struct point from, struct point to) {
    struct way way;
    struct error error;
    REQUIRE_OK(links_plan(planner, from, to, &way, &error), error);
    return way;
}

static uint64_t hash_way(struct way way) {
    return way.points.count ? hash_bytes(way.crossings.count, way.points.items,
                                         way.points.count * sizeof *way.points.items)
                            : 0;
}

static void edit_world(struct trial *trial) {
    struct error error;
    const struct solid *added = NULL;
    struct solid solid = {
        .at = free_point(trial), .size = {3000, 1000, 500}, .blocks = BLOCKS_WALKERS};
    solid.facing = random_between(&trial->random, 0, FULL_TURN);
    solid_prepare(&solid);
    if (random_below(&trial->random, 2))
        REQUIRE_OK(world_add_solid(trial->drawn.world, &solid, &added, &error), error);
    else
        REQUIRE_OK(world_demolish(trial->drawn.world, (struct demolition){solid.at, 1200}, &error),
                   error);
}

/* With many links, a way need only be near the cheapest, and no worse than the plain walk. */
TEST_EACH(a_way_is_the_cheapest_whatever_was_asked_before, 24) {
    bool many = index % 6 == 5;
    struct trial trial = {.random = {.key = (uint64_t)index}, .count = many ? MOST_LINKS : 10};
    struct error error;
    trial.drawn = drawn_at_random(&trial.random, 16, "#");
    draw_links(&trial);
    const struct nav_links links = {trial.links, trial.count};
    REQUIRE_OK(nav_create(trial.drawn.world, &trial.nav, &error), error);
    trial.planner = link_planner_create(trial.drawn.world, trial.nav, links);
    for (int round = 0; round < 4; round++) {
        struct point from = trial.points[2 * trial.count] = free_point(&trial);
        struct point to = trial.points[2 * trial.count + 1] = free_point(&trial);
        struct way way = plan_way(trial.planner, from, to);
        uint64_t hash = hash_way(way);
        int64_t cost_mm = cost_of(&way);
        int64_t least_mm = least_cost_mm(&trial);
        int64_t most_mm =
            many ? fixed_min(least_mm * 5 / 4, walk_mm(trial.nav, from, to)) : least_mm;
        REQUIRE(cost_mm >= least_mm && cost_mm <= most_mm + ROUNDING_MM,
                "round %d costs %lld, not %lld", round, (long long)cost_mm, (long long)least_mm);
        struct link_planner *fresh = link_planner_create(trial.drawn.world, trial.nav, links);
        REQUIRE(hash_way(plan_way(fresh, from, to)) == hash, "round %d depends on history", round);
        link_planner_destroy(fresh);
        if (round % 2)
            edit_world(&trial);
    }
    link_planner_destroy(trial.planner);
    nav_destroy(trial.nav);
    drawn_release(&trial.drawn);
}

/* Two floors of 200 by 10 m, one above the other, with a ladder every metre. */
TEST(hundreds_of_links_cost_a_few_walks) {
    enum { LADDERS = 198 };
    struct site site = site_at(0);
    struct nav_link ladders[LADDERS];
    built_box(&site.built, (struct point){0, -200, 0}, (struct point){200000, 0, 10000});
    built_box(&site.built, (struct point){0, 2800, 0}, (struct point){200000, 3000, 9000});
    open_site(&site);
    for (int i = 0; i < LADDERS; i++)
        ladders[i] = (struct nav_link){.from = at(&site, 1000 + 1000 * i, 0, 9400),
                                       .to = at(&site, 1000 + 1000 * i, 3000, 8400),
                                       .cost_mm = 4000};
    struct link_planner *planner =
        link_planner_create(site.world, site.nav, (struct nav_links){ladders, LADDERS});
    struct way way = plan_way(planner, at(&site, 90000, 0, 2000), at(&site, 110000, 3000, 1000));
    ck_assert(way.crossings.count == 1 && way.crossings.items[0].link == &ladders[99]);
    ck_assert_int_le(link_planner_walks_planned(planner), 10);
    link_planner_destroy(planner);
    close_site(&site);
}

/* A corridor winds through 40 rows of 40 cells, and every wall has five vaults. The straight line
 * down the middle crosses 19 of them. */
TEST(a_maze_of_links_costs_few_walks_once_its_roadmap_is_known) {
    enum { SIDE = 40, WALLS = 19, VAULTS = 5 };
    struct nav_link vaults[WALLS * VAULTS];
    struct bytes text = {0};
    for (int i = 0; i < (SIDE - 1) * SIDE; i++) {
        int row = i / SIDE;
        bool is_wall = row % 2 && i % SIDE != (row % 4 == 1 ? 0 : SIDE - 1);
        bytes_printf(&text, "%c%s", is_wall ? '#' : '.', i % SIDE == SIDE - 1 ? "\n" : "");
    }
    for (int i = 0; i < WALLS * VAULTS; i++) {
        struct point from = {4500 + 8000 * (i % VAULTS), 0, 500 + 2000 * (i / VAULTS)};
        vaults[i] =
            (struct nav_link){.from = from, .to = {from.x, 0, from.z + 2000}, .cost_mm = 3000};
    }
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    struct nav *nav = NULL;
    struct error error;
    REQUIRE_OK(nav_create(drawn.world, &nav, &error), error);
    struct link_planner *planner =
        link_planner_create(drawn.world, nav, (struct nav_links){vaults, COUNT_OF(vaults)});
    plan_way(planner, (struct point){20000, 0, 500}, (struct point){20000, 0, 38500});
    int64_t before = link_planner_walks_planned(planner);
    struct way way =
        plan_way(planner, (struct point){19500, 0, 500}, (struct point){21500, 0, 38500});
    ck_assert_int_eq(cost_of(&way), 1000 + WALLS * 3000 + 1000);
    ck_assert_int_le(link_planner_walks_planned(planner) - before, 100);
    link_planner_destroy(planner);
    nav_destroy(nav);
    drawn_release(&drawn);
    bytes_release(&text);
}

/* The rooms have 16, 48 and 16 cells, and no link leads into the last. */
TEST(random_points_are_shared_among_the_rooms_that_links_reach) {
    enum { DRAWS = 1000 };
    static const char row[] = "....#............#....\n";
    static const struct nav_link links[] = {
        {.from = {3500, 0, 500}, .to = {5500, 0, 500}, .cost_mm = 1},
        {.from = {18500, 0, 500}, .to = {16500, 0, 500}, .cost_mm = 1, .one_way = true}};
    struct bytes text = {0};
    bytes_printf(&text, "%s%s%s%s", row, row, row, row);
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    struct nav *nav = NULL;
    struct error error;
    REQUIRE_OK(nav_create(drawn.world, &nav, &error), error);
    struct link_planner *planner =
        link_planner_create(drawn.world, nav, (struct nav_links){links, COUNT_OF(links)});
    const struct point from = {3500, 0, 2000};
    struct random random = {0};
    int beyond[2] = {0};
    for (int i = 0; i < 2 * DRAWS; i++) {
        int64_t within_mm = i % 2 ? 4000 : 0;
        struct point at;
        bool found = false;
        REQUIRE_OK(links_random_reachable(planner, from, within_mm, &random, &at, &found, &error),
                   error);
        REQUIRE(found && at.x <= 17000 && (!within_mm || point_distance(from, at) <= within_mm + 2),
                "draw %d is out of reach", i);
        beyond[i % 2] += at.x >= 5000;
    }
    /* By area, 75% of all, and 37% of what is within 4 m. */
    REQUIRE(beyond[0] > 680 && beyond[0] < 820 && beyond[1] > 250 && beyond[1] < 500,
            "%d and %d are beyond the link", beyond[0], beyond[1]);
    link_planner_destroy(planner);
    nav_destroy(nav);
    drawn_release(&drawn);
    bytes_release(&text);
}
