/* What a clip tells character audio. */
#ifndef TROUPE_CONTENT_COMPILE_FOLEY_H
#define TROUPE_CONTENT_COMPILE_FOLEY_H

#include "content/compile/zone.h"

/* An event with a `matrix`, a `layer` or a `wet`. Any of the pointers but `name` may be NULL. */
struct foley_event {
    const char *name, *sound, *vfx, *key;
    unsigned layers; /* a bit for each layer that it plays in */
    bool wet;
    const struct sound *wet_sound; /* NULL for the character's own */
};

/* The angle is 0 beside the torso. */
struct elbow_key {
    int64_t at_us, angle;
};

struct clip_foley {
    struct maybe_int jump_us, land_us;
    const char *action;              /* or NULL */
    LIST_OF(struct elbow_key) elbow; /* by rising time */
    struct map events;               /* by name */
};

#endif
