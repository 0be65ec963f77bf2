/* Loops over a group's members, and which member each role belongs to. See members.h. */
#include "content/compile/members.h"

#include "base/decimal.h"

struct membership {
    const struct group *group; /* or NULL */
    size_t index;
    const size_t *roles; /* this role's counterpart for each member */
};

/* What a name meant before a lap gave it to a new role. */
struct shadow {
    const char *name;
    const struct role *role;
};

struct expansion {
    VEC(struct membership) by_role; /* it may end early */
    VEC(struct shadow) shadows;
    struct member_loop *loop; /* the innermost, or NULL */
    bool glancing;
    size_t skipped;
};

static struct membership membership_of(const struct scope *scope, size_t role) {
    const struct expansion *expansion = scope->expansion;
    return expansion && role < expansion->by_role.count ? expansion->by_role.items[role]
                                                        : (struct membership){0};
}

static void enrol(struct scope *scope, size_t role, struct membership membership) {
    struct expansion *expansion = scope->expansion;
    while (expansion->by_role.count <= role)
        VEC_PUSH(scope->in->pool, &expansion->by_role, (struct membership){0});
    expansion->by_role.items[role] = membership;
}

static size_t laps_of(const struct group *group) {
    return group->size ? group->size : 1;
}

void members_open(struct scope *scope) {
    const struct grouping *grouping = scope->program ? scope->program->grouping : NULL;
    if (!grouping)
        return;
    scope->expansion = arena_alloc(&scope->in->scratch, 1, sizeof *scope->expansion);
    size_t next = grouping->written->declared_roles;
    for (size_t i = 0; i < grouping->groups.count; i++) {
        const struct group *group = &grouping->groups.items[i];
        size_t *roles = arena_alloc(&scope->in->scratch, laps_of(group), sizeof *roles);
        for (size_t k = 0; k < laps_of(group); k++) {
            roles[k] = k ? next++ : group->role;
            enrol(scope, roles[k], (struct membership){group, k, roles});
        }
    }
}

void members_finish(struct scope *scope, struct position at) {
    if (!scope->expansion)
        return;
    struct group_member *members = reader_keep(scope->in, at, scope->roles.count, sizeof *members);
    for (size_t i = 0; i < scope->roles.count; i++)
        members[i] = members_of_role(scope, i);
    struct grouping *grouping =
        reader_keep_copy(scope->in, at, scope->program->grouping, 1, sizeof *grouping);
    grouping->members = members;
    scope->program->grouping = grouping;
}

void members_close(struct scope *scope) {
    if (!scope->expansion)
        return;
    pool_free(scope->in->pool, scope->expansion->by_role.items);
    pool_free(scope->in->pool, scope->expansion->shadows.items);
}

const struct group *members_group_of(const struct scope *scope, size_t role) {
    return membership_of(scope, role).group;
}

struct group_member members_of_role(const struct scope *scope, size_t role) {
    struct membership membership = membership_of(scope, role);
    return (struct group_member){membership.group ? membership.group->name : NULL,
                                 membership.index};
}

void members_note_skipped(struct scope *scope, const struct step *step) {
    if (members_are_resized(scope))
        scope->expansion->skipped += step_takes_time(step);
}

size_t members_skipped(const struct scope *scope) {
    return scope->expansion ? scope->expansion->skipped : 0;
}

/* ---- Names */

void members_name_role(struct scope *scope, const char *name, const struct role *role) {
    if (scope->expansion && scope->expansion->loop)
        VEC_PUSH(scope->in->pool, &scope->expansion->shadows,
                 (struct shadow){name, map_get_text(&scope->role_names, name)});
    map_put_text(scope->in->pool, &scope->role_names, name, role);
}

/* Returns the loop that has chosen a member of the group, or NULL. A glance may come before the key
 * that names the group, so it goes by what the first lap found. */
static const struct member_loop *loop_over(const struct expansion *expansion,
                                           const struct group *group) {
    for (const struct member_loop *loop = expansion->loop; loop; loop = loop->outer) {
        if (loop->group == group && (loop->named || expansion->glancing))
            return loop;
        if (loop->whole)
            break;
    }
    return NULL;
}

void members_choose(struct scope *scope, const struct group *group, struct position at) {
    struct member_loop *loop = scope->expansion->loop;
    if (!loop || loop_over(scope->expansion, group))
        return;
    if (loop->group && loop->group != group)
        reader_fail(scope->in, at,
                    "this names two groups, %s and %s, so their members cannot be paired; to use "
                    "every pair, put it in a block with \"each: %s\"",
                    loop->group->name, group->name, loop->group->name);
    loop->group = group;
    loop->named = true;
    loop->at = at;
}

size_t members_resolve(struct scope *scope, size_t role, struct position at) {
    struct membership membership = membership_of(scope, role);
    if (!membership.group)
        return role;
    if (!scope->expansion->glancing)
        members_choose(scope, membership.group, at);
    const struct member_loop *loop = loop_over(scope->expansion, membership.group);
    return membership.roles[loop ? loop->index : 0];
}

struct ref members_glance(struct scope *scope, struct node *node, const char *what,
                          unsigned allows) {
    if (!scope->expansion)
        return names_ref(scope, node, what, allows);
    scope->expansion->glancing = true;
    struct ref ref = names_ref(scope, node, what, allows);
    scope->expansion->glancing = false;
    const struct group *group = ref.kind == REF_ROLE ? members_group_of(scope, ref.role) : NULL;
    return group && !group->size ? (struct ref){.kind = REF_NONE} : ref;
}

/* ---- Loops */

void members_begin(struct scope *scope, struct member_loop *loop) {
    *loop = (struct member_loop){.scope = scope};
    struct expansion *expansion = scope->expansion;
    if (!expansion)
        return;
    loop->outer = expansion->loop;
    loop->first_role = scope->roles.count;
    loop->first_lane = scope->lanes.count;
    loop->first_own = scope->own.count;
    loop->first_shadow = expansion->shadows.count;
    loop->steps = scope->steps;
    expansion->loop = loop;
}

void members_begin_whole(struct scope *scope, struct member_loop *loop) {
    members_begin(scope, loop);
    loop->whole = true;
}

void members_begin_of(struct scope *scope, struct member_loop *loop, const char *group) {
    members_begin(scope, loop);
    loop->group = group_named(scope->program, group);
    loop->given = loop->named = loop->group != NULL;
}

const char *members_lap_name(struct scope *scope) {
    const char *name = NULL;
    const struct member_loop *loop = scope->expansion ? scope->expansion->loop : NULL;
    for (; loop; loop = loop->outer) {
        char number[DECIMAL_TEXT_SIZE];
        if (loop->named)
            name = reader_join(scope->in, name ? name : "member", ' ',
                               decimal_format((int64_t)loop->index, 0, number));
    }
    return name ? reader_keep_text(scope->in, (struct position){1, 1}, name) : NULL;
}

/* Gives the roles that the lap has added to its member. */
static void enrol_added(struct member_loop *loop) {
    struct scope *scope = loop->scope;
    size_t laps = laps_of(loop->group);
    if (!loop->index) {
        loop->roles_a_lap = scope->roles.count - loop->first_role;
        reader_spend(scope->in, loop->at, loop->roles_a_lap * laps);
        loop->roles = arena_alloc(&scope->in->scratch, loop->roles_a_lap, laps * sizeof(size_t));
    }
    size_t first = loop->first_role + loop->index * loop->roles_a_lap;
    ENSURE(first + loop->roles_a_lap == scope->roles.count);
    for (size_t i = 0; i < loop->roles_a_lap; i++) {
        const struct group *inner = members_group_of(scope, first + i);
        if (inner)
            reader_fail(scope->in, loop->at,
                        "\"%s\" would be needed for every pair of members of %s and %s; spawn or "
                        "claim it for only one of the groups",
                        scope->roles.items[first + i], loop->group->name, inner->name);
        size_t *roles = loop->roles + i * laps;
        roles[loop->index] = first + i;
        enrol(scope, first + i, (struct membership){loop->group, loop->index, roles});
    }
}

/* Each lap starts with the names and the step number that the first lap had. */
static void rewind_scope(struct member_loop *loop) {
    struct scope *scope = loop->scope;
    struct expansion *expansion = scope->expansion;
    while (expansion->shadows.count > loop->first_shadow) {
        struct shadow shadow = expansion->shadows.items[--expansion->shadows.count];
        map_put_text(scope->in->pool, &scope->role_names, shadow.name, shadow.role);
    }
    scope->steps = loop->steps;
    loop->named = loop->given;
}

bool members_next(struct member_loop *loop) {
    struct scope *scope = loop->scope;
    if (!loop->begun)
        return loop->begun = true;
    if (loop->group)
        enrol_added(loop);
    if (loop->group && loop->index + 1 < loop->group->size) {
        reader_spend(scope->in, loop->at, sizeof *loop);
        rewind_scope(loop);
        loop->index++;
        return true;
    }
    if (!members_exists(loop)) {
        scope->own.count = loop->first_own;
        lanes_forget(scope, loop->first_lane);
    }
    if (scope->expansion)
        scope->expansion->loop = loop->outer;
    return false;
}
