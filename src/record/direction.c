/* The description of a voice's direction. */
#include "record/direction.h"

static const struct member direction_members[] = {
    {0, "action", &type_text, offsetof(struct direction, words[VOICE_ACTION])},
    {1, "emotion", &type_text, offsetof(struct direction, words[VOICE_EMOTION])},
    {2, "engaged", &type_text, offsetof(struct direction, words[VOICE_ENGAGED])},
    {3, "min", &type_maybe_milli, offsetof(struct direction, min)},
    {4, "max", &type_maybe_milli, offsetof(struct direction, max)},
    {5, "unclamps", &type_bool, offsetof(struct direction, unclamps)},
    {6, "over_ms", &type_time, offsetof(struct direction, over_us)},
};
const struct type type_direction = STRUCT_TYPE(direction, direction_members);
