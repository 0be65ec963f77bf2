/* The reflection is one tap of a delay. The tail is a feedback delay network, whose lines keep
 * their lengths in every room, so that going from one to another bends no pitch. */
#include "apps/mixer/reverb.h"

#include "base/fixed.h"

#include <math.h>

#define LONGEST_DELAY_S 0.3F /* to a wall at 50 m, and back */
#define REFLECTION_GAIN 0.35F
#define REFLECTION_HALVED_S 0.03F
#define DULL_HZ 5000.F
#define SETTLE_S 0.1F
/* Far below hearing, and far above the tiny numbers that are slow to work with. */
#define FLOOR 1e-18F

static const struct {
    float seconds; /* to fall by 60 dB */
    float wet;
} tails[] = {
    [TAIL_NONE] = {0.1F, 0},     [TAIL_SMALL_ROOM] = {0.3F, 0.12F}, [TAIL_ROOM] = {0.6F, 0.12F},
    [TAIL_HALL] = {1.3F, 0.12F}, [TAIL_HIGH_HALL] = {2.2F, 0.12F},  [TAIL_STREET] = {0.9F, 0.07F},
    [TAIL_YARD] = {0.5F, 0.05F}, [TAIL_OPEN] = {0.1F, 0},
};

static const float line_ms[ROOM_LINES] = {17.3F, 21.1F, 25.9F, 29.3F, 35.3F, 41.9F, 47.3F, 56.9F};

static void make_line(struct delay_line *line, struct pool *pool, float frames) {
    line->length = (size_t)frames | 1;
    line->frames = pool_alloc(pool, line->length, sizeof *line->frames);
}

void room_start(struct room *room, struct pool *pool, int rate) {
    *room = (struct room){.rate = rate, .quiet_frames = SIZE_MAX / 2};
    make_line(&room->past, pool, LONGEST_DELAY_S * (float)rate);
    for (size_t i = 0; i < ROOM_LINES; i++)
        make_line(&room->lines[i], pool, line_ms[i] * (float)rate / 1000);
}

bool room_is_quiet(const struct room *room, enum reverb_tail tail) {
    return (float)room->quiet_frames > (LONGEST_DELAY_S + tails[tail].seconds) * (float)room->rate;
}

static void push(struct delay_line *line, float value) {
    line->frames[line->at] = value;
    line->at = line->at + 1 == line->length ? 0 : line->at + 1;
}

static float tap(const struct delay_line *line, size_t delay) {
    return line->frames[line->at >= delay ? line->at - delay : line->at + line->length - delay];
}

static void reflect(struct room *room, const struct room_shape *shape, const float *sent,
                    struct stereo *block) {
    float delay_s = (float)shape->delay_us.value / (float)SECOND_US;
    float gain = shape->delay_us.set ? REFLECTION_GAIN / (1 + delay_s / REFLECTION_HALVED_S) : 0;
    int64_t delay =
        fixed_clamp(lroundf(delay_s * (float)room->rate), 1, (int64_t)room->past.length);
    struct reflection from = room->reflection;
    struct reflection to = {(size_t)delay, {gain * shape->pan.left, gain * shape->pan.right}};
    for (size_t i = 0; i < LIMITER_BLOCK; i++) {
        float share = (float)i / LIMITER_BLOCK;
        float going = tap(&room->past, from.delay) * (1 - share);
        float coming = tap(&room->past, to.delay) * share;
        block[i].left += going * from.gain.left + coming * to.gain.left;
        block[i].right += going * from.gain.right + coming * to.gain.right;
        push(&room->past, sent[i]);
    }
    room->reflection = to;
}

static void ring(struct room *room, enum reverb_tail tail, const struct room_sends *sends,
                 struct stereo *block) {
    float rate = (float)room->rate;
    float settle = 1 - expf(-LIMITER_BLOCK / (SETTLE_S * rate));
    float dulling = 1 - expf(-2 * (float)M_PI * DULL_HZ / rate);
    for (size_t n = 0; n < ROOM_LINES; n++) {
        struct delay_line *line = &room->lines[n];
        float wanted = powf(10, -3 * (float)line->length / (rate * tails[tail].seconds));
        line->feedback += (wanted - line->feedback) * settle;
    }
    float wet_step = (tails[tail].wet + FLOOR - room->wet) * settle / LIMITER_BLOCK;
    for (size_t i = 0; i < LIMITER_BLOCK; i++) {
        float out[ROOM_LINES];
        float sum = 0;
        for (size_t n = 0; n < ROOM_LINES; n++) {
            struct delay_line *line = &room->lines[n];
            line->dull += (line->frames[line->at] - line->dull) * dulling;
            out[n] = line->dull * line->feedback;
            sum += out[n];
        }
        /* A Householder reflection, and a turn, mix the lines and lose nothing. */
        float shared = sends->shots[i] + sends->loops[i] + FLOOR - sum * 2 / ROOM_LINES;
        for (size_t n = 0; n < ROOM_LINES; n++)
            push(&room->lines[n], out[(n + 1) % ROOM_LINES] + shared);
        room->wet += wet_step;
        block[i].left += room->wet * (out[0] - out[3] + out[4] - out[7]);
        block[i].right += room->wet * (out[1] - out[2] + out[5] - out[6]);
    }
}

void room_pass(struct room *room, const struct room_shape *shape, const struct room_sends *sends,
               struct stereo block[LIMITER_BLOCK]) {
    bool silent = true;
    for (size_t i = 0; silent && i < LIMITER_BLOCK; i++)
        silent = sends->shots[i] == 0;
    if (!silent)
        room->quiet_frames = 0;
    else if (room->quiet_frames < SIZE_MAX / 2)
        room->quiet_frames += LIMITER_BLOCK;
    reflect(room, shape, sends->shots, block);
    ring(room, shape->tail, sends, block);
}
