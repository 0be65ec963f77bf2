/* Reads CBOR one token at a time, through libcbor's callbacks. Only the decoder uses this. */
#ifndef TROUPE_RECORD_TOKEN_H
#define TROUPE_RECORD_TOKEN_H

#include "record/codec.h"

struct token {
    enum token_kind {
        TOKEN_OTHER, /* valid CBOR that no record holds */
        TOKEN_UNSIGNED,
        TOKEN_NEGATIVE, /* -1 - number */
        TOKEN_BYTES,
        TOKEN_TEXT,
        TOKEN_ARRAY,
        TOKEN_MAP,
        TOKEN_BREAK,
        TOKEN_BOOL,
        TOKEN_NULL,
    } kind;
    uint64_t number; /* the value, size or count */
    const uint8_t *data;
};

enum codec_result token_take(struct span *in, struct token *token);

#endif
