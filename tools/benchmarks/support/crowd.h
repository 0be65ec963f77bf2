/* A crowd that wanders a map, for the benchmarks of whole sessions. */
#pragma once

#include "content/content.h"

/* Each walker keeps going to a random point within 40 m. The map is the folder's Aftershock, or
 * else its first of a typical kind; it is printed. `more` is further lines of the scenario. */
struct content *crowd_make(const char *folder, int walkers, const char *more);
