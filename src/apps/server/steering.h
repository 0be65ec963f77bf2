/* Tracks which client steers which actor, so that the server stops an actor whose client has left.
 *
 * An actor belongs to the client whose `steer` the session accepted last. It is not stopped while
 * another `steer` for it awaits its receipt: that may be a new client taking over. */
#pragma once

#include "runtime/live/live.h"

#include <jansson.h>

/* Clients are numbered from 1. */
enum { STEERER_NONE = 0, STEERER_GONE = -1 };

struct steering {
    json_t *actors;  /* name to [steerer, steers that await receipts]; NULL is empty */
    bool has_strays; /* some actor's steerer may be STEERER_GONE */
};

/* Returns the name of the actor that a command steers, as a new reference, or NULL. `*halts` says
 * whether the command is sure to stop the actor. */
json_t *steering_actor_of(const json_t *command, bool *halts);
/* Marks the actors that clients were steering in a loaded or resumed session as abandoned. */
void steering_note_loaded(struct steering *steering, struct live *live);
void steering_note_sent(struct steering *steering, const char *actor);
/* Gives the actor to `steerer` if the command was accepted. Pass STEERER_NONE after a halt. */
void steering_note_receipt(struct steering *steering, const char *actor, bool accepted,
                           int64_t steerer);
void steering_note_gone(struct steering *steering, int64_t steerer);
/* Sends a velocity of zero, with ticket 0, for each actor whose steerer is gone. */
void steering_stop_strays(struct steering *steering, struct live *live);
void steering_release(struct steering *steering);
