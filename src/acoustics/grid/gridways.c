/* Hearing on a grid: distance rules most out, a ray settles most others, one search does the rest.
 */
#include "acoustics/grid/gridways.h"

#include "acoustics/doors.h"
#include "base/fixed.h"
#include "world/grid/grid.h"

/* The search is flat. This spreads the rise evenly along its way, and lists the doors. */
static void finish_trace(const struct gridways *gridways, struct trace *trace) {
    struct point *points = trace->points.items;
    size_t count = trace->points.count;
    int64_t first_y = points[0].y;
    int64_t rise = points[count - 1].y - first_y;
    for (size_t i = 0; i < count; i++)
        points[i].y = 0;
    doors_trace(gridways->pool, gridways->world, trace);
    int64_t whole = fixed_max(points_length((struct points){points, count}), 1);
    int64_t left = 0;
    for (size_t i = count - 1; i > 0; i--) {
        int64_t step = point_distance(points[i - 1], points[i]);
        points[i].y = (int32_t)(first_y + rise - fixed_scale(rise, left, whole));
        left += step;
    }
    points[0].y = (int32_t)first_y;
}

static void try_line(struct gridways *gridways, const struct question *question,
                     struct point source, struct hearing_check *check) {
    const struct world *world = gridways->world;
    const struct grid *grid = world_grid(world);
    struct spot ear;
    if (check->direct_mm > check->range_mm || !grid_find_air(grid, check->ear, &ear))
        return;
    if (obstacles_clear(&grid->to_sound, source, ear.at)) {
        int64_t gain = question->ignores_doors
                           ? FULL_GAIN
                           : doors_gain_along(world, source, ear.at, doors_gain_at(world, source));
        question_offer_line(gridways->pool, question, check, source, ear.at, gain);
        if (!doors_leave_open(question, check))
            return;
    }
    VEC_PUSH(gridways->pool, &gridways->unsettled, (struct listener){check, ear.at});
}

void gridways_answer(struct gridways *gridways, const struct question *question) {
    struct spot source;
    if (!grid_find_air(world_grid(gridways->world), question->source, &source))
        return;
    gridways->unsettled.count = 0;
    for (size_t i = 0; i < question->count; i++)
        try_line(gridways, question, source.at, &question->checks[i]);
    if (gridways->unsettled.count) {
        if (!gridways->exact)
            gridways->exact = exact_create(gridways->pool, gridways->world);
        exact_search(gridways->exact, question, source.at, gridways->unsettled.items,
                     gridways->unsettled.count);
    }
    if (question->trace && question->checks->heard)
        finish_trace(gridways, question->trace);
}
