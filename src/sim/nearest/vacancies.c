/* Files each listed entity on its shelves. One that moves gets a box round its next few metres, and
 * is filed again when it may have left that. */
#include "sim/nearest/vacancies.h"

#include "base/hash.h"
#include "content/limits.h"
#include "sim/senses/senses.h"
#include "sim/state/carried.h"
#include "sim/steps/claim.h"

_Static_assert((int)LIMIT_PARTS < (int)VACANCY_ORDERS, "parts must not share an order");

enum { ROUNDING_MM = 10 };

/* The vacancies that each entity of one kind has. */
struct stocks {
    VEC(struct stock) all;
};

struct listing {
    struct entity *entity;
    VEC(struct vacancy *) vacancies; /* one for each of its kind's stocks, once it has been filed */
    struct heap_node stale;
};

struct vacancies {
    struct map stocks;  /* by a kind's address */
    struct map shelves; /* by a hash of the names of a tag and an aim */
    struct heap stale;  /* listings, by the time at which they need filing */
};

static struct vacancies *index_of(struct sim *sim) {
    if (!sim->vacancies)
        sim->vacancies = POOL_NEW(&sim->pool, struct vacancies);
    return sim->vacancies;
}

static struct listing *listing_of(struct sim *sim, struct entity *entity) {
    if (!entity->listing) {
        entity->listing = POOL_NEW(&sim->pool, struct listing);
        entity->listing->entity = entity;
    }
    return entity->listing;
}

void vacancies_note(struct sim *sim, struct entity *entity) {
    struct vacancies *index = sim->vacancies;
    if (index && entity->row &&
        (entity->listing || map_get(&index->stocks, (uintptr_t)entity->kind)))
        heap_set(&sim->pool, &index->stale, &listing_of(sim, entity)->stale, 0, 0);
}

void vacancies_note_move(struct sim *sim, struct entity *entity) {
    for (struct entity *at = entity; sim->vacancies && at; at = carried_next(entity, at))
        vacancies_note(sim, at);
}

static void unfile(struct sim *sim, struct vacancy *vacancy) {
    if (!vacancy->tree)
        return;
    place_tree_remove(&sim->pool, vacancy->tree, &vacancy->node);
    vacancy->shelf->moving -= vacancy->moves;
    vacancy->tree = NULL;
}

void vacancies_forget(struct sim *sim, struct entity *entity) {
    struct listing *listing = entity->listing;
    if (!listing)
        return;
    for (size_t i = 0; i < listing->vacancies.count; i++) {
        unfile(sim, listing->vacancies.items[i]);
        pool_free(&sim->pool, listing->vacancies.items[i]);
    }
    heap_remove(&sim->vacancies->stale, &listing->stale);
    pool_free(&sim->pool, (void *)listing->vacancies.items);
    pool_free(&sim->pool, listing);
    entity->listing = NULL;
}

static struct place_box box_of(const struct sim *sim, const struct vacancy *vacancy, bool moves) {
    struct spot spot;
    role_spot(sim, vacancy_aim(vacancy), &spot);
    if (!moves)
        return (struct place_box){spot.approach, spot.approach};
    /* It keeps to one straight leg until it is stale. A part swings round as its entity turns. */
    const struct entity *carrier = pose_carrier(vacancy->entity);
    const struct route_fields *route = pose_route(carrier);
    struct point a = pose_position(sim, carrier);
    struct point b =
        course_position(&route->course, nearby_stale_at_us(sim, carrier, a) - 1 - route->start_us);
    int64_t mm = ROUNDING_MM + point_distance(a, spot.approach);
    mm += mm / FIXED_ONE;
    int64_t height_mm = mm + route->course.arc_mm;
    return (struct place_box){point_make(fixed_min(a.x, b.x) - mm, fixed_min(a.y, b.y) - height_mm,
                                         fixed_min(a.z, b.z) - mm),
                              point_make(fixed_max(a.x, b.x) + mm, fixed_max(a.y, b.y) + height_mm,
                                         fixed_max(a.z, b.z) + mm)};
}

static void file(struct sim *sim, struct vacancy *vacancy) {
    const struct entity *entity = vacancy->entity;
    struct shelf *shelf = vacancy->shelf;
    struct place_node *node = &vacancy->node;
    if (!entity_is_alive(entity)) {
        unfile(sim, vacancy);
        return;
    }
    bool moves = pose_carrier(entity)->route != NULL;
    struct place_tree *tree = shelf->is_free(vacancy) ? &shelf->free : &shelf->taken;
    struct place_box box = box_of(sim, vacancy, moves);
    if (!moves && !vacancy->moves && tree == vacancy->tree && point_equal(box.low, node->box.low))
        return;
    unfile(sim, vacancy);
    node->box = box;
    node->order = entity->order * VACANCY_ORDERS +
                  (vacancy->part ? vacancy->part - entity->kind->parts.items + 1 : 0);
    /* A route ends in another way at a solid, and at an actor that is off the ground. */
    node->is_one_place = !moves && !entity->kind->solid && !(entity->kind->actor && box.low.y);
    place_tree_add(&sim->pool, tree, node);
    vacancy->tree = tree;
    vacancy->moves = moves;
    shelf->moving += moves;
    shelf->arrivals += tree == &shelf->free;
}

/* Gives the listing the vacancies that it lacks, and files those. */
static void complete(struct sim *sim, struct listing *listing, const struct stocks *stocks) {
    while (listing->vacancies.count < stocks->all.count) {
        const struct stock *stock = &stocks->all.items[listing->vacancies.count];
        struct vacancy *vacancy = POOL_NEW(&sim->pool, struct vacancy);
        *vacancy = (struct vacancy){.shelf = stock->shelf,
                                    .entity = listing->entity,
                                    .part = stock->part,
                                    .aim = stock->aim,
                                    .detail = stock->detail};
        VEC_PUSH(&sim->pool, &listing->vacancies, vacancy);
        file(sim, vacancy);
    }
}

static void schedule(struct sim *sim, struct listing *listing) {
    const struct entity *carrier = pose_carrier(listing->entity);
    int64_t stale_us = nearby_stale_at_us(sim, carrier, pose_position(sim, carrier));
    if (stale_us != NEVER_US && !listing->stale.place)
        heap_set(&sim->pool, &sim->vacancies->stale, &listing->stale, stale_us, 0);
}

void vacancies_refresh(struct sim *sim) {
    struct vacancies *index = index_of(sim);
    for (struct heap_node *node = NULL; (node = heap_pop(&index->stale, sim->now_us));) {
        struct listing *listing = OWNER_OF(node, struct listing, stale);
        for (size_t i = 0; i < listing->vacancies.count; i++)
            file(sim, listing->vacancies.items[i]);
        complete(sim, listing, map_get(&index->stocks, (uintptr_t)listing->entity->kind));
        schedule(sim, listing);
    }
}

/* It leaves the other shelves as they are, because one of them may be being searched. */
void vacancies_stock(struct sim *sim, const struct kind *kind, struct stock stock) {
    struct vacancies *index = index_of(sim);
    vacancies_refresh(sim);
    struct stocks *stocks = map_get(&index->stocks, (uintptr_t)kind);
    if (!stocks) {
        stocks = POOL_NEW(&sim->pool, struct stocks);
        map_put(&sim->pool, &index->stocks, (uintptr_t)kind, stocks);
    }
    VEC_PUSH(&sim->pool, &stocks->all, stock);
    if (stock.aim) {
        struct point offset = stock.aim->approach.set ? stock.aim->approach.value : stock.aim->at;
        int64_t mm = point_distance(offset, (struct point){0});
        stock.shelf->spread_mm =
            fixed_max(stock.shelf->spread_mm, mm + mm / FIXED_ONE + ROUNDING_MM);
    }
    LIST_EACH (entity, entity_copies(sim, kind), struct entity, in_copies) {
        struct listing *listing = listing_of(sim, entity);
        complete(sim, listing, stocks);
        schedule(sim, listing);
    }
}

static bool is_unclaimed(const struct vacancy *vacancy) {
    return !claim_holder(vacancy->entity, vacancy_mask(vacancy), NULL);
}

struct shelf *shelf_of_tag(struct sim *sim, const struct tag *tag, const char *aim) {
    uint64_t key = hash_text(hash_text(0, tag->name), aim);
    vacancies_refresh(sim);
    struct shelf *shelf = map_get(&sim->vacancies->shelves, key);
    if (shelf)
        return shelf;
    shelf = POOL_NEW(&sim->pool, struct shelf);
    shelf->is_free = is_unclaimed;
    map_put(&sim->pool, &sim->vacancies->shelves, key, shelf);
    for (size_t i = 0; i < tag->bearers.count; i++) {
        const struct tag_bearer *bearer = &tag->bearers.items[i];
        const struct part *aimed = aim ? kind_part(bearer->kind, aim) : bearer->part;
        vacancies_stock(sim, bearer->kind, (struct stock){shelf, bearer->part, aimed, NULL});
    }
    return shelf;
}
