/* Avoidance, judged as a game would see it: from the cues alone, in floating point. */
#include "render/onlooker.h"
#include "support/take.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_WALKERS = 100, SAMPLE_US = 20000, ROOM = 25, WALL = 12 };

struct crowd {
    const struct cue *cues[MOST_WALKERS]; /* the latest move or stop of each */
    bool met[MOST_WALKERS][MOST_WALKERS];
    int count, overlaps; /* pairs whose centres came within one radius while both walked */
    double nearest_m, last_arrival_s;
    bool has_wall;
};

/* The wall fills column WALL, but for a doorway in row WALL. Within 3 mm of floor is floor. */
static bool is_in_wall(struct spot at) {
    const double slack = 0.003;
    return fmin(at.x, at.z) < -slack || fmax(at.x, at.z) > ROOM + slack ||
           (fabs(at.x - WALL - 0.5) < 0.5 - slack && fabs(at.z - WALL - 0.5) > 0.5 + slack);
}

static void sample(struct crowd *crowd, int64_t now_us) {
    struct spot spots[MOST_WALKERS] = {0};
    for (int i = 0; i < crowd->count; i++) {
        if (!crowd->cues[i] || crowd->cues[i]->kind != CUE_MOVE)
            continue;
        spots[i] = onlooker_follow(crowd->cues[i], now_us);
        REQUIRE(!crowd->has_wall || !is_in_wall(spots[i]), "w%d is in a wall", i);
        for (int k = 0; k < i; k++) {
            if (!crowd->cues[k] || crowd->cues[k]->kind != CUE_MOVE)
                continue;
            double apart = hypot(spots[i].x - spots[k].x, spots[i].z - spots[k].z);
            crowd->nearest_m = fmin(crowd->nearest_m, apart);
            crowd->overlaps += apart < 0.3 && !crowd->met[i][k];
            crowd->met[i][k] |= apart < 0.3;
        }
    }
}

static void obey(struct crowd *crowd, const struct cue *cue) {
    const struct cue **last = &crowd->cues[strtol(cue->actor + 1, NULL, 10)];
    if (*last) {
        struct spot was = onlooker_follow(*last, cue->at_us);
        struct spot is = onlooker_follow(cue, cue->at_us);
        REQUIRE(hypot(was.x - is.x, was.z - is.z) < 0.01, "%s jumps", cue->actor);
    }
    *last = cue;
    crowd->last_arrival_s = (double)cue->at_us / 1e6;
}

/* Each walk is from x, z to x, z in millimetres. */
static void walk(struct crowd *crowd, const char *level, const int (*walks)[4], int count) {
    struct bytes text = {0};
    *crowd = (struct crowd){.count = count, .nearest_m = INFINITY, .has_wall = *level};
    bytes_printf(&text, "%savoidance: true\nactors:\n", level);
    for (int i = 0; i < count; i++)
        bytes_printf(&text, "  w%d: {at: [%de-3, %de-3]}\n", i, walks[i][0], walks[i][1]);
    bytes_append_text(&text, "script:\n");
    for (int i = 0; i < count; i++)
        bytes_printf(&text, "  - {route: w%d, to: [%de-3, %de-3]}\n", i, walks[i][2], walks[i][3]);
    struct take *take = take_run(bytes_text(&text));
    int64_t now_us = 0;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct cue *cue = &take->records.items[i]->is.cue;
        if (take->records.items[i]->kind != RECORD_CUE)
            continue;
        for (; now_us < cue->at_us; now_us += SAMPLE_US)
            sample(crowd, now_us);
        obey(crowd, cue);
    }
    for (int i = 0; i < count; i++)
        REQUIRE(crowd->cues[i] && crowd->cues[i]->kind == CUE_STOP &&
                    point_equal(crowd->cues[i]->at.value, point_make(walks[i][2], 0, walks[i][3])),
                "w%d did not arrive", i);
    take_destroy(take);
    bytes_release(&text);
}

TEST(fifty_each_way_get_through_one_doorway) {
    static struct crowd crowd;
    int walks[MOST_WALKERS][4];
    struct bytes level = {0};
    bytes_append_text(&level, "level:\n  text: |\n");
    for (int row = 0; row < ROOM; row++)
        bytes_printf(&level, "    ............%c............\n", row == WALL ? '.' : '#');
    for (int i = 0; i < MOST_WALKERS; i++) {
        int x = 1500 + i / 20 * 2000;
        walks[i][0] = i % 2 ? x : ROOM * 1000 - x;
        walks[i][1] = 3500 + i / 2 % 10 * 2000;
        walks[i][2] = ROOM * 1000 - walks[i][0];
        walks[i][3] = walks[i][1];
    }
    walk(&crowd, bytes_text(&level), (const int(*)[4])walks, MOST_WALKERS);
    ck_assert_double_lt(crowd.last_arrival_s, 40);
    ck_assert_int_lt(crowd.overlaps, 1200);
    bytes_release(&level);
}

/* The other comes from each of these angles, and up to 0.4 m early or late at the middle. */
TEST_EACH(two_who_meet_in_the_open_clear_each_other, 11) {
    static struct crowd crowd;
    double angle = (index + 1) * M_PI / 6;
    for (int early = -400; early <= 400; early += 200) {
        double x = cos(angle);
        double z = sin(angle);
        const int walks[2][4] = {{-7000, 0, 7000, 0},
                                 {(int)(x * (early - 7000)), (int)(z * (early - 7000)),
                                  (int)(x * 7000), (int)(z * 7000)}};
        walk(&crowd, "", walks, 2);
        ck_assert_double_ge(crowd.nearest_m, 0.58);
        ck_assert_double_lt(crowd.last_arrival_s, 12);
    }
}
