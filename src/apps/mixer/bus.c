/* Every gain runs in a straight line across a block, so no change can click. */
#include "apps/mixer/bus.h"

#include "base/fixed.h"

#include <math.h>
#include <string.h>

#define WIDTH 0.8F /* neither ear is ever deaf */
#define TURN_S 0.03F
#define MUFFLE_S 0.4F /* from clear to the dullest */
#define SHORTEST_FADE_US 20000
#define STOP_US 60000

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

static struct dull_lifts *lifts_of(struct desk *desk, const struct wave *wave) {
    struct dull_lifts *lifts = map_get(&desk->lifts, (uintptr_t)wave);
    if (!lifts) {
        lifts = POOL_NEW(desk->waves->pool, struct dull_lifts);
        map_put(desk->waves->pool, &desk->lifts, (uintptr_t)wave, lifts);
    }
    return lifts;
}

struct strip *desk_add(struct desk *desk, struct strip strip) {
    struct strip *copy = pool_copy(desk->waves->pool, &strip, sizeof strip);
    if (copy->pan.left == 0 && copy->pan.right == 0)
        copy->pan = pan_towards(desk, copy->direction);
    list_append(strip.loop ? &desk->loops : &desk->shots, &copy->link);
    copy->wanted_muffling = copy->muffling;
    copy->dull = dull_begin(copy->muffling, desk->waves->rate);
    copy->lift = 1;
    if (strip.loop) {
        copy->lifts = lifts_of(desk, strip.wave);
        return copy;
    }
    copy->wanted = copy->gain;
    copy->start = fixed_max(copy->start, desk->frame);
    if (++desk->shot_count > DESK_MOST_SHOTS)
        drop_quietest(desk);
    return NULL;
}

static float approach(float value, float wanted, float step) {
    return fabsf(wanted - value) <= step ? wanted : value + copysignf(step, wanted - value);
}

static void steer(const struct desk *desk, struct strip *strip) {
    if (strip->stop && desk->frame >= strip->stop && strip->wanted > 0)
        desk_fade(desk, strip, 0, STOP_US);
    strip->gain = approach(strip->gain, strip->wanted, strip->step);
    strip->muffling = approach(strip->muffling, strip->wanted_muffling,
                               LIMITER_BLOCK / (MUFFLE_S * (float)desk->waves->rate));
    if (strip->loop)
        strip->lift = dull_lift(desk->waves, strip->wave, strip->lifts, strip->muffling);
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
    float was = strip->gain * strip->lift;
    struct stereo from = {was * strip->pan.left, was * strip->pan.right};
    steer(desk, strip);
    float gain = strip->gain * strip->lift;
    if (!block || !strip->begun || (was == 0 && gain == 0))
        return;
    struct stereo to = {gain * strip->pan.left, gain * strip->pan.right};
    float frames[LIMITER_BLOCK];
    wave_fetch(desk->waves, strip->wave, desk->frame - strip->start, strip->loop, frames,
               LIMITER_BLOCK);
    dull_pass(&strip->dull, strip->muffling, desk->waves->rate, frames);
    for (int i = 0; i < LIMITER_BLOCK; i++) {
        float share = (float)i / LIMITER_BLOCK;
        block[i].left += frames[i] * (from.left + (to.left - from.left) * share);
        block[i].right += frames[i] * (from.right + (to.right - from.right) * share);
        sent[i] += frames[i] * strip->send * (was + (gain - was) * share);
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
    struct room_sends sends = {0};
    memset(block, 0, LIMITER_BLOCK * sizeof *block);
    play_all(desk, &desk->loops, block, sends.loops);
    play_all(desk, &desk->shots, block, sends.shots);
    struct room_shape shape = {(enum reverb_tail)desk->space.tail, desk->space.delay_us,
                               pan_towards(desk, desk->space.direction)};
    if (!desk->dry)
        room_pass(&desk->room, &shape, &sends, block);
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
