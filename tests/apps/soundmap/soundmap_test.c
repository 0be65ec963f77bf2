/* troupe soundmap: its pixels and numbers, against values worked out by hand. */
#include "apps/soundmap/picture.h"
#include "base/hash.h"
#include "platform/file.h"
#include "support/program.h"
#include "support/test.h"
#include "world/mesh.h"
#include "world/plan_view.h"

#include <cairo.h>
#include <jansson.h>

enum { CELL_PIXELS = 40, SILENT = -1 };

/* Along the corridor, column c is c - 1 metres from the pump, whose level is 100 - 12.5 (c - 1). */
static const char corridor[] = "troupe: 1\n"
                               "level:\n"
                               "  text: |\n"
                               "    #############\n"
                               "    #.....+.....#\n"
                               "    #############\n"
                               "doors: {hatch: {at: [6.5, 1.5]}}\n"
                               "sounds:\n"
                               "  whirr: {min: 0, max: 8, falloff: linear}\n"
                               "  buzz: {min: 0, max: 5, falloff: linear}\n"
                               "  clang: {noise: 4.2}\n"
                               "  roar: {min: 0, max: 5, falloff: linear, volume: 200}\n"
                               "  mute: {min: 0, max: 5, falloff: linear, volume: 0}\n"
                               "objects:\n"
                               "  насос: {at: [1.5, 1.5], hum: whirr}\n";

static const char *write_corridor(const char *more) {
    return scratch_write("c.yaml", scratch_printf("%s%s", corridor, more));
}

#define DRAW(...)                                                                                  \
    TROUPE("soundmap", "c.yaml", "-o", "map.png", "--step", "1", "--size", "520", "--json",        \
           __VA_ARGS__)

static double reported(struct process program, const char *name) {
    REQUIRE_EXIT(program, 0);
    json_t *result = json_loads(program.out, 0, NULL);
    json_t *value = json_object_get(result, name);
    if (!value)
        value = json_object_get(json_array_get(json_object_get(result, "sources"), 0), name);
    REQUIRE(json_is_number(value), "no %s in %s", name, program.out);
    double number = json_number_value(value);
    json_decref(result);
    return number;
}

#define REQUIRE_REPORTED(program, name, value)                                                     \
    ck_assert_double_eq_tol(reported(program, name), value, 0.002)

/* `x` and `y` count from the plan's corner. */
static uint32_t pixel(int x, int y) {
    cairo_surface_t *image = cairo_image_surface_create_from_png(scratch_path("map.png"));
    ck_assert_int_eq(cairo_surface_status(image), CAIRO_STATUS_SUCCESS);
    ck_assert_int_lt(PICTURE_TOP + y, cairo_image_surface_get_height(image));
    const uint32_t *pixels = (const void *)cairo_image_surface_get_data(image);
    uint32_t colour =
        pixels[(PICTURE_TOP + y) * cairo_image_surface_get_width(image) + PICTURE_LEFT + x];
    cairo_surface_destroy(image);
    return colour & 0xffffff;
}

/* Clear of labels, contours and every pattern. */
static uint32_t floor_colour(int column) {
    return pixel(column * CELL_PIXELS + 4, CELL_PIXELS + 37);
}

static void require_band(int column, int band) {
    REQUIRE(floor_colour(column) ==
                (band == SILENT ? PAINT_SILENT : picture_band_paint(band)).colour,
            "column %d is not in band %d", column, band);
}

TEST(loudness_falls_along_the_corridor_and_halves_at_the_shut_door) {
    write_corridor("");
    struct process shut = DRAW("--mode", "loudness");
    REQUIRE_REPORTED(shut, "floor_m2", 11);
    REQUIRE_REPORTED(shut, "silent_percent", 27.3); /* 3 of 11 */
    ck_assert_uint_eq(floor_colour(0), PAINT_WALL.colour);
    require_band(2, 8); /* 87.5 */
    require_band(4, 6); /* 62.5 */
    require_band(7, 1); /* 25 / 2 */
    require_band(8, 0); /* 12.5 / 2 */
    require_band(9, SILENT);
    uint32_t shut_door = pixel(6 * CELL_PIXELS + 20, CELL_PIXELS + 20);
    REQUIRE_REPORTED(DRAW("--open", "hatch"), "silent_percent", 27.3);
    require_band(7, 2);
    require_band(8, 1);
    ck_assert_uint_eq(pixel(6 * CELL_PIXELS + 20, CELL_PIXELS + 20), picture_band_paint(3).colour);
    ck_assert_uint_ne(shut_door, picture_band_paint(1).colour);
    ck_assert_uint_ne(shut_door, picture_band_paint(3).colour);
}

TEST(a_solid_that_blocks_sound_is_drawn_and_silences_what_is_behind_it) {
    write_corridor("  wall: {at: [4.5, 1.5], solid: {size: [0.5, 3, 1], blocks: [sound]}}\n"
                   "  sofa: {at: [2.5, 1.5], solid: [0.5, 3, 1]}\n");
    struct process map = DRAW("--mode", "loudness");
    REQUIRE_REPORTED(map, "floor_m2", 10);
    REQUIRE_REPORTED(map, "silent_m2", 7);
    require_band(3, 7);
    require_band(5, SILENT);
    ck_assert_uint_eq(pixel(4 * CELL_PIXELS + 20, CELL_PIXELS + 37), SOLID_COLOUR);
}

TEST(gaps_and_the_bed_follow_the_loudest_source) {
    write_corridor("");
    REQUIRE_REPORTED(DRAW("--mode", "gaps"), "silent_m2", 3);
    ck_assert_uint_eq(floor_colour(8), PAINT_HEARD.colour);
    ck_assert_uint_eq(floor_colour(9), PAINT_GAP.colour);
    REQUIRE_EXIT(DRAW("--mode", "bed"), 0);
    require_band(2, 1);  /* 56.25, in bands of 5 from 50 */
    require_band(7, 8);  /* 93.75 */
    require_band(10, 9); /* 100 */
}

TEST(opening_a_door_moves_the_border_between_two_sources) {
    write_corridor("  fan: {at: [11.5, 1.5], hum: buzz}\n");
    /* In column 7 the fan gives 20, and the pump 12.5 or 25. */
    REQUIRE_REPORTED(DRAW("--mode", "dominant"), "loudest_percent", 54.5);
    ck_assert_uint_eq(floor_colour(7), picture_sound_paint(1).colour);
    REQUIRE_REPORTED(DRAW("--mode", "dominant", "--open", "all"), "loudest_percent", 63.6);
    ck_assert_uint_eq(floor_colour(7), picture_sound_paint(0).colour);
}

TEST(a_source_counts_at_its_volume_but_ducks_the_bed_by_its_level) {
    write_corridor("  fan: {at: [11.5, 1.5], hum: roar}\n");
    /* In column 7 the fan gives twice 20, and the pump 25. */
    REQUIRE_REPORTED(DRAW("--mode", "dominant", "--open", "all"), "loudest_percent", 54.5);
    REQUIRE_EXIT(DRAW("--mode", "loudness"), 0);
    require_band(2, 4); /* 87.5, in bands of 20 */
    require_band(9, 5); /* twice 60 */
    write_corridor("  fan: {at: [11.5, 1.5], hum: mute}\n");
    REQUIRE_REPORTED(DRAW("--mode", "bed"), "silent_m2", 3);
    require_band(9, 3); /* 70 */
}

TEST(a_roof_is_no_storey_until_something_stands_on_it) {
    const char *house = scratch_read(source_path("examples/townhouse.obj"));
    scratch_write("house.obj", house);
    scratch_write("h.yaml", "troupe: 1\nlevel: {file: house.obj}\n");
    REQUIRE_CONTAINS(TROUPE("soundmap", "h.yaml", "--step", "0.5").out,
                     "storeys: 1 at y = 0 m, 2 at y = 3 m\n");
    scratch_write("h.yaml", "troupe: 1\nlevel: {file: house.obj}\n"
                            "objects: {vent: {at: [5, 6.2, 3]}}\n");
    REQUIRE_CONTAINS(TROUPE("soundmap", "h.yaml", "--step", "0.5").out, "3 at y = 6.2 m\n");
}

TEST(there_is_no_silent_gap_inside_a_stair) {
    scratch_write("house.obj", scratch_read(source_path("examples/townhouse.obj")));
    scratch_write("h.yaml", "troupe: 1\nlevel: {file: house.obj}\nsounds: {a: {max: 50}}\n"
                            "objects: {fridge: {at: [5, 4], hum: a}}\n");
    REQUIRE_REPORTED(TROUPE("soundmap", "h.yaml", "--area", "4,0,6,2", "--json"), "silent_m2", 0);
}

TEST(a_path_is_drawn_with_the_level_that_arrives) {
    write_corridor("");
    struct process paths = DRAW("--to", "8.5,1.5");
    REQUIRE_REPORTED(paths, "level", 6.25);
    REQUIRE_REPORTED(paths, "path_m", 7);
    ck_assert_uint_ne(pixel(5 * CELL_PIXELS + 20, CELL_PIXELS + 20), PAINT_HEARD.colour);
    ck_assert_uint_eq(pixel(5 * CELL_PIXELS + 20, CELL_PIXELS + 26), PAINT_HEARD.colour);
}

TEST(a_shut_door_halves_how_far_a_noise_carries) {
    write_corridor("");
    REQUIRE_REPORTED(DRAW("--noise", "clang", "--from", "4.5,1.5"), "noise_m2", 6);
    require_band(3, 7); /* 1 m of 4.2 */
    require_band(7, SILENT);
    REQUIRE_REPORTED(DRAW("--noise", "4.2", "--from", "4.5,1.5", "--open", "all"), "noise_m2", 8);
}

TEST(open_ground_is_silent_outside_the_circle) {
    scratch_write("o.yaml", "troupe: 1\nsounds: {a: {max: 10, falloff: linear}}\n"
                            "objects: {b: {at: [-50, 7], hum: a}}\n");
    /* 1 - pi / 4 */
    ck_assert_double_eq_tol(reported(TROUPE("soundmap", "o.yaml", "--json"), "silent_percent"),
                            21.46, 0.2);
}

TEST(the_printed_table_names_each_number) {
    struct process program = TROUPE("soundmap", write_corridor(""), "--step", "1");
    REQUIRE_CONTAINS(program.out, "насос");
    REQUIRE_CONTAINS(program.out, "27.3% of the floor of storey 1 is silent: 3 of 11 square");
}

/* Draws the corridor with a second source of this name. Returns a hash of the picture. */
static uint64_t draw_named(const char *name, const char **warnings) {
    write_corridor(scratch_printf("  \"%s\": {at: [7.5, 1.5], hum: buzz}\n", name));
    struct process program = DRAW("--mode", "gaps");
    REQUIRE_EXIT(program, 0);
    *warnings = program.err;
    struct bytes png = {0};
    struct error error;
    REQUIRE_OK(file_read(scratch_path("map.png"), 1 << 24, &png, &error), error);
    uint64_t hash = hash_bytes(0, png.data, png.size);
    bytes_release(&png);
    return hash;
}

/* Asks fontconfig's own tool. Every corridor has a Russian name in it. */
static void skip_without_font(const char *language) {
    if (program_shell(
            scratch_printf("fc-list :lang=ru | grep -q .\nfc-list :lang=%s | grep -q .", language))
            .status)
        SKIP(scratch_printf("fc-list finds no font for ru or %s", language));
}

static const char *const names[][2] = {
    {"ru", "вентилятор"}, {"el", "αντλία"}, {"zh-cn", "发电机"}, {"ja", "ポンプ"},
    {"ko", "보일러"},     {"ar", "مضخة"},   {"hi", "विद्युत"},     {"th", "ปั๊มน้ำ"},
};

TEST_EACH(a_name_in_any_script_finds_its_font, COUNT_OF(names)) {
    const char *warnings = NULL;
    skip_without_font(names[index][0]);
    draw_named(scratch_printf("fan_%s_2", names[index][1]), &warnings);
    ck_assert_str_eq(warnings, "");
}

/* Unicode also has a character for each joined form of a letter: here initial, medial and final. */
TEST(arabic_letters_are_joined) {
    const char *warnings = NULL;
    skip_without_font("ar:charset=fe91");
    uint64_t joined = draw_named("\u0628\u0628\u0628", &warnings);
    ck_assert_uint_eq(joined, draw_named("\ufe91\ufe92\ufe90", &warnings));
    ck_assert_uint_ne(joined, draw_named("\ufe8f\ufe8f\ufe8f", &warnings));
}

TEST(a_name_is_never_markup) {
    const char *warnings = NULL;
    skip_without_font("en");
    ck_assert_uint_ne(draw_named("<span>a</span>", &warnings), draw_named("a", &warnings));
    draw_named("a & <b", &warnings);
    ck_assert_str_eq(warnings, "");
}

TEST(a_character_that_no_font_has_is_reported) {
    const char *warnings = NULL;
    skip_without_font("en");
    if (!program_shell("fc-list :charset=10fffd | grep -q .").status)
        SKIP("a font has U+10FFFD");
    draw_named("a\U0010fffd", &warnings);
    REQUIRE_CONTAINS(warnings, "no installed font has the character U+10FFFD");
}

TEST(with_no_fonts_the_map_is_drawn_without_text) {
    write_corridor("");
    scratch_write("fonts.conf", "<fontconfig/>");
    struct process program = program_shell("FONTCONFIG_FILE=$PWD/fonts.conf troupe soundmap c.yaml "
                                           "-o map.png --step 1 --size 520");
    REQUIRE_EXIT(program, 0);
    REQUIRE_CONTAINS(program.err, "no font is installed");
    require_band(2, 8);
}

TEST(only_drawing_needs_pango) {
    write_corridor("");
    scratch_write("libpangocairo-1.0.so.0", "not a library");
    struct process printing = program_shell("LD_LIBRARY_PATH=$PWD troupe soundmap c.yaml");
    REQUIRE_EXIT(printing, 0);
    struct process program = program_shell("LD_LIBRARY_PATH=$PWD troupe soundmap c.yaml -o m.png");
    REQUIRE_EXIT(program, 5);
    REQUIRE_CONTAINS(program.err, "drawing needs Pango and cairo");
    ck_assert(!scratch_exists("m.png"));
}

/* At 50 pixels to the millimetre, the path's ends are 2^24 pixels away, beyond cairo's range. */
TEST(a_path_crosses_a_greatly_enlarged_area) {
    scratch_write("o.yaml", "troupe: 1\nsounds: {a: {max: 1000, falloff: linear}}\n"
                            "objects: {b: {at: [-335.5, 0], hum: a}}\n");
    REQUIRE_EXIT(TROUPE("soundmap", "o.yaml", "--to", "335.5,0", "--area", "0,-0.005,0.01,0.005",
                        "--step", "0.001", "--size", "500", "-o", "map.png"),
                 0);
    ck_assert_uint_eq(pixel(10, 250), WAY_COLOUR);
    ck_assert_uint_eq(pixel(490, 250), WAY_COLOUR);
    ck_assert_uint_eq(pixel(250, 240), PAINT_HEARD.colour);
}

static const struct {
    const char *option, *value, *message;
} refusals[] = {
    {"--mode", "gap", "did you mean 'gaps'"},
    {"--mode", "paths", "no listener"},
    {"--noise", "5", "needs both"},
    {"--to", "0.5,0.5", "inside a wall"},
    {"--to", "nobody", "an entity's name"},
    {"--storey", "2", "has 1 at y = 0 m"},
    {"--open", "hatch,hutch", "did you mean 'hatch'"},
    {"--size", "100000", "from 100 to 8000"},
    {"--step", "0", "--step needs"},
    {"--step", "0.001", "the limit is"},
    {"--area", "1,2,3", "two opposite corners"},
    {"--area", "50,50,60,60", "no floor"},
};

TEST_EACH(bad_options_are_refused_and_leave_no_picture, COUNT_OF(refusals)) {
    struct process program = TROUPE("soundmap", write_corridor(""), "-o", "map.png",
                                    refusals[index].option, refusals[index].value);
    REQUIRE_EXIT(program, 2);
    REQUIRE_CONTAINS(program.err, refusals[index].message);
    ck_assert(!scratch_exists("map.png"));
}

TEST(each_band_is_darker_than_the_last) {
    uint32_t last = UINT32_MAX;
    for (int band = 0; band < PICTURE_BANDS; band++) {
        uint32_t rgb = picture_band_paint(band).colour;
        uint32_t luma = 2126 * (rgb >> 16) + 7152 * (rgb >> 8 & 0xff) + 722 * (rgb & 0xff);
        ck_assert_uint_lt(luma, last);
        last = luma;
    }
}

static void check_storeys(void *pool) {
    /* A yard of 10 by 10 m, and 3 m above it a deck of 4 by 10 and a shelf of 2 by 2. No stair
     * leads to the deck, but it has a roof. */
    static const struct point corners[] = {
        {0, 0, 0},       {0, 0, 10000},      {10000, 0, 10000},   {10000, 0, 0},
        {0, 3000, 0},    {0, 3000, 10000},   {4000, 3000, 10000}, {4000, 3000, 0},
        {7000, 3000, 0}, {7000, 3000, 2000}, {9000, 3000, 2000},  {9000, 3000, 0},
        {0, 6000, 0},    {0, 6000, 10000},   {4000, 6000, 10000}, {4000, 6000, 0}};
    static const struct triangle triangles[] = {{{0, 1, 2}},    {{0, 2, 3}},   {{4, 5, 6}},
                                                {{4, 6, 7}},    {{8, 9, 10}},  {{8, 10, 11}},
                                                {{12, 13, 14}}, {{12, 14, 15}}};
    struct mesh mesh = {.vertices = {corners, COUNT_OF(corners)},
                        .triangles = triangles,
                        .triangle_count = COUNT_OF(triangles),
                        .walker = WALKER_DEFAULT_SIZE};
    /* The shelf counts only once something stands on it. */
    static const size_t squares[] = {400, 160, 176};
    struct level *level = NULL;
    struct error error;
    struct plan_box box;
    REQUIRE_OK(level_make_mesh(&mesh, &level, &error), error);
    struct storeys storeys = plan_storeys(pool, (struct plan_subject){.level = level});
    ck_assert_uint_eq(storeys.count, 2);
    ck_assert(plan_bounds(level, &box));
    for (size_t i = 0; i < COUNT_OF(squares); i++) {
        struct plan_subject subject = {level, {&(struct point){8000, 3000, 1000}, i == 2}};
        ck_assert_int_eq(storeys.items[i > 0].y_mm, i ? 3000 : 0);
        struct plan plan = plan_make(pool, subject, storeys.items[i > 0], box, 500);
        size_t floor = 0;
        for (size_t j = 0; j < plan_square_count(&plan); j++)
            floor += plan.ground[j] == PLAN_FLOOR;
        ck_assert_uint_eq(floor, squares[i]);
    }
    level_destroy(level);
}

TEST(a_mesh_has_a_plan_for_each_storey) {
    struct pool pool = {0};
    struct error error;
    REQUIRE_OK(pool_run(&pool, check_storeys, &pool, &error), error);
    pool_release(&pool);
}
