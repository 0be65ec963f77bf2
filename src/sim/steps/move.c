/* The `move` step: flying in an arc. */
#include "content/compile/compiler.h"
#include "sim/steps/placement.h"
#include "sim/steps/walking.h"

void move_compile(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, ALLOW_PART);
    step_read_to(scope, map, step, ALLOW_PLACE);
    step->for_us =
        node_number(scope->in, step_require(scope, map, step, "for"), "for", &range_duration);
    step->arc_mm = node_number_or(scope->in, map, "arc", &range_length, 0);
    const struct event moments[] = {
        {.name = "launch"},
        {.name = "apex", .at_us = step->for_us / 2},
        {.name = "land", .at_us = step->for_us},
    };
    struct event_source flight = {step_value(scope, map, step)->text, 0, moments,
                                  .count = COUNT_OF(moments)};
    events_compile(scope, node_get(map, "events"), &flight, 1, step);
}

bool move_start(struct attempt *attempt) {
    const struct step *step = attempt->step;
    struct resolved_role role;
    struct spot spot;
    if (!attempt_subject(attempt, &step->subject, &role) ||
        !attempt_target(attempt, &step->to, &spot))
        return false;
    struct pose pose = pose_of(attempt->sim, role.entity);
    if (!placement_fits(attempt, &(struct placement){.name = role.entity->name,
                                                     .kind = role.entity->kind,
                                                     .entity = role.entity,
                                                     .pose = {spot.at, pose.facing},
                                                     .after_us = step->for_us}))
        return false;
    struct point ends[] = {pose.at, spot.at};
    struct op op = {.kind = OP_MOVE,
                    .duration_us = step->for_us,
                    .arc_mm = step->arc_mm,
                    .events = {step->events.items, step->events.count}};
    walking_launch(attempt, role, &op,
                   &(struct course){{ends, 2}, {&step->for_us, 1}, step->arc_mm, true});
    step_run_handlers(attempt, &op);
    return true;
}
