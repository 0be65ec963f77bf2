/* The formulas of "Levels" in docs/mix.md, in integers, since captions are recorded. */
#include "audio/gain.h"

#include "acoustics/hearing.h"

enum {
    FULL_WITHIN_MM = 2000,
    NEARBY_MM = 50000,
    NEARBY_FADE_MM = 10000,
    FULL_SPEED = 4000,          /* of feet or of a fall */
    FULL_ELBOW_SPEED = 400000,  /* thousandths of a degree a second */
    MUFFLING_STEP = 1072254333, /* 0.25^(1/1000), of UNIT_LENGTH */
};

/* Interpolates from `least` at a value of 0 to GAIN_ONE at `full`. */
static int64_t scaled(struct maybe_int value, int64_t full, int64_t least) {
    return least + fixed_scale(GAIN_ONE - least, fixed_min(fixed_abs(value.value), full), full);
}

static int64_t strength_of(const struct character_cue *cue) {
    switch (cue->kind) {
    case CHARACTER_FOOTSTEP:
        return scaled(cue->speed, FULL_SPEED, GAIN_ONE / 4);
    case CHARACTER_LANDING:
        return scaled(cue->impact, FULL_SPEED, GAIN_ONE / 4);
    case CHARACTER_WET:
        return scaled(cue->wetness, FIXED_ONE, 0);
    case CHARACTER_CLOTH:
        return scaled(cue->elbow_speed, FULL_ELBOW_SPEED, GAIN_ONE / 4);
    case CHARACTER_BREATH:
        return scaled(cue->intensity, FIXED_ONE, GAIN_ONE * 2 / 5);
    default:
        return GAIN_ONE;
    }
}

struct one_off gain_one_off(const struct sound *sound, const struct character_cue *cue) {
    if (!cue)
        return (struct one_off){sound, GAIN_ONE, false};
    bool sudden = cue->kind == CHARACTER_JUMP || cue->kind == CHARACTER_LANDING ||
                  (cue->kind == CHARACTER_EVENT && !cue->key);
    return (struct one_off){sound, strength_of(cue), !sudden};
}

int64_t gain_nearby_mm(struct one_off played) {
    return fixed_max(played.sound->noise_mm, NEARBY_MM);
}

bool gain_stays_nearby(struct one_off played) {
    return played.routine && !played.sound->has_radii;
}

static int64_t gain_at_source(struct one_off played) {
    return fixed_scale(played.strength, played.sound->volume, FULL_LEVEL);
}

struct spread gain_spread(struct one_off played) {
    if (played.sound->has_radii)
        return played.sound->spread;
    int64_t reach_mm = fixed_scale(FULL_WITHIN_MM, gain_at_source(played), GAIN_LEAST_AUDIBLE);
    return (struct spread){FULL_WITHIN_MM, reach_mm + 1, FALLOFF_NONE};
}

/* 0.25^muffling, by squaring. */
static int64_t left_by_muffling(int64_t muffling) {
    int64_t left = UNIT_LENGTH;
    int64_t factor = MUFFLING_STEP;
    for (int64_t bits = fixed_clamp(muffling, 0, FIXED_ONE); bits; bits /= 2) {
        if (bits % 2)
            left = fixed_scale(left, factor, UNIT_LENGTH);
        factor = fixed_scale(factor, factor, UNIT_LENGTH);
    }
    return fixed_scale(left, GAIN_ONE, UNIT_LENGTH);
}

static int64_t if_audible(int64_t gain) {
    return gain < GAIN_LEAST_AUDIBLE ? 0 : gain;
}

int64_t gain_of_one_off(struct one_off played, const struct audio_cue *muffling) {
    if (!muffling->path_mm.set)
        return 0;
    struct spread spread = gain_spread(played);
    int64_t level = falloff_level(&spread, muffling->path_mm.value);
    int64_t left_by_doors =
        fixed_clamp(muffling->transmission.value, 0, FIXED_ONE) * (GAIN_ONE / FIXED_ONE);
    int64_t left = fixed_min(left_by_muffling(muffling->muffling.value), left_by_doors);
    if (gain_stays_nearby(played) && muffling->obstruction.value) {
        int64_t to_go_mm = gain_nearby_mm(played) - fixed_max(muffling->path_mm.value, 0);
        left = fixed_scale(left, fixed_clamp(to_go_mm, 0, NEARBY_FADE_MM), NEARBY_FADE_MM);
    }
    return if_audible(
        fixed_scale(gain_at_source(played) * level, left, (int64_t)FULL_LEVEL * GAIN_ONE));
}

int64_t gain_of_loop(int64_t level, int64_t volume) {
    return if_audible(fixed_scale(fixed_clamp(level, 0, FULL_LEVEL) * GAIN_ONE,
                                  fixed_clamp(volume, 0, VOLUME_LIMIT),
                                  (int64_t)FULL_LEVEL * FULL_LEVEL));
}
