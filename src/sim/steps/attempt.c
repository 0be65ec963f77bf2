/* Finds a step's roles, targets and channels as it starts. */
#include "sim/schedule/lane.h"
#include "sim/steps/step.h"

#include <stdio.h>
#include <string.h>

bool attempt_fail(struct attempt *attempt, enum outcome outcome, const char *name,
                  const char *why) {
    size_t size = strlen(name) + strlen(why) + sizeof " ";
    char *reason = SCRATCH(attempt->sim, char, size);
    (void)snprintf(reason, size, "%s %s", name, why);
    attempt->outcome = outcome;
    attempt->reason = reason;
    return false;
}

/* A handler may use an entity whose spawn is decided but has not happened yet. */
static bool check_role(struct attempt *attempt, const struct ref *ref, struct resolved_role role,
                       enum outcome outcome) {
    struct entity *entity = role.entity;
    if (!entity && ref->kind == REF_VAR)
        return attempt_fail(attempt, outcome, ref->var, "holds no entity");
    /* A role that has a name and no entity was pinned to one that has gone. */
    const char *former =
        entity ? NULL : role_bindings(attempt->sim, attempt->interaction).items[ref->role].entity;
    if (former)
        return attempt_fail(attempt, outcome, former, "was removed");
    if (!entity)
        return attempt_fail(attempt, outcome, attempt->interaction->program->roles[ref->role],
                            "is not played by an entity");
    if (!entity->row || (entity->fields->unborn && !attempt->in_handler))
        return attempt_fail(attempt, outcome, entity->name, "does not exist");
    if (role.part && !kind_part(entity->kind, role.part))
        return attempt_fail(attempt, outcome, entity->name, "has no such part");
    return true;
}

bool attempt_subject(struct attempt *attempt, const struct ref *ref, struct resolved_role *role) {
    *role = role_of(attempt->sim, attempt->interaction, ref);
    ENSURE(role->entity || ref->kind == REF_ROLE || ref->kind == REF_VAR);
    return check_role(attempt, ref, *role, OUTCOME_CANCELLED);
}

bool attempt_target(struct attempt *attempt, const struct ref *ref, struct spot *spot) {
    struct resolved_role role = role_of(attempt->sim, attempt->interaction, ref);
    return (role.at.set || check_role(attempt, ref, role, OUTCOME_UNREACHABLE)) &&
           role_spot(attempt->sim, role, spot);
}

bool attempt_facing(struct attempt *attempt, struct point from, struct maybe_int *facing) {
    const struct step *step = attempt->step;
    if (step->facing.set)
        *facing = step->facing;
    if (step->face.kind == REF_NONE)
        return true;
    struct spot spot;
    if (!attempt_target(attempt, &step->face, &spot))
        return false;
    int64_t heading = point_heading(from, spot.at, -1);
    if (heading >= 0)
        *facing = SOME_INT(heading);
    return true;
}

struct lane *attempt_lane(const struct attempt *attempt, size_t index) {
    return lane_at(attempt->interaction, index, attempt->interaction->starting);
}

static bool spawns(struct block block, size_t role) {
    for (const struct step *step = block.steps; block.count--; step++)
        if ((step->kind == STEP_SPAWN && step->subject.role == role) || spawns(step->body, role) ||
            spawns(step->otherwise, role))
            return true;
    return false;
}

/* Returns the channel of the event whose handler spawns the role. */
static struct gate birth_gate(const struct attempt *attempt, size_t role) {
    const struct step *step = attempt->step;
    size_t lane = step->tracks.count ? step->tracks.items[0].lane : step->subject_lane;
    int64_t op = attempt_lane(attempt, lane)->fields->op;
    size_t event = 0;
    while (!spawns(step->handlers[event].steps, role))
        event++;
    return (struct gate){{.op = op, .slot = step->events.items[event].slot, .mask = MASK_WHOLE},
                         op};
}

void attempt_hold_until_born(const struct attempt *attempt, size_t role, int64_t born_us) {
    const struct indexes lanes = attempt->step->lanes;
    const struct respawn *respawn = respawn_of_role(attempt->interaction->program, role);
    for (size_t i = 0; i < lanes.count; i++) {
        const struct ref *ref = &attempt->interaction->program->lanes.items[lanes.items[i]];
        struct lane *lane = attempt_lane(attempt, lanes.items[i]);
        if (respawn ? !indexes_have(respawn->lanes, lanes.items[i])
                    : ref->kind != REF_ROLE || ref->role != role)
            continue;
        if (lane->fields->until_us < born_us)
            lane_occupy(attempt->sim, lane, born_us, lane->fields->op);
        /* The operation was emitted before this copy had a name, so it is not on its channel. */
        if (respawn)
            lane_set_gate(attempt->sim, lane, birth_gate(attempt, role));
    }
}

/* Lanes and `also_blocks` may name one entity twice. Each entity gets at most one channel with
 * `blocks_only` and one without, and an `also_blocks` of a part that is also a role adds nothing.
 */
static void add_channel(struct channel *channels, size_t *count, struct channel channel) {
    for (size_t i = 0; channel.entity && i < *count; i++) {
        if (channels[i].entity != channel.entity)
            continue;
        if (channels[i].blocks_only == channel.blocks_only) {
            channels[i].mask |= channel.mask;
            return;
        }
        channel.mask &= ~channels[i].mask;
    }
    if (channel.mask)
        channels[(*count)++] = channel;
}

void attempt_address(struct attempt *attempt, struct op *op, struct channels more) {
    struct indexes lanes = attempt->step->lanes;
    struct channel *channels = SCRATCH(attempt->sim, struct channel, lanes.count + 1 + more.count);
    struct channel gate = {0};
    size_t count = 0;
    for (size_t i = 0; i < lanes.count; i++) {
        struct lane *lane = attempt_lane(attempt, lanes.items[i]);
        /* A lane that a handler's spawn will take over still has the previous copy. */
        bool former = attempt->step->kind != STEP_SPAWN &&
                      indexes_have(attempt->step->renews, lanes.items[i]);
        if (lane->entity && !former)
            add_channel(channels, &count,
                        (struct channel){.entity = lane->entity->name, .mask = lane->fields->mask});
        if (!lane->fields->gate.mask)
            continue;
        gate = lane->fields->gate;
        op->cause = lane->fields->cause;
        if (!lane->entity && attempt->interaction->program->marks)
            continue; /* nothing else keeps its later steps behind the cutscene's beginning */
        lane_set_gate(attempt->sim, lane, (struct gate){0});
    }
    add_channel(channels, &count, gate);
    for (size_t i = 0; i < more.count; i++)
        add_channel(channels, &count, more.items[i]);
    op->channels = (struct channels){channels, count};
    op->interaction = attempt->interaction->id;
    op->line = attempt->step->line;
}

struct channel *attempt_event_channels(struct attempt *attempt, const struct op *op, size_t room,
                                       size_t *count) {
    struct channel *channels = SCRATCH(attempt->sim, struct channel, room + op->events.count);
    *count = room;
    for (size_t i = 0; i < op->events.count; i++)
        if (op->events.items[i].slot)
            channels[(*count)++] = (struct channel){.op = emit_next_op(attempt->sim),
                                                    .slot = op->events.items[i].slot,
                                                    .mask = MASK_WHOLE};
    return channels;
}
