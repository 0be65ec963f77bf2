/* Zones, characters and matrices, as compiled. */
#include "base/random.h"
#include "content/fixture.h"

TEST(gaits_change_at_the_published_speeds) {
    static const int64_t least[GAIT_COUNT] = {0, 210, 1110, 2100, 2760, 3900};
    const struct character character = {.gait_scale = 3000};
    for (int gait = GAIT_SNEAK; gait < GAIT_COUNT; gait++) {
        ck_assert_int_eq(character_gait(&character, least[gait] - 1), gait - 1);
        ck_assert_int_eq(character_gait(&character, least[gait]), gait);
    }
}

static const char *cell(const struct content *content, const char *previous, const char *current) {
    const struct character *character = map_get_text(&content->characters, "boy");
    const struct sound *sound = NULL;
    if (!matrix_find(character->matrix, previous, current, &sound))
        return "blank";
    return sound ? sound->name : "silence";
}

TEST(a_blank_cell_falls_back_to_any_and_none_does_not) {
    struct content *content =
        fixture_content("troupe: 1\nsounds: {tap: {}, thud: {}}\n"
                        "clips: {dive: {length: 1, events: {hit: {at: 1, matrix: roll}}}}\n"
                        "characters: {boy: {matrix: {any: {walk: tap, run: tap},\n"
                        "  roll: {walk: thud, run: }, land: {walk: none}}}}\n");
    ck_assert_str_eq(cell(content, "roll", "walk"), "thud");
    ck_assert_str_eq(cell(content, "roll", "run"), "tap");
    ck_assert_str_eq(cell(content, "idle", "walk"), "tap");
    ck_assert_str_eq(cell(content, "land", "walk"), "silence");
    ck_assert_str_eq(cell(content, "roll", "jog"), "blank");
    content_destroy(content);
}

TEST(a_matrix_may_be_a_csv_file) {
    const char *path = scratch_write(
        "s.yaml", "troupe: 1\nsounds: {tap: {}}\ncharacters: {boy: {matrix: steps.csv}}\n");
    struct content *content = NULL;
    struct error error;
    scratch_write("steps.csv", "from,walk,run\nany,tap,tap\nidle,,none\n");
    REQUIRE_OK(content_load(path, NULL, &content, &error), error);
    ck_assert_str_eq(cell(content, "idle", "walk"), "tap");
    ck_assert_str_eq(cell(content, "idle", "run"), "silence");
    content_destroy(content);
    scratch_write("steps.csv", "from,walk,run\nany,tap,tap\nidle,,tip\n");
    ck_assert_int_eq(content_load(path, NULL, &content, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, "steps.csv:3:");
}

static const char *const refusals[][2] = {
    {"characters: {a: {matrix: {any: {wlak: none}}}}", "2:33: unknown matrix key \"wlak\""},
    {"characters: {a: {matrix: {any: {walk: tap}}}}", "2:39: unknown sound \"tap\""},
    {"characters: {a: {step_noise: {trot: 1}}}", "unknown key \"trot\""},
    {"characters: {a: {stride: 0}}", "stride"},
    {"actors: {a: {character: boy}}", "unknown character \"boy\""},
    {"zones: {z: {box: [0, 0, 1, 1]}}", "two opposite corners"},
    {"zones: {z: {box: [[0, 0], [1, 1, 1]]}}", "both corners"},
    {"zones: {z: {box: [[0, 0], [0, 1]]}}", "covers no floor"},
    {"zones: {z: {box: [[0, 0], [1, 1]], material: tin}}", "unknown material \"tin\""},
    {"zones: {z: {box: [[0, 0], [1, 1]], layer: watr}}", "did you mean \"water\""},
    {"zones: {z: {box: [[0, 0], [1, 1]], for: [a]}}", "\"for\" needs"},
    {"interactions: {i: {roles: [a, b]}}\nzones: {z: {box: [[0, 0], [1, 1]], on_enter: i}}",
     "at most one role"},
};

TEST_EACH(mistakes_are_named, COUNT_OF(refusals)) {
    struct source source = {"z.yaml", scratch_printf("troupe: 1\n%s\n", refusals[index][0])};
    struct content *content = NULL;
    struct error error;
    ck_assert_int_eq(content_restore_sources(&source, 1, (struct span){0}, &content, &error),
                     STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, refusals[index][1]);
}

enum { ZONES = 300, SIDE = 200 };

static int32_t draw(struct random *random, uint64_t below) {
    return (int32_t)(random_next(random) % below);
}

static void count_zone(void *context, const struct zone *zone) {
    ((int *)context)[zone->line]++;
}

/* Each axis moves a millimetre every two microseconds, or stays, so odd times are off every face.
 */
static bool holds(const struct zone *zone, const int32_t *from, const int32_t *way, int64_t at_us) {
    bool inside = true;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t doubled = 2 * (int64_t)from[axis] + way[axis] * at_us;
        inside &= doubled >= 2 * zone->box.low[axis] && doubled < 2 * zone->box.high[axis];
    }
    return inside;
}

TEST(the_tree_finds_what_trying_every_zone_does) {
    static struct zone items[ZONES];
    struct random random = {.key = 6};
    struct pool pool = {0};
    for (int i = 0; i < ZONES; i++) {
        items[i].line = i;
        for (size_t axis = 0; axis < 3; axis++) {
            items[i].box.low[axis] = draw(&random, SIDE);
            items[i].box.high[axis] = items[i].box.low[axis] + 1 + draw(&random, SIDE / 3);
        }
    }
    struct zones zones = {.items = items, .count = ZONES};
    zones_index(&zones, &pool);
    int hits = 0;
    for (int round = 0; round < 100; round++) {
        int32_t from[3];
        int32_t way[3];
        for (size_t axis = 0; axis < 3; axis++) {
            from[axis] = draw(&random, SIDE);
            way[axis] = draw(&random, 3) - 1;
        }
        struct passage passage = {
            {from[0], from[1], from[2]},
            {from[0] + 50 * way[0], from[1] + 50 * way[1], from[2] + 50 * way[2]},
            0,
            100};
        for (int64_t now_us = 0; now_us < passage.end_us;) {
            int seen[ZONES] = {0};
            int64_t next_us = zones_along(&zones, &passage, now_us, count_zone, seen);
            ck_assert_int_gt(next_us, now_us);
            for (int64_t at_us = now_us + 1; at_us < next_us; at_us += 2) {
                int wrong = 0;
                for (int i = 0; i < ZONES; i++) {
                    wrong += seen[i] != holds(&items[i], from, way, at_us);
                    hits += seen[i];
                }
                ck_assert_int_eq(wrong, 0);
            }
            now_us = next_us;
        }
    }
    ck_assert_int_gt(hits, 1000);
    pool_release(&pool);
}
