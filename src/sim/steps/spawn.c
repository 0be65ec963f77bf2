/* The `spawn` and `remove` steps. */
#include "content/compile/respawn.h"
#include "sim/emit.h"
#include "sim/schedule/cancel.h"
#include "sim/schedule/interaction.h"
#include "sim/senses/nearby.h"
#include "sim/senses/react.h"
#include "sim/senses/sighting.h"
#include "sim/senses/visit.h"
#include "sim/state/entity.h"
#include "sim/steps/effect.h"

/* Without `to`, a copy starts where its kind does. */
static struct point default_start(struct sim *sim, const struct kind *kind, const char *name) {
    return content_start(sim->content, &(struct cast_member){name, kind}, sim->seed);
}

/* A spawn that follows a step of the last copy does so on screen too, though its lanes are about to
 * pass to the new one. */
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
                (struct channel){.entity = lane->entity->name, .mask = lane->is->mask};
    }
    return (struct channels){channels, count};
}

/* The entity is made at once, unborn, so that its name is kept and later steps can refer to it. */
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
    entity_set_vars(sim, entity, effect->op.vars);
    visits_moved(sim, entity);
    lanes_wake(sim, entity);
}

bool remove_prepare(struct attempt *attempt, struct timer_fields *effect) {
    struct role role;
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
    cancel_holders(sim, entity, NULL, op->interaction, NULL);
    route_interrupt(sim, entity);
    sim->journal.op = op->id;
    pose_stand(sim, entity, pose_of(sim, entity));
    visits_end(sim, entity);
    sightings_forget(sim, entity);
    react_forget(sim, entity);
    entity_destroy(sim, entity);
    lanes_wake(sim, entity); /* a resync may have been holding it */
}
