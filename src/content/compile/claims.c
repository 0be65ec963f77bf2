/* Compiling the `claim` and `release` steps, and choosing a claim's lanes. */
#include "content/compile/claim_queue.h"
#include "content/compile/members.h"
#include "content/compile/tags.h"

#include <string.h>

static const char any[] = ".any";

/* Sets `owner` to the NAME of "NAME.any". Returns false if the text has another form, or is really
 * the name of a role, an entity or a part. */
static bool split_any(struct scope *scope, const struct node *node, struct node *owner) {
    if (node->form != NODE_SCALAR || node->count <= strlen(any) ||
        strcmp(node->text + node->count - strlen(any), any) != 0 ||
        map_get_text(&scope->role_names, node->text) ||
        map_get_text(&scope->compiler->content->members, node->text))
        return false;
    *owner = node_scalar(scope->in, node->at, node->text, node->count - strlen(any), NODE_PLAIN);
    const struct kind *kind = names_known_kind(scope->compiler, owner->text);
    return !kind || !kind_part(kind, any + 1) || map_get_text(&scope->role_names, owner->text);
}

/* Claims that give the same name share a role, so that later steps mean whichever ran last. */
static struct ref claimed_role(struct scope *scope, const struct node *as) {
    const char *name = names_define_entity(scope->in, as, "as");
    struct role *role = map_get_text(&scope->role_names, name);
    if (role && !role->claimed)
        reader_fail(scope->in, as->at, "\"%s\" is already a role of %s; choose another name", name,
                    scope->program->name);
    if (!role) {
        scope_add_role(scope, name, NULL);
        role = map_get_text(&scope->role_names, name);
        role->claimed = true;
    }
    return (struct ref){.kind = REF_ROLE, .role = members_resolve(scope, role->index, as->at)};
}

static struct node *head_of(struct scope *scope, struct node *map, const struct step *step) {
    if (scope->in_handler)
        reader_fail(scope->in, map->at,
                    "a handler cannot %s; make it a step of the interaction itself",
                    step_forms[step->kind].keys.words[0]);
    return step_value(scope, map, step);
}

void claim_compile(struct scope *scope, struct node *map, struct step *step) {
    struct node *thing = head_of(scope, map, step);
    struct node owner;
    step->any = split_any(scope, thing, &owner);
    step->tag = step->any ? tags_for_any(scope, owner.text) : NULL;
    if (step->any && !step->tag)
        tags_check_any(scope, &owner);
    if (!step->tag)
        step->to = names_ref(scope, step->any ? &owner : thing, "claim", ALLOW_PART);
    if (node_get(map, "as"))
        step->subject = claimed_role(scope, node_get(map, "as"));
    claim_queue_compile(scope, map, step);
}

void release_compile(struct scope *scope, struct node *map, struct step *step) {
    struct node *thing = head_of(scope, map, step);
    struct node owner;
    if (split_any(scope, thing, &owner))
        reader_fail(scope->in, thing->at,
                    "release needs to know which; give the claim a name with \"as\", and "
                    "release that");
    step->to = names_ref(scope, thing, "release", ALLOW_PART);
}

/* Returns whether `ref` is an actor for whom the claim waits. The claimed object never is: waiting
 * on its lane would queue for it, when the outcome should be `busy`. */
static bool is_claimant(const struct scope *scope, const struct step *claim, struct ref ref) {
    if (ref.kind == REF_ENTITY)
        return !text_equal(ref.entity, claim->to.entity);
    return ref.kind == REF_ROLE && ref.role < scope->program->declared_roles &&
           (claim->to.kind != REF_ROLE || claim->to.role != ref.role);
}

static bool take_claimant(struct scope *scope, const struct step *claim, struct block later) {
    for (const struct step *step = later.steps; later.count--; step++) {
        reader_spend(scope->in, claim->written, 1 + step->lanes.count);
        for (size_t i = 0; i < step->lanes.count; i++) {
            struct ref ref = scope->lanes.items[step->lanes.items[i]];
            if (is_claimant(scope, claim, ref)) {
                lanes_take(scope, ref);
                return true;
            }
        }
        if (take_claimant(scope, claim, step->body) || take_claimant(scope, claim, step->otherwise))
            return true;
    }
    return false;
}

struct indexes claim_first_lanes(struct scope *scope, const struct step *claim,
                                 struct block later) {
    take_claimant(scope, claim, later);
    return lanes_collect(scope, claim->written, 0);
}

struct indexes claim_add_lane(struct scope *scope, const struct step *claim) {
    for (size_t i = 0; i < claim->lanes.count; i++)
        VEC_PUSH(scope->in->pool, &scope->own, claim->lanes.items[i]);
    size_t lane = lanes_take(scope, (struct ref){.kind = REF_NONE, .part = "claims"});
    scope->program->claims_lane = SOME_INT((int64_t)lane);
    return lanes_collect(scope, claim->written, 0);
}
