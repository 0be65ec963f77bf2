/* Resolves roles. */
#include "sim/steps/step.h"

#include "record/value.h"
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

struct request_draft {
    struct sim *sim;
    const struct interaction *interaction;
    VEC(struct binding) roles;
};

/* A group's first member takes the group's own place. */
static void add_member(struct request_draft *draft, const struct group *group,
                       struct binding member) {
    ENSURE(draft->roles.items);
    member.group = group->name;
    if (draft->roles.items[group->role].group)
        VEC_PUSH(&draft->sim->pool, &draft->roles, member);
    else
        draft->roles.items[group->role] = member;
}

static void add_members(struct request_draft *draft, const struct group *group,
                        const struct roster_item *item) {
    struct sim *sim = draft->sim;
    if (item->ref.kind != REF_VAR) {
        struct binding member = binding_of(sim, draft->interaction, &item->ref);
        member.all = item->all;
        add_member(draft, group, member);
        return;
    }
    struct value value = operand_variable(
        sim, item->ref.owner, item->ref.var,
        draft->interaction ? role_bindings(sim, draft->interaction) : (struct bindings){0});
    struct values all = value_items(&value);
    for (size_t i = 0; i < all.count; i++) {
        const struct entity *entity =
            all.items[i].kind == VALUE_ENTITY ? entity_named(sim, all.items[i].text) : NULL;
        if (entity && entity->row)
            add_member(draft, group, operand_pinned_binding(entity));
    }
}

static struct bindings with_members(struct sim *sim, const struct interaction *interaction,
                                    const struct call *call, const struct binding *plain) {
    struct request_draft draft = {.sim = sim, .interaction = interaction};
    for (size_t i = 0; i < call->with.count; i++)
        VEC_PUSH(&sim->pool, &draft.roles, plain[i]);
    const struct grouping *grouping = call->program->grouping;
    for (size_t i = 0; i < grouping->groups.count; i++) {
        const struct group *group = &grouping->groups.items[i];
        const struct roster *roster = call->with.items[group->role].roster;
        for (size_t k = 0; roster && k < roster->count; k++)
            add_members(&draft, group, &roster->items[k]);
    }
    struct binding *roles = SCRATCH(sim, struct binding, draft.roles.count);
    for (size_t i = 0; i < draft.roles.count; i++)
        roles[i] = draft.roles.items[i];
    pool_free(&sim->pool, draft.roles.items);
    return (struct bindings){roles, draft.roles.count};
}

struct request role_request_for(struct sim *sim, const struct interaction *interaction,
                                const struct call *call, const char *first, const char *second) {
    if (!call->program)
        return (struct request){0};
    struct binding *roles = SCRATCH(sim, struct binding, call->with.count);
    for (size_t i = 0; i < call->with.count; i++) {
        roles[i] = binding_of(sim, interaction, &call->with.items[i]);
        roles[i].group = NULL; /* that was the caller's */
        if (call->with.items[i].kind == REF_NONE) {
            roles[i].entity = first;
            first = second;
        }
    }
    return (struct request){call->program->name, call->program->grouping
                                                     ? with_members(sim, interaction, call, roles)
                                                     : (struct bindings){roles, call->with.count}};
}

struct request role_request(struct sim *sim, const struct interaction *interaction,
                            const struct call *call, const char *self) {
    return role_request_for(sim, interaction, call, self, NULL);
}
