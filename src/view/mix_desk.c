/* Every gain runs in a straight line across a block, so no change can click. */
#include "view/mix_desk.h"

#include "base/fixed.h"

#include <math.h>
#include <string.h>

#define WIDTH 0.8F /* neither ear is ever deaf */
#define TURN_S 0.03F
#define SHORTEST_FADE_US 20000
#define STOP_US 60000
/* Keeps a filter from the tiny numbers that are slow to work with. */
#define FLOOR 1e-18F

/* Of constant power. With Y up and right-handed axes, a greater facing is to the left. */
static struct stereo pan_towards(const struct desk *desk, struct maybe_int direction) {
    float turn = (float)fixed_wrap_angle(direction.value - desk->facing) / FULL_TURN;
    float left = direction.set ? WIDTH * sinf(2 * MIX_PI * turn) : 0;
    return (struct stereo){cosf((1 - left) * MIX_PI / 4), sinf((1 - left) * MIX_PI / 4)};
}

void desk_fade(const struct desk *desk, struct strip *strip, float gain, int64_t over_us) {
    float frames =
        (float)fixed_max(over_us, SHORTEST_FADE_US) * (float)desk->waves->rate / (float)SECOND_US;
    strip->wanted = gain;
    strip->step = fabsf(gain - strip->gain) * LIMITER_BLOCK / frames;
}

static void drop_quietest(struct desk *desk) {
    struct strip *quietest = NULL;
    LIST_EACH (strip, &desk->shots, struct strip, link) {
        if (!strip->leaving && (!quietest || strip->gain <= quietest->gain))
            quietest = strip;
    }
    ENSURE(quietest);
    desk->shot_count--;
    desk->dropped++;
    if (quietest->begun) {
        quietest->leaving = true;
        desk_fade(desk, quietest, 0, 0);
    } else {
        list_remove(&desk->shots, &quietest->link);
        pool_free(desk->waves->pool, quietest);
    }
}

struct strip *desk_add(struct desk *desk, struct strip strip) {
    struct strip *copy = pool_copy(desk->waves->pool, &strip, sizeof strip);
    if (copy->pan.left == 0 && copy->pan.right == 0)
        copy->pan = pan_towards(desk, copy->direction);
    list_append(strip.loop ? &desk->loops : &desk->shots, &copy->link);
    if (strip.loop)
        return copy;
    copy->wanted = copy->gain;
    copy->start = fixed_max(copy->start, desk->frame);
    if (++desk->shot_count > DESK_MOST_SHOTS)
        drop_quietest(desk);
    return NULL;
}

/* Silence lies on both sides of a one-off. */
static void fetch(struct desk *desk, const struct strip *strip, float *frames) {
    int64_t length = strip->wave->frames;
    int64_t at = desk->frame - strip->start;
    memset(frames, 0, LIMITER_BLOCK * sizeof *frames);
    for (int64_t done = fixed_max(-at, 0), part = 0; done < LIMITER_BLOCK; done += part) {
        int64_t from = strip->loop ? (at + done) % length : at + done;
        part = fixed_min(LIMITER_BLOCK - done, length - from);
        if (part <= 0)
            break;
        wave_read(desk->waves, strip->wave, from, frames + done, (size_t)part);
    }
}

static void dull(const struct desk *desk, struct strip *strip, float *frames) {
    float share = 1 - expf(-2 * MIX_PI * strip->cutoff_hz / (float)desk->waves->rate);
    for (size_t i = 0; i < LIMITER_BLOCK; i++) {
        strip->low[0] += (frames[i] + FLOOR - strip->low[0]) * share;
        frames[i] = strip->low[1] += (strip->low[0] - strip->low[1]) * share;
    }
}

static struct stereo gain_of(const struct strip *strip) {
    return (struct stereo){strip->gain * strip->pan.left, strip->gain * strip->pan.right};
}

static void steer(const struct desk *desk, struct strip *strip) {
    if (strip->stop && desk->frame >= strip->stop && strip->wanted > 0)
        desk_fade(desk, strip, 0, STOP_US);
    float gap = strip->wanted - strip->gain;
    strip->gain =
        fabsf(gap) <= strip->step ? strip->wanted : strip->gain + copysignf(strip->step, gap);
    strip->begun = strip->start < desk->frame + LIMITER_BLOCK;
    if (!strip->direction.set)
        return;
    struct stereo pan = pan_towards(desk, strip->direction);
    float share = 1 - expf(-LIMITER_BLOCK / (TURN_S * (float)desk->waves->rate));
    strip->pan.left += (pan.left - strip->pan.left) * share;
    strip->pan.right += (pan.right - strip->pan.right) * share;
}

/* Without a block, it only moves on. */
static void play(struct desk *desk, struct strip *strip, struct stereo *block, float *sent) {
    float gain = strip->gain;
    struct stereo from = gain_of(strip);
    steer(desk, strip);
    if (!block || !strip->begun || (gain == 0 && strip->gain == 0))
        return;
    struct stereo to = gain_of(strip);
    float frames[LIMITER_BLOCK];
    fetch(desk, strip, frames);
    if (strip->cutoff_hz > 0)
        dull(desk, strip, frames);
    for (int i = 0; i < LIMITER_BLOCK; i++) {
        float share = (float)i / LIMITER_BLOCK;
        block[i].left += frames[i] * (from.left + (to.left - from.left) * share);
        block[i].right += frames[i] * (from.right + (to.right - from.right) * share);
        sent[i] += frames[i] * strip->send * (gain + (strip->gain - gain) * share);
    }
}

static void play_all(struct desk *desk, struct list *list, struct stereo *block, float *sent) {
    for (struct link *link = list->first, *next = NULL; link; link = next) {
        next = link->next;
        struct strip *strip = OWNER_OF(link, struct strip, link);
        play(desk, strip, block, sent);
        bool over = !strip->loop && desk->frame >= strip->start + strip->wave->frames;
        if (!over && !(strip->leaving && strip->gain == 0))
            continue;
        desk->shot_count -= !strip->leaving;
        list_remove(list, link);
        pool_free(desk->waves->pool, strip);
    }
}

void desk_play(struct desk *desk, struct stereo block[LIMITER_BLOCK]) {
    float sent[LIMITER_BLOCK] = {0};
    memset(block, 0, LIMITER_BLOCK * sizeof *block);
    play_all(desk, &desk->loops, block, sent);
    play_all(desk, &desk->shots, block, sent);
    struct room_shape shape = {(enum reverb_tail)desk->space.tail, desk->space.delay_us,
                               pan_towards(desk, desk->space.direction)};
    if (!desk->dry)
        room_pass(&desk->room, &shape, sent, block);
    desk->frame += LIMITER_BLOCK;
}

void desk_skip(struct desk *desk) {
    play_all(desk, &desk->loops, NULL, NULL);
    play_all(desk, &desk->shots, NULL, NULL);
    desk->frame += LIMITER_BLOCK;
}

bool desk_is_quiet(const struct desk *desk) {
    return !desk->shots.first && room_is_quiet(&desk->room, (enum reverb_tail)desk->space.tail);
}
