/* Conditions on variables, compiled: what `if` and `until` take. sim/steps/condition.h tests them.
 */
#ifndef TROUPE_CONTENT_COMPILE_CONDITION_H
#define TROUPE_CONTENT_COMPILE_CONDITION_H

#include "content/step.h"

struct condition {
    enum condition_kind {
        CONDITION_VAR, /* every comparison that it has; with none, the variable is set and true */
        CONDITION_ALL,
        CONDITION_ANY,
        CONDITION_NONE, /* none of its terms holds */
    } kind;
    LIST_OF(struct condition) terms;

    struct ref owner; /* a role or an entity */
    const char *var;
    struct maybe_int above, below; /* thousandths; neither end is included */
    struct wanted {
        bool given;
        struct value value; /* VALUE_NONE for null */
    } is, is_not;
};

#endif
