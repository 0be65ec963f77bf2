/* Steps that are done for each member of a group: which claims and spawns are, and what each
 * member's step waits for. */
#include "content/compile/members.h"

#include <string.h>

/* Returns the group that a scalar names, itself or by a part or by what each member has; or NULL.
 */
static const struct group *group_in(struct scope *scope, const struct node *node) {
    if (!node || node->form != NODE_SCALAR)
        return NULL;
    const struct role *role = map_get_text(&scope->role_names, node->text);
    const char *dot = strrchr(node->text, '.');
    if (!role && dot) {
        size_t size = (size_t)(dot - node->text);
        role = map_get_text(&scope->role_names,
                            node_scalar(scope->in, node->at, node->text, size, NODE_PLAIN).text);
    }
    return role ? members_group_of(scope, role->index) : NULL;
}

/* A search of the steps below a claim or a spawn, for one that pairs the thing with each member. */
struct pairing {
    struct scope *scope;
    struct position after;
    const char *name;
    bool is_a_place; /* a claim's; members may gather at what is spawned */
};

static bool is_the_thing(const struct pairing *pairing, const struct node *node) {
    return node && node_is_word(node, pairing->name);
}

/* Two members cannot stand on one spot, or carry one thing. */
static const struct group *paired_by(const struct pairing *pairing, const struct node *step) {
    const struct node *to = node_get(step, "to");
    if (is_the_thing(pairing, node_get(step, "parent")))
        return group_in(pairing->scope, to);
    if (!pairing->is_a_place || !is_the_thing(pairing, to) || node_get(step, "near"))
        return NULL;
    const struct node *walker = node_get(step, "route");
    return group_in(pairing->scope, walker ? walker : node_get(step, "place"));
}

static const struct group *find_pairing(struct pairing *pairing, const struct node *tree) {
    if (!tree || tree->form == NODE_SCALAR)
        return NULL;
    reader_spend(pairing->scope->in, pairing->after, tree->count);
    const struct group *group =
        tree->form == NODE_MAP && position_is_after(tree->at, pairing->after)
            ? paired_by(pairing, tree)
            : NULL;
    for (size_t i = 0; !group && i < tree->count; i++)
        group =
            find_pairing(pairing, tree->form == NODE_MAP ? node_value(tree, i) : &tree->items[i]);
    return group;
}

static bool claims_any(const struct node *map) {
    static const char any[] = ".any";
    const struct node *thing = node_get(map, "claim");
    return thing && thing->form == NODE_SCALAR && thing->count > strlen(any) &&
           text_equal(thing->text + thing->count - strlen(any), any);
}

/* Returns the group that needs one each of what the step claims or spawns, or NULL. */
static const struct group *infer_each(struct scope *scope, const struct node *map,
                                      enum step_kind kind) {
    const struct node *name = node_get(map, "as");
    if (kind == STEP_SPAWN && !name)
        name = node_get(map, "spawn");
    if (!name || name->form != NODE_SCALAR || !(kind == STEP_SPAWN || claims_any(map)))
        return NULL;
    struct pairing pairing = {scope, map->at, name->text, kind == STEP_CLAIM};
    return find_pairing(&pairing, scope->program->grouping->tree);
}

static const struct group *read_each(struct scope *scope, const struct node *each) {
    const struct program *program = scope->program;
    struct nearest nearest = {.word = node_name(scope->in, each, "each")};
    const struct group *group = group_named(program, nearest.word);
    if (group)
        return group;
    if (!program->grouping)
        reader_fail(scope->in, each->at,
                    "\"each\" needs a group; list the role under the interaction's \"groups\"");
    for (size_t i = 0; i < program->grouping->groups.count; i++)
        nearest_offer(&nearest, program->grouping->groups.items[i].name);
    reader_fail_unknown(scope->in, each, "group", &nearest);
}

void member_step_choose(struct scope *scope, struct node *map, enum step_kind kind) {
    const struct node *each = node_get(map, "each");
    const struct group *group = NULL;
    if (each)
        group = read_each(scope, each);
    else if (scope->expansion && (kind == STEP_CLAIM || kind == STEP_SPAWN))
        group = infer_each(scope, map, kind);
    if (group)
        members_choose(scope, group, each ? each->at : map->at);
}

static bool is_of(const struct scope *scope, struct ref ref, const struct group *group) {
    return ref.kind == REF_ROLE && members_group_of(scope, ref.role) == group;
}

void member_step_finish(struct scope *scope, const struct member_loop *loop, struct step *step) {
    const struct group *group = loop->group;
    if (!group)
        return;
    step->member = members_current(loop);
    bool takes_one = step->kind == STEP_PARENT || step->kind == STEP_PLACE;
    if (takes_one && !step->condition && is_of(scope, step->to, group) &&
        !is_of(scope, step->subject, group))
        reader_fail(scope->in, loop->at,
                    "one thing cannot go to every member of %s; spawn or claim one for each, with "
                    "\"each: %s\"",
                    group->name, group->name);
    /* The member is the claimant, unless it is what is claimed. */
    if (step->kind == STEP_CLAIM && !is_of(scope, step->to, group))
        lanes_take(scope, (struct ref){.kind = REF_ROLE,
                                       .role = members_resolve(scope, group->role, loop->at)});
}

/* If the step is repeated for the group, only the first member's waits for them all. Their lanes
 * are held until that starts, and their own steps come after it. */
void member_step_take_after(struct scope *scope, const struct member_loop *step_loop,
                            struct node *name) {
    struct member_loop loop;
    struct ref ref = {0};
    for (members_begin(scope, &loop); members_next(&loop);) {
        ref = names_ref(scope, name, "after", ALLOW_PART);
        lanes_take(scope, ref);
    }
    if (!step_loop->group || ref.kind != REF_ROLE || ref.role != step_loop->group->role)
        return;
    for (members_begin_whole(scope, &loop); members_next(&loop);)
        lanes_take(scope, names_ref(scope, name, "after", ALLOW_PART));
}

static struct group_member member_of_lane(const struct scope *scope, size_t lane) {
    const struct ref *ref = &scope->lanes.items[lane];
    return ref->kind == REF_ROLE ? members_of_role(scope, ref->role) : (struct group_member){0};
}

/* If every member followed all of another group's lanes, the cost would be the product of the
 * sizes. So only the first member does, and the others follow it through one of those lanes. */
struct indexes *member_lanes_divide(struct scope *scope, const struct step *first, size_t count,
                                    struct indexes follows) {
    struct arena *scratch = &scope->in->scratch;
    /* Lists of places in `follows`, counted from 1: one for each member, and then the shared one.
     */
    size_t *heads = arena_alloc(scratch, count + 1, sizeof *heads);
    size_t *links = arena_alloc(scratch, follows.count + 1, sizeof *links);
    bool anchored = false;
    for (size_t i = 0; i < follows.count; i++) {
        struct group_member owner = member_of_lane(scope, follows.items[i]);
        bool foreign = owner.group && owner.group != first->member.group;
        size_t list = owner.group && !foreign ? owner.index : foreign && anchored ? 0 : count;
        anchored |= foreign;
        links[i + 1] = heads[list];
        heads[list] = i + 1;
    }
    struct indexes *divided = arena_alloc(scratch, count, sizeof *divided);
    for (size_t member = 0; member < count; member++) {
        const size_t lists[] = {member, count};
        for (size_t k = 0; k < COUNT_OF(lists); k++)
            for (size_t place = heads[lists[k]]; place; place = links[place])
                VEC_PUSH(scope->in->pool, &scope->own, follows.items[place - 1]);
        divided[member] = lanes_collect(scope, first->written, 0);
    }
    return divided;
}
