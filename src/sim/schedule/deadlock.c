/* Searches the graph of waits for steps that can never start.
 *
 * A node is something that has yet to happen, and its edges lead to what it waits for. A node is
 * *live* if all that it waits for is live; or, if it has a choice, any of it. So a node with no
 * edges is live: it waits only for time to pass. Every other node is in a cycle, or behind one. An
 * edge is added only for a wait that is certain, so a cycle that is found is real. */
#include "sim/schedule/deadlock.h"

#include "base/hash.h"
#include "base/sort.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lineup.h"
#include "sim/steps/claim_queue.h"

enum node_kind {
    NODE_STEP,    /* the step at `position` starts */
    NODE_END,     /* the interaction ends */
    NODE_LET_GO,  /* it gives up a claim, by ending or by any `release` */
    NODE_RELEASE, /* it reaches one `release` step; `position` is that step's in the first lap */
};

struct wait_node {
    enum node_kind kind;
    struct interaction *interaction;
    int64_t position;
    bool has_choice, live;
    size_t unsettled; /* how many more of its edges must prove live */
    struct wait_edge *out, *in;
    struct wait_node *next_made, *next_live;
    const struct wait_edge *followed; /* in the search for a cycle */
};

struct wait_edge {
    struct wait_node *from, *to;
    const struct entity *entity; /* if it is a wait for another interaction's lane */
    struct wait_edge *next_out, *next_in;
};

/* Nodes and edges are in scratch memory. */
struct wait_graph {
    struct sim *sim;
    struct map nodes;
    struct wait_node *first, *last;
    struct wait_node *current; /* the node whose edges are being added */
};

static struct wait_node *node_of(struct wait_graph *graph, enum node_kind kind,
                                 struct interaction *interaction, int64_t position) {
    uint64_t key = hash_number(hash_number(kind, (uint64_t)interaction->id), (uint64_t)position);
    struct wait_node *node = map_get(&graph->nodes, key);
    if (node)
        return node;
    node = SCRATCH(graph->sim, struct wait_node, 1);
    *node = (struct wait_node){.kind = kind, .interaction = interaction, .position = position};
    map_put(&graph->sim->pool, &graph->nodes, key, node);
    *(graph->last ? &graph->last->next_made : &graph->first) = node;
    graph->last = node;
    return node;
}

static struct wait_edge *add_edge(struct wait_graph *graph, enum node_kind kind,
                                  struct interaction *interaction, int64_t position) {
    struct wait_node *from = graph->current;
    struct wait_node *to = node_of(graph, kind, interaction, position);
    struct wait_edge *edge = SCRATCH(graph->sim, struct wait_edge, 1);
    *edge = (struct wait_edge){.from = from, .to = to, .next_out = from->out, .next_in = to->in};
    from->out = to->in = edge;
    from->unsettled = from->has_choice ? 1 : from->unsettled + 1;
    return edge;
}

static struct wait_edge *await_lane(struct wait_graph *graph, const struct lane *lane) {
    return add_edge(graph, NODE_STEP, lane->interaction, lane->fields->next);
}

/* Adds the step's waits for earlier steps of its own interaction. */
static void await_own_steps(struct wait_graph *graph, const struct step *step) {
    const struct interaction *interaction = graph->current->interaction;
    int64_t position = graph->current->position;
    for (size_t i = 0; i < step->lanes.count; i++) {
        if (indexes_have(step->renews, step->lanes.items[i]))
            continue;
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], position);
        const struct lane *earlier =
            lane->fields->next == position ? lane_earlier_sibling(lane) : lane;
        if (earlier && earlier->fields->next)
            await_lane(graph, earlier);
    }
    struct maybe_int index = interaction->program->claims_lane;
    const struct lane *claims = index.set ? interaction->lanes[index.value] : NULL;
    if (claims && claims->fields->next && claims->fields->next < position)
        await_lane(graph, claims);

    bool awaits_all = step->kind == STEP_CLAIM && claim_awaits_earlier_steps(interaction, position);
    bool awaits_copies = step->skips < 0 && copies_remain(interaction, step);
    struct lane_list lanes = {0};
    if (awaits_all || awaits_copies)
        lanes = lanes_list(graph->sim, interaction);
    for (size_t i = 0; i < lanes.count; i++) {
        const struct lane *lane = lanes.items[i];
        if (lane->fields->next && lane->fields->next < position &&
            (awaits_all || (lane->copy && indexes_have(step->lanes, lane_index(lane)))))
            await_lane(graph, lane);
    }
}

static bool waits_for_others(struct sim *sim, const struct interaction *interaction) {
    struct lane_list lanes = lanes_list(sim, interaction);
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i]->entity && lanes.items[i]->fields->next &&
            lineup_blocker(lanes.items[i]))
            return true;
    return interaction->waiter || claim_vacater(interaction);
}

/* One holder that is plainly live settles a choice, however many others there are. */
static bool await_holder(void *context, struct interaction *holder) {
    struct wait_graph *graph = context;
    add_edge(graph, NODE_LET_GO, holder, 0);
    return waits_for_others(graph->sim, holder);
}

/* Returns the position of the claim for which the interaction is in a queue, or 0. */
static int64_t queued_at(const struct interaction *interaction) {
    return interaction->waiter
               ? interaction->lanes[interaction->program->claims_lane.value]->fields->next
               : 0;
}

static void expand_step(struct wait_graph *graph) {
    struct wait_node *node = graph->current;
    const struct interaction *interaction = node->interaction;
    const struct step *step = lane_step_at(interaction->program, node->position);
    if (node->position == queued_at(interaction)) {
        node->has_choice = true;
        claim_each_blocker(graph->sim, interaction, await_holder, graph);
        return;
    }
    await_own_steps(graph, step);
    if (node->out)
        return; /* what others hold does not matter yet */
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct lane *lane = lane_at(interaction, step->lanes.items[i], node->position);
        if (!lane->entity || indexes_have(step->renews, step->lanes.items[i]))
            continue;
        for (const struct lane *head = NULL; (head = lineup_next_blocker(lane, head));)
            await_lane(graph, head)->entity = lane->entity;
    }
    struct interaction *leaving = step->kind == STEP_CLAIM ? claim_vacater(interaction) : NULL;
    if (leaving)
        await_holder(graph, leaving);
}

static void expand_end(struct wait_graph *graph) {
    struct lane_list lanes = lanes_list(graph->sim, graph->current->interaction);
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i]->fields->next)
            await_lane(graph, lanes.items[i]);
}

/* A `release` is past for good once one of its lanes has no step left. */
static bool may_be_ahead(const struct interaction *interaction, const struct step *step) {
    for (size_t i = 0; i < step->lanes.count && !interaction->copies; i++) {
        const struct lane *lane = interaction->lanes[step->lanes.items[i]];
        if (!lane || !lane->fields->next)
            return false;
    }
    return true;
}

static void await_releases(struct wait_graph *graph, struct block block, int64_t before) {
    struct interaction *interaction = graph->current->interaction;
    for (const struct step *step = block.steps; block.count--; step++) {
        if (step->kind == STEP_REPEAT)
            await_releases(graph, step->body, before + step->position);
        else if (step->kind == STEP_RELEASE && may_be_ahead(interaction, step))
            add_edge(graph, NODE_RELEASE, interaction, before + step->position + 1);
    }
}

static void expand_let_go(struct wait_graph *graph) {
    struct interaction *interaction = graph->current->interaction;
    const struct program *program = interaction->program;
    graph->current->has_choice = true;
    add_edge(graph, NODE_END, interaction, 0);
    if (interaction->fields->outcome)
        await_releases(graph, program->on_cancel, program->steps.span);
    else
        await_releases(graph, program->steps, 0);
}

/* In whichever lap it comes, a `release` comes no sooner than the next step on each of its lanes.
 */
static void expand_release(struct wait_graph *graph) {
    const struct interaction *interaction = graph->current->interaction;
    const struct step *step = lane_step_at(interaction->program, graph->current->position);
    for (size_t i = 0; i < step->lanes.count; i++) {
        const struct lane *lane = interaction->lanes[step->lanes.items[i]];
        if (lane && lane->fields->next && !respawn_of_lane(interaction->program, lane_index(lane)))
            await_lane(graph, lane);
    }
}

static void find_live(const struct wait_graph *graph) {
    struct wait_node *pending = NULL;
    for (struct wait_node *node = graph->first; node; node = node->next_made) {
        node->live = !node->out;
        node->next_live = pending;
        pending = node->live ? node : pending;
    }
    while (pending) {
        const struct wait_edge *edge = pending->in;
        for (pending = pending->next_live; edge; edge = edge->next_in) {
            struct wait_node *from = edge->from;
            if (from->live || --from->unsettled)
                continue;
            from->live = true;
            from->next_live = pending;
            pending = from;
        }
    }
}

/* The order of edges depends on history, so the choice among them must not. */
static bool is_preferred(const struct wait_node *a, const struct wait_node *b) {
    if (a->interaction != b->interaction)
        return a->interaction->id < b->interaction->id;
    return a->kind != b->kind ? a->kind < b->kind : a->position < b->position;
}

/* Follows waits from a node that is not live, and returns a node on the cycle that they reach. */
static const struct wait_node *find_cycle(struct wait_node *node) {
    while (!node->followed) {
        for (const struct wait_edge *edge = node->out; edge; edge = edge->next_out)
            if (!edge->to->live && (!node->followed || is_preferred(edge->to, node->followed->to)))
                node->followed = edge;
        ENSURE(node->followed);
        node = node->followed->to;
    }
    return node;
}

static void break_cycle(struct sim *sim, const struct wait_node *start) {
    VEC(struct stuck_step) cycle = {0};
    const struct wait_node *node = start;
    do {
        const struct wait_edge *edge = node->followed;
        /* Only a damaged snapshot can make an interaction wait for itself. */
        if (edge->to->interaction != node->interaction || (edge->to == start && !cycle.count))
            VEC_PUSH(&sim->pool, &cycle,
                     (struct stuck_step){node->interaction, node->position, edge->to->interaction,
                                         edge->entity});
        node = edge->to;
    } while (node != start);
    deadlock_break(sim, cycle.items, cycle.count);
    /* Any of them may be in a second cycle. */
    for (size_t i = 0; i < cycle.count; i++)
        deadlock_suspect(sim, cycle.items[i].interaction);
    pool_free(&sim->pool, cycle.items);
}

/* One that nobody waits for is in no cycle, however long the chain ahead of it. */
static bool may_be_awaited(struct sim *sim, const struct interaction *interaction) {
    struct lane_list lanes = lanes_list(sim, interaction);
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i]->entity && lineup_may_block(lanes.items[i]))
            return true;
    /* Parts are kept for one that waits for the whole entity. */
    return interaction->claims.first ||
           (interaction->waiter &&
            !lane_step_at(interaction->program, queued_at(interaction))->any);
}

/* Returns whether it broke a cycle. */
static bool examine(struct sim *sim, struct interaction *suspect) {
    static void (*const expand[])(struct wait_graph *) = {[NODE_STEP] = expand_step,
                                                          [NODE_END] = expand_end,
                                                          [NODE_LET_GO] = expand_let_go,
                                                          [NODE_RELEASE] = expand_release};
    if (!may_be_awaited(sim, suspect))
        return false;
    struct wait_graph graph = {.sim = sim};
    struct wait_node *end = node_of(&graph, NODE_END, suspect, 0);
    for (graph.current = end; graph.current; graph.current = graph.current->next_made)
        expand[graph.current->kind](&graph);
    map_release(&sim->pool, &graph.nodes);
    find_live(&graph);
    if (end->live)
        return false;
    deadlock_suspect(sim, suspect);
    break_cycle(sim, find_cycle(end));
    return true;
}

bool deadlock_settle(struct sim *sim) {
    struct list *list = &sim->scheduler.suspects;
    struct interaction_list suspects = {0};
    while (list->first) {
        struct interaction *suspect = OWNER_OF(list->first, struct interaction, in_suspects);
        list_remove(list, &suspect->in_suspects);
        if (sim->scheduler.may_deadlock)
            VEC_PUSH(&sim->pool, &suspects, suspect);
    }
    if (!suspects.count)
        return false;
    interaction_list_sort(&suspects);
    bool broke = false;
    for (size_t i = 0; i < suspects.count; i++) {
        broke |= examine(sim, suspects.items[i]);
        arena_reset(&sim->scratch);
    }
    pool_free(&sim->pool, suspects.items);
    return broke;
}
