/* The search for the nearest free thing that a claim can take. */
#include "sim/steps/claim_search.h"

#include "content/tags.h"
#include "sim/schedule/interaction.h"
#include "sim/steps/claim.h"

/* The search for the nearest free candidate. */
struct claim_search {
    const struct attempt *attempt;
    const struct entity *claimant; /* with none, all are equally near */
    struct resolved_role former;   /* what the step's `as` means so far */
    struct resolved_role best;
    int64_t best_mm;
    /* The first candidate that was taken, and its holder, for the failure message. */
    const struct entity *taken;
    const struct interaction *holder;
};

static void offer(struct claim_search *choice, struct resolved_role role) {
    const struct interaction *own = choice->attempt->interaction;
    const struct sim *sim = choice->attempt->sim;
    /* A loop that comes round to its claim again keeps what it has. */
    bool kept = role.entity == choice->former.entity &&
                text_equal(role.part, choice->former.part) && claim_is_own(own, role);
    const struct interaction *holder =
        claim_holder(role.entity, role_mask(role), choice->attempt->step->any ? NULL : own);
    if (holder && !kept) {
        if (!choice->taken || role.entity->order < choice->taken->order) {
            choice->taken = role.entity;
            choice->holder = holder;
        }
        return;
    }
    struct spot spot;
    int64_t mm = kept ? -1 : 0;
    if (!kept && choice->claimant && role_spot(sim, role, &spot))
        mm = point_distance(pose_position(sim, choice->claimant), spot.at);
    if (!choice->best.entity || mm < choice->best_mm ||
        (mm == choice->best_mm && role.entity->order < choice->best.entity->order)) {
        choice->best = role;
        choice->best_mm = mm;
    }
}

const struct entity *claim_search_claimant(const struct attempt *attempt) {
    const struct interaction *interaction = attempt->interaction;
    for (size_t i = 0; i < attempt->step->lanes.count; i++) {
        const struct entity *entity = attempt_lane(attempt, attempt->step->lanes.items[i])->entity;
        if (entity_is_alive(entity))
            return entity;
    }
    return entity_is_alive(interaction->actor) ? interaction->actor : NULL;
}

static bool fail_taken(struct attempt *attempt, struct resolved_role wanted,
                       const struct claim_search *choice) {
    const struct step *step = attempt->step;
    if (!choice->holder)
        return attempt_fail(attempt, OUTCOME_UNREACHABLE, step->tag->name, "has no copies");
    const char *name = step->tag ? step->tag->name : wanted.entity->name;
    const char *part = step->any && !wanted.part ? "any" : wanted.part;
    return interaction_fail_busy(attempt, name, part, "is claimed by", choice->holder);
}

bool claim_search(struct attempt *attempt, struct resolved_role *found) {
    struct sim *sim = attempt->sim;
    const struct step *step = attempt->step;
    struct interaction *interaction = attempt->interaction;
    struct claim_search choice = {.attempt = attempt,
                                  .claimant = claim_search_claimant(attempt),
                                  .former = role_of(sim, interaction, &step->subject)};
    struct resolved_role wanted = {0};
    if (step->tag) {
        for (size_t i = 0; i < step->tag->bearers.count; i++) {
            const struct tag_bearer *bearer = &step->tag->bearers.items[i];
            LIST_EACH (copy, entity_copies(sim, bearer->kind), struct entity, in_copies) {
                if (entity_is_alive(copy))
                    offer(&choice,
                          (struct resolved_role){.entity = copy,
                                                 .part = bearer->part ? bearer->part->name : NULL});
            }
        }
    } else if (!attempt_subject(attempt, &step->to, &wanted)) {
        attempt->outcome = OUTCOME_UNREACHABLE; /* it is a target, not a role */
        return false;
    } else if (step->any && !wanted.part && wanted.entity->kind->parts.count) {
        const struct kind *kind = wanted.entity->kind;
        for (size_t i = 0; i < kind->parts.count; i++)
            offer(&choice, (struct resolved_role){.entity = wanted.entity,
                                                  .part = kind->parts.items[i].name});
    } else {
        offer(&choice, wanted);
    }
    struct resolved_role got = choice.best;
    if (!got.entity)
        return fail_taken(attempt, wanted, &choice);
    if (got.part) /* use the kind's string, which outlives the bindings */
        got.part = kind_part(got.entity->kind, got.part)->name;
    *found = got;
    return true;
}

bool claim_search_could_take(struct sim *sim, const struct interaction *interaction,
                             const struct step *step, const struct entity *entity) {
    const struct kind *kind = entity->kind;
    if (step->tag) {
        for (size_t i = 0; i < kind->parts.count; i++)
            if (tag_is_on(step->tag, kind, &kind->parts.items[i]) &&
                !claim_holder(entity, kind->parts.items[i].mask, NULL))
                return true;
        return tag_is_on(step->tag, kind, NULL) && !claim_holder(entity, MASK_WHOLE, NULL);
    }
    struct resolved_role wanted = role_of(sim, interaction, &step->to);
    if (wanted.entity != entity)
        return false;
    if (step->any && !wanted.part)
        return claim_any_is_free(entity);
    return !claim_holder(entity, role_mask(wanted), step->any ? NULL : interaction);
}
