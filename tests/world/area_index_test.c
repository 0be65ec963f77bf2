/* The index of areas, against a scan of them all, at sizes up to that of the whole world. */
#include "base/random.h"
#include "support/test.h"
#include "world/area_index.h"

enum { AREAS = 300, ROUNDS = 3000 };

struct trial {
    struct pool pool;
    struct area_index index;
    struct indexed_area areas[AREAS];
    bool is_in[AREAS];
    int visits[AREAS];
};

static struct extent random_extent(struct random *random, int64_t reach_mm) {
    int64_t least = random_between(random, -reach_mm, reach_mm);
    int64_t most_mm = (reach_mm - least) >> random_below(random, 8);
    return (struct extent){(int32_t)least, (int32_t)(least + random_between(random, 0, most_mm))};
}

static struct rectangle random_rectangle(struct random *random) {
    int64_t reach_mm = random_below(random, 8) ? 30000 : POINT_LIMIT_MM;
    struct extent x = random_extent(random, reach_mm);
    return (struct rectangle){x, random_extent(random, reach_mm)};
}

static bool count_visit(void *context, const struct indexed_area *area) {
    struct trial *trial = context;
    trial->visits[area - trial->areas]++;
    return false;
}

static void check_search(struct trial *trial, struct rectangle within) {
    area_index_search(
        &trial->index,
        &(struct area_search){.within = within, .tags = 1, .visit = count_visit, .context = trial});
    int wrong = 0;
    for (size_t i = 0; i < AREAS; i++) {
        const struct indexed_area *area = &trial->areas[i];
        wrong += trial->visits[i] !=
                 (trial->is_in[i] && area->tags != 2 && rectangle_meets(area->bounds, within));
        trial->visits[i] = 0;
    }
    ck_assert_int_eq(wrong, 0);
}

static void edit_and_search(void *context) {
    struct trial *trial = context;
    struct random random = {0};
    for (int round = 0; round < ROUNDS; round++) {
        size_t i = (size_t)random_below(&random, AREAS);
        area_index_remove(&trial->pool, &trial->index, &trial->areas[i]);
        trial->is_in[i] = random_below(&random, 4) != 0;
        trial->areas[i].bounds = random_rectangle(&random);
        trial->areas[i].tags = (unsigned)random_between(&random, 1, 3);
        if (trial->is_in[i])
            area_index_add(&trial->pool, &trial->index, &trial->areas[i]);
        check_search(trial, random_rectangle(&random));
    }
}

TEST(a_search_visits_once_each_area_that_it_meets) {
    struct trial trial = {0};
    struct error error;
    ck_assert_int_eq(pool_run(&trial.pool, edit_and_search, &trial, &error), STATUS_OK);
    pool_release(&trial.pool);
}
