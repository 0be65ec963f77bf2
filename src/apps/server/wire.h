/* What the server says, in a client's encoding. Everything is composed as JSON first. */
#ifndef TROUPE_APPS_SERVER_WIRE_H
#define TROUPE_APPS_SERVER_WIRE_H

#include "base/bytes.h"

enum encoding { ENCODING_JSON, ENCODING_CBOR, ENCODING_COUNT };

/* `json` is one object with at least one member, as record/json.h writes it: no blanks, and no
 * escapes but \", \\ and \u00XX. `id` is empty, or one value that is already in the encoding. */
void wire_put(struct bytes *out, enum encoding encoding, struct span json, struct span id);
/* Any number of such objects, each followed by a line feed. */
void wire_put_lines(struct bytes *out, enum encoding encoding, struct span lines);

#endif
