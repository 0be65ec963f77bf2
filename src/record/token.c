/* Reads CBOR tokens, and skips whole items without decoding them. */
#include "record/token.h"

#include <cbor.h>

enum { DEPTH_LIMIT = 32 };
/* Of a token's first byte. */
enum { MAJOR_BYTES = 0x40, MAJOR_TEXT = 0x60, MAJOR_ARRAY = 0x80, OPEN_MAP = 0xbf, BREAK = 0xff };
enum { INFO_MASK = 0x1f, ONE_BYTE = 24, EIGHT_BYTES = 27 };

#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif

#define ON_NUMBER(name, c_type, its_kind)                                                          \
    static void name(void *token, c_type number) {                                                 \
        *(struct token *)token = (struct token){its_kind, {number}, NULL};                         \
    }
#define ON_STRING(name, its_kind)                                                                  \
    static void name(void *token, cbor_data data, cbor_length size) {                              \
        *(struct token *)token = (struct token){its_kind, {size}, data};                           \
    }
#define ON_MARK(name, its_kind)                                                                    \
    static void name(void *token) {                                                                \
        *(struct token *)token = (struct token){its_kind, {0}, NULL};                              \
    }
#define ON_REAL(name, c_type, its_kind)                                                            \
    static void name(void *token, c_type real) {                                                   \
        *(struct token *)token = (struct token){its_kind, {.real = real}, NULL};                   \
    }

/* clang-format off */
ON_NUMBER(on_unsigned_8, uint8_t, TOKEN_UNSIGNED)
ON_NUMBER(on_unsigned_16, uint16_t, TOKEN_UNSIGNED)
ON_NUMBER(on_unsigned_32, uint32_t, TOKEN_UNSIGNED)
ON_NUMBER(on_unsigned_64, uint64_t, TOKEN_UNSIGNED)
ON_NUMBER(on_negative_8, uint8_t, TOKEN_NEGATIVE)
ON_NUMBER(on_negative_16, uint16_t, TOKEN_NEGATIVE)
ON_NUMBER(on_negative_32, uint32_t, TOKEN_NEGATIVE)
ON_NUMBER(on_negative_64, uint64_t, TOKEN_NEGATIVE)
ON_NUMBER(on_array, cbor_length, TOKEN_ARRAY)
ON_NUMBER(on_bool, bool, TOKEN_BOOL)
ON_STRING(on_bytes, TOKEN_BYTES)
ON_STRING(on_text, TOKEN_TEXT)
ON_MARK(on_map, TOKEN_MAP)
ON_MARK(on_break, TOKEN_BREAK)
ON_MARK(on_null, TOKEN_NULL)
ON_MARK(on_byte_chunks, TOKEN_BYTE_CHUNKS)
ON_MARK(on_text_chunks, TOKEN_TEXT_CHUNKS)
ON_MARK(on_open_array, TOKEN_OPEN_ARRAY)
ON_MARK(on_undefined, TOKEN_UNDEFINED)
ON_NUMBER(on_counted_map, cbor_length, TOKEN_COUNTED_MAP)
ON_NUMBER(on_tag, uint64_t, TOKEN_TAG)
ON_REAL(on_float, float, TOKEN_FLOAT)
ON_REAL(on_double, double, TOKEN_DOUBLE)
/* clang-format on */

static const struct cbor_callbacks callbacks = {
    .uint8 = on_unsigned_8,
    .uint16 = on_unsigned_16,
    .uint32 = on_unsigned_32,
    .uint64 = on_unsigned_64,
    .negint8 = on_negative_8,
    .negint16 = on_negative_16,
    .negint32 = on_negative_32,
    .negint64 = on_negative_64,
    .byte_string = on_bytes,
    .string = on_text,
    .array_start = on_array,
    .indef_map_start = on_map,
    .indef_break = on_break,
    .boolean = on_bool,
    .null = on_null,
    .byte_string_start = on_byte_chunks,
    .string_start = on_text_chunks,
    .indef_array_start = on_open_array,
    .map_start = on_counted_map,
    .tag = on_tag,
    .float2 = on_float,
    .float4 = on_float,
    .float8 = on_double,
    .undefined = on_undefined,
};

enum codec_result token_take_any(struct span *in, struct token *token) {
    struct cbor_decoder_result result = cbor_stream_decode(in->data, in->size, &callbacks, token);
    if (result.status == CBOR_DECODER_NEDATA) {
        token->number = result.required;
        return CODEC_CUT_SHORT;
    }
    if (result.status != CBOR_DECODER_FINISHED)
        return CODEC_MALFORMED;
    /* With a 32-bit size_t, libcbor checks only the low half of a length, yet passes on all of it.
     */
    if ((token->kind == TOKEN_BYTES || token->kind == TOKEN_TEXT) && token->number > result.read)
        return CODEC_CUT_SHORT;
    *in = (struct span){in->data + result.read, in->size - result.read};
    return CODEC_OK;
}

enum codec_result token_take(struct span *in, struct token *token) {
    token->kind = TOKEN_OTHER;
    if (!in->size)
        return CODEC_CUT_SHORT;
    /* Nearly every key is a number that is its own one byte. */
    if (in->data[0] < ONE_BYTE) {
        *token = (struct token){TOKEN_UNSIGNED, {*in->data++}, NULL};
        in->size--;
        return CODEC_OK;
    }
    enum codec_result result = token_take_any(in, token);
    return !result && token->kind >= TOKEN_OTHER ? CODEC_MALFORMED : result;
}

/* Skipping is most of the work of reading a log, and a callback for each token doubles it. So the
 * tokens that records are mostly made of are measured from their first byte (RFC 8949, section 3).
 * Returns false, taking nothing, for any other and for one that is cut short. */
static inline bool take_common(struct span *in, struct token *token) {
    if (!in->size)
        return false;
    unsigned first = in->data[0];
    unsigned info = first & INFO_MASK;
    size_t size = 1;
    *token = (struct token){TOKEN_OTHER, {info}, NULL};
    if (first < MAJOR_BYTES && info <= EIGHT_BYTES)
        size += info < ONE_BYTE ? 0 : (size_t)1 << (info - ONE_BYTE);
    else if (first == OPEN_MAP || first == BREAK)
        token->kind = first == BREAK ? TOKEN_BREAK : TOKEN_MAP;
    else if (first - info == MAJOR_TEXT && info < ONE_BYTE)
        size += info;
    else if (first - info == MAJOR_ARRAY && info < ONE_BYTE)
        token->kind = TOKEN_ARRAY;
    else
        return false;
    if (size > in->size)
        return false;
    *in = (struct span){in->data + size, in->size - size};
    return true;
}

/* Skips `count` items; or in a map, up to and including its break. */
static enum codec_result skip(struct span *in, bool in_map, uint64_t count, int depth) {
    struct span rest = *in;
    for (uint64_t i = 0; in_map || i < count; i++) {
        struct token token;
        if (!take_common(&rest, &token)) {
            struct token rare;
            *in = rest;
            enum codec_result result = token_take(in, &rare);
            if (result)
                return result;
            rest = *in;
            token = rare;
        }
        if (token.kind == TOKEN_BREAK && (!in_map || i % 2))
            return CODEC_MALFORMED;
        if (token.kind == TOKEN_BREAK)
            break;
        if (token.kind != TOKEN_MAP && token.kind != TOKEN_ARRAY)
            continue;
        *in = rest;
        enum codec_result result = depth == DEPTH_LIMIT
                                       ? CODEC_MALFORMED
                                       : skip(in, token.kind == TOKEN_MAP, token.number, depth + 1);
        if (result)
            return result;
        rest = *in;
    }
    *in = rest;
    return CODEC_OK;
}

enum codec_result codec_take_item(struct span *in, struct span *item) {
    struct span rest = *in;
    enum codec_result result = skip(&rest, false, 1, 0);
    if (result)
        return result;
    *item = (struct span){in->data, in->size - rest.size};
    *in = rest;
    return CODEC_OK;
}

enum codec_result codec_enter_map(struct span *in) {
    struct span rest = *in;
    struct token token;
    enum codec_result result = token_take(&rest, &token);
    if (result || token.kind != TOKEN_MAP)
        return result ? result : CODEC_MALFORMED;
    *in = rest;
    return CODEC_OK;
}

enum codec_result codec_take_entry(struct span *in, uint64_t *key, struct span *item) {
    struct span rest = *in;
    struct token token;
    enum codec_result result = token_take(&rest, &token);
    if (result)
        return result;
    if (token.kind != TOKEN_UNSIGNED)
        return token.kind == TOKEN_BREAK ? CODEC_END : CODEC_MALFORMED;
    *key = token.number;
    result = codec_take_item(&rest, item);
    if (!result)
        *in = rest;
    return result;
}

enum codec_result codec_take_pair(struct span *in, uint64_t *number, struct span *item) {
    if (!in->size)
        return CODEC_END;
    struct span rest = *in;
    struct token token;
    enum codec_result result = token_take(&rest, &token);
    if (result || token.kind != TOKEN_ARRAY || token.number != 2)
        return result ? result : CODEC_MALFORMED;
    result = codec_take_entry(&rest, number, item);
    if (!result)
        *in = rest;
    return result == CODEC_END ? CODEC_MALFORMED : result;
}
