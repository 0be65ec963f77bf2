/* The heap, the map and the list, each against a plain array under random changes. */
#include "base/heap.h"
#include "base/map.h"
#include "base/random.h"
#include "support/test.h"

#include <stdio.h>

enum { ITEMS = 200, STEPS = 5000, SEEDS = 3 };

struct item {
    struct heap_node node;
    struct link link;
    char name[24];
    int64_t key;
    bool present;
};

static struct item *least_item(struct item *items) {
    struct item *least = NULL;
    for (struct item *item = items; item < items + ITEMS; item++)
        if (item->present && (!least || item->key < least->key))
            least = item;
    return least;
}

TEST_EACH(a_heap_gives_the_least_key_and_then_the_least_tie, SEEDS) {
    struct random random = {.key = (uint64_t)index};
    struct pool pool = {0};
    struct heap heap = {0};
    struct item items[ITEMS] = {0};
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[random_below(&random, ITEMS)];
        item->present = random_below(&random, 5) > 0;
        item->key = random_between(&random, -20, 20);
        if (item->present)
            heap_set(&pool, &heap, &item->node, item->key, item - items);
        else
            heap_remove(&heap, &item->node);
        struct item *least = least_item(items);
        REQUIRE(heap_least_key(&heap) == (least ? least->key : INT64_MAX), "step %d", step);
        if (!least || step % 3)
            continue;
        REQUIRE(!heap_pop(&heap, least->key - 1), "step %d", step);
        REQUIRE(heap_pop(&heap, least->key) == &least->node, "step %d", step);
        least->present = false;
    }
    pool_release(&pool);
}

TEST_EACH(a_map_holds_what_was_last_put, SEEDS) {
    struct random random = {.key = (uint64_t)index};
    struct pool pool = {0};
    struct map by_number = {0};
    struct map by_name = {0};
    struct item items[ITEMS] = {0};
    for (int i = 0; i < ITEMS; i++) {
        items[i].key = (int64_t)i << (20 * index);
        (void)snprintf(items[i].name, sizeof items[i].name, "walker_%d", i);
    }
    for (int step = 0; step < STEPS; step++) {
        struct item *item = &items[random_below(&random, ITEMS)];
        item->present = random_below(&random, 3) > 0;
        map_put(&pool, &by_number, (uint64_t)item->key, item->present ? item : NULL);
        map_put_text(&pool, &by_name, item->name, item->present ? item : NULL);
        for (item = items; step % 10 == 0 && item < items + ITEMS; item++) {
            const void *expected = item->present ? item : NULL;
            REQUIRE(map_get(&by_number, (uint64_t)item->key) == expected &&
                        map_get_text(&by_name, item->name) == expected,
                    "%s at step %d", item->name, step);
        }
    }
    map_release(&pool, &by_number);
    map_release(&pool, &by_name);
    ck_assert_uint_eq(pool.live_bytes, 0);
}

TEST_EACH(a_list_keeps_its_order, SEEDS) {
    struct random random = {.key = (uint64_t)index};
    struct list list = {0};
    struct item items[ITEMS] = {0};
    size_t order[ITEMS] = {0};
    size_t count = 0;
    for (int step = 0; step < STEPS; step++) {
        size_t chosen = (size_t)random_below(&random, ITEMS);
        size_t at = 0;
        while (at < count && order[at] != chosen)
            at++;
        REQUIRE(list_has(&list, &items[chosen].link) == (at < count), "step %d", step);
        list_remove(&list, &items[chosen].link);
        if (at < count) {
            memmove(order + at, order + at + 1, (--count - at) * sizeof *order);
        } else {
            at = (size_t)random_below(&random, count + 1);
            list_insert(&list, at < count ? &items[order[at]].link : NULL, &items[chosen].link);
            memmove(order + at + 1, order + at, (count++ - at) * sizeof *order);
            order[at] = chosen;
        }
        at = 0;
        LIST_EACH (item, &list, struct item, link)
            REQUIRE(item == &items[order[at++]], "step %d", step);
        REQUIRE(at == count, "step %d", step);
    }
}
