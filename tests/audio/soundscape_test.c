/* The soundscape in whole sessions, against levels worked out by hand. Unless it is tuned, `whirr`
 * loses 5 points a metre. */
#include "audio/soundscape.h"
#include "base/fixed.h"
#include "content/fixture.h"
#include "runtime/sessions.h"

#define HERO "actors: {hero: {at: [0, 0], speed: 1}}\n"
#define PUMP "objects: {pump: {at: [0, 4], hum: whirr}}\n"
#define WALLED                                                                                     \
    "level: {text: \"..+..\\n..#..\\n.....\"}\nactors: {hero: {at: [4.5, 0.5]}}\n"                 \
    "objects: {pump: {at: [0.5, 0.5], hum: whirr}}\n"

static const char *scenario(const char *rest) {
    return scratch_printf(
        "troupe: 1\nlistener: hero\nduration: 12\n"
        "sounds: {whirr: {min: 0, max: 20, falloff: linear}, buzz: {caption: a lamp buzzes}, "
        "drone: {caption: none}, knock: {noise: 6}}\n%s",
        rest);
}

static void run(const char *rest) {
    struct process process = TROUPE("run", scratch_write("s.yaml", scenario(rest)));
    REQUIRE_EXIT(process, 0);
}

/* As "TICK:LEVEL ...". The bed's source is "". */
static const char *levels_of(const char *source) {
    return sessions_sql(scratch_printf("SELECT group_concat(printf('%%d:%%g', tick, level), ' ') "
                                       "FROM ambience WHERE coalesce(source, '') = '%s'",
                                       source));
}

static const char *captions(void) {
    return sessions_sql("SELECT group_concat(tick || ' ' || replace(text, ',', ''), '; ') "
                        "FROM captions");
}

static const struct {
    const char *rest, *source, *levels;
} cases[] = {
    /* Each half metre, and then where it comes to rest. */
    {HERO PUMP "script: [{at: 1, route: hero, to: [0, 1.2]}]", "pump", "0:80 45:82.5 60:85 67:86"},
    {HERO PUMP "script: [{at: 1, move: pump, to: [0, 5.2], for: 1.2}]", "pump",
     "0:80 45:77.5 60:75 67:74"},
    /* It comes to rest as the session ends. */
    {HERO PUMP "script: [{at: 11.8, route: hero, to: [0, 0.2]}]", "pump", "0:80 361:81"},
    /* From 2 m up, it leaves at the ceiling: 1.39 m above the ear, and 4.235 m away. */
    {"level: {text: '.....'}\nactors: {hero: {at: [4.5, 0.5]}}\n"
     "objects: {pump: {at: [0.5, 2, 0.5], hum: whirr}}",
     "pump", "0:78.825"},
    /* Carried by what is carried. */
    {"actors: {hero: {at: [0, 0]}, bob: {at: [0, 10], speed: 1}}\n"
     "objects: {pump: {at: [0, 4], hum: whirr}, box: {at: [0, 6]}}\n"
     "script: [{at: 1, parent: pump, to: box}, {at: 2, parent: box, to: bob},\n"
     "  {at: 3, route: bob, to: [0, 11]}, {at: 5, place: bob, to: [0, 300]}]",
     "pump", "0:80 30:70 60:50 105:47.5 120:45 150:0"},
    {HERO PUMP "script: [{at: 1, spawn: twin, like: pump, to: [2, 0]}, {at: 2, remove: twin}]",
     "twin", "30:90 60:0"},
    {HERO PUMP "bed: drone\nscript: [{at: 1, remove: pump}, {at: 2, remove: hero}]", "",
     "0:60 30:100 60:0"},
    /* 5.243 m round the wall beats half of 4 m through the door, until the way round is too long;
     * and 4.162 m through the breach beats that. */
    {WALLED "script: [{at: 1, door: door_1, open: true}, {at: 2, door: door_1, open: false},\n"
            "  {at: 3, tune: whirr, max: 5}, {at: 4, tune: whirr, max: 20},\n"
            "  {at: 5, demolish: [2.5, 1.5]}]",
     "pump", "0:73.785 30:80 60:73.785 90:10 120:73.785 150:79.185"},
    /* The latest wins, however wide; and a radius takes the other along. */
    {HERO PUMP "script: [{at: 1, tune: whirr, from: pump, max: 8}, {at: 2, tune: all, max: 16},\n"
               "  {at: 3, tune: whirr, falloff: inverse}, {at: 4, tune: all, on: false},\n"
               "  {at: 5, tune: all, from: pump, on: true}, {at: 6, tune: whirr, min: 30}]",
     "pump", "0:80 30:50 60:75 90:23.077 120:0 150:23.077 180:100"},
    {HERO "objects: {pump: {at: [0, 900], hum: whirr}}\nscript: [{at: 1, tune: all, max: 1000}]",
     "pump", "30:10"},
    {HERO "objects: {pump: {at: [0, 4], hum: whirr}, fan: {at: [0, 8], hum: whirr}}\nbed: drone\n"
          "script: [{at: 1, tune: whirr, from: pump, on: false}, {at: 2, tune: bed, on: false},\n"
          "  {at: 3, tune: drone, on: true}, {at: 4, tune: all, on: false}]",
     "", "0:60 30:70 60:0 90:70 120:0"},
    /* The default radii, 2 and 15, and curve. */
    {HERO "objects: {lamp: {at: [0, 8.5], hum: buzz}}", "lamp", "0:25.964"},
};

TEST_EACH(levels_follow_the_loudest_way, COUNT_OF(cases)) {
    run(cases[index].rest);
    ck_assert_str_eq(levels_of(cases[index].source), cases[index].levels);
}

TEST(volume_scales_a_source_but_not_its_level_or_the_bed) {
    run(HERO PUMP "bed: drone\nscript: [{at: 1, tune: whirr, volume: 25}]");
    ck_assert_str_eq(sessions_sql("SELECT tick, level, volume, fade_ms, direction, path_m "
                                  "FROM ambience WHERE tick > 0"),
                     "30,80,25,250,0,4");
}

TEST_EACH(a_handler_tunes_at_its_event_unless_that_is_withdrawn, 3) {
    static const char *const cancels[] = {
        "]", ", {at: 1, cancel: hero}]",
        ", {at: 1, cancel: hero}]\nstalls: [{at: 0.5, for: 3}]" /* the renderer gets there */};
    run(scratch_printf(HERO PUMP
                       "clips: {pull: {length: 4, interruptible: true, events: {click: 2}}}\n"
                       "script: [{at: 0, play: {hero: pull}, events: {click: "
                       "[{tune: whirr, from: pump, on: false}]}}%s",
                       cancels[index]));
    ck_assert_str_eq(levels_of("pump"), index ? "0:80" : "0:80 60:0");
}

TEST(inputs_and_rules_tune_and_are_replayed) {
    scratch_write("r.lua", "function on_start() command({tune = 'whirr', max = 8}) end\n");
    const char *inputs =
        scratch_write("i.jsonl", "{\"at\": 1, \"tune\": \"all\", \"on\": false}\n");
    struct process process = TROUPE(
        "run", scratch_write("s.yaml", scenario(HERO PUMP "rules: r.lua")), "--inputs", inputs);
    REQUIRE_EXIT(process, 0);
    REQUIRE_CONTAINS(levels_of("pump"), ":50 30:0");
    ck_assert_str_eq(sessions_sql("SELECT count(*) FROM ops WHERE kind = 'tune'"), "2");
    process = TROUPE("replay", "1");
    REQUIRE_EXIT(process, 0);
}

static const struct {
    const char *rest, *captions;
} stories[] = {
    /* A glance aside is not worth a caption, nor is a turn to just past the corner. */
    {HERO PUMP "bed: drone\nscript: [{at: 3, turn: hero, to: 180}, {at: 3.5, turn: hero, to: 55},\n"
               "  {at: 6, turn: hero, to: 90}, {at: 10, remove: pump}]",
     "0 whirr ahead; 210 whirr now to the right; 300 whirr fades"},
    {"level: {text: \"..+..\"}\nactors: {hero: {at: [0.5, 0.5]}}\n"
     "objects: {lamp: {at: [4.5, 0.5], hum: buzz}}\nscript: [{at: 3, door: door_1, open: true}]",
     "0 a lamp buzzes to the left through closed door_1; "
     "120 a lamp buzzes now to the left through door_1"},
    {HERO PUMP "script: [{at: 0.5, tune: all, on: false}, {at: 1, tune: all, on: true},\n"
               "  {at: 1.5, tune: all, on: false}]",
     "0 whirr ahead; 60 whirr fades"},
    /* A burst just after a fade. */
    {HERO PUMP "script: [{at: 3, tune: all, on: false}, {at: 3.5, tune: all, on: true},\n"
               "  {at: 4, tune: all, on: false}]",
     "0 whirr ahead; 90 whirr fades; 105 whirr ahead; 165 whirr fades"},
    {HERO "objects: {pump: {at: [0, 4], hum: whirr}, box: {at: [9, 9]}}\n"
          "script: [{at: 1, remove: pump}, {at: 1.5, spawn: pump, like: box, to: [0, 4]}]",
     "0 whirr ahead; 45 whirr fades"},
    /* A repeat is news if it is much louder, or comes another way. */
    {HERO "script: [{at: 1, sound: knock, from: [0, 30]}, {at: 1.5, sound: knock, from: [0, 20]},\n"
          "  {at: 2, sound: knock, from: [0, 10]}, {at: 2.5, sound: knock, from: [0, 30]}]",
     "30 knock ahead; 60 knock ahead"},
    {"level: {text: \"...+..\"}\nactors: {hero: {at: [0.5, 0.5]}}\n"
     "script: [{at: 1, sound: knock, from: [2.5, 0.5]}, {at: 2, sound: knock, from: [5, 0.5]}]",
     "30 knock to the left; 60 knock to the left through closed door_1"},
    /* A character's clip and another's leap are told. Steps are only if they have words. */
    {"characters: {c: {matrix: {any: {sneak: whirr, walk: whirr, land: knock}}}}\n"
     "clips: {fire: {length: 1, events: {bang: {at: 0.5, sound: knock}}}}\n"
     "actors: {hero: {at: [0, 0], character: c}, bob: {at: [0, 5], speed: 1, character: c}}\n"
     "script: [{at: 0, play: {bob: fire}}, {at: 2, route: bob, to: [0, 7]},\n"
     "  {at: 5, move: bob, to: [0, 8], for: 1, arc: 1}, {at: 9, move: hero, to: [1, 0], for: 1}]",
     "15 knock ahead; 180 knock ahead"},
    {"characters: {c: {stride: 1, matrix: {any: {sneak: buzz, walk: buzz}}}}\n"
     "actors: {hero: {at: [0, 0]}, bob: {at: [0, -5], speed: 1, character: c}}\n"
     "script: [{at: 0, route: bob, to: [0, -7.5]}]",
     "30 a lamp buzzes behind"},
    {HERO "script: [{at: 1, sound: knock, from: [0, -5]}, {at: 2, sound: knock, from: [0, -4]},\n"
          "  {at: 4, sound: knock, from: [7, 0]}, {at: 5, sound: knock, from: hero}]",
     "30 knock behind; 120 knock to the left; 150 knock right here"},
};

TEST_EACH(captions_tell_what_has_changed_and_do_not_chatter, COUNT_OF(stories)) {
    run(stories[index].rest);
    ck_assert_str_eq(captions(), stories[index].captions);
}

TEST(turning_audio_off_changes_no_hash) {
    run(WALLED "bed: drone\nscript: [{at: 1, tune: all, max: 9}, {at: 2, route: hero, to: pump}]");
    struct process process = TROUPE("run", "s.yaml", "--no-audio");
    REQUIRE_EXIT(process, 0);
    ck_assert_str_eq(sessions_sql("SELECT count(*), count(DISTINCT hash) FROM sessions"), "2,1");
    ck_assert_str_eq(sessions_sql("SELECT DISTINCT session FROM ambience"), "1");
    process = TROUPE("replay", "2");
    REQUIRE_EXIT(process, 0);
}

static const struct {
    const char *text, *message;
} refusals[] = {
    {"sounds: {a: {min: 9, max: 3}}", "s.yaml:2:19: min, 9, is above max, 3"},
    {"sounds: {a: {falloff: liner}}",
     "s.yaml:2:23: unknown falloff \"liner\"; did you mean \"linear\"?"},
    {"bed: drone", "s.yaml:2:6: unknown sound \"drone\""},
    {"sounds: {a: }\nscript: [{at: 0, tune: a, on: true}]", "neither the bed nor anything's hum"},
    {"script: [{at: 0, tune: bed, on: true}]", "no bed to tune"},
    {"script: [{at: 0, tune: all}]", "a tune step needs"},
    {"objects: {box: }\nscript: [{at: 0, tune: all, from: box, on: true}]", "box has no hum"},
};

TEST_EACH(bad_input_is_refused_where_it_is_written, COUNT_OF(refusals)) {
    REQUIRE_CONTAINS(fixture_refusal(scratch_printf("troupe: 1\n%s\n", refusals[index].text)),
                     refusals[index].message);
}

static void count_entry(void *context, struct earshot_entry *entry) {
    (void)entry;
    ++*(int *)context;
}

static struct point any_point(struct random *random) {
    int64_t x = random_between(random, -60000, 60000);
    return point_make(x, 0, random_between(random, -60000, 60000));
}

TEST(the_index_finds_what_a_full_search_does) {
    struct pool pool = {0};
    struct earshot earshot = {.pool = &pool};
    struct earshot_entry entries[200] = {0};
    struct random random = {.key = 1};
    int total = 0;
    for (size_t round = 0; round < 2000; round++) {
        int64_t range_mm = random_between(&random, 0, 2000 << round % 7);
        earshot_put(&earshot, &entries[round % COUNT_OF(entries)], any_point(&random), range_mm);
        struct point ear = any_point(&random);
        int found = 0;
        earshot_visit(&earshot, ear, count_entry, &found);
        total += found;
        for (size_t i = 0; i < COUNT_OF(entries); i++)
            found -= entries[i].cell && point_distance(entries[i].at, ear) <= entries[i].range_mm;
        REQUIRE(!found, "round %zu", round);
    }
    ck_assert_int_gt(total, 2000);
    pool_release(&pool);
}
