/* Operands: values as steps and conditions have them, before a running session fills them in.
 *
 * An operand is a `struct value` in which each VALUE_ENTITY is a placeholder. Its `number` is an
 * index into the `refs` that come with the operand. If that is a REF_VAR and its `text` is NULL, it
 * stands for the variable's whole value. Otherwise it stands for the entity that the ref names.
 * sim/steps/operand.h fills them in. */
#pragma once

#include "content/step.h"

/* The `own` of a `set` step. The step's `vars` and `add` are operands too. */
struct set_operands {
    struct vars append, take;
    struct refs refs;
    bool on_world; /* it sets top-level variables, and so has no subject */
};
