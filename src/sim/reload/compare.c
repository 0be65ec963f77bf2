/* Compares programs across an edit, and carries requests over it. */
#include "sim/reload/reload.h"
#include "sim/schedule/group.h"

static bool lanes_equal(const struct program *before, const struct program *after, struct indexes a,
                        struct indexes b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++) {
        const struct ref *x = &before->lanes.items[a.items[i]];
        const struct ref *y = &after->lanes.items[b.items[i]];
        same = a.items[i] == b.items[i] && x->kind == y->kind && x->role == y->role &&
               text_equal(x->entity, y->entity) && text_equal(x->part, y->part);
    }
    return same;
}

/* The same text can compile differently, as when a name has become a part's. A lane's row holds
 * positions and an index, which must still mean the same. */
static bool layouts_equal(const struct program *before, const struct program *after, struct block a,
                          struct block b) {
    bool same = a.count == b.count && a.span == b.span;
    for (size_t i = 0; same && i < a.count; i++) {
        const struct step *x = &a.steps[i];
        const struct step *y = &b.steps[i];
        same = x->kind == y->kind && x->position == y->position && x->times == y->times &&
               lanes_equal(before, after, x->lanes, y->lanes) &&
               layouts_equal(before, after, x->body, y->body);
    }
    return same;
}

enum program_change program_change_of(const struct program *before, const struct program *after) {
    if (before->steps_hash != after->steps_hash || before->role_count != after->role_count ||
        !layouts_equal(before, after, before->steps, after->steps))
        return PROGRAM_STEPS_CHANGED;
    if (before->on_cancel_hash == after->on_cancel_hash &&
        layouts_equal(before, after, before->on_cancel, after->on_cancel))
        return PROGRAM_SAME;
    /* The lanes of a loop's copies depend on `on_cancel` too. */
    return before->respawns || after->respawns ? PROGRAM_STEPS_CHANGED : PROGRAM_ON_CANCEL_CHANGED;
}

/* Returns the role of `before`, counted from 1 and at most `count`, that is the role of `after`; or
 * 0. Of two spawns with one name, later steps mean the later. */
static size_t find_role(const struct program *before, size_t count, const struct program *after,
                        size_t role) {
    size_t member = member_of_role(after, role).index;
    while (count && (member_of_role(before, count - 1).index != member ||
                     !text_equal(before->roles[count - 1], after->roles[role])))
        count--;
    return count;
}

bool roles_match_by_name(struct sim *sim, const struct program *before, const struct program *after,
                         struct bindings *roles) {
    struct binding *matched = SCRATCH(sim, struct binding, after->role_count);
    for (size_t i = 0; i < after->role_count; i++) {
        size_t found = find_role(before, roles->count, after, i);
        if (found)
            matched[i] = roles->items[found - 1];
        if (i < after->declared_roles && (!found || found > before->declared_roles))
            return false;
    }
    group_label(after, matched);
    *roles = (struct bindings){matched, after->role_count};
    return true;
}

/* Returns, for each declared role of `after`, the role of `before` that it was; or NULL. Roles that
 * do not match by name, but whose number is the same, have been renamed. */
static const size_t *former_roles(struct sim *sim, const struct program *before,
                                  const struct program *after) {
    size_t *former = SCRATCH(sim, size_t, after->declared_roles);
    bool matched = true;
    for (size_t i = 0; matched && i < after->declared_roles; i++) {
        size_t found = find_role(before, before->declared_roles, after, i);
        former[i] = found - 1;
        matched = found > 0;
    }
    for (size_t i = 0; !matched && i < after->declared_roles; i++)
        former[i] = i;
    return matched || before->declared_roles == after->declared_roles ? former : NULL;
}

/* A role that is no longer a group can take only a group of one. */
bool request_refit(const struct edit *edit, struct request *request) {
    const struct program *before = map_get_text(&edit->before->programs, request->name);
    const struct program *after = map_get_text(&edit->after->programs, request->name);
    const size_t *former = before && after ? former_roles(edit->sim, before, after) : NULL;
    if (!former)
        return false;
    struct bindings old = request->roles;
    struct binding *roles = SCRATCH(edit->sim, struct binding, old.count);
    size_t count = after->declared_roles;
    for (size_t i = 0; i < after->declared_roles; i++) {
        const char *group = member_of_role(after, i).group;
        bool was_group = member_of_role(before, former[i]).group;
        roles[i] = old.items[former[i]];
        roles[i].group = roles[i].group ? group : NULL;
        if (was_group && !group && (roles[i].all || !(roles[i].entity || roles[i].at.set)))
            return false;
        for (size_t k = before->declared_roles; was_group && k < old.count; k++) {
            if (!text_equal(old.items[k].group, before->roles[former[i]]))
                continue;
            roles[count] = old.items[k];
            roles[count++].group = group;
        }
    }
    bool fits = group_request_fits(after, (struct bindings){roles, count});
    if (fits)
        request->roles = (struct bindings){roles, count};
    return fits;
}

bool request_equal(struct request a, struct request b) {
    bool same = text_equal(a.name, b.name) && a.roles.count == b.roles.count;
    for (size_t i = 0; same && i < a.roles.count; i++) {
        const struct binding *x = &a.roles.items[i];
        const struct binding *y = &b.roles.items[i];
        same = text_equal(x->entity, y->entity) && text_equal(x->part, y->part) &&
               text_equal(x->all, y->all) && text_equal(x->group, y->group) &&
               x->at.set == y->at.set && (!x->at.set || point_equal(x->at.value, y->at.value));
    }
    return same;
}
