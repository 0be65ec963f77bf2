/* Canonical CBOR for described values: what is hashed, passed between threads and logged.
 *
 * A struct is a map of indefinite length from its members' keys. A point is [x, y, z]; points are
 * one flat array, each after the first as its difference from the one before. An absent value is
 * null. Decoding trusts nothing, and skips keys that it does not know. */
#ifndef TROUPE_RECORD_CODEC_H
#define TROUPE_RECORD_CODEC_H

#include "base/arena.h"
#include "record/type.h"

/* Returns the size that `out` had before the value's notes, if it is a struct. */
size_t codec_put(struct bytes *out, const struct type *type, const void *value);
void codec_put_number(struct bytes *out, uint64_t number);
void codec_put_array(struct bytes *out, size_t count);
void codec_open_map(struct bytes *out);
void codec_close_map(struct bytes *out);

/* Decodes the whole of `in`. Text and lists go into the arena; bytes point into `in`. Fails with
 * STATUS_DAMAGED, or for lack of memory. */
enum status codec_get(struct span in, const struct type *type, struct arena *arena, void *value,
                      struct error *error);
/* The same, with the value in the arena too. Empty input gives the default. */
enum status codec_get_new(struct span in, const struct type *type, struct arena *arena,
                          void **value, struct error *error);

enum codec_result { CODEC_OK, CODEC_END, CODEC_CUT_SHORT, CODEC_MALFORMED };

/* Each of these takes from the front of `in`, which it leaves alone unless the result is CODEC_OK.
 */
enum codec_result codec_take_item(struct span *in, struct span *item);
/* [number, item]. CODEC_END if `in` is empty. */
enum codec_result codec_take_pair(struct span *in, uint64_t *number, struct span *item);
/* Enters a map, from which codec_take_entry then takes until CODEC_END. */
enum codec_result codec_enter_map(struct span *in);
enum codec_result codec_take_entry(struct span *in, uint64_t *key, struct span *item);

#endif
