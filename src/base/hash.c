/* XXH3 over canonical bytes: the same value on every machine. */
#include "base/hash.h"

#include <string.h>

/* Most inputs are a few bytes, for which a call into the shared library costs more than the hash.
 */
#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size) {
    return XXH3_64bits_withSeed(data, size, seed);
}

uint64_t hash_text(uint64_t seed, const char *text) {
    return text ? hash_bytes(seed, text, strlen(text)) : hash_bytes(seed, "", 0);
}

uint64_t hash_number(uint64_t seed, uint64_t number) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    number = __builtin_bswap64(number);
#endif
    return XXH3_64bits_withSeed(&number, sizeof number, seed);
}

const char *hash_format(uint64_t hash, char text[HASH_TEXT_SIZE]) {
    for (int i = HASH_TEXT_SIZE - 2; i >= 0; i--, hash >>= 4)
        text[i] = "0123456789abcdef"[hash & 15];
    text[HASH_TEXT_SIZE - 1] = '\0';
    return text;
}
