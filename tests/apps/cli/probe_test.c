/* troupe path and troupe hear, as a user runs them. */
#include "support/program.h"
#include "support/test.h"

static void write_inputs(const char *pairs) {
    scratch_write("level.txt", ".#.#.\n...#.\n");
    scratch_write("pairs.txt", pairs);
}

static const char *const spellings[] = {
    "0.5 0.5 2.5 0.5\n0.5 0.5 4.5 0.5\n",
    "\xef\xbb\xbf# x z x z\r\n\r\n.5, 0.5,\t2.5, 5e-1 \r\n0.5 0 0.5 4.5 0 0.5 # sealed",
    "0,5;0,5;2,500;0,5\n\"0.5\",\"0.5\",\"4.5\",\"0.5\"\n",
    "0,5\t0,5\t2,5\t0,5\n0,5 1 4,5 1\n",
    "0.5,0,0.5 2.5,0,0.5\n0.5,0.5 4.5,0.5\n",
    "version 1\n0\tmy maps/#1.map\t5\t2\t0\t0\t2\t0\t4\n0 a.map 5 2 0 0 4 0 0\n",
    "version 1.0\n0 a.map 5.0 2.0 0.0 0.0 2.5 0.5 4\n0,a.map,5,2,0.5,0.5,4.999,0.25,0\n",
    "version 1\n0\ta.map\t5\t2\t0,5\t0,5\t2\t0\t3,41\n0;a.map;5;2;0;0;4,5;0,5;0,0\n",
};

TEST_EACH(every_spelling_of_pairs_gives_the_same_totals, COUNT_OF(spellings)) {
    write_inputs(spellings[index]);
    struct process run =
        TROUPE("path", "level.txt", "--pairs", "pairs.txt", "--quiet", "--json", "--radius", "0");
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(run.out, "{\"pairs\": 2, \"found\": 1, \"mean_length\": 2.414}\n");
}

TEST(path_prints_a_line_a_pair) {
    write_inputs("0.7 0.6 2.3 0.6\n1.5 0.5 0.5 0.5\n");
    REQUIRE_EXIT(
        TROUPE("path", "level.txt", "--pairs", "pairs.txt", "--radius", "0", "--json", "-o", "out"),
        0);
    ck_assert_str_eq(scratch_read("out"),
                     "{\"line\": 1, \"found\": true, \"grid_length\": 4, \"length\": 2, "
                     "\"points\": [[0.7, 0, 0.6], [1, 0, 1], [2, 0, 1], [2.3, 0, 0.6]]}\n"
                     "{\"line\": 2, \"found\": false, \"grid_length\": null, \"length\": null, "
                     "\"points\": []}\n");
    REQUIRE_CONTAINS(TROUPE("path", "level.txt", "--pairs", "pairs.txt").out,
                     "[0.876, 0, 1.3] [2.124, 0, 1.3]");
}

TEST(hear_prints_a_line_a_pair) {
    write_inputs("0.7 0.6 2.3 0.6\n0.7 1.6 0.6 4.7 1.6 0.6\n");
    struct process run =
        TROUPE("hear", "level.txt", "--pairs", "pairs.txt", "--range", "9", "--json");
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(run.out,
                     "{\"line\": 1, \"heard\": true, \"direct_m\": 1.6, \"path_m\": 2}\n"
                     "{\"line\": 2, \"heard\": false, \"direct_m\": 4, \"path_m\": null}\n");
}

TEST(a_scenario_serves_as_a_level) {
    write_inputs("version 1\n0 a.map 5 2 0 0 2 0 4\n");
    scratch_write("wide.yaml", "troupe: 1\nlevel: {file: level.txt, cell: 2}\n");
    struct process run = TROUPE("path", "wide.yaml", "--pairs", "pairs.txt", "--json");
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(run.out, "\"grid_length\": 8,");
}

TEST(a_point_with_a_fraction_is_a_position_in_cells) {
    write_inputs("version 1\n0 a.map 5 2 0.25 1.75 2 1 4\n");
    scratch_write("wide.yaml", "troupe: 1\nlevel: {file: level.txt, cell: 2}\n");
    struct process run = TROUPE("path", "wide.yaml", "--pairs", "pairs.txt", "--json");
    REQUIRE_EXIT(run, 0);
    REQUIRE_CONTAINS(run.out, "[[0.5, 0, 3.5], [5, 0, 3]]");
}

static const char *const faults[][2] = {
    {"0.5 0.5 0.5 1\n\n1 2 3\n", "pairs.txt:3:1: this line has 3 fields"},
    {"1 2 3 4 5 6 7 8 9 10\n", "pairs.txt:1:1: this line has 10 fields"},
    {"0.5 0.5 nan 1\n", "pairs.txt:1:9: \"nan\" is not a number"},
    {"#N/A,0.5,0.5,1\n", "pairs.txt:1:1: \"#N/A\" is not a number"},
    {"0 0 1,250 1\n", "pairs.txt:1:5: \"1,250\" is not a number"},
    {"0.5 0.5 1 1e30\n", "pairs.txt:1:11: \"1e30\" is more than 1000 km"},
    {"version 1\n0 a 5 2 0 x 2 0 4\n", "pairs.txt:2:11: \"x\" is not the number of a column"},
    {"version 1\n0 a 5 2 0 1e12 2 0 4\n", "pairs.txt:2:11: \"1e12\" is more than 1000 km"},
    {"version 1\n0 a 5 2 0 0 2 0 4\n0 a 2 5 0 0 2 0 4\n",
     "pairs.txt:3:5: this line is for a map of 2 by 5 cells, but the level's size is 5 by 2"},
    {"version 1\n0 a 5 3 0 0 2 0 4\n", "pairs.txt:2:5: this line is for a map of 5 by 3 cells"},
    {"version 1\n0 a 5 2.5 0 0 2 0 4\n", "pairs.txt:2:7: \"2.5\" is not the map's width or"},
    {"0.5 0.5 0.5 1\n0.5 0.5 1.5 0.5\n", "pairs.txt:2:9: [1.5, 1.6, 0.5] is inside a wall"},
    {"0.5 4 0.5 0.5 1 1\n", "pairs.txt:1:1: [0.5, 4, 0.5] is inside a wall"},
};

TEST_EACH(a_bad_pair_is_named_before_anything_is_printed, COUNT_OF(faults)) {
    write_inputs(faults[index][0]);
    struct process run = TROUPE("hear", "level.txt", "--pairs", "pairs.txt", "--range", "9");
    REQUIRE_EXIT(run, 2);
    REQUIRE_CONTAINS(run.err, faults[index][1]);
    ck_assert_str_eq(run.out, "");
}
