/* Evaluates the attenuation curves in binary fixed point. */
#include "acoustics/query.h"

#define ONE ((int64_t)FULL_GAIN)
#define LOG2_OF_TEN INT64_C(3566893132)

static int64_t log_ten(int64_t value) {
    return fixed_scale(gain_log2(value, ONE), ONE, LOG2_OF_TEN);
}

static int64_t curve(int64_t falloff, int64_t t) {
    switch (falloff) {
    case FALLOFF_LINEAR:
        return ONE - t;
    case FALLOFF_REVERSE_LOG:
        return log_ten(10 * ONE - 9 * t);
    case FALLOFF_INVERSE: /* (1 / (1 + 9t) - 0.1) / 0.9, simplified */
        return fixed_scale(ONE - t, ONE, ONE + 9 * t);
    default:
        return ONE - log_ten(ONE + 9 * t);
    }
}

int64_t falloff_level(const struct spread *spread, int64_t path_mm) {
    if (path_mm <= spread->min_mm)
        return FULL_LEVEL;
    if (path_mm >= spread->max_mm)
        return 0;
    if (spread->falloff == FALLOFF_NONE)
        return fixed_scale(FULL_LEVEL, spread->min_mm, path_mm);
    int64_t t = fixed_scale(path_mm - spread->min_mm, ONE, spread->max_mm - spread->min_mm);
    return fixed_scale(curve(spread->falloff, t), FULL_LEVEL, ONE);
}
