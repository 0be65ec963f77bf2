/* Resolves roles. */
#include "sim/steps/step.h"

#include "sim/schedule/group.h"
#include "sim/schedule/lane.h"
#include "sim/steps/operand.h"

static struct binding player_of(const struct interaction *interaction, size_t role) {
    const struct loop_copy *copy =
        copy_at(interaction, respawn_of_role(interaction->program, role), interaction->starting);
    if (!copy)
        return interaction->fields->roles.items[role];
    const struct entity *entity = copy_lane(copy, copy->respawn->whole_lane)->entity;
    return (struct binding){.entity = entity ? entity->name : NULL};
}

static struct binding binding_of(struct sim *sim, const struct interaction *interaction,
                                 const struct ref *ref) {
    struct binding binding = {0};
    if (ref->kind == REF_ROLE)
        binding = player_of(interaction, ref->role);
    else if (ref->kind == REF_ENTITY)
        binding.entity = ref->entity;
    else if (ref->kind == REF_VAR)
        binding = operand_binding(
            sim, ref, interaction ? role_bindings(sim, interaction) : (struct bindings){0});
    else if (ref->kind == REF_POINT)
        binding.at = SOME_POINT(ref->at);
    if (binding.entity && ref->part)
        binding.part = ref->part;
    return binding;
}

struct bindings role_bindings(struct sim *sim, const struct interaction *interaction) {
    size_t count = interaction->fields->roles.count;
    if (!interaction->copies)
        return interaction->fields->roles;
    struct binding *roles = SCRATCH(sim, struct binding, count);
    for (size_t i = 0; i < count; i++)
        roles[i] = player_of(interaction, i);
    return (struct bindings){roles, count};
}

struct resolved_role role_of(struct sim *sim, const struct interaction *interaction,
                             const struct ref *ref) {
    struct binding binding = binding_of(sim, interaction, ref);
    if (operand_is_stale(sim, &binding))
        return (struct resolved_role){0};
    return (struct resolved_role){entity_named(sim, binding.entity), binding.part, binding.at};
}

static const struct part *part_of(struct resolved_role role) {
    return role.part && role.entity->kind ? kind_part(role.entity->kind, role.part) : NULL;
}

int64_t role_mask(struct resolved_role role) {
    const struct part *part = part_of(role);
    return part ? part->mask : MASK_WHOLE;
}

int64_t role_source_mask(struct resolved_role role) {
    const struct part *part = part_with_place(role.entity->kind, role_mask(role));
    return part ? part->mask : 0;
}

bool role_spot(const struct sim *sim, struct resolved_role role, struct spot *spot) {
    *spot = (struct spot){.at = role.at.value, .approach = role.at.value};
    if (!role.entity || !role.entity->row)
        return role.at.set;
    const struct part *part = part_of(role);
    if (!part) {
        spot->at = spot->approach = pose_position(sim, role.entity);
        return !role.part;
    }
    struct pose pose = pose_of(sim, role.entity);
    spot->at = point_offset(pose.at, pose.facing, part->at);
    spot->approach =
        part->approach.set ? point_offset(pose.at, pose.facing, part->approach.value) : spot->at;
    if (part->facing.set)
        spot->facing = SOME_INT(fixed_wrap_angle(pose.facing + part->facing.value));
    return true;
}

static size_t count_bindings(const struct call *call) {
    size_t count = call->with.count;
    for (size_t i = 0; i < call->with.count; i++) {
        const struct roster *roster = call->with.items[i].roster;
        count += roster && roster->count ? roster->count - 1 : 0;
    }
    return count;
}

struct request role_request_for(struct sim *sim, const struct interaction *interaction,
                                const struct call *call, const char *first, const char *second) {
    if (!call->program)
        return (struct request){0};
    struct binding *roles = SCRATCH(sim, struct binding, count_bindings(call));
    size_t count = call->with.count;
    for (size_t i = 0; i < call->with.count; i++) {
        const struct ref *ref = &call->with.items[i];
        roles[i] = binding_of(sim, interaction, ref);
        if (ref->kind == REF_NONE) {
            roles[i].entity = first;
            first = second;
        }
        for (size_t k = 0; ref->roster && k < ref->roster->count; k++) {
            struct binding *member = &roles[k ? count++ : i];
            *member = binding_of(sim, interaction, &ref->roster->items[k].ref);
            member->all = ref->roster->items[k].all;
            member->group = call->program->roles[i];
        }
    }
    return (struct request){call->program->name, {roles, count}};
}

struct request role_request(struct sim *sim, const struct interaction *interaction,
                            const struct call *call, const char *self) {
    return role_request_for(sim, interaction, call, self, NULL);
}
