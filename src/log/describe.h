/* Records in a few words, for people. */
#ifndef TROUPE_LOG_DESCRIBE_H
#define TROUPE_LOG_DESCRIBE_H

#include "record/record.h"

/* What an operation does, less its kind and actor: "to [3,0,4] (5 m), speed 1.4". */
void describe_op(struct bytes *out, const struct op *op);
/* A struct's members from `first_key` up, as "name value, name value". */
void describe_members(struct bytes *out, const struct type *type, const void *value,
                      unsigned first_key);
/* Whether the command has the entity, or one of its parts or variables, as a word. */
bool describe_input_names(const struct input *input, const char *entity);

#endif
