/* Printing the first difference between two runs, for `troupe replay`, `diff` and `audit`. */
#pragma once

#include "apps/text/output.h"
#include "log/divergence.h"
#include "record/writer.h"

/* Prints the tick, a table of the differences, and the inputs and operations that led there.
 * `first` and `second` name the two runs, such as "recorded" and "replayed". */
void divergence_print(struct output *out, const struct divergence *divergence, const char *first,
                      const char *second);
/* Adds to the open object: tick and at_ms; the first difference's entity, field, recorded and
 * replayed; then fields, more, inputs and ops. */
void divergence_write_members(struct writer *json, const struct divergence *divergence);
/* Writes an object with those members, or null for NULL. */
void divergence_write(struct writer *json, const char *key, const struct divergence *divergence);
