/* Reads one CBOR message from a client as its bytes arrive, and rewrites it as JSON for the inbox.
 * The bytes are not trusted. Each token is decoded once, however the message is split. */
#pragma once

#include "apps/server/protocol.h"
#include "record/writer.h"

/* An open array or map, or a string that comes in chunks. */
struct cbor_nest {
    enum cbor_nest_kind { NEST_ARRAY, NEST_MAP, NEST_TEXT, NEST_BYTES } kind;
    bool until_break;
    uint64_t count, seen; /* of items; a map's pair is two */
};

/* All zeroes is ready for an item. */
struct cbor_reader {
    size_t size;           /* read so far */
    struct bytes json;     /* with null for the value of a map's own `id` */
    size_t id_at, id_size; /* where that value is in the CBOR */
    /* Why the item is malformed or cannot be JSON, or NULL. If it is set, `json` is unfinished. */
    const char *fault;

    struct cbor_nest nests[MAX_MESSAGE_DEPTH];
    size_t depth;
    struct writer writer;
    struct bytes string; /* the chunks so far */
    bool in_id, whole, broken;
};

enum cbor_progress { CBOR_WANTS_MORE, CBOR_WHOLE, CBOR_BROKEN };

/* Reads on. `in` is all of the item that has arrived, from its first byte, and may go past its end.
 */
enum cbor_progress cbor_reader_read(struct cbor_reader *reader, struct span in);
/* Frees the reader's memory, and makes it ready for another item. */
void cbor_reader_release(struct cbor_reader *reader);
