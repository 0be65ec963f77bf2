/* Claims, and the `claim` and `release` steps. */
#include "sim/steps/claim.h"

#include "sim/nearest/vacancies.h"
#include "sim/schedule/deadlock.h"
#include "sim/schedule/interaction.h"
#include "sim/steps/claim_queue.h"
#include "sim/steps/claim_search.h"

struct claim {
    struct row *row;
    struct entity *entity;
    int64_t mask;
    struct interaction *holder;
    struct link in_entity, in_holder;
};

void claim_adopt(struct sim *sim, struct row *row) {
    struct claim *claim = POOL_NEW(&sim->pool, struct claim);
    claim->row = row;
    claim->entity = entity_named(sim, row->key.entity);
    claim->mask = role_mask((struct resolved_role){.entity = claim->entity, .part = row->key.name});
    claim->holder = map_get(&sim->interactions, (uint64_t)row->key.id);
    list_append(&claim->entity->claims, &claim->in_entity);
    list_append(&claim->holder->claims, &claim->in_holder);
    vacancies_note(sim, claim->entity);
}

static void drop(struct sim *sim, struct claim *claim) {
    if (claim->holder->fields->outcome == OUTCOME_PREEMPTED) {
        LIST_EACH (lane, &claim->entity->lanes, struct lane, in_lanes) {
            interaction_wake(sim, lane->interaction);
        }
    }
    list_remove(&claim->entity->claims, &claim->in_entity);
    list_remove(&claim->holder->claims, &claim->in_holder);
    vacancies_note(sim, claim->entity);
    journal_remove(&sim->journal, claim->row);
    queues_note_freed(sim, claim->entity);
    pool_free(&sim->pool, claim);
}

void claims_drop_by(struct sim *sim, struct interaction *holder) {
    while (holder->claims.first)
        drop(sim, OWNER_OF(holder->claims.first, struct claim, in_holder));
}

void claims_drop_on(struct sim *sim, struct entity *entity) {
    while (entity->claims.first)
        drop(sim, OWNER_OF(entity->claims.first, struct claim, in_entity));
    queues_note_removed(sim, entity);
}

const struct interaction *claim_holder(const struct entity *entity, int64_t mask,
                                       const struct interaction *except) {
    const struct interaction *first = NULL;
    LIST_EACH (claim, &entity->claims, struct claim, in_entity) {
        if ((claim->mask & mask) && claim->holder != except &&
            (!first || claim->holder->id < first->id))
            first = claim->holder;
    }
    return first;
}

bool claim_is_free(const struct entity *entity, const char *part) {
    if (!entity_is_alive(entity))
        return false;
    const struct part *found = part ? kind_part(entity->kind, part) : NULL;
    return (found || !part) && !claim_holder(entity, found ? found->mask : MASK_WHOLE, NULL);
}

struct claim_holders claim_holders(struct sim *sim, const struct entity *entity) {
    size_t count = 0;
    for (const struct link *link = entity->claims.first; link; link = link->next)
        count++;
    struct claim_holders holders = {count ? SCRATCH(sim, struct interaction *, count) : NULL, 0};
    LIST_EACH (claim, &entity->claims, struct claim, in_entity) {
        holders.items[holders.count++] = claim->holder;
    }
    return holders;
}

bool claim_is_by(const struct entity *entity, const struct interaction *holder) {
    LIST_EACH (claim, &entity->claims, struct claim, in_entity) {
        if (claim->holder == holder)
            return true;
    }
    return false;
}

bool claim_any_is_free(const struct entity *entity) {
    for (size_t i = 0; entity_is_alive(entity) && i < entity->kind->parts.count; i++)
        if (!claim_holder(entity, entity->kind->parts.items[i].mask, NULL))
            return true;
    return claim_is_free(entity, NULL);
}

/* Returns the oldest pre-empted interaction that is ahead of the lane and still claims its entity.
 */
static struct interaction *vacater_of(const struct lane *lane, struct interaction *first) {
    struct ticket ticket = lane_ticket(lane);
    LIST_EACH (claim, &lane->entity->claims, struct claim, in_entity) {
        struct interaction *holder = claim->holder;
        if ((claim->mask & lane->fields->mask) && holder->id <= ticket.behind &&
            holder->fields->outcome == OUTCOME_PREEMPTED &&
            holder->fields->priority < lane->interaction->fields->priority &&
            (!first || holder->id < first->id))
            first = holder;
    }
    return first;
}

struct interaction *claim_vacater(const struct interaction *interaction) {
    struct interaction *first = NULL;
    for (size_t i = 0; i < interaction->program->lanes.count; i++)
        if (interaction->lanes[i] && interaction->lanes[i]->entity)
            first = vacater_of(interaction->lanes[i], first);
    return first;
}

/* A second claim waits, so that the role does not change under a step meant for the first. */
bool claim_awaits_earlier_steps(const struct interaction *interaction, int64_t position) {
    const struct ref *as = &lane_step_at(interaction->program, position)->subject;
    return interaction->claims.first ||
           (as->kind == REF_ROLE && interaction->fields->roles.items[as->role].entity);
}

bool claim_may_start(const struct interaction *interaction, int64_t position) {
    const struct program *program = interaction->program;
    if (interaction->waiter)
        return false; /* the queue makes the claim */
    const struct ref *as = &lane_step_at(program, position)->subject;
    bool again = claim_awaits_earlier_steps(interaction, position);
    if (again && interaction->copies && interaction->copies->pending.first)
        return false;
    for (size_t i = 0; i < program->lanes.count; i++) {
        const struct lane *lane = interaction->lanes[i];
        if (!lane)
            continue;
        if (again && lane->fields->next && lane->fields->next < position)
            return false;
        const struct ref *ref = &program->lanes.items[i];
        bool recast = as->kind == REF_ROLE && ref->kind == REF_ROLE && ref->role == as->role;
        if (recast && lane->fields->step)
            return false;
    }
    return !claim_vacater(interaction);
}

static struct claim *own_claim(const struct interaction *holder, struct resolved_role role) {
    LIST_EACH (claim, &role.entity->claims, struct claim, in_entity) {
        if (claim->holder == holder && text_equal(claim->row->key.name, role.part))
            return claim;
    }
    return NULL;
}

bool claim_is_own(const struct interaction *holder, struct resolved_role role) {
    return own_claim(holder, role) != NULL;
}

void claim_take(const struct attempt *attempt, struct resolved_role got) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct interaction *interaction = attempt->interaction;
    if (!own_claim(interaction, got)) {
        struct row *row =
            journal_add(&sim->journal, (struct row_key){TABLE_CLAIMS, got.entity->name, got.part,
                                                        interaction->id, 0});
        const char *actor = interaction->row->key.entity;
        journal_set_text(&sim->journal, row, FIELD_CLAIM_BY,
                         actor ? actor : interaction->program->name);
        claim_adopt(sim, row);
    }
    if (step->subject.kind == REF_ROLE)
        interaction_cast(sim, interaction, step->subject.role,
                         (struct binding){.entity = got.entity->name, .part = got.part});
}

bool claim_start(struct attempt *attempt) {
    struct resolved_role got;
    if (!claim_search(attempt, &got))
        return attempt->step->queues && claim_join_queue(attempt);
    claim_take(attempt, got);
    return true;
}

/* A claim is in progress only while its waiter walks to a place in the line. */
void claim_stop(struct sim *sim, struct lane *lane) {
    route_stop(sim, lane);
}

bool claim_resume(struct sim *sim, struct lane *lane) {
    return route_resume(sim, lane);
}

bool claim_each_holder(const struct entity *entity, int64_t mask,
                       bool (*visit)(void *context, struct interaction *holder), void *context) {
    LIST_EACH (claim, &entity->claims, struct claim, in_entity) {
        if ((claim->mask & mask) && !visit(context, claim->holder))
            return false;
    }
    return true;
}

bool release_start(struct attempt *attempt) {
    struct resolved_role role = role_of(attempt->sim, attempt->interaction, &attempt->step->to);
    for (struct link *link = role.entity ? role.entity->claims.first : NULL; link;) {
        struct claim *claim = OWNER_OF(link, struct claim, in_entity);
        link = link->next;
        if (claim->holder == attempt->interaction && !(claim->mask & ~role_mask(role)))
            drop(attempt->sim, claim);
    }
    return true;
}
