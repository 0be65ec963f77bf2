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
static struct stereo pan_towards(const struct bus *bus, struct maybe_int direction) {
    float turn = (float)fixed_wrap_angle(direction.value - bus->facing) / FULL_TURN;
    float left = direction.set ? WIDTH * sinf(2 * MIX_PI * turn) : 0;
    return (struct stereo){cosf((1 - left) * MIX_PI / 4), sinf((1 - left) * MIX_PI / 4)};
}

void bus_fade(const struct bus *bus, struct strip *strip, float gain, int64_t over_us) {
    float frames =
        (float)fixed_max(over_us, SHORTEST_FADE_US) * (float)bus->waves->rate / (float)SECOND_US;
    strip->wanted = gain;
    strip->step = fabsf(gain - strip->gain) * LIMITER_BLOCK / frames;
}

static void drop_quietest(struct bus *bus) {
    struct strip *quietest = NULL;
    LIST_EACH (strip, &bus->shots, struct strip, link) {
        if (!strip->leaving && (!quietest || strip->gain <= quietest->gain))
            quietest = strip;
    }
    ENSURE(quietest);
    bus->shot_count--;
    bus->dropped++;
    if (quietest->begun) {
        quietest->leaving = true;
        bus_fade(bus, quietest, 0, 0);
    } else {
        list_remove(&bus->shots, &quietest->link);
        pool_free(bus->waves->pool, quietest);
    }
}

static struct dull_lifts *lifts_of(struct bus *bus, const struct wave *wave) {
    struct dull_lifts *lifts = map_get(&bus->lifts, (uintptr_t)wave);
    if (!lifts) {
        lifts = POOL_NEW(bus->waves->pool, struct dull_lifts);
        map_put(bus->waves->pool, &bus->lifts, (uintptr_t)wave, lifts);
    }
    return lifts;
}

struct strip *bus_add(struct bus *bus, struct strip strip) {
    struct strip *copy = pool_copy(bus->waves->pool, &strip, sizeof strip);
    if (copy->pan.left == 0 && copy->pan.right == 0)
        copy->pan = pan_towards(bus, copy->direction);
    list_append(strip.loop ? &bus->loops : &bus->shots, &copy->link);
    copy->wanted_muffling = copy->muffling;
    copy->dull = dull_begin(copy->muffling, bus->waves->rate);
    copy->lift = 1;
    if (strip.loop) {
        copy->lifts = lifts_of(bus, strip.wave);
        return copy;
    }
    copy->wanted = copy->gain;
    copy->start = fixed_max(copy->start, bus->frame);
    if (++bus->shot_count > BUS_MOST_SHOTS)
        drop_quietest(bus);
    return NULL;
}

static float approach(float value, float wanted, float step) {
    return fabsf(wanted - value) <= step ? wanted : value + copysignf(step, wanted - value);
}

static void steer(const struct bus *bus, struct strip *strip) {
    if (strip->stop && bus->frame >= strip->stop && strip->wanted > 0)
        bus_fade(bus, strip, 0, STOP_US);
    strip->gain = approach(strip->gain, strip->wanted, strip->step);
    strip->muffling = approach(strip->muffling, strip->wanted_muffling,
                               LIMITER_BLOCK / (MUFFLE_S * (float)bus->waves->rate));
    if (strip->loop)
        strip->lift = dull_lift(bus->waves, strip->wave, strip->lifts, strip->muffling);
    strip->begun = strip->start < bus->frame + LIMITER_BLOCK;
    if (!strip->direction.set)
        return;
    struct stereo pan = pan_towards(bus, strip->direction);
    float share = 1 - expf(-LIMITER_BLOCK / (TURN_S * (float)bus->waves->rate));
    strip->pan.left += (pan.left - strip->pan.left) * share;
    strip->pan.right += (pan.right - strip->pan.right) * share;
}

/* Without a block, it only moves on. */
static void play(struct bus *bus, struct strip *strip, struct stereo *block, float *sent) {
    float was = strip->gain * strip->lift;
    struct stereo from = {was * strip->pan.left, was * strip->pan.right};
    steer(bus, strip);
    float gain = strip->gain * strip->lift;
    if (!block || !strip->begun || (was == 0 && gain == 0))
        return;
    struct stereo to = {gain * strip->pan.left, gain * strip->pan.right};
    float frames[LIMITER_BLOCK];
    wave_fetch(bus->waves, strip->wave, bus->frame - strip->start, strip->loop, frames,
               LIMITER_BLOCK);
    dull_pass(&strip->dull, strip->muffling, bus->waves->rate, frames);
    for (int i = 0; i < LIMITER_BLOCK; i++) {
        float share = (float)i / LIMITER_BLOCK;
        block[i].left += frames[i] * (from.left + (to.left - from.left) * share);
        block[i].right += frames[i] * (from.right + (to.right - from.right) * share);
        sent[i] += frames[i] * strip->send * (was + (gain - was) * share);
    }
}

static void play_all(struct bus *bus, struct list *list, struct stereo *block, float *sent) {
    for (struct link *link = list->first, *next = NULL; link; link = next) {
        next = link->next;
        struct strip *strip = OWNER_OF(link, struct strip, link);
        play(bus, strip, block, sent);
        bool over = !strip->loop && bus->frame >= strip->start + strip->wave->frames;
        if (!over && !(strip->leaving && strip->gain == 0))
            continue;
        bus->shot_count -= !strip->leaving;
        list_remove(list, link);
        pool_free(bus->waves->pool, strip);
    }
}

void bus_play(struct bus *bus, struct stereo block[LIMITER_BLOCK]) {
    struct room_sends sends = {0};
    memset(block, 0, LIMITER_BLOCK * sizeof *block);
    play_all(bus, &bus->loops, block, sends.loops);
    play_all(bus, &bus->shots, block, sends.shots);
    struct room_shape shape = {(enum reverb_tail)bus->space.tail, bus->space.delay_us,
                               pan_towards(bus, bus->space.direction)};
    if (!bus->dry)
        room_pass(&bus->room, &shape, &sends, block);
    bus->frame += LIMITER_BLOCK;
}

void bus_skip(struct bus *bus) {
    play_all(bus, &bus->loops, NULL, NULL);
    play_all(bus, &bus->shots, NULL, NULL);
    bus->frame += LIMITER_BLOCK;
}

bool bus_is_quiet(const struct bus *bus) {
    return !bus->shots.first && room_is_quiet(&bus->room, (enum reverb_tail)bus->space.tail);
}
