/* The reflection is one tap of a delay line. The tail is a feedback delay network. Its lines have
 * the same lengths in every room, so moving between rooms shifts no pitch. */
#include "apps/mixer/effects.h"

#include <math.h>

#define LONGEST_DELAY_S 0.3F /* to a wall at 50 m, and back */
#define REFLECTION_GAIN 0.35F
#define REFLECTION_HALVED_S 0.03F
#define DAMPING_HZ 5000.F
#define SETTLE_S 0.1F
/* Far below hearing, and far above the denormal numbers, which are slow. */
#define FLOOR 1e-18F

static const struct {
    float seconds; /* to fall by 60 dB */
    float wet;
} tails[] = {
    [TAIL_NONE] = {0.1F, 0},     [TAIL_SMALL_ROOM] = {0.3F, 0.12F}, [TAIL_ROOM] = {0.6F, 0.12F},
    [TAIL_HALL] = {1.3F, 0.12F}, [TAIL_HIGH_HALL] = {2.2F, 0.12F},  [TAIL_STREET] = {0.9F, 0.07F},
    [TAIL_YARD] = {0.5F, 0.05F}, [TAIL_OPEN] = {0.1F, 0},
};

static const float line_ms[REVERB_LINES] = {17.3F, 21.1F, 25.9F, 29.3F, 35.3F, 41.9F, 47.3F, 56.9F};

static void make_line(struct delay_line *line, struct pool *pool, float frames) {
    line->length = (size_t)frames | 1;
    line->frames = pool_alloc(pool, line->length, sizeof *line->frames);
}

void reverb_start(struct reverb *reverb, struct pool *pool, int rate) {
    *reverb = (struct reverb){.rate = rate, .quiet_frames = SIZE_MAX / 2};
    make_line(&reverb->pre_delay, pool, LONGEST_DELAY_S * (float)rate);
    for (size_t i = 0; i < REVERB_LINES; i++)
        make_line(&reverb->lines[i], pool, line_ms[i] * (float)rate / 1000);
}

bool reverb_is_quiet(const struct reverb *reverb, enum reverb_tail tail) {
    return (float)reverb->quiet_frames >
           (LONGEST_DELAY_S + tails[tail].seconds) * (float)reverb->rate;
}

static void push(struct delay_line *line, float value) {
    line->frames[line->at] = value;
    line->at = line->at + 1 == line->length ? 0 : line->at + 1;
}

static float tap(const struct delay_line *line, size_t delay) {
    return line->frames[line->at >= delay ? line->at - delay : line->at + line->length - delay];
}

static void reflect(struct reverb *reverb, const struct reverb_shape *shape, const float *sent,
                    struct stereo *block) {
    float delay_s = (float)shape->delay_us.value / (float)SECOND_US;
    float gain = shape->delay_us.set ? REFLECTION_GAIN / (1 + delay_s / REFLECTION_HALVED_S) : 0;
    int64_t delay =
        fixed_clamp(lroundf(delay_s * (float)reverb->rate), 1, (int64_t)reverb->pre_delay.length);
    struct reflection from = reverb->reflection;
    struct reflection to = {(size_t)delay, {gain * shape->pan.left, gain * shape->pan.right}};
    for (size_t i = 0; i < MIX_BLOCK; i++) {
        float share = (float)i / MIX_BLOCK;
        float going = tap(&reverb->pre_delay, from.delay) * (1 - share);
        float coming = tap(&reverb->pre_delay, to.delay) * share;
        block[i].left += going * from.gain.left + coming * to.gain.left;
        block[i].right += going * from.gain.right + coming * to.gain.right;
        push(&reverb->pre_delay, sent[i]);
    }
    reverb->reflection = to;
}

static void add_tail(struct reverb *reverb, enum reverb_tail tail, const struct reverb_sends *sends,
                     struct stereo *block) {
    float rate = (float)reverb->rate;
    float settle = 1 - expf(-MIX_BLOCK / (SETTLE_S * rate));
    float damping = 1 - expf(-2 * (float)M_PI * DAMPING_HZ / rate);
    for (size_t n = 0; n < REVERB_LINES; n++) {
        struct delay_line *line = &reverb->lines[n];
        float wanted = powf(10, -3 * (float)line->length / (rate * tails[tail].seconds));
        line->feedback += (wanted - line->feedback) * settle;
    }
    float wet_step = (tails[tail].wet + FLOOR - reverb->wet) * settle / MIX_BLOCK;
    for (size_t i = 0; i < MIX_BLOCK; i++) {
        float out[REVERB_LINES];
        float sum = 0;
        for (size_t n = 0; n < REVERB_LINES; n++) {
            struct delay_line *line = &reverb->lines[n];
            line->damped += (line->frames[line->at] - line->damped) * damping;
            out[n] = line->damped * line->feedback;
            sum += out[n];
        }
        /* A Householder reflection and a rotation mix the lines without losing energy. */
        float shared = sends->shots[i] + sends->loops[i] + FLOOR - sum * 2 / REVERB_LINES;
        for (size_t n = 0; n < REVERB_LINES; n++)
            push(&reverb->lines[n], out[(n + 1) % REVERB_LINES] + shared);
        reverb->wet += wet_step;
        block[i].left += reverb->wet * (out[0] - out[3] + out[4] - out[7]);
        block[i].right += reverb->wet * (out[1] - out[2] + out[5] - out[6]);
    }
}

void reverb_pass(struct reverb *reverb, const struct reverb_shape *shape,
                 const struct reverb_sends *sends, struct stereo block[MIX_BLOCK]) {
    bool silent = true;
    for (size_t i = 0; silent && i < MIX_BLOCK; i++)
        silent = sends->shots[i] == 0;
    if (!silent)
        reverb->quiet_frames = 0;
    else if (reverb->quiet_frames < SIZE_MAX / 2)
        reverb->quiet_frames += MIX_BLOCK;
    reflect(reverb, shape, sends->shots, block);
    add_tail(reverb, shape->tail, sends, block);
}
