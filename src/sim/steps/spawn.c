/* The `spawn` and `remove` steps. */
#include "content/compile/members.h"
#include "sim/nearest/vacancies.h"
#include "sim/schedule/interaction.h"
#include "sim/senses/senses.h"
#include "sim/senses/sight.h"
#include "sim/state/solid.h"
#include "sim/steps/claim_queue.h"
#include "sim/steps/effect.h"
#include "sim/steps/placement.h"
#include "sim/steps/upset.h"

#include <string.h>

static const char *spawned_name(struct scope *scope, const struct node *node, const char *key) {
    const char *name = names_define_entity(scope->in, node, key);
    names_check_not_world(scope->compiler, node->at, name);
    const struct role *role = map_get_text(&scope->role_names, name);
    if (role && role->index < scope->program->declared_roles)
        reader_fail(scope->in, node->at, "\"%s\" is already a role of %s; choose another name",
                    name, scope->program->name);
    /* A recorded command that named it could not be told from one that named the part. */
    const char *dot = strrchr(name, '.');
    if (dot && map_get_text(&scope->compiler->content->names->any_part, dot + 1))
        reader_fail(scope->in, node->at, "\"%s\" reads as the part \"%s\"; choose another name",
                    name, dot + 1);
    return name;
}

void spawn_compile(struct scope *scope, struct node *map, struct step *step) {
    step->text = spawned_name(scope, step_value(scope, map, step), "spawn");
    step->like = names_kind(scope->compiler, step_require(scope, map, step, "like"));
    if (node_get(map, "to"))
        step_read_to(scope, map, step, ALLOW_PLACE);
    step_read_face(scope, node_get(map, "face"), "face", step);
    const struct node *as = node_get(map, "as");
    const char *role = as ? spawned_name(scope, as, "as") : step->text;
    step->subject = scope_add_role(scope, role, step->like);
    members_name_role(scope, step->text, map_get_text(&scope->role_names, role));
    lanes_take(scope, step->subject);
    struct nodes after = node_one_or_list(node_get(map, "after"));
    for (size_t i = 0; i < after.count; i++)
        step->after_copy |=
            node_is_word(&after.items[i], role) || node_is_word(&after.items[i], step->text);
}

/* Without `to`, a copy starts where its kind does. */
static struct point default_start(struct sim *sim, const struct kind *kind, const char *name) {
    return content_start(sim->content, &(struct cast_member){name, kind}, sim->seed);
}

/* In a loop, a spawn may follow a step of the previous copy. Returns that copy's channels, so that
 * the renderer keeps the same order. */
static struct channels last_copys_channels(const struct attempt *attempt) {
    const struct step *step = attempt->step;
    const struct respawn *respawn =
        attempt->in_handler ? NULL
                            : respawn_of_role(attempt->interaction->program, step->subject.role);
    size_t most = respawn ? respawn->lanes.count : 0;
    struct channel *channels = SCRATCH(attempt->sim, struct channel, most);
    size_t count = 0;
    for (size_t i = 0; i < most; i++) {
        const struct lane *lane = attempt_lane(attempt, respawn->lanes.items[i]);
        if (lane->entity && !indexes_have(step->renews, respawn->lanes.items[i]))
            channels[count++] =
                (struct channel){.entity = lane->entity->name, .mask = lane->fields->mask};
    }
    return (struct channels){channels, count};
}

/* The entity is created at once, as `unborn`, to reserve its name and let later steps refer to it.
 */
bool spawn_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    const struct kind *kind = step->like;
    struct entity *entity = entity_free_name(sim, step->text, attempt->interaction);
    struct spot spot = {0};
    if (step->to.kind == REF_NONE)
        spot.at = default_start(sim, kind, entity->name);
    else if (!attempt_target(attempt, &step->to, &spot))
        return false;
    struct maybe_int facing = spot.facing.set ? spot.facing : SOME_INT(kind->facing);
    if (!attempt_facing(attempt, spot.at, &facing))
        return false;
    struct placement placement = {entity->name, kind, .pose = {spot.at, facing.value}};
    if (!attempt->in_handler && !placement_fits(attempt, &placement))
        return false;

    sim->journal.op = emit_next_op(sim);
    struct entity_fields fields = {.like = kind->name,
                                   .at = spot.at,
                                   .facing = facing.value,
                                   .does = role_request(sim, NULL, &kind->does, entity->name),
                                   .unborn = true};
    fields.born = emit_number(sim, FIELD_SESSION_BIRTHS, sim->counts->births);
    struct channels follows = last_copys_channels(attempt);
    entity_create(sim, entity, &fields);
    interaction_cast(sim, attempt->interaction, step->subject.role,
                     (struct binding){.entity = entity->name});
    effect->op = (struct op){.kind = OP_SPAWN,
                             .actor = entity->name,
                             .channels = follows,
                             .like = kind->name,
                             .at = SOME_POINT(spot.at),
                             .facing = facing,
                             .vars = kind->vars};
    return true;
}

void spawn_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    journal_set_bool(&sim->journal, entity->row, FIELD_ENTITY_UNBORN, false);
    vacancies_note(sim, entity);
    entity_set_vars(sim, entity, effect->op.vars);
    visits_moved(sim, entity);
    solid_moved(sim, entity);
    queues_note_freed(sim, entity);
    lanes_wake(sim, entity);
}

void remove_compile(struct scope *scope, struct node *map, struct step *step) {
    step_read_subject(scope, map, step, 0);
}

bool remove_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct resolved_role role;
    if (!attempt_subject(attempt, &attempt->step->subject, &role))
        return false;
    effect->op = (struct op){.kind = OP_REMOVE, .actor = role.entity->name};
    return true;
}

static void drop_children(struct sim *sim, struct entity *entity, const struct op *remove) {
    struct entities children = {0};
    LIST_EACH (child, &entity->children, struct entity, in_parent) {
        children.count++;
    }
    children.items = SCRATCH(sim, struct entity *, children.count);
    children.count = 0;
    LIST_EACH (child, &entity->children, struct entity, in_parent) {
        children.items[children.count++] = child;
    }
    entities_sort(children);
    for (size_t i = 0; i < children.count; i++)
        parent_let_go(sim, children.items[i], remove);
}

void remove_apply(struct sim *sim, struct entity *entity, const struct timer_fields *effect) {
    const struct op *op = &effect->op;
    drop_children(sim, entity, op);
    upset_removal(sim, entity, op->interaction);
    cancel_holders(sim, entity, NULL, op->interaction, NULL);
    cancel_expecters(sim, entity, op->interaction);
    route_interrupt(sim, entity);
    sim->journal.op = op->id;
    pose_stand(sim, entity, pose_of(sim, entity));
    visits_end(sim, entity);
    sightings_forget(sim, entity);
    react_forget(sim, entity);
    entity_destroy(sim, entity);
    lanes_wake(sim, entity); /* a resync may have been holding it */
}
