/* Reading, encoding and sampling levels. */
#include "support/test.h"
#include "world/drawn.h"

static enum status read_level(const char *text, struct level **level, struct error *error) {
    struct grid_source source = {.file = "f", .text = {(const uint8_t *)text, strlen(text)}};
    return level_read_grid(&source, level, error);
}

static const char *const faults[][2] = {
    {"", "f:1:1: the level is empty"},
    {"\n  \n", "f:1:1: the level is empty"},
    {"###\n\n##\n", "f:3:3: this row has 2 cells, but the first row has 3"},
    {"##\n###\n", "f:2:3: this row has 3 cells"},
    {"##\n#x\n", "f:2:2: unknown character 'x'"},
    {"#\xc3\xa9\n", "f:1:2: unknown character U+00E9"},
    {"type octile\nheight 1\nmap\n.\n", "f:3:1: the map's header needs a line \"width N\""},
    {"type octile\nheight -1\n", "f:2:8: the height must be a whole number"},
    {"type octile\nheight 1\nwidth 1\n.\n", "f:4:1: the map's header must end"},
    {"type octile\nheight 30000\nwidth 30000\nmap\n", "f:3:1: a level of 30000 by 30000 cells"},
    {"type octile\nheight 2\nwidth 1\nmap\n.\n", "f:5:1: the map ends after 1 rows"},
    {"type octile\nheight 1\nwidth 1\nmap\n.\n.\n", "f:6:1: the map has more rows"},
    {"type octile\nheight 1\nwidth 2\nmap\n.\n", "f:5:2: this row has 1 cells, but the header"},
};

TEST_EACH(a_fault_is_named_with_its_place, COUNT_OF(faults)) {
    struct level *level = NULL;
    struct error error;
    ck_assert_int_eq(read_level(faults[index][0], &level, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, faults[index][1]);
    ck_assert_ptr_null(level);
}

static const uint8_t encoded[] = {1, 3,    0,   0, 0, 2, 0, 0, 0, 0xe8, 3, 0,
                                  0, 0xb8, 0xb, 0, 0, 0, 1, 2, 1, 1,    0};
static const char *const spellings[] = {
    "#.~\n..#\n",
    "\n#.~ \t\n\n..#",
    "type octile\nheight 2\nwidth 3\nmap\n@.W\nGST\n",
    "type octile \nwidth\t3\nheight  2\n\nmap\nO.W\n..@\n\n",
};

TEST_EACH(every_spelling_of_a_level_has_one_encoding, COUNT_OF(spellings) + 1) {
    struct span expected = {encoded, sizeof encoded};
    struct level *level = NULL;
    struct error error;
    REQUIRE_OK(index ? read_level(spellings[index - 1], &level, &error)
                     : level_decode(expected, &level, &error),
               error);
    struct bytes out = {0};
    level_encode(level, &out);
    ck_assert(span_equal(bytes_span(&out), expected));
    bytes_release(&out);
    level_destroy(level);
}

TEST_EACH(a_cut_or_spoilt_encoding_is_damaged, sizeof encoded) {
    struct level *level = NULL;
    struct error error;
    ck_assert_int_eq(level_decode((struct span){encoded, (size_t)index}, &level, &error),
                     STATUS_DAMAGED);
    uint8_t spoilt[sizeof encoded];
    memcpy(spoilt, encoded, sizeof encoded);
    spoilt[index] = 0xff;
    bool only_resized = index == 9 || index == 10 || (index >= 13 && index <= 15);
    ck_assert_int_eq(level_decode((struct span){spoilt, sizeof spoilt}, &level, &error),
                     only_resized ? STATUS_OK : STATUS_DAMAGED);
    level_destroy(level);
}

TEST(random_points_cover_the_floor_evenly) {
    struct drawn drawn = drawn_from_text("###\n..~\n###\n#+.\n", 1000);
    struct random random = {0};
    int hits[4][3] = {{0}};
    for (int i = 0; i < 3000; i++) {
        struct point at;
        REQUIRE(level_random_floor(drawn.level, &random, &at), "no floor");
        hits[at.z / 1000][at.x / 1000]++;
    }
    ck_assert_int_eq(hits[1][0] + hits[1][1] + hits[3][2], 3000);
    ck_assert(hits[1][0] > 900 && hits[1][1] > 900 && hits[3][2] > 900);
    drawn_release(&drawn);
}
