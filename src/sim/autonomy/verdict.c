/* Predicts an offer's `if`, its claims and its waits. To learn what holds for everyone, it leaves
 * one role out, and refuses only for reasons that do not mention that. */
#include "sim/autonomy/verdict.h"

#include "sim/nearest/vacancies.h"
#include "sim/schedule/group.h"
#include "sim/schedule/lane.h"
#include "sim/steps/claim.h"

struct trial {
    struct sim *sim;
    const struct offer_def *offer;
    struct bindings roles;
    struct entity *maker; /* NULL if it is left out */
    bool is_partial;
    size_t left_out; /* a role, or SIZE_MAX */
};

size_t offer_role(const struct offer_def *offer, enum offer_party party) {
    size_t passed = 0;
    for (size_t i = 0; i < offer->call.with.count; i++)
        if (offer->call.with.items[i].kind == REF_NONE && passed++ == (size_t)party)
            return i;
    return SIZE_MAX;
}

struct request proposal_request(struct sim *sim, struct proposal proposal) {
    return role_request_for(sim, NULL, &proposal.offer->call, proposal.taker->name,
                            proposal.maker->name);
}

static bool is_role(const struct ref *ref, size_t role) {
    return ref->kind == REF_ROLE && ref->role == role;
}

static bool may_mean_left_out(const struct trial *trial, const struct ref *ref) {
    return trial->is_partial && (ref->kind == REF_VAR || is_role(ref, trial->left_out));
}

static bool is_undecided(const struct trial *trial, const struct condition *condition) {
    if (!trial->is_partial || !condition)
        return false;
    for (size_t i = 0; i < condition->terms.count; i++)
        if (is_undecided(trial, &condition->terms.items[i]))
            return true;
    return may_mean_left_out(trial, &condition->owner) ||
           may_mean_left_out(trial, &condition->other) || condition->is.refs.count ||
           condition->is_not.refs.count || condition->has.refs.count;
}

static bool is_unmet(const struct trial *trial, const struct condition *condition) {
    if (!is_undecided(trial, condition))
        return !condition_holds(trial->sim, condition, trial->roles);
    for (size_t i = 0; condition->kind == CONDITION_ALL && i < condition->terms.count; i++)
        if (is_unmet(trial, &condition->terms.items[i]))
            return true;
    return false;
}

static bool is_held(const struct entity *entity, int64_t mask) {
    LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
        if ((lane->fields->mask & mask) && (lane->fields->next || lane->fields->step))
            return true;
    }
    return false;
}

/* Returns who plays a role. The entity is NULL if only a later step will fill the role. */
static struct resolved_role player_of(struct sim *sim, const struct ref *ref,
                                      struct bindings roles) {
    struct binding binding = ref->kind == REF_ROLE && ref->role < roles.count
                                 ? roles.items[ref->role]
                                 : (struct binding){.entity = ref->entity};
    return (struct resolved_role){.entity = entity_named(sim, binding.entity),
                                  .part = ref->part ? ref->part : binding.part};
}

size_t offer_horizon(const struct offer_def *offer) {
    const struct block *block = &offer->call.program->steps;
    size_t count = 0;
    while (count < block->count && !block->steps[count].queues)
        count++;
    return count;
}

static bool has_queue(const struct offer_def *offer) {
    return offer_horizon(offer) < offer->call.program->steps.count;
}

/* A role that is first used after a queued claim may well be busy with those ahead. */
static bool is_needed_now(const struct offer_def *offer, size_t lane) {
    if (!has_queue(offer))
        return true;
    const struct step *steps = offer->call.program->steps.steps;
    for (size_t i = 0, last = offer_horizon(offer); i <= last; i++)
        if (indexes_have(steps[i].lanes, lane))
            return true;
    return false;
}

static bool is_busy_actor(const struct offer_def *offer, const struct entity *maker) {
    return maker->kind->actor && is_held(maker, MASK_WHOLE) && !has_queue(offer);
}

/* Returns whether any of the program's steps would have to wait for another interaction. */
static bool would_wait(const struct trial *trial) {
    const struct program *program = trial->offer->call.program;
    if (trial->maker && is_busy_actor(trial->offer, trial->maker))
        return true;
    for (size_t i = 0; i < program->lanes.count; i++) {
        const struct ref *ref = &program->lanes.items[i];
        struct resolved_role role = player_of(trial->sim, ref, trial->roles);
        if (role.entity && !may_mean_left_out(trial, ref) &&
            is_held(role.entity, role_mask(role)) && is_needed_now(trial->offer, i))
            return true;
    }
    return false;
}

/* Returns how many more interactions could make the claim now. */
static int64_t room_for(struct sim *sim, const struct step *claim, struct resolved_role role) {
    if (claim->tag)
        return shelf_of_tag(sim, claim->tag, NULL)->free.count;
    if (!claim->any || role.part || !role.entity->kind || !role.entity->kind->parts.count)
        return claim_is_free(role.entity, role.part);
    int64_t room = 0;
    for (size_t i = 0; i < role.entity->kind->parts.count; i++)
        room += claim_is_free(role.entity, role.entity->kind->parts.items[i].name);
    return room;
}

/* Returns the first claim after `step` that the interaction has yet to make, or NULL. With NULL for
 * `step`, it starts from the top. */
static const struct step *next_claim(const struct interaction *earlier, const struct step *step) {
    const struct program *program = earlier->program;
    const struct lane *lane =
        program->claims_lane.set ? earlier->lanes[program->claims_lane.value] : NULL;
    if (!lane || !lane->fields->next)
        return NULL;
    for (step = step ? step + 1 : program->steps.steps;
         step < program->steps.steps + program->steps.count; step++)
        if (step->kind == STEP_CLAIM && step->position + 1 >= lane->fields->next)
            return step;
    return NULL;
}

static bool is_heading_for(struct sim *sim, const struct interaction *earlier,
                           const struct step *claim, struct resolved_role role) {
    for (const struct step *step = NULL; (step = next_claim(earlier, step));) {
        struct resolved_role other = player_of(sim, &step->to, earlier->fields->roles);
        if (claim->tag ? step->tag == claim->tag
                       : other.entity == role.entity && (role_mask(other) & role_mask(role)))
            return true;
    }
    return false;
}

/* Returns whether those who chose the entity's offers earlier will use up the room. It drops from
 * the list those with no claim left, so that many can be using one entity. */
static bool is_promised(const struct trial *trial, const struct step *claim,
                        struct resolved_role role, int64_t room) {
    struct list *takers = &trial->maker->taken_offers;
    for (struct link *link = takers->first; link && room;) {
        struct interaction *earlier = OWNER_OF(link, struct interaction, in_taken_offers);
        link = link->next;
        if (next_claim(earlier, NULL))
            room -= is_heading_for(trial->sim, earlier, claim, role);
        else
            list_remove(takers, &earlier->in_taken_offers);
    }
    return !room;
}

static bool would_be_refused(const struct trial *trial) {
    const struct block *block = &trial->offer->call.program->steps;
    for (size_t i = 0, count = offer_horizon(trial->offer); i < count; i++) {
        const struct step *step = &block->steps[i];
        if (step->kind != STEP_CLAIM || may_mean_left_out(trial, &step->to) ||
            is_undecided(trial, step->condition) ||
            !condition_holds(trial->sim, step->condition, trial->roles))
            continue;
        struct resolved_role role = player_of(trial->sim, &step->to, trial->roles);
        if (!role.entity && !step->tag)
            continue;
        int64_t room = room_for(trial->sim, step, role);
        if (!room || (trial->maker && is_promised(trial, step, role, room)))
            return true;
    }
    return false;
}

static enum offer_verdict judge(const struct trial *trial) {
    if (is_unmet(trial, trial->offer->condition))
        return VERDICT_UNMET;
    if (would_be_refused(trial))
        return VERDICT_CLAIMED;
    return would_wait(trial) ? VERDICT_OCCUPIED : VERDICT_OUTSCORED;
}

static bool is_shunned(const struct sim *sim, struct proposal proposal) {
    const struct shuns *shuns = &proposal.taker->fields->shuns;
    for (size_t i = 0; shuns->until_us > sim->now_us && i < shuns->offers.count; i++)
        if (text_equal(shuns->offers.items[i].entity, proposal.maker->name) &&
            text_equal(shuns->offers.items[i].name, proposal.offer->call.program->name))
            return true;
    return false;
}

enum offer_verdict verdict_on(struct sim *sim, struct proposal proposal) {
    const struct offer_def *offer = proposal.offer;
    if (offer->within_mm.set &&
        point_distance(pose_position(sim, proposal.taker), pose_position(sim, proposal.maker)) >
            offer->within_mm.value)
        return VERDICT_TOO_FAR;
    if (is_shunned(sim, proposal))
        return VERDICT_FAILED;
    return judge(&(struct trial){sim, offer, proposal_request(sim, proposal).roles, proposal.maker,
                                 false, SIZE_MAX});
}

bool verdict_refuses_any(struct sim *sim, struct proposal proposal, enum offer_party party) {
    return judge(&(struct trial){sim, proposal.offer, proposal_request(sim, proposal).roles,
                                 party == OFFER_MAKER ? NULL : proposal.maker, true,
                                 offer_role(proposal.offer, party)}) != VERDICT_OUTSCORED;
}

static int64_t mask_named(const struct entity *entity, const char *name) {
    const struct part *part = name ? kind_part(entity->kind, name) : NULL;
    return part ? part->mask : MASK_WHOLE;
}

static bool has_no_room(const struct entity *entity, const struct step *claim) {
    const struct kind *kind = entity->kind;
    if (!claim->any || claim->to.part || !kind->parts.count)
        return claim_holder(entity, mask_named(entity, claim->to.part), NULL) != NULL;
    for (size_t i = 0; i < kind->parts.count; i++)
        if (!claim_holder(entity, kind->parts.items[i].mask, NULL))
            return false;
    return true;
}

bool verdict_is_taken(const struct offer_def *offer, const struct entity *maker) {
    const struct program *program = offer->call.program;
    size_t role = offer_role(offer, OFFER_MAKER);
    if (is_busy_actor(offer, maker))
        return true;
    for (size_t i = 0; maker->lanes.first && i < program->lanes.count; i++) {
        const struct ref *ref = &program->lanes.items[i];
        if (is_role(ref, role) && is_held(maker, mask_named(maker, ref->part)) &&
            is_needed_now(offer, i))
            return true;
    }
    for (size_t i = 0, count = maker->claims.first ? offer_horizon(offer) : 0; i < count; i++) {
        const struct step *step = &program->steps.steps[i];
        if (step->kind == STEP_CLAIM && !step->condition && is_role(&step->to, role) &&
            has_no_room(maker, step))
            return true;
    }
    return false;
}
