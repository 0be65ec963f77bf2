/* The default provider, which answers with nav/ and acoustics/. */
#include "sim/query_provider.h"

#include "nav/nav.h"
#include "world/solid.h"

static bool choose_goal(struct planners *planners, struct point from,
                        const struct path_question *question, struct point *goal) {
    struct random stream = question->stream;
    if (question->anywhere)
        return nav_random_reachable(planners->nav, from, question->reach_mm, &stream, goal);
    *goal = world_floor_below(planners->world, question->to);
    return (world_on_floor(planners->world, *goal) &&
            !world_solid_around(planners->world, *goal, 0)) ||
           nav_nearest_reachable(planners->nav, from, *goal, question->reach_mm, goal);
}

enum status planners_warm(struct planners *planners, struct error *error) {
    return planners->nav ? nav_refresh(planners->nav, error)
                         : nav_create(planners->world, &planners->nav, error);
}

static enum status plan(void *context, const struct path_question *question, struct points *points,
                        struct error *error) {
    struct planners *planners = context;
    *points = (struct points){0};
    if (planners_warm(planners, error))
        return error->status;
    nav_set_radius(planners->nav, question->radius_mm);
    struct point from = world_floor_below(planners->world, question->from);
    struct point goal;
    if (!choose_goal(planners, from, question, &goal))
        return STATUS_OK;
    struct nav_path path;
    if (nav_plan(planners->nav, from, goal, &path, error))
        return error->status;
    if (path.found)
        *points = path.points;
    return STATUS_OK;
}

static enum status hear(void *context, struct point source, struct hearing_check *checks,
                        size_t count, struct error *error) {
    struct planners *planners = context;
    if (!planners->hearing && hearing_create(planners->world, &planners->hearing, error))
        return error->status;
    hearing_stream_from(planners->hearing, planners->sectors);
    return hearing_answer(planners->hearing, source, checks, count, error);
}

struct query_provider query_provider_from_planners(struct planners *planners) {
    return (struct query_provider){plan, hear, planners};
}

void planners_release(struct planners *planners) {
    if (planners->nav)
        nav_destroy(planners->nav);
    if (planners->hearing)
        hearing_destroy(planners->hearing);
    *planners = (struct planners){.world = planners->world, .sectors = planners->sectors};
}
