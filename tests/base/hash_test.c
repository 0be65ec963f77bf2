/* Hashes and random streams, whose values every recording depends on. */
#include "base/random.h"
#include "support/test.h"

#include <xxhash.h>

TEST(hashes_are_xxh3_of_little_endian_bytes) {
    char text[HASH_TEXT_SIZE];
    ck_assert_str_eq(hash_format(hash_text(0, NULL), text), "2d06800538d394c2");
    ck_assert_str_eq(hash_format(0xab, text), "00000000000000ab");
    ck_assert_uint_eq(hash_text(7, "walker"), XXH3_64bits_withSeed("walker", 6, 7));
    ck_assert_uint_eq(hash_number(7, 0x0807060504030201),
                      XXH3_64bits_withSeed("\1\2\3\4\5\6\7\10", 8, 7));
}

TEST(each_part_of_a_key_gives_another_stream) {
    const struct random streams[] = {random_stream(1, "ab", "c"), random_stream(2, "ab", "c"),
                                     random_stream(1, "a", "bc"), random_stream(1, "c", "ab")};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        for (size_t j = 0; j < i; j++)
            ck_assert_uint_ne(streams[i].key, streams[j].key);
}

TEST(draws_cover_their_range_evenly) {
    struct random random = random_stream(1, "die", "roll");
    int seen[6] = {0};
    for (int i = 0; i < 60000; i++) {
        int64_t roll = random_between(&random, -2, 3);
        REQUIRE(roll >= -2 && roll <= 3, "draw %d", i);
        seen[roll + 2]++;
    }
    /* Four standard deviations. */
    for (int face = 0; face < 6; face++)
        REQUIRE(seen[face] > 9635 && seen[face] < 10365, "%d of face %d", seen[face], face);
}
