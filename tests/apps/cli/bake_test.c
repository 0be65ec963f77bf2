/* troupe bake, the cache, and troupe hear on a mesh, as a user meets them. */
#include "support/program.h"
#include "support/test.h"
#include "world/built.h"

#include <glob.h>
#include <jansson.h>

/* Two rooms with a doorway, and a sealed hut in another sector. */
static void write_level(int32_t hut_width_mm) {
    struct built built = {.origin = {2000, 1000, 2000}};
    built_rooms(&built, 2, 1, 4000, true);
    built_room(&built, (struct point){76000, 0, 0}, hut_width_mm, 4000);
    struct bytes text = {0};
    built_obj(&built, &text);
    scratch_write("house.obj", bytes_text(&text));
    bytes_release(&text);
    built_release(&built);
}

/* As JSON text. */
static const char *field_of(struct process program, const char *name) {
    REQUIRE_EXIT(program, 0);
    json_t *result = json_loads(program.out, 0, NULL);
    char text[256] = "";
    json_dumpb(json_object_get(result, name), text, sizeof text - 1,
               JSON_ENCODE_ANY | JSON_REAL_PRECISION(3));
    json_decref(result);
    return scratch_printf("%s", text);
}

static struct process bake(const char *cache, const char *threads) {
    return TROUPE("bake", "house.obj", "--cache", cache, "--threads", threads, "--json");
}

static struct process explain(const char *to, const char *range, const char *cache) {
    return TROUPE("hear", "house.obj", "--from", "4,2.6,3", "--to", to, "--range", range,
                  "--explain", "--cache", cache, "--json");
}

static const char *sector_file(const char *cache, size_t index) {
    glob_t found;
    ck_assert_int_eq(glob(scratch_printf("%s/*", scratch_path(cache)), 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 2);
    const char *name = scratch_printf("%s%s", cache, strrchr(found.gl_pathv[index], '/'));
    globfree(&found);
    return name;
}

TEST(a_bake_is_the_same_bytes_on_any_number_of_threads) {
    write_level(4000);
    ck_assert_str_eq(field_of(bake("one", "1"), "hash"), field_of(bake("many", "7"), "hash"));
    for (size_t i = 0; i < 2; i++)
        ck_assert(span_equal(scratch_read_bytes(sector_file("one", i)),
                             scratch_read_bytes(sector_file("many", i))));
}

TEST(an_edit_rebakes_only_the_sector_that_it_touches) {
    write_level(4000);
    ck_assert_str_eq(field_of(bake("cache", "2"), "baked"), "2");
    ck_assert_str_eq(field_of(bake("cache", "2"), "baked"), "0");
    write_level(5000);
    struct process edited = bake("cache", "2");
    ck_assert_str_eq(field_of(edited, "baked"), "1");
    ck_assert_str_eq(field_of(edited, "reused"), "1");
    ck_assert_str_eq(field_of(edited, "hash"), field_of(bake("fresh", "2"), "hash"));
}

TEST(a_baked_level_file_stands_in_for_its_mesh) {
    write_level(4000);
    const char *hash = field_of(TROUPE("bake", "house.obj", "-o", "house.level", "--json"), "hash");
    struct process again = TROUPE("bake", "house.level", "--json");
    ck_assert_str_eq(field_of(again, "hash"), hash);
    ck_assert_str_eq(field_of(again, "baked"), "0");
}

/* Squares of ground, in a row along the diagonal. */
static void write_ground(int32_t squares, int32_t side_mm, int32_t apart_mm) {
    struct built built = {0};
    for (int32_t i = 0; i < squares; i++) {
        built.origin =
            (struct point){2000 + i * apart_mm, 1000 + i * apart_mm / 4, 2000 + i * apart_mm};
        built_box(&built, (struct point){0, -200, 0}, (struct point){side_mm, 0, side_mm});
        built_wall(&built, (struct point){4000, 0, 0}, (struct point){4000, 0, 8000}, 2000);
    }
    struct bytes text = {0};
    built_obj(&built, &text);
    scratch_write("house.obj", bytes_text(&text));
    bytes_release(&text);
    built_release(&built);
}

TEST(islands_far_apart_bake_only_their_own_sectors) {
    write_ground(2, 10000, 7920000);
    ck_assert_str_eq(field_of(bake("cache", "1"), "sectors"), "2");
    ck_assert_str_eq(field_of(TROUPE("hear", "house.obj", "--from", "7924,1982.6,7923", "--to",
                                     "7928,1982.6,7923", "--range", "9", "--json"),
                              "path_m"),
                     "4.13");
}

TEST(a_huge_level_is_baked_only_where_noises_reach) {
    write_ground(1, 8000000, 0);
    struct process baked = bake("cache", "1");
    ck_assert_str_eq(field_of(baked, "too_large"), "true");
    ck_assert(!scratch_exists("cache"));
    ck_assert_str_eq(field_of(explain("8,2.6,3", "9", "cache"), "path_m"), "4.13");
    glob_t found;
    ck_assert_int_eq(glob(scratch_printf("%s/*", scratch_path("cache")), 0, NULL, &found), 0);
    ck_assert_uint_le(found.gl_pathc, 4);
    globfree(&found);
}

TEST(a_damaged_cache_is_rebuilt) {
    write_level(4000);
    const char *hash = field_of(bake("cache", "1"), "hash");
    const char *name = sector_file("cache", 0);
    struct span good = scratch_read_bytes(name);
    struct bytes flipped = {0};
    bytes_append(&flipped, good.data, good.size);
    flipped.data[good.size / 2] ^= 4;
    const struct span damages[] = {{good.data, 0},
                                   {good.data, good.size - 1},
                                   bytes_span(&flipped),
                                   scratch_read_bytes(sector_file("cache", 1))};
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        scratch_write_bytes(name, damages[i].data, damages[i].size);
        struct process again = bake("cache", "1");
        ck_assert_str_eq(field_of(again, "baked"), "1");
        ck_assert_str_eq(field_of(again, "hash"), hash);
        ck_assert(span_equal(scratch_read_bytes(name), good));
    }
    bytes_release(&flipped);
}

TEST(a_cache_that_cannot_be_written_is_done_without) {
    write_level(4000);
    struct process baked = bake("house.obj/cache", "1");
    ck_assert_str_eq(field_of(baked, "cache"), "null");
    REQUIRE_CONTAINS(baked.err, "cannot keep baked sectors in house.obj/cache");
    ck_assert_str_eq(explain("8,2.6,3", "9", "house.obj/cache").out,
                     explain("8,2.6,3", "9", "cache").out);
}

TEST(hear_explains_a_way_and_each_failure_on_a_mesh) {
    write_level(4000);
    struct process heard = explain("8,2.6,3", "9", "cache");
    ck_assert_str_eq(field_of(heard, "path_m"), "4.13");
    ck_assert_str_eq(field_of(heard, "reason"), "null");
    struct process far = explain("8,2.6,3", "4.05", "cache");
    ck_assert_str_eq(field_of(far, "reason"), "\"way_too_long\"");
    ck_assert_str_eq(field_of(far, "points"), field_of(heard, "points"));
    ck_assert_str_eq(field_of(explain("8,2.6,3", "3", "cache"), "reason"), "\"out_of_range\"");
    ck_assert_str_eq(field_of(explain("80,2.6,3", "99", "cache"), "reason"), "\"no_way\"");
    struct process buried = explain("6,2.6,3", "9", "cache");
    REQUIRE_EXIT(buried, STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(buried.err, "--to: [6, 2.6, 3] is inside a wall");
}

TEST(hear_names_the_doors_on_a_grid_in_order) {
    scratch_write("doors.txt", ".\n/\n.\n+\n.\n");
    struct process program = TROUPE("hear", "doors.txt", "--from", "0.5,4.5", "--to", "0.5,0.5",
                                    "--range", "6", "--explain");
    ck_assert_str_eq(program.out,
                     "[0.5, 1.6, 4.5] to [0.5, 1.6, 0.5]: not heard, because of a closed door\n"
                     "  they are 4 m apart, and the range is 6 m\n"
                     "  the way is 4 m: [0.5, 1.6, 4.5] [0.5, 1.6, 0.5]\n"
                     "  through the door door_2, closed, with transmission 0.5\n"
                     "  through the door door_1, open\n"
                     "  which leaves 3 m of the range\n");
}

TEST(a_run_bakes_by_itself_and_the_budget_leaves_its_hash_alone) {
    write_level(4000);
    scratch_write("house.yaml", "troupe: 1\n"
                                "level: {file: house.obj}\n"
                                "sounds: {shout: {noise: 9}}\n"
                                "actors: {ann: {at: [4, 1, 3]}, bob: {at: [8, 1, 3]}}\n"
                                "script: [{at: 0, sound: shout, from: ann}]\n");
    struct process cold = TROUPE("run", "house.yaml", "--json");
    ck_assert(scratch_exists(".cache/troupe"));
    ck_assert_str_eq(
        field_of(cold, "hash"),
        field_of(TROUPE("run", "house.yaml", "--json", "--acoustic-budget", "1"), "hash"));
    ck_assert_str_eq(
        TROUPE("sql", "SELECT DISTINCT round(path_m, 1) AS m FROM hearing", "--csv").out,
        "m\r\n4.1\r\n");
}
