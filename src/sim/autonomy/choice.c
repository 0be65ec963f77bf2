/* Scores the offers for an actor. The ranking is a total order, so the order in which offers are
 * examined does not matter. */
#include "sim/autonomy/autonomy.h"

#include "content/tags.h"
#include "sim/schedule/group.h"
#include "sim/steps/step.h"

enum { SHOWN = 5, HALVING_MM = 10000 };
/* With the limits on amounts and on needs, this keeps a sum of terms within 64 bits. */
#define URGENCY_LIMIT INT64_C(1000000000)

struct active_need {
    const struct need *need;
    struct var var;
    int64_t urgency;
};

struct offer_candidate {
    const struct offer_def *offer;
    struct entity *entity;
    int64_t score, distance_mm;
    enum offer_verdict verdict;
};

struct offer_scan {
    struct sim *sim;
    struct entity *actor;
    struct point at;
    struct active_need *needs;
    size_t need_count;
    struct offer_candidate shown[SHOWN + 1], best;
    size_t shown_count;
};

int64_t choice_relief(const struct need *need, const struct var *var, int64_t amount) {
    int64_t value = var->value.number;
    int64_t least = var->trend.min.set ? var->trend.min.value : fixed_min(need->above, 0);
    return value - trend_bound(&var->trend, fixed_max(value - amount, fixed_min(least, value)));
}

static void find_active_needs(struct offer_scan *scan) {
    const struct kind *kind = scan->actor->kind;
    scan->needs = SCRATCH(scan->sim, struct active_need, kind->needs.count);
    for (size_t i = 0; i < kind->needs.count; i++) {
        const struct need *need = &kind->needs.items[i];
        struct var var = entity_whole_var(scan->sim, scan->actor, need->name);
        if (var.value.kind != VALUE_NUMBER || var.value.number <= need->above)
            continue;
        int64_t excess = fixed_min(var.value.number - need->above, URGENCY_LIMIT * FIXED_ONE);
        scan->needs[scan->need_count++] = (struct active_need){
            need, var, fixed_min(excess * need->weight / FIXED_ONE, URGENCY_LIMIT)};
    }
}

/* Returns the score before the discount for distance. If `terms` is not NULL, appends each need's
 * share to it, and counts them in `count`. */
static int64_t gain_of(const struct offer_scan *scan, const struct offer_def *offer,
                       struct score_term *terms, size_t *count) {
    int64_t gain = 0;
    for (size_t i = 0; i < offer->amounts.count; i++) {
        const struct var *amount = &offer->amounts.items[i];
        for (size_t k = 0; k < scan->need_count; k++) {
            const struct active_need *active = &scan->needs[k];
            if (active->need->name != amount->name)
                continue;
            int64_t relief = choice_relief(active->need, &active->var, amount->value.number);
            gain += active->urgency * relief / FIXED_ONE;
            if (terms)
                terms[(*count)++] = (struct score_term){amount->name, active->var.value.number,
                                                        active->urgency, relief};
        }
    }
    return fixed_min(gain, TREND_NUMBER_LIMIT);
}

static struct request request_of(const struct offer_scan *scan,
                                 const struct offer_candidate *candidate) {
    return role_request_for(scan->sim, NULL, &candidate->offer->call, scan->actor->name,
                            candidate->entity->name);
}

static bool is_shunned(const struct offer_scan *scan, const struct offer_candidate *candidate) {
    const struct shuns *shuns = &scan->actor->fields->shuns;
    for (size_t i = 0; shuns->until_us > scan->sim->now_us && i < shuns->offers.count; i++)
        if (text_equal(shuns->offers.items[i].entity, candidate->entity->name) &&
            text_equal(shuns->offers.items[i].name, candidate->offer->call.program->name))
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

/* Returns whether any of the program's steps would have to wait for another interaction. */
static bool would_wait(struct sim *sim, const struct program *program, struct bindings roles) {
    for (size_t i = 0; i < program->lanes.count; i++) {
        struct resolved_role role = player_of(sim, &program->lanes.items[i], roles);
        if (role.entity && is_held(role.entity, role_mask(role)))
            return true;
    }
    return false;
}

/* Returns how many more interactions could make the claim now. */
static int64_t room_for(struct sim *sim, const struct step *claim, struct resolved_role role) {
    int64_t room = 0;
    if (claim->tag) {
        for (size_t i = 0; i < claim->tag->bearers.count; i++) {
            const struct tag_bearer *bearer = &claim->tag->bearers.items[i];
            LIST_EACH (copy, entity_copies(sim, bearer->kind), struct entity, in_copies) {
                room += claim_is_free(copy, bearer->part ? bearer->part->name : NULL);
            }
        }
        return room;
    }
    if (!claim->any || role.part || !role.entity->kind || !role.entity->kind->parts.count)
        return claim_is_free(role.entity, role.part);
    if (!claim_any_is_free(role.entity))
        return 0;
    for (size_t i = 0; i < role.entity->kind->parts.count; i++)
        room += claim_is_free(role.entity, role.entity->kind->parts.items[i].name);
    return room;
}

/* Returns whether an interaction chosen earlier has yet to make a claim on the same thing. */
static bool is_heading_for(struct sim *sim, const struct interaction *earlier,
                           const struct step *claim, struct resolved_role role) {
    const struct program *program = earlier->program;
    const struct lane *lane =
        program->claims_lane.set ? earlier->lanes[program->claims_lane.value] : NULL;
    for (size_t i = 0; lane && lane->fields->next && i < program->steps.count; i++) {
        const struct step *step = &program->steps.steps[i];
        if (step->kind != STEP_CLAIM || step->position + 1 < lane->fields->next)
            continue;
        struct resolved_role other = player_of(sim, &step->to, earlier->fields->roles);
        if (claim->tag ? step->tag == claim->tag
                       : other.entity == role.entity && (role_mask(other) & role_mask(role)))
            return true;
    }
    return false;
}

static bool would_be_refused(struct sim *sim, const struct offer_candidate *candidate,
                             struct bindings roles) {
    const struct block *block = &candidate->offer->call.program->steps;
    for (size_t i = 0; i < block->count; i++) {
        const struct step *step = &block->steps[i];
        if (step->kind != STEP_CLAIM || !condition_holds(sim, step->condition, roles))
            continue;
        struct resolved_role role = player_of(sim, &step->to, roles);
        if (!role.entity && !step->tag)
            continue;
        int64_t room = room_for(sim, step, role);
        if (!room)
            return true;
        LIST_EACH (earlier, &candidate->entity->taken_offers, struct interaction, in_taken_offers) {
            room -= room > 0 && is_heading_for(sim, earlier, step, role);
        }
        if (!room)
            return true;
    }
    return false;
}

static enum offer_verdict judge(const struct offer_scan *scan,
                                const struct offer_candidate *candidate) {
    const struct offer_def *offer = candidate->offer;
    const struct entity *entity = candidate->entity;
    if (offer->within_mm.set && candidate->distance_mm > offer->within_mm.value)
        return VERDICT_TOO_FAR;
    if (is_shunned(scan, candidate))
        return VERDICT_FAILED;
    struct bindings roles = request_of(scan, candidate).roles;
    if (!condition_holds(scan->sim, offer->condition, roles))
        return VERDICT_UNMET;
    if (would_be_refused(scan->sim, candidate, roles))
        return VERDICT_CLAIMED;
    if ((entity->kind->actor && is_held(entity, MASK_WHOLE)) ||
        would_wait(scan->sim, offer->call.program, roles))
        return VERDICT_OCCUPIED;
    return VERDICT_OUTSCORED;
}

static bool ranks_before(const struct offer_candidate *a, const struct offer_candidate *b) {
    if (a->score != b->score)
        return a->score > b->score;
    return a->entity != b->entity ? a->entity->order < b->entity->order : a->offer < b->offer;
}

static void consider(struct offer_scan *scan, struct offer_candidate candidate) {
    bool leads = !scan->best.offer || ranks_before(&candidate, &scan->best);
    size_t place = scan->shown_count;
    for (; place && ranks_before(&candidate, &scan->shown[place - 1]); place--)
        scan->shown[place] = scan->shown[place - 1];
    if (!leads && place == SHOWN)
        return;
    candidate.verdict = judge(scan, &candidate);
    scan->shown[place] = candidate;
    scan->shown_count += scan->shown_count < SHOWN;
    if (leads && candidate.verdict == VERDICT_OUTSCORED)
        scan->best = candidate;
}

static int64_t discounted(int64_t gain, int64_t distance_mm) {
    return fixed_scale(gain, HALVING_MM, HALVING_MM + distance_mm);
}

/* Returns the lowest score that could still be chosen or reported. */
static int64_t score_to_match(const struct offer_scan *scan) {
    if (scan->shown_count < SHOWN || !scan->best.offer)
        return 1;
    return fixed_min(scan->best.score, scan->shown[SHOWN - 1].score);
}

/* A quick test for the commonest refusal, which binds no roles: the interaction begins by claiming
 * the offering entity, and that is taken. */
static bool is_plainly_taken(struct sim *sim, const struct offer_def *offer,
                             struct entity *entity) {
    const struct call *call = &offer->call;
    const struct step *first = call->program->steps.steps;
    if (!call->program->steps.count || first->kind != STEP_CLAIM || first->condition ||
        first->tag || first->to.kind != REF_ROLE || first->to.role >= call->with.count ||
        call->with.items[first->to.role].kind != REF_NONE)
        return false;
    for (size_t i = 0; i < first->to.role; i++)
        if (call->with.items[i].kind == REF_NONE)
            return !room_for(sim, first,
                             (struct resolved_role){.entity = entity, .part = first->to.part});
    return false;
}

static void look_at(struct offer_scan *scan, struct entity *entity) {
    for (size_t i = 0; i < entity->kind->offers.count; i++) {
        const struct offer_def *offer = &entity->kind->offers.items[i];
        int64_t gain = gain_of(scan, offer, NULL, NULL);
        int64_t least = score_to_match(scan);
        if (gain < least || (entity == scan->actor && offer->binds_offerer))
            continue;
        /* The longer axis is a lower bound on the distance. It rules out most without a square
         * root. */
        struct point at = pose_position(scan->sim, entity);
        int64_t side_mm =
            fixed_max(fixed_abs((int64_t)at.x - scan->at.x), fixed_abs((int64_t)at.z - scan->at.z));
        int64_t most = discounted(gain, side_mm);
        bool may_show = scan->shown_count < SHOWN || most >= scan->shown[SHOWN - 1].score;
        if (most < least || (!may_show && is_plainly_taken(scan->sim, offer, entity)))
            continue;
        int64_t distance_mm = point_distance(at, scan->at);
        int64_t score = discounted(gain, distance_mm);
        if (score > 0)
            consider(scan,
                     (struct offer_candidate){offer, entity, score, distance_mm, VERDICT_NONE});
    }
}

static struct scored_offers report(struct offer_scan *scan) {
    const struct offer_candidate *best = &scan->best;
    size_t count = scan->shown_count;
    if (best->offer && ranks_before(&scan->shown[count - 1], best))
        scan->shown[count++] = *best;
    struct scored_offer *scores = SCRATCH(scan->sim, struct scored_offer, count);
    for (size_t i = 0; i < count; i++) {
        const struct offer_candidate *shown = &scan->shown[i];
        struct score_term *terms = SCRATCH(scan->sim, struct score_term, scan->need_count);
        bool chosen = shown->offer == best->offer && shown->entity == best->entity;
        scores[i] = (struct scored_offer){.name = shown->offer->call.program->name,
                                          .entity = shown->entity->name,
                                          .verdict = chosen ? VERDICT_CHOSEN : shown->verdict,
                                          .score = shown->score,
                                          .distance_mm = shown->distance_mm,
                                          .terms.items = terms};
        gain_of(scan, shown->offer, terms, &scores[i].terms.count);
    }
    return (struct scored_offers){scores, count};
}

struct choice choice_make(struct sim *sim, struct entity *actor) {
    struct offer_scan scan = {.sim = sim, .actor = actor};
    find_active_needs(&scan);
    if (!scan.need_count)
        return (struct choice){0};
    scan.at = pose_position(sim, actor);
    LIST_EACH (entity, &sim->offerers, struct entity, in_offerers) {
        if (entity_is_alive(entity))
            look_at(&scan, entity);
    }
    struct choice choice = {scan.best.offer, scan.best.entity, {0}, report(&scan)};
    if (choice.offer)
        choice.request = request_of(&scan, &scan.best);
    return choice;
}
