/* Makes the monitor's checks, learns of changes from the journal, and runs the checks when due. */
#include "sim/invariants/monitor.h"

#include "sim/invariants/invariants.h"

/* After every census's, so that invariants which hold at one time are recorded in their order. */
#define FIRST_INVARIANT_RANK (INT64_C(1) << 40)

void check_hasten(struct monitor *monitor, struct check *check, int64_t due_us) {
    if (due_us >= check->due_us)
        return;
    check->due_us = due_us;
    heap_set(&monitor->sim->pool, &monitor->due, &check->due, due_us, check->rank);
}

static void post_sentries(struct monitor *monitor, struct check *check) {
    struct pool *pool = &monitor->sim->pool;
    size_t count = monitor->posted.count;
    for (size_t i = 0; i < check->sentry_count; i++)
        swaths_remove(&check->sentries[i].census->sentries, &check->sentries[i].swath);
    if (count != check->sentry_count) {
        pool_free(pool, check->sentries);
        check->sentries = count ? pool_alloc(pool, count, sizeof *check->sentries) : NULL;
        check->sentry_count = count;
    }
    for (size_t i = 0; i < count; i++) {
        struct sentry *sentry = &check->sentries[i];
        *sentry = monitor->posted.items[i];
        sentry->check = check;
        swaths_add(&sentry->census->sentries, &sentry->swath);
    }
}

/* Gives the check the grounds of the evaluation in progress, and ends that. */
static void keep_grounds(struct monitor *monitor, struct check *check, int64_t until_us) {
    topics_subscribe(monitor, check, monitor->read.items, monitor->read.count);
    post_sentries(monitor, check);
    monitor->read.count = monitor->posted.count = 0;
    check->due_us = NEVER_US;
    check_hasten(monitor, check, until_us);
}

/* Returns whether the evaluation in progress was premature. If so, the check will run again. */
static bool put_off(struct monitor *monitor, struct check *check) {
    if (!monitor->is_premature)
        return false;
    monitor->is_premature = false;
    monitor->read.count = monitor->posted.count = 0;
    keep_grounds(monitor, check, monitor->sim->now_us);
    return true;
}

static void retire(struct monitor *monitor, struct check *check) {
    monitor->read.count = monitor->posted.count = 0;
    heap_remove(&monitor->due, &check->due);
    keep_grounds(monitor, check, NEVER_US);
}

/* ---- Candidates */

static uint64_t key_of(const struct entity *entity, const struct part *part) {
    /* An entity's struct is larger than its number of parts, so no two bearers share a key. */
    return (uint64_t)(uintptr_t)entity +
           (part ? 1 + (uint64_t)__builtin_ctzll((uint64_t)part->mask) : 0);
}

static void set_passed(struct monitor *monitor, struct candidate *candidate, bool passes) {
    struct census *census = candidate->check.census;
    if (passes == list_has(&census->passed, &candidate->in_passed))
        return;
    if (passes)
        list_append(&census->passed, &candidate->in_passed);
    else
        list_remove(&census->passed, &candidate->in_passed);
    topics_notify(monitor, passes ? topic_of_address(TOPIC_JOINED, census)
                                  : topic_of_address(TOPIC_CANDIDATE, candidate));
    if (census->passed.first == (passes ? &candidate->in_passed : NULL))
        topics_notify(monitor, topic_of_address(TOPIC_OCCUPIED, census));
}

static void dismiss(struct monitor *monitor, struct candidate *candidate) {
    struct census *census = candidate->check.census;
    struct pool *pool = &monitor->sim->pool;
    if (census->vicinity.term)
        swaths_remove(&census->candidates, candidate->swath);
    set_passed(monitor, candidate, false);
    retire(monitor, &candidate->check);
    list_remove(&census->all, &candidate->in_all);
    map_put(pool, &census->by_bearer, key_of(candidate->entity, candidate->part), NULL);
    pool_free(pool, candidate);
}

static void admit(struct monitor *monitor, struct census *census, const struct entity *entity,
                  const struct part *part) {
    struct pool *pool = &monitor->sim->pool;
    struct candidate *candidate = map_get(&census->by_bearer, key_of(entity, part));
    if (!candidate) {
        candidate = pool_alloc(
            pool, 1, sizeof *candidate + (census->vicinity.term ? sizeof *candidate->swath : 0));
        candidate->check =
            (struct check){.due_us = NEVER_US, .rank = census->rank, .census = census};
        candidate->entity = entity;
        list_append(&census->all, &candidate->in_all);
        map_put(pool, &census->by_bearer, key_of(entity, part), candidate);
    }
    candidate->part = part; /* a namesake may be of another kind */
    check_hasten(monitor, &candidate->check, monitor->sim->now_us);
}

static void admit_arrival(struct monitor *monitor, const struct entity *entity) {
    const struct kind *kind = entity->kind;
    LIST_EACH (census, &monitor->censuses, struct census, in_monitor) {
        if (tag_is_on_entity(census->some->tag, entity->name, kind, NULL))
            admit(monitor, census, entity, NULL);
        for (size_t i = 0; i < kind->parts.count; i++)
            if (tag_is_on(census->some->tag, kind, &kind->parts.items[i]))
                admit(monitor, census, entity, &kind->parts.items[i]);
    }
}

static bool is_bearer(const struct candidate *candidate) {
    const struct entity *entity = candidate->entity;
    const struct part *part = candidate->part;
    return entity_is_alive(entity) && (!part || kind_part(entity->kind, part->name) == part) &&
           tag_is_on_entity(candidate->check.census->some->tag, entity->name, entity->kind, part);
}

struct approach {
    struct monitor *monitor;
    const struct leg *leg;
};

/* The sentry of a check that is due now may be stale. */
static bool warn_sentry(void *context, struct swath *swath) {
    const struct approach *approach = context;
    const struct sentry *sentry = OWNER_OF(swath, struct sentry, swath);
    int64_t now_us = approach->monitor->sim->now_us;
    if (sentry->check->due_us <= now_us)
        return false;
    struct forecast near =
        forecast_near(&swath->leg, approach->leg, sentry->census->sentries.within_mm, now_us,
                      sentry->check->due_us);
    if (near.holds || near.until_us < approach->leg->end_us)
        check_hasten(approach->monitor, sentry->check, near.holds ? now_us : near.until_us);
    return false;
}

static void check_candidate(struct monitor *monitor, struct candidate *candidate) {
    struct census *census = candidate->check.census;
    if (!is_bearer(candidate)) {
        dismiss(monitor, candidate);
        return;
    }
    if (census->vicinity.term)
        swaths_remove(&census->candidates, candidate->swath);
    struct forecast own = evaluate_candidate(monitor, candidate);
    if (put_off(monitor, &candidate->check))
        return;
    keep_grounds(monitor, &candidate->check, own.until_us);
    set_passed(monitor, candidate, own.holds);
    if (!own.holds || !census->vicinity.term)
        return;
    swaths_add(&census->candidates, candidate->swath);
    swaths_find(&census->sentries, &candidate->swath->hull, warn_sentry,
                &(struct approach){monitor, &candidate->swath->leg});
}

/* ---- Censuses and invariants */

static void make_censuses(struct monitor *monitor, const struct condition *condition) {
    struct pool *pool = &monitor->sim->pool;
    for (size_t i = 0; i < condition->terms.count; i++)
        make_censuses(monitor, &condition->terms.items[i]);
    if (condition->kind != CONDITION_SOME)
        return;
    struct census *census = POOL_NEW(pool, struct census);
    census->some = condition;
    census->vicinity = condition_vicinity(condition);
    census->rank = (int64_t)monitor->censuses_by_condition.count;
    census->candidates = census->sentries = (struct swaths){
        .pool = pool, .within_mm = census->vicinity.term ? census->vicinity.term->within_mm : 0};
    map_put(pool, &monitor->censuses_by_condition, (uintptr_t)condition, census);
}

void census_open(struct monitor *monitor, struct census *census) {
    const struct tag *tag = census->some->tag;
    census->is_open = monitor->is_premature = true;
    list_append(&monitor->censuses, &census->in_monitor);
    for (size_t i = 0; i < tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &tag->bearers.items[i];
        LIST_EACH (entity, entity_copies(monitor->sim, bearer->kind), struct entity, in_copies) {
            if (tag_is_on_entity(tag, entity->name, entity->kind, bearer->part))
                admit(monitor, census, entity, bearer->part);
        }
    }
}

static void open_every_census(struct monitor *monitor, const struct condition *condition) {
    struct census *census = monitor_census(monitor, condition);
    if (census && !census->is_open)
        census_open(monitor, census);
    for (size_t i = 0; i < condition->terms.count; i++)
        open_every_census(monitor, &condition->terms.items[i]);
}

/* The outer censuses go first, since their candidates have sentries in the inner ones. */
static void free_censuses(struct monitor *monitor, const struct condition *condition) {
    struct pool *pool = &monitor->sim->pool;
    struct census *census = monitor_census(monitor, condition);
    if (census) {
        while (census->all.first)
            dismiss(monitor, OWNER_OF(census->all.first, struct candidate, in_all));
        map_release(pool, &census->by_bearer);
        swaths_release(&census->candidates);
        swaths_release(&census->sentries);
        list_remove(&monitor->censuses, &census->in_monitor);
        map_put(pool, &monitor->censuses_by_condition, (uintptr_t)condition, NULL);
        pool_free(pool, census);
    }
    for (size_t i = 0; i < condition->terms.count; i++)
        free_censuses(monitor, &condition->terms.items[i]);
}

static void check_invariant(struct monitor *monitor, struct invariant_check *watched) {
    struct forecast whole = evaluate_condition(monitor, watched->def->condition);
    if (whole.holds && !monitor->is_premature) /* the search for a witness may reach any */
        open_every_census(monitor, watched->def->condition);
    if (put_off(monitor, &watched->check))
        return;
    if (!whole.holds) {
        keep_grounds(monitor, &watched->check, whole.until_us);
        return;
    }
    witness_record(monitor, watched->def);
    retire(monitor, &watched->check);
    free_censuses(monitor, watched->def->condition);
    pool_free(&monitor->sim->pool, watched);
    if (!--monitor->left)
        monitor->sim->journal.listen = NULL;
}

static void listen_to(struct journal *journal, const struct row *row, unsigned field) {
    struct sim *sim = OWNER_OF(journal, struct sim, journal);
    struct monitor *monitor = sim->monitor;
    const struct row_key *key = &row->key;
    bool is_life = key->table == TABLE_ENTITIES && (!field || field == FIELD_ENTITY_UNBORN);
    if (key->table == TABLE_VARS) {
        topics_notify(monitor, topic_of_entity(TOPIC_VARIABLE, key->entity, key->name));
        topics_notify(monitor, topic_of_entity(TOPIC_VARIABLE, NULL, key->name));
    }
    if (is_life || key->table == TABLE_ROUTES || field == FIELD_ENTITY_AT ||
        field == FIELD_ENTITY_FACING || field == FIELD_ENTITY_PARENT)
        topics_notify(monitor, topic_of_entity(TOPIC_PLACE, key->entity, NULL));
    if (!is_life)
        return;
    topics_notify(monitor, topic_of_entity(TOPIC_LIFE, key->entity, NULL));
    VEC_PUSH(&sim->pool, &monitor->arrivals, map_get_text(&sim->entities, key->entity));
}

/* Returns the set of the hashes of the invariants that have held. */
static struct map find_held(struct sim *sim) {
    struct span records = sim->tick->held ? bytes_span(sim->tick->held) : (struct span){0};
    struct map hashes = {0};
    for (struct record record; !record_take(&records, &record);) {
        struct invariant invariant;
        struct error error;
        if (record_get(&record, &sim->scratch, &invariant, &error))
            pool_fail_with(&sim->pool, &error);
        map_put(&sim->pool, &hashes, invariant.hash, sim);
    }
    return hashes;
}

static void start(struct sim *sim) {
    struct monitor *monitor = sim->monitor = POOL_NEW(&sim->pool, struct monitor);
    struct map held = find_held(sim);
    monitor->sim = sim;
    monitor->round = 1;
    for (size_t i = 0; i < sim->content->invariants.count; i++) {
        const struct invariant_def *def = &sim->content->invariants.items[i];
        if (map_get(&held, def->hash))
            continue;
        struct invariant_check *watched = POOL_NEW(&sim->pool, struct invariant_check);
        *watched = (struct invariant_check){
            {.due_us = NEVER_US, .rank = FIRST_INVARIANT_RANK + (int64_t)i}, def};
        make_censuses(monitor, def->condition);
        check_hasten(monitor, &watched->check, sim->now_us);
        monitor->left++;
    }
    map_release(&sim->pool, &held);
    sim->journal.listen = monitor->left ? listen_to : NULL;
}

void monitor_run(struct sim *sim, int64_t end_us) {
    if (!sim->monitor)
        start(sim);
    struct monitor *monitor = sim->monitor;
    int64_t instant_us = sim->now_us;
    while (monitor->arrivals.count) {
        const struct entity *entity = monitor->arrivals.items[--monitor->arrivals.count];
        if (entity_is_alive(entity))
            admit_arrival(monitor, entity);
    }
    while (heap_least_key(&monitor->due) < end_us) {
        struct check *check = OWNER_OF(heap_pop(&monitor->due, end_us), struct check, due);
        sim->now_us = check->due_us;
        monitor->round++;
        if (check->census)
            check_candidate(monitor, OWNER_OF(check, struct candidate, check));
        else
            check_invariant(monitor, OWNER_OF(check, struct invariant_check, check));
        arena_reset(&sim->scratch);
    }
    sim->now_us = instant_us;
}
