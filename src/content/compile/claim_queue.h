/* Compiling a claim's `queue`, `line` and `for`. */
#pragma once

#include "content/compile/compiler.h"

/* Call once the rest of the claim has been read. */
void claim_queue_compile(struct scope *scope, struct node *map, struct step *step);
/* Returns the one lane, or none, of whoever waits at the queued claim that begins `rest`. `follows`
 * are the lanes of the step before it. */
struct indexes claim_queue_waiter(struct scope *scope, struct block rest, struct indexes follows);
