/* Scoring what is on offer to an actor. The ranking is a total order, so it does not matter in
 * which order the offers are looked at. */
#include "sim/autonomy/choice.h"

#include "base/text.h"
#include "record/trend.h"
#include "sim/state/entity.h"
#include "sim/state/pose.h"
#include "sim/steps/claim.h"
#include "sim/steps/condition.h"
#include "sim/steps/role.h"

enum { SHOWN = 5, HALVING_MM = 10000 };
/* With the limits on amounts and on needs, this keeps a sum of terms within 64 bits. */
#define URGENCY_LIMIT INT64_C(1000000000)

struct urge {
    const struct need *need;
    struct var var;
    int64_t urgency;
};

struct candidate {
    const struct offer_def *offer;
    struct entity *entity;
    int64_t score, distance_mm;
    enum offer_verdict verdict;
};

struct survey {
    struct sim *sim;
    struct entity *actor;
    struct point at;
    struct urge *urges;
    size_t urge_count;
    struct candidate shown[SHOWN + 1], best;
    size_t shown_count;
};

int64_t choice_relief(const struct need *need, const struct var *var, int64_t amount) {
    int64_t value = var->value.number;
    int64_t least = var->trend.min.set ? var->trend.min.value : fixed_min(need->above, 0);
    return value - trend_bound(&var->trend, fixed_max(value - amount, fixed_min(least, value)));
}

static void feel(struct survey *survey) {
    const struct kind *kind = survey->actor->kind;
    survey->urges = SCRATCH(survey->sim, struct urge, kind->needs.count);
    for (size_t i = 0; i < kind->needs.count; i++) {
        const struct need *need = &kind->needs.items[i];
        struct var var = entity_whole_var(survey->sim, survey->actor, need->name);
        if (var.value.kind != VALUE_NUMBER || var.value.number <= need->above)
            continue;
        int64_t excess = fixed_min(var.value.number - need->above, URGENCY_LIMIT * FIXED_ONE);
        survey->urges[survey->urge_count++] =
            (struct urge){need, var, fixed_min(excess * need->weight / FIXED_ONE, URGENCY_LIMIT)};
    }
}

/* The score before distance. If given, `terms` gains each need's share, and `count` counts them. */
static int64_t gain_of(const struct survey *survey, const struct offer_def *offer,
                       struct score_term *terms, size_t *count) {
    int64_t gain = 0;
    for (size_t i = 0; i < offer->amounts.count; i++) {
        const struct var *amount = &offer->amounts.items[i];
        for (size_t k = 0; k < survey->urge_count; k++) {
            const struct urge *urge = &survey->urges[k];
            if (urge->need->name != amount->name)
                continue;
            int64_t relief = choice_relief(urge->need, &urge->var, amount->value.number);
            gain += urge->urgency * relief / FIXED_ONE;
            if (terms)
                terms[(*count)++] = (struct score_term){amount->name, urge->var.value.number,
                                                        urge->urgency, relief};
        }
    }
    return fixed_min(gain, TREND_NUMBER_LIMIT);
}

static struct request request_of(const struct survey *survey, const struct candidate *candidate) {
    const struct call *call = &candidate->offer->call;
    struct binding *roles = SCRATCH(survey->sim, struct binding, call->with.count);
    const struct entity *next = survey->actor;
    for (size_t i = 0; i < call->with.count; i++) {
        const struct ref *ref = &call->with.items[i];
        if (ref->kind == REF_NONE) {
            roles[i].entity = next->name;
            next = candidate->entity;
        } else {
            roles[i] = (struct binding){ref->entity, ref->part, {ref->kind == REF_POINT, ref->at}};
        }
    }
    return (struct request){call->program->name, {roles, call->with.count}};
}

static bool is_shunned(const struct survey *survey, const struct candidate *candidate) {
    const struct shuns *shuns = &survey->actor->is->shuns;
    for (size_t i = 0; shuns->until_us > survey->sim->now_us && i < shuns->offers.count; i++)
        if (text_equal(shuns->offers.items[i].entity, candidate->entity->name) &&
            text_equal(shuns->offers.items[i].name, candidate->offer->call.program->name))
            return true;
    return false;
}

static bool is_held(const struct entity *entity, int64_t mask) {
    LIST_EACH (lane, &entity->lanes, struct lane, in_lanes) {
        if ((lane->is->mask & mask) && (lane->is->next || lane->is->step))
            return true;
    }
    return false;
}

/* Nobody, if it is a role that only a step will fill. */
static struct resolved_role player_of(struct sim *sim, const struct ref *ref,
                                      struct bindings roles) {
    struct binding binding = ref->kind == REF_ROLE && ref->role < roles.count
                                 ? roles.items[ref->role]
                                 : (struct binding){.entity = ref->entity};
    return (struct resolved_role){.entity = entity_named(sim, binding.entity),
                                  .part = ref->part ? ref->part : binding.part};
}

/* Whether one of its steps would have to wait for another interaction. */
static bool would_wait(struct sim *sim, const struct program *program, struct bindings roles) {
    for (size_t i = 0; i < program->lanes.count; i++) {
        struct resolved_role role = player_of(sim, &program->lanes.items[i], roles);
        if (role.entity && is_held(role.entity, role_mask(role)))
            return true;
    }
    return false;
}

/* How many more interactions could make the claim now. */
static int64_t room_for(struct sim *sim, const struct step *claim, struct resolved_role role) {
    int64_t room = 0;
    if (claim->like) {
        LIST_EACH (copy, entity_copies(sim, claim->like), struct entity, in_copies) {
            room += claim_is_free(copy, NULL);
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

/* Whether one that was chosen earlier is still on its way to a claim on the same thing. */
static bool is_heading_for(struct sim *sim, const struct interaction *rival,
                           const struct step *claim, struct resolved_role role) {
    const struct program *program = rival->program;
    const struct lane *lane =
        program->claims_lane.set ? rival->lanes[program->claims_lane.value] : NULL;
    for (size_t i = 0; lane && lane->is->next && i < program->steps.count; i++) {
        const struct step *step = &program->steps.steps[i];
        if (step->kind != STEP_CLAIM || step->position + 1 < lane->is->next)
            continue;
        struct resolved_role other = player_of(sim, &step->to, rival->is->roles);
        if (claim->like ? step->like == claim->like
                        : other.entity == role.entity && (role_mask(other) & role_mask(role)))
            return true;
    }
    return false;
}

static bool would_be_refused(struct sim *sim, const struct candidate *candidate,
                             struct bindings roles) {
    const struct block *block = &candidate->offer->call.program->steps;
    for (size_t i = 0; i < block->count; i++) {
        const struct step *step = &block->steps[i];
        if (step->kind != STEP_CLAIM || !condition_holds(sim, step->condition, roles))
            continue;
        struct resolved_role role = player_of(sim, &step->to, roles);
        if (!role.entity && !step->like)
            continue;
        int64_t room = room_for(sim, step, role);
        if (!room)
            return true;
        LIST_EACH (rival, &candidate->entity->takers, struct interaction, in_takers) {
            room -= room > 0 && is_heading_for(sim, rival, step, role);
        }
        if (!room)
            return true;
    }
    return false;
}

static enum offer_verdict judge(const struct survey *survey, const struct candidate *candidate) {
    const struct offer_def *offer = candidate->offer;
    const struct entity *entity = candidate->entity;
    if (offer->within_mm.set && candidate->distance_mm > offer->within_mm.value)
        return VERDICT_TOO_FAR;
    if (is_shunned(survey, candidate))
        return VERDICT_FAILED;
    struct bindings roles = request_of(survey, candidate).roles;
    if (!condition_holds(survey->sim, offer->condition, roles))
        return VERDICT_UNMET;
    if (would_be_refused(survey->sim, candidate, roles))
        return VERDICT_CLAIMED;
    if ((entity->kind->actor && is_held(entity, MASK_WHOLE)) ||
        would_wait(survey->sim, offer->call.program, roles))
        return VERDICT_OCCUPIED;
    return VERDICT_OUTSCORED;
}

static bool ranks_before(const struct candidate *a, const struct candidate *b) {
    if (a->score != b->score)
        return a->score > b->score;
    return a->entity != b->entity ? a->entity->order < b->entity->order : a->offer < b->offer;
}

static void consider(struct survey *survey, struct candidate candidate) {
    bool leads = !survey->best.offer || ranks_before(&candidate, &survey->best);
    size_t place = survey->shown_count;
    for (; place && ranks_before(&candidate, &survey->shown[place - 1]); place--)
        survey->shown[place] = survey->shown[place - 1];
    if (!leads && place == SHOWN)
        return;
    candidate.verdict = judge(survey, &candidate);
    survey->shown[place] = candidate;
    survey->shown_count += survey->shown_count < SHOWN;
    if (leads && candidate.verdict == VERDICT_OUTSCORED)
        survey->best = candidate;
}

static int64_t discounted(int64_t gain, int64_t distance_mm) {
    return fixed_scale(gain, HALVING_MM, HALVING_MM + distance_mm);
}

/* The least score that could still be chosen or shown. */
static int64_t score_to_match(const struct survey *survey) {
    if (survey->shown_count < SHOWN || !survey->best.offer)
        return 1;
    return fixed_min(survey->best.score, survey->shown[SHOWN - 1].score);
}

/* The commonest refusal, found without binding any role: it begins by claiming what offers it. */
static bool is_plainly_taken(struct sim *sim, const struct offer_def *offer,
                             struct entity *entity) {
    const struct call *call = &offer->call;
    const struct step *first = call->program->steps.steps;
    if (!call->program->steps.count || first->kind != STEP_CLAIM || first->condition ||
        first->like || first->to.kind != REF_ROLE || first->to.role >= call->with.count ||
        call->with.items[first->to.role].kind != REF_NONE)
        return false;
    for (size_t i = 0; i < first->to.role; i++)
        if (call->with.items[i].kind == REF_NONE)
            return !room_for(sim, first,
                             (struct resolved_role){.entity = entity, .part = first->to.part});
    return false;
}

static void look_at(struct survey *survey, struct entity *entity) {
    for (size_t i = 0; i < entity->kind->offers.count; i++) {
        const struct offer_def *offer = &entity->kind->offers.items[i];
        int64_t gain = gain_of(survey, offer, NULL, NULL);
        int64_t least = score_to_match(survey);
        if (gain < least || (entity == survey->actor && offer->binds_offerer))
            continue;
        /* Most are ruled out by their longer side, which spares a square root. */
        struct point at = pose_position(survey->sim, entity);
        int64_t side_mm = fixed_max(fixed_abs((int64_t)at.x - survey->at.x),
                                    fixed_abs((int64_t)at.z - survey->at.z));
        int64_t most = discounted(gain, side_mm);
        bool may_show = survey->shown_count < SHOWN || most >= survey->shown[SHOWN - 1].score;
        if (most < least || (!may_show && is_plainly_taken(survey->sim, offer, entity)))
            continue;
        int64_t distance_mm = point_distance(at, survey->at);
        int64_t score = discounted(gain, distance_mm);
        if (score > 0)
            consider(survey, (struct candidate){offer, entity, score, distance_mm, VERDICT_NONE});
    }
}

static struct scored_offers report(struct survey *survey) {
    const struct candidate *best = &survey->best;
    size_t count = survey->shown_count;
    if (best->offer && ranks_before(&survey->shown[count - 1], best))
        survey->shown[count++] = *best;
    struct scored_offer *scores = SCRATCH(survey->sim, struct scored_offer, count);
    for (size_t i = 0; i < count; i++) {
        const struct candidate *shown = &survey->shown[i];
        struct score_term *terms = SCRATCH(survey->sim, struct score_term, survey->urge_count);
        bool chosen = shown->offer == best->offer && shown->entity == best->entity;
        scores[i] = (struct scored_offer){.name = shown->offer->call.program->name,
                                          .entity = shown->entity->name,
                                          .verdict = chosen ? VERDICT_CHOSEN : shown->verdict,
                                          .score = shown->score,
                                          .distance_mm = shown->distance_mm,
                                          .terms.items = terms};
        gain_of(survey, shown->offer, terms, &scores[i].terms.count);
    }
    return (struct scored_offers){scores, count};
}

struct choice choice_make(struct sim *sim, struct entity *actor) {
    struct survey survey = {.sim = sim, .actor = actor};
    feel(&survey);
    if (!survey.urge_count)
        return (struct choice){0};
    survey.at = pose_position(sim, actor);
    LIST_EACH (entity, &sim->offerers, struct entity, in_offerers) {
        if (entity_is_alive(entity))
            look_at(&survey, entity);
    }
    struct choice choice = {survey.best.offer, survey.best.entity, {0}, report(&survey)};
    if (choice.offer)
        choice.request = request_of(&survey, &survey.best);
    return choice;
}
