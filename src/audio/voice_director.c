/* Morphing a voice's directions over time. */
#include "audio/character.h"

/* The limits of intensity move linearly. A word changes when the morph ends. */
static struct voice_value value_at(const struct voice_morph *morph, int64_t now_us) {
    int64_t done_us = fixed_max(0, now_us - morph->start_us);
    if (done_us >= morph->over_us)
        return morph->to;
    struct voice_value value = morph->from;
    value.floor += fixed_scale(morph->to.floor - value.floor, done_us, morph->over_us);
    value.headroom += fixed_scale(morph->to.headroom - value.headroom, done_us, morph->over_us);
    return value;
}

static struct voice_value value_of(const struct direction *direction, enum voice_aspect aspect) {
    if (!direction || direction_clears(direction, aspect))
        return (struct voice_value){0};
    if (aspect != VOICE_CLAMP)
        return (struct voice_value){.word = direction->words[aspect]};
    return (struct voice_value){NULL, direction->min.value, FIXED_ONE - direction->max.value};
}

static bool is_same(struct voice_value a, struct voice_value b) {
    return a.floor == b.floor && a.headroom == b.headroom && text_equal(a.word, b.word);
}

static void aim(struct voice_morph *morph, struct voice_value to, int64_t now_us, int64_t over_us) {
    /* A repeated direction, as from a rule on every tick, must not delay the morph's end for ever.
     */
    if (is_same(to, morph->to) && now_us + over_us >= morph->start_us + morph->over_us)
        return;
    morph->from = value_at(morph, now_us);
    morph->to = to;
    morph->start_us = now_us;
    morph->over_us = over_us;
}

void voice_director_tell(struct voice_director *director, const struct direction *direction,
                         int64_t now_us, struct pool *pool, struct map *words) {
    for (enum voice_aspect aspect = 0; aspect < VOICE_ASPECTS; aspect++) {
        struct voice_morph *morph = &director->aspects[aspect];
        if (!direction_has(direction, aspect))
            continue;
        morph->told = !direction_clears(direction, aspect);
        struct voice_value to = morph->told ? value_of(direction, aspect) : morph->zone.value;
        to.word = state_keep_word(pool, words, to.word);
        aim(morph, to, now_us, direction->over_us);
    }
}

void voice_director_locate(struct voice_director *director,
                           const struct direction *const zones[VOICE_ASPECTS], int64_t now_us) {
    for (enum voice_aspect aspect = 0; aspect < VOICE_ASPECTS; aspect++) {
        struct voice_morph *morph = &director->aspects[aspect];
        if (!zones[aspect] && !morph->zone.inside)
            continue;
        struct zone_direction zone = {0};
        if (zones[aspect])
            zone = (struct zone_direction){true, value_of(zones[aspect], aspect),
                                           zones[aspect]->over_us};
        bool changed = zone.inside != morph->zone.inside || zone.over_us != morph->zone.over_us ||
                       !is_same(zone.value, morph->zone.value);
        if (changed && !morph->told)
            aim(morph, zone.value, now_us, zone.inside ? zone.over_us : morph->zone.over_us);
        morph->zone = zone;
    }
}

struct voice_orders voice_director_orders(const struct voice_director *director, int64_t now_us) {
    struct voice_value clamp = value_at(&director->aspects[VOICE_CLAMP], now_us);
    struct voice_orders orders = {.min = clamp.floor,
                                  .max = fixed_max(clamp.floor, FIXED_ONE - clamp.headroom)};
    for (enum voice_aspect aspect = 0; aspect < VOICE_CLAMP; aspect++)
        orders.words[aspect] = value_at(&director->aspects[aspect], now_us).word;
    return orders;
}

int64_t voice_director_due_us(const struct voice_director *director, int64_t now_us) {
    int64_t due_us = NEVER_US;
    for (size_t i = 0; i < VOICE_ASPECTS; i++) {
        int64_t end_us = director->aspects[i].start_us + director->aspects[i].over_us;
        if (end_us > now_us)
            due_us = fixed_min(due_us, end_us);
    }
    return due_us;
}
