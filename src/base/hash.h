/* 64-bit hashes (XXH3) that are the same on every machine, for state hashes, maps and random
 * streams. Hash canonical bytes, never a struct. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { HASH_TEXT_SIZE = 17 };

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);
/* NULL hashes as "". */
uint64_t hash_text(uint64_t seed, const char *text);
/* Hashes the number's eight bytes, least significant first. */
uint64_t hash_number(uint64_t seed, uint64_t number);
/* Writes sixteen lower-case hex digits. Returns `text`. */
const char *hash_format(uint64_t hash, char text[HASH_TEXT_SIZE]);
