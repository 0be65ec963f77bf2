/* Reads CBOR one token at a time, through libcbor's callbacks. The decoder of records uses this,
 * and so does the server's reader of clients' messages. */
#pragma once

#include "record/codec.h"

struct token {
    enum token_kind {
        TOKEN_UNSIGNED,
        TOKEN_NEGATIVE, /* -1 - number */
        TOKEN_BYTES,
        TOKEN_TEXT,
        TOKEN_ARRAY,
        TOKEN_MAP, /* until a break */
        TOKEN_BREAK,
        TOKEN_BOOL,
        TOKEN_NULL,
        TOKEN_OTHER, /* no record holds this kind, or any below it */
        TOKEN_BYTE_CHUNKS,
        TOKEN_TEXT_CHUNKS,
        TOKEN_OPEN_ARRAY,
        TOKEN_COUNTED_MAP,
        TOKEN_TAG,
        TOKEN_FLOAT,
        TOKEN_DOUBLE,
        TOKEN_UNDEFINED,
    } kind;
    union {
        uint64_t number; /* the value, size or count */
        double real;
    };
    const uint8_t *data;
};

/* Takes any token from the front of `in`. If it is cut short, `token->number` is the size that it
 * needs, as far as that is known; for a length near the largest, the sum wraps round. */
enum codec_result token_take_any(struct span *in, struct token *token);
/* Takes a token of a record. Any other kind is malformed. */
enum codec_result token_take(struct span *in, struct token *token);
