/* The sort, against the C library's. */
#include "base/random.h"
#include "base/sort.h"
#include "support/test.h"

#include <stdlib.h>

enum { ITEM_SIZE = 11, MOST = 70 };

static int compare(const void *a, const void *b) {
    return memcmp(a, b, ITEM_SIZE);
}

TEST(orders_items_of_any_count_as_qsort_does) {
    struct random random = random_stream(1, NULL, "sort");
    for (size_t count = 0; count <= MOST; count++) {
        uint8_t ours[MOST * ITEM_SIZE];
        uint8_t theirs[sizeof ours];
        for (size_t i = 0; i < sizeof ours; i++)
            ours[i] = theirs[i] = random_below(&random, 6) == 0;
        sort_items(ours, count, ITEM_SIZE, compare);
        qsort(theirs, count, ITEM_SIZE, compare);
        ck_assert_mem_eq(ours, theirs, sizeof ours);
    }
}
