/* The world at one moment of a recording, as decided or as shown. Neither simulates anything: one
 * comes from the journal and the other from the cues, each from the keyframe before. */
#ifndef TROUPE_STATE_PICTURE_H
#define TROUPE_STATE_PICTURE_H

#include "base/map.h"
#include "log/log.h"
#include "record/course.h"

struct pictured_claim {
    const char *part; /* NULL for the whole */
    const char *by;
    int64_t interaction;
};

struct portrait {
    const char *name, *like;
    bool exists;
    struct point at;
    int64_t facing;
    const char *parent, *socket;
    struct maybe_point bound_for;
    VEC(struct var) vars;
    VEC(const char *) clips;           /* only as shown */
    VEC(struct pictured_claim) claims; /* on it; only as decided */
};

struct pictured_door {
    const char *name;
    bool open, locked;
};

struct picture {
    int64_t tick, at_us;
    VEC(struct portrait *) portraits;  /* those that exist, by name */
    VEC(struct pictured_door *) doors; /* by name */
    struct map by_name, doors_by_name;
    struct pool pool;
};

/* At the end of the tick; one past the recording's last is bad input. With STATUS_DAMAGED there is
 * still a picture, of the last good tick if that is earlier, unless its tick is -1. Release it
 * whatever the result. */
enum status picture_decided(struct log_reader *reader, int64_t tick, struct picture *picture,
                            struct error *error);
enum status picture_shown(struct log_reader *reader, int64_t tick, struct picture *picture,
                          struct error *error);
void picture_release(struct picture *picture);

/* For those two, inside the picture's pool_run. */

/* Settles which tick it is of, and returns the damage that the recording has, if any. */
enum status picture_begin(struct log_reader *reader, int64_t tick, struct picture *picture,
                          struct error *error);
struct portrait *picture_portrait(struct picture *picture, const char *name);
void picture_set_var(struct picture *picture, struct portrait *portrait, const struct var *var);
void picture_set_door(struct picture *picture, struct pictured_door door);
/* Puts what is carried where its carrier is, and sorts. */
void picture_finish(struct picture *picture);

#endif
