/* The search for the nearest free thing that a claim can take. */
#include "sim/steps/claim_search.h"

#include "sim/nearest/errand.h"
#include "sim/nearest/nearest.h"
#include "sim/schedule/interaction.h"
#include "sim/steps/claim.h"
#include "sim/steps/claim_queue.h"

#include <stdio.h>
#include <string.h>

struct claim_search {
    struct nearest_search nearest;
    struct attempt *attempt;
    struct resolved_role wanted; /* the step's `to`, unless it has a tag */
    struct resolved_role found;
    const char *aim;                 /* the part of it that the route names, or NULL */
    const struct entity *must_reach; /* for whom it is useless unless they can, or NULL */
    bool met_cut_off;
    /* Who has the first candidate that is taken, for the failure message. */
    const struct interaction *holder;
    const struct entity *taken;
};

const struct entity *claim_search_claimant(const struct attempt *attempt) {
    const struct interaction *interaction = attempt->interaction;
    for (size_t i = 0; i < attempt->step->lanes.count; i++) {
        const struct entity *entity = attempt_lane(attempt, attempt->step->lanes.items[i])->entity;
        if (entity_is_alive(entity))
            return entity;
    }
    return entity_is_alive(interaction->actor) ? interaction->actor : NULL;
}

/* Notes the holder of a candidate that is taken. */
static bool is_for_the_taking(struct claim_search *search, struct resolved_role role) {
    const struct attempt *attempt = search->attempt;
    const struct interaction *holder = claim_holder(
        role.entity, role_mask(role), attempt->step->any ? NULL : attempt->interaction);
    if (!holder && role.entity->queues.first)
        holder = claim_reserver(role.entity, attempt->interaction);
    if (holder && (!search->holder || role.entity->order < search->taken->order)) {
        search->holder = holder;
        search->taken = role.entity;
    }
    return !holder;
}

/* The search itself finds what the claimant can reach, but another may be the one who walks. */
static bool is_usable(struct claim_search *search, struct resolved_role role) {
    struct trip trip = {search->must_reach, search->nearest.trip.near_mm};
    if (!is_for_the_taking(search, role))
        return false;
    if (!trip.walker || trip.walker == search->nearest.trip.walker)
        return true;
    if (search->aim && kind_part(role.entity->kind, search->aim))
        role.part = search->aim;
    bool is_reached = nearest_measure(search->attempt->sim, trip, role, GAUGE_WALK).is_reached;
    search->met_cut_off |= !is_reached;
    return is_reached;
}

static bool has_choice_of_parts(const struct step *step, struct resolved_role wanted) {
    return step->any && !step->tag && !wanted.part && wanted.entity->kind->parts.count;
}

/* A loop that comes round to its claim again keeps what it has. */
static bool keeps_former(struct claim_search *search) {
    const struct attempt *attempt = search->attempt;
    const struct step *step = attempt->step;
    struct resolved_role former = role_of(attempt->sim, attempt->interaction, &step->subject);
    if (!entity_is_alive(former.entity) || !claim_is_own(attempt->interaction, former))
        return false;
    const struct kind *kind = former.entity->kind;
    bool is_candidate = former.entity == search->wanted.entity;
    if (step->tag)
        is_candidate =
            tag_is_on(step->tag, kind, former.part ? kind_part(kind, former.part) : NULL);
    else if (has_choice_of_parts(step, search->wanted))
        is_candidate &= former.part != NULL;
    else
        is_candidate &= text_equal(former.part, search->wanted.part);
    if (is_candidate)
        search->found = (struct resolved_role){.entity = former.entity, .part = former.part};
    return is_candidate;
}

static enum admission admit(struct nearest_search *nearest, const struct vacancy *vacancy) {
    struct claim_search *search = OWNER_OF(nearest, struct claim_search, nearest);
    return is_usable(search, vacancy_role(vacancy)) ? ADMITTED : REFUSED;
}

static bool take(struct nearest_search *nearest, const struct vacancy *vacancy,
                 struct distance distance) {
    (void)distance;
    OWNER_OF(nearest, struct claim_search, nearest)->found = vacancy_role(vacancy);
    return false;
}

static void look(struct claim_search *search, enum gauge gauge) {
    struct sim *sim = search->attempt->sim;
    const struct step *step = search->attempt->step;
    struct entity *entity = search->wanted.entity;
    const struct trip trip = search->nearest.trip;
    search->nearest.gauge = gauge;
    search->holder = NULL;
    if (step->tag) {
        search->nearest.shelf = shelf_of_tag(sim, step->tag, search->aim);
        nearest_run(sim, &search->nearest);
    } else if (has_choice_of_parts(step, search->wanted)) {
        int64_t parts = 0;
        for (size_t i = 0; i < entity->kind->parts.count; i++) {
            const struct part *part = &entity->kind->parts.items[i];
            if (is_usable(search, (struct resolved_role){.entity = entity, .part = part->name}))
                parts |= part->mask;
        }
        const struct part *part =
            nearest_part(sim, trip, entity, parts, gauge, &(struct distance){0});
        if (part)
            search->found = (struct resolved_role){.entity = entity, .part = part->name};
    } else if (is_usable(search, search->wanted) &&
               (gauge == GAUGE_LINE ||
                nearest_measure(sim, trip, search->wanted, gauge).is_reached)) {
        search->found = search->wanted;
    }
}

static bool has_lane_of(const struct attempt *attempt, const struct entity *entity) {
    for (size_t i = 0; i < attempt->step->lanes.count; i++)
        if (attempt_lane(attempt, attempt->step->lanes.items[i])->entity == entity)
            return true;
    return false;
}

/* Distances are from the claimant; of several, from the one who will walk there. */
static void plan_trip(struct claim_search *search) {
    const struct attempt *attempt = search->attempt;
    const struct step *step = attempt->step;
    struct errand errand = {0};
    if (step->subject.kind == REF_ROLE)
        errand = errand_find(attempt->interaction->program, step, step->subject);
    struct trip *trip = &search->nearest.trip;
    trip->walker = claim_search_claimant(attempt);
    if (!errand.route)
        return;
    const struct entity *walker =
        role_of(attempt->sim, attempt->interaction, &errand.route->subject).entity;
    trip->near_mm = errand.route->near_mm;
    search->aim = errand.route->to.part;
    if (!entity_is_alive(walker))
        return;
    if (!trip->walker || has_lane_of(attempt, walker))
        trip->walker = walker;
    /* Among one entity's parts, a route to a named one does not depend on the choice. */
    if (errand.must_reach && (step->tag || !search->aim))
        search->must_reach = walker;
}

static bool fail_unreachable(const struct claim_search *search, const char *name) {
    struct attempt *attempt = search->attempt;
    ENSURE(search->must_reach);
    static const char format[] = "has no way to any free %s%s";
    const char *of = has_choice_of_parts(attempt->step, search->wanted) ? "part of " : "";
    size_t size = sizeof format + strlen(of) + strlen(name);
    char *why = SCRATCH(attempt->sim, char, size);
    (void)snprintf(why, size, format, of, name);
    return attempt_fail(attempt, OUTCOME_UNREACHABLE, search->must_reach->name, why);
}

static bool fail(struct claim_search *search, bool some_are_free) {
    struct attempt *attempt = search->attempt;
    const struct step *step = attempt->step;
    const char *name = step->tag ? step->tag->name : search->wanted.entity->name;
    struct place_node *taken = step->tag ? search->nearest.shelf->taken.root : NULL;
    if (taken)
        is_for_the_taking(search, vacancy_role(vacancy_first(taken)));
    /* A seat that is walled in must not turn away those who would wait for the others. */
    if (some_are_free && !(step->queues && search->holder))
        return fail_unreachable(search, name);
    if (!search->holder)
        return attempt_fail(attempt, OUTCOME_UNREACHABLE, name,
                            step->tag && step->tag->written ? "is the tag of nothing that exists"
                                                            : "has no copies");
    const char *part = step->any && !search->wanted.part ? "any" : search->wanted.part;
    const char *why = claim_is_by(search->taken, search->holder) ? "is claimed by" : "is kept for";
    return interaction_fail_busy(attempt, name, part, why, search->holder);
}

static bool choose(struct claim_search *search) {
    if (search->attempt->step->any) {
        plan_trip(search);
        look(search, GAUGE_WALK);
    }
    if (search->found.entity)
        return true;
    look(search, GAUGE_LINE);
    bool is_cut_off = search->must_reach && search->must_reach == search->nearest.trip.walker;
    return (search->found.entity && !is_cut_off) ||
           fail(search, search->found.entity || search->met_cut_off);
}

bool claim_search(struct attempt *attempt, struct resolved_role *found) {
    const struct step *step = attempt->step;
    struct claim_search search = {.nearest = {.worst_cost = INT64_MAX,
                                              .worst_order = INT64_MAX,
                                              .admit = admit,
                                              .take = take},
                                  .attempt = attempt};
    if (!step->tag && !attempt_subject(attempt, &step->to, &search.wanted)) {
        attempt->outcome = OUTCOME_UNREACHABLE; /* it is a target, not a role */
        return false;
    }
    if (!keeps_former(&search) && !choose(&search))
        return false;
    *found = search.found;
    if (found->part) /* use the kind's string, which outlives the bindings */
        found->part = kind_part(found->entity->kind, found->part)->name;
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
