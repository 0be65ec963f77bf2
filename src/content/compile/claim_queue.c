/* Reads the keys of a claim that queues, and works out which role does the waiting. */
#include "content/compile/claim_queue.h"

#include "content/claim_queue.h"
#include "content/late.h"
#include "content/respawn.h"

static struct refs read_line(struct scope *scope, struct node *line) {
    struct reader *in = scope->in;
    struct nodes points = node_one_or_list(line);
    if (!points.count || node_is_number(&points.items[0]) || node_is_boolean(line))
        reader_fail(in, line->at,
                    "line must be a list of points, entities or parts, such as [[4, 3], [4, 8]]");
    if (points.count > LIMIT_LINE_POINTS)
        reader_fail(in, line->at, "a line has at most %d points", LIMIT_LINE_POINTS);
    struct ref *targets = reader_keep(in, line->at, points.count, sizeof *targets);
    for (size_t i = 0; i < points.count; i++)
        targets[i] = names_ref(scope, &points.items[i], "a point of a line", ALLOW_PLACE);
    return (struct refs){targets, points.count};
}

void claim_queue_compile(struct scope *scope, struct node *map, struct step *step) {
    struct reader *in = scope->in;
    struct node *line = node_get(map, "line");
    const struct node *patience = node_get(map, "for");
    step->queues = node_boolean_or(in, map, "queue", false);
    if (!step->queues && line)
        reader_fail(in, line->at, "\"line\" is where those who wait stand; add \"queue: true\"");
    if (!step->queues && patience)
        reader_fail(in, patience->at, "\"for\" is how long a claim waits; add \"queue: true\"");
    if (!step->queues)
        return;
    if (scope->in_on_cancel)
        reader_fail(in, node_get(map, "queue")->at,
                    "on_cancel cannot be stopped, so it cannot wait in a queue; put the claim in "
                    "another interaction, and start that with \"do\"");
    if (line && node_boolean_or(in, map, "now", false))
        reader_fail(in, line->at,
                    "a claim with \"now\" waits for no actor, so nobody can stand in its line");
    struct queueing *queueing = reader_keep(in, map->at, 1, sizeof *queueing);
    queueing->patience_us = node_number_or(in, map, "for", &range_duration, 0);
    if (line)
        queueing->line = read_line(scope, line);
    step->own = queueing;
}

/* The signs that a role is the one who waits. Each outweighs all those after it. */
enum {
    IS_A_ROLE = 64, /* declared; or spawned, and walks to the thing. Not an entity such as staff */
    IS_IN_AFTER = 32,
    WALKS_TO_IT = 16,
    ACTS_BEFORE = 8,
    WALKS = 4, /* not counted for declared roles, which go in their order */
    IS_WHOLE = 2,
    IS_POSSIBLE = 1,
};

static bool has_same_owner(struct ref a, struct ref b) {
    return a.kind == b.kind &&
           (a.kind == REF_ROLE ? a.role == b.role : a.entity && text_equal(a.entity, b.entity));
}

static void note_walks(struct scope *scope, const struct step *claim, struct block block,
                       unsigned *signs) {
    for (const struct step *step = block.steps; block.count--; step++) {
        reader_spend(scope->in, claim->written, 1);
        note_walks(scope, claim, step->body, signs);
        note_walks(scope, claim, step->otherwise, signs);
        if (step->kind != STEP_ROUTE)
            continue;
        bool to_it = has_same_owner(step->to, claim->subject) ||
                     (has_same_owner(step->to, claim->to) &&
                      (!claim->to.part || text_equal(step->to.part, claim->to.part)));
        signs[step->subject_lane] |= WALKS | (to_it ? WALKS_TO_IT : 0);
    }
}

static unsigned weigh(const struct scope *scope, const struct step *claim, size_t lane,
                      unsigned signs) {
    struct ref ref = scope->lanes.items[lane];
    bool declared = ref.kind == REF_ROLE && ref.role < scope->program->declared_roles;
    bool named = indexes_have(claim->lanes, lane);
    if ((ref.kind != REF_ROLE && ref.kind != REF_ENTITY) || has_same_owner(ref, claim->to) ||
        has_same_owner(ref, claim->subject) || (late_has_lane(scope, ref) && !named) ||
        (ref.kind == REF_ROLE && !declared && !named && !(signs & ACTS_BEFORE) &&
         !(signs & WALKS_TO_IT)))
        return 0;
    if (declared || (ref.kind == REF_ROLE && (signs & WALKS_TO_IT)))
        signs = (signs | IS_A_ROLE) & ~(unsigned)WALKS;
    return signs | (named ? IS_IN_AFTER : 0) | (ref.part ? 0 : IS_WHOLE) | IS_POSSIBLE;
}

struct indexes claim_queue_waiter(struct scope *scope, struct block rest, struct indexes follows) {
    const struct step *claim = rest.steps;
    const struct ref *lanes = scope->lanes.items;
    unsigned *signs = pool_alloc(scope->in->pool, scope->lanes.count + 1, sizeof *signs);
    reader_spend(scope->in, claim->written, scope->lanes.count);
    note_walks(scope, claim, rest, signs);
    size_t best = 0;
    unsigned most = 0;
    for (size_t i = 0; i < scope->lanes.count; i++) {
        unsigned weight =
            weigh(scope, claim, i, signs[i] | (indexes_have(follows, i) ? ACTS_BEFORE : 0));
        if (weight > most ||
            (weight == most && (weight & IS_A_ROLE) && lanes[i].role < lanes[best].role)) {
            best = i;
            most = weight;
        }
    }
    pool_free(scope->in->pool, signs);
    if (most)
        VEC_PUSH(scope->in->pool, &scope->own, best);
    else if (step_queueing(claim)->line.count)
        reader_fail(scope->in, claim->written,
                    "nobody acts in these steps, so nobody can stand in the line; name the one who "
                    "waits with \"after\"");
    return lanes_collect(scope, claim->written, 0);
}
