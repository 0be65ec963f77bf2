/* Short descriptions of records for people to read, as in `troupe log` and the divergence report.
 */
#pragma once

#include "record/record.h"

/* Appends what an operation does, without its kind and actor: "to [3,0,4] (5 m), speed 1.4". */
void describe_op(struct bytes *out, const struct op *op);
/* Appends a struct's members from `first_key` up, as "name value, name value". */
void describe_members(struct bytes *out, const struct type *type, const void *value,
                      unsigned first_key);
/* Appends JSON that stands for a reload where inputs are listed, since it has no command. */
void describe_reload(struct bytes *out, const struct reload *reload);
/* Appends 'never "NAME" is broken' or 'sometimes "NAME" holds', and then the witness. */
void describe_invariant(struct bytes *out, const struct invariant *invariant);
/* Returns whether an input is the simulation's record of a reload. */
bool describe_input_is_reload(const struct input *input);
/* Returns whether an input's command names the entity, or one of its parts or variables. */
bool describe_input_names(const struct input *input, const char *entity);
