/* Described values as JSON text. Numbers are written from their integers, digit for digit. */
#ifndef TROUPE_RECORD_JSON_H
#define TROUPE_RECORD_JSON_H

#include "record/type.h"

/* A struct shows the members that are not at their default. */
void json_put(struct bytes *out, const struct type *type, const void *value);
/* The same for a struct, less the members whose key is below `first_key`, and less its notes. */
void json_put_from(struct bytes *out, const struct type *type, const void *value,
                   unsigned first_key);
void json_put_text(struct bytes *out, const char *text);
void json_put_decimal(struct bytes *out, int64_t number, int places);

#endif
