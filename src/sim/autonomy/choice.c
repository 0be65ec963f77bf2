/* Scores the offers for an actor. The ranking is a total order, so the order in which offers are
 * examined does not matter. */
#include "sim/autonomy/autonomy.h"

#include "base/sort.h"
#include "sim/autonomy/offer_shelves.h"
#include "sim/autonomy/verdict.h"
#include "sim/nearest/nearest.h"
#include "sim/steps/journey.h"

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

/* ---- Looking along one shelf */

struct shelf_look {
    struct nearest_search search;
    struct offer_scan *scan;
    const struct offer_shelf *shelf;
    int64_t gain;
};

static int64_t discounted(int64_t gain, int64_t distance_mm) {
    return fixed_scale(gain, HALVING_MM, HALVING_MM + distance_mm);
}

static struct shelf_look *look_of(const struct nearest_search *search) {
    return OWNER_OF(search, struct shelf_look, search);
}

static int64_t cost_at(const struct nearest_search *search, int64_t mm) {
    return -discounted(look_of(search)->gain, mm);
}

static bool ranks_before(const struct offer_candidate *a, const struct offer_candidate *b) {
    if (a->score != b->score)
        return a->score > b->score;
    return a->entity != b->entity ? a->entity->order < b->entity->order : a->offer < b->offer;
}

/* Ends the search at what ranks after `last`, or if that has no offer, at what scores nothing. */
static void look_no_further(struct nearest_search *search, const struct offer_candidate *last) {
    search->worst_cost = last->offer ? -last->score : -1;
    search->worst_order = last->offer ? last->entity->order : INT64_MAX;
}

static struct proposal proposal_of(const struct offer_scan *scan, const struct vacancy *vacancy) {
    return (struct proposal){vacancy->detail, scan->actor, vacancy->entity};
}

static bool is_own(struct proposal proposal) {
    return proposal.taker == proposal.maker && proposal.offer->binds_offerer;
}

static enum admission admit(struct nearest_search *search, const struct vacancy *vacancy) {
    const struct offer_scan *scan = look_of(search)->scan;
    struct proposal proposal = proposal_of(scan, vacancy);
    if (is_own(proposal))
        return REFUSED;
    if (verdict_on(scan->sim, proposal) == VERDICT_OUTSCORED)
        return ADMITTED;
    return verdict_refuses_any(scan->sim, proposal, OFFER_TAKER) ? REFUSED_TO_ALL : REFUSED;
}

static bool take_best(struct nearest_search *search, const struct vacancy *vacancy,
                      struct distance distance) {
    struct offer_candidate *best = &look_of(search)->scan->best;
    struct offer_candidate found = {vacancy->detail, vacancy->entity, -cost_at(search, distance.mm),
                                    distance.mm, VERDICT_OUTSCORED};
    if (!best->offer || ranks_before(&found, best))
        *best = found;
    return false;
}

static void find_best(struct shelf_look *look) {
    struct offer_scan *scan = look->scan;
    struct nearest_search *search = &look->search;
    const struct offer_def *offer = look->shelf->offer;
    struct place_node *root = search->shelf->free.root;
    look_no_further(search, &scan->best);
    if (!root || -look->gain > search->worst_cost)
        return;
    if (root->children[0] &&
        verdict_refuses_any(scan->sim, proposal_of(scan, vacancy_first(root)), OFFER_MAKER))
        return;
    if (offer->within_mm.set) {
        /* `within` is between the entities, and the search is from a foothold to a part. */
        const struct entity *actor = scan->actor;
        int64_t leap_mm =
            point_distance(pose_position(scan->sim, actor), route_foothold(scan->sim, actor));
        search->range_mm = SOME_INT(offer->within_mm.value + search->shelf->spread_mm + leap_mm);
    }
    search->gauge = look->shelf->must_reach ? GAUGE_WALK : GAUGE_EITHER;
    search->admit = admit;
    search->take = take_best;
    nearest_run(scan->sim, search);
}

/* ---- The best few, available or not, for the record */

static bool is_shown(const struct offer_scan *scan, const struct vacancy *vacancy) {
    for (size_t i = 0; i < scan->shown_count; i++)
        if (scan->shown[i].entity == vacancy->entity && scan->shown[i].offer == vacancy->detail)
            return true;
    return false;
}

/* The nearest part may be taken or cut off, while the offer is available at another. */
static struct distance to_open_part(const struct shelf_look *look, struct entity *entity) {
    struct sim *sim = look->scan->sim;
    int64_t parts = offer_shelf_parts(look->shelf, entity);
    struct distance distance;
    if (!look->shelf->must_reach ||
        !nearest_part(sim, look->search.trip, entity, parts, GAUGE_WALK, &distance))
        nearest_part(sim, look->search.trip, entity, parts, GAUGE_EITHER, &distance);
    return distance;
}

static bool take_shown(struct nearest_search *search, const struct vacancy *vacancy,
                       struct distance distance) {
    const struct shelf_look *look = look_of(search);
    struct offer_scan *scan = look->scan;
    struct proposal proposal = proposal_of(scan, vacancy);
    if (is_own(proposal) || is_shown(scan, vacancy))
        return true;
    enum offer_verdict verdict = verdict_on(scan->sim, proposal);
    if (verdict == VERDICT_OUTSCORED && look->shelf->has_choice_of_parts &&
        (!distance.is_reached || vacancy->tree != &search->shelf->free))
        distance = to_open_part(look, vacancy->entity);
    if (verdict == VERDICT_OUTSCORED && look->shelf->must_reach && !distance.is_reached)
        verdict = VERDICT_UNREACHABLE;
    struct offer_candidate found = {proposal.offer, proposal.maker, -cost_at(search, distance.mm),
                                    distance.mm, verdict};
    if (found.offer == scan->best.offer && found.entity == scan->best.entity)
        found = scan->best;
    if (found.score <= 0)
        return true;
    size_t place = scan->shown_count;
    for (; place && ranks_before(&found, &scan->shown[place - 1]); place--)
        scan->shown[place] = scan->shown[place - 1];
    scan->shown[place] = found;
    scan->shown_count += scan->shown_count < SHOWN;
    look_no_further(search, &scan->shown[SHOWN - 1]);
    return true;
}

static void find_shown(struct shelf_look *look) {
    struct nearest_search *search = &look->search;
    look_no_further(search, &look->scan->shown[SHOWN - 1]);
    search->gauge = GAUGE_EITHER;
    search->lists_taken = true;
    search->range_mm = (struct maybe_int){0};
    search->admit = NULL;
    search->take = take_shown;
    if (-look->gain <= search->worst_cost)
        nearest_run(look->scan->sim, search);
}

static struct scored_offers report(struct offer_scan *scan) {
    const struct offer_candidate *best = &scan->best;
    size_t count = scan->shown_count;
    if (best->offer && count && ranks_before(&scan->shown[count - 1], best))
        scan->shown[count++] = *best;
    struct scored_offer *scores = SCRATCH(scan->sim, struct scored_offer, count);
    for (size_t i = 0; i < count; i++) {
        const struct offer_candidate *shown = &scan->shown[i];
        ENSURE(shown->offer);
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

static int by_gain(const void *first, const void *second) {
    const struct shelf_look *a = first;
    const struct shelf_look *b = second;
    return compare_numbers(b->gain, a->gain);
}

struct choice choice_make(struct sim *sim, struct entity *actor, enum choice_scores scores) {
    struct offer_scan scan = {.sim = sim, .actor = actor};
    find_active_needs(&scan);
    if (!scan.need_count)
        return (struct choice){0};
    const struct offer_shelves *shelves = offer_shelves_get(sim);
    struct shelf_look *looks = SCRATCH(sim, struct shelf_look, shelves->all.count);
    size_t count = 0;
    for (size_t i = 0; i < shelves->all.count; i++) {
        struct offer_shelf *shelf = shelves->all.items[i];
        looks[count] = (struct shelf_look){
            {.shelf = &shelf->shelf, .trip = {actor, shelf->near_mm}, .cost = cost_at},
            &scan,
            shelf,
            gain_of(&scan, shelf->offer, NULL, NULL)};
        count += looks[count].gain > 0;
    }
    sort_items(looks, count, sizeof *looks, by_gain); /* which spares paths to the poorer offers */
    for (size_t i = 0; i < count; i++)
        find_best(&looks[i]);
    struct choice choice = {.offer = scan.best.offer, .offerer = scan.best.entity};
    if (choice.offer)
        choice.request =
            proposal_request(sim, (struct proposal){choice.offer, actor, choice.offerer});
    if (scores == SCORES_NEVER || (scores == SCORES_IF_CHOSEN && !choice.offer))
        return choice;
    for (size_t i = 0; i < count; i++)
        find_shown(&looks[i]);
    choice.scores = report(&scan);
    return choice;
}
