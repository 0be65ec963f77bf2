/* Who hears a noise: distance rules most out, a ray settles most others, one search does the rest.
 */
#include "acoustics/hearing.h"

#include "acoustics/doors.h"
#include "acoustics/exact.h"
#include "world/grid.h"

#include <stdlib.h>

struct hearing {
    struct pool pool;
    const struct world *world;
    struct exact *exact; /* made when it is first needed */
    /* The present question: */
    struct point source;
    struct hearing_check *checks;
    size_t count;
    VEC(struct listener) unsettled;
};

enum status hearing_create(const struct world *world, struct hearing **hearing,
                           struct error *error) {
    *hearing = calloc(1, sizeof **hearing);
    if (!*hearing)
        return error_no_memory(error);
    (*hearing)->world = world;
    return STATUS_OK;
}

void hearing_destroy(struct hearing *hearing) {
    if (hearing)
        pool_release(&hearing->pool);
    free(hearing);
}

static void hear_directly(struct hearing_check *check) {
    check->heard = true;
    check->path_mm = check->direct_mm;
}

static void answer_on_grid(void *context) {
    struct hearing *hearing = context;
    const struct world *world = hearing->world;
    const struct grid *grid = world_grid(world);
    struct spot source;
    if (!grid_find_air(grid, hearing->source, &source))
        return;
    int64_t gain = doors_gain_at(world, source.at);
    hearing->unsettled.count = 0;
    for (size_t i = 0; i < hearing->count; i++) {
        struct hearing_check *check = &hearing->checks[i];
        struct spot ear;
        if (check->direct_mm > check->range_mm || !grid_find_air(grid, check->ear, &ear))
            continue;
        if (obstacles_clear(&grid->to_sound, source.at, ear.at) &&
            check->direct_mm <=
                exact_allowance_mm(check, doors_gain_along(world, source.at, ear.at, gain)))
            hear_directly(check);
        else
            VEC_PUSH(&hearing->pool, &hearing->unsettled, (struct listener){check, ear.at});
    }
    if (!hearing->unsettled.count)
        return;
    if (!hearing->exact)
        hearing->exact = exact_create(&hearing->pool, world);
    exact_search(hearing->exact, source.at, hearing->unsettled.items, hearing->unsettled.count);
}

enum status hearing_answer(struct hearing *hearing, struct point source,
                           struct hearing_check *checks, size_t count, struct error *error) {
    const struct world *world = hearing->world;
    bool is_grid = world_grid(world);
    for (size_t i = 0; i < count; i++) {
        struct hearing_check *check = &checks[i];
        check->heard = false;
        check->path_mm = 0;
        check->direct_mm = point_distance(source, check->ear);
        if (!is_grid && check->direct_mm <= check->range_mm && !world_in_wall(world, source) &&
            !world_in_wall(world, check->ear))
            hear_directly(check);
    }
    hearing->source = source;
    hearing->checks = checks;
    hearing->count = count;
    return is_grid ? pool_run(&hearing->pool, answer_on_grid, hearing, error) : STATUS_OK;
}
