/* Shorthands that append one value to a buffer as compact JSON: for a column of the store, or a
 * value inside a message. To build an object or an array, use writer.h. */
#ifndef TROUPE_RECORD_JSON_H
#define TROUPE_RECORD_JSON_H

#include "record/writer.h"

/* See writer_value, writer_text and writer_decimal. */
void json_put(struct bytes *out, const struct type *type, const void *value);
void json_put_text(struct bytes *out, const char *text);
void json_put_decimal(struct bytes *out, int64_t number, int places);
/* Appends an object of the members that writer_members writes. */
void json_put_from(struct bytes *out, const struct type *type, const void *value,
                   unsigned first_key);

#endif
