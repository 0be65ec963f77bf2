/* Finds where a follower's target is, and whether the follower has reached it. */
#include "sim/steps/quarry.h"

#include "sim/schedule/lane.h"
#include "sim/senses/senses.h"
#include "sim/steps/in_range.h"
#include "sim/steps/intercept.h"
#include "sim/steps/journey.h"

enum { TOUCH_MM = 50 }; /* the least range from a target that is moving */

struct quarry quarry_for(struct sim *sim, struct lane *lane, const struct pursuit *pursuit) {
    struct entity *target = entity_named(sim, pursuit->target);
    const struct part *part = pursuit->part ? kind_part(target->kind, pursuit->part) : NULL;
    struct quarry quarry = {.sim = sim,
                            .lane = lane,
                            .walker = lane->entity,
                            .step = lane_step_at(lane->interaction->program, pursuit->step),
                            .target = {.entity = target, .part = part ? part->name : NULL},
                            .moves = pose_carrier(target)->route != NULL};
    quarry.place = intercept_place_at(quarry.target, sim->now_us);
    quarry.range_mm = fixed_max(quarry.step->near_mm - 1, quarry.moves ? TOUCH_MM : 0);
    const struct solid *solid = quarry.moves && !part ? target->kind->solid : NULL;
    if (solid)
        quarry.range_mm =
            fixed_max(quarry.range_mm, fixed_max(solid->size.x, solid->size.z) / 2 +
                                           quarry.walker->kind->radius_mm + QUARRY_MARGIN_MM);
    return quarry;
}

struct quarry quarry_of(struct sim *sim, struct lane *lane) {
    return quarry_for(sim, lane, &lane->fields->pursuit);
}

bool quarry_is_in_reach(const struct quarry *quarry, int64_t more_mm) {
    return !route_is_on_link(quarry->walker) &&
           is_in_range(quarry->sim->world, pose_position(quarry->sim, quarry->walker),
                       quarry->place, quarry->range_mm + more_mm);
}

bool quarry_is_settled(const struct quarry *quarry) {
    const struct pursuit *pursuit = &quarry->lane->fields->pursuit;
    return pursuit->settled && !quarry->moves && point_equal(pursuit->aim, quarry->place);
}

static bool is_jostling(const struct quarry *quarry) {
    const struct entity *const ignored[] = {quarry->walker, pose_carrier(quarry->target.entity)};
    int32_t radius_mm = quarry->walker->kind->radius_mm;
    return radius_mm &&
           destinations_overlap(quarry->sim, pose_position(quarry->sim, quarry->walker), radius_mm,
                                ignored);
}

bool quarry_is_reached(const struct quarry *quarry) {
    if (quarry_is_settled(quarry))
        return !quarry->lane->fields->journey.legs.count &&
               walking_lane(quarry->walker) != quarry->lane;
    return quarry_is_in_reach(quarry, 0) && (quarry->moves || !is_jostling(quarry));
}
