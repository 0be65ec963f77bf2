/* The cache of baked sectors stays within its limit, and removes nothing that is not its own. */
#include "runtime/sessions.h"
#include "world/built.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 24 * HOUR_S, MEGABYTE = 1000000 };

#define ZSTD "\x28\xb5\x2f\xfd"

/* Huts in rows, one to a sector. The first has that width. */
static void write_level(int32_t huts, int32_t width_mm) {
    struct built built = {.origin = {14000, 1000, 14000}};
    for (int32_t i = 0; i < huts; i++)
        built_room(&built, (struct point){i % 20 * 72000, 0, i / 20 * 72000}, i ? 1000 : width_mm,
                   1000);
    struct bytes text = {0};
    built_obj(&built, &text);
    scratch_write("huts.obj", bytes_text(&text));
    bytes_release(&text);
    built_release(&built);
}

static json_t *bake(const char *limit) {
    struct process run = TROUPE("bake", "huts.obj", "--cache", "cache", "--json", limit);
    REQUIRE_EXIT(run, 0);
    return sessions_json(run);
}

static void set_age(const char *path, int age_s) {
    struct timespec then = {.tv_sec = time(NULL) - age_s};
    ck_assert(!utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, AT_SYMLINK_NOFOLLOW));
}

static void set_all_ages(int age_s) {
    glob_t found;
    ck_assert(!glob(scratch_path("cache/*"), 0, NULL, &found));
    for (size_t i = 0; i < found.gl_pathc; i++)
        set_age(found.gl_pathv[i], age_s);
    globfree(&found);
}

static const char *plant(const char *name, const char *start, int size, int age_s) {
    const char *path = scratch_write(scratch_printf("cache/%s", name), start);
    ck_assert(!truncate(path, size));
    set_age(path, age_s);
    return path;
}

static const char *sector_name(int number) {
    return scratch_printf("%016x.sector", number);
}

TEST_EACH(the_sectors_least_recently_used_go_first, 2) {
    enum { PLANTED = 30 };
    const char *planted[PLANTED];
    int limit = (index ? 1000 : 1) * MEGABYTE;
    for (int i = 0; i < PLANTED; i++) /* neither their names nor their order tell their ages */
        planted[i * 7 % PLANTED] =
            plant(sector_name(i), ZSTD, limit / 10, (1 + i * 7 % PLANTED) * MINUTE_S);
    write_level(1, 2000);
    bake(index ? NULL : "--cache-limit=1");
    int kept = 0;
    while (kept < PLANTED && scratch_exists(planted[kept]))
        kept++;
    REQUIRE(kept >= 7 && kept <= 9, "%d tenths of the limit were kept", kept);
    for (int i = kept; i < PLANTED; i++)
        ck_assert(!scratch_exists(planted[i]));
}

TEST(a_sector_that_is_used_becomes_the_newest) {
    write_level(1, 2000);
    bake(NULL);
    set_all_ages(DAY_S);
    const char *unused = plant(sector_name(1), ZSTD, MEGABYTE, HOUR_S);
    ck_assert(NUMBER_AT(bake("--cache-limit=1"), "reused") == 1);
    ck_assert(scratch_exists(unused)); /* a run that bakes nothing does not read the folder */
    write_level(1, 3000);
    bake("--cache-limit=1");
    ck_assert(!scratch_exists(unused));
    write_level(1, 2000);
    ck_assert(NUMBER_AT(bake("--cache-limit=1"), "reused") == 1);
}

TEST(only_its_own_stale_files_go) {
    const char *const going[] = {
        plant(sector_name(1), ZSTD, 100, 31 * DAY_S),
        plant(sector_name(2), "", 0, 31 * DAY_S),
        plant(sector_name(3), ZSTD, 100, -400 * DAY_S),
        plant("0000000000000004.sector.a1B2c3", ZSTD, 100, 2 * HOUR_S),
    };
    const char *const staying[] = {
        plant(sector_name(5), ZSTD, 100, 29 * DAY_S),
        plant("0000000000000006.sector.a1B2c3", ZSTD, 100, MINUTE_S),
        plant(sector_name(7), "notes", 9 * MEGABYTE, 99 * DAY_S),
        plant("0000000000000008.sector.backup", "notes", 100, 99 * DAY_S),
        plant("0000000000000009.sector.zst", ZSTD, 100, 99 * DAY_S),
        plant("north.sector", ZSTD, 9 * MEGABYTE, 99 * DAY_S),
        plant("000000000000000a.sector/000000000000000b.sector", ZSTD, 100, 99 * DAY_S),
        scratch_path("cache/000000000000000c.sector"),
    };
    ck_assert(!symlink("north.sector", staying[COUNT_OF(staying) - 1]));
    set_age(staying[COUNT_OF(staying) - 1], 99 * DAY_S);
    write_level(1, 2000);
    bake("--cache-limit=1");
    for (size_t i = 0; i < COUNT_OF(going); i++)
        REQUIRE(!scratch_exists(going[i]), "%s is still there", going[i]);
    for (size_t i = 0; i < COUNT_OF(staying); i++)
        REQUIRE(scratch_exists(staying[i]), "%s is gone", staying[i]);
}

/* Each sector counts as 4,096 bytes, so these are 1.2 MB. */
TEST(a_level_larger_than_the_limit_is_baked_only_once) {
    write_level(300, 2000);
    ck_assert(NUMBER_AT(bake("--cache-limit=1"), "baked") == 300);
    set_all_ages(DAY_S);
    write_level(300, 3000);
    json_t *edited = bake("--cache-limit=1");
    ck_assert(NUMBER_AT(edited, "baked") == 1 && NUMBER_AT(edited, "reused") == 299);
    ck_assert_str_eq(program_shell("ls cache | grep -c .").out, "300\n");
}

TEST(processes_that_trim_one_folder_all_get_the_right_graph) {
    struct process bakes[3];
    const char *hashes[COUNT_OF(bakes)];
    for (size_t i = 0; i < COUNT_OF(bakes); i++) {
        write_level(20, 2000 + 100 * (int32_t)i);
        scratch_write(scratch_printf("%zu.obj", i), scratch_read("huts.obj"));
        hashes[i] = TEXT_AT(bake(NULL), "hash");
    }
    ck_assert_int_eq(program_shell("rm -r cache").status, 0);
    for (int i = 0; i < 200; i++)
        plant(sector_name(i), ZSTD, MEGABYTE / 10, DAY_S + i);
    for (size_t i = 0; i < COUNT_OF(bakes); i++)
        bakes[i] = TROUPE_START("bake", scratch_printf("%zu.obj", i), "--cache=cache",
                                "--cache-limit=1", "--json");
    for (size_t i = 0; i < COUNT_OF(bakes); i++) {
        struct process done = program_wait(bakes[i]);
        ck_assert_str_eq(done.err, "");
        ck_assert_str_eq(TEXT_AT(sessions_json(done), "hash"), hashes[i]);
    }
    ck_assert(!scratch_exists(scratch_printf("cache/%s", sector_name(10))));
}
