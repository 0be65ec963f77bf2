/* The default provider, which answers with nav/ and acoustics/. */
#include "sim/query_provider.h"

#include "world/solid.h"

enum status planners_warm(struct planners *planners, struct error *error) {
    if (planners->nav ? nav_refresh(planners->nav, error)
                      : nav_create(planners->world, &planners->nav, error))
        return error->status;
    if (!planners->linked)
        planners->linked = link_planner_create(planners->world, planners->nav, planners->links);
    return planners->linked ? STATUS_OK : error_no_memory(error);
}

static enum status plan(void *context, const struct path_question *question, struct way *way,
                        struct error *error) {
    struct planners *planners = context;
    if (planners_warm(planners, error))
        return error->status;
    link_planner_set_radius(planners->linked, question->radius_mm);
    struct point from = world_floor_below(planners->world, question->from);
    struct point goal = world_floor_below(planners->world, question->to);
    if (!question->anywhere && world_on_floor(planners->world, goal) &&
        !world_solid_around(planners->world, goal, 0)) {
        if (links_plan(planners->linked, from, goal, way, error))
            return error->status;
        if (way->points.count || !question->reach_mm || !question->even_if_cut_off)
            return STATUS_OK;
    }
    struct random stream = question->stream;
    bool found = false;
    if (question->anywhere ? links_random_reachable(planners->linked, from, question->reach_mm,
                                                    &stream, &goal, &found, error)
                           : links_nearest_reachable(planners->linked, from, goal,
                                                     question->reach_mm, &goal, &found, error))
        return error->status;
    return found ? links_plan(planners->linked, from, goal, way, error) : STATUS_OK;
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
    link_planner_destroy(planners->linked);
    if (planners->nav)
        nav_destroy(planners->nav);
    if (planners->hearing)
        hearing_destroy(planners->hearing);
    *planners = (struct planners){
        .world = planners->world, .sectors = planners->sectors, .links = planners->links};
}
