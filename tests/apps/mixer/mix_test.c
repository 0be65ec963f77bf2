/* `troupe mix`, measured on the WAV. */
#include "apps/mixer/wave.h"
#include "support/program.h"
#include "support/test.h"

#include <math.h>
#include <sndfile.h>
#include <stdlib.h>

enum { RATE = 16000, LEFT = 0, RIGHT = 1, FULL_SCALE = 32767 };

#define REQUIRE_NEAR(value, expected, slack)                                                       \
    REQUIRE(fabs((value) - (expected)) <= (slack), "%s is %g, not %g", #value, (double)(value),    \
            (double)(expected))

struct heard {
    struct span pcm;
    size_t frames;
    const char *out, *err;
};

struct tone {
    double hz, seconds, peak;
    int rate, channels, format;
};

static void write_tone(const char *name, struct tone tone) {
    SF_INFO info = {.samplerate = tone.rate, .channels = tone.channels, .format = tone.format};
    SNDFILE *file = sf_open(scratch_write(name, ""), SFM_WRITE, &info);
    REQUIRE(file, "%s", sf_strerror(NULL));
    size_t channels = (size_t)tone.channels;
    size_t frames = (size_t)lround(tone.seconds * tone.rate);
    double *values = calloc(frames * channels, sizeof *values);
    for (size_t i = 0; i < frames; i++)
        for (size_t channel = 0; channel < channels; channel++)
            values[i * channels + channel] =
                tone.peak * cos(2 * M_PI * tone.hz * (double)i / tone.rate);
    ck_assert_int_eq(sf_writef_double(file, values, (sf_count_t)frames), (sf_count_t)frames);
    free(values);
    sf_close(file);
}

static void write_sine(const char *name, double hz, double seconds, double peak) {
    write_tone(name, (struct tone){hz, seconds, peak, RATE, 1, SF_FORMAT_WAV | SF_FORMAT_FLOAT});
}

static void record(const char *scenario) {
    struct process run =
        TROUPE("run", scratch_write("s.yaml", scenario), "--no-db", "--log", "s.log");
    REQUIRE_EXIT(run, 0);
}

/* Read by the format's own layout, and not through the library that wrote it. */
static struct heard mix_ending(int status, const char *options) {
    struct process mix =
        program_shell(scratch_printf("troupe mix s.log -o o.wav --rate %d %s", RATE, options));
    REQUIRE_EXIT(mix, status);
    struct span wav = scratch_read_bytes("o.wav");
    REQUIRE(wav.size >= 44 && !memcmp(wav.data + 8, "WAVEfmt \20\0\0\0\1\0\2\0\200\76\0\0", 20) &&
                !memcmp(wav.data + 34, "\20\0data", 6),
            "it is not 16-bit stereo at 16 kHz");
    size_t size = 0;
    for (size_t i = 0; i < 4; i++)
        size |= (size_t)wav.data[40 + i] << 8 * i;
    ck_assert_uint_eq(size, wav.size - 44);
    return (struct heard){{wav.data + 44, size}, size / 4, mix.out, mix.err};
}

static struct heard mix(const char *options) {
    return mix_ending(0, options);
}

static double value_at(struct heard heard, size_t frame, size_t ear) {
    REQUIRE(frame < heard.frames, "it has only %zu frames", heard.frames);
    const uint8_t *bytes = heard.pcm.data + 4 * frame + 2 * ear;
    return (double)(int16_t)(bytes[0] | bytes[1] << 8) / FULL_SCALE;
}

static size_t frame_at(double seconds) {
    return (size_t)lround(seconds * RATE);
}

/* The peak of a sine with the same power. */
static double level(struct heard heard, size_t ear, double from_s, double to_s) {
    double sum = 0;
    for (size_t i = frame_at(from_s); i < frame_at(to_s); i++)
        sum += pow(value_at(heard, i, ear), 2);
    return sqrt(2 * sum / (double)frame_at(to_s - from_s));
}

static double loudness(struct heard heard, double from_s, double to_s) {
    return hypot(level(heard, LEFT, from_s, to_s), level(heard, RIGHT, from_s, to_s));
}

static double level_of_pitch(struct heard heard, double hz, double from_s, double to_s) {
    double x = 0;
    double y = 0;
    for (size_t i = frame_at(from_s); i < frame_at(to_s); i++) {
        x += value_at(heard, i, LEFT) * cos(2 * M_PI * hz * (double)i / RATE);
        y += value_at(heard, i, LEFT) * sin(2 * M_PI * hz * (double)i / RATE);
    }
    return 2 * hypot(x, y) / (double)frame_at(to_s - from_s);
}

/* A click is a sharp bend. A sine's sharpest is its peak times (2 pi hz / rate) squared. */
static double sharpest_bend(struct heard heard) {
    double most = 0;
    for (size_t i = 2; i < heard.frames; i++)
        for (size_t ear = LEFT; ear <= RIGHT; ear++)
            most = fmax(most, fabs(value_at(heard, i, ear) - 2 * value_at(heard, i - 1, ear) +
                                   value_at(heard, i - 2, ear)));
    return most;
}

#define TWO_ROOMS                                                                                  \
    "troupe: 1\nlevel:\n  text: |\n    #########\n    #...#...#\n    #.../...#\n    #...#...#\n"   \
    "    #########\nlistener: hero\nactors: {hero: {at: [2.5, 2.5]}}\n"

TEST_EACH(closing_a_door_lowers_a_machine_by_its_transmission, 2) {
    double transmission = index ? 0.2 : 0.5;
    write_sine("whirr.wav", 200, 1, 0.5);
    record(scratch_printf(
        TWO_ROOMS
        "duration: 4\n%s"
        "sounds: {whirr: {min: 0, max: 20, falloff: linear, volume: 50, file: whirr.wav}}\n"
        "objects: {pump: {at: [6.5, 2.5], hum: whirr}}\n"
        "script: [{at: 2, door: door_1, open: false}]\n",
        index ? "doors: {door_1: {at: [4.5, 2.5], transmission: 0.2}}\n" : ""));
    /* 4 m of 20 leaves 80%. */
    REQUIRE_NEAR(loudness(mix("--dry"), 1, 2), 0.5 * 0.5 * 0.8, 0.001);
    struct heard heard = mix("");
    ck_assert_uint_eq(heard.frames, frame_at(4));
    REQUIRE_NEAR(loudness(heard, 3, 3.9) / loudness(heard, 1, 2), transmission, 0.002);
}

TEST(a_closed_door_dulls_a_machine_and_takes_no_more_from_its_level) {
    SF_INFO info = {.samplerate = RATE, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE *file = sf_open(scratch_write("chord.wav", ""), SFM_WRITE, &info);
    for (int i = 0; i < RATE; i++) {
        double value = 0.2 * (sin(2 * M_PI * 100 * i / RATE) + sin(2 * M_PI * 4000 * i / RATE));
        sf_writef_double(file, &value, 1);
    }
    sf_close(file);
    record(TWO_ROOMS
           "duration: 4\nsounds: {whirr: {min: 0, max: 20, falloff: linear, file: chord.wav}}\n"
           "objects: {pump: {at: [6.5, 2.5], hum: whirr}}\n"
           "script: [{at: 2, door: door_1, open: false}]\n");
    struct heard heard = mix("--dry");
    REQUIRE_NEAR(level_of_pitch(heard, 4000, 1, 2) / level_of_pitch(heard, 100, 1, 2), 1, 0.002);
    /* A pole at 3464 Hz keeps h = 0.2566 of its last value. At a quarter of the rate, two of them
     * pass (1 - h)^2 / (1 + h^2). */
    REQUIRE_NEAR(level_of_pitch(heard, 4000, 2.9, 3.9) / level_of_pitch(heard, 100, 2.9, 3.9),
                 0.519, 0.002);
    REQUIRE_NEAR(loudness(heard, 2.9, 3.9) / loudness(heard, 1, 2), 0.5, 0.002);
}

TEST(a_hall_rings_after_a_machine_has_stopped) {
    record("troupe: 1\nduration: 4\nlevel: {text: \"...\\n...\\n...\", cell: 10}\n"
           "sounds: {whirr: {}}\nobjects: {pump: {at: [15, 16], hum: whirr}}\n"
           "actors: {hero: {at: [15, 15]}}\nscript: [{at: 2, tune: whirr, on: false}]\n");
    ck_assert(loudness(mix("--dry"), 2.3, 3) == 0);
    struct heard wet = mix("");
    /* 60 dB in 1.3 s is 18.5 dB in 0.4 s. */
    REQUIRE_NEAR(20 * log10(loudness(wet, 2.3, 2.6) / loudness(wet, 2.7, 3)), 18.5, 3);
}

TEST(a_thick_door_takes_more_from_a_one_off_than_muffling_does) {
    write_sine("low.wav", 100, 0.5, 0.4);
    record(TWO_ROOMS "duration: 2\nsounds: {low: {file: low.wav}}\n"
                     "doors: {vault: {at: [4.5, 2.5], open: false, transmission: 0.1}}\n"
                     "objects: {horn: {at: [6.5, 2.5]}}\n"
                     "script: [{at: 1, sound: low, from: horn}]\n");
    REQUIRE_NEAR(loudness(mix("--dry"), 1.1, 1.4), 0.4 * 0.5 * 0.1, 0.0005);
}

TEST(the_bed_ducks_by_half_the_loudest_source) {
    write_sine("drone.wav", 100, 1, 0.4);
    record(TWO_ROOMS
           "duration: 4\nbed: drone\n"
           "sounds: {whirr: {min: 0, max: 20, falloff: linear}, drone: {file: drone.wav}}\n"
           "objects: {pump: {at: [6.5, 2.5], hum: whirr}}\n"
           "script: [{at: 2, door: door_1, open: false}]\n");
    struct heard heard = mix("--mute pump");
    REQUIRE_NEAR(loudness(heard, 1, 2), 0.4 * 0.6, 0.001);
    REQUIRE_NEAR(loudness(heard, 3, 3.9), 0.4 * 0.8, 0.001);
}

TEST(a_sound_is_panned_by_where_the_listener_faces) {
    record("troupe: 1\nduration: 6\nlistener: hero\nsounds: {whirr: {max: 20}}\n"
           "objects: {pump: {at: [3, 0], hum: whirr}}\nactors: {hero: {at: [0, 0]}}\n"
           "script: [{at: 2, turn: hero, to: pump}, {at: 4, turn: hero, to: [0, -5]}]\n");
    struct heard heard = mix("");
    /* Facing +Z with Y up, +X is on the left; tan(0.1 * 90 degrees) is 0.158. */
    REQUIRE_NEAR(level(heard, RIGHT, 1, 2) / level(heard, LEFT, 1, 2), 0.158, 0.002);
    REQUIRE_NEAR(level(heard, RIGHT, 3, 4) / level(heard, LEFT, 3, 4), 1, 0.002);
    REQUIRE_NEAR(level(heard, LEFT, 5, 5.9) / level(heard, RIGHT, 5, 5.9), 0.158, 0.002);
}

static const char far_beep[] =
    "troupe: 1\nduration: 3\nsounds: {beep: {file: audio/beep.wav}}\n"
    "actors: {hero: {at: [0, 0]}, other: {at: [0, 6]}}\nobjects: {horn: {at: [0, 8]}}\n"
    "script: [{at: 1, sound: beep, from: horn}]\n";

static const struct tone formats[] = {
    {440, 1, 0.5, 44100, 2, SF_FORMAT_WAV | SF_FORMAT_PCM_24},
    {440, 1, 0.5, 8000, 1, SF_FORMAT_AIFF | SF_FORMAT_PCM_16},
    {440, 1, 0.5, 96000, 6, SF_FORMAT_FLAC | SF_FORMAT_PCM_16},
    {440, 1, 0.5, RATE, 1, SF_FORMAT_WAV | SF_FORMAT_FLOAT},
};

TEST_EACH(a_sample_keeps_its_pitch_level_and_time_at_any_rate, COUNT_OF(formats)) {
    write_tone("audio/beep.wav", formats[index]);
    record(far_beep);
    struct heard heard = mix("--dry");
    /* 2 m over 8 m, shared between the ears. */
    REQUIRE_NEAR(level_of_pitch(heard, 440, 1.25, 1.75), 0.5 * 0.25 * M_SQRT1_2, 0.0005);
    REQUIRE_NEAR(level(heard, LEFT, 1.25, 1.75), 0.5 * 0.25 * M_SQRT1_2, 0.0005);
    ck_assert(loudness(heard, 0, 1) == 0 && loudness(heard, 1, 1.005) > 0.05);
    ck_assert(loudness(heard, 1.99, 2) > 0.05 && loudness(heard, 2.001, 3) == 0);
    REQUIRE_NEAR(loudness(mix("--dry --listener other"), 1.25, 1.75), 0.5, 0.002);
}

TEST(what_the_rate_cannot_hold_is_not_folded_down) {
    write_tone("audio/beep.wav", (struct tone){15000, 1, 0.9, 48000, 1, formats[0].format});
    record(far_beep);
    REQUIRE_NEAR(loudness(mix("--dry"), 1.25, 1.75), 0, 0.0001);
}

TEST(a_closed_door_dulls_a_sound_and_a_room_rings_after_it) {
    write_sine("low.wav", 100, 0.5, 0.4);
    write_sine("high.wav", 5000, 0.5, 0.4);
    record(TWO_ROOMS
           "duration: 5\nsounds: {low: {file: low.wav}, high: {file: high.wav}}\n"
           "objects: {horn: {at: [6.5, 2.5]}}\n"
           "script: [{at: 1, sound: high, from: horn}, {at: 2, door: door_1, open: false},\n"
           "  {at: 3, sound: high, from: horn}, {at: 4, sound: low, from: horn}]\n");
    struct heard dry = mix("--dry");
    REQUIRE_NEAR(loudness(dry, 1.1, 1.4), 0.2, 0.001);
    /* One doorway on a straight way muffles by 0.5, which halves it. */
    REQUIRE_NEAR(loudness(dry, 4.1, 4.4), 0.1, 0.001);
    ck_assert(loudness(dry, 3.1, 3.4) < 0.05 && loudness(dry, 4.55, 4.6) == 0);
    struct heard wet = mix("");
    ck_assert(loudness(wet, 4.55, 4.6) > 0.002);
    ck_assert(loudness(wet, 4.75, 4.8) < loudness(wet, 4.55, 4.6) / 10);
}

/* Each sample begins at its peak, and ends part of the way through a cycle. */
TEST_EACH(nothing_clicks, 2) {
    write_tone("rough.wav",
               (struct tone){100, 0.3325, 0.25, index ? 44100 : RATE, 1, formats[3].format});
    record(
        TWO_ROOMS
        "duration: 6\nbed: drone\n"
        "sounds: {whirr: {max: 20, file: rough.wav}, drone: {file: rough.wav}, thump: {file: "
        "rough.wav}}\n"
        "objects: {pump: {at: [6.5, 1.5], hum: whirr}}\n"
        "script: [{at: 0.5, door: door_1, open: false}, {at: 1, sound: thump, from: hero},\n"
        "  {at: 1.1, route: hero, to: [7.5, 3.5], speed: 4}, {at: 2, sound: thump, from: pump},\n"
        "  {at: 4, place: hero, to: [1.5, 1.5]}, {at: 4, sound: thump, from: pump},\n"
        "  {at: 5, remove: pump}]\n");
    struct heard heard = mix("--from 0.2525");
    ck_assert(loudness(heard, 0, 5) > 0.2);
    /* Any of these edges left as it was would bend by 0.1 or more. */
    REQUIRE_NEAR(sharpest_bend(heard), 0, 0.005);
    ck_assert(value_at(heard, 0, LEFT) == 0 && value_at(heard, heard.frames - 1, LEFT) == 0);
}

TEST(a_seamless_loop_keeps_its_phase) {
    write_tone("drone.wav", (struct tone){300, 0.5, 0.4, 44100, 2, formats[0].format});
    record("troupe: 1\nduration: 5\nbed: drone\nsounds: {drone: {file: drone.wav}}\n"
           "actors: {hero: {at: [0, 0]}}\n");
    REQUIRE_NEAR(level_of_pitch(mix(""), 300, 1, 4.9), 0.4 * M_SQRT1_2, 0.0005);
}

TEST(too_much_at_once_is_limited_and_not_clipped) {
    struct bytes script = {0};
    for (int i = 0; i < 300; i++)
        bytes_append_text(&script, "  - {at: 2, sound: boom, from: hero}\n");
    write_sine("boom.wav", 100, 0.5, 0.9);
    record(scratch_printf("troupe: 1\nduration: 3\nsounds: {boom: {file: boom.wav}}\n"
                          "actors: {hero: {at: [0, 0]}}\nscript:\n"
                          "  - {at: 1, sound: boom, from: hero}\n%s",
                          bytes_text(&script)));
    bytes_release(&script);
    struct heard heard = mix("--dry");
    REQUIRE_NEAR(loudness(heard, 1.1, 1.4), 0.9, 0.001);
    /* All of its power is still at its own pitch, at -1 dB. */
    REQUIRE_NEAR(level_of_pitch(heard, 100, 2.1, 2.4), 0.891, 0.002);
    REQUIRE_NEAR(level(heard, LEFT, 2.1, 2.4), 0.891, 0.002);
    for (size_t i = 0; i < heard.frames; i++)
        REQUIRE_NEAR(value_at(heard, i, LEFT), 0, 0.8911);
    REQUIRE_CONTAINS(heard.out, "the 44 quietest were dropped");
}

static const char busy[] =
    TWO_ROOMS "duration: 8\nsounds: {whirr: {max: 20}, ding: {}, dong: {}}\n"
              "objects: {pump: {at: [6.5, 1.5], hum: whirr}}\n"
              "script: [{at: 1, sound: ding, from: hero}, {at: 3, sound: dong, from: hero},\n"
              "  {at: 5.9, sound: ding, from: hero}, {at: 5.9, route: hero, to: [7.5, 3.5]}]\n";

TEST(a_part_is_that_part_of_the_whole) {
    record(busy);
    struct heard whole = mix("");
    struct heard part = mix("--from 6 --to 7");
    ck_assert_uint_eq(part.frames, RATE);
    for (size_t i = frame_at(0.005); i < frame_at(0.994); i++)
        REQUIRE_NEAR(value_at(part, i, LEFT), value_at(whole, frame_at(6) + i, LEFT), 0.0001);
    struct process piped =
        program_shell("troupe mix s.log -o - --rate 16000 --from 6 --to 7 | cmp - o.wav");
    REQUIRE_EXIT(piped, 0);
}

static void load_from(const char *save_at, const char *scenario) {
    struct process load = program_shell(scratch_printf(
        "troupe save s.log --at %s -o s.save && troupe run %s --load s.save --no-db --log l.log && "
        "mv l.log s.log",
        save_at, scenario));
    REQUIRE_EXIT(load, 0);
}

/* The save is of the tick that begins at 5 s, so the session goes on from 5.025 s. */
static const char before_a_load[] =
    "troupe: 1\ntick_rate: 40\nduration: 8\nlevel: {text: \"..../....\"}\n"
    "sounds: {whirr: {max: 20, falloff: linear}, buzz: {}, ding: {}}\n"
    "objects: {pump: {at: [6.5, 0.5], hum: whirr}, radio: {at: [1.5, 0.5], hum: buzz}}\n"
    "actors: {hero: {at: [2.5, 0.5]}, guard: {at: [8.5, 0.5]}}\n"
    "script: [{at: 0.5, tune: buzz, on: false}, {at: 1, turn: hero, to: 180},\n"
    "  {at: 1, turn: guard, to: 180}, {at: 6, sound: ding, from: pump}]\n";

static const struct {
    const char *setting, *options;
} loads[] = {{"listener: hero", ""}, {"listener: hero", "--listener guard --dry"}, {"", "--dry"}};

TEST_EACH(a_loaded_session_is_that_part_of_the_whole, COUNT_OF(loads)) {
    record(scratch_printf("%s%s", before_a_load, loads[index].setting));
    struct heard whole = mix(loads[index].options);
    load_from("5", "");
    struct heard part = mix(loads[index].options);
    ck_assert_uint_eq(part.frames, frame_at(8 - 5.025));
    ck_assert_double_gt(loudness(part, 0.005, 0.05), 0.01);
    for (size_t i = frame_at(0.005); i < part.frames; i++)
        REQUIRE_NEAR(value_at(part, i, LEFT), value_at(whole, frame_at(5.025) + i, LEFT), 0.001);
    ck_assert_uint_eq(mix("--from 7").frames, RATE);
    REQUIRE_CONTAINS(mix("--from 1 --to 6.025").err, "before this recording");
    struct process early = TROUPE("mix", "s.log", "-o", "early.wav", "--to", "5");
    REQUIRE_EXIT(early, 2);
}

TEST(a_reload_changes_the_samples_and_the_loops) {
    static const char machines[] =
        "troupe: 1\nduration: 4\nlistener: hero\nactors: {hero: {}}\n"
        "sounds: {whirr: {min: 5, file: %s}, %s: {min: 5, file: %s.wav}}\n"
        "objects: {pump: {at: [0, 1], hum: whirr}, %s: {at: [0, 1], hum: %s}}\n";
    write_sine("low.wav", 200, 1, 0.2);
    write_sine("high.wav", 300, 1, 0.2);
    write_sine("buzz.wav", 500, 1, 0.2);
    write_sine("hiss.wav", 700, 1, 0.2);
    record(scratch_printf(machines, "low.wav", "buzz", "buzz", "fridge", "buzz"));
    load_from("1", scratch_write("e.yaml", scratch_printf(machines, "high.wav", "hiss", "hiss",
                                                          "kettle", "hiss")));
    struct heard heard = mix("--dry");
    ck_assert_double_gt(level_of_pitch(heard, 200, 0.01, 0.06), 0.1);
    ck_assert_double_lt(level_of_pitch(heard, 200, 1, 2) + level_of_pitch(heard, 500, 1, 2), 0.001);
    REQUIRE_NEAR(level_of_pitch(heard, 300, 1, 2), 0.2 * M_SQRT1_2, 0.002);
    REQUIRE_NEAR(level_of_pitch(heard, 700, 1, 2), 0.2 * M_SQRT1_2, 0.002);
    heard = mix("--dry --solo hiss");
    ck_assert_double_lt(level_of_pitch(heard, 300, 1, 2), 0.001);
    REQUIRE_NEAR(level_of_pitch(heard, 700, 1, 2), 0.2 * M_SQRT1_2, 0.002);
    REQUIRE_CONTAINS(mix("--listener kettle").out, "as kettle heard it");
}

TEST(placeholders_differ_by_name) {
    record(busy);
    struct heard heard = mix("--dry --solo ding,dong");
    double product = 0;
    for (size_t i = 0; i < frame_at(0.5); i++)
        product += value_at(heard, frame_at(1) + i, LEFT) * value_at(heard, frame_at(3) + i, LEFT);
    double alike = level(heard, LEFT, 1, 1.5) * level(heard, LEFT, 3, 3.5) * RATE / 4;
    ck_assert(alike > 1 && fabs(product) < alike / 5 && loudness(heard, 2, 3) == 0);
}

TEST(steps_and_splashes_are_scaled_by_speed_and_wetness) {
    write_sine("tap.wav", 200, 0.1, 0.5);
    record("troupe: 1\nsounds: {tap: {file: tap.wav}, splash: {file: tap.wav}}\n"
           "characters: {boy: {stride: 1, wet: splash, matrix: {any: {sneak: tap, sprint: tap}}}}\n"
           "zones: {puddle: {box: [[-1, -1], [9, 1]], wet: 0.4}}\n"
           "actors: {hero: {at: [0, 0], character: boy}}\n"
           "script: [{route: hero, to: [1.5, 0], speed: 1}, {at: 2, route: hero, to: [2.6, 0], "
           "speed: 4}]\n");
    struct heard steps = mix("--dry --solo tap");
    REQUIRE_NEAR(loudness(steps, 1.02, 1.08), 0.5 * (0.25 + 0.75 / 4), 0.002);
    /* The session is over by then, and the mix waits for the sound. */
    REQUIRE_NEAR(loudness(steps, 2.28, 2.34), 0.5, 0.002);
    REQUIRE_NEAR(loudness(mix("--dry --solo splash"), 1.02, 1.08), 0.5 * 0.4, 0.002);
}

TEST_EACH(a_bad_sample_is_named_by_its_line_and_replaced, 3) {
    if (index)
        scratch_write(index == 1 ? "audio/beep.wav" : "audio/beep.wav/file", "not a sound");
    record(far_beep);
    struct heard heard = mix("");
    REQUIRE_CONTAINS(heard.err, "s.yaml:3:23: warning: the sample of \"beep\": ");
    REQUIRE_CONTAINS(heard.err, "a synthesised sound stands in");
    ck_assert(loudness(heard, 1, 1.2) > 0.01);
    struct process check = TROUPE("check", "--strict", "s.yaml");
    REQUIRE_EXIT(check, 1);
    REQUIRE_CONTAINS(check.out, "s.yaml:3:23: warning: the sample of \"beep\": audio/beep.wav");
    write_sine("moved/beep.wav", 440, 1, 0.5);
    REQUIRE_CONTAINS(mix("--samples moved").out, "from 1 sample and 0 placeholders");
}

TEST(a_mix_does_not_replace_a_sample) {
    write_sine("audio/beep.wav", 440, 1, 0.5);
    record(far_beep);
    struct process refused = TROUPE("mix", "s.log", "-o", "audio/../audio/beep.wav");
    REQUIRE_EXIT(refused, 2);
    REQUIRE_CONTAINS(refused.err, "is the sample of \"beep\"");
    REQUIRE_NEAR(level_of_pitch(mix("--dry"), 440, 1.25, 1.75), 0.5 * 0.25 * M_SQRT1_2, 0.0005);
}

/* The samples are longer than any breath, so each would sound on under the next. */
TEST(a_breath_gives_way_to_the_next) {
    write_sine("in.wav", 200, 9, 0.5);
    record(
        "troupe: 1\nduration: 20\nsounds: {in: {file: in.wav}}\n"
        "characters: {boy: {voice: {inhale: in}}}\nactors: {hero: {at: [0, 0], character: boy}}\n");
    struct heard heard = mix("--dry");
    int sounding = 0;
    for (int tenth = 0; tenth < 199; tenth++) {
        double now = loudness(heard, tenth / 10.0, (tenth + 1) / 10.0);
        REQUIRE_NEAR(now, 0, 0.5 * 0.4 + 0.001);
        sounding += now > 0.19;
    }
    ck_assert(sounding > 40 && sounding < 120);
}

static const char *const examples[] = {"household", "plaza", "runner", "stealth", "townhouse"};

TEST_EACH(an_example_makes_sound_without_assets, COUNT_OF(examples)) {
    struct span log =
        scratch_read_bytes(source_path(scratch_printf("replays/%s.trp", examples[index])));
    scratch_write_bytes("s.log", log.data, log.size);
    struct heard heard = mix("--to 30");
    ck_assert_str_eq(heard.err, "");
    ck_assert(loudness(heard, 0, 30) > 0.0003);
}

TEST(a_recording_that_is_cut_short_gives_what_it_has) {
    record("troupe: 1\nduration: 100\nbed: drone\nsounds: {drone: {}}\n"
           "actors: {hero: {at: [0, 0], does: wander, count: 30}}\n"
           "interactions: {wander: {roles: [a], steps: [{route: a, to: random, within: 3}]}}\n");
    struct span log = scratch_read_bytes("s.log");
    scratch_write_bytes("s.log", log.data, log.size / 2);
    struct heard heard = mix_ending(3, "");
    ck_assert(heard.frames > frame_at(5) && heard.frames < frame_at(60));
    ck_assert(loudness(heard, 1, 5) > 0.005);
}

static const struct {
    const char *command, *message;
    int status;
} refusals[] = {
    {"troupe mix s.log -o o.wav --to 7:00:00", "a WAV holds 4 GB", 2},
    {"troupe mix s.log -o o.wav --from 9:00:00", "nothing to mix", 2},
    {"troupe mix s.log -o o.wav --from 2 --to 1", "later than", 2},
    {"troupe mix s.log -o o.wav --to 1 --listener heor", "did you mean \"hero\"", 2},
    {"troupe mix s.log -o o.wav --to 1 --solo dnig", "did you mean \"ding\"", 2},
    {"troupe mix s.log -o o.wav --gain loud", "decibels", 2},
    {"troupe mix s.log", "-o", 2},
    {"troupe mix s.log -o /dev/full --to 1", "No space left", 5},
    {"ulimit -f 64; troupe mix s.log -o o.wav --to 9", "o.wav: cannot write it", 5},
};

TEST_EACH(what_cannot_be_mixed_leaves_no_file, COUNT_OF(refusals)) {
    record("troupe: 1\nduration: 28800\ntick_rate: 1\nframe_rate: 1\nsounds: {ding: {}}\n"
           "actors: {hero: {at: [0, 0]}}\n");
    struct process shell = program_shell(refusals[index].command);
    REQUIRE_EXIT(shell, refusals[index].status);
    REQUIRE_CONTAINS(shell.err, refusals[index].message);
    ck_assert(!scratch_exists("o.wav"));
}

static void spill_two(void *context) {
    struct waves *waves = context;
    struct wave two[2] = {0};
    float frames[1000];
    for (size_t n = 0; n < 2; n++)
        for (size_t at = 0; at < 30000; at += COUNT_OF(frames)) {
            for (size_t i = 0; i < COUNT_OF(frames); i++)
                frames[i] = (float)(n * 100000 + at + i);
            wave_append(waves, &two[n], frames, COUNT_OF(frames));
        }
    for (size_t n = 0; n < 2; n++)
        for (size_t at = 0; at <= 29000; at += 725) {
            wave_read(waves, &two[n], (int64_t)at, frames, COUNT_OF(frames));
            for (size_t i = 0; i < COUNT_OF(frames); i++)
                REQUIRE_NEAR((double)frames[i], (double)(n * 100000 + at + i), 0);
        }
}

TEST(waves_past_the_budget_take_no_memory_and_read_the_same) {
    struct pool pool = {0};
    struct waves waves = {.pool = &pool, .rate = RATE, .resident_pages = WAVES_RESIDENT_PAGES - 2};
    struct error error;
    REQUIRE_OK(pool_run(&pool, spill_two, &waves, &error), error);
    ck_assert_uint_lt(pool.live_bytes, 3 * sizeof(float) * WAVE_PAGE_FRAMES);
    waves_close(&waves);
    pool_release(&pool);
}
