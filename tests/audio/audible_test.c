/* Captions against the level measured in the WAV that `troupe mix` writes. */
#include "base/random.h"
#include "runtime/sessions.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>

/* The sample is low enough to pass the filter that muffles, and faint enough for no limiting. */
enum { RATE = 8000, TONE_HZ = 40, SLOT_S = 3, SHOTS = 12, GAIN_DB = 30 };
#define TONE_PEAK 0.1
#define THRESHOLD_DB (-60.0)
#define SLACK_DB 0.5

static void write_tone(void) {
    static double frames[RATE];
    for (size_t i = 0; i < RATE; i++)
        frames[i] = TONE_PEAK * sin(2 * M_PI * TONE_HZ * (double)i / RATE);
    SF_INFO info = {.samplerate = RATE, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE *file = sf_open(scratch_write("tone.wav", ""), SFM_WRITE, &info);
    ck_assert_int_eq(sf_writef_double(file, frames, RATE), RATE);
    sf_close(file);
}

static void run_and_mix(const char *scenario) {
    write_tone();
    struct process process = TROUPE("run", scratch_write("s.yaml", scenario));
    REQUIRE_EXIT(process, 0);
    process = program_shell(
        scratch_printf("troupe mix last -o o.wav --dry --rate %d --gain %d", RATE, GAIN_DB));
    REQUIRE_EXIT(process, 0);
}

/* The gain that the tone was played with, over the half second from that time. */
static double measured_db(double from_s) {
    static double frames[RATE];
    SF_INFO info = {0};
    SNDFILE *file = sf_open(scratch_path("o.wav"), SFM_READ, &info);
    REQUIRE(file && sf_seek(file, lround(from_s * RATE), SEEK_SET) >= 0, "no WAV");
    ck_assert_int_eq(sf_readf_double(file, frames, RATE / 2), RATE / 2);
    sf_close(file);
    double energy = 0;
    for (size_t i = 0; i < RATE; i++)
        energy += frames[i] * frames[i];
    return 20 * log10(sqrt(4 * energy / RATE) / TONE_PEAK) - GAIN_DB;
}

/* Two rooms with a door between them, a pillar, and a sealed cell, at any scale. */
static const char plan[] = "....#....\\n.#..+....\\n....#..##\\n....#..#.";
static const int floors[][2] = {{0, 0}, {2, 1}, {3, 3}, {0, 2}, {5, 1}, {8, 0}, {6, 3}, {8, 3}};

struct setting {
    struct random random;
    double cell_m;
    const char *head;
};

static const char *any_place(struct setting *scene) {
    const int *cell = floors[random_below(&scene->random, COUNT_OF(floors))];
    double x = cell[0] + (double)random_between(&scene->random, 1, 9) / 10;
    return scratch_printf("[%.2f, %.2f]", x * scene->cell_m, (cell[1] + 0.5) * scene->cell_m);
}

static const char *any_sound(struct setting *scene) {
    const char *reach =
        PICK(&scene->random, "", "", "noise: 6,", "noise: 300,", "max: 12,", "min: 9,",
             "max: 400, falloff: inverse,", "max: 90, noise: 3, falloff: linear,");
    return scratch_printf("{%s volume: %s, file: tone.wav}", reach,
                          PICK(&scene->random, "100", "100", "400", "0", "10", "2", "0.5"));
}

static struct setting any_scene(int seed) {
    static const double cells_m[] = {1, 4, 25, 100};
    struct setting scene = {random_stream((uint64_t)seed, "", "scene"), cells_m[seed % 4], NULL};
    scene.head = scratch_printf(
        "troupe: 1\nduration: %d\nlevel: {text: \"%s\", cell: %g}\nlistener: h\n"
        "actors: {h: {at: [%g, %g]}}\ndoors: {d: {at: [%g, %g], transmission: %s}}\n",
        SHOTS * SLOT_S, plan, scene.cell_m, 0.5 * scene.cell_m, 1.5 * scene.cell_m,
        4.5 * scene.cell_m, 1.5 * scene.cell_m, PICK(&scene.random, "0.5", "0.1", "0.01", "0"));
    return scene;
}

/* Returns whether it was heard. */
static bool require_agreement(int slot, double db, bool captioned) {
    REQUIRE(captioned ? db >= THRESHOLD_DB - SLACK_DB : isinf(db),
            "slot %d is at %.1f dB, and has %s caption", slot, db, captioned ? "a" : "no");
    return captioned;
}

TEST(a_one_off_has_a_caption_just_when_it_is_in_the_mix) {
    int heard = 0;
    for (int seed = 0; seed < 8; seed++) {
        struct setting scene = any_scene(seed);
        const char *sounds = "sounds:\n";
        const char *script = "script:\n";
        for (int i = 0; i < SHOTS; i++) {
            sounds = scratch_printf("%s  s%d: %s\n", sounds, i, any_sound(&scene));
            const char *open = PICK(&scene.random, "true", "false", "false");
            script = scratch_printf(
                "%s  - {at: %d, door: d, open: %s}\n  - {at: %d, sound: s%d, from: %s}\n", script,
                i * SLOT_S, open, i * SLOT_S + 1, i, any_place(&scene));
        }
        run_and_mix(scratch_printf("%s%s%s", scene.head, sounds, script));
        const char *told = sessions_sql(scratch_printf(
            "SELECT coalesce(group_concat(sound || ';'), '-') FROM captions WHERE session = %d",
            seed + 1));
        for (int i = 0; i < SHOTS; i++)
            heard += require_agreement(i, measured_db(i * SLOT_S + 1.25),
                                       strstr(told, scratch_printf("s%d;", i)));
    }
    REQUIRE(heard > 20 && heard < 8 * SHOTS - 20, "%d were heard", heard);
}

TEST(a_loop_has_a_caption_just_while_it_is_in_the_mix) {
    int heard = 0;
    for (int seed = 0; seed < 8; seed++) {
        struct setting scene = any_scene(seed);
        const char *script = "script:\n";
        for (int i = 0; i < SHOTS; i++) {
            const char *volume = PICK(&scene.random, "100", "400", "0", "3", "0.3", "0.1");
            const char *max = PICK(&scene.random, "10", "60", "900");
            script = scratch_printf("%s  - {at: %d, place: pump, to: %s}\n"
                                    "  - {at: %d, tune: hum, volume: %s, max: %s}\n",
                                    script, i * SLOT_S, any_place(&scene), i * SLOT_S, volume, max);
        }
        run_and_mix(scratch_printf("%ssounds: {hum: {file: tone.wav}}\n"
                                   "objects: {pump: {at: %s, hum: hum}}\n%s",
                                   scene.head, any_place(&scene), script));
        for (int i = 0; i < SHOTS; i++) {
            const char *news = sessions_sql(scratch_printf(
                "SELECT coalesce((SELECT news FROM captions WHERE session = %d AND at_ms < %d "
                "ORDER BY at_ms DESC), 'fades')",
                seed + 1, (i + 1) * SLOT_S * 1000));
            heard += require_agreement(i, measured_db(i * SLOT_S + 2), strcmp(news, "fades") != 0);
        }
    }
    REQUIRE(heard > 20 && heard < 8 * SHOTS - 20, "%d were heard", heard);
}

/* The pillar is 1 m wide and halfway, so it hardly bends the way. */
TEST(a_far_shot_behind_a_pillar_fades_with_distance_like_any_other) {
    static const int distances_m[] = {40, 60, 400, 1800, 2200};
    const char *row = scratch_printf("%2300s", "");
    char *open = memset((char *)row, '.', strlen(row));
    const char *script = "";
    for (size_t i = 0; i < COUNT_OF(distances_m); i++)
        script = scratch_printf("%s  - {at: %zu, sound: shot, from: [%d.5, 1.5]}\n", script,
                                i * SLOT_S, distances_m[i]);
    run_and_mix(scratch_printf(
        "troupe: 1\nduration: 15\nlevel: {text: \"%s\\n%.20s#%s\\n%s\"}\nlistener: h\n"
        "actors: {h: {at: [0.5, 1.5]}}\nsounds: {shot: {file: tone.wav}}\nscript:\n%s",
        open, open, open + 21, open, script));
    for (size_t i = 0; i + 1 < COUNT_OF(distances_m); i++)
        ck_assert_double_eq_tol(measured_db((double)i * SLOT_S + 0.25),
                                20 * log10(2.0 / distances_m[i]), SLACK_DB);
    ck_assert(isinf(measured_db(4 * SLOT_S + 0.25)));
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM captions"), "4");
}
