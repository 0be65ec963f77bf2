/* Muffling and the space probe, against values worked out by hand. */
#include "audio/audio.h"
#include "base/fixed.h"
#include "content/fixture.h"

#include <math.h>

struct heard {
    struct content *content;
    struct audio *audio;
    struct bytes cues, out;
    struct pool pool;
    struct arena arena;
};

static struct error error;

/* `rows` are parted by "\\n". The listener stands at `at`. */
static void listen_in(struct heard *heard, const char *rows, const char *at, const char *more) {
    *heard = (struct heard){.arena.pool = &heard->pool};
    const char *level = rows ? scratch_printf("level: {text: \"%s\"}", rows) : "";
    heard->content = fixture_content(
        scratch_printf("troupe: 1\n%s\nsounds: {knock: , whirr: {min: 9}}\nlistener: ann\n"
                       "actors: {ann: {at: [%s]}}\nobjects: {cart: {at: [3, 3], hum: whirr}}\n%s",
                       level, at, more));
    REQUIRE_OK(audio_create(heard->content, 1, (struct sector_source){0}, &heard->audio, &error),
               error);
}

static void give(struct heard *heard, struct cue cue) {
    record_put(&heard->cues, RECORD_CUE, &cue);
}

/* Plays on, and returns how many cues of that kind came meanwhile, and the last of them. */
static int play_until(struct heard *heard, int64_t until_us, enum audio_kind kind,
                      struct audio_cue *last) {
    heard->out.size = 0;
    REQUIRE_OK(audio_follow(heard->audio, bytes_span(&heard->cues), until_us, &heard->out, &error),
               error);
    heard->cues.size = 0;
    *last = (struct audio_cue){0};
    int count = 0;
    struct span rest = bytes_span(&heard->out);
    for (struct record record; !record_take(&rest, &record);) {
        struct audio_cue cue;
        REQUIRE_OK(record_get(&record, &heard->arena, &cue, &error), error);
        count += cue.kind == kind;
        *last = cue.kind == kind ? cue : *last;
    }
    return count;
}

static void release(struct heard *heard) {
    audio_destroy(heard->audio);
    content_destroy(heard->content);
    bytes_release(&heard->cues);
    bytes_release(&heard->out);
    pool_release(&heard->pool);
}

static struct audio_cue knock_at(struct heard *heard, int64_t at_us, struct point at) {
    give(heard,
         (struct cue){.kind = CUE_SOUND, .at_us = at_us, .sound = "knock", .at = SOME_POINT(at)});
    struct audio_cue cue;
    ck_assert_int_eq(play_until(heard, at_us, AUDIO_MUFFLING, &cue), 1);
    return cue;
}

#define SCREEN "....#....\\n....#....\\n....#....\\n.........\\n........."
#define THROUGH(doors) "....#.#..\\n...." doors "..\\n....#.#.."

static const struct {
    const char *rows, *ear, *more;
    struct point source;
    int64_t obstruction, occlusion, path_mm, doorways, direction; /* -1 for none */
} mufflings[] = {
    {NULL, "0, 0", "", {300000, 0, 400000}, 0, 0, 500000, 0, 36870},
    /* Round the end of a wall, 1.5 m off a line of 4 m. */
    {SCREEN, "6.5, 1.5", "", {2500, 0, 1500}, 1000, 375, 5243, 0, 315000},
    /* Just behind it, so that one line of the five is clear. */
    {SCREEN, "6.5, 2.8", "", {2500, 0, 2800}, 800, 50, 4027, 0, 277595},
    {THROUGH("/.."), "7.5, 1.5", "", {2500, 0, 1500}, 0, 500, 5000, 1, 270000},
    {THROUGH("+./"), "7.5, 1.5", "", {2500, 0, 1500}, 1000, 750, 5000, 2, 270000},
    {THROUGH("#.."), "7.5, 1.5", "", {2500, 0, 1500}, 1000, 1000, -1, 0, -1},
    {THROUGH("+.."),
     "7.5, 1.5",
     "doors: {vault: {at: [4.5, 1.5], transmission: 0}}",
     {2500, 0, 1500},
     1000,
     1000,
     -1,
     0,
     -1},
    {SCREEN, "6.5, 1.5", "", {4500, 0, 1500}, 1000, 1000, -1, 0, -1}, /* inside the wall */
};

TEST_EACH(a_sound_is_muffled_by_what_stands_between, COUNT_OF(mufflings)) {
    struct heard heard;
    listen_in(&heard, mufflings[index].rows, mufflings[index].ear, mufflings[index].more);
    struct audio_cue cue = knock_at(&heard, 0, mufflings[index].source);
    ck_assert_int_eq(cue.obstruction.value, mufflings[index].obstruction);
    ck_assert_int_eq(cue.occlusion.value, mufflings[index].occlusion);
    ck_assert_int_eq(cue.muffling.value, fixed_min(cue.obstruction.value, cue.occlusion.value));
    ck_assert_int_eq(cue.path_mm.set ? cue.path_mm.value : -1, mufflings[index].path_mm);
    ck_assert_int_eq(cue.doorways, mufflings[index].doorways);
    ck_assert_int_eq(cue.direction.set ? cue.direction.value : -1, mufflings[index].direction);
    release(&heard);
}

TEST(doors_and_demolitions_change_what_is_heard_and_felt) {
    struct heard heard;
    listen_in(&heard, ".#.\\n.+.\\n.#.", "0.5, 1.5", "");
    struct point beyond = {2500, 0, 1500};
    struct audio_cue before;
    struct audio_cue after;
    ck_assert_int_eq(knock_at(&heard, 0, beyond).muffling.value, 500);
    ck_assert_int_eq(play_until(&heard, SECOND_US, AUDIO_SPACE, &before), 1);
    give(&heard, (struct cue){.kind = CUE_DOOR,
                              .at_us = SECOND_US,
                              .door = "door_1",
                              .open = SOME_INT(true),
                              .locked = SOME_INT(false)});
    ck_assert_int_eq(knock_at(&heard, SECOND_US, beyond).muffling.value, 0);
    ck_assert_int_eq(play_until(&heard, 2 * SECOND_US, AUDIO_SPACE, &after), 1);
    ck_assert_int_gt(after.horizontal_mm.value, before.horizontal_mm.value);

    struct point corner = {1500, 0, 500};
    give(&heard,
         (struct cue){.kind = CUE_DEMOLISH, .at_us = 2 * SECOND_US, .at = SOME_POINT(corner)});
    ck_assert_int_eq(knock_at(&heard, 2 * SECOND_US, corner).path_mm.value, 1414);
    release(&heard);
}

TEST(a_hum_is_muffled_along_its_loudest_way) {
    struct heard heard;
    struct audio_cue cue;
    listen_in(&heard, SCREEN, "6.5, 1.5", "");
    give(&heard, (struct cue){.kind = CUE_SPAWN,
                              .actor = "pump",
                              .like = "cart",
                              .at = SOME_POINT(point_make(2500, 0, 1500))});
    give(&heard, (struct cue){.kind = CUE_REMOVE, .actor = "cart"});
    play_until(&heard, SECOND_US, AUDIO_AMBIENCE, &cue);
    ck_assert_str_eq(cue.source, "pump");
    ck_assert_int_eq(cue.obstruction.value, 1000);
    ck_assert_int_eq(cue.occlusion.value, 375);
    ck_assert_int_eq(cue.muffling.value, 375);
    /* It is within `min`, so the level stays as the wall goes. */
    give(&heard, (struct cue){.kind = CUE_DEMOLISH,
                              .at_us = SECOND_US,
                              .at = SOME_POINT(point_make(4500, 0, 1500))});
    ck_assert_int_eq(play_until(&heard, 2 * SECOND_US, AUDIO_AMBIENCE, &cue), 1);
    ck_assert(cue.steady && cue.muffling.set && cue.muffling.value == 0);
    release(&heard);
}

TEST(a_sound_leaves_from_its_part) {
    struct heard heard;
    listen_in(&heard, NULL, "3, 4", "");
    give(&heard, (struct cue){.kind = CUE_SOUND,
                              .sound = "knock",
                              .actor = "cart",
                              .part = "whistle",
                              .at = SOME_POINT(point_make(3000, 2500, 3000))});
    struct audio_cue cue;
    ck_assert_int_eq(play_until(&heard, 0, AUDIO_MUFFLING, &cue), 1);
    ck_assert_int_eq(cue.direct_mm.value, lround(hypot(1000, 2500 - 1600)));
    release(&heard);
}

TEST(the_ears_go_where_the_cues_take_them) {
    struct heard heard;
    listen_in(&heard, NULL, "0, 0", "");
    const struct point way[] = {{3000, 0, 3000}, {13000, 0, 3000}};
    give(&heard, (struct cue){.kind = CUE_PARENT, .actor = "ann", .parent = "cart"});
    give(&heard,
         (struct cue){.kind = CUE_MOVE, .actor = "cart", .points = {way, 2}, .speed = 2000});
    ck_assert(
        point_equal(knock_at(&heard, SECOND_US, way[0]).at, (struct point){5000, 1600, 3000}));
    give(&heard, (struct cue){.kind = CUE_REMOVE, .at_us = SECOND_US, .actor = "ann"});
    give(&heard,
         (struct cue){.kind = CUE_SOUND, .at_us = SECOND_US, .sound = "knock", .at.set = true});
    struct audio_cue cue;
    ck_assert_int_eq(play_until(&heard, 2 * SECOND_US, AUDIO_MUFFLING, &cue), 0);
    release(&heard);
}

#define ROOM "....\\n....\\n....\\n....\\n....\\n...."

/* The mean way to the sides or ceiling of that room from [1, 1.6, 3], over pitches of 15 degrees.
 */
static double mean_in_room(int first, int last) {
    double total = 0;
    for (int pitch = first; pitch <= last; pitch++) {
        for (int direction = 0; direction < 36; direction++) {
            double up = pitch * acos(-1) / 12;
            double x = sin(direction * acos(-1) / 18) * cos(up);
            double z = cos(direction * acos(-1) / 18) * cos(up);
            total += 1 / fmax(fmax(x / 3000, -x / 1000), fmax(fabs(z) / 3000, sin(up) / 1400));
        }
    }
    return total / (36 * (last - first + 1));
}

TEST(a_room_is_felt_in_seven_ticks_and_then_left_alone) {
    struct heard heard;
    listen_in(&heard, ROOM, "1, 3", "");
    struct audio_cue cue;
    ck_assert_int_eq(play_until(&heard, 60 * SECOND_US, AUDIO_SPACE, &cue), 1);
    ck_assert_int_eq(cue.at_us, 200000);
    ck_assert_int_eq(cue.direction.value, 270000);
    /* A point 2 mm into a grid's wall still counts as air. */
    ck_assert_int_eq(cue.delay_us.value, 5843); /* twice 1.002 m at 343 m/s */
    ck_assert_int_eq(cue.ceiling_mm.value, 1402);
    ck_assert_double_eq_tol((double)cue.horizontal_mm.value, mean_in_room(0, 0), 4);
    ck_assert_double_eq_tol((double)cue.elevated_mm.value, mean_in_room(1, 5), 6);
    ck_assert(cue.outdoorness.set && !cue.outdoorness.value && cue.tail == TAIL_SMALL_ROOM);

    struct cue step = {.kind = CUE_PLACE, .at_us = 60 * SECOND_US, .actor = "ann"};
    step.at = SOME_POINT(((struct point){1100, 0, 3000}));
    give(&heard, step);
    ck_assert_int_eq(play_until(&heard, 61 * SECOND_US, AUDIO_SPACE, &cue), 0);
    step.at_us += SECOND_US;
    step.at.value.x = 3500;
    give(&heard, step);
    ck_assert_int_eq(play_until(&heard, 62 * SECOND_US, AUDIO_SPACE, &cue), 1);
    ck_assert(cue.direction.value == 90000 && cue.delay_us.value == 2927);
    release(&heard);
}

TEST(open_ground_has_no_reflection_and_no_ceiling) {
    struct heard heard;
    listen_in(&heard, NULL, "0, 0", "");
    struct audio_cue cue;
    ck_assert_int_eq(play_until(&heard, SECOND_US, AUDIO_SPACE, &cue), 1);
    ck_assert(!cue.direction.set && !cue.delay_us.set && !cue.ceiling_mm.set);
    ck_assert(cue.horizontal_mm.value == 50000 && cue.elevated_mm.value == 50000);
    ck_assert(cue.outdoorness.value == 1000 && cue.tail == TAIL_OPEN);
    release(&heard);
}
