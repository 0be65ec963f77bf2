/* The index of bodies: a grid of buckets for each size of reach, so that one giant or one racer
 * does not widen every search. A grid wraps round at its edges, and so covers any area.
 *
 * An entry holds the straight line that its body follows, to within a slack, for the next few
 * seconds. So most of those who are near can be ruled out without reading anything else. */
#include "render/crowd/bodies.h"

#include "render/shown_entity.h"

enum {
    TIERS = 6,
    LEAST_TIER_MM = 250,     /* each tier is for four times the reach of the one before */
    ENTRY_SPAN_US = 1 << 21, /* more than BODY_FRESH_US, a step, and the time of SIGHT_KNOT */
    ROUNDING_MM = 4,
    /* No line is longer, so that no product overflows. A faster body is a circle. */
    LINE_LIMIT_MM = 30000,
    LEAST_SIDE = 4,
    BATCH = 64,
    ROOMY_BUCKET = 16,
};

struct body_entry {
    struct point2 middle; /* of its line */
    int32_t reach_mm;     /* all of the body, and its margin, stays this near to the middle */
    int32_t radius_mm, slack_mm;
    int16_t x, z;      /* the line, from start to end */
    uint32_t start_us; /* the low bits of the time */
    int32_t margin;
    struct body *body;
};

struct body_bucket {
    VEC(struct body_entry) entries;
};

struct body_tier {
    struct body_bucket *buckets; /* side * side, row by row */
    uint32_t side;               /* a power of two, or 0 */
    int cell_bits;
    size_t count;
    int32_t most_reach_mm; /* of any entry so far */
};

struct bodies {
    struct body_tier tiers[TIERS];
    struct list changed; /* also those in flight or in root motion, whose speed is not known */
    struct list moving;  /* those on routes, oldest entry first */
};

static uint32_t cell_of(const struct body_tier *tier, int64_t coordinate) {
    return (uint32_t)((uint64_t)(coordinate + 4 * (int64_t)POINT_LIMIT_MM) >> tier->cell_bits);
}

static uint32_t bucket_at(const struct body_tier *tier, uint32_t column, uint32_t row) {
    return (row & (tier->side - 1)) * tier->side + (column & (tier->side - 1));
}

static uint32_t bucket_for(const struct body_tier *tier, struct body_entry entry) {
    return bucket_at(tier, cell_of(tier, entry.middle.x), cell_of(tier, entry.middle.z));
}

static void put(struct pool *pool, struct body_tier *tier, struct body_entry entry) {
    entry.body->bucket = bucket_for(tier, entry);
    struct body_bucket *bucket = &tier->buckets[entry.body->bucket];
    entry.body->place = (uint32_t)bucket->entries.count;
    VEC_PUSH(pool, &bucket->entries, entry);
}

static void grow(struct pool *pool, struct body_tier *tier) {
    struct body_bucket *former = tier->buckets;
    size_t former_count = (size_t)tier->side * tier->side;
    uint32_t side = tier->side ? 2 * tier->side : LEAST_SIDE;
    tier->buckets = pool_alloc(pool, (size_t)side * side, sizeof *tier->buckets);
    tier->side = side;
    for (size_t i = 0; i < former_count; i++) {
        for (size_t k = 0; k < former[i].entries.count; k++)
            put(pool, tier, former[i].entries.items[k]);
        VEC_RELEASE(pool, &former[i].entries);
    }
    pool_free(pool, former);
}

static void take_out(struct pool *pool, struct body *body) {
    if (!body->tier)
        return;
    struct body_bucket *bucket = &body->tier->buckets[body->bucket];
    struct body_entry last = bucket->entries.items[--bucket->entries.count];
    bucket->entries.items[body->place] = last;
    last.body->place = body->place;
    if (!bucket->entries.count && bucket->entries.capacity > ROOMY_BUCKET)
        VEC_RELEASE(pool, &bucket->entries);
    body->tier->count--;
    body->tier = NULL;
}

static void enter(struct pool *pool, struct body_tier *tier, struct body_entry entry) {
    struct body *body = entry.body;
    if (entry.reach_mm > tier->most_reach_mm)
        tier->most_reach_mm = entry.reach_mm;
    if (body->tier == tier && body->bucket == bucket_for(tier, entry)) {
        tier->buckets[body->bucket].entries.items[body->place] = entry;
        return;
    }
    take_out(pool, body);
    if (tier->count >= (size_t)tier->side * tier->side)
        grow(pool, tier);
    put(pool, tier, entry);
    body->tier = tier;
    tier->count++;
}

static int64_t travel_mm(int64_t speed) {
    return fixed_min(speed * ENTRY_SPAN_US / SECOND_US, POINT_LIMIT_MM);
}

/* A body that stands is in the tier that it would walk in, so that most crowds have only one. */
static struct body_tier *tier_for(struct bodies *bodies, const struct body *body) {
    int64_t reach_mm =
        body->radius_mm + travel_mm(fixed_max(body->speed, body->entity->kind->speed)) / 2;
    size_t tier = 0;
    while (tier + 1 < TIERS && reach_mm > (int64_t)LEAST_TIER_MM << (2 * tier))
        tier++;
    return &bodies->tiers[tier];
}

/* Reads the body from its entity. Returns false if the entity has none. */
static bool describe(const struct render *render, struct body *body) {
    const struct shown_entity *entity = body->entity;
    body->at[0] = entity->at;
    const struct activity *mover = mover_of(entity, render->now_us, &body->at[0]);
    bool walks = mover && mover->job->op.kind == OP_ROUTE;
    body->walk = NULL;
    if (!entity->exists || !entity->kind || entity->parent || !(entity->kind->actor || walks))
        return false;
    body->moves = mover != NULL;
    body->heeds = walks ? mover->job->walk->avoider.joined : !mover && entity->kind->avoidance;
    body->radius_mm = entity->kind->radius_mm;
    body->located_us = render->now_us;
    body->stretch = 0;
    body->speed = 0;
    if (walks) {
        body->walk = mover->job->walk;
        body->head = mover->head;
        body->leg.until_us = INT64_MIN;
        body->speed = fixed_div_ceil(mover->job->op.speed * mover->head.rate, FIXED_ONE);
    }
    return true;
}

static void locate(const struct render *render, struct body *body) {
    if (!body->walk || body->located_us == render->now_us)
        return;
    body->at[0] = walk_follow(body->walk, &body->leg, playhead_at(&body->head, render->now_us));
    body->located_us = render->now_us;
    body->stretch = 0;
}

/* A walk of length L, whose ends are c apart, stays within L / 2 of their middle. If it never goes
 * faster than on average, it stays within sqrt(L^2 - c^2) / 2 of a steady walk between them. */
static void trace_walk(const struct render *render, const struct body *body,
                       struct body_entry *entry) {
    int64_t length_mm = travel_mm(body->speed);
    if (length_mm > LINE_LIMIT_MM) {
        entry->slack_mm = (int32_t)length_mm;
        entry->reach_mm += entry->slack_mm;
        return;
    }
    struct walk_leg leg = body->leg;
    struct point end =
        walk_follow(body->walk, &leg, playhead_at(&body->head, render->now_us + ENTRY_SPAN_US));
    int64_t x = (int64_t)end.x - body->at[0].x;
    int64_t z = (int64_t)end.z - body->at[0].z;
    /* A leg's length is rounded, so on very short legs a walker goes faster than its speed. */
    length_mm += length_mm / 256 + ROUNDING_MM;
    if (x * x + z * z > length_mm * length_mm)
        length_mm = 2 * length_mm;
    entry->x = (int16_t)x;
    entry->z = (int16_t)z;
    entry->middle = point2_moved(entry->middle, (struct point2){entry->x / 2, entry->z / 2});
    entry->slack_mm +=
        (int32_t)fixed_sqrt((uint64_t)fixed_max(length_mm * length_mm - x * x - z * z, 0)) / 2;
    entry->reach_mm += (int32_t)length_mm / 2;
}

/* Anything else that moves is entered anew at each instant, as a circle round its forecast. */
static void trace_other(const struct render *render, struct body *body, struct body_entry *entry) {
    int64_t farthest_mm = 0;
    body_forecast(render, body, 1);
    for (size_t i = 1; i <= SIGHT_KNOT; i++)
        farthest_mm = fixed_max(farthest_mm, point_ground_distance(body->at[0], body->at[i]));
    entry->slack_mm += (int32_t)fixed_min(farthest_mm, POINT_LIMIT_MM);
    entry->reach_mm += entry->slack_mm;
}

static void renew_entry(struct render *render, struct body_tier *tier, struct body *body) {
    struct body_entry entry = {.middle = point2_of(body->at[0]),
                               .reach_mm = 2 * ROUNDING_MM,
                               .radius_mm = body->radius_mm,
                               .slack_mm = ROUNDING_MM,
                               .start_us = (uint32_t)render->now_us,
                               .margin = body_margin(body),
                               .body = body};
    if (body->walk)
        trace_walk(render, body, &entry);
    else if (body->moves)
        trace_other(render, body, &entry);
    entry.reach_mm += body->radius_mm * entry.margin / FIXED_ONE;
    enter(&render->pool, tier, entry);
    body->entered_us = render->now_us;
    list_remove(&render->bodies->moving, &body->in_moving);
    if (body->walk)
        list_append(&render->bodies->moving, &body->in_moving);
}

static void refresh(struct render *render, struct body *body) {
    struct bodies *bodies = render->bodies;
    bool exists = describe(render, body);
    if (!exists || body->walk || !body->moves)
        list_remove(&bodies->changed, &body->in_changed);
    if (exists) {
        renew_entry(render, tier_for(bodies, body), body);
    } else {
        list_remove(&bodies->moving, &body->in_moving);
        take_out(&render->pool, body);
    }
}

void crowd_note_change(struct render *render, struct shown_entity *entity) {
    if (!render->bodies)
        return;
    if (!entity->body) {
        entity->body = POOL_NEW(&render->pool, struct body);
        entity->body->entity = entity;
    }
    if (!list_has(&render->bodies->changed, &entity->body->in_changed))
        list_append(&render->bodies->changed, &entity->body->in_changed);
}

void crowd_forget(struct render *render, struct shown_entity *entity) {
    struct body *body = entity->body;
    if (!body)
        return;
    take_out(&render->pool, body);
    list_remove(&render->bodies->changed, &body->in_changed);
    list_remove(&render->bodies->moving, &body->in_moving);
    pool_free(&render->pool, body);
    entity->body = NULL;
}

static void create(struct render *render) {
    render->bodies = POOL_NEW(&render->pool, struct bodies);
    for (int i = 0; i < TIERS; i++)
        render->bodies->tiers[i].cell_bits = 9 + 2 * i; /* about twice the tier's reach */
    LIST_EACH (entity, &render->entity_list, struct shown_entity, in_render) {
        crowd_note_change(render, entity);
    }
}

void bodies_update(struct render *render) {
    if (!render->bodies)
        create(render);
    struct bodies *bodies = render->bodies;
    for (struct link *link = bodies->changed.first; link;) {
        struct body *body = OWNER_OF(link, struct body, in_changed);
        link = link->next;
        refresh(render, body);
    }
    for (struct body *body = NULL;
         (body = OWNER_OF(bodies->moving.first, struct body, in_moving)) &&
         render->now_us - body->entered_us > BODY_FRESH_US + CROWD_STEP_US;)
        body_renew(render, body);
}

void body_renew(struct render *render, struct body *body) {
    if (list_has(&render->bodies->changed, &body->in_changed)) {
        refresh(render, body);
    } else if (body->walk && render->now_us - body->entered_us >= BODY_FRESH_US) {
        locate(render, body);
        renew_entry(render, body->tier, body);
    } else {
        locate(render, body);
    }
}

struct body_search {
    const struct render *render;
    struct point2 at;
    int64_t range_mm;
    const struct body_entry *own; /* if set, only those that it may meet are visited */
    body_visitor *visit;
    void *context;
    const bool *done;                /* if not NULL, the search may end once this is set */
    struct point2 own_now, own_then; /* on its line, now and at SIGHT_KNOT */
};

/* Returns where the entry's line has got to, `after_us` from now. */
static struct point2 along_line(const struct body_search *search, const struct body_entry *entry,
                                int64_t after_us) {
    int64_t time_us =
        (uint32_t)search->render->now_us - entry->start_us + after_us - ENTRY_SPAN_US / 2;
    return (struct point2){(int32_t)(entry->middle.x + entry->x * time_us / ENTRY_SPAN_US),
                           (int32_t)(entry->middle.z + entry->z * time_us / ENTRY_SPAN_US)};
}

static bool may_meet(const struct body_search *search, const struct body_entry *entry) {
    const struct body_entry *own = search->own;
    int64_t margin_mm = ((int64_t)own->radius_mm + entry->radius_mm) * entry->margin / FIXED_ONE +
                        own->slack_mm + entry->slack_mm + INT64_C(2) * ROUNDING_MM;
    if (margin_mm > LINE_LIMIT_MM)
        return true;
    int64_t sight_us = knot_us(SIGHT_KNOT, 1);
    struct point2 now = difference(along_line(search, entry, 0), search->own_now);
    struct point2 then = difference(along_line(search, entry, sight_us), search->own_then);
    margin_mm += (fixed_abs(then.x - now.x) + fixed_abs(then.z - now.z)) / 2048; /* for rounding */
    return fixed_min(squared_length(now), nearest_squared(now, then)) <= margin_mm * margin_mm;
}

/* Which entries are in range is unpredictable, so that test has no branch. The bodies are fetched
 * before any is read. */
static void search_entries(const struct body_search *search, const struct body_entry *entries,
                           size_t count) {
    const struct body_entry *found[BATCH];
    size_t in_range = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t x = (int64_t)entries[i].middle.x - search->at.x;
        int64_t z = (int64_t)entries[i].middle.z - search->at.z;
        int64_t reach_mm = entries[i].reach_mm + search->range_mm;
        found[in_range] = &entries[i];
        in_range += x * x + z * z <= reach_mm * reach_mm ? 1 : 0;
    }
    size_t kept = 0;
    for (size_t i = 0; i < in_range; i++) {
        if (search->own && (found[i] == search->own || !may_meet(search, found[i])))
            continue;
        body_prefetch(found[i]->body);
        found[kept++] = found[i];
    }
    for (size_t i = 0; i < kept; i++) {
        locate(search->render, found[i]->body);
        search->visit(search->context, found[i]->body);
    }
}

static void search_bucket(const struct body_search *search, const struct body_bucket *bucket) {
    for (size_t i = 0; i < bucket->entries.count && !(search->done && *search->done); i += BATCH) {
        size_t left = bucket->entries.count - i;
        search_entries(search, bucket->entries.items + i, left < BATCH ? left : BATCH);
    }
}

static void search_tier(const struct body_search *search, const struct body_tier *tier) {
    int64_t range_mm = search->range_mm + tier->most_reach_mm;
    uint32_t column = cell_of(tier, search->at.x - range_mm);
    uint32_t row = cell_of(tier, search->at.z - range_mm);
    int64_t columns = fixed_min(cell_of(tier, search->at.x + range_mm) - column + 1, tier->side);
    int64_t rows = fixed_min(cell_of(tier, search->at.z + range_mm) - row + 1, tier->side);
    for (uint32_t i = 0; i < rows; i++)
        for (uint32_t k = 0; k < columns; k++)
            __builtin_prefetch(tier->buckets[bucket_at(tier, column + k, row + i)].entries.items);
    for (uint32_t i = 0; i < rows; i++)
        for (uint32_t k = 0; k < columns; k++)
            search_bucket(search, &tier->buckets[bucket_at(tier, column + k, row + i)]);
}

static void search_tiers(const struct body_search *search) {
    const struct body_tier *tiers = search->render->bodies->tiers;
    for (size_t i = 0; i < TIERS; i++)
        if (tiers[i].count)
            search_tier(search, &tiers[i]);
}

void bodies_near(struct render *render, struct point at, int64_t range_mm, body_visitor *visit,
                 void *context) {
    search_tiers(&(struct body_search){.render = render,
                                       .at = point2_of(at),
                                       .range_mm = fixed_min(range_mm, POINT_LIMIT_MM),
                                       .visit = visit,
                                       .context = context});
}

struct pile {
    const struct body *body;
    int count;
    bool found;
};

static void count_in_pile(void *context, struct body *other) {
    struct pile *pile = context;
    int64_t within_mm = pile->body->radius_mm * 3 / 2;
    pile->count +=
        other != pile->body && other->radius_mm >= pile->body->radius_mm / 2 &&
        point_distance_squared(other->at[0], pile->body->at[0]) < (uint64_t)(within_mm * within_mm);
    pile->found = pile->count >= BODY_PILE;
}

bool body_is_in_pile(struct render *render, const struct body *body) {
    struct pile pile = {.body = body};
    search_tiers(&(struct body_search){.render = render,
                                       .at = point2_of(body->at[0]),
                                       .range_mm = body->radius_mm * 3 / 2,
                                       .visit = count_in_pile,
                                       .context = &pile,
                                       .done = &pile.found});
    return pile.found;
}

void bodies_met_by(struct render *render, const struct body *body, body_visitor *visit,
                   void *context) {
    const struct body_entry *own = &body->tier->buckets[body->bucket].entries.items[body->place];
    int64_t margin_mm = (int64_t)body->radius_mm * (BODY_WIDE_MARGIN - own->margin) / FIXED_ONE + 1;
    struct body_search search = {.render = render,
                                 .at = own->middle,
                                 .range_mm = own->reach_mm + margin_mm,
                                 .own = own,
                                 .visit = visit,
                                 .context = context};
    search.own_now = along_line(&search, own, 0);
    search.own_then = along_line(&search, own, knot_us(SIGHT_KNOT, 1));
    search_tiers(&search);
}
