/* Every gain is interpolated linearly across a block, so that no change clicks. */
#include "apps/mixer/bus.h"

#include <math.h>
#include <string.h>

#define WIDTH 0.8F /* stereo width; below 1, so that neither ear is ever silent */
#define TURN_S 0.03F
#define MUFFLE_S 0.4F /* the time from clear to fully muffled */
#define SHORTEST_FADE_US 20000
#define STOP_US 60000

/* Constant-power panning. With Y up and right-handed axes, a greater facing is to the left. */
static struct stereo pan_towards(const struct bus *bus, struct maybe_int direction) {
    float turn = (float)fixed_wrap_angle(direction.value - bus->facing) / FULL_TURN;
    float left = direction.set ? WIDTH * sinf(2 * MIX_PI * turn) : 0;
    return (struct stereo){cosf((1 - left) * MIX_PI / 4), sinf((1 - left) * MIX_PI / 4)};
}

void bus_fade(const struct bus *bus, struct bus_voice *voice, float gain, int64_t over_us) {
    float frames =
        (float)fixed_max(over_us, SHORTEST_FADE_US) * (float)bus->waves->rate / (float)SECOND_US;
    voice->wanted = gain;
    voice->step = fabsf(gain - voice->gain) * MIX_BLOCK / frames;
}

static void drop_quietest(struct bus *bus) {
    struct bus_voice *quietest = NULL;
    LIST_EACH (voice, &bus->shots, struct bus_voice, link) {
        if (!voice->leaving && (!quietest || voice->gain <= quietest->gain))
            quietest = voice;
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

static struct makeup_gains *makeups_of(struct bus *bus, const struct wave *wave) {
    struct makeup_gains *makeups = map_get(&bus->makeups, (uintptr_t)wave);
    if (!makeups) {
        makeups = POOL_NEW(bus->waves->pool, struct makeup_gains);
        map_put(bus->waves->pool, &bus->makeups, (uintptr_t)wave, makeups);
    }
    return makeups;
}

struct bus_voice *bus_add(struct bus *bus, struct bus_voice voice) {
    struct bus_voice *copy = pool_copy(bus->waves->pool, &voice, sizeof voice);
    if (copy->pan.left == 0 && copy->pan.right == 0)
        copy->pan = pan_towards(bus, copy->direction);
    list_append(voice.loop ? &bus->loops : &bus->shots, &copy->link);
    copy->wanted_muffling = copy->muffling;
    copy->filter = lowpass_begin(copy->muffling, bus->waves->rate);
    copy->makeup = 1;
    if (voice.loop) {
        copy->makeups = makeups_of(bus, voice.wave);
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

static void steer(const struct bus *bus, struct bus_voice *voice) {
    if (voice->stop && bus->frame >= voice->stop && voice->wanted > 0)
        bus_fade(bus, voice, 0, STOP_US);
    voice->gain = approach(voice->gain, voice->wanted, voice->step);
    voice->muffling = approach(voice->muffling, voice->wanted_muffling,
                               MIX_BLOCK / (MUFFLE_S * (float)bus->waves->rate));
    if (voice->loop)
        voice->makeup = lowpass_makeup(bus->waves, voice->wave, voice->makeups, voice->muffling);
    voice->begun = voice->start < bus->frame + MIX_BLOCK;
    if (!voice->direction.set)
        return;
    struct stereo pan = pan_towards(bus, voice->direction);
    float share = 1 - expf(-MIX_BLOCK / (TURN_S * (float)bus->waves->rate));
    voice->pan.left += (pan.left - voice->pan.left) * share;
    voice->pan.right += (pan.right - voice->pan.right) * share;
}

/* Adds a voice to the block and to the reverb send. If `block` is NULL, only advances the voice. */
static void play(struct bus *bus, struct bus_voice *voice, struct stereo *block, float *sent) {
    float was = voice->gain * voice->makeup;
    struct stereo from = {was * voice->pan.left, was * voice->pan.right};
    steer(bus, voice);
    float gain = voice->gain * voice->makeup;
    if (!block || !voice->begun || (was == 0 && gain == 0))
        return;
    struct stereo to = {gain * voice->pan.left, gain * voice->pan.right};
    float frames[MIX_BLOCK];
    wave_fetch(bus->waves, voice->wave, bus->frame - voice->start, voice->loop, frames, MIX_BLOCK);
    lowpass_filter(&voice->filter, voice->muffling, bus->waves->rate, frames);
    for (int i = 0; i < MIX_BLOCK; i++) {
        float share = (float)i / MIX_BLOCK;
        block[i].left += frames[i] * (from.left + (to.left - from.left) * share);
        block[i].right += frames[i] * (from.right + (to.right - from.right) * share);
        sent[i] += frames[i] * voice->send * (was + (gain - was) * share);
    }
}

static void play_all(struct bus *bus, struct list *list, struct stereo *block, float *sent) {
    for (struct link *link = list->first, *next = NULL; link; link = next) {
        next = link->next;
        struct bus_voice *voice = OWNER_OF(link, struct bus_voice, link);
        play(bus, voice, block, sent);
        bool over = !voice->loop && bus->frame >= voice->start + voice->wave->frames;
        if (!over && !(voice->leaving && voice->gain == 0))
            continue;
        bus->shot_count -= !voice->leaving;
        list_remove(list, link);
        pool_free(bus->waves->pool, voice);
    }
}

void bus_play(struct bus *bus, struct stereo block[MIX_BLOCK]) {
    struct reverb_sends sends = {0};
    memset(block, 0, MIX_BLOCK * sizeof *block);
    play_all(bus, &bus->loops, block, sends.loops);
    play_all(bus, &bus->shots, block, sends.shots);
    struct reverb_shape shape = {(enum reverb_tail)bus->space.tail, bus->space.delay_us,
                                 pan_towards(bus, bus->space.direction)};
    if (!bus->dry)
        reverb_pass(&bus->reverb, &shape, &sends, block);
    bus->frame += MIX_BLOCK;
}

void bus_skip(struct bus *bus) {
    play_all(bus, &bus->loops, NULL, NULL);
    play_all(bus, &bus->shots, NULL, NULL);
    bus->frame += MIX_BLOCK;
}

bool bus_is_quiet(const struct bus *bus) {
    return !bus->shots.first && reverb_is_quiet(&bus->reverb, (enum reverb_tail)bus->space.tail);
}
