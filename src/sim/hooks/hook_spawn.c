/* A hook's own spawn, which happens at once so that the hook can use the entity. */
#include "sim/hooks/hook_draft.h"

#include "sim/schedule/timer.h"
#include "sim/state/solid.h"
#include "sim/steps/effect.h"
#include "sim/steps/placement.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct spawn_call {
    struct sim *sim;
    const struct step *step;
    struct host_spawn *result;
};

static struct spot find_spot(struct sim *sim, const struct ref *ref) {
    struct resolved_role role = {.part = ref->part, .at = {ref->kind == REF_POINT, ref->at}};
    const char *name = ref->entity;
    if (ref->kind == REF_VAR) {
        struct value value = host_var(sim, ref->owner->entity, ref->var);
        if (!value.text)
            pool_fail(&sim->pool, STATUS_BAD_INPUT, "%s holds no entity", ref->var);
        name = value.text;
    }
    role.entity = host_living(sim, name);
    struct spot spot;
    if (name && !role.entity)
        pool_fail(&sim->pool, STATUS_BAD_INPUT, "%s does not exist", name);
    if (!role_spot(sim, role, &spot))
        pool_fail(&sim->pool, STATUS_BAD_INPUT, "%s has no such part", name);
    return spot;
}

/* Works it out as the step does. */
static struct pose find_pose(struct sim *sim, const struct step *step, const char *name) {
    const struct kind *kind = step->like;
    struct spot spot = {0};
    if (step->to.kind == REF_NONE)
        spot.at = content_start(sim->content, &(struct cast_member){name, kind}, sim->seed);
    else
        spot = find_spot(sim, &step->to);
    struct pose pose = {spot.at, spot.facing.set ? spot.facing.value : kind->facing};
    if (step->facing.set)
        pose.facing = step->facing.value;
    if (step->face.kind != REF_NONE)
        pose.facing = point_heading(spot.at, find_spot(sim, &step->face).at, pose.facing);
    return pose;
}

/* Returns the oldest of the draft's actors that is in the way of a solid, or NULL. */
static const struct entity *drafted_obstacle(struct sim *sim, const struct placement *placement) {
    const struct hook_draft *draft = hook_draft_of(sim);
    struct solid box = kind_solid_at(placement->kind, placement->pose.at, placement->pose.facing);
    int64_t reach_mm = (int64_t)box.size.x + box.size.z + BODY_GREATEST_RADIUS_MM;
    int64_t span_mm = 2 * reach_mm + HOOK_DRAFT_CELL_MM;
    const struct entity *first = NULL;
    for (int64_t x = 0; x < span_mm; x += HOOK_DRAFT_CELL_MM) {
        for (int64_t z = 0; z < span_mm; z += HOOK_DRAFT_CELL_MM) {
            uint64_t cell = hook_draft_cell(box.at.x - reach_mm + x, box.at.z - reach_mm + z);
            for (const struct stand_in *actor = map_get(&draft->new_cells, cell); actor;
                 actor = actor->next_in_cell)
                if ((!first || actor->entity.order < first->order) &&
                    placement_covers(sim, &box, &actor->entity))
                    first = &actor->entity;
        }
    }
    return first;
}

/* Returns why the entity does not fit, or NULL. */
static const char *find_misfit(struct sim *sim, const struct placement *placement) {
    struct attempt attempt = {.sim = sim};
    const struct hook_draft *draft = hook_draft_of(sim);
    if (!placement_fits(&attempt, placement) || !placement->kind->solid || !draft ||
        !draft->new_actors.first)
        return attempt.reason;
    const struct entity *actor = drafted_obstacle(sim, placement);
    if (actor)
        placement_fail(&attempt, placement->name, actor->name);
    return attempt.reason;
}

static void check_limits(struct sim *sim, const struct kind *kind) {
    const struct hook_draft *draft = hook_draft_of(sim);
    if (sim->journal.row_count + (draft ? draft->new_rows : 0) + hook_spawn_rows(kind) >
        sim->row_limit)
        pool_fail(&sim->pool, STATUS_BAD_INPUT,
                  "the state has reached its limit of %" PRId64
                  " rows: entities are being spawned faster than they are removed",
                  sim->row_limit);
    /* A newcomer raises on_enter, which may spawn another. */
    if (hook_names_recent_births(sim) + (draft ? draft->births : 0) >= HOOK_CHAIN_LIMIT)
        pool_fail(&sim->pool, STATUS_BAD_INPUT,
                  "%d entities have been spawned at one instant; do hooks raise one another?",
                  HOOK_CHAIN_LIMIT);
}

/* What the hook starts for the entity begins on the next tick, so nothing else may take it before.
 */
static void rest_until_next_tick(struct sim *sim, struct entity *entity) {
    struct timer_fields timer = {.due_us = next_tick_us(sim, sim->now_us)};
    if (entity->kind->actor && hook_is_wanted(sim, HOOK_IDLE)) {
        timer.kind = TIMER_IDLE;
    } else if (entity->fields->does.name || entity->kind->needs.count) {
        timer.kind = TIMER_WAKE;
        journal_set_bool(&sim->journal, entity->row, FIELD_ENTITY_RESTING, true);
    }
    if (timer.kind)
        timer_add(sim, entity, &timer);
}

void hook_spawn_now(struct sim *sim, const struct placement *placement) {
    const struct hook_call *call = sim->running_hook;
    const struct kind *kind = placement->kind;
    struct entity *entity = entity_named(sim, placement->name);
    int64_t outer = sim->journal.op;
    sim->journal.op = emit_next_op(sim);
    struct entity_fields fields = {.like = kind->name,
                                   .at = placement->pose.at,
                                   .facing = placement->pose.facing,
                                   .does = role_request(sim, NULL, &kind->does, entity->name),
                                   .unborn = true};
    fields.born = emit_number(sim, FIELD_SESSION_BIRTHS, sim->counts->births);
    entity_create(sim, entity, &fields);
    sim->journal.op = outer;

    const struct channel channels[] = {{.entity = entity->name, .mask = MASK_WHOLE}, call->gate};
    struct timer_fields effect = {.op = {.kind = OP_SPAWN,
                                         .actor = entity->name,
                                         .cause = call->cause,
                                         .line = sim->asker.line,
                                         .channels = {channels, 1 + (call->gate.mask != 0)},
                                         .like = kind->name,
                                         .at = SOME_POINT(fields.at),
                                         .facing = SOME_INT(fields.facing),
                                         .vars = kind->vars}};
    effect_emit(sim, &effect);
    rest_until_next_tick(sim, entity);
    if (kind->solid)
        solids_follow(sim);
}

static void spawn(void *context) {
    struct spawn_call *call = context;
    struct sim *sim = call->sim;
    check_limits(sim, call->step->like);
    struct placement placement = {.name = hook_names_take(sim, call->step->text)->name,
                                  .kind = call->step->like};
    placement.pose = find_pose(sim, call->step, placement.name);
    call->result->reason = find_misfit(sim, &placement);
    if (call->result->reason)
        return;
    if (hook_draft_of(sim))
        hook_draft_spawn(sim, &placement);
    else
        hook_spawn_now(sim, &placement);
    call->result->name = placement.name;
}

/* The compiler checks that only for the spawns of a scenario. */
static enum status check_step(const struct sim *sim, const struct command *command,
                              struct error *error) {
    const struct program *program = command->call.program;
    if (command->kind != COMMAND_STEP || program->steps.count != 1 ||
        program->steps.steps[0].kind != STEP_SPAWN)
        return error_set(error, STATUS_BAD_INPUT, "this must be a spawn step");
    const char *name = program->steps.steps[0].text;
    if (map_get_text(&sim->content->door_names, name))
        return error_set(error, STATUS_BAD_INPUT, "\"%s\" is a door; choose another name", name);
    return STATUS_OK;
}

enum status host_spawn(struct sim *sim, const char *json, struct host_spawn *result,
                       struct error *error) {
    struct pool pool = {0};
    struct command command;
    struct reservations before = hook_names_reservations(sim);
    *result = (struct host_spawn){0};
    enum status status = hook_compile(sim, json, &pool, &command, error);
    if (!status)
        status = check_step(sim, &command, error);
    if (!status)
        status =
            pool_run(&sim->pool, spawn,
                     &(struct spawn_call){sim, command.call.program->steps.steps, result}, error);
    if (!result->name)
        hook_names_release(sim, before);
    pool_release(&pool);
    return status;
}
