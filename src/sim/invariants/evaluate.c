/* Evaluates a condition for the monitor, and collects the grounds for the result. Where one term or
 * one candidate decides it, only that one's grounds are kept. */
#include "sim/invariants/monitor.h"
#include "sim/steps/operand.h"
#include "sim/steps/step.h"

/* A place in the grounds of the evaluation in progress. */
struct grounds_mark {
    size_t read, posted;
};

static struct grounds_mark mark_grounds(const struct monitor *monitor) {
    return (struct grounds_mark){monitor->read.count, monitor->posted.count};
}

/* Drops the grounds between two marks. */
static void drop_grounds(struct monitor *monitor, struct grounds_mark from,
                         struct grounds_mark to) {
    while (to.read < monitor->read.count)
        monitor->read.items[from.read++] = monitor->read.items[to.read++];
    while (to.posted < monitor->posted.count)
        monitor->posted.items[from.posted++] = monitor->posted.items[to.posted++];
    monitor->read.count = from.read;
    monitor->posted.count = from.posted;
}

static void read_topic(struct monitor *monitor, uint64_t key) {
    VEC_PUSH(&monitor->sim->pool, &monitor->read, key);
}

/* Drops the topics after `own` that are among the first few after `start`. */
static void drop_repeats(struct monitor *monitor, size_t start, size_t own) {
    enum { MOST_COMPARED = 16 };
    uint64_t *keys = monitor->read.items;
    size_t end = own < start + MOST_COMPARED ? own : start + MOST_COMPARED;
    size_t kept = own;
    for (size_t i = own; i < monitor->read.count; i++) {
        size_t earlier = start;
        while (earlier < end && keys[earlier] != keys[i])
            earlier++;
        if (earlier == end)
            keys[kept++] = keys[i];
    }
    monitor->read.count = kept;
}

/* A pick exists for as long as it is a candidate. A scan reads one topic for all its candidates, or
 * the grounds of nested scans would grow with the number of pairs. */
static void read_variable(struct monitor *monitor, const struct ref *owner, const char *var) {
    bool is_scanned = owner->kind == REF_PICK && monitor->scanning >> owner->role & 1;
    const char *name =
        is_scanned ? NULL : operand_name(monitor->sim, owner, monitor_picks(monitor));
    read_topic(monitor, topic_of_entity(TOPIC_VARIABLE, name, var));
    if (owner->kind != REF_PICK)
        read_topic(monitor, topic_of_entity(TOPIC_LIFE, name, NULL));
}

static void read_refs(struct monitor *monitor, struct refs refs) {
    for (size_t i = 0; i < refs.count; i++)
        if (refs.items[i].kind == REF_VAR)
            read_variable(monitor, refs.items[i].owner, refs.items[i].var);
}

static void read_place(struct monitor *monitor, const struct entity *entity) {
    for (; entity; entity = entity->parent)
        read_topic(monitor, topic_of_entity(TOPIC_PLACE, entity->name, NULL));
}

static bool locate(struct monitor *monitor, const struct ref *ref, struct locus *locus) {
    read_refs(monitor, (struct refs){ref, 1});
    if (locus_find(monitor->sim, ref, monitor_picks(monitor), locus)) {
        read_place(monitor, locus->entity);
        return true;
    }
    const char *name = operand_name(monitor->sim, ref, monitor_picks(monitor));
    if (name)
        read_topic(monitor, topic_of_entity(TOPIC_LIFE, name, NULL));
    return false;
}

static struct forecast evaluate_comparison(struct monitor *monitor,
                                           const struct condition *condition) {
    const struct wanted *all[] = CONDITION_WANTED(condition);
    read_variable(monitor, &condition->owner, condition->var);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        read_refs(monitor, all[i]->refs);
    bool holds = condition_holds(monitor->sim, condition, monitor_picks(monitor));
    return (struct forecast){
        holds, forecast_comparison_us(monitor->sim, condition, monitor_picks(monitor))};
}

static struct forecast evaluate_place(struct monitor *monitor, const struct condition *condition) {
    const struct sim *sim = monitor->sim;
    struct locus locus;
    if (!locate(monitor, &condition->owner, &locus))
        return (struct forecast){false, NEVER_US};
    struct leg who = leg_of(sim, &locus);
    if (condition->kind == CONDITION_IN)
        return forecast_in(&who, condition->zone, sim->now_us);
    if (!locate(monitor, &condition->other, &locus))
        return (struct forecast){false, NEVER_US};
    struct leg other = leg_of(sim, &locus);
    return forecast_near(&who, &other, condition->within_mm, sim->now_us, NEVER_US);
}

/* Which of a condition's terms to test. A CONDITION_SOME's vicinity is in neither of its shares. */
enum share { SHARE_ALL, SHARE_CANDIDATE, SHARE_READER };

static bool is_in_share(const struct census *census, const struct condition *term,
                        enum share share) {
    if (share == SHARE_ALL)
        return true;
    bool is_own = term->picks == UINT32_C(1) << census->some->pick;
    return term != census->vicinity.term && is_own == (share == SHARE_CANDIDATE);
}

/* `census` is NULL for SHARE_ALL. */
static struct forecast evaluate_terms(struct monitor *monitor, const struct condition *condition,
                                      const struct census *census, enum share share) {
    bool decisive = condition->kind == CONDITION_ANY || condition->kind == CONDITION_NONE;
    struct grounds_mark start = mark_grounds(monitor);
    int64_t until_us = NEVER_US;
    for (size_t i = 0; i < condition->terms.count; i++) {
        if (!is_in_share(census, &condition->terms.items[i], share))
            continue;
        struct grounds_mark own = mark_grounds(monitor);
        struct forecast term = evaluate_condition(monitor, &condition->terms.items[i]);
        if (term.holds == decisive) {
            drop_grounds(monitor, start, own);
            return (struct forecast){condition->kind == CONDITION_ANY, term.until_us};
        }
        until_us = fixed_min(until_us, term.until_us);
    }
    return (struct forecast){condition->kind != CONDITION_ANY, until_us};
}

void evaluate_pick(struct monitor *monitor, const struct candidate *candidate) {
    monitor->picks[LIMIT_PICKS - 1 - candidate->check.census->some->pick] = (struct binding){
        .entity = candidate->entity->name, .part = candidate->part ? candidate->part->name : NULL};
}

struct forecast evaluate_candidate(struct monitor *monitor, struct candidate *candidate) {
    const struct census *census = candidate->check.census;
    struct locus locus;
    evaluate_pick(monitor, candidate);
    read_topic(monitor, topic_of_entity(TOPIC_LIFE, candidate->entity->name, NULL));
    struct forecast own = evaluate_terms(monitor, census->some, census, SHARE_CANDIDATE);
    if (!own.holds || !census->vicinity.term)
        return own;
    if (!locate(monitor, census->vicinity.bearer, &locus))
        return (struct forecast){false, NEVER_US};
    *candidate->swath = swath_make(&census->candidates, monitor->sim, &locus);
    return (struct forecast){true, fixed_min(own.until_us, candidate->swath->leg.end_us)};
}

/* A reader's search of a census for a candidate that meets the remaining terms. */
struct census_search {
    struct monitor *monitor;
    struct census *census;
    struct grounds_mark start;
    struct swath centre;
    int64_t until_us;
};

static bool try_candidate(struct census_search *search, const struct candidate *candidate) {
    struct monitor *monitor = search->monitor;
    struct grounds_mark own = mark_grounds(monitor);
    evaluate_pick(monitor, candidate);
    struct forecast rest =
        evaluate_terms(monitor, search->census->some, search->census, SHARE_READER);
    search->until_us = rest.holds ? rest.until_us : fixed_min(search->until_us, rest.until_us);
    if (!rest.holds) {
        drop_repeats(monitor, search->start.read, own.read);
        return false;
    }
    drop_grounds(monitor, search->start, own);
    read_topic(monitor, topic_of_address(TOPIC_CANDIDATE, candidate));
    return true;
}

static struct forecast forecast_neighbour(const struct census_search *search,
                                          const struct swath *swath) {
    return forecast_near(&search->centre.leg, &swath->leg, search->census->candidates.within_mm,
                         search->monitor->sim->now_us, search->until_us);
}

static bool try_neighbour(void *context, struct swath *swath) {
    struct census_search *search = context;
    return legs_are_near(&search->centre.leg, &swath->leg, search->census->candidates.within_mm,
                         search->monitor->sim->now_us) &&
           try_candidate(search, OWNER_OF(swath, struct candidate, swath));
}

/* When a candidate's swath ends, its next one looks for the sentry. */
static bool await_neighbour(void *context, struct swath *swath) {
    struct census_search *search = context;
    struct forecast near = forecast_neighbour(search, swath);
    if (!near.holds && near.until_us < swath->leg.end_us)
        search->until_us = fixed_min(search->until_us, near.until_us);
    return false;
}

static struct forecast search_vicinity(struct monitor *monitor, struct census *census) {
    struct locus locus;
    if (!locate(monitor, census->vicinity.centre, &locus))
        return (struct forecast){false, NEVER_US};
    struct census_search search = {monitor, census, mark_grounds(monitor),
                                   swath_make(&census->sentries, monitor->sim, &locus), NEVER_US};
    const struct swath *found =
        swaths_find(&census->candidates, &search.centre.hull, try_neighbour, &search);
    if (found) {
        read_place(monitor, found->leg.locus.entity);
        return (struct forecast){true, forecast_neighbour(&search, found).until_us};
    }
    search.until_us = fixed_min(search.until_us, search.centre.leg.end_us);
    swaths_find(&census->candidates, &search.centre.hull, await_neighbour, &search);
    VEC_PUSH(&monitor->sim->pool, &monitor->posted,
             (struct sentry){.swath = search.centre, .census = census});
    return (struct forecast){false, search.until_us};
}

static struct forecast scan(struct monitor *monitor, struct census *census) {
    struct census_search search = {
        .monitor = monitor, .census = census, .start = mark_grounds(monitor), .until_us = NEVER_US};
    uint32_t outer = monitor->scanning;
    bool found = false;
    monitor->scanning |= UINT32_C(1) << census->some->pick;
    for (struct link *link = census->passed.first; link && !found; link = link->next)
        found = try_candidate(&search, OWNER_OF(link, struct candidate, in_passed));
    monitor->scanning = outer;
    if (!found)
        read_topic(monitor, topic_of_address(TOPIC_JOINED, census));
    return (struct forecast){found, search.until_us};
}

static struct forecast search_census(struct monitor *monitor, struct census *census) {
    if (!census->is_open) {
        census_open(monitor, census);
        return (struct forecast){false, NEVER_US};
    }
    if (census->vicinity.term)
        return search_vicinity(monitor, census);
    if (census->some->picks)
        return scan(monitor, census);
    read_topic(monitor, topic_of_address(TOPIC_OCCUPIED, census));
    return (struct forecast){census->passed.first != NULL, NEVER_US};
}

struct forecast evaluate_condition(struct monitor *monitor, const struct condition *condition) {
    if (condition->kind == CONDITION_VAR)
        return evaluate_comparison(monitor, condition);
    if (condition->kind == CONDITION_IN || condition->kind == CONDITION_NEAR)
        return evaluate_place(monitor, condition);
    if (condition->kind == CONDITION_SOME)
        return search_census(monitor, monitor_census(monitor, condition));
    return evaluate_terms(monitor, condition, NULL, SHARE_ALL);
}
