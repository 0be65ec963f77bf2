/* A best-first search of a shelf's trees. The straight line to a node's box bounds every walk to
 * its leaves, so a path is asked for only where it could win.
 *
 * Afterwards each node that was opened keeps the best bound of its children. So the next search
 * from the same point, as by a crowd that comes in at one door, goes on where this one ended. */
#include "sim/nearest/nearest.h"

#include "base/hash.h"
#include "sim/nearest/islands.h"
#include "sim/steps/journey.h"
#include "sim/steps/route_goal.h"
#include "world/edit.h"

/* More than a walker ever stands from the side of a solid, besides its radius. */
enum { BESIDE_MM = 200 };

/* Everything on which a shelf's distances depend. */
struct outset {
    struct point from;
    int64_t radius_mm; /* -1 with no walker */
    int64_t near_mm;
    uint64_t edit;
    int64_t door_writes;
    int64_t now_us; /* 0 unless something on the shelf moves */
};

/* What the stamps of `struct place_memo` stand for now, and a search's working memory. */
struct shelf_memo {
    uint64_t walk_stamp, sealed_stamp, barren_stamp;
    struct outset outset;
    int64_t now_us, writes;
    /* Hashes of the outsets from which nothing free could be reached, as of `arrivals`. */
    struct map stranded;
    uint64_t arrivals;
    struct heap open;
    VEC(struct place_node *) opened;
};

struct run {
    struct sim *sim;
    struct nearest_search *search;
    struct shelf_memo *memo;
};

static int64_t line_to(struct sim *sim, struct trip trip, struct resolved_role to) {
    struct spot spot;
    if (!trip.walker || !role_spot(sim, to, &spot))
        return 0;
    return point_distance(route_foothold(sim, trip.walker), spot.approach);
}

static int64_t walk_to(struct sim *sim, struct trip trip, struct resolved_role to,
                       int64_t line_mm) {
    int64_t mm = trip.walker ? route_goal_walk_mm(sim, trip.walker, to, trip.near_mm) : 0;
    return mm < 0 ? NEAREST_UNREACHABLE : fixed_max(line_mm, mm ? mm + trip.near_mm : 0);
}

struct distance nearest_measure(struct sim *sim, struct trip trip, struct resolved_role to,
                                enum gauge gauge) {
    int64_t line_mm = line_to(sim, trip, to);
    if (gauge == GAUGE_LINE)
        return (struct distance){line_mm, false};
    int64_t walk_mm = walk_to(sim, trip, to, line_mm);
    bool is_reached = walk_mm != NEAREST_UNREACHABLE;
    return (struct distance){is_reached || gauge == GAUGE_WALK ? walk_mm : line_mm, is_reached};
}

const struct part *nearest_part(struct sim *sim, struct trip trip, struct entity *entity,
                                int64_t parts, enum gauge gauge, struct distance *distance) {
    const struct kind *kind = entity->kind;
    const struct part *best = NULL;
    int64_t *lines_mm = SCRATCH(sim, int64_t, kind->parts.count);
    for (size_t i = 0; i < kind->parts.count; i++) {
        struct resolved_role role = {.entity = entity, .part = kind->parts.items[i].name};
        lines_mm[i] =
            kind->parts.items[i].mask & parts ? line_to(sim, trip, role) : NEAREST_UNREACHABLE;
    }
    *distance = (struct distance){NEAREST_UNREACHABLE, false};
    for (size_t tried = 0; tried < kind->parts.count; tried++) {
        size_t next = 0;
        for (size_t i = 1; i < kind->parts.count; i++)
            next = lines_mm[i] < lines_mm[next] ? i : next;
        const struct part *part = &kind->parts.items[next];
        if (lines_mm[next] == NEAREST_UNREACHABLE || lines_mm[next] > distance->mm ||
            (lines_mm[next] == distance->mm && best && part > best))
            break;
        lines_mm[next] = NEAREST_UNREACHABLE;
        struct distance found = nearest_measure(
            sim, trip, (struct resolved_role){.entity = entity, .part = part->name}, gauge);
        if (found.mm < distance->mm || (best && found.mm == distance->mm && part < best)) {
            best = part;
            *distance = found;
        }
    }
    return best;
}

/* ---- What earlier searches have left */

static struct outset outset_of(struct sim *sim, const struct nearest_search *search) {
    const struct entity *walker = search->trip.walker;
    return (struct outset){.from = walker ? route_foothold(sim, walker) : (struct point){0},
                           .radius_mm = walker ? walker->kind->radius_mm : -1,
                           .near_mm = search->trip.near_mm,
                           .edit = world_last_edit(sim->world),
                           .door_writes = sim->journal.writes[TABLE_DOORS],
                           .now_us = search->shelf->moving ? sim->now_us : 0};
}

static uint64_t hash_outset(struct outset outset) {
    const int64_t numbers[] = {outset.from.x,  outset.from.y,      outset.from.z, outset.radius_mm,
                               outset.near_mm, outset.door_writes, outset.now_us};
    uint64_t hash = outset.edit;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        hash = hash_number(hash, (uint64_t)numbers[i]);
    return hash;
}

/* Those who stand and look again every second would otherwise ask for every path again. */
static bool is_stranded(struct sim *sim, const struct shelf *shelf, struct outset outset) {
    struct shelf_memo *memo = shelf->memo;
    if (!memo->stranded.count)
        return false;
    if (memo->arrivals == shelf->arrivals && memo->stranded.count <= 2 * sim->entities.count)
        return map_get(&memo->stranded, hash_outset(outset)) != NULL;
    map_release(&sim->pool, &memo->stranded);
    memo->stranded = (struct map){0};
    return false;
}

/* Raises each stamp whose nodes no longer tell the truth. */
static void review_stamps(struct sim *sim, struct shelf_memo *memo, struct outset now) {
    const struct outset old = memo->outset;
    bool is_alike = memo->walk_stamp && old.radius_mm == now.radius_mm &&
                    old.near_mm == now.near_mm && old.edit == now.edit;
    bool stays = point_equal(old.from, now.from);
    memo->walk_stamp +=
        !is_alike || !stays || old.door_writes != now.door_writes || old.now_us != now.now_us;
    memo->sealed_stamp += !is_alike || !(stays || islands_are_same(sim, old.from, now.from));
    memo->outset = now;

    int64_t writes = 0;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        writes += sim->journal.writes[i];
    memo->barren_stamp +=
        !memo->barren_stamp || memo->now_us != sim->now_us || memo->writes != writes;
    memo->now_us = sim->now_us;
    memo->writes = writes;
}

static bool is_sealed(const struct run *run, const struct place_node *node) {
    return node->memo.sealed_stamp == run->memo->sealed_stamp;
}

static bool is_barren(const struct run *run, const struct place_node *node) {
    return node->memo.barren_stamp == run->memo->barren_stamp;
}

/* Gives the node its bounds for this search, unless it has them. */
static void touch(const struct run *run, struct place_node *node) {
    struct place_memo *memo = &node->memo;
    if (memo->walk_stamp == run->memo->walk_stamp)
        return;
    memo->line_mm =
        run->search->trip.walker ? place_box_distance_mm(&node->box, run->memo->outset.from) : 0;
    memo->walk_stamp = run->memo->walk_stamp;
    memo->either_mm = memo->line_mm;
    memo->walk_mm = is_sealed(run, node) ? NEAREST_UNREACHABLE : memo->line_mm;
    memo->is_placed = memo->is_measured = false;
}

static void learn_from_children(const struct run *run, struct place_node *node) {
    const struct place_node *a = node->children[0];
    const struct place_node *b = node->children[1];
    node->memo.line_mm = fixed_min(a->memo.line_mm, b->memo.line_mm);
    node->memo.walk_mm = fixed_min(a->memo.walk_mm, b->memo.walk_mm);
    node->memo.either_mm = fixed_min(a->memo.either_mm, b->memo.either_mm);
    if (is_sealed(run, a) && is_sealed(run, b))
        node->memo.sealed_stamp = run->memo->sealed_stamp;
    if (is_barren(run, a) && is_barren(run, b))
        node->memo.barren_stamp = run->memo->barren_stamp;
}

/* ---- The search */

static int64_t bound_mm(const struct run *run, const struct place_node *node) {
    enum gauge gauge = run->search->gauge;
    return gauge == GAUGE_WALK     ? node->memo.walk_mm
           : gauge == GAUGE_EITHER ? node->memo.either_mm
                                   : node->memo.line_mm;
}

static void push(const struct run *run, struct place_node *node) {
    const struct nearest_search *search = run->search;
    if (!node)
        return;
    touch(run, node);
    int64_t mm = bound_mm(run, node);
    if (mm == NEAREST_UNREACHABLE || (search->admit && is_barren(run, node)) ||
        (search->range_mm.set && node->memo.line_mm > search->range_mm.value))
        return;
    int64_t cost = search->cost ? search->cost(search, mm) : mm;
    if (cost <= search->worst_cost)
        heap_set(&run->sim->pool, &run->memo->open, &node->in_search, cost, node->order);
}

static void place(const struct run *run, struct place_node *leaf) {
    struct place_memo *memo = &leaf->memo;
    memo->line_mm = line_to(run->sim, run->search->trip, vacancy_aim(vacancy_first(leaf)));
    memo->walk_mm = memo->either_mm = memo->line_mm;
    memo->is_placed = true;
}

/* The node is a leaf, or has all its leaves in one place. */
static void measure(const struct run *run, struct place_node *node) {
    const struct vacancy *vacancy = vacancy_first(node);
    const struct outset *outset = &run->memo->outset;
    struct place_memo *memo = &node->memo;
    memo->is_measured = true;
    if (memo->walk_mm == NEAREST_UNREACHABLE)
        return;
    memo->walk_mm = walk_to(run->sim, run->search->trip, vacancy_aim(vacancy), memo->line_mm);
    int64_t reach_mm = fixed_max(fixed_max(outset->near_mm, ARMS_REACH_MM), outset->radius_mm);
    if (memo->walk_mm != NEAREST_UNREACHABLE)
        memo->either_mm = memo->walk_mm;
    else if (!vacancy->moves && islands_keep_apart(run->sim, outset->from, vacancy->entity,
                                                   node->box.low, reach_mm + BESIDE_MM))
        memo->sealed_stamp = run->memo->sealed_stamp;
}

static void open_node(const struct run *run, struct place_node *node) {
    VEC_PUSH(&run->sim->pool, &run->memo->opened, node);
    for (size_t i = 0; i < COUNT_OF(node->children); i++) {
        struct place_memo *child = &node->children[i]->memo;
        if (is_sealed(run, node))
            child->sealed_stamp = node->memo.sealed_stamp;
        if (node->memo.is_measured) {
            uint64_t barren_stamp = child->barren_stamp;
            *child = node->memo;
            child->barren_stamp = barren_stamp;
        }
        push(run, node->children[i]);
    }
}

static bool is_admitted(const struct run *run, struct place_node *leaf) {
    struct nearest_search *search = run->search;
    enum admission admission =
        search->admit ? search->admit(search, vacancy_first(leaf)) : ADMITTED;
    if (admission == REFUSED_TO_ALL)
        leaf->memo.barren_stamp = run->memo->barren_stamp;
    return admission == ADMITTED;
}

/* Returns whether the search goes on. */
static bool visit(const struct run *run, struct place_node *node) {
    struct nearest_search *search = run->search;
    bool is_leaf = !node->children[0];
    if (is_leaf && !node->memo.is_placed && vacancy_first(node)->moves) {
        place(run, node);
        push(run, node);
        return true;
    }
    if (is_leaf && !is_admitted(run, node))
        return true;
    if (search->gauge != GAUGE_LINE && !node->memo.is_measured && (is_leaf || node->is_one_place)) {
        measure(run, node);
        push(run, node);
    } else if (is_leaf) {
        bool is_reached = search->gauge != GAUGE_LINE && node->memo.walk_mm != NEAREST_UNREACHABLE;
        return search->take(search, vacancy_first(node),
                            (struct distance){bound_mm(run, node), is_reached});
    } else {
        open_node(run, node);
    }
    return true;
}

static struct place_node *next_node(const struct run *run) {
    const struct nearest_search *search = run->search;
    struct heap *open = &run->memo->open;
    bool ties = heap_least_key(open) == search->worst_cost;
    struct place_node *node =
        OWNER_OF(heap_pop(open, search->worst_cost), struct place_node, in_search);
    return node && ties && node->order / VACANCY_ORDERS > search->worst_order ? NULL : node;
}

void nearest_run(struct sim *sim, struct nearest_search *search) {
    struct shelf *shelf = search->shelf;
    if (!shelf->free.count && !(search->lists_taken && shelf->taken.count))
        return;
    if (!shelf->memo)
        shelf->memo = POOL_NEW(&sim->pool, struct shelf_memo);
    struct shelf_memo *memo = shelf->memo;
    const struct run run = {sim, search, memo};
    const struct outset outset = outset_of(sim, search);
    bool needs_walk = search->gauge == GAUGE_WALK && !search->lists_taken;
    if (needs_walk && is_stranded(sim, shelf, outset))
        return;
    review_stamps(sim, memo, outset);
    push(&run, shelf->free.root);
    push(&run, search->lists_taken ? shelf->taken.root : NULL);
    for (struct place_node *node = NULL; (node = next_node(&run)) && visit(&run, node);)
        continue;
    while (memo->open.entries.count)
        heap_remove(&memo->open, memo->open.entries.items[memo->open.entries.count - 1].node);
    while (memo->opened.count)
        learn_from_children(&run, memo->opened.items[--memo->opened.count]);
    if (needs_walk && shelf->free.root->memo.walk_mm == NEAREST_UNREACHABLE) {
        map_put(&sim->pool, &memo->stranded, hash_outset(outset), shelf);
        memo->arrivals = shelf->arrivals;
    }
}
