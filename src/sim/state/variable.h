/* The index over a variable's row, for the files that keep variables. Others use entity.h. */
#pragma once

#include "sim/state/entity.h"

struct variable {
    struct row *row;
    struct entity *entity;
    struct link in_entity;
    int64_t place; /* rises through its entity's variables, oldest first */
    struct alarm level;
    struct hold *holds; /* one for each entity in its value; see holders.h */
    size_t hold_count;
};

/* Returns NULL if it has no row. */
struct variable *variable_find(const struct entity *entity, const char *name);
/* Returns the variable as its row has it, without advancing its trend. */
struct var variable_as_written(const struct variable *variable);
