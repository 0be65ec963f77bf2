/* Audio that changes to edited content, or joins a session, against values worked out by hand. */
#include "audio/follower.h"
#include "base/random.h"

static struct error error;

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    REQUIRE(at, "\"%s\" is not in the scenario", old);
    return scratch_printf("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

/* Lists the records from an offset on: the captions' texts, and the characters' sounds other than
 * breaths, with their times in milliseconds. */
static const char *heard_since(const struct follower *follower, size_t offset, uint64_t kind) {
    struct pool pool = {0};
    struct arena arena = {.pool = &pool};
    struct span rest = {follower->out.data + offset, follower->out.size - offset};
    const char *text = "";
    for (struct record record; !record_take(&rest, &record);) {
        union record_value value;
        REQUIRE_OK(record_get(&record, &arena, &value, &error), error);
        if (record.kind != kind)
            continue;
        const char *words = kind == RECORD_AUDIO ? value.audio_cue.text : value.character_cue.sound;
        if (words)
            text = scratch_printf("%s%s%d %s", text, *text ? "; " : "",
                                  (int)(value.audio_cue.at_us / 1000), words);
    }
    pool_release(&pool);
    return text;
}

struct edit {
    const char *old, *new;
    const char *heard, *captions;
};

struct reloaded {
    struct content *content;
    struct bytes cues;
    struct follower follower;
    size_t offset; /* of the first record that the reload wrote */
};

/* The cues are the first scenario's throughout, as those of late ticks are. */
static void reload_at(struct reloaded *run, const char *before, const char *after, int64_t at_us,
                      int64_t end_us) {
    struct content *first = fixture_content(before);
    run->content = fixture_content(after);
    run->cues = follower_cues(first, end_us);
    run->follower = follower_start(first, &run->cues);
    follower_run_until(&run->follower, at_us);
    run->offset = run->follower.out.size;
    follower_reload(&run->follower, run->content);
    content_destroy(first);
    follower_restore(&run->follower);
    follower_run_until(&run->follower, end_us);
}

static void release(struct reloaded *run) {
    follower_release(&run->follower);
    bytes_release(&run->cues);
    content_destroy(run->content);
}

/* The pump is 4 m from ann, so its level is 80, or 40 through the door. The bed is at 100 less half
 * of that. */
static const char corridor[] =
    "troupe: 1\n"
    "level: {text: \"....+....\"}\n"
    "sounds:\n"
    "  whirr: {min: 0, max: 20, falloff: linear}\n"
    "  buzz: {min: 0, max: 8, falloff: linear}\n"
    "  drone: {volume: 40}\n"
    "objects: {pump: {at: [6.5, 0.5], hum: whirr}, box: {at: [0.5, 0.5]}}\n"
    "actors: {ann: {at: [2.5, 0.5]}, bob: {at: [8.5, 0.5]}}\n"
    "listener: ann\n"
    "bed: drone\n"
    "script: [{at: 0.5, tune: whirr, from: pump, volume: 70}]\n";

#define THROUGH_THE_DOOR "to the left, through closed door_1"

static const struct edit loop_edits[] = {
    {"troupe: 1", "troupe: 1\nclips: {wave: {length: 1}}", "bed drone 80/40; pump whirr 40/70", ""},
    {", hum: whirr", "", "bed drone 100/40", "3000 whirr fades"},
    {"hum: whirr", "hum: buzz", "bed drone 87.5/40; pump buzz 25/70",
     "3000 whirr fades; 3000 buzz, " THROUGH_THE_DOOR},
    {"[0.5, 0.5]", "[0.5, 0.5], hum: buzz", "bed drone 62.5/40; box buzz 75/100; pump whirr 40/70",
     "3000 buzz, to the right"},
    {"max: 20", "max: 10", "bed drone 85/40; pump whirr 30/70", ""},
    {"max: 20", "max: 20, caption: a pump", "bed drone 80/40; pump whirr 40/70",
     "3000 whirr fades; 3000 a pump, " THROUGH_THE_DOOR},
    {"max: 20", "max: 20, caption: none", "bed drone 80/40; pump whirr 40/70", "3000 whirr fades"},
    {"volume: 40", "volume: 10", "bed drone 80/10; pump whirr 40/70", ""},
    {"bed: drone", "", "pump whirr 40/70", "3000 drone fades"},
    {"bed: drone", "bed: buzz", "bed buzz 80/100; pump whirr 40/70",
     "3000 drone fades; 3000 buzz, all around"},
    {"listener: ann", "", "", "3000 whirr fades; 3000 drone fades"},
    {"listener: ann", "listener: bob", "bed drone 55/40; pump whirr 90/70",
     "3000 whirr fades; 3000 drone fades; 3000 whirr, to the right; 3000 drone, all around"},
    {"....+....", ".........", "bed drone 60/40; pump whirr 80/70", "4000 whirr, now to the left"},
    {"....+....", "....#....", "bed drone 100/40", "3000 whirr fades"},
    {"troupe: 1", "troupe: 1\ndoors: {door_1: {at: [4.5, 0.5], transmission: 0.25}}",
     "bed drone 90/40; pump whirr 20/70", ""},
    {"pump: {", "pump: {}, spare: {", "bed drone 100/40", "3000 whirr fades"},
};

TEST_EACH(the_loops_follow_an_edit, COUNT_OF(loop_edits)) {
    const struct edit *edit = &loop_edits[index];
    const char *after = replaced(corridor, edit->old, edit->new);
    struct reloaded run;
    reload_at(&run, corridor, replaced(after, "script:", "#"), 3 * SECOND_US, 6 * SECOND_US);
    ck_assert_str_eq(follower_loops(bytes_span(&run.follower.out)), edit->heard);
    ck_assert_str_eq(heard_since(&run.follower, run.offset, RECORD_AUDIO), edit->captions);
    release(&run);
}

TEST(a_new_listener_hears_what_was_tuned_before) {
    struct reloaded run;
    reload_at(&run, replaced(corridor, "listener: ann", ""), corridor, SECOND_US, 2 * SECOND_US);
    ck_assert_uint_eq(run.offset, 0);
    ck_assert_str_eq(follower_loops(bytes_span(&run.follower.out)),
                     "bed drone 80/40; pump whirr 40/70");
    release(&run);
}

/* Ann walks at 1 m/s, so she steps once a second. Bob is in the air from 1 s to 3 s. */
static const char field[] =
    "troupe: 1\n"
    "sounds: {step: , clank: , thud: , whoosh: , in: }\n"
    "characters:\n"
    "  boy: {stride: 1, matrix: {any: {sneak: step, land: thud, jump: whoosh}}}\n"
    "materials: {metal: {matrix: {any: {sneak: clank}}}}\n"
    "clips: {leap: {length: 4, jump: 1, land: 3}}\n"
    "actors:\n"
    "  ann: {at: [0, 0], speed: 1, character: boy}\n"
    "  bob: {at: [0, 9], character: boy}\n"
    "script: [{route: ann, to: [9, 0]}, {play: {bob: leap}}]\n";

static const struct edit character_edits[] = {
    {"troupe: 1", "troupe: 1\nseed: 7", "2000 step; 3000 step; 3000 thud; 4000 step", NULL},
    {"stride: 1", "stride: 0.8", "1800 step; 2600 step; 3000 thud; 3400 step", NULL},
    {"stride: 1", "stride: 0.4",
     "1500 step; 1800 step; 2200 step; 2600 step; 3000 step; 3000 thud; 3400 step; 3800 step",
     NULL},
    {"clips:", "zones: {deck: {box: [[1, -1], [2.5, 1]], material: metal}}\nclips:",
     "2000 clank; 3000 step; 3000 thud; 4000 step", NULL},
    {"speed: 1, character: boy", "speed: 1", "3000 thud", NULL},
    {"land: 3", "land: 2.5", "2000 step; 2500 thud; 3000 step; 4000 step", NULL},
    {"land: 3", "land: 1.2", "1500 thud; 2000 step; 3000 step; 4000 step", NULL},
    {"leap: {", "bound: {", "1500 thud; 2000 step; 3000 step; 4000 step", NULL},
};

TEST_EACH(a_character_carries_on_under_an_edit, COUNT_OF(character_edits)) {
    const struct edit *edit = &character_edits[index];
    const char *after = replaced(field, edit->old, edit->new);
    struct reloaded run;
    reload_at(&run, field, replaced(after, "script:", "#"), 1500000, 4100000);
    ck_assert_str_eq(heard_since(&run.follower, run.offset, RECORD_CHARACTER), edit->heard);
    release(&run);
}

TEST(a_walker_that_is_given_a_character_steps_at_once) {
    struct reloaded run;
    reload_at(&run, replaced(field, "speed: 1, character: boy", "speed: 1"), field, 1500000,
              4 * SECOND_US);
    ck_assert_str_eq(heard_since(&run.follower, run.offset, RECORD_CHARACTER),
                     "2500 step; 3000 thud; 3500 step");
    release(&run);
}

TEST(a_breath_keeps_its_time_in_a_new_voice) {
    static const char sleeper[] = "troupe: 1\nsounds: {in: , snore: }\n"
                                  "characters: {boy: {voice: {inhale: in, rest: [1, 2]}}}\n"
                                  "actors: {ann: {character: boy}}\n";
    const char *snorer = replaced(sleeper, "inhale: in", "inhale: snore");
    struct reloaded runs[2];
    reload_at(&runs[0], sleeper, snorer, 5 * SECOND_US, 20 * SECOND_US);
    reload_at(&runs[1], snorer, snorer, 5 * SECOND_US, 20 * SECOND_US);
    const char *heard = heard_since(&runs[0].follower, runs[0].offset, RECORD_CHARACTER);
    REQUIRE_CONTAINS(heard, "snore; ");
    ck_assert_str_eq(heard, heard_since(&runs[1].follower, runs[1].offset, RECORD_CHARACTER));
    release(&runs[0]);
    release(&runs[1]);
}

TEST(the_same_content_changes_nothing) {
    struct content *contents[] = {fixture_content(noisy_scenario), fixture_content(noisy_scenario)};
    struct bytes cues = follower_cues(contents[0], NEVER_US);
    struct follower calm = follower_start(contents[0], &cues);
    struct follower jolted = follower_start(contents[0], &cues);
    for (int64_t i = 0; i < 90; i++) {
        follower_run_until(&jolted, i * SECOND_US / 10);
        follower_reload(&jolted, contents[i % 2]);
    }
    follower_run_until(&calm, audio_time_us(jolted.audio));
    follower_run_until(&calm, NEVER_US);
    follower_run_until(&jolted, NEVER_US);
    ck_assert(calm.out.size && span_equal(bytes_span(&calm.out), bytes_span(&jolted.out)));
    follower_release(&calm);
    follower_release(&jolted);
    bytes_release(&cues);
    content_destroy(contents[0]);
    content_destroy(contents[1]);
}

/* Each replaces every occurrence, so the later cues name things that are gone. */
static const char *const renamings[][2] = {
    {"whirr", "purr"},
    {"buzz", "fizz"},
    {"drone", "wind"},
    {"knock", "rap"},
    {"gate", "hatch"},
    {"hop", "skip"},
    {"skid", "slide"},
    {"heel", "toe"},
    {"pump", "motor"},
    {"bob", "rob"},
    {"ann", "anna"},
    {"metal", "steel"},
    {"listener: ", "#"},
    {"bed: drone", "bed: buzz"},
    {"#.......\n", "........\n"},
    {"stride: 0.7", "stride: 0.2"},
    {"    voice: {inhale", "#"},
    {", character: boy", ""},
    {"height: 8", "height: 7"},
    {"length: 0.6", "length: 0.5"},
};

static struct content *edit_at_random(struct random *random) {
    const char *text = noisy_scenario;
    for (size_t i = 0; i < COUNT_OF(renamings); i++) {
        const char *rest = text;
        if (random_below(random, 4))
            continue;
        text = "";
        for (const char *at; (at = strstr(rest, renamings[i][0]));
             rest = at + strlen(renamings[i][0]))
            text = scratch_printf("%s%.*s%s", text, (int)(at - rest), rest, renamings[i][1]);
        text = scratch_printf("%s%s", text, rest);
    }
    struct content *content = NULL;
    return content_load_text("s.yaml", (struct span){(const uint8_t *)text, strlen(text)}, NULL,
                             &content, &error)
               ? edit_at_random(random)
               : content;
}

TEST_EACH(a_game_hears_what_audio_has_after_any_edits, 8) {
    struct content *content = fixture_content(noisy_scenario);
    struct bytes cues = follower_cues(content, NEVER_US);
    struct follower follower = follower_start(content, &cues);
    struct random random = {.key = (uint64_t)index};
    for (int64_t at_us = 0; at_us < 9 * SECOND_US; at_us += random_between(&random, 0, SECOND_US)) {
        follower_run_until(&follower, at_us);
        struct content *next = edit_at_random(&random);
        follower_reload(&follower, next);
        content_destroy(content);
        content = next;
        follower_restore(&follower);
        struct bytes recap = {0};
        REQUIRE_OK(audio_recap(follower.audio, &recap, &error), error);
        ck_assert_str_eq(follower_loops(bytes_span(&follower.out)),
                         follower_loops(bytes_span(&recap)));
        bytes_release(&recap);
    }
    follower_run_until(&follower, NEVER_US);
    follower_release(&follower);
    bytes_release(&cues);
    content_destroy(content);
}

static struct follower join(const struct content *content, int64_t at_us, const struct cue *recaps,
                            size_t count) {
    struct bytes scene = {0};
    record_put(&scene, RECORD_SCENE, &(struct scene){at_us, (int64_t)count});
    for (size_t i = 0; i < count; i++)
        record_put(&scene, RECORD_RECAP, &recaps[i]);
    struct follower follower = {.content = content};
    REQUIRE_OK(audio_join(content, content->seed, (struct sector_source){0}, bytes_span(&scene),
                          &follower.audio, &error),
               error);
    bytes_release(&scene);
    follower_restore(&follower);
    return follower;
}

#define WEEK_US (SECOND_US * 7 * 24 * 3600)

TEST(audio_that_joins_hears_the_scene) {
    struct content *content = fixture_content(corridor);
    const struct cue recaps[] = {
        {CUE_DOOR, WEEK_US, .door = "door_1", .open = SOME_INT(1)},
        {CUE_SPAWN, WEEK_US, 0, "ann", .like = "ann", .at = SOME_POINT(point_make(500, 0, 500))},
        {CUE_SPAWN, WEEK_US, 0, "twin", .like = "pump",
         .at = SOME_POINT(point_make(8500, 0, 500))}};
    struct follower follower = join(content, WEEK_US, recaps, COUNT_OF(recaps));
    follower_run_until(&follower, WEEK_US + 1);
    ck_assert_str_eq(follower_loops(bytes_span(&follower.out)),
                     "bed drone 70/40; twin whirr 60/100");
    follower_release(&follower);
    content_destroy(content);
}

TEST(audio_that_joins_repeats_no_jump_or_landing) {
    struct content *content = fixture_content(field);
    static const struct point rest[] = {{0, 0, 0}, {9000, 0, 0}};
    const int64_t at_us = 10 * SECOND_US;
    const struct cue recaps[] = {
        {CUE_SPAWN, at_us, 0, "ann", .like = "ann", .at = SOME_POINT(rest[0])},
        {CUE_MOVE, at_us, 1, "ann", .points = {rest, 2}, .speed = 1000},
        {CUE_SPAWN, at_us, 0, "bob", .like = "bob", .at = SOME_POINT(rest[1])},
        {CUE_CLIP, at_us, 2, "bob", .clip = "leap", .loop = true, .rate = FIXED_ONE,
         .offset_us = WEEK_US + 1500000}};
    struct follower follower = join(content, at_us, recaps, COUNT_OF(recaps));
    follower_run_until(&follower, at_us + 2500000);
    ck_assert_str_eq(heard_since(&follower, 0, RECORD_CHARACTER),
                     "11000 step; 11500 thud; 12000 step");
    follower_release(&follower);
    content_destroy(content);
}
