/* troupe path --explain. */
#include "support/program.h"
#include "support/test.h"

/* The last room is sealed. */
static const char *scenario(void) {
    return scratch_write("s.yaml", "troupe: 1\n"
                                   "level:\n"
                                   "  text: |\n"
                                   "    .+.+.#.\n"
                                   "    ./.#.#.\n"
                                   "doors:\n"
                                   "  front: {at: [3.5, 0.5], locked: true}\n");
}

static const struct {
    const char *from, *to, *words;
} stories[] = {
    {"0.5,0.5", "2.5,0,0.5",
     "[0.5, 0, 0.5] to [2.5, 0, 0.5]: there is a path\n"
     "  the way is 2 m: [0.5, 0, 0.5] [2.5, 0, 0.5]\n"
     "  after 0.5 m: the door door_1, closed\n"},
    {"2.5,0.5", "4.5,0.5",
     "because of a locked door\n  unlocked, the way would be 2 m: [2.5, 0, 0.5] [4.5, 0, 0.5]\n"
     "  after 0.5 m: the door front, closed and locked\n"},
    {"2.5,0.5", "3.5,0.5", "because of a locked door"},
    {"-1,0.5", "2.5,0.5", "the start is off the floor\n  the nearest floor is [0, 0, 0.5]\n"},
    {"0.5,0.5", "[5.8, 1]", "the goal is off the floor\n  the nearest floor is [6, 0, 1]\n"},
    {"4.5,0.5", "6.5,0.5", "not connected\n  the nearest that can be reached is [4.7, 0, 0.5]\n"},
};

TEST_EACH(a_pair_is_explained_in_words, COUNT_OF(stories)) {
    struct process path = TROUPE("path", scenario(), "--from", stories[index].from, "--to",
                                 stories[index].to, "--explain");
    REQUIRE_EXIT(path, 0);
    REQUIRE_CONTAINS(path.out, stories[index].words);
}

TEST(links_are_listed_among_the_doors) {
    const char *level =
        scratch_write("s.yaml", "troupe: 1\n"
                                "level: {text: .+.+.+.}\n"
                                "doors: {skipped: {at: [3.5, 0.5], locked: true}}\n"
                                "links: {hatch: {from: [2.5, 0.5], to: [4.5, 0.5]}}\n");
    struct process path =
        TROUPE("path", level, "--from", "0.5,0.5", "--to", "6.5,0.5", "--explain");
    REQUIRE_CONTAINS(path.out, "  after 0.5 m: the door door_1, closed\n"
                               "  after 2 m: the link hatch\n"
                               "  after 4.5 m: the door door_2, closed\n");
    path = TROUPE("path", level, "--from", "6.5,0.5", "--to", "0.5,0.5", "--json");
    REQUIRE_CONTAINS(path.out, "\"length\": 6, \"links\": [{\"name\": \"hatch\", \"after_m\": 2}]");
}

TEST(only_the_locked_doors_that_matter_are_blamed) {
    const char *level = scratch_write("s.yaml", "troupe: 1\n"
                                                "level: {text: \".+.+.\\n...#.\"}\n"
                                                "doors:\n"
                                                "  side: {at: [1.5, 0.5], locked: true}\n"
                                                "  front: {at: [3.5, 0.5], locked: true}\n");
    const char *pairs = scratch_write("pairs.txt", "0.5 0.5 4.5 0.5\n0.5 0.5 4.5 0.5\n");
    struct process path = TROUPE("path", level, "--pairs", pairs, "--explain", "--json");
    REQUIRE_EXIT(path, 0);
    REQUIRE_CONTAINS(path.out, "{\"line\": 2, \"found\": false");
    REQUIRE_CONTAINS(path.out, "\"reason\": \"locked_door\", \"doors\": [{\"name\": \"front\"");
    ck_assert(!strstr(path.out, "side"));
}

static const char *furnished(void) {
    return scratch_write("s.yaml", "troupe: 1\n"
                                   "level: {text: \"...#...\\n.......\\n...#...\"}\n"
                                   "objects:\n"
                                   "  wardrobe: {at: [3.5, 1.5], solid: [0.6, 2, 0.9]}\n"
                                   "  stool: {at: [2, 1.5], solid: [0.3, 0.4, 0.3]}\n");
}

static const struct {
    const char *to, *radius, *words;
} furnished_stories[] = {
    {"5.5,1.5", "0.3", "a solid is in the way\n  solids: wardrobe\n  cleared, the way would be 4."},
    {"5.5,1.5", "0.02", "there is a path"},
    {"3.5,1.5", "0.3",
     "the goal is inside a solid\n  solids: wardrobe\n  the nearest that can be reached is [2.9, "
     "0, 1.5]"},
    {"5.5,1.5", "0.8", "the walker is too wide\n  solids: stool, wardrobe"},
    {"5.5,1.5", "0.8", "\n  a radius of 0.5 m would fit\n  the way would then be"},
};

TEST_EACH(a_solid_or_the_radius_is_blamed, COUNT_OF(furnished_stories)) {
    struct process path =
        TROUPE("path", furnished(), "--from", "1,1.5", "--to", furnished_stories[index].to,
               "--radius", furnished_stories[index].radius, "--explain");
    REQUIRE_EXIT(path, 0);
    REQUIRE_CONTAINS(path.out, furnished_stories[index].words);
}

TEST(solids_are_back_for_the_next_pair) {
    const char *pairs = scratch_write("pairs.txt", "1 1.5 5.5 1.5\n1 1.5 5.5 1.5\n");
    struct process path = TROUPE("path", furnished(), "--pairs", pairs, "--explain", "--json");
    const char *second = strstr(path.out, "{\"line\": 2, \"found\": false");
    ck_assert_ptr_nonnull(second);
    REQUIRE_CONTAINS(second,
                     "\"solids\": [\"wardrobe\"], \"fitting_radius\": null, \"cleared\": {");
}

TEST(one_pair_needs_two_points) {
    struct process path = TROUPE("path", scenario(), "--from", "1,1");
    REQUIRE_EXIT(path, 2);
    REQUIRE_CONTAINS(path.err, "--to");
    path = TROUPE("path", scenario(), "--from", "1", "--to", "1,1");
    REQUIRE_CONTAINS(path.err, "--from takes a point");
    path = TROUPE("path", scenario(), "--from", "1,1", "--to", "1,x");
    REQUIRE_CONTAINS(path.err, "--to: \"x\" is not a number");
}
