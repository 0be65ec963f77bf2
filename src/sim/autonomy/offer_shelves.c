/* Reads from each offer's interaction where its actor will walk. */
#include "sim/autonomy/offer_shelves.h"

#include "base/hash.h"
#include "content/names.h"
#include "sim/autonomy/verdict.h"
#include "sim/nearest/errand.h"
#include "sim/steps/claim.h"

struct destination {
    struct errand errand;
    const struct step *claim; /* through whose `as` the route names it, or NULL */
};

/* Returns what the steps call the entity that makes the offer. */
static struct ref offerer_ref(const struct kind *kind, const struct offer_def *offer) {
    if (offer->binds_offerer)
        return (struct ref){.kind = REF_ROLE, .role = offer_role(offer, OFFER_MAKER)};
    struct ref named = {.kind = REF_ENTITY, .entity = kind->name};
    for (size_t i = 0; i < offer->call.with.count; i++)
        if (errand_is_same(offer->call.with.items[i], named) && !offer->call.with.items[i].part)
            return (struct ref){.kind = REF_ROLE, .role = i};
    return named;
}

static struct destination destination_of(const struct kind *kind, const struct offer_def *offer) {
    const struct program *program = offer->call.program;
    struct ref offerer = offerer_ref(kind, offer);
    struct destination first = {.errand = errand_find(program, NULL, offerer)};
    for (size_t i = 0; i < program->steps.count; i++) {
        const struct step *step = &program->steps.steps[i];
        if (step->kind != STEP_CLAIM || !errand_is_same(step->to, offerer) ||
            step->subject.kind != REF_ROLE)
            continue;
        struct errand errand = errand_find(program, step, step->subject);
        if (errand.route &&
            (!first.errand.route || errand.route->number < first.errand.route->number))
            first = (struct destination){errand, step};
    }
    struct ref actor = {.kind = REF_ROLE, .role = offer_role(offer, OFFER_TAKER)};
    if (first.errand.route && !errand_is_same(first.errand.route->subject, actor))
        return (struct destination){0};
    if (first.claim)
        first.errand.must_reach &=
            !first.claim->condition && !errand_way_may_open(program, first.claim, offerer, actor);
    return first;
}

int64_t offer_shelf_parts(const struct offer_shelf *shelf, const struct entity *entity) {
    int64_t parts = 0;
    for (size_t i = 0; i < entity->kind->parts.count; i++) {
        int64_t mask = entity->kind->parts.items[i].mask;
        parts |= shelf->needs_free_part && claim_holder(entity, mask, NULL) ? 0 : mask;
    }
    return parts;
}

static bool is_free(const struct vacancy *vacancy) {
    const struct offer_shelf *shelf = OWNER_OF(vacancy->shelf, struct offer_shelf, shelf);
    return !(shelf->needs_free_part &&
             claim_holder(vacancy->entity, vacancy_mask(vacancy), NULL)) &&
           !verdict_is_taken(vacancy->detail, vacancy->entity);
}

/* Returns the shelf that is like `wanted`, making it if need be. */
static struct offer_shelf *shelf_like(struct sim *sim, struct map *known,
                                      const struct offer_shelf *wanted) {
    const int64_t traits[] = {wanted->near_mm, wanted->must_reach, wanted->has_choice_of_parts,
                              wanted->needs_free_part};
    uint64_t key = wanted->offer->hash;
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        key = hash_number(key, (uint64_t)traits[i]);
    struct offer_shelf *shelf = map_get(known, key);
    if (shelf)
        return shelf;
    shelf = POOL_NEW(&sim->pool, struct offer_shelf);
    *shelf = *wanted;
    map_put(&sim->pool, known, key, shelf);
    VEC_PUSH(&sim->pool, &sim->offer_shelves->all, shelf);
    return shelf;
}

static void shelve(struct sim *sim, struct map *known, const struct kind *kind,
                   const struct offer_def *offer) {
    const struct destination to = destination_of(kind, offer);
    const struct step *route = to.errand.route;
    const char *part = route ? route->to.part : NULL;
    part = part || !to.claim ? part : to.claim->to.part;
    bool chooses = to.claim && to.claim->any && !part && kind->parts.count;
    struct offer_shelf *shelf =
        shelf_like(sim, known,
                   &(struct offer_shelf){.shelf.is_free = is_free,
                                         .offer = offer,
                                         .near_mm = route ? route->near_mm : 0,
                                         .must_reach = to.errand.must_reach,
                                         .has_choice_of_parts = chooses,
                                         .needs_free_part =
                                             chooses && !to.claim->condition &&
                                             (size_t)(to.claim - offer->call.program->steps.steps) <
                                                 offer_horizon(offer)});
    struct stock stock = {&shelf->shelf, NULL, part ? kind_part(kind, part) : NULL, offer};
    for (size_t i = 0; i < (chooses ? kind->parts.count : 1); i++) {
        if (chooses)
            stock.part = stock.aim = &kind->parts.items[i];
        vacancies_stock(sim, kind, stock);
    }
}

const struct offer_shelves *offer_shelves_get(struct sim *sim) {
    vacancies_refresh(sim);
    if (sim->offer_shelves)
        return sim->offer_shelves;
    const struct name_list *names = &sim->content->names->kinds;
    struct map known = {0};
    sim->offer_shelves = POOL_NEW(&sim->pool, struct offer_shelves);
    for (size_t i = 0; i < names->count; i++) {
        const struct kind *kind = map_get_text(&sim->content->kinds, names->items[i]);
        for (size_t j = 0; j < kind->offers.count; j++)
            shelve(sim, &known, kind, &kind->offers.items[j]);
    }
    map_release(&sim->pool, &known);
    return sim->offer_shelves;
}
