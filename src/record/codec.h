/* Encodes and decodes values by their type descriptors, as canonical CBOR. These bytes are what is
 * hashed, passed between threads and logged.
 *
 * A struct is a map of indefinite length, keyed by its members' numbers. A point is [x, y, z]. A
 * list of points is one flat array, with each point after the first as a difference from the
 * previous one. An absent value is null. Decoding checks everything, and skips unknown keys. */
#pragma once

#include "base/arena.h"
#include "record/type.h"

/* Appends a value. Returns where its hashed part ends in `out`: for a struct, before its
 * annotations. */
size_t codec_put(struct bytes *out, const struct type *type, const void *value);
void codec_put_number(struct bytes *out, uint64_t number);
void codec_put_array(struct bytes *out, size_t count);
void codec_open_map(struct bytes *out);
void codec_close_map(struct bytes *out);

/* Decodes all of `in` into `value`. Text and lists go into the arena; spans point into `in`. Fails
 * with STATUS_DAMAGED, or for lack of memory. */
enum status codec_get(struct span in, const struct type *type, struct arena *arena, void *value,
                      struct error *error);
/* Does the same, and allocates the value in the arena too. Empty input gives the default. */
enum status codec_get_new(struct span in, const struct type *type, struct arena *arena,
                          void **value, struct error *error);

enum codec_result { CODEC_OK, CODEC_END, CODEC_CUT_SHORT, CODEC_MALFORMED };

/* These take from the front of `in`, and leave it unchanged unless they return CODEC_OK. */
enum codec_result codec_take_item(struct span *in, struct span *item);
/* Takes the array [number, item]. Returns CODEC_END if `in` is empty. */
enum codec_result codec_take_pair(struct span *in, uint64_t *number, struct span *item);
/* Takes the start of a map. Then call codec_take_entry until it returns CODEC_END. */
enum codec_result codec_enter_map(struct span *in);
enum codec_result codec_take_entry(struct span *in, uint64_t *key, struct span *item);
