/* CBOR a token at a time, and the skipping of whole items. */
#include "record/token.h"

#include <cbor.h>

enum { DEPTH_LIMIT = 32 };

#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif

#define ON_NUMBER(name, c_type, its_kind)                                                          \
    static void name(void *token, c_type number) {                                                 \
        *(struct token *)token = (struct token){its_kind, number, NULL};                           \
    }
#define ON_STRING(name, its_kind)                                                                  \
    static void name(void *token, cbor_data data, cbor_length size) {                              \
        *(struct token *)token = (struct token){its_kind, size, data};                             \
    }
#define ON_MARK(name, its_kind)                                                                    \
    static void name(void *token) {                                                                \
        *(struct token *)token = (struct token){its_kind, 0, NULL};                                \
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
    .byte_string_start = cbor_null_byte_string_start_callback,
    .string_start = cbor_null_string_start_callback,
    .indef_array_start = cbor_null_indef_array_start_callback,
    .map_start = cbor_null_map_start_callback,
    .tag = cbor_null_tag_callback,
    .float2 = cbor_null_float2_callback,
    .float4 = cbor_null_float4_callback,
    .float8 = cbor_null_float8_callback,
    .undefined = cbor_null_undefined_callback,
};

enum codec_result token_take(struct span *in, struct token *token) {
    token->kind = TOKEN_OTHER;
    if (!in->size)
        return CODEC_CUT_SHORT;
    struct cbor_decoder_result result = cbor_stream_decode(in->data, in->size, &callbacks, token);
    if (result.status == CBOR_DECODER_NEDATA)
        return CODEC_CUT_SHORT;
    if (result.status != CBOR_DECODER_FINISHED || token->kind == TOKEN_OTHER)
        return CODEC_MALFORMED;
    in->data += result.read;
    in->size -= result.read;
    return CODEC_OK;
}

/* CODEC_END for the break that closes a map. */
static enum codec_result skip(struct span *in, int depth) {
    struct token token;
    enum codec_result result = token_take(in, &token);
    if (result || token.kind == TOKEN_BREAK)
        return result ? result : CODEC_END;
    if (token.kind != TOKEN_MAP && token.kind != TOKEN_ARRAY)
        return CODEC_OK;
    if (depth == DEPTH_LIMIT)
        return CODEC_MALFORMED;
    for (uint64_t i = 0; token.kind == TOKEN_MAP || i < token.number; i++) {
        result = skip(in, depth + 1);
        if (result == CODEC_END)
            return token.kind == TOKEN_MAP && i % 2 == 0 ? CODEC_OK : CODEC_MALFORMED;
        if (result)
            return result;
    }
    return CODEC_OK;
}

enum codec_result codec_take_item(struct span *in, struct span *item) {
    struct span rest = *in;
    enum codec_result result = skip(&rest, 0);
    if (result)
        return result == CODEC_END ? CODEC_MALFORMED : result;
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
