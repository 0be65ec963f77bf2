/* Compares programs across an edit, and carries requests over it. */
#include "sim/reload/reload.h"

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

static bool match_roles(struct sim *sim, const struct program *before, const struct program *after,
                        size_t count, struct bindings *roles) {
    struct binding *matched = SCRATCH(sim, struct binding, count);
    for (size_t i = 0; i < count; i++) {
        /* Of two spawns with one name, later steps mean the later. */
        size_t found = roles->count;
        while (found && !text_equal(before->roles[found - 1], after->roles[i]))
            found--;
        if (found)
            matched[i] = roles->items[found - 1];
        if (i < after->declared_roles && (!found || found > before->declared_roles))
            return false;
    }
    *roles = (struct bindings){matched, count};
    return true;
}

bool roles_match_by_name(struct sim *sim, const struct program *before, const struct program *after,
                         struct bindings *roles) {
    return match_roles(sim, before, after, after->role_count, roles);
}

/* Roles that do not match by name, but whose number is the same, have been renamed. */
bool request_refit(const struct edit *edit, struct request *request) {
    const struct program *before = map_get_text(&edit->before->programs, request->name);
    const struct program *after = map_get_text(&edit->after->programs, request->name);
    return before && after &&
           (match_roles(edit->sim, before, after, after->declared_roles, &request->roles) ||
            request->roles.count == after->declared_roles);
}

bool request_equal(struct request a, struct request b) {
    bool same = text_equal(a.name, b.name) && a.roles.count == b.roles.count;
    for (size_t i = 0; same && i < a.roles.count; i++) {
        const struct binding *x = &a.roles.items[i];
        const struct binding *y = &b.roles.items[i];
        same = text_equal(x->entity, y->entity) && text_equal(x->part, y->part) &&
               x->at.set == y->at.set && (!x->at.set || point_equal(x->at.value, y->at.value));
    }
    return same;
}
