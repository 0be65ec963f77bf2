/* Who steers which actor, so that an actor stops when its client leaves.
 *
 * An actor is its last accepted steerer's. It is not stopped while a steer for it is on its way,
 * since the stop would overtake another client's taking over. */
#ifndef TROUPE_APPS_SERVER_STEERING_H
#define TROUPE_APPS_SERVER_STEERING_H

#include "runtime/live/live.h"

#include <jansson.h>

/* Clients are numbered from 1. */
enum { STEERER_NONE = 0, STEERER_GONE = -1 };

struct steering {
    json_t *actors; /* name to [steerer, steers on their way]; NULL is empty */
    bool has_strays;
};

/* The actor that a command steers, as a new reference; or NULL. */
json_t *steering_actor_of(const json_t *command, bool *halts);
/* Those whom clients were steering in a resumed session have lost them. */
void steering_note_past(struct steering *steering, const struct input_history *past);
void steering_note_sent(struct steering *steering, const char *actor);
/* `steerer` is the actor's from now on: STEERER_NONE after a velocity of zero. */
void steering_note_receipt(struct steering *steering, const char *actor, bool accepted,
                           int64_t steerer);
void steering_note_gone(struct steering *steering, int64_t steerer);
/* Sends a velocity of zero, with ticket 0, for each actor whose steerer is gone. */
void steering_stop_strays(struct steering *steering, struct live *live);
void steering_release(struct steering *steering);

#endif
