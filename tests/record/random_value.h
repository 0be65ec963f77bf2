/* Random values of any described type, for property tests. */
#pragma once

#include "base/arena.h"
#include "base/random.h"
#include "record/type.h"

/* In the arena. About a third of a struct's members, and all raw CBOR, stay at their default. */
void *random_value(struct random *random, struct arena *arena, const struct type *type);
