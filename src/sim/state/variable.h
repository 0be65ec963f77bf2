/* The index over a variable's row, for the files that keep variables. Others use entity.h. */
#pragma once

#include "sim/state/entity.h"

struct variable {
    struct row *row;
    struct entity *entity;
    struct link in_entity;
    int64_t place; /* rises through its entity's variables, oldest first */
    struct alarm level;
};

/* Returns the variable as its row has it, without advancing its trend. */
struct var variable_as_written(const struct variable *variable);
