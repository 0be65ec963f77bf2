/* Reads one CBOR item as its bytes arrive, and rewrites it as JSON. It trusts nothing, and looks at
 * each token once however the item is split. */
#ifndef TROUPE_APPS_SERVER_CBOR_READER_H
#define TROUPE_APPS_SERVER_CBOR_READER_H

#include "apps/server/bounds.h"
#include "base/bytes.h"

struct cbor_nest {
    enum cbor_nest_kind { NEST_ARRAY, NEST_MAP, NEST_TEXT, NEST_BYTES } kind;
    bool until_break;
    uint64_t count, seen; /* of items; a map's pair is two */
};

/* All zeroes is ready for an item. */
struct cbor_reader {
    size_t size;       /* read so far */
    struct bytes json; /* with null for the value of a map's own `id` */
    size_t id_at, id_size;
    /* Why a well-formed item is no use as JSON; or why it is broken. */
    const char *fault;

    struct cbor_nest nests[MOST_MESSAGE_DEPTH];
    size_t depth;
    size_t item_json_at; /* of the outermost map's present key or value */
    bool in_id, whole, broken;
};

enum cbor_progress { CBOR_WANTS_MORE, CBOR_WHOLE, CBOR_BROKEN };

/* `in` starts where the item does, and is what it was before with perhaps more after it. */
enum cbor_progress cbor_reader_read(struct cbor_reader *reader, struct span in);
/* Makes it ready for another item. */
void cbor_reader_release(struct cbor_reader *reader);

#endif
