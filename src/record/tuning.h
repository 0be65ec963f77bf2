/* A change to how ambient sounds play. */
#ifndef TROUPE_RECORD_TUNING_H
#define TROUPE_RECORD_TUNING_H

#include "base/spread.h"
#include "record/type.h"

/* What is unset is kept. */
struct tuning {
    struct maybe_int on, min_mm, max_mm, volume;
    int64_t falloff; /* enum falloff */
    bool bed;        /* it is for the bed alone */
};

extern const struct type type_falloff, type_tuning;

#endif
