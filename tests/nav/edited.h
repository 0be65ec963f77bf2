/* Random edits to a drawn level, and the level that would be drawn that way from the start. */
#pragma once

#include "world/drawn.h"

/* Demolishes something, or locks or unlocks a door. */
void edited_at_random(struct drawn *drawn, struct random *random);
/* Draws the world as it now is to walkers, with floor and wall alone. */
struct drawn edited_redrawn(const struct drawn *drawn);
