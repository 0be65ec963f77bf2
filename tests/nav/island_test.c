/* A goal that cannot be reached is refused without a search. A search for it would cover the whole
 * level, and so cost at least as much as the longest that succeeds. */
#include "nav/nav.h"
#include "support/test.h"
#include "world/built.h"
#include "world/drawn.h"

#include <time.h>

enum { ROUNDS = 5, QUESTIONS = 20 };

/* The least of several rounds, in processor time, so that a busy machine does not count. */
static int64_t cost_ns(struct nav *nav, struct point from, struct point to, bool found) {
    int64_t least_ns = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        struct timespec began;
        struct timespec ended;
        struct nav_path path;
        struct error error;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &began);
        for (int i = 0; i < QUESTIONS; i++) {
            REQUIRE_OK(nav_plan(nav, from, to, &path, &error), error);
            REQUIRE(path.found == found, "found is %d", path.found);
        }
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ended);
        int64_t ns =
            (ended.tv_sec - began.tv_sec) * INT64_C(1000000000) + ended.tv_nsec - began.tv_nsec;
        least_ns = ns < least_ns ? ns : least_ns;
    }
    return least_ns;
}

static void require_no_search(const struct world *world, struct point from, struct point far,
                              struct point island) {
    struct nav *nav = NULL;
    struct error error;
    ck_assert(world_on_floor(world, island));
    REQUIRE_OK(nav_create(world, &nav, &error), error);
    int64_t search_ns = cost_ns(nav, from, far, true);
    ck_assert_int_le(5 * cost_ns(nav, from, island, false), search_ns);
    nav_destroy(nav);
}

/* A corridor winds through all of it but the last row. */
TEST(an_island_of_a_grid_is_refused_at_once) {
    enum { ROWS = 803 };
    struct bytes text = {0};
    for (int row = 0; row < ROWS; row++)
        bytes_append_text(&text, row == ROWS - 2 ? "########\n"
                                 : row % 4 == 1  ? "#######.\n"
                                 : row % 4 == 3  ? ".#######\n"
                                                 : "........\n");
    struct drawn drawn = drawn_from_text(bytes_text(&text), 1000);
    require_no_search(drawn.world, (struct point){500, 0, 500},
                      (struct point){7500, 0, ROWS * 1000 - 2500},
                      (struct point){500, 0, ROWS * 1000 - 500});
    drawn_release(&drawn);
    bytes_release(&text);
}

TEST(an_island_of_a_mesh_is_refused_at_once) {
    struct built built = {0};
    built_rooms(&built, 8, 8, 4000, true);
    built_box(&built, (struct point){34000, -200, 0}, (struct point){37000, 0, 3000});
    struct level *level = built_level(&built);
    struct world *world = NULL;
    struct error error;
    REQUIRE_OK(world_create(level, &world, &error), error);
    require_no_search(world, (struct point){1000, 0, 3000}, (struct point){31000, 0, 29000},
                      (struct point){35500, 0, 1500});
    world_destroy(world);
    level_destroy(level);
}
