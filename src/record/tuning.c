/* The description of a tuning. */
#include "record/tuning.h"

static const char *const falloff_names[] = {
    [FALLOFF_NONE] = NULL,         [FALLOFF_LINEAR] = "linear",
    [FALLOFF_LOG] = "log",         [FALLOFF_REVERSE_LOG] = "reverse_log",
    [FALLOFF_INVERSE] = "inverse",
};
const struct type type_falloff = ENUM_TYPE("falloff", falloff_names);

static const struct member tuning_members[] = {
    {0, "on", &type_maybe_bool, offsetof(struct tuning, on)},
    {1, "min_m", &type_maybe_milli, offsetof(struct tuning, min_mm)},
    {2, "max_m", &type_maybe_milli, offsetof(struct tuning, max_mm)},
    {3, "falloff", &type_falloff, offsetof(struct tuning, falloff)},
    {4, "volume", &type_maybe_milli, offsetof(struct tuning, volume)},
    {5, "bed", &type_bool, offsetof(struct tuning, bed)},
};
const struct type type_tuning = STRUCT_TYPE(tuning, tuning_members);
